//! A view's GPU memory.

use wgpu::BufferUsages as Usage;

use super::layout::Layout;
use crate::core::error::Error;
use crate::cull::records::layout::RecordsBuffers;
use crate::cull::stream::layout::StreamBuffers;
use crate::cull::uniforms::Uniforms;
use crate::gpu;
use crate::gpu::arena::Arena;
use crate::gpu::owned::Owned;

pub(crate) struct Buffers {
    pub(crate) uniforms: Owned<wgpu::Buffer>,
    /// The sizes of indirect dispatches. A dispatch cannot write to the buffer that sizes it.
    pub(crate) dispatch: Owned<wgpu::Buffer>,
    /// One frame's counters, bits, scans and queues. They share a buffer, because a shader may bind only eight.
    pub(crate) state: Arena,
    /// What passed the last frame's retest.
    pub(crate) history: Arena,
    /// A bit for each instance that the CPU refuses. It is uploaded when it changes, and copied into `state`.
    pub(crate) refused: Arena,
    pub(crate) pyramid: Arena,
    pub(crate) lights: Arena,
    pub(crate) records: RecordsBuffers,
    pub(crate) stream: StreamBuffers,
}

impl Buffers {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let copied = Usage::COPY_SRC | Usage::COPY_DST;
        Self {
            uniforms: gpu::buffer(
                device,
                "occlux frame",
                size_of::<Uniforms>() as u64,
                Usage::UNIFORM | copied,
            )
            .into(),
            dispatch: gpu::buffer(
                device,
                "occlux dispatch",
                0,
                Usage::STORAGE | Usage::INDIRECT | Usage::COPY_DST,
            )
            .into(),
            state: Arena::new(device, "a view's bits, in bytes,", Usage::STORAGE | copied),
            history: Arena::new(device, "a view's history, in bytes,", Usage::STORAGE | copied),
            refused: Arena::new(device, "a view's filter, in bytes,", copied),
            pyramid: Arena::new(device, "the pyramid, in bytes,", Usage::STORAGE | Usage::COPY_SRC),
            lights: Arena::new(device, "a view's lists of lights, in bytes,", Usage::STORAGE | copied),
            records: RecordsBuffers::new(device),
            stream: StreamBuffers::new(device),
        }
    }

    /// Bytes that follow the scene. The pyramid and the lists of lights follow the viewport.
    pub(crate) fn scene_bytes(&self) -> u64 {
        let Self { uniforms, dispatch, state, history, refused, pyramid: _, lights: _, records, stream } =
            self;
        let arenas = [
            state,
            history,
            refused,
            &records.ids,
            &records.indirect,
            &stream.lists,
            &stream.indices,
            &stream.calls,
        ];
        uniforms.size() + dispatch.size() + arenas.iter().map(|arena| arena.size()).sum::<u64>()
    }

    /// Fits the buffers to a frame, all or none, and clears what must start as zeros.
    pub(crate) fn fit(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        layout: &Layout,
        limit: u64,
        may_grow_again: bool,
    ) -> Result<(), Error> {
        let arenas = &mut [
            (&mut self.state, layout.state_words),
            (&mut self.history, layout.history_words),
            (&mut self.refused, layout.refused_words),
            (&mut self.stream.lists, layout.stream.list_words),
            (&mut self.stream.indices, layout.stream.index_words),
            (&mut self.stream.calls, layout.stream.call_words),
            (&mut self.records.ids, layout.records.id_words),
            (&mut self.records.indirect, layout.records.indirect_words),
            (&mut self.pyramid, layout.pyramid_words + layout.pixel_words + layout.receiver_words),
            (&mut self.lights, layout.lights.words()),
        ];
        Arena::fit_all(device, arenas, limit, may_grow_again)?;
        encoder.clear_buffer(&self.state, 0, Some(layout.zeroed_words * 4));
        encoder.clear_buffer(&self.dispatch, 0, None);
        self.records.clear(encoder, &layout.records);
        Ok(())
    }
}
