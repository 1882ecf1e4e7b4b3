//! Up to hundreds of lights of every kind and size, which move, come and go.

use fastrand::Rng;
use occlux::glam::{Affine3A, Quat, Vec3};
use occlux::{Error, Light, LightId, LightKind, Renderer, Shading};

use super::{REACH, below, between, within};

pub struct Lamps {
    metre: f32,
    all: Vec<(LightId, Light)>,
}

impl Lamps {
    /// Chooses the scene's shading too. A flat scene has no lamps.
    pub fn new(renderer: &mut Renderer, metre: f32, random: &mut Rng) -> Result<Self, Error> {
        let is_lit = random.u32(..3) == 0;
        renderer.lighting_mut().shading = if is_lit { Shading::Lit } else { Shading::Flat };
        let mut lamps = Self { metre, all: Vec::new() };
        let count = if is_lit { [0, 3, 40, 200, 400][below(random, 5)] } else { 0 };
        (0..count).try_for_each(|_| lamps.add(renderer, Affine3A::IDENTITY, random))?;
        Ok(lamps)
    }

    pub fn count(&self) -> u32 {
        self.all.len() as u32
    }

    fn add(&mut self, renderer: &mut Renderer, place: Affine3A, random: &mut Rng) -> Result<(), Error> {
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
        self.all.push((renderer.add_light(&light, place)?, light));
        Ok(())
    }

    /// Replaces one, and puts them all somewhere else.
    pub fn stir(
        &mut self,
        renderer: &mut Renderer,
        world_from_scene: Affine3A,
        random: &mut Rng,
    ) -> Result<(), Error> {
        if !self.all.is_empty() {
            renderer.remove_light(self.all.swap_remove(below(random, self.all.len())).0)?;
            self.add(renderer, world_from_scene, random)?;
        }
        self.all.iter().try_for_each(|(id, light)| {
            let turn = Quat::from_scaled_axis(within(random, Vec3::splat(3.0)));
            let place = Affine3A::from_rotation_translation(turn, within(random, REACH));
            renderer.set_light(*id, light, world_from_scene * place)
        })
    }

    pub fn remove(self, renderer: &mut Renderer) -> Result<(), Error> {
        self.all.into_iter().try_for_each(|(id, _)| renderer.remove_light(id))
    }
}
