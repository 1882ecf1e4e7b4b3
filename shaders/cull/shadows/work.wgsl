// Uses: cull/state.wgsl, cull/visibility/project.wgsl, cull/shadows/frame.wgsl, cull/shadows/page.wgsl

// What the kernels that update a cache share. Its working memory is bound as `state`, and starts with these counters.
// A page is *dirty* if this update draws it.

const SHADOW_GROUP = 0u;

const DIRTY_PAGES = 0u;
const TAKEN_PAGES = 1u;
const REQUESTED_PAGES = 2u;
const CHOSEN_ATTEMPT = 3u;
const CASTING_GROUPS = 4u;
// The pairs and packets that were wanted, which may be more than fit, and the members that are paired with every page.
const PAIRS = 5u;
const PACKETS = 6u;
const PAIRED_WITH_ALL = 7u;
const SPILLED_COPIES = 8u;
const CAST_TRIANGLES = 9u;
// The update's serial number, which proves that it ran.
const SERIAL = 10u;
// 0 in the first phase, and then 1 more than the packets that it wanted.
const FIRST_PACKETS = 11u;
// Rectangles round all pages that hold anything and round the dirty ones, as ordered words with the low sides negated.
const HELD_RECT = 12u;
const DIRTY_RECT = 16u;
// The pages that were not requested are in this many lists, from those that hold nothing to those requested last.
const FREE_COUNTS = 20u;
const FREE_LISTS = 8u;
const WORK_COUNTER_WORDS = 28u;

// The `deepest` of a page that something has changed in.
const OUTDATED = -1e38;

@group(0) @binding(31) var<storage, read_write> pages: array<ShadowPage>;

fn include_in(at: u32, rect: vec4f) {
    let sides = vec4f(-rect.xy, rect.zw);
    for (var side = 0u; side < 4u; side++) {
        atomicMax(&state[at + side], shadow_ordered(sides[side]));
    }
}

fn meets(at: u32, rect: vec4f) -> bool {
    let sides = vec4u(shadow_ordered(-rect.z), shadow_ordered(-rect.w), shadow_ordered(rect.x), shadow_ordered(rect.y));
    return all(sides <= vec4u(load(at), load(at + 1u), load(at + 2u), load(at + 3u)));
}

fn mark_dirty(page: u32) {
    if !has_bit(fetch_and_set_bit(shadow_frame.at.is_dirty, page), page) {
        store(shadow_frame.at.dirty + atomicAdd(&state[DIRTY_PAGES], 1u), page);
        include_in(DIRTY_RECT, pages[page].rect);
    }
}

// The word of a page's sectors that has them all drawn.
fn drawn_afresh(sectors: u32) -> u32 {
    return (sectors & SHADOW_LOWER_HALF) * 0x10001u;
}

fn is_drawn_afresh(page: u32) -> bool {
    return pages[page].sectors == drawn_afresh(pages[page].sectors);
}

fn dirty_page(nth: u32) -> u32 {
    return load(shadow_frame.at.dirty + nth);
}

// How far a box reaches from its middle along a vector, in that vector's lengths.
fn reach_along(box: Box, vector: vec3f) -> f32 {
    return sum3(abs(vector * box.axes)) + 2.0 * box.error * sum3(abs(vector));
}

// A rectangle round a box, across the sun's view.
fn rect_of(box: Box) -> vec4f {
    let middle = (box.center * shadow_frame.sun_axes).xy;
    let half = vec2f(reach_along(box, shadow_frame.sun_axes[0]), reach_along(box, shadow_frame.sun_axes[1]));
    return vec4f(middle - half, middle + half);
}

fn world_box(center: vec3f, half_extents: vec3f) -> Box {
    return Box(center - frame.eye, upright(half_extents), 2.0 * ROUNDING * sum3(abs(center) + half_extents + abs(frame.eye)));
}

fn is_outside(box: Box, center: vec4f, plane: vec4f) -> bool {
    return dot(plane, center) < -reach_along(box, plane.xyz);
}

fn projection_of(page: u32) -> ShadowProjection {
    return shadow_projection(pages[page].key, pages[page].middle, pages[page].texel);
}

// The middle of a box, as a page's projection takes it.
fn from_origin(page: u32, box: Box) -> vec4f {
    return vec4f(box.center + (frame.eye - pages[page].origin), 1.0);
}

// Whether a box may have a caster that belongs in a page. Texels are sampled at their centres, which leaves half of
// one for rounding.
fn touches(page: u32, box: Box) -> bool {
    let center = from_origin(page, box);
    let p = projection_of(page);
    return !(is_outside(box, center, p.w + p.x) | is_outside(box, center, p.w - p.x) | is_outside(box, center, p.w + p.y) | is_outside(box, center, p.w - p.y)
        | is_outside(box, center, vec4f(-p.axis, pages[page].deepest)));
}

// The same, after a quick test of the box's rectangle.
fn touches_within(page: u32, box: Box, rect: vec4f) -> bool {
    return !rects_are_apart(rect, pages[page].rect) && touches(page, box);
}

fn casts(instance: Instance) -> bool {
    return (instance.layers & shadow_frame.layers) != 0u && (flags_of(instance.flags_and_bounds) & NO_SHADOW) == 0u;
}

fn may_cast(group: Group) -> bool {
    return (group.any_layers & shadow_frame.layers) != 0u && (group.flags & GROUP_OF_PROXIES) == 0u;
}
