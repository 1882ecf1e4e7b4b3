// Uses: render/surface.wgsl, cull/shadows/request.wgsl, cull/shadows/cast.wgsl
//
// The renderer's two passes for shadows: lines and blended surfaces request their pages, and casters are drawn into pages.

// The finished depth, with one sample or with several.
@group(1) @binding(0) var finished_depth: texture_2d<f32>;
@group(1) @binding(0) var finished_samples: texture_multisampled_2d<f32>;
// On vkd3d a loop up to `textureNumSamples` hangs.
override FINISHED_SAMPLES = 1u;

// The least nearness that a surface has in its pixel. Larger is nearer.
fn farthest_of(in: Full) -> f32 {
    return nearness_of(in.position.z) - select(0.0, 0.5 * fwidth(in.position.z), MULTISAMPLED);
}

// A shader that writes to a buffer runs before the depth test, so it makes its own. That one passes only what is
// wholly in front, since what culling may leave out must request nothing in any mode.
fn request_if(is_in_front: bool, in: Full) {
    let point = lit_point(in.from_eye);
    if (is_in_front || IGNORES_DEPTH) && !is_clipped(in) && (in.image.x & UNLIT) == 0u && !(THIN && all(in.normal == vec3f())) {
        shadow_request(point, lamps_for(in.position.xy));
    }
}

@fragment
fn request(in: Full) {
    request_if(farthest_of(in) > nearness_of(textureLoad(finished_depth, vec2u(in.position.xy), 0).x), in);
}

@fragment
fn request_over_samples(in: Full) {
    var nearest = -1.0;
    for (var sample = 0u; sample < FINISHED_SAMPLES; sample++) {
        nearest = max(nearest, nearness_of(textureLoad(finished_samples, vec2u(in.position.xy), i32(sample)).x));
    }
    request_if(farthest_of(in) > nearest, in);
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
    @location(2) @interpolate(flat, either) page: u32,
    @location(3) uv: vec4f,
    @location(4) alpha: f32,
    @location(5) @interpolate(flat, either) cutoff: f32,
    @location(6) @interpolate(flat, either) image: vec3u,
    @location(7) @interpolate(flat, either) finish: vec4u,
}

fn caster_vertex(corner: ShadowVertex) -> Vertex {
    return vertex_at(stored(corner.vertex), corner.vertex, corner.instance, corner.tag, 0u);
}

fn projected(corner: ShadowVertex, v: Vertex) -> ShadowPoint {
    return shadow_project(corner, placed(v.instance, corner.origin, v.local.position));
}

@vertex
fn solid_caster(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> SolidCaster {
    let corner = shadow_vertex(index, copy);
    let point = projected(corner, caster_vertex(corner));
    return SolidCaster(point.position, point.weights, point.depths, point.page);
}

@vertex
fn sheer_caster(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> SheerCaster {
    let corner = shadow_vertex(index, copy);
    let v = caster_vertex(corner);
    let point = projected(corner, v);
    let it = full(v);
    return SheerCaster(point.position, point.weights, point.depths, point.page, it.uv, it.color.a, it.emissive_and_cutoff.a, it.image, it.finish);
}

@fragment
fn cast_solid(in: SolidCaster) {
    shadow_store(ShadowPoint(in.position, in.weights, in.depths, in.page), 1.0);
}

// A caster's texel of base colour. Pages outlive views, so it has no mip bias.
fn caster_texel(image: vec3u, uv: vec4f) -> vec4f {
    let at = coordinates(uv, 0.0);
    let texel = base_texel(image, at);
    if (image.x & MASKED) != 0u {
        return vec4f(texel.rgb, masked_alpha(image, at, texel.a));
    }
    return texel;
}

// The share of light that a caster with this alpha stops.
fn stopped(alpha: f32, cutoff: f32, flags: u32, finish: vec4u, uv: vec4f) -> f32 {
    let cover = select(f32(alpha >= cutoff), alpha, (flags & BLENDS) != 0u);
    return cover * select(1.0, cover_of_glass(flags, finish, coordinates(uv, 0.0)), TRANSMITS);
}

@fragment
fn cast_sheer(in: SheerCaster) {
    let share = stopped(in.alpha * caster_texel(in.image, in.uv).a, in.cutoff, in.image.x, in.finish, in.uv);
    shadow_store(ShadowPoint(in.position, in.weights, in.depths, in.page), share);
}
