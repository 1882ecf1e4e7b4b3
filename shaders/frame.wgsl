// What all culling passes of one frame share. Depth is handled as *nearness*: depth itself when it
// is reversed, else its negative. Negation is exact, and larger is always nearer.

const NONE = 0xffffffffu;
const WORKGROUP = 64u;
// The most invocations that share a queue of regions or of words. Each takes every entry at this step.
const STRIDE = 8192u;
// Levels in the Hi-Z pyramid. A texel of level `n` covers `4 << n` pixels each way.
const LEVELS = 7u;
// The most large blended sheets that the sort keeps things on the right side of.
const MAX_SHEETS = 4u;
// A view's clip planes, and an oblique near plane.
const MAX_PLANES = 7u;
// The eyes that LODs are chosen from. The first lags by at most 2 to this power, and each next by twice that.
const LOD_EYES = 24u;
const LEAST_LAG_EXPONENT = -12;
// The nearness of a sample that hides nothing.
const NOTHING = -2.0;
// A bound on rounding, as a share of the largest coordinates involved: 8 units of `f32` roundoff.
const ROUNDING = 4.7683716e-7;
// A step of the grid that the rasteriser snaps vertices to. Vulkan promises 16 to a pixel, and no more.
const SNAP_PIXELS = 0.0625;

struct Frame {
    clip_from_eye: mat4x4f,
    eye_from_clip: mat4x4f,
    // From this frame's eye to last frame's clip space.
    old_clip_from_eye: mat4x4f,
    // How far each clip coordinate can move when a point moves by one unit along every axis.
    clip_slope: vec4f,
    eye: vec3f,
    // 1 with reversed depth, else -1.
    depth_sign: f32,
    // The direction of sight, if the camera is orthographic.
    forward: vec3f,
    // The size of a pixel at a clip `w` of 1.
    pixel: f32,
    // The frame's number plus 1, by which its results prove that it ran.
    serial: u32,
    // The layers that the view shows.
    layers: u32,
    // How many of `planes` are clip planes, and how many there are with an oblique near plane.
    clip_plane_count: u32,
    plane_count: u32,
    // Turns radius over distance into a share of the screen's height. Negative when orthographic.
    lod_scale: f32,
    // 1 if the view draws the backs of one-sided surfaces too.
    back_faces: u32,
    // The error that a generated level of detail may have at a clip `w` of 1, and the `w` of a point at a distance
    // of 1 in the picture's farthest corner.
    detail: f32,
    corner_cosine: f32,
    // The rectangle through which the outside is seen, in pixels.
    outside: vec4f,
    origin: vec2u,
    size: vec2u,
    samples: u32,
    orthographic: u32,
    // Two surfaces this close in depth may be stored as equal.
    depth_step: f32,
    // Proxies nearer than this hide nothing: the near plane may have cut the solid round them.
    proxy_near: f32,
    // The least share of the screen at which a proxy is taken.
    proxy_share: f32,
    draw_above_radius: f32,
    draw_below_triangles: u32,
    // A cut draws all that it predicts at once if that costs less than this.
    light_cost: u32,
    // Instances with any of these flags are never refused by occlusion.
    exempt_flags: u32,
    room_count: u32,
    sheet_count: u32,
    region_count: u32,
    instance_words: u32,
    record_words: u32,
    record_count: u32,
    seat_words: u32,
    bin_count: u32,
    // The words of seats that sorted bins have. They come first in drawing order.
    sorted_words: u32,
    // How many clusters a step can test, and how many the sort can hold.
    cluster_room: u32,
    sort_room: u32,
    // Workgroups in one row of a dispatch.
    row: u32,
    // Offsets in `state`. The regions and the groups to look into.
    region_queue: u32,
    group_queue: u32,
    // The words of `record_bits` that are not zero.
    word_queue: u32,
    // For each rank of each batch, the instance that passed there.
    ranked: u32,
    // The clusters whose indices are yet to be written.
    cluster_queue: u32,
    // What the second phase leaves for the next frame: the regions, lanes, seats and clusters that passed.
    next_regions: u32,
    next_lanes: u32,
    next_seats: u32,
    next_clusters: u32,
    // The first step's `visible`, `drawn`, `record_bits`, `seat_bits`, `starts` and `slots`, for the second to leave out.
    first_visible: u32,
    first_drawn: u32,
    first_record_bits: u32,
    first_seat_bits: u32,
    first_starts: u32,
    first_slots: u32,
    // The offset in `given` of a bit for each instance that the CPU refuses.
    refused: u32,
    // The version of the groups that the history is of.
    last_version: u32,
    // The offset in `given` of the owners of pixels, and how many there are.
    owners: vec2u,
    // The history: the offset in `given` and the length of each thing that the last frame left.
    last_instances: vec2u,
    last_regions: vec2u,
    last_lanes: vec2u,
    last_seats: vec2u,
    last_clusters: vec2u,
    last_starts: vec2u,
    // Each sheet's plane, measured from the eye and facing it, and half its thickness.
    sheet_planes: array<vec4f, MAX_SHEETS>,
    sheet_thickness: vec4f,
    // Unit planes measured from the eye. What is on their negative side is cut away.
    planes: array<vec4f, MAX_PLANES>,
    lod_eyes: array<vec4f, LOD_EYES>,
    // The offset, width and height of each level of the pyramid.
    levels: array<vec4u, LEVELS>,
}

// What a step does.
const SELECT_PROXIES = 1u;
const PREDICT = 2u;
const TEST_FRUSTUM = 4u;
const TEST_PYRAMID = 8u;
const TEST_ROOMS = 16u;
// The `refused` bits hide instances.
const TEST_REFUSED = 32u;
// The `refused` bits alone decide what is drawn, and the tests only what is reported.
const DRAW_UNREFUSED = 64u;
// Some instances pass whatever hides their group.
const OPEN_GROUPS = 128u;
// The pyramid comes from proxies.
const FROM_PROXIES = 256u;
// The step draws nothing, and only learns what culling would save.
const ESTIMATE = 512u;
// The step is the second phase of two-phase culling.
const SECOND = 1024u;
// Draw records carry the offset of their ids.
const FIRST_INSTANCE = 2048u;
// A bin's empty draw records are left out, and the rest counted.
const PACK_RECORDS = 4096u;
// The depth that the pyramid came from has one sample a pixel, and settles what the pyramid cannot.
const TEST_PIXELS = 8192u;
// A second phase follows, and draws all that is sorted.
const DEFER_SORTED = 16384u;
// Of what writes depth, only the listed owners of pixels are drawn.
const ONLY_OWNERS = 32768u;
// There is no history worth having, so if much is in view only the good occluders are drawn first.
const CUT = 65536u;
// Each one-sided cluster ends in a triangle of padding. `gpu/quirks.rs` says why.
const PAD_CLUSTERS = 131072u;
// There are regions enough to repay a test of their own.
const TEST_REGIONS = 262144u;

// A step's counters.
const QUEUED_GROUPS = 0u;
const IN_FRUSTUM = 1u;
const DRAWN = 2u;
const TRIANGLES_LOW = 3u;
const TRIANGLES_HIGH = 4u;
const HIDDEN_COST = 5u;
const LISTED_MEMBERS = 6u;
const LISTED_CLUSTERS = 7u;
const UNTESTED_CLUSTERS = 8u;
const QUEUED_CLUSTERS = 9u;
const INDICES = 10u;
const DISTANCE_LOGS = 11u;
const DISTANCE_WEIGHTS = 12u;
const QUEUED_COST = 13u;
const RESCUED = 14u;
const QUEUED_REGIONS = 15u;
const QUEUED_WORDS = 16u;
// The bits of a float from here up are its logarithm, in eighths.
const DISTANCE_SHIFT = 20u;

// A step's indirect dispatches.
const DISPATCH_MEMBERS = 0u;
const DISPATCH_CLUSTERS = 4u;
const DISPATCH_SORT = 8u;

// One trip through the scene that ends in draws. Offsets are in words, in `state` unless it says otherwise.
struct Step {
    flags: u32,
    counters: u32,
    // A bit for each instance: it passed; it is split, and is counted as in the frustum; this step drew it.
    visible: u32,
    seen: u32,
    drawn: u32,
    // A bit for each rank of each batch, and a scan of how many each word has.
    record_bits: u32,
    record_scan: u32,
    // For each record its instance count, and a scan of those that have any.
    counts: u32,
    filled_scan: u32,
    // A bit for each seat: its member passed; occlusion may not refuse its clusters; it lies wholly
    // inside a room.
    seat_bits: u32,
    exempt: u32,
    indoors: u32,
    // Scans over the words of seats in drawing order, of their members and of their clusters.
    member_scan: u32,
    cluster_scan: u32,
    // A scan over the listed clusters, of the indices that each draws.
    index_scan: u32,
    // For each seat that passed, where its clusters start in the list, or NONE if they are untested. Until it is
    // listed: how many it has to list, or NONE for all. Both also say how many are skipped.
    starts: u32,
    // In `lists`: the members that passed, and a slot for each of their clusters.
    listed: u32,
    slots: u32,
    // In `lists`: a bit for each untested cluster that is a chosen level of detail or is none, or 0 if all are drawn.
    chosen: u32,
    // In the index buffer, with the room that there is.
    indices: u32,
    index_room: u32,
    // In the buffer of the stream's calls.
    calls: u32,
    // In the id buffer.
    ids: u32,
    // In the indirect buffer: the draw records, and each bin's number of them.
    draws: u32,
    draw_counts: u32,
    // In the dispatch buffer.
    dispatch: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<uniform> step: Step;

// Always 0, though no compiler can tell.
var<private> unknown_zero: u32;

// Older lavapipes compile a shader afresh, for a second or more, for each new value of a uniform that
// alone decides a branch or a loop. Such a uniform goes through this, which costs other drivers nothing.
fn at_run_time(value: u32) -> u32 {
    return value | unknown_zero;
}

fn step_has(flag: u32) -> bool {
    return (at_run_time(step.flags) & flag) != 0u;
}

// Where the viewport starts in the depth that the step reads. Proxies have a texture of just its size.
fn depth_origin() -> vec2u {
    return select(frame.origin, vec2u(), step_has(FROM_PROXIES));
}

// A dispatch too long for one dimension is folded into rows.
fn flat_index(id: vec3u) -> u32 {
    unknown_zero = id.z;
    return id.x + id.y * frame.row * WORKGROUP;
}
