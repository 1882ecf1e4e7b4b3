//! The uniforms that all passes of a frame share. Each field is described in `frame.wgsl`.

use std::mem::offset_of;

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::{DMat4, Mat4, Vec3, Vec4, Vec4Swizzles};

use super::plan::{DepthSource, Goal, Refusal, StepPlan};
use super::records::layout::RecordsLayout;
use super::scene::rows::{Flags, when};
use super::stream::layout::StreamLayout;
use super::target::DepthTarget;
use super::visibility::history::{LastHistory, NextHistory};
use crate::core::camera::{Camera, DepthOrder};
use crate::core::rooms::Sight;
use crate::gpu::bind;

/// The most invocations that share a queue.
pub(crate) const STRIDE: u32 = 8192;
pub(crate) const LEVELS: usize = 7;
pub(crate) const DISTANCE_SHIFT: u32 = 20;
pub(crate) const MOST_BLOCKERS: usize = 32;
pub(crate) const BLOCKER_PRIORITY_SHIFT: u32 = 26;
pub(crate) const MAX_PLANES: usize = 7;
pub(crate) const LOD_EYES: usize = 24;
pub(crate) const LEAST_LAG_EXPONENT: i32 = -12;
/// With more rooms than this in sight, the portal filter stands aside.
const MAX_ROOMS: usize = 128;
/// Words of counters for each step, at the start of the state buffer.
pub(crate) const COUNTER_WORDS: u32 = size_of::<StepCounters>() as u32 / 4;
/// Words of the dispatch buffer for each step.
pub(crate) const DISPATCH_WORDS: u32 = 12;

/// A [`StepPlan`] as the shaders read it. Nothing on the CPU reads these.
#[repr(transparent)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct StepFlags(u32);

bitflags! {
    impl StepFlags: u32 {
        const SELECT_PROXIES = 1;
        const PREDICT_FROM_HISTORY = 1 << 1;
        const PREDICT_AT_CUT = 1 << 2;
        const RETEST = 1 << 3;
        const TEST_FRUSTUM = 1 << 4;
        const TEST_REGIONS = 1 << 5;
        const TEST_ROOMS = 1 << 6;
        const TEST_PYRAMID = 1 << 7;
        const TEST_PIXELS = 1 << 8;
        const FROM_PROXIES = 1 << 9;
        const REFUSE_BAKED = 1 << 10;
        const REFUSE_LATE = 1 << 11;
        const OPEN_HIDDEN_GROUPS = 1 << 12;
        const TEST_RECEIVERS = 1 << 13;
    }
}

impl From<StepPlan> for StepFlags {
    fn from(plan: StepPlan) -> Self {
        let goal = match plan.goal {
            Goal::SelectProxies => Self::SELECT_PROXIES,
            Goal::Decide => Self::empty(),
            Goal::PredictFromHistory => Self::PREDICT_FROM_HISTORY,
            Goal::PredictAtCut => Self::PREDICT_AT_CUT,
            Goal::Retest | Goal::Estimate => Self::RETEST,
        };
        goal | when(plan.tests_frustum, Self::TEST_FRUSTUM)
            | when(plan.tests_regions, Self::TEST_REGIONS)
            | when(plan.filters.rooms, Self::TEST_ROOMS)
            | when(plan.occluder.is_some(), Self::TEST_PYRAMID)
            | when(plan.tests_pixels, Self::TEST_PIXELS)
            | when(plan.occluder == Some(DepthSource::Proxies), Self::FROM_PROXIES)
            | when(plan.filters.refusal == Some(Refusal::Baked), Self::REFUSE_BAKED)
            | when(plan.filters.refusal == Some(Refusal::Late), Self::REFUSE_LATE)
            | when(plan.tests_receivers, Self::TEST_RECEIVERS)
            | when(plan.opens_hidden_groups, Self::OPEN_HIDDEN_GROUPS)
    }
}

/// The steps of a frame. Each has its own counters, bits and draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum StepId {
    Proxies,
    First,
    Second,
}

/// A step's indirect dispatches, each with its offset in words.
#[derive(Clone, Copy)]
pub(crate) enum Dispatch {
    Members = 0,
    Clusters = 4,
    Sort = 8,
}

impl StepId {
    pub(crate) const ALL: [Self; 3] = [Self::Proxies, Self::First, Self::Second];

    /// The dynamic offset of its uniform.
    pub(crate) fn offset(self) -> [u32; 1] {
        [self as u32 * size_of::<PaddedStep>() as u32]
    }

    /// The offset in bytes of one of its indirect dispatches.
    pub(crate) fn dispatch(self, dispatch: Dispatch) -> u64 {
        u64::from(self as u32 * DISPATCH_WORDS + dispatch as u32) * 4
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct StepCounters {
    pub(crate) queued_regions: u32,
    pub(crate) queued_groups: u32,
    pub(crate) queued_cost: u32,
    pub(crate) in_frustum: u32,
    pub(crate) drawn: u32,
    pub(crate) rescued: u32,
    pub(crate) triangles_low: u32,
    pub(crate) triangles_high: u32,
    pub(crate) hidden_cost: u32,
    pub(crate) distance_logs: u32,
    pub(crate) distance_weights: u32,
    pub(crate) queued_words: u32,
    pub(crate) listed_members: u32,
    pub(crate) listed_clusters: u32,
    pub(crate) untested_clusters: u32,
    pub(crate) queued_clusters: u32,
    pub(crate) indices: u32,
    pub(crate) blocks: u32,
    pub(crate) redrawn_clusters: u32,
    pub(crate) widen: [u32; 2],
    pub(crate) kept_lights: u32,
    pub(crate) deformed_vertices: u32,
    pub(crate) blockers: [u32; MOST_BLOCKERS],
}

impl StepCounters {
    pub(crate) fn triangles(&self) -> u64 {
        u64::from(self.triangles_high) << 32 | u64::from(self.triangles_low)
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Frame {
    pub(crate) clip_from_eye: Mat4,
    pub(crate) eye_from_clip: Mat4,
    pub(crate) old_clip_from_eye: Mat4,
    pub(crate) clip_slope: Vec4,
    pub(crate) eye: Vec3,
    pub(crate) depth_sign: f32,
    pub(crate) forward: Vec3,
    pub(crate) pixel: f32,
    pub(crate) outside_rect: Vec4,
    pub(crate) size: [u32; 2],
    pub(crate) samples: u32,
    pub(crate) orthographic: u32,
    pub(crate) serial: u32,
    pub(crate) layers: u32,
    pub(crate) clip_plane_count: u32,
    pub(crate) plane_count: u32,
    pub(crate) lod_scale: f32,
    pub(crate) lod_orthographic: u32,
    pub(crate) detail: f32,
    pub(crate) corner_cosine: f32,
    pub(crate) back_faces: u32,
    pub(crate) depth_step: f32,
    pub(crate) proxy_near: f32,
    pub(crate) proxy_share: f32,
    pub(crate) draw_above_radius: f32,
    pub(crate) draw_below_triangles: u32,
    pub(crate) cheap_cut_cost: u32,
    pub(crate) exempt_flags: Flags,
    pub(crate) room_count: u32,
    pub(crate) line_lift: f32,
    pub(crate) region_count: u32,
    pub(crate) dispatch_width: u32,
    pub(crate) region_queue: u32,
    pub(crate) group_queue: u32,
    pub(crate) refused: u32,
    pub(crate) shading_cost: f32,
    pub(crate) clamps_depth: u32,
    pub(crate) receiver_level: u32,
    pub(crate) receivers: u32,
    pub(crate) answers_only: u32,
    pub(crate) last: LastHistory,
    pub(crate) next: NextHistory,
    pub(crate) planes: [Vec4; MAX_PLANES],
    pub(crate) lod_eyes: [Vec4; LOD_EYES],
    pub(crate) levels: [[u32; 4]; LEVELS],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Step {
    pub(crate) flags: StepFlags,
    pub(crate) counters: u32,
    pub(crate) depth_origin: [u32; 2],
    pub(crate) dispatch: u32,
    pub(crate) visible: u32,
    pub(crate) drawn: u32,
    pub(crate) counted: u32,
    pub(crate) first_visible: u32,
    pub(crate) first_drawn: u32,
    padding: [u32; 2],
    pub(crate) records: RecordsLayout,
    pub(crate) stream: StreamLayout,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct PaddedStep(Step, [u32; 64 - size_of::<Step>() / 4]);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Room {
    slabs: [Vec4; 3],
    center: Vec4,
    rect: Vec4,
}

/// One buffer, with each binding at a multiple of 256 bytes.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Uniforms {
    pub(crate) frame: Frame,
    padding: [Vec4; (1280 - size_of::<Frame>()) / 16],
    steps: [PaddedStep; 3],
    rooms: [Room; MAX_ROOMS],
}

/// The offset, width and height of each level of the pyramid for a viewport, and the texels in all.
pub(crate) fn pyramid_levels(size: [u32; 2]) -> ([[u32; 4]; LEVELS], u32) {
    let mut end = 0;
    let levels = std::array::from_fn(|level| {
        let [width, height] = size.map(|pixels| pixels.div_ceil(4 << level));
        let offset = end;
        end += width * height;
        [offset, width, height, 0]
    });
    (levels, end)
}

impl Uniforms {
    pub(crate) fn frame_in(buffer: &wgpu::Buffer) -> wgpu::BindingResource<'_> {
        bind::part(buffer, 0, size_of::<Frame>())
    }

    /// [`StepId::offset`] chooses which.
    pub(crate) fn step_in(buffer: &wgpu::Buffer) -> wgpu::BindingResource<'_> {
        bind::part(buffer, offset_of!(Self, steps), size_of::<PaddedStep>())
    }

    pub(crate) fn rooms_in(buffer: &wgpu::Buffer) -> wgpu::BindingResource<'_> {
        bind::part(buffer, offset_of!(Self, rooms), size_of::<Room>() * MAX_ROOMS)
    }

    /// The bytes that are in use.
    pub(crate) fn bytes(&self) -> &[u8] {
        &bytemuck::bytes_of(self)
            [..offset_of!(Self, rooms) + size_of::<Room>() * self.frame.room_count as usize]
    }

    pub(crate) fn step(&self, id: StepId) -> &Step {
        &self.steps[id as usize].0
    }

    pub(crate) fn step_mut(&mut self, id: StepId) -> &mut Step {
        &mut self.steps[id as usize].0
    }

    /// `old` is last frame's camera. Without one, everything counts as new on screen. With
    /// `has_distant_near_plane`, proxies treat that plane as they do an oblique one.
    pub(crate) fn set_camera(
        &mut self,
        camera: &Camera,
        old: Option<&Camera>,
        clip_planes: &[Vec4],
        has_distant_near_plane: bool,
        target: &DepthTarget<'_>,
    ) {
        let (frame, viewport) = (&mut self.frame, target.viewport);
        let clip_from_eye = camera.clip_from_eye();
        let (z_row, w_row) = (clip_from_eye.row(2), clip_from_eye.row(3));
        let reversed = camera.depth_order() == DepthOrder::Reversed;

        frame.clip_from_eye = clip_from_eye;
        frame.eye_from_clip = clip_from_eye.as_dmat4().inverse().as_mat4();
        frame.old_clip_from_eye = old.map_or(Mat4::from_diagonal(Vec4::NEG_W), |old| {
            let step = DMat4::from_translation(camera.eye().as_dvec3() - old.eye().as_dvec3());
            (old.clip_from_eye().as_dmat4() * step).as_mat4()
        });
        frame.clip_slope =
            clip_from_eye.x_axis.abs() + clip_from_eye.y_axis.abs() + clip_from_eye.z_axis.abs();
        (frame.eye, frame.forward) = (camera.eye(), camera.sight());
        frame.depth_sign = if reversed { 1.0 } else { -1.0 };
        frame.orthographic = camera.is_orthographic().into();
        frame.pixel = camera.pixel_size([viewport.width, viewport.height]);
        frame.line_lift = camera.line_lift([viewport.width, viewport.height]);
        // Depth is linear in 1 / distance, so twice the near distance is half way to infinity.
        let at_infinity = z_row.xyz().dot(frame.forward) / w_row.xyz().dot(frame.forward);
        let twice_near = (at_infinity + f32::from(u8::from(reversed))) / 2.0;
        let opening = (camera.is_oblique() || has_distant_near_plane).then(|| camera.near_plane());
        frame.proxy_near =
            if camera.is_orthographic() || opening.is_some() { 2.0 } else { twice_near * frame.depth_sign };

        let from_eye =
            |plane: &Vec4| plane.with_w(plane.as_dvec4().dot(camera.eye().as_dvec3().extend(1.0)) as f32);
        frame
            .planes
            .iter_mut()
            .zip(clip_planes.iter().map(from_eye).chain(opening))
            .for_each(|(to, plane)| *to = plane);
        frame.clip_plane_count = clip_planes.len() as u32;
        frame.plane_count = frame.clip_plane_count + u32::from(opening.is_some());

        frame.size = [viewport.width, viewport.height];
        frame.samples = target.texture.sample_count();
        frame.depth_step = target.depth_step();
    }

    /// Takes the error that generated levels of detail may have, in pixels, after the camera.
    pub(crate) fn set_detail(&mut self, camera: &Camera, pixels: f32) {
        let (frame, clip_from_eye) = (&mut self.frame, camera.clip_from_eye());
        let focal = [0, 1].map(|axis| camera.focal_length(axis));
        frame.detail = pixels * 2.0 / (frame.size[0] as f32 * focal[0]).max(frame.size[1] as f32 * focal[1]);
        let per_depth = clip_from_eye.row(3).xyz().length();
        let widest = |axis: usize| {
            (per_depth + clip_from_eye.row(axis).xyz().dot(camera.forward()).abs()) / focal[axis]
        };
        frame.corner_cosine = per_depth / Vec3::new(widest(0), widest(1), 1.0).length();
    }

    /// Takes the rooms in sight, after the camera. Says whether they fit.
    pub(crate) fn set_rooms(&mut self, sight: &Sight) -> bool {
        let [width, height] = self.frame.size.map(|pixels| pixels as f32);
        let in_pixels = |ndc: Vec4| {
            (Vec4::new(ndc.x, -ndc.w, ndc.z, -ndc.y) * 0.5 + 0.5) * Vec4::new(width, height, width, height)
        };
        if sight.rooms.len() > MAX_ROOMS {
            return false;
        }
        for (room, &(bounds, rect)) in self.rooms.iter_mut().zip(&sight.rooms) {
            *room = Room {
                slabs: bounds.half_axes.map(|axis| axis.normalize_or_zero().extend(axis.length())),
                center: (bounds.center - self.frame.eye).extend(0.0),
                rect: in_pixels(rect),
            };
        }
        self.frame.room_count = sight.rooms.len() as u32;
        self.frame.outside_rect = sight.outside.map_or(Vec4::splat(-1.0), in_pixels);
        true
    }
}

#[cfg(test)]
mod tests;
