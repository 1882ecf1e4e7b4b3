// Uses: cull/frame.wgsl

// A view's working memory for one frame. Its contents are bits and sums, so the order in which
// invocations run never shows.

@group(0) @binding(3) var<storage, read_write> state: array<atomic<u32>>;

fn load(at: u32) -> u32 {
    return atomicLoad(&state[at]);
}

fn store(at: u32, value: u32) {
    atomicStore(&state[at], value);
}

fn add(at: u32, amount: u32) {
    if amount != 0u {
        atomicAdd(&state[at], amount);
    }
}

fn has_bit(word: u32, index: u32) -> bool {
    return ((word >> (index % 32u)) & 1u) != 0u;
}

fn is_set(offset: u32, index: u32) -> bool {
    return has_bit(load(offset + index / 32u), index);
}

// Sets a bit, and returns its word as it was.
fn fetch_and_set_bit(offset: u32, index: u32) -> u32 {
    return atomicOr(&state[offset + index / 32u], 1u << (index % 32u));
}

fn set_bit(offset: u32, index: u32) {
    fetch_and_set_bit(offset, index);
}

// Returns the entry's place in the queue, whose length is a counter.
fn enqueue(queue: u32, counter: u32, entry: u32) -> u32 {
    let index = atomicAdd(&state[step.counters + counter], 1u);
    store(queue + index, entry);
    return index;
}

// Whether what the first phase drew, and the retest passed, is to join the second phase's draws.
fn must_widen() -> bool {
    return (load(step.counters + WIDEN) | load(step.counters + WIDEN + 1u)) != 0u;
}

// Counts an instance once, however many of its parts or clusters are drawn, and in whichever phase. Says whether it did now.
fn mark_drawn(instance: u32) -> bool {
    if has_bit(fetch_and_set_bit(step.drawn, instance), instance) || (step_has(RETEST) && is_set(step.first_drawn, instance)) {
        return false;
    }
    add(step.counters + DRAWN, 1u);
    add(step.counters + RESCUED, u32(step_has(RETEST) && !is_set(step.first_visible, instance)));
    return true;
}

// Adds `a * b` to the 64-bit triangle count.
fn count_triangles(a: u32, b: u32) {
    let low = a * b;
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let high = (a >> 16u) * (b >> 16u) + (middle >> 16u) + (((middle & 0xffffu) + (a & 0xffffu) * (b >> 16u)) >> 16u);
    let before = atomicAdd(&state[step.counters + TRIANGLES_LOW], low);
    add(step.counters + TRIANGLES_HIGH, high + u32(before + low < before));
}
