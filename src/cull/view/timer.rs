//! GPU time for each pass, from timestamps at pass boundaries.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::core::bits::ones;
use crate::gpu::owned::Owned;
use crate::gpu::timestamps::{QUERIES_PER_USER, Queries};
use crate::gpu::{self, readback::Readback};

/// A GPU pass of one view's frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pass {
    /// Choosing the proxies that pay.
    SelectProxies,
    /// Drawing their depth.
    DrawProxies,
    /// Building the pyramid from it.
    ProxyPyramid,
    /// Testing or predicting, and writing the first draws.
    Test,
    /// The first main pass.
    DrawFirst,
    /// Building the pyramid from the real depth.
    DepthPyramid,
    /// Testing against it, and writing the second draws.
    Retest,
    /// Culling the lights, and listing them for each tile.
    Lights,
    /// Drawing what the retest added with a test of equal depth, to find ties.
    ProbeTies,
    /// Writing the second draws again, with all that is visible if there was a tie.
    ResolveTies,
    /// Drawing the depth of what the retest added, so that shadows know every receiver.
    DrawSecondDepth,
    /// Requesting the pages of shadow that the depth needs.
    RequestShadows,
    /// Drawing the lines and the blended surfaces, to request theirs.
    RequestLateShadows,
    /// Finding the pages that must be drawn, and their casters.
    CullShadows,
    /// Drawing the large ones.
    DrawShadows,
    /// Testing the rest against those.
    RetestShadows,
    /// Drawing what passed.
    DrawSecondShadows,
    /// The second main pass.
    DrawSecond,
    /// Copying the faces' depth, and drawing the lines over them.
    DrawLines,
    /// Listing the fragments of blended surfaces, and shading them.
    Blend,
}

const PASSES: [(Pass, &str); 20] = [
    (Pass::SelectProxies, "select proxies"),
    (Pass::DrawProxies, "draw proxies"),
    (Pass::ProxyPyramid, "proxy pyramid"),
    (Pass::Test, "test"),
    (Pass::DrawFirst, "first draw"),
    (Pass::DepthPyramid, "depth pyramid"),
    (Pass::Retest, "retest"),
    (Pass::Lights, "lights"),
    (Pass::ProbeTies, "probe ties"),
    (Pass::ResolveTies, "resolve ties"),
    (Pass::DrawSecondDepth, "second depth"),
    (Pass::RequestShadows, "request shadows"),
    (Pass::RequestLateShadows, "late requests"),
    (Pass::CullShadows, "cull shadows"),
    (Pass::DrawShadows, "first shadows"),
    (Pass::RetestShadows, "retest shadows"),
    (Pass::DrawSecondShadows, "second shadows"),
    (Pass::DrawSecond, "second draw"),
    (Pass::DrawLines, "lines"),
    (Pass::Blend, "blending"),
];

impl Pass {
    /// A name for people.
    pub fn name(self) -> &'static str {
        PASSES[self as usize].1
    }

    /// Whether it is the culler's work and not the host's drawing.
    pub fn is_culling(self) -> bool {
        !matches!(
            self,
            Self::DrawFirst
                | Self::DrawSecondDepth
                | Self::DrawShadows
                | Self::DrawSecondShadows
                | Self::DrawSecond
                | Self::DrawLines
                | Self::Blend
        )
    }
}

/// The GPU time of each pass of one frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timings {
    frame: u64,
    milliseconds: [Option<f32>; PASSES.len()],
}

impl Timings {
    /// The view's frame that these are from.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// The passes that ran, in order, with their milliseconds.
    pub fn passes(&self) -> impl Iterator<Item = (Pass, f32)> + use<> {
        PASSES.into_iter().zip(self.milliseconds).filter_map(|((pass, _), time)| Some((pass, time?)))
    }
}

const _: () = assert!(2 * PASSES.len() as u32 <= QUERIES_PER_USER);
const STRIDE: u64 = wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT;

pub(crate) struct Timer {
    queries: Arc<Queries>,
    resolved: Owned<wgpu::Buffer>,
    /// A bit for each pass that has asked for timestamps since the last resolve.
    used: AtomicU32,
    readback: Readback<(u64, u32)>,
    nanoseconds_per_tick: f32,
    pub(super) latest: Option<Timings>,
}

impl Timer {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue, queries: Arc<Queries>) -> Self {
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        Self {
            queries,
            resolved: gpu::buffer(device, "occlux timestamps", STRIDE * PASSES.len() as u64, usage).into(),
            used: AtomicU32::new(0),
            readback: Readback::default(),
            nanoseconds_per_tick: queue.get_timestamp_period(),
            latest: None,
        }
    }

    fn claim(&self, pass: Pass) -> (Option<u32>, Option<u32>) {
        self.used.fetch_or(1 << pass as u32, Ordering::Relaxed);
        let start = self.queries.first + 2 * pass as u32;
        (Some(start), Some(start + 1))
    }

    pub(crate) fn compute(&self, pass: Pass) -> wgpu::ComputePassTimestampWrites<'_> {
        let (beginning_of_pass_write_index, end_of_pass_write_index) = self.claim(pass);
        wgpu::ComputePassTimestampWrites {
            query_set: self.queries.set(),
            beginning_of_pass_write_index,
            end_of_pass_write_index,
        }
    }

    pub(crate) fn render(&self, pass: Pass) -> wgpu::RenderPassTimestampWrites<'_> {
        let (beginning_of_pass_write_index, end_of_pass_write_index) = self.claim(pass);
        wgpu::RenderPassTimestampWrites {
            query_set: self.queries.set(),
            beginning_of_pass_write_index,
            end_of_pass_write_index,
        }
    }

    /// Reads back an earlier frame's timestamps. The host's last pass ends after the culler's last
    /// call, so this happens at the start of the next frame.
    pub(crate) fn resolve(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, frame: u64) {
        let used = std::mem::take(self.used.get_mut());
        for pass in ones(used) {
            let start = self.queries.first + 2 * pass;
            encoder.resolve_query_set(
                self.queries.set(),
                start..start + 2,
                &self.resolved,
                u64::from(pass) * STRIDE,
            );
        }
        if used != 0 {
            let all = 0..self.resolved.size();
            self.readback.request(device, encoder, &[(&self.resolved, all)], (frame, used));
        }
    }

    pub(super) fn collect(&mut self) {
        self.readback.collect(|(frame, used), words| {
            let milliseconds: [_; PASSES.len()] = std::array::from_fn(|pass| {
                let at = pass * STRIDE as usize / 4;
                let [start, end] =
                    [at, at + 2].map(|at| u64::from(words[at + 1]) << 32 | u64::from(words[at]));
                // Some drivers leave a timestamp at zero.
                let ticks = end.checked_sub(start).filter(|_| used >> pass & 1 != 0 && start != 0)?;
                Some(ticks as f32 * self.nanoseconds_per_tick * 1e-6)
            });
            // A pass with no time would read as one that did not run.
            if ones(used).all(|pass| milliseconds[pass as usize].is_some()) {
                self.latest = Some(Timings { frame, milliseconds });
            }
        });
    }
}
