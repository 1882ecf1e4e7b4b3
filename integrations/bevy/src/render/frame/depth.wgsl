// Draws the occluders' depth. It follows `Culler::INSTANCE_WGSL` and `Culler::stream_wgsl`, which declare `Instance` and `stream_vertex`.

var<immediate> clip_from_world: mat4x4f;

@group(0) @binding(0) var<storage> instances: array<Instance>;
@group(0) @binding(1) var<storage> positions: array<array<f32, 3>>;

// The same products as in Bevy's vertex shader, in the same order, so that a triangle covers the same samples in both.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> @builtin(position) vec4f {
    let found = stream_vertex(index, copy);
    let instance = instances[found.instance];
    let position = positions[found.vertex];
    let world_from_local = transpose(mat4x4f(instance.row_x, instance.row_y, instance.row_z, vec4f(0.0, 0.0, 0.0, 1.0)));
    let world = world_from_local * vec4f(position[0], position[1], position[2], 1.0);
    return select(clip_from_world * vec4f(world.xyz, 1.0), vec4f(2.0, 2.0, 2.0, 1.0), found.is_padding);
}
