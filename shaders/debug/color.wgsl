// Debug colours are given in sRGB. A target that holds linear light needs them decoded.
fn for_target(srgb: vec3f, is_linear: u32) -> vec3f {
    let decoded = select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
    return select(srgb, decoded, is_linear != 0u);
}
