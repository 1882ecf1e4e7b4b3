//! The scene's lights as the GPU has them: a row of each for the shader, and a sphere of each for the culler.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4};

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DVec3, Vec3, Vec4};

use super::{Light, LightKind};
use crate::core::error::Error;
use crate::core::slots::{Key, Slots};
use crate::core::window::Sphere;
use crate::cull::Culler;
use crate::gpu::journal::Journal;
use crate::gpu::scatter::Scatter;
use crate::gpu::table::Table;

/// A light with no range ends where it gives a white surface this much, after exposure.
const FAINTEST: f32 = 1.0 / 1024.0;
/// Keeps one over the square of a range finite.
const LEAST_RANGE: f32 = 1e-9;
/// A spot's sphere holds a cone that is wider by this many radians, which covers the shader's rounding.
const ANGLE_MARGIN: f32 = 0.01;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Placed {
    pub(super) light: Light,
    pub(super) is_hidden: bool,
    /// Measured from where the origin began.
    position: DVec3,
    /// Against the way that it shines.
    back: Vec3,
}

/// Described in `lamps.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Lamp {
    position: Vec3,
    fade: f32,
    color: Vec3,
    is_spot: u32,
    cone: Vec4,
}

impl Placed {
    pub(super) fn new(light: &Light, world_from_light: Affine3A, origin: DVec3) -> Result<Self, Error> {
        light.validate()?;
        if !world_from_light.is_finite() {
            return Err(Error::NotFinite("the light's transform"));
        }
        let back = world_from_light.z_axis.as_dvec3().normalize_or(DVec3::Z).as_vec3();
        Ok(Self {
            light: *light,
            is_hidden: false,
            position: world_from_light.translation.as_dvec3() + origin,
            back,
        })
    }

    /// Where it shines from, if it casts shadows.
    fn source(&self, origin: DVec3) -> Option<Sphere> {
        let casts = self.light.casts_shadows && !self.is_hidden && self.light.kind != LightKind::Directional;
        casts.then(|| Sphere::new((self.position - origin).as_vec3(), self.light.bulb_radius))
    }

    /// Its row, and a sphere round all that it lights.
    fn for_gpu(&self, origin: DVec3, exposure: f32) -> (Lamp, Sphere) {
        // One that is hidden keeps its place in the order, as a lamp that reaches nothing.
        let dark = Light { range: Some(LEAST_RANGE), ..Light::new(LightKind::Point, Vec3::ZERO) };
        let light = if self.is_hidden { dark } else { self.light };
        let (position, color) = ((self.position - origin).as_vec3(), light.intensity * FRAC_1_PI);
        let from_brightness = || (color.max_element() * exposure / FAINTEST).sqrt();
        let range = light.range.unwrap_or_else(from_brightness).max(LEAST_RANGE);
        let lamp = Lamp { position, fade: range.powi(-2), color, is_spot: 0, cone: Vec4::W };
        match light.kind {
            LightKind::Directional => {
                (Lamp { position: self.back, fade: -1.0, ..lamp }, Sphere::new(Vec3::ZERO, f32::INFINITY))
            }
            LightKind::Point => (lamp, Sphere::new(position, range)),
            LightKind::Spot { inner_angle, outer_angle } => {
                let cone =
                    self.back.extend(-outer_angle.cos()) / (inner_angle.cos() - outer_angle.cos()).max(1e-3);
                let (ahead, radius) = sphere_round_cone(outer_angle + ANGLE_MARGIN);
                let center = position - self.back * (ahead * range);
                let sphere = if center.is_finite() {
                    Sphere::new(center, radius * range)
                } else {
                    Sphere::new(position, range)
                };
                (Lamp { is_spot: 1, cone, ..lamp }, sphere)
            }
        }
    }
}

/// How far along the axis the centre of the smallest sphere is, and its radius, for a cone of this half angle that
/// ends at a distance of 1 from its apex.
fn sphere_round_cone(angle: f32) -> (f32, f32) {
    if angle < FRAC_PI_4 {
        (0.5 / angle.cos(), 0.5 / angle.cos())
    } else if angle < FRAC_PI_2 {
        (angle.cos(), angle.sin())
    } else {
        (0.0, 1.0)
    }
}

/// All that the rows and the spheres depend on.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct LampsVersion {
    edits: u64,
    origin: DVec3,
    exposure: f32,
    /// That of the culler's lights, which the host can replace.
    spheres: u64,
}

pub(crate) struct Lamps {
    stored: Slots<Placed>,
    edits: u64,
    /// In the order of their slots, with no gaps.
    rows: Table<Lamp>,
    pub(crate) flushed: LampsVersion,
    /// Whether any of those casts shadows.
    any_casts: bool,
}

impl Lamps {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let rows = Table::new(device, "the table of lights, in bytes,");
        Self {
            stored: Slots::new("light"),
            edits: 0,
            rows,
            flushed: LampsVersion::default(),
            any_casts: false,
        }
    }

    pub(crate) fn count(&self) -> u32 {
        self.stored.len()
    }

    pub(crate) fn any_casts(&self) -> bool {
        self.any_casts
    }

    pub(crate) fn buffer(&self) -> &wgpu::Buffer {
        self.rows.buffer()
    }

    pub(super) fn add(&mut self, placed: Placed) -> Result<Key, Error> {
        let (needed, limit) = (u64::from(self.count()) + 1, Culler::MAX_LIGHTS as u64);
        if needed > limit {
            return Err(Error::Limit { what: "the scene, in lights,", needed, limit });
        }
        self.rows.check(needed)?;
        self.edits += 1;
        Ok(self.stored.insert(placed))
    }

    pub(super) fn set(&mut self, key: Key, placed: Placed) -> Result<(), Error> {
        let slot = self.stored.slot(key)?;
        self.edits += u64::from(std::mem::replace(&mut self.stored[slot], placed) != placed);
        Ok(())
    }

    pub(super) fn get(&self, key: Key) -> Result<Placed, Error> {
        self.stored.get(key).copied()
    }

    pub(super) fn remove(&mut self, key: Key) -> Result<(), Error> {
        self.stored.remove(self.stored.slot(key)?);
        self.edits += 1;
        Ok(())
    }

    /// Journals the rows that have changed, and gives the culler the spheres.
    pub(crate) fn flush(
        &mut self,
        device: &wgpu::Device,
        (journal, scatter): (&mut Journal, &Scatter),
        culler: &mut Culler,
        exposure: f32,
    ) -> Result<(), Error> {
        let (origin, exposure) = (culler.origin(), exposure.max(0.0));
        let wanted = LampsVersion { edits: self.edits, origin, exposure, spheres: culler.lights_revision() };
        if self.flushed == wanted {
            return Ok(());
        }
        let mut spheres = Vec::with_capacity(self.count() as usize);
        for (index, (_, placed)) in (0..).zip(self.stored.iter()) {
            let (lamp, sphere) = placed.for_gpu(origin, exposure);
            self.rows.set(index, lamp);
            spheres.push(sphere);
        }
        culler.set_lights(&spheres)?;
        let sources = self.stored.iter().map(|(_, placed)| placed.source(origin));
        self.any_casts = self.stored.iter().any(|(_, placed)| placed.source(origin).is_some());
        if self.any_casts {
            culler.set_light_sources(&sources.collect::<Vec<_>>())?;
        }
        self.rows.flush(device, journal, scatter, self.count())?;
        self.flushed = LampsVersion { spheres: culler.lights_revision(), ..wanted };
        Ok(())
    }
}

#[test]
fn rows_and_choices_are_as_the_shader_declares_them() {
    use super::lighting::LampChoice;
    use crate::gpu::shader::Shader;
    use crate::gpu::shader::tests::{assert_layout, constant};
    const SURFACE: Shader = Shader::at("render/surface.wgsl");

    assert_layout!(SURFACE, "Lamp", Lamp, position fade color is_spot cone);
    let choices = ["LAMPS_OF_TILE", "LAMPS_KEPT"].map(|name| constant(&SURFACE, name));
    assert_eq!(choices, [LampChoice::OfTile as u32, LampChoice::Kept as u32]);
}
