// The main pass's pixels. What discards has entry points of its own, since that costs early depth tests.

// Whether the view has clip planes.
override CLIPS = false;

@group(0) @binding(6) var shadow_map: texture_depth_2d;
@group(0) @binding(7) var shadow_sampler: sampler_comparison;

struct Pixel {
    @location(0) color: vec4f,
    @location(1) id: vec4u,
}

fn pixel(color: vec3f, alpha: f32, id: vec2u) -> Pixel {
    return Pixel(vec4f(for_target(color), alpha), (id.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu));
}

fn albedo(in: Full) -> vec4f {
    let texel = base_texel(in.image, in.uv);
    return in.color * select(texel, vec4f(1.0, 1.0, 1.0, mix(1.0, texel.a, in.finish.w)), FLAT);
}

fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    if light.shadow_texel == 0.0 {
        return 1.0;
    }
    // Stepping off the surface keeps it from shadowing itself.
    let lifted = position + (normal * 1.5 + light.toward_sun) * light.shadow_texel;
    let at = (light.shadow_from_eye * vec4f(lifted, 1.0)).xyz;
    let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy * vec2f(0.5, -0.5) + 0.5, at.z);
    let beyond = saturate(max(abs(at.x), abs(at.y)) * 10.0 - 9.0);
    return max(lit, select(beyond, 1.0, at.z < 0.0));
}

fn shade(in: Full, front: bool, base: vec3f) -> vec3f {
    let toward_eye = -unit_or(light.parallel, unit_or(in.from_eye, vec3f(0.0, 0.0, 1.0)));
    let face = unit_or(cross(dpdx(in.from_eye), dpdy(in.from_eye)), toward_eye);
    if FLAT || (in.image.x & UNLIT) != 0u {
        return base;
    }
    let normal = unit_or(select(-in.normal, in.normal, front), faceForward(face, -toward_eye, face));
    let facing_sun = dot(normal, light.toward_sun);

    // The sky is brighter on the sun's side, which tells walls apart in the shade.
    let above = mix(light.sky_color, light.horizon_color, 0.75);
    let ambient = mix(light.ground_color, above, normal.y * 0.5 + 0.5) * (0.58 + 0.17 * facing_sun);
    let sun = light.sun_color * saturate(facing_sun) * sunlight(in.from_eye, normal);

    let spread = max(in.finish.y * in.finish.y, 0.04);
    let sharpness = 2.0 / (spread * spread) - 1.999;
    let toward_half = saturate(dot(normal, unit_or(toward_eye + light.toward_sun, normal)));
    let highlight = pow(max(toward_half, 1e-6), sharpness) * (sharpness + 2.0) / 8.0;
    let specular = mix(vec3f(0.04), base, in.finish.x);
    let color = base * (ambient + sun * (1.0 - 0.6 * in.finish.x)) + specular * sun * highlight + in.emissive_and_cutoff.rgb;
    return mix(light.horizon_color, color, exp(-light.haze * length(in.from_eye)));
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
    return pixel(shade(in, front, albedo(in).rgb), 1.0, in.id);
}

fn is_clipped(position: vec3f) -> bool {
    var least = 1.0;
    for (var i = 0; CLIPS && i < 6; i++) {
        least = min(least, dot(light.clip_planes[i], vec4f(position, 1.0)));
    }
    return least < 0.0;
}

// Sorted surfaces all share a pipeline, so one that is one-sided may have to cull its own back.
@fragment
fn see_through(in: Full, @builtin(front_facing) front: bool) -> Pixel {
    let base = albedo(in);
    let color = shade(in, front, base.rgb);
    if base.a < in.emissive_and_cutoff.a || (!front && (in.image.x & DOUBLE_SIDED) == 0u) || is_clipped(in.covered) {
        discard;
    }
    return pixel(color, select(base.a, 1.0, in.finish.z != 0.0), in.id);
}

@fragment
fn shadow_cutout(in: Full) {
    if albedo(in).a < in.emissive_and_cutoff.a {
        discard;
    }
}
