// The hooks of `no_hooks.wgsl`, for pipelines that call a custom shader or write motion vectors.
//
// The custom shader is joined to this with all its names changed, so that none meets one of ours. What it shares with us
// starts with `hook` or `Hook`: its two functions, what `prelude.wgsl` declares, and what `join.rs` adds.

// Whether the material's own shader has a say in its vertices.
override CUSTOM_VERTEX = false;

const INSTANCE_TEXELS = 4u;

// The tables as they were in the view's last frame.
@group(0) @binding(12) var last_instances: texture_2d<u32>;
@group(0) @binding(13) var last_supplements: texture_2d<u32>;
@group(0) @binding(14) var last_poses: texture_2d<u32>;

// Has the custom shader see this frame's time and uniforms, or those of the view's last.
fn set_moment(is_last: bool) {
    hook_time = select(globals.time, globals.last_time, is_last);
    hook_take_uniforms(is_last);
}

fn data_in(table: texture_2d<u32>, instance: u32) -> vec4f {
    return bitcast<vec4f>(texel_or_zeros(table, instance * SUPPLEMENT_TEXELS + 1u));
}

// Culling trusts the margin, so a longer move is cut short, and one that is not finite is not made.
fn within_margin(step: vec3f) -> vec3f {
    const EXPONENT = 0x7f800000u;
    let distance = length(step);
    let is_finite = (bitcast<u32>(distance) & EXPONENT) != EXPONENT;
    return select(vec3f(), step * min(hook_margin() / max(distance, 1e-18), 1.0), is_finite);
}

fn customised(local: Local, instance: HookInstance) -> Local {
    let made = hook_vertex(HookVertex(local.position, unit_or(local.normal, vec3f()), local.uv.xy, local.color, vec4f()), instance);
    let position = local.position + within_margin(made.position - local.position);
    return Local(position, made.normal, vec4f(made.uv, local.uv.zw), made.color, local.has_second_uvs, made.passed);
}

fn reshaped(local: Local, instance: u32) -> Local {
    if !CUSTOM_VERTEX {
        return local;
    }
    set_moment(false);
    let rows = mat3x4f(instances[instance].row_x, instances[instance].row_y, instances[instance].row_z);
    return customised(local, HookInstance(transpose(rows), data_in(supplements, instance), instance));
}

fn last_row(instance: u32, row: u32) -> vec4f {
    return bitcast<vec4f>(texel_or_zeros(last_instances, instance * INSTANCE_TEXELS + row));
}

// Where a vertex was in the view's last frame, from that frame's eye. An instance that is new since then has stood still.
fn last_place(rest: Local, number: u32, instance: u32, now: vec3f) -> vec3f {
    if !MOTION {
        return now;
    }
    let rows = mat3x4f(last_row(instance, 0u), last_row(instance, 1u), last_row(instance, 2u));
    let own = supplements_in(supplements, instance);
    var then = supplements_in(last_supplements, instance);
    if then.serial != own.serial || all(rows[0] == vec4f()) {
        return now + globals.eye_step;
    }
    var local = rest;
    if POSED {
        // There is no copy of the deformers, and this one may have moved.
        then.deformer = own.deformer;
        local = in_pose(rest, number, then, last_poses);
    }
    if CUSTOM_VERTEX {
        set_moment(true);
        local = customised(local, HookInstance(transpose(rows), data_in(last_supplements, instance), instance));
    }
    return from_eye(rows[0], rows[1], rows[2], globals.last_eye, local.position);
}

fn with_hook_varyings(plain: Full, v: Vertex) -> Full {
    var out = plain;
    out.last_from_eye = v.last_from_eye;
    if CUSTOM_SURFACE {
        out.local = v.local.position;
        out.passed = v.local.passed;
        out.data = data_in(supplements, v.instance);
    }
    return out;
}

fn refinished(s: Surface, in: Full, facing: Facing) -> Surface {
    set_moment(false);
    let at = HookFragment(in.local, in.from_eye + globals.eye, facing.unbent, facing.toward_eye, in.uv.xy, in.passed, in.data);
    let made = hook_surface(HookSurface(s.color, s.normal, s.emissive, s.metallic, s.roughness, s.occlusion), at);
    return Surface(made.color, unit_or(made.normal, s.normal), made.emissive, saturate(made.metallic), saturate(made.roughness), s.specular, made.occlusion, s.transmission);
}

fn motion_of(in: Full) -> vec4f {
    return motion_between(vec4f(in.last_from_eye, 1.0), vec4f(in.from_eye, 1.0));
}
