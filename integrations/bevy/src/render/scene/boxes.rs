//! Each [`OccluderBox`] as an occluder of the culler.

use bevy::camera::visibility::RenderLayers;
use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::sync_world::{MainEntity, MainEntityHashMap, MainEntityHashSet};
use occlux::{Culler, Error, Occluder, OccluderId};

use crate::OccluderBox;
use crate::render::cameras::Cameras;
use crate::render::convert;

struct ExtractedBox {
    half_extents: Vec3,
    world_from_local: Affine3A,
    render_layers: RenderLayers,
}

/// The boxes that are not hidden.
#[derive(Resource, Default)]
pub(in crate::render) struct Boxes {
    all: MainEntityHashMap<ExtractedBox>,
    /// In the latest extraction.
    changed: MainEntityHashSet,
}

type BoxQuery = (
    &'static OccluderBox,
    &'static GlobalTransform,
    &'static InheritedVisibility,
    Option<&'static RenderLayers>,
);
type ChangedBox = (
    With<OccluderBox>,
    Or<(Changed<OccluderBox>, Changed<GlobalTransform>, Changed<InheritedVisibility>, Changed<RenderLayers>)>,
);

pub(in crate::render) fn extract(
    mut boxes: ResMut<Boxes>,
    changed: Extract<Query<Entity, ChangedBox>>,
    mut removed: Extract<RemovedComponents<OccluderBox>>,
    mut lost_layers: Extract<RemovedComponents<RenderLayers>>,
    entities: Extract<Query<BoxQuery>>,
) {
    boxes.changed.clear();
    for entity in changed.iter().chain(removed.read()).chain(lost_layers.read()) {
        let found = entities.get(entity).ok().filter(|(_, _, visibility, _)| visibility.get());
        let entity = MainEntity::from(entity);
        let was_there = boxes.all.remove(&entity).is_some();
        if let Some((&OccluderBox { half_extents }, transform, _, layers)) = found {
            let render_layers = layers.cloned().unwrap_or_default();
            boxes.all.insert(
                entity,
                ExtractedBox { half_extents, world_from_local: transform.affine(), render_layers },
            );
        }
        if was_there || found.is_some() {
            boxes.changed.insert(entity);
        }
    }
}

#[derive(Default)]
pub(super) struct PlacedBoxes(MainEntityHashMap<OccluderId>);

impl PlacedBoxes {
    pub(super) fn update(&mut self, boxes: &mut Boxes, cameras: &Cameras, culler: &mut Culler) {
        let mut changed = std::mem::take(&mut boxes.changed);
        if cameras.have_changed {
            changed.extend(boxes.all.keys().chain(self.0.keys()).copied());
        }
        for entity in changed {
            if let Err(error) = self.place(entity, boxes.all.get(&entity), cameras, culler) {
                warn_once!("Occlux ignores the `OccluderBox` of {}: {error}", *entity);
            }
        }
    }

    fn place(
        &mut self,
        entity: MainEntity,
        found: Option<&ExtractedBox>,
        cameras: &Cameras,
        culler: &mut Culler,
    ) -> Result<(), Error> {
        if let Some(id) = self.0.remove(&entity) {
            culler.remove_occluder(id)?;
        }
        let Some(found) = found else { return Ok(()) };
        let shown_by =
            cameras.all.iter().filter(|camera| camera.setup.render_layers.intersects(&found.render_layers));
        let occluder = Occluder::Box(convert::vec3(found.half_extents));
        let id = culler.add_occluder(occluder, convert::affine(found.world_from_local))?;
        self.0.insert(entity, id);
        culler.set_occluder_layers(id, shown_by.fold(0, |layers, camera| layers | camera.layer))
    }
}
