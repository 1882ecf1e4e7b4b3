// The fragment shader of the camera's pass. It follows `cascades.wgsl`.

@group(2) @binding(0) var maps: texture_depth_2d_array;
@group(2) @binding(1) var compare: sampler_comparison;

@fragment
fn fragment(in: Vertex) -> @location(0) vec4f {
    for (var cascade = 0u; cascade < 4u; cascade++) {
        let at = (matrices.cascades[cascade] * vec4f(in.world, 1.0)).xyz;
        if all(abs(at - vec3f(0.0, 0.0, 0.5)) < vec3f(0.99, 0.99, 0.49)) {
            let lit = textureSampleCompareLevel(maps, compare, at.xy * vec2f(0.5, -0.5) + 0.5, cascade, at.z + 0.005);
            return vec4f(vec3f(0.1 + 0.8 * lit), 1.0);
        }
    }
    return vec4f(0.9, 0.9, 0.9, 1.0);
}
