// Uses: render/globals.wgsl, render/brdf.wgsl, render/lamps.wgsl, render/material.wgsl, render/output.wgsl
// Uses: render/vertex.wgsl, render/lift.wgsl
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
const MASK_MARGIN = 1e-5;
// Whether light may pass through a surface.
override TRANSMITS = false;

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
    transmission: f32,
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
    return Slopes(coordinates(in.uv, globals.mip_bias), dpdx(in.from_eye), dpdy(in.from_eye), lit_point(in.from_eye));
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
    let toward_eye = -unit_or(select(in.from_eye, globals.parallel, is_orthographic()), vec3f(0.0, 0.0, 1.0));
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
    let transmission = select(0.0, transmission_at(flags, in.finish, at), TRANSMITS);
    return Surface(color, normal, emissive, metallic, roughness, specular, open, transmission);
}

fn brdf_of_surface(s: Surface, facing: Facing) -> Brdf {
    return brdf_of(s.normal, facing.toward_eye, s.color.rgb, s.specular, s.metallic, s.roughness);
}

// The share of the light from behind that passes through. As in `KHR_materials_transmission`, it takes the place of
// diffuse light, so neither metal nor what is mirrored has any part in it.
fn transmitted(s: Surface, facing: Facing) -> vec3f {
    return select(vec3f(), saturate(brdf_of_surface(s, facing).diffuse * s.transmission), TRANSMITS);
}

fn lit(s: Surface, in: Full, around: Slopes, facing: Facing) -> vec3f {
    let through = transmitted(s, facing);
    var brdf = brdf_of_surface(s, facing);
    brdf.diffuse -= through;
    var color = s.emissive + from_sky(brdf) * s.occlusion + from_sun(brdf, in.from_eye, facing.face);
    if COUNTS_LAMPS {
        return heat(lamps_for(in.position.xy).count) * (0.4 + 0.6 * brdf.facing_eye);
    }
    if LAMPS {
        color += from_lamps(brdf, around.lit_point, facing.face, lamps_for(in.position.xy));
    }
    // What shows through has its haze already.
    let hazy = mix(globals.horizon_color * (1.0 - through), color, exp(globals.haze * dot(in.from_eye, facing.toward_eye)));
    return displayed(hazy);
}

fn has_lit_material(in: Full) -> bool {
    return !ALL_UNLIT && !(HAS_UNLIT && (in.image.x & UNLIT) != 0u);
}

// A line or a point has no face to take a normal from, so without one of its own it takes no light.
fn is_lit(in: Full) -> bool {
    return has_lit_material(in) && !(THIN && all(in.normal == vec3f()));
}

// As much of a surface as its alpha needs: its colour alone, unless a custom shader may read the rest, or the maps cannot wait.
fn begun(in: Full, around: Slopes, front: bool, color: vec4f) -> Surface {
    var surface: Surface;
    surface.color = color;
    if CUSTOM_SURFACE {
        let facing = facing_of(in, around, front);
        surface = refinished(mapped(in, around, facing, color), in, facing);
    } else if IGNORES_GRADIENTS {
        surface = mapped(in, around, facing_of(in, around, front), color);
    }
    return surface;
}

// All of a surface that is begun.
fn completed(so_far: Surface, in: Full, around: Slopes, facing: Facing) -> Surface {
    if CUSTOM_SURFACE || IGNORES_GRADIENTS {
        return so_far;
    }
    return mapped(in, around, facing, so_far.color);
}

// The pixel of a surface that is begun, and was not discarded.
fn finished(so_far: Surface, in: Full, around: Slopes, front: bool) -> Pixel {
    var surface = so_far;
    var color = surface.color.rgb;
    if has_lit_material(in) || NORMALS {
        let facing = facing_of(in, around, front);
        surface = completed(surface, in, around, facing);
        if is_lit(in) {
            color = lit(surface, in, around, facing);
        } else if THIN && has_lit_material(in) {
            color += surface.emissive;
        }
    }
    var out = pixel(color, 1.0, in.id);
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
    return finished(begun(in, around, front, in.color * base_texel(in.image, around.at)), in, around, front);
}

// With multisampling a pixel's centre may be off its triangle, and then anywhere in its plane. What is zero at every
// corner stays zero there, so a triangle that is wholly on one side is still judged rightly. The centroid would
// not do: llvmpipe takes it from the samples that pass the depth test, and those depend on the order of drawing.
fn is_clipped(in: Full) -> bool {
    let least = min(heights(in.from_eye, 0u), heights(in.from_eye, 3u));
    let is_wholly_clipped = any(in.kept == vec3f()) || any(in.kept_and_clipped.xyz == vec3f());
    return CLIPS && in.kept_and_clipped.w != 0.0 && (is_wholly_clipped || any(least < vec3f()));
}

// A surface that is begun, unless its mask or a clip plane leaves the pixel out.
fn kept(in: Full, around: Slopes, front: bool, margin: f32) -> Surface {
    let surface = begun(in, around, front, masked_albedo(in, around.at));
    if surface.color.a < in.emissive_and_cutoff.a + margin || is_clipped(in) {
        discard;
    }
    return surface;
}

@fragment
fn cut_out(in: Full, @builtin(front_facing) front: bool) -> Pixel {
    let around = slopes(in);
    return finished(kept(in, around, front, 0.0), in, around, front);
}

@fragment
fn cut_out_depth(in: Full, @builtin(front_facing) front: bool) {
    _ = kept(in, slopes(in), front, MASK_MARGIN);
}

struct LinePixel {
    @location(0) color: vec4f,
    @location(1) id: vec4u,
    @location(2) motion: vec4f,
    @location(3) normal: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Lamps that reach nothing in front of the faces are culled, so a line is lit where it is drawn.
fn slopes_of_line(in: Full, lift: Lift) -> Slopes {
    var around = slopes(in);
    around.lit_point = lifted_point(around.lit_point, lift);
    return around;
}

@fragment
fn line(in: Full, @builtin(front_facing) front: bool) -> LinePixel {
    let lift = lift_of(in.position, in.from_eye);
    let around = slopes_of_line(in, lift);
    let out = finished(kept(in, around, front, 0.0), in, around, front);
    return LinePixel(out.color, out.id, out.motion, out.normal, lift.depth);
}
