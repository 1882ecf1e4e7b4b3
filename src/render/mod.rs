//! The renderer: meshes, materials and the main pass, built on the culler's public API.

pub(crate) mod bare;
mod bins;
mod edit;
mod frame;
pub(crate) mod lights;
mod looks;
pub(crate) mod materials;
pub(crate) mod meshes;
mod painter;
pub(crate) mod pick;
mod pipelines;
mod shadows;
mod skinning;
pub(crate) mod target;

use std::ops::{Deref, DerefMut};

use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::cull::settings::Settings;
use crate::cull::shape::InstanceId;
use crate::cull::target::Viewport;
use crate::cull::view::View;
use crate::cull::{Culler, Memory};
use crate::gpu;
use crate::gpu::journal::Journal;
use crate::gpu::owned::Owned;
use crate::render::lights::lighting::Lighting;

/// A scene of meshes and materials that it culls and draws into the host's targets.
///
/// It records into the host's encoder, and never submits, blocks or waits. See the [guide](crate::guide).
pub struct Renderer {
    pub(crate) device: wgpu::Device,
    culler: Culler,
    lighting: Lighting,
    lights: lights::Lights,
    materials: materials::Materials,
    meshes: meshes::Meshes,
    /// The material that each instance has in place of its mesh's. It may still list instances that the
    /// host removed through the culler.
    overrides: std::collections::HashMap<InstanceId, u32>,
    /// How many of the meshes are groups of levels.
    level_groups: u32,
    vertices: meshes::vertices::Vertices,
    poses: skinning::Poses,
    journal: Journal,
    pipelines: pipelines::Pipelines,
    shadow: shadows::Shadow,
    light: Owned<wgpu::Buffer>,
    /// For the shadow pass and the main pass, each with the buffers and shadow map in it.
    frame_bindings: [Option<([wgpu::Buffer; 6], wgpu::TextureView, wgpu::BindGroup)>; 2],
}

impl Renderer {
    /// An empty scene on the host's device.
    ///
    /// # Errors
    /// If the device is below the [`required_limits`](crate::required_limits).
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        let culler = Culler::new(device, queue)?;
        let materials = materials::Materials::new(device);
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Ok(Self {
            device: device.clone(),
            lighting: Lighting::default(),
            pipelines: pipelines::Pipelines::new(device, &materials.textures.layout, culler.stream_layout()),
            culler,
            lights: lights::Lights::new(device),
            materials,
            meshes: meshes::Meshes::new(),
            overrides: Default::default(),
            level_groups: 0,
            vertices: meshes::vertices::Vertices::new(device),
            poses: skinning::Poses::default(),
            journal: Journal::default(),
            shadow: shadows::Shadow::new(device),
            light: gpu::buffer(
                device,
                "occlux light",
                size_of::<lights::lighting::LightUniform>() as u64,
                usage,
            )
            .into(),
            frame_bindings: [None, None],
        })
    }

    /// The culler inside, for a [`View`]'s answers and for what the scene holds.
    pub fn culler(&self) -> &Culler {
        &self.culler
    }

    /// The culler inside, for occluders, rooms, portals, a bake and bounds that draw nothing.
    /// Bins from `0x8000_0000` up are the renderer's, and it draws no others.
    pub fn culler_mut(&mut self) -> &mut Culler {
        &mut self.culler
    }

    /// The light in the scene.
    pub fn lighting(&self) -> &Lighting {
        &self.lighting
    }

    /// Changes the light, from the next frame.
    pub fn lighting_mut(&mut self) -> &mut Lighting {
        &mut self.lighting
    }

    /// What the meshes' vertices, indices and poses take on the GPU. The culler [counts its own](Culler::memory).
    pub fn mesh_memory(&self) -> Memory {
        Memory { held: self.vertices.bytes() + self.poses.bytes(), uploaded: self.vertices.uploaded }
    }

    /// What the materials and their textures take on the GPU. `uploaded` counts the materials alone.
    pub fn material_memory(&self) -> Memory {
        Memory { held: self.materials.bytes(), uploaded: self.materials.uploaded }
    }
}

/// A [`View`] of a renderer's scene, with the sun's view for its shadows.
pub struct RenderView {
    view: View,
    shadow: Option<View>,
    /// The camera and viewport of its last frame.
    shot: Option<(Camera, Viewport)>,
    picker: pick::Picker,
    /// The counts of deformed vertices on their way back, and the latest.
    deformed: (gpu::readback::Readback<()>, u32),
    /// The last frame's draws that its own view does not count: the sky and the shadows.
    other_draws: u32,
}

impl RenderView {
    /// A view of the renderer's scene. It takes memory when it is first rendered.
    pub fn new(renderer: &Renderer, settings: impl Into<Settings>) -> Self {
        Self {
            view: View::new(&renderer.culler, settings),
            shadow: None,
            shot: None,
            picker: Default::default(),
            deformed: Default::default(),
            other_draws: 0,
        }
    }

    /// The indirect records and direct draws that its last frame handed to wgpu, shadows included.
    pub fn draw_records(&self) -> u32 {
        self.view.draw_records() + self.other_draws
    }

    /// The view that its shadows were last drawn from, if any were.
    pub fn shadow_view(&mut self) -> Option<&mut View> {
        self.shadow.as_mut()
    }
}

impl Deref for RenderView {
    type Target = View;

    fn deref(&self) -> &View {
        &self.view
    }
}

impl DerefMut for RenderView {
    fn deref_mut(&mut self) -> &mut View {
        &mut self.view
    }
}
