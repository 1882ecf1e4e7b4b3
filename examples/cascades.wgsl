// The host's own shader. It follows `Culler::INSTANCE_WGSL` and `Culler::stream_wgsl`.

struct Matrices {
    clip_from_world: mat4x4f,
    cascades: array<mat4x4f, 4>,
}

@group(0) @binding(0) var<uniform> matrices: Matrices;
@group(0) @binding(1) var<storage> instances: array<Instance>;
@group(0) @binding(2) var<storage> positions: array<array<f32, 3>>;

struct Vertex {
    @builtin(position) @invariant clip: vec4f,
    @location(0) world: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance_index: u32) -> Vertex {
    let found = stream_vertex(vertex_index, instance_index);
    let instance = instances[found.instance];
    let position = positions[found.vertex];
    let world = vec4f(position[0], position[1], position[2], 1.0) * mat3x4f(instance.row_x, instance.row_y, instance.row_z);
    var clip = matrices.clip_from_world * vec4f(world, 1.0);
    // A caster that is before a cascade's near plane is flattened onto it.
    if IS_CASCADE {
        clip.z = min(clip.z, 1.0);
    }
    return Vertex(select(clip, vec4f(2.0, 2.0, 2.0, 1.0), found.is_padding), world);
}
