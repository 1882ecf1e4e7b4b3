// Uses: cull/scene/instance.wgsl, cull/stream/decode.wgsl, debug/color.wgsl, render/pose.wgsl

// Draws what a view submitted with no material: in a colour for each cluster or level, or as heat that adds up.

const STREAM_GROUP = 1u;

struct Sight {
    clip_from_eye: mat4x4f,
    eye: vec3f,
    is_linear: u32,
    // What each layer of overdraw adds.
    heat: vec3f,
    by_level: u32,
    // Measured from the eye.
    clip_planes: array<vec4f, 6>,
}

@group(0) @binding(0) var<uniform> sight: Sight;
@group(0) @binding(1) var<storage, read> instances: array<Instance>;
@group(0) @binding(2) var<storage, read> positions: array<f32>;
@group(0) @binding(3) var supplements: texture_2d<u32>;
@group(0) @binding(4) var deformers: texture_2d<u32>;
@group(0) @binding(5) var poses: texture_2d<u32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) @interpolate(flat, either) color: vec3f,
}

fn hue(turns: f32) -> vec3f {
    return saturate(abs(fract(turns + vec3f(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0);
}

// A bright colour that follows from two numbers, and is far from that of their neighbours.
fn color_of(instance: u32, cluster: u32) -> vec3f {
    var hash = (instance + 1u) * 0x9e3779b1u + cluster * 0x85ebca6bu;
    hash = (hash ^ (hash >> 15u)) * 0x2c1b3c6du;
    let random = unpack4x8unorm(hash ^ (hash >> 13u));
    return mix(vec3f(1.0), hue(random.w), 0.45 + 0.4 * random.z) * (0.75 + 0.25 * random.y);
}

fn corner(rest: vec3f, vertex: u32, instance: u32, cluster: u32, level: u32) -> Corner {
    let local = posed(Posed(rest, vec3f()), vertex, supplements_in(supplements, instance), deformers, poses).position;
    let at = from_eye(instances[instance].row_x, instances[instance].row_y, instances[instance].row_z, sight.eye, local);
    let of_level = mix(vec3f(1.0), hue((f32(level) - 1.0) / 6.0), f32(level != 0u) * 0.8);
    return Corner(sight.clip_from_eye * vec4f(at, 1.0), at, select(color_of(instance, cluster), of_level, sight.by_level != 0u));
}

// A mesh that has a record is culled whole, so it is one colour.
@vertex
fn from_record(@builtin(vertex_index) vertex: u32, @location(0) local: vec3f, @location(1) instance: u32) -> Corner {
    return corner(local, vertex, instance, 0u, 0u);
}

@vertex
fn from_stream(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> Corner {
    let found = stream_vertex(index, copy);
    let at = found.vertex * 3u;
    // Where a cluster's body is stays the same from frame to frame.
    let body = stream_corner(index, copy).body;
    let level = stream_clusters[body + 1u] >> STREAM_LEVEL_SHIFT;
    var out = corner(vec3f(positions[at], positions[at + 1u], positions[at + 2u]), found.vertex, found.instance, body, level);
    out.position = select(out.position, vec4f(2.0, 2.0, 2.0, 1.0), found.is_padding);
    return out;
}

fn is_clipped(position: vec3f) -> bool {
    var least = 1.0;
    for (var i = 0; i < 6; i++) {
        least = min(least, dot(sight.clip_planes[i], vec4f(position, 1.0)));
    }
    return least < 0.0;
}

// Only the pipelines of blended surfaces read its alpha.
@fragment
fn clusters(in: Corner) -> @location(0) vec4f {
    let face = cross(normalize(dpdx(in.from_eye)), normalize(dpdy(in.from_eye)));
    let tilt = abs(dot(face, vec3f(0.36, 0.8, 0.48))) / length(face);
    if is_clipped(in.from_eye) {
        discard;
    }
    // A line or a point has no face.
    return vec4f(for_target(in.color * (0.68 + 0.32 * select(1.0, tilt, tilt <= 1.0)), sight.is_linear), 0.4);
}

@fragment
fn overdraw(in: Corner) -> @location(0) vec4f {
    if is_clipped(in.from_eye) {
        discard;
    }
    return vec4f(sight.heat, 1.0);
}
