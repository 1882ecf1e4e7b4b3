// Uses: render/surface.wgsl, render/blending/entries.wgsl
//
// The three times that blended surfaces are drawn: to dim what is behind them, to list their fragments, and to add
// their own light.

@group(2) @binding(0) var<storage, read_write> blending: array<atomic<u32>>;
// The finished depth, with one sample or with several.
@group(2) @binding(1) var solid_depth: texture_2d<f32>;
@group(2) @binding(1) var solid_samples: texture_multisampled_2d<f32>;

// A blended surface at one pixel.
struct Veil {
    surface: Surface,
    // The share of the pixel that it covers, and the share of each colour from behind that passes.
    cover: f32,
    passes: vec3f,
    // The mean share that does not.
    opacity: f32,
}

fn veil_of(in: Full, around: Slopes, front: bool) -> Veil {
    var cover = 1.0;
    if TRANSMITS && !is_lit(in) {
        cover = cover_of_glass(in.image.x, in.finish, around.at);
    }
    let surface = kept(in, around, front, 0.0);
    cover *= select(1.0, saturate(surface.color.a), (in.image.x & BLENDS) != 0u);
    var through = vec3f();
    if TRANSMITS && is_lit(in) {
        let facing = facing_of(in, around, front);
        through = transmitted(completed(surface, in, around, facing), facing);
    }
    if !(cover > 0.0) {
        discard;
    }
    let stopped = cover * (1.0 - through);
    return Veil(surface, cover, 1.0 - stopped, select(cover, dot(stopped, vec3f(1.0 / 3.0)), TRANSMITS));
}

struct LineColor {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// The target is multiplied by the result. Hidden fragments are counted too, which can only lengthen a list. So can a byte
// that overflows into the next, and by then the bucket has heard of its 256.
fn dimmed(in: Full, front: bool) -> vec4f {
    let veil = veil_of(in, slopes(in), front);
    let spot = spot_of(in.position.xy);
    let shift = spot.nth % 4u * 8u;
    let count = ((atomicAdd(&blending[spot.bucket + COUNTS + spot.nth / 4u], 1u << shift) >> shift) & 0xffu) + 1u;
    if count > atomicLoad(&blending[spot.bucket + MOST]) {
        atomicMax(&blending[spot.bucket + MOST], count);
    }
    return vec4f(veil.passes, veil.opacity);
}

@fragment
fn dim(in: Full, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return dimmed(in, front);
}

@fragment
fn dim_line(in: Full, @builtin(front_facing) front: bool) -> LineColor {
    return LineColor(dimmed(in, front), lift_of(in.position, in.from_eye).depth);
}

fn drawn_depth(in: Full) -> f32 {
    if LINES {
        return lift_of(in.position, in.from_eye).depth;
    }
    return in.position.z;
}

// A nearness that the fragment has at some sample that it covers, or a little less.
fn nearest_covered(depth: f32, samples: u32) -> f32 {
    let nearness = nearness_of(depth);
    let slope = select(vec2f(dpdx(nearness), dpdy(nearness)), vec2f(), THIN || SAMPLES == 1u);
    let steepness = abs(slope.x) + abs(slope.y);
    if SAMPLES != 4u {
        return nearness - select(0.5 * steepness, 0.0, samples == every_sample());
    }
    // Only the four samples have standard places. Snapping may move a triangle by a little against them.
    let rises = slope.x * vec4f(-0.125, 0.375, -0.375, 0.125) + slope.y * vec4f(-0.375, -0.125, 0.125, 0.375);
    let covered = select(vec4f(-steepness), rises, (vec4u(samples) & vec4u(1u, 2u, 4u, 8u)) != vec4u());
    return nearness + max(max(covered.x, covered.y), max(covered.z, covered.w)) - steepness / 32.0;
}

// A shader that writes to a buffer runs before the depth test, so it makes its own against the pixel's farthest sample.
// What culling may leave out fails that, so the lists are the same in every mode.
fn list_fragment(in: Full, front: bool, samples: u32, farthest: f32) {
    let depth = drawn_depth(in);
    let is_in_front = nearest_covered(depth, samples) + 0.5 * globals.depth_step >= farthest || IGNORES_DEPTH;
    var entry = entry_of(order_of(depth), samples, veil_of(in, slopes(in), front).opacity);
    if !is_in_front || opacity_in(entry) == 0.0 {
        return;
    }
    let spot = spot_of(in.position.xy);
    let list = list_at(spot, atomicLoad(&blending[spot.bucket + MOST]), atomicLoad(&blending[spot.bucket + PLACE]));
    if !list.is_in_round {
        return;
    }
    // Each place keeps the greater and hands on the lesser, so the list ends in order however the fragments race.
    for (var nth = 0u; nth < list.length && entry != 0u; nth++) {
        entry = min(entry, atomicMax(&blending[list.start + nth], entry));
    }
    if entry != 0u && list.may_overflow {
        let cover = f32(countOneBits(samples_in(entry))) / f32(SAMPLES);
        atomicAdd(&blending[list.start + list.length], u32(round(absorbance_of(opacity_in(entry)) * cover * ABSORBANCE_STEPS)));
    }
}

@fragment
fn list_over_depth(in: Full, @builtin(front_facing) front: bool) {
    list_fragment(in, front, 1u, nearness_of(textureLoad(solid_depth, vec2u(in.position.xy), 0).x));
}

@fragment
fn list_over_samples(in: Full, @builtin(front_facing) front: bool, @builtin(sample_mask) samples: u32) {
    var farthest = 1.0;
    for (var sample = 0u; sample < SAMPLES; sample++) {
        farthest = min(farthest, nearness_of(textureLoad(solid_samples, vec2u(in.position.xy), i32(sample)).x));
    }
    list_fragment(in, front, samples & every_sample(), farthest);
}

// The target gains the result's colour times its alpha.
fn added(in: Full, around: Slopes, front: bool, samples: u32, depth: f32) -> vec4f {
    let steepness = select(fwidth(depth), 0.0, THIN);
    let veil = veil_of(in, around, front);
    let spot = spot_of(in.position.xy);
    let list = list_at(spot, fragment_lists[spot.bucket + MOST], fragment_lists[spot.bucket + PLACE]);
    var weight = 0.0;
    if list.is_in_round {
        allow_for_rounding(depth, steepness);
        weight = veil.cover * share_shown(list, entry_of(order_of(depth), samples & every_sample(), veil.opacity));
    }
    if !(weight > 0.0) {
        discard;
    }
    return vec4f(finished(veil.surface, in, around, front).color.rgb, min(weight, 1.0));
}

fn added_line(in: Full, front: bool, samples: u32) -> LineColor {
    let lift = lift_of(in.position, in.from_eye);
    return LineColor(added(in, slopes_of_line(in, lift), front, samples, lift.depth), lift.depth);
}

// Lists of one sample have entry points that ask for no mask, since naga cannot translate that for GL.
@fragment
fn add(in: Full, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return added(in, slopes(in), front, 1u, in.position.z);
}

@fragment
fn add_line(in: Full, @builtin(front_facing) front: bool) -> LineColor {
    return added_line(in, front, 1u);
}

@fragment
fn add_to_samples(in: Full, @builtin(front_facing) front: bool, @builtin(sample_mask) samples: u32) -> @location(0) vec4f {
    return added(in, slopes(in), front, samples, in.position.z);
}

@fragment
fn add_line_to_samples(in: Full, @builtin(front_facing) front: bool, @builtin(sample_mask) samples: u32) -> LineColor {
    return added_line(in, front, samples);
}
