//! Splits a large mesh into spatially compact parts: first by triangle size, then as a k-d tree.

use std::ops::Range;

use glam::Vec3;

use super::ProxyMesh;
use crate::core::bounds::Aabb;

/// A triangle this many times longer than the median would inflate the bounds of an ordinary part.
const OVERSIZE: f32 = 12.0;
/// How many triangles are looked at to find a median.
const SAMPLES: usize = 255;

#[derive(Clone, Copy)]
struct Item {
    /// The middle of the triangle's bounds. Both halves of an upright quad have the same one, so
    /// they stay together.
    center: [f32; 3],
    triangle: u32,
}

/// Reorders a triangle list into spatially compact parts of at most `max_triangles` each (and at
/// least one), and returns each part's range of `indices`.
///
/// Triangles keep their corner order, and their order within a part. The same input always gives
/// the same parts. Triangles far larger than the rest, such as walls among furniture, get parts of
/// their own, small enough for [`ProxyMesh::generate`] to take whole.
///
/// A list that is short enough is one part. Triangles with unusable corners are kept like any other.
/// Indices after the last whole triangle, or past `u32::MAX`, stay where they are and in no part.
pub fn split_mesh(positions: &[Vec3], indices: &mut [u32], max_triangles: usize) -> Vec<Range<u32>> {
    let usable = indices.len().min(u32::MAX as usize);
    let (triangles, _) = indices[..usable].as_chunks_mut::<3>();
    let limit = max_triangles.max(1);
    if triangles.len() <= limit {
        return (!triangles.is_empty()).then_some(0..triangles.len() as u32 * 3).into_iter().collect();
    }
    let bounds = |triangle: u32| {
        let corners = triangles[triangle as usize].iter().filter_map(|&index| positions.get(index as usize));
        let bounds = Aabb::from_points(corners.copied());
        if bounds.min.is_finite() && bounds.max.is_finite() {
            bounds
        } else {
            Aabb::new(Vec3::ZERO, Vec3::ZERO)
        }
    };

    let mut order = Vec::with_capacity(triangles.len());
    let mut parts = Vec::new();
    let mut rest: Vec<u32> = (0..triangles.len() as u32).collect();
    while !rest.is_empty() {
        // A few large triangles among many small ones are the walls of a level.
        let walls = rest.len() <= triangles.len() / 8;
        let limit = if walls { limit.min(ProxyMesh::DEFAULT_BUDGET / 2) } else { limit };
        let mut items = take_ordinary(&mut rest, bounds);
        divide(&mut items, limit, |part| {
            let start = order.len();
            order.extend(part.iter().map(|item| item.triangle));
            order[start..].sort_unstable();
            parts.push(start as u32 * 3..order.len() as u32 * 3);
        });
    }
    let reordered: Vec<[u32; 3]> = order.iter().map(|&triangle| triangles[triangle as usize]).collect();
    triangles.copy_from_slice(&reordered);
    parts
}

/// At most [`SAMPLES`] of a slice that is not empty, spread so as not to fall in step with a pattern.
fn sample<T: Copy>(all: &[T]) -> impl Iterator<Item = T> {
    let mut random = fastrand::Rng::with_seed(all.len() as u64);
    let whole = all.len() <= SAMPLES;
    (0..all.len().min(SAMPLES))
        .map(move |i| all[if whole { i } else { random.u32(..all.len() as u32) as usize }])
}

/// Takes at least one triangle, and leaves in `triangles` those that are oversize.
fn take_ordinary(triangles: &mut Vec<u32>, bounds: impl Fn(u32) -> Aabb) -> Vec<Item> {
    let size = |bounds: Aabb| bounds.half_extents().max_element();
    let mut sizes: Vec<f32> = sample(triangles).map(|triangle| size(bounds(triangle))).collect();
    sizes.sort_unstable_by(f32::total_cmp);
    let largest = sizes[(sizes.len() - 1) / 2] * OVERSIZE;
    let mut items = Vec::with_capacity(triangles.len());
    triangles.retain(|&triangle| {
        let bounds = bounds(triangle);
        let oversize = size(bounds) > largest;
        if !oversize {
            items.push(Item { center: bounds.center().to_array(), triangle });
        }
        oversize
    });
    items
}

/// Cuts `items` until each run is within `limit`, and hands the runs over in order.
fn divide(items: &mut [Item], limit: usize, mut emit: impl FnMut(&[Item])) {
    let mut pending = vec![items];
    while let Some(items) = pending.pop() {
        if items.len() <= limit {
            emit(items);
        } else {
            let at = cut(items, limit);
            let (low, high) = items.split_at_mut(at);
            pending.extend([high, low]);
        }
    }
}

/// Partitions across the longest axis, and returns how many are on the low side: some, but not all.
fn cut(items: &mut [Item], limit: usize) -> usize {
    let mut centers: Vec<Vec3> = sample(items).map(|item| Vec3::from(item.center)).collect();
    let axis = Aabb::from_points(centers.iter().copied()).half_extents().max_position();
    // Each side gets a whole number of parts, planned a little short since the sample is not exact.
    let parts = (items.len() + items.len() / 8).div_ceil(limit);
    let rank = centers.len() * (parts / 2) / parts;
    let pivot = centers.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis];
    for bound in [pivot, pivot.next_up()] {
        let mut low = 0;
        for i in 0..items.len() {
            // Swapping whatever the outcome spares a branch that could not be predicted.
            let below = items[i].center[axis] < bound;
            items.swap(i, low);
            low += usize::from(below);
        }
        if low > 0 && low < items.len() {
            return low;
        }
    }
    items.len() / 2
}
