//! Meshes as the culler's shapes, and which emitter each takes.
//!
//! Every mesh starts in the stream. A small one that is placed many times gains little from clusters
//! and much from instancing, so it gets a draw record. Only the heaviest few do, which bounds the
//! records of a frame. The choice follows the scene's edits alone, never a frame or a mode.

pub(crate) mod mesh;
pub(crate) mod prepared;
pub(crate) mod vertices;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::core::error::Error;
use crate::core::slots::{Key, Slots, handle};
use crate::cull::shape::{Draw, Shape, ShapeId, StreamDraw};
use crate::render::Renderer;
use crate::render::bins::{Look, Stage};
use crate::render::meshes::prepared::Outline;

/// A mesh gets a record once it has this many instances, if it has no more primitives than the next number.
const LEAST_INSTANCES: usize = 32;
const MOST_PRIMITIVES: usize = 2048;
/// The most records that meshes and their levels can have.
const MOST_RECORDS: usize = 96;
/// With no record free, a mesh takes those of one that it outweighs this many times.
const OUTWEIGH: usize = 4;

handle! {
    /// Names a mesh with its material, or a set of levels of detail, in a renderer.
    MeshId;
}

/// Geometry with a material.
pub(crate) struct Surface {
    pub(crate) outline: Outline,
    pub(crate) vertices: Range<u32>,
    pub(crate) material: u32,
}

pub(crate) enum Contents {
    Surface(Surface),
    /// Other meshes, each with the least size at which it is drawn.
    Levels(Vec<(u32, f32)>),
    /// Another mesh, for its instances whose own material has this look.
    Variant(u32, Look),
}

pub(crate) struct StoredMesh {
    pub(crate) contents: Contents,
    pub(crate) shape: ShapeId,
    /// The indices of each of its surfaces, while it has records.
    records: Vec<Range<u32>>,
    /// How many groups have it as a level, and posed instances a copy of it.
    pub(crate) groups: u32,
    pub(crate) variants: Vec<u32>,
}

pub(crate) struct Meshes {
    pub(crate) stored: Slots<StoredMesh>,
    pub(crate) by_shape: HashMap<ShapeId, u32, foldhash::fast::FixedState>,
    with_records: BTreeSet<u32>,
    /// How many records meshes may have.
    most_records: usize,
    /// Those whose shapes still name vertices that have since moved, or clusters that were replaced.
    stale: BTreeSet<u32>,
}

impl Meshes {
    pub(crate) fn new() -> Self {
        Self {
            stored: Slots::new("mesh"),
            by_shape: HashMap::default(),
            with_records: BTreeSet::new(),
            most_records: MOST_RECORDS,
            stale: BTreeSet::new(),
        }
    }

    /// The surfaces of a mesh, finest first.
    pub(crate) fn surfaces<'a>(&'a self, contents: &'a Contents) -> Vec<&'a Surface> {
        match contents {
            Contents::Surface(surface) => vec![surface],
            Contents::Variant(mesh, _) => self.surfaces(&self.stored[*mesh].contents),
            Contents::Levels(levels) => {
                levels.iter().flat_map(|&(level, _)| self.surfaces(&self.stored[level].contents)).collect()
            }
        }
    }
}

impl Renderer {
    /// `records` has the indices of each surface, or is empty for the stream. `look` stands in for the
    /// surfaces' own.
    fn shape_of(
        &self,
        contents: &Contents,
        records: &[Range<u32>],
        look: Option<Look>,
    ) -> Result<Shape, Error> {
        let of_surface = |(nth, surface): (usize, &Surface)| {
            let (outline, look) =
                (&surface.outline, look.unwrap_or(self.materials.stored[surface.material].look()));
            let bin = look.bin(outline.clusters.topology()).number();
            let drawn = match records.get(nth) {
                Some(indices) => Shape::new(
                    outline.bounds,
                    Draw { triangles: outline.triangles as u32, ..Draw::new(indices.clone()).in_bin(bin) },
                ),
                None => Shape::streamed(
                    outline.clusters.clone(),
                    StreamDraw {
                        bin,
                        tag: surface.material,
                        first_vertex: surface.vertices.start,
                        one_sided: !look.double_sided,
                        sorted: look.stage.is_sorted(),
                        never_cull: look.stage == Stage::Overlay,
                    },
                ),
            };
            let occludes = look.stage == Stage::Opaque && (look.double_sided || !outline.double_sided);
            Shape::from_parts(
                std::iter::once(drawn).chain(outline.proxies.iter().filter(|_| occludes).cloned()),
            )
        };
        let shapes = self.meshes.surfaces(contents).into_iter().enumerate().map(of_surface);
        match contents {
            Contents::Surface(_) => Ok(Shape::from_parts(shapes)),
            Contents::Variant(mesh, look) => {
                self.shape_of(&self.meshes.stored[*mesh].contents, records, Some(*look))
            }
            Contents::Levels(levels) => {
                Shape::from_levels(shapes.zip(levels.iter().map(|&(_, least)| least)))
            }
        }
    }

    pub(crate) fn store_mesh(&mut self, contents: Contents) -> Result<Key, Error> {
        let shape = self.culler.add_shape(&self.shape_of(&contents, &[], None)?)?;
        self.meshes.by_shape.insert(shape, self.meshes.stored.next_slot());
        Ok(self.meshes.stored.insert(StoredMesh {
            contents,
            shape,
            records: Vec::new(),
            groups: 0,
            variants: Vec::new(),
        }))
    }

    /// Forgets a mesh whose shape is gone.
    pub(crate) fn forget_mesh(&mut self, slot: u32) -> Contents {
        let mesh = self.meshes.stored.remove(slot);
        self.meshes.by_shape.remove(&mesh.shape);
        mesh.records.into_iter().for_each(|indices| self.vertices.remove_indices(indices));
        self.meshes.with_records.remove(&slot);
        self.meshes.stale.remove(&slot);
        mesh.contents
    }

    /// Gives a mesh its shape again, with records or in the stream.
    fn reshape(&mut self, slot: u32, with_records: bool) -> Result<(), Error> {
        let mut records = Vec::new();
        let surfaces = self.meshes.surfaces(&self.meshes.stored[slot].contents);
        let with_records = with_records && !surfaces.iter().any(|surface| surface.outline.is_detailed);
        let uploaded = surfaces.into_iter().filter(|_| with_records).try_for_each(
            |Surface { outline, vertices, .. }| {
                // Not every back end adds a base vertex to the shader's vertex index, which ids use.
                let indices =
                    (0..outline.clusters.count()).flat_map(|cluster| outline.clusters.indices(cluster));
                records.push(
                    self.vertices
                        .add_indices(&indices.map(|index| index + vertices.start).collect::<Vec<_>>())?,
                );
                Ok(())
            },
        );
        let mesh = &self.meshes.stored[slot];
        let shape = uploaded.and_then(|()| self.shape_of(&mesh.contents, &records, None));
        let replaced = shape.and_then(|shape| self.culler.replace_shape(mesh.shape, &shape));
        if replaced.is_ok() {
            std::mem::swap(&mut self.meshes.stored[slot].records, &mut records);
            _ = if with_records {
                self.meshes.with_records.insert(slot)
            } else {
                self.meshes.with_records.remove(&slot)
            };
        }
        records.into_iter().for_each(|indices| self.vertices.remove_indices(indices));
        replaced
    }

    /// Gives a surface other clusters, which the stream draws.
    pub(crate) fn use_detail(&mut self, slot: u32, outline: Outline) -> Result<(), Error> {
        let swap = |renderer: &mut Self, outline| match &mut renderer.meshes.stored[slot].contents {
            Contents::Surface(surface) => std::mem::replace(&mut surface.outline, outline),
            _ => outline,
        };
        let old = swap(self, outline);
        self.reshape(slot, false).inspect_err(|_| _ = swap(self, old))?;
        let Meshes { stored, stale, .. } = &mut self.meshes;
        let is_level = |mesh: &StoredMesh| matches!(&mesh.contents, Contents::Levels(all) if all.iter().any(|level| level.0 == slot));
        let groups = stored.iter().take_while(|_| stored[slot].groups > 0).filter(|(_, mesh)| is_level(mesh));
        for (key, group) in groups {
            stale.extend(group.variants.iter().chain([&key.slot]));
        }
        stale.extend(&stored[slot].variants);
        Ok(())
    }

    /// Gives a mesh records if its instances now call for that. Either emitter draws it rightly, so a
    /// change that the device has no room for is let go.
    pub(crate) fn choose_emitter(&mut self, slot: u32) {
        let instances = |slot: u32| self.culler.users(self.meshes.stored[slot].shape).unwrap_or(0);
        let (count, mesh) = (instances(slot), &self.meshes.stored[slot]);
        if count < LEAST_INSTANCES || !count.is_power_of_two() || !mesh.records.is_empty() {
            return;
        }
        let surfaces = self.meshes.surfaces(&mesh.contents);
        let stage = |surface: &Surface| match mesh.contents {
            Contents::Variant(_, look) => look.stage,
            _ => self.materials.stored[surface.material].stage,
        };
        let is_small = |surface: &Surface| {
            !surface.outline.is_detailed && surface.outline.clusters.primitives() <= MOST_PRIMITIVES
        };
        if !surfaces.iter().all(|surface| is_small(surface) && !stage(surface).is_sorted()) {
            return;
        }
        let taken: usize =
            self.meshes.with_records.iter().map(|&other| self.meshes.stored[other].records.len()).sum();
        let lacking = (taken + surfaces.len()).saturating_sub(self.meshes.most_records);
        if lacking > 0 {
            let frees_enough = |other: &u32| self.meshes.stored[*other].records.len() >= lacking;
            let lightest = self
                .meshes
                .with_records
                .iter()
                .copied()
                .filter(frees_enough)
                .min_by_key(|&other| instances(other));
            let Some(lightest) = lightest.filter(|&other| instances(other) * OUTWEIGH <= count) else {
                return;
            };
            if self.reshape(lightest, false).is_err() {
                return;
            }
        }
        _ = self.reshape(slot, true);
    }

    /// Puts every mesh in the stream for good, so that every triangle is in a cluster.
    #[cfg(feature = "headless")]
    pub(crate) fn stream_everything(&mut self) -> Result<(), Error> {
        self.meshes.most_records = 0;
        self.meshes.with_records.clone().into_iter().try_for_each(|slot| self.reshape(slot, false))
    }

    /// Closes the gaps in the vertex buffers, once they are mostly gaps. After an error it can be tried again.
    pub(crate) fn pack_vertices(&mut self) -> Result<(), Error> {
        if self.vertices.is_sparse() {
            let slots: Vec<_> = self.meshes.stored.iter().map(|(key, _)| key.slot).collect();
            let range = |&slot: &u32| match &self.meshes.stored[slot].contents {
                Contents::Surface(surface) => surface.vertices.clone(),
                _ => 0..0,
            };
            let ranges: Vec<_> = slots.iter().map(range).collect();
            for (&slot, moved) in
                slots.iter().zip(self.vertices.pack(&self.device, &mut self.journal, &ranges)?)
            {
                if let Contents::Surface(surface) = &mut self.meshes.stored[slot].contents {
                    surface.vertices = moved;
                }
            }
            self.meshes.stale.extend(slots);
            self.poses.are_stale = true;
        }
        while let Some(&slot) = self.meshes.stale.first() {
            self.reshape(slot, self.meshes.with_records.contains(&slot))?;
            self.meshes.stale.remove(&slot);
        }
        Ok(())
    }
}
