// Uses: cull/visibility/occlusion.wgsl

// Finds, for each cell of a light's picture, the deepest point that a camera can see. A caster behind that shades
// nothing visible. This is the idea of Bittner, Mattausch, Silvennoinen and Wimmer, "Shadow caster culling for efficient
// shadow mapping", 2011. Here a receiver is any point in front of the camera's depth, so glass, particles and fog count.
//
// `frame` and `pyramid` are the camera's.

// A cell's column is searched in this many steps of depth, with at most this many tests.
const STEPS = 4096u;
const MOST_TESTS = 128u;
const OCTAVES = 20.0;
// The nearness of a cell with no receiver, which hides everything.
const NO_RECEIVER = 1e30;

struct Light {
    // From clip space, with depth counted from the far plane, to points that are measured from the camera's eye.
    eye_from_clip: mat4x4f,
    // The size of a cell on the light's screen, which is 2 wide.
    cell: vec2f,
    // The columns and rows of cells.
    grid: vec2u,
    // The nearness of its far plane.
    far: f32,
    is_orthographic: u32,
    // How far from a surface the host's shader may look up its shadow.
    margin: f32,
    // 1 if the camera has a pyramid to test against.
    has_pyramid: u32,
    // Where the cells are in `receivers`.
    @size(16) cells: u32,
}

@group(0) @binding(36) var<uniform> light: Light;
@group(0) @binding(37) var<storage, read_write> receivers: array<f32>;

// Under perspective the steps grow with the distance. A far plane at infinity has no points, so none is quite there.
fn depth_at(steps: u32) -> f32 {
    let share = f32(steps) / f32(STEPS);
    return select(max((exp2(OCTAVES * share) - 1.0) / (exp2(OCTAVES) - 1.0), 1e-9), share, light.is_orthographic != 0u);
}

fn point_at(on_screen: vec2f, steps: u32) -> vec3f {
    let point = light.eye_from_clip * vec4f(on_screen, depth_at(steps), 1.0);
    return point.xyz / point.w;
}

// A box's axes need not be square to each other, so each takes more than the margin.
fn grown(axis: vec3f) -> vec3f {
    return axis * (1.0 + 2.0 * light.margin / max(length(axis), 1e-20));
}

// Whether the camera sees none of a column between two depths. The box is as wide as the column's far end.
fn is_hidden(middle: vec2f, far: u32, near: u32) -> bool {
    let base = point_at(middle, far);
    let along = 0.5 * (point_at(middle, near) - base);
    let across = point_at(middle + vec2f(0.5 * light.cell.x, 0.0), far) - base;
    let up = point_at(middle + vec2f(0.0, 0.5 * light.cell.y), far) - base;
    let error = 16.0 * ROUNDING * sum3(abs(base) + 2.0 * abs(along) + abs(frame.eye));
    let clip = to_clip(frame.clip_from_eye, Box(base + along, mat3x3f(grown(across), grown(up), grown(along)), error));
    return against_frustum(clip) == OUTSIDE || (at_run_time(light.has_pyramid) != 0u && is_group_occluded(footprint(clip, false)));
}

// Walks each column from its far end, in strides that halve where there is doubt and double where there is none.
@compute @workgroup_size(WORKGROUP)
fn find_receivers(@builtin(global_invocation_id) id: vec3u) {
    let index = flat_index(id);
    if index >= light.grid.x * light.grid.y {
        return;
    }
    let from_corner = (vec2f(vec2u(index % light.grid.x, index / light.grid.x)) + 0.5) * light.cell;
    let middle = vec2f(from_corner.x - 1.0, 1.0 - from_corner.y);
    var hidden = 0u;
    var stride = STEPS;
    for (var tests = 0u; tests < MOST_TESTS && hidden < STEPS && stride != 0u; tests++) {
        if is_hidden(middle, hidden, hidden + stride) {
            hidden += stride;
            stride = 1u << firstTrailingBit(hidden);
        } else {
            stride /= 2u;
        }
    }
    let nearness = light.far + depth_at(hidden);
    receivers[light.cells + index] = select(select(nearness, NO_RECEIVER, hidden == STEPS), NOTHING, hidden == 0u);
}
