//! A bounding volume hierarchy that is quick to build, for searches that are made only once.
//!
//! Items are sorted by size and then along a Morton curve, and each leaf holds a run of them.

use glam::Vec3A;

use crate::core::bounds::Aabb;
use crate::core::tree::Tree;

const MORTON_BITS: u32 = 19;

pub(crate) struct Runs {
    tree: Tree,
    items: Vec<u32>,
    length: usize,
}

impl Runs {
    /// Indexes the items below `count` that have finite bounds, `length` to a leaf.
    pub fn new(count: usize, length: usize, bounds: impl Fn(usize) -> Option<Aabb>) -> Self {
        let boxes = || (0..count).filter_map(|item| Some((item as u32, bounds(item)?)));
        let whole = boxes().fold(Aabb::EMPTY, |all, (_, each)| all.union(each));
        let mut keyed: Vec<_> = boxes().map(|(item, each)| (key(each, whole), item)).collect();
        keyed.sort_unstable();
        let items: Vec<_> = keyed.into_iter().map(|(_, item)| item).collect();
        let round =
            |run: &[u32]| run.iter().filter_map(|&item| bounds(item as usize)).fold(Aabb::EMPTY, Aabb::union);
        Self { tree: Tree::in_order(items.chunks(length).map(round)), items, length }
    }

    fn run(&self, number: usize) -> impl Iterator<Item = usize> + '_ {
        self.items[number * self.length..].iter().take(self.length).map(|&item| item as usize)
    }

    /// Whether `test` holds for any item in a run that meets the box.
    pub fn any_near(&self, bounds: Aabb, mut test: impl FnMut(usize) -> bool) -> bool {
        let mut found = false;
        self.tree.walk(
            &mut found,
            |found, node| !found && node.bounds().intersects(bounds),
            |found, rank| *found = self.run(self.tree.order[rank as usize] as usize).any(&mut test),
        );
        found
    }

    /// Offers `each` the items along a ray, near ones first. It may shorten `reach`, which ends the search sooner.
    /// `entry` is how far the ray goes before it is in a box with these corners.
    pub fn cast(
        &self,
        entry: impl Fn(Vec3A, Vec3A) -> f32,
        reach: &mut f32,
        mut each: impl FnMut(usize, &mut f32),
    ) {
        let entry = |node: u32| {
            let bounds = &self.tree.nodes[node as usize];
            (entry(bounds.min, bounds.max), node)
        };
        let mut waiting = Vec::with_capacity(32);
        waiting.extend(self.tree.root().map(entry));
        while let Some((distance, node)) = waiting.pop() {
            if distance > *reach {
                continue;
            }
            if let Some([a, b]) = self.tree.children(node) {
                let (a, b) = (entry(a), entry(b));
                let (near, far) = if a.0 <= b.0 { (a, b) } else { (b, a) };
                waiting.push(far);
                waiting.push(near);
            } else {
                let rank = self.tree.nodes[node as usize].items.start;
                self.run(self.tree.order[rank as usize] as usize).for_each(|item| each(item, reach));
            }
        }
    }
}

/// One large item would swell the box of a run of small ones, so size comes first.
fn key(item: Aabb, whole: Aabb) -> u64 {
    let size = whole.half_extents().max_element();
    let class = ((size / item.half_extents().max_element()) as u32).max(1).ilog2() / 3;
    let cell = ((item.center() - whole.min) / size * (1 << (MORTON_BITS - 1)) as f32).as_uvec3();
    (0..MORTON_BITS).rev().fold(class.into(), |key, bit| {
        key << 3 | u64::from((cell.x >> bit & 1) << 2 | (cell.y >> bit & 1) << 1 | cell.z >> bit & 1)
    })
}
