// Samples a material's texture. Most are a whole layer of an array of their size. The *atlas* holds
// textures of any size and sampler side by side, so that one draw can use them all. Those are wrapped
// and filtered here, since a sampler would reach into their neighbours.

const NO_TEXTURES = 0u;
const FROM_ARRAY = 1u;
const FROM_ATLAS = 2u;
override TEXTURES = NO_TEXTURES;

// Flags of a material. Each wrap has two, for U and for V.
const UNLIT = 1u;
const DOUBLE_SIDED = 2u;
const MAGNIFY_NEAREST = 4u;
const MINIFY_NEAREST = 8u;
const CLAMP_U = 16u;
const CLAMP_V = 32u;
const MIRROR_U = 64u;
const MIRROR_V = 128u;

@group(1) @binding(0) var base_textures: texture_2d_array<f32>;
@group(1) @binding(1) var base_sampler: sampler;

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

fn atlas_texel(p: Patch, texel: vec2f) -> vec4f {
    let periods = floor((texel + 0.5) / p.size);
    let repeated = texel - periods * p.size;
    let is_turned = ((vec2u(p.flags) & vec2u(MIRROR_U, MIRROR_V)) != vec2u()) & (fract(periods * 0.5) > vec2f(0.25));
    let wrapped = select(select(repeated, p.size - 1.0 - repeated, is_turned), texel, (vec2u(p.flags) & vec2u(CLAMP_U, CLAMP_V)) != vec2u());
    return textureLoad(base_textures, vec2u(p.origin + clamp(wrapped, vec2f(), p.size - 1.0)), p.layer, p.level);
}

fn atlas_level(image: vec4u, level: u32, uv: vec2f, nearest: bool) -> vec4f {
    let size = max(halves_of(image.w) >> vec2u(level), vec2u(1u));
    let p = Patch(image.x, image.y, level, vec2f(halves_of(image.z) >> vec2u(level)), vec2f(size));
    let at = select(uv * p.size - 0.5, floor(uv * p.size), nearest);
    let low = floor(at);
    let upper = mix(atlas_texel(p, low), atlas_texel(p, low + vec2f(1.0, 0.0)), at.x - low.x);
    let lower = mix(atlas_texel(p, low + vec2f(0.0, 1.0)), atlas_texel(p, low + 1.0), at.x - low.x);
    return mix(upper, lower, at.y - low.y);
}

// `image` is the material's flags, and its texture's layer, origin and size. With no texture the size is 0.
fn base_texel(image: vec4u, uv: vec2f) -> vec4f {
    if TEXTURES == FROM_ARRAY {
        return textureSample(base_textures, base_sampler, uv, image.y);
    }
    let size = halves_of(image.w);
    let texels = max(length(dpdx(uv) * vec2f(size)), length(dpdy(uv) * vec2f(size)));
    if TEXTURES == NO_TEXTURES || image.w == 0u {
        return vec4f(1.0);
    }
    let nearest = (image.x & select(MAGNIFY_NEAREST, MINIFY_NEAREST, texels > 1.0)) != 0u;
    var level = min(log2(max(texels, 1.0)), f32(firstLeadingBit(size.x | size.y)));
    level = select(level, round(level), nearest);
    let fine = atlas_level(image, u32(level), uv, nearest);
    if fract(level) == 0.0 {
        return fine;
    }
    return mix(fine, atlas_level(image, u32(level) + 1u, uv, nearest), fract(level));
}
