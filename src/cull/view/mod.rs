//! One point of view's state: its settings, history, draw lists and results.

pub(crate) mod answers;
pub(super) mod buffers;
mod filter;
pub(crate) mod results;
pub(super) mod strategy;
pub(crate) mod timer;

use std::num::NonZeroU32;

use bytemuck::Zeroable;

use self::results::{Outcome, Tag};
use crate::core::bits::Bits;
use crate::core::camera::Camera;
use crate::cull::Culler;
use crate::cull::draws::Phase;
use crate::cull::pass::frame::{FROM_PROXIES, StepId, Uniforms};
use crate::cull::settings::Settings;
use crate::cull::view::results::Counters;
use crate::cull::view::timer::{Pass, Timings};
use crate::gpu::readback::Readback;
use crate::gpu::receipt::Receipt;

/// One point of view on a culler's scene, such as a player's camera or the sun.
///
/// Each view has its own settings, proxies, history, draw lists and results. Any number can be
/// culled into one encoder.
pub struct View {
    pub(super) culler: NonZeroU32,
    pub(super) settings: Settings,
    pub(super) detail_camera: Option<Camera>,
    /// Frames culled so far.
    pub(super) frames: u64,
    /// The frame last culled.
    pub(super) current: Option<Current>,
    pub(super) uniforms: Box<Uniforms>,
    pub(super) buffers: buffers::Buffers,
    pub(super) bindings: Option<buffers::Bindings>,
    pub(super) strategy: strategy::Strategy,
    pub(super) filter: filter::Filter,
    pub(super) timer: Option<timer::Timer>,
    pub(super) readback: Readback<Tag>,
    receipt: Receipt,
    outcome: Option<Outcome>,
    visible: Bits,
    /// The bits that `take_changes` last reported, and the scene's revision then.
    reported: Bits,
    reported_revision: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Current {
    pub(super) tag: Tag,
    /// Whether `confirm` has a step to record.
    pub(super) retests: bool,
    pub(super) confirmed: bool,
}

/// One level of a view's depth pyramid, for debugging: rows of `f32`s from the top.
///
/// Each value is the farthest depth under its texel, negated if depth is ordinary, so that larger is
/// always nearer.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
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
            detail_camera: None,
            frames: 0,
            current: None,
            uniforms: Box::new(Uniforms::zeroed()),
            buffers: buffers::Buffers::new(&culler.device),
            bindings: None,
            strategy: Default::default(),
            filter: Default::default(),
            timer: None,
            readback: Readback::default(),
            receipt: Receipt::default(),
            outcome: None,
            visible: Bits::default(),
            reported: Bits::default(),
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
        self.strategy.declared_cut = true;
    }

    /// Chooses levels of detail as another camera would, so that a shadow view draws the same
    /// meshes as the player's. `None` goes back to the view's own camera.
    pub fn set_detail_camera(&mut self, camera: Option<Camera>) {
        self.detail_camera = camera;
    }

    /// The camera set by [`Self::set_detail_camera`].
    pub fn detail_camera(&self) -> Option<Camera> {
        self.detail_camera
    }

    /// Give this to a phase's render pass to have it in [`Self::timings`]. A pass that asks must use it.
    pub fn timestamp_writes(&self, phase: Phase) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        Some(self.timer.as_ref()?.render(if phase == Phase::First {
            Pass::DrawFirst
        } else {
            Pass::DrawSecond
        }))
    }

    /// The number that the view's next frame will have.
    pub fn next_frame(&self) -> u64 {
        self.frames
    }

    /// Takes in the results that have arrived, without waiting. Culling does this too.
    ///
    /// wgpu delivers them when the host submits or polls its device.
    pub fn poll(&mut self) {
        self.readback.collect(|tag, words| {
            if self.outcome.as_ref().is_none_or(|latest| latest.tag.frame < tag.frame) {
                self.strategy.learn(self.outcome.insert(Outcome::read(tag, words, &mut self.visible)));
            }
        });
        self.timer.iter_mut().for_each(timer::Timer::collect);
    }

    /// The counters of the latest frame that has come back.
    pub fn counters(&self) -> Option<Counters> {
        self.outcome.as_ref().map(|outcome| outcome.counters)
    }

    /// The latest pass times that have come back, if [`Settings::timing`] is on and the device has
    /// timestamps. They arrive one frame after that frame's counters.
    pub fn timings(&self) -> Option<Timings> {
        self.timer.as_ref()?.latest
    }

    /// The levels of the pyramid that the last frame built, finest first. Empty if it built none.
    pub fn pyramid(&self) -> impl Iterator<Item = PyramidLevel<'_>> {
        let from_proxies = self.uniforms.step(StepId::First).flags & FROM_PROXIES != 0;
        let built = self.current.is_some_and(|current| current.retests || from_proxies);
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

    /// Forgets what a dropped encoder never did, and watches the next one.
    pub(super) fn watch(&mut self, encoder: &wgpu::CommandEncoder) {
        if self.receipt.take_dropped() {
            (self.strategy.has_history, self.timer) = (false, None);
            self.filter.forget_upload();
        }
        self.receipt.watch(encoder);
    }

    /// The GPU memory that the view holds.
    pub fn memory(&self) -> ViewMemory {
        let proxy_depth = self.bindings.as_ref().and_then(|bindings| bindings.proxy_depth.as_ref());
        let proxy_bytes = proxy_depth.map(|(view, _)| view.texture()).map_or(0, |texture| {
            texture.format().theoretical_memory_footprint(texture.size()) * u64::from(texture.sample_count())
        });
        ViewMemory {
            for_scene: self.buffers.scene_bytes() + self.readback.bytes(),
            for_pixels: self.buffers.pyramid.size() + proxy_bytes,
        }
    }
}

/// A view's GPU memory, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ViewMemory {
    /// Bits, lists and readback, which grow with the scene.
    pub for_scene: u64,
    /// The pyramid and the proxies' depth, which grow with the viewport.
    pub for_pixels: u64,
}
