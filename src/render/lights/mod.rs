//! The lights that a host adds beside the sun and sky.

pub(crate) mod lamps;
pub(crate) mod lighting;

use std::f32::consts::PI;

use glam::{Affine3A, Vec3};

use self::lamps::Placed;
use crate::core::error::Error;
use crate::core::slots::handle;
use crate::render::Renderer;

handle! {
    /// Names a [`Light`] in a renderer.
    LightId;
}

/// Which way a light shines.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Along its -Z, from infinitely far away.
    Directional,
    /// Every way from its origin.
    Point,
    /// From its origin, in a cone about its -Z.
    Spot {
        /// The angle from the axis at which it starts to fade, in radians.
        inner_angle: f32,
        /// The angle at which it ends.
        outer_angle: f32,
    },
}

/// A light as in `KHR_lights_punctual`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[doc(alias = "punctual")]
pub struct Light {
    /// Which way it shines.
    pub kind: LightKind,
    /// Its linear colour times its intensity: lux if it is directional, else candela. The default sun has about 2.4 lux.
    pub intensity: Vec3,
    /// The distance at which it has faded to nothing. A light with none ends where it would add less than a thousandth
    /// of white to the picture, so a bright one reaches far and costs more.
    pub range: Option<f32>,
    /// Whether a point or spot light casts shadows. It costs time only while it reaches a visible pixel.
    pub casts_shadows: bool,
    /// A triangle that lies wholly within this distance of the light is its bulb, and casts no shadow from it.
    pub bulb_radius: f32,
}

impl Light {
    /// A light with no range and no shadows, and a bulb of 0.2 units.
    pub fn new(kind: LightKind, intensity: Vec3) -> Self {
        Self { kind, intensity, range: None, casts_shadows: false, bulb_radius: 0.2 }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        if !self.intensity.is_finite() {
            return Err(Error::NotFinite("the light's intensity"));
        }
        if self.intensity.min_element() < 0.0 || !self.range.is_none_or(|range| range > 0.0) {
            return Err(Error::Invalid(
                "a light's intensity cannot be negative, and its range must be above 0".into(),
            ));
        }
        if !(0.0..f32::INFINITY).contains(&self.bulb_radius) {
            return Err(Error::Invalid(format!(
                "a bulb's radius is {}, and must be 0 or more",
                self.bulb_radius
            )));
        }
        match self.kind {
            LightKind::Spot { inner_angle, outer_angle }
                if !(0.0 <= inner_angle && inner_angle <= outer_angle && outer_angle <= PI) =>
            {
                Err(Error::Invalid(format!(
                    "a spot light's angles are {inner_angle} and {outer_angle}, and must rise from 0 to pi"
                )))
            }
            _ => Ok(()),
        }
    }
}

/// Lights beside the sun and sky. Each lights all that it reaches, and costs little where that is hidden. They keep
/// their place when the [origin moves](crate::Culler::move_origin).
impl Renderer {
    /// Adds a light. The transform's scale is not read.
    ///
    /// # Errors
    /// If a number is not finite or is out of its range. [`Error::Limit`] if the scene already has
    /// [`Culler::MAX_LIGHTS`](crate::Culler::MAX_LIGHTS), or as many as the device can hold.
    pub fn add_light(&mut self, light: &Light, world_from_light: Affine3A) -> Result<LightId, Error> {
        self.lamps.add(Placed::new(light, world_from_light, self.culler.origin())?).map(LightId)
    }

    /// Changes or moves a light.
    ///
    /// # Errors
    /// If a number is not finite or is out of its range, or the handle is stale.
    pub fn set_light(&mut self, id: LightId, light: &Light, world_from_light: Affine3A) -> Result<(), Error> {
        let mut placed = Placed::new(light, world_from_light, self.culler.origin())?;
        placed.is_hidden = self.lamps.get(id.0)?.is_hidden;
        self.lamps.set(id.0, placed)
    }

    /// Moves a light.
    ///
    /// # Errors
    /// If the transform is not finite, or the handle is stale.
    pub fn set_light_transform(&mut self, id: LightId, world_from_light: Affine3A) -> Result<(), Error> {
        self.set_light(id, &self.lamps.get(id.0)?.light, world_from_light)
    }

    /// Switches a light off, or on again.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_light_hidden(&mut self, id: LightId, is_hidden: bool) -> Result<(), Error> {
        let mut placed = self.lamps.get(id.0)?;
        placed.is_hidden = is_hidden;
        self.lamps.set(id.0, placed)
    }

    /// Removes a light.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_light(&mut self, id: LightId) -> Result<(), Error> {
        self.lamps.remove(id.0)
    }
}
