//! Order-independent transparency: blended surfaces are drawn in any order, and are right at each pixel.
//!
//! A pixel's colour is what is behind all its fragments, times the light that passes them all, plus each fragment's own
//! colour, times the light that passes those in front of it. No order matters to either the product or the sum, so the
//! surfaces are drawn three times:
//!
//! 1. *Dim.* They multiply the target, and count their fragments.
//! 2. *List.* Each pixel sorts the depths and opacities of its nearest fragments.
//! 3. *Add.* They are shaded, look up what is in front of them, and add to the target.
//!
//! No colour is stored, and the hardware's own depth test decides each sample.
//!
//! The lists share a pool that grows to what frames have needed, which the CPU hears of too late for the frame that needs
//! more. So it records the last two steps for as many *rounds* as the fullest lists would take. Each round takes the
//! pixels that it has room for, and one that is not needed draws nothing. The picture is the same in any number.

mod sizes;

use bytemuck::{Pod, Zeroable};
use wgpu::{
    BindGroup, BindGroupLayout, BlendComponent, BlendFactor, BlendOperation, BlendState, Buffer,
    BufferUsages, CommandEncoder, ComputePipeline, ShaderStages,
};

use self::sizes::{Peak, Sizes, list_lengths};
use crate::core::error::Error;
use crate::cull::target::DepthTarget;
use crate::gpu::compute::Compute;
use crate::gpu::owned::Owned;
use crate::gpu::quirks::Quirks;
use crate::gpu::readback::Readback;
use crate::gpu::recycled::Recycled;
use crate::gpu::shader::Shader;
use crate::gpu::{self, bind, grow};

const LABEL: &str = "occlux blending";
const ROUNDS: Shader = Shader::at("render/blending/rounds.wgsl");

const fn component(src_factor: BlendFactor, dst_factor: BlendFactor) -> BlendComponent {
    BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add }
}

pub(super) const DIM: BlendState =
    BlendState { color: component(BlendFactor::Zero, BlendFactor::Src), alpha: BlendComponent::OVER };
pub(super) const ADD: BlendState = BlendState {
    color: component(BlendFactor::SrcAlpha, BlendFactor::One),
    alpha: component(BlendFactor::Zero, BlendFactor::One),
};

/// The samples that the lists tell apart, for a target of so many. On GL they hold what covers each pixel's middle.
pub(super) fn listed_samples(device: &wgpu::Device, samples: u32) -> u32 {
    if Quirks::of(device).cannot_read_samples { 1 } else { samples }
}

/// The overrides of `entries.wgsl`.
pub(super) fn constants(samples: u32) -> [(&'static str, f64); 3] {
    let [most_listed, always_exact] = list_lengths(samples).map(f64::from);
    [("SAMPLES", samples.into()), ("MOST_LISTED", most_listed), ("ALWAYS_EXACT", always_exact)]
}

/// Described in `rounds.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Round {
    first: u32,
    capacity: u32,
    pool: u32,
    bucket_count: u32,
    most_listed: u32,
    first_argument: u32,
    argument_count: u32,
    row: u32,
}

/// Uniforms are this many rounds' worth apart, which suits any device's alignment.
const ROUND_STRIDE: usize = 256 / size_of::<Round>();

/// What the first two steps write through.
#[derive(Clone)]
pub(super) struct Layouts {
    pub(super) counting: BindGroupLayout,
    /// With a depth of one sample, and of several.
    pub(super) listing: [BindGroupLayout; 2],
}

/// One frame's use of the buffer.
pub(super) struct Plan {
    pub(super) buffer: Buffer,
    pub(super) counting: BindGroup,
    pub(super) rounds: u32,
    sizes: Sizes,
    /// The words of lists that a round takes.
    capacity: u32,
}

impl Plan {
    pub(super) fn clear_counts(&self, encoder: &mut CommandEncoder) {
        encoder.clear_buffer(&self.buffer, 0, Some(self.sizes.pool() * 4));
    }
}

/// What a frame's rounds are recorded with.
pub(super) struct Rounds {
    pub(super) listing: BindGroup,
    /// The arguments for the draws of any round but the first.
    pub(super) arguments: Buffer,
    placing: BindGroup,
    invocations: u32,
}

/// All views share one, since each is done with it when its frame ends.
pub(super) struct Blending {
    device: wgpu::Device,
    pub(super) layouts: Layouts,
    placing: BindGroupLayout,
    /// For the first round, for later ones, and one that only brings about a barrier. A scene that never blends never compiles them.
    kernels: Option<[ComputePipeline; 3]>,
    /// The buckets and the pool, the draws' arguments, and the rounds' uniforms.
    buffers: [Option<Owned<Buffer>>; 3],
    staging: Recycled,
    peak: Peak,
    needs: Readback<Sizes>,
}

/// The buffer in `kept`, which is replaced unless it has at least this many bytes and not much more.
fn sized(device: &wgpu::Device, kept: &mut Option<Owned<Buffer>>, bytes: u64, usage: BufferUsages) -> Buffer {
    kept.take_if(|buffer| !(bytes..=bytes + bytes / 2 + 256).contains(&buffer.size()));
    Buffer::clone(kept.get_or_insert_with(|| gpu::buffer(device, LABEL, bytes, usage).into()))
}

impl Blending {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let layout = |types: &[_]| bind::layout(device, LABEL, ShaderStages::FRAGMENT, types);
        let listing = [false, true].map(|has_samples| layout(&[bind::WRITE, bind::depth(has_samples)]));
        let placing = [bind::UNIFORM_AT_OFFSET, bind::WRITE, bind::READ, bind::WRITE];
        Self {
            device: device.clone(),
            layouts: Layouts { counting: layout(&[bind::WRITE]), listing },
            placing: bind::layout(device, LABEL, ShaderStages::COMPUTE, &placing),
            kernels: None,
            buffers: Default::default(),
            staging: Recycled::default(),
            peak: Peak::default(),
            needs: Readback::default(),
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        self.buffers.iter().flatten().map(|buffer| buffer.size()).sum()
    }

    /// Sizes the buffer for a frame that blends into a target, or frees it if the scene has nothing to blend.
    pub(super) fn plan(&mut self, target: Option<&DepthTarget<'_>>) -> Result<Option<Plan>, Error> {
        // With a quarter to spare, a view that slowly fills with glass seldom needs a new buffer.
        self.needs.collect(|sizes, words| {
            let needed = u64::from(words[0]);
            let is_held = self.buffers[0].as_ref().is_some_and(|it| it.size() / 4 >= sizes.words_for(needed));
            self.peak.note(sizes.words_for(if is_held { needed } else { needed + needed / 4 }));
        });
        let Some(target) = target else {
            (self.buffers, self.peak) = Default::default();
            return Ok(None);
        };
        let viewport = target.viewport();
        let sizes = Sizes::new(
            [viewport.width, viewport.height],
            listed_samples(&self.device, target.texture().sample_count()),
        );
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let limit = grow::size_limit(&self.device.limits(), usage) / 4;
        sizes.check(limit)?;
        self.peak.next_frame();
        self.peak.note(sizes.words_for(0));

        let buffer = sized(&self.device, &mut self.buffers[0], self.peak.words().min(limit) * 4, usage);
        let [capacity, rounds] = sizes.rounds_in(buffer.size() / 4);
        let counting = bind::group(&self.device, &self.layouts.counting, [buffer.as_entire_binding()]);
        Ok(Some(Plan { buffer, counting, rounds, sizes, capacity }))
    }

    /// Writes each round's uniform. `arguments` are those of the stream, and `depth` is the finished one.
    pub(super) fn begin_rounds(
        &mut self,
        encoder: &mut CommandEncoder,
        plan: &Plan,
        (all_arguments, words): (&Buffer, std::ops::Range<u32>),
        (depth, has_samples): (&wgpu::TextureView, bool),
    ) -> Rounds {
        let mut rounds = vec![Round::zeroed(); plan.rounds as usize * ROUND_STRIDE];
        for (nth, round) in (0..).zip(rounds.iter_mut().step_by(ROUND_STRIDE)) {
            *round = Round {
                first: nth * plan.capacity,
                capacity: plan.capacity,
                pool: plan.sizes.pool() as u32,
                bucket_count: plan.sizes.buckets as u32,
                most_listed: plan.sizes.most_listed,
                first_argument: words.start,
                argument_count: words.len() as u32,
                row: self.row(),
            };
        }
        let (device, [_, arguments, uniforms]) = (&self.device, &mut self.buffers);
        let arguments =
            sized(device, arguments, words.len() as u64 * 4, BufferUsages::STORAGE | BufferUsages::INDIRECT);
        let uniform_bytes = u64::from(sizes::LIMIT_OF_ROUNDS) * 256;
        let uniforms = sized(device, uniforms, uniform_bytes, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        self.staging.write(device, encoder, &uniforms, &rounds);

        let round = bind::part(&uniforms, 0, size_of::<Round>());
        let buffers = [&plan.buffer, all_arguments, &arguments].map(Buffer::as_entire_binding);
        let listing = [plan.buffer.as_entire_binding(), wgpu::BindingResource::TextureView(depth)];
        Rounds {
            listing: bind::group(device, &self.layouts.listing[usize::from(has_samples)], listing),
            placing: bind::group(device, &self.placing, std::iter::once(round).chain(buffers)),
            invocations: (plan.sizes.buckets as u32).max(words.len() as u32),
            arguments,
        }
    }

    fn row(&self) -> u32 {
        self.device.limits().max_compute_workgroups_per_dimension
    }

    /// Gives a round its buckets, with empty lists.
    pub(super) fn place_buckets(
        &mut self,
        encoder: &mut CommandEncoder,
        rounds: &Rounds,
        nth: u32,
        start: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) {
        let row = self.row();
        let kernels = self.kernels.get_or_insert_with(|| {
            let module = ROUNDS.module(&self.device);
            ["first_round", "later_round", "do_nothing"]
                .map(|entry| bind::compute(&self.device, &module, entry, &[&self.placing]))
        });
        let timestamps = start.map(|start| wgpu::ComputePassTimestampWrites {
            query_set: start.query_set,
            beginning_of_pass_write_index: start.beginning_of_pass_write_index,
            end_of_pass_write_index: None,
        });
        let mut pass = Compute::begin(encoder, LABEL, timestamps);
        pass.bind(0, &rounds.placing, &[nth * 256]);
        if nth > 0 && Quirks::of(&self.device).lets_writes_pass_reads {
            pass.run(&kernels[2], 1, row);
        }
        pass.run(&kernels[usize::from(nth > 0)], rounds.invocations, row);
    }

    /// Asks how many words the frame's lists took, which sizes the pool of later ones.
    pub(super) fn read_back_needs(&mut self, encoder: &mut CommandEncoder, plan: &Plan) {
        self.needs.request(&self.device, encoder, &[(&plan.buffer, 0..4)], plan.sizes);
    }
}

#[test]
fn a_round_is_as_the_shader_declares_it() {
    crate::gpu::shader::tests::assert_layout!(ROUNDS, "Round", Round,
        first capacity pool bucket_count most_listed first_argument argument_count row);
}
