// Uses: cull/frame.wgsl, cull/scene/tables.wgsl

// Where a box falls in the frustum and on the screen. Every comparison is written so that NaN, like
// rounding, leads to drawing.

// Covers the width of lines and points, samples anywhere in a pixel, and a proxy's edge rounding
// the other way from its wall's.
const MARGIN_PIXELS = 1.0;
// Covers the division by `w` and the interpolation of depth across a triangle.
const DEPTH_MARGIN = 1e-6;
// A nearness that nothing can hide.
const NEAREST = 2.0;

// An oriented box, measured from the eye.
struct Box {
    center: vec3f,
    axes: mat3x3f,
    // How far a point of it may be off along any axis: by rounding, here or in the host's shader, or by a margin.
    error: f32,
}

struct ClipBox {
    center: vec4f,
    x: vec4f,
    y: vec4f,
    z: vec4f,
    error: vec4f,
}

struct Footprint {
    // Left, top, right and bottom, in pixels: with the margin and within the viewport, and without.
    rect: vec4f,
    exact: vec4f,
    // Nothing in the box is drawn nearer than this.
    nearness: f32,
    // How much of that is because a line may be lifted off the face that it lies on.
    lift: f32,
}

fn sum3(v: vec3f) -> f32 {
    return v.x + v.y + v.z;
}

// A box of an instance's own space, with these half axes.
fn box_of(instance: Instance, center: vec3f, axes: mat3x3f) -> Box {
    let turn = transpose(mat3x3f(instance.row_x.xyz, instance.row_y.xyz, instance.row_z.xyz));
    let reach = abs(center) + abs(axes[0]) + abs(axes[1]) + abs(axes[2]);
    let magnitude = dot(abs(instance.row_x) + abs(instance.row_y) + abs(instance.row_z), vec4f(reach, 1.0));
    return Box(
        from_eye(instance.row_x, instance.row_y, instance.row_z, frame.eye, center),
        turn * axes,
        ROUNDING * (magnitude + sum3(abs(frame.eye))),
    );
}

// A bound on how much a matrix lengthens any vector. It is exact if the columns are square to each other.
fn most_stretch(m: mat3x3f) -> f32 {
    let gram = transpose(m) * m;
    let sums = abs(gram[0]) + abs(gram[1]) + abs(gram[2]);
    return sqrt(max(sums.x, max(sums.y, sums.z)));
}

fn upright(half: vec3f) -> mat3x3f {
    return mat3x3f(half.x, 0.0, 0.0, 0.0, half.y, 0.0, 0.0, 0.0, half.z);
}

fn to_clip(m: mat4x4f, box: Box) -> ClipBox {
    let turn = mat3x4f(m[0], m[1], m[2]);
    let error = frame.clip_slope * box.error + abs(m[3]) * ROUNDING;
    return ClipBox(turn * box.center + m[3], turn * box.axes[0], turn * box.axes[1], turn * box.axes[2], error);
}

// Distances inside the left, right, bottom and top planes, each moved out by the margin.
fn sides(p: vec4f) -> vec4f {
    let widen = 1.0 + 2.0 * MARGIN_PIXELS / vec2f(frame.size);
    return p.w * widen.xxyy + vec4f(p.x, -p.x, p.y, -p.y);
}

// Distances inside the near and far planes.
fn ends(p: vec4f) -> vec2f {
    return vec2f(p.z, p.w - p.z);
}

const OUTSIDE = 0u;
const CROSSING = 1u;
const INSIDE = 2u;

fn against_frustum(b: ClipBox) -> u32 {
    let side = sides(b.center);
    let side_reach = abs(sides(b.x)) + abs(sides(b.y)) + abs(sides(b.z)) + b.error.xxyy + b.error.w;
    let end = ends(b.center);
    let end_reach = abs(ends(b.x)) + abs(ends(b.y)) + abs(ends(b.z)) + b.error.z + vec2f(0.0, b.error.w);
    let is_clamped = frame.clamps_depth != 0u;
    if any(side < -side_reach) || (any(end < -end_reach) & !is_clamped) {
        return OUTSIDE;
    }
    return select(CROSSING, INSIDE, all(side >= side_reach) && (all(end >= end_reach) | is_clamped));
}

fn min4(v: vec4f) -> f32 {
    return min(min(v.x, v.y), min(v.z, v.w));
}

fn max4(v: vec4f) -> f32 {
    return max(max(v.x, v.y), max(v.z, v.w));
}

// One clip coordinate at the four corners round the middle of the box's z axis.
fn face(b: ClipBox, axis: u32) -> vec4f {
    return b.center[axis] + b.x[axis] * vec4f(-1.0, 1.0, -1.0, 1.0) + b.y[axis] * vec4f(-1.0, -1.0, 1.0, 1.0);
}

// The nearness of the far plane.
fn far_nearness() -> f32 {
    return min(frame.depth_sign, 0.0);
}

fn footprint(b: ClipBox, has_lines: bool) -> Footprint {
    let size = vec2f(frame.size);
    let least_w = b.center.w - abs(b.x.w) - abs(b.y.w) - abs(b.z.w) - b.error.w;
    if !(least_w > 0.0) {
        // The box reaches the eye's plane, where its corners no longer bound its picture.
        return Footprint(vec4f(0.0, 0.0, size), vec4f(0.0, 0.0, size), NEAREST, select(0.0, NEAREST, has_lines));
    }
    let w0 = 1.0 / (face(b, 3u) - b.z.w);
    let w1 = 1.0 / (face(b, 3u) + b.z.w);
    let x0 = (face(b, 0u) - b.z.x) * w0;
    let x1 = (face(b, 0u) + b.z.x) * w1;
    let y0 = (face(b, 1u) - b.z.y) * w0;
    let y1 = (face(b, 1u) + b.z.y) * w1;
    let z0 = (face(b, 2u) - b.z.z) * w0 * frame.depth_sign;
    let z1 = (face(b, 2u) + b.z.z) * w1 * frame.depth_sign;

    let nearest = max4(max(z0, z1));
    let error = (b.error.xyz + vec3f(1.0, 1.0, abs(nearest)) * b.error.w) / least_w;
    let low = vec2f(min4(min(x0, x1)), -max4(max(y0, y1))) - error.xy;
    let high = vec2f(max4(max(x0, x1)), -min4(min(y0, y1))) + error.xy;
    let exact = (vec4f(low, high) * 0.5 + 0.5) * size.xyxy;
    let lift = select(0.0, frame.line_lift / least_w, has_lines);
    let nearness = nearest + lift + error.z + abs(nearest) * DEPTH_MARGIN + frame.depth_step;
    // Clamping brings what is beyond the far plane up to it.
    return Footprint(widened(exact, MARGIN_PIXELS), exact, select(nearness, max(nearness, far_nearness()), frame.clamps_depth != 0u), lift);
}

fn widened(rect: vec4f, pixels: f32) -> vec4f {
    return clamp(rect + vec4f(-1.0, -1.0, 1.0, 1.0) * pixels, vec4f(0.0), vec2f(frame.size).xyxy);
}

// The first and last column and row that a footprint can touch. Triangles touch only the pixels whose samples they
// cover, which with one sample may be none: the last is then before the first.
fn pixels_under(f: Footprint, samples_only: bool) -> vec4u {
    let from_edge_to_sample = select(0.0, 0.5, frame.samples == 1u);
    return min(vec4u(select(f.rect, widened(f.exact, SNAP_PIXELS - from_edge_to_sample), samples_only)), frame.size.xyxy - 1u);
}

fn area(rect: vec4f) -> f32 {
    return (rect.z - rect.x) * (rect.w - rect.y);
}

fn rects_are_apart(a: vec4f, b: vec4f) -> bool {
    return any(a.xy > b.zw) || any(b.xy > a.zw);
}

fn against_last_frustum(box: Box) -> u32 {
    return against_frustum(to_clip(frame.old_clip_from_eye, box));
}

// Where a box is against the first `count` planes. OUTSIDE is wholly clipped.
fn against_planes(box: Box, count: u32) -> u32 {
    var side = INSIDE;
    for (var i = 0u; i < at_run_time(count); i++) {
        let plane = frame.planes[i];
        let height = dot(plane, vec4f(box.center, 1.0));
        let reach = sum3(abs(plane.xyz * box.axes)) + 4.0 * box.error + ROUNDING * abs(plane.w);
        side = min(side, select(select(CROSSING, INSIDE, height > reach), OUTSIDE, height < -reach));
    }
    return side;
}

// The box round one part of an instance. Bounds that the instance has of its own stand in for the part's.
fn box_of_part(instance: Instance, part: u32) -> Box {
    let bounds = bounds_of(instance.flags_and_bounds, part);
    return box_of(instance, parts[bounds].center, upright(parts[bounds].half_extents));
}
