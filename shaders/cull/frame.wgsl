// Uses: cull/records/layout.wgsl, cull/stream/layout.wgsl

// What all culling passes of one frame share. Depth is handled as *nearness*: depth itself when it
// is reversed, else its negative. Negation is exact, and larger is always nearer.

const NONE = 0xffffffffu;
const WORKGROUP = 64u;
// The most invocations that share a queue. Each takes every entry at this distance from its last.
const STRIDE = 8192u;
// Levels in the Hi-Z pyramid. A texel of level `n` covers `4 << n` pixels each way.
const LEVELS = 7u;
// A view's clip planes, and a near plane that is oblique or distant.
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

// Where each section of the last frame's history is in the history buffer, and how many words it has.
struct LastHistory {
    // A bit for each instance that passed.
    instances: vec2u,
    // A bit for each region that had a group which passed.
    regions: vec2u,
    // A word for each group, with a bit for each lane that passed.
    lanes: vec2u,
    // A bit for each rank of the stream that had a cluster which passed.
    ranks: vec2u,
    // A bit for each listed cluster that passed.
    clusters: vec2u,
    // For each rank of the stream, where its clusters started in the list.
    starts: vec2u,
    // The version of the groups that all this is of.
    @size(16) version: u32,
}

// Where in `state` the retest writes the next history. The other two sections are its own `visible` and `starts`.
struct NextHistory {
    regions: u32,
    lanes: u32,
    ranks: u32,
    clusters: u32,
}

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
    // The rectangle through which the outside of all rooms is seen, in pixels.
    outside_rect: vec4f,
    // The viewport's width and height.
    size: vec2u,
    samples: u32,
    orthographic: u32,
    // The frame's number plus 1, by which its results prove that it ran.
    serial: u32,
    // The layers that the view shows.
    layers: u32,
    // How many of `planes` are clip planes, and how many there are with such a near plane.
    clip_plane_count: u32,
    plane_count: u32,
    // Turns radius over distance into a share of the screen's height, for the camera that chooses LODs.
    lod_scale: f32,
    lod_orthographic: u32,
    // The error that a generated level of detail may have at a clip `w` of 1.
    detail: f32,
    // The `w` of a point at a distance of 1 in the picture's farthest corner.
    corner_cosine: f32,
    // 1 if the view draws the backs of one-sided surfaces too.
    back_faces: u32,
    // Two surfaces this close in depth may be stored as equal.
    depth_step: f32,
    // Proxies nearer than this hide nothing: the near plane may have opened the solid round them.
    proxy_near: f32,
    // The least share of the screen at which a proxy is taken.
    proxy_share: f32,
    draw_above_radius: f32,
    draw_below_triangles: u32,
    // At a cut, all that is predicted is drawn at once if it costs no more than this.
    cheap_cut_cost: u32,
    // Instances with any of these flags are never refused by occlusion.
    exempt_flags: u32,
    room_count: u32,
    // The most that a line may be drawn nearer than it is, in clip `z`.
    line_lift: f32,
    region_count: u32,
    // Workgroups in one row of a dispatch.
    dispatch_width: u32,
    // Offsets in `state`: the regions and the groups to look into, and a bit for each instance that the CPU refuses.
    region_queue: u32,
    group_queue: u32,
    refused: u32,
    // What shading a pixel costs, where flat colour costs 1.
    shading_cost: f32,
    // 1 if the host clamps depth, so that neither the near nor the far plane clips.
    clamps_depth: u32,
    // A light's view may have a cell of receivers for each texel of this level. They are at this offset in the pyramid.
    receiver_level: u32,
    receivers: u32,
    // 1 if the host takes only the answers, and draws the first phase for its depth alone.
    answers_only: u32,
    @align(16) last: LastHistory,
    next: NextHistory,
    // Unit planes measured from the eye. What is on their negative side is clipped.
    planes: array<vec4f, MAX_PLANES>,
    lod_eyes: array<vec4f, LOD_EYES>,
    // The offset, width and height of each level of the pyramid.
    levels: array<vec4u, LEVELS>,
}

// The flags of a step are the shaders' copy of its `StepPlan`, which `cull/plan.rs` describes.
const SELECT_PROXIES = 1u;
const PREDICT_FROM_HISTORY = 2u;
const PREDICT_AT_CUT = 4u;
const RETEST = 8u;
const TEST_FRUSTUM = 16u;
const TEST_REGIONS = 32u;
const TEST_ROOMS = 64u;
const TEST_PYRAMID = 128u;
const TEST_PIXELS = 256u;
const FROM_PROXIES = 512u;
const REFUSE_BAKED = 1024u;
const REFUSE_LATE = 2048u;
const OPEN_HIDDEN_GROUPS = 4096u;
const TEST_RECEIVERS = 8192u;

// A step's counters.
const QUEUED_REGIONS = 0u;
const QUEUED_GROUPS = 1u;
const QUEUED_COST = 2u;
const IN_FRUSTUM = 3u;
const DRAWN = 4u;
const RESCUED = 5u;
const TRIANGLES_LOW = 6u;
const TRIANGLES_HIGH = 7u;
const HIDDEN_COST = 8u;
const DISTANCE_LOGS = 9u;
const DISTANCE_WEIGHTS = 10u;
// Those of the records.
const QUEUED_WORDS = 11u;
// Those of the stream.
const LISTED_MEMBERS = 12u;
const LISTED_CLUSTERS = 13u;
const UNTESTED_CLUSTERS = 14u;
const QUEUED_CLUSTERS = 15u;
const INDICES = 16u;
const BLOCKS = 17u;
// The queued clusters that the first phase has drawn too.
const REDRAWN_CLUSTERS = 18u;
// Two words, which are not both zero if the second phase is to hold all that is visible.
const WIDEN = 19u;
const KEPT_LIGHTS = 21u;
const DEFORMED_VERTICES = 22u;
// A small hash table of the visible instances that fill much of the screen. Each is its index plus 1, under a priority.
const BLOCKERS = 23u;
const MOST_BLOCKERS = 32u;
const BLOCKER_PRIORITY_SHIFT = 26u;
// The bits of a float from here up are its logarithm, in eighths.
const DISTANCE_SHIFT = 20u;

// A step's indirect dispatches.
const DISPATCH_MEMBERS = 0u;
const DISPATCH_CLUSTERS = 4u;
const DISPATCH_SORT = 8u;

// A *step* is one trip through the scene, which finds a visible set and writes its draws. Offsets are in words of
// `state`, unless a comment says otherwise.
struct Step {
    flags: u32,
    counters: u32,
    // Where the viewport starts in the depth that the step tests against.
    depth_origin: vec2u,
    // In the buffer of indirect dispatches.
    dispatch: u32,
    // These three have a bit for each instance: it passed; this step draws it; it has several parts, and one of
    // them has counted it as in the frustum.
    visible: u32,
    drawn: u32,
    counted: u32,
    // The first phase's `visible` and `drawn`, for the retest.
    first_visible: u32,
    first_drawn: u32,
    @align(16) records: RecordsLayout,
    stream: StreamLayout,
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

// Where depth has several samples, the pyramid ends with the farthest of them in each pixel.
fn pixel_in_pyramid(pixel: vec2u) -> u32 {
    let top = frame.levels[LEVELS - 1u];
    return top.x + top.y * top.z + pixel.y * frame.size.x + pixel.x;
}

fn step_has(flag: u32) -> bool {
    return (at_run_time(step.flags) & flag) != 0u;
}

// A dispatch too long for one dimension is folded into rows.
fn flat_index(id: vec3u) -> u32 {
    unknown_zero = id.z;
    return id.x + id.y * frame.dispatch_width * WORKGROUP;
}
