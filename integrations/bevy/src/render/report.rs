//! Carries what has come back from the GPU to the main world.

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy::render::MainWorld;
use bevy::render::camera::ExtractedCamera;
use bevy::render::sync_world::MainEntity;
use bevy::render::view::{ExtractedView, RenderVisibleEntities};

use super::Occlusion;
use super::scene::queued::is_listed;
use crate::{OccluxCounters, Seen};

type Askers =
    (Query<'static, 'static, (Entity, &'static mut Seen)>, Query<'static, 'static, &'static Children>);

pub(super) fn to_main_world(
    mut main_world: ResMut<MainWorld>,
    mut occlusion: Option<ResMut<Occlusion>>,
    views: Query<(&ExtractedView, &RenderVisibleEntities), With<ExtractedCamera>>,
    mut askers: Local<Option<SystemState<Askers>>>,
) -> Result {
    let mut counters = OccluxCounters::default();
    for camera in occlusion.iter_mut().flat_map(|occlusion| &mut occlusion.cameras.all) {
        camera.frames.poll();
        camera.frames.add_to(&mut counters);
    }
    main_world.resource_mut::<OccluxCounters>().set_if_neq(counters);

    // The views are still those of the last frame.
    let showed = |entity: Entity| {
        views.iter().any(|(view, listed)| {
            is_listed(listed, entity.into())
                && !occlusion.as_ref().is_some_and(|occlusion| occlusion.has_hidden(entity.into(), view))
        })
    };
    let askers = askers.get_or_insert_with(|| SystemState::new(&mut main_world));
    let (mut askers, children) = askers.get_mut(&mut main_world)?;
    for (entity, mut seen) in &mut askers {
        seen.set_if_neq(Seen(showed(entity) || children.iter_descendants(entity).any(showed)));
    }
    Ok(())
}

impl Occlusion {
    fn has_hidden(&self, entity: MainEntity, view: &ExtractedView) -> bool {
        let camera = self.cameras.all.iter().find(|camera| camera.view == view.retained_view_entity);
        camera.is_some_and(|camera| {
            let instance = self.scene.entities.instance_in(entity, camera.layer);
            instance.is_some_and(|instance| camera.frames.has_hidden(&self.scene.culler, instance))
        })
    }
}
