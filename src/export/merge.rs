//! Applies an editor's changes to the boxes of a file that another program may have changed too.
//!
//! An exporter numbers nodes afresh each time, so a box is known in the newer file by its place and size.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::model::occluder_box::OccluderBox;

/// The `current` boxes of a file, with the changes that turned `opened` into `edited`. Also returns how
/// many of the changed boxes the file no longer has as they were. For those, both versions are kept.
pub(super) fn boxes(
    opened: &[OccluderBox],
    edited: &[OccluderBox],
    current: impl Iterator<Item = OccluderBox>,
) -> (Vec<OccluderBox>, usize) {
    let (removed, added) = difference(opened, edited);
    let mut kept: BTreeMap<_, _> = current.map(|each| (each.node, each)).collect();
    let (mut replaced, mut conflicts) = (HashMap::new(), 0);
    for old in removed {
        let mut candidates = kept.get(&old.node).into_iter().chain(kept.values());
        let twin = candidates.find(|each| is_same_box(old, each)).map(|twin| twin.node);
        match twin.and_then(|node| kept.remove(&node)) {
            Some(twin) => replaced.extend(old.node.map(|node| (node, (old, twin)))),
            None => conflicts += 1,
        }
    }
    // A changed box takes the node of the one that it replaces, and its name unless the editor chose one.
    let in_file = |new: &OccluderBox| match new.node.and_then(|node| replaced.remove(&node)) {
        Some((old, twin)) => {
            let name = if new.name == old.name { twin.name } else { new.name.clone() };
            OccluderBox { node: twin.node, name, ..*new }
        }
        None => OccluderBox { node: None, ..new.clone() },
    };
    (kept.into_values().chain(added.into_iter().map(in_file)).collect(), conflicts)
}

/// The boxes that only `before` has, and those that only `after` has. A changed box is in both lists.
fn difference<'a>(
    before: &'a [OccluderBox],
    after: &'a [OccluderBox],
) -> (Vec<&'a OccluderBox>, Vec<&'a OccluderBox>) {
    let mut unmatched: BTreeMap<_, VecDeque<_>> = BTreeMap::new();
    before.iter().for_each(|old| unmatched.entry(old.node).or_default().push_back(old));
    let is_new = |new: &&OccluderBox| {
        let on_node = unmatched.entry(new.node).or_default();
        on_node.iter().position(|old| old == new).and_then(|at| on_node.remove(at)).is_none()
    };
    let added = after.iter().filter(is_new).collect();
    (unmatched.into_values().flatten().collect(), added)
}

/// Allows for the rounding of an exporter.
fn is_same_box(a: &OccluderBox, b: &OccluderBox) -> bool {
    let rounding = 1e-5 * a.half_extents.max_element() + 1e-6 * a.position.abs().max_element();
    let mut corners = a.bounds().corners().into_iter().zip(b.bounds().corners());
    corners.all(|(a, b)| a.abs_diff_eq(b, rounding))
}
