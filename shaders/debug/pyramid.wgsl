// Uses: debug/color.wgsl

struct Level {
    // The picture's size in this level's texels.
    span: vec2f,
    size: vec2u,
    offset: u32,
    is_linear: u32,
}

@group(0) @binding(0) var<uniform> level: Level;
@group(0) @binding(1) var<storage, read> pyramid: array<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) share: vec2f,
}

// The ramp runs from the near plane to 2 to this power times as far.
const OCTAVES: f32 = 14.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let share = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(share.x * 2.0 - 1.0, 1.0 - share.y * 2.0, 0.0, 1.0), share);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let texel = min(vec2u(corner.share * level.span), level.size - 1u);
    let value = pyramid[level.offset + texel.y * level.size.x + texel.x];
    // Ordinary depth is stored negated. Either way this is about the near distance over the distance.
    let nearness = select(value, 1.0 + value, value < 0.0);
    let far = saturate(-log2(max(nearness, 1e-30)) / OCTAVES);
    let warm = mix(vec3f(1.0, 0.96, 0.75), vec3f(0.95, 0.45, 0.25), smoothstep(0.25, 0.55, far));
    let color = mix(warm, vec3f(0.2, 0.12, 0.5), smoothstep(0.5, 0.9, far));
    return vec4f(for_target(select(vec3f(0.0), color, nearness > 0.0), level.is_linear), 1.0);
}
