// Reads a table that lives in a texture.

const TEXELS_PER_ROW = 2048u;

fn place_of_texel(index: u32) -> vec2u {
    return vec2u(index % TEXELS_PER_ROW, index / TEXELS_PER_ROW);
}

fn texel_at(table: texture_2d<u32>, index: u32) -> vec4u {
    return textureLoad(table, place_of_texel(index), 0);
}

fn floats_at(table: texture_2d<u32>, index: u32) -> vec4f {
    return bitcast<vec4f>(texel_at(table, index));
}

// For a table that may end before the index. It does no sums with the size, which come out wrong on vkd3d.
fn texel_or_zeros(table: texture_2d<u32>, index: u32) -> vec4u {
    let size = textureDimensions(table);
    let place = place_of_texel(index);
    return select(vec4u(), textureLoad(table, min(place, size - 1u), 0), all(place < size));
}
