// Uses: cull/scene/tables.wgsl, cull/stream/verdicts.wgsl

// Turns the verdicts into one run of indices for each bin, and into the calls that draw them.

// Each bin has two calls, one for its indices and one for its spill. A call is a `StreamCall`, then the draw's arguments.
const CALL_WORDS = 64u;
const CALL_ARGUMENTS_AT = 8u;

@group(0) @binding(21) var<storage, read_write> indices: array<u32>;
@group(0) @binding(22) var<storage, read_write> calls: array<u32>;

// Gives each sorted cluster's verdict at its place in sorted order. The key starts with the bin, so it stays in its bin.
@compute @workgroup_size(WORKGROUP)
fn place_sorted(@builtin(global_invocation_id) id: vec3u) {
    let place = flat_index(id);
    if place < lists[0] {
        give_verdict(place, pair_at(unsorted_verdicts() + lists[SORT_KEYS + place * 3u + 2u] * 2u));
    }
}

// Has the clusters drawn again that passed the retest, and were left out because the first phase drew them. The sorted
// clusters come first in the list, and the first phase draws none of those.
@compute @workgroup_size(WORKGROUP)
fn widen_stream(@builtin(global_invocation_id) id: vec3u) {
    let place = flat_index(id);
    if !must_widen() || place < lists[0] || place >= tested_clusters() || !is_set(frame.next.clusters, place) {
        return;
    }
    let verdict = pair_at(step.stream.verdicts + place * 2u);
    if verdict.x == STREAM_CULLED {
        let member = stream_members[listed_at(place).rank];
        store_verdict(place, vec2u(member.instance, verdict_body(verdict.y, (parts[member.part].flags & ONE_SIDED) != 0u)));
        add(step.counters + REDRAWN_CLUSTERS, 1u);
    }
}

// How many indices and blocks the clusters before a place in the list take.
fn taken_before(place: u32) -> vec2u {
    let items = step.stream.cluster_capacity;
    return vec2u(scan_before(step.stream.index_scan, items, place), scan_before(step.stream.block_scan, items, place));
}

fn fits(taken: vec2u) -> bool {
    return all(taken <= vec2u(step.stream.index_capacity, step.stream.block_capacity));
}

fn write_cluster(queued: u32) {
    let place = queued & ~PADDED;
    let verdict = pair_at(step.stream.verdicts + place * 2u);
    let counts = counts_at(verdict.y);
    let start = taken_before(place);
    let taken = indices_and_blocks(counts, queued >= PADDED);
    if !fits(start + taken) {
        return;
    }
    for (var nth = 0u; nth < taken.y; nth++) {
        let at = step.stream.blocks + (start.y + nth) * 2u;
        let filled = min(counts.vertices - nth * STREAM_BLOCK, STREAM_BLOCK);
        lists[at] = (verdict.x & ~STREAM_FLIPPED) | (filled << STREAM_FILLED_SHIFT);
        lists[at + 1u] = nth | (verdict.y << STREAM_BODY_SHIFT);
    }

    let first_vertex = start.y * STREAM_BLOCK;
    let source = verdict.y + STREAM_VERTICES_AT + counts.vertices;
    let to = step.stream.indices + start.x;
    var bytes = 0u;
    for (var i = 0u; i < counts.indices; i++) {
        if i % 4u == 0u {
            bytes = clusters[source + i / 4u];
        }
        indices[to + select(i, stream_flipped(i), verdict.x >= STREAM_FLIPPED)] = first_vertex + (bytes & 0xffu);
        bytes >>= 8u;
    }
    for (var i = counts.indices; i < taken.x; i++) {
        indices[to + i] = first_vertex + counts.vertices;
    }
}

// How many clusters there are before the first that is untested, or whose indices or blocks do not fit.
fn clusters_that_fit() -> u32 {
    var high = tested_clusters();
    var low = select(0u, high, fits(taken_before(high)));
    while low < high {
        let middle = (low + high + 1u) / 2u;
        let does_fit = fits(taken_before(middle));
        low = select(low, middle, does_fit);
        high = select(middle - 1u, high, does_fit);
    }
    return low;
}

// The vertex shader reads `lists` in pairs, so its offsets are halved.
fn write_call(call: u32, first_spilled: u32, arguments: vec3u) {
    let at = step.stream.calls + call * CALL_WORDS;
    calls[at] = call % 2u;
    calls[at + 1u] = step.stream.blocks / 2u;
    calls[at + 2u] = first_spilled;
    calls[at + 3u] = tested_clusters();
    calls[at + 4u] = step.stream.verdicts / 2u;
    calls[at + 5u] = load(step.counters + LISTED_MEMBERS);
    calls[at + 6u] = step.stream.members / 2u;
    calls[at + 7u] = step.stream.spill_bits / 2u;
    calls[at + CALL_ARGUMENTS_AT] = arguments.x;
    calls[at + CALL_ARGUMENTS_AT + 1u] = arguments.y;
    calls[at + CALL_ARGUMENTS_AT + 2u] = arguments.z;
}

fn indices_before(place: u32) -> u32 {
    return scan_before(step.stream.index_scan, step.stream.cluster_capacity, place);
}

// The bin after the last stands for all that are not sorted.
fn write_calls(bin: u32) {
    let is_all = bin == step.stream.bin_count;
    let first = clusters_before(select(order[bin * 2u], step.stream.sorted_word_count, is_all));
    let end = clusters_before(select(order[bin * 2u + 1u], step.stream.word_count, is_all));
    let fitting = clusters_that_fit();
    let start = indices_before(min(first, fitting));
    let count = indices_before(min(end, fitting)) - start;
    let first_spilled = clamp(fitting, first, end);
    write_call(bin * 2u, 0u, vec3u(count, u32(count != 0u), step.stream.indices + start));
    write_call(bin * 2u + 1u, first_spilled, vec3u(STREAM_MOST_INDICES + 3u * step.stream.is_padded, end - first_spilled, 0u));
}

@compute @workgroup_size(WORKGROUP)
fn emit_stream(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index < load(step.counters + QUEUED_CLUSTERS) {
        write_cluster(load(step.stream.cluster_queue + index));
    }
    if index <= step.stream.bin_count {
        write_calls(index);
    }
    if index == 0u {
        let taken = taken_before(tested_clusters());
        store(step.counters + INDICES, taken.x);
        store(step.counters + BLOCKS, taken.y);
    }
}
