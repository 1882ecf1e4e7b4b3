// Uses: cull/visibility/hull.wgsl

// The Hi-Z test: whether a box is behind the depth drawn so far. Equal depth counts as visible.
//
// A *square* is `1 << shift` pixels each way: one pixel at a shift of 0, and from `TEXEL_SHIFT` up a
// texel of the pyramid.

const TEXEL_SHIFT = 2u;
// A box that is still in doubt after this many squares is drawn.
const MOST_SQUARES = 64u;

@group(0) @binding(5) var<storage, read> pyramid: array<f32>;
// What the pyramid was built from, if the step tests pixels and each has one sample.
@group(0) @binding(25) var depth: texture_2d<f32>;

// The next square of a rectangle, in reading order.
fn next_in(rect: vec4u, at: vec2u) -> vec2u {
    return select(vec2u(at.x + 1u, at.y), vec2u(rect.x, at.y + 1u), at.x >= rect.z);
}

fn farthest_in_texel(at: vec2u, shift: u32) -> f32 {
    let level = frame.levels[shift - TEXEL_SHIFT];
    return pyramid[level.x + at.y * level.y + at.x];
}

fn farthest_in_square(at: vec2u, shift: u32) -> f32 {
    if shift != 0u {
        return farthest_in_texel(at, shift);
    }
    if at_run_time(frame.samples) > 1u {
        return pyramid[pixel_in_pyramid(at)];
    }
    let stored = frame.depth_sign * textureLoad(depth, step.depth_origin + at, 0).x;
    return select(stored, NOTHING, step_has(FROM_PROXIES) && stored > frame.proxy_near);
}

// The shift at which the pixels are at most 3 texels across, or the pyramid's last.
fn coarse_shift(pixels: vec4u) -> u32 {
    let span = pixels.zw / 4u - pixels.xy / 4u;
    return min(firstLeadingBit(span.x | span.y | 1u), LEVELS - 1u) + TEXEL_SHIFT;
}

// Whether every texel that the pixels touch is nearer.
fn is_behind_texels(pixels: vec4u, shift: u32, nearness: f32) -> bool {
    let texels = pixels >> vec4u(shift);
    var at = texels.xy;
    while at.y <= texels.w && farthest_in_texel(at, shift) > nearness {
        at = next_in(texels, at);
    }
    return at.y > texels.w;
}

// A coarse level settles most groups. The rest get a finer one, at most 9 texels across.
fn is_group_occluded(f: Footprint) -> bool {
    let pixels = pixels_under(f, false);
    let coarse = coarse_shift(pixels);
    let fine = max(coarse - 2u, TEXEL_SHIFT);
    return is_behind_texels(pixels, coarse, f.nearness) || (fine < coarse && is_behind_texels(pixels, fine, f.nearness));
}

fn is_behind_square(h: Hull, pixels: vec4u, at: vec2u, shift: u32) -> bool {
    let start = max(at << vec2u(shift), pixels.xy);
    let end = min((at + 1u) << vec2u(shift), pixels.zw + 1u);
    let stored = farthest_in_square(at, shift);
    // Clamped depth may come from any distance, so where nothing is drawn yet it hides nothing.
    let is_open = (frame.clamps_depth != 0u) & (stored <= far_nearness() + frame.depth_step);
    return is_hull_behind(h, vec4f(vec2f(start) - MARGIN_PIXELS, vec2f(end) + MARGIN_PIXELS), stored) & !is_open;
}

// Walks down the pyramid, depth first, into the squares that leave doubt.
fn is_behind_squares(h: Hull, pixels: vec4u, top: u32, bottom: u32) -> bool {
    var shift = top;
    var at = pixels.xy >> vec2u(top);
    for (var visits = 0u; visits < MOST_SQUARES; visits++) {
        if !is_behind_square(h, pixels, at, shift) {
            if shift == bottom {
                return false;
            }
            let down = select(1u, TEXEL_SHIFT, shift == TEXEL_SHIFT);
            shift -= down;
            at = max(at << vec2u(down), pixels.xy >> vec2u(shift));
            continue;
        }
        loop {
            let up = select(1u, TEXEL_SHIFT, shift == 0u);
            let within_parent = select((1u << up) - 1u, NONE, shift == top);
            let squares = pixels >> vec4u(shift);
            let siblings = vec4u(max(at & vec2u(~within_parent), squares.xy), min(at | vec2u(within_parent), squares.zw));
            if any(at != siblings.zw) {
                at = next_in(siblings, at);
                break;
            }
            if shift == top {
                return true;
            }
            shift += up;
            at >>= vec2u(up);
        }
    }
    return false;
}

fn is_occluded(box: Box, clip: ClipBox, f: Footprint, is_triangles: bool) -> bool {
    let pixels = pixels_under(f, is_triangles && step_has(TEST_PIXELS) && !step_has(FROM_PROXIES));
    let top = coarse_shift(pixels);
    if any(pixels.xy > pixels.zw) || is_behind_texels(pixels, top, f.nearness) {
        return true;
    }
    // Most boxes that show do so at their middle, which spares them the walk.
    let h = hull(box, clip, f);
    let bottom = select(TEXEL_SHIFT, 0u, step_has(TEST_PIXELS));
    let middle = (pixels.xy + pixels.zw) >> vec2u(bottom + 1u);
    // Pixels know nothing of receivers.
    let is_middle_in_doubt = step_has(TEST_RECEIVERS) || is_behind_square(h, pixels, middle, bottom);
    return is_middle_in_doubt && is_behind_squares(h, pixels, top, bottom);
}
