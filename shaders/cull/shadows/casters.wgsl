// Uses: cull/scan.wgsl, cull/shadows/work.wgsl, cull/visibility/lod.wgsl, cull/visibility/detail.wgsl

// Finds what casts into the dirty pages: the groups, then the pairs of a member and a page, then the packets of their
// clusters. A texel keeps the nearest depth, so the order of all this never shows.
//
// There are two phases. The first draws the clusters that cover many texels for their triangles, such as roofs and
// walls. The second draws the rest, if they are near a requested sector and the first has not hidden them from the
// light. A page that only lacks some sectors needs only the second.
//
// A member that finds no space for a pair is paired with every page. Such a pair, and one that finds no space for a
// packet, is drawn untested by the *spill*, in the second phase.

// Invocations that share the clusters of a pair.
const LANES_PER_PAIR = 8u;
// A cluster is in the first phase if its rectangle has this many texels for each triangle.
const OCCLUDER_TEXELS_PER_TRIANGLE = 6.0;
// A packet that waits to be sorted has its bin in the upper half of its last word, and its place in that bin in one more.
const UNSORTED_WORDS = SHADOW_PACKET_WORDS + 1u;
// Each bin has two calls, one for its packets and one for the spill. A call is a `ShadowCall`, then the draw's arguments.
const CALL_WORDS = 64u;
const CALL_ARGUMENTS_AT = 8u;

@group(0) @binding(6) var<storage, read_write> dispatch: array<atomic<u32>>;
@group(0) @binding(22) var<storage, read_write> calls: array<u32>;
@group(0) @binding(32) var<storage, read> texels: array<u32>;

fn touches_dirty_page(box: Box) -> bool {
    let rect = rect_of(box);
    for (var nth = 0u; nth < select(0u, load(DIRTY_PAGES), meets(DIRTY_RECT, rect)); nth++) {
        if touches_within(dirty_page(nth), box, rect) {
            return true;
        }
    }
    return false;
}

@compute @workgroup_size(WORKGROUP)
fn find_casting_groups(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index >= shadow_frame.at.group_count || load(DIRTY_PAGES) == 0u {
        return;
    }
    let group = groups[index];
    let is_untested = (group.flags & GROUP_MOVING) != 0u || at_run_time(shadow_frame.tests_members_only) != 0u;
    if !may_cast(group) || !(is_untested || touches_dirty_page(world_box(group.center, group.half_extents))) {
        return;
    }
    let nth = atomicAdd(&state[CASTING_GROUPS], 1u);
    store(shadow_frame.at.groups + nth, index);
    let workgroup = nth / (WORKGROUP / LANES);
    atomicMax(&dispatch[0], min(workgroup + 1u, frame.dispatch_width));
    atomicMax(&dispatch[1], workgroup / frame.dispatch_width + 1u);
    atomicStore(&dispatch[2], 1u);
}

// Left, top, right and bottom, in a page's texels. A box that reaches a lamp's plane has no bounds there.
fn texels_under(projection: ShadowProjection, box: Box, center: vec4f) -> vec4f {
    let rows = mat3x4f(projection.x, projection.y, projection.w);
    let middle = center * rows;
    let reach = vec3f(reach_along(box, rows[0].xyz), reach_along(box, rows[1].xyz), reach_along(box, rows[2].xyz));
    let sides = vec4f(middle.x - reach.x, -middle.y - reach.y, middle.x + reach.x, reach.y - middle.y);
    let near = sides / (middle.z - reach.z);
    let far = sides / (middle.z + reach.z);
    let on_screen = select(vec4f(-1e9, -1e9, 1e9, 1e9), vec4f(min(near.xy, far.xy), max(near.zw, far.zw)), middle.z > reach.z);
    return (on_screen + 1.0) * (0.5 * f32(SHADOW_PAGE));
}

// Whether a filter can reach a rectangle of texels from a sector that this update draws.
fn is_near_drawn_sector(page: u32, rect: vec4f) -> bool {
    let span = vec4i(clamp((rect - SHADOW_BORDER * vec4f(2.0, 2.0, 0.0, 0.0)) / SHADOW_SECTOR, vec4f(), vec4f(3.0)));
    return (shadow_sectors(span) & (pages[page].sectors >> SHADOW_SECTORS_SHIFT)) != 0u;
}

fn pair_at(index: u32) -> u32 {
    return shadow_frame.at.pairs + index * SHADOW_PAIR_WORDS;
}

// `span` is the first of the member's clusters that the pair has, and how many follow.
fn write_pair(index: u32, member: Member, page: u32, span: vec2u, tolerance: f32) {
    let at = pair_at(index);
    let is_detailed = (parts[member.part].flags & DETAILED) != 0u;
    store(at + SHADOW_PAIR_INSTANCE, member.instance);
    store(at + SHADOW_PAIR_HEADERS, parts[member.part].caster_headers + span.x * STREAM_HEADER_WORDS);
    store(at + SHADOW_PAIR_CLUSTERS, (parts[member.part].caster_clusters_and_bin & 0xffff0000u) | span.y);
    store(at + SHADOW_PAIR_PAGE, page);
    store(at + SHADOW_PAIR_ERRORS, select(0u, parts[member.part].errors + ERRORS_HEAD_WORDS + span.x * ERROR_ROW_WORDS, is_detailed));
    store(at + SHADOW_PAIR_TOLERANCE, bitcast<u32>(tolerance));
    store(at + SHADOW_PAIR_MARGIN, bitcast<u32>(parts[member.part].margin));
    set_bit(shadow_frame.at.instance_bits, member.instance);
}

fn spill(pair: u32, copies: u32) {
    if atomicOr(&state[pair_at(pair) + SHADOW_PAIR_INSTANCE], SHADOW_SPILLED) < SHADOW_SPILLED {
        scan_add(shadow_frame.at.spill_scan, shadow_frame.at.all_pairs, pair, copies);
        add(SPILLED_COPIES, copies);
    }
}

@compute @workgroup_size(WORKGROUP)
fn pair_members(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index / LANES >= load(CASTING_GROUPS) {
        return;
    }
    let group = load(shadow_frame.at.groups + index / LANES);
    if !has_bit(groups[group].lanes, index % LANES) {
        return;
    }
    let member = members[group * LANES + index % LANES];
    let instance = instances[member.instance];
    let flags = parts[member.part].flags;
    let whole = vec2u(0u, parts[member.part].caster_clusters_and_bin & 0xffffu);
    if whole.y == 0u || !casts(instance) || ((flags & HAS_LODS) != 0u && !is_chosen_lod(instance, member.part)) {
        return;
    }
    let box = box_of_part(instance, member.part);
    let rect = rect_of(box);
    // A deformed instance's errors are not those that were measured.
    let tolerance = select(min(0.5 * shadow_frame.detail / max(stretch_of(instance), 1e-30), 1e30), 0.0, has_own_bounds(instance.flags_and_bounds));
    var has_space = true;
    for (var nth = 0u; nth < select(0u, load(DIRTY_PAGES), meets(DIRTY_RECT, rect)); nth++) {
        let page = dirty_page(nth);
        if !touches_within(page, box, rect) {
            continue;
        }
        if !is_drawn_afresh(page) && !is_near_drawn_sector(page, texels_under(projection_of(page), box, from_origin(page, box))) {
            continue;
        }
        var span = whole;
        if (flags & DETAILED) != 0u {
            span = span_within(parts[member.part].errors, vec2f(shadow_error_allowed(bitcast<u32>(tolerance), pages[page].texel, pages[page].key)));
        }
        if span.y != 0u {
            let pair = atomicAdd(&state[PAIRS], 1u);
            has_space = pair < shadow_frame.at.pair_capacity;
            if has_space {
                write_pair(pair, member, page, span, tolerance);
            }
        }
    }
    if !has_space {
        let pair = shadow_frame.at.pair_capacity + atomicAdd(&state[PAIRED_WITH_ALL], 1u);
        write_pair(pair, member, SHADOW_EVERY_PAGE, whole, tolerance);
        spill(pair, whole.y * load(DIRTY_PAGES));
        add(CAST_TRIANGLES, parts[member.part].triangles * load(DIRTY_PAGES));
    }
}

// Whether every texel whose centre a rectangle may cover holds something nearer. A small one may cover none.
fn is_behind_texels(page: u32, rect: vec4f, depth: f32) -> bool {
    const FROM_EDGE = 0.5 - 2.0 * SNAP_PIXELS;
    // The first texel, and one past the last.
    let span = vec4u(clamp(rect + vec4f(FROM_EDGE, FROM_EDGE, 1.0 - FROM_EDGE, 1.0 - FROM_EDGE), vec4f(), vec4f(f32(SHADOW_PAGE))));
    let own = shadow_ordered(-depth);
    var at = select(span.xy, span.zw, span.x >= span.z);
    while at.y < span.w && texels[(page * SHADOW_PAGE + at.y) * SHADOW_PAGE + at.x] > own {
        at = select(at + vec2u(1u, 0u), vec2u(span.x, at.y + 1u), at.x + 1u >= span.z);
    }
    return at.y >= span.w;
}

// Both phases run this one pipeline, so they cannot disagree on which of them has a cluster.
fn is_cluster_drawn(pair: u32, nth: u32, header: u32, page: u32, triangles: u32) -> bool {
    let errors = load(pair + SHADOW_PAIR_ERRORS);
    if errors != 0u {
        let allowed = shadow_error_allowed(load(pair + SHADOW_PAIR_TOLERANCE), pages[page].texel, pages[page].key);
        let row = errors + nth * SHADOW_ERROR_ROW_WORDS;
        if !(float_at(row + SHADOW_OWN_ERROR_AT) <= allowed && float_at(row + SHADOW_COARSER_ERROR_AT) > allowed) {
            return false;
        }
    }
    // The clusters of an instance with bounds of its own may be anywhere in those.
    let instance = instances[load(pair + SHADOW_PAIR_INSTANCE) & ~SHADOW_SPILLED];
    let is_second_phase = load(FIRST_PACKETS) != 0u;
    if at_run_time(shadow_frame.tests_members_only) != 0u || has_own_bounds(instance.flags_and_bounds) {
        return is_second_phase;
    }
    let box = box_of_cluster(instance, header, bitcast<f32>(load(pair + SHADOW_PAIR_MARGIN)));
    if !touches(page, box) {
        return false;
    }
    let center = from_origin(page, box);
    let projection = projection_of(page);
    let rect = texels_under(projection, box, center);
    // The measure leaves out rounding, which follows the eye. A page that is added to asks twice as much of what it takes
    // as drawn, so that no cluster falls between two frames.
    let is_afresh = is_drawn_afresh(page);
    let size = area(texels_under(projection, Box(box.center, box.axes, 0.0), center));
    if size >= select(2.0, 1.0, is_afresh) * OCCLUDER_TEXELS_PER_TRIANGLE * f32(triangles) {
        return is_afresh && !is_second_phase;
    }
    if !is_second_phase || !is_near_drawn_sector(page, rect) {
        return false;
    }
    let nearest = dot(projection.axis, center.xyz) - reach_along(box, projection.axis) - ROUNDING * sum3(abs(center.xyz));
    return !is_behind_texels(page, rect, nearest);
}

fn pack_cluster(index: u32, nth: u32) {
    let pair = pair_at(index);
    let header = load(pair + SHADOW_PAIR_HEADERS) + nth * STREAM_HEADER_WORDS;
    let page = load(pair + SHADOW_PAIR_PAGE);
    let body = clusters[header + STREAM_BODY_AT];
    let corners = counts_at(body).indices;
    if !is_cluster_drawn(pair, nth, header, page, corners / 3u) {
        return;
    }
    let clusters_and_bin = load(pair + SHADOW_PAIR_CLUSTERS);
    let count = (corners + SHADOW_PACKET_CORNERS - 1u) / SHADOW_PACKET_CORNERS;
    let first = atomicAdd(&state[PACKETS], count);
    let fitting = min(count, shadow_frame.at.packet_capacity - min(first, shadow_frame.at.packet_capacity));
    let first_in_bin = atomicAdd(&state[shadow_frame.at.bin_sizes + (clusters_and_bin >> 16u)], fitting);
    let place = (clusters_and_bin & 0xffff0000u) | select(0u, SHADOW_DETAILED, load(pair + SHADOW_PAIR_ERRORS) != 0u) | page;
    for (var packet = 0u; packet < fitting; packet++) {
        let at = shadow_frame.at.packets + (first + packet) * UNSORTED_WORDS;
        store(at, load(pair + SHADOW_PAIR_INSTANCE) & ~SHADOW_SPILLED);
        store(at + 1u, body);
        store(at + 2u, place | (packet << SHADOW_NTH_SHIFT));
        store(at + 3u, first_in_bin + packet);
    }
    if fitting < count {
        spill(index, clusters_and_bin & 0xffffu);
    }
    add(CAST_TRIANGLES, corners / 3u);
}

@compute @workgroup_size(WORKGROUP)
fn pack_clusters(@builtin(global_invocation_id) id: vec3u) {
    let first = flat_index(id);
    let pairs = min(load(PAIRS), shadow_frame.at.pair_capacity);
    let stride = shadow_frame.at.pair_stride;
    for (var index = first / LANES_PER_PAIR; index < pairs && first < stride * LANES_PER_PAIR; index += stride) {
        let has_phase = load(FIRST_PACKETS) != 0u || is_drawn_afresh(load(pair_at(index) + SHADOW_PAIR_PAGE));
        let count = select(0u, load(pair_at(index) + SHADOW_PAIR_CLUSTERS) & 0xffffu, has_phase);
        for (var nth = first % LANES_PER_PAIR; nth < count; nth += LANES_PER_PAIR) {
            pack_cluster(index, nth);
        }
    }
}

// Empties the list of packets.
@compute @workgroup_size(WORKGROUP)
fn begin_second_phase(@builtin(global_invocation_id) id: vec3u) {
    let first = flat_index(id);
    if first < shadow_frame.at.bin_count {
        store(shadow_frame.at.bin_sizes + first, 0u);
    }
    if first == 0u {
        store(FIRST_PACKETS, atomicExchange(&state[PACKETS], 0u) + 1u);
    }
}

// Where a bin's sorted packets start.
fn start_of(bin: u32) -> u32 {
    var before = 0u;
    for (var earlier = 0u; earlier < bin; earlier++) {
        before += load(shadow_frame.at.bin_sizes + earlier);
    }
    return shadow_frame.at.sorted_packets + before * SHADOW_PACKET_WORDS;
}

fn write_call(bin: u32, is_spill: u32, vertices: u32, copies: u32) {
    let at = (bin * 2u + is_spill) * CALL_WORDS;
    calls[at] = is_spill;
    calls[at + 1u] = start_of(bin);
    calls[at + 2u] = bin;
    calls[at + CALL_ARGUMENTS_AT] = vertices;
    calls[at + CALL_ARGUMENTS_AT + 1u] = copies;
}

@compute @workgroup_size(WORKGROUP)
fn sort_packets(@builtin(global_invocation_id) id: vec3u) {
    let first = flat_index(id);
    for (var index = first; index < min(load(PACKETS), shadow_frame.at.packet_capacity) && first < STRIDE; index += STRIDE) {
        let at = shadow_frame.at.packets + index * UNSORTED_WORDS;
        let to = start_of(load(at + 2u) >> 16u) + load(at + 3u) * SHADOW_PACKET_WORDS;
        store(to, load(at));
        store(to + 1u, load(at + 1u));
        store(to + 2u, load(at + 2u) & 0xffffu);
    }
    if first < shadow_frame.at.bin_count {
        let packets = load(shadow_frame.at.bin_sizes + first);
        write_call(first, 0u, packets * SHADOW_PACKET_CORNERS, min(packets, 1u));
        write_call(first, 1u, STREAM_MOST_INDICES, load(SPILLED_COPIES));
    }
}
