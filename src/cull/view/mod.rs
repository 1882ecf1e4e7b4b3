//! One point of view's state: its settings, history, draw lists and results.

pub(crate) mod answers;
mod filter;
mod lod;
mod options;
pub(crate) mod results;
mod room;
pub(super) mod strategy;
pub(crate) mod timer;

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::Zeroable;

use self::results::{Outcome, Tag};
use crate::core::bits::Bits;
use crate::cull::bindings::buffers::Buffers;
use crate::cull::bindings::layout::{History, StreamRoom};
use crate::cull::bindings::uniforms::{COUNTER_WORDS, Frame, StepFlags, StepId, Uniforms};
use crate::cull::draws::{Draws, Phase};
use crate::cull::passes::Bindings;
use crate::cull::scene::Scene;
use crate::cull::settings::Settings;
use crate::cull::view::results::Counters;
use crate::cull::view::timer::{Pass, Timings};
use crate::cull::{BetweenPhases, Culler};
use crate::gpu::readback::Readback;
use crate::gpu::receipt::Receipt;

/// One point of view on a culler's scene, such as a player's camera or the sun.
///
/// Each view has its own settings, proxies, history, draw lists and results. Any number can be
/// culled into one encoder.
pub struct View {
    pub(super) culler: NonZeroU32,
    pub(super) settings: Settings,
    /// Those that its last frame went by.
    pub(super) in_force: Settings,
    pub(super) detail: f32,
    pub(super) lod: lod::Lod,
    pub(super) layers: u32,
    pub(super) back_faces: bool,
    pub(super) clip_planes: Vec<glam::Vec4>,
    /// Where the scene's origin was in its last frame.
    pub(super) origin: glam::DVec3,
    /// Results from before this frame may rest on an upload that never ran.
    trusted_from: u64,
    /// Frames culled so far.
    pub(super) frames: u64,
    /// The frame last culled.
    pub(super) current: Option<Current>,
    pub(super) uniforms: Box<Uniforms>,
    pub(super) buffers: Buffers,
    pub(super) bindings: Option<Bindings>,
    /// Where the frame last culled leaves its history.
    pub(super) history: History,
    pub(super) needs: room::Needs,
    pub(super) room: StreamRoom,
    /// If set, the only instances and vertex ids whose clusters are drawn, in order.
    pub(crate) owners: Option<Vec<[u32; 2]>>,
    /// The records drawn since the frame began.
    issued: AtomicU32,
    pub(super) dispatches: u32,
    pub(super) strategy: strategy::Strategy,
    pub(super) filter: filter::Filter,
    pub(super) timer: Option<timer::Timer>,
    pub(super) readback: Readback<(Tag, Receipt)>,
    receipt: Receipt,
    outcome: Option<Outcome>,
    visible: Bits,
    /// The bits that `take_changes` last reported, and the scene's revision then.
    reported: Bits,
    reported_revision: u64,
}

#[derive(Clone)]
pub(super) struct Current {
    pub(super) tag: Tag,
    /// Held while `confirm` has a step to record.
    pub(super) retest: Option<BetweenPhases>,
    pub(super) confirmed: bool,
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
            in_force: Settings::default(),
            detail: 0.0,
            lod: Default::default(),
            layers: u32::MAX,
            back_faces: false,
            clip_planes: Vec::new(),
            origin: culler.scene.origin,
            trusted_from: 0,
            frames: 0,
            current: None,
            uniforms: Box::new(Uniforms::zeroed()),
            buffers: Buffers::new(&culler.device),
            bindings: None,
            history: History::default(),
            needs: Default::default(),
            room: StreamRoom::default(),
            owners: None,
            issued: AtomicU32::new(0),
            dispatches: 0,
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

    /// Give this to a phase's render pass to have it in [`Self::timings`]. A pass that asks must use it.
    pub fn timestamp_writes(&self, phase: Phase) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        Some(self.timer.as_ref()?.render(if phase == Phase::First {
            Pass::DrawFirst
        } else {
            Pass::DrawSecond
        }))
    }

    /// Caps the memory of the view's stream at this many clusters and triangles in each phase. Without a
    /// cap it grows to what the view needs. All is drawn either way, but what does not fit costs more,
    /// and [`Counters::spilled`] says so. Sorted clusters always get room.
    pub fn limit_stream(&mut self, clusters: u32, triangles: u32) {
        self.needs.limit = [clusters, triangles.saturating_mul(3)];
    }

    /// The indirect records that [`Draws`] and the proxies have handed to wgpu since the view was last
    /// culled, empty ones too. A call with a count buffer counts as the most that it can draw.
    pub fn draw_records(&self) -> u32 {
        self.issued.load(Ordering::Relaxed)
    }

    /// The compute dispatches that culling has recorded for the view's last frame.
    pub fn dispatches(&self) -> u32 {
        self.dispatches
    }

    /// The number that the view's next frame will have.
    pub fn next_frame(&self) -> u64 {
        self.frames
    }

    /// Takes in the results that have arrived, without waiting. Culling does this too.
    ///
    /// wgpu delivers them when the host submits or polls its device.
    pub fn poll(&mut self) {
        self.readback.collect(|(tag, uploads), words| {
            let (serial, words) = (words[0], &words[1..]);
            // wgpu maps the buffer even if it rejected the frame's commands.
            if serial != tag.serial() {
                (self.strategy.has_history, self.trusted_from) = (false, self.frames);
                self.filter.forget_upload();
            }
            let is_new = self.outcome.as_ref().is_none_or(|latest| latest.tag.frame < tag.frame);
            if is_new && tag.frame >= self.trusted_from && !uploads.is_lost() {
                let outcome = self.outcome.insert(Outcome::read(tag, words, &mut self.visible));
                self.strategy.learn(outcome);
                self.needs.learn(outcome.needed);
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
        let tests = |step| self.uniforms.step(step).flags.contains(StepFlags::TEST_PYRAMID);
        let built = self.current.is_some() && (tests(StepId::First) || tests(StepId::Second));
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
        let proxy_depth = self.bindings.as_ref().and_then(|bindings| bindings.proxy_depth.as_ref());
        let proxy_bytes = proxy_depth.map(|source| &source.texture).map_or(0, |texture| {
            texture.format().theoretical_memory_footprint(texture.size()) * u64::from(texture.sample_count())
        });
        ViewMemory {
            for_scene: self.buffers.scene_bytes() + self.readback.bytes(),
            for_pixels: self.buffers.pyramid.size() + proxy_bytes,
        }
    }
}

/// A view's share of recording a frame.
impl View {
    /// Forgets what the last frame left undone, takes in what has come back, and watches the next encoder.
    pub(super) fn begin_frame(&mut self, encoder: &wgpu::CommandEncoder) {
        if self.current.take().is_some_and(|last| last.tag.method.has_second_phase() && !last.confirmed) {
            log::warn!("a hybrid frame was culled but never confirmed, so it may have missed instances");
            self.strategy.has_history = false;
        }
        if self.receipt.take_lost() {
            (self.strategy.has_history, self.timer) = (false, None);
            self.filter.forget_upload();
        }
        self.receipt.watch(encoder);
        (*self.issued.get_mut(), self.dispatches) = (0, 0);
        self.poll();
    }

    pub(super) fn draws<'a>(
        &'a self,
        scene: &'a Scene,
        step: Option<StepId>,
        mirrored_camera: bool,
    ) -> Draws<'a> {
        let stream = self.bindings.as_ref().map(|bindings| &bindings.stream);
        Draws {
            scene,
            uniforms: &self.uniforms,
            buffers: &self.buffers,
            stream,
            issued: &self.issued,
            step,
            mirrored_camera,
        }
    }

    pub(super) fn request_results(&mut self, culler: &Culler, encoder: &mut wgpu::CommandEncoder, tag: Tag) {
        let visible = u64::from(self.uniforms.step(tag.deciding_step()).visible) * 4;
        let bits = visible..visible + u64::from(self.uniforms.frame.instance_words) * 4;
        let (state, serial) = (&*self.buffers.state, std::mem::offset_of!(Frame, serial) as u64);
        let ranges = [
            (&*self.buffers.uniforms, serial..serial + 4),
            (state, 0..u64::from(3 * COUNTER_WORDS) * 4),
            (state, bits),
        ];
        self.readback.request(&culler.device, encoder, &ranges, (tag, culler.scene.journal.intact.clone()));
    }

    pub(super) fn keep_history(&self, encoder: &mut wgpu::CommandEncoder) {
        let (start, len) = (u64::from(self.history.words.start) * 4, self.history.words.len() as u64 * 4);
        encoder.copy_buffer_to_buffer(&self.buffers.state, start, &self.buffers.given, 0, len);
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
