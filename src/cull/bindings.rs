//! Everything that a culling shader can bind, and the bind groups that a view keeps of it.

use wgpu::{BindGroup, BindGroupLayout, BindingResource, Buffer, ShaderStages};

use super::plan::DepthSource;
use super::scene::Scene;
use super::uniforms::Uniforms;
use super::view::buffers::Buffers;
use crate::gpu::bind;

/// Each has the same binding number in group 0 of every shader, which is its place in this list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Binding {
    // A view's uniforms. Every pass binds the first two.
    Frame,
    Step,
    Rooms,
    // A view's working memory.
    State,
    History,
    Pyramid,
    Dispatch,
    // The scene's tables.
    Instances,
    Parts,
    Regions,
    RegionGroups,
    Groups,
    Members,
    // The records' tables, and a view's buffers for them.
    Records,
    RecordOfWord,
    Ids,
    Indirect,
    // The stream's tables, and a view's buffers for it.
    StreamMembers,
    Order,
    Clusters,
    Lists,
    Indices,
    Calls,
    // The spheres that lights reach, and a view's lists of them.
    LightBounds,
    LightLists,
    // The depth that a step tests against, with one sample or with several, and a sampler that does not filter.
    Depth,
    DepthSamples,
    Nearest,
    // A view's shadows: its uniform, the lights that cast, and its requests.
    ShadowFrame,
    LightSources,
    Requests,
    // A cache of shadows, and what tells it of changes.
    Pages,
    Texels,
    Changes,
    Driven,
    Seen,
    // A light's uniform and its cells of receivers, which are found with the bindings of a camera's view.
    Light,
    Receivers,
}

const BINDINGS: usize = Binding::Receivers as usize + 1;
/// How many bindings are buffers that every view has. They come first.
const BUFFERS: usize = Binding::Depth as usize;

/// Those buffers, in their order.
fn buffers<'a>(scene: &'a Scene, view: &'a Buffers) -> [&'a Buffer; BUFFERS] {
    let [instances, parts, regions, region_groups, groups, members] = scene.tables();
    let [records, record_of_word] = scene.emitters.records.tables();
    let [stream_members, order, clusters] = scene.emitters.stream.tables();
    [
        &view.uniforms,
        &view.uniforms,
        &view.uniforms,
        &view.state,
        &view.history,
        &view.pyramid,
        &view.dispatch,
        instances,
        parts,
        regions,
        region_groups,
        groups,
        members,
        records,
        record_of_word,
        &view.records.ids,
        &view.records.indirect,
        stream_members,
        order,
        clusters,
        &view.stream.lists,
        &view.stream.indices,
        &view.stream.calls,
        scene.lights.buffers()[0],
        &view.lights,
    ]
}

/// What one pass binds.
pub(crate) struct PassBindings {
    /// Tells it from every other pass.
    name: &'static str,
    /// Each with whether it is written.
    pub(super) bindings: Vec<(Binding, bool)>,
    pub(super) layout: BindGroupLayout,
}

impl PassBindings {
    pub(crate) fn new(
        device: &wgpu::Device,
        name: &'static str,
        visibility: ShaderStages,
        reads: &[Binding],
        writes: &[Binding],
    ) -> Self {
        let reads = [Binding::Frame, Binding::Step].iter().chain(reads).map(|&binding| (binding, false));
        let bindings: Vec<_> = reads.chain(writes.iter().map(|&binding| (binding, true))).collect();
        let entry = |&(binding, is_written): &(Binding, bool)| {
            let ty = match binding {
                Binding::Frame | Binding::Rooms | Binding::ShadowFrame | Binding::Light => bind::UNIFORM,
                Binding::Step => bind::UNIFORM_AT_OFFSET,
                Binding::Depth => bind::depth(false),
                Binding::DepthSamples => bind::depth(true),
                Binding::Nearest => bind::NEAREST,
                _ if is_written => bind::WRITE,
                _ => bind::READ,
            };
            wgpu::BindGroupLayoutEntry { binding: binding as u32, visibility, ty, count: None }
        };
        let entries: Vec<_> = bindings.iter().map(entry).collect();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some(name), entries: &entries };
        Self { name, bindings, layout: device.create_bind_group_layout(&descriptor) }
    }

    fn reads_depth(&self) -> bool {
        self.bindings.iter().any(|(binding, _)| matches!(binding, Binding::Depth | Binding::DepthSamples))
    }
}

/// The depth that a pass may read, and the sampler for it.
#[derive(Clone, Copy)]
pub(crate) struct BoundDepth<'a> {
    /// `None` if the view is only a stand-in, which the pass does not read.
    pub(crate) source: Option<DepthSource>,
    pub(crate) view: &'a wgpu::TextureView,
    pub(crate) sampler: &'a wgpu::Sampler,
}

/// A view's bind groups. Each is made when a pass first needs it, and kept until a resource in it is replaced.
#[derive(Default)]
pub(crate) struct BindGroups {
    /// By binding.
    buffers: Vec<Option<Buffer>>,
    groups: Vec<((&'static str, Option<DepthSource>), BindGroup)>,
}

impl BindGroups {
    /// Takes a frame's buffers, and says whether any is new. `others` are bound beside the view's, or in their place.
    pub(crate) fn update(&mut self, scene: &Scene, view: &Buffers, others: &[(Binding, &Buffer)]) -> bool {
        let mut all = [None; BINDINGS];
        all[..BUFFERS].copy_from_slice(&buffers(scene, view).map(Some));
        others.iter().for_each(|&(binding, buffer)| all[binding as usize] = Some(buffer));
        let has_changed = !self.buffers.iter().map(Option::as_ref).eq(all);
        if has_changed {
            *self = Self { buffers: all.map(Option::<&Buffer>::cloned).into(), groups: Vec::new() };
        }
        has_changed
    }

    /// The buffer at a binding that the last update gave.
    pub(crate) fn buffer(&self, binding: Binding) -> &Buffer {
        self.buffers[binding as usize].as_ref().expect("each pass is given all that it binds")
    }

    /// Drops the groups that hold a depth texture which is no longer in use.
    pub(crate) fn forget(&mut self, depth: DepthSource) {
        self.groups.retain(|((_, source), _)| *source != Some(depth));
    }

    pub(crate) fn get(
        &mut self,
        device: &wgpu::Device,
        pass: &PassBindings,
        depth: BoundDepth<'_>,
    ) -> &BindGroup {
        let key = (pass.name, depth.source.filter(|_| pass.reads_depth()));
        let index = self.groups.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            let entry = |&(binding, _): &(Binding, bool)| {
                let buffer = || self.buffer(binding);
                let resource = match binding {
                    Binding::Frame => Uniforms::frame_in(buffer()),
                    Binding::Step => Uniforms::step_in(buffer()),
                    Binding::Rooms => Uniforms::rooms_in(buffer()),
                    Binding::Depth | Binding::DepthSamples => BindingResource::TextureView(depth.view),
                    Binding::Nearest => BindingResource::Sampler(depth.sampler),
                    _ => buffer().as_entire_binding(),
                };
                wgpu::BindGroupEntry { binding: binding as u32, resource }
            };
            let entries: Vec<_> = pass.bindings.iter().map(entry).collect();
            let descriptor =
                wgpu::BindGroupDescriptor { label: Some(pass.name), layout: &pass.layout, entries: &entries };
            let group = device.create_bind_group(&descriptor);
            self.groups.push((key, group));
            self.groups.len() - 1
        });
        &self.groups[index].1
    }
}
