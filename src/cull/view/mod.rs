//! One point of view's state: its settings, history, draw lists and results.

pub(crate) mod answers;
mod blockers;
pub(super) mod buffers;
mod cuts;
mod filter;
pub(super) mod layout;
mod lod;
mod options;
mod receive;
pub(crate) mod results;
pub(crate) mod timer;

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use bytemuck::Zeroable;
use fixedbitset::FixedBitSet;

use self::buffers::Buffers;
use self::results::{Counters, FrameInfo, Results};
use self::timer::{Pass, Timings};
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::cull::bindings::BindGroups;
use crate::cull::draws::Phase;
use crate::cull::lights::layout::LightsLayout;
use crate::cull::payoff::Payoff;
use crate::cull::plan::FramePlan;
use crate::cull::scene::Scene;
use crate::cull::settings::Settings;
use crate::cull::shadows::requests::Requests;
use crate::cull::stream::capacity::Needs;
use crate::cull::stream::passes::StreamBindings;
use crate::cull::uniforms::Uniforms;
use crate::cull::visibility::depth::Depths;
use crate::cull::visibility::history::HistoryLayout;
use crate::cull::visibility::receivers::Receivers;
use crate::cull::{BetweenPhases, Culler};
use crate::gpu::readback::Readback;
use crate::gpu::receipt::Receipt;

/// One point of view on a culler's scene, such as a player's camera or the sun.
///
/// Each view has its own settings, proxies, history, draw lists and results. Any number can be
/// culled into one encoder.
pub struct View {
    /// The stamp of the culler that it belongs to.
    pub(super) culler: NonZeroU32,

    // What the host has set.
    pub(super) settings: Settings,
    pub(super) detail: f32,
    pub(super) lod: lod::Lod,
    pub(super) layers: u32,
    pub(super) back_faces: bool,
    pub(super) clamps_depth: bool,
    pub(super) lists_lights: bool,
    pub(super) shading_cost: f32,
    pub(super) answers_only: bool,
    pub(super) clip_planes: Vec<glam::Vec4>,

    // The frame last culled.
    pub(super) current: Option<Current>,
    /// Frames culled so far.
    pub(super) frames: u64,
    /// Where the scene's origin was.
    pub(super) origin: glam::DVec3,
    /// Tells whether its encoder was dropped.
    receipt: Receipt,
    /// The records drawn and the dispatches recorded since it began.
    pub(super) issued: AtomicU32,
    pub(super) dispatches: u32,

    // What it has on the GPU.
    pub(super) uniforms: Box<Uniforms>,
    pub(super) buffers: Buffers,
    pub(super) lights: LightsLayout,
    pub(super) depths: Depths,
    pub(super) bind_groups: BindGroups,
    pub(super) stream_bindings: Option<StreamBindings>,
    pub(super) timer: Option<timer::Timer>,
    /// While its frames request shadows.
    pub(super) shadows: Option<Box<Requests>>,
    /// Once it has been culled by another view's receivers.
    pub(super) receivers: Option<Box<Receivers>>,

    // What one frame leaves for the next to plan by.
    pub(super) history: HistoryLayout,
    /// Whether the history buffer holds what `history` describes.
    pub(super) has_history: bool,
    pub(super) cuts: cuts::Cuts,
    pub(super) blockers: blockers::Blockers,
    pub(super) payoff: Payoff,
    pub(super) stream_needs: Needs,
    pub(super) filter: filter::Filter,

    // What has come back.
    readback: Readback<(FrameInfo, Receipt)>,
    /// Results from before this frame may rest on an upload that never ran.
    trusted_from: u64,
    results: Option<Results>,
    /// The instances that passed in the frame of `results`.
    visible: FixedBitSet,
    /// Set once the host has asked what is visible. From then on the view never backs off.
    pub(super) has_readers: AtomicBool,
    /// The bits that `take_changes` last reported, and the scene's revision then.
    reported: FixedBitSet,
    reported_revision: u64,
}

pub(super) struct Current {
    pub(super) plan: FramePlan,
    pub(super) info: FrameInfo,
    /// Held while `confirm` has a step to record.
    pub(super) between_phases: Option<BetweenPhases>,
    pub(super) stage: Stage,
}

/// How far a frame has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Culled,
    /// The second phase has what the first missed.
    Confirmed,
    /// It has that and, if a probe found a tie, all else that is visible.
    TiesResolved,
    /// It has all that is visible.
    Whole,
}

/// One level of a view's Hi-Z pyramid, for debugging: rows of `f32`s from the top.
///
/// Each value is the farthest depth under its texel, negated if depth is ordinary, so that larger is
/// always nearer.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
#[doc(alias("Hi-Z", "HZB"))]
pub struct PyramidLevel<'a> {
    /// A storage buffer that holds the level.
    pub buffer: &'a wgpu::Buffer,
    /// The index of its first value in the buffer.
    pub offset: u32,
    /// Texels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Pixels along the side of a texel.
    pub texel_size: u32,
}

impl View {
    /// A view of the culler's scene. It takes memory when it is first culled.
    pub fn new(culler: &Culler, settings: impl Into<Settings>) -> Self {
        Self {
            culler: culler.stamp,
            settings: settings.into(),
            detail: 0.0,
            lod: Default::default(),
            layers: u32::MAX,
            back_faces: false,
            clamps_depth: false,
            lists_lights: true,
            shading_cost: 1.0,
            answers_only: false,
            clip_planes: Vec::new(),
            current: None,
            frames: 0,
            origin: culler.scene.origin,
            receipt: Receipt::default(),
            issued: AtomicU32::new(0),
            dispatches: 0,
            uniforms: Box::new(Uniforms::zeroed()),
            buffers: Buffers::new(&culler.device),
            lights: LightsLayout::unlisted(0),
            depths: Depths::default(),
            bind_groups: BindGroups::default(),
            stream_bindings: None,
            timer: None,
            shadows: None,
            receivers: None,
            history: HistoryLayout::default(),
            has_history: false,
            cuts: Default::default(),
            blockers: Default::default(),
            payoff: Payoff::default(),
            stream_needs: Needs::default(),
            filter: Default::default(),
            readback: Readback::default(),
            trusted_from: 0,
            results: None,
            visible: FixedBitSet::new(),
            has_readers: AtomicBool::new(false),
            reported: FixedBitSet::new(),
            reported_revision: 0,
        }
    }

    /// How the view culls.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes how the view culls, from its next frame.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    /// Says that the next frame has nothing to do with the last. Jumps and fast turns of the camera
    /// are noticed without this. It affects speed, and in `late` mode the picture.
    pub fn declare_cut(&mut self) {
        self.cuts.is_declared = true;
    }

    /// Give this to a phase's render pass to have it in [`Self::timings`]. A pass that asks must use it.
    pub fn timestamp_writes(&self, phase: Phase) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        self.timestamps_of(if phase == Phase::First { Pass::DrawFirst } else { Pass::DrawSecond })
    }

    /// As [`Self::timestamp_writes`], for any pass that the host records, such as [`Pass::ProbeTies`].
    pub fn timestamps_of(&self, pass: Pass) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        Some(self.timer.as_ref()?.render(pass))
    }

    /// Caps the memory of the view's stream, and of the lists of its shadows' casters, at this many clusters and triangles in each phase. Without a
    /// cap it grows to what the view needs. All is drawn either way, but what does not fit costs more,
    /// and [`Counters::spilled`] says so. Sorted clusters always fit.
    pub fn limit_stream(&mut self, clusters: u32, triangles: u32) {
        (self.stream_needs.most_clusters, self.stream_needs.most_indices) =
            (clusters, triangles.saturating_mul(3));
    }

    /// The indirect records that [`Draws`](crate::Draws) and the proxies have handed to wgpu since the view was last
    /// culled, empty ones too. A call with a count buffer counts as the most that it can draw.
    pub fn draw_records(&self) -> u32 {
        self.issued.load(Ordering::Relaxed)
    }

    /// The compute dispatches that culling has recorded for the view's last frame, with those by which wgpu checks the
    /// indirect ones. On a device with no draw counts, wgpu adds one more to each render pass.
    pub fn dispatches(&self) -> u32 {
        self.dispatches
    }

    /// The number that the view's next frame will have.
    pub fn next_frame(&self) -> u64 {
        self.frames
    }

    /// The counters of the latest frame that has come back.
    pub fn counters(&self) -> Option<Counters> {
        self.results.as_ref().map(|results| results.counters)
    }

    /// The latest pass times that have come back, if [`Settings::timing`] is on and the device has
    /// timestamps. They arrive one frame after that frame's counters.
    pub fn timings(&self) -> Option<Timings> {
        self.timer.as_ref()?.latest
    }

    /// The levels of the pyramid that the last frame built, finest first. Empty if it built none.
    pub fn pyramid(&self) -> impl Iterator<Item = PyramidLevel<'_>> {
        let built = self
            .current
            .as_ref()
            .is_some_and(|Current { plan, .. }| plan.first.occluder.is_some() || plan.second.is_some());
        (0..).zip(self.uniforms.frame.levels).filter(move |_| built).map(
            |(level, [offset, width, height, _])| PyramidLevel {
                buffer: &self.buffers.pyramid,
                offset,
                width,
                height,
                texel_size: 4 << level,
            },
        )
    }

    /// The GPU memory that the view holds.
    pub fn memory(&self) -> ViewMemory {
        ViewMemory {
            for_scene: self.buffers.scene_bytes() + self.readback.bytes(),
            for_pixels: self.buffers.pyramid.size()
                + self.buffers.lights.size()
                + self.depths.bytes()
                + self.shadows.as_ref().map_or(0, |shadows| shadows.bytes()),
        }
    }

    /// Estimates what a frame would draw, in units of cost, of that which the last one's blockers hid and no longer do.
    pub(super) fn uncovered_cost(&mut self, scene: &Scene, camera: &Camera) -> u64 {
        let results = self.results.as_ref().filter(|results| results.info.method.has_second_phase());
        let share = self.blockers.follow(scene, camera, results.into_iter().flat_map(Results::blockers));
        results.map_or(0, |results| (results.hidden_cost as f32 * share) as u64)
    }

    /// Ends the last frame, takes in what has come back, and watches the next encoder.
    pub(super) fn begin_frame(&mut self, encoder: &wgpu::CommandEncoder) -> Result<(), Error> {
        let was_dropped = self.receipt.take_lost();
        if was_dropped {
            (self.has_history, self.timer) = (false, None);
            self.filter.forget_upload();
        }
        if self
            .current
            .take()
            .is_some_and(|last| last.plan.method.has_second_phase() && last.stage == Stage::Culled)
        {
            self.has_history = false;
            if !was_dropped {
                return Err(Error::Order(
                    "the view's last frame had a second phase and was never confirmed, so its picture was incomplete",
                ));
            }
        }
        self.shadows.take_if(|shadows| shadows.frame + 1 != self.frames);
        self.receipt.watch(encoder);
        (*self.issued.get_mut(), self.dispatches) = (0, 0);
        self.poll();
        Ok(())
    }
}

/// A view's GPU memory, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ViewMemory {
    /// Bits, lists and readback, which grow with the scene.
    pub for_scene: u64,
    /// The pyramid, the lists of lights, the requests for shadows and the proxies' depth, which grow with the viewport.
    pub for_pixels: u64,
}
