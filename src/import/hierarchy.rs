//! The node tree: which nodes the scene shows, where they are, and whether they move.

use std::fmt;

use glam::{Affine3A, DAffine3, DMat4, DQuat, DVec3, Mat3, Mat3A};

use super::error::{At, Result, quoted, refuse};
use super::limits::NESTING;
use super::schema::{Document, Int, Node, Target};
use crate::geometry::bounds::{mirrors, without_scale};

/// A node in the scene.
#[derive(Clone, Copy)]
pub(super) struct Visit<'a> {
    pub index: u32,
    pub node: &'a Node<'a>,
    /// In double precision, so that a parent and child with large, opposite offsets stay exact.
    pub world: DAffine3,
    pub moves: bool,
    pub is_root: bool,
}

impl fmt::Display for Visit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "nodes[{}]", self.index)?;
        self.node.name.as_ref().map_or(Ok(()), |name| write!(f, " {}", quoted(name)))
    }
}

/// Nodes that are known to form trees.
pub(super) struct Hierarchy<'a> {
    nodes: &'a [Node<'a>],
    roots: Vec<u32>,
    depths: Vec<u32>,
    animated: Vec<bool>,
    /// The scene that is shown, if the file has any.
    pub scene: Option<usize>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(document: &'a Document<'a>) -> Result<Self> {
        let nodes = &document.nodes;
        let depths = depths(nodes)?;
        let scene = document.scene.or((!document.scenes.is_empty()).then_some(Int(0)));
        let mut roots: Vec<u32> = match scene {
            None => (0..nodes.len() as u32).filter(|&node| depths[node as usize] == 1).collect(),
            Some(scene) => {
                let listed = scene.of(&document.scenes, "scenes").at("scene")?.nodes.iter();
                let checked = listed.map(|root| root.of(nodes, "nodes").map(|_| root.0));
                checked.collect::<Result<_>>().at(format_args!("scenes[{scene}]"))?
            }
        };
        // Some exporters list children among the roots. Parents go first, so each is placed under its own.
        roots.sort_by_key(|&root| depths[root as usize]);

        let mut animated = vec![false; nodes.len()];
        let channels = document.animations.iter().flat_map(|animation| &animation.channels);
        for node in channels.filter_map(|channel| moved_node(&channel.target)) {
            node.of(nodes, "nodes").at("animations")?;
            animated[node.index()] = true;
        }
        Ok(Self { nodes, roots, depths, animated, scene: scene.map(Int::index) })
    }

    /// Visits each node of the scene once, parents first. A failure is placed at its node.
    pub fn walk(&self, mut visit: impl FnMut(Visit<'a>) -> Result<()>) -> Result<()> {
        let mut seen = vec![false; self.nodes.len()];
        let mut open = Vec::new();
        for &root in &self.roots {
            open.push((root, DAffine3::IDENTITY, false));
            while let Some((index, parent, parent_moves)) = open.pop() {
                let slot = index as usize;
                if std::mem::replace(&mut seen[slot], true) {
                    continue;
                }
                let node = &self.nodes[slot];
                let (world, moves) = (parent * local(node), parent_moves || self.animated[slot]);
                let here = Visit { index, node, world, moves, is_root: self.depths[slot] == 1 };
                visit(here).at(here)?;
                open.extend(node.children.iter().rev().map(|child| (child.0, world, moves)));
            }
        }
        Ok(())
    }
}

/// Each node's depth, counting from 1. Refuses cycles, and shared children, which would multiply
/// a small file without bound.
fn depths(nodes: &[Node<'_>]) -> Result<Vec<u32>> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in (0u32..).zip(nodes) {
        for child in &node.children {
            child.of(nodes, "nodes").at(format_args!("nodes[{parent}].children"))?;
            if let Some(other) = parents[child.index()].replace(parent).filter(|&other| other != parent) {
                refuse!(
                    "nodes[{child}] is a child of both nodes[{other}] and nodes[{parent}], but nodes must \
                     form trees, with no shared child and no cycle"
                );
            }
        }
    }
    let mut depths = vec![0; nodes.len()];
    let mut open: Vec<_> =
        (0..nodes.len()).filter(|&node| parents[node].is_none()).map(|root| (root, 1)).collect();
    while let Some((node, depth)) = open.pop() {
        NESTING.check(depth.into()).at(format_args!("nodes[{node}]"))?;
        if std::mem::replace(&mut depths[node], depth) == 0 {
            open.extend(nodes[node].children.iter().map(|child| (child.index(), depth + 1)));
        }
    }
    if let Some(stranded) = depths.iter().position(|&depth| depth == 0) {
        // No root reaches it, so its line of parents ends in the cycle.
        let line = std::iter::successors(Some(stranded as u32), |&node| parents[node as usize]);
        let node = line.take(nodes.len() + 1).last().unwrap_or_default();
        refuse!("nodes[{node}] is its own ancestor: the nodes form a cycle");
    }
    Ok(depths)
}

fn moved_node(target: &Target) -> Option<Int> {
    let (node, property) = match target.extensions.pointer.pointer.strip_prefix("/nodes/") {
        Some(rest) => {
            rest.split_once('/').and_then(|(node, property)| Some((Int(node.parse().ok()?), property)))?
        }
        None => (target.node?, target.path.as_str()),
    };
    matches!(property, "translation" | "rotation" | "scale").then_some(node)
}

fn local(node: &Node<'_>) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => {
            compose(node.translation.into(), node.rotation.into(), node.scale.map_or(DVec3::ONE, DVec3::from))
        }
    }
}

/// A rotation of length zero, as an absent one has, turns nothing.
pub(super) fn compose(translation: DVec3, rotation: glam::DVec4, scale: DVec3) -> DAffine3 {
    let rotation = if rotation == glam::DVec4::ZERO {
        DQuat::IDENTITY
    } else {
        DQuat::from_vec4(rotation / rotation.length())
    };
    DAffine3::from_scale_rotation_translation(scale, rotation, translation)
}

/// The transform in single precision, finite and with an inverse. A flattened axis gets a millionth
/// of the longest one's length, so that the instance is still there to be counted and drawn.
pub(super) fn usable(world: DAffine3) -> Result<Affine3A> {
    let mut transform = world.as_affine3a();
    if transform.is_finite() && mirrors(transform).is_err() {
        // In this frame the matrix is triangular, so it is singular only through its diagonal.
        let frame = Mat3::from(without_scale(transform).matrix3);
        let mut axes = Mat3::from(transform.matrix3);
        let longest = (0..3).map(|axis| axes.col(axis).abs().max_element()).fold(0.0, f32::max);
        let least = if longest > 1e-20 { longest * 1e-6 } else { 1e-6 };
        for axis in 0..3 {
            if axes.col(axis).dot(frame.col(axis)).abs() < least / 2.0 {
                *axes.col_mut(axis) += frame.col(axis) * least;
            }
        }
        transform.matrix3 = Mat3A::from(axes);
    }
    match mirrors(transform) {
        Ok(_) => Ok(transform),
        Err(error) => refuse!("{error}"),
    }
}
