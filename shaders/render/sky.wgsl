// Uses: render/globals.wgsl, render/output.wgsl
//
// Fills what no surface has covered with a gradient from the horizon up.

// The level of the pyramid whose texels the sky is drawn in has this many pixels to a side.
const SKY_TEXEL_PIXELS = 64u;

@group(1) @binding(0) var<storage, read> pyramid: array<f32>;

struct Corner {
    @builtin(position) position: vec4f,
}

// One triangle over the whole viewport.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    return Corner(vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, globals.far_depth, 1.0));
}

// Two triangles for each texel of the pyramid, which have no area if surfaces cover all of it.
@vertex
fn uncovered_corner(@builtin(vertex_index) index: u32) -> Corner {
    let columns = (u32(globals.viewport.z) + SKY_TEXEL_PIXELS - 1u) / SKY_TEXEL_PIXELS;
    let texel = index / 6u;
    let nth = index % 3u + index % 6u / 3u;
    let is_covered = pyramid[globals.sky_texels + texel] > -globals.far_depth;
    let at = vec2u(texel % columns, texel / columns) + select(vec2u(nth & 1u, nth >> 1u), vec2u(), is_covered);
    return Corner(vec4f(ndc_of(min(vec2f(at * SKY_TEXEL_PIXELS), globals.viewport.zw)), globals.far_depth, 1.0));
}

fn ndc_of(in_viewport: vec2f) -> vec2f {
    return in_viewport / globals.viewport.zw * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
}

// It reads nothing that is interpolated, so it is the same over either kind of triangle.
@fragment
fn sky(in: Corner) -> Pixel {
    let direction = (globals.ray_from_ndc * vec4f(ndc_of(in.position.xy - globals.viewport.xy), 1.0, 0.0)).xyz;
    var out = pixel(displayed(sky_gradient(globals.sky_color, globals.horizon_color, dot(normalize(direction), globals.up))), 1.0, vec2u());
    // An orthographic camera sees one direction, and so one colour.
    if MOTION && !is_orthographic() {
        out.motion = motion_between(vec4f(direction, 0.0), vec4f(direction, 0.0));
    }
    return out;
}
