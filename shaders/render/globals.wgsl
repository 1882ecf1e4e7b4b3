// The camera, sun and sky that surfaces and the background share, and how light becomes a stored colour.

// Whether the target stores what it is given, so that the shader must encode sRGB.
override ENCODE_SRGB = false;
override TONE_MAPS = false;

struct Globals {
    clip_from_eye: mat4x4f,
    // Takes (x, y, 1, 0) on screen to the line of sight there.
    ray_from_ndc: mat4x4f,
    // The eye, from the one that the shadows were requested for.
    shadow_eye: vec3f,
    // How much light gets to a point that requested no shadow.
    unrequested_light: f32,
    eye: vec3f,
    time: f32,
    // The line of sight if the camera is orthographic, else zero.
    parallel: vec3f,
    far_depth: f32,
    toward_sun: vec3f,
    haze: f32,
    sun_color: vec3f,
    exposure: f32,
    // The sky as it is drawn.
    sky_color: vec3f,
    lamp_count: u32,
    horizon_color: vec3f,
    lamp_choice: u32,
    // The sky as it lights surfaces: from overhead, from the horizon and from below.
    surroundings: array<vec4f, 3>,
    // What those give a matte surface, as the terms of a quadratic in its normal's height.
    irradiance: array<vec4f, 3>,
    // The sky is brighter along this by its length, which tells walls apart in the shade.
    sun_side: vec3f,
    // Where in the pyramid the texels start that the sky is drawn in.
    sky_texels: u32,
    // Its corner and its size, in pixels.
    viewport: vec4f,
    // Measured from the eye. One that is not in use keeps everything.
    clip_planes: array<vec4f, 6>,
    // For motion vectors: this frame's projection and that of the view's last, both without jitter.
    steady_clip_from_eye: mat4x4f,
    last_clip_from_eye: mat4x4f,
    // It is measured from where the origin then was.
    last_eye: vec3f,
    last_time: f32,
    // How far the eye has come since.
    eye_step: vec3f,
    mip_bias: f32,
    // From the ground to the top of the sky.
    up: vec3f,
    // Two surfaces this close in depth may be stored as equal.
    depth_step: f32,
    // The most that a line is lifted toward the eye: in clip `z`, and as `Camera::line_reach` gives it.
    line_lift: f32,
    line_reach: f32,
}

@group(0) @binding(0) var<uniform> globals: Globals;

// Depth, or its negative, so that larger is nearer. It is its own inverse.
fn nearness_of(depth: f32) -> f32 {
    return select(-depth, depth, globals.far_depth == 0.0);
}

// What a fragment's `position.w` should hold. On DX12 naga leaves that as Direct3D gives it, which is the reciprocal.
fn inverse_w_at(from_eye: vec3f) -> f32 {
    return 1.0 / (globals.clip_from_eye * vec4f(from_eye, 1.0)).w;
}

fn is_orthographic() -> bool {
    return any(globals.parallel != vec3f());
}

fn sky_gradient(overhead: vec3f, horizon: vec3f, height: f32) -> vec3f {
    let low = 1.0 - saturate(height);
    return mix(overhead, horizon, low * low * low);
}

// Exposes light and maps it by the Khronos PBR Neutral curve, which keeps a base colour's hue under white light.
fn displayed(radiance: vec3f) -> vec3f {
    let exposed = clamp(radiance * globals.exposure, vec3f(), vec3f(65000.0));
    if !TONE_MAPS {
        return exposed;
    }
    const KNEE = 0.76;
    let darkest = min(min(exposed.r, exposed.g), min(exposed.b, 0.08));
    let color = exposed - (darkest - 6.25 * darkest * darkest);
    // Below the knee both peaks are the knee itself, and nothing changes.
    let peak = max(max(color.r, color.g), max(color.b, KNEE));
    let mapped = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(mapped), color * (mapped / peak), 1.0 / (0.15 * (peak - mapped) + 1.0));
}

fn for_target(linear: vec3f) -> vec3f {
    if !ENCODE_SRGB {
        return linear;
    }
    let c = saturate(linear);
    return select(1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, 12.92 * c, c < vec3f(0.0031308));
}

fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
    let largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return select(fallback, normalize(v / largest), largest > 0.0);
}
