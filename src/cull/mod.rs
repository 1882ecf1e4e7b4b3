//! The culler: takes bounds, draws, proxies and a view, and gives indirect draws and visibility.
//! It knows nothing of meshes or materials.
//!
//! Start at `frame.rs`, which records a frame from top to bottom, and `plan.rs`, which decides what that frame does.
//! `docs/life-of-an-instance.md` follows one instance through all of it.

mod bindings;
mod casters;
pub(crate) mod device;
pub(crate) mod draws;
mod edit;
mod emitters;
mod filters;
mod frame;
mod kernel;
mod lights;
mod payoff;
pub(crate) mod plan;
mod prepare;
pub(crate) mod records;
mod scene;
pub(crate) mod settings;
pub(crate) mod shadows;
pub(crate) mod shape;
pub(crate) mod stream;
pub(crate) mod target;
mod uniforms;
pub(crate) mod view;
mod visibility;

use std::num::NonZeroU32;
use std::sync::Arc;

use self::lights::passes::LightPasses;
use self::records::passes::RecordsPasses;
use self::shadows::passes::ShadowPasses;
use self::stream::passes::StreamPasses;
use self::visibility::depth::DepthReader;
use self::visibility::passes::VisibilityPasses;
use self::visibility::proxies::ProxyPass;
use self::visibility::pyramid::PyramidPasses;
use self::visibility::receivers::ReceiverPass;
use crate::core::error::Error;
use crate::gpu::quirks::Quirks;
use crate::gpu::recycled::Recycled;
use crate::gpu::shader::Shader;
use crate::gpu::timestamps::QuerySets;

/// Each view holds a copy from the first of its two tests of the scene to the second.
#[derive(Clone, Default)]
struct BetweenPhases(Arc<()>);

impl BetweenPhases {
    fn is_held(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

/// A scene of bounds and proxies that decides, on the GPU, what each [`View`](crate::View) draws.
///
/// It records into the host's encoder, and never submits, blocks or waits. A frame costs the CPU
/// nothing for each instance, and an edit costs what it changes. See the [guide](crate::guide).
#[doc(alias("Hi-Z", "HZB", "two-phase"))]
pub struct Culler {
    device: wgpu::Device,
    queue: wgpu::Queue,
    features: wgpu::Features,
    limits: wgpu::Limits,
    quirks: Quirks,
    device_type: wgpu::DeviceType,
    /// Tells this culler's views from another's.
    stamp: NonZeroU32,
    scene: scene::Scene,
    visibility: VisibilityPasses,
    pyramid: PyramidPasses,
    proxies: ProxyPass,
    records: RecordsPasses,
    stream: StreamPasses,
    lights: LightPasses,
    receivers: ReceiverPass,
    shadows: ShadowPasses,
    depth_reader: DepthReader,
    query_sets: QuerySets,
    between_phases: BetweenPhases,
    staging: Recycled,
}

impl Culler {
    /// WGSL that declares `Instance`, an element of [`Self::instance_buffer`]. Its members `row_x`,
    /// `row_y` and `row_z` are the rows of `world_from_local`, and `data` is what [`Self::set_data`] gave.
    /// The rest are private and may change.
    pub const INSTANCE_WGSL: &str = include_str!("../../shaders/cull/scene/instance.wgsl");

    /// An empty scene on the host's device.
    ///
    /// # Errors
    /// If the device is below the [`required_limits`](crate::required_limits).
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        let limits = device.limits();
        device::check_limits(&limits)?;
        let (quirks, stream) = (Quirks::of(device), StreamPasses::new(device));
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            features: device.features(),
            staging: Recycled::default(),
            limits,
            quirks,
            device_type: device.adapter_info().device_type,
            stamp: crate::core::slots::fresh_stamp(),
            scene: scene::Scene::new(device)?,
            visibility: VisibilityPasses::new(device),
            pyramid: PyramidPasses::new(device),
            proxies: ProxyPass::new(device, &stream.draw_layout),
            records: RecordsPasses::new(device),
            stream,
            lights: LightPasses::default(),
            receivers: ReceiverPass::default(),
            shadows: ShadowPasses::new(device),
            depth_reader: DepthReader::new(device, quirks),
            query_sets: QuerySets::default(),
            between_phases: BetweenPhases::default(),
        })
    }

    /// A storage buffer of every instance's transform, indexed by id, for hosts that keep none of
    /// their own. [`Self::INSTANCE_WGSL`] declares its elements. It is replaced when the scene
    /// grows or shrinks, so after [`Self::cull`] compare it with the one that is bound.
    pub fn instance_buffer(&self) -> &wgpu::Buffer {
        self.scene.instances.buffer()
    }

    /// WGSL for a vertex shader that draws the [stream](crate::Draws::stream), with its bindings in `group`.
    ///
    /// It declares `fn stream_vertex(vertex_index: u32, instance_index: u32) -> StreamVertex`, to be
    /// called with those two built-ins. Its other names, which all start with `stream` in some case,
    /// are private and may change.
    ///
    /// | Member of `StreamVertex` | Is |
    /// |---|---|
    /// | `instance` | The [instance's index](crate::InstanceId::index) |
    /// | `vertex` | The mesh's index plus [`first_vertex`](crate::StreamDraw::first_vertex) |
    /// | `other_end` | For a line, the same number of its other end |
    /// | `tag` | The draw's [`tag`](crate::StreamDraw::tag) |
    /// | `id` | A number that no other vertex of any cluster has |
    /// | `is_padding` | True if the vertex is to draw nothing. Put it off screen: such triangles have no area, but lines and points would show |
    pub fn stream_wgsl(group: u32) -> String {
        format!("{}const STREAM_GROUP = {group}u;\n", Shader::at("cull/stream/decode.wgsl").source())
    }

    /// The layout of the group that [`Self::stream_wgsl`] binds. It takes one dynamic uniform buffer
    /// and three storage buffers of the vertex stage.
    pub fn stream_layout(&self) -> &wgpu::BindGroupLayout {
        &self.stream.draw_layout
    }

    /// A number that rises with every edit that can change what is drawn.
    pub fn revision(&self) -> u64 {
        self.scene.revision
    }

    /// What the scene takes on the GPU. Views [count their own](crate::View::memory).
    pub fn memory(&self) -> Memory {
        Memory { held: self.scene.bytes(), uploaded: self.scene.uploaded }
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
