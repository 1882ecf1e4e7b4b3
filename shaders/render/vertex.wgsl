// Uses: cull/scene/instance.wgsl, cull/stream/decode.wgsl, render/globals.wgsl, render/lines.wgsl, render/material.wgsl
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

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    cutoff: f32,
    // Its flags, and its texture's layer, origin and size.
    image: vec4u,
    // Metallic and roughness as floats, the square root of its specular colour as bytes, and where its maps start.
    finish: vec4u,
}

@group(0) @binding(1) var<storage, read> instances: array<Instance>;
@group(0) @binding(2) var<storage, read> materials: array<Material>;
// Three words for each vertex in each: its position; its UV and material; its normal and colour.
@group(0) @binding(3) var<storage, read> positions: array<f32>;
@group(0) @binding(4) var<storage, read> uvs: array<f32>;
@group(0) @binding(5) var<storage, read> normals_and_colors: array<u32>;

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
    @location(5) @interpolate(flat, either) image: vec4u,
    @location(6) @interpolate(flat, either) emissive_and_cutoff: vec4f,
    @location(7) @interpolate(flat, either) finish: vec4u,
    // At a vertex: 1 for each of the six clip planes that keeps it, and then 1 if any does not.
    @location(8) kept: vec3f,
    @location(9) kept_and_clipped: vec4f,
}

struct Vertex {
    instance: u32,
    material: u32,
    id: u32,
    from_eye: vec3f,
    clip: vec4f,
    // The share of the way to the other end of its line that clipping has moved it.
    moved: f32,
}

fn vertex_at(local: vec3f, instance: u32, material: u32, id: u32) -> Vertex {
    let position = from_eye(instances[instance].row_x, instances[instance].row_y, instances[instance].row_z, globals.eye, local);
    let own = instances[instance].data.x;
    return Vertex(instance, select(own - 1u, material, own == 0u), id, position, globals.clip_from_eye * vec4f(position, 1.0), 0.0);
}

fn position_of(number: u32) -> vec3f {
    return vec3f(positions[number * 3u], positions[number * 3u + 1u], positions[number * 3u + 2u]);
}

fn stored_vertex(corner: StreamVertex, number: u32) -> Vertex {
    return vertex_at(position_of(number), corner.instance, corner.tag, corner.id);
}

fn pulled(corner: StreamVertex) -> Vertex {
    var vertex = stored_vertex(corner, corner.vertex);
    var is_drawn = !corner.is_padding;
    if LINES {
        // Both ends take the line in the same direction, so they agree on whether any of it is left.
        let start = stored_vertex(corner, min(corner.vertex, corner.other_end));
        let end = stored_vertex(corner, max(corner.vertex, corner.other_end));
        let span = span_in_guard_band(start.clip, end.clip);
        let is_start = corner.vertex <= corner.other_end;
        is_drawn = is_drawn && span.x <= span.y;
        vertex.moved = select(1.0 - span.y, span.x, is_start);
        vertex.clip += vertex.moved * (select(start.clip, end.clip, is_start) - vertex.clip);
        vertex.from_eye += vertex.moved * (select(start.from_eye, end.from_eye, is_start) - vertex.from_eye);
    }
    vertex.clip = select(vec4f(2.0, 2.0, 2.0, 1.0), vertex.clip, is_drawn);
    return vertex;
}

// A tint is stored as its square root, for fine steps in the dark, and inverted, so that zero changes nothing.
fn tinted(v: Vertex) -> vec4f {
    let root = unpack4x8unorm(~instances[v.instance].data.y);
    return materials[v.material].base_color * root * root;
}

// Unfolds an octahedron. A word that no normal has stands for none.
fn normal_of(word: u32) -> vec3f {
    let folded = unpack2x16snorm(word);
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    let normal = vec3f(folded - sign(folded) * max(-z, 0.0), z);
    return select(normal, vec3f(), word == 0x80008000u);
}

// How far a point is on the kept side of three clip planes, from `first` on.
fn heights(position: vec3f, first: u32) -> vec3f {
    return vec4f(position, 1.0) * mat3x4f(globals.clip_planes[first], globals.clip_planes[first + 1u], globals.clip_planes[first + 2u]);
}

fn full(v: Vertex, uv: vec2f, normal_and_color: vec3u) -> Full {
    let x = instances[v.instance].row_x.xyz;
    let y = instances[v.instance].row_y.xyz;
    let z = instances[v.instance].row_z.xyz;
    // The cofactors keep normals square to the surface under any scale, but turn them in a mirror.
    let turned = normal_of(normal_and_color.x) * mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * sign(dot(x, cross(y, z)));
    let material = materials[v.material];
    // With its lowest bit clear, the colour is white and its words hold the second UVs.
    let has_color = (normal_and_color.z & 1u) != 0u;
    var color = select(vec4f(1.0), vec4f(unpack2x16unorm(normal_and_color.y), unpack2x16unorm(normal_and_color.z)), has_color);
    if FLAT {
        color = vec4f(1.0, 1.0, 1.0, select(1.0, color.a, (material.image.x & MASKED) != 0u));
    }
    var kept = mat2x3f();
    if CLIPS {
        kept = mat2x3f(vec3f(heights(v.from_eye, 0u) >= vec3f()), vec3f(heights(v.from_eye, 3u) >= vec3f()));
    }
    return Full(
        v.clip,
        vec2u(v.instance + 1u, v.id),
        v.from_eye,
        unit_or(turned, vec3f(0.0)),
        vec4f(uv, bitcast<vec2f>(select(normal_and_color.yz, vec2u(), has_color))),
        tinted(v) * color,
        material.image | vec4u(select(HAS_SECOND_UVS, 0u, has_color), 0u, 0u, 0u),
        vec4f(material.emissive, material.cutoff),
        material.finish,
        kept[0],
        vec4f(kept[1], f32(any(kept[0] * kept[1] == vec3f()))),
    );
}

@vertex
fn record_bare(@location(0) local: vec3f, @location(1) instance: u32) -> @builtin(position) @invariant vec4f {
    return vertex_at(local, instance, 0u, 0u).clip;
}

@vertex
fn record_plain(@location(0) local: vec3f, @location(1) instance: u32, @location(3) material: u32) -> Plain {
    let v = vertex_at(local, instance, material, 0u);
    return Plain(v.clip, tinted(v).rgb);
}

@vertex
fn record_named(@builtin(vertex_index) id: u32, @location(0) local: vec3f, @location(1) instance: u32, @location(3) material: u32) -> Named {
    let v = vertex_at(local, instance, material, id);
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
    return full(vertex_at(local, instance, material, id), uv, normal_and_color);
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

// A vertex with the attributes of the one that has this number.
fn full_as(v: Vertex, number: u32) -> Full {
    let at = number * 3u;
    return full(v, vec2f(uvs[at], uvs[at + 1u]), vec3u(normals_and_colors[at], normals_and_colors[at + 1u], normals_and_colors[at + 2u]));
}

@vertex
fn stream_full(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> Full {
    let corner = stream_vertex(index, copy);
    let v = pulled(corner);
    var out = full_as(v, corner.vertex);
    if LINES {
        let other = full_as(v, corner.other_end);
        out.normal += v.moved * (other.normal - out.normal);
        out.uv += v.moved * (other.uv - out.uv);
        out.color += v.moved * (other.color - out.color);
    }
    return out;
}
