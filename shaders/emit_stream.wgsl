// Turns the filled slots into one run of indices for each bin, and into the calls that draw them.

// Each bin has two calls, the run and the spill. A call is a `StreamCall`, a count of 1, then the draw's arguments.
const CALL_WORDS = 64u;
const CALL_COUNT_AT = 7u;
const CALL_ARGUMENTS_AT = 8u;

// The first and last word of each bin.
@group(0) @binding(3) var<storage, read> order: array<u32>;
@group(0) @binding(4) var<storage, read> clusters: array<u32>;
@group(0) @binding(5) var<storage, read_write> lists: array<u32>;
@group(0) @binding(6) var<storage, read_write> indices: array<u32>;
@group(0) @binding(7) var<storage, read_write> calls: array<u32>;

// Gives each sorted cluster the slot of its rank. The key starts with the bin, so it stays in its bin.
@compute @workgroup_size(WORKGROUP)
fn fill_sorted(@builtin(global_invocation_id) id: vec3u) {
    let rank = flat_index(id);
    if rank < lists[0] {
        fill_slot(rank, slot_at(unsorted_slots() + lists[SORT_KEYS + rank * 3u + 2u] * 2u));
    }
}

fn indices_before(cluster: u32) -> u32 {
    return scan_before(step.index_scan, frame.cluster_room, cluster);
}

fn write_indices(queued: u32) {
    let cluster = queued & ~PADDED;
    let slot = slot_at(step.slots + cluster * 2u);
    let counts = stream_counts(clusters[slot.y + 1u]);
    let start = indices_before(cluster);
    let total = counts.indices + select(0u, 3u, queued >= PADDED);
    if start + total > step.index_room {
        return;
    }
    let source = slot.y + STREAM_VERTICES_AT + counts.vertices;
    let to = step.indices + start;
    var bytes = 0u;
    for (var i = 0u; i < counts.indices; i++) {
        if i % 4u == 0u {
            bytes = clusters[source + i / 4u];
        }
        indices[to + select(i, stream_flipped(i), slot.x >= STREAM_FLIPPED)] = (cluster << 8u) | (bytes & 0xffu);
        bytes >>= 8u;
    }
    for (var i = counts.indices; i < total; i++) {
        indices[to + i] = (cluster << 8u) | STREAM_PADDING;
    }
}

// How many clusters there are before the first that has no slot, or no room for its indices.
fn clusters_that_fit() -> u32 {
    var high = tested_clusters();
    var low = select(0u, high, indices_before(high) <= step.index_room);
    while low < high {
        let middle = (low + high + 1u) / 2u;
        let fits = indices_before(middle) <= step.index_room;
        low = select(low, middle, fits);
        high = select(middle - 1u, high, fits);
    }
    return low;
}

fn write_call(call: u32, first: u32, arguments: vec3u) {
    let at = step.calls + call * CALL_WORDS;
    calls[at] = call % 2u;
    calls[at + 1u] = first;
    calls[at + 2u] = tested_clusters();
    calls[at + 3u] = step.slots / 2u;
    calls[at + 4u] = load(step.counters + LISTED_MEMBERS);
    calls[at + 5u] = step.listed / 2u;
    calls[at + 6u] = step.chosen / 2u;
    calls[at + CALL_COUNT_AT] = 1u;
    calls[at + CALL_ARGUMENTS_AT] = arguments.x;
    calls[at + CALL_ARGUMENTS_AT + 1u] = arguments.y;
    calls[at + CALL_ARGUMENTS_AT + 2u] = arguments.z;
}

fn write_calls(bin: u32) {
    let first = scan_before(step.cluster_scan, frame.seat_words, order[bin * 2u]);
    let end = scan_before(step.cluster_scan, frame.seat_words, order[bin * 2u + 1u]);
    let fitting = clusters_that_fit();
    let start = indices_before(min(first, fitting));
    let count = indices_before(min(end, fitting)) - start;
    let spill = clamp(fitting, first, end);
    write_call(bin * 2u, 0u, vec3u(count, u32(count != 0u), step.indices + start));
    write_call(bin * 2u + 1u, spill, vec3u(STREAM_MOST_INDICES + select(0u, 3u, step_has(PAD_CLUSTERS)), end - spill, 0u));
}

@compute @workgroup_size(WORKGROUP)
fn emit_stream(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index < load(step.counters + QUEUED_CLUSTERS) {
        write_indices(load(frame.cluster_queue + index));
    }
    if index < frame.bin_count {
        write_calls(index);
    }
    if index == 0u {
        store(step.counters + INDICES, indices_before(tested_clusters()));
    }
}
