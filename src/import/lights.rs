//! `KHR_lights_punctual`. A light hides nothing, so one that is wrong is left out and the file still opens.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::{Affine3A, Vec3};

use super::error::{Fault, Result, Warnings, quoted, refuse};
use super::hierarchy::Visit;
use super::schema::{self, Document};
use crate::model::LightMark;
use crate::render::lights::{Light, LightKind};

/// The light that a node carries.
pub(super) fn of(
    visit: Visit<'_>,
    transform: Affine3A,
    document: &Document<'_>,
    warnings: &mut Warnings,
) -> Option<LightMark> {
    let index = visit.node.extensions.as_ref()?.punctual.light?;
    let light = index.of(&document.extensions.punctual.lights, "lights").and_then(read);
    let light =
        light.inspect_err(|fault| warnings.push(format_args!("{visit}: its light is left out: {fault}")));
    Some(LightMark::new(visit.index, transform, light.ok()?))
}

fn read(source: &schema::Light) -> Result<Light> {
    let kind = match &*source.r#type {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => {
            let outer_angle = source.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).clamp(0.0, PI);
            LightKind::Spot { inner_angle: source.spot.inner_cone_angle.clamp(0.0, outer_angle), outer_angle }
        }
        other => refuse!("its type is {}, but must be directional, point or spot", quoted(other)),
    };
    let mut light =
        Light::new(kind, source.color.map_or(Vec3::ONE, Vec3::from) * source.intensity.unwrap_or(1.0));
    // Some exporters write 0 for no range, as three.js means it.
    light.range = source.range.filter(|&range| range > 0.0);
    light.validate().map_err(Fault::invalid).map(|()| light)
}
