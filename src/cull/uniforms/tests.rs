//! The uniforms and constants are those that the shaders declare.

use super::*;
use crate::gpu::scan::SCAN_RADIX;
use crate::gpu::shader::Shader;
use crate::gpu::shader::tests::{assert_constants, assert_layout, constant};
use crate::gpu::{NONE, WORKGROUP};

const CULL: Shader = Shader::at("cull/visibility/clusters.wgsl");

#[test]
fn uniforms_have_the_layout_that_the_shaders_declare() {
    assert_layout!(CULL, "Frame", Frame,
        clip_from_eye eye_from_clip old_clip_from_eye clip_slope eye depth_sign forward pixel outside_rect
        size samples orthographic serial layers clip_plane_count plane_count lod_scale lod_orthographic
        detail corner_cosine back_faces depth_step proxy_near proxy_share draw_above_radius
        draw_below_triangles cheap_cut_cost exempt_flags room_count line_lift region_count
        dispatch_width region_queue group_queue refused shading_cost clamps_depth receiver_level receivers answers_only last next planes
        lod_eyes levels);
    assert_layout!(CULL, "Step", Step,
        flags counters depth_origin dispatch visible drawn counted first_visible first_drawn records
        stream);
    assert_layout!(CULL, "Room", Room, slabs center rect);
    assert_layout!(CULL, "NextHistory", NextHistory, regions lanes ranks clusters);
    assert_layout!(CULL, "LastHistory", LastHistory, instances regions lanes ranks clusters starts version);
    assert_layout!(CULL, "RecordsLayout", RecordsLayout,
        word_count record_count bits first_bits instance_at_rank word_queue bit_scan counts filled_scan ids draws
        draw_counts has_first_instance is_packed);
    assert_layout!(CULL, "StreamLayout", StreamLayout,
        word_count sorted_word_count bin_count is_padded cluster_capacity sort_capacity index_capacity block_capacity
        passed exempt indoors spans starts member_scan cluster_scan index_scan block_scan cluster_queue members verdicts
        blocks spill_bits indices calls first_passed first_starts first_verdicts);
    assert_eq!(
        [size_of::<PaddedStep>(), offset_of!(Uniforms, steps), offset_of!(Uniforms, rooms)],
        [256, 1280, 2048]
    );
}

#[test]
fn constants_flags_and_counters_are_those_of_the_shaders() {
    assert_constants!(CULL, NONE WORKGROUP STRIDE LEVELS MAX_ROOMS MAX_PLANES LOD_EYES DISTANCE_SHIFT SCAN_RADIX
        MOST_BLOCKERS BLOCKER_PRIORITY_SHIFT);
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
    counters!(
        queued_regions queued_groups queued_cost in_frustum drawn rescued triangles_low triangles_high
        hidden_cost distance_logs distance_weights queued_words listed_members listed_clusters
        untested_clusters queued_clusters indices blocks redrawn_clusters widen kept_lights deformed_vertices blockers);
}
