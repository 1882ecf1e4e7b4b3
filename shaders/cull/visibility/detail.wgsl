// Uses: cull/visibility/project.wgsl, cull/stream/tables.wgsl

// Chooses among generated levels of detail, by their error in pixels. It reads the camera and the instance alone,
// so every step of every mode chooses the same.
//
// A detailed part has a table of errors in `clusters`: a box round all its boxes, a count, and a row for each cluster.
//
// | Word of a row | Holds |
// |---|---|
// | 0 to 6 | The middle and half extents of the box, and the error, of the patch that was simplified into the cluster |
// | 7 to 13 | The same for the patch that simplifies it further. This error falls from each row to the next |
// | 14 | The least own error of the rows up to here |
//
// A coarser patch's box holds a finer one's, and its error is larger. So on any way from the coarsest
// level to the finest, exactly one cluster is fine enough while its replacement is not.

const ERRORS_HEAD_WORDS = 7u;
const ERROR_ROW_WORDS = 15u;
const BOX_WORDS = 6u;
const DEVIATION_WORDS = BOX_WORDS + 1u;
// The search for a span must not leave out a cluster that rounding would choose.
const SPAN_MARGIN = 1.01;

fn float_at(at: u32) -> f32 {
    return bitcast<f32>(clusters[at]);
}

fn vector_at(at: u32) -> vec3f {
    return vec3f(float_at(at), float_at(at + 1u), float_at(at + 2u));
}

// `margin` is that of its part.
fn box_of_cluster(instance: Instance, header: u32, margin: f32) -> Box {
    var box = box_of(instance, vector_at(header), mat3x3f(vector_at(header + 3u), vector_at(header + 6u), vector_at(header + 9u)));
    let rows = mat3x3f(instance.row_x.xyz, instance.row_y.xyz, instance.row_z.xyz);
    box.error += margin * sqrt(max(dot(rows[0], rows[0]), max(dot(rows[1], rows[1]), dot(rows[2], rows[2]))));
    return box;
}

fn stretch_of(instance: Instance) -> f32 {
    return most_stretch(transpose(mat3x3f(instance.row_x.xyz, instance.row_y.xyz, instance.row_z.xyz)));
}

// The error in the instance's own space that would not show at the nearest and at the farthest point of a box.
fn errors_allowed(instance: Instance, stretch: f32, at: u32, clip_from_eye: mat4x4f) -> vec2f {
    let center = from_eye(instance.row_x, instance.row_y, instance.row_z, frame.eye, vector_at(at));
    let half = vector_at(at + 3u);
    let rows = mat3x3f(instance.row_x.xyz, instance.row_y.xyz, instance.row_z.xyz);
    let w_row = transpose(clip_from_eye)[3];
    let depths = dot(w_row, vec4f(center, 1.0)) + vec2f(-1.0, 1.0) * dot(abs(rows * w_row.xyz), half);
    let reach = half * mat3x3f(abs(rows[0]), abs(rows[1]), abs(rows[2]));
    let distances = vec2f(length(max(abs(center) - reach, vec3f())), length(abs(center) + reach));
    // What is in view is no nearer in depth than it would be in the picture's corner. That also lets what is
    // beside and behind the camera be coarse.
    let w = max(depths, distances * frame.corner_cosine);
    // A deformed instance's errors are not those that were measured.
    let allowed = clamp(w * (frame.detail / max(stretch, 1e-30)), vec2f(), vec2f(1e30));
    return select(allowed, vec2f(), has_own_bounds(instance.flags_and_bounds));
}

fn is_chosen_cluster(instance: Instance, errors: u32, nth: u32, clip_from_eye: mat4x4f) -> bool {
    let stretch = stretch_of(instance);
    var fine = 0u;
    // One piece of code judges a patch for the clusters on both sides of it.
    for (var side = 0u; side < 2u; side++) {
        let at = errors + ERRORS_HEAD_WORDS + nth * ERROR_ROW_WORDS + side * DEVIATION_WORDS;
        fine |= u32(float_at(at + BOX_WORDS) <= errors_allowed(instance, stretch, at, clip_from_eye).x) << side;
    }
    return fine == 1u;
}

// How many of the first `count` rows have a number above `least` in this word, which never rises.
fn rows_above(errors: u32, count: u32, word: u32, least: f32) -> u32 {
    var low = 0u;
    var high = count;
    while low < high {
        let middle = (low + high) / 2u;
        let is_above = float_at(errors + ERRORS_HEAD_WORDS + middle * ERROR_ROW_WORDS + word) > least;
        low = select(low, middle + 1u, is_above);
        high = select(middle, high, is_above);
    }
    return low;
}

// The first of a part's clusters that may be chosen, and how many follow from it. `allowed` are the least and the
// greatest error that any of them is allowed.
fn span_within(errors: u32, allowed: vec2f) -> vec2u {
    let end = rows_above(errors, clusters[errors + BOX_WORDS], 2u * DEVIATION_WORDS - 1u, allowed.x / SPAN_MARGIN);
    let first = rows_above(errors, end, 2u * DEVIATION_WORDS, allowed.y * SPAN_MARGIN);
    let skipped = min(first, MOST_SKIPPED);
    return vec2u(skipped, select(end - skipped, 0u, first == end));
}

fn detail_span(instance: Instance, errors: u32) -> vec2u {
    return span_within(errors, errors_allowed(instance, stretch_of(instance), errors, frame.clip_from_eye));
}
