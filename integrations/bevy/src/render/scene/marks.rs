//! The components of a mesh's entity that matter here and that Bevy does not extract.

use bevy::camera::visibility::DynamicSkinnedMeshBounds;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::sync_world::{MainEntity, MainEntityHashMap, MainEntityHashSet};

use crate::NeverCull;

#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::render) struct Mark {
    pub(super) never_cull: bool,
    /// Bevy fits its `Aabb` to the pose in every frame.
    pub(super) has_posed_bounds: bool,
}

#[derive(Resource, Default)]
pub(in crate::render) struct Marks {
    /// Only those that are not the default.
    all: MainEntityHashMap<Mark>,
    /// In the latest extraction.
    changed: MainEntityHashSet,
}

impl Marks {
    pub(super) fn of(&self, entity: MainEntity) -> Mark {
        self.all.get(&entity).copied().unwrap_or_default()
    }

    pub(super) fn take_changed(&mut self) -> MainEntityHashSet {
        std::mem::take(&mut self.changed)
    }
}

type NewlyMarked = Or<(Added<NeverCull>, Added<DynamicSkinnedMeshBounds>, Added<SkinnedMesh>)>;
type MarkQuery = (Has<NeverCull>, Has<DynamicSkinnedMeshBounds>, Has<SkinnedMesh>);

pub(in crate::render) fn extract(
    mut marks: ResMut<Marks>,
    added: Extract<Query<Entity, NewlyMarked>>,
    mut lost_never_cull: Extract<RemovedComponents<NeverCull>>,
    mut lost_bounds: Extract<RemovedComponents<DynamicSkinnedMeshBounds>>,
    mut lost_skin: Extract<RemovedComponents<SkinnedMesh>>,
    entities: Extract<Query<MarkQuery>>,
) {
    marks.changed.clear();
    for entity in added.iter().chain(lost_never_cull.read()).chain(lost_bounds.read()).chain(lost_skin.read())
    {
        let (never_cull, has_dynamic_bounds, has_skin) = entities.get(entity).unwrap_or_default();
        let mark = Mark { never_cull, has_posed_bounds: has_dynamic_bounds && has_skin };
        let entity = MainEntity::from(entity);
        marks.changed.insert(entity);
        if mark == default() {
            marks.all.remove(&entity);
        } else {
            marks.all.insert(entity, mark);
        }
    }
}
