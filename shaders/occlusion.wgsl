// Whether a footprint is behind the depth drawn so far. Equal depth counts as visible.

// Boxes whose coarse level is at most this, about 32 pixels across, get the test by pixels.
const PIXEL_TEST_LEVEL = 2u;

@group(0) @binding(7) var<storage, read> pyramid: array<f32>;
// Shares its place with the dispatch buffer, which only the test of groups uses.
@group(1) @binding(0) var depth: texture_2d<f32>;

// The next texel of a rectangle, in reading order.
fn next_in(rect: vec4u, at: vec2u) -> vec2u {
    return select(vec2u(at.x + 1u, at.y), vec2u(rect.x, at.y + 1u), at.x >= rect.z);
}

// Whether every texel of `level` that the pixels touch is nearer.
fn is_behind_level(pixels: vec4u, level: u32, nearness: f32) -> bool {
    let info = frame.levels[level];
    let texels = pixels >> vec4u(level + 2u);
    var at = texels.xy;
    while at.y <= texels.w && pyramid[info.x + at.y * info.y + at.x] > nearness {
        at = next_in(texels, at);
    }
    return at.y > texels.w;
}

// The level at which the pixels are at most 3 texels across.
fn coarse_level(pixels: vec4u) -> u32 {
    let span = pixels.zw / 4u - pixels.xy / 4u;
    return firstLeadingBit(span.x | span.y | 1u);
}

// A coarse level settles most boxes. The rest get a finer one, at most 9 texels across.
fn is_behind_pyramid(pixels: vec4u, nearness: f32) -> bool {
    let level = coarse_level(pixels);
    let coarse = min(level, LEVELS - 1u);
    let fine = min(max(level, 2u) - 2u, LEVELS - 1u);
    return is_behind_level(pixels, coarse, nearness) || (fine < coarse && is_behind_level(pixels, fine, nearness));
}

fn is_behind_pixel(pixel: vec2u, nearness: f32) -> bool {
    let stored = frame.depth_sign * textureLoad(depth, frame.origin + pixel, 0).x;
    return stored > nearness && !(step_has(FROM_PROXIES) && stored > frame.proxy_near);
}

// Looks at the pixels under the texels that leave doubt. Far things beside a wall's edge share
// texels with the gap, and they are most of what the pyramid alone would draw in vain.
fn is_behind_pixels(pixels: vec4u, nearness: f32) -> bool {
    let texels = pixels / 4u;
    for (var texel = texels.xy; texel.y <= texels.w; texel = next_in(texels, texel)) {
        if pyramid[texel.y * frame.levels[0].y + texel.x] > nearness {
            continue;
        }
        let shared_pixels = vec4u(max(pixels.xy, texel * 4u), min(pixels.zw, texel * 4u + 3u));
        for (var at = shared_pixels.xy; at.y <= shared_pixels.w; at = next_in(shared_pixels, at)) {
            if !is_behind_pixel(at, nearness) {
                return false;
            }
        }
    }
    return true;
}

fn is_occluded(f: Footprint, is_triangles: bool) -> bool {
    let pixels = pixels_under(f, is_triangles && step_has(TEST_PIXELS) && !step_has(FROM_PROXIES));
    if any(pixels.xy > pixels.zw) || is_behind_pyramid(pixels, f.nearness) {
        return true;
    }
    return step_has(TEST_PIXELS) && coarse_level(pixels) <= PIXEL_TEST_LEVEL && is_behind_pixels(pixels, f.nearness);
}
