// Uses: cull/state.wgsl, cull/visibility/project.wgsl

// Estimates of what is worth drawing early, and of what a test has saved. A wrong one costs only time.

// A proxy pays if its footprint has `frame.proxy_share` of the screen. What has just come into the frustum is worth
// drawing early, for what it may hide, if it has this share. Both need this many pixels for each triangle.
const ENTERING_SHARE = 0.015;
const OCCLUDER_PIXELS_PER_TRIANGLE = 16.0;
// What has just been added is as likely to be hidden as not, so it needs this share.
const ADDED_SHARE = 0.1;
// What has this share is watched, in case it goes.
const BLOCKER_SHARE = 0.05;
// At a cut this many are enough, whatever the share.
const CUT_PIXELS_PER_TRIANGLE = 2.0;
// Depth that is drawn only to hide things needs this many.
const DEPTH_PIXELS_PER_TRIANGLE = 8.0;
// The unit of cost, in triangles, and also what an instance costs beyond its triangles.
const COST_UNIT = 16u;
// Filling a footprint of this many pixels with flat colour costs about as much as one triangle.
const PIXELS_PER_TRIANGLE = 96.0;

fn is_worth_occluding(f: Footprint, triangles: u32) -> bool {
    let least = select(frame.proxy_share, ENTERING_SHARE, step_has(PREDICT_FROM_HISTORY)) * f32(frame.size.x) * f32(frame.size.y);
    return area(f.rect) >= max(least, OCCLUDER_PIXELS_PER_TRIANGLE * f32(triangles));
}

// At a cut with much in view, the first phase draws only what is large, or cheap for the pixels that it covers.
fn waits_for_real_depth(f: Footprint, triangles: u32) -> bool {
    let least = min(ENTERING_SHARE * f32(frame.size.x) * f32(frame.size.y), CUT_PIXELS_PER_TRIANGLE * f32(triangles));
    return step_has(PREDICT_AT_CUT) && !(area(f.rect) >= least) && load(step.counters + QUEUED_COST) > frame.cheap_cut_cost;
}

// In a view that takes only answers, whether drawing these triangles would cost more than they could hide.
fn is_too_fine_for_depth(f: Footprint, triangles: u32) -> bool {
    return at_run_time(frame.answers_only) != 0u && step_has(PREDICT_FROM_HISTORY | PREDICT_AT_CUT | RETEST)
        && area(f.rect) < DEPTH_PIXELS_PER_TRIANGLE * f32(triangles);
}

// A box that passes the eye has the whole screen for its footprint, which says nothing of what it would fill. Half
// of a one-sided surface faces away, and fills nothing.
fn count_hidden(cost: u32, f: Footprint, is_one_sided: bool) {
    let pixels = select(area(f.rect), 0.0, f.nearness >= NEAREST) * select(1.0, 0.5, is_one_sided);
    add(step.counters + HIDDEN_COST, cost + u32(pixels * frame.shading_cost / PIXELS_PER_TRIANGLE) / COST_UNIT);
}

// Adds to the mean of the logarithms of the distances of what is in view, weighted by its share of the screen.
// The CPU tells a cut by comparing the camera's step with that distance.
fn count_distance(box: Box, f: Footprint) {
    let weight = u32(256.0 * area(f.rect) / (f32(frame.size.x) * f32(frame.size.y)));
    let distance = max(length(box.center), 0.25 * length(box.axes * vec3f(1.0)));
    add(step.counters + DISTANCE_WEIGHTS, weight);
    add(step.counters + DISTANCE_LOGS, weight * (bitcast<u32>(distance) >> DISTANCE_SHIFT));
}

// Tells the CPU of an instance that may hide much, so that it can watch for that going away. One that passes the eye
// has the whole screen for its footprint, and may be no more than the floor, so it gives way to any other.
fn note_blocker(instance: u32, f: Footprint) {
    let share = area(f.rect) / (f32(frame.size.x) * f32(frame.size.y));
    if share >= BLOCKER_SHARE {
        let priority = select(1u + u32(62.0 * share), 0u, f.nearness >= NEAREST);
        atomicMax(&state[step.counters + BLOCKERS + instance % MOST_BLOCKERS], (priority << BLOCKER_PRIORITY_SHIFT) | (instance + 1u));
    }
}
