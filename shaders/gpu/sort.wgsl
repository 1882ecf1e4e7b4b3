// A merge sort of distinct three-word keys, whose number only the GPU knows. Each dispatch merges
// `WAYS` runs into one: a key's new place is how many keys of those runs are below it.

const WAYS = 8u;
// The buffer starts with the number of keys and the capacity of each of its two arrays.
const SORT_HEADER_WORDS = 2u;

struct Round {
    // The length of the runs that are already in order.
    run: u32,
    // Which array holds them.
    source: u32,
}

@group(0) @binding(0) var<uniform> round: Round;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;

fn key_at(at: u32) -> vec3u {
    return vec3u(words[at], words[at + 1u], words[at + 2u]);
}

fn is_below(a: vec3u, b: vec3u) -> bool {
    return a.x < b.x || (a.x == b.x && (a.y < b.y || (a.y == b.y && a.z < b.z)));
}

@compute @workgroup_size(64)
fn merge(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    let index = id.x + id.y * size.x * 64u;
    let count = words[0];
    if index >= count {
        return;
    }
    let source = SORT_HEADER_WORDS + round.source * words[1] * 3u;
    let key = key_at(source + index * 3u);
    let first = index - index % (round.run * WAYS);
    var rank = first;
    for (var start = first; start < min(first + round.run * WAYS, count); start += round.run) {
        var low = start;
        var high = min(start + round.run, count);
        while low < high {
            let middle = (low + high) / 2u;
            let is_after = is_below(key_at(source + middle * 3u), key);
            low = select(low, middle + 1u, is_after);
            high = select(middle, high, is_after);
        }
        rank += low - start;
    }
    let to = SORT_HEADER_WORDS + ((1u - round.source) * words[1] + rank) * 3u;
    words[to] = key.x;
    words[to + 1u] = key.y;
    words[to + 2u] = key.z;
}
