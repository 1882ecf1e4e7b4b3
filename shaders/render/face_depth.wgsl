// Copies the depth that the faces left, so that lines can read it while they are drawn into the same depth.

// It has one sample, or several.
@group(0) @binding(0) var depth: texture_2d<f32>;
@group(0) @binding(0) var samples: texture_multisampled_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
}

// One triangle over the whole viewport.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    return Corner(vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0));
}

@fragment
fn copy_depth(in: Corner) -> @location(0) vec4u {
    return bitcast<vec4u>(textureLoad(depth, vec2u(in.position.xy), 0));
}

@fragment
fn copy_first_sample(in: Corner) -> @location(0) vec4u {
    return bitcast<vec4u>(textureLoad(samples, vec2u(in.position.xy), 0));
}
