//! The layers, and what breaks them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::sources::{Name, Sources};

/// Top-level modules, in layers. Each may use its own layer and those listed before it.
pub type Layers = [&'static [&'static str]];

pub const LIBRARY: [&[&str]; 15] = [
    &["core"],
    &["gpu"],
    &["cull"],
    &["render"],
    &["debug"],
    &["headless"],
    &["simplify"],
    &["model"],
    &["bake"],
    &["check"],
    &["tour"],
    &["scenes"],
    &["markup"],
    // `export` uses `import`, which only lends its public path to the two functions that write files.
    &["import", "export"],
    &["guide"],
];
pub const BINARY: [&[&str]; 4] = [&["cli"], &["commands"], &["viewer"], &["browser"]];

/// These show what a host can build, so they take nothing from `cull` that a host cannot.
const HOSTS: [&str; 2] = ["render", "debug"];

pub fn faults(sources: &Sources, layers: &Layers) -> BTreeSet<String> {
    let mut faults = cycles(sources);
    let layer_of = |folder: &String| layers.iter().position(|layer| layer.contains(&folder.as_str()));
    let public: Vec<Name> =
        sources.files[&Name::new()].exports.iter().map(|path| sources.definition(path)).collect();
    for (module, file) in &sources.files {
        let mut report = |what: String| _ = faults.insert(format!("{} {what}", shown(module)));
        if file.has_path_attribute {
            report("has a #[path], which hides a file from its layer".into());
        }
        let Some(folder) = module.first() else { continue };
        if layer_of(folder).is_none() {
            report("is in no layer".into());
            continue;
        }
        if folder == "core" && file.outside.iter().any(|name| name.starts_with("wgpu")) {
            report("names wgpu".into());
        }
        for path in file.imports.iter().chain(&file.exports) {
            if sources.file_named(path).is_empty() {
                report(format!("imports {} through the crate root", shown(path)));
                continue;
            }
            let item = sources.definition(path);
            let is_public = public.iter().any(|export| item.starts_with(export));
            // Importing a module takes nothing from it yet.
            let is_module = sources.files.contains_key(&item);
            if layer_of(&path[0]) > layer_of(folder) {
                report(format!("uses {}, from a later layer", shown(path)));
            } else if HOSTS.contains(&folder.as_str()) && item[0] == "cull" && !is_public && !is_module {
                report(format!("uses {}, which lib.rs does not export", shown(&item)));
            }
        }
    }
    faults
}

type Graph<'a> = BTreeMap<&'a [String], BTreeSet<&'a [String]>>;

/// For each import that is part of a cycle, the shortest such cycle.
fn cycles(sources: &Sources) -> BTreeSet<String> {
    let mut graph = Graph::new();
    for (module, file) in &sources.files {
        let defining = |path: &Name| {
            let item = sources.definition(path);
            &sources.files.get_key_value(sources.file_named(&item)).unwrap().0[..]
        };
        // An import of the root is a fault of its own, and would put every file in a cycle.
        let others = file.imports.iter().map(defining).filter(|other| other != module && !other.is_empty());
        graph.insert(module, others.collect());
    }
    let mut faults = BTreeSet::new();
    for (&from, uses) in &graph {
        for &to in uses {
            // Each cycle has a step that is not from a file to a module above it.
            if !from.starts_with(to)
                && let Some(mut cycle) = way_back(&graph, from, to)
            {
                let first = (0..cycle.len()).min_by_key(|&index| cycle[index]).unwrap();
                cycle.rotate_left(first);
                let names: Vec<String> = cycle.iter().chain(&cycle[..1]).map(|file| shown(file)).collect();
                faults.insert(format!("cycle: {}", names.join(" -> ")));
            }
        }
    }
    faults
}

/// The files from `to` round to `from`. A step up to a module is free, and so is not taken, if that
/// module holds both of them: such a loop is the folder's own affair.
fn way_back<'a>(graph: &Graph<'a>, from: &'a [String], to: &'a [String]) -> Option<Vec<&'a [String]>> {
    let (mut pending, mut seen) = (VecDeque::from([vec![to]]), BTreeSet::from([to]));
    while let Some(way) = pending.pop_front() {
        let last = way[way.len() - 1];
        if last == from {
            return Some(way);
        }
        for &next in &graph[last] {
            let is_free = [last, from, to].iter().all(|file| file.starts_with(next));
            if !is_free && seen.insert(next) {
                pending.push_back([&way[..], &[next]].concat());
            }
        }
    }
    None
}

fn shown(path: &[String]) -> String {
    if path.is_empty() { "crate".into() } else { path.join("::") }
}
