// Uses: render/surface.wgsl, cull/shadows/request.wgsl, cull/shadows/cast.wgsl
//
// The renderer's two passes for shadows: sorted surfaces request their pages, and casters are drawn into pages.

// The finished depth, with one sample or with several.
@group(1) @binding(0) var finished_depth: texture_2d<f32>;
@group(1) @binding(0) var finished_samples: texture_multisampled_2d<f32>;

// The least nearness that a surface has in its pixel. Larger is nearer.
fn farthest_of(in: Full) -> f32 {
    return nearness_of(in.position.z) - select(0.0, 0.5 * fwidth(in.position.z), MULTISAMPLED);
}

fn nearness_of(depth: f32) -> f32 {
    return select(-depth, depth, globals.far_depth == 0.0);
}

// A shader that writes to a buffer runs before the depth test, so it makes its own. That one passes only what is
// wholly in front, since what culling may leave out must request nothing in any mode.
fn request_if(is_in_front: bool, in: Full, front: bool) {
    let point = lit_point(in.from_eye, in.position.w);
    if (is_in_front || IGNORES_DEPTH) && !is_left_out(in, front) && (in.image.x & UNLIT) == 0u {
        shadow_request(point, lamps_for(in.position.xy));
    }
}

@fragment
fn request(in: Full, @builtin(front_facing) front: bool) {
    request_if(farthest_of(in) > nearness_of(textureLoad(finished_depth, vec2u(in.position.xy), 0).x), in, front);
}

@fragment
fn request_over_samples(in: Full, @builtin(front_facing) front: bool) {
    var nearest = -1.0;
    for (var sample = 0u; sample < textureNumSamples(finished_samples); sample++) {
        nearest = max(nearest, nearness_of(textureLoad(finished_samples, vec2u(in.position.xy), i32(sample)).x));
    }
    request_if(farthest_of(in) > nearest, in, front);
}

struct SolidCaster {
    @builtin(position) @invariant position: vec4f,
    @location(0) weights: vec4f,
    @location(1) depths: vec4f,
    @location(2) @interpolate(flat, either) page: u32,
}

// One that is masked or blended.
struct SheerCaster {
    @builtin(position) @invariant position: vec4f,
    @location(0) weights: vec4f,
    @location(1) depths: vec4f,
    // Its page, and where its material's maps start.
    @location(2) @interpolate(flat, either) page_and_maps: vec2u,
    @location(3) uv: vec4f,
    @location(4) alpha: f32,
    @location(5) @interpolate(flat, either) cutoff: f32,
    @location(6) @interpolate(flat, either) image: vec4u,
}

fn projected(corner: ShadowVertex) -> ShadowPoint {
    let instance = corner.instance;
    return shadow_project(corner, from_eye(instances[instance].row_x, instances[instance].row_y, instances[instance].row_z, corner.origin, position_of(corner.vertex)));
}

@vertex
fn solid_caster(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> SolidCaster {
    let point = projected(shadow_vertex(index, copy));
    return SolidCaster(point.position, point.weights, point.depths, point.page);
}

@vertex
fn sheer_caster(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> SheerCaster {
    let corner = shadow_vertex(index, copy);
    let point = projected(corner);
    let it = full_as(vertex_at(vec3f(), corner.instance, corner.tag, 0u), corner.vertex);
    return SheerCaster(point.position, point.weights, point.depths, vec2u(point.page, it.finish.w), it.uv, it.color.a, it.emissive_and_cutoff.a, it.image);
}

@fragment
fn cast_solid(in: SolidCaster) {
    shadow_store(ShadowPoint(in.position, in.weights, in.depths, in.page), 1.0);
}

@fragment
fn cast_sheer(in: SheerCaster) {
    let at = Coordinates(in.uv, dpdx(in.uv), dpdy(in.uv));
    let filtered = base_texel(in.image, at).a;
    var alpha = in.alpha * filtered * opacity(in.image.x, in.page_and_maps.y, at);
    if (in.image.x & MASKED) != 0u {
        alpha = f32(in.alpha * masked_alpha(in.image, at, filtered) >= in.cutoff);
    }
    shadow_store(ShadowPoint(in.position, in.weights, in.depths, in.page_and_maps.x), alpha);
}
