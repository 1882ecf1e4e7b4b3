// Uses: cull/shadows/frame.wgsl

// What a cache knows of a page, and the lists from which casters are drawn into it.

struct ShadowPage {
    // What it is measured from: the anchor of the sun's level, or the lamp.
    origin: vec3f,
    // The radius of a lamp's bulb.
    radius: f32,
    // A rectangle round all that it holds, across the sun's view and from this frame's eye.
    rect: vec4f,
    // The texel of it that the light's axis through `origin` passes.
    middle: vec2f,
    // The width of a texel: for a lamp, at a depth of 1.
    texel: f32,
    // It holds every caster down to this depth.
    deepest: f32,
    // 0 if it is free.
    key: u32,
    // The last update that looked at it, and the last that requested it.
    serial: u32,
    requested: u32,
    // The sectors that it holds, under those that this update draws. If those are all of them, it is drawn from nothing.
    sectors: u32,
}

// With a point that is measured from a page's origin, and 1, the first three give its clip x, y and w.
struct ShadowProjection {
    x: vec4f,
    y: vec4f,
    w: vec4f,
    // Depth is measured along this.
    axis: vec3f,
}

// Its columns are the two axes across a page's light, and the one along it.
fn shadow_axes(key: u32) -> mat3x3f {
    let face = (key >> 11u) % 8u;
    let of_lamp = transpose(mat3x3f(shadow_in_face(vec3f(1.0, 0.0, 0.0), face), shadow_in_face(vec3f(0.0, 1.0, 0.0), face), shadow_in_face(vec3f(0.0, 0.0, 1.0), face)));
    let is_sun = key >= SHADOW_SUN_KEY;
    let of_sun = shadow_frame.sun_axes;
    return mat3x3f(select(of_lamp[0], of_sun[0], is_sun), select(of_lamp[1], of_sun[1], is_sun), select(of_lamp[2], of_sun[2], is_sun));
}

fn shadow_projection(key: u32, middle: vec2f, texel: f32) -> ShadowProjection {
    const TO_CLIP = 2.0 / f32(SHADOW_PAGE);
    let axes = shadow_axes(key);
    let w = select(vec4f(axes[2], 0.0), vec4f(0.0, 0.0, 0.0, 1.0), key >= SHADOW_SUN_KEY);
    let shift = middle * TO_CLIP - 1.0;
    let scale = TO_CLIP / texel;
    return ShadowProjection(vec4f(axes[0] * scale, 0.0) + shift.x * w, -(vec4f(axes[1] * scale, 0.0) + shift.y * w), w, axes[2]);
}

// A *pair* is a member that may cast into a page. These are its words.
const SHADOW_PAIR_INSTANCE = 0u;
const SHADOW_PAIR_HEADERS = 1u;
// How many clusters it has, and in the upper half its bin.
const SHADOW_PAIR_CLUSTERS = 2u;
// The page, or SHADOW_EVERY_PAGE for all that are dirty.
const SHADOW_PAIR_PAGE = 3u;
// If its clusters are generated levels of detail, their first row of errors, and else 0.
const SHADOW_PAIR_ERRORS = 4u;
// The error that they may have in their own space, for each unit of a texel's width.
const SHADOW_PAIR_TOLERANCE = 5u;
// The margin of its part.
const SHADOW_PAIR_MARGIN = 6u;
const SHADOW_PAIR_WORDS = 7u;
const SHADOW_EVERY_PAGE = 0xffffffffu;
// Marks the instance of a pair that the spill draws.
const SHADOW_SPILLED = 0x80000000u;

// A *packet* is up to this many corners of a cluster's triangles, to be drawn into one page. Its words are the instance,
// the cluster's body, and then the page, under which packet of the cluster it is and whether that is a level of detail.
const SHADOW_PACKET_CORNERS = 48u;
const SHADOW_PACKET_WORDS = 3u;
const SHADOW_NTH_SHIFT = 12u;
const SHADOW_DETAILED = 0x4000u;

// The rows of errors that `cull/visibility/detail.wgsl` describes.
const SHADOW_ERROR_ROW_WORDS = 15u;
const SHADOW_OWN_ERROR_AT = 6u;
const SHADOW_COARSER_ERROR_AT = 13u;

// The error that a pair's clusters may have. A lamp's texel has no one width, so it takes them in full. The sun's is a
// power of two wide, so the product is exact and every shader chooses the same clusters.
fn shadow_error_allowed(tolerance: u32, texel: f32, key: u32) -> f32 {
    return select(0.0, bitcast<f32>(tolerance) * texel, key >= SHADOW_SUN_KEY);
}
