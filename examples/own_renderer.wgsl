// The host's own shader. Only `id` comes from Occlux.

@group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;
@group(0) @binding(1) var<storage> world_from_local: array<mat4x4f>;

struct Vertex {
    @builtin(position) @invariant clip: vec4f,
    @location(0) @interpolate(flat) color: vec3f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) id: u32) -> Vertex {
    let clip: vec4f = clip_from_world * (world_from_local[id] * vec4f(position, 1.0));
    return Vertex(clip, unpack4x8unorm((id + 1u) * 0x9e3779b9u).rgb);
}

@fragment
fn fragment(in: Vertex) -> @location(0) vec4f {
    return vec4f(in.color, 1.0);
}
