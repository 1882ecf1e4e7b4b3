// What a material's own WGSL can use. `docs/custom-materials.md` describes each field.

var<private> time: f32;

struct Instance {
    world_from_local: mat4x3f,
    data: vec4f,
    index: u32,
}

struct Vertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
    passed: vec4f,
}

struct Fragment {
    local_position: vec3f,
    world_position: vec3f,
    normal: vec3f,
    toward_eye: vec3f,
    uv: vec2f,
    passed: vec4f,
    data: vec4f,
}

struct Surface {
    color: vec4f,
    normal: vec3f,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
}
