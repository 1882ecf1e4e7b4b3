//! The node tree: which nodes the scene shows, where they are, and whether they move.

use std::fmt;

use glam::{Affine3A, DAffine3, DMat4, DVec3};

use super::error::{At, Fault, Result, quoted, refuse};
use super::limits::NESTING;
use super::schema::{Document, Int, Node, Target};
use crate::core::transform::{compose, invertible};
use crate::model::clip::Property;

/// An axis shorter than this is zero but for an exporter's rounding.
pub(super) const LEAST_SCALE: f64 = 1e-10;

/// A node in the scene.
#[derive(Clone, Copy)]
pub(crate) struct Visit<'a> {
    pub index: u32,
    pub node: &'a Node<'a>,
    /// In double precision, so that a parent and child with large, opposite offsets stay exact.
    pub world: DAffine3,
    /// Where it would be if every scale of zero on the way to it were one.
    pub switched_on: DAffine3,
    /// The nearest node at or above it whose transform or visibility is animated.
    pub body: Option<u32>,
    /// Neither it nor a node above it is hidden, with no clip playing.
    pub visible: bool,
    /// It is visible, or a clip may make it so.
    pub may_show: bool,
    /// Its mesh may not have the shape that is stored.
    pub deforms: bool,
    pub is_root: bool,
}

impl fmt::Display for Visit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "nodes[{}]", self.index)?;
        self.node.name.as_ref().map_or(Ok(()), |name| write!(f, " {}", quoted(name)))
    }
}

/// What the file's animations change of one node.
#[derive(Clone, Copy, Default)]
pub(super) struct Motion {
    pub moves: bool,
    pub morphs: bool,
    pub blinks: bool,
}

/// Nodes that are known to form trees.
pub(crate) struct Hierarchy<'a> {
    document: &'a Document<'a>,
    roots: Vec<u32>,
    parents: Vec<Option<u32>>,
    motions: Vec<Motion>,
    /// The scene that is shown, if the file has any.
    pub scene: Option<usize>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(document: &'a Document<'a>) -> Result<Self> {
        let nodes = &document.nodes;
        let parents = parents(nodes)?;
        let depths = depths(nodes, &parents)?;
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

        let mut motions = vec![Motion::default(); nodes.len()];
        let channels = document.animations.iter().flat_map(|animation| &animation.channels);
        for (node, property) in channels.filter_map(|channel| target(&channel.target)) {
            // Reading the clips warns of a node that does not exist.
            let Some(motion) = motions.get_mut(node.index()) else { continue };
            match property {
                Property::Weights(_) => motion.morphs = true,
                Property::Visible => motion.blinks = true,
                _ => motion.moves = true,
            }
        }
        Ok(Self { document, roots, parents, motions, scene: scene.map(Int::index) })
    }

    pub(super) fn parent(&self, node: u32) -> Option<u32> {
        self.parents[node as usize]
    }

    pub(super) fn motion(&self, node: u32) -> Motion {
        self.motions[node as usize]
    }

    /// Visits each node of the scene once, parents first. A failure is placed at its node.
    pub fn walk(&self, mut visit: impl FnMut(Visit<'a>) -> Result<()>) -> Result<()> {
        let mut seen = vec![false; self.parents.len()];
        // The nodes on the way down, each with the children that are left.
        let mut open: Vec<(Visit<'a>, std::slice::Iter<'a, Int>)> = Vec::new();
        let mut roots = self.roots.iter();
        loop {
            while open.pop_if(|(_, children)| children.len() == 0).is_some() {}
            let (parent, index) = match open.last_mut() {
                Some((parent, children)) => (Some(&*parent), children.next().map(|child| child.0)),
                None => (None, roots.next().copied()),
            };
            let Some(index) = index else { return Ok(()) };
            if !std::mem::replace(&mut seen[index as usize], true) {
                let here = self.visit(index, parent);
                visit(here).at(here)?;
                open.push((here, here.node.children.iter()));
            }
        }
    }

    fn visit(&self, index: u32, parent: Option<&Visit<'a>>) -> Visit<'a> {
        let (node, motion) = (&self.document.nodes[index as usize], self.motion(index));
        let above = parent.map_or([DAffine3::IDENTITY; 2], |parent| [parent.world, parent.switched_on]);
        let is_morphed = motion.morphs || weights(node, self.document).iter().any(|&weight| weight != 0.0);
        Visit {
            index,
            node,
            world: above[0] * local(node),
            switched_on: above[1] * switched_on(node),
            body: (motion.moves || motion.blinks).then_some(index).or(parent.and_then(|parent| parent.body)),
            visible: is_visible(node) && parent.is_none_or(|parent| parent.visible),
            may_show: (is_visible(node) || motion.blinks) && parent.is_none_or(|parent| parent.may_show),
            deforms: node.mesh.is_some() && (node.skin.is_some() || is_morphed),
            is_root: self.parent(index).is_none(),
        }
    }
}

/// Refuses shared children, which would multiply a small file without bound.
fn parents(nodes: &[Node<'_>]) -> Result<Vec<Option<u32>>> {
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
    Ok(parents)
}

/// Each node's depth, counting from 1. Refuses cycles.
fn depths(nodes: &[Node<'_>], parents: &[Option<u32>]) -> Result<Vec<u32>> {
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

/// The node that a channel animates, and what of it.
pub(super) fn target(target: &Target) -> Option<(Int, Property)> {
    let (node, path) = match target.extensions.pointer.pointer.strip_prefix("/nodes/") {
        Some(rest) => rest.split_once('/').and_then(|(node, path)| Some((Int(node.parse().ok()?), path)))?,
        None => (target.node?, target.path.as_str()),
    };
    let property = match path {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::Weights(0),
        "extensions/KHR_node_visibility/visible" => Property::Visible,
        _ => Property::Weights(path.strip_prefix("weights/")?.parse().ok()?),
    };
    Some((node, property))
}

/// A node's morph weights with no clip playing: its own, or else its mesh's.
pub(super) fn weights<'a>(node: &'a Node<'_>, document: &'a Document<'_>) -> &'a [f32] {
    let mesh = node.mesh.and_then(|mesh| document.meshes.get(mesh.index()));
    mesh.filter(|_| node.weights.is_empty()).map_or(&node.weights, |mesh| &mesh.weights)
}

pub(super) fn is_visible(node: &Node<'_>) -> bool {
    node.extensions.as_ref().is_none_or(|extensions| extensions.visibility.visible != Some(false))
}

pub(super) fn local(node: &Node<'_>) -> DAffine3 {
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

/// The transform in single precision, finite and with an inverse.
pub(crate) fn usable(world: DAffine3) -> Result<Affine3A> {
    invertible(world).map_err(Fault::invalid)
}
