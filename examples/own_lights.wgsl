// The host's own shader. It follows `Culler::INSTANCE_WGSL`, `Culler::stream_wgsl` and `Culler::lights_wgsl`, which
// declares `lights_at` and `light_in`.

@group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;
@group(0) @binding(1) var<storage> instances: array<Instance>;
@group(0) @binding(2) var<storage> positions: array<array<f32, 3>>;
// Each lamp's position and range.
@group(0) @binding(3) var<storage> lamps: array<vec4f>;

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
    return Vertex(select(clip_from_world * vec4f(world, 1.0), vec4f(2.0, 2.0, 2.0, 1.0), found.is_padding), world);
}

@fragment
fn fragment(in: Vertex) -> @location(0) vec4f {
    var glow = 0.02;
    let list = lights_at(in.clip.xy);
    for (var nth = 0u; nth < list.count; nth++) {
        let lamp = lamps[light_in(list, nth).number];
        // A lamp adds exactly nothing beyond its range, so leaving it out changes no bit.
        glow += max(1.0 - distance(in.world, lamp.xyz) / lamp.w, 0.0);
    }
    return vec4f(glow * vec3f(1.0, 0.8, 0.5), 1.0);
}
