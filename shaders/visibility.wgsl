// What the tests of groups, members and clusters share: their bindings, the history, and the
// estimates of what a test saves.

// A proxy pays if its footprint has `frame.proxy_share` of the screen, and a newcomer is worth
// drawing early for what it may hide if it has this share. Both need this many pixels for each triangle.
const NEWCOMER_SHARE = 0.015;
const OCCLUDER_PIXELS_PER_TRIANGLE = 16.0;
// What has just been added is as likely to be hidden as not, so it needs this share.
const ADDED_SHARE = 0.1;
// At a cut this many are enough, whatever the share.
const CUT_PIXELS_PER_TRIANGLE = 2.0;
// The unit of cost, in triangles, and also what an instance costs beyond its triangles.
const COST_UNIT = 16u;
// Filling a footprint of this many pixels costs about as much as one triangle.
const PIXELS_PER_TRIANGLE = 96.0;
// Marks of a queued group: its members are already counted as in the frustum; they are hidden, and need only that count.
const COUNTED = 0x80000000u;
const HIDDEN = 0x40000000u;

@group(0) @binding(6) var<storage, read> pyramid: array<f32>;
// What the last frame and the CPU have given this one.
@group(0) @binding(7) var<storage, read> given: array<u32>;

// A word of the history. What is newer than that has zeros.
fn last_word(range: vec2u, index: u32) -> u32 {
    return select(0u, given[range.x + min(index, range.y)], index < range.y);
}

fn was_set(range: vec2u, index: u32) -> bool {
    return has_bit(last_word(range, index / 32u), index);
}

// Whether a vertex of an instance with an id from `low` up to `high` is listed as owning a pixel.
fn owns_pixel(instance: u32, low: u32, high: u32) -> bool {
    var start = 0u;
    var end = at_run_time(frame.owners.y);
    while start < end {
        let middle = (start + end) / 2u;
        let owner = vec2u(given[frame.owners.x + middle * 2u], given[frame.owners.x + middle * 2u + 1u]);
        if owner.x == instance && owner.y >= low && owner.y < high {
            return true;
        }
        let is_after = owner.x < instance || (owner.x == instance && owner.y < low);
        start = select(start, middle + 1u, is_after);
        end = select(middle, end, is_after);
    }
    return false;
}

fn is_worth_occluding(f: Footprint, triangles: u32) -> bool {
    let least = select(frame.proxy_share, NEWCOMER_SHARE, step_has(PREDICT)) * f32(frame.size.x) * f32(frame.size.y);
    return area(f.rect) >= max(least, OCCLUDER_PIXELS_PER_TRIANGLE * f32(triangles));
}

// At a cut: it is large, or cheap for the pixels that it covers.
fn is_good_occluder(f: Footprint, triangles: u32) -> bool {
    return area(f.rect) >= min(NEWCOMER_SHARE * f32(frame.size.x) * f32(frame.size.y), CUT_PIXELS_PER_TRIANGLE * f32(triangles));
}

// A box that passes the eye has the whole screen for its footprint, which says nothing of what it would fill. Half
// of a one-sided surface faces away, and fills nothing.
fn count_hidden(cost: u32, f: Footprint, is_one_sided: bool) {
    let pixels = select(area(f.rect), 0.0, f.nearness >= NEAREST) * select(1.0, 0.5, is_one_sided);
    add(step.counters + HIDDEN_COST, cost + u32(pixels / PIXELS_PER_TRIANGLE) / COST_UNIT);
}
