//! The cameras that the plugin follows. Each has a layer of the culler, which holds what Bevy has queued for it.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{MainPassResolutionOverride, Viewport};
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass};
use bevy::ecs::query::QueryData;
use bevy::pbr::{LightEntity, ViewLightEntities};
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::camera::{ExtractedCamera, TemporalJitter};
use bevy::render::sync_world::MainEntityHashMap;
use bevy::render::view::{ExtractedView, NoIndirectDrawing, RetainedViewEntity};
use occlux::DepthOrder;

use super::frame::Frames;
use super::{Occlusion, convert};
use crate::{OccluxMode, OccluxSettings, Seen};

/// The layer of the instances that stand for shadow casters. The others are for cameras.
pub(super) const CASTER_LAYER: u32 = 1 << 31;

/// What the main world asks for.
#[derive(Resource)]
pub(super) struct Wishes {
    default_settings: OccluxSettings,
    settings: MainEntityHashMap<OccluxSettings>,
    /// Whether any entity has a [`Seen`].
    wants_answers: bool,
}

impl Wishes {
    pub(super) fn new(default_settings: OccluxSettings) -> Self {
        Self { default_settings, settings: default(), wants_answers: false }
    }

    fn of(&self, view: RetainedViewEntity) -> OccluxSettings {
        let settings = *self.settings.get(&view.main_entity).unwrap_or(&self.default_settings);
        OccluxSettings { always_cull: settings.always_cull || self.wants_answers, ..settings }
    }
}

pub(super) fn extract(
    mut wishes: ResMut<Wishes>,
    cameras: Extract<Query<(Entity, &OccluxSettings)>>,
    askers: Extract<Query<(), With<Seen>>>,
) {
    wishes.settings.clear();
    wishes.settings.extend(cameras.iter().map(|(camera, settings)| (camera.into(), *settings)));
    wishes.wants_answers = !askers.is_empty();
}

/// All about a camera that the role of a mesh, or the layers of a box, depend on.
#[derive(Clone, PartialEq)]
pub(super) struct Setup {
    pub(super) is_mirrored: bool,
    pub(super) has_prepass: bool,
    pub(super) has_depth_prepass: bool,
    pub(super) is_deferred: bool,
    pub(super) render_layers: RenderLayers,
}

/// How a camera sees the world in this frame, exactly as Bevy's main pass does.
#[derive(Clone, Copy)]
pub(super) struct Lens {
    pub(super) camera: occlux::Camera,
    pub(super) clip_from_world: Mat4,
    pub(super) viewport: occlux::Viewport,
    pub(super) samples: u32,
}

/// A shadow cascade of a camera, whose casters may be culled.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cascade {
    pub(super) entity: Entity,
    pub(super) view: RetainedViewEntity,
    pub(super) light: Entity,
}

pub(super) struct Camera {
    /// Its entity in the render world.
    pub(super) entity: Entity,
    pub(super) view: RetainedViewEntity,
    /// A mask with one bit.
    pub(super) layer: u32,
    pub(super) settings: OccluxSettings,
    pub(super) setup: Setup,
    pub(super) lens: Lens,
    pub(super) cascades: Vec<Cascade>,
    pub(super) frames: Frames,
}

#[derive(Default)]
pub(super) struct Cameras {
    pub(super) all: Vec<Camera>,
    /// Whether, in this frame, a camera or a cascade has come or gone, or a [`Setup`] has changed.
    pub(super) have_changed: bool,
}

#[derive(QueryData)]
pub(super) struct BevyCamera {
    entity: Entity,
    camera: &'static ExtractedCamera,
    view: &'static ExtractedView,
    msaa: &'static Msaa,
    jitter: Option<&'static TemporalJitter>,
    resolution: Option<&'static MainPassResolutionOverride>,
    render_layers: Option<&'static RenderLayers>,
    shadow_views: Option<&'static ViewLightEntities>,
    prepasses: (Has<DepthPrepass>, Has<DeferredPrepass>, Has<NormalPrepass>, Has<MotionVectorPrepass>),
}

impl BevyCameraItem<'_, '_> {
    /// `None` for a camera that Occlux cannot describe.
    fn lens(&self) -> Option<Lens> {
        let viewport = Viewport::from_viewport_and_override(self.camera.viewport.as_ref(), self.resolution);
        let (at, size) = match viewport {
            Some(viewport) if viewport.depth != (0.0..1.0) => return None,
            Some(viewport) => (viewport.physical_position, viewport.physical_size),
            None => (UVec2::ZERO, self.camera.physical_target_size?),
        };
        let mut clip_from_view = self.view.clip_from_view;
        if let Some(jitter) = self.jitter {
            jitter.jitter_projection(&mut clip_from_view, size.as_vec2());
        }
        let view_from_world = self.view.world_from_view.to_matrix().inverse();
        let clip_from_world = clip_from_view * view_from_world;
        if size.min_element() == 0 || self.view.clip_from_world.is_some_and(|own| own != clip_from_world) {
            return None;
        }
        let camera = occlux::Camera::new(
            convert::mat4(view_from_world),
            convert::mat4(clip_from_view),
            DepthOrder::Reversed,
        );
        Some(Lens {
            camera: camera.ok()?,
            clip_from_world,
            viewport: occlux::Viewport { x: at.x, y: at.y, width: size.x, height: size.y },
            samples: self.msaa.samples(),
        })
    }

    fn setup(&self, lens: &Lens) -> Setup {
        let (depth, deferred, normals, motion) = self.prepasses;
        Setup {
            is_mirrored: lens.camera.is_mirrored(),
            has_prepass: depth || deferred || normals || motion,
            has_depth_prepass: depth,
            is_deferred: deferred,
            render_layers: self.render_layers.cloned().unwrap_or_default(),
        }
    }

    /// With MSAA Bevy shades a pixel at its centre, even where that is off the triangle. The point whose shadow it looks up
    /// can then be any distance behind the depth, so no caster can be left out.
    fn cascades(&self, lights: &Query<(&ExtractedView, &LightEntity)>) -> Vec<Cascade> {
        let views =
            self.shadow_views.filter(|_| *self.msaa == Msaa::Off).into_iter().flat_map(|views| &views.lights);
        let cascade = |&entity| match lights.get(entity).ok()? {
            (view, &LightEntity::Directional { light_entity, .. }) => {
                Some(Cascade { entity, view: view.retained_view_entity, light: light_entity })
            }
            _ => None,
        };
        views.filter_map(cascade).collect()
    }
}

pub(super) fn update(
    mut occlusion: ResMut<Occlusion>,
    wishes: Res<Wishes>,
    bevy_cameras: Query<BevyCamera, (With<Camera3d>, Without<NoIndirectDrawing>)>,
    lights: Query<(&ExtractedView, &LightEntity)>,
) {
    let Occlusion { cameras, scene, .. } = &mut *occlusion;
    let mut before = std::mem::take(&mut cameras.all);
    let mut taken_layers = before.iter().fold(CASTER_LAYER, |taken, camera| taken | camera.layer);
    cameras.have_changed = false;

    for found in &bevy_cameras {
        let view = found.view.retained_view_entity;
        let settings = wishes.of(view);
        let Some(lens) = found.lens().filter(|_| settings.mode != OccluxMode::Off) else { continue };
        let setup = found.setup(&lens);
        let cascades = if settings.cull_shadows { found.cascades(&lights) } else { Vec::new() };
        let (layer, frames) = if let Some(at) = before.iter().position(|camera| camera.view == view) {
            let known = before.swap_remove(at);
            let has_same_cascades =
                known.cascades.iter().map(|it| it.view).eq(cascades.iter().map(|it| it.view));
            cameras.have_changed |= known.setup != setup || !has_same_cascades;
            (known.layer, known.frames)
        } else if taken_layers != u32::MAX {
            let layer = 1 << taken_layers.trailing_ones();
            taken_layers |= layer;
            cameras.have_changed = true;
            (layer, Frames::new(&scene.culler, layer))
        } else {
            warn_once!("Occlux culls 31 cameras at most. It leaves the others to Bevy.");
            continue;
        };
        cameras.all.push(Camera {
            entity: found.entity,
            view,
            layer,
            settings,
            setup,
            lens,
            cascades,
            frames,
        });
    }
    cameras.have_changed |= !before.is_empty();
}
