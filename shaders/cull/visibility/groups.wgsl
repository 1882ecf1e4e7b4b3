// Uses: cull/visibility/occlusion.wgsl, cull/visibility/rooms.wgsl, cull/visibility/estimates.wgsl
// Uses: cull/visibility/history.wgsl, cull/visibility/queue.wgsl

// Tests every region, and then the groups of those that remain. Queues the groups whose members must be tested.

@group(0) @binding(6) var<storage, read_write> dispatch: array<atomic<u32>>;

// Whether a group or a region must be looked into: NONE if not, and else the marks that it has in the queue.
// `was_visible` is what the history says of it.
fn judge(it: Group, is_region: bool, was_visible: bool) -> u32 {
    if (it.any_layers & frame.layers) == 0u || ((it.flags & GROUP_OF_PROXIES) != 0u) != step_has(SELECT_PROXIES) {
        return NONE;
    }
    if !step_has(TEST_FRUSTUM) || (it.flags & GROUP_MOVING) != 0u {
        return 0u;
    }

    let error = 2.0 * ROUNDING * sum3(abs(it.center) + it.half_extents + abs(frame.eye));
    let box = Box(it.center - frame.eye, upright(it.half_extents), error);
    let clip = to_clip(frame.clip_from_eye, box);
    let side = against_frustum(clip);
    let kept = against_planes(box, frame.clip_plane_count);
    let has_thin = (it.flags & GROUP_THIN) != 0u;
    if side == OUTSIDE || (kept == OUTSIDE && !has_thin) {
        return NONE;
    }

    let f = footprint(clip, has_thin);
    if step_has(SELECT_PROXIES) {
        return select(NONE, 0u, is_worth_occluding(f, 0u));
    }
    if step_has(PREDICT_FROM_HISTORY) {
        let may_have_history = was_visible || is_newer_than_history(it.version);
        return select(NONE, 0u, may_have_history || (is_worth_occluding(f, 0u) && against_last_frustum(box) != INSIDE));
    }

    // The members of a group that is only partly in view have to be counted one by one, even if it is hidden.
    let is_inside = side == INSIDE && kept == INSIDE;
    let is_whole = is_inside && (it.flags & GROUP_SPLIT) == 0u && (it.all_layers & frame.layers) != 0u;
    var is_hidden = false;
    if (it.flags & GROUP_EXEMPT) == 0u && !step_has(OPEN_HIDDEN_GROUPS) && (is_whole || !is_region) {
        is_hidden = step_has(TEST_ROOMS) && !has_thin && is_out_of_rooms(box, f.rect, it.indoors == it.lanes);
        if !is_hidden && step_has(TEST_PYRAMID) && is_group_occluded(f) {
            is_hidden = true;
            count_hidden(it.cost >> u32(!is_inside), f, false);
        }
    }
    if is_whole && (is_hidden || !is_region) {
        add(step.counters + IN_FRUSTUM, it.instances);
    }
    if is_hidden {
        return select(HIDDEN, NONE, is_whole);
    }
    if !is_region {
        count_distance(box, f);
    }
    return select(0u, COUNTED, is_whole);
}

@compute @workgroup_size(WORKGROUP)
fn cull_regions(@builtin(global_invocation_id) id: vec3u) {
    let region = flat_index(id);
    if region < frame.region_count && judge(regions[region], true, was_set(frame.last.regions, region)) != NONE {
        enqueue(frame.region_queue, QUEUED_REGIONS, region);
    }
}

// Queues a group, and grows the dispatch of `cull_members` to cover it.
fn queue_group(group: u32, marks: u32) {
    let index = enqueue(frame.group_queue, QUEUED_GROUPS, group | marks);
    if step_has(PREDICT_AT_CUT) && load(step.counters + QUEUED_COST) <= frame.cheap_cut_cost {
        add(step.counters + QUEUED_COST, min(groups[group].cost, frame.cheap_cut_cost + 1u));
    }
    if index % (WORKGROUP / LANES) == 0u {
        let at = step.dispatch + DISPATCH_MEMBERS;
        let workgroup = index / (WORKGROUP / LANES);
        atomicMax(&dispatch[at], min(workgroup + 1u, frame.dispatch_width));
        if workgroup % frame.dispatch_width == 0u {
            atomicMax(&dispatch[at + 1u], workgroup / frame.dispatch_width + 1u);
            atomicStore(&dispatch[at + 2u], 1u);
        }
    }
}

fn cull_group(region: u32, lane: u32) {
    if !has_bit(regions[region].lanes, lane) {
        return;
    }
    let group = region_groups[region * LANES + lane];
    let marks = judge(groups[group], false, last_word(frame.last.lanes, group) != 0u);
    if marks == NONE {
        return;
    }
    queue_group(group, marks);
    if step_has(RETEST) && marks != HIDDEN {
        remember_region(region);
    }
}

// A scene of few regions has no queue of them, and the groups of all are tested.
@compute @workgroup_size(WORKGROUP)
fn cull_groups(@builtin(global_invocation_id) id: vec3u) {
    let first = flat_index(id);
    let count = select(frame.region_count, load(step.counters + QUEUED_REGIONS), step_has(TEST_REGIONS));
    for (var index = first; index < count * LANES && first < STRIDE; index += STRIDE) {
        cull_group(select(index / LANES, load(frame.region_queue + index / LANES), step_has(TEST_REGIONS)), index % LANES);
    }
}
