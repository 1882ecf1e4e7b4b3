//! Generated levels of detail for all of a model's meshes.

use std::collections::HashMap;

use super::capacity::LEAST_SIMPLIFIED;
use super::{Model, Primitive};
use crate::core::clusters::detail::Detail;
use crate::core::error::Error;
use crate::simplify::map_all;
use crate::simplify::overlays::{self, Placed};

/// Meshes are simplified side by side, about this many triangles at a time. A larger one has every core to itself.
const BATCH_TRIANGLES: usize = 1 << 17;

impl Model {
    /// Generates the levels of detail of each primitive, for [`Staged::add_detail`](super::Staged::add_detail).
    /// One that is not placed, deforms, is not triangles or has only a few gets none. `progress` gets the share done.
    ///
    /// # Errors
    /// If a mesh is not valid.
    pub fn generate_detail(&self, progress: &mut dyn FnMut(f32)) -> Result<Vec<Option<Detail>>, Error> {
        let mut sizes = vec![0; self.primitives.len()];
        for placed in &self.placements {
            let (primitive, _) = self.primitive(placed.primitive)?;
            let triangles = primitive.mesh.triangles();
            if triangles > LEAST_SIMPLIFIED && !primitive.deforms && primitive.mesh.is_rigid() {
                sizes[placed.primitive] = triangles;
            }
        }
        let gaps = self.gaps()?;
        let generate = |index: usize, progress: &mut dyn FnMut(f32)| {
            let (mesh, gaps) = (&self.primitives[index].mesh, gaps.get(&index).map(Vec::as_slice));
            (sizes[index] > 0).then(|| Detail::generate_among(mesh, gaps, progress)).transpose()
        };
        let (all, mut done, mut details) = (sizes.iter().sum::<usize>().max(1) as f32, 0, Vec::new());
        while details.len() < sizes.len() {
            let (first, mut triangles) = (details.len(), sizes[details.len()]);
            let fits = |&index: &usize| {
                triangles += sizes[index];
                triangles <= BATCH_TRIANGLES
            };
            let batch: Vec<_> =
                [first].into_iter().chain((first + 1..sizes.len()).take_while(fits)).collect();
            if batch.len() == 1 {
                details.push(generate(first, &mut |share| {
                    progress((done as f32 + share * sizes[first] as f32) / all)
                })?);
            } else {
                let made = map_all(&batch, |&index| generate(index, &mut |_| {}));
                details.extend(made.into_iter().collect::<Result<Vec<_>, _>>()?);
            }
            done += batch.iter().map(|&index| sizes[index]).sum::<usize>();
            progress(done as f32 / all);
        }
        Ok(details)
    }

    /// The [gaps](overlays::gaps) of the primitives that stand still in one place, as the ground and its roads do.
    fn gaps(&self) -> Result<HashMap<usize, Vec<f32>>, Error> {
        let mut places = vec![0; self.primitives.len()];
        self.placements.iter().for_each(|placed| places[placed.primitive] += 1);
        let (mut indices, mut all) = (Vec::new(), Vec::new());
        for placed in self.placements.iter().filter(|placed| places[placed.primitive] == 1 && !placed.moves) {
            let Primitive { mesh, material, deforms, .. } = &self.primitives[placed.primitive];
            mesh.validate()?;
            if mesh.triangles() > 0 && !deforms {
                indices.push(placed.primitive);
                all.push(Placed { mesh, transform: placed.transform, material: *material });
            }
        }
        Ok(indices.into_iter().zip(overlays::gaps(&all)).collect())
    }
}
