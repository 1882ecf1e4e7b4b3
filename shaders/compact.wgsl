// Turns a step's bits into id lists and draw records. An id's place is the number of set bits
// before its own, so the order is fixed whichever invocation runs first.

// A batch: one part of a shape, for the instances of one winding.
struct Record {
    index_count: u32,
    first_index: u32,
    base_vertex: u32,
    triangles: u32,
    first_word: u32,
    // Where the slots of its instances are listed by rank.
    first_rank: u32,
    // Where its ids go, for the first and the second list.
    first_id: vec2u,
    // The records of its bin.
    bin_start: u32,
    bin_end: u32,
}

@group(0) @binding(2) var<storage, read> records: array<Record>;
@group(0) @binding(3) var<storage, read> record_of_word: array<u32>;
@group(0) @binding(4) var<storage, read> ranks: array<u32>;
@group(0) @binding(5) var<storage, read_write> state: array<atomic<u32>>;
@group(0) @binding(6) var<storage, read_write> ids: array<u32>;
@group(0) @binding(7) var<storage, read_write> indirect: array<u32>;

fn load(at: u32) -> u32 {
    return atomicLoad(&state[at]);
}

fn add(at: u32, amount: u32) {
    if amount != 0u {
        atomicAdd(&state[at], amount);
    }
}

@compute @workgroup_size(WORKGROUP)
fn tally(@builtin(global_invocation_id) id: vec3u) {
    let word = flat_index(id);
    if word < frame.word_count {
        let count = countOneBits(load(step.bits + word));
        if count != 0u {
            let record = record_of_word[word];
            add(step.chunks + word / CHUNK, count);
            add(step.counts + record, count);
            atomicOr(&state[step.filled + record / 32u], 1u << (record % 32u));
        }
    }
    if word < frame.instance_words {
        var drawn = load(step.drawn + word);
        if step_has(SECOND) && drawn != 0u {
            drawn &= ~load(step.drawn_first + word);
        }
        add(step.counters + DRAWN, countOneBits(drawn));
        add(step.counters + IN_FRUSTUM, countOneBits(load(step.seen + word)));
    }
}

fn first_id(record: u32) -> u32 {
    let both = records[record].first_id;
    return select(both.x, both.y, step_has(SECOND));
}

fn write_ids(word: u32) {
    var bits = load(step.bits + word);
    if bits == 0u {
        return;
    }
    let record = record_of_word[word];
    let first_word = records[record].first_word;
    var to = first_id(record);
    for (var earlier = first_word; earlier < word;) {
        if earlier % CHUNK == 0u && earlier + CHUNK <= word {
            to += load(step.chunks + earlier / CHUNK);
            earlier += CHUNK;
        } else {
            to += countOneBits(load(step.bits + earlier));
            earlier++;
        }
    }
    let first_rank = records[record].first_rank + (word - first_word) * 32u;
    for (; bits != 0u; bits &= bits - 1u) {
        ids[to] = ranks[first_rank + firstTrailingBit(bits)];
        to++;
    }
}

// How many of the records from `start` up to `end` draw anything.
fn filled_between(start: u32, end: u32) -> u32 {
    var count = 0u;
    for (var at = start; at < end; at = (at | 31u) + 1u) {
        count += countOneBits(extractBits(load(step.filled + at / 32u), at % 32u, min(end - at, 32u - at % 32u)));
    }
    return count;
}

// Adds `a * b` to the 64-bit triangle count.
fn count_triangles(a: u32, b: u32) {
    let low = a * b;
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let high = (a >> 16u) * (b >> 16u) + (middle >> 16u) + (((middle & 0xffffu) + (a & 0xffffu) * (b >> 16u)) >> 16u);
    let before = atomicAdd(&state[step.counters + TRIANGLES_LOW], low);
    add(step.counters + TRIANGLES_HIGH, high + u32(before + low < before));
}

fn write_record(index: u32) {
    let count = load(step.counts + index);
    var place = index;
    if step_has(PACK_RECORDS) {
        let start = records[index].bin_start;
        if index == start {
            indirect[step.draw_counts + index] = filled_between(start, records[index].bin_end);
        }
        if count == 0u {
            return;
        }
        place = start + filled_between(start, index);
    }
    let record = records[index];
    if count != 0u {
        count_triangles(count, record.triangles);
    }
    let at = step.draws + place * 5u;
    indirect[at] = record.index_count;
    indirect[at + 1u] = count;
    indirect[at + 2u] = record.first_index;
    indirect[at + 3u] = record.base_vertex;
    indirect[at + 4u] = select(0u, first_id(index), step_has(FIRST_INSTANCE));
}

@compute @workgroup_size(WORKGROUP)
fn compact(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index < frame.word_count {
        write_ids(index);
    }
    if index < frame.record_count {
        write_record(index);
    }
}
