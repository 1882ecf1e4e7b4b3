// Uses: cull/visibility/drawn.wgsl

// How a member that passed tells the stream so.

// Has a span of its clusters listed. If it `is_exempt`, occlusion refuses none of them, so its instance is drawn.
fn mark_for_stream(member: Member, span: u32, is_exempt: bool, is_indoors: bool) {
    set_bit(step.stream.passed, member.rank);
    store(step.stream.spans + member.rank, span);
    if is_exempt {
        set_bit(step.stream.exempt, member.rank);
        mark_member_drawn(member);
    } else if is_indoors {
        set_bit(step.stream.indoors, member.rank);
    }
}
