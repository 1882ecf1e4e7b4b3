// Tests every group, and queues those whose members must be looked at.

@group(0) @binding(8) var<storage, read> groups: array<Group>;
@group(1) @binding(0) var<storage, read_write> dispatch: array<atomic<u32>>;

fn queue_group(entry: u32) {
    let index = atomicAdd(&state[step.counters + QUEUED_GROUPS], 1u);
    store(frame.group_queue + index, entry);
    let group = entry & ~COUNTED;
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

@compute @workgroup_size(WORKGROUP)
fn cull_groups(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index >= frame.group_count {
        return;
    }
    let flags = groups[index].flags;
    let lanes = groups[index].lanes;
    if (groups[index].any_layers & frame.layers) == 0u || ((flags & GROUP_OF_PROXIES) != 0u) != step_has(SELECT_PROXIES) {
        return;
    }
    if !step_has(TEST_FRUSTUM) || (flags & GROUP_MOVING) != 0u {
        queue_group(index);
        return;
    }

    let center = groups[index].center;
    let half = groups[index].half_extents;
    let box = Box(center - frame.eye, upright(half), 2.0 * ROUNDING * sum3(abs(center) + half + abs(frame.eye)));
    let clip = to_clip(frame.clip_from_eye, box);
    let side = against_frustum(clip);
    let kept = against_planes(box, frame.clip_plane_count);
    if side == OUTSIDE || (kept == OUTSIDE && (flags & GROUP_THIN) == 0u) {
        return;
    }

    let f = footprint(clip);
    if step_has(SELECT_PROXIES) {
        if is_worth_occluding(f, 0u) {
            queue_group(index);
        }
        return;
    }
    if step_has(PREDICT) {
        let may_have_history = last_word(frame.last_lanes, index) != 0u || i32(groups[index].version - frame.last_version) > 0;
        if may_have_history || (is_worth_occluding(f, 0u) && against_last_frustum(box) != INSIDE) {
            queue_group(index);
        }
        return;
    }

    // The members of a group that is only partly in view have to be counted one by one.
    if side != INSIDE || kept != INSIDE || (flags & GROUP_SPLIT) != 0u || (groups[index].all_layers & frame.layers) == 0u {
        count_distance(box, f);
        queue_group(index);
        return;
    }
    add(step.counters + IN_FRUSTUM, countOneBits(groups[index].counted));
    if (flags & GROUP_EXEMPT) == 0u && !step_has(OPEN_GROUPS) {
        if step_has(TEST_ROOMS) && (flags & GROUP_THIN) == 0u && is_out_of_rooms(box, f.rect, groups[index].indoors == lanes) {
            return;
        }
        if step_has(TEST_PYRAMID) && is_group_occluded(f) {
            count_hidden(groups[index].cost, f);
            return;
        }
    }
    count_distance(box, f);
    queue_group(index | COUNTED);
}
