//! The plugin's half in the render world.
//!
//! `scene` keeps a [`Culler`] in step with what Bevy will draw. `frame` culls each camera, and takes what is hidden out of
//! Bevy's work lists. `report` carries the answers back to the main world.

mod cameras;
mod convert;
mod frame;
mod report;
mod scene;

use bevy::core_pipeline::Core3d;
use bevy::pbr::wireframe::WireframePlugin;
use bevy::pbr::{
    MeshesToReextractNextFrame, PbrPlugin, collect_meshes_for_gpu_building, early_gpu_preprocess, unpack_bins,
};
use bevy::prelude::*;
use bevy::render::batching::gpu_preprocessing::GpuPreprocessingSupport;
use bevy::render::mesh::RenderMesh;
use bevy::render::mesh::allocator::MeshAllocatorSettings;
use bevy::render::render_asset::prepare_assets;
use bevy::render::renderer::{RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue};
use bevy::render::{Render, RenderApp, RenderStartup, RenderSystems};
use occlux::Culler;
use occlux::wgpu::BufferUsages;

use self::cameras::{Cameras, Wishes};
use self::frame::depth::DepthPass;
use self::frame::filter::{self, Filter};
use self::scene::Scene;
use self::scene::boxes::{self, Boxes};
use self::scene::marks::{self, Marks};
use self::scene::shaders::{self, Shaders};
use crate::OccluxSettings;

/// All that the plugin keeps on the GPU. It is absent if the plugin cannot work there, and is made afresh if Bevy
/// replaces a lost device.
#[derive(Resource)]
struct Occlusion {
    scene: Scene,
    cameras: Cameras,
    depth: DepthPass,
    filter: Filter,
}

/// Whether Bevy's own wireframes explain why its vertex buffers can be bound as storage.
#[derive(Resource)]
struct HasWireframes(bool);

pub(crate) fn install(app: &mut App, default_settings: OccluxSettings) {
    let has_wireframes = HasWireframes(app.is_plugin_added::<WireframePlugin>());
    let draws_meshes = app.is_plugin_added::<PbrPlugin>();
    let Some(render_app) = app.get_sub_app_mut(RenderApp).filter(|_| draws_meshes) else { return };
    let is_on = resource_exists::<Occlusion>;
    render_app
        .insert_resource(has_wireframes)
        .insert_resource(Wishes::new(default_settings))
        .init_resource::<Boxes>()
        .init_resource::<Marks>()
        .init_resource::<Shaders>()
        .add_systems(RenderStartup, start)
        .add_systems(
            ExtractSchedule,
            (cameras::extract, boxes::extract, marks::extract, shaders::extract, report::to_main_world),
        )
        .add_systems(
            Render,
            (
                scene::note_mesh_assets
                    .in_set(RenderSystems::PrepareAssets)
                    .before(prepare_assets::<RenderMesh>),
                scene::note_changed_entities
                    .in_set(RenderSystems::PrepareMeshes)
                    .before(collect_meshes_for_gpu_building),
                filter::reserve_spares().in_set(RenderSystems::PrepareResources),
            )
                .run_if(is_on),
        )
        // Only by now has Bevy settled which of its pipelines are ready for this frame.
        .add_systems(
            RenderGraph,
            (cameras::update, scene::update).chain().in_set(RenderGraphSystems::Begin).run_if(is_on),
        )
        .add_systems(Core3d, frame::cull.after(unpack_bins).before(early_gpu_preprocess).run_if(is_on));
}

fn start(world: &mut World) {
    world.remove_resource::<Occlusion>();
    match Occlusion::new(world) {
        Ok(occlusion) => world.insert_resource(occlusion),
        Err(cause) => warn!("Occlux culls nothing, because {cause}."),
    }
}

impl Occlusion {
    fn new(world: &World) -> Result<Self, String> {
        // Bevy has the second resource only if `PbrPlugin` lets it use that support.
        if !world.resource::<GpuPreprocessingSupport>().is_culling_supported()
            || !world.contains_resource::<MeshesToReextractNextFrame>()
        {
            return Err("Bevy does not cull meshes on this GPU".into());
        }
        let vertex_usages = world.resource::<MeshAllocatorSettings>().extra_buffer_usages;
        if vertex_usages.contains(BufferUsages::STORAGE) && !world.resource::<HasWireframes>().0 {
            return Err("`MeshAllocatorSettings` lets shaders rewrite the vertices of any mesh".into());
        }
        let (device, queue) =
            (world.resource::<RenderDevice>().wgpu_device(), world.resource::<RenderQueue>());
        let culler = Culler::new(device, queue).map_err(|error| error.to_string())?;
        Ok(Self {
            depth: DepthPass::new(device, &culler),
            filter: Filter::new(device),
            cameras: Cameras::default(),
            scene: Scene::new(device, queue, culler),
        })
    }
}
