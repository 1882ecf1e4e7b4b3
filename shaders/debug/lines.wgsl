// Uses: debug/color.wgsl

struct Sight {
    clip_from_eye: mat4x4f,
    eye: vec3f,
    is_linear: u32,
}

@group(0) @binding(0) var<uniform> sight: Sight;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
}

// Lines are drawn this share of the way from the eye, so that one on a surface wins the depth test.
const PULL: f32 = 0.998;

@vertex
fn vertex(@location(0) position: vec3f, @location(1) color: vec4f) -> Point {
    let is_perspective = any(transpose(sight.clip_from_eye)[3].xyz != vec3f(0.0));
    let from_eye = (position - sight.eye) * select(1.0, PULL, is_perspective);
    return Point(sight.clip_from_eye * vec4f(from_eye, 1.0), vec4f(for_target(color.rgb, sight.is_linear), color.a));
}

@fragment
fn fragment(end: Point) -> @location(0) vec4f {
    return end.color;
}
