// Uses: render/globals.wgsl, render/lamps.wgsl, render/blending/buckets.wgsl
//
// A pixel's list of its nearest blended fragments, and how much of one of them shows through the rest.
//
// An entry is one word, so that one atomic can sort it. From the top it has its fragment's *order*, which is larger for the
// nearer, then the samples that it covers if there are several, and a byte for its opacity. An empty one is 0.

override SAMPLES = 1u;
override MOST_LISTED = 15u;
// This many entries are exact, however many fragments are left out.
override ALWAYS_EXACT = 8u;

// What is left out is summed as absorbance, in these steps to the unit.
const ABSORBANCE_STEPS = 1024.0;

@group(0) @binding(16) var<storage, read> fragment_lists: array<u32>;

fn every_sample() -> u32 {
    return (1u << SAMPLES) - 1u;
}

fn order_shift() -> u32 {
    return 8u + select(0u, SAMPLES, SAMPLES > 1u);
}

// Under perspective it follows the logarithm of distance, for 28 doublings from the near plane. Overlays are in front of
// everything, in the room that 4 more would take.
fn order_of(depth: f32) -> u32 {
    const DOUBLING = 1u << 23u;
    const RANGE = 28u * DOUBLING;
    let nearness = clamp(abs(depth - globals.far_depth), 1e-30, 1.0);
    let steps = select(bitcast<u32>(1.0f) - bitcast<u32>(nearness), u32((1.0 - nearness) * f32(RANGE)), is_orthographic());
    let distance = min(steps, RANGE - 1u);
    return ~(select(distance + 4u * DOUBLING, distance / 7u, IGNORES_DEPTH) << 4u) >> order_shift();
}

// How far an order may be from the fragment's and still tie with it.
var<private> tie_slack = 1;

// Surfaces in one plane must tie wherever rounding puts them, which can be many orders apart. Depth is rounded, and a
// rasteriser also snaps corners to its grid, which moves a sloping surface. `steepness` is depth's change over a pixel.
fn allow_for_rounding(depth: f32, steepness: f32) {
    const MOST_ROUNDING = 2.4e-7;
    // In pixels: the coarsest grid that Vulkan allows.
    const SNAPPING = 1.0 / 16.0;
    // As a share of its nearness, so that a surface seen edge on does not tie with all in front of it.
    const MOST_MOVED = 1.0 / 2048.0;
    let rounded = min(globals.depth_step + depth * MOST_ROUNDING, MOST_ROUNDING);
    let moved = min(steepness * SNAPPING, abs(depth - globals.far_depth) * MOST_MOVED);
    let nearer = depth + select(1.0, -1.0, globals.far_depth > 0.5) * (rounded + moved);
    tie_slack = 1 + abs(i32(order_of(nearer)) - i32(order_of(depth)));
}

fn opacity_byte(opacity: f32) -> u32 {
    return u32(round(saturate(opacity) * 255.0));
}

fn entry_of(order: u32, samples: u32, opacity: f32) -> u32 {
    return (order << order_shift()) | select(0u, samples << 8u, SAMPLES > 1u) | opacity_byte(opacity);
}

fn samples_in(entry: u32) -> u32 {
    return select(1u, (entry >> 8u) & every_sample(), SAMPLES > 1u);
}

fn opacity_in(entry: u32) -> f32 {
    return f32(entry & 0xffu) / 255.0;
}

// 1 if an entry is in front of this order, and -1 if it is behind.
fn side_of(entry: u32, order: u32) -> i32 {
    let lead = i32(entry >> order_shift()) - i32(order);
    return select(sign(lead), 0, abs(lead) <= tie_slack);
}

// It adds up where the shares of light that pass would multiply.
fn absorbance_of(opacity: f32) -> f32 {
    return -log(max(1.0 - opacity, 0.002));
}

// Where a pixel's bucket starts in the buffer, and which of its pixels that is.
struct Spot {
    bucket: u32,
    nth: u32,
}

fn spot_of(position: vec2f) -> Spot {
    let pixel = vec2u(position - globals.viewport.xy);
    let columns = (u32(globals.viewport.z) + BUCKET_SIDE - 1u) / BUCKET_SIDE;
    let bucket = pixel.y / BUCKET_SIDE * columns + pixel.x / BUCKET_SIDE;
    return Spot(FIRST_BUCKET + bucket * BUCKET_WORDS, pixel.y % BUCKET_SIDE * BUCKET_SIDE + pixel.x % BUCKET_SIDE);
}

struct List {
    is_in_round: bool,
    start: u32,
    // How many entries it has room for, and whether a word for what is left out follows them.
    length: u32,
    may_overflow: bool,
}

// `most` and `place` are the bucket's.
fn list_at(spot: Spot, most: u32, place: u32) -> List {
    let words = list_words(most, MOST_LISTED);
    return List(place != 0u, place + spot.nth * words, min(words, MOST_LISTED), words > MOST_LISTED);
}

// What some of a list's entries do to one sample.
struct Stack {
    // The share of light that passes those in front of an order, and those that tie with it.
    in_front: f32,
    tied: f32,
    tied_opacities: f32,
    tied_count: u32,
    // How many entries are in front, whichever samples they cover.
    place: u32,
    // The samples that the same entries cover.
    alike: u32,
}

fn stack_at(list: List, length: u32, order: u32, sample: u32) -> Stack {
    var stack = Stack(1.0, 1.0, 0.0, 0u, 0u, every_sample());
    for (var nth = 0u; nth < length; nth++) {
        let entry = fragment_lists[list.start + nth];
        let side = side_of(entry, order);
        if entry == 0u || side < 0 {
            break;
        }
        let covers = (samples_in(entry) & sample) != 0u;
        let opacity = select(0.0, opacity_in(entry), covers);
        stack.alike &= select(~samples_in(entry), samples_in(entry), covers);
        if side > 0 {
            stack.in_front *= 1.0 - opacity;
            stack.place++;
        } else {
            stack.tied *= 1.0 - opacity;
            stack.tied_opacities += opacity;
            stack.tied_count += u32(covers);
        }
    }
    return stack;
}

// Surfaces that tie hide together what they would in any order, and show in proportion to their opacities.
fn exact_share(stack: Stack) -> f32 {
    return stack.in_front * select(1.0, (1.0 - stack.tied) / max(stack.tied_opacities, 1e-6), stack.tied_count > 1u);
}

// The share in a list that has overflowed. What is left out still hides as much as it should, and is taken to have the
// colours of the last few entries. Were each to add its own, 8-bit targets would round so small a share away.
fn share_with_overflow(list: List, own: Stack, entry: u32, sample: u32, left_out: f32) -> f32 {
    let last_entry = fragment_lists[list.start + list.length - 1u];
    let last = stack_at(list, list.length, last_entry >> order_shift(), sample);
    let listed = min(-log(max(last.tied, 1e-30)), f32(last.tied_count) * absorbance_of(1.0));
    let shown = last.in_front * (1.0 - exp(-listed - left_out)) / (listed + left_out);
    let side = side_of(last_entry, entry >> order_shift());
    if side >= 0 {
        // Those that tie with the last entry may be any number, so each takes only its own part.
        let opacity = max(opacity_in(entry), 1.0 / 255.0);
        return select(0.0, shown * absorbance_of(opacity) / opacity, side == 0);
    }
    if own.place < ALWAYS_EXACT {
        return exact_share(own);
    }
    let exact = stack_at(list, ALWAYS_EXACT, 0u, sample);
    return exact_share(own) * (1.0 + shown * left_out / max(exact.in_front * exact.tied - last.in_front, 1e-6));
}

// How much of the light that a fragment sends to the eye gets there, as a mean over the samples that it covers.
fn share_shown(list: List, entry: u32) -> f32 {
    var left_out = 0.0;
    if list.may_overflow {
        left_out = f32(fragment_lists[list.start + list.length]) / ABSORBANCE_STEPS;
    }
    var sum = 0.0;
    for (var samples = samples_in(entry); samples != 0u;) {
        let sample = 1u << firstTrailingBit(samples);
        let stack = stack_at(list, list.length, entry >> order_shift(), sample);
        var share = exact_share(stack);
        if left_out > 0.0 {
            share = share_with_overflow(list, stack, entry, sample, left_out);
        }
        sum += share * f32(countOneBits(samples & stack.alike));
        samples &= ~stack.alike;
    }
    return sum / f32(max(countOneBits(samples_in(entry)), 1u));
}
