//! Turns Occlux's markup in a glTF file into components.
//!
//! Bevy spawns an entity for each node, with the node's extras. Its children are the primitives, with their mesh's extras.

use bevy::ecs::entity::EntityHashSet;
use bevy::gltf::{GltfExtras, GltfMeshExtras};
use bevy::prelude::*;
use occlux::markup::{Markup, Occluder};

use crate::{NeverCull, OccluderBox};

pub(crate) fn add_components(
    mut commands: Commands,
    marked_nodes: Query<Entity, (Added<GltfExtras>, Without<Mesh3d>)>,
    marked_primitives: Query<&ChildOf, Added<GltfMeshExtras>>,
    nodes: Query<(NameOrEntity, Option<&GltfExtras>, Option<&Children>)>,
    primitives: Query<(Entity, Option<&GltfMeshExtras>), With<Mesh3d>>,
) {
    let marked: EntityHashSet =
        marked_nodes.iter().chain(marked_primitives.iter().map(ChildOf::parent)).collect();
    for (node, extras, children) in marked.iter().filter_map(|&node| nodes.get(node).ok()) {
        let primitives = || children.into_iter().flatten().filter_map(|&child| primitives.get(child).ok());
        let read = |json: Option<&String>| match json.map(|json| Markup::from_extras(json)).transpose() {
            Ok(markup) => markup.unwrap_or_default(),
            Err(error) => {
                warn!("Occlux ignores the markup of the glTF node {node}: {error}");
                Markup::default()
            }
        };
        let of_mesh = primitives().find_map(|(_, extras)| Some(&extras?.value));
        let markup = read(extras.map(|extras| &extras.value)).or(read(of_mesh));

        if let Some(Occluder::Box(half_extents)) = markup.occluder {
            commands
                .entity(node.entity)
                .try_insert(OccluderBox { half_extents: half_extents.to_array().into() });
        }
        if markup.never_cull == Some(true) {
            for (primitive, _) in primitives() {
                commands.entity(primitive).try_insert(NeverCull);
            }
        }
    }
}
