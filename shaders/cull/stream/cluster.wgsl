// How clusters are stored: a *header* of bounds for each, and a *body* of what it draws.
//
// | Header word | Holds |
// |---|---|
// | 0 to 11 | The middle of an oriented box, and its three half axes |
// | 12, 13 | The axis of its cone of normals and the sine of its half angle, as four snorm16 |
// | 14 | The upper halves of two floats: how far behind the middle the cone's apex is, and the least altitude of a triangle |
// | 15 | Where its body is |
//
// A body is the host's tag, a word of counts, the vertices' numbers, then a byte for each index.

const STREAM_HEADER_WORDS = 16u;
const STREAM_BODY_AT = 15u;
const STREAM_VERTICES_AT = 2u;
// From this bit up, the word of counts says how many times the cluster was simplified.
const STREAM_LEVEL_SHIFT = 24u;
// The most indices in a cluster.
const STREAM_MOST_INDICES = 192u;
// The verdict on a listed cluster is two words: its instance, and where its body is. The first has this mark if the
// cluster's triangles are turned round, as its instance is mirrored.
const STREAM_FLIPPED = 0x80000000u;
// It is this in place of an instance if the cluster is not drawn.
const STREAM_CULLED = 0xffffffffu;
// A member's generated levels of detail may leave out its first few clusters. A word that says how many of its
// clusters are listed, or where, has the number that are skipped from this bit up.
const STREAM_SKIPPED_SHIFT = 27u;
// The stream's indices number the vertices of the clusters that are drawn, in *blocks* of this many. A block is two
// words: its instance, with how many vertices it has from `STREAM_FILLED_SHIFT` up; and which block of its cluster
// it is, with the cluster's body from `STREAM_BODY_SHIFT` up.
const STREAM_BLOCK = 32u;
const STREAM_FILLED_SHIFT = 26u;
const STREAM_BODY_SHIFT = 3u;

struct StreamCounts {
    indices: u32,
    vertices: u32,
    // Indices in each primitive.
    corners: u32,
}

fn stream_counts(word: u32) -> StreamCounts {
    return StreamCounts(word & 0xffu, (word >> 8u) & 0xffu, (word >> 16u) & 0xffu);
}

// Swaps the last two corners of each triangle.
fn stream_flipped(index: u32) -> u32 {
    let corner = index % 3u;
    return index + u32(corner == 1u) - u32(corner == 2u);
}
