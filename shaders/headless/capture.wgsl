// Copies the depth and ids of every sample in a band of rows to a buffer. A texture copy can read
// neither multisampled textures nor every depth format.

struct Band {
    top: u32,
    rows: u32,
    width: u32,
    samples: u32,
}

@group(0) @binding(0) var<uniform> band: Band;
@group(0) @binding(1) var depth: Floats;
@group(0) @binding(2) var ids: Integers;
@group(0) @binding(3) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(8, 8)
fn capture(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= band.width || id.y >= band.rows {
        return;
    }
    let pixel = vec2u(id.x, band.top + id.y);
    for (var sample = 0u; sample < band.samples; sample++) {
        let at = ((id.y * band.width + id.x) * band.samples + sample) * 3u;
        let halves = textureLoad(ids, pixel, i32(sample));
        words[at] = bitcast<u32>(textureLoad(depth, pixel, i32(sample)).x);
        words[at + 1u] = halves.x | (halves.y << 16u);
        words[at + 2u] = halves.z | (halves.w << 16u);
    }
}
