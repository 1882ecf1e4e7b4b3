// Uses: cull/state.wgsl

// A parallel prefix scan, as a tree of sums in `state` that starts as zeros. One dispatch adds to it,
// and any later one asks it for prefixes. No invocation waits for another, as WebGPU requires, and
// only the items that are not zero cost anything.
//
// The leaves come first, one more than there are items. Each further level sums `SCAN_RADIX` of the last.

const SCAN_RADIX = 16u;

fn scan_add(tree: u32, items: u32, item: u32, amount: u32) {
    var level = tree;
    var at = item;
    for (var last = at_run_time(items); last != 0u; last /= SCAN_RADIX) {
        atomicAdd(&state[level + at], amount);
        level += last + 1u;
        at /= SCAN_RADIX;
    }
}

// The sum of the items before this one, which may be one past the last.
fn scan_before(tree: u32, items: u32, item: u32) -> u32 {
    var sum = 0u;
    var level = tree;
    var last = items;
    for (var at = at_run_time(item); at != 0u; at /= SCAN_RADIX) {
        for (var sibling = at - at % SCAN_RADIX; sibling < at; sibling++) {
            sum += atomicLoad(&state[level + sibling]);
        }
        level += last + 1u;
        last /= SCAN_RADIX;
    }
    return sum;
}
