// Copies a viewport of one layer of a depth texture to a plain texture. GL can read a layer only through a view of
// all the layers, and takes some arrays for cubes.

struct Source {
    origin: vec2u,
    layer: u32,
    // The width of the texture.
    width: u32,
}

@group(0) @binding(0) var<uniform> source: Source;
// Each entry point uses one of these three.
@group(0) @binding(1) var layers: texture_2d_array<f32>;
@group(0) @binding(1) var cube: texture_cube<f32>;
@group(0) @binding(1) var cubes: texture_cube_array<f32>;
@group(0) @binding(2) var nearest: sampler;

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

// The direction from a cube's middle to the centre of the texel that is copied to a pixel.
fn toward(pixel: vec2f) -> vec3f {
    let at = (pixel + vec2f(source.origin)) * 2.0 / f32(source.width) - 1.0;
    let side = select(1.0, -1.0, source.layer % 2u == 1u);
    switch source.layer % 6u / 2u {
        case 0u: { return vec3f(side, -at.y, -side * at.x); }
        case 1u: { return vec3f(at.x, side, side * at.y); }
        default: { return vec3f(side * at.x, -at.y, side); }
    }
}

@fragment
fn from_layers(@builtin(position) pixel: vec4f) -> @builtin(frag_depth) f32 {
    return textureLoad(layers, vec2u(pixel.xy) + source.origin, source.layer, 0).x;
}

@fragment
fn from_cube(@builtin(position) pixel: vec4f) -> @builtin(frag_depth) f32 {
    return textureSampleLevel(cube, nearest, toward(pixel.xy), 0.0).x;
}

@fragment
fn from_cubes(@builtin(position) pixel: vec4f) -> @builtin(frag_depth) f32 {
    return textureSampleLevel(cubes, nearest, toward(pixel.xy), source.layer / 6u, 0.0).x;
}
