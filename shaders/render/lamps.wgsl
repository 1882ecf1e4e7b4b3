// Uses: render/brdf.wgsl, cull/lights/read.wgsl, cull/shadows/sample.wgsl
//
// The light from *lamps*: the point, spot and directional lights beside the sun.

// Whether the scene has any.
override LAMPS = false;
// Whether any of them casts a shadow.
override LAMP_SHADOWS = false;
override MULTISAMPLED = false;
// Whether surfaces show behind the depth that hid some lamps.
override IGNORES_DEPTH = false;

const LIGHTS_GROUP = 0u;
const LIGHTS_BINDING = 8u;
const SHADOW_GROUP = 2u;

// Which lamps a pass takes. `LampChoice` in `lighting.rs` describes them.
const LAMPS_OF_TILE = 0u;
const LAMPS_KEPT = 1u;

struct Lamp {
    // For a directional light this is the way toward it.
    position: vec3f,
    // One over the square of its range. It is negative for a directional light.
    fade: f32,
    color: vec3f,
    is_spot: u32,
    // With the way toward the light and 1, its dot product runs from 0 at the edge of the cone to 1 inside.
    cone: vec4f,
}

@group(0) @binding(6) var<storage, read> lamps: array<Lamp>;

// Always 0. Without it, older lavapipes would compile this shader afresh for each count of lamps, as a uniform
// alone would then decide a loop.
var<private> hidden_zero: u32;

fn lamps_for(pixel: vec2f) -> LightList {
    if !IGNORES_DEPTH && globals.lamp_choice == LAMPS_OF_TILE {
        return lights_at(pixel);
    }
    if !IGNORES_DEPTH && globals.lamp_choice == LAMPS_KEPT {
        return lights_kept();
    }
    return LightList(0u, globals.lamp_count | hidden_zero);
}

// The point that lamps shine on. With multisampling a pixel's centre may be off its triangle, and behind all that the
// pixel shows, where a hidden lamp could reach it. So the point comes forward to the nearest that the triangle's plane
// is in the pixel.
fn lit_point(from_eye: vec3f) -> vec3f {
    if !LAMPS || !MULTISAMPLED {
        return from_eye;
    }
    let inverse_w = inverse_w_at(from_eye);
    let forward = globals.parallel * 0.5 * fwidth(dot(from_eye, globals.parallel));
    return from_eye * (inverse_w / (inverse_w + 0.5 * fwidth(inverse_w))) - forward;
}

// Adds one lamp, with the falloff and cone of `KHR_lights_punctual`. If it does not reach the point, the sum keeps its bits.
// `face` is the normal of the triangle.
fn with_lamp(sum: vec3f, b: Brdf, point: vec3f, face: vec3f, lamp: u32) -> vec3f {
    let position = lamps[lamp].position;
    let fade = lamps[lamp].fade;
    let way = select((position - globals.eye) - point, position, fade < 0.0);
    let squared = max(dot(way, way), 1e-20);
    let reached = squared * max(fade, 0.0);
    var with_it = sum;
    if reached < 1.0 && dot(way, b.normal) > 0.0 {
        let toward_light = way * inverseSqrt(squared);
        var inside = 1.0;
        if lamps[lamp].is_spot != 0u {
            inside = saturate(dot(lamps[lamp].cone, vec4f(toward_light, 1.0)));
        }
        var share = inside * inside;
        if LAMP_SHADOWS && share > 0.0 {
            share *= shadow_of_lamp(lamp, point + globals.shadow_eye, face, globals.unrequested_light);
        }
        let light = from_direction(b, toward_light) * lamps[lamp].color * ((1.0 - reached * reached) * share / squared);
        with_it = select(sum, sum + light, share > 0.0);
    }
    return with_it;
}

fn from_lamps(b: Brdf, point: vec3f, face: vec3f, list: LightList) -> vec3f {
    let depth = light_depth(point);
    var sum = vec3f();
    for (var nth = 0u; nth < list.count; nth++) {
        let listed = light_in(list, nth);
        if depth <= listed.farthest {
            sum = with_lamp(sum, b, point, face, listed.number);
        }
    }
    return sum;
}

// Black for no lamp, and then through blue, green and yellow to red at 64.
fn heat(count: u32) -> vec3f {
    let level = saturate(log2(f32(count) + 1.0) / 6.0) * 4.0;
    return saturate(vec3f(level - 2.0, min(level - 1.0, 4.0 - level), min(level, 2.0 - level)));
}
