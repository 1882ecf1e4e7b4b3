// The camera, sun and sky that surfaces and the background share.

// Whether the target stores what it is given, so that the shader must encode sRGB.
override ENCODE_SRGB = false;

struct Light {
    clip_from_eye: mat4x4f,
    eye_from_clip: mat4x4f,
    shadow_from_eye: mat4x4f,
    eye: vec3f,
    // The size of a shadow texel in the world, or 0 with no shadows.
    shadow_texel: f32,
    // The camera's direction if it is orthographic, else zero.
    parallel: vec3f,
    far_depth: f32,
    toward_sun: vec3f,
    haze: f32,
    sun_color: vec3f,
    sky_color: vec3f,
    horizon_color: vec3f,
    ground_color: vec3f,
    // Measured from the eye. One that is not in use keeps everything.
    clip_planes: array<vec4f, 6>,
}

@group(0) @binding(0) var<uniform> light: Light;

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
