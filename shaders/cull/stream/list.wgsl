// Uses: cull/scan.wgsl, cull/scene/tables.wgsl, cull/stream/verdicts.wgsl, cull/visibility/history.wgsl

// Lists the streamed members that passed, in drawing order, and numbers their clusters. Nothing is stored for the
// clusters of members that did not pass.

@group(0) @binding(6) var<storage, read_write> dispatch: array<u32>;

// The word of ranks that has this turn in drawing order.
fn word_at(turn: u32) -> u32 {
    return order[step.stream.bin_count * 2u + turn / PAGE_WORDS] * PAGE_WORDS + turn % PAGE_WORDS;
}

// How many clusters a member lists, and how many it skips.
fn span_of(rank: u32) -> u32 {
    let span = load(step.stream.spans + rank);
    return select(span, stream_members[rank].clusters_and_bin & 0xffffu, span == NONE);
}

fn members_before(turn: u32) -> u32 {
    return scan_before(step.stream.member_scan, step.stream.word_count, turn);
}

fn count_word(turn: u32) {
    let word = word_at(turn);
    let passed = load(step.stream.passed + word);
    if passed == 0u {
        return;
    }
    var count = 0u;
    for (var bits = passed; bits != 0u; bits &= bits - 1u) {
        count += without_skipped(span_of(word * 32u + firstTrailingBit(bits)));
    }
    scan_add(step.stream.member_scan, step.stream.word_count, turn, countOneBits(passed));
    scan_add(step.stream.cluster_scan, step.stream.word_count, turn, count);
}

fn size_dispatch(at: u32, invocations: u32) {
    let workgroups = (invocations + WORKGROUP - 1u) / WORKGROUP;
    dispatch[step.dispatch + at] = min(workgroups, frame.dispatch_width);
    dispatch[step.dispatch + at + 1u] = (workgroups + frame.dispatch_width - 1u) / frame.dispatch_width;
    dispatch[step.dispatch + at + 2u] = 1u;
}

fn write_totals() {
    let listed = clusters_before(step.stream.word_count);
    let sorted = clusters_before(step.stream.sorted_word_count);
    store(step.counters + LISTED_MEMBERS, members_before(step.stream.word_count));
    store(step.counters + LISTED_CLUSTERS, listed);
    // The header that the sort reads.
    lists[0] = sorted;
    lists[1] = step.stream.sort_capacity;
    let capacity = step.stream.cluster_capacity;
    let spill_words = select(0u, listed / 32u + 1u, at_run_time(step.stream.spill_bits) != 0u && listed > capacity);
    size_dispatch(DISPATCH_CLUSTERS, max(min(listed, capacity) + spill_words, step.stream.bin_count + 1u));
    size_dispatch(DISPATCH_SORT, sorted);
}

// A member whose clusters do not fit in the list is visible, and the spill draws all of it.
fn spill(rank: u32, count: u32) {
    add(step.counters + UNTESTED_CLUSTERS, count);
    // Levels of detail are counted as they are chosen.
    let part = stream_members[rank].part;
    count_triangles(u32((parts[part].flags & DETAILED) == 0u), parts[part].triangles);
    mark_drawn(stream_members[rank].instance);
    if !step_has(REFUSE_LATE) {
        set_bit(step.visible, stream_members[rank].instance);
    }
    if step_has(RETEST) {
        remember_rank(rank);
    }
}

fn list_word(turn: u32) {
    let word = word_at(turn);
    var bits = load(step.stream.passed + word);
    if bits == 0u {
        return;
    }
    var at = step.stream.members + members_before(turn) * 2u;
    var start = clusters_before(turn);
    for (; bits != 0u; bits &= bits - 1u) {
        let rank = word * 32u + firstTrailingBit(bits);
        let span = span_of(rank);
        let count = without_skipped(span);
        let fits = start + count <= step.stream.cluster_capacity;
        lists[at] = start;
        lists[at + 1u] = with_skipped(rank, skipped_in(span));
        store(step.stream.starts + rank, select(NONE, with_skipped(start, skipped_in(span)), fits));
        if !fits {
            spill(rank, count);
        }
        at += 2u;
        start += count;
    }
}

@compute @workgroup_size(WORKGROUP)
fn count_clusters(@builtin(global_invocation_id) id: vec3u) {
    if flat_index(id) < step.stream.word_count {
        count_word(flat_index(id));
    }
}

@compute @workgroup_size(WORKGROUP)
fn list_clusters(@builtin(global_invocation_id) id: vec3u) {
    if flat_index(id) == 0u {
        write_totals();
    }
    if flat_index(id) < step.stream.word_count {
        list_word(flat_index(id));
    }
}

// Both, in a dispatch of one workgroup.
@compute @workgroup_size(WORKGROUP)
fn count_and_list_clusters(@builtin(global_invocation_id) id: vec3u) {
    for (var turn = flat_index(id); turn < step.stream.word_count; turn += WORKGROUP) {
        count_word(turn);
    }
    storageBarrier();
    if flat_index(id) == 0u {
        write_totals();
    }
    for (var turn = flat_index(id); turn < step.stream.word_count; turn += WORKGROUP) {
        list_word(turn);
    }
}
