// Uses: cull/visibility/occlusion.wgsl, cull/visibility/rooms.wgsl, cull/visibility/estimates.wgsl
// Uses: cull/visibility/history.wgsl, cull/visibility/detail.wgsl, cull/visibility/cone.wgsl
// Uses: cull/stream/verdicts.wgsl, cull/stream/blend_order.wgsl

// Tests each listed cluster, and gives the stream its verdict.

// One invocation takes each tested cluster. Each of those after them takes 32 clusters that did not fit in the list,
// and marks the ones that the spill is to draw.
@compute @workgroup_size(WORKGROUP)
fn cull_clusters(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    let tested = tested_clusters();
    let untested = load(step.counters + UNTESTED_CLUSTERS);
    let is_spill = index >= tested;
    if is_spill && (at_run_time(step.stream.spill_bits) == 0u || index - tested >= (untested + 31u) / 32u) {
        return;
    }

    // Both kinds of invocation choose levels of detail by this one call, so that they cannot round differently.
    let first = select(index, tested + (index - tested) * 32u, is_spill);
    var it: Cluster;
    var chosen = 0u;
    for (var bit = 0u; bit < select(1u, min(32u, tested + untested - first), is_spill); bit++) {
        it = cluster_at(first + bit);
        if !has(it, DETAILED) {
            chosen |= 1u << bit;
        } else if is_chosen_cluster(instances[it.instance], parts[it.part].errors, it.listed.nth, frame.clip_from_eye) {
            chosen |= 1u << bit;
            if is_spill {
                count_triangles(1u, triangles_of(it));
            }
        }
    }
    if is_spill {
        lists[step.stream.spill_bits + index - tested] = chosen;
    } else {
        cull_cluster(it, index, chosen != 0u);
    }
}

struct Cluster {
    listed: Listed,
    // Where its header is in `clusters`.
    header: u32,
    instance: u32,
    part: u32,
    // Its part's.
    flags: u32,
}

fn cluster_at(place: u32) -> Cluster {
    let listed = listed_at(place);
    let member = stream_members[listed.rank];
    return Cluster(listed, member.headers + listed.nth * STREAM_HEADER_WORDS, member.instance, member.part, parts[member.part].flags);
}

fn has(it: Cluster, flag: u32) -> bool {
    return (it.flags & flag) != 0u;
}

fn triangles_of(it: Cluster) -> u32 {
    return counts_at(clusters[it.header + STREAM_BODY_AT]).indices / 3u;
}

fn cone_at(header: u32) -> Cone {
    let cone = vec4f(unpack2x16snorm(clusters[header + 12u]), unpack2x16snorm(clusters[header + 13u]));
    let halves = clusters[header + 14u];
    return Cone(normalize(cone.xyz), cone.w, bitcast<f32>(halves << 16u), bitcast<f32>(halves & 0xffff0000u));
}

// `place` is the cluster's place in the list.
fn cull_cluster(it: Cluster, place: u32, is_chosen: bool) {
    let instance = instances[it.instance];
    let box = box_of_cluster(instance, it.header, parts[it.part].margin);

    // The key comes first, so that no register holds the instance and the box for it through the tests.
    var key = vec2u();
    if has(it, SORTED) {
        key = blend_key(stream_members[it.listed.rank].clusters_and_bin >> 16u, center_for_sorting(it, instance, box));
    }
    var verdict = vec2u(STREAM_CULLED);
    if is_chosen && passes(it, instance, box) {
        if step_has(RETEST) {
            remember_cluster(it.listed.rank, place);
        }
        if !(step_has(RETEST) && (at_run_time(frame.answers_only) != 0u || is_drawn_in_first_phase(it.listed))) {
            verdict.x = it.instance | select(0u, STREAM_FLIPPED, has(it, SORTED) && has(it, MIRRORED) && !has(it, THIN));
        }
    }
    verdict.y = verdict_body(clusters[it.header + STREAM_BODY_AT], has(it, ONE_SIDED));
    if has(it, SORTED) {
        give_verdict_after_sort(place, verdict, key);
    } else {
        give_verdict(place, verdict);
    }
}

// The clip planes, the frustum, the history, the cone, the rooms and the pyramid, in that order.
fn passes(it: Cluster, instance: Instance, box: Box) -> bool {
    // An instance with bounds of its own is deformed, and its clusters may be anywhere in those.
    if has_own_bounds(instance.flags_and_bounds) {
        return true;
    }
    let is_clipped = !has(it, THIN) && against_planes(box, frame.clip_plane_count) == OUTSIDE;
    if is_clipped || !step_has(TEST_FRUSTUM) {
        return !is_clipped;
    }
    let clip = to_clip(frame.clip_from_eye, box);
    if against_frustum(clip) == OUTSIDE {
        return false;
    }
    let f = footprint(clip, has(it, THIN));
    let triangles = triangles_of(it);
    // The retest asks about such a cluster only for its instance's sake.
    if is_too_fine_for_depth(f, triangles) && (!step_has(RETEST) || is_set(step.visible, it.instance)) {
        return false;
    }
    let is_exempt = is_set(step.stream.exempt, it.listed.rank);
    if step_has(PREDICT_FROM_HISTORY) && !is_exempt && !was_cluster_visible(it)
        && !(is_worth_occluding(f, triangles) && against_last_frustum(box) == OUTSIDE) {
        return false;
    }

    let faces_eye = !has(it, ONE_SIDED) || at_run_time(frame.back_faces) != 0u
        || !faces_away(cone_at(it.header), instance, has(it, MIRRORED), parts[it.part].margin > 0.0, box, clip);
    if is_exempt {
        return faces_eye;
    }
    // One that faces away is tested only for its instance's sake, which is visible if its back is.
    if !faces_eye && is_set(step.drawn, it.instance) {
        return false;
    }
    if step_has(TEST_ROOMS) && !has(it, THIN) && is_out_of_rooms(box, f.rect, is_set(step.stream.indoors, it.listed.rank)) {
        return false;
    }
    if step_has(TEST_PYRAMID) && is_occluded(box, clip, f, !has(it, THIN)) {
        if faces_eye {
            count_hidden((triangles + COST_UNIT / 2u) / COST_UNIT, f, has(it, ONE_SIDED));
        }
        return false;
    }
    if !is_set(step.drawn, it.instance) {
        set_bit(step.visible, it.instance);
        mark_drawn(it.instance);
    }
    return faces_eye;
}

fn was_cluster_visible(it: Cluster) -> bool {
    // With no history of its own it is as visible as its instance, unless it is one part of several and did not pass.
    if !has_cluster_history(it.listed.rank, it.part) {
        return was_set(frame.last.instances, it.instance) && (!has(it, SPLIT) || is_newer_than_history(parts[it.part].version));
    }
    // A level that has just been chosen stands for a surface that no history names.
    return did_cluster_pass(it.listed.rank, it.listed.nth)
        || (has(it, DETAILED) && !is_chosen_cluster(instances[it.instance], parts[it.part].errors, it.listed.nth, frame.old_clip_from_eye));
}

// A deformed cluster is somewhere in its instance's own bounds, and is taken to be at their nearest point.
fn center_for_sorting(it: Cluster, instance: Instance, box: Box) -> vec3f {
    if !has_own_bounds(instance.flags_and_bounds) {
        return box.center;
    }
    let bounds = parts[bounds_of(instance.flags_and_bounds, it.part)];
    let local = clamp(vector_at(it.header), bounds.center - bounds.half_extents, bounds.center + bounds.half_extents);
    return from_eye(instance.row_x, instance.row_y, instance.row_z, frame.eye, local);
}
