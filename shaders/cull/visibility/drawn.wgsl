// Uses: cull/state.wgsl, cull/scene/tables.wgsl

// Counts a member that is sure to be drawn. All parts of one level of a shape have that level's count of vertices.
fn mark_member_drawn(member: Member) {
    if mark_drawn(member.instance) {
        add(step.counters + DEFORMED_VERTICES, parts[member.part].deformed_vertices);
    }
}
