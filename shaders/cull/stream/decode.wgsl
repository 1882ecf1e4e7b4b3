// Uses: cull/stream/cluster.wgsl

// Finds the vertex that an index of the stream stands for. The index names a block and a vertex in it, so the range
// of a draw's indices is little more than the number of vertices that it draws.
//
// Clusters that did not fit in the view's lists are drawn by a second call, the *spill*: one copy of
// at least `STREAM_MOST_INDICES` vertices for each, with no index buffer.

struct StreamVertex {
    // The instance's index.
    instance: u32,
    // The vertex's number in the host's buffers.
    vertex: u32,
    // For a line, the number of its other end.
    other_end: u32,
    // What the host gave with the draw.
    tag: u32,
    // A number that no other vertex of any cluster has.
    id: u32,
    // The vertex is padding. Such triangles have no area, but lines and points must be put off screen.
    is_padding: bool,
}

// Offsets are in elements of `stream_lists`.
struct StreamCall {
    is_spill: u32,
    blocks: u32,
    // The rest is for the spill. This is the place in the list of its first cluster.
    first_spilled: u32,
    // How many clusters were tested, and where their verdicts are.
    tested_count: u32,
    verdicts: u32,
    // How many members passed, and where they are.
    member_count: u32,
    members: u32,
    // Where there is a bit for each untested cluster that is to be drawn, or 0 if all are.
    spill_bits: u32,
}

@group(STREAM_GROUP) @binding(0) var<uniform> stream_call: StreamCall;
@group(STREAM_GROUP) @binding(1) var<storage, read> stream_lists: array<vec2u>;
// For each rank: its instance, its part, and where the headers of its clusters start.
@group(STREAM_GROUP) @binding(2) var<storage, read> stream_ranks: array<vec4u>;
@group(STREAM_GROUP) @binding(3) var<storage, read> stream_clusters: array<u32>;

// A vertex as its cluster knows it.
struct StreamCorner {
    instance: u32,
    body: u32,
    // Which of the cluster's vertices it is, or 0 if it is padding.
    local: u32,
    is_padding: bool,
}

// Works out the verdict on a cluster that was not tested.
fn stream_untested(place: u32) -> vec2u {
    var low = stream_call.members;
    for (var count = stream_call.member_count; count > 1u; count -= count / 2u) {
        low += select(0u, count / 2u, stream_lists[low + count / 2u].x <= place);
    }
    let listed = stream_lists[low];
    let member = stream_ranks[listed.y & ((1u << STREAM_SKIPPED_SHIFT) - 1u)];
    let nth = place - listed.x + (listed.y >> STREAM_SKIPPED_SHIFT);
    let bit = place - stream_call.tested_count;
    let pair = stream_lists[stream_call.spill_bits + select(0u, bit / 64u, stream_call.spill_bits != 0u)];
    let is_drawn = stream_call.spill_bits == 0u || ((select(pair.x, pair.y, bit % 64u >= 32u) >> (bit % 32u)) & 1u) != 0u;
    return vec2u(select(STREAM_CULLED, member.x, is_drawn), stream_clusters[member.z + nth * STREAM_HEADER_WORDS + STREAM_BODY_AT]);
}

fn stream_spilled_corner(corner: u32, copy: u32) -> StreamCorner {
    let place = stream_call.first_spilled + copy;
    var verdict: vec2u;
    if place < stream_call.tested_count {
        verdict = stream_lists[stream_call.verdicts + place];
    } else {
        verdict = stream_untested(place);
    }
    let counts = stream_counts(stream_clusters[verdict.y + 1u]);
    if verdict.x == STREAM_CULLED || corner >= counts.indices {
        return StreamCorner(0u, verdict.y, 0u, true);
    }
    let index = select(corner, stream_flipped(corner), verdict.x >= STREAM_FLIPPED);
    let bytes = stream_clusters[verdict.y + STREAM_VERTICES_AT + counts.vertices + index / 4u];
    return StreamCorner(verdict.x & ~STREAM_FLIPPED, verdict.y, (bytes >> (index % 4u * 8u)) & 0xffu, false);
}

fn stream_corner(vertex_index: u32, instance_index: u32) -> StreamCorner {
    if stream_call.is_spill != 0u {
        return stream_spilled_corner(vertex_index, instance_index);
    }
    let block = stream_lists[stream_call.blocks + vertex_index / STREAM_BLOCK];
    let within = vertex_index % STREAM_BLOCK;
    let is_padding = within >= (block.x >> STREAM_FILLED_SHIFT);
    let local = (block.y & ((1u << STREAM_BODY_SHIFT) - 1u)) * STREAM_BLOCK + within;
    return StreamCorner(block.x & ((1u << STREAM_FILLED_SHIFT) - 1u), block.y >> STREAM_BODY_SHIFT, select(local, 0u, is_padding), is_padding);
}

// Call this with the built-in `vertex_index` and `instance_index`.
fn stream_vertex(vertex_index: u32, instance_index: u32) -> StreamVertex {
    let corner = stream_corner(vertex_index, instance_index);
    let at = corner.body + STREAM_VERTICES_AT + corner.local;
    let other_end = stream_clusters[corner.body + STREAM_VERTICES_AT + (corner.local ^ 1u)];
    return StreamVertex(corner.instance, stream_clusters[at], other_end, stream_clusters[corner.body], at, corner.is_padding);
}
