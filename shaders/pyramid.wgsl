// Builds the pyramid. Each texel holds the farthest of all the samples under it, so whatever is
// behind a texel is behind every one of them. Sizes round up, and reads clamp to the edge, so an
// odd last row or column is never lost.

// Levels that one dispatch of `reduce` makes.
const SPAN = 3u;

@group(0) @binding(2) var<storage, read_write> pyramid: array<f32>;
@group(0) @binding(3) var depth: Depth;

// The nearness of one sample in each of four pixels side by side.
fn row_of_samples(x: vec4u, y: u32, sample: i32) -> vec4f {
    return frame.depth_sign * vec4f(
        textureLoad(depth, vec2u(x.x, y), sample).x,
        textureLoad(depth, vec2u(x.y, y), sample).x,
        textureLoad(depth, vec2u(x.z, y), sample).x,
        textureLoad(depth, vec2u(x.w, y), sample).x,
    );
}

@compute @workgroup_size(8, 8)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    let level = frame.levels[0];
    if any(id.xy >= level.yz) {
        return;
    }
    let x = frame.origin.x + min(id.x * 4u + vec4u(0u, 1u, 2u, 3u), vec4u(frame.size.x - 1u));
    let y = frame.origin.y + min(id.y * 4u + vec4u(0u, 1u, 2u, 3u), vec4u(frame.size.y - 1u));
    if step_has(SPARSE) {
        pyramid[id.y * level.y + id.x] = frame.depth_sign * textureLoad(depth, vec2u(x.y, y.y), 0).x;
        return;
    }
    var far = vec4f(1.0);
    var near = vec4f(NOTHING);
    for (var sample = 0; sample < sample_count(); sample++) {
        let a = row_of_samples(x, y.x, sample);
        let b = row_of_samples(x, y.y, sample);
        let c = row_of_samples(x, y.z, sample);
        let d = row_of_samples(x, y.w, sample);
        far = min(far, min(min(a, b), min(c, d)));
        near = max(near, max(max(a, b), max(c, d)));
    }
    let untrusted = step_has(FROM_PROXIES) && any(near > vec4f(frame.proxy_near));
    pyramid[id.y * level.y + id.x] = select(min(min(far.x, far.y), min(far.z, far.w)), NOTHING, untrusted);
}

// Makes each of the `SPAN` levels above `base` straight from it, so no invocation waits for another.
fn reduce(base: u32, index: u32) {
    let source = frame.levels[base];
    let at = frame.levels[base + 1u].x + index;
    let up = 1u + u32(at >= frame.levels[base + 2u].x) + u32(at >= frame.levels[base + SPAN].x);
    let level = frame.levels[base + up];
    let texel = vec2u((at - level.x) % level.y, (at - level.x) / level.y);
    if texel.y >= level.z {
        return;
    }
    let start = texel << vec2u(up);
    let end = min((texel + 1u) << vec2u(up), source.yz);
    var far = 1.0;
    for (var y = start.y; y < end.y; y++) {
        let row = source.x + y * source.y;
        for (var x = start.x; x < end.x; x += 2u) {
            far = min(far, min(pyramid[row + x], pyramid[row + min(x + 1u, end.x - 1u)]));
        }
    }
    pyramid[at] = far;
}

@compute @workgroup_size(WORKGROUP)
fn reduce_lower(@builtin(global_invocation_id) id: vec3u) {
    reduce(0u, flat_index(id));
}

@compute @workgroup_size(WORKGROUP)
fn reduce_upper(@builtin(global_invocation_id) id: vec3u) {
    reduce(SPAN, flat_index(id));
}
