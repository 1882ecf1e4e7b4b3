// Reads a table that lives in a texture.

const TEXELS_PER_ROW = 2048u;

fn texel_at(table: texture_2d<u32>, index: u32) -> vec4u {
    return textureLoad(table, vec2u(index % TEXELS_PER_ROW, index / TEXELS_PER_ROW), 0);
}

fn floats_at(table: texture_2d<u32>, index: u32) -> vec4f {
    return bitcast<vec4f>(texel_at(table, index));
}

// For a table that may end before the index.
fn texel_or_zeros(table: texture_2d<u32>, index: u32) -> vec4u {
    let size = textureDimensions(table);
    return select(vec4u(), texel_at(table, min(index, size.x * size.y - 1u)), index < size.x * size.y);
}
