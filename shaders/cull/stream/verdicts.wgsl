// Uses: cull/scan.wgsl, cull/stream/tables.wgsl

// The list of clusters that a step tests, and the verdict on each. `cluster.wgsl` says what a verdict holds.

@group(0) @binding(20) var<storage, read_write> lists: array<u32>;

// `lists` starts with the sort's header and its two arrays of keys. The verdicts that wait for the sort follow.
const SORT_KEYS = 2u;

// Marks the body in a verdict that is yet to be given, and then its cluster in the queue, if it is to end in padding.
const PADDED = 0x80000000u;

fn unsorted_verdicts() -> u32 {
    return SORT_KEYS + step.stream.sort_capacity * 6u;
}

fn pair_at(at: u32) -> vec2u {
    return vec2u(lists[at], lists[at + 1u]);
}

// How many clusters are listed before the word of ranks that has this turn in drawing order.
fn clusters_before(turn: u32) -> u32 {
    return scan_before(step.stream.cluster_scan, step.stream.word_count, turn);
}

// How many of the listed clusters are tested and get a verdict. They come first.
fn tested_clusters() -> u32 {
    return load(step.counters + LISTED_CLUSTERS) - load(step.counters + UNTESTED_CLUSTERS);
}

// A listed cluster.
struct Listed {
    // Its member's.
    rank: u32,
    // Which of its member's clusters it is.
    nth: u32,
}

// Searches the listed members for the one that has this place in the list of clusters.
fn listed_at(place: u32) -> Listed {
    var low = 0u;
    for (var count = load(step.counters + LISTED_MEMBERS); count > 1u; count -= count / 2u) {
        low += select(0u, count / 2u, lists[step.stream.members + (low + count / 2u) * 2u] <= place);
    }
    let member = pair_at(step.stream.members + low * 2u);
    return Listed(without_skipped(member.y), place - member.x + skipped_in(member.y));
}

fn is_drawn_in_first_phase(cluster: Listed) -> bool {
    if !is_set(step.stream.first_passed, cluster.rank) {
        return false;
    }
    let start = load(step.stream.first_starts + cluster.rank);
    return start == NONE || lists[step.stream.first_verdicts + place_in_list(start, cluster.nth) * 2u] != STREAM_CULLED;
}

// How many indices and blocks a cluster takes. Padding is a triangle of one more vertex.
fn indices_and_blocks(counts: StreamCounts, is_padded: bool) -> vec2u {
    return vec2u(counts.indices + 3u * u32(is_padded), (counts.vertices + u32(is_padded) + STREAM_BLOCK - 1u) / STREAM_BLOCK);
}

// Stores the verdict for a place in the list. If the cluster is drawn, this queues it and reserves its indices.
fn store_verdict(place: u32, verdict: vec2u) {
    let body = verdict.y & ~PADDED;
    let padded = verdict.y & PADDED;
    lists[step.stream.verdicts + place * 2u] = verdict.x;
    lists[step.stream.verdicts + place * 2u + 1u] = body;
    if verdict.x != STREAM_CULLED {
        let taken = indices_and_blocks(counts_at(body), padded != 0u);
        scan_add(step.stream.index_scan, step.stream.cluster_capacity, place, taken.x);
        scan_add(step.stream.block_scan, step.stream.cluster_capacity, place, taken.y);
        enqueue(step.stream.cluster_queue, QUEUED_CLUSTERS, place | padded);
    }
}

// Stores a verdict, and counts the triangles of a cluster that is drawn for the first time in this frame.
fn give_verdict(place: u32, verdict: vec2u) {
    store_verdict(place, verdict);
    if verdict.x != STREAM_CULLED {
        let counts = counts_at(verdict.y & ~PADDED);
        count_triangles(u32(counts.corners == 3u), counts.indices / 3u);
    }
}

// The second word of the verdict on a cluster.
fn verdict_body(body: u32, is_one_sided: bool) -> u32 {
    return body | select(0u, PADDED, at_run_time(step.stream.is_padded) != 0u && is_one_sided);
}

// Keeps a sorted cluster's verdict until the sort has found its place.
fn give_verdict_after_sort(place: u32, verdict: vec2u, key: vec2u) {
    lists[SORT_KEYS + place * 3u] = key.x;
    lists[SORT_KEYS + place * 3u + 1u] = key.y;
    lists[SORT_KEYS + place * 3u + 2u] = place;
    lists[unsorted_verdicts() + place * 2u] = verdict.x;
    lists[unsorted_verdicts() + place * 2u + 1u] = verdict.y;
}
