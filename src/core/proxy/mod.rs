//! Proxy meshes, how they are generated, and how large meshes are split into parts.

mod merge;
mod select;
pub(crate) mod split;
mod surface;

use glam::Vec3;

use surface::Surface;

use crate::core::bounds::Aabb;
use crate::core::error::Error;

/// Triangles that sight does not pass through, in the space of whatever they stand for.
#[derive(Debug, Clone, PartialEq)]
pub struct ProxyMesh {
    positions: Vec<Vec3>,
    indices: Vec<u32>,
    double_sided: bool,
    bounds: Aabb,
}

impl ProxyMesh {
    /// A triangle budget for [`Self::generate`] that holds the walls of a building.
    pub const DEFAULT_BUDGET: usize = 1024;

    /// An authored proxy, which must lie inside opaque geometry. Triangles are counter-clockwise
    /// from the front, and unless `double_sided` they hide nothing from behind.
    ///
    /// # Errors
    /// If there is no triangle or half of one, an index is out of range, or a position is not finite.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>, double_sided: bool) -> Result<Self, Error> {
        if indices.is_empty() || !indices.len().is_multiple_of(3) {
            return Err(Error::Invalid(format!("{} indices do not make a proxy's triangles", indices.len())));
        }
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= positions.len()) {
            let len = positions.len() as u64;
            return Err(Error::OutOfRange { what: "proxy vertex", index: index.into(), len });
        }
        if !positions.iter().all(|position| position.is_finite()) {
            return Err(Error::NotFinite("a proxy's vertex"));
        }
        let bounds = Aabb::from_points(indices.iter().map(|&index| positions[index as usize]));
        Ok(Self { positions, indices, double_sided, bounds })
    }

    /// A proxy of at most `budget` triangles for an opaque, rigid mesh whose material is or is not
    /// `double_sided`. The time it takes follows `indices`, however many `positions` there are.
    ///
    /// The proxy is made of the mesh's own broad, flat patches, with the same positions and corner
    /// order, so it never hides what the mesh does not. Where the budget forces it, an exactly flat
    /// patch loses its inner vertices and keeps its whole outline. The proxy of closed, thin walls is
    /// one-sided whatever their material, since their back faces are always behind their fronts.
    ///
    /// Returns `None` where a proxy would not pay, as for a rounded shape of small triangles, and
    /// if an index is out of range or names a position that is not finite. Degenerate triangles
    /// are left out.
    pub fn generate(positions: &[Vec3], indices: &[u32], double_sided: bool, budget: usize) -> Option<Self> {
        let surface = Surface::new(positions, indices)?;
        let shells = surface.shells();
        let triangles = select::occluding_triangles(&surface, &shells, budget)?;
        let mut renumbered = vec![None; surface.positions.len()];
        let mut kept = Vec::new();
        let indices = triangles.as_flattened().iter().map(|&vertex| {
            *renumbered[vertex as usize].get_or_insert_with(|| {
                kept.push(surface.positions[vertex as usize]);
                kept.len() as u32 - 1
            })
        });
        let indices = indices.collect();
        Self::new(kept, indices, double_sided && !select::is_slabs(&surface, &shells)).ok()
    }

    /// Where the vertices are.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Three indices for each triangle.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// Whether the triangles also hide things from behind.
    pub fn is_double_sided(&self) -> bool {
        self.double_sided
    }

    /// The box round the triangles.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }
}
