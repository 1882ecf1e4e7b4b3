// Uses: cull/state.wgsl, cull/visibility/occlusion.wgsl, cull/lights/beam.wgsl

// Lists the lights of each tile in three dispatches: for the whole view, for each zone, and for each tile. The first
// two leave bits, so the lists come out in rising order whichever invocation runs first.

// The level of the pyramid that has a texel for each zone.
const ZONE_LEVEL = 5u;
const ZONE_TILES = 8u;
// With more lights than this in a zone, its tiles take the list of all kept lights. lavapipe ends an invocation after
// 65,535 turns of its loops.
const MOST_IN_ZONE = 16384u;
// The word that counts the entries which tiles have taken.
const TAKEN_ENTRIES = 0u;

struct LightLists {
    header: LightsHeader,
    words: array<atomic<u32>>,
}

@group(0) @binding(23) var<storage, read> light_bounds: array<vec4f>;
@group(0) @binding(24) var<storage, read_write> lights: LightLists;

fn word_at(at: u32) -> u32 {
    return atomicLoad(&lights.words[at]);
}

// A light's sphere, measured from the eye, and grown by what rounding may move it or a shaded point.
fn sphere_of(light: u32) -> vec4f {
    let sphere = light_bounds[light];
    let error = 8.0 * ROUNDING * (sum3(abs(sphere.xyz) + abs(frame.eye)) + sphere.w);
    return vec4f(sphere.xyz - frame.eye, select(sphere.w + error, sphere.w, sphere.w < 0.0));
}

// Only the real depth hides a light. A proxy's edge may cover a pixel that its wall does not.
fn hides_lights() -> bool {
    return step_has(RETEST);
}

fn beam_of_texel(texel: vec2u, level: u32) -> Beam {
    let shift = level + TEXEL_SHIFT;
    let pixels = min(vec4u(texel, texel + 1u) << vec4u(shift), frame.size.xyxy);
    return beam_through(lights.header, vec4f(pixels), select(NOTHING, farthest_in_texel(texel, shift), hides_lights()));
}

fn zone_at(index: u32) -> vec2u {
    let columns = frame.levels[ZONE_LEVEL].y;
    return vec2u(index % columns, index / columns);
}

// Where a zone says which of its words have been written.
fn written_words(index: u32) -> u32 {
    return lights.header.at.zone_words + index * ((lights.header.at.word_count + 31u) / 32u);
}

fn is_sphere_occluded(sphere: vec4f) -> bool {
    let farthest_w = (frame.clip_from_eye * vec4f(sphere.xyz + lights.header.axis * sphere.w, 1.0)).w;
    let half = sphere.w + BEAM_MARGIN_PIXELS * frame.pixel * abs(farthest_w);
    return is_group_occluded(footprint(to_clip(frame.clip_from_eye, Box(sphere.xyz, upright(vec3f(half)), 8.0 * ROUNDING * sum3(abs(sphere.xyz)))), false));
}

@compute @workgroup_size(WORKGROUP)
fn cull_lights(@builtin(global_invocation_id) id: vec3u) {
    let light = flat_index(id);
    if light >= lights.header.at.count {
        return;
    }
    let sphere = sphere_of(light);
    let view = beam_through(lights.header, vec4f(0.0, 0.0, vec2f(frame.size)), NOTHING);
    if meet(view, lights.header.axis, sphere).is_met && !(hides_lights() && sphere.w >= 0.0 && is_sphere_occluded(sphere)) {
        atomicOr(&lights.words[lights.header.at.candidates + light / 32u], 1u << (light % 32u));
    }
}

// Which of some lights of one word reach a beam.
fn reaching(beam: Beam, word: u32, lights_to_try: u32) -> u32 {
    let axis = lights.header.axis;
    var found = 0u;
    for (var bits = lights_to_try; bits != 0u; bits &= bits - 1u) {
        let bit = firstTrailingBit(bits);
        found |= u32(meet(beam, axis, sphere_of(word * 32u + bit)).is_met) << bit;
    }
    return found;
}

// One invocation takes each word of lights for each zone.
@compute @workgroup_size(WORKGROUP)
fn cull_for_zones(@builtin(global_invocation_id) id: vec3u) {
    let at = lights.header.at;
    let index = flat_index(id) % at.zone_count;
    let word = flat_index(id) / at.zone_count;
    if word >= at.word_count || word_at(at.candidates + word) == 0u {
        return;
    }
    let found = reaching(beam_of_texel(zone_at(index), ZONE_LEVEL), word, word_at(at.candidates + word));
    if found != 0u {
        atomicStore(&lights.words[at.zone_bits + index * at.word_count + word], found);
        atomicOr(&lights.words[written_words(index) + word / 32u], 1u << (word % 32u));
        atomicAdd(&lights.words[at.zone_counts + index], countOneBits(found));
        atomicOr(&lights.words[at.kept_bits + word], found);
    }
}

// The reader sets the float's lost bits, which rounds it up.
fn entry(light: u32, farthest: f32) -> u32 {
    return (bitcast<u32>(abs(min(farthest, LIGHT_REACHES_ALL))) & ~LIGHT_NUMBER_BITS) | light;
}

// Counts the lights of a zone that reach a beam. Unless `to` is NONE, it lists them there, up to `most`.
fn walk_zone(index: u32, beam: Beam, to: u32, most: u32) -> u32 {
    let at = lights.header.at;
    let axis = lights.header.axis;
    var count = 0u;
    for (var first_word = 0u; first_word < at.word_count; first_word += 32u) {
        for (var words = word_at(written_words(index) + first_word / 32u); words != 0u; words &= words - 1u) {
            let word = first_word + firstTrailingBit(words);
            for (var bits = word_at(at.zone_bits + index * at.word_count + word); bits != 0u; bits &= bits - 1u) {
                let light = word * 32u + firstTrailingBit(bits);
                let meeting = meet(beam, axis, sphere_of(light));
                if count < most && meeting.is_met {
                    if to != NONE {
                        atomicStore(&lights.words[to + count], entry(light, meeting.farthest));
                    }
                    count++;
                }
            }
        }
    }
    return count;
}

// Finds space for a list. Which tiles get none depends on the order of the invocations, but their light does not.
fn take_entries(count: u32) -> u32 {
    let capacity = lights.header.at.end - lights.header.at.entries;
    if count != 0u && word_at(TAKEN_ENTRIES) >= capacity {
        return LIGHTS_OVERFLOWED;
    }
    let taken = atomicAdd(&lights.words[TAKEN_ENTRIES], count);
    return select(LIGHTS_OVERFLOWED, lights.header.at.entries + taken, count == 0u || taken + count <= capacity);
}

fn list_for_tile(index: u32, tile: vec2u) {
    let at = lights.header.at;
    var list = vec2u(LIGHTS_OVERFLOWED, 0u);
    if word_at(at.zone_counts + index) <= MOST_IN_ZONE {
        // Counting and listing are one call, so that they cannot round differently.
        let beam = beam_of_texel(tile, LIGHT_TILE_LEVEL);
        list = vec2u(NONE, NONE);
        for (var turn = 0u; turn < at_run_time(2u); turn++) {
            list.y = walk_zone(index, beam, list.x, list.y);
            if turn == 0u {
                list.x = take_entries(list.y);
            }
        }
    }
    let to = at.tiles + (tile.y * at.tile_grid.x + tile.x) * 2u;
    atomicStore(&lights.words[to], list.x);
    atomicStore(&lights.words[to + 1u], list.y);
}

// Writes one word's part of the list of all kept lights. The last word also finishes the header.
fn list_kept(word: u32) {
    let at = lights.header.at;
    let is_last = word + 1u == at.word_count;
    var bits = word_at(at.kept_bits + word);
    if bits == 0u && !is_last {
        return;
    }
    var count = 0u;
    for (var earlier = 0u; earlier < word; earlier++) {
        count += countOneBits(word_at(at.kept_bits + earlier));
    }
    for (; bits != 0u; bits &= bits - 1u) {
        atomicStore(&lights.words[at.kept + count], entry(word * 32u + firstTrailingBit(bits), LIGHT_REACHES_ALL));
        count++;
    }
    if is_last {
        lights.header.kept_count = count;
        lights.header.is_listed = 1u;
        store(step.counters + KEPT_LIGHTS, count);
    }
}

// One workgroup takes the tiles of each zone, so all of its invocations walk the same lights.
@compute @workgroup_size(WORKGROUP)
fn list_for_tiles(@builtin(global_invocation_id) id: vec3u) {
    let at = lights.header.at;
    let index = flat_index(id) / WORKGROUP;
    if index < at.zone_count {
        let within = flat_index(id) % WORKGROUP;
        let tile = zone_at(index) * ZONE_TILES + vec2u(within % ZONE_TILES, within / ZONE_TILES);
        if all(tile < at.tile_grid) {
            list_for_tile(index, tile);
        }
    } else if flat_index(id) - at.zone_count * WORKGROUP < at.word_count {
        list_kept(flat_index(id) - at.zone_count * WORKGROUP);
    }
}
