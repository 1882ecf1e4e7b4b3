//! Cuts primitives into clusters from the top down, by a binned surface area heuristic, after Wald,
//! "On fast construction of SAH-based bounding volume hierarchies", 2007.
//!
//! A cluster costs its primitives and its test whenever it may be seen. That is less often if it is
//! small, and if its normals agree so that it can face away. So cuts are tried across the three axes
//! of position and the three of the normal.

use glam::{Vec3, Vec3A};

use super::MOST_PRIMITIVES;
use crate::core::bounds::Aabb;

const BINS: usize = 8;
/// What one more cluster costs, in primitives.
const CLUSTER_COST: f32 = 12.0;
/// What hides a mesh seldom has detail finer than this share of the mesh's size, so there is little
/// to gain from clusters that are smaller still.
const GRAIN: f32 = 1.0 / 64.0;

/// The bounds of some primitives' positions and normals.
#[derive(Clone, Copy)]
struct Extent {
    low: [Vec3A; 2],
    high: [Vec3A; 2],
    count: u32,
}

impl Extent {
    const EMPTY: Self = Self { low: [Vec3A::INFINITY; 2], high: [Vec3A::NEG_INFINITY; 2], count: 0 };

    fn with(self, other: &Self) -> Self {
        Self {
            low: [self.low[0].min(other.low[0]), self.low[1].min(other.low[1])],
            high: [self.high[0].max(other.high[0]), self.high[1].max(other.high[1])],
            count: self.count + other.count,
        }
    }

    fn cost(&self, most: usize) -> f32 {
        let size = self.high[0] - self.low[0] + GRAIN;
        let area = size.x * size.y + size.y * size.z + size.z * size.x;
        // About the sine of the cone's half angle. A flat cluster faces half of all directions.
        let spread = ((self.high[1] - self.low[1]).max(Vec3A::ZERO).length() * 0.5).min(1.0);
        let clusters = self.count.div_ceil(most as u32) as f32;
        area.sqrt() * (1.0 + spread) * (self.count as f32 + CLUSTER_COST * clusters)
    }
}

#[derive(Clone, Copy)]
struct Item {
    extent: Extent,
    /// The middle of its bounds, then its normal.
    key: [f32; 6],
    primitive: u32,
}

/// Hands over each cluster's primitives, of which there are at most `most`. `whole` is the box of the mesh.
pub(crate) fn partition(
    positions: &[Vec3],
    primitives: &[[u32; 3]],
    most: usize,
    whole: Aabb,
    mut emit: impl FnMut(&[[u32; 3]]),
) {
    let (middle, scale) = (whole.center(), 0.5 / whole.half_extents().max_element().max(1e-30));
    let item = |(primitive, corners): (u32, &[u32; 3])| {
        let [a, b, c] = corners.map(|index| Vec3A::from((positions[index as usize] - middle) * scale));
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let normal = (b - a).cross(c - a).try_normalize();
        let extent = Extent {
            low: [low, normal.unwrap_or(Vec3A::INFINITY)],
            high: [high, normal.unwrap_or(Vec3A::NEG_INFINITY)],
            count: 1,
        };
        let (center, normal) = ((low + high) * 0.5, normal.unwrap_or_default());
        Item { extent, key: [center.x, center.y, center.z, normal.x, normal.y, normal.z], primitive }
    };
    let mut items: Vec<Item> = (0..).zip(primitives).map(item).collect();
    let mut pending = vec![&mut items[..]];
    while let Some(items) = pending.pop() {
        if let Some(at) = cut(items, most) {
            let (low, high) = items.split_at_mut(at);
            pending.extend([high, low]);
            continue;
        }
        let mut numbers = [0; MOST_PRIMITIVES];
        numbers.iter_mut().zip(&*items).for_each(|(number, item)| *number = item.primitive);
        numbers[..items.len()].sort_unstable();
        emit(&numbers.map(|number| primitives[number as usize])[..items.len()]);
    }
}

/// Moves one side of the best cut to the front and returns its length, unless the items are best left whole.
fn cut(items: &mut [Item], most: usize) -> Option<usize> {
    if items.len() <= most.min(2 * CLUSTER_COST as usize) {
        return None;
    }
    let (mut low, mut high) = ([f32::INFINITY; 6], [f32::NEG_INFINITY; 6]);
    for item in &*items {
        low = std::array::from_fn(|axis| low[axis].min(item.key[axis]));
        high = std::array::from_fn(|axis| high[axis].max(item.key[axis]));
    }
    let scale: [f32; 6] = std::array::from_fn(|axis| BINS as f32 / (high[axis] - low[axis]).max(1e-20));
    let bin_of =
        |item: &Item, axis: usize| (((item.key[axis] - low[axis]) * scale[axis]) as usize).min(BINS - 1);
    let mut bins = [[Extent::EMPTY; BINS]; 6];
    for item in &*items {
        for (axis, bins) in bins.iter_mut().enumerate() {
            let bin = &mut bins[bin_of(item, axis)];
            *bin = bin.with(&item.extent);
        }
    }

    let may_stay = items.len() <= most;
    let mut least =
        if may_stay { bins[0].iter().fold(Extent::EMPTY, Extent::with).cost(most) } else { f32::INFINITY };
    let mut best = None;
    for (axis, bins) in bins.iter().enumerate() {
        let mut above = *bins;
        (0..BINS - 1).rev().for_each(|bin| above[bin] = above[bin].with(&above[bin + 1]));
        let mut below = Extent::EMPTY;
        for bin in 1..BINS {
            below = below.with(&bins[bin - 1]);
            if bins[bin - 1].count > 0 && above[bin].count > 0 {
                let cost = below.cost(most) + above[bin].cost(most);
                if cost < least {
                    (least, best) = (cost, Some((axis, bin)));
                }
            }
        }
    }
    let Some((axis, bin)) = best else { return (!may_stay).then_some(items.len() / 2) };
    let mut front = 0;
    for i in 0..items.len() {
        if bin_of(&items[i], axis) < bin {
            items.swap(i, front);
            front += 1;
        }
    }
    Some(front)
}
