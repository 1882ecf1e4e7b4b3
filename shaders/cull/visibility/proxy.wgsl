// Uses: cull/frame.wgsl, cull/scene/tables.wgsl, cull/stream/decode.wgsl

// Draws the depth of proxies at the view's own size and sample count. At a lower resolution they
// would close gaps that the real picture has.

// A box shrinks by this many pixels, which is more than snapping can move both it and a wall that it
// is flush with, so it stays inside that wall.
const INSET_PIXELS = 1.5 * SNAP_PIXELS;

const STREAM_GROUP = 1u;

// A mesh's positions are stored with its clusters.
@vertex
fn mesh(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> @builtin(position) @invariant vec4f {
    let corner = stream_vertex(index, copy);
    let at = corner.vertex * 3u;
    let instance = corner.instance;
    let local = bitcast<vec3f>(vec3u(stream_clusters[at], stream_clusters[at + 1u], stream_clusters[at + 2u]));
    let position = from_eye(instances[instance].row_x, instances[instance].row_y, instances[instance].row_z, frame.eye, local);
    return select(frame.clip_from_eye * vec4f(position, 1.0), vec4f(2.0, 2.0, 2.0, 1.0), corner.is_padding);
}

// A box is drawn as the three faces that can face the eye. `corner` is 2 along its face's axis, and
// 1 or -1 along the others.
@vertex
fn cuboid(@location(0) corner: vec3f, @location(1) instance: u32) -> @builtin(position) vec4f {
    let rows = mat3x4f(instances[instance].row_x, instances[instance].row_y, instances[instance].row_z);
    let columns = transpose(rows);
    let half = vec3f(length(columns[0]), length(columns[1]), length(columns[2]));
    let axes = mat3x3f(columns[0] / half.x, columns[1] / half.y, columns[2] / half.z);
    let center = columns[3] - frame.eye;

    let w_row = transpose(frame.clip_from_eye)[3];
    let farthest_w = dot(w_row, vec4f(center, 1.0)) + dot(abs(w_row.xyz * axes), half);
    let magnitude = dot(abs(columns[3]) + abs(frame.eye) + half, vec3f(1.0));
    let inset = farthest_w * frame.pixel * INSET_PIXELS + magnitude * ROUNDING;

    // A face counts only if the eye is clear of it by the inset. A ray then enters the solid no less
    // than half way to the shrunken face, which `proxy_near` relies on, and a box that holds the
    // eye has no face at all.
    var toward_eye = -center * axes;
    var clear = abs(toward_eye) >= half + inset;
    if frame.orthographic != 0u {
        toward_eye = -frame.forward * axes;
        clear = vec3(dot(center, frame.forward) > dot(abs(toward_eye), half) + inset);
    }
    if !any(clear & (corner > vec3f(1.5))) {
        return vec4f(2.0, 2.0, 2.0, 1.0);
    }
    let side = select(vec3f(-1.0), vec3f(1.0), toward_eye > vec3f(0.0));
    let local = min(corner, vec3f(1.0)) * side * max(half - inset, vec3f(0.0));
    return frame.clip_from_eye * vec4f(center + axes * local, 1.0);
}
