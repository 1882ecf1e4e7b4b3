// Uses: gpu/texels.wgsl
//
// Morphs and skins a vertex, from three tables.
//
// The *supplements* have two texels for each instance: a `Supplements`, and the host's data.
//
// A *pose* is the weights of the morph targets, four to a texel, and then three rows for each joint.
//
// A mesh's *deformer* starts with a `DeformerLevel` for each of its surfaces that deforms. Each vertex of those then has, if there are
// targets, a texel with where its changes start and how many it has; and a texel for each two of its joints, with their
// weights. A change is two texels: what it adds to the position, with its target, and what it adds to the normal.

const SUPPLEMENT_TEXELS = 2u;

// Flags of a level. Below them is how many texels of joints each vertex has.
const HAS_TARGETS = 256u;
const HAS_NEXT_LEVEL = 512u;
// Keeps a loop short even in a frame that lacks a lost upload.
const MOST_CHANGES = 65535u;

struct Supplements {
    // Tells the instance from those that had its index before.
    serial: u32,
    // Each of these is 1 more than where the thing starts, or 0 if the instance has none.
    deformer: u32,
    weights: u32,
    joints: u32,
}

struct DeformerLevel {
    first_vertex: u32,
    vertices: u32,
    start: u32,
    flags: u32,
}

struct Posed {
    position: vec3f,
    normal: vec3f,
}

fn supplements_in(table: texture_2d<u32>, instance: u32) -> Supplements {
    let words = texel_or_zeros(table, instance * SUPPLEMENT_TEXELS);
    return Supplements(words.x, words.y, words.z, words.w);
}

// It has no vertices if no level has this one.
fn level_with(vertex: u32, deformers: texture_2d<u32>, deformer: u32) -> DeformerLevel {
    var found = vec4u();
    for (var next = deformer; next != 0u;) {
        let level = texel_at(deformers, next - 1u);
        let has_it = vertex - level.x < level.y;
        found = select(found, level, has_it);
        next = select(next + 1u, 0u, has_it || (level.w & HAS_NEXT_LEVEL) == 0u);
    }
    return DeformerLevel(found.x, found.y, found.z, found.w);
}

// `vertex` is its number in the vertex buffers. Its normal has a length of 1, or is zero and stays so.
fn posed(rest: Posed, vertex: u32, supplements: Supplements, deformers: texture_2d<u32>, poses: texture_2d<u32>) -> Posed {
    let level = level_with(vertex, deformers, select(supplements.deformer, 0u, supplements.weights == 0u));
    let has_targets = (level.flags & HAS_TARGETS) != 0u;
    let pairs = level.flags % HAS_TARGETS;
    let own = level.start + (vertex - level.first_vertex) * (u32(has_targets) + pairs);
    var position = rest.position;
    var normal = rest.normal;

    if has_targets {
        let changes = texel_at(deformers, own);
        for (var nth = 0u; nth < min(changes.y, MOST_CHANGES); nth++) {
            let at = level.start + changes.x + nth * 2u;
            let change = texel_at(deformers, at);
            let weight = floats_at(poses, supplements.weights - 1u + change.w / 4u)[change.w % 4u];
            position += weight * bitcast<vec3f>(change.xyz);
            normal += weight * floats_at(deformers, at + 1u).xyz;
        }
    }

    if pairs != 0u && supplements.joints != 0u {
        var rows = mat3x4f();
        for (var nth = 0u; nth < pairs; nth++) {
            let pair = texel_at(deformers, own + u32(has_targets) + nth);
            rows += joint_at(poses, supplements.joints - 1u + pair.x * 3u) * bitcast<f32>(pair.y);
            rows += joint_at(poses, supplements.joints - 1u + pair.z * 3u) * bitcast<f32>(pair.w);
        }
        position = vec4f(position, 1.0) * rows;
        normal = turned(normal, rows[0].xyz, rows[1].xyz, rows[2].xyz);
    }
    return Posed(position, select(normal, vec3f(), all(rest.normal == vec3f())));
}

fn joint_at(poses: texture_2d<u32>, at: u32) -> mat3x4f {
    return mat3x4f(floats_at(poses, at), floats_at(poses, at + 1u), floats_at(poses, at + 2u));
}

// A normal under a matrix with these rows. The cofactors keep it square to the surface under any scale, but turn it in a mirror.
fn turned(normal: vec3f, x: vec3f, y: vec3f, z: vec3f) -> vec3f {
    return normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * sign(dot(x, cross(y, z)));
}
