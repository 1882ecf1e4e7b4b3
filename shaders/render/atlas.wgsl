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

// An image whose length is more than this many times its width is a *strip*. The texels of all its mip levels are
// folded, one after another, into rows of the atlas's finest level.
const THINNEST = 16u;

// One mip level of a texture, and where it is in the atlas.
struct AtlasLevel {
    flags: u32,
    layer: u32,
    // The atlas's own mip level.
    mip: u32,
    origin: vec2u,
    size: vec2f,
    // For a strip: the logarithm of the length of its folded rows, and the texels before this level. Else zeros.
    row_shift: u32,
    first_texel: u32,
}

fn halves_of(word: u32) -> vec2u {
    return vec2u(word & 0xffffu, word >> 16u);
}

fn atlas_texel(atlas: texture_2d_array<f32>, p: AtlasLevel, texel: vec2f) -> vec4f {
    let periods = floor((texel + 0.5) / p.size);
    let repeated = texel - periods * p.size;
    let is_turned = ((vec2u(p.flags) & vec2u(MIRROR_U, MIRROR_V)) != vec2u()) & (fract(periods * 0.5) > vec2f(0.25));
    let wrapped = select(select(repeated, p.size - 1.0 - repeated, is_turned), texel, (vec2u(p.flags) & vec2u(CLAMP_U, CLAMP_V)) != vec2u());
    let at = vec2u(clamp(wrapped, vec2f(), p.size - 1.0));
    let nth = p.first_texel + at.y * u32(p.size.x) + at.x;
    let folded = vec2u(nth & ((1u << p.row_shift) - 1u), nth >> p.row_shift);
    // naga hands the level to GLSL as it is, and GLSL takes only a signed one.
    return textureLoad(atlas, p.origin + select(at, folded, p.row_shift != 0u), p.layer, i32(p.mip));
}

fn level_size(image: vec4u, level: u32) -> vec2u {
    return max(halves_of(image.w) >> vec2u(level), vec2u(1u));
}

fn find_level(image: vec4u, level: u32) -> AtlasLevel {
    let whole = halves_of(image.w);
    let is_strip = max(whole.x, whole.y) / THINNEST > min(whole.x, whole.y);
    let mip = select(level, 0u, is_strip);
    var first_texel = 0u;
    for (var finer = mip; finer < level; finer++) {
        let size = level_size(image, finer);
        first_texel += size.x * size.y;
    }
    let row_shift = select(0u, firstLeadingBit(whole.x * whole.y) / 2u + 1u, is_strip);
    return AtlasLevel(image.x, image.y, mip, halves_of(image.z) >> vec2u(mip), vec2f(level_size(image, level)), row_shift, first_texel);
}

fn atlas_level(atlas: texture_2d_array<f32>, image: vec4u, level: u32, uv: vec2f, nearest: bool) -> vec4f {
    let p = find_level(image, level);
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
