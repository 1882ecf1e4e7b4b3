//! The convex shapes that a bake hides things behind.

use glam::Vec3;

use crate::core::bounds::Aabb;
use crate::core::rooms::block::Block;

/// The most corners of a polygon.
pub(super) const MOST_CORNERS: usize = 8;

#[derive(Debug, Clone)]
pub(super) enum Convex {
    /// All of the block.
    Box {
        /// A box round the drawn solid that the block stands for, if that is larger. From within the
        /// solid only back faces are in the way, so the block hides nothing.
        shell: Option<Block>,
    },
    /// A convex polygon in the block's XY plane, counter-clockwise about its +Z, which is the front.
    Polygon { corners: Vec<Vec3>, double_sided: bool },
}

#[derive(Debug, Clone)]
pub(super) struct Occluder {
    /// The box round the shape. For a polygon its depth is how far the corners are from being flat.
    pub block: Block,
    pub convex: Convex,
}

/// Where a segment meets an occluder.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hit {
    /// From 0 at the segment's start to 1 at its end.
    pub at: f32,
    /// Whether the side that it meets blocks sight.
    pub blocks: bool,
}

impl Occluder {
    /// `None` if the polygon has no area or is not finite.
    pub fn polygon(corners: Vec<Vec3>, double_sided: bool) -> Option<Self> {
        let z = area_vector(&corners).try_normalize()?;
        let longest = edges(&corners)
            .map(|(a, b)| b - a)
            .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
        let x = longest.reject_from_normalized(z).try_normalize()?;
        let frame = Block::frame(corners[0], x, z.cross(x));
        let block =
            frame.with_local_bounds(Aabb::from_points(corners.iter().map(|&corner| frame.local(corner))));
        block
            .rounding()
            .is_finite()
            .then_some(Self { block, convex: Convex::Polygon { corners, double_sided } })
    }

    /// The area of the polygon, or of the box's largest face.
    pub fn area(&self) -> f32 {
        let half = self.block.half;
        match &self.convex {
            Convex::Box { .. } => 4.0 * (half.x * half.y).max(half.y * half.z).max(half.z * half.x),
            Convex::Polygon { corners, .. } => area_vector(corners).length(),
        }
    }

    /// The box that a camera counts as being in when it is in the occluder, unless the occluder is a
    /// polygon that leaves much of that box open.
    pub fn solid(&self) -> Option<Block> {
        let half = self.block.half;
        match self.convex {
            Convex::Box { shell } => {
                let snug = |shell: &Block| shell.half.element_product() < 1.5 * half.element_product();
                Some(shell.filter(snug).unwrap_or(self.block))
            }
            Convex::Polygon { .. } => (self.area() > 0.7 * 4.0 * half.x * half.y).then_some(self.block),
        }
    }

    /// Rays only suggest occluders and never prove anything, so this need not be exact.
    pub fn hit(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        let (start, end) = (self.block.local(from), self.block.local(to));
        match &self.convex {
            Convex::Box { .. } => {
                let slope = (end - start).recip().clamp(Vec3::MIN, Vec3::MAX);
                let (a, b) = ((-self.block.half - start) * slope, (self.block.half - start) * slope);
                let at = a.min(b).max_element();
                (at.max(0.0) <= a.max(b).min_element().min(1.0)).then_some(Hit { at, blocks: at > 0.0 })
            }
            Convex::Polygon { corners, double_sided } => {
                let at = start.z / (start.z - end.z);
                let point = from.lerp(to, at);
                let within =
                    |(a, b): (Vec3, Vec3)| (b - a).cross(point - a).dot(self.block.axes.z_axis) >= 0.0;
                ((0.0..=1.0).contains(&at) && edges(corners).all(within))
                    .then_some(Hit { at, blocks: *double_sided || start.z > 0.0 })
            }
        }
    }
}

/// Each corner with the next.
pub(super) fn edges<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// The polygon's normal, as long as its area.
pub(super) fn area_vector(corners: &[Vec3]) -> Vec3 {
    let from_first = |corner: Vec3| corner.as_dvec3() - corners[0].as_dvec3();
    (edges(corners).map(|(a, b)| from_first(a).cross(from_first(b))).sum::<glam::DVec3>() * 0.5).as_vec3()
}
