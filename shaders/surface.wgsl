// The main pass. Cut-outs have entry points of their own, since `discard` costs early depth tests.

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    unlit: u32,
    // 0 if alpha blends, else 1.
    least_alpha: f32,
}

@group(0) @binding(1) var<storage, read> instances: array<Instance>;
@group(0) @binding(2) var shadow_map: texture_depth_2d;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;
@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_texture: texture_2d<f32>;
@group(1) @binding(2) var base_sampler: sampler;

struct Plain {
    @builtin(position) @invariant position: vec4f,
    // The instance's index plus 1, and a vertex of the triangle.
    @location(0) @interpolate(flat, either) id: vec2u,
}

struct Full {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat, either) id: vec2u,
    @location(1) from_eye: vec3f,
    @location(2) normal: vec3f,
    @location(3) uv: vec2f,
    @location(4) color: vec4f,
}

struct Pixel {
    @location(0) color: vec4f,
    @location(1) id: vec4u,
}

fn place(local: vec3f, slot: u32) -> vec3f {
    return from_eye(instances[slot].row_x, instances[slot].row_y, instances[slot].row_z, setting.eye, local);
}

@vertex
fn bare(@location(0) local: vec3f, @location(1) slot: u32) -> @builtin(position) @invariant vec4f {
    return setting.clip_from_eye * vec4f(place(local, slot), 1.0);
}

@vertex
fn plain(@builtin(vertex_index) vertex: u32, @location(0) local: vec3f, @location(1) slot: u32) -> Plain {
    return Plain(setting.clip_from_eye * vec4f(place(local, slot), 1.0), vec2u(slot + 1u, vertex));
}

@vertex
fn full(
    @builtin(vertex_index) vertex: u32,
    @location(0) local: vec3f,
    @location(1) slot: u32,
    @location(2) normal: vec4f,
    @location(3) uv: vec2f,
    @location(4) color: vec4f,
) -> Full {
    let position = place(local, slot);
    let x = instances[slot].row_x.xyz;
    let y = instances[slot].row_y.xyz;
    let z = instances[slot].row_z.xyz;
    // The cofactors keep normals square to the surface under any scale, but turn them in a mirror.
    let turned = normal.xyz * mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * sign(dot(x, cross(y, z)));
    let clip = setting.clip_from_eye * vec4f(position, 1.0);
    return Full(clip, vec2u(slot + 1u, vertex), position, unit_or(turned, vec3f(0.0)), uv, color);
}

fn pixel(color: vec3f, alpha: f32, id: vec2u) -> Pixel {
    let halves = (id.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
    return Pixel(vec4f(for_target(color), max(alpha, material.least_alpha)), halves);
}

fn albedo(in: Full) -> vec4f {
    return material.base_color * in.color * textureSample(base_texture, base_sampler, in.uv);
}

fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    if setting.shadow_texel == 0.0 {
        return 1.0;
    }
    // Stepping off the surface keeps it from shadowing itself.
    let lifted = position + (normal * 1.5 + setting.toward_sun) * setting.shadow_texel;
    let at = (setting.shadow_from_eye * vec4f(lifted, 1.0)).xyz;
    let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy * vec2f(0.5, -0.5) + 0.5, at.z);
    let beyond = saturate(max(abs(at.x), abs(at.y)) * 10.0 - 9.0);
    return max(lit, select(beyond, 1.0, at.z < 0.0));
}

fn shade(in: Full, front: bool, base: vec3f) -> vec3f {
    let toward_eye = -unit_or(setting.parallel, unit_or(in.from_eye, vec3f(0.0, 0.0, 1.0)));
    let face = unit_or(cross(dpdx(in.from_eye), dpdy(in.from_eye)), toward_eye);
    if material.unlit != 0u {
        return base;
    }
    let normal = unit_or(select(-in.normal, in.normal, front), faceForward(face, -toward_eye, face));
    let facing_sun = dot(normal, setting.toward_sun);

    // The sky is brighter on the sun's side, which tells walls apart in the shade.
    let above = mix(setting.sky_color, setting.horizon_color, 0.75);
    let ambient = mix(setting.ground_color, above, normal.y * 0.5 + 0.5) * (0.58 + 0.17 * facing_sun);
    let sun = setting.sun_color * saturate(facing_sun) * sunlight(in.from_eye, normal);

    let spread = max(material.roughness * material.roughness, 0.04);
    let sharpness = 2.0 / (spread * spread) - 1.999;
    let toward_half = saturate(dot(normal, unit_or(toward_eye + setting.toward_sun, normal)));
    let highlight = pow(max(toward_half, 1e-6), sharpness) * (sharpness + 2.0) / 8.0;
    let specular = mix(vec3f(0.04), base, material.metallic);
    let color = base * (ambient + sun * (1.0 - 0.6 * material.metallic)) + specular * sun * highlight + material.emissive;
    return mix(setting.horizon_color, color, exp(-setting.haze * length(in.from_eye)));
}

@fragment
fn flat_without_id() -> @location(0) vec4f {
    return pixel(material.base_color.rgb, material.base_color.a, vec2u()).color;
}

@fragment
fn flat_solid(in: Plain) -> Pixel {
    return pixel(material.base_color.rgb, material.base_color.a, in.id);
}

@fragment
fn flat_cutout(in: Full) -> Pixel {
    if albedo(in).a < material.cutoff {
        discard;
    }
    return pixel(material.base_color.rgb, 1.0, in.id);
}

@fragment
fn lit_solid(in: Full, @builtin(front_facing) front: bool) -> Pixel {
    let base = albedo(in);
    return pixel(shade(in, front, base.rgb), base.a, in.id);
}

@fragment
fn lit_cutout(in: Full, @builtin(front_facing) front: bool) -> Pixel {
    let base = albedo(in);
    let color = shade(in, front, base.rgb);
    if base.a < material.cutoff {
        discard;
    }
    return pixel(color, 1.0, in.id);
}

@fragment
fn shadow_cutout(in: Full) {
    if albedo(in).a < material.cutoff {
        discard;
    }
}
