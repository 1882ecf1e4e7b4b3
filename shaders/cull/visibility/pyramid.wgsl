// Uses: cull/frame.wgsl

// Builds the pyramid. Each texel holds the farthest of all the samples under it, so whatever is
// behind a texel is behind every one of them. Sizes round up, and reads clamp to the edge, so an
// odd last row or column is never lost.

// Levels that one call of `reduce_to` makes.
const SPAN = 3u;

@group(0) @binding(5) var<storage, read_write> pyramid: array<f32>;
@group(0) @binding(25) var depth: texture_2d<f32>;
@group(0) @binding(26) var depth_samples: texture_multisampled_2d<f32>;
@group(0) @binding(27) var nearest: sampler;

// Neighbouring invocations read along rows, which keeps the reads of depth in sequence.
fn texel_of(level: vec4u, id: vec3u) -> vec2u {
    let y = flat_index(id) / level.y;
    return vec2u(flat_index(id) - y * level.y, y);
}

// In a light's view, what is behind the deepest receiver is hidden as well.
fn deepest_receiver(texel: vec2u) -> f32 {
    if !step_has(TEST_RECEIVERS) {
        return NOTHING;
    }
    let cell = texel >> vec2u(frame.receiver_level);
    return pyramid[frame.receivers + cell.y * frame.levels[frame.receiver_level].y + cell.x];
}

// For a step that has receivers and no depth.
@compute @workgroup_size(WORKGROUP)
fn gather_receivers(@builtin(global_invocation_id) id: vec3u) {
    let texel = texel_of(frame.levels[0], id);
    if texel.y < frame.levels[0].z {
        pyramid[texel.y * frame.levels[0].y + texel.x] = deepest_receiver(texel);
    }
}

// Stores a texel from the farthest and nearest of its samples, four of each.
fn store_texel(texel: vec2u, far: vec4f, near: vec4f) {
    let untrusted = step_has(FROM_PROXIES) && any(near > vec4f(frame.proxy_near));
    let farthest = min(min(far.x, far.y), min(far.z, far.w));
    pyramid[texel.y * frame.levels[0].y + texel.x] = max(select(farthest, NOTHING, untrusted), deepest_receiver(texel));
}

fn quad(u: f32, v: f32) -> vec4f {
    return frame.depth_sign * textureGather(0, depth, nearest, vec2f(u, v));
}

@compute @workgroup_size(WORKGROUP)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    let texel = texel_of(frame.levels[0], id);
    if texel.y >= frame.levels[0].z {
        return;
    }
    // The corners where four pixels meet. At an edge they step back and take some pixels twice.
    let corners = min(texel.xxyy * 4u + vec4u(1u, 3u, 1u, 3u), frame.size.xxyy - 1u);
    let uv = vec4f(step.depth_origin.xxyy + corners) / vec2f(textureDimensions(depth)).xxyy;
    let a = quad(uv.x, uv.z);
    let b = quad(uv.y, uv.z);
    let c = quad(uv.x, uv.w);
    let d = quad(uv.y, uv.w);
    store_texel(texel, min(min(a, b), min(c, d)), max(max(a, b), max(c, d)));
}

// One sample in each of four pixels side by side.
fn row_of_samples(x: vec4u, y: u32, sample: u32) -> vec4f {
    return frame.depth_sign * vec4f(
        textureLoad(depth_samples, vec2u(x.x, y), i32(sample)).x,
        textureLoad(depth_samples, vec2u(x.y, y), i32(sample)).x,
        textureLoad(depth_samples, vec2u(x.z, y), i32(sample)).x,
        textureLoad(depth_samples, vec2u(x.w, y), i32(sample)).x,
    );
}

@compute @workgroup_size(WORKGROUP)
fn gather_samples(@builtin(global_invocation_id) id: vec3u) {
    let texel = texel_of(frame.levels[0], id);
    if texel.y >= frame.levels[0].z {
        return;
    }
    let x = min(texel.x * 4u + vec4u(0u, 1u, 2u, 3u), vec4u(frame.size.x - 1u));
    var far = vec4f(1.0);
    var near = vec4f(NOTHING);
    for (var row = 0u; row < 4u; row++) {
        let y = min(texel.y * 4u + row, frame.size.y - 1u);
        var far_in_pixels = vec4f(1.0);
        var near_in_pixels = vec4f(NOTHING);
        for (var sample = 0u; sample < frame.samples; sample++) {
            let samples = row_of_samples(step.depth_origin.x + x, step.depth_origin.y + y, sample);
            far_in_pixels = min(far_in_pixels, samples);
            near_in_pixels = max(near_in_pixels, samples);
        }
        if step_has(TEST_PIXELS) {
            store_pixels(x, y, far_in_pixels, near_in_pixels);
        }
        far = min(far, far_in_pixels);
        near = max(near, near_in_pixels);
    }
    store_texel(texel, far, near);
}

fn store_pixels(x: vec4u, y: u32, far: vec4f, near: vec4f) {
    let trusted = select(far, vec4f(NOTHING), vec4(step_has(FROM_PROXIES)) & (near > vec4f(frame.proxy_near)));
    let row = pixel_in_pyramid(vec2u(0u, y));
    pyramid[row + x.x] = trusted.x;
    pyramid[row + x.y] = trusted.y;
    pyramid[row + x.z] = trusted.z;
    pyramid[row + x.w] = trusted.w;
}

fn load(level: vec4u, texel: vec2u) -> f32 {
    let at = min(texel, level.yz - 1u);
    return pyramid[level.x + at.y * level.y + at.x];
}

fn store(level: vec4u, texel: vec2u, far: f32) -> f32 {
    if all(texel < level.yz) {
        pyramid[level.x + texel.y * level.y + texel.x] = far;
    }
    return far;
}

fn child(texel: vec2u, index: u32) -> vec2u {
    return texel * 2u + vec2u(index & 1u, index >> 1u);
}

// Makes one texel `SPAN` levels above `base` and all between.
fn reduce_to(top: vec2u, base: u32) {
    let source = frame.levels[base];
    if any(top >= frame.levels[base + SPAN].yz) {
        return;
    }
    var far_top = 1.0;
    for (var i = 0u; i < 4u; i++) {
        let middle = child(top, i);
        var far_middle = 1.0;
        for (var j = 0u; j < 4u; j++) {
            let low = child(middle, j);
            let upper_pair = min(load(source, child(low, 0u)), load(source, child(low, 1u)));
            let lower_pair = min(load(source, child(low, 2u)), load(source, child(low, 3u)));
            far_middle = min(far_middle, store(frame.levels[base + 1u], low, min(upper_pair, lower_pair)));
        }
        far_top = min(far_top, store(frame.levels[base + 2u], middle, far_middle));
    }
    store(frame.levels[base + SPAN], top, far_top);
}

// A workgroup makes one texel of the last level, and each of its invocations one of the 8 by 8 that are `SPAN` below.
@compute @workgroup_size(WORKGROUP)
fn reduce(@builtin(global_invocation_id) id: vec3u) {
    let lane = flat_index(id) % WORKGROUP;
    let nth = flat_index(id) / WORKGROUP;
    let columns = frame.levels[LEVELS - 1u].y;
    let last = vec2u(nth % columns, nth / columns);
    reduce_to(last * 8u + vec2u(lane % 8u, lane / 8u), 0u);
    storageBarrier();
    if lane == 0u {
        reduce_to(last, SPAN);
    }
}
