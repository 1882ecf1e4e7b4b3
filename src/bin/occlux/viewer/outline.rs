//! The scene's nodes as a tree of rows, for searching and choosing. It knows nothing of drawing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use occlux::import::escaped;
use occlux::model::Model;

use crate::cli::output::count;

/// Among more siblings than this, those that are alike are gathered under one row.
const MOST_LOOSE: usize = 32;

/// A node that places something or has such a node below it, or a gathering of nodes.
pub struct Entry {
    pub label: String,
    pub depth: usize,
    pub parent: Option<usize>,
    /// The first entry after this one that is not below it.
    end: usize,
    /// Its part of [`Outline::placements`], which takes in all below it.
    span: Range<usize>,
    pub is_open: bool,
}

#[derive(Default)]
pub struct Outline {
    /// Each comes before those below it.
    pub entries: Vec<Entry>,
    /// The model's placements, in the order of the entries.
    placements: Vec<usize>,
    /// The entries that fit the search, leaving out those below another that does.
    matches: Option<Vec<usize>>,
    /// The entries that are on show.
    pub rows: Vec<usize>,
}

enum Pending {
    Node(u32),
    Gathering(String, Vec<u32>),
}

impl Outline {
    pub fn new(model: &Model) -> Self {
        let mut placed = BTreeMap::<u32, Vec<usize>>::new();
        model
            .placements
            .iter()
            .enumerate()
            .for_each(|(index, each)| placed.entry(each.node).or_default().push(index));
        let mut children = BTreeMap::<Option<u32>, BTreeSet<u32>>::new();
        for &node in placed.keys() {
            let mut next = Some(node);
            while let Some(node) = next {
                let parent = model.parents.get(&node).copied();
                next = parent.filter(|_| !children.contains_key(&parent));
                children.entry(parent).or_default().insert(node);
            }
        }
        // What a node has in common with others: its name without the number that tools add, or else its mesh.
        let kind = |node: u32| match model
            .name(node)
            .trim_end_matches(|c: char| c.is_ascii_digit() || " ._-:#".contains(c))
        {
            "" => placed
                .get(&node)
                .map_or("nodes".into(), |own| format!("mesh {}", model.placements[own[0]].primitive)),
            name => escaped(name),
        };
        let below = |parent: Option<u32>| {
            let nodes = children.get(&parent).into_iter().flatten().copied();
            if children.get(&parent).is_none_or(|nodes| nodes.len() <= MOST_LOOSE) {
                return nodes.map(Pending::Node).collect();
            }
            let mut kinds = BTreeMap::<_, Vec<_>>::new();
            nodes.for_each(|node| kinds.entry(kind(node)).or_default().push(node));
            let gather = |(kind, nodes): (_, Vec<_>)| {
                if let [node] = nodes[..] { Pending::Node(node) } else { Pending::Gathering(kind, nodes) }
            };
            kinds.into_iter().map(gather).collect::<Vec<_>>()
        };

        let mut outline = Self::default();
        let mut waiting: Vec<_> = below(None).into_iter().rev().map(|pending| (pending, None)).collect();
        while let Some((pending, parent)) = waiting.pop() {
            let (index, start) = (outline.entries.len(), outline.placements.len());
            let (label, next) = match pending {
                Pending::Gathering(kind, nodes) => (
                    format!("{kind} × {}", count(nodes.len())),
                    nodes.into_iter().map(Pending::Node).collect(),
                ),
                Pending::Node(node) => {
                    outline.placements.extend(placed.get(&node).into_iter().flatten());
                    let name = Some(model.name(node)).filter(|name| !name.trim().is_empty());
                    (name.map_or_else(|| format!("node {node}"), escaped), below(Some(node)))
                }
            };
            let depth = parent.map_or(0, |parent: usize| outline.entries[parent].depth + 1);
            // An only child is on the way to all that the file holds.
            let is_open = waiting.is_empty()
                && parent.map_or(index == 0, |parent| parent + 1 == index && outline.entries[parent].is_open);
            outline.entries.push(Entry {
                label,
                depth,
                parent,
                end: index + 1,
                span: start..outline.placements.len(),
                is_open,
            });
            waiting.extend(next.into_iter().rev().map(|pending| (pending, Some(index))));
        }
        for index in (0..outline.entries.len()).rev() {
            let Entry { parent: Some(parent), end, span: Range { end: last, .. }, .. } =
                outline.entries[index]
            else {
                continue;
            };
            let parent = &mut outline.entries[parent];
            (parent.end, parent.span.end) = (parent.end.max(end), parent.span.end.max(last));
        }
        outline.list_rows();
        outline
    }

    /// The placements of an entry and of all below it.
    pub fn placements_of(&self, entry: usize) -> &[usize] {
        &self.placements[self.entries[entry].span.clone()]
    }

    pub fn has_children(&self, entry: usize) -> bool {
        self.entries[entry].end > entry + 1
    }

    /// The entry of a placement's own node.
    pub fn entry_of(&self, placement: usize) -> Option<usize> {
        let at = self.placements.iter().position(|&each| each == placement)?;
        self.entries.iter().rposition(|entry| entry.span.contains(&at))
    }

    /// `None` while nothing is searched for.
    pub fn matches(&self) -> Option<&[usize]> {
        self.matches.as_deref()
    }

    /// Lists the entries that hold each word, in any case. With no word, the whole tree is back.
    pub fn search(&mut self, words: &str) {
        let (words, mut covered) = (words.to_lowercase(), 0);
        let fits = |&index: &usize| {
            let entry = &self.entries[index];
            let fits = index >= covered && {
                let label = entry.label.to_lowercase();
                // A gathering's count is no part of any name.
                let label = label
                    .rsplit_once(" × ")
                    .filter(|_| self.has_children(index))
                    .map_or(&label[..], |parts| parts.0);
                words.split_whitespace().all(|word| label.contains(word))
            };
            covered = if fits { entry.end } else { covered };
            fits
        };
        self.matches = (!words.trim().is_empty()).then(|| (0..self.entries.len()).filter(fits).collect());
        self.list_rows();
    }

    pub fn toggle(&mut self, entry: usize) {
        self.entries[entry].is_open ^= true;
        self.list_rows();
    }

    /// Opens all above an entry, and returns its row, unless the search leaves it out.
    pub fn reveal(&mut self, entry: usize) -> Option<usize> {
        let mut next = self.entries[entry].parent;
        while let Some(above) = next {
            self.entries[above].is_open = true;
            next = self.entries[above].parent;
        }
        self.list_rows();
        self.rows.binary_search(&entry).ok()
    }

    fn list_rows(&mut self) {
        let spans: Vec<_> = match &self.matches {
            Some(matches) => matches.iter().map(|&entry| (entry, self.entries[entry].end)).collect(),
            None => vec![(0, self.entries.len())],
        };
        self.rows.clear();
        for (mut entry, end) in spans {
            while entry < end {
                self.rows.push(entry);
                entry = if self.entries[entry].is_open { entry + 1 } else { self.entries[entry].end };
            }
        }
    }
}

#[cfg(test)]
#[test]
fn it_nests_gathers_and_searches() {
    use occlux::model::Placement;
    let mut model = Model::default();
    model.placements.extend((3..45).map(|node| Placement::new(node, 0, Default::default())));
    model.parents.extend([(1, 0), (2, 0), (3, 1), (4, 1)].into_iter().chain((5..45).map(|node| (node, 2))));
    let names = [(0, "Site"), (1, "Roof"), (2, "Floor"), (3, "roof tile"), (44, "Door\n")];
    model.names.extend(
        (5..44)
            .map(|node| (node, format!("Chair.{node:03}")))
            .chain(names.map(|(node, name)| (node, name.into()))),
    );
    let mut outline = Outline::new(&model);
    let rows = |outline: &Outline| {
        outline.rows.iter().map(|&row| outline.entries[row].label.clone()).collect::<Vec<_>>()
    };
    assert_eq!(rows(&outline), ["Site", "Roof", "Floor"]);
    assert_eq!([0, 1].map(|entry| outline.placements_of(entry).len()), [42, 2]);

    let door = outline.entry_of(41).unwrap();
    assert_eq!(outline.reveal(door), Some(4));
    assert_eq!(rows(&outline), ["Site", "Roof", "Floor", "Chair × 39", r"Door\n"]);
    for (words, found) in
        [("ROOF", &["Roof"][..]), ("39 chair", &["Chair.039"]), ("node", &["node 4"]), ("stair", &[])]
    {
        outline.search(words);
        assert_eq!(rows(&outline), found);
    }
}
