// The host's own shader. It follows `Culler::INSTANCE_WGSL` and `Culler::stream_wgsl`, which declare
// `Instance` and `stream_vertex`.

@group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;
@group(0) @binding(1) var<storage> instances: array<Instance>;
// An array of `vec3f` would have 16 bytes for each, and the mesh has 12.
@group(0) @binding(2) var<storage> positions: array<array<f32, 3>>;

struct Vertex {
    @builtin(position) @invariant clip: vec4f,
    @location(0) @interpolate(flat) color: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance_index: u32) -> Vertex {
    let found = stream_vertex(vertex_index, instance_index);
    let instance = instances[found.instance];
    let position = positions[found.vertex];
    let local = vec4f(position[0], position[1], position[2], 1.0);
    let world = local * mat3x4f(instance.row_x, instance.row_y, instance.row_z);
    // A box has 24 vertices, so each box gets a shade of the colour that is the draw's tag.
    let shade = 0.5 + f32(found.vertex / 24u % 8u) / 16.0;
    let clip = select(clip_from_world * vec4f(world, 1.0), vec4f(2.0, 2.0, 2.0, 1.0), found.is_padding);
    return Vertex(clip, unpack4x8unorm(found.tag).rgb * shade);
}

@fragment
fn fragment(in: Vertex) -> @location(0) vec4f {
    return vec4f(in.color, 1.0);
}
