//! Nodes under `EXT_mesh_gpu_instancing`.

use glam::{DAffine3, DVec4, Vec4, Vec4Swizzles};

use super::buffers::Buffers;
use super::error::{At, Result, refuse};
use super::schema::{Attributes, Document, Node};
use crate::core::transform::compose;

/// The attributes of a node's GPU instances, if it has any.
pub(super) fn of<'a>(node: &'a Node<'_>) -> Option<&'a Attributes> {
    Some(&node.extensions.as_ref()?.instancing.as_ref()?.attributes)
        .filter(|attributes| !attributes.is_empty())
}

pub(super) fn count(attributes: &Attributes, document: &Document<'_>) -> Result<u64> {
    let mut agreed = None;
    for (name, accessor) in attributes {
        let count = accessor.of(&document.accessors, "accessors").at(name)?.count.wide();
        if let Some(other) = agreed.replace(count).filter(|&other| other != count) {
            refuse!("its instance attributes differ in count: {other} and {count}");
        }
    }
    Ok(agreed.unwrap_or(1))
}

/// Each instance's transform in the node's space, and its colour. A plain node has one instance.
pub(super) fn copies<'a>(
    node: &Node<'_>,
    buffers: &'a Buffers<'_>,
) -> Result<impl Iterator<Item = (DAffine3, Vec4)> + use<'a>> {
    let none = Attributes::new();
    let attributes = of(node).unwrap_or(&none);
    let read = |name: &str, width| {
        attributes.get(name).map(|&index| buffers.accessor(index, width..=width)).transpose().at(name)
    };
    let parts = [
        (read("TRANSLATION", 3)?, DVec4::ZERO),
        (read("ROTATION", 4)?, DVec4::W),
        (read("SCALE", 3)?, DVec4::ONE),
    ];
    let colors = attributes.get("_COLOR_0").map(|&index| buffers.accessor(index, 3..=4)).transpose();
    let colors = colors.at("_COLOR_0")?;
    Ok((0..count(attributes, buffers.document)? as usize).map(move |copy| {
        let [translation, rotation, scale] = parts
            .each_ref()
            .map(|(stored, default)| stored.as_ref().map_or(*default, |all| all.vector(copy).as_dvec4()));
        let color = colors.as_ref().map(|all| all.vector(copy)).filter(|color| color.is_finite());
        let color = color.map_or(Vec4::ONE, |color| color.clamp(Vec4::ZERO, Vec4::ONE));
        (compose(translation.xyz(), rotation, scale.xyz()), color)
    }))
}
