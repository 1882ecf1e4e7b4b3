// Tests the members of the queued groups. One that passes sets the bit of its rank or of its seat.

@group(0) @binding(8) var<storage, read> groups: array<Group>;
@group(0) @binding(9) var<storage, read> members: array<Member>;
@group(0) @binding(10) var<storage, read> clusters: array<u32>;

// About half of the levels of detail that are listed are chosen.
const TRIANGLES_PER_LISTED_LEVEL = 20u;

fn is_exempt(flags: u32, box: Box, triangles: u32) -> bool {
    let radius = sqrt(dot(box.axes[0], box.axes[0]) + dot(box.axes[1], box.axes[1]) + dot(box.axes[2], box.axes[2]));
    return (flags & frame.exempt_flags) != 0u || radius > frame.draw_above_radius || triangles < frame.draw_below_triangles;
}

// An instance and a seat keep their numbers through edits. A lane does not, so it only tells the parts
// of an instance apart, and only while no member has come into its group.
fn was_visible(member: Member, flags: u32, group: u32, lane: u32) -> bool {
    if !was_set(frame.last_instances, member.instance) {
        return false;
    }
    if (flags & SPLIT) == 0u {
        return true;
    }
    if (flags & STREAMED) != 0u {
        return was_set(frame.last_seats, member.number) || is_newer_than_history(member.part);
    }
    return has_bit(last_word(frame.last_lanes, group), lane) || i32(groups[group].version - frame.last_version) > 0;
}

// A plane that cuts a solid opens it, and sight then enters behind its proxy. An anchored occluder may
// lie well inside its solid, so its owner's bounds are asked too.
fn is_cut_open(instance: Instance, box: Box, flags: u32) -> bool {
    var side = against_planes(box, frame.plane_count);
    if at_run_time(frame.plane_count) != 0u && (flags & ANCHORED) != 0u && instance.data.x != 0u {
        let owner = instances[instance.data.x - 1u];
        let bounds = bounds_of(owner.flags_and_bounds, instance.data.y);
        side = min(side, against_planes(box_of(owner, parts[bounds].center, upright(parts[bounds].half_extents)), frame.plane_count));
    }
    return side != INSIDE;
}

@compute @workgroup_size(WORKGROUP)
fn cull_members(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index / LANES >= load(step.counters + QUEUED_GROUPS) {
        return;
    }
    let entry = load(frame.group_queue + index / LANES);
    let group = entry & ~(COUNTED | HIDDEN);
    let lane = index % LANES;
    if !has_bit(groups[group].lanes, lane) {
        return;
    }
    let member = members[group * LANES + lane];
    let instance = instances[member.instance];
    let flags = flags_of(instance.flags_and_bounds) | parts[member.part].flags;
    let bounds = bounds_of(instance.flags_and_bounds, member.part);
    let box = box_of(instance, parts[bounds].center, upright(parts[bounds].half_extents));
    let clip = to_clip(frame.clip_from_eye, box);
    let side = against_frustum(clip);
    if (step_has(TEST_FRUSTUM) && side == OUTSIDE) || (step_has(DEFER_SORTED) && (flags & SORTED) != 0u) {
        return;
    }
    // Every mode leaves out what is clipped, so that none depends on how exactly its pixels are discarded.
    if (instance.layers & frame.layers) == 0u || ((flags & THIN) == 0u && against_planes(box, frame.clip_plane_count) == OUTSIDE) {
        return;
    }
    var is_chosen = (flags & HAS_LODS) == 0u || is_chosen_lod(instance, member.part);
    var triangles = parts[member.part].triangles;
    var listed = NONE;
    if is_chosen && (flags & DETAILED) != 0u {
        let span = detail_span(instance, parts[member.part].first_word);
        is_chosen = span.y != 0u;
        triangles = min(triangles, span.y * TRIANGLES_PER_LISTED_LEVEL);
        listed = span.y | (span.x << SKIPPED_SHIFT);
        // Should the cut move into this part, it is as visible as its instance.
        if !is_chosen && step_has(SECOND) {
            set_bit(frame.next_seats, member.number);
            store(step.starts + member.number, NONE);
        }
    }
    let reports = !step_has(SELECT_PROXIES | PREDICT);
    if reports && (entry & COUNTED) == 0u && has_bit(groups[group].counted, lane) && (is_chosen || (flags & SPLIT) == 0u) {
        if (flags & SPLIT) == 0u || !has_bit(claim_bit(step.seen, member.instance), member.instance) {
            add(step.counters + IN_FRUSTUM, 1u);
        }
    }
    if !is_chosen || (entry & HIDDEN) != 0u || (step_has(ONLY_OWNERS) && (flags & SORTED) == 0u && !owns_pixel(member.instance, 0u, NONE)) {
        return;
    }

    let f = footprint(clip);
    let is_streamed = (flags & STREAMED) != 0u;
    var draw = true;
    var is_added = false;
    if step_has(SELECT_PROXIES) {
        draw = is_worth_occluding(f, triangles) && !is_cut_open(instance, box, flags);
    } else if step_has(PREDICT) {
        // What has no history is drawn early if it may hide much. That is what was just added, and what is
        // new on screen, as some clusters may be though the rest of their part is not.
        is_added = has_bit(groups[group].fresh, lane) && i32(groups[group].version - frame.last_version) > 0
            && !was_set(frame.last_instances, member.instance) && area(f.rect) >= ADDED_SHARE * f32(frame.size.x * frame.size.y)
            && is_worth_occluding(f, triangles);
        draw = is_added || was_visible(member, flags, group, lane)
            || (is_worth_occluding(f, select(triangles, 0u, is_streamed)) && against_last_frustum(box) <= select(OUTSIDE, CROSSING, is_streamed));
    }
    let waits = step_has(CUT) && !is_good_occluder(f, triangles) && load(step.counters + QUEUED_COST) > frame.light_cost;

    // A filter holds for predictions too, so that joining one to a mode can only draw less.
    var visible = true;
    let exempt = is_exempt(flags, box, parts[member.part].triangles);
    let indoors = has_bit(groups[group].indoors, lane);
    let is_refused = step_has(TEST_REFUSED | DRAW_UNREFUSED) && has_bit(given[frame.refused + member.instance / 32u], member.instance);
    if draw && !exempt {
        visible = !((step_has(TEST_REFUSED) && is_refused)
            || (step_has(TEST_ROOMS) && (flags & THIN) == 0u && is_out_of_rooms(box, f.rect, indoors)));
        if visible && step_has(TEST_PYRAMID) && is_occluded(box, clip, f, triangles != 0u) {
            visible = false;
            // The frustum and the cones would have left out some of its clusters anyway.
            let is_one_sided = (flags & ONE_SIDED) != 0u;
            let halvings = u32(is_streamed && side != INSIDE) + u32(is_one_sided);
            count_hidden((triangles >> halvings) / COST_UNIT + 1u, f, is_one_sided);
        }
    }
    draw = draw && select(visible, exempt || !is_refused, step_has(DRAW_UNREFUSED));

    // Unless occlusion has had its last word here, the clusters say whether their instance shows.
    let is_settled = !is_streamed || exempt || has_own_bounds(instance.flags_and_bounds) || (step_has(ONLY_OWNERS) && (flags & SORTED) == 0u)
        || step_has(SELECT_PROXIES | DRAW_UNREFUSED) || !step_has(TEST_PYRAMID | TEST_ROOMS | PREDICT);
    if reports && visible && (is_settled || waits) {
        set_bit(step.visible, member.instance);
    }
    if visible && step_has(SECOND) {
        set_bit(frame.next_lanes + group, lane);
        // The cut may take none of the listed clusters now, and some in the next frame.
        if (flags & DETAILED) != 0u {
            set_bit(frame.next_seats, member.number);
        }
    }
    if !draw || waits {
        return;
    }
    if is_streamed {
        set_bit(step.seat_bits, member.number);
        store(step.starts + member.number, listed);
        if is_settled || is_added {
            set_bit(step.exempt, member.number);
            mark_drawn(member.instance);
        } else if indoors {
            set_bit(step.indoors, member.number);
        }
        return;
    }
    let first_word = parts[member.part].first_word;
    if first_word != NONE && !(step_has(SECOND) && is_set(frame.first_record_bits + first_word, member.number)) {
        if claim_bit(step.record_bits + first_word, member.number) == 0u {
            enqueue(frame.word_queue, QUEUED_WORDS, first_word + member.number / 32u);
        }
        store(frame.ranked + parts[member.part].first_rank + member.number, member.instance);
        mark_drawn(member.instance);
    }
}
