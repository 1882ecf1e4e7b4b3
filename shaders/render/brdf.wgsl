// Uses: render/globals.wgsl
//
// The light that a surface sends to the eye, by glTF's metallic-roughness model: Lambert under GGX.
// Light is counted so that a white, matte surface which faces a light of 1 sends back 1.

struct Brdf {
    normal: vec3f,
    toward_eye: vec3f,
    facing_eye: f32,
    diffuse: vec3f,
    // Reflectance from straight on and at a grazing angle, with what microfacets lose to each other given back.
    head_on: vec3f,
    grazing: vec3f,
    // The share of even light from all round that it reflects like a mirror.
    mirrored: vec3f,
    roughness: f32,
}

fn brdf_of(normal: vec3f, toward_eye: vec3f, base: vec3f, specular: vec3f, metallic: f32, roughness: f32) -> Brdf {
    let facing_eye = clamp(dot(normal, toward_eye), 1e-4, 1.0);
    let head_on = mix(specular, base, metallic);
    // Nothing real reflects under 2%, so less than that switches reflection off.
    let brightest = max(specular.r, max(specular.g, specular.b));
    let grazing = saturate(max(50.0 * brightest, metallic));
    // The split sum's scale and bias, as fitted by Karis, "Physically based shading on mobile", 2014.
    let fit = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let edge = 1.04 * (min(fit.x * fit.x, exp2(-9.28 * facing_eye)) * fit.x + fit.y);
    let lost = 1.0 / (fit.z + fit.w) - 1.0;
    let regained = 1.0 + head_on * lost;
    let mirrored = saturate((head_on * (fit.z - edge) + grazing * (fit.w + edge)) * regained);
    // Diffuse light is what the share that is not metal does not mirror.
    let glazed = saturate((brightest * (fit.z - edge) + saturate(50.0 * brightest) * (fit.w + edge)) * (1.0 + brightest * lost));
    let diffuse = base * (1.0 - metallic) * (1.0 - glazed);
    return Brdf(normal, toward_eye, facing_eye, diffuse, head_on * regained, grazing * regained, mirrored, roughness);
}

// From a light of 1 in one direction.
fn from_direction(b: Brdf, toward_light: vec3f) -> vec3f {
    let facing = dot(b.normal, toward_light);
    let facing_light = saturate(facing);
    // The half vector is needed only in dot products, which follow from those at hand.
    let between = 1.0 + dot(b.toward_eye, toward_light);
    let shrink = inverseSqrt(max(2.0 * between, 1e-8));
    let facing_half = saturate((facing + dot(b.normal, b.toward_eye)) * shrink);
    // A perfect mirror would show a light with no size in no pixel.
    let alpha = max(b.roughness * b.roughness, 0.015);
    let spread = facing_half * facing_half * (alpha * alpha - 1.0) + 1.0;
    // Smith's height-correlated term as simplified by Hammon, "PBR diffuse lighting for GGX+Smith microsurfaces", 2017.
    let masked = mix(2.0 * facing_light * b.facing_eye, facing_light + b.facing_eye, alpha);
    let away = 1.0 - saturate(between * shrink);
    let fresnel = mix(b.head_on, b.grazing, away * away * away * away * away);
    return (b.diffuse + fresnel * (0.5 * alpha * alpha / (spread * spread * masked))) * facing_light;
}

fn irradiance(normal: vec3f) -> vec3f {
    let height = dot(normal, globals.up);
    return globals.irradiance[0].rgb + (globals.irradiance[1].rgb + globals.irradiance[2].rgb * height) * height;
}

// Image-based light. The sky is a formula, so it is blurred by one too: the horizon softens as the lobe widens,
// until the reflection is what a matte surface would get.
fn from_sky(b: Brdf) -> vec3f {
    let alpha = b.roughness * b.roughness;
    // A rough lobe leans toward the normal.
    let reflected = mix(2.0 * b.facing_eye * b.normal - b.toward_eye, b.normal, alpha);
    let height = dot(reflected, globals.up);
    let above = sky_gradient(globals.surroundings[0].rgb, globals.surroundings[1].rgb, height);
    let sharp = mix(globals.surroundings[2].rgb, above, saturate(0.5 + height / (0.05 + 3.0 * alpha)));
    return b.diffuse * irradiance(b.normal) * (1.0 + dot(b.normal, globals.sun_side))
        + b.mirrored * mix(sharp, irradiance(reflected), b.roughness) * (1.0 + dot(reflected, globals.sun_side));
}
