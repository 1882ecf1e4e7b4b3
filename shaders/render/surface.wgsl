// Uses: render/globals.wgsl, render/brdf.wgsl, render/lamps.wgsl, render/material.wgsl, render/vertex.wgsl
//
// The main pass's pixels. What discards has entry points of its own, since that costs early depth tests.

override SHADOWS = false;
// Whether any material of the scene is unlit.
override HAS_UNLIT = true;
// Whether a surface shows how many lamps are listed for it.
override COUNTS_LAMPS = false;
// How far above its cutoff a mask's alpha must be to write depth alone. The colour pass then keeps all that a prepass
// did, however the two round.
override MASK_MARGIN = 0.0;

// How much of its alpha a fully transmissive surface keeps, so that clear glass can still be seen.
const GLASS_ALPHA = 0.25;

@group(0) @binding(6) var shadow_map: texture_depth_2d;
@group(0) @binding(7) var shadow_sampler: sampler_comparison;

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

fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    if !SHADOWS {
        return 1.0;
    }
    // Stepping off the surface keeps it from shadowing itself.
    let lifted = position + (normal * 1.5 + globals.toward_sun) * globals.shadow_texel;
    let at = (globals.shadow_from_eye * vec4f(lifted, 1.0)).xyz;
    let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy * vec2f(0.5, -0.5) + 0.5, at.z);
    let beyond = saturate(max(abs(at.x), abs(at.y)) * 10.0 - 9.0);
    return max(lit, select(beyond, 1.0, at.z < 0.0));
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
    let face = cross(across, down);
    let unbent = unit_or(select(faceForward(face, -toward_eye, face), in.normal * side, any(in.normal != vec3f())), toward_eye);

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
    var color = emissive + from_sky(brdf) * open + from_direction(brdf, globals.toward_sun) * globals.sun_color * sunlight(in.from_eye, unbent);
    if COUNTS_LAMPS {
        return heat(lamps_for(in.position.xy).count) * (0.4 + 0.6 * brdf.facing_eye);
    }
    if LAMPS {
        color += from_lamps(brdf, slopes.lit_point, lamps_for(in.position.xy));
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
@fragment
fn see_through(in: Full, @builtin(front_facing) front: bool) -> Pixel {
    let at = coordinates(in);
    let base = masked_albedo(in, at);
    let around = slopes(in);
    if base.a < in.emissive_and_cutoff.a || (!front && (in.image.x & DOUBLE_SIDED) == 0u) || is_clipped(in) {
        discard;
    }
    let color = shade(in, at, around, front, base.rgb);
    var alpha = base.a;
    if is_bound(TRANSMISSION) {
        // Only blended surfaces have this map, so it is in the atlas of data, as normals are.
        let map = sample_map(normal_textures, normal_sampler, TRANSMISSION, in.image.x, in.finish.w, at);
        alpha *= 1.0 - (1.0 - GLASS_ALPHA) * map.strength * map.texel.r;
    }
    return pixel(color, select(1.0, alpha, (in.image.x & BLENDS) != 0u), in.id);
}

@fragment
fn cut_out_depth(in: Full) {
    if masked_albedo(in, coordinates(in)).a < in.emissive_and_cutoff.a + MASK_MARGIN || is_clipped(in) {
        discard;
    }
}
