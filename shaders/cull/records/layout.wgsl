// Where the records keep things in one step. Offsets are in words of `state`, unless a comment says otherwise.

struct RecordsLayout {
    // How many words of bits there are, and how many records.
    word_count: u32,
    record_count: u32,
    // A bit for each rank of each batch, which is set if that member is to be drawn.
    bits: u32,
    // The first phase's `bits`, which the retest leaves out.
    first_bits: u32,
    // For each bit that is set, the member's instance.
    instance_at_rank: u32,
    // The words of `bits` that are not zero.
    word_queue: u32,
    // A scan of how many bits each word has.
    bit_scan: u32,
    // For each record, how many instances it draws.
    counts: u32,
    // A scan of the records that draw any.
    filled_scan: u32,
    // In the id buffer.
    ids: u32,
    // In the indirect buffer: the draw records, and how many each bin has.
    draws: u32,
    draw_counts: u32,
    // 1 if a record carries the offset of its ids as its first instance.
    has_first_instance: u32,
    // 1 if a bin's empty records are left out, and the rest are counted.
    @size(12) is_packed: u32,
}
