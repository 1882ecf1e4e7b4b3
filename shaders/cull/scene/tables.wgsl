// Uses: cull/scene/instance.wgsl

// The scene's tables. A *member* is one part of one instance. A *group* is up to 32 members that lie close together,
// each in a *lane*, and a *region* is up to 32 groups.

// Lanes of a group or a region: one word of bits.
const LANES = 32u;

const GROUP_OF_PROXIES = 1u;
// It has a member that occlusion never refuses.
const GROUP_EXEMPT = 2u;
// It has a part of an instance whose other parts lie elsewhere.
const GROUP_SPLIT = 4u;
// It has lines or points.
const GROUP_THIN = 8u;
// Its members have moved lately, so it has no bounds and is always opened.
const GROUP_MOVING = 16u;
// It has an authored level of detail.
const GROUP_LODS = 32u;
// It has a member whose shadow follows a clock.
const GROUP_CLOCKED = 64u;

// Flags of instances and parts.
const NEVER_CULL = 1u;
const OCCLUDER = 2u;
// The instance is an occluder that another instance carries.
const ANCHORED = 4u;
const NO_SHADOW = 8u;
// Lines and points are a pixel wide at any distance, so no room holds them.
const THIN = 64u;
// The part is clusters, which the stream draws.
const STREAMED = 128u;
const SORTED = 256u;
// Its back faces are not drawn.
const ONE_SIDED = 512u;
const MIRRORED = 1024u;
const HAS_LODS = 2048u;
// Its clusters are generated levels of detail.
const DETAILED = 4096u;
// The instance has other parts, which lie elsewhere.
const SPLIT = 8192u;
// It must be drawn in one go, so it waits for the second phase if there is one.
const LAST_PHASE = 16384u;

// An instance's own flags are the lowest bits of a word. The rest is one more than the part whose bounds
// stand in for those of all its parts, or 0.
const BOUNDS_SHIFT = 4u;

fn flags_of(word: u32) -> u32 {
    return word & ((1u << BOUNDS_SHIFT) - 1u);
}

fn has_own_bounds(word: u32) -> bool {
    return (word >> BOUNDS_SHIFT) != 0u;
}

fn bounds_of(word: u32, part: u32) -> u32 {
    return select(part, (word >> BOUNDS_SHIFT) - 1u, has_own_bounds(word));
}

// A group, or a region.
struct Group {
    center: vec3f,
    lanes: u32,
    half_extents: vec3f,
    flags: u32,
    // The lanes that stand for their instance in the counters: its first part, or any if it is split.
    counted: u32,
    // The lanes that lie wholly inside a room.
    indoors: u32,
    cost: u32,
    // The version of the groups in which a member last came into it.
    version: u32,
    // The layers that any member is in, and that all are.
    any_layers: u32,
    all_layers: u32,
    // The lanes that were filled in its version by members that had not been shown.
    fresh: u32,
    // How many instances its members stand for.
    instances: u32,
}

struct Member {
    instance: u32,
    part: u32,
    // The number that fixes its turn to be drawn, and names its bit in its emitter.
    rank: u32,
}

struct Part {
    center: vec3f,
    flags: u32,
    half_extents: vec3f,
    triangles: u32,
    // The sphere whose size on screen picks the LOD, and the sizes that pick this part.
    lod_sphere: vec4f,
    lod_range: vec2f,
    // The exponent of how far the eye may sway, in radii, before the LOD is chosen again.
    lod_lag_exponent: u32,
    // The version of the groups in which the part was made.
    version: u32,
    // If it has a draw record, where the bits and the ranks of its batch start. Otherwise the first is NONE.
    first_word: u32,
    first_rank: u32,
    // If it is detailed, where its table of errors is in `clusters`.
    errors: u32,
    // The clusters that cast its shadow: where their headers start, and how many there are, under their bin.
    caster_headers: u32,
    caster_clusters_and_bin: u32,
    // How far the host's shader may move a vertex. The bounds above hold that, and those of its clusters do not.
    margin: f32,
    // A bit for each clock that its shadow follows.
    clocks: u32,
    deformed_vertices: u32,
}

// The instance that carries an anchored occluder, and the part that has all of that instance's bounds.
struct Owner {
    is_known: bool,
    instance: u32,
    part: u32,
}

// The host can set no data on an occluder, so its row keeps its owner in those words.
fn owner_of(occluder: Instance) -> Owner {
    return Owner(occluder.data.x != 0u, occluder.data.x - 1u, occluder.data.y);
}

@group(0) @binding(7) var<storage, read> instances: array<Instance>;
@group(0) @binding(8) var<storage, read> parts: array<Part>;
@group(0) @binding(9) var<storage, read> regions: array<Group>;
// The group in each lane of each region.
@group(0) @binding(10) var<storage, read> region_groups: array<u32>;
@group(0) @binding(11) var<storage, read> groups: array<Group>;
// The member in each lane of each group.
@group(0) @binding(12) var<storage, read> members: array<Member>;
