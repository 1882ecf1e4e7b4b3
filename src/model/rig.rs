//! The nodes that move or pose something, and where they put it at any time.

use std::borrow::Cow;
use std::collections::BTreeMap;

use glam::{Affine3A, DAffine3, DMat3, DVec3};

use super::clip::{Channel, State};
use crate::core::error::Error;
use crate::core::transform::{compose, invertible};
use crate::render::meshes::mesh::Mesh;

/// A skinned instance is measured from its node unless that is this many times its size away, or squashes
/// it this many times. Either would cost its vertices their precision.
const WORST_FRAME: f64 = 1024.0;

#[derive(Debug, Clone)]
pub(crate) struct Node {
    /// It comes before this one.
    pub parent: Option<u32>,
    /// Stands in for the translation, rotation and scale of a node that nothing animates.
    pub matrix: Option<Box<DAffine3>>,
    pub rest: State,
    /// Some clip changes its weights.
    pub morphs: bool,
}

/// Each joint's node and inverse bind matrix. There is at least one.
pub(crate) type Skin = Vec<(u32, DAffine3)>;

/// How an instance or an occluder follows the rig.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Binding {
    pub node: u32,
    /// Its transform in its node's space.
    pub local: DAffine3,
    /// Its skin, and the radius of its mesh.
    pub skin: Option<(u32, f32)>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Rig {
    pub nodes: Vec<Node>,
    /// From the model's numbers for nodes to the rig's.
    pub by_number: BTreeMap<u32, u32>,
    pub skins: Vec<Skin>,
    pub bindings: Vec<Binding>,
    /// The nodes of the rooms that a clip may open, by moving a wall or a portal.
    pub loose_rooms: Vec<u32>,
    /// Is subtracted from every position in the world.
    pub origin: DVec3,
    /// With no clip playing.
    pub rest: Posture,
}

/// Every node of a rig at one time.
#[derive(Debug, Clone, Default)]
pub(crate) struct Posture(Vec<Placed>);

#[derive(Debug, Clone)]
pub(crate) struct Placed {
    pub world: DAffine3,
    /// Neither it nor a node above it is hidden.
    pub visible: bool,
    pub weights: Vec<f32>,
}

impl std::ops::Index<u32> for Posture {
    type Output = Placed;

    fn index(&self, node: u32) -> &Placed {
        &self.0[node as usize]
    }
}

impl Rig {
    pub fn posture(&self, channels: &[Channel], seconds: f32) -> Posture {
        let mut states: Vec<State> = self.nodes.iter().map(|node| node.rest.clone()).collect();
        for channel in channels {
            states.get_mut(channel.node as usize).into_iter().for_each(|state| channel.apply(seconds, state));
        }
        let mut all: Vec<Placed> = Vec::with_capacity(states.len());
        for (node, State { translation, rotation, scale, visible, weights }) in self.nodes.iter().zip(states)
        {
            let local =
                node.matrix.as_deref().copied().unwrap_or_else(|| compose(translation, rotation, scale));
            let parent = node.parent.map(|parent| &all[parent as usize]);
            let visible = visible && parent.is_none_or(|parent| parent.visible);
            all.push(Placed { world: parent.map_or(local, |parent| parent.world * local), visible, weights });
        }
        all.iter_mut().for_each(|placed| placed.world.translation -= self.origin);
        Posture(all)
    }

    /// Where something is. `joints` becomes its joints, in its own space.
    pub fn place(
        &self,
        binding: Binding,
        at: &Posture,
        joints: &mut Vec<Affine3A>,
    ) -> Result<Affine3A, Error> {
        joints.clear();
        let mut frame = at[binding.node].world;
        if let Some((skin, radius)) = binding.skin {
            let skin = &self.skins[skin as usize];
            let (first, unbind) = (at[skin[0].0].world, skin[0].1);
            frame = skin_frame(frame, first.translation, (first * unbind).matrix3, radius.into());
            let frame_from_world = frame.inverse();
            let joint = |&(node, unbind): &(u32, DAffine3)| frame_from_world * at[node].world * unbind;
            joints.extend(skin.iter().map(|each| joint(each).as_affine3a()));
        }
        invertible(frame * binding.local)
    }

    /// A mesh as a binding poses it, in its own space, and where it is.
    pub fn pose<'a>(
        &self,
        binding: Binding,
        at: &Posture,
        mesh: &'a Mesh,
    ) -> Result<(Cow<'a, Mesh>, Affine3A), Error> {
        let (mut joints, weights) = (Vec::new(), &at[binding.node].weights);
        let transform = self.place(binding, at, &mut joints)?;
        let is_plain = joints.is_empty() && (mesh.targets.is_empty() || weights.iter().all(|&it| it == 0.0));
        Ok((
            if is_plain { Cow::Borrowed(mesh) } else { Cow::Owned(mesh.posed(&joints, weights)?) },
            transform,
        ))
    }
}

/// The space that a skinned instance's joints are given in. They alone place it, so any space would do,
/// and its node's is kept if it can be. It must mirror when the joints do, or faces would turn inside out.
fn skin_frame(mut node: DAffine3, first_joint: DVec3, skinning: DMat3, radius: f64) -> DAffine3 {
    let longest = |axes: DMat3| {
        [axes.x_axis, axes.y_axis, axes.z_axis].map(DVec3::length).into_iter().fold(0.0, f64::max)
    };
    let size = longest(node.matrix3);
    if !((1e-6..1e6).contains(&size) && node.matrix3.determinant().abs() * WORST_FRAME > size.powi(3)) {
        node.matrix3 = DMat3::IDENTITY;
    }
    if node.matrix3.determinant() * skinning.determinant() < 0.0 {
        node.matrix3.x_axis = -node.matrix3.x_axis;
    }
    if node.translation.distance(first_joint) > WORST_FRAME * radius * longest(skinning) {
        node.translation = first_joint;
    }
    node
}
