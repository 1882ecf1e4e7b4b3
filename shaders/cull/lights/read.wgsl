// Uses: cull/lights/layout.wgsl

// Finds the lights that may reach a pixel. Every list is in rising order, and leaves out only lights that add nothing.
// So a sum over it has the same bits as one over all of them.

struct LightLists {
    header: LightsHeader,
    words: array<u32>,
}

@group(LIGHTS_GROUP) @binding(LIGHTS_BINDING) var<storage, read> light_lists: LightLists;

struct LightList {
    // Where it is in the words, or 0 if it is the first `count` lights.
    first: u32,
    count: u32,
}

fn lights_all() -> LightList {
    return LightList(0u, light_lists.header.at.count);
}

fn lights_kept() -> LightList {
    if light_lists.header.is_listed == 0u {
        return lights_all();
    }
    return LightList(light_lists.header.at.kept, light_lists.header.kept_count);
}

fn lights_at(position: vec2f) -> LightList {
    if light_lists.header.is_listed == 0u {
        return lights_all();
    }
    let grid = light_lists.header.at.tile_grid;
    let pixel = vec2u(max(position - vec2f(light_lists.header.viewport), vec2f()));
    let tile = min(pixel / (4u << LIGHT_TILE_LEVEL), grid - 1u);
    let at = light_lists.header.at.tiles + (tile.y * grid.x + tile.x) * 2u;
    let first = light_lists.words[at];
    if first == LIGHTS_OVERFLOWED {
        return lights_kept();
    }
    return LightList(first, light_lists.words[at + 1u]);
}

struct ListedLight {
    number: u32,
    // It reaches nothing in this tile whose `light_depth` is greater.
    farthest: f32,
}

fn light_in(list: LightList, nth: u32) -> ListedLight {
    if list.first == 0u {
        return ListedLight(nth, LIGHT_REACHES_ALL);
    }
    let entry = light_lists.words[list.first + nth];
    return ListedLight(entry & LIGHT_NUMBER_BITS, bitcast<f32>(entry | LIGHT_NUMBER_BITS));
}

fn light_depth(from_eye: vec3f) -> f32 {
    return dot(from_eye, light_lists.header.axis);
}
