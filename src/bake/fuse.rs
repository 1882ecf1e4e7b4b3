//! Joins panels and tiles that lie in a row along a world axis, so that their seams do not leak.

use glam::Vec3;

use super::occluder::{Convex, Occluder};
use crate::core::bounds::Aabb;
use crate::core::rooms::block::Block;

/// Only pieces of one kind are joined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Box,
    Rectangle { axis: usize, faces_up_the_axis: bool, double_sided: bool },
}

/// Replaces each row of boxes or rectangles that touch and have the same cross-section with one.
pub(super) fn fuse(occluders: Vec<Occluder>) -> Vec<Occluder> {
    let (mut pieces, mut others) = (Vec::new(), Vec::new());
    for occluder in occluders {
        match piece(&occluder) {
            Some(piece) => pieces.push(piece),
            None => others.push(occluder),
        }
    }
    for axis in [1, 0, 2, 1] {
        let section = |&(kind, bounds): &(Kind, Aabb)| {
            (kind, [1, 2].map(|k| [bounds.min, bounds.max].map(|end| (end[(axis + k) % 3] + 0.0).to_bits())))
        };
        pieces.sort_by(|a, b| section(a).cmp(&section(b)).then(a.1.min[axis].total_cmp(&b.1.min[axis])));
        pieces.dedup_by(|next, row| {
            // A seam no wider than the rounding of its own position counts as closed.
            let size = next.1.min[axis].abs().max(next.1.max[axis].abs());
            let joins = section(next) == section(row)
                && next.1.min[axis] <= row.1.max[axis] + size * 2.0 * f32::EPSILON;
            if joins {
                row.1 = row.1.union(next.1);
            }
            joins
        });
    }
    others.extend(pieces.into_iter().filter_map(occluder));
    others
}

/// The occluder as an axis-aligned box, if that is what it is to within rounding.
fn piece(occluder: &Occluder) -> Option<(Kind, Aabb)> {
    let rounding = occluder.block.rounding();
    let upright = |corners: &[Vec3]| {
        let bounds = Aabb::from_points(corners.iter().copied());
        let at_corner =
            |&corner: &Vec3| (corner - bounds.min).min(bounds.max - corner).max_element() <= rounding;
        corners.iter().all(at_corner).then_some(bounds)
    };
    match occluder.convex {
        Convex::Box { shell: None } => Some((Kind::Box, upright(&occluder.block.obb().corners())?)),
        Convex::Polygon { ref corners, double_sided } if corners.len() == 4 => {
            let (normal, bounds) = (occluder.block.axes.z_axis, upright(corners)?);
            let axis = normal.abs().max_position();
            let kind =
                Kind::Rectangle { axis, faces_up_the_axis: double_sided || normal[axis] > 0.0, double_sided };
            let face = Vec3::select(Vec3::AXES[axis].cmpeq(Vec3::ONE), Vec3::ONE, bounds.max - bounds.min);
            let filled = occluder.area() > 0.99 * face.element_product();
            (filled && bounds.half_extents()[axis] <= rounding).then_some((kind, bounds))
        }
        _ => None,
    }
}

fn occluder((kind, bounds): (Kind, Aabb)) -> Option<Occluder> {
    let Kind::Rectangle { axis, faces_up_the_axis, double_sided } = kind else {
        return Some(Occluder { block: Block::from(bounds), convex: Convex::Box { shell: None } });
    };
    let [u, v] = [1, 2].map(|k| Vec3::AXES[(axis + k) % 3]);
    let (u, v) = if faces_up_the_axis { (u, v) } else { (v, u) };
    let corners =
        [Vec3::ZERO, u, u + v, v].map(|high| Vec3::select(high.cmpeq(Vec3::ONE), bounds.max, bounds.min));
    Occluder::polygon(corners.into(), double_sided)
}
