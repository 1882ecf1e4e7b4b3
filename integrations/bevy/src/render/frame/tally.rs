//! Brings the filter's counts back from the GPU, without waiting for it.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use occlux::wgpu::{self, BufferUsages};

use super::payoff;

const BYTES: u64 = size_of::<Tally>() as u64;
/// Beyond this many frames that have not come back, no more are asked for.
const MOST_IN_FLIGHT: usize = 4;

/// Picks a field of [`Tally`], in their order.
#[derive(Clone, Copy)]
pub(super) enum Pass {
    Main,
    Prepass,
    Shadows,
}

/// As `Counts` in `filter.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Counts {
    pub(super) meshes_drawn: u32,
    pub(super) triangles_drawn: u32,
    pub(super) meshes_hidden: u32,
    pub(super) triangles_hidden: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Tally {
    pub(super) main: Counts,
    pub(super) prepass: Counts,
    pub(super) shadows: Counts,
}

impl Tally {
    pub(super) fn saving(&self) -> u64 {
        let saving =
            |counts: Counts| payoff::cost(counts.triangles_hidden.into(), counts.meshes_hidden.into());
        saving(self.main) + saving(self.prepass) + saving(self.shadows)
    }
}

struct InFlight {
    frame: u64,
    buffer: wgpu::Buffer,
    /// Set when the GPU is done.
    is_mapped: Arc<OnceLock<bool>>,
}

#[derive(Default)]
pub(super) struct Tallies {
    counting: Option<wgpu::Buffer>,
    in_flight: VecDeque<InFlight>,
    spare: Vec<wgpu::Buffer>,
}

fn create_buffer(device: &wgpu::Device, usage: BufferUsages) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("occlux tally"),
        size: BYTES,
        usage,
        mapped_at_creation: false,
    })
}

impl Tallies {
    /// Calls `count` with a buffer of zeros, and asks for what it leaves there.
    pub(super) fn count(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        frame: u64,
        count: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) {
        let counting = self
            .counting
            .get_or_insert_with(|| create_buffer(device, BufferUsages::STORAGE | BufferUsages::COPY_SRC));
        encoder.clear_buffer(counting, 0, None);
        count(encoder, counting);
        if self.in_flight.len() < MOST_IN_FLIGHT {
            let buffer = self.spare.pop().unwrap_or_else(|| create_buffer(device, BufferUsages::MAP_READ));
            let is_mapped = Arc::new(OnceLock::new());
            self.in_flight.push_back(InFlight {
                frame,
                buffer: buffer.clone(),
                is_mapped: is_mapped.clone(),
            });
            encoder.copy_buffer_to_buffer(counting, 0, &buffer, 0, BYTES);
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
                _ = is_mapped.set(result.is_ok())
            });
        }
    }

    /// The oldest tally that has come back, with its frame.
    pub(super) fn receive(&mut self) -> Option<(u64, Tally)> {
        let InFlight { frame, buffer, is_mapped } =
            self.in_flight.pop_front_if(|it| it.is_mapped.get().is_some())?;
        is_mapped.get().filter(|&&is_mapped| is_mapped)?;
        let tally = bytemuck::pod_read_unaligned(&buffer.get_mapped_range(..).ok()?);
        buffer.unmap();
        self.spare.push(buffer);
        Some((frame, tally))
    }
}
