//! `KHR_lights_punctual`. A light hides nothing, so one that is wrong is left out and the file still opens.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::Vec3;

use super::error::{Fault, Result, Warnings, quoted, refuse};
use super::hierarchy::Visit;
use super::schema::{self, Document};
use crate::model::{LightMark, Model};
use crate::render::lights::{Light, LightKind};
use crate::tour;

/// Blender's standard units turn watts into lumens by this, and the default sun is on the scale that does not.
const LUMENS_PER_WATT: f32 = 683.0;
/// Lights that give their surroundings this many lux would burn the picture out: about eight times the default sun.
const BLINDING: f32 = 20.0;
/// A file that does not say that it is from Blender may only mean to be bright, so it must be this many times brighter.
const DOUBT: f32 = 5.0;
/// The most lamps that are measured.
const MEASURED: usize = 16;

/// The light that a node carries, unless it can never show.
pub(super) fn of(visit: Visit<'_>, document: &Document<'_>, warnings: &mut Warnings) -> Option<Light> {
    let index = visit.node.extensions.as_ref()?.punctual.light.filter(|_| visit.may_show)?;
    let light = index.of(&document.extensions.punctual.lights, "lights").and_then(read);
    light.inspect_err(|fault| warnings.push(format_args!("{visit}: its light is left out: {fault}"))).ok()
}

/// What the model's lights must be divided by to be on the scale of the default sun, if they are on another.
///
/// A file does not say which of Blender's units it has, and tools that pack it drop Blender's name. So this goes by how
/// much light arrives: from the brightest directional light, and from a typical lamp on what is round it.
pub(super) fn unit(model: &Model, document: &Document<'_>) -> Option<f32> {
    let generator = document.asset.generator.as_ref().and_then(|it| it.as_str()).unwrap_or_default();
    let blinding = if generator.contains("Blender") { BLINDING } else { BLINDING * DOUBT };
    let brightness = |mark: &LightMark| mark.light.intensity.max_element();
    if model.lights.iter().all(|mark| brightness(mark) <= blinding) {
        return None;
    }
    let (suns, lamps): (Vec<&LightMark>, Vec<&LightMark>) =
        model.lights.iter().partition(|it| it.light.kind == LightKind::Directional);
    let lamps: Vec<_> = lamps.iter().step_by(lamps.len() / MEASURED + 1).collect();
    let distances = tour::distances_round(model, lamps.iter().map(|mark| mark.transform.translation.into()));
    // What is nearer than a metre may be the lamp's own shade.
    let lux = |(mark, distance): (&&&LightMark, f32)| {
        brightness(mark) / distance.min(mark.light.range.unwrap_or(f32::MAX)).max(1.0).powi(2)
    };
    let mut of_lamps: Vec<_> = lamps.iter().zip(distances).map(lux).collect();
    of_lamps.sort_by(f32::total_cmp);
    let most =
        suns.into_iter().map(brightness).chain(of_lamps.get(of_lamps.len() / 2).copied()).fold(0.0, f32::max);
    // Real daylight is brighter still.
    (most > blinding).then(|| LUMENS_PER_WATT.max(most / (BLINDING / 2.0)))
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
    // For no range some exporters write 0, as three.js means it, and some the largest number that they have.
    light.range = source.range.map(|range| range as f32).filter(|&range| range > 0.0 && range < f32::MAX);
    light.validate().map_err(Fault::invalid).map(|()| light)
}
