//! The kernels that request pages and update a cache, and the bind groups of the host's own passes.

use std::sync::OnceLock;

use wgpu::{BindGroup, BindGroupLayout, BindingType, Buffer, ShaderStages};

use super::layout::{self, CALL_ARGUMENTS_AT, LANES_PER_PAIR, ShadowLayout};
use super::uniform;
use crate::cull::bindings::Binding::{self, *};
use crate::cull::kernel::{Kernel, StepRecorder};
use crate::cull::scene::rows::LANES;
use crate::cull::uniforms::STRIDE;
use crate::gpu;
use crate::gpu::bind::{self, READ, UNIFORM, UNIFORM_AT_OFFSET, WRITE};
use crate::gpu::owned::Owned;
use crate::gpu::shader::Shader;

/// One of the host's passes that take part in shadows. Each has its own [layout](crate::Culler::shadow_layout).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ShadowStage {
    /// Surfaces that write no depth request the pages that they will sample.
    Request,
    /// Casters are drawn into pages.
    Cast,
    /// Surfaces are shaded.
    Sample,
}

impl ShadowStage {
    pub(super) const COUNT: usize = 3;
    pub(super) const ALL: [Self; Self::COUNT] = [Self::Request, Self::Cast, Self::Sample];

    fn bindings(self) -> &'static [(Binding, ShaderStages, BindingType)] {
        const VERTEX: ShaderStages = ShaderStages::VERTEX;
        const FRAGMENT: ShaderStages = ShaderStages::FRAGMENT;
        match self {
            Self::Request => &[
                (ShadowFrame, FRAGMENT, UNIFORM),
                (LightBounds, FRAGMENT, READ),
                (LightSources, FRAGMENT, READ),
                (Requests, FRAGMENT, WRITE),
            ],
            Self::Cast => &[
                (ShadowFrame, ShaderStages::VERTEX_FRAGMENT, UNIFORM),
                (Calls, VERTEX, UNIFORM_AT_OFFSET),
                (State, VERTEX, READ),
                (Clusters, VERTEX, READ),
                (Pages, VERTEX, READ),
                (Texels, FRAGMENT, WRITE),
            ],
            Self::Sample => &[
                (ShadowFrame, FRAGMENT, UNIFORM),
                (LightBounds, FRAGMENT, READ),
                (LightSources, FRAGMENT, READ),
                (Requests, FRAGMENT, READ),
                (Texels, FRAGMENT, READ),
            ],
        }
    }

    fn layout(self, device: &wgpu::Device) -> BindGroupLayout {
        let entry = |&(binding, visibility, ty): &(Binding, _, _)| wgpu::BindGroupLayoutEntry {
            binding: binding as u32,
            visibility,
            ty,
            count: None,
        };
        let entries: Vec<_> = self.bindings().iter().map(entry).collect();
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("occlux shadows"),
            entries: &entries,
        })
    }

    pub(super) fn bind<'a>(
        self,
        device: &wgpu::Device,
        layout: &BindGroupLayout,
        buffer: impl Fn(Binding) -> &'a Buffer,
    ) -> BindGroup {
        let entry = |&(binding, ..): &(Binding, _, _)| {
            let resource = match binding {
                Calls => bind::part(buffer(binding), 0, CALL_ARGUMENTS_AT as usize * 4),
                _ => buffer(binding).as_entire_binding(),
            };
            wgpu::BindGroupEntry { binding: binding as u32, resource }
        };
        let entries: Vec<_> = self.bindings().iter().map(entry).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("occlux shadows"),
            layout,
            entries: &entries,
        })
    }
}

/// What an update must look for, to find the pages that are out of date.
#[derive(Clone, Copy, Default)]
pub(super) struct Invalidation {
    pub(super) changes: u32,
    pub(super) driven: u32,
    pub(super) may_switch_lods: bool,
    pub(super) has_ticked: bool,
}

/// All but the layouts are made at first need, since many hosts have no such shadows.
pub(crate) struct ShadowPasses {
    pub(super) layouts: [BindGroupLayout; ShadowStage::COUNT],
    /// Samples nothing, and has all lights shine.
    no_shadows: OnceLock<(BindGroup, Owned<Buffer>)>,
    /// The attachment that gives the casters' pass its size. Nothing is stored in it.
    viewport: OnceLock<(wgpu::TextureView, Owned<wgpu::Texture>)>,
    /// For depth with one sample and with several. GL cannot compile the second.
    request: [OnceLock<Kernel>; 2],
    update: OnceLock<UpdateKernels>,
}

struct UpdateKernels {
    keep: Kernel,
    allocate: Kernel,
    invalidate_changed: Kernel,
    invalidate_driven: Kernel,
    invalidate_switched: Kernel,
    invalidate_ticked: Kernel,
    clear: Kernel,
    find_groups: Kernel,
    pair_members: Kernel,
    pack_clusters: Kernel,
    sort_packets: Kernel,
    begin_second_phase: Kernel,
}

impl UpdateKernels {
    fn pack(&self, step: &mut StepRecorder<'_>, at: &ShadowLayout) {
        step.run(&self.pack_clusters, at.pair_stride * LANES_PER_PAIR);
        step.run(&self.sort_packets, STRIDE);
    }

    fn new(device: &wgpu::Device) -> Self {
        let [allocate, invalidate, casters] =
            ["cull/shadows/allocate.wgsl", "cull/shadows/invalidate.wgsl", "cull/shadows/casters.wgsl"]
                .map(|path| Shader::at(path).module(device));
        let kernel = |module, entry, reads: &[Binding], writes: &[Binding]| {
            Kernel::new(
                device,
                module,
                entry,
                &[&[ShadowFrame], reads].concat(),
                &[&[State, Pages], writes].concat(),
            )
        };
        Self {
            keep: kernel(&allocate, "keep_pages", &[LightSources], &[Requests]),
            allocate: kernel(&allocate, "allocate_pages", &[LightSources], &[Requests]),
            invalidate_changed: kernel(&invalidate, "invalidate_changed", &[Changes], &[]),
            invalidate_driven: kernel(&invalidate, "invalidate_driven", &[Instances, Driven], &[Seen]),
            invalidate_switched: kernel(
                &invalidate,
                "invalidate_switched",
                &[Instances, Parts, Groups, Members],
                &[],
            ),
            invalidate_ticked: kernel(
                &invalidate,
                "invalidate_ticked",
                &[Instances, Parts, Groups, Members],
                &[],
            ),
            clear: kernel(&allocate, "clear_pages", &[], &[Texels]),
            find_groups: kernel(&casters, "find_casting_groups", &[Groups], &[Dispatch]),
            pair_members: kernel(
                &casters,
                "pair_members",
                &[Instances, Parts, Groups, Members, Clusters],
                &[],
            ),
            pack_clusters: kernel(&casters, "pack_clusters", &[Instances, Clusters, Texels], &[]),
            sort_packets: kernel(&casters, "sort_packets", &[], &[Calls]),
            begin_second_phase: kernel(&casters, "begin_second_phase", &[], &[]),
        }
    }
}

impl ShadowPasses {
    pub(super) const VIEWPORT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth16Unorm;

    pub(crate) fn new(device: &wgpu::Device) -> Self {
        Self {
            layouts: ShadowStage::ALL.map(|stage| stage.layout(device)),
            no_shadows: OnceLock::new(),
            viewport: OnceLock::new(),
            request: Default::default(),
            update: OnceLock::new(),
        }
    }

    pub(super) fn no_shadows(&self, device: &wgpu::Device) -> &BindGroup {
        let make = || {
            let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::STORAGE;
            let zeros =
                gpu::buffer(device, "occlux no shadows", size_of::<uniform::ShadowFrame>() as u64, usage);
            let stage = ShadowStage::Sample;
            (stage.bind(device, &self.layouts[stage as usize], |_| &zeros), zeros.clone().into())
        };
        &self.no_shadows.get_or_init(make).0
    }

    pub(super) fn viewport(&self, device: &wgpu::Device) -> &wgpu::TextureView {
        let make = || {
            let (size, usage) = ([layout::SHADOW_PAGE; 2], wgpu::TextureUsages::RENDER_ATTACHMENT);
            let texture = gpu::texture(device, "occlux shadow page", size, Self::VIEWPORT_FORMAT, 1, usage);
            (texture.create_view(&Default::default()), texture.into())
        };
        &self.viewport.get_or_init(make).0
    }

    pub(super) fn request(&self, step: &mut StepRecorder<'_>, block: u32, is_multisampled: bool) {
        let kernel = self.request[usize::from(is_multisampled)].get_or_init(|| {
            let (entry, depth): (_, &[_]) = if is_multisampled {
                ("request_pages_of_samples", &[DepthSamples])
            } else {
                ("request_pages", &[Depth, Nearest])
            };
            let reads = [&[ShadowFrame, LightBounds, LightSources, LightLists], depth].concat();
            Kernel::new(
                step.device,
                &Shader::at("cull/shadows/receivers.wgsl").module(step.device),
                entry,
                &reads,
                &[Requests],
            )
        });
        let [columns, rows] = step.frame.size.map(|pixels| pixels.div_ceil(block));
        step.run(kernel, columns * rows);
    }

    /// Gives the requests their pages, and packs the first phase's casters.
    pub(super) fn update(
        &self,
        step: &mut StepRecorder<'_>,
        pages: u32,
        at: &ShadowLayout,
        invalidation: Invalidation,
    ) {
        let kernels = self.update.get_or_init(|| UpdateKernels::new(step.device));
        step.run(&kernels.keep, pages);
        step.run(&kernels.allocate, 1 << layout::table_bits(pages));
        step.run(&kernels.invalidate_changed, invalidation.changes);
        step.run(&kernels.invalidate_driven, invalidation.driven);
        step.run(&kernels.invalidate_switched, if invalidation.may_switch_lods { at.group_count } else { 0 });
        step.run(
            &kernels.invalidate_ticked,
            if invalidation.has_ticked { at.group_count * LANES } else { 0 },
        );
        step.run(&kernels.clear, STRIDE);
        step.run(&kernels.find_groups, at.group_count);
        step.run_as_sized(&kernels.pair_members);
        kernels.pack(step, at);
    }

    /// Packs the casters that the first phase has not hidden.
    pub(super) fn confirm(&self, step: &mut StepRecorder<'_>, at: &ShadowLayout) {
        let kernels = self.update.get_or_init(|| UpdateKernels::new(step.device));
        step.run(&kernels.begin_second_phase, at.bin_count.max(1));
        kernels.pack(step, at);
    }
}
