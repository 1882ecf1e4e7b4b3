//! Sorts three-word keys on the GPU, as `sort.wgsl` describes.

use super::compute::Compute;
use super::owned::Owned;
use super::{bind, shader};

const WAYS: u32 = 8;
const MOST_ROUNDS: u32 = 8;
pub(crate) const MOST_KEYS: u32 = WAYS.pow(MOST_ROUNDS);
/// The words before the keys: their number, and the space for them.
pub(crate) const SORT_HEADER_WORDS: u32 = 2;
/// Words for each key that there is space for.
pub(crate) const WORDS_PER_KEY: u32 = 6;
const ROUND_WORDS: usize = 64;

pub(crate) struct Sort {
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
    rounds: Owned<wgpu::Buffer>,
}

impl Sort {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let types = [bind::UNIFORM_AT_OFFSET, bind::WRITE];
        let layout = bind::layout(device, "occlux sort", wgpu::ShaderStages::COMPUTE, &types);
        let mut rounds = [[0; ROUND_WORDS]; MOST_ROUNDS as usize];
        (0..)
            .zip(&mut rounds)
            .for_each(|(round, words)| words[..2].copy_from_slice(&[WAYS.pow(round), round % 2]));
        Self {
            pipeline: bind::compute(
                device,
                &shader::Shader::at("gpu/sort.wgsl").module(device),
                "merge",
                &[&layout],
            ),
            rounds: super::buffer_with(device, "occlux sort", &rounds, wgpu::BufferUsages::UNIFORM).into(),
            layout,
        }
    }

    pub(crate) fn bind(&self, device: &wgpu::Device, keys: &wgpu::Buffer) -> wgpu::BindGroup {
        bind::group(device, &self.layout, [bind::part(&self.rounds, 0, 16), keys.as_entire_binding()])
    }

    /// Sorts the first array, which has at most `most` keys. `dispatch` covers as many as it really has.
    pub(crate) fn record(
        &self,
        pass: &mut Compute<'_>,
        bindings: &wgpu::BindGroup,
        most: u32,
        (dispatch, offset): (&wgpu::Buffer, u64),
    ) {
        // An even number of rounds ends in the first array.
        let needed = (0..MOST_ROUNDS).take_while(|&round| WAYS.pow(round) < most).count() as u32;
        for round in 0..needed.next_multiple_of(2) {
            pass.bind(0, bindings, &[round * ROUND_WORDS as u32 * 4]);
            pass.run_indirect(&self.pipeline, dispatch, offset);
        }
    }
}
