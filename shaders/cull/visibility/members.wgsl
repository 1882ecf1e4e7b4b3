// Uses: cull/visibility/occlusion.wgsl, cull/visibility/rooms.wgsl, cull/visibility/estimates.wgsl
// Uses: cull/visibility/history.wgsl, cull/visibility/queue.wgsl, cull/visibility/lod.wgsl, cull/visibility/detail.wgsl
// Uses: cull/records/mark.wgsl, cull/stream/mark.wgsl

// Tests the members of the queued groups, and hands those that are to be drawn to their emitters.

// About half of the levels of detail that are listed are chosen.
const TRIANGLES_PER_LISTED_LEVEL = 20u;
const TRIANGLES_PER_CLUSTER = 64u;

@compute @workgroup_size(WORKGROUP)
fn cull_members(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index / LANES >= load(step.counters + QUEUED_GROUPS) {
        return;
    }
    let queued = load(frame.group_queue + index / LANES);
    if !has_bit(groups[queued & ~MARKS].lanes, index % LANES) {
        return;
    }
    let it = candidate(queued & ~MARKS, index % LANES);
    if !is_in_view(it) {
        return;
    }
    let level = choose_level(it);
    if (queued & COUNTED) == 0u {
        count_in_frustum(it, level);
    }
    if !level.is_chosen || (queued & HIDDEN) != 0u {
        return;
    }

    let f = footprint(it.clip, has(it, THIN));
    let prediction = predict(it, f, level.triangles);
    let verdict = test(it, f, level.triangles, prediction);
    report(it, verdict, prediction);
    if step_has(RETEST) && verdict.is_visible && level.triangles != 0u && !has(it, LAST_PHASE) {
        note_blocker(it.member.instance, f);
    }
    if verdict.is_drawn && !prediction.waits {
        emit(it, level, verdict, prediction);
    }
}

// The member that an invocation tests.
struct Candidate {
    member: Member,
    group: u32,
    lane: u32,
    instance: Instance,
    // Those of its instance and of its part.
    flags: u32,
    box: Box,
    clip: ClipBox,
    // Where it is against the frustum.
    side: u32,
}

fn candidate(group: u32, lane: u32) -> Candidate {
    let member = members[group * LANES + lane];
    let instance = instances[member.instance];
    let flags = flags_of(instance.flags_and_bounds) | parts[member.part].flags;
    let box = box_of_part(instance, member.part);
    let clip = to_clip(frame.clip_from_eye, box);
    return Candidate(member, group, lane, instance, flags, box, clip, against_frustum(clip));
}

fn has(it: Candidate, flag: u32) -> bool {
    return (it.flags & flag) != 0u;
}

fn is_indoors(it: Candidate) -> bool {
    return has_bit(groups[it.group].indoors, it.lane);
}

// Whether the step gives answers about instances. Choosing proxies and predicting from history do not.
fn step_reports() -> bool {
    return !step_has(SELECT_PROXIES | PREDICT_FROM_HISTORY);
}

// The frustum, the layers and the clip planes.
fn is_in_view(it: Candidate) -> bool {
    let is_deferred = step_has(PREDICT_FROM_HISTORY | PREDICT_AT_CUT) && has(it, LAST_PHASE);
    if (step_has(TEST_FRUSTUM) && it.side == OUTSIDE) || is_deferred || (it.instance.layers & frame.layers) == 0u {
        return false;
    }
    // Every mode leaves out what is clipped, so that none depends on how exactly its pixels are discarded.
    return has(it, THIN) || against_planes(it.box, frame.clip_plane_count) != OUTSIDE;
}

// What the levels of detail, authored and generated, leave of a member.
struct Level {
    is_chosen: bool,
    // About how many it will draw.
    triangles: u32,
    // The span of its clusters that may be chosen, or NONE for all.
    span: u32,
}

fn choose_level(it: Candidate) -> Level {
    let part = it.member.part;
    let is_chosen = !has(it, HAS_LODS) || is_chosen_lod(it.instance, part);
    if !is_chosen || !has(it, DETAILED) {
        return Level(is_chosen, parts[part].triangles, NONE);
    }
    let span = detail_span(it.instance, parts[part].errors);
    // The next frame may choose clusters of this part, which are then as visible as their instance.
    if span.y == 0u && step_has(RETEST) {
        remember_untested(it.member.rank);
    }
    return Level(span.y != 0u, min(parts[part].triangles, span.y * TRIANGLES_PER_LISTED_LEVEL), with_skipped(span.y, span.x));
}

// Counts each instance once, however many of its parts are in the frustum.
fn count_in_frustum(it: Candidate, level: Level) {
    if !step_reports() || !has_bit(groups[it.group].counted, it.lane) {
        return;
    }
    let index = it.member.instance;
    if !has(it, SPLIT) || (level.is_chosen && !has_bit(fetch_and_set_bit(step.counted, index), index)) {
        add(step.counters + IN_FRUSTUM, 1u);
    }
}

// What a step that only guesses thinks of a member. The other steps want every member.
struct Prediction {
    is_wanted: bool,
    // It has just been added to the scene, and is large enough to be drawn early and whole.
    is_added: bool,
    // It is tested, but this step does not draw it.
    waits: bool,
}

fn predict(it: Candidate, f: Footprint, triangles: u32) -> Prediction {
    // A streamed member is passed over whole only if even one full cluster would be too fine for all of its footprint.
    if is_too_fine_for_depth(f, select(triangles, min(triangles, TRIANGLES_PER_CLUSTER), has(it, STREAMED))) {
        return Prediction(step_reports(), false, true);
    }
    if step_has(SELECT_PROXIES) {
        return Prediction(is_worth_occluding(f, triangles) && !is_opened_by_a_plane(it), false, false);
    }
    if !step_has(PREDICT_FROM_HISTORY) {
        return Prediction(true, false, waits_for_real_depth(f, triangles));
    }
    // What has no history is drawn early if it may hide much. That is what was just added, and what is
    // new on screen, as some clusters may be though the rest of their part is not.
    let is_added = has_bit(groups[it.group].fresh, it.lane) && is_newer_than_history(groups[it.group].version)
        && !was_set(frame.last.instances, it.member.instance) && area(f.rect) >= ADDED_SHARE * f32(frame.size.x * frame.size.y)
        && is_worth_occluding(f, triangles);
    let is_streamed = has(it, STREAMED);
    let is_wanted = is_added || was_member_visible(it.member, it.flags, it.group, it.lane)
        || (is_worth_occluding(f, select(triangles, 0u, is_streamed)) && against_last_frustum(it.box) <= select(OUTSIDE, CROSSING, is_streamed));
    return Prediction(is_wanted, is_added, false);
}

// A plane that passes through a solid opens it, and sight then enters behind its proxy. An anchored occluder may
// lie well inside its solid, so its owner's bounds are asked too.
fn is_opened_by_a_plane(it: Candidate) -> bool {
    var side = against_planes(it.box, frame.plane_count);
    let owner = owner_of(it.instance);
    if at_run_time(frame.plane_count) != 0u && has(it, ANCHORED) && owner.is_known {
        side = min(side, against_planes(box_of_part(instances[owner.instance], owner.part), frame.plane_count));
    }
    return side != INSIDE;
}

struct Verdict {
    // No test has refused it.
    is_visible: bool,
    // It goes to its emitter. In `late` mode an earlier frame decides that, and the tests only what is reported.
    is_drawn: bool,
    // No test of its clusters can refuse its instance, so the member answers for that.
    is_final: bool,
}

// The bake, the rooms and the pyramid. They hold for predictions too, so that joining a filter to a mode can only draw less.
fn test(it: Candidate, f: Footprint, triangles: u32, prediction: Prediction) -> Verdict {
    let is_exempt = is_exempt_from_occlusion(it);
    let is_refused = step_has(REFUSE_BAKED | REFUSE_LATE) && is_set(frame.refused, it.member.instance);
    var is_visible = true;
    if prediction.is_wanted && !is_exempt {
        is_visible = !(step_has(REFUSE_BAKED) && is_refused)
            && !(step_has(TEST_ROOMS) && !has(it, THIN) && is_out_of_rooms(it.box, f.rect, is_indoors(it)));
        if is_visible && step_has(TEST_PYRAMID) && is_occluded(it.box, it.clip, f, triangles != 0u) {
            is_visible = false;
            // The frustum and the cones would have left out some of its clusters anyway.
            let halvings = u32(has(it, STREAMED) && it.side != INSIDE) + u32(has(it, ONE_SIDED));
            count_hidden((triangles >> halvings) / COST_UNIT + 1u, f, has(it, ONE_SIDED));
        }
    }
    let is_drawn = prediction.is_wanted && select(is_visible, is_exempt || !is_refused, step_has(REFUSE_LATE));
    let step_hides_clusters = step_has(TEST_PYRAMID | TEST_ROOMS | PREDICT_FROM_HISTORY) && !step_has(SELECT_PROXIES | REFUSE_LATE);
    let is_final = !step_hides_clusters || !has(it, STREAMED) || is_exempt || has_own_bounds(it.instance.flags_and_bounds);
    return Verdict(is_visible, is_drawn, is_final);
}

fn is_exempt_from_occlusion(it: Candidate) -> bool {
    let axes = it.box.axes;
    let radius = sqrt(dot(axes[0], axes[0]) + dot(axes[1], axes[1]) + dot(axes[2], axes[2]));
    return has(it, frame.exempt_flags) || radius > frame.draw_above_radius
        || parts[it.member.part].triangles < frame.draw_below_triangles;
}

// Tells the host's answers and the next frame's history of a member that is visible.
fn report(it: Candidate, verdict: Verdict, prediction: Prediction) {
    if verdict.is_visible && step_reports() && (verdict.is_final || prediction.waits) {
        set_bit(step.visible, it.member.instance);
    }
    if verdict.is_visible && step_has(RETEST) {
        remember_lane(it.group, it.lane);
        // None of its listed clusters may be chosen now, and some in the next frame.
        if has(it, DETAILED) {
            remember_rank(it.member.rank);
        }
    }
}

fn emit(it: Candidate, level: Level, verdict: Verdict, prediction: Prediction) {
    if has(it, STREAMED) {
        mark_for_stream(it.member, level.span, verdict.is_final || prediction.is_added, is_indoors(it));
    } else {
        mark_for_records(it.member);
    }
}
