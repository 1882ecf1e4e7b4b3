//! A bounding volume hierarchy over boxes, split at the median.

use std::ops::Range;

use crate::Aabb;

const LEAF: usize = 4;

#[derive(Debug)]
struct Node {
    bounds: Aabb,
    /// A leaf's place in `items`. Empty for a branch, whose children follow it.
    items: Range<u32>,
    /// The first node that is not below this one.
    after: u32,
}

#[derive(Debug)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    items: Vec<u32>,
}

impl Tree {
    /// A tree of items that are numbered in the order of their boxes.
    pub fn new(boxes: impl Iterator<Item = Aabb>) -> Self {
        let mut items: Vec<(Aabb, u32)> = boxes.zip(0..).collect();
        let mut tree = Self { nodes: Vec::new(), items: Vec::with_capacity(items.len()) };
        if !items.is_empty() {
            tree.grow(&mut items);
        }
        tree
    }

    fn grow(&mut self, items: &mut [(Aabb, u32)]) -> Aabb {
        let (node, first) = (self.nodes.len(), self.items.len() as u32);
        self.nodes.push(Node { bounds: Aabb::EMPTY, items: first..first, after: 0 });
        let bounds = if items.len() <= LEAF {
            self.items.extend(items.iter().map(|item| item.1));
            self.nodes[node].items.end = self.items.len() as u32;
            items.iter().fold(Aabb::EMPTY, |all, item| all.union(item.0))
        } else {
            let axis =
                Aabb::from_points(items.iter().map(|item| item.0.center())).half_extents().max_position();
            let place = |item: &(Aabb, u32)| item.0.min[axis] + item.0.max[axis];
            let middle = items.len() / 2;
            items.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
            let (low, high) = items.split_at_mut(middle);
            self.grow(low).union(self.grow(high))
        };
        (self.nodes[node].bounds, self.nodes[node].after) = (bounds, self.nodes.len() as u32);
        bounds
    }

    /// Visits every item whose box `wanted` accepts, and a few beside them.
    pub fn visit(&self, wanted: impl Fn(Aabb) -> bool, mut visit: impl FnMut(usize)) {
        let mut next = 0;
        while let Some(node) = self.nodes.get(next) {
            if wanted(node.bounds) {
                let items = &self.items[node.items.start as usize..node.items.end as usize];
                items.iter().for_each(|&item| visit(item as usize));
                next += 1;
            } else {
                next = node.after as usize;
            }
        }
    }
}
