// Chooses between a shape's authored levels of detail (LOD). Every step runs the same pipeline, so two
// steps cannot round the choice differently.

fn is_chosen_lod(instance: Instance, part: u32) -> bool {
    let sphere = parts[part].lod_sphere;
    let squares = instance.row_x * instance.row_x + instance.row_y * instance.row_y + instance.row_z * instance.row_z;
    let radius = sphere.w * sqrt(max(squares.x, max(squares.y, squares.z)));
    let distance = length(from_eye(instance.row_x, instance.row_y, instance.row_z, frame.lod_eye, sphere.xyz));
    let size = radius * abs(frame.lod_scale) / select(max(distance, 1e-20), 1.0, frame.lod_scale < 0.0);
    let range = parts[part].lod_range;
    return min(size, 1e30) >= range.x && min(size, 1e30) < range.y;
}
