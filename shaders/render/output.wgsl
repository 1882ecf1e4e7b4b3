// Uses: render/globals.wgsl
//
// What the main pass writes. A target that the pass lacks drops its part.

// Whether it has a target of motion vectors, and one of normals.
override MOTION = false;
override NORMALS = false;

struct Pixel {
    @location(0) color: vec4f,
    @location(1) id: vec4u,
    @location(2) motion: vec4f,
    @location(3) normal: vec4f,
}

fn pixel(color: vec3f, alpha: f32, id: vec2u) -> Pixel {
    return Pixel(vec4f(for_target(color), alpha), (id.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu), vec4f(), vec4f());
}

// How far a point has come across and down the viewport. Each place is measured from the eye of its own frame, and has a
// `w` of 0 if it is a direction. What was behind the eye has come from far off screen.
fn motion_between(before: vec4f, now: vec4f) -> vec4f {
    let a = globals.last_clip_from_eye * before;
    let b = globals.steady_clip_from_eye * now;
    let step = (b.xy / max(b.w, 1e-20) - a.xy / max(a.w, 1e-20)) * vec2f(0.5, -0.5);
    return vec4f(clamp(step, vec2f(-2.0), vec2f(2.0)), 0.0, 0.0);
}
