// The scene's tables. A *member* is one part of one instance, and a *group* is up to 32 members that
// lie close together. A *region* is a group of groups. A member that the stream draws has a *seat*, which
// fixes its turn to be drawn.

// Members of a group: one word of bits.
const LANES = 32u;
// Words of seats in a page. All the seats of a page are in one bin.
const PAGE_WORDS = 8u;

const GROUP_OF_PROXIES = 1u;
// It has a member that occlusion never refuses.
const GROUP_EXEMPT = 2u;
// It has a part of an instance whose other parts lie elsewhere.
const GROUP_SPLIT = 4u;
// It has lines or points.
const GROUP_THIN = 8u;
// It belongs to the flat pool of what moves, and has no bounds.
const GROUP_MOVING = 16u;

// Flags of instances and parts.
const NEVER_CULL = 1u;
const OCCLUDER = 2u;
// The instance is an occluder that another instance carries.
const ANCHORED = 4u;
const SPLIT = 8u;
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
// From this bit up, a part's flags are the exponent of how far the eye may sway, in radii, before its LOD
// is chosen again.
const EXPONENT_SHIFT = 24u;

// An instance's own flags are the lowest bits of a word. The rest is one more than the part whose bounds
// stand in for those of all its parts, or 0.
const BOUNDS_SHIFT = 3u;

fn flags_of(word: u32) -> u32 {
    return word & ((1u << BOUNDS_SHIFT) - 1u);
}

fn has_own_bounds(word: u32) -> bool {
    return (word >> BOUNDS_SHIFT) != 0u;
}

fn bounds_of(word: u32, part: u32) -> u32 {
    return select(part, (word >> BOUNDS_SHIFT) - 1u, has_own_bounds(word));
}

// A word that says which clusters of a seat are listed has, from this bit up, how many of its first are left out.
const SKIPPED_SHIFT = 27u;
const MOST_SKIPPED = 30u;

fn without_skipped(word: u32) -> u32 {
    return word & ((1u << SKIPPED_SHIFT) - 1u);
}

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
    // Its seat if it is streamed, else its rank in its batch. In a region, its group.
    number: u32,
}

struct Part {
    center: vec3f,
    // Where its batch's bits start, or NONE if it has no draw record. If it is detailed, where its ladder is.
    first_word: u32,
    half_extents: vec3f,
    triangles: u32,
    // The sphere whose size on screen picks the LOD, and the sizes that pick this part.
    lod_sphere: vec4f,
    lod_range: vec2f,
    flags: u32,
    // Where its batch's ranks start. If it is streamed, the version of the groups in which it was made.
    first_rank: u32,
}

struct Seat {
    instance: u32,
    part: u32,
    // Where the headers of its clusters start.
    headers: u32,
    // How many clusters it has, and in the upper half its bin.
    clusters_and_bin: u32,
}
