// Uses: render/blending/buckets.wgsl
//
// Gives each bucket its part of the pool, in the round that has room for it.

const WORKGROUP = 64u;

struct Round {
    // It takes the buckets that start among `capacity` words from here.
    first: u32,
    capacity: u32,
    pool: u32,
    bucket_count: u32,
    most_listed: u32,
    // The words of `all_arguments` that the blended draws are among.
    first_argument: u32,
    argument_count: u32,
    // Workgroups in one row of the dispatch.
    row: u32,
}

@group(0) @binding(0) var<uniform> round: Round;
@group(0) @binding(1) var<storage, read_write> words: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read> all_arguments: array<u32>;
@group(0) @binding(3) var<storage, read_write> own_arguments: array<u32>;

fn pool_words(bucket: u32) -> u32 {
    return BUCKET_PIXELS * list_words(atomicLoad(&words[bucket + MOST]), round.most_listed);
}

// If the bucket is one of this round's, gives it its place and empties its lists.
fn place(bucket: u32, start: u32) {
    let is_taken = start >= round.first && start - round.first < round.capacity;
    let first = round.pool + start - round.first;
    atomicStore(&words[bucket + PLACE], select(0u, first, is_taken));
    let count = select(0u, pool_words(bucket), is_taken);
    for (var word = 0u; word < count; word++) {
        atomicStore(&words[first + word], 0u);
    }
}

fn flat_index(id: vec3u) -> u32 {
    return id.x + id.y * round.row * WORKGROUP;
}

// The order of the atomics decides only where a list is, and in which round.
@compute @workgroup_size(WORKGROUP)
fn first_round(@builtin(global_invocation_id) id: vec3u) {
    let bucket = FIRST_BUCKET + flat_index(id) * BUCKET_WORDS;
    if flat_index(id) >= round.bucket_count {
        return;
    }
    var start = 0u;
    if pool_words(bucket) > 0u {
        start = atomicAdd(&words[0], pool_words(bucket));
        atomicStore(&words[bucket + START], start);
    }
    place(bucket, start);
}

// A round that no bucket is left for draws nothing.
@compute @workgroup_size(WORKGROUP)
fn later_round(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    let has_work = atomicLoad(&words[0]) > round.first;
    if index < round.argument_count {
        own_arguments[index] = select(0u, all_arguments[round.first_argument + index], has_work);
    }
    if has_work && index < round.bucket_count {
        let bucket = FIRST_BUCKET + index * BUCKET_WORDS;
        place(bucket, atomicLoad(&words[bucket + START]));
    }
}

// `gpu/quirks.rs` says what it is for.
@compute @workgroup_size(1)
fn do_nothing() {}
