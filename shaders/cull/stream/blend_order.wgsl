// Uses: cull/frame.wgsl

// The key by which the sorted clusters of each bin are drawn from back to front.
fn blend_key(bin: u32, center: vec3f) -> vec2u {
    let distance = bitcast<u32>(select(dot(center, center), dot(center, frame.forward), frame.orthographic != 0u));
    // The bits of a float rise with it if it is positive, and fall with it if not.
    return vec2u(bin << 16u, select(distance ^ 0x7fffffffu, distance, distance >= 0x80000000u));
}
