//! Keeps a culler in step with what Bevy will draw.
//!
//! Bevy's own lists of changes mark entities as stale. Once in each frame, each of those is [described](queued::Queued::describe)
//! afresh from the state that Bevy draws from, and the culler is edited to match. So the cost follows the changes.

pub(super) mod boxes;
pub(super) mod entities;
mod geometry;
pub(super) mod marks;
pub(super) mod meshes;
mod pipelines;
mod positions;
pub(super) mod queued;
pub(super) mod shaders;
mod slots;

use bevy::pbr::{RenderMeshInstanceGpuQueue, RenderMeshInstanceGpuQueues};
use bevy::prelude::*;
use bevy::render::mesh::RenderMesh;
use bevy::render::render_asset::ExtractedAssets;
use bevy::render::sync_world::MainEntityHashSet;
use occlux::{Culler, wgpu};

use self::boxes::{Boxes, PlacedBoxes};
use self::entities::Entities;
use self::marks::Marks;
use self::meshes::Meshes;
use self::pipelines::Pipelines;
use self::queued::Queued;
use self::shaders::Shaders;
use super::Occlusion;

pub(super) struct Scene {
    pub(super) culler: Culler,
    pub(super) entities: Entities,
    pub(super) meshes: Meshes,
    boxes: PlacedBoxes,
    pipelines: Pipelines,
    /// The entities whose description may have changed.
    stale: MainEntityHashSet,
}

impl Scene {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue, culler: Culler) -> Self {
        Self {
            culler,
            entities: Entities::new(device, queue),
            meshes: Meshes::new(device, queue),
            boxes: default(),
            pipelines: default(),
            stale: default(),
        }
    }
}

/// Runs before Bevy uploads the meshes, since it then drops its copy of them.
pub(super) fn note_mesh_assets(mut occlusion: ResMut<Occlusion>, assets: Res<ExtractedAssets<RenderMesh>>) {
    let Scene { meshes, stale, .. } = &mut occlusion.scene;
    for &id in &assets.removed {
        meshes.remove(id, stale);
    }
    for (id, mesh) in &assets.extracted {
        meshes.insert(*id, mesh, stale);
    }
}

/// Runs before Bevy empties its queues of the entities that have moved, changed, appeared or gone.
pub(super) fn note_changed_entities(
    mut occlusion: ResMut<Occlusion>,
    mut queues: ResMut<RenderMeshInstanceGpuQueues>,
) {
    let stale = &mut occlusion.scene.stale;
    for queue in queues.iter_mut() {
        // Bevy uses the other kinds only while it has no camera that could be culled.
        if let RenderMeshInstanceGpuQueue::GpuCulling { changed_cpu_culling, changed_gpu_culling, removed } =
            queue
        {
            stale.extend(changed_cpu_culling.iter().chain(&*changed_gpu_culling).map(|(entity, ..)| *entity));
            stale.extend(removed.iter().copied());
        }
    }
}

pub(super) fn update(
    mut occlusion: ResMut<Occlusion>,
    queued: Queued,
    (mut shaders, mut marks, mut boxes): (ResMut<Shaders>, ResMut<Marks>, ResMut<Boxes>),
) {
    let Occlusion { scene, cameras, .. } = &mut *occlusion;
    let Scene { culler, entities, meshes, pipelines, stale, .. } = scene;

    let shaders_changed = shaders.take_change();
    if shaders_changed {
        *pipelines = default();
    }
    let redo_all = shaders_changed || cameras.have_changed;
    if redo_all {
        stale.extend(entities.all());
    }
    queued.note_changes(&cameras.all, redo_all, stale);
    stale.extend(marks.take_changed());
    pipelines.note_newly_ready(&queued.pipeline_cache, stale);
    meshes.note_newly_built(stale);

    // An input that one entity has given up may already be another's, so all let go before any takes one.
    stale.iter().for_each(|&entity| entities.release_input(entity));
    for entity in std::mem::take(stale) {
        match queued.describe(entity, &cameras.all, (&marks, meshes), (pipelines, &shaders)) {
            Some(description) => entities.set(entity, &description, culler, meshes),
            None => entities.remove(entity, culler, meshes),
        }
    }
    meshes.free_replaced(culler);
    entities.upload();
    scene.boxes.update(&mut boxes, cameras, culler);
}
