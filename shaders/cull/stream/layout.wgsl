// Where the stream keeps things in one step. Offsets are in words of `state`, unless a comment says otherwise.

struct StreamLayout {
    // How many words of ranks there are, and how many of the first belong to sorted bins.
    word_count: u32,
    sorted_word_count: u32,
    bin_count: u32,
    // 1 if each one-sided cluster ends in a triangle of padding. `gpu/quirks.rs` says why.
    is_padded: u32,
    // How many clusters the step can test and sort, and how many indices and blocks it can write.
    cluster_capacity: u32,
    sort_capacity: u32,
    index_capacity: u32,
    block_capacity: u32,
    // These three have a bit for each rank: its member passed; occlusion may not refuse its clusters; it lies
    // wholly inside a room.
    passed: u32,
    exempt: u32,
    indoors: u32,
    // For each rank that passed, the span of its clusters that is to be listed, or NONE for all of them.
    spans: u32,
    // For each rank that passed, where its clusters start in the list, or NONE if they did not fit.
    starts: u32,
    // Scans over the words of ranks in drawing order, of the members that passed and of their clusters.
    member_scan: u32,
    cluster_scan: u32,
    // Scans over the listed clusters, of the indices and of the blocks that each takes.
    index_scan: u32,
    block_scan: u32,
    // The listed clusters that are to be drawn, in any order.
    cluster_queue: u32,
    // In `lists`: the members that passed, the verdict on each of their clusters, and the blocks.
    members: u32,
    verdicts: u32,
    blocks: u32,
    // In `lists`: a bit for each untested cluster that the spill is to draw, or 0 if it draws them all.
    spill_bits: u32,
    // In the index buffer.
    indices: u32,
    // In the buffer of calls.
    calls: u32,
    // The first phase's `passed`, `starts` and `verdicts`, by which the retest leaves out what that drew.
    first_passed: u32,
    first_starts: u32,
    @size(8) first_verdicts: u32,
}
