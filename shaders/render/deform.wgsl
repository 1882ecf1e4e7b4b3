// Morphs and skins the vertices of the posed instances that a phase draws, into each one's own copy.
//
// A *chunk* is one workgroup's vertices of one copy. It remembers the version of the pose that it holds,
// so it is deformed once for each pose, by the first view that draws it.

const CHUNK = 64u;
const HEADER_ROWS = 3u;
const DELTA_WORDS = 7u;
const NONE = 0xffffffffu;
const NO_NORMAL = 0x80008000u;

struct Chunk {
    // Where its pose starts, or NONE.
    pose: u32,
    version: u32,
}

struct Queue {
    // The workgroups of `deform`.
    columns: atomic<u32>,
    rows: atomic<u32>,
    layers: u32,
    queued: atomic<u32>,
    chunk_count: u32,
    // Where the bits of the drawn instances start, and how many workgroups fit a row.
    first_bits: u32,
    row: u32,
    // Counts through a frame.
    vertices: atomic<u32>,
    chunks: array<u32>,
}

// The first rows of a pose. Three rows for each joint follow them, then the targets' weights.
struct Pose {
    instance: u32,
    version: u32,
    // The first vertex of the mesh, and of the copy.
    source: u32,
    copy: u32,
    vertices: u32,
    // Where the mesh's deformation starts, and its words for each vertex.
    deformation: u32,
    stride: u32,
    // Joints of each vertex, or 0 if the pose has none.
    influences: u32,
    first_chunk: u32,
    weights: u32,
    targets: u32,
}

@group(0) @binding(0) var<storage, read> drawn: array<u32>;
@group(0) @binding(1) var<storage, read> poses: array<vec4u>;
// For each vertex: where its deltas start, then a joint and a weight for each influence. A delta is a
// target, and its change to the position and to the normal.
@group(0) @binding(2) var<storage, read> deformations: array<u32>;
@group(0) @binding(3) var<storage, read_write> chunks: array<Chunk>;
@group(0) @binding(4) var<storage, read_write> queue: Queue;
@group(0) @binding(5) var<storage, read_write> positions: array<f32>;
@group(0) @binding(6) var<storage, read_write> uvs: array<u32>;
@group(0) @binding(7) var<storage, read_write> normals_and_colors: array<u32>;

fn pose_at(at: u32) -> Pose {
    let a = poses[at];
    let b = poses[at + 1u];
    let c = poses[at + 2u];
    return Pose(a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z);
}

@compute @workgroup_size(CHUNK)
fn queue_chunks(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x + id.y * queue.row * CHUNK;
    if index >= queue.chunk_count || chunks[index].pose == NONE {
        return;
    }
    let pose = pose_at(chunks[index].pose);
    let is_drawn = ((drawn[queue.first_bits + pose.instance / 32u] >> (pose.instance % 32u)) & 1u) != 0u;
    if !is_drawn || chunks[index].version == pose.version {
        return;
    }
    chunks[index].version = pose.version;
    let place = atomicAdd(&queue.queued, 1u);
    queue.chunks[place] = index;
    atomicMax(&queue.columns, min(place + 1u, queue.row));
    atomicMax(&queue.rows, place / queue.row + 1u);
    atomicAdd(&queue.vertices, min(CHUNK, pose.vertices - (index - pose.first_chunk) * CHUNK));
}

fn vector_at(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(deformations[at], deformations[at + 1u], deformations[at + 2u]));
}

fn signs(of_these: vec2f) -> vec2f {
    return select(vec2f(1.0), vec2f(-1.0), of_these < vec2f());
}

// A normal is stored folded onto an octahedron.
fn unfolded(word: u32) -> vec3f {
    let square = unpack2x16snorm(word);
    let z = 1.0 - abs(square.x) - abs(square.y);
    return normalize(vec3f(square - signs(square) * max(-z, 0.0), z));
}

fn folded(normal: vec3f) -> u32 {
    let size = abs(normal.x) + abs(normal.y) + abs(normal.z);
    let upper = normal.xy / max(size, 1e-30);
    let square = select(upper, (1.0 - abs(upper.yx)) * signs(upper), normal.z < 0.0);
    return select(NO_NORMAL, pack2x16snorm(square), size > 1e-30);
}

@compute @workgroup_size(CHUNK)
fn deform(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    let place = workgroup.x + workgroup.y * queue.row;
    if place >= atomicLoad(&queue.queued) {
        return;
    }
    let chunk = queue.chunks[place];
    let start = chunks[chunk].pose;
    let pose = pose_at(start);
    let vertex = (chunk - pose.first_chunk) * CHUNK + lane;
    if vertex >= pose.vertices {
        return;
    }
    let source = (pose.source + vertex) * 3u;
    let own = pose.deformation + vertex * pose.stride;
    var position = vec3f(positions[source], positions[source + 1u], positions[source + 2u]);
    var normal = unfolded(normals_and_colors[source]);

    // The count of targets bounds the loop even in a frame that lacks a lost upload.
    let deltas = min((deformations[own + pose.stride] - deformations[own]) / DELTA_WORDS, pose.targets);
    for (var i = 0u; i < deltas; i++) {
        let at = pose.deformation + deformations[own] + i * DELTA_WORDS;
        let weight = bitcast<f32>(poses[pose.weights + deformations[at] / 4u][deformations[at] % 4u]);
        position += weight * vector_at(at + 1u);
        normal += weight * vector_at(at + 4u);
    }

    if pose.influences != 0u {
        var x = vec4f();
        var y = vec4f();
        var z = vec4f();
        for (var i = 0u; i < pose.influences; i++) {
            let joint = start + HEADER_ROWS + deformations[own + 1u + i * 2u] * 3u;
            let weight = bitcast<f32>(deformations[own + 2u + i * 2u]);
            x += weight * bitcast<vec4f>(poses[joint]);
            y += weight * bitcast<vec4f>(poses[joint + 1u]);
            z += weight * bitcast<vec4f>(poses[joint + 2u]);
        }
        position = vec4f(position, 1.0) * mat3x4f(x, y, z);
        // The cofactors keep normals square to the surface under any scale, but turn them in a mirror.
        let cofactors = mat3x3f(cross(y.xyz, z.xyz), cross(z.xyz, x.xyz), cross(x.xyz, y.xyz));
        normal = normal * cofactors * sign(dot(x.xyz, cofactors[0]));
    }

    let copy = (pose.copy + vertex) * 3u;
    for (var i = 0u; i < 3u; i++) {
        uvs[copy + i] = uvs[source + i];
    }
    positions[copy] = position.x;
    positions[copy + 1u] = position.y;
    positions[copy + 2u] = position.z;
    normals_and_colors[copy] = select(folded(normal), NO_NORMAL, normals_and_colors[source] == NO_NORMAL);
    normals_and_colors[copy + 1u] = normals_and_colors[source + 1u];
    normals_and_colors[copy + 2u] = normals_and_colors[source + 2u];
}
