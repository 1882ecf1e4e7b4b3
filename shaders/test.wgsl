// Decides what to draw: first for spatial groups, then for the members of the groups that remain.
// Results are bits and sums, so the order in which invocations run never shows.
//
// Every step runs this one shader. A part's level of detail is thus worked out by the same
// instructions each time, and two steps cannot round it differently.

// Members of a group: one word of bits.
const LANES = 32u;
const MAX_ROOMS = 128u;

const GROUP_OF_PROXIES = 1u;
// It has a member that occlusion never refuses.
const GROUP_EXEMPT = 2u;
// It has a part of an instance whose other parts lie elsewhere.
const GROUP_SPLIT = 4u;
// It has lines or points.
const GROUP_THIN = 8u;

// Flags of instances and parts.
const NEVER_CULL = 1u;
const OCCLUDER = 2u;
const HAS_LEVELS = 4u;
const SPLIT = 8u;
// Lines and points are a pixel wide at any distance, so no room holds them.
const THIN = 64u;

// Marks an entry of the work list whose members are already counted as in the frustum.
const COUNTED = 0x80000000u;

// A proxy pays if its footprint has `frame.proxy_share` of the screen, and a newcomer is worth
// drawing early for what it may hide if it has this share. Both need this many pixels for each triangle.
const NEWCOMER_SHARE = 0.015;
const OCCLUDER_PIXELS_PER_TRIANGLE = 16.0;
// The unit of cost, in triangles, and also what an instance costs beyond its triangles.
const COST_UNIT = 16u;
// Filling a footprint of this many pixels costs about as much as one triangle.
const PIXELS_PER_TRIANGLE = 48.0;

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
}

struct Member {
    instance: u32,
    part: u32,
}

struct Part {
    center: vec3f,
    // Where its batch's bits start, or NONE if it draws nothing.
    first_word: u32,
    half_extents: vec3f,
    triangles: u32,
    // The sphere whose size on screen picks the level of detail, and the sizes that pick this part.
    detail_sphere: vec4f,
    detail_range: vec2f,
    flags: u32,
}

struct Room {
    // Each face pair's unit normal, and its distance from the middle.
    slabs: array<vec4f, 3>,
    center: vec4f,
    rect: vec4f,
}

@group(0) @binding(2) var<uniform> rooms: array<Room, MAX_ROOMS>;
@group(0) @binding(3) var<storage, read> groups: array<Group>;
@group(0) @binding(4) var<storage, read> members: array<Member>;
@group(0) @binding(5) var<storage, read> instances: array<Instance>;
@group(0) @binding(6) var<storage, read> parts: array<Part>;
@group(0) @binding(8) var<storage, read> refused: array<u32>;
@group(0) @binding(9) var<storage, read_write> state: array<atomic<u32>>;
@group(1) @binding(0) var<storage, read_write> dispatch: array<atomic<u32>>;

fn set_bit(offset: u32, index: u32) {
    atomicOr(&state[offset + index / 32u], 1u << (index % 32u));
}

fn has_bit(word: u32, index: u32) -> bool {
    return ((word >> (index % 32u)) & 1u) != 0u;
}

fn is_out_of_rooms(box: Box, rect: vec4f, indoors: bool) -> bool {
    if !indoors && !rects_are_apart(rect, frame.outside) {
        return false;
    }
    for (var i = 0u; i < frame.room_count; i++) {
        if rects_are_apart(rect, rooms[i].rect) {
            continue;
        }
        let slabs = rooms[i].slabs;
        let normals = transpose(mat3x3f(slabs[0].xyz, slabs[1].xyz, slabs[2].xyz));
        let axes = normals * box.axes;
        let reach = abs(axes[0]) + abs(axes[1]) + abs(axes[2]) + 2.0 * box.error;
        let gap = abs(normals * (box.center - rooms[i].center.xyz)) - reach;
        if !any(gap > vec3f(slabs[0].w, slabs[1].w, slabs[2].w)) {
            return false;
        }
    }
    return true;
}

fn is_worth_occluding(f: Footprint, triangles: u32) -> bool {
    let least = select(frame.proxy_share, NEWCOMER_SHARE, step_has(PREDICT)) * f32(frame.size.x) * f32(frame.size.y);
    return area(f.rect) >= max(least, OCCLUDER_PIXELS_PER_TRIANGLE * f32(triangles));
}

fn count_hidden(cost: u32, f: Footprint) {
    atomicAdd(&state[step.counters + HIDDEN_COST], cost + u32(area(f.rect) / PIXELS_PER_TRIANGLE) / COST_UNIT);
}

fn queue_group(entry: u32) {
    let index = atomicAdd(&state[step.counters + WORK_COUNT], 1u);
    atomicStore(&state[frame.work + index], entry);
    if index % (WORKGROUP / LANES) == 0u {
        let workgroup = index / (WORKGROUP / LANES);
        atomicMax(&dispatch[step.dispatch], min(workgroup + 1u, frame.row));
        if workgroup % frame.row == 0u {
            atomicMax(&dispatch[step.dispatch + 1u], workgroup / frame.row + 1u);
            atomicStore(&dispatch[step.dispatch + 2u], 1u);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn test_groups(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index >= frame.group_count {
        return;
    }
    let flags = groups[index].flags;
    let lanes = groups[index].lanes;
    if lanes == 0u || ((flags & GROUP_OF_PROXIES) != 0u) != step_has(SELECT_PROXIES) {
        return;
    }
    if !step_has(TEST_FRUSTUM) {
        queue_group(index);
        return;
    }

    let center = groups[index].center;
    let half = groups[index].half_extents;
    let axes = mat3x3f(half.x, 0.0, 0.0, 0.0, half.y, 0.0, 0.0, 0.0, half.z);
    let box = Box(center - frame.eye, axes, 2.0 * ROUNDING * sum3(abs(center) + half + abs(frame.eye)));
    let clip = to_clip(frame.clip_from_eye, box);
    let place = place_in_frustum(clip);
    if place == OUTSIDE {
        return;
    }

    let f = footprint(clip);
    if step_has(SELECT_PROXIES) {
        if is_worth_occluding(f, 0u) {
            queue_group(index);
        }
        return;
    }
    if step_has(PREDICT) {
        if atomicLoad(&state[frame.history + index]) != 0u || (is_worth_occluding(f, 0u) && place_last_frame(box) != INSIDE) {
            queue_group(index);
        }
        return;
    }

    // The members of a group that crosses the frustum have to be counted one by one.
    if place != INSIDE || (flags & GROUP_SPLIT) != 0u {
        queue_group(index);
        return;
    }
    atomicAdd(&state[step.counters + IN_FRUSTUM], countOneBits(groups[index].counted));
    if (flags & GROUP_EXEMPT) == 0u && !step_has(OPEN_GROUPS) {
        if step_has(TEST_ROOMS) && (flags & GROUP_THIN) == 0u && is_out_of_rooms(box, f.rect, groups[index].indoors == lanes) {
            return;
        }
        if step_has(TEST_PYRAMID) && is_group_occluded(f) {
            count_hidden(groups[index].cost, f);
            return;
        }
    }
    queue_group(index | COUNTED);
}

fn is_chosen_level(instance: Instance, part: u32) -> bool {
    let sphere = parts[part].detail_sphere;
    let squares = instance.row_x * instance.row_x + instance.row_y * instance.row_y + instance.row_z * instance.row_z;
    let radius = sphere.w * sqrt(max(squares.x, max(squares.y, squares.z)));
    let distance = length(from_eye(instance.row_x, instance.row_y, instance.row_z, frame.detail_eye, sphere.xyz));
    let size = radius * abs(frame.detail_scale) / select(max(distance, 1e-20), 1.0, frame.detail_scale < 0.0);
    let range = parts[part].detail_range;
    return min(size, 1e30) >= range.x && min(size, 1e30) < range.y;
}

fn box_of(instance: Instance, part: u32) -> Box {
    let center = parts[part].center;
    let half = parts[part].half_extents;
    let rows = mat3x3f(instance.row_x.xyz * half, instance.row_y.xyz * half, instance.row_z.xyz * half);
    let magnitude = dot(abs(instance.row_x) + abs(instance.row_y) + abs(instance.row_z), vec4f(abs(center) + half, 1.0));
    return Box(
        from_eye(instance.row_x, instance.row_y, instance.row_z, frame.eye, center),
        transpose(rows),
        ROUNDING * (magnitude + sum3(abs(frame.eye))),
    );
}

fn is_exempt(flags: u32, box: Box, triangles: u32) -> bool {
    let radius = sqrt(dot(box.axes[0], box.axes[0]) + dot(box.axes[1], box.axes[1]) + dot(box.axes[2], box.axes[2]));
    return (flags & frame.exempt_flags) != 0u || radius > frame.draw_above_radius || triangles < frame.draw_below_triangles;
}

@compute @workgroup_size(WORKGROUP)
fn test_members(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index / LANES >= atomicLoad(&state[step.counters + WORK_COUNT]) {
        return;
    }
    let entry = atomicLoad(&state[frame.work + index / LANES]);
    let group = entry & ~COUNTED;
    let lane = index % LANES;
    if !has_bit(groups[group].lanes, lane) {
        return;
    }
    let member = members[group * LANES + lane];
    let instance = instances[member.instance];
    let flags = instance.flags | parts[member.part].flags;
    let box = box_of(instance, select(instance.bounds, member.part, instance.bounds == NONE));
    let clip = to_clip(frame.clip_from_eye, box);
    if step_has(TEST_FRUSTUM) && place_in_frustum(clip) == OUTSIDE {
        return;
    }
    let is_chosen = (flags & HAS_LEVELS) == 0u || is_chosen_level(instance, member.part);
    let reports = !step_has(SELECT_PROXIES | PREDICT);
    if reports && (entry & COUNTED) == 0u && has_bit(groups[group].counted, lane) && (is_chosen || (flags & SPLIT) == 0u) {
        set_bit(step.seen, member.instance);
    }
    if !is_chosen {
        return;
    }

    let f = footprint(clip);
    let first_word = parts[member.part].first_word;
    let triangles = parts[member.part].triangles;
    var draw = true;
    if step_has(SELECT_PROXIES) {
        draw = is_worth_occluding(f, triangles);
    } else if step_has(PREDICT) {
        draw = has_bit(atomicLoad(&state[frame.history + group]), lane)
            || (is_worth_occluding(f, triangles) && place_last_frame(box) == OUTSIDE);
    }

    // A filter holds for predictions too, so that joining one to a mode can only draw less.
    var visible = true;
    let exempt = is_exempt(flags, box, triangles);
    let is_refused = step_has(TEST_REFUSED | DRAW_UNREFUSED) && has_bit(refused[member.instance / 32u], member.instance);
    if draw && !exempt {
        visible = !((step_has(TEST_REFUSED) && is_refused)
            || (step_has(TEST_ROOMS) && (flags & THIN) == 0u && is_out_of_rooms(box, f.rect, has_bit(groups[group].indoors, lane))));
        if visible && step_has(TEST_PYRAMID) && is_occluded(box, clip, f, triangles != 0u) {
            visible = false;
            count_hidden(triangles / COST_UNIT + 1u, f);
        }
    }
    draw = draw && select(visible, exempt || !is_refused, step_has(DRAW_UNREFUSED));

    if reports && visible {
        set_bit(step.visible, member.instance);
        set_bit(frame.history + group, lane);
    }
    if draw && first_word != NONE && !has_bit(atomicOr(&state[frame.drawn_lanes + group], 1u << lane), lane) {
        set_bit(step.bits + first_word, instance.rank);
        set_bit(step.drawn, member.instance);
    }
}
