// Tests every region, and then the groups of those that remain. Queues the groups whose members must be looked at.

@group(0) @binding(4) var<storage, read> regions: array<Group>;
@group(0) @binding(5) var<storage, read> region_members: array<Member>;
// For `cull_regions`, these are the regions too.
@group(0) @binding(8) var<storage, read> groups: array<Group>;
@group(1) @binding(0) var<storage, read_write> dispatch: array<atomic<u32>>;

fn queue_group(entry: u32) {
    let index = enqueue(frame.group_queue, QUEUED_GROUPS, entry);
    let group = entry & ~(COUNTED | HIDDEN);
    if step_has(CUT) && load(step.counters + QUEUED_COST) <= frame.light_cost {
        add(step.counters + QUEUED_COST, min(groups[group].cost, frame.light_cost + 1u));
    }
    if index % (WORKGROUP / LANES) == 0u {
        let at = step.dispatch + DISPATCH_MEMBERS;
        let workgroup = index / (WORKGROUP / LANES);
        atomicMax(&dispatch[at], min(workgroup + 1u, frame.row));
        if workgroup % frame.row == 0u {
            atomicMax(&dispatch[at + 1u], workgroup / frame.row + 1u);
            atomicStore(&dispatch[at + 2u], 1u);
        }
    }
}

// Adds to the mean of the logarithms of the distances of what is in view, weighted by its share of the screen.
fn count_distance(box: Box, f: Footprint) {
    let weight = u32(256.0 * area(f.rect) / (f32(frame.size.x) * f32(frame.size.y)));
    let distance = max(length(box.center), 0.25 * length(box.axes * vec3f(1.0)));
    add(step.counters + DISTANCE_WEIGHTS, weight);
    add(step.counters + DISTANCE_LOGS, weight * (bitcast<u32>(distance) >> DISTANCE_SHIFT));
}

// Whether a group or a region must be looked into: NONE if not, and else the marks that it has in the queue.
fn judge(index: u32, is_region: bool) -> u32 {
    let flags = groups[index].flags;
    if (groups[index].any_layers & frame.layers) == 0u || ((flags & GROUP_OF_PROXIES) != 0u) != step_has(SELECT_PROXIES) {
        return NONE;
    }
    if !step_has(TEST_FRUSTUM) || (flags & GROUP_MOVING) != 0u {
        return 0u;
    }

    let center = groups[index].center;
    let half = groups[index].half_extents;
    let box = Box(center - frame.eye, upright(half), 2.0 * ROUNDING * sum3(abs(center) + half + abs(frame.eye)));
    let clip = to_clip(frame.clip_from_eye, box);
    let side = against_frustum(clip);
    let kept = against_planes(box, frame.clip_plane_count);
    if side == OUTSIDE || (kept == OUTSIDE && (flags & GROUP_THIN) == 0u) {
        return NONE;
    }

    let f = footprint(clip);
    if step_has(SELECT_PROXIES) {
        return select(NONE, 0u, is_worth_occluding(f, 0u));
    }
    if step_has(PREDICT) {
        var was_seen = was_set(frame.last_regions, index);
        if !is_region {
            was_seen = last_word(frame.last_lanes, index) != 0u;
        }
        let may_have_history = was_seen || i32(groups[index].version - frame.last_version) > 0;
        return select(NONE, 0u, may_have_history || (is_worth_occluding(f, 0u) && against_last_frustum(box) != INSIDE));
    }

    // The members of a group that is only partly in view have to be counted one by one, even if it is hidden.
    let is_inside = side == INSIDE && kept == INSIDE;
    let is_whole = is_inside && (flags & GROUP_SPLIT) == 0u && (groups[index].all_layers & frame.layers) != 0u;
    var is_hidden = false;
    if (flags & GROUP_EXEMPT) == 0u && !step_has(OPEN_GROUPS) && (is_whole || !is_region) {
        is_hidden = step_has(TEST_ROOMS) && (flags & GROUP_THIN) == 0u && is_out_of_rooms(box, f.rect, groups[index].indoors == groups[index].lanes);
        if !is_hidden && step_has(TEST_PYRAMID) && is_group_occluded(f) {
            is_hidden = true;
            count_hidden(groups[index].cost >> u32(!is_inside), f, false);
        }
    }
    if is_whole && (is_hidden || !is_region) {
        add(step.counters + IN_FRUSTUM, groups[index].instances);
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
    if region < frame.region_count && judge(region, true) != NONE {
        enqueue(frame.region_queue, QUEUED_REGIONS, region);
    }
}

fn cull_group(region: u32, lane: u32) {
    if !has_bit(regions[region].lanes, lane) {
        return;
    }
    let group = region_members[region * LANES + lane].number;
    let marks = judge(group, false);
    if marks == NONE {
        return;
    }
    queue_group(group | marks);
    if step_has(SECOND) && marks != HIDDEN && !is_set(frame.next_regions, region) {
        set_bit(frame.next_regions, region);
    }
}

@compute @workgroup_size(WORKGROUP)
fn cull_groups(@builtin(global_invocation_id) id: vec3u) {
    let first = flat_index(id);
    let count = select(frame.region_count, load(step.counters + QUEUED_REGIONS), step_has(TEST_REGIONS));
    for (var index = first; index < count * LANES && first < STRIDE; index += STRIDE) {
        cull_group(select(index / LANES, load(frame.region_queue + index / LANES), step_has(TEST_REGIONS)), index % LANES);
    }
}
