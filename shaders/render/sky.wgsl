// Uses: render/globals.wgsl
//
// Fills what no surface has covered with a gradient from the horizon up.

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let ndc = vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0;
    return Corner(vec4f(ndc, globals.far_depth, 1.0), (globals.ray_from_ndc * vec4f(ndc, 1.0, 0.0)).xyz);
}

@fragment
fn sky(in: Corner) -> @location(0) vec4f {
    return vec4f(for_target(displayed(sky_gradient(globals.sky_color, globals.horizon_color, normalize(in.direction).y))), 1.0);
}
