// Uses: cull/shadows/work.wgsl, cull/visibility/lod.wgsl

// Finds the pages that something has changed in: by an edit, by a driver, by a clock, or by the choice of a level of detail.

// Where an instance was before an edit, or is after it.
struct Change {
    center: vec3f,
    layers: u32,
    half_extents: vec3f,
}

// An instance that takes its transform from the host's buffer.
struct Driven {
    // Its bounds in its own space.
    center: vec3f,
    // Its index plus 1, or 0 if the row is unused.
    instance: u32,
    half_extents: vec3f,
    // Changes with each edit of it.
    revision: u32,
}

// How a cache last saw one.
struct Seen {
    driven: Driven,
    rows: mat3x4f,
}

// Two shaders may round a size on screen differently by less than this share.
const SIZE_MARGIN = 1e-4;

@group(0) @binding(33) var<storage, read> changes: array<Change>;
@group(0) @binding(34) var<storage, read> driven: array<Driven>;
@group(0) @binding(35) var<storage, read_write> seen: array<Seen>;

// A page that is requested is drawn again now, and any other when it next is.
fn invalidate(box: Box) {
    let rect = rect_of(box);
    for (var page = 0u; page < select(0u, shadow_frame.page_count, meets(HELD_RECT, rect)); page++) {
        if pages[page].key != 0u && touches_within(page, box, rect) {
            if pages[page].requested == shadow_frame.serial {
                pages[page].sectors = drawn_afresh(pages[page].sectors);
                mark_dirty(page);
            } else {
                pages[page].deepest = OUTDATED;
            }
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn invalidate_changed(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index < shadow_frame.change_count && (changes[index].layers & shadow_frame.layers) != 0u {
        invalidate(world_box(changes[index].center, changes[index].half_extents));
    }
}

@compute @workgroup_size(WORKGROUP)
fn invalidate_driven(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index >= arrayLength(&seen) {
        return;
    }
    var now: Seen;
    var does_cast = false;
    if index < shadow_frame.driven_count && driven[index].instance != 0u {
        let instance = instances[driven[index].instance - 1u];
        now = Seen(driven[index], mat3x4f(instance.row_x, instance.row_y, instance.row_z));
        does_cast = casts(instance);
    }
    var it = seen[index];
    let is_edited = it.driven.instance != now.driven.instance || it.driven.revision != now.driven.revision;
    let has_moved = any(it.rows[0] != now.rows[0]) || any(it.rows[1] != now.rows[1]) || any(it.rows[2] != now.rows[2]);
    if !is_edited && !(has_moved && does_cast) {
        return;
    }
    seen[index] = now;
    for (var turn = 0u; turn < at_run_time(2u); turn++) {
        if it.driven.instance != 0u {
            invalidate(box_of(Instance(it.rows[0], it.rows[1], it.rows[2], 0u, 0u, vec2u()), it.driven.center, upright(it.driven.half_extents)));
        }
        it = now;
    }
}

@compute @workgroup_size(WORKGROUP)
fn invalidate_ticked(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    let group = index / LANES;
    if group >= shadow_frame.at.group_count || (groups[group].flags & GROUP_CLOCKED) == 0u || !has_bit(groups[group].lanes, index % LANES) {
        return;
    }
    let member = members[index];
    let instance = instances[member.instance];
    if (parts[member.part].clocks & shadow_frame.ticked) != 0u && casts(instance) {
        invalidate(box_of_part(instance, member.part));
    }
}

// Whether a part may be chosen at one of two sizes on screen and not at the other.
fn may_have_switched(range: vec2f, a: f32, b: f32) -> bool {
    return a != b && any((range >= vec2f(min(a, b) * (1.0 - SIZE_MARGIN))) & (range <= vec2f(max(a, b) * (1.0 + SIZE_MARGIN))));
}

// Casters have the authored levels of detail that the camera draws, so that none shades its own other level.
@compute @workgroup_size(WORKGROUP)
fn invalidate_switched(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index >= shadow_frame.at.group_count {
        return;
    }
    let group = groups[index];
    let is_near = (group.flags & GROUP_MOVING) != 0u || meets(HELD_RECT, rect_of(world_box(group.center, group.half_extents)));
    for (var lanes = select(0u, group.lanes, (group.flags & GROUP_LODS) != 0u && may_cast(group) && is_near); lanes != 0u; lanes &= lanes - 1u) {
        let member = members[index * LANES + firstTrailingBit(lanes)];
        let instance = instances[member.instance];
        if (parts[member.part].flags & HAS_LODS) == 0u || !casts(instance) {
            continue;
        }
        let lag = lod_lag_of(instance, member.part);
        let now = size_on_screen(instance, member.part, frame.lod_eyes[lag].xyz, frame.lod_scale, frame.lod_orthographic);
        let last = size_on_screen(instance, member.part, shadow_frame.last_lod_eyes[lag].xyz, shadow_frame.last_lod_scale, shadow_frame.last_lod_orthographic);
        if may_have_switched(parts[member.part].lod_range, last, now) {
            invalidate(box_of_part(instance, member.part));
        }
    }
}
