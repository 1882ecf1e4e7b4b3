// Uses: cull/visibility/project.wgsl

// Whether every triangle of a cluster faces away, by a cone of normals, after Shirman and Abi-Ezzi,
// "The cone of normals technique for fast processing of curved patches", 1993.
//
// Snapping to the rasteriser's grid can turn a thin triangle round, so that it is drawn though it
// faces away. A cluster is refused only if each triangle is too wide on screen for that.

struct Cone {
    axis: vec3f,
    // The sine of the widest angle between the axis and a normal. 1 if there is no cone.
    sine: f32,
    // The apex is this far behind the middle of the box, and behind every triangle's plane.
    setback: f32,
    least_altitude: f32,
}

// Snapping moves a corner toward the opposite side, and that side toward it, by this many steps at most.
const SNAP_STEPS = 1.5;
// Covers the rounding of the inverse and of the cone's own numbers.
const CONE_MARGIN = 1e-4;
// Moving each corner by `m` changes the volume between a triangle and the eye as little as taking `3.5 * m` from its width
// would, and stretches what that volume is divided by 1.7 times at most. So it stays turned away if its width is over
// `7 * m` and twice the snapping. A box's error is at least `m / sqrt(3)`, and is counted four times already.
const SWAY_FACTOR = 3.25;

// `sways` is whether the box's error holds a margin, by which each vertex may move apart from the others.
fn faces_away(cone: Cone, instance: Instance, mirrored: bool, sways: bool, box: Box, clip: ClipBox) -> bool {
    let x = instance.row_x.xyz;
    let y = instance.row_y.xyz;
    let z = instance.row_z.xyz;
    let determinant = dot(x, cross(y, z));
    let local_from_world = mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * (1.0 / determinant);
    let least_stretch = 1.0 / most_stretch(transpose(local_from_world));

    var sight = local_from_world * frame.forward;
    var farthest = 1.0;
    if at_run_time(frame.orthographic) == 0u {
        sight = local_from_world * box.center - cone.axis * cone.setback;
        farthest = length(box.center) + length(box.axes[0]) + length(box.axes[1]) + length(box.axes[2]);
    }
    // A lower bound on the cosine between the line of sight and any normal, in the world.
    let behind = dot(sight, cone.axis) * sqrt(1.0 - cone.sine * cone.sine) - length(cross(sight, cone.axis)) * cone.sine;
    let facing = (behind * least_stretch - f32(frame.orthographic == 0u) * 2.0 * box.error) / farthest - CONE_MARGIN;

    let farthest_w = clip.center.w + abs(clip.x.w) + abs(clip.y.w) + abs(clip.z.w);
    let moved = SNAP_STEPS * SNAP_PIXELS * frame.pixel * farthest_w + 4.0 * box.error;
    // A transform that the GPU wrote may wind the other way from its pipeline.
    return cone.least_altitude * least_stretch * facing > select(1.0, SWAY_FACTOR, sways) * moved && (determinant < 0.0) == mirrored;
}
