// Uses: cull/frame.wgsl, cull/shadows/request.wgsl

// Requests the pages of all that wrote depth. An invocation takes a square *block* of pixels, 4 by 4 at a time, and
// covers them with as few short stretches of its middle line of sight as it can. That is most often one.

const SHADOW_GROUP = 0u;
const LIGHTS_GROUP = 0u;
const LIGHTS_BINDING = 24u;

// In widths of a block: the length of a stretch, how far its pixels are from the middle, and how far beyond each end
// it covers.
const STRETCH = 3.0;
const SPREAD = 0.75;
const OVERHANG = 0.5;
// Stands for the distance of the sky, and of a pixel that is covered.
const NO_SURFACE = 1e30;

@group(0) @binding(25) var depth: texture_2d<f32>;
@group(0) @binding(26) var depth_samples: texture_multisampled_2d<f32>;
@group(0) @binding(27) var nearest: sampler;

// The stretch that was last requested. The rest of a block's samples mostly fall in it.
var<private> covered = vec2f(NO_SURFACE, -NO_SURFACE);

fn block_of(id: vec3u) -> vec2u {
    let columns = (frame.size.x + shadow_frame.block - 1u) / shadow_frame.block;
    return vec2u(flat_index(id) % columns, flat_index(id) / columns) * shadow_frame.block;
}

// How many squares of 4 by 4 pixels a block has, or 0 if it is below the viewport.
fn squares_in(block: vec2u) -> u32 {
    return select(0u, shadow_frame.block * shadow_frame.block / 16u, block.y < frame.size.y);
}

fn square_at(block: vec2u, nth: u32) -> vec2u {
    return block + vec2u(nth % 2u, nth / 2u) * 4u;
}

// How far along their lines of sight four pixels' surfaces are.
fn distances_of(x: vec4u, y: vec4u, depths: vec4f) -> vec4f {
    let pixels = mat4x4f(vec4f(x) + 0.5, vec4f(y) + 0.5, depths, vec4f(1.0));
    let is_sky = depths == vec4f(select(1.0, 0.0, frame.depth_sign > 0.0));
    return select((pixels * shadow_frame.along) / (pixels * shadow_frame.divisor), vec4f(NO_SURFACE), is_sky);
}

fn least_above(distances: vec4f, bound: f32) -> vec4f {
    return select(vec4f(NO_SURFACE), distances, (distances > vec4f(bound)) & ((distances < vec4f(covered.x)) | (distances > vec4f(covered.y))));
}

fn nearest_beyond(all: mat4x4f, bound: f32) -> f32 {
    let four = min(min(least_above(all[0], bound), least_above(all[1], bound)), min(least_above(all[2], bound), least_above(all[3], bound)));
    return min(min(four.x, four.y), min(four.z, four.w));
}

fn most_up_to(distances: vec4f, bound: f32) -> vec4f {
    return select(vec4f(-NO_SURFACE), distances, distances <= vec4f(bound));
}

fn farthest_up_to(all: mat4x4f, bound: f32) -> f32 {
    let four = max(max(most_up_to(all[0], bound), most_up_to(all[1], bound)), max(most_up_to(all[2], bound), most_up_to(all[3], bound)));
    return max(max(four.x, four.y), max(four.z, four.w));
}

fn request_for(block: vec2u, distances: mat4x4f) {
    var near = nearest_beyond(distances, -NO_SURFACE);
    while near < NO_SURFACE {
        let middle = 0.5 * vec2f(block + min(block + shadow_frame.block, frame.size));
        let on_screen = vec3f((middle / vec2f(frame.size) * 2.0 - 1.0) * vec2f(1.0, -1.0), 1.0);
        let origin = shadow_frame.ray_origin * on_screen;
        let direction = shadow_frame.ray_direction * on_screen;
        let width = f32(shadow_frame.block) * shadow_pixel_at(abs(near));
        let far = farthest_up_to(distances, near + STRETCH * width);
        let error = shadow_frame.depth_error.x + shadow_frame.depth_error.y * far * far;
        let spread = (SPREAD + OVERHANG * length(direction)) * width + error;
        shadow_request_stretch(origin + direction * near, origin + direction * far, spread, lights_at(middle + vec2f(shadow_frame.viewport)));
        covered = vec2f(near, far) + vec2f(-OVERHANG, OVERHANG) * width;
        near = nearest_beyond(distances, max(near, far));
    }
}

// Two by two pixels. At an edge of the viewport they step back, and take some pixels twice.
fn quad(first: vec2u) -> vec4f {
    let meeting = min(first + 1u, frame.size - 1u);
    let depths = textureGather(0, depth, nearest, vec2f(shadow_frame.depth_origin + meeting) / vec2f(textureDimensions(depth)));
    let before = max(meeting, vec2u(1u)) - 1u;
    return distances_of(vec4u(before.x, meeting.x, meeting.x, before.x), vec4u(meeting.yy, before.yy), depths);
}

@compute @workgroup_size(WORKGROUP)
fn request_pages(@builtin(global_invocation_id) id: vec3u) {
    let block = block_of(id);
    for (var nth = 0u; nth < squares_in(block); nth++) {
        let at = square_at(block, nth);
        request_for(block, mat4x4f(quad(at), quad(at + vec2u(2u, 0u)), quad(at + vec2u(0u, 2u)), quad(at + 2u)));
    }
}

// One sample in each of four pixels side by side.
fn row(first: vec2u, sample: u32) -> vec4f {
    let x = min(first.x + vec4u(0u, 1u, 2u, 3u), vec4u(frame.size.x - 1u));
    let y = min(first.y, frame.size.y - 1u);
    let at = shadow_frame.depth_origin + vec2u(0u, y);
    return distances_of(x, vec4u(y), vec4f(
        textureLoad(depth_samples, at + vec2u(x.x, 0u), i32(sample)).x,
        textureLoad(depth_samples, at + vec2u(x.y, 0u), i32(sample)).x,
        textureLoad(depth_samples, at + vec2u(x.z, 0u), i32(sample)).x,
        textureLoad(depth_samples, at + vec2u(x.w, 0u), i32(sample)).x,
    ));
}

@compute @workgroup_size(WORKGROUP)
fn request_pages_of_samples(@builtin(global_invocation_id) id: vec3u) {
    let block = block_of(id);
    for (var nth = 0u; nth < squares_in(block) * frame.samples; nth++) {
        let at = square_at(block, nth / frame.samples);
        let sample = nth % frame.samples;
        let down = vec2u(0u, 1u);
        request_for(block, mat4x4f(row(at, sample), row(at + down, sample), row(at + 2u * down, sample), row(at + 3u * down, sample)));
    }
}
