//! The renderer: meshes, materials and the main pass, built on the culler's public API.
//!
//! Start at `frame.rs`, which is one frame from top to bottom.

pub(crate) mod bare;
mod bindings;
pub(crate) mod bins;
mod blending;
pub(crate) mod custom;
mod draw;
mod face_depth;
mod frame;
mod instances;
mod late;
pub(crate) mod lights;
pub(crate) mod materials;
pub(crate) mod meshes;
mod motion;
mod order;
pub(crate) mod pick;
mod pipelines;
mod probe;
mod scratch;
mod shadows;
mod skinning;
mod sky;
mod state;
mod supplements;
pub(crate) mod target;

use std::ops::{Deref, DerefMut};

use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::cull::settings::Settings;
use crate::cull::shadows::uniform::ShadowOptions;
use crate::cull::target::Viewport;
use crate::cull::view::View;
use crate::cull::{Culler, Memory};
use crate::gpu;
use crate::gpu::journal::Journal;
use crate::gpu::owned::Owned;
use crate::render::lights::lighting::{Globals, Lighting};

/// A scene of meshes and materials that it culls and draws into the host's targets.
///
/// It records into the host's encoder, and never submits, blocks or waits. See the [guide](crate::guide).
pub struct Renderer {
    pub(crate) device: wgpu::Device,
    culler: Culler,
    staging: crate::gpu::recycled::Recycled,
    lighting: Lighting,
    lamps: lights::lamps::Lamps,
    materials: materials::Materials,
    meshes: meshes::Meshes,
    shapes: meshes::shapes::Shapes,
    vertices: meshes::vertices::Vertices,
    poses: skinning::Poses,
    supplements: supplements::Supplements,
    customs: custom::Customs,
    journal: Journal,
    pipelines: pipelines::Pipelines,
    probe: Option<probe::Probe>,
    shadows: shadows::Shadows,
    blending: blending::Blending,
    face_depth: face_depth::FaceDepth,
    scratch: scratch::Scratch,
    /// The camera, sun and sky of the pass that is being recorded.
    uniform: Owned<wgpu::Buffer>,
    bindings: bindings::FrameBindings,
    sky: sky::SkyBindings,
}

impl Renderer {
    /// An empty scene on the host's device.
    ///
    /// # Errors
    /// If the device is below the [`required_limits`](crate::required_limits).
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        let culler = Culler::new(device, queue)?;
        let materials = materials::Materials::new(device, queue);
        let sky = sky::SkyBindings::new(device);
        let shadows = shadows::Shadows::new(device);
        let blending = blending::Blending::new(device);
        let layouts = pipelines::GroupLayouts {
            textures: materials.textures.layout.clone(),
            pyramid: sky.layout.clone(),
            finished_depth: shadows.depth_layouts.clone(),
            blending: blending.layouts.clone(),
        };
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Ok(Self {
            device: device.clone(),
            lighting: Lighting::default(),
            pipelines: pipelines::Pipelines::new(device, &culler, layouts),
            culler,
            staging: Default::default(),
            lamps: lights::lamps::Lamps::new(device),
            materials,
            meshes: meshes::Meshes::new(),
            shapes: Default::default(),
            vertices: meshes::vertices::Vertices::new(device),
            poses: skinning::Poses::new(device),
            supplements: supplements::Supplements::new(device),
            customs: custom::Customs::new(device),
            journal: Journal::default(),
            probe: probe::Probe::new(device),
            shadows,
            blending,
            face_depth: face_depth::FaceDepth::new(device),
            scratch: scratch::Scratch::new(device),
            uniform: gpu::buffer(device, "occlux frame", size_of::<Globals>() as u64, usage).into(),
            bindings: Default::default(),
            sky,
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

    /// What the meshes' vertices and indices, and the instances' poses and data, take on the GPU. The culler [counts its own](Culler::memory).
    pub fn mesh_memory(&self) -> Memory {
        Memory {
            held: self.vertices.bytes() + self.poses.bytes() + self.supplements.table.gpu.bytes(),
            uploaded: self.vertices.uploaded,
        }
    }

    /// What the materials, their uniforms and their textures take on the GPU, but for textures of the host's own. `uploaded`
    /// leaves out all textures.
    pub fn material_memory(&self) -> Memory {
        Memory {
            held: self.materials.bytes() + self.customs.slabs.buffer().size(),
            uploaded: self.materials.uploaded,
        }
    }
}

/// A [`View`] of a renderer's scene, with its shadows.
pub struct RenderView {
    view: View,
    shadows: shadows::ViewShadows,
    /// What the host has set, if anything.
    shadow_layers: Option<u32>,
    /// Those of its last frame, if that had shadows.
    shadow_options: Option<ShadowOptions>,
    /// The camera and viewport of its last frame.
    last_frame: Option<(Camera, Viewport)>,
    /// The lamps that its lists are of.
    listed_lamps: lights::lamps::LampsVersion,
    /// Whether those lists rest on no depth but what the view drew itself.
    has_own_depth: bool,
    /// What the host has asked for, if anything.
    depth_first: Option<bool>,
    picker: pick::Picker,
    /// What it has while it has motion vectors.
    memento: Option<motion::Memento>,
    /// The time in its last frame.
    time: f32,
    mip_bias: f32,
    /// The last frame's draws that its own view does not count: the sky.
    other_draws: u32,
    other_dispatches: u32,
}

impl RenderView {
    /// A view of the renderer's scene. It takes memory when it is first rendered.
    pub fn new(renderer: &Renderer, settings: impl Into<Settings>) -> Self {
        Self {
            view: View::new(&renderer.culler, settings),
            shadows: Default::default(),
            shadow_layers: None,
            shadow_options: None,
            last_frame: None,
            listed_lamps: Default::default(),
            has_own_depth: false,
            depth_first: None,
            picker: Default::default(),
            memento: None,
            time: 0.0,
            mip_bias: 0.0,
            other_draws: 0,
            other_dispatches: 0,
        }
    }

    /// Has its frames draw depth before colour, or not. With `None`, as at first, each frame does whichever is likely to
    /// be faster. The picture is the same. A frame with shadows always draws depth first, and so does one of two
    /// phases on GL and in a browser.
    #[doc(alias("prepass", "z-prepass"))]
    pub fn set_depth_first(&mut self, depth_first: Option<bool>) {
        self.depth_first = depth_first;
    }

    /// Adds this many levels to the mipmap that each texture of a material is read at. It starts at 0. An upscaler wants it
    /// below that: the logarithm to base 2 of the width that is drawn over the width that is shown.
    ///
    /// # Errors
    /// If it is not within 15 of 0.
    pub fn set_mip_bias(&mut self, levels: f32) -> Result<(), Error> {
        if !(-15.0..=15.0).contains(&levels) {
            return Err(Error::Invalid(format!("the mip bias is {levels}, and must be from -15 to 15")));
        }
        self.mip_bias = levels;
        Ok(())
    }

    /// The indirect records and direct draws that its last frame handed to wgpu, shadows included.
    pub fn draw_records(&self) -> u32 {
        self.view.draw_records() + self.other_draws
    }

    /// As [`View::dispatches`], with those of blending.
    pub fn dispatches(&self) -> u32 {
        self.view.dispatches() + self.other_dispatches
    }

    /// Whether a camera is a mirror image of the one that the last frame was culled with.
    fn is_mirror_image(&self, camera: &Camera) -> bool {
        self.last_frame.is_some_and(|(culled, _)| culled.is_mirrored() != camera.is_mirrored())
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
