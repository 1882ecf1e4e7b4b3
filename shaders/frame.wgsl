// What all culling passes of one frame share. Depth is handled as *nearness*: depth itself when it
// is reversed, else its negative. Negation is exact, and larger is always nearer.

const NONE = 0xffffffffu;
const WORKGROUP = 64u;
// Levels in the pyramid. A texel of level `n` covers `4 << n` pixels each way.
const LEVELS = 7u;
// Words of draw bits that share one running count.
const CHUNK = 64u;
// The nearness of a sample that hides nothing.
const NOTHING = -2.0;
// A bound on rounding, as a share of the largest coordinates involved: 8 units of `f32` roundoff.
const ROUNDING = 4.7683716e-7;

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
    forward: vec3f,
    // The size of a pixel at a clip `w` of 1.
    pixel: f32,
    // Where levels of detail are chosen from.
    detail_eye: vec3f,
    // Turns radius over distance into a share of the screen's height. Negative when orthographic.
    detail_scale: f32,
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
    // Instances with any of these flags are never refused by occlusion.
    exempt_flags: u32,
    room_count: u32,
    group_count: u32,
    word_count: u32,
    record_count: u32,
    instance_words: u32,
    // Workgroups in one row of a dispatch.
    row: u32,
    // Where in `state` each group has a word: lanes drawn so far, lanes visible last frame, and
    // the groups that the current step has yet to look into.
    drawn_lanes: u32,
    history: u32,
    work: u32,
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
// The pyramid takes four samples for each texel. It is not conservative, and only feeds an estimate.
const SPARSE = 512u;
// The step's draws go in the second list.
const SECOND = 1024u;
// Draw records carry the offset of their ids.
const FIRST_INSTANCE = 2048u;
// A bin's empty draw records are left out, and the rest counted.
const PACK_RECORDS = 4096u;
// The depth that the pyramid came from has one sample a pixel, and settles what the pyramid cannot.
const TEST_PIXELS = 8192u;

// A step's counters.
const WORK_COUNT = 0u;
const IN_FRUSTUM = 1u;
const DRAWN = 2u;
const TRIANGLES_LOW = 3u;
const TRIANGLES_HIGH = 4u;
const HIDDEN_COST = 5u;

// One trip through the scene that ends in a list of draws. All but `flags` are offsets in words.
struct Step {
    flags: u32,
    counters: u32,
    // A bit for each instance: it passed; it is in the frustum but was not counted with its group;
    // this step drew it; the first step drew it.
    visible: u32,
    seen: u32,
    drawn: u32,
    drawn_first: u32,
    // A bit for each instance of each batch, and how many are set in each chunk of them.
    bits: u32,
    chunks: u32,
    // For each record, its instance count and a bit that says that it has any.
    counts: u32,
    filled: u32,
    // In the indirect buffer: the draw records, and each bin's number of them.
    draws: u32,
    draw_counts: u32,
    // In the dispatch buffer.
    dispatch: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<uniform> step: Step;

fn step_has(flag: u32) -> bool {
    return (step.flags & flag) != 0u;
}

// A dispatch too long for one dimension is folded into rows.
fn flat_index(id: vec3u) -> u32 {
    return id.x + id.y * frame.row * WORKGROUP;
}
