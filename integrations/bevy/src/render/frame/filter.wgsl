// Takes the hidden meshes out of one of Bevy's lists of work items, and counts what it finds.
// `filter.rs` declares the constants that start with `INPUT_`, which say where things are in one of Bevy's mesh inputs.

struct WorkItem {
    input: u32,
    batch: u32,
}

struct Slot {
    layers: u32,
    instance: u32,
    caster: u32,
}

struct Bounds {
    center: vec4f,
    half_extents: vec4f,
}

struct Counts {
    meshes_drawn: atomic<u32>,
    triangles_drawn: atomic<u32>,
    meshes_hidden: atomic<u32>,
    triangles_hidden: atomic<u32>,
}

struct Parameters {
    clip_from_world: mat4x4f,
    // What a hidden item becomes: an input that is in no frustum, in a batch that is never drawn.
    spare_input: u32,
    spare_batch: u32,
    item_count: u32,
    layer: u32,
    // Where the culler's bits start in `visible`.
    first_word: u32,
    // Which of `tally` to add to.
    counts: u32,
}

var<immediate> parameters: Parameters;

@group(0) @binding(0) var<storage, read_write> items: array<WorkItem>;
@group(0) @binding(1) var<storage> slots: array<Slot>;
@group(0) @binding(2) var<storage> visible: array<u32>;
@group(0) @binding(3) var<storage> inputs: array<vec4u>;
@group(0) @binding(4) var<storage> bounds: array<Bounds>;
@group(0) @binding(5) var<storage, read_write> tally: array<Counts>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn take_out_hidden(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= parameters.item_count {
        return;
    }
    let input = items[id.x].input;
    let hidden = is_hidden(input);
    if hidden {
        items[id.x] = WorkItem(parameters.spare_input, parameters.spare_batch);
    }
    if is_in_frustum(input) {
        count(input, hidden);
    }
}

fn is_hidden(input: u32) -> bool {
    if input >= arrayLength(&slots) {
        return false;
    }
    let slot = slots[input];
    let instance = select(slot.instance, slot.caster, parameters.layer == CASTER_LAYER);
    let is_visible = (visible[parameters.first_word + instance / 32u] >> (instance % 32u) & 1u) != 0u;
    return (slot.layers & parameters.layer) != 0u && !is_visible;
}

// Bevy would have dropped the others itself, so they are no saving. This is only for the counts.
fn is_in_frustum(input: u32) -> bool {
    let at = input * INPUT_VECTORS + INPUT_TRANSFORM_VECTOR;
    let rows = mat4x4f(bitcast<vec4f>(inputs[at]), bitcast<vec4f>(inputs[at + 1u]), bitcast<vec4f>(inputs[at + 2u]), vec4f(0.0, 0.0, 0.0, 1.0));
    let clip_rows = rows * transpose(parameters.clip_from_world);
    let box = bounds[input];
    var is_outside = false;
    for (var side = 0u; side < 4u; side++) {
        let plane = clip_rows[3] + select(clip_rows[side / 2u], -clip_rows[side / 2u], side % 2u == 1u);
        is_outside |= dot(plane, vec4f(box.center.xyz, 1.0)) + dot(abs(plane.xyz), box.half_extents.xyz) < 0.0;
    }
    return !is_outside;
}

fn count(input: u32, hidden: bool) {
    let triangles = inputs[input * INPUT_VECTORS + INPUT_INDEX_COUNT_WORD / 4u][INPUT_INDEX_COUNT_WORD % 4u] / 3u;
    let counts = &tally[parameters.counts];
    if hidden {
        atomicAdd(&counts.meshes_hidden, 1u);
        atomicAdd(&counts.triangles_hidden, triangles);
    } else {
        atomicAdd(&counts.meshes_drawn, 1u);
        atomicAdd(&counts.triangles_drawn, triangles);
    }
}
