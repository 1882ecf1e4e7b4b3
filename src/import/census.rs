//! Counts what a scene will come to, and holds that to the limits before any of it is decoded.

use std::collections::BTreeMap;

use super::error::{At, ErrorKind, Fault, Result};
use super::hierarchy::{Hierarchy, Visit};
use super::limits::{Budget, INDICES, INSTANCES, MOVING_INSTANCES, OCCLUDER_MESHES, VERTICES};
use super::markup::MarkupReader;
use super::meshes::MeshUse;
use super::schema::Document;
use super::{instancing, primitive};
use crate::markup::Occluder;
use crate::model::capacity::{Capacity, Demand};

pub(super) struct Census {
    /// The meshes in use, with how many indices each has.
    pub meshes: BTreeMap<MeshUse, u64>,
    pub indices: u64,
    pub instances: u64,
    /// The instances that may follow an animation, a skin or morph weights.
    pub moving: u64,
    /// The instances whose mesh is marked as an occluder.
    pub occluders: u64,
}

impl Census {
    pub fn take(
        document: &Document<'_>,
        hierarchy: &Hierarchy<'_>,
        markups: &mut MarkupReader<'_>,
        capacity: Option<Capacity>,
    ) -> Result<Self> {
        let [instances, moving, occluders, vertices, indices] =
            [INSTANCES, MOVING_INSTANCES, OCCLUDER_MESHES, VERTICES, INDICES].map(Budget::new);
        let (mut meshes, mut demand) = (BTreeMap::new(), Demand::default());
        hierarchy.walk(|Visit { node, may_show, body, deforms, .. }| {
            let markup = markups.of(node)?;
            let Some(used) = MeshUse::of(node, markup).filter(|_| may_show) else { return Ok(()) };
            meshes.insert(used, 0);
            let copies =
                instancing::of(node).map_or(Ok(1), |attributes| instancing::count(attributes, document))?;
            let primitives = document.meshes[used.mesh].primitives.len() as u64;
            let placed = copies * primitives.max(1);
            instances.spend(placed)?;
            if body.is_some() || deforms || node.skin.is_some() {
                moving.spend(placed)?;
            }
            if matches!(markup.occluder, Some(Occluder::Mesh | Occluder::Only)) {
                occluders.spend(placed)?;
            }
            demand.instances += copies * primitives;
            Ok(())
        })?;
        for (used, total) in &mut meshes {
            for (index, source) in document.meshes[used.mesh].primitives.iter().enumerate() {
                let location = format_args!("meshes[{}].primitives[{index}]", used.mesh);
                let size = primitive::size(source, document).at(location)?;
                vertices.spend(size.0).and(indices.spend(size.1)).at(location)?;
                *total += size.1;
                if primitive::has_triangles(source) {
                    demand.add_mesh(size.1 / 3, primitive::deforms(source));
                }
            }
        }
        // The vertices are not counted here, since welding may leave far fewer.
        capacity
            .map_or(Ok(()), |capacity| capacity.admit(demand))
            .map_err(|cause| Fault::new(ErrorKind::Limit, cause))?;
        let [indices, instances, moving, occluders] =
            [indices, instances, moving, occluders].map(|it| it.spent());
        Ok(Self { meshes, indices, instances, moving, occluders })
    }
}
