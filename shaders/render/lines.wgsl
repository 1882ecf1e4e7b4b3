// Shortens a line to the part that is on or near the screen.
//
// llvmpipe leaves a line unclipped if both its ends are beyond the near plane. An end that is close to the plane of
// the eye then lies tens of thousands of pixels off screen, the fixed-point edge equations overflow, and blocks of
// pixels are drawn where the line never goes. A scene in millimetres meets that often.

// Lines are clipped at this many times the distance from the middle of the screen to its edge.
const GUARD_BAND = 2.0;

fn inside_guard_band(clip: vec4f) -> vec4f {
    return GUARD_BAND * clip.w + vec4f(clip.x, -clip.x, clip.y, -clip.y);
}

// The shares of the way from `start` to `end` at which a line enters the band and leaves it, as in Liang and Barsky's
// clipping. If the line misses the band, the first is above the second.
fn span_in_guard_band(start: vec4f, end: vec4f) -> vec2f {
    let at_start = inside_guard_band(start);
    let at_end = inside_guard_band(end);
    if any(max(at_start, at_end) < vec4f()) {
        return vec2f(1.0, 0.0);
    }
    let crossings = at_start / select(at_start - at_end, vec4f(1.0), at_start == at_end);
    let enters = select(vec4f(0.0), crossings, at_start < vec4f());
    let leaves = select(vec4f(1.0), crossings, at_end < vec4f());
    return vec2f(max(max(enters.x, enters.y), max(enters.z, enters.w)), min(min(leaves.x, leaves.y), min(leaves.z, leaves.w)));
}
