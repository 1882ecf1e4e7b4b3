//! Binds a bake to a staged model, unless the scene has changed in a way that the bake cannot allow for.

use std::sync::Arc;

use glam::Vec3;

use super::fingerprint::{self, Fit};
use super::stage::{Appearance, Staged};
use super::{Model, Placement};
use crate::core::cells::Bake;
use crate::core::error::Error;
use crate::render::Renderer;

impl Staged {
    /// Starts using a bake of the same model. The model may since have been moved as a whole, but not turned.
    ///
    /// # Errors
    /// If [`bake::verify`](crate::bake::verify) refuses the bake for this model. Also if the renderer no longer
    /// shows the model: one of its still instances has been removed, hidden, moved apart from the rest, or
    /// given another mesh or another kind of material. The error names the node.
    pub fn set_bake(&self, model: &Model, renderer: &mut Renderer, bake: Arc<Bake>) -> Result<(), Error> {
        let fit = fingerprint::fit(&bake, model).map_err(|error| Error::Invalid(error.to_string()))?;
        if fit == Fit::Rounded {
            log::warn!(
                "the bake was made from rounded coordinates, so it hides nothing: see `bake::renewal`"
            );
        }
        let is_still = |placed: &Placement| {
            !placed.moves && model.primitives.get(placed.primitive).is_some_and(|it| !it.deforms)
        };
        let (culler, pairs) = (renderer.culler(), model.placements.iter().zip(&self.instances));
        let mut offset = None;
        for ((placed, &id), staged) in
            pairs.clone().zip(&self.appearances).filter(|((it, _), _)| is_still(it))
        {
            let refuse = |change| {
                Err(Error::Invalid(format!("node {} {change}, so the bake may hide too much", placed.node)))
            };
            let Ok(now) = culler.transform(id) else { return refuse("has been removed") };
            if culler.is_hidden(id)? {
                return refuse("is hidden");
            }
            // A host that changes an instance, and its placement to match, may bake the model again.
            let shown = Appearance::of(model, placed, renderer, id)?;
            if (shown.in_renderer != staged.in_renderer) != (shown.in_model != staged.in_model) {
                return refuse("has another mesh or another kind of material than the model gives it");
            }
            let then = placed.transform;
            let step = now.translation - then.translation;
            // Each step is rounded to the size of the coordinates that it came from.
            let rounding = (now.translation.abs() + then.translation.abs()) * 4.0 * f32::EPSILON;
            let (first, first_rounding) = *offset.get_or_insert((step, rounding));
            if now.matrix3 != then.matrix3 || (step - first).abs().cmpgt(rounding + first_rounding).any() {
                return refuse("has moved apart from the rest");
            }
        }
        let baked = pairs.map(|(placed, &id)| (fit == Fit::Exact && is_still(placed)).then_some(id));
        renderer.culler_mut().set_bake_at(bake, baked, offset.map_or(Vec3::ZERO, |(step, _)| step.into()))
    }
}
