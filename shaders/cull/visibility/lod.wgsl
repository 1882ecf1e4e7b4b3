// Uses: cull/frame.wgsl, cull/scene/tables.wgsl

// Chooses between a shape's authored levels of detail (LOD). Every step runs the same pipeline, so two
// steps cannot round the choice differently.
//
// The hysteresis is in the eye, not the instance: a LOD is chosen from an eye that stays put while the
// real one sways. So there is no state that culling could leave out of date in one mode and not another.

fn is_chosen_lod(instance: Instance, part: u32) -> bool {
    let sphere = parts[part].lod_sphere;
    let squares = instance.row_x * instance.row_x + instance.row_y * instance.row_y + instance.row_z * instance.row_z;
    let radius = sphere.w * sqrt(max(squares.x, max(squares.y, squares.z)));
    let lag = i32(bitcast<u32>(radius) >> 23u) + i32(parts[part].lod_lag_exponent) - 2 * 127;
    let eye = frame.lod_eyes[clamp(lag - LEAST_LAG_EXPONENT, 0, i32(LOD_EYES) - 1)].xyz;
    let distance = length(from_eye(instance.row_x, instance.row_y, instance.row_z, eye, sphere.xyz));
    let size = radius * frame.lod_scale / select(max(distance, 1e-20), 1.0, frame.lod_orthographic != 0u);
    let range = parts[part].lod_range;
    return min(size, 1e30) >= range.x && min(size, 1e30) < range.y;
}
