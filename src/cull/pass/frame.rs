//! The uniforms that all passes of a frame share. Each field is described in `frame.wgsl`.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, Mat4, Vec3, Vec4, Vec4Swizzles};

use crate::core::camera::{Camera, DepthOrder};
use crate::core::rooms::Sight;
use crate::cull::target::DepthTarget;
use crate::gpu::bind;

pub(crate) const LEVELS: usize = 7;
pub(crate) const CHUNK: u32 = 64;
/// With more rooms than this in sight, the portal filter stands aside.
const MAX_ROOMS: usize = 128;

pub(crate) const SELECT_PROXIES: u32 = 1;
pub(crate) const PREDICT: u32 = 2;
pub(crate) const TEST_FRUSTUM: u32 = 4;
pub(crate) const TEST_PYRAMID: u32 = 8;
pub(crate) const TEST_ROOMS: u32 = 16;
pub(crate) const TEST_REFUSED: u32 = 32;
pub(crate) const DRAW_UNREFUSED: u32 = 64;
pub(crate) const OPEN_GROUPS: u32 = 128;
pub(crate) const FROM_PROXIES: u32 = 256;
pub(crate) const SPARSE: u32 = 512;
pub(crate) const SECOND: u32 = 1024;
pub(crate) const FIRST_INSTANCE: u32 = 2048;
pub(crate) const PACK_RECORDS: u32 = 4096;
pub(crate) const TEST_PIXELS: u32 = 8192;

/// The steps of a frame. Each has its own counters, bits and draw records.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum StepId {
    Proxies,
    First,
    Second,
}

impl StepId {
    /// The dynamic offset of its uniform.
    pub(crate) fn offset(self) -> [u32; 1] {
        [self as u32 * size_of::<PaddedStep>() as u32]
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct StepCounters {
    pub(crate) work_count: u32,
    pub(crate) in_frustum: u32,
    pub(crate) drawn: u32,
    pub(crate) triangles_low: u32,
    pub(crate) triangles_high: u32,
    pub(crate) hidden_cost: u32,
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
    pub(crate) detail_eye: Vec3,
    pub(crate) detail_scale: f32,
    pub(crate) outside: Vec4,
    pub(crate) origin: [u32; 2],
    pub(crate) size: [u32; 2],
    pub(crate) samples: u32,
    pub(crate) orthographic: u32,
    pub(crate) depth_step: f32,
    pub(crate) proxy_near: f32,
    pub(crate) proxy_share: f32,
    pub(crate) draw_above_radius: f32,
    pub(crate) draw_below_triangles: u32,
    pub(crate) exempt_flags: u32,
    pub(crate) room_count: u32,
    pub(crate) group_count: u32,
    pub(crate) word_count: u32,
    pub(crate) record_count: u32,
    pub(crate) instance_words: u32,
    pub(crate) row: u32,
    pub(crate) drawn_lanes: u32,
    pub(crate) history: u32,
    pub(crate) work: u32,
    padding: [u32; 3],
    pub(crate) levels: [[u32; 4]; LEVELS],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Step {
    pub(crate) flags: u32,
    pub(crate) counters: u32,
    pub(crate) visible: u32,
    pub(crate) seen: u32,
    pub(crate) drawn: u32,
    pub(crate) drawn_first: u32,
    pub(crate) bits: u32,
    pub(crate) chunks: u32,
    pub(crate) counts: u32,
    pub(crate) filled: u32,
    pub(crate) draws: u32,
    pub(crate) draw_counts: u32,
    pub(crate) dispatch: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct PaddedStep(Step, [u32; 3], [Vec4; 12]);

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
    padding: [Vec4; (512 - size_of::<Frame>()) / 16],
    steps: [PaddedStep; 3],
    rooms: [Room; MAX_ROOMS],
}

/// How much of the screen's half-width or half-height a unit across the view covers at a `w` of 1.
fn focal_length(camera: &Camera, axis: usize) -> f32 {
    camera.clip_from_eye().row(axis).xyz().reject_from_normalized(camera.forward()).length()
}

impl Uniforms {
    /// The bindings of the frame, one step and the rooms.
    pub(crate) fn bindings(buffer: &wgpu::Buffer) -> [wgpu::BindingResource<'_>; 3] {
        [
            bind::part(buffer, 0, size_of::<Frame>()),
            bind::part(buffer, offset_of!(Self, steps), size_of::<PaddedStep>()),
            bind::part(buffer, offset_of!(Self, rooms), size_of::<Room>() * MAX_ROOMS),
        ]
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

    /// `old` is last frame's camera. Without one, everything counts as new on screen.
    pub(crate) fn set_camera(
        &mut self,
        camera: &Camera,
        old: Option<&Camera>,
        detail: &Camera,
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
        (frame.eye, frame.forward) = (camera.eye(), camera.forward());
        frame.depth_sign = if reversed { 1.0 } else { -1.0 };
        frame.orthographic = camera.is_orthographic().into();
        frame.pixel = 2.0
            / (viewport.width as f32 * focal_length(camera, 0))
                .min(viewport.height as f32 * focal_length(camera, 1));
        // Depth is linear in 1 / distance, so twice the near distance is half way to infinity.
        let at_infinity = z_row.xyz().dot(frame.forward) / w_row.xyz().dot(frame.forward);
        let twice_near = (at_infinity + f32::from(u8::from(reversed))) / 2.0;
        frame.proxy_near = if camera.is_orthographic() { 2.0 } else { twice_near * frame.depth_sign };

        let detail_w = detail.clip_from_eye().row(3);
        let per_w = if detail.is_orthographic() { -detail_w.w } else { detail_w.xyz().length() };
        (frame.detail_eye, frame.detail_scale) = (detail.eye(), focal_length(detail, 1) / per_w);

        (frame.origin, frame.size) = ([viewport.x, viewport.y], [viewport.width, viewport.height]);
        frame.samples = target.texture.sample_count();
        frame.depth_step = target.depth_step();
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
        self.frame.outside = sight.outside.map_or(Vec4::splat(-1.0), in_pixels);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::shader::TEST;
    use crate::gpu::shader::tests::{assert_layout, constant};
    use crate::gpu::{NONE, WORKGROUP};

    #[test]
    fn uniforms_and_constants_match_the_shaders() {
        assert_layout!(
            TEST,
            "Frame",
            Frame,
            clip_from_eye,
            eye_from_clip,
            old_clip_from_eye,
            clip_slope,
            eye,
            depth_sign,
            forward,
            pixel,
            detail_eye,
            detail_scale,
            outside,
            origin,
            size,
            samples,
            orthographic,
            depth_step,
            proxy_near,
            proxy_share,
            draw_above_radius,
            draw_below_triangles,
            exempt_flags,
            room_count,
            group_count,
            word_count,
            record_count,
            instance_words,
            row,
            drawn_lanes,
            history,
            work,
            levels
        );
        assert_layout!(
            TEST,
            "Step",
            Step,
            flags,
            counters,
            visible,
            seen,
            drawn,
            drawn_first,
            bits,
            chunks,
            counts,
            filled,
            draws,
            draw_counts,
            dispatch
        );
        assert_layout!(TEST, "Room", Room, slabs, center, rect);
        assert_eq!(
            [size_of::<PaddedStep>(), offset_of!(Uniforms, steps), offset_of!(Uniforms, rooms)],
            [256, 512, 1280]
        );

        macro_rules! same {
            ($($name:ident),+) => { $(assert_eq!(u64::from(constant(&TEST, stringify!($name))), $name as u64);)+ };
        }
        same!(NONE, WORKGROUP, LEVELS, CHUNK, MAX_ROOMS, SELECT_PROXIES, PREDICT, TEST_FRUSTUM, TEST_PYRAMID);
        same!(TEST_ROOMS, TEST_REFUSED, DRAW_UNREFUSED, OPEN_GROUPS, FROM_PROXIES, SPARSE, SECOND);
        same!(FIRST_INSTANCE, PACK_RECORDS, TEST_PIXELS);
        for (name, offset) in [
            ("WORK_COUNT", offset_of!(StepCounters, work_count)),
            ("IN_FRUSTUM", offset_of!(StepCounters, in_frustum)),
            ("DRAWN", offset_of!(StepCounters, drawn)),
            ("TRIANGLES_LOW", offset_of!(StepCounters, triangles_low)),
            ("TRIANGLES_HIGH", offset_of!(StepCounters, triangles_high)),
            ("HIDDEN_COST", offset_of!(StepCounters, hidden_cost)),
        ] {
            assert_eq!(constant(&TEST, name) as usize * 4, offset);
        }
    }
}
