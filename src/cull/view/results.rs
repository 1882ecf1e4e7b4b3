//! What comes back from the GPU, a frame or more late.

use bytemuck::Zeroable;

use crate::core::bits::Bits;
use crate::core::camera::Camera;
use crate::core::clusters::MOST_PRIMITIVES;
use crate::cull::bindings::layout::StreamRoom;
use crate::cull::bindings::uniforms::{COUNTER_WORDS, DISTANCE_SHIFT, StepCounters, StepId};

/// How one frame was culled.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Everything was drawn.
    #[default]
    Nothing,
    /// By the frustum and any filters alone.
    Frustum,
    /// By proxies.
    Proxies,
    /// By an earlier frame's answers.
    Late,
    /// Predicted from proxies, then confirmed: a first frame or a cut.
    PredictFromProxies,
    /// Predicted from the last frame, then confirmed.
    PredictFromHistory,
    /// By the frustum and any filters alone, because occlusion was not paying.
    BackedOff,
}

impl Method {
    /// A name for people and logs.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nothing => "nothing",
            Self::Frustum => "frustum",
            Self::Proxies => "proxies",
            Self::Late => "late answers",
            Self::PredictFromProxies => "predicted from proxies",
            Self::PredictFromHistory => "predicted from history",
            Self::BackedOff => "backed off",
        }
    }

    pub(crate) fn has_second_phase(self) -> bool {
        matches!(self, Self::PredictFromProxies | Self::PredictFromHistory)
    }
}

/// What one frame of one view drew. Hidden instances and bounds that draw nothing are left out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// The view's frame that these are from, counting from 0.
    pub frame: u64,
    /// How it was culled.
    pub method: Method,
    /// Instances in the scene: `drawn + culled`.
    pub instances: u32,
    /// Instances of which any part was drawn.
    pub drawn: u32,
    /// Instances not drawn, for any reason.
    pub culled: u32,
    /// Instances in the frustum that were not drawn.
    pub occluded: u32,
    /// Occluders, and instances with proxies, that the view took.
    pub occluders: u32,
    /// Instances that a proxy rejected and the real depth did not. Either a proxy is too big, or the wall that
    /// it stands for was left to the second phase. [`check`](crate::check::check) tells which.
    pub rescued: u32,
    /// Triangles submitted.
    pub triangles: u64,
    /// Clusters submitted.
    pub clusters: u32,
    /// Whether the stream outgrew its lists, so that some of it was drawn untested or without shared vertices.
    pub spilled: bool,
}

/// Whether an instance could be seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Visibility {
    /// It may have been visible. Culling errs toward this answer.
    Visible {
        /// The view's frame that the answer is from.
        frame: u64,
    },
    /// No part of it was visible.
    Hidden {
        /// The view's frame that the answer is from.
        frame: u64,
    },
    /// No frame with it has come back yet, or its handle is stale. Treat it as visible.
    Unknown,
}

impl Visibility {
    /// Whether it is known to have been hidden.
    pub fn is_hidden(self) -> bool {
        matches!(self, Self::Hidden { .. })
    }
}

/// What the CPU knew of a frame when it recorded it.
#[derive(Clone, Copy)]
pub(crate) struct Tag {
    pub(crate) frame: u64,
    pub(crate) method: Method,
    pub(crate) revision: u64,
    pub(crate) instances: u32,
    pub(crate) camera: Camera,
    pub(crate) room: StreamRoom,
    /// Where the scene's origin was.
    pub(crate) origin: glam::DVec3,
    pub(crate) layers: u32,
}

impl Tag {
    /// A number that no buffer holds unless this frame's commands ran.
    pub(crate) fn serial(&self) -> u32 {
        (self.frame % u64::from(u32::MAX)) as u32 + 1
    }

    /// The frame's camera, for a scene whose origin is now here.
    pub(crate) fn camera_at(&self, origin: glam::DVec3) -> Camera {
        self.camera.shifted(self.origin - origin)
    }

    /// The step that has the last word on what is visible.
    pub(crate) fn deciding_step(&self) -> StepId {
        if self.method.has_second_phase() { StepId::Second } else { StepId::First }
    }
}

pub(crate) struct Outcome {
    pub(crate) tag: Tag,
    pub(crate) counters: Counters,
    /// What the real depth hid, or was estimated to, in units of cost.
    pub(super) hidden_cost: u64,
    /// How far away what filled the screen was, if anything did.
    pub(super) typical_distance: Option<f32>,
    /// What the stream needed.
    pub(super) needed: StreamRoom,
}

impl Outcome {
    /// Reads the counters, and the visible bits after them.
    pub(super) fn read(tag: Tag, words: &[u32], visible: &mut Bits) -> Self {
        let (counters, bits) = words.split_at(3 * COUNTER_WORDS as usize);
        visible.copy_from(bits);
        let steps: &[StepCounters] = bytemuck::cast_slice(counters);
        let [proxies, first, second] = [steps[0], steps[1], steps[2]];
        let triangles =
            |step: StepCounters| u64::from(step.triangles_high) << 32 | u64::from(step.triangles_low);
        // An estimate lists clusters as a second phase does, but draws none.
        let (estimate, second) =
            (second, if tag.method.has_second_phase() { second } else { StepCounters::zeroed() });
        let (drawn, deciding) = (first.drawn + second.drawn, steps[tag.deciding_step() as usize]);
        // An untested cluster is taken to be full.
        let indices = |step: StepCounters| {
            step.indices.saturating_add(step.untested_clusters.saturating_mul(3 * MOST_PRIMITIVES as u32))
        };
        let needed = StreamRoom {
            clusters: steps.iter().map(|step| step.listed_clusters).max().unwrap_or(0),
            indices: [indices(proxies).max(indices(first)), indices(second)],
        };
        let lists = [first, second].into_iter().zip(tag.room.indices);
        let counters = Counters {
            frame: tag.frame,
            method: tag.method,
            instances: tag.instances,
            drawn,
            culled: tag.instances.saturating_sub(drawn),
            occluded: deciding.in_frustum.saturating_sub(drawn),
            occluders: proxies.drawn,
            rescued: if tag.method == Method::PredictFromProxies { second.rescued } else { 0 },
            triangles: triangles(first) + triangles(second),
            clusters: [first, second].iter().map(|step| step.queued_clusters + step.untested_clusters).sum(),
            spilled: lists.into_iter().any(|(step, room)| step.untested_clusters > 0 || step.indices > room),
        };
        let mean_log = deciding.distance_logs.checked_div(deciding.distance_weights);
        let typical_distance = mean_log.map(|log| f32::from_bits(log << DISTANCE_SHIFT));
        Self { tag, counters, hidden_cost: estimate.hidden_cost.into(), typical_distance, needed }
    }
}
