// Uses: render/globals.wgsl, render/lamps.wgsl
//
// Lifts a line toward the eye by just enough to be whole on a face that it lies on.
//
// A line's pixel has the depth of the nearest point of the line, and the face's has that of the pixel's middle, so the
// two differ by the face's slope. Other viewers push every face back by its slope, which would change what faces hide.
// Here the line finds that slope in the faces' depth, and moves instead.

// The bits of the depth that the faces left.
@group(0) @binding(15) var face_depth: texture_2d<u32>;

struct Lift {
    depth: f32,
    // How much that is of the most that culling allows for.
    share: f32,
}

fn face_nearness(pixel: vec2f) -> f32 {
    let within = clamp(pixel, globals.viewport.xy, globals.viewport.xy + globals.viewport.zw - 0.5);
    return bitcast<f32>(textureLoad(face_depth, vec2u(within), 0).x);
}

// The slope toward one side. A jump to another face is steep for one step only, so the lesser of two counts.
fn slope_toward(pixel: vec2f, step: vec2f) -> f32 {
    let next = face_nearness(pixel + step);
    return min(abs(next - face_nearness(pixel)), abs(face_nearness(pixel + 2.0 * step) - next));
}

fn slope_along(pixel: vec2f, axis: vec2f) -> f32 {
    return max(slope_toward(pixel, axis), slope_toward(pixel, -axis));
}

// `position` and `from_eye` are the fragment's.
fn lift_of(position: vec4f, from_eye: vec3f) -> Lift {
    // How many pixels may lie between a line and a sample that it covers.
    let pixels = select(0.75, 1.5, MULTISAMPLED);
    // What covers rounding on a face that has no slope, and the most that is left after rounding.
    const LEAST_SHARE = 1.0 / 128.0;
    const MOST_SHARE = 0.99;
    let slope = slope_along(position.xy, vec2f(1.0, 0.0)) + slope_along(position.xy, vec2f(0.0, 1.0));
    let most = max(globals.line_lift * inverse_w_at(from_eye), 1e-30);
    let share = min((pixels * slope + globals.depth_step) / most + LEAST_SHARE, MOST_SHARE);
    return Lift(saturate(nearness_of(nearness_of(position.z) + share * most)), share);
}

fn lifted_point(from_eye: vec3f, lift: Lift) -> vec3f {
    let reach = lift.share * globals.line_reach;
    return select(from_eye / (1.0 + reach), from_eye - globals.parallel * reach, is_orthographic());
}
