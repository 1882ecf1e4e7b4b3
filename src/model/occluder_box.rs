//! An authored occluder box, in the form that an editor changes.

use glam::{Affine3A, Quat, Vec3};

use super::{Model, OccluderShape};
use crate::core::bounds::{Obb, without_scale};

/// An occluder box as an editor holds it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct OccluderBox {
    /// The node that carries it in the source file, or `None` for a new box.
    pub node: Option<u32>,
    /// Its middle, in the model's coordinates.
    pub position: Vec3,
    /// Its rotation in the world.
    pub rotation: Quat,
    /// Half its size in world units.
    pub half_extents: Vec3,
    /// The name for a node that carries nothing but this box. Other nodes keep theirs.
    pub name: String,
}

impl OccluderBox {
    /// A new box with no name.
    pub fn new(position: Vec3, rotation: Quat, half_extents: Vec3) -> Self {
        Self { node: None, position, rotation, half_extents, name: String::new() }
    }

    /// The model's authored boxes, in the order of [`Model::occluders`].
    pub fn all_in(model: &Model) -> Vec<Self> {
        let boxes = model.occluders.iter().filter_map(|mark| match mark.shape {
            OccluderShape::Box(half_extents) => Some((mark.node, Self::on(mark.transform, half_extents))),
            _ => None,
        });
        boxes.map(|(node, found)| Self { node: Some(node), name: model.name(node).into(), ..found }).collect()
    }

    /// The box in the world.
    pub fn bounds(&self) -> Obb {
        Obb::on_owner(
            Affine3A::from_rotation_translation(self.rotation.normalize(), self.position),
            self.half_extents,
        )
    }

    pub(crate) fn on(owner: Affine3A, half_extents: Vec3) -> Self {
        Self::new(owner.translation.into(), Quat::from_mat3a(&without_scale(owner).matrix3), half_extents)
    }
}
