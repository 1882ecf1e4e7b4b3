// Copies changed elements into a table, one word for each invocation.

struct Changes {
    count: u32,
    // Words in an element.
    stride: u32,
    // `count` distinct element indices, then the elements.
    words: array<u32>,
}

@group(0) @binding(0) var<storage, read> changes: Changes;
@group(0) @binding(1) var<storage, read_write> table: array<u32>;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    let change = id.x / changes.stride;
    if change < changes.count {
        table[changes.words[change] * changes.stride + id.x % changes.stride] = changes.words[changes.count + id.x];
    }
}
