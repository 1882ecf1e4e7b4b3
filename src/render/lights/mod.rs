//! Point, spot and directional lights, and which of them a view is lit by.

pub(crate) mod lighting;

use std::f32::consts::{FRAC_1_PI, PI};

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DVec3, Vec3, Vec4};

use crate::core::bounds::Aabb;
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::core::slots::{Slots, handle};
use crate::gpu;
use crate::render::Renderer;
use crate::render::lights::lighting::LUMINANCE;

/// The most lights that one view is lit by.
const MOST_LIGHTS: usize = 256;
/// The count of lights comes before them in the uniform.
const HEADER_BYTES: u64 = 16;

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

/// A light as in `KHR_lights_punctual`. It casts no shadow.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[doc(alias = "punctual")]
pub struct Light {
    /// Which way it shines.
    pub kind: LightKind,
    /// Its linear colour times its intensity: lux if it is directional, else candela. The default sun has about 2.4 lux.
    pub intensity: Vec3,
    /// The distance at which it has faded to nothing. Lights with one cost less.
    pub range: Option<f32>,
}

impl Light {
    /// A light with no range.
    pub fn new(kind: LightKind, intensity: Vec3) -> Self {
        Self { kind, intensity, range: None }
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

struct Placed {
    light: Light,
    /// Measured from where the origin began.
    position: DVec3,
    /// Against the way that it shines.
    back: Vec3,
}

/// Described in `brdf.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Punctual {
    position: Vec3,
    is_local: f32,
    color: Vec3,
    fade: f32,
    cone: Vec4,
}

impl Placed {
    fn new(light: &Light, world_from_light: Affine3A, origin: DVec3) -> Result<Self, Error> {
        light.validate()?;
        if !world_from_light.is_finite() {
            return Err(Error::NotFinite("the light's transform"));
        }
        let back = world_from_light.z_axis.as_dvec3().normalize_or(DVec3::Z).as_vec3();
        Ok(Self { light: *light, position: world_from_light.translation.as_dvec3() + origin, back })
    }

    /// `None` if it reaches nothing that the camera sees.
    fn seen_from(&self, camera: &Camera, origin: DVec3) -> Option<Punctual> {
        let (Light { kind, intensity, range }, position) = (self.light, self.position - origin);
        let far = Punctual {
            position: self.back,
            is_local: 0.0,
            color: intensity * FRAC_1_PI,
            fade: 0.0,
            cone: Vec4::W,
        };
        let cone = match kind {
            LightKind::Directional => return Some(far),
            LightKind::Point => Vec4::W,
            LightKind::Spot { inner_angle, outer_angle } => {
                self.back.extend(-outer_angle.cos()) / (inner_angle.cos() - outer_angle.cos()).max(1e-3)
            }
        };
        let reached =
            |range| Aabb::from_center(position.as_vec3(), Vec3::splat(range)).transformed(Affine3A::IDENTITY);
        range.is_none_or(|range| camera.sees(reached(range))).then(|| Punctual {
            position: (position - camera.eye().as_dvec3()).as_vec3(),
            is_local: 1.0,
            fade: range.map_or(0.0, |range| range.powi(-2)),
            cone,
            ..far
        })
    }
}

pub(crate) struct Lights {
    stored: Slots<Placed>,
    /// Those of the last view, kept for their memory.
    chosen: Vec<Punctual>,
    pub(crate) buffer: gpu::owned::Owned<wgpu::Buffer>,
}

impl Lights {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let size = HEADER_BYTES + size_of::<[Punctual; MOST_LIGHTS]>() as u64;
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Self {
            stored: Slots::new("light"),
            chosen: Vec::new(),
            buffer: gpu::buffer(device, "occlux lights", size, usage).into(),
        }
    }

    /// Writes the lights that a camera needs, and says whether the scene has any. The choice follows the camera
    /// alone, so it is the same in every mode.
    pub(crate) fn write(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        camera: &Camera,
        origin: DVec3,
    ) -> bool {
        if self.stored.len() == 0 {
            return false;
        }
        self.chosen.clear();
        self.chosen.extend(self.stored.iter().filter_map(|(_, placed)| placed.seen_from(camera, origin)));
        if self.chosen.len() > MOST_LIGHTS {
            let at_eye = |it: &Punctual| {
                it.color.dot(LUMINANCE) / (it.position.length_squared() * it.is_local).max(f32::MIN_POSITIVE)
            };
            self.chosen.select_nth_unstable_by(MOST_LIGHTS, |a, b| at_eye(b).total_cmp(&at_eye(a)));
            self.chosen.truncate(MOST_LIGHTS);
        }
        gpu::write(device, encoder, &self.buffer, 0, &[self.chosen.len() as u32]);
        gpu::write(device, encoder, &self.buffer, HEADER_BYTES, &self.chosen);
        true
    }
}

/// Lights beside the sun and sky. A view is lit by up to 256 that reach it: those that are brightest at its camera.
/// They keep their place when the [origin moves](crate::Culler::move_origin).
impl Renderer {
    /// Adds a light. The transform's scale is not read.
    ///
    /// # Errors
    /// If a number is not finite or is out of its range.
    pub fn add_light(&mut self, light: &Light, world_from_light: Affine3A) -> Result<LightId, Error> {
        Ok(LightId(self.lights.stored.insert(Placed::new(light, world_from_light, self.culler.origin())?)))
    }

    /// Changes or moves a light.
    ///
    /// # Errors
    /// As for [`Self::add_light`], or if the handle is stale.
    pub fn set_light(&mut self, id: LightId, light: &Light, world_from_light: Affine3A) -> Result<(), Error> {
        let slot = self.lights.stored.slot(id.0)?;
        self.lights.stored[slot] = Placed::new(light, world_from_light, self.culler.origin())?;
        Ok(())
    }

    /// Removes a light.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_light(&mut self, id: LightId) -> Result<(), Error> {
        self.lights.stored.slot(id.0).map(|slot| _ = self.lights.stored.remove(slot))
    }
}

#[test]
fn the_uniform_matches_the_shader() {
    use crate::gpu::shader::Shader;
    use crate::gpu::shader::tests::{assert_constants, assert_layout, layout};
    const SURFACE: Shader = Shader::at("render/surface.wgsl");

    assert_layout!(SURFACE, "Punctual", Punctual, position is_local color fade cone);
    assert_constants!(SURFACE, MOST_LIGHTS);
    assert_eq!(layout(&SURFACE, "PunctualLights").1[1], ("lights".into(), HEADER_BYTES as usize));
}
