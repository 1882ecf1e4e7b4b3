// Uses: cull/state.wgsl, cull/scene/tables.wgsl, cull/stream/tables.wgsl

// The *history* is what passed the last frame's retest, and the first phase predicts from it. The retest writes the
// next one into `state`, and `confirm` copies that to the buffer below. `frame.wgsl` lists its sections.

@group(0) @binding(4) var<storage, read> history: array<u32>;

// A word of a section. What is newer than the history has zeros.
fn last_word(section: vec2u, index: u32) -> u32 {
    return select(0u, history[section.x + min(index, section.y)], index < section.y);
}

fn was_set(section: vec2u, index: u32) -> bool {
    return has_bit(last_word(section, index / 32u), index);
}

// Whether a group or a part has changed since the history was written.
fn is_newer_than_history(version: u32) -> bool {
    return i32(version - frame.last.version) > 0;
}

// An instance and a rank keep their numbers through edits. A lane does not, so it only tells the parts
// of an instance apart, and only while no member has come into its group.
fn was_member_visible(member: Member, flags: u32, group: u32, lane: u32) -> bool {
    if !was_set(frame.last.instances, member.instance) {
        return false;
    }
    if (flags & SPLIT) == 0u {
        return true;
    }
    if (flags & STREAMED) != 0u {
        return was_set(frame.last.ranks, member.rank) || is_newer_than_history(parts[member.part].version);
    }
    return has_bit(last_word(frame.last.lanes, group), lane) || is_newer_than_history(groups[group].version);
}

// Whether the history has bits for the clusters of a streamed member. It has none if the member is new, as when
// its LOD has changed.
fn has_cluster_history(rank: u32, part: u32) -> bool {
    return was_set(frame.last.ranks, rank) && !is_newer_than_history(parts[part].version);
}

// Whether the cluster that is `nth` of a member with such bits passed. One that was not tested counts as visible.
fn did_cluster_pass(rank: u32, nth: u32) -> bool {
    let start = last_word(frame.last.starts, rank);
    return start == NONE || nth < skipped_in(start) || was_set(frame.last.clusters, place_in_list(start, nth));
}

fn remember_region(region: u32) {
    if !is_set(frame.next.regions, region) {
        set_bit(frame.next.regions, region);
    }
}

fn remember_lane(group: u32, lane: u32) {
    set_bit(frame.next.lanes + group, lane);
}

fn remember_rank(rank: u32) {
    set_bit(frame.next.ranks, rank);
}

// The history will say that none of this member's clusters was tested, so each is as visible as its instance.
fn remember_untested(rank: u32) {
    remember_rank(rank);
    store(step.stream.starts + rank, NONE);
}

// `listed` is the cluster's place in the list.
fn remember_cluster(rank: u32, listed: u32) {
    remember_rank(rank);
    set_bit(frame.next.clusters, listed);
}
