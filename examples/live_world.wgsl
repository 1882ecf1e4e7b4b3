// The host's own particles. Each gets the three rows of its `world_from_local`, which the culler reads.

@group(0) @binding(0) var<storage, read_write> rows: array<array<vec4f, 3>>;
@group(0) @binding(1) var<uniform> seconds: f32;

@compute @workgroup_size(64)
fn fly(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&rows) {
        return;
    }
    let random = unpack4x8unorm((id.x + 1u) * 0x9e3779b9u);
    let age = fract(random.w + seconds * 0.5);
    let at = vec3f(random.x * 40.0 - 8.0, 20.0 * age * (1.0 - age), -1.0 - random.z * 6.0);
    rows[id.x] = array(vec4f(1.0, 0.0, 0.0, at.x), vec4f(0.0, 1.0, 0.0, at.y), vec4f(0.0, 0.0, 1.0, at.z));
}
