// Uses: cull/visibility/project.wgsl

// The portal filter: whether a box can be in any room that is in sight, where that room is seen.

const MAX_ROOMS = 128u;

struct Room {
    // Each face pair's unit normal, and its distance from the middle.
    slabs: array<vec4f, 3>,
    center: vec4f,
    rect: vec4f,
}

@group(0) @binding(2) var<uniform> rooms: array<Room, MAX_ROOMS>;

fn is_out_of_rooms(box: Box, rect: vec4f, indoors: bool) -> bool {
    if !indoors && !rects_are_apart(rect, frame.outside_rect) {
        return false;
    }
    for (var i = 0u; i < at_run_time(frame.room_count); i++) {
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
