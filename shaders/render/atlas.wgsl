// The *atlas* holds textures of any size and sampler side by side, so that one draw can use them all.
// They are wrapped and filtered here, since a sampler would reach into their neighbours.
//
// An `image` is a texture's flags, layer, origin and size. With no texture the size is 0.

// Flags of an image. Each wrap has two, for U and for V.
const MAGNIFY_NEAREST = 4u;
const MINIFY_NEAREST = 8u;
const CLAMP_U = 16u;
const CLAMP_V = 32u;
const MIRROR_U = 64u;
const MIRROR_V = 128u;

// An image has the levels that keep its shorter side a texel wide, counting that as at least this share of the longer.
const THINNEST = 16u;

// One mip level of a texture in the atlas.
struct Patch {
    flags: u32,
    layer: u32,
    level: u32,
    origin: vec2f,
    size: vec2f,
}

fn halves_of(word: u32) -> vec2u {
    return vec2u(word & 0xffffu, word >> 16u);
}

fn atlas_texel(atlas: texture_2d_array<f32>, p: Patch, texel: vec2f) -> vec4f {
    let periods = floor((texel + 0.5) / p.size);
    let repeated = texel - periods * p.size;
    let is_turned = ((vec2u(p.flags) & vec2u(MIRROR_U, MIRROR_V)) != vec2u()) & (fract(periods * 0.5) > vec2f(0.25));
    let wrapped = select(select(repeated, p.size - 1.0 - repeated, is_turned), texel, (vec2u(p.flags) & vec2u(CLAMP_U, CLAMP_V)) != vec2u());
    // naga hands the level to GLSL as it is, and GLSL takes only a signed one.
    return textureLoad(atlas, vec2u(p.origin + clamp(wrapped, vec2f(), p.size - 1.0)), p.layer, i32(p.level));
}

fn atlas_level(atlas: texture_2d_array<f32>, image: vec4u, level: u32, uv: vec2f, nearest: bool) -> vec4f {
    let size = max(halves_of(image.w) >> vec2u(level), vec2u(1u));
    let p = Patch(image.x, image.y, level, vec2f(halves_of(image.z) >> vec2u(level)), vec2f(size));
    let at = select(uv * p.size - 0.5, floor(uv * p.size), nearest);
    let low = floor(at);
    let upper = mix(atlas_texel(atlas, p, low), atlas_texel(atlas, p, low + vec2f(1.0, 0.0)), at.x - low.x);
    let lower = mix(atlas_texel(atlas, p, low + vec2f(0.0, 1.0)), atlas_texel(atlas, p, low + 1.0), at.x - low.x);
    return mix(upper, lower, at.y - low.y);
}

// `across` and `down` are the steps in UV to the next pixels.
fn atlas_sample(atlas: texture_2d_array<f32>, image: vec4u, uv: vec2f, across: vec2f, down: vec2f) -> vec4f {
    if image.w == 0u {
        return vec4f(1.0);
    }
    let size = halves_of(image.w);
    let texels = max(length(across * vec2f(size)), length(down * vec2f(size)));
    let nearest = (image.x & select(MAGNIFY_NEAREST, MINIFY_NEAREST, texels > 1.0)) != 0u;
    let coarsest = firstLeadingBit(max(min(size.x, size.y), max(size.x, size.y) / THINNEST));
    var level = min(log2(max(texels, 1.0)), f32(coarsest));
    level = select(level, round(level), nearest);
    let fine = atlas_level(atlas, image, u32(level), uv, nearest);
    if fract(level) == 0.0 {
        return fine;
    }
    return mix(fine, atlas_level(atlas, image, u32(level) + 1u, uv, nearest), fract(level));
}
