//! A bounding volume hierarchy over boxes.

use std::ops::{ControlFlow, Range};

use glam::{Vec3, Vec3A};

use crate::core::bounds::Aabb;

const BINS: usize = 16;
/// From this depth on nodes are halved, which keeps any tree shallower than [`DEEPEST`].
const FREE_DEPTH: usize = 30;
const DEEPEST: usize = 64;

/// A node is followed by its first child. A leaf holds one item.
#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub min: Vec3A,
    pub max: Vec3A,
    /// Its part of [`Tree::order`].
    pub items: Range<u32>,
    /// Its second child, or zero in a leaf.
    second: u32,
}

impl Node {
    pub fn bounds(&self) -> Aabb {
        Aabb::new(self.min.into(), self.max.into())
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    /// The items from leaf to leaf.
    pub order: Vec<u32>,
}

impl Tree {
    /// A tree of numbered, finite boxes.
    pub fn new(mut items: Vec<(u32, Aabb)>) -> Self {
        let mut tree = Self::default();
        if !items.is_empty() {
            tree.grow(&mut items, 0);
        }
        tree
    }

    /// A tree of finite boxes, numbered in their order.
    pub fn in_order(boxes: impl Iterator<Item = Aabb>) -> Self {
        Self::new((0..).zip(boxes).collect())
    }

    pub fn root(&self) -> Option<u32> {
        (!self.nodes.is_empty()).then_some(0)
    }

    pub fn children(&self, node: u32) -> Option<[u32; 2]> {
        let second = self.nodes[node as usize].second;
        (second != 0).then_some([node + 1, second])
    }

    /// Calls `each` with the rank in [`Self::order`] of every leaf that `enter` accepts all the way down.
    pub fn walk<T>(
        &self,
        state: &mut T,
        enter: impl Fn(&T, &Node) -> bool,
        mut each: impl FnMut(&mut T, u32),
    ) {
        let mut at = 0;
        while let Some(node) = self.nodes.get(at) {
            if !enter(state, node) {
                at += 2 * node.items.len() - 1;
                continue;
            }
            if node.second == 0 {
                each(state, node.items.start);
            }
            at += 1;
        }
    }

    /// Visits every item whose box `wanted` accepts. It must accept any box that holds one that it does.
    pub fn visit(&self, wanted: impl Fn(Aabb) -> bool, mut visit: impl FnMut(usize)) {
        self.walk(
            &mut (),
            |(), node| wanted(node.bounds()),
            |(), rank| visit(self.order[rank as usize] as usize),
        );
    }

    /// The items whose boxes meet `bounds`.
    pub fn meeting(&self, bounds: Aabb) -> Vec<u32> {
        let mut found = Vec::new();
        self.visit(|node| node.intersects(bounds), |item| found.push(item as u32));
        found
    }

    /// Calls `each` with the items whose boxes the segment meets, roughly from near to far.
    pub fn along(&self, from: Vec3, to: Vec3, mut each: impl FnMut(u32) -> ControlFlow<()>) {
        let (from, slope) = (Vec3A::from(from), Vec3A::from(to - from).recip().clamp(Vec3A::MIN, Vec3A::MAX));
        let entry = |node: u32| {
            let node = &self.nodes[node as usize];
            let (a, b) = ((node.min - from) * slope, (node.max - from) * slope);
            let entry = a.min(b).max_element().max(0.0);
            (entry <= a.max(b).min_element().min(1.0)).then_some(entry)
        };
        let (mut waiting, mut len) = ([0; DEEPEST], 0);
        let mut next = self.root();
        while let Some(node) = next {
            next = match self.children(node).map(|[a, b]| (a, entry(a), b, entry(b))) {
                Some((a, Some(to_a), b, Some(to_b))) => {
                    waiting[len] = if to_a <= to_b { b } else { a };
                    len += 1;
                    Some(if to_a <= to_b { a } else { b })
                }
                Some((only, Some(_), _, None) | (_, None, only, Some(_))) => Some(only),
                Some(_) => None,
                None if each(self.order[self.nodes[node as usize].items.start as usize]).is_break() => return,
                None => None,
            };
            if next.is_none() && len > 0 {
                len -= 1;
                next = Some(waiting[len]);
            }
        }
    }

    fn grow(&mut self, items: &mut [(u32, Aabb)], depth: usize) {
        let bounds = items.iter().fold(Aabb::EMPTY, |all, item| all.union(item.1));
        let (node, first) = (self.nodes.len(), self.order.len() as u32);
        let range = first..first + items.len() as u32;
        self.nodes.push(Node { min: bounds.min.into(), max: bounds.max.into(), items: range, second: 0 });
        if let [(item, _)] = items {
            return self.order.push(*item);
        }
        let middle = (depth < FREE_DEPTH).then(|| split(items, bounds)).flatten().unwrap_or(items.len() / 2);
        let (low, high) = items.split_at_mut(middle);
        self.grow(low, depth + 1);
        self.nodes[node].second = self.nodes.len() as u32;
        self.grow(high, depth + 1);
    }
}

/// Sorts the items into two groups and says where the second starts.
fn split(items: &mut [(u32, Aabb)], bounds: Aabb) -> Option<usize> {
    // A ground or a ceiling would swell every box above it, so it is set apart first.
    let vast = bounds.half_extents().max_element() * 0.7;
    if let Some(middle) = partition(items, |item| item.half_extents().max_element() > vast) {
        return Some(middle);
    }
    let centers = Aabb::from_points(items.iter().map(|item| item.1.center()));
    let scale = BINS as f32 / (centers.max - centers.min);
    let bin =
        |item: Aabb, axis: usize| (((item.center() - centers.min) * scale)[axis] as usize).min(BINS - 1);
    let join = |a: (Aabb, usize), b: &(Aabb, usize)| (a.0.union(b.0), a.1 + b.1);
    let cost = |(bounds, count): (Aabb, usize)| bounds.half_extents().length_squared() * count as f32;
    let mut best = (f32::INFINITY, 0, 0);
    for axis in 0..3 {
        let mut bins = [(Aabb::EMPTY, 0); BINS];
        for &(_, item) in items.iter() {
            bins[bin(item, axis)] = join(bins[bin(item, axis)], &(item, 1));
        }
        let mut below = bins;
        (1..BINS).for_each(|k| below[k] = join(below[k - 1], &bins[k]));
        let mut above = (Aabb::EMPTY, 0);
        for cut in (1..BINS).rev() {
            above = join(above, &bins[cut]);
            let cost = cost(below[cut - 1]) + cost(above);
            if cost < best.0 {
                best = (cost, axis, cut);
            }
        }
    }
    partition(items, |item| bin(item, best.1) < best.2)
}

/// Moves the chosen items to the front and counts them, unless that is all or none.
fn partition(items: &mut [(u32, Aabb)], chosen: impl Fn(Aabb) -> bool) -> Option<usize> {
    let mut count = 0;
    for i in 0..items.len() {
        if chosen(items[i].1) {
            items.swap(count, i);
            count += 1;
        }
    }
    (1..items.len()).contains(&count).then_some(count)
}
