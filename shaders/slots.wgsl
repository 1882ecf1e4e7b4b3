// The slots of the stream, which say what each listed cluster draws.

// `lists` starts with the sort's header and two arrays of keys. The slots that wait for the sort follow.
const SORT_KEYS = 2u;

// Marks a body on its way to a slot, and then its cluster in the queue, if it is to end in padding.
const PADDED = 0x80000000u;

fn unsorted_slots() -> u32 {
    return SORT_KEYS + frame.sort_room * 6u;
}

fn slot_at(at: u32) -> vec2u {
    return vec2u(lists[at], lists[at + 1u]);
}

// Fills a cluster's slot with an instance and a body, and queues it for its indices.
fn fill_slot(cluster: u32, slot: vec2u) {
    let body = slot.y & ~PADDED;
    let padded = slot.y & PADDED;
    lists[step.slots + cluster * 2u] = slot.x;
    lists[step.slots + cluster * 2u + 1u] = body;
    if slot.x != STREAM_EMPTY {
        let counts = stream_counts(clusters[body + 1u]);
        scan_add(step.index_scan, frame.cluster_room, cluster, counts.indices + select(0u, 3u, padded != 0u));
        enqueue(frame.cluster_queue, QUEUED_CLUSTERS, cluster | padded);
        count_triangles(u32(counts.corners == 3u), counts.indices / 3u);
    }
}
