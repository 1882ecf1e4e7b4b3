// Uses: cull/scene/instance.wgsl

// Copies transforms that the host's own shaders wrote into the table of instances.

// The instance that each transform is for, or 0xffffffff once that is removed.
@group(0) @binding(0) var<storage, read> targets: array<u32>;
@group(0) @binding(1) var<storage, read> rows: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> instances: array<Instance>;

@compute @workgroup_size(64)
fn drive(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    let index = id.x + id.y * size.x * 64u;
    if index >= arrayLength(&rows) / 3u || targets[index] == 0xffffffffu {
        return;
    }
    let instance = targets[index];
    instances[instance].row_x = rows[index * 3u];
    instances[instance].row_y = rows[index * 3u + 1u];
    instances[instance].row_z = rows[index * 3u + 2u];
}
