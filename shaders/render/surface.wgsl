// Uses: render/globals.wgsl, render/brdf.wgsl, render/lamps.wgsl, render/material.wgsl, render/output.wgsl
// Uses: render/vertex.wgsl
//
// The main pass's pixels. What discards has entry points of its own, since that costs early depth tests.

override SUN_SHADOWS = false;
// Whether any material of the scene is unlit.
override HAS_UNLIT = true;
// Whether the shading is flat. A custom material is then unlit but not `FLAT`, so that its shader is given the same in every pass.
override ALL_UNLIT = false;
// Whether the material's own shader has a say in its surface.
override CUSTOM_SURFACE = false;
// Whether a surface shows how many lamps are listed for it.
override COUNTS_LAMPS = false;
// How far above its cutoff a mask's alpha must be to write depth alone. The colour pass then keeps all that a prepass
// did, however the two round.
override MASK_MARGIN = 0.0;

// How much of its alpha a fully transmissive surface keeps, so that clear glass can still be seen.
const GLASS_ALPHA = 0.25;

// A material at one pixel.
struct Surface {
    color: vec4f,
    normal: vec3f,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    specular: vec3f,
    // The share of the sky's light that gets to it.
    occlusion: f32,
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
    at: Coordinates,
    across: vec3f,
    down: vec3f,
    lit_point: vec3f,
}

fn slopes(in: Full) -> Slopes {
    return Slopes(coordinates(in.uv, globals.mip_bias), dpdx(in.from_eye), dpdy(in.from_eye), lit_point(in.from_eye, in.position.w));
}

// Which way a surface lies, before any normal map.
struct Facing {
    toward_eye: vec3f,
    // 1 for its front, and -1 for its back.
    side: f32,
    // The normals of its vertices, and of its triangle.
    unbent: vec3f,
    face: vec3f,
}

fn facing_of(in: Full, around: Slopes, front: bool) -> Facing {
    let toward_eye = -unit_or(select(in.from_eye, globals.parallel, any(globals.parallel != vec3f())), vec3f(0.0, 0.0, 1.0));
    let side = select(-1.0, 1.0, front);
    let either_way = cross(around.across, around.down);
    let forward = faceForward(either_way, -toward_eye, either_way);
    let unbent = unit_or(select(forward, in.normal * side, any(in.normal != vec3f())), toward_eye);
    return Facing(toward_eye, side, unbent, select(unit_or(forward, unbent), unbent, LINES));
}

// A surface with its maps.
fn mapped(in: Full, around: Slopes, facing: Facing, color: vec4f) -> Surface {
    let at = around.at;
    let flags = in.image.x;
    var normal = facing.unbent;
    var metallic = bitcast<f32>(in.finish.x);
    var roughness = bitcast<f32>(in.finish.y);
    var specular = unpack4x8unorm(in.finish.z).rgb;
    specular *= specular;
    var emissive = in.emissive_and_cutoff.rgb;
    var open = 1.0;
    if is_bound(NORMAL) {
        let map = sample_map(normal_textures, normal_sampler, NORMAL, flags, in.finish.w, at);
        normal = bent(normal * facing.side, map, around.across, around.down) * facing.side;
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
    return Surface(color, normal, emissive, metallic, roughness, specular, open);
}

fn lit(s: Surface, in: Full, around: Slopes, facing: Facing) -> vec3f {
    let brdf = brdf_of(s.normal, facing.toward_eye, s.color.rgb, s.specular, s.metallic, s.roughness);
    var color = s.emissive + from_sky(brdf) * s.occlusion + from_sun(brdf, in.from_eye, facing.face);
    if COUNTS_LAMPS {
        return heat(lamps_for(in.position.xy).count) * (0.4 + 0.6 * brdf.facing_eye);
    }
    if LAMPS {
        color += from_lamps(brdf, around.lit_point, facing.face, lamps_for(in.position.xy));
    }
    let hazy = mix(globals.horizon_color, color, exp(globals.haze * dot(in.from_eye, facing.toward_eye)));
    return displayed(hazy);
}

// As much of a surface as its alpha needs: its colour alone, unless a custom shader may read the rest.
fn begun(in: Full, around: Slopes, front: bool, color: vec4f) -> Surface {
    var surface: Surface;
    surface.color = color;
    if CUSTOM_SURFACE {
        let facing = facing_of(in, around, front);
        surface = refinished(mapped(in, around, facing, color), in, facing);
    }
    return surface;
}

// The pixel of a surface that is begun, and was not discarded.
fn finished(so_far: Surface, in: Full, around: Slopes, front: bool, alpha: f32) -> Pixel {
    let is_lit = !ALL_UNLIT && !(HAS_UNLIT && (in.image.x & UNLIT) != 0u);
    var surface = so_far;
    var color = surface.color.rgb;
    if is_lit || NORMALS {
        let facing = facing_of(in, around, front);
        if !CUSTOM_SURFACE {
            surface = mapped(in, around, facing, surface.color);
        }
        if is_lit {
            color = lit(surface, in, around, facing);
        }
    }
    var out = pixel(color, alpha, in.id);
    if MOTION {
        out.motion = motion_of(in);
    }
    if NORMALS {
        out.normal = vec4f(surface.normal * 0.5 + 0.5, 1.0);
    }
    return out;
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
    let around = slopes(in);
    return finished(begun(in, around, front, in.color * base_texel(in.image, around.at)), in, around, front, 1.0);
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
    let around = slopes(in);
    let surface = begun(in, around, front, masked_albedo(in, around.at));
    if surface.color.a < in.emissive_and_cutoff.a || is_left_out(in, front) {
        discard;
    }
    let alpha = surface.color.a * opacity(in.image.x, in.finish.w, around.at);
    return finished(surface, in, around, front, select(1.0, alpha, (in.image.x & BLENDS) != 0u));
}

@fragment
fn cut_out_depth(in: Full, @builtin(front_facing) front: bool) {
    let around = slopes(in);
    if begun(in, around, front, masked_albedo(in, around.at)).color.a < in.emissive_and_cutoff.a + MASK_MARGIN || is_clipped(in) {
        discard;
    }
}
