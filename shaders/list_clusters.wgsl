// Lists the streamed members that passed, in drawing order, and numbers their clusters. A cluster's
// number is its slot, so nothing is stored for the clusters of members that did not pass.

@group(0) @binding(3) var<storage, read> seats: array<Seat>;
// The first and last word of each bin, then the pages in drawing order.
@group(0) @binding(4) var<storage, read> order: array<u32>;
@group(0) @binding(5) var<storage, read> parts: array<Part>;
@group(0) @binding(6) var<storage, read_write> lists: array<u32>;
@group(0) @binding(7) var<storage, read_write> dispatch: array<u32>;

// The word of seats that has this turn in drawing order.
fn word_at(turn: u32) -> u32 {
    return order[frame.bin_count * 2u + turn / PAGE_WORDS] * PAGE_WORDS + turn % PAGE_WORDS;
}

// How many clusters a seat lists, and how many it skips.
fn listed_of(seat: u32) -> u32 {
    let listed = load(step.starts + seat);
    return select(listed, seats[seat].clusters_and_bin & 0xffffu, listed == NONE);
}

@compute @workgroup_size(WORKGROUP)
fn count_clusters(@builtin(global_invocation_id) id: vec3u) {
    let turn = flat_index(id);
    if turn >= frame.seat_words {
        return;
    }
    let word = word_at(turn);
    let passed = load(step.seat_bits + word);
    if passed == 0u {
        return;
    }
    var clusters = 0u;
    for (var bits = passed; bits != 0u; bits &= bits - 1u) {
        clusters += without_skipped(listed_of(word * 32u + firstTrailingBit(bits)));
    }
    scan_add(step.member_scan, frame.seat_words, turn, countOneBits(passed));
    scan_add(step.cluster_scan, frame.seat_words, turn, clusters);
}

fn size_dispatch(at: u32, invocations: u32) {
    let workgroups = (invocations + WORKGROUP - 1u) / WORKGROUP;
    dispatch[step.dispatch + at] = min(workgroups, frame.row);
    dispatch[step.dispatch + at + 1u] = (workgroups + frame.row - 1u) / frame.row;
    dispatch[step.dispatch + at + 2u] = 1u;
}

fn write_totals() {
    let clusters = scan_before(step.cluster_scan, frame.seat_words, frame.seat_words);
    let sorted = scan_before(step.cluster_scan, frame.seat_words, frame.sorted_words);
    store(step.counters + LISTED_MEMBERS, scan_before(step.member_scan, frame.seat_words, frame.seat_words));
    store(step.counters + LISTED_CLUSTERS, clusters);
    // The header that the sort reads.
    lists[0] = sorted;
    lists[1] = frame.sort_room;
    let chosen_words = select(0u, clusters / 32u + 1u, step.chosen != 0u && clusters > frame.cluster_room);
    size_dispatch(DISPATCH_CLUSTERS, max(min(clusters, frame.cluster_room) + chosen_words, frame.bin_count));
    size_dispatch(DISPATCH_SORT, sorted);
}

// With no room for its clusters, a member is visible and the spill draws all of it.
fn spill(seat: u32, clusters: u32) {
    add(step.counters + UNTESTED_CLUSTERS, clusters);
    // Levels of detail are counted as they are chosen.
    let part = seats[seat].part;
    count_triangles(u32((parts[part].flags & DETAILED) == 0u), parts[part].triangles);
    mark_drawn(seats[seat].instance);
    if !step_has(DRAW_UNREFUSED) {
        set_bit(step.visible, seats[seat].instance);
    }
    if step_has(SECOND) {
        set_bit(frame.next_seats, seat);
    }
}

@compute @workgroup_size(WORKGROUP)
fn list_clusters(@builtin(global_invocation_id) id: vec3u) {
    let turn = flat_index(id);
    if turn == 0u {
        write_totals();
    }
    if turn >= frame.seat_words {
        return;
    }
    let word = word_at(turn);
    var bits = load(step.seat_bits + word);
    if bits == 0u {
        return;
    }
    var at = step.listed + scan_before(step.member_scan, frame.seat_words, turn) * 2u;
    var start = scan_before(step.cluster_scan, frame.seat_words, turn);
    for (; bits != 0u; bits &= bits - 1u) {
        let seat = word * 32u + firstTrailingBit(bits);
        let listed = listed_of(seat);
        let clusters = without_skipped(listed);
        let fits = start + clusters <= frame.cluster_room;
        lists[at] = start;
        lists[at + 1u] = seat | (listed - clusters);
        store(step.starts + seat, select(NONE, start | (listed - clusters), fits));
        if !fits {
            spill(seat, clusters);
        }
        at += 2u;
        start += clusters;
    }
}
