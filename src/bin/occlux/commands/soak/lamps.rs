//! Up to hundreds of lights of every kind and size, which move, come and go, and a sun that moves. Any may cast shadows.

use fastrand::Rng;
use occlux::glam::{Affine3A, Quat, Vec3};
use occlux::{Error, Light, LightId, LightKind, Renderer, Shading};

use super::style::LightStyle;
use super::{REACH, below, between, within};

pub struct Lamps {
    metre: f32,
    /// The share of the lamps that cast shadows.
    casting: f32,
    all: Vec<(LightId, Light)>,
}

impl Lamps {
    /// Sets the scene's shading and shadows too.
    pub fn new(
        renderer: &mut Renderer,
        style: LightStyle,
        world_from_scene: Affine3A,
        metre: f32,
        random: &mut Rng,
    ) -> Result<Self, Error> {
        renderer.lighting_mut().shading = if style.is_lit { Shading::Lit } else { Shading::Flat };
        renderer.lighting_mut().shadow_distance =
            style.has_shadows.then(|| between(random, 3.0, 60.0) * metre);
        let count = if style.has_lamps { [3, 40, 200, 400][below(random, 4)] } else { 0 };
        let casting = if style.lamps_cast { [2.0, 2.0, 6.0, 6.0, 20.0, 60.0][below(random, 6)] } else { 0.0 };
        let mut lamps = Self { metre, casting: casting / count.max(1) as f32, all: Vec::new() };
        (0..count).try_for_each(|_| lamps.add(renderer, world_from_scene, random))?;
        Ok(lamps)
    }

    pub fn count(&self) -> u32 {
        self.all.len() as u32
    }

    /// Whether so many cast that frames are slow, and would be too slow with their casters untested.
    pub fn do_many_cast(&self) -> bool {
        self.casting * self.all.len() as f32 > 3.0
    }

    fn add(
        &mut self,
        renderer: &mut Renderer,
        world_from_scene: Affine3A,
        random: &mut Rng,
    ) -> Result<(), Error> {
        let (reach, outer_angle) =
            (between(random, 0.2, 2.2).powi(2) * self.metre, between(random, 0.0, 2.0));
        let color = within(random, Vec3::ONE).abs();
        let mut light = match random.u32(..200) {
            0 => Light::new(LightKind::Directional, color * 0.2),
            1..60 => Light::new(
                LightKind::Spot { inner_angle: outer_angle * random.f32(), outer_angle },
                color * reach * reach,
            ),
            _ => Light::new(LightKind::Point, color * reach * reach),
        };
        if random.u32(..10) > 0 {
            light.range = Some(reach);
        } else {
            light.intensity *= 0.02;
        }
        (light.casts_shadows, light.bulb_radius) =
            (random.f32() < self.casting, between(random, 0.0, 0.4) * self.metre);
        self.all.push((renderer.add_light(&light, world_from_scene * somewhere(random))?, light));
        Ok(())
    }

    /// Now and then replaces one or moves the sun. Most stay where they are, so that their shadows are kept.
    pub fn stir(
        &mut self,
        renderer: &mut Renderer,
        world_from_scene: Affine3A,
        random: &mut Rng,
    ) -> Result<(), Error> {
        if !self.all.is_empty() && random.u32(..3) == 0 {
            renderer.remove_light(self.all.swap_remove(below(random, self.all.len())).0)?;
            self.add(renderer, world_from_scene, random)?;
        }
        if random.u32(..10) == 0 {
            // Along an axis, walls are edge on to the sun.
            let any = within(random, Vec3::ONE);
            renderer.lighting_mut().toward_sun =
                if random.u32(..4) == 0 { Vec3::AXES[below(random, 3)] } else { any };
        }
        for (id, light) in &self.all {
            if random.u32(..8) == 0 {
                renderer.set_light(*id, light, world_from_scene * somewhere(random))?;
            }
        }
        Ok(())
    }

    pub fn remove(self, renderer: &mut Renderer) -> Result<(), Error> {
        self.all.into_iter().try_for_each(|(id, _)| renderer.remove_light(id))
    }
}

fn somewhere(random: &mut Rng) -> Affine3A {
    Affine3A::from_rotation_translation(
        Quat::from_scaled_axis(within(random, Vec3::splat(3.0))),
        within(random, REACH),
    )
}
