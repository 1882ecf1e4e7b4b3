// Uses: render/shadows.wgsl
//
// Casters whose alpha comes from a custom shader. Pages outlive views, so it is given nothing that depends on the eye.

struct CustomCaster {
    @builtin(position) @invariant position: vec4f,
    @location(0) weights: vec4f,
    @location(1) depths: vec4f,
    @location(2) @interpolate(flat, either) page: u32,
    @location(3) uv: vec4f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat, either) cutoff: f32,
    @location(6) @interpolate(flat, either) image: vec3u,
    @location(7) local: vec3f,
    @location(8) world: vec3f,
    @location(9) normal: vec3f,
    @location(10) passed: vec4f,
    @location(11) @interpolate(flat, either) data: vec4f,
    @location(12) @interpolate(flat, either) finish: vec4u,
}

@vertex
fn custom_caster(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> CustomCaster {
    let corner = shadow_vertex(index, copy);
    let v = caster_vertex(corner);
    let point = projected(corner, v);
    let it = full(v);
    return CustomCaster(
        point.position, point.weights, point.depths, point.page,
        it.uv, it.color, it.emissive_and_cutoff.a, it.image,
        it.local, placed(v.instance, vec3f(), it.local), it.normal, it.passed, it.data, it.finish,
    );
}

@fragment
fn cast_custom(in: CustomCaster) {
    set_moment(false);
    let normal = unit_or(in.normal, vec3f(0.0, 1.0, 0.0));
    let given = HookSurface(in.color * caster_texel(in.image, in.uv), normal, vec3f(), 0.0, 1.0, 1.0);
    let made = hook_surface(given, HookFragment(in.local, in.world, normal, normal, in.uv.xy, in.passed, in.data));
    let share = stopped(made.color.a, in.cutoff, in.image.x, in.finish, in.uv);
    shadow_store(ShadowPoint(in.position, in.weights, in.depths, in.page), share);
}
