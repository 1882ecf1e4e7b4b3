// Uses: cull/scan.wgsl

// Turns a step's bits into id lists and draw records. An id's place is the number of set
// bits before its own, so the order is fixed whichever invocation runs first.

// This word of the indirect buffer is a draw count that limits nothing. `draws.rs` says what it is for.
const NO_LIMIT_AT = 5u;

// What the draw record of a batch is made from.
struct Record {
    index_count: u32,
    first_index: u32,
    base_vertex: u32,
    triangles: u32,
    first_word: u32,
    // Where its ranks start, and its ids in each list.
    first_rank: u32,
    // The records of its bin.
    bin_start: u32,
    bin_end: u32,
}

@group(0) @binding(13) var<storage, read> records: array<Record>;
@group(0) @binding(14) var<storage, read> record_of_word: array<u32>;
@group(0) @binding(15) var<storage, read_write> ids: array<u32>;
@group(0) @binding(16) var<storage, read_write> indirect: array<u32>;

fn is_packed() -> bool {
    return at_run_time(step.records.is_packed) != 0u;
}

// Makes space for more ids in a word's record.
fn reserve_ids(word: u32, count: u32) {
    let record = record_of_word[word];
    scan_add(step.records.bit_scan, step.records.word_count, word, count);
    if atomicAdd(&state[step.records.counts + record], count) == 0u && is_packed() {
        scan_add(step.records.filled_scan, step.records.record_count, record, 1u);
    }
}

// Counts the instances of each record.
@compute @workgroup_size(WORKGROUP)
fn count_instances(@builtin(global_invocation_id) id: vec3u) {
    let first = flat_index(id);
    for (var index = first; index < load(step.counters + QUEUED_WORDS) && first < STRIDE; index += STRIDE) {
        let word = load(step.records.word_queue + index);
        let count = countOneBits(load(step.records.bits + word));
        reserve_ids(word, count);
        count_triangles(count, records[record_of_word[word]].triangles);
    }
}

// The instance of one bit of a word. The bit must have been set in this frame.
fn instance_of(word: u32, bit: u32) -> u32 {
    let record = record_of_word[word];
    return load(step.records.instance_at_rank + records[record].first_rank + (word - records[record].first_word) * 32u + bit);
}

fn widen_word(word: u32) {
    var added = 0u;
    for (var bits = load(step.records.first_bits + word); bits != 0u; bits &= bits - 1u) {
        let bit = firstTrailingBit(bits);
        added |= u32(is_set(step.visible, instance_of(word, bit))) << bit;
    }
    if added == 0u {
        return;
    }
    if atomicOr(&state[step.records.bits + word], added) == 0u {
        enqueue(step.records.word_queue, QUEUED_WORDS, word);
    }
    reserve_ids(word, countOneBits(added));
}

// Adds to the retest's bits those of the first phase that are visible.
@compute @workgroup_size(WORKGROUP)
fn widen_records(@builtin(global_invocation_id) id: vec3u) {
    let first = flat_index(id);
    if first < STRIDE && must_widen() {
        for (var word = first; word < step.records.word_count; word += STRIDE) {
            widen_word(word);
        }
    }
}

fn bits_before(word: u32) -> u32 {
    return scan_before(step.records.bit_scan, step.records.word_count, word);
}

fn write_ids(word: u32) {
    var bits = load(step.records.bits + word);
    let record = record_of_word[word];
    var to = step.records.ids + records[record].first_rank + bits_before(word) - bits_before(records[record].first_word);
    for (; bits != 0u; bits &= bits - 1u) {
        ids[to] = instance_of(word, firstTrailingBit(bits));
        to++;
    }
}

// How many of the records from `start` up to `end` draw anything.
fn filled_between(start: u32, end: u32) -> u32 {
    return scan_before(step.records.filled_scan, step.records.record_count, end) - scan_before(step.records.filled_scan, step.records.record_count, start);
}

fn write_record(index: u32) {
    let count = load(step.records.counts + index);
    var packed = index;
    if is_packed() {
        let start = records[index].bin_start;
        if index == start {
            indirect[step.records.draw_counts + index] = filled_between(start, records[index].bin_end);
        }
        if count == 0u {
            return;
        }
        packed = start + filled_between(start, index);
    }
    let record = records[index];
    let at = step.records.draws + packed * 5u;
    indirect[at] = record.index_count;
    indirect[at + 1u] = count;
    indirect[at + 2u] = record.first_index;
    indirect[at + 3u] = record.base_vertex;
    indirect[at + 4u] = select(0u, step.records.ids + record.first_rank, step.records.has_first_instance != 0u);
}

@compute @workgroup_size(WORKGROUP)
fn emit_records(@builtin(global_invocation_id) id: vec3u) {
    let first = flat_index(id);
    for (var index = first; index < load(step.counters + QUEUED_WORDS) && first < STRIDE; index += STRIDE) {
        write_ids(load(step.records.word_queue + index));
    }
    if first < step.records.record_count {
        write_record(first);
    }
    if first == 0u {
        indirect[NO_LIMIT_AT] = NONE;
    }
}
