//! Splits boxes into smaller boxes.

use crate::core::bounds::Aabb;
use crate::core::rooms::block::Block;

/// Removes from each box the part that lies in the block, where that part is itself a box and spans
/// `least_span` of the box's cross-section. Says whether anything was removed.
pub(super) fn subtract(boxes: &mut Vec<Aabb>, block: &Block, least_span: f32) -> bool {
    let mut has_changed = false;
    let outer = block.obb().aabb();
    let forgiving = block.grown(2.0 * block.rounding());
    for mut rest in std::mem::take(boxes) {
        let inner = Aabb::new(rest.min.max(outer.min), rest.max.min(outer.max));
        let share = inner.half_extents() / rest.half_extents();
        let span = share.element_product() / share.min_element();
        if !(inner.min.cmplt(inner.max).all() && span >= least_span && forgiving.holds(inner.into())) {
            boxes.push(rest);
            continue;
        }
        has_changed = true;
        // The thinnest way first, which leaves the largest boxes on the two sides of a wall.
        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| share[a].total_cmp(&share[b]));
        for axis in axes {
            let (mut below, mut above) = (rest, rest);
            (below.max[axis], above.min[axis]) = (inner.min[axis], inner.max[axis]);
            boxes.extend([below, above].into_iter().filter(|side| side.min[axis] < side.max[axis]));
            (rest.min[axis], rest.max[axis]) = (inner.min[axis], inner.max[axis]);
        }
    }
    has_changed
}

/// The two halves of a box, split across its longest side.
pub(super) fn halves(bounds: Aabb) -> [Aabb; 2] {
    let axis = bounds.half_extents().max_position();
    let (mut low, mut high) = (bounds, bounds);
    (low.max[axis], high.min[axis]) = (bounds.center()[axis], bounds.center()[axis]);
    [low, high]
}
