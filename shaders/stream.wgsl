// Finds a vertex of the stream. An index is a slot, shifted left by 8, and a vertex of that slot's cluster.
//
// Clusters for which the lists had no room are drawn by a second call, the *spill*: one copy of
// at least `STREAM_MOST_INDICES` vertices for each, with no index buffer.

struct StreamVertex {
    // The instance's index.
    instance: u32,
    // The vertex's number in the host's buffers.
    vertex: u32,
    // What the host gave with the draw.
    tag: u32,
    // A number that no other vertex of any cluster has.
    id: u32,
    // The vertex is padding. Such triangles have no area, but lines and points must be put off screen.
    is_padding: bool,
}

struct StreamCall {
    is_spill: u32,
    // The first cluster of the spill.
    first: u32,
    // How many clusters have a slot, and where those are in `stream_lists`.
    tested: u32,
    slots: u32,
    // The same for the members that passed.
    members: u32,
    listed: u32,
    // Where there is a bit for each cluster with no slot that is to be drawn, or 0 if all are.
    chosen: u32,
}

// From this bit up, a listed member says how many of its first clusters are left out.
const STREAM_SKIPPED_SHIFT = 27u;

@group(STREAM_GROUP) @binding(0) var<uniform> stream_call: StreamCall;
@group(STREAM_GROUP) @binding(1) var<storage, read> stream_lists: array<vec2u>;
@group(STREAM_GROUP) @binding(2) var<storage, read> stream_seats: array<vec4u>;
@group(STREAM_GROUP) @binding(3) var<storage, read> stream_clusters: array<u32>;

// The instance and body of a cluster that has no slot.
fn stream_search(cluster: u32) -> vec2u {
    var low = stream_call.listed;
    for (var count = stream_call.members; count > 1u; count -= count / 2u) {
        low += select(0u, count / 2u, stream_lists[low + count / 2u].x <= cluster);
    }
    let member = stream_lists[low];
    let seat = stream_seats[member.y & ((1u << STREAM_SKIPPED_SHIFT) - 1u)];
    let nth = cluster - member.x + (member.y >> STREAM_SKIPPED_SHIFT);
    let bit = cluster - stream_call.tested;
    let pair = stream_lists[stream_call.chosen + select(0u, bit / 64u, stream_call.chosen != 0u)];
    let is_drawn = stream_call.chosen == 0u || ((select(pair.x, pair.y, bit % 64u >= 32u) >> (bit % 32u)) & 1u) != 0u;
    return vec2u(select(STREAM_EMPTY, seat.x, is_drawn), stream_clusters[seat.z + nth * STREAM_HEADER_WORDS + STREAM_BODY_AT]);
}

fn stream_vertex_of(slot: vec2u, local: u32) -> StreamVertex {
    let is_padding = local == STREAM_PADDING;
    let at = slot.y + STREAM_VERTICES_AT + select(local, 0u, is_padding);
    return StreamVertex(slot.x & ~STREAM_FLIPPED, stream_clusters[at], stream_clusters[slot.y], at, is_padding);
}

// Call this with the built-in `vertex_index` and `instance_index`.
fn stream_vertex(vertex_index: u32, instance_index: u32) -> StreamVertex {
    if stream_call.is_spill == 0u {
        return stream_vertex_of(stream_lists[stream_call.slots + (vertex_index >> 8u)], vertex_index & 0xffu);
    }
    let cluster = stream_call.first + instance_index;
    var slot: vec2u;
    if cluster < stream_call.tested {
        slot = stream_lists[stream_call.slots + cluster];
    } else {
        slot = stream_search(cluster);
    }
    let counts = stream_counts(stream_clusters[slot.y + 1u]);
    if slot.x == STREAM_EMPTY || vertex_index >= counts.indices {
        return StreamVertex(0u, 0u, 0u, 0u, true);
    }
    let index = select(vertex_index, stream_flipped(vertex_index), slot.x >= STREAM_FLIPPED);
    let bytes = stream_clusters[slot.y + STREAM_VERTICES_AT + counts.vertices + index / 4u];
    return stream_vertex_of(slot, (bytes >> (index % 4u * 8u)) & 0xffu);
}
