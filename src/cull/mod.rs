//! The culler: takes bounds, draws, proxies and a view, and gives indirect draws and visibility.
//! It knows nothing of meshes or materials.

pub(crate) mod device;
pub(crate) mod draws;
mod edit;
mod pass;
mod places;
mod record;
mod scene;
pub(crate) mod settings;
pub(crate) mod shape;
pub(crate) mod target;
pub(crate) mod view;

use std::num::NonZeroU32;

use crate::core::error::Error;

/// A scene of bounds and proxies that decides, on the GPU, what each [`View`] draws.
///
/// It records into the host's encoder, and never submits, blocks or waits. A frame costs the CPU
/// nothing for each instance, and an edit costs what it changes. See the [guide](crate::guide).
pub struct Culler {
    device: wgpu::Device,
    queue: wgpu::Queue,
    features: wgpu::Features,
    limits: wgpu::Limits,
    /// Tells this culler's views from another's.
    stamp: NonZeroU32,
    scene: scene::Scene,
    passes: pass::Passes,
}

impl Culler {
    /// WGSL that declares `Instance`, an element of [`Self::instance_buffer`]. Its members `row_x`,
    /// `row_y` and `row_z` are the rows of `world_from_local`. The rest are private and may change.
    pub const INSTANCE_WGSL: &str = include_str!("../../shaders/instance.wgsl");

    /// An empty scene on the host's device.
    ///
    /// # Errors
    /// If the device is below the [`required_limits`](crate::required_limits).
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        let limits = device.limits();
        device::check_limits(&limits)?;
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            features: device.features(),
            limits,
            stamp: crate::core::slots::fresh_stamp(),
            scene: scene::Scene::new(device)?,
            passes: pass::Passes::new(device),
        })
    }

    /// A storage buffer of every instance's transform, indexed by id, for hosts that keep none of
    /// their own. [`Self::INSTANCE_WGSL`] declares its elements. It is replaced when the scene
    /// grows, so after [`Self::cull`] compare it with the one that is bound.
    pub fn instance_buffer(&self) -> &wgpu::Buffer {
        self.scene.instances.buffer()
    }

    /// A number that rises with every edit that can change what is drawn.
    pub fn revision(&self) -> u64 {
        self.scene.revision
    }

    /// What the scene takes on the GPU. Views [count their own](View::memory).
    pub fn memory(&self) -> Memory {
        let shapes = &self.scene.shapes;
        let buffers =
            self.scene.tables().into_iter().chain([shapes.vertices.buffer(), shapes.indices.buffer()]);
        Memory { held: buffers.map(wgpu::Buffer::size).sum(), uploaded: self.scene.uploaded }
    }
}

/// A scene's GPU memory and traffic, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// The size of its buffers.
    pub held: u64,
    /// All that edits have uploaded so far.
    pub uploaded: u64,
}
