// Uses: cull/frame.wgsl, cull/scene/tables.wgsl

// Chooses between a shape's authored levels of detail (LOD). Every step runs the same pipeline, so two
// steps cannot round the choice differently.
//
// The hysteresis is in the eye, not the instance: a LOD is chosen from an eye that stays put while the
// real one sways. So there is no state that culling could leave out of date in one mode and not another.

fn lod_radius(instance: Instance, part: u32) -> f32 {
    let squares = instance.row_x * instance.row_x + instance.row_y * instance.row_y + instance.row_z * instance.row_z;
    return parts[part].lod_sphere.w * sqrt(max(squares.x, max(squares.y, squares.z)));
}

// Which of the eyes a part's LOD is chosen from.
fn lod_lag_of(instance: Instance, part: u32) -> i32 {
    let lag = i32(bitcast<u32>(lod_radius(instance, part)) >> 23u) + i32(parts[part].lod_lag_exponent) - 2 * 127;
    return clamp(lag - LEAST_LAG_EXPONENT, 0, i32(LOD_EYES) - 1);
}

fn size_on_screen(instance: Instance, part: u32, eye: vec3f, scale: f32, orthographic: u32) -> f32 {
    let distance = length(from_eye(instance.row_x, instance.row_y, instance.row_z, eye, parts[part].lod_sphere.xyz));
    return min(lod_radius(instance, part) * scale / select(max(distance, 1e-20), 1.0, orthographic != 0u), 1e30);
}

fn is_chosen_lod(instance: Instance, part: u32) -> bool {
    let size = size_on_screen(instance, part, frame.lod_eyes[lod_lag_of(instance, part)].xyz, frame.lod_scale, frame.lod_orthographic);
    return size >= parts[part].lod_range.x && size < parts[part].lod_range.y;
}
