//! What comes back from the GPU, a frame or more late.

use bytemuck::Zeroable;

use crate::core::camera::Camera;
use crate::core::clusters::MOST_PRIMITIVES;
use crate::cull::plan::Method;
use crate::cull::stream::capacity::Capacity;
use crate::cull::uniforms::{BLOCKER_PRIORITY_SHIFT, DISTANCE_SHIFT, MOST_BLOCKERS, StepCounters, StepId};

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
    /// Triangles submitted. Each counts once, however many passes draw it.
    pub triangles: u64,
    /// Clusters submitted.
    pub clusters: u32,
    /// The vertices of what was drawn, among shapes that [give a count](crate::Shape::with_deformed_vertices).
    pub deformed_vertices: u32,
    /// The [lights](crate::Culler::set_lights) that were kept.
    pub lights: u32,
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
    /// No frame that tested it has come back yet, or its handle is stale. Treat it as visible.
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
pub(crate) struct FrameInfo {
    pub(crate) frame: u64,
    pub(crate) method: Method,
    pub(crate) revision: u64,
    pub(crate) instances: u32,
    pub(crate) camera: Camera,
    /// Where the scene's origin was.
    pub(crate) origin: glam::DVec3,
    pub(crate) layers: u32,
    /// What occlusion had to save to pay.
    pub(crate) overhead: u64,
    /// The lights that were kept without a test.
    pub(crate) unlisted_lights: u32,
    /// How many indices and blocks the stream had space for in each phase.
    pub(crate) stream_capacity: [(u32, u32); 2],
}

impl FrameInfo {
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

/// What the counters of a frame say.
pub(crate) struct Results {
    pub(crate) info: FrameInfo,
    pub(crate) counters: Counters,
    /// What the real depth hid, or was estimated to, in units of cost.
    pub(super) hidden_cost: u64,
    /// How far away what filled the screen was, if anything did.
    pub(super) typical_distance: Option<f32>,
    /// What the stream needed.
    pub(super) needed: Capacity,
    blockers: [u32; MOST_BLOCKERS],
}

impl Results {
    pub(super) fn new(info: FrameInfo, steps: [StepCounters; 3]) -> Self {
        let [proxies, first, retest] = steps;
        // An estimate lists clusters as a second phase does, but draws none.
        let second = if info.method.has_second_phase() { retest } else { StepCounters::zeroed() };
        let (drawn, deciding) = (first.drawn + second.drawn, steps[info.deciding_step() as usize]);
        // An untested cluster is taken to be full.
        let indices = |step: StepCounters| {
            step.indices.saturating_add(step.untested_clusters.saturating_mul(3 * MOST_PRIMITIVES as u32))
        };
        let needed = Capacity {
            clusters: steps.iter().map(|step| step.listed_clusters).max().unwrap_or(0),
            indices: [indices(proxies).max(indices(first)), indices(second)],
        };
        let has_spilled = |(step, (indices, blocks)): (StepCounters, (u32, u32))| {
            step.untested_clusters > 0 || step.indices > indices || step.blocks > blocks
        };
        let counters = Counters {
            frame: info.frame,
            method: info.method,
            instances: info.instances,
            drawn,
            culled: info.instances.saturating_sub(drawn),
            occluded: deciding.in_frustum.saturating_sub(drawn),
            occluders: proxies.drawn,
            rescued: if info.method == Method::PredictFromProxies { second.rescued } else { 0 },
            triangles: first.triangles() + second.triangles(),
            clusters: [first, second]
                .iter()
                .map(|step| step.queued_clusters - step.redrawn_clusters + step.untested_clusters)
                .sum(),
            deformed_vertices: first.deformed_vertices.saturating_add(second.deformed_vertices),
            lights: deciding.kept_lights + info.unlisted_lights,
            spilled: [first, second].into_iter().zip(info.stream_capacity).any(has_spilled),
        };
        let mean_log = deciding.distance_logs.checked_div(deciding.distance_weights);
        let typical_distance = mean_log.map(|log| f32::from_bits(log << DISTANCE_SHIFT));
        Self {
            info,
            counters,
            hidden_cost: retest.hidden_cost.into(),
            typical_distance,
            needed,
            blockers: retest.blockers,
        }
    }

    /// The slots of the instances that filled much of the screen.
    pub(super) fn blockers(&self) -> impl Iterator<Item = u32> {
        self.blockers.iter().filter_map(|word| (word % (1 << BLOCKER_PRIORITY_SHIFT)).checked_sub(1))
    }
}
