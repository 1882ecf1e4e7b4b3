// Uses: render/globals.wgsl, render/brdf.wgsl, render/lamps.wgsl, render/material.wgsl, render/vertex.wgsl
//
// The main pass's pixels. What discards has entry points of its own, since that costs early depth tests.

override SUN_SHADOWS = false;
// Whether any material of the scene is unlit.
override HAS_UNLIT = true;
// Whether a surface shows how many lamps are listed for it.
override COUNTS_LAMPS = false;
// How far above its cutoff a mask's alpha must be to write depth alone. The colour pass then keeps all that a prepass
// did, however the two round.
override MASK_MARGIN = 0.0;

// How much of its alpha a fully transmissive surface keeps, so that clear glass can still be seen.
const GLASS_ALPHA = 0.25;

struct Pixel {
    @location(0) color: vec4f,
    @location(1) id: vec4u,
}

fn pixel(color: vec3f, alpha: f32, id: vec2u) -> Pixel {
    return Pixel(vec4f(for_target(color), alpha), (id.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu));
}

fn coordinates(in: Full) -> Coordinates {
    return Coordinates(in.uv, dpdx(in.uv), dpdy(in.uv));
}

// The colour and alpha of a surface that may have an alpha mask.
fn masked_albedo(in: Full, at: Coordinates) -> vec4f {
    let texel = base_texel(in.image, at);
    var alpha = select(texel.a, 1.0, FLAT);
    if (in.image.x & MASKED) != 0u {
        alpha = masked_alpha(in.image, at, texel.a);
    }
    return in.color * vec4f(select(texel.rgb, vec3f(1.0), FLAT), alpha);
}

// `face` is the normal of the triangle.
fn from_sun(b: Brdf, point: vec3f, face: vec3f) -> vec3f {
    var share = 1.0;
    if SUN_SHADOWS && dot(b.normal, globals.toward_sun) > 0.0 {
        share = shadow_of_sun(point + globals.shadow_eye, face, globals.unrequested_light);
    }
    return from_direction(b, globals.toward_sun) * globals.sun_color * share;
}

// What shading needs from the next pixels. It is taken before any is discarded.
struct Slopes {
    across: vec3f,
    down: vec3f,
    lit_point: vec3f,
}

fn slopes(in: Full) -> Slopes {
    return Slopes(dpdx(in.from_eye), dpdy(in.from_eye), lit_point(in.from_eye, in.position.w));
}

fn shade(in: Full, at: Coordinates, slopes: Slopes, front: bool, base: vec3f) -> vec3f {
    let across = slopes.across;
    let down = slopes.down;
    let flags = in.image.x;
    if FLAT || (HAS_UNLIT && (flags & UNLIT) != 0u) {
        return base;
    }
    let toward_eye = -unit_or(select(in.from_eye, globals.parallel, any(globals.parallel != vec3f())), vec3f(0.0, 0.0, 1.0));
    let side = select(-1.0, 1.0, front);
    let either_way = cross(across, down);
    let forward = faceForward(either_way, -toward_eye, either_way);
    let unbent = unit_or(select(forward, in.normal * side, any(in.normal != vec3f())), toward_eye);

    var normal = unbent;
    var metallic = bitcast<f32>(in.finish.x);
    var roughness = bitcast<f32>(in.finish.y);
    var specular = unpack4x8unorm(in.finish.z).rgb;
    specular *= specular;
    var emissive = in.emissive_and_cutoff.rgb;
    var open = 1.0;
    if is_bound(NORMAL) {
        let map = sample_map(normal_textures, normal_sampler, NORMAL, flags, in.finish.w, at);
        normal = bent(unbent * side, map, across, down) * side;
    }
    if is_bound(FINISH) {
        let map = sample_map(finish_textures, finish_sampler, FINISH, flags, in.finish.w, at);
        let texel = mix(vec4f(1.0), map.texel, map.strength);
        if (map.flags & GLOSSY) != 0u {
            // The colour is sRGB, but is stored as data because its alpha is no coverage.
            specular *= select(pow((texel.rgb + 0.055) / 1.055, vec3f(2.4)), texel.rgb / 12.92, texel.rgb <= vec3f(0.04045));
            roughness = 1.0 - (1.0 - roughness) * texel.a;
        } else {
            roughness *= texel.g;
            metallic *= texel.b;
        }
    }
    if is_bound(OCCLUSION) {
        let map = sample_map(occlusion_textures, occlusion_sampler, OCCLUSION, flags, in.finish.w, at);
        open = mix(1.0, map.texel.r, map.strength);
    }
    if is_bound(EMISSIVE) {
        let map = sample_map(emissive_textures, emissive_sampler, EMISSIVE, flags, in.finish.w, at);
        emissive *= mix(vec3f(1.0), map.texel.rgb, map.strength);
    }

    let brdf = brdf_of(normal, toward_eye, base, specular, metallic, roughness);
    let face = select(unit_or(forward, unbent), unbent, LINES);
    var color = emissive + from_sky(brdf) * open + from_sun(brdf, in.from_eye, face);
    if COUNTS_LAMPS {
        return heat(lamps_for(in.position.xy).count) * (0.4 + 0.6 * brdf.facing_eye);
    }
    if LAMPS {
        color += from_lamps(brdf, slopes.lit_point, face, lamps_for(in.position.xy));
    }
    let hazy = mix(globals.horizon_color, color, exp(globals.haze * dot(in.from_eye, toward_eye)));
    return displayed(hazy);
}

@fragment
fn plain(in: Plain) -> @location(0) vec4f {
    return pixel(in.color, 1.0, vec2u()).color;
}

@fragment
fn named(in: Named) -> Pixel {
    return pixel(in.color, 1.0, in.id);
}

@fragment
fn solid(in: Full, @builtin(front_facing) front: bool) -> Pixel {
    let at = coordinates(in);
    return pixel(shade(in, at, slopes(in), front, in.color.rgb * base_texel(in.image, at).rgb), 1.0, in.id);
}

// With multisampling a pixel's centre may be off its triangle, and then anywhere in its plane. What is zero at every
// corner stays zero there, so a triangle that is wholly on one side is still judged rightly. The centroid would
// not do: llvmpipe takes it from the samples that pass the depth test, and those depend on the order of drawing.
fn is_clipped(in: Full) -> bool {
    let least = min(heights(in.from_eye, 0u), heights(in.from_eye, 3u));
    let is_wholly_clipped = any(in.kept == vec3f()) || any(in.kept_and_clipped.xyz == vec3f());
    return CLIPS && in.kept_and_clipped.w != 0.0 && (is_wholly_clipped || any(least < vec3f()));
}

// Sorted surfaces all share a pipeline, so one that is one-sided may have to cull its own back.
fn is_left_out(in: Full, front: bool) -> bool {
    return (!front && (in.image.x & DOUBLE_SIDED) == 0u) || is_clipped(in);
}

// The share of its alpha that a surface keeps under its transmission map.
fn opacity(flags: u32, maps: u32, at: Coordinates) -> f32 {
    if !is_bound(TRANSMISSION) {
        return 1.0;
    }
    // Only blended surfaces have this map, so it is in the atlas of data, as normals are.
    let map = sample_map(normal_textures, normal_sampler, TRANSMISSION, flags, maps, at);
    return 1.0 - (1.0 - GLASS_ALPHA) * map.strength * map.texel.r;
}

@fragment
fn see_through(in: Full, @builtin(front_facing) front: bool) -> Pixel {
    let at = coordinates(in);
    let base = masked_albedo(in, at);
    let around = slopes(in);
    if base.a < in.emissive_and_cutoff.a || is_left_out(in, front) {
        discard;
    }
    let color = shade(in, at, around, front, base.rgb);
    let alpha = base.a * opacity(in.image.x, in.finish.w, at);
    return pixel(color, select(1.0, alpha, (in.image.x & BLENDS) != 0u), in.id);
}

@fragment
fn cut_out_depth(in: Full) {
    if masked_albedo(in, coordinates(in)).a < in.emissive_and_cutoff.a + MASK_MARGIN || is_clipped(in) {
        discard;
    }
}
