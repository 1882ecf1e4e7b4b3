//! Leaves out of a camera's shadow cascades the casters whose shadows fall on nothing that it can see.

use bevy::ecs::system::SystemParam;
use bevy::pbr::ExtractedDirectionalLight;
use bevy::prelude::*;
use bevy::render::view::{ExtractedView, RetainedViewEntity};
use occlux::{Aabb, Culler, DepthOrder, DepthTarget, Error, Mode, View, wgpu};

use super::depth::create_texture;
use super::filter::Job;
use crate::render::cameras::{CASTER_LAYER, Cascade};
use crate::render::convert;

/// The side of the grid on which a cascade's receivers are found. Nothing is drawn at that size.
const GRID: u32 = 256;
/// Bevy's widest filter reaches under this many texels, plus [`FILTER_METRES`].
const FILTER_TEXELS: f32 = 5.0;
const FILTER_METRES: f32 = 0.05;

#[derive(SystemParam)]
pub(in crate::render) struct Lights<'w, 's> {
    views: Query<'w, 's, &'static ExtractedView>,
    lights: Query<'w, 's, &'static ExtractedDirectionalLight>,
}

/// A cascade whose casters can be culled in this frame.
pub(super) struct Cullable {
    view: RetainedViewEntity,
    clip_from_world: Mat4,
    camera: occlux::Camera,
    /// How far from a surface Bevy may read the map.
    margin: f32,
}

impl Lights<'_, '_> {
    /// `casters` holds every caster.
    pub(super) fn cullable(&self, cascades: &[Cascade], casters: Aabb) -> Vec<Cullable> {
        let cullable = |cascade: &Cascade| {
            let (view, light) = (self.views.get(cascade.entity).ok()?, self.lights.get(cascade.light).ok()?);
            // Soft shadows search as far as their blockers say, and fog is marched from samples of its own.
            if light.volumetric || light.soft_shadow_size.is_some_and(|size| size > 0.0) || casters.is_empty()
            {
                return None;
            }
            let texel = 2.0 / view.clip_from_view.x_axis.x / view.viewport.z as f32;
            let offsets = texel * light.shadow_normal_bias.abs() + light.shadow_depth_bias.abs();
            Some(Cullable {
                view: cascade.view,
                clip_from_world: view.clip_from_world?,
                camera: reaching_to(casters, view).ok()?,
                margin: offsets + texel * FILTER_TEXELS + FILTER_METRES,
            })
        };
        cascades.iter().filter_map(cullable).collect()
    }
}

/// Bevy clamps the depth of what is before a cascade's near plane, so that it still casts. This camera holds all of that.
fn reaching_to(casters: Aabb, view: &ExtractedView) -> Result<occlux::Camera, Error> {
    let view_from_world = convert::mat4(view.world_from_view.to_matrix().inverse());
    let near =
        casters.transformed(occlux::glam::Affine3A::from_mat4(view_from_world)).aabb().max.z.max(0.0) + 1.0;
    let mut clip_from_view = convert::mat4(view.clip_from_view);
    let far = -clip_from_view.w_axis.z / clip_from_view.z_axis.z - 1.0;
    clip_from_view.z_axis.z = 1.0 / (near - far);
    clip_from_view.w_axis.z = -far / (near - far);
    occlux::Camera::new(view_from_world, clip_from_view, DepthOrder::Reversed)
}

#[derive(Default)]
pub(super) struct CascadeViews {
    views: Vec<View>,
    grid: Option<wgpu::Texture>,
}

impl CascadeViews {
    /// `receivers` is the camera's view, whose frame is confirmed.
    pub(super) fn cull<'a>(
        &'a mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        culler: &mut Culler,
        receivers: &View,
        cascades: &[Cullable],
    ) -> Result<Vec<Job<'a>>, Error> {
        // Casters have no proxies, so in this mode only the receivers decide.
        self.views.resize_with(cascades.len(), || View::new(culler, Mode::Proxy));
        let mut jobs = Vec::new();
        for (view, cascade) in self.views.iter_mut().zip(cascades) {
            let grid =
                DepthTarget::new(self.grid.get_or_insert_with(|| create_texture(device, [GRID; 2], 1)));
            view.set_layers(CASTER_LAYER);
            culler.cull_casters(encoder, view, (&cascade.camera, &grid), receivers, cascade.margin)?;
            let (clip_from_world, bits) = (cascade.clip_from_world, culler.visible_bits(view)?);
            jobs.push(Job { view: cascade.view, layer: CASTER_LAYER, clip_from_world, bits });
        }
        Ok(jobs)
    }
}
