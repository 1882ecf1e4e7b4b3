// Uses: cull/frame.wgsl

// The key by which blended clusters are drawn from back to front.
//
// Distance alone fails for a sheet far larger than what is near it, such as water, whose middle says
// nothing of where it is crossed. So each such sheet first divides the rest, as a BSP tree's plane
// does: what is beyond it, then the sheet, then what is on the eye's side.

fn blend_key(bin: u32, center: vec3f) -> vec2u {
    var sides = 0u;
    for (var i = 0u; i < at_run_time(frame.sheet_count); i++) {
        let height = dot(frame.sheet_planes[i], vec4f(center, 1.0));
        sides = sides * 4u + u32(height >= -frame.sheet_thickness[i]) + u32(height > frame.sheet_thickness[i]);
    }
    let distance = bitcast<u32>(select(dot(center, center), dot(center, frame.forward), frame.orthographic != 0u));
    // The bits of a float rise with it if it is positive, and fall with it if not.
    return vec2u((bin << 16u) | sides, select(distance ^ 0x7fffffffu, distance, distance >= 0x80000000u));
}
