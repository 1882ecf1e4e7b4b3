// Uses: cull/shadows/frame.wgsl, cull/shadows/page.wgsl, cull/stream/cluster.wgsl

// Draws casters into pages. Every page is rasterised in the same small target, whose edges clip it, and the fragment
// shader stores the depth where the page lives. So one draw serves any number of pages, and what a page holds does not
// depend on where it lives or on what was drawn with it.

// The viewport is this many times as wide as a page, so that few triangles need geometric clipping.
const SHADOW_GUARD_BAND = 16u;
const SHADOW_SCAN_RADIX = 16u;
// Clipping a triangle moves its depth by less than this share of its coordinates.
const SHADOW_CLIP_ERROR = 1e-6;
// For each pixel of the view's error, a caster's level of detail and the camera's may be this many texels apart.
const SHADOW_DETAIL_TEXELS = 1.1;
const SHADOW_STEEPEST = 8.0;

struct ShadowCall {
    is_spill: u32,
    // Where its packets start.
    packets: u32,
    bin: u32,
}

@group(SHADOW_GROUP) @binding(22) var<uniform> shadow_call: ShadowCall;
@group(SHADOW_GROUP) @binding(3) var<storage, read> shadow_lists: array<u32>;
@group(SHADOW_GROUP) @binding(19) var<storage, read> shadow_clusters: array<u32>;
@group(SHADOW_GROUP) @binding(31) var<storage, read> shadow_pages: array<ShadowPage>;
@group(SHADOW_GROUP) @binding(32) var<storage, read_write> shadow_target: array<atomic<u32>>;

struct ShadowVertex {
    // As in `StreamVertex`.
    instance: u32,
    vertex: u32,
    tag: u32,
    // The point in the world that `shadow_project` measures from.
    origin: vec3f,
    // Which corner of its triangle it is, or 3 if it is padding.
    corner: u32,
    // With SHADOW_DETAILED, if its cluster is.
    page: u32,
}

// A cluster, and the corner of it that is wanted. That is past its end if there is nothing to draw.
struct ShadowCorner {
    instance: u32,
    body: u32,
    page: u32,
    index: u32,
}

// The pair that a copy of the spill is of, and which of that pair's copies it is.
fn shadow_spilled_pair(copy: u32) -> vec2u {
    var found = vec2u(0u, copy);
    for (var level = shadow_frame.at.spill_scan_levels; level > 0u; level--) {
        let sums = shadow_frame.spill_scan_starts[(level - 1u) / 4u][(level - 1u) % 4u];
        found.x *= SHADOW_SCAN_RADIX;
        for (var sibling = 1u; sibling < SHADOW_SCAN_RADIX && found.y >= shadow_lists[sums + found.x]; sibling++) {
            found = vec2u(found.x + 1u, found.y - shadow_lists[sums + found.x]);
        }
    }
    return found;
}

// The spill has a copy for each cluster and page of the pairs that had no space for their packets.
fn shadow_spilled_corner(index: u32, copy: u32) -> ShadowCorner {
    let found = shadow_spilled_pair(copy);
    let pair = shadow_frame.at.pairs + found.x * SHADOW_PAIR_WORDS;
    let clusters = shadow_lists[pair + SHADOW_PAIR_CLUSTERS];
    let nth = found.y % (clusters & 0xffffu);
    var page = shadow_lists[pair + SHADOW_PAIR_PAGE];
    if page == SHADOW_EVERY_PAGE {
        page = shadow_lists[shadow_frame.at.dirty + found.y / (clusters & 0xffffu)];
    }
    var is_drawn = clusters >> 16u == shadow_call.bin;
    let errors = shadow_lists[pair + SHADOW_PAIR_ERRORS];
    if errors != 0u {
        let allowed = shadow_error_allowed(shadow_lists[pair + SHADOW_PAIR_TOLERANCE], shadow_pages[page].texel, shadow_pages[page].key);
        let row = errors + nth * SHADOW_ERROR_ROW_WORDS;
        is_drawn = is_drawn && bitcast<f32>(shadow_clusters[row + SHADOW_OWN_ERROR_AT]) <= allowed
            && bitcast<f32>(shadow_clusters[row + SHADOW_COARSER_ERROR_AT]) > allowed;
        page |= SHADOW_DETAILED;
    }
    let body = shadow_clusters[shadow_lists[pair + SHADOW_PAIR_HEADERS] + nth * STREAM_HEADER_WORDS + STREAM_BODY_AT];
    return ShadowCorner(shadow_lists[pair + SHADOW_PAIR_INSTANCE] & ~SHADOW_SPILLED, body, page, select(STREAM_MOST_INDICES, index, is_drawn));
}

fn shadow_corner(vertex_index: u32, instance_index: u32) -> ShadowCorner {
    if shadow_call.is_spill != 0u {
        return shadow_spilled_corner(vertex_index, instance_index);
    }
    let packet = shadow_call.packets + vertex_index / SHADOW_PACKET_CORNERS * SHADOW_PACKET_WORDS;
    let place = shadow_lists[packet + 2u];
    let index = ((place >> SHADOW_NTH_SHIFT) & 3u) * SHADOW_PACKET_CORNERS + vertex_index % SHADOW_PACKET_CORNERS;
    return ShadowCorner(shadow_lists[packet], shadow_lists[packet + 1u], place & ~(3u << SHADOW_NTH_SHIFT), index);
}

// Call this with the built-in `vertex_index` and `instance_index`.
fn shadow_vertex(vertex_index: u32, instance_index: u32) -> ShadowVertex {
    let it = shadow_corner(vertex_index, instance_index);
    let counts = stream_counts(shadow_clusters[it.body + 1u]);
    let index = select(0u, it.index, it.index < counts.indices);
    let vertices = it.body + STREAM_VERTICES_AT;
    let local = (shadow_clusters[vertices + counts.vertices + index / 4u] >> (index % 4u * 8u)) & 0xffu;
    let origin = shadow_pages[it.page & ~SHADOW_DETAILED].origin;
    return ShadowVertex(it.instance, shadow_clusters[vertices + local], shadow_clusters[it.body], origin, select(3u, index % 3u, it.index < counts.indices), it.page);
}

// What a vertex shader passes on to `shadow_store`.
struct ShadowPoint {
    position: vec4f,
    // 1 for its own corner, and then 1 unless it is in a lamp's bulb.
    weights: vec4f,
    // Its depth for its own corner, and then the width of a texel.
    depths: vec4f,
    // This one is not interpolated.
    page: u32,
}

fn shadow_project(vertex: ShadowVertex, from_origin: vec3f) -> ShadowPoint {
    let page = vertex.page & ~SHADOW_DETAILED;
    let point = vec4f(from_origin, 1.0);
    let texel = shadow_pages[page].texel;
    let projection = shadow_projection(shadow_pages[page].key, shadow_pages[page].middle, texel);
    let w = dot(projection.w, point);
    // The sun has no near or far plane, so a caster counts at any distance.
    let radius = shadow_pages[page].radius;
    let z = select(radius / 16.0 + 1e-6, 0.5, projection.w.w != 0.0);
    let clip = vec4f(vec2f(dot(projection.x, point), dot(projection.y, point)) / f32(SHADOW_GUARD_BAND), z, w);
    let away = length(from_origin);
    let depth = dot(projection.axis, from_origin) + SHADOW_CLIP_ERROR * away;
    let own = vec3f(vec3u(0u, 1u, 2u) == vec3u(vertex.corner));
    return ShadowPoint(
        select(clip, vec4f(0.5, 0.5, 0.5, 1.0), vertex.corner == 3u),
        vec4f(own, f32(away >= radius)),
        vec4f(own * depth, texel * w),
        vertex.page,
    );
}

// `alpha` is 1 where the caster is solid. Less than that is dithered, in a pattern that the filter evens out.
fn shadow_store(point: ShadowPoint, alpha: f32) {
    // A rasteriser may cover a texel that is just off a sliver, and extrapolate far. Leaving out the negative weights
    // keeps the depth between those of the corners, and so within the bounds that were tested.
    let is_inside = point.weights.xyz > vec3f();
    let sums = mat2x3f(select(vec3f(), point.depths.xyz, is_inside), select(vec3f(), point.weights.xyz, is_inside));
    let depth_and_weight = vec3f(1.0) * sums;
    let depth = depth_and_weight.x / depth_and_weight.y;

    let texel = point.depths.w;
    let slope = min(length(vec3f(texel, dpdx(depth), dpdy(depth))), SHADOW_STEEPEST * texel);
    let pushed = select(depth, depth + SHADOW_DETAIL_TEXELS * shadow_frame.detail / shadow_frame.fineness * slope, point.page >= SHADOW_DETAILED && shadow_frame.detail > 0.0);
    let at = vec2u(point.position.xy);
    let threshold = (f32(((at.x ^ at.y) & 1u) * 2u + (at.y & 1u)) + 0.5) / 4.0;
    if alpha > threshold && point.weights.w != 0.0 && depth_and_weight.y > 0.0 {
        atomicMax(&shadow_target[((point.page & ~SHADOW_DETAILED) * SHADOW_PAGE + at.y) * SHADOW_PAGE + at.x], shadow_ordered(-pushed));
    }
}
