//! What a caller chooses about a bake.

use crate::core::bounds::Aabb;

/// How to bake.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct BakeOptions {
    /// The side of a cell in world units, 8 by default. It also sets the scale of the work: an
    /// occluder much smaller than a cell is not used.
    pub cell_size: f32,
    /// Where the camera will be, in the model's coordinates. By default, the scene's bounds.
    pub region: Option<Aabb>,
    /// How far a set holds beyond its cell. A camera gets a set everywhere in open space if half the
    /// diagonal of its near rectangle is no more than this. By default it is 1/32 of the cell size,
    /// raised toward 0.15 for small cells.
    pub margin: Option<f32>,
    /// Use the authored occluders. On by default.
    pub authored_proxies: bool,
    /// Generate proxies for the instances whose node has no authored occluder in use. On by default.
    pub generated_proxies: bool,
    /// The most bytes that the table may take, 1 GiB by default.
    pub memory_limit: u64,
}

impl Default for BakeOptions {
    fn default() -> Self {
        Self {
            cell_size: 8.0,
            region: None,
            margin: None,
            authored_proxies: true,
            generated_proxies: true,
            memory_limit: 1 << 30,
        }
    }
}
