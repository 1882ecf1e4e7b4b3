// An element of the culler's instance buffer.

struct Instance {
    // The rows of `world_from_local`.
    row_x: vec4f,
    row_y: vec4f,
    row_z: vec4f,
    flags_and_bounds: u32,
    layers: u32,
    // What `Culler::set_data` gave.
    data: vec2u,
}

// A point of an instance, measured from the eye. Subtracting the two large numbers first keeps it
// precise far from the origin. Proxies and surfaces both use this, so that a proxy made of a mesh's
// own triangles covers the very same samples.
fn from_eye(row_x: vec4f, row_y: vec4f, row_z: vec4f, eye: vec3f, local: vec3f) -> vec3f {
    let turned = vec3f(dot(row_x.xyz, local), dot(row_y.xyz, local), dot(row_z.xyz, local));
    return turned + (vec3f(row_x.w, row_y.w, row_z.w) - eye);
}
