struct Frame {
    clip_from_world: mat4x4f,
    eye: vec3f,
    growth: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var full_depth: texture_depth_2d;

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

// The farthest of 4x4 pixels. Depth is reversed.
@fragment
fn shrink(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
    var farthest = 1.0;
    for (var i = 0u; i < 16u; i++) {
        farthest = min(farthest, textureLoad(full_depth, vec2u(at.xy) * 4u + vec2u(i & 3u, i >> 2u), 0));
    }
    return farthest;
}

// Each axis is a unit direction and the half extent along it.
@vertex
fn box(
    @builtin(vertex_index) corner: u32,
    @location(0) center: vec4f,
    @location(1) x: vec4f,
    @location(2) y: vec4f,
    @location(3) z: vec4f,
) -> @builtin(position) vec4f {
    let side = vec3f(vec3u(corner, corner >> 1u, corner >> 2u) & vec3u(1u)) * 2.0 - 1.0;
    let axes = mat3x3f(x.xyz, y.xyz, z.xyz);
    let tight = center.xyz + axes * (side * vec3f(x.w, y.w, z.w));
    return frame.clip_from_world * vec4f(tight + axes * side * distance(tight, frame.eye) * frame.growth, 1.0);
}
