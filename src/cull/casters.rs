//! Culls a light's view by what a camera's view sees.

use wgpu::CommandEncoder;

use super::Culler;
use super::bindings::Binding;
use super::kernel::StepRecorder;
use super::target::DepthTarget;
use super::uniforms::StepId;
use super::view::{Stage, View};
use super::visibility::receivers::{Light, Receivers};
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::gpu::compute::Compute;

impl Culler {
    /// As [`Self::cull`], for a shadow map of the host's own. It also leaves out the casters whose shadows fall on nothing
    /// that `receivers` can see. That is a camera's view, whose frame has been confirmed if it has a second phase.
    ///
    /// Any point in front of that view's depth counts as seen, so blended surfaces, particles and fog get their shadows.
    /// `margin` is how far from a point, in the world, the host's shader may read the map: its filter's radius and its
    /// normal offset together. The map is right only for this frame of that camera. In `off` and `frustum` this does just
    /// what `cull` does.
    ///
    /// # Errors
    /// As for `cull`, or if `receivers` is not ready or the margin is negative or not finite.
    #[doc(alias("cascades", "shadow caster culling"))]
    pub fn cull_casters(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        (light, target): (&Camera, &DepthTarget<'_>),
        receivers: &View,
        margin: f32,
    ) -> Result<(), Error> {
        if !(0.0..f32::INFINITY).contains(&margin) {
            return Err(Error::Invalid(format!("the margin is {margin}, and must be 0 or more")));
        }
        let seen = self.current(receivers)?;
        if seen.plan.method.has_second_phase() && seen.stage == Stage::Culled {
            return Err(Error::Order("a view has no receivers before it is confirmed"));
        }
        let has_real_depth = seen.plan.second.is_some() && seen.stage != Stage::Culled;
        // What is drawn with no depth test shows behind the depth too.
        let has_pyramid =
            (has_real_depth || seen.plan.proxies.is_some()) && self.scene.totals.never_culled == 0;
        let camera = seen.info.camera;

        // The columns of an oblique light do not have ends that are parallel, which the search needs.
        let (plan, info) = self.begin(encoder, view, light, target, !light.is_oblique())?;
        if plan.first.tests_receivers {
            let uniform = Light::new(light, &view.uniforms.frame, &camera, margin, has_pyramid);
            let own = view.receivers.get_or_insert_with(|| Receivers::new(&self.device).into());
            self.staging.write(&self.device, encoder, &own.uniform, &[uniform]);
            let others = [(Binding::Light, &*own.uniform), (Binding::Receivers, &*view.buffers.pyramid)];
            own.bind_groups.update(&self.scene, &receivers.buffers, &others);
            let mut recorder = StepRecorder {
                id: StepId::First,
                plan: plan.first,
                frame: &receivers.uniforms.frame,
                step: receivers.uniforms.step(StepId::First),
                pass: Compute::begin(encoder, "find receivers", None),
                dispatch: &receivers.buffers.dispatch,
                device: &self.device,
                bind_groups: &mut own.bind_groups,
                depth: view.depths.bound(&self.depth_reader, None),
            };
            self.receivers.find(&mut recorder, &uniform);
            view.dispatches += recorder.pass.dispatches;
        }
        self.first_phase(encoder, view, plan, info);
        Ok(())
    }
}
