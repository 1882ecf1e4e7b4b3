// Tests each listed cluster, and fills its slot.

@group(0) @binding(8) var<storage, read> seats: array<Seat>;
@group(0) @binding(9) var<storage, read> clusters: array<u32>;
@group(0) @binding(10) var<storage, read_write> lists: array<u32>;

// The listed member that a cluster belongs to: its first cluster, and its seat with how many it skips.
fn member_of(cluster: u32) -> vec2u {
    var low = 0u;
    for (var count = load(step.counters + LISTED_MEMBERS); count > 1u; count -= count / 2u) {
        low += select(0u, count / 2u, lists[step.listed + (low + count / 2u) * 2u] <= cluster);
    }
    return slot_at(step.listed + low * 2u);
}

fn vector_at(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(clusters[at], clusters[at + 1u], clusters[at + 2u]));
}

fn cone_at(header: u32) -> Cone {
    let cone = vec4f(unpack2x16snorm(clusters[header + 12u]), unpack2x16snorm(clusters[header + 13u]));
    let halves = clusters[header + 14u];
    return Cone(normalize(cone.xyz), cone.w, bitcast<f32>(halves << 16u), bitcast<f32>(halves & 0xffff0000u));
}

// Where the cluster that is `nth` of its seat is in the list.
fn listed_at(start: u32, nth: u32) -> u32 {
    return without_skipped(start) + nth - (start >> SKIPPED_SHIFT);
}

// Whether the last frame saw the cluster that is `nth` of its seat. A seat that it did not list is new,
// as when the LOD changes, and is as visible as its instance was.
fn was_cluster_visible(seat: u32, instance: u32, nth: u32) -> bool {
    let part = seats[seat].part;
    if is_newer_than_history(part) || !was_set(frame.last_seats, seat) {
        return was_set(frame.last_instances, instance) && ((parts[part].flags & SPLIT) == 0u || is_newer_than_history(part));
    }
    let start = last_word(frame.last_starts, seat);
    if start == NONE || nth < (start >> SKIPPED_SHIFT) || was_set(frame.last_clusters, listed_at(start, nth)) {
        return true;
    }
    // A level that has just been chosen stands for a surface that no history names.
    return (parts[part].flags & DETAILED) != 0u
        && !is_chosen_cluster(instances[instance], parts[part].first_word, nth, frame.old_clip_from_eye);
}

fn is_drawn_already(seat: u32, nth: u32) -> bool {
    if !step_has(SECOND) || !is_set(frame.first_seat_bits, seat) {
        return false;
    }
    let start = load(frame.first_starts + seat);
    return start == NONE || lists[frame.first_slots + listed_at(start, nth) * 2u] != STREAM_EMPTY;
}

struct Subject {
    seat: u32,
    // Which of its seat's clusters it is.
    nth: u32,
    header: u32,
    instance: u32,
    flags: u32,
}

fn passes(it: Subject, instance: Instance, box: Box) -> bool {
    let body = clusters[it.header + STREAM_BODY_AT];
    let counts = stream_counts(clusters[body + 1u]);
    // An instance with bounds of its own is deformed, and its clusters may be anywhere in those.
    if has_own_bounds(instance.flags_and_bounds) {
        return true;
    }
    let is_clipped = (it.flags & THIN) == 0u && against_planes(box, frame.clip_plane_count) == OUTSIDE;
    if is_clipped || !step_has(TEST_FRUSTUM) {
        return !is_clipped;
    }
    let clip = to_clip(frame.clip_from_eye, box);
    if against_frustum(clip) == OUTSIDE {
        return false;
    }
    if step_has(ONLY_OWNERS) && (it.flags & SORTED) == 0u {
        return owns_pixel(it.instance, body, body + STREAM_VERTICES_AT + counts.vertices);
    }
    let f = footprint(clip);
    let triangles = counts.indices / 3u;
    if step_has(PREDICT) && !is_set(step.exempt, it.seat) && !was_cluster_visible(it.seat, it.instance, it.nth)
        && !(is_worth_occluding(f, triangles) && against_last_frustum(box) == OUTSIDE) {
        return false;
    }

    let faces_eye = (it.flags & ONE_SIDED) == 0u || at_run_time(frame.back_faces) != 0u
        || !faces_away(cone_at(it.header), instance, (it.flags & MIRRORED) != 0u, box, clip);
    if is_set(step.exempt, it.seat) {
        return faces_eye;
    }
    // One that faces away is tested only for its instance's sake, which is visible if its back is.
    if !faces_eye && is_set(step.drawn, it.instance) {
        return false;
    }
    if step_has(TEST_ROOMS) && (it.flags & THIN) == 0u && is_out_of_rooms(box, f.rect, is_set(step.indoors, it.seat)) {
        return false;
    }
    if step_has(TEST_PYRAMID) && is_occluded(box, clip, f, (it.flags & THIN) == 0u) {
        if faces_eye {
            count_hidden((triangles + COST_UNIT / 2u) / COST_UNIT, f, (it.flags & ONE_SIDED) != 0u);
        }
        return false;
    }
    if !is_set(step.drawn, it.instance) {
        set_bit(step.visible, it.instance);
        mark_drawn(it.instance);
    }
    return faces_eye;
}

fn subject_of(cluster: u32) -> Subject {
    let member = member_of(cluster);
    let seat = without_skipped(member.y);
    let nth = cluster - member.x + (member.y >> SKIPPED_SHIFT);
    return Subject(seat, nth, seats[seat].headers + nth * STREAM_HEADER_WORDS, seats[seat].instance, parts[seats[seat].part].flags);
}

// After the tested clusters, each invocation takes 32 that have no slot, and marks those that the spill is to draw.
@compute @workgroup_size(WORKGROUP)
fn cull_clusters(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    let tested = tested_clusters();
    let listed = load(step.counters + LISTED_CLUSTERS);
    let is_spill = index >= tested;
    let cluster = select(index, tested + (index - tested) * 32u, is_spill);
    if is_spill && (at_run_time(step.chosen) == 0u || index - tested >= (listed - tested + 31u) / 32u) {
        return;
    }
    var it: Subject;
    var chosen = 0u;
    for (var bit = 0u; bit < select(1u, min(32u, listed - cluster), is_spill); bit++) {
        it = subject_of(cluster + bit);
        if (it.flags & DETAILED) == 0u {
            chosen |= 1u << bit;
        } else if is_chosen_cluster(instances[it.instance], parts[seats[it.seat].part].first_word, it.nth, frame.clip_from_eye) {
            chosen |= 1u << bit;
            if is_spill {
                count_triangles(1u, stream_counts(clusters[clusters[it.header + STREAM_BODY_AT] + 1u]).indices / 3u);
            }
        }
    }
    if is_spill {
        lists[step.chosen + index - tested] = chosen;
        return;
    }
    let seat = seats[it.seat];
    let instance = instances[it.instance];
    let axes = mat3x3f(vector_at(it.header + 3u), vector_at(it.header + 6u), vector_at(it.header + 9u));
    let box = box_of(instance, vector_at(it.header), axes);

    var slot = vec2u(STREAM_EMPTY, clusters[it.header + STREAM_BODY_AT]);
    slot.y |= select(0u, PADDED, step_has(PAD_CLUSTERS) && (it.flags & ONE_SIDED) != 0u);
    if chosen != 0u && passes(it, instance, box) {
        if step_has(SECOND) {
            set_bit(frame.next_seats, it.seat);
            set_bit(frame.next_clusters, cluster);
        }
        if !is_drawn_already(it.seat, it.nth) {
            slot.x = it.instance | select(0u, STREAM_FLIPPED, (it.flags & (SORTED | MIRRORED | THIN)) == (SORTED | MIRRORED));
        }
    }
    if (it.flags & SORTED) == 0u {
        fill_slot(cluster, slot);
        return;
    }
    // A deformed cluster is somewhere in its instance's own bounds, and is taken to be at their nearest point.
    var center = box.center;
    if has_own_bounds(instance.flags_and_bounds) {
        let bounds = parts[bounds_of(instance.flags_and_bounds, seat.part)];
        let local = clamp(vector_at(it.header), bounds.center - bounds.half_extents, bounds.center + bounds.half_extents);
        center = box_of(instance, local, axes).center;
    }
    let key = blend_key(seat.clusters_and_bin >> 16u, center);
    lists[SORT_KEYS + cluster * 3u] = key.x;
    lists[SORT_KEYS + cluster * 3u + 1u] = key.y;
    lists[SORT_KEYS + cluster * 3u + 2u] = cluster;
    lists[unsorted_slots() + cluster * 2u] = slot.x;
    lists[unsorted_slots() + cluster * 2u + 1u] = slot.y;
}
