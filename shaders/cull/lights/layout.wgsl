// A view's lists of lights: a header, and then words. The screen is divided into *tiles* of 16 by 16 pixels, each with
// a list of its own, and into *zones* of 8 by 8 tiles.

// The level of the pyramid that has a texel for each tile.
const LIGHT_TILE_LEVEL = 2u;
// In place of where a tile's list starts, this says that it had no space, and that the list of all kept lights is used instead.
const LIGHTS_OVERFLOWED = 0xffffffffu;

// Offsets are in the words that follow the header.
struct LightsLayout {
    count: u32,
    // How many words it takes to have a bit for each light.
    word_count: u32,
    zone_count: u32,
    // These two have a bit for each light: it is in view and not hidden; it reaches some zone.
    candidates: u32,
    kept_bits: u32,
    // For each zone: how many lights reach it; a bit for each of its words in `zone_bits` that has been written;
    // and a bit for each light that reaches it.
    zone_counts: u32,
    zone_words: u32,
    zone_bits: u32,
    // For each tile, where its list starts and how long it is.
    tiles: u32,
    // The list of all kept lights.
    kept: u32,
    // The tiles' lists are between these two.
    entries: u32,
    end: u32,
    // Columns and rows of tiles.
    tile_grid: vec2u,
}

struct LightsHeader {
    // These take (x, y, 1) on screen to the line of sight there, measured from the eye. Its direction has a length of 1
    // along `axis`.
    ray_origin: mat3x3f,
    ray_direction: mat3x3f,
    axis: vec3f,
    // 0 until the lists are made.
    is_listed: u32,
    // The viewport's corner.
    viewport: vec2u,
    at: LightsLayout,
    kept_count: u32,
}

// An entry of a list has a light's number in these bits. The rest are the upper bits of a float: how far along the
// header's `axis` the light can reach in the tile.
const LIGHT_NUMBER_BITS = 0xffffu;
const LIGHT_REACHES_ALL = 1e30;
