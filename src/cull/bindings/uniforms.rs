//! The uniforms that all passes of a frame share. Each field is described in `frame.wgsl`.

use std::mem::offset_of;

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::{DMat4, Mat4, Vec3, Vec4, Vec4Swizzles};

use crate::core::camera::{Camera, DepthOrder};
use crate::core::rooms::Sight;
use crate::cull::scene::rows::Flags;
use crate::cull::scene::sheets::MAX_SHEETS;
use crate::cull::target::DepthTarget;
use crate::gpu::bind;

/// The most invocations that share a queue of regions or of words.
pub(crate) const STRIDE: u32 = 8192;
pub(crate) const LEVELS: usize = 7;
pub(crate) const DISTANCE_SHIFT: u32 = 20;
pub(crate) const MAX_PLANES: usize = 7;
pub(crate) const LOD_EYES: usize = 24;
pub(crate) const LEAST_LAG_EXPONENT: i32 = -12;
/// With more rooms than this in sight, the portal filter stands aside.
const MAX_ROOMS: usize = 128;
/// Words of counters for each step, at the start of the state buffer.
pub(crate) const COUNTER_WORDS: u32 = size_of::<StepCounters>() as u32 / 4;
/// Words of the dispatch buffer for each step.
pub(crate) const DISPATCH_WORDS: u32 = 12;

/// What a step does.
#[repr(transparent)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct StepFlags(u32);

bitflags! {
    impl StepFlags: u32 {
        const SELECT_PROXIES = 1;
        const PREDICT = 1 << 1;
        const TEST_FRUSTUM = 1 << 2;
        const TEST_PYRAMID = 1 << 3;
        const TEST_ROOMS = 1 << 4;
        const TEST_REFUSED = 1 << 5;
        const DRAW_UNREFUSED = 1 << 6;
        const OPEN_GROUPS = 1 << 7;
        const FROM_PROXIES = 1 << 8;
        const ESTIMATE = 1 << 9;
        const SECOND = 1 << 10;
        const FIRST_INSTANCE = 1 << 11;
        const PACK_RECORDS = 1 << 12;
        const TEST_PIXELS = 1 << 13;
        const DEFER_SORTED = 1 << 14;
        const ONLY_OWNERS = 1 << 15;
        const CUT = 1 << 16;
        const PAD_CLUSTERS = 1 << 17;
        const TEST_REGIONS = 1 << 18;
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
    pub(crate) queued_groups: u32,
    pub(crate) in_frustum: u32,
    pub(crate) drawn: u32,
    pub(crate) triangles_low: u32,
    pub(crate) triangles_high: u32,
    pub(crate) hidden_cost: u32,
    pub(crate) listed_members: u32,
    pub(crate) listed_clusters: u32,
    pub(crate) untested_clusters: u32,
    pub(crate) queued_clusters: u32,
    pub(crate) indices: u32,
    pub(crate) distance_logs: u32,
    pub(crate) distance_weights: u32,
    pub(crate) queued_cost: u32,
    pub(crate) rescued: u32,
    pub(crate) queued_regions: u32,
    pub(crate) queued_words: u32,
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
    pub(crate) serial: u32,
    pub(crate) layers: u32,
    pub(crate) clip_plane_count: u32,
    pub(crate) plane_count: u32,
    pub(crate) lod_scale: f32,
    pub(crate) back_faces: u32,
    pub(crate) detail: f32,
    pub(crate) corner_cosine: f32,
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
    pub(crate) light_cost: u32,
    pub(crate) exempt_flags: Flags,
    pub(crate) room_count: u32,
    pub(crate) sheet_count: u32,
    pub(crate) region_count: u32,
    pub(crate) instance_words: u32,
    pub(crate) record_words: u32,
    pub(crate) record_count: u32,
    pub(crate) seat_words: u32,
    pub(crate) bin_count: u32,
    pub(crate) sorted_words: u32,
    pub(crate) cluster_room: u32,
    pub(crate) sort_room: u32,
    pub(crate) row: u32,
    pub(crate) region_queue: u32,
    pub(crate) group_queue: u32,
    pub(crate) word_queue: u32,
    pub(crate) ranked: u32,
    pub(crate) cluster_queue: u32,
    pub(crate) next_regions: u32,
    pub(crate) next_lanes: u32,
    pub(crate) next_seats: u32,
    pub(crate) next_clusters: u32,
    pub(crate) first_visible: u32,
    pub(crate) first_drawn: u32,
    pub(crate) first_record_bits: u32,
    pub(crate) first_seat_bits: u32,
    pub(crate) first_starts: u32,
    pub(crate) first_slots: u32,
    pub(crate) refused: u32,
    pub(crate) last_version: u32,
    pub(crate) owners: [u32; 2],
    pub(crate) last_instances: [u32; 2],
    pub(crate) last_regions: [u32; 2],
    pub(crate) last_lanes: [u32; 2],
    pub(crate) last_seats: [u32; 2],
    pub(crate) last_clusters: [u32; 2],
    pub(crate) last_starts: [u32; 2],
    pub(crate) sheet_planes: [Vec4; MAX_SHEETS],
    pub(crate) sheet_thickness: Vec4,
    pub(crate) planes: [Vec4; MAX_PLANES],
    pub(crate) lod_eyes: [Vec4; LOD_EYES],
    pub(crate) levels: [[u32; 4]; LEVELS],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Step {
    pub(crate) flags: StepFlags,
    pub(crate) counters: u32,
    pub(crate) visible: u32,
    pub(crate) seen: u32,
    pub(crate) drawn: u32,
    pub(crate) record_bits: u32,
    pub(crate) record_scan: u32,
    pub(crate) counts: u32,
    pub(crate) filled_scan: u32,
    pub(crate) seat_bits: u32,
    pub(crate) exempt: u32,
    pub(crate) indoors: u32,
    pub(crate) member_scan: u32,
    pub(crate) cluster_scan: u32,
    pub(crate) index_scan: u32,
    pub(crate) starts: u32,
    pub(crate) listed: u32,
    pub(crate) slots: u32,
    pub(crate) chosen: u32,
    pub(crate) indices: u32,
    pub(crate) index_room: u32,
    pub(crate) calls: u32,
    pub(crate) ids: u32,
    pub(crate) draws: u32,
    pub(crate) draw_counts: u32,
    pub(crate) dispatch: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct PaddedStep(Step, [u32; 32 - size_of::<Step>() / 4], [u32; 32]);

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

/// How much of the screen's half-width or half-height a unit across the view covers at a `w` of 1.
pub(crate) fn focal_length(camera: &Camera, axis: usize) -> f32 {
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
        clip_planes: &[Vec4],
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
        frame.pixel = 2.0
            / (viewport.width as f32 * focal_length(camera, 0))
                .min(viewport.height as f32 * focal_length(camera, 1));
        // Depth is linear in 1 / distance, so twice the near distance is half way to infinity.
        let at_infinity = z_row.xyz().dot(frame.forward) / w_row.xyz().dot(frame.forward);
        let twice_near = (at_infinity + f32::from(u8::from(reversed))) / 2.0;
        let oblique = camera.oblique_plane();
        frame.proxy_near =
            if camera.is_orthographic() || oblique.is_some() { 2.0 } else { twice_near * frame.depth_sign };

        let from_eye =
            |plane: &Vec4| plane.with_w(plane.as_dvec4().dot(camera.eye().as_dvec3().extend(1.0)) as f32);
        frame
            .planes
            .iter_mut()
            .zip(clip_planes.iter().map(from_eye).chain(oblique))
            .for_each(|(to, plane)| *to = plane);
        frame.clip_plane_count = clip_planes.len() as u32;
        frame.plane_count = frame.clip_plane_count + u32::from(oblique.is_some());

        (frame.origin, frame.size) = ([viewport.x, viewport.y], [viewport.width, viewport.height]);
        frame.samples = target.texture.sample_count();
        frame.depth_step = target.depth_step();
    }

    /// Takes the error that generated levels of detail may have, in pixels, after the camera.
    pub(crate) fn set_detail(&mut self, camera: &Camera, pixels: f32) {
        let (frame, clip_from_eye) = (&mut self.frame, camera.clip_from_eye());
        let focal = [0, 1].map(|axis| focal_length(camera, axis));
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
        self.frame.outside = sight.outside.map_or(Vec4::splat(-1.0), in_pixels);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::scan::SCAN_RADIX;
    use crate::gpu::shader::CULL_CLUSTERS as CULL;
    use crate::gpu::shader::tests::{assert_constants, assert_layout, constant};
    use crate::gpu::{NONE, WORKGROUP};

    #[test]
    fn uniforms_and_constants_match_the_shaders() {
        assert_layout!(CULL, "Frame", Frame,
            clip_from_eye eye_from_clip old_clip_from_eye clip_slope eye depth_sign forward pixel serial
            layers clip_plane_count plane_count lod_scale back_faces detail corner_cosine outside origin size samples orthographic
            depth_step proxy_near proxy_share draw_above_radius draw_below_triangles light_cost
            exempt_flags room_count sheet_count region_count instance_words record_words record_count
            seat_words bin_count sorted_words cluster_room sort_room row region_queue group_queue word_queue ranked
            cluster_queue next_regions next_lanes next_seats next_clusters first_visible first_drawn
            first_record_bits first_seat_bits first_starts first_slots refused last_version owners
            last_instances last_regions last_lanes last_seats last_clusters last_starts sheet_planes sheet_thickness
            planes lod_eyes levels);
        assert_layout!(CULL, "Step", Step,
            flags counters visible seen drawn record_bits record_scan counts filled_scan seat_bits
            exempt indoors member_scan cluster_scan index_scan starts listed slots chosen indices index_room
            calls ids draws draw_counts dispatch);
        assert_layout!(CULL, "Room", Room, slabs center rect);
        assert_eq!(
            [size_of::<PaddedStep>(), offset_of!(Uniforms, steps), offset_of!(Uniforms, rooms)],
            [256, 1280, 2048]
        );
        assert_constants!(CULL, NONE WORKGROUP STRIDE LEVELS MAX_ROOMS MAX_SHEETS MAX_PLANES LOD_EYES DISTANCE_SHIFT SCAN_RADIX);
        for (name, flag) in StepFlags::all().iter_names() {
            assert_eq!(constant(&CULL, name), flag.bits());
        }
        for (name, dispatch) in
            [("MEMBERS", Dispatch::Members), ("CLUSTERS", Dispatch::Clusters), ("SORT", Dispatch::Sort)]
        {
            assert_eq!(constant(&CULL, &format!("DISPATCH_{name}")), dispatch as u32);
        }
        macro_rules! counters {
            ($($field:ident)+) => {$(
                let word = constant(&CULL, &stringify!($field).to_uppercase());
                assert_eq!(word as usize * 4, offset_of!(StepCounters, $field));
            )+};
        }
        counters!(queued_groups in_frustum drawn triangles_low triangles_high hidden_cost listed_members
            listed_clusters untested_clusters queued_clusters indices distance_logs distance_weights queued_cost rescued
            queued_regions queued_words);
    }
}
