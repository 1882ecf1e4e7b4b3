// Uses: cull/stream/cluster.wgsl

// What the stream knows of the scene.

// Ranks are handed out in pages of this many words of bits. All the ranks of a page are in one bin.
const PAGE_WORDS = 8u;
// The most clusters that a member can skip.
const MOST_SKIPPED = 30u;

struct StreamMember {
    instance: u32,
    part: u32,
    // Where the headers of its clusters start.
    headers: u32,
    // How many clusters it has, and in the upper half its bin.
    clusters_and_bin: u32,
}

// The member that has each rank.
@group(0) @binding(17) var<storage, read> stream_members: array<StreamMember>;
// The first and last word of ranks that each bin has, and then the pages, both in drawing order.
@group(0) @binding(18) var<storage, read> order: array<u32>;
// The headers and bodies of all clusters.
@group(0) @binding(19) var<storage, read> clusters: array<u32>;

fn with_skipped(number: u32, skipped: u32) -> u32 {
    return number | (skipped << STREAM_SKIPPED_SHIFT);
}

fn without_skipped(word: u32) -> u32 {
    return word & ((1u << STREAM_SKIPPED_SHIFT) - 1u);
}

fn skipped_in(word: u32) -> u32 {
    return word >> STREAM_SKIPPED_SHIFT;
}

// Where the cluster that is `nth` of its member is in the list, given the member's word of `starts`.
fn place_in_list(start: u32, nth: u32) -> u32 {
    return without_skipped(start) + nth - skipped_in(start);
}

fn counts_at(body: u32) -> StreamCounts {
    return stream_counts(clusters[body + 1u]);
}
