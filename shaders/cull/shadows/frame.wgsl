// What every stage of the shadows shares: the view's uniform, and how a page is named.
//
// A *page* is a small square shadow map. The sun's pages tile its view of the world at many *levels*, each with texels
// twice as wide as the last. A lamp's tile the faces of a cube in the same way. Only the pages that a visible pixel
// *requests* exist. `docs/shadows.md` describes the method.

// Texels along the side of a page. Those in its border are in its neighbour too, so a filter never leaves its page.
const SHADOW_PAGE = 128u;
const SHADOW_BORDER = 4.0;
const SHADOW_INNER = 120.0;
// Its inner part is 4 by 4 *sectors*, each this wide. Small casters are drawn only for those that are requested.
const SHADOW_SECTOR = 30.0;
// The sun's level `n` has texels `2^n` units wide, and is described in slot `n` modulo this.
const SHADOW_LEVELS = 32u;
// A lamp's face has `16 >> level` pages each way, down to one.
const SHADOW_LAST_LAMP_LEVEL = 4;
// A texel covers between half this many pixels and this many.
const SHADOW_SUN_PIXELS = 3.5;
const SHADOW_LAMP_PIXELS = 5.0;
// No point is farther from the eye than about this many of its texels, which bounds the numbers of its page.
const SHADOW_MOST_TEXELS = 32768.0;
// Over this last share of a level, the next one fades in.
const SHADOW_BLEND = 0.2;
// Each request is also made for coarser and coarser levels, and the first *attempt* whose pages fit is used.
const SHADOW_ATTEMPTS = 5u;

struct ShadowLevel {
    // A point near the eye that its pages are measured from, so that they are precise anywhere in the world.
    anchor: vec3f,
    texel: f32,
    // The eye: in texels from the corner of `page`, and its depth from the anchor.
    @size(16) eye: vec3f,
    // The page that the anchor is in, and where in it that is.
    page: vec2i,
    anchor_in_page: vec2f,
}

// Where things are in a cache's working memory, in words. `work.wgsl` describes them.
struct ShadowLayout {
    is_dirty: u32,
    dirty: u32,
    free: u32,
    bin_sizes: u32,
    bin_count: u32,
    instance_bits: u32,
    groups: u32,
    group_count: u32,
    pairs: u32,
    pair_capacity: u32,
    // With those for members that are paired with every page.
    all_pairs: u32,
    packets: u32,
    sorted_packets: u32,
    packet_capacity: u32,
    spill_scan: u32,
    spill_scan_levels: u32,
    // How many pairs have their clusters tested side by side.
    @size(16) pair_stride: u32,
}

struct ShadowFrame {
    // Its columns are the sun's two axes across its view, and the way that it shines.
    sun_axes: mat3x3f,
    // These take (x, y, 1) on screen to the line of sight there, measured from the eye.
    ray_origin: mat3x3f,
    ray_direction: mat3x3f,
    // With a pixel's (x, y, depth, 1), the first over the second is how far along that line its surface is.
    along: vec4f,
    divisor: vec4f,
    eye: vec3f,
    // How far from the eye the sun's shadows reach. It is negative if there are none.
    reach: f32,
    // The width of a pixel: at the eye, and for each unit of distance.
    pixel: vec2f,
    // How far a stored depth may be from its surface: at the eye, and for each square unit of distance.
    depth_error: vec2f,
    // Where the viewport starts, in the depth that is read and in the host's target.
    depth_origin: vec2u,
    viewport: vec2u,
    lowest_level: f32,
    // The error that the view allows generated levels of detail, in pixels.
    detail: f32,
    // The layers that cast.
    layers: u32,
    // How many lights have a row of `shadow_sources`.
    source_count: u32,
    page_count: u32,
    // Each attempt's table has 2 to this power of slots.
    table_bits: u32,
    // A bit for each slot of `levels` whose pages are out of date.
    stale_levels: u32,
    // Counts the cache's updates. A page that did not see the one before is out of date.
    serial: u32,
    change_count: u32,
    driven_count: u32,
    // 1 if groups and clusters go untested, as they do in `off`.
    tests_members_only: u32,
    // The width of the blocks of pixels that request pages together.
    block: u32,
    // Makes texels finer in a small viewport, where they would be wider than walls are thick.
    fineness: f32,
    // A bit for each clock that has ticked since the cache's last update.
    ticked: u32,
    // These three are the `Frame`'s of the same names at the cache's last update.
    last_lod_orthographic: u32,
    last_lod_scale: f32,
    last_lod_eyes: array<vec4f, 24>,
    at: ShadowLayout,
    // Where each level of the spill's scan starts.
    spill_scan_starts: array<vec4u, 2>,
    levels: array<ShadowLevel, SHADOW_LEVELS>,
}

@group(SHADOW_GROUP) @binding(28) var<uniform> shadow_frame: ShadowFrame;
// The sphere that each light reaches. A negative radius reaches everything.
@group(SHADOW_GROUP) @binding(23) var<storage, read> shadow_light_bounds: array<vec4f>;
// Where each light shines from, and the radius of its bulb. That is negative if it casts no shadow.
@group(SHADOW_GROUP) @binding(29) var<storage, read> shadow_sources: array<vec4f>;

// Stands for the sun in place of a lamp's face.
const SHADOW_SUN = 0xffffffffu;
const SHADOW_SUN_KEY = 0x80000000u;
const SHADOW_LAMP_KEY = 0x40000000u;

struct ShadowAddress {
    // SHADOW_SUN, or 8 times a light's number plus one of its six faces.
    face: u32,
    level: i32,
    page: vec2i,
}

// Never 0. The sun's has 12 bits of each coordinate, which is enough to tell the pages round an anchor apart.
fn shadow_key(address: ShadowAddress) -> u32 {
    let page = bitcast<vec2u>(address.page) & vec2u(0xfffu);
    let level = bitcast<u32>(address.level) % SHADOW_LEVELS;
    let of_sun = SHADOW_SUN_KEY | (level << 24u) | (page.y << 12u) | page.x;
    let of_lamp = SHADOW_LAMP_KEY | (address.face << 11u) | (level << 8u) | (page.y << 4u) | page.x;
    return select(of_lamp, of_sun, address.face == SHADOW_SUN);
}

fn shadow_slot_of(level: i32) -> u32 {
    return bitcast<u32>(level) % SHADOW_LEVELS;
}

fn shadow_pixel_at(distance: f32) -> f32 {
    return shadow_frame.pixel.x + shadow_frame.pixel.y * distance;
}

// The level of a point at this distance from the eye, with a fraction. The distance is not along the view, so turning
// the camera changes no level.
fn shadow_sun_level(distance: f32) -> f32 {
    let texel = max(max(SHADOW_SUN_PIXELS * shadow_frame.fineness * shadow_pixel_at(distance), distance / SHADOW_MOST_TEXELS), 1e-30);
    return clamp(log2(texel), shadow_frame.lowest_level, shadow_frame.lowest_level + f32(SHADOW_LEVELS - SHADOW_ATTEMPTS - 1u));
}

// Half the texels along a side of a lamp's face.
fn shadow_half_face(level: i32) -> f32 {
    return 0.5 * SHADOW_INNER * f32(1u << u32(SHADOW_LAST_LAMP_LEVEL - level));
}

fn shadow_lamp_level(from_eye: f32, from_lamp: f32) -> f32 {
    let texels = SHADOW_LAMP_PIXELS * shadow_frame.fineness * shadow_pixel_at(from_eye) * shadow_half_face(0) / max(from_lamp, 1e-20);
    return min(log2(max(texels, 1.0)), f32(SHADOW_LAST_LAMP_LEVEL));
}

// A vector across a lamp's face, and along it.
fn shadow_in_face(v: vec3f, face: u32) -> vec3f {
    let turned = select(select(v, v.zxy, face / 2u == 1u), v.yzx, face / 2u == 0u);
    return vec3f(turned.xy, select(turned.z, -turned.z, face % 2u == 1u));
}

// Which of the face's sectors a direction is in.
fn shadow_sector_in_face(tangents: vec2f, level: i32) -> vec2i {
    let half = shadow_half_face(level);
    return vec2i(clamp((tangents + 1.0) * half, vec2f(), vec2f(2.0 * half - 1.0)) / SHADOW_SECTOR);
}

// A bit for each sector of a page from one up to another, which are counted from any page's corner.
fn shadow_sectors(span: vec4i) -> u32 {
    let within = bitcast<vec4u>(span) & vec4u(3u);
    let columns = (2u << within.z) - (1u << within.x);
    return (columns * 0x1111u) & ((16u << (4u * within.w)) - (1u << (4u * within.y)));
}

// In how many attempts a lamp casts. One that lights only a few pixels does in none, and each attempt asks four times
// as much, so that the smallest give way first. `margin` is by how much the lamp must be larger than that.
fn shadow_attempts_of(light: u32, margin: f32) -> u32 {
    let bounds = shadow_light_bounds[light];
    let pixels = select(bounds.w, 1e30, bounds.w < 0.0) / (margin * shadow_pixel_at(distance(bounds.xyz, shadow_frame.eye)) + 1e-6 * abs(bounds.w));
    return u32(clamp(0.5 * log2(max(pixels, 1.0)), 0.0, f32(SHADOW_ATTEMPTS - 1u)));
}

// A view's *requests* start with how many pages each attempt has, and which attempt was chosen. A hash table for each
// attempt follows. An entry is a page's key, the greatest depth that is asked of it, and a word with its number plus 1,
// under the sectors that are asked for.
const SHADOW_CHOSEN_AT = SHADOW_ATTEMPTS;
const SHADOW_TABLES_AT = 8u;
const SHADOW_ENTRY_WORDS = 3u;
const SHADOW_SECTORS_SHIFT = 16u;
const SHADOW_LOWER_HALF = 0xffffu;
// A table that is in use is at most a quarter full, so no search comes near this.
const SHADOW_MOST_PROBES = 64u;

fn shadow_entry(attempt: u32, key: u32, probe: u32) -> u32 {
    let bits = shadow_frame.table_bits;
    let mixed = (key ^ (key >> 15u)) * 0x2c1b3c6du;
    let slot = ((((mixed ^ (mixed >> 12u)) * 0x297a2d39u) >> (32u - bits)) + probe) & ((1u << bits) - 1u);
    return SHADOW_TABLES_AT + ((attempt << bits) + slot) * SHADOW_ENTRY_WORDS;
}

// A word that rises with the number, so that atomics can compare floats. Every number gives more than 0.
fn shadow_ordered(number: f32) -> u32 {
    let bits = bitcast<u32>(number);
    return bits ^ select(0x80000000u, 0xffffffffu, bits >= 0x80000000u);
}

fn shadow_unordered(word: u32) -> f32 {
    return bitcast<f32>(word ^ select(0xffffffffu, 0x80000000u, word >= 0x80000000u));
}
