//! The node tree: which nodes the scene shows, where they are, and whether they move.

use std::fmt;

use glam::{Affine3A, DAffine3, DMat3, DMat4, DQuat, DVec3};

use super::error::{At, Result, quoted, refuse};
use super::limits::NESTING;
use super::schema::{Document, Int, Node, Target};
use super::switched_off::LEAST_SCALE;
use crate::core::bounds::mirrors;

/// A node in the scene.
#[derive(Clone, Copy)]
pub(crate) struct Visit<'a> {
    pub index: u32,
    pub node: &'a Node<'a>,
    /// In double precision, so that a parent and child with large, opposite offsets stay exact.
    pub world: DAffine3,
    /// Where it would be if every scale of zero on the way to it were one.
    pub switched_on: DAffine3,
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
pub(crate) struct Hierarchy<'a> {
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
            open.push((root, [DAffine3::IDENTITY; 2], false));
            while let Some((index, parent, parent_moves)) = open.pop() {
                let slot = index as usize;
                if std::mem::replace(&mut seen[slot], true) {
                    continue;
                }
                let node = &self.nodes[slot];
                let (world, moves) = (parent[0] * local(node), parent_moves || self.animated[slot]);
                let switched_on = parent[1] * switched_on(node);
                let here = Visit { index, node, world, switched_on, moves, is_root: self.depths[slot] == 1 };
                visit(here).at(here)?;
                open.extend(node.children.iter().rev().map(|child| (child.0, [world, switched_on], moves)));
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

fn switched_on(node: &Node<'_>) -> DAffine3 {
    let mut transform = local(node);
    let turn = compose(DVec3::ZERO, node.rotation.into(), DVec3::ONE).matrix3;
    for axis in 0..3 {
        if transform.matrix3.col(axis).length() <= LEAST_SCALE {
            *transform.matrix3.col_mut(axis) = turn.col(axis);
        }
    }
    transform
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

/// The transform in single precision, finite and with an inverse. One that flattens its mesh gets a
/// little thickness, so that the instance is still there to be counted and drawn.
pub(crate) fn usable(mut world: DAffine3) -> Result<Affine3A> {
    let lengths = [world.x_axis, world.y_axis, world.z_axis].map(DVec3::length);
    // Rounding can leave a flat transform a tiny determinant of either sign.
    let flat = world.matrix3.determinant().abs() <= 1e-12 * lengths.iter().product::<f64>();
    if flat || mirrors(world.as_affine3a()).is_err() {
        let longest = DVec3::from(lengths).max_element();
        world.matrix3 = thickened(world.matrix3, if longest > 1e-20 { longest * 1e-6 } else { 1e-6 });
    }
    let transform = world.as_affine3a();
    match mirrors(transform) {
        Ok(_) => Ok(transform),
        Err(error) => refuse!("{error}"),
    }
}

/// Lifts each axis that lies in the span of those before it out of that span by `least`. The result
/// is right-handed, so a plane with no height keeps its front.
fn thickened(mut axes: DMat3, least: f64) -> DMat3 {
    let mut frame = [DVec3::ZERO; 3];
    for axis in 0..3 {
        let rest = frame.iter().fold(axes.col(axis), |rest, &unit| rest - unit * rest.dot(unit));
        if rest.length() > least / 2.0 {
            frame[axis] = rest.normalize();
        }
    }
    for axis in 0..3 {
        if frame[axis] == DVec3::ZERO {
            let (next, last) = (frame[(axis + 1) % 3], frame[(axis + 2) % 3]);
            let beside = (next + last).try_normalize().map(|only| only.any_orthonormal_vector());
            frame[axis] = next.cross(last).try_normalize().or(beside).unwrap_or(DVec3::X);
            *axes.col_mut(axis) += frame[axis] * least;
        }
    }
    axes
}
