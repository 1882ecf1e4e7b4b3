// Uses: cull/shadows/frame.wgsl

// How much of a light gets to a point. Only what this frame requested is read, and no deeper than it was requested. So
// nothing else that a cache happens to hold can show.

@group(SHADOW_GROUP) @binding(30) var<storage, read> shadow_table: array<u32>;
// For each texel, the negated depth of the nearest caster as an ordered word, or 0.
@group(SHADOW_GROUP) @binding(32) var<storage, read> shadow_texels: array<u32>;

// The sun's shadows fade out over this last share of their reach.
const SHADOW_FADE = 0.1;
// With the reach of the filter, this is within the width of a border.
const SHADOW_MOST_STEP = 2.4;

struct ShadowFound {
    // 0 if the sector was not requested.
    entry: u32,
    page: u32,
}

fn shadow_find(face: u32, level: i32, sector: vec2i) -> ShadowFound {
    let key = shadow_key(ShadowAddress(face, level, sector >> vec2u(2u)));
    let attempt = shadow_table[SHADOW_CHOSEN_AT];
    var entry = shadow_entry(attempt, key, 0u);
    var held = shadow_table[entry];
    for (var probe = 1u; held != key && held != 0u && probe < SHADOW_MOST_PROBES; probe++) {
        entry = shadow_entry(attempt, key, probe);
        held = shadow_table[entry];
    }
    let word = shadow_table[entry + 2u];
    let is_requested = (held == key) & (((word >> SHADOW_SECTORS_SHIFT) & shadow_sectors(sector.xyxy)) != 0u);
    return ShadowFound(select(0u, entry, is_requested), select(0u, (word & SHADOW_LOWER_HALF) - 1u, is_requested));
}

fn shadow_lit_in_row(first: u32, own: u32) -> vec3f {
    return vec3f(vec3u(shadow_texels[first], shadow_texels[first + 1u], shadow_texels[first + 2u]) <= vec3u(own));
}

// The lit share of a square two texels wide, round a place in a page's inner part. That width evens out the dither of
// a blended caster. The page's depths are `to_page` more than the requested ones.
fn shadow_filter(found: ShadowFound, in_page: vec2f, depth: f32, to_page: f32) -> f32 {
    let own = shadow_ordered(-(min(depth, shadow_unordered(shadow_table[found.entry + 1u])) + to_page));
    let corner = clamp(in_page + (SHADOW_BORDER - 1.0), vec2f(), vec2f(f32(SHADOW_PAGE) - 2.001));
    let first = (found.page * SHADOW_PAGE + u32(corner.y)) * SHADOW_PAGE + u32(corner.x);
    let share = fract(corner);
    let columns = mix(shadow_lit_in_row(first, own), shadow_lit_in_row(first + 2u * SHADOW_PAGE, own), share.y) + shadow_lit_in_row(first + SHADOW_PAGE, own);
    return 0.25 * (mix(columns.x, columns.z, share.x) + columns.y);
}

// How many texels a point must step off its surface for none that the filter reads to have that surface in front.
fn shadow_step(cosine: f32) -> f32 {
    return SHADOW_MOST_STEP - 2.0 + 2.0 * sqrt(saturate(1.0 - cosine * cosine));
}

// The share that the next level has in a point's shadow.
fn shadow_blend(level: f32) -> f32 {
    return saturate((fract(level) - 1.0) / SHADOW_BLEND + 1.0);
}

fn shadow_of_sun(point: vec3f, normal: vec3f, unrequested: f32) -> f32 {
    let away = length(point);
    let attempt = shadow_table[SHADOW_CHOSEN_AT];
    if away >= shadow_frame.reach || attempt == SHADOW_ATTEMPTS {
        return 1.0;
    }
    let turned = point * shadow_frame.sun_axes;
    let facing = normal * shadow_frame.sun_axes;
    let lift = facing * shadow_step(facing.z);
    let exact_level = shadow_sun_level(away);
    var level = i32(floor(exact_level)) + i32(attempt);
    var shares = vec2f(1.0, 0.0) + vec2f(-1.0, 1.0) * shadow_blend(exact_level);
    var lit = 0.0;
    loop {
        let slot = shadow_slot_of(level);
        let texel = bitcast<f32>(u32(level + 127) << 23u);
        let eye = shadow_frame.levels[slot].eye;
        let texels = turned.xy / texel + eye.xy;
        let sector = vec2i(floor(texels / SHADOW_SECTOR));
        let found = shadow_find(SHADOW_SUN, level, sector + 4 * shadow_frame.levels[slot].page);
        let in_page = texels - vec2f(sector >> vec2u(2u)) * SHADOW_INNER + lift.xy;
        lit += shares.x * select(shadow_filter(found, in_page, turned.z + lift.z * texel, eye.z), unrequested, found.entry == 0u);
        shares = vec2f(shares.y, 0.0);
        level++;
        if shares.x == 0.0 {
            break;
        }
    }
    return mix(1.0, lit, saturate((1.0 - away / shadow_frame.reach) / SHADOW_FADE));
}

fn shadow_face_of(v: vec3f) -> u32 {
    let size = abs(v);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    return axis * 2u + u32(shadow_in_face(v, axis * 2u).z < 0.0);
}

fn shadow_of_lamp(light: u32, point: vec3f, normal: vec3f, unrequested: f32) -> f32 {
    let attempt = shadow_table[SHADOW_CHOSEN_AT];
    let source = shadow_sources[light];
    if light >= shadow_frame.source_count || source.w < 0.0 || attempt == SHADOW_ATTEMPTS {
        return 1.0;
    }
    let from_lamp = point - (source.xyz - shadow_frame.eye);
    let face = shadow_face_of(from_lamp);
    let turned = shadow_in_face(from_lamp, face) + vec3f(0.0, 0.0, 1e-20);
    let lift = shadow_in_face(normal, face) * shadow_step(dot(normal, from_lamp) / length(turned));
    // A distant lamp's texels are finer than pixels, and so than the error of the surface that the camera draws.
    let detail_error = 2.0 * shadow_frame.detail * shadow_pixel_at(length(point));
    let exact_level = shadow_lamp_level(length(point), length(turned));
    var level = i32(exact_level) + i32(attempt);
    var shares = vec2f(1.0, 0.0) + vec2f(-1.0, 1.0) * shadow_blend(exact_level);
    var lit = 0.0;
    loop {
        level = min(level, SHADOW_LAST_LAMP_LEVEL);
        let half = shadow_half_face(level);
        let sector = shadow_sector_in_face(turned.xy / turned.z, level);
        let found = shadow_find(light * 8u + face, level, sector);
        if found.entry == 0u {
            return select(unrequested, 1.0, shadow_attempts_of(light, 1.01) <= attempt);
        }
        let texel = turned.z / half;
        let lifted = turned + lift * texel;
        // Off the face's axis the step is magnified, and the filter must stay within a border's width of its sector.
        let step_across = clamp((lifted.xy / lifted.z - turned.xy / turned.z) * half, vec2f(-SHADOW_MOST_STEP), vec2f(SHADOW_MOST_STEP));
        let in_page = (turned.xy / turned.z + 1.0) * half - vec2f(sector >> vec2u(2u)) * SHADOW_INNER + step_across;
        lit += shares.x * shadow_filter(found, in_page, lifted.z - max(detail_error - texel, 0.0), 0.0);
        shares = vec2f(shares.y, 0.0);
        level++;
        if shares.x == 0.0 {
            break;
        }
    }
    return lit;
}
