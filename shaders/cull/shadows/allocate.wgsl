// Uses: cull/shadows/work.wgsl

// Gives each request a page: the one that it had if that still holds, and else the one unused for longest. Which that
// is depends on the order of invocations, but what it comes to hold does not.

// A page is drawn this much deeper than it was requested, so that it lasts while more of its receivers come into view.
// The sun's are in texels, and a lamp's are a share of the depth.
const SUN_DEPTH_TO_SPARE = 60.0;
const LAMP_DEPTH_TO_SPARE = 0.25;
// It holds for as long as this share of that is left, which covers rounding.
const LEAST_TO_SPARE = 0.05;

@group(0) @binding(30) var<storage, read_write> requests: array<u32>;
@group(0) @binding(32) var<storage, read_write> texels: array<vec4u>;

// SHADOW_ATTEMPTS if none fits.
fn chosen_attempt() -> u32 {
    var attempt = 0u;
    while attempt < SHADOW_ATTEMPTS && requests[attempt] > shadow_frame.page_count {
        attempt++;
    }
    return attempt;
}

// 0 if there is none.
fn entry_of(attempt: u32, key: u32) -> u32 {
    for (var probe = 0u; probe < SHADOW_MOST_PROBES && key != 0u && attempt < SHADOW_ATTEMPTS; probe++) {
        let entry = shadow_entry(attempt, key, probe);
        if requests[entry] == key || requests[entry] == 0u {
            return select(0u, entry, requests[entry] == key);
        }
    }
    return 0u;
}

// Undoes `shadow_key`, but that the sun's level is its slot and its page is counted from the anchor's.
fn address_of(key: u32) -> ShadowAddress {
    if key < SHADOW_SUN_KEY {
        return ShadowAddress((key - SHADOW_LAMP_KEY) >> 11u, i32((key >> 8u) & 7u), vec2i(vec2u(key, key >> 4u) & vec2u(15u)));
    }
    let slot = (key >> 24u) % SHADOW_LEVELS;
    let from_anchor = vec2u(key, key >> 12u) - bitcast<vec2u>(shadow_frame.levels[slot].page);
    return ShadowAddress(SHADOW_SUN, i32(slot), bitcast<vec2i>(from_anchor << vec2u(20u)) >> vec2u(20u));
}

// The depth that an entry asks of its page, with this share of what a new page has to spare.
fn depth_for(entry: u32, to_spare: f32) -> f32 {
    let address = address_of(requests[entry]);
    let requested = shadow_unordered(requests[entry + 1u]);
    if address.face != SHADOW_SUN {
        return requested * (1.0 + to_spare * LAMP_DEPTH_TO_SPARE);
    }
    let level = shadow_frame.levels[address.level];
    return requested + level.eye.z + to_spare * SUN_DEPTH_TO_SPARE * level.texel;
}

fn rect_round(page: ShadowPage) -> vec4f {
    let address = address_of(page.key);
    let corners = vec4f(address.page.xyxy) * SHADOW_INNER - SHADOW_BORDER + vec4f(0.0, 0.0, vec2f(f32(SHADOW_PAGE)));
    if address.face == SHADOW_SUN {
        return (corners - shadow_frame.levels[address.level].eye.xyxy) * page.texel;
    }
    // The pyramid of a lamp's page is its apex and its flat base.
    let tangents = corners * page.texel - 1.0;
    let axes = shadow_axes(page.key) * page.deepest;
    let apex = world_box(page.origin, vec3f());
    let half = 0.5 * (tangents.zw - tangents.xy);
    let base = Box(apex.center + axes * vec3f(tangents.xy + half, 1.0), mat3x3f(axes[0] * half.x, axes[1] * half.y, vec3f()), apex.error);
    return vec4f(min(rect_of(apex).xy, rect_of(base).xy), max(rect_of(apex).zw, rect_of(base).zw));
}

// Its projection depends on nothing but its key and its light, so the same casters always leave the same bits in it.
fn new_page(entry: u32) -> ShadowPage {
    var page: ShadowPage;
    page.key = requests[entry];
    let address = address_of(page.key);
    let corner = vec2f(address.page) * SHADOW_INNER - SHADOW_BORDER;
    if address.face == SHADOW_SUN {
        let level = shadow_frame.levels[address.level];
        page.origin = level.anchor;
        page.middle = level.anchor_in_page - corner;
        page.texel = level.texel;
    } else {
        let half = shadow_half_face(address.level);
        page.origin = shadow_sources[address.face / 8u].xyz;
        page.radius = shadow_sources[address.face / 8u].w;
        page.middle = half - corner;
        page.texel = 1.0 / half;
    }
    page.deepest = depth_for(entry, 1.0);
    page.sectors = drawn_afresh(requests[entry + 2u] >> SHADOW_SECTORS_SHIFT);
    page.rect = rect_round(page);
    page.serial = shadow_frame.serial;
    page.requested = shadow_frame.serial;
    return page;
}

// Whether a page's light is as it was when the page was drawn, and no update has been missed since.
fn is_current(page: ShadowPage) -> bool {
    if page.key == 0u || page.serial + 1u != shadow_frame.serial || page.deepest == OUTDATED {
        return false;
    }
    let address = address_of(page.key);
    if address.face == SHADOW_SUN {
        return !has_bit(shadow_frame.stale_levels, u32(address.level));
    }
    let light = address.face / 8u;
    return light < shadow_frame.source_count && all(shadow_sources[light] == vec4f(page.origin, page.radius));
}

// One invocation takes each page of the cache.
@compute @workgroup_size(WORKGROUP)
fn keep_pages(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index >= shadow_frame.page_count {
        return;
    }
    var page = pages[index];
    let entry = entry_of(chosen_attempt(), page.key);
    if !is_current(page) || (entry != 0u && depth_for(entry, LEAST_TO_SPARE) > page.deepest) {
        page.key = 0u;
    }
    page.serial = shadow_frame.serial;
    if page.key != 0u {
        page.rect = rect_round(page);
        include_in(HELD_RECT, page.rect);
    }
    var lacking = 0u;
    if page.key != 0u && entry != 0u {
        lacking = (requests[entry + 2u] >> SHADOW_SECTORS_SHIFT) & ~page.sectors;
        requests[entry + 2u] |= index + 1u;
        page.requested = shadow_frame.serial;
    } else {
        let age = min(firstLeadingBit((shadow_frame.serial - page.requested) | 1u), FREE_LISTS - 2u);
        let list = select(FREE_LISTS - 1u - age, 0u, page.key == 0u);
        store(shadow_frame.at.free + list * shadow_frame.page_count + atomicAdd(&state[FREE_COUNTS + list], 1u), index);
    }
    page.sectors = (page.sectors & SHADOW_LOWER_HALF) | drawn_afresh(lacking);
    pages[index] = page;
    if lacking != 0u {
        mark_dirty(index);
    }
}

// There is always one, as the chosen attempt has no more requests than the cache has pages.
fn take_free_page() -> u32 {
    var nth = atomicAdd(&state[TAKEN_PAGES], 1u);
    var list = 0u;
    for (; list + 1u < FREE_LISTS && nth >= load(FREE_COUNTS + list); list++) {
        nth -= load(FREE_COUNTS + list);
    }
    return load(shadow_frame.at.free + list * shadow_frame.page_count + nth);
}

// One invocation takes each slot of the chosen table.
@compute @workgroup_size(WORKGROUP)
fn allocate_pages(@builtin(global_invocation_id) id: vec3u) {
    let slot = flat_index(id);
    let attempt = chosen_attempt();
    if slot == 0u {
        requests[SHADOW_CHOSEN_AT] = attempt;
        store(CHOSEN_ATTEMPT, attempt);
        store(REQUESTED_PAGES, select(0u, requests[attempt], attempt < SHADOW_ATTEMPTS));
        store(SERIAL, shadow_frame.serial);
    }
    let entry = SHADOW_TABLES_AT + ((attempt << shadow_frame.table_bits) + slot) * SHADOW_ENTRY_WORDS;
    if attempt < SHADOW_ATTEMPTS && slot >> shadow_frame.table_bits == 0u && requests[entry] != 0u && (requests[entry + 2u] & SHADOW_LOWER_HALF) == 0u {
        let index = take_free_page();
        pages[index] = new_page(entry);
        requests[entry + 2u] |= index + 1u;
        mark_dirty(index);
    }
}

@compute @workgroup_size(WORKGROUP)
fn clear_pages(@builtin(global_invocation_id) id: vec3u) {
    const QUADS = SHADOW_PAGE * SHADOW_PAGE / 4u;
    let first = flat_index(id);
    for (var index = first; index < load(DIRTY_PAGES) * QUADS && first < STRIDE; index += STRIDE) {
        let page = dirty_page(index / QUADS);
        if is_drawn_afresh(page) {
            texels[page * QUADS + index % QUADS] = vec4u();
        }
    }
}
