// Uses: render/surface.wgsl
//
// The *hooks* by which the main pass calls a custom shader and finds motion vectors, for pipelines that do neither.
// Those that do have `custom/hooks.wgsl` in place of this file.

fn reshaped(local: Local, instance: u32) -> Local {
    return local;
}

fn last_place(rest: Local, number: u32, instance: u32, now: vec3f) -> vec3f {
    return now;
}

fn with_hook_varyings(out: Full, v: Vertex) -> Full {
    return out;
}

fn refinished(surface: Surface, in: Full, facing: Facing) -> Surface {
    return surface;
}

fn motion_of(in: Full) -> vec4f {
    return vec4f();
}
