// Uses: cull/scene/instance.wgsl, cull/stream/decode.wgsl, render/globals.wgsl, render/lines.wgsl, render/material.wgsl
// Uses: render/pose.wgsl, render/no_hooks.wgsl
//
// The main pass's vertices. Records take theirs from vertex buffers, and the stream pulls the same
// bytes from the same buffers. Both then go the same way, so a mesh looks alike by either.

const STREAM_GROUP = 3u;

// Colours come from the material alone, and textures only mask.
override FLAT = false;
// Whether the view has clip planes.
override CLIPS = false;
// Whether the primitives are lines. Only the stream draws those.
override LINES = false;
// Whether they are lines or points.
override THIN = false;
// Whether an instance may have a pose.
override POSED = false;

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    cutoff: f32,
    // Its flags, and its texture's layer and size.
    image: vec3u,
    // Metallic and roughness as floats, the square roots of its specular colour and transmission as bytes, and where its maps start.
    finish: vec4u,
}

@group(0) @binding(1) var<storage, read> instances: array<Instance>;
@group(0) @binding(2) var<storage, read> materials: array<Material>;
// Three words for each vertex in each: its position; its UV and material; its normal and colour.
@group(0) @binding(3) var<storage, read> positions: array<f32>;
@group(0) @binding(4) var<storage, read> uvs: array<f32>;
@group(0) @binding(5) var<storage, read> normals_and_colors: array<u32>;
@group(0) @binding(9) var supplements: texture_2d<u32>;
@group(0) @binding(10) var deformers: texture_2d<u32>;
@group(0) @binding(11) var poses: texture_2d<u32>;

struct Plain {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat, either) color: vec3f,
}

struct Named {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat, either) color: vec3f,
    // The instance's index plus 1, and a vertex of the triangle.
    @location(1) @interpolate(flat, either) id: vec2u,
}

struct Full {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat, either) id: vec2u,
    @location(1) from_eye: vec3f,
    @location(2) normal: vec3f,
    // The first set and the second.
    @location(3) uv: vec4f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat, either) image: vec3u,
    @location(6) @interpolate(flat, either) emissive_and_cutoff: vec4f,
    @location(7) @interpolate(flat, either) finish: vec4u,
    // At a vertex: 1 for each of the six clip planes that keeps it, and then 1 if any does not.
    @location(8) kept: vec3f,
    @location(9) kept_and_clipped: vec4f,
    // A shader with hooks has these too. Others would pay for them unused.
    //+ @location(10) last_from_eye: vec3f,
    //+ @location(11) local: vec3f,
    //+ @location(12) passed: vec4f,
    //+ @location(13) @interpolate(flat, either) data: vec4f,
}

// A vertex in its instance's own space. A pass pays only for the fields that it reads.
struct Local {
    position: vec3f,
    normal: vec3f,
    // The first set and the second.
    uv: vec4f,
    color: vec4f,
    has_second_uvs: bool,
    // From a custom vertex shader to its surface.
    passed: vec4f,
}

struct Vertex {
    instance: u32,
    material: u32,
    id: u32,
    local: Local,
    from_eye: vec3f,
    // Where it was in the view's last frame, from that frame's eye.
    last_from_eye: vec3f,
    clip: vec4f,
}

// Unfolds an octahedron. A word that no normal has stands for none.
fn normal_of(word: u32) -> vec3f {
    let folded = unpack2x16snorm(word);
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    let normal = vec3f(folded - sign(folded) * max(-z, 0.0), z);
    return select(normal, vec3f(), word == 0x80008000u);
}

// `number` is the vertex's. `Packed` in `vertices.rs` says what its last two words can hold.
fn unpacked(number: u32, position: vec3f, uv: vec2f, normal_and_color: vec3u) -> Local {
    const ELSEWHERE = 0xfffffffeu;
    let has_second_uvs = (normal_and_color.z & 1u) == 0u;
    var color = select(normal_and_color.yz, vec2u(0xffffffffu), has_second_uvs);
    var second_uv = bitcast<vec2f>(select(vec2u(), normal_and_color.yz, has_second_uvs));
    if normal_and_color.z == ELSEWHERE {
        let at = (number + normal_and_color.y) * 3u;
        color = vec2u(normals_and_colors[at + 1u], normals_and_colors[at + 2u]);
        second_uv = vec2f(uvs[at], uvs[at + 1u]);
    }
    let rgba = vec4f(unpack2x16unorm(color.x), unpack2x16unorm(color.y));
    return Local(position, normal_of(normal_and_color.x), vec4f(uv, second_uv), rgba, has_second_uvs, vec4f());
}

fn only_position(position: vec3f) -> Local {
    return unpacked(0u, position, vec2f(), vec3u());
}

// The vertex that has this number in the buffers.
fn stored(number: u32) -> Local {
    let at = number * 3u;
    return unpacked(
        number,
        vec3f(positions[at], positions[at + 1u], positions[at + 2u]),
        vec2f(uvs[at], uvs[at + 1u]),
        vec3u(normals_and_colors[at], normals_and_colors[at + 1u], normals_and_colors[at + 2u]),
    );
}

fn in_pose(rest: Local, number: u32, own: Supplements, table: texture_2d<u32>) -> Local {
    var local = rest;
    let moved = posed(Posed(rest.position, unit_or(rest.normal, vec3f())), number, own, deformers, table);
    local.position = moved.position;
    local.normal = moved.normal;
    return local;
}

// A vertex as its instance's pose and its material's shader leave it.
fn deformed(rest: Local, number: u32, instance: u32) -> Local {
    var local = rest;
    if POSED {
        local = in_pose(rest, number, supplements_in(supplements, instance), poses);
    }
    return reshaped(local, instance);
}

fn placed(instance: u32, eye: vec3f, local: vec3f) -> vec3f {
    return from_eye(instances[instance].row_x, instances[instance].row_y, instances[instance].row_z, eye, local);
}

fn vertex_at(rest: Local, number: u32, instance: u32, material: u32, id: u32) -> Vertex {
    let local = deformed(rest, number, instance);
    let position = placed(instance, globals.eye, local.position);
    let own = instances[instance].data.x;
    let before = last_place(rest, number, instance, position);
    return Vertex(instance, select(own - 1u, material, own == 0u), id, local, position, before, globals.clip_from_eye * vec4f(position, 1.0));
}

fn stored_vertex(corner: StreamVertex, number: u32) -> Vertex {
    return vertex_at(stored(number), number, corner.instance, corner.tag, corner.id);
}

// One end of a line, moved by a share of the way to the other.
fn toward(own: Vertex, other: Vertex, share: f32) -> Vertex {
    var v = own;
    v.clip += share * (other.clip - v.clip);
    v.from_eye += share * (other.from_eye - v.from_eye);
    v.last_from_eye += share * (other.last_from_eye - v.last_from_eye);
    v.local.position += share * (other.local.position - v.local.position);
    v.local.normal += share * (other.local.normal - v.local.normal);
    v.local.uv += share * (other.local.uv - v.local.uv);
    v.local.color += share * (other.local.color - v.local.color);
    v.local.passed += share * (other.local.passed - v.local.passed);
    return v;
}

fn pulled(corner: StreamVertex) -> Vertex {
    var vertex: Vertex;
    var is_drawn = !corner.is_padding;
    if LINES {
        // Both ends take the line in the same direction, so they agree on whether any of it is left.
        let start = stored_vertex(corner, min(corner.vertex, corner.other_end));
        let end = stored_vertex(corner, max(corner.vertex, corner.other_end));
        let span = span_in_guard_band(start.clip, end.clip);
        is_drawn = is_drawn && span.x <= span.y;
        if corner.vertex <= corner.other_end {
            vertex = toward(start, end, span.x);
        } else {
            vertex = toward(end, start, 1.0 - span.y);
        }
    } else {
        vertex = stored_vertex(corner, corner.vertex);
    }
    vertex.clip = select(vec4f(2.0, 2.0, 2.0, 1.0), vertex.clip, is_drawn);
    return vertex;
}

// A tint is stored as its square root, for fine steps in the dark, and inverted, so that zero changes nothing.
fn tinted(v: Vertex) -> vec4f {
    let root = unpack4x8unorm(~instances[v.instance].data.y);
    return materials[v.material].base_color * root * root;
}

// How far a point is on the kept side of three clip planes, from `first` on.
fn heights(position: vec3f, first: u32) -> vec3f {
    return vec4f(position, 1.0) * mat3x4f(globals.clip_planes[first], globals.clip_planes[first + 1u], globals.clip_planes[first + 2u]);
}

fn full(v: Vertex) -> Full {
    let normal = turned(v.local.normal, instances[v.instance].row_x.xyz, instances[v.instance].row_y.xyz, instances[v.instance].row_z.xyz);
    let material = materials[v.material];
    var color = v.local.color;
    if FLAT {
        color = vec4f(1.0, 1.0, 1.0, select(1.0, color.a, (material.image.x & MASKED) != 0u));
    }
    var kept = mat2x3f();
    if CLIPS {
        kept = mat2x3f(vec3f(heights(v.from_eye, 0u) >= vec3f()), vec3f(heights(v.from_eye, 3u) >= vec3f()));
    }
    var out: Full;
    out.position = v.clip;
    out.id = vec2u(v.instance + 1u, v.id);
    out.from_eye = v.from_eye;
    out.normal = unit_or(normal, vec3f(0.0));
    out.uv = v.local.uv;
    out.color = tinted(v) * color;
    out.image = material.image | vec3u(select(0u, HAS_SECOND_UVS, v.local.has_second_uvs), 0u, 0u);
    out.emissive_and_cutoff = vec4f(material.emissive, material.cutoff);
    out.finish = material.finish;
    out.kept = kept[0];
    out.kept_and_clipped = vec4f(kept[1], f32(any(kept[0] * kept[1] == vec3f())));
    return with_hook_varyings(out, v);
}

@vertex
fn record_bare(@builtin(vertex_index) id: u32, @location(0) local: vec3f, @location(1) instance: u32) -> @builtin(position) @invariant vec4f {
    return vertex_at(only_position(local), id, instance, 0u, id).clip;
}

@vertex
fn record_plain(@builtin(vertex_index) id: u32, @location(0) local: vec3f, @location(1) instance: u32, @location(3) material: u32) -> Plain {
    let v = vertex_at(only_position(local), id, instance, material, id);
    return Plain(v.clip, tinted(v).rgb);
}

@vertex
fn record_named(@builtin(vertex_index) id: u32, @location(0) local: vec3f, @location(1) instance: u32, @location(3) material: u32) -> Named {
    let v = vertex_at(only_position(local), id, instance, material, id);
    return Named(v.clip, tinted(v).rgb, vec2u(instance + 1u, id));
}

@vertex
fn record_full(
    @builtin(vertex_index) id: u32,
    @location(0) local: vec3f,
    @location(1) instance: u32,
    @location(2) uv: vec2f,
    @location(3) material: u32,
    @location(4) normal_and_color: vec3u,
) -> Full {
    return full(vertex_at(unpacked(id, local, uv, normal_and_color), id, instance, material, id));
}

@vertex
fn stream_bare(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> @builtin(position) @invariant vec4f {
    return pulled(stream_vertex(index, copy)).clip;
}

@vertex
fn stream_plain(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> Plain {
    let v = pulled(stream_vertex(index, copy));
    return Plain(v.clip, tinted(v).rgb);
}

@vertex
fn stream_named(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> Named {
    let v = pulled(stream_vertex(index, copy));
    return Named(v.clip, tinted(v).rgb, vec2u(v.instance + 1u, v.id));
}

@vertex
fn stream_full(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> Full {
    return full(pulled(stream_vertex(index, copy)));
}
