// Uses: cull/frame.wgsl, cull/lights/layout.wgsl

// Whether a sphere can hold anything that is seen through a rectangle of the screen.
//
// That space is a *beam*: from the eye to the farthest depth in the rectangle. It starts at the eye and not at the
// nearest depth, because blended surfaces write none.

// What is shaded for a pixel may be this far from it, as the middle of a line is from its edge.
const BEAM_MARGIN_PIXELS = 2.0;
const ENDLESS = 1e30;

// Its axis is `origin + s * direction`. At each `s` up to `end`, it lies within `width + s * spread` of that point.
struct Beam {
    origin: vec3f,
    direction: vec3f,
    width: f32,
    spread: f32,
    end: f32,
}

// The longer diagonal's half, for a rectangle whose half sides `rays` takes to vectors.
fn half_diagonal(rays: mat3x3f, half: vec2f) -> f32 {
    return max(length(rays * vec3f(half, 0.0)), length(rays * vec3f(half.x, -half.y, 0.0)));
}

// The greatest dot product of `normal` with what `rays` gives in a rectangle. `size` bounds the terms that the normal is the
// sum of, and so its rounding.
fn most_along(normal: vec3f, size: vec3f, rays: mat3x3f, middle: vec3f, half: vec2f) -> f32 {
    let terms = normal * rays;
    let sizes = size * mat3x3f(abs(rays[0]), abs(rays[1]), abs(rays[2]));
    return dot(terms, middle) + dot(abs(terms.xy), half) + 8.0 * ROUNDING * dot(sizes, abs(middle) + vec3f(half, 0.0));
}

// `pixels` are the rectangle's left, top, right and bottom, and nothing in it is farther than `nearness`.
fn beam_through(header: LightsHeader, pixels: vec4f, nearness: f32) -> Beam {
    let size = vec2f(frame.size);
    let middle = vec3f(((pixels.xy + pixels.zw) / size - 1.0) * vec2f(1.0, -1.0), 1.0);
    let half = (pixels.zw - pixels.xy + 2.0 * BEAM_MARGIN_PIXELS) / size;

    // This plane is positive for the points that are at least that near.
    let rows = transpose(frame.clip_from_eye);
    let least = nearness - frame.depth_step;
    let plane = frame.depth_sign * rows[2] - least * rows[3];
    let plane_size = abs(rows[2]) + abs(least * rows[3]);
    let at_origin = most_along(plane.xyz, plane_size.xyz, header.ray_origin, middle, half) + plane.w + 8.0 * ROUNDING * plane_size.w;
    let slope = most_along(plane.xyz, plane_size.xyz, header.ray_direction, middle, half);
    return Beam(
        header.ray_origin * middle,
        header.ray_direction * middle,
        half_diagonal(header.ray_origin, half),
        half_diagonal(header.ray_direction, half),
        select(ENDLESS, at_origin / -slope, slope < 0.0),
    );
}

struct Meeting {
    // Whether the sphere may have a point in the beam, and an `s` that no such point is beyond.
    is_met: bool,
    farthest: f32,
}

// `sphere` is a centre, measured from the eye, and a radius. A negative radius reaches everything.
fn meet(beam: Beam, axis: vec3f, sphere: vec4f) -> Meeting {
    if sphere.w < 0.0 {
        return Meeting(true, ENDLESS);
    }
    let center = sphere.xyz - beam.origin;
    let along = dot(center, axis);
    let first = max(along - sphere.w, select(0.0, -ENDLESS, frame.orthographic != 0u));
    let last = min(along + sphere.w, beam.end);
    // If a point of the beam is in the sphere, the point of the axis that has the same `s` is in one of this radius.
    let radius = sphere.w + beam.width + last * beam.spread;
    let squared_step = dot(beam.direction, beam.direction);
    let nearest = dot(center, beam.direction) / squared_step;
    let is_apart = first > last || distance(center, min(max(nearest, first), last) * beam.direction) > radius;
    let miss = distance(center, nearest * beam.direction);
    let half_chord = sqrt(max((radius - miss) * (radius + miss), 0.0) / squared_step);
    return Meeting(!is_apart, min(nearest + half_chord, along + sphere.w));
}
