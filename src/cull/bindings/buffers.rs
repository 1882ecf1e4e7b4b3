//! A view's GPU memory.

use wgpu::BufferUsages as Usage;

use super::layout::Layout;
use super::uniforms::Uniforms;
use crate::core::error::Error;
use crate::gpu::owned::Owned;
use crate::gpu::{self, grow};

#[derive(Clone, PartialEq)]
pub(crate) struct Buffers {
    pub(crate) uniforms: Owned<wgpu::Buffer>,
    /// The sizes of indirect dispatches. A dispatch cannot write to the buffer that sizes it.
    pub(crate) dispatch: Owned<wgpu::Buffer>,
    /// Counters, bits, scans and queues.
    pub(crate) state: Owned<wgpu::Buffer>,
    /// The history, then the bits that the CPU refuses, then the owners of pixels.
    pub(crate) given: Owned<wgpu::Buffer>,
    /// The stream's sort, members and slots, its indices, and its calls.
    pub(crate) lists: Owned<wgpu::Buffer>,
    pub(crate) indices: Owned<wgpu::Buffer>,
    pub(crate) calls: Owned<wgpu::Buffer>,
    /// The records' instance ids, and the records.
    pub(crate) ids: Owned<wgpu::Buffer>,
    pub(crate) indirect: Owned<wgpu::Buffer>,
    pub(crate) pyramid: Owned<wgpu::Buffer>,
}

impl Buffers {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let storage = |label, usage| gpu::buffer(device, label, 0, usage | Usage::STORAGE).into();
        Self {
            uniforms: gpu::buffer(
                device,
                "occlux frame",
                size_of::<Uniforms>() as u64,
                Usage::UNIFORM | Usage::COPY_SRC | Usage::COPY_DST,
            )
            .into(),
            dispatch: storage("occlux dispatch", Usage::INDIRECT | Usage::COPY_DST),
            state: storage("occlux state", Usage::COPY_SRC | Usage::COPY_DST),
            given: storage("occlux given", Usage::COPY_SRC | Usage::COPY_DST),
            lists: storage("occlux lists", Usage::COPY_SRC),
            indices: storage("occlux indices", Usage::INDEX),
            calls: storage("occlux calls", Usage::INDIRECT | Usage::UNIFORM | Usage::COPY_DST),
            ids: storage("occlux ids", Usage::VERTEX | Usage::COPY_SRC),
            indirect: storage("occlux indirect", Usage::INDIRECT | Usage::COPY_SRC | Usage::COPY_DST),
            pyramid: storage("occlux pyramid", Usage::COPY_SRC),
        }
    }

    /// Bytes that follow the scene. The pyramid follows the viewport.
    pub(crate) fn scene_bytes(&self) -> u64 {
        let Self { uniforms, dispatch, state, given, lists, indices, calls, ids, indirect, pyramid: _ } =
            self;
        [uniforms, dispatch, state, given, lists, indices, calls, ids, indirect]
            .map(|buffer| buffer.size())
            .iter()
            .sum()
    }

    /// Replaces the buffers that are too small or mostly unused, all or none. `given` and `pyramid`
    /// are the words that those two need. A view that never grows needs no room to spare.
    pub(crate) fn fit(
        &mut self,
        device: &wgpu::Device,
        limit: u64,
        layout: &Layout,
        [given, pyramid]: [u64; 2],
        with_spare: bool,
    ) -> Result<(), Error> {
        let wanted = [
            (&mut self.state, "a view's bits, in bytes,", layout.state),
            (&mut self.given, "a view's history, in bytes,", given),
            (&mut self.lists, "a view's lists of clusters, in bytes,", layout.lists),
            (&mut self.indices, "a view's indices, in bytes,", layout.indices),
            (&mut self.calls, "a view's stream calls, in bytes,", layout.calls),
            (&mut self.ids, "a view's id lists, in bytes,", layout.ids),
            (&mut self.indirect, "a view's draw records, in bytes,", layout.indirect),
            (&mut self.pyramid, "the pyramid, in bytes,", pyramid),
        ];
        wanted.iter().try_for_each(|(_, what, words)| grow::size_for(what, words * 4, limit).map(drop))?;
        for (buffer, what, words) in wanted {
            if words * 4 > buffer.size() || grow::is_sparse(words * 4, buffer.size()) {
                let size = if with_spare { grow::size_for(what, words * 4, limit)? } else { words * 4 };
                *buffer = gpu::buffer(device, what, size, buffer.usage()).into();
            }
        }
        Ok(())
    }
}
