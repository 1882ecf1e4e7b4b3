// Makes one mip level of an image from the last, within a buffer. Colours are averaged in linear light.

// What an image holds: four numbers, colours, or colours that alpha weights, so that those of clear texels do not bleed.
const DATA = 0u;
const COVERAGE = 2u;

struct Level {
    size: vec2u,
    // Where it starts, and the words from one row to the next.
    start: u32,
    stride: u32,
}

struct Levels {
    fine: Level,
    @align(16) coarse: Level,
    @align(16) encoding: u32,
}

@group(0) @binding(0) var<uniform> levels: Levels;
@group(0) @binding(1) var<storage, read_write> texels: array<u32>;

@compute @workgroup_size(8, 8)
fn halve(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= levels.coarse.size) {
        return;
    }
    let low = id.xy * levels.fine.size / levels.coarse.size;
    let high = (id.xy + 1u) * levels.fine.size / levels.coarse.size;
    let is_color = levels.encoding != DATA;
    var sum = vec4f();
    var alpha = 0.0;
    for (var y = low.y; y < high.y; y++) {
        for (var x = low.x; x < high.x; x++) {
            let texel = unpack4x8unorm(texels[levels.fine.start + y * levels.fine.stride + x]);
            let linear = select(pow((texel.rgb + 0.055) / 1.055, vec3f(2.4)), texel.rgb / 12.92, texel.rgb <= vec3f(0.04045));
            sum += select(vec4f(texel.rgb, 1.0), vec4f(linear, 1.0) * select(1.0, texel.a * 255.0 + 1.0, levels.encoding == COVERAGE), is_color);
            alpha += texel.a;
        }
    }
    let mean = sum.rgb / sum.a;
    let encoded = select(1.055 * pow(mean, vec3f(1.0 / 2.4)) - 0.055, 12.92 * mean, mean < vec3f(0.0031308));
    let count = f32((high.x - low.x) * (high.y - low.y));
    texels[levels.coarse.start + id.y * levels.coarse.stride + id.x] = pack4x8unorm(vec4f(select(mean, encoded, is_color), alpha / count));
}
