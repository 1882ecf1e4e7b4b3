// Uses: cull/visibility/project.wgsl

// The depths at which a box can lie under part of the screen. Its footprint alone would put all of
// a long wall as near as its nearest corner, and fill the screen with one that passes the eye.
//
// Projection keeps planes flat, so each face bounds nearness by a linear function of the pixel:
// from above where sight enters through it, and from below where sight leaves.

// Three faces, one in each component. A face's bound is `x * across + y * down + base`.
struct Faces {
    across: vec3f,
    down: vec3f,
    base: vec3f,
    is_entry: vec3<bool>,
}

struct Hull {
    front: Faces,
    back: Faces,
    nearness: f32,
    // What any face's bound may be passed by: the depth's step, and the lift of lines.
    slack: f32,
}

// Keeps a face that is seen edge on from dividing by zero.
const LEAST_TILT = 1e-12;

// A face's plane in clip space. It is moved until it holds the whole box and its rounding, so a normal that is
// wrong or zero only makes a looser bound.
fn face_plane(normal: vec3f, box: Box, clip_error: vec4f, most_depth: f32) -> vec4f {
    let m = frame.eye_from_clip;
    let magnitudes = mat4x4f(abs(m[0]), abs(m[1]), abs(m[2]), abs(m[3]));
    let touching = vec4f(-normal, dot(normal, box.center) + sum3(abs(normal * box.axes)));
    let plane = touching + vec4f(0.0, 0.0, 0.0, dot(abs(touching) * magnitudes, clip_error));
    let slack = 2.0 * ROUNDING * dot(abs(plane) * magnitudes, vec4f(1.0, 1.0, most_depth, 1.0));
    return plane * m + vec4f(0.0, 0.0, 0.0, slack + LEAST_TILT * most_depth);
}

// `normals` point out of the box.
fn faces(normals: mat3x3f, box: Box, clip_error: vec4f, most_depth: f32) -> Faces {
    let planes = mat3x4f(
        face_plane(normals[0], box, clip_error, most_depth),
        face_plane(normals[1], box, clip_error, most_depth),
        face_plane(normals[2], box, clip_error, most_depth),
    );
    // Inside, `p[0] * x + p[1] * y + p[2] * depth + p[3]` is not negative.
    let p = transpose(planes);
    let is_entry = p[2] * frame.depth_sign < vec3f(0.0);
    let scale = select(vec3f(-1.0), vec3f(1.0), is_entry) / max(abs(p[2]), vec3f(LEAST_TILT));
    let per_pixel = 2.0 / vec2f(frame.size);
    return Faces(p[0] * scale * per_pixel.x, -p[1] * scale * per_pixel.y, (p[3] - p[0] + p[1]) * scale, is_entry);
}

fn direction(v: vec3f) -> vec3f {
    return v / max(sum3(abs(v)), 1e-30);
}

fn hull(box: Box, clip: ClipBox, f: Footprint) -> Hull {
    let x = direction(box.axes[0]);
    let y = direction(box.axes[1]);
    let z = direction(box.axes[2]);
    var normals = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let most_depth = max(abs(f.nearness), -frame.depth_sign);
    var h: Hull;
    h.nearness = f.nearness;
    h.slack = frame.depth_step + f.lift;
    // A loop that no compiler can unroll keeps it from working on all six faces at once, in more registers.
    for (var side = 0u; side < at_run_time(2u); side++) {
        h.front = h.back;
        h.back = faces(normals, box, clip.error, most_depth);
        normals *= -1.0;
    }
    return h;
}

// The least and the greatest nearness that three faces allow in a rectangle of the screen.
fn allowed(f: Faces, middle: vec2f, half: vec2f) -> vec2f {
    let at_middle = f.across * middle.x + f.down * middle.y + f.base;
    let spread = abs(f.across) * half.x + abs(f.down) * half.y;
    let least = select(at_middle - spread, vec3f(NOTHING), f.is_entry);
    let most = select(vec3f(1e30), at_middle + spread, f.is_entry);
    return vec2f(max(least.x, max(least.y, least.z)), min(most.x, min(most.y, most.z)));
}

// Whether no point of the box in a rectangle is as near as `stored`.
fn is_hull_behind(h: Hull, rect: vec4f, stored: f32) -> bool {
    let middle = (rect.xy + rect.zw) * 0.5;
    let front = allowed(h.front, middle, rect.zw - middle);
    let back = allowed(h.back, middle, rect.zw - middle);
    let most = min(front.y, back.y);
    return stored > h.nearness || max(stored - h.slack, max(front.x, back.x)) > most + abs(most) * DEPTH_MARGIN;
}
