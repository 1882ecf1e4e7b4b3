//! One camera's frame, from top to bottom.
//!
//! It runs after Bevy has written the camera's *work items*, one for each mesh in each phase, and before Bevy's GPU preprocessing
//! turns those into draws.

mod cascades;
pub(super) mod depth;
pub(super) mod filter;
mod payoff;
mod tally;

use bevy::prelude::*;
use bevy::render::renderer::{CurrentView, RenderContext};
use occlux::{
    Clusters, Culler, Error, Instance, InstanceId, Mode, Phase, ProxyMesh, Shape, Topology, View, glam, wgpu,
};

use self::cascades::{CascadeViews, Lights};
use self::depth::{DepthPass, DepthTexture};
use self::filter::{Filter, Job, WorkLists};
use self::payoff::{Decision, Payoff, Situation};
use self::tally::{Tallies, Tally};
use super::Occlusion;
use super::cameras::{CASTER_LAYER, Camera};
use super::scene::Scene;
use super::scene::meshes::Sides;
use crate::{OccluxCounters, OccluxMode};

/// What a camera keeps from one frame to the next.
pub(super) struct Frames {
    view: View,
    depth: DepthTexture,
    cascades: CascadeViews,
    payoff: Payoff,
    tallies: Tallies,
    /// The view's first frame since it was last not culled. `None` while it is not.
    culled_since: Option<u64>,
    /// The latest tally of a frame since then.
    latest: Option<Tally>,
}

impl Frames {
    pub(super) fn new(culler: &Culler, layer: u32) -> Self {
        let mut view = View::new(culler, Mode::Hybrid);
        view.set_layers(layer);
        view.take_answers_only(true);
        // Bevy draws a mesh whole or not at all, so the culler's own idea of what pays does not apply.
        view.settings_mut().always_cull = true;
        let (depth, cascades, payoff, tallies) = default();
        Self { view, depth, cascades, payoff, tallies, culled_since: None, latest: None }
    }

    /// Takes in the results that have come back.
    pub(super) fn poll(&mut self) {
        self.view.poll();
        while let Some((frame, tally)) = self.tallies.receive() {
            if self.culled_since.is_some_and(|first| frame >= first) {
                let own_triangles = self.view.counters().map_or(0, |counters| counters.triangles);
                self.payoff.learn(tally.saving(), own_triangles);
                self.latest = Some(tally);
            }
        }
    }

    pub(super) fn add_to(&self, counters: &mut OccluxCounters) {
        let Some(Tally { main, shadows, .. }) = self.latest else { return };
        counters.cameras += 1;
        counters.meshes_drawn += main.meshes_drawn;
        counters.meshes_hidden += main.meshes_hidden;
        counters.triangles_drawn += u64::from(main.triangles_drawn);
        counters.triangles_hidden += u64::from(main.triangles_hidden);
        counters.shadow_triangles_hidden += u64::from(shadows.triangles_hidden);
    }

    pub(super) fn has_hidden(&self, culler: &Culler, instance: InstanceId) -> bool {
        matches!(
            (self.view.visibility(culler, instance), self.culled_since),
            (occlux::Visibility::Hidden { frame }, Some(first)) if frame >= first
        )
    }

    fn stop(&mut self) {
        (self.culled_since, self.latest) = (None, None);
    }
}

pub(super) fn cull(
    mut occlusion: ResMut<Occlusion>,
    current: Res<CurrentView>,
    (lists, lights): (WorkLists, Lights),
    mut context: RenderContext,
) {
    let Occlusion { scene, cameras, depth, filter } = &mut *occlusion;
    let Some(camera) = cameras.all.iter_mut().find(|camera| camera.entity == current.0) else { return };
    let load = scene.entities.load(camera.layer);
    // A cascade is culled by the camera's depth, behind which nothing must be shaded.
    let cascades = if load.showing_through == 0 { &camera.cascades[..] } else { &[] };
    let cascades = lights.cullable(cascades, scene.entities.caster_bounds);
    let casters = if cascades.is_empty() { default() } else { scene.entities.load(CASTER_LAYER) };
    let is_rehearsal = camera.frames.view.next_frame() == 0 && load.meshes > 0;
    let situation = Situation {
        samples: u64::from(camera.lens.viewport.width * camera.lens.viewport.height)
            * u64::from(camera.lens.samples),
        cascades: cascades.len() as u64,
        queued: payoff::cost(
            (load.triangles + casters.triangles) as u64,
            (load.meshes + casters.meshes) as u64,
        ),
        always_cull: camera.settings.always_cull || is_rehearsal,
    };
    if load.erasing_depth > 0 || camera.frames.payoff.decide(situation) == Decision::Rest {
        return camera.frames.stop();
    }

    let device = context.render_device().wgpu_device().clone();
    let mut frame =
        Frame { device: &device, encoder: context.command_encoder(), scene, filter, lists: &lists };
    let recorded = if is_rehearsal {
        frame.rehearse(camera, depth, &cascades)
    } else {
        frame.record(camera, depth, &cascades)
    };
    if let Err(error) = recorded {
        warn_once!("Occlux leaves a camera to Bevy: {error}");
        camera.frames.stop();
    }
}

struct Frame<'a, 'w> {
    device: &'a wgpu::Device,
    encoder: &'a mut wgpu::CommandEncoder,
    scene: &'a mut Scene,
    filter: &'a Filter,
    lists: &'a WorkLists<'w>,
}

impl Frame<'_, '_> {
    /// A camera's first frame is culled whether that pays or not, with a stand-in for the occluders that are still being built.
    /// So every pipeline is compiled while Bevy compiles its own, and not when the camera first turns toward a crowd.
    fn rehearse(
        &mut self,
        camera: &mut Camera,
        depth: &mut DepthPass,
        cascades: &[cascades::Cullable],
    ) -> Result<(), Error> {
        let shape = self.scene.culler.add_shape(&stand_in()?)?;
        let instance = self.scene.culler.add_instance(Instance::new(shape, glam::Affine3A::IDENTITY))?;
        self.scene.culler.set_layers(instance, 0)?;
        let recorded = self.record(camera, depth, cascades);
        self.scene.culler.remove_instance(instance)?;
        self.scene.culler.remove_shape(shape)?;
        recorded
    }

    fn record(
        &mut self,
        camera: &mut Camera,
        depth: &mut DepthPass,
        cascades: &[cascades::Cullable],
    ) -> Result<(), Error> {
        let Self { device, encoder, scene, filter, lists } = self;
        let Camera { frames, lens, layer, .. } = camera;
        let (view, culler) = (&mut frames.view, &mut scene.culler);
        let number = view.next_frame();
        frames.culled_since.get_or_insert(number);
        let is_hybrid = camera.settings.mode == OccluxMode::Hybrid;
        view.settings_mut().mode = if is_hybrid { Mode::Hybrid } else { Mode::Proxy };

        let (target, attachment) = frames.depth.fit(device, lens);
        culler.cull(encoder, view, &lens.camera, &target)?;
        if is_hybrid {
            let buffers = [culler.instance_buffer(), scene.meshes.positions()];
            depth.draw(encoder, attachment, lens, buffers, culler.draws(view, Phase::First)?);
        }
        culler.confirm(encoder, view)?;
        let seen = culler.visible_bits(view)?;
        let mut jobs =
            vec![Job { view: camera.view, layer: *layer, clip_from_world: lens.clip_from_world, bits: seen }];
        jobs.extend(frames.cascades.cull(device, encoder, culler, view, cascades)?);

        let slots = scene.entities.slots();
        frames
            .tallies
            .count(device, encoder, number, |encoder, tally| filter.run(encoder, &jobs, lists, slots, tally));
        Ok(())
    }
}

/// A triangle of each kind of occluder.
fn stand_in() -> Result<Shape, Error> {
    let (positions, indices) = (glam::Vec3::AXES, [0, 1, 2]);
    let clusters = Clusters::new(&positions, &indices, Topology::Triangles)?;
    let drawn = [Sides::Front, Sides::Both].map(|sides| Shape::streamed(clusters.clone(), sides.draw(0)));
    let proxy = |is_two_sided| ProxyMesh::new(positions.into(), indices.into(), is_two_sided);
    Ok(Shape::from_parts(drawn).with_proxy(proxy(false)?).with_proxy(proxy(true)?))
}
