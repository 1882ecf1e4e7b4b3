// Uses: cull/visibility/drawn.wgsl

// How a member that passed tells the records so.

// Sets the bit of its rank, unless it draws nothing or the first phase has drawn it.
fn mark_for_records(member: Member) {
    let first_word = parts[member.part].first_word;
    if first_word == NONE || (step_has(RETEST) && is_set(step.records.first_bits + first_word, member.rank)) {
        return;
    }
    if fetch_and_set_bit(step.records.bits + first_word, member.rank) == 0u {
        enqueue(step.records.word_queue, QUEUED_WORDS, first_word + member.rank / 32u);
    }
    store(step.records.instance_at_rank + parts[member.part].first_rank + member.rank, member.instance);
    mark_member_drawn(member);
}
