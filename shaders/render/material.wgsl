// Uses: render/globals.wgsl
//
// Samples a material's textures. Each is a layer of an array, and its `image` is its flags, that layer and its size.

// A bit for each of the textures below that some material of the bin has. The rest cost nothing.
override TEXTURES = 0u;
// Whether the driver's samplers cannot filter anisotropically.
override LACKS_ANISOTROPY = false;
// Whether they take gradients from the next pixels, so that nothing may be sampled after a discard.
override IGNORES_GRADIENTS = false;

const BASE_COLOR = 0u;
const EMISSIVE = 1u;
const NORMAL = 2u;
// Metallic and roughness, or specular and glossiness.
const FINISH = 3u;
const OCCLUSION = 4u;
const TRANSMISSION = 5u;

// Flags of a material, which share a word with those of its base colour's image.
const UNLIT = 1u;
const BLENDS = 2u;
const MASKED = 4u;
const HAS_MAPS = 8u;
// The vertex shader adds this one if the mesh has second UVs.
const HAS_SECOND_UVS = 16u;
// The base colour should be filtered so.
const ANISOTROPIC = 256u;

// Flags of a map: it takes the second UVs, it holds specular colour and glossiness, and it has only red and green.
const SECOND_UVS = 32u;
const GLOSSY = 64u;
const TWO_CHANNELS = 128u;

// Any texture but the base colour's.
struct Map {
    image: vec3u,
    strength: f32,
    // The columns of a matrix that UVs are multiplied by, and what is then added.
    turn: vec4f,
    offset: vec2f,
}

// Five in a row for each material that has any.
@group(0) @binding(7) var<storage, read> maps: array<Map>;

@group(1) @binding(0) var base_textures: texture_2d_array<f32>;
@group(1) @binding(1) var base_sampler: sampler;
@group(1) @binding(2) var emissive_textures: texture_2d_array<f32>;
@group(1) @binding(3) var emissive_sampler: sampler;
@group(1) @binding(4) var normal_textures: texture_2d_array<f32>;
@group(1) @binding(5) var normal_sampler: sampler;
@group(1) @binding(6) var finish_textures: texture_2d_array<f32>;
@group(1) @binding(7) var finish_sampler: sampler;
@group(1) @binding(8) var occlusion_textures: texture_2d_array<f32>;
@group(1) @binding(9) var occlusion_sampler: sampler;
@group(1) @binding(10) var transmission_textures: texture_2d_array<f32>;
@group(1) @binding(11) var transmission_sampler: sampler;

// Both sets of UVs at a pixel, and the steps to the next pixels, which the mip bias has scaled.
struct Coordinates {
    uv: vec4f,
    across: vec4f,
    down: vec4f,
    bias: f32,
}

fn coordinates(uv: vec4f, bias: f32) -> Coordinates {
    return Coordinates(uv, dpdx(uv) * exp2(bias), dpdy(uv) * exp2(bias), bias);
}

// A map at a pixel. A material that lacks it has a white texel and no strength.
struct Sampled {
    texel: vec4f,
    strength: f32,
    flags: u32,
    across: vec2f,
    down: vec2f,
}

fn is_bound(role: u32) -> bool {
    return ((TEXTURES >> role) & 1u) != 0u;
}

fn size_of(image: vec3u) -> vec2f {
    return vec2f(vec2u(image.z & 0xffffu, image.z >> 16u));
}

// What an anisotropic sampler does: the mean of several samples of a finer level, along the pixel's longer side.
fn base_texel_by_taps(image: vec3u, at: Coordinates) -> vec4f {
    const MOST_TAPS = 16.0;
    let sides = vec2f(length(at.across.xy * size_of(image)), length(at.down.xy * size_of(image)));
    let along = select(at.down.xy, at.across.xy, sides.x > sides.y);
    let longer = max(max(sides.x, sides.y), 1e-6);
    let most = select(1.0, MOST_TAPS, (image.x & ANISOTROPIC) != 0u);
    let taps = clamp(ceil(longer / max(min(sides.x, sides.y), 1.0) - 0.125), 1.0, most);
    var sum = vec4f();
    for (var tap = 0.5; tap < taps; tap += 1.0) {
        sum += textureSampleLevel(base_textures, base_sampler, at.uv.xy + along * (tap / taps - 0.5), image.y, log2(longer / taps));
    }
    return sum / taps;
}

fn base_texel(image: vec3u, at: Coordinates) -> vec4f {
    if !is_bound(BASE_COLOR) {
        return vec4f(1.0);
    }
    if LACKS_ANISOTROPY {
        return base_texel_by_taps(image, at);
    }
    return textureSampleBias(base_textures, base_sampler, at.uv.xy, image.y, at.bias);
}

// Two even numbers from 0 to 1, by the 2D hash of Jarzynski and Olano, "Hash functions for GPU rendering", 2020.
fn scattered(cell: vec2i) -> vec2f {
    var v = bitcast<vec2u>(cell) * 1664525u + 1013904223u;
    for (var i = 0; i < 2; i++) {
        v.x += v.y * 1664525u;
        v.y += v.x * 1664525u;
        v ^= v >> vec2u(16u);
    }
    return vec2f(v >> vec2u(8u)) / 16777216.0;
}

// The alpha that a mask is tested by. Mipmaps average thin wires to below any threshold, so each cell of about a
// pixel takes one point of the finest level instead, which keeps coverage whatever the threshold. The cells are fixed
// in the texture, so they do not crawl.
fn masked_alpha(image: vec3u, at: Coordinates, filtered: f32) -> f32 {
    let size = size_of(image);
    let footprint = max(abs(at.across.xy), abs(at.down.xy)) * size;
    if !is_bound(BASE_COLOR) || filtered == 0.0 || filtered == 1.0 || all(footprint <= vec2f(1.0)) {
        return filtered;
    }
    let level = round(log2(max(footprint, vec2f(1.0))));
    let cell_size = exp2(level) / size;
    let cell = floor(at.uv.xy / cell_size);
    let uv = select(at.uv.xy, (cell + scattered(vec2i(cell))) * cell_size, level > vec2f());
    return textureSampleLevel(base_textures, base_sampler, uv, image.y, 0.0).a;
}

// `flags` are the material's, and `first` is where its maps start.
fn sample_map(textures: texture_2d_array<f32>, by: sampler, role: u32, flags: u32, first: u32, at: Coordinates) -> Sampled {
    if (flags & HAS_MAPS) == 0u {
        return Sampled(vec4f(1.0), 0.0, 0u, vec2f(), vec2f());
    }
    let map = maps[first + role - 1u];
    let turn = mat2x2f(map.turn.xy, map.turn.zw);
    let is_second = (map.image.x & SECOND_UVS) != 0u;
    let uv = turn * select(at.uv.xy, at.uv.zw, is_second) + map.offset;
    // Where the mesh lacks the map's UVs, a step of the whole texture gives its mean.
    let is_lacking = is_second && (flags & HAS_SECOND_UVS) == 0u;
    let across = select(turn * select(at.across.xy, at.across.zw, is_second), vec2f(1.0), is_lacking);
    let down = select(turn * select(at.down.xy, at.down.zw, is_second), vec2f(1.0), is_lacking);
    return Sampled(textureSampleGrad(textures, by, uv, map.image.y, across, down), map.strength, map.image.x, across, down);
}

// A material's transmission at a pixel. `finish` is as in its row.
fn transmission_at(flags: u32, finish: vec4u, at: Coordinates) -> f32 {
    let root = unpack4x8unorm(finish.z).a;
    if !is_bound(TRANSMISSION) {
        return root * root;
    }
    let map = sample_map(transmission_textures, transmission_sampler, TRANSMISSION, flags, finish.w, at);
    return mix(root * root, map.texel.r, map.strength);
}

// The share of a pixel that glass is taken to cover where it is not lit: in a flat picture, or in a shadow.
fn cover_of_glass(flags: u32, finish: vec4u, at: Coordinates) -> f32 {
    // What clear glass keeps, so that it can still be seen.
    const LEAST = 0.25;
    var metallic = bitcast<f32>(finish.x);
    if is_bound(FINISH) {
        let map = sample_map(finish_textures, finish_sampler, FINISH, flags, finish.w, at);
        metallic *= mix(1.0, map.texel.b, map.strength);
    }
    return mix(1.0, LEAST, transmission_at(flags, finish, at) * (1.0 - metallic));
}

// Bends the front's normal by a normal map. The tangent is the way that U grows along the surface, from the
// steps to the next pixels, so meshes store none.
fn bent(normal: vec3f, map: Sampled, across: vec3f, down: vec3f) -> vec3f {
    let winding = sign(map.across.x * map.down.y - map.down.x * map.across.y);
    let along_u = (across * map.down.y - down * map.across.y) * winding;
    // V points down the picture, and the map's green points up.
    let against_v = (across * map.down.x - down * map.across.x) * winding;
    let tangent = unit_or(along_u - normal * dot(normal, along_u), vec3f());
    let square = cross(normal, tangent);
    let bitangent = square * sign(dot(square, against_v));
    var stored = map.texel.xyz * 2.0 - 1.0;
    stored.z = select(stored.z, sqrt(saturate(1.0 - dot(stored.xy, stored.xy))), (map.flags & TWO_CHANNELS) != 0u);
    return unit_or((tangent * stored.x + bitangent * stored.y) * map.strength + normal * stored.z, normal);
}
