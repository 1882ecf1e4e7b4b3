//! A wandering camera with a random lens and canvas, and the views that must agree on what it sees.

use std::collections::BTreeSet;

use fastrand::Rng;
use occlux::glam::camera::rh::{proj::directx as lens, view::look_to_mat4};
use occlux::glam::{Mat4, Vec3, Vec4, vec3};
use occlux::headless::{Canvas, Capture, Gpu, Picture};
use occlux::wgpu::CommandEncoder;
use occlux::{Camera, DepthOrder, Error, InstanceId, Mode, Reason, RenderView, Renderer, Settings, Viewport};

use super::style::{RigStyle, TargetKind};
use super::world::{Geometry, World};
use super::{REACH, Tally, between, within};
use crate::cli::args::most_samples;

/// A still camera draws what it will go on drawing by this frame.
const SETTLING_FRAMES: u32 = 3;

pub struct Rig {
    target: TargetKind,
    canvas: Canvas,
    viewport: Viewport,
    orthographic: bool,
    /// The tangent of half the field of view, and how far the view is off centre.
    zoom: f32,
    shift: f32,
    mirrored: bool,
    eye: Vec3,
    forward: Vec3,
    reference: RenderView,
    views: [RenderView; 3],
    /// How far the near plane is tilted, across and up.
    tilt: [f32; 2],
    /// In the scene's own space.
    clip_planes: Vec<Vec4>,
    /// A view that is left to settle at each pose, and for how many frames the first view has drawn far more.
    settled: Option<(RenderView, u32)>,
}

/// The reference's picture, each view's with its settings and frame, and what they were taken of.
pub struct Shot {
    reference: Capture,
    views: Vec<(Capture, Settings, u64)>,
    viewport: Viewport,
    /// The error that generated levels of detail may have, in pixels.
    detail: f32,
    lamps: u32,
    camera: Camera,
    geometry: Geometry,
    blended: Vec<u32>,
}

/// The part of a picture that the view is for. With multisampling, lavapipe lets lines stray half a
/// pixel past the scissor, where no wall is drawn to hide them.
fn crop(mut picture: Picture, Viewport { x, y, width, height }: Viewport) -> Picture {
    let (stride, each) = (picture.width as usize, picture.samples.len() / picture.color.len());
    let rows = (y..y + height).map(|row| row as usize * stride + x as usize);
    let pixels = rows.flat_map(|start| start..start + width as usize);
    picture.color = pixels.clone().map(|pixel| picture.color[pixel]).collect();
    picture.samples = pixels.flat_map(|pixel| &picture.samples[pixel * each..][..each]).copied().collect();
    (picture.width, picture.height) = (width, height);
    picture
}

fn canvas(
    gpu: &Gpu,
    (format, samples, _): TargetKind,
    random: &mut Rng,
) -> Result<(Canvas, Viewport), Error> {
    let longest = [4, 70, 70, 140, 140, 270][random.u32(..6) as usize];
    let (width, height) = (random.u32(longest / 4..=longest), random.u32(longest / 4..=longest).min(150));
    let [x, y, right] = if random.u32(..4) == 0 { [(); 3].map(|()| random.u32(..9)) } else { [0; 3] };
    Ok((Canvas::with(gpu, x + width + right, y + height, format, samples)?, Viewport { x, y, width, height }))
}

fn settings(world: &World, random: &mut Rng) -> Settings {
    let proxy = if world.occluders_fit { Mode::Proxy } else { Mode::Hybrid };
    let mut settings = Settings::from(
        [Mode::Frustum, proxy, proxy, Mode::Hybrid, Mode::Hybrid, Mode::Hybrid][random.u32(..6) as usize],
    );
    (settings.portals, settings.baked, settings.always_cull) =
        (random.u32(..3) == 0, random.u32(..3) == 0, random.bool());
    if random.u32(..8) == 0 {
        settings.policy.draw_occluders = random.bool();
        settings.policy.draw_above_radius = random.bool().then_some(world.metre);
        settings.policy.draw_below_triangles = random.u32(..14);
    }
    settings
}

impl Rig {
    pub fn new(
        gpu: &Gpu,
        renderer: &Renderer,
        world: &World,
        style: RigStyle,
        watches_waste: bool,
        random: &mut Rng,
    ) -> Result<Self, Error> {
        let (format, samples, order) = style.target;
        let target = (format, samples.min(most_samples(gpu)), order);
        let (canvas, viewport) = canvas(gpu, target, random)?;
        let mut rig = Self {
            target,
            canvas,
            viewport,
            orthographic: random.u32(..5) == 0,
            zoom: between(random, 0.2, 1.2),
            shift: if random.u32(..4) == 0 { between(random, -0.8, 0.8) } else { 0.0 },
            mirrored: style.is_mirrored,
            eye: Vec3::ZERO,
            forward: Vec3::NEG_Z,
            reference: RenderView::new(renderer, Mode::Off),
            views: [(); 3].map(|()| RenderView::new(renderer, settings(world, random))),
            tilt: if random.u32(..6) == 0 { [(); 2].map(|()| between(random, -0.3, 0.3)) } else { [0.0; 2] },
            clip_planes: Vec::new(),
            settled: None,
        };
        if watches_waste {
            let mut settings = Settings::from(Mode::Hybrid);
            settings.always_cull = true;
            (*rig.views[0].settings_mut(), rig.settled) =
                (settings, Some((RenderView::new(renderer, settings), 0)));
        }
        Ok(rig)
    }

    /// Now and then changes what all the views show.
    fn restyle(&mut self, world: &World, random: &mut Rng) -> Result<(), Error> {
        let change = random.u32(..60);
        if change < 3 {
            let plane =
                |_| within(random, Vec3::ONE).normalize_or(Vec3::Y).extend(between(random, -2.0, 8.0));
            self.clip_planes = (0..[0, 0, 2][change as usize]).map(plane).collect();
        }
        let to_world = Mat4::from(world.world_from_scene).as_dmat4().inverse().transpose();
        let planes: Vec<_> =
            self.clip_planes.iter().map(|plane| (to_world * plane.as_dvec4()).as_vec4()).collect();
        let (layers, bias, detail) =
            (random.u32(1..8), between(random, 0.3, 3.0), between(random, -2.0, 4.0).exp2());
        for view in self
            .views
            .iter_mut()
            .chain([&mut self.reference])
            .chain(self.settled.as_mut().map(|(view, _)| view))
        {
            view.set_clip_planes(&planes)?;
            match change {
                3 => view.set_layers(layers),
                4..7 => view.set_layers(u32::MAX),
                7 => view.set_lod_bias(bias)?,
                8..10 => view.set_detail(detail)?,
                10..13 => view.set_detail(0.0)?,
                13 => view.set_shadow_layers(Some(layers)),
                14..16 => view.set_shadow_layers(None),
                _ => {}
            }
        }
        Ok(())
    }

    fn camera(&mut self, world: &World, random: &mut Rng) -> Result<Camera, Error> {
        match random.u32(..10) {
            0 => {
                let reach = if random.bool() { REACH } else { vec3(2.6, 1.6, 8.0) };
                self.eye = within(random, reach);
                self.forward = within(random, vec3(1.0, 0.4, 1.0)).normalize_or(Vec3::X);
            }
            1 => self.forward = Vec3::AXES[random.u32(..3) as usize] * if random.bool() { 1.0 } else { -1.0 },
            2 => {}
            _ => {
                self.eye += self.forward * 0.15 + within(random, Vec3::splat(0.05));
                self.forward = (self.forward + within(random, Vec3::splat(0.1))).normalize();
            }
        }
        let (eye, forward) = (
            world.world_from_scene.transform_point3(self.eye),
            world.world_from_scene.transform_vector3(self.forward),
        );
        let up = if self.forward.y.abs() > 0.99 { Vec3::Z } else { Vec3::Y };

        let (near, far, aspect) =
            (0.1 * world.metre, 60.0 * world.metre, self.viewport.width as f32 / self.viewport.height as f32);
        let half = self.zoom * if self.orthographic { 6.0 * world.metre } else { near };
        let [left, right] = [-1.0, 1.0].map(|side| (side + self.shift) * half * aspect.min(3.0));
        let project = if self.orthographic { lens::orthographic } else { lens::frustum };
        let (order, flip) = (self.target.2, vec3(if self.mirrored { -1.0 } else { 1.0 }, 1.0, 1.0));
        let reverse = if order == DepthOrder::Reversed {
            Mat4::from_translation(Vec3::Z) * Mat4::from_scale(vec3(1.0, 1.0, -1.0))
        } else {
            Mat4::IDENTITY
        };
        let jitter = Mat4::from_translation(within(
            random,
            vec3(1.0 / self.viewport.width as f32, 1.0 / self.viewport.height as f32, 0.0),
        ));
        // Tilting depth by the position on screen makes the near plane oblique, as a reflection's is.
        let mut tilt = Mat4::IDENTITY;
        [tilt.x_axis.z, tilt.y_axis.z] = self.tilt;
        if self.tilt != [0.0; 2] {
            (tilt.z_axis.z, tilt.w_axis.z) = if self.orthographic { (1.0, 0.0) } else { (40.0, -38.6) };
        }
        let clip_from_view =
            jitter * Mat4::from_scale(flip) * reverse * tilt * project(left, right, -half, half, near, far);
        Camera::new(look_to_mat4(eye, forward.normalize(), up), clip_from_view, order)
    }

    /// Records a frame of the reference and of each view.
    pub fn shoot(
        &mut self,
        gpu: &Gpu,
        renderer: &mut Renderer,
        encoder: &mut CommandEncoder,
        world: &World,
        random: &mut Rng,
    ) -> Result<Shot, Error> {
        if random.u32(..12) == 0 {
            (self.canvas, self.viewport) = canvas(gpu, self.target, random)?;
        }
        self.restyle(world, random)?;
        let camera = self.camera(world, random)?;
        let target = self.canvas.target_with_ids().with_viewport(self.viewport);
        let geometry = world.geometry(renderer)?;
        let mut shoot = |view: &mut RenderView| {
            renderer.render(encoder, view, &camera, &target).map(|()| self.canvas.capture(encoder))
        };
        let mut views = Vec::new();
        for (index, view) in self.views.iter_mut().enumerate() {
            if random.u32(..8) == 0 && (index > 0 || self.settled.is_none()) {
                *view.settings_mut() = settings(world, random);
                // The spill of casters is slow, so it comes less often.
                let odds = if view.has_shadows() { 12 } else { 3 };
                let overflows = random.u32(..odds) == 0 && !world.lamps.do_many_cast();
                let [clusters, triangles] =
                    [200, 3000].map(|most| if overflows { random.u32(..most) } else { u32::MAX });
                view.limit_stream(clusters, triangles);
                view.set_depth_first([None, Some(true), Some(false)][random.u32(..3) as usize]);
            }
            let (settings, frame) = (*view.settings(), view.next_frame());
            views.push((shoot(view)?, settings, frame));
        }
        let detail = self.reference.detail();
        let shot = Shot {
            reference: shoot(&mut self.reference)?,
            views,
            detail,
            lamps: world.lamps.count(),
            viewport: self.viewport,
            camera,
            geometry,
            blended: world.blended(),
        };
        if let Some((view, _)) = &mut self.settled {
            (0..SETTLING_FRAMES).try_for_each(|_| renderer.render(encoder, view, &camera, &target))?;
        }
        if random.u32(..16) == 0 {
            let Viewport { x, y, width, height } = self.viewport;
            renderer.pick(
                encoder,
                &mut self.views[1],
                [x + random.u32(..width), y + random.u32(..height)],
            )?;
        }
        Ok(shot)
    }

    /// Compares a submitted shot's pictures, and its answers with what shows.
    pub async fn judge(
        &mut self,
        renderer: &Renderer,
        shot: Shot,
        tally: &mut Tally,
        report: impl Fn(String),
    ) -> Result<(), Error> {
        let (reference, culler) = (crop(shot.reference.picture().await?, shot.viewport), renderer.culler());
        let runs = reference.samples.chunk_by(|a, b| a.instance() == b.instance());
        let shown: BTreeSet<_> =
            runs.filter_map(|run| culler.instance_then(run[0].instance()?, culler.revision())).collect();
        let (pixels, seen_by) = (shot.detail, (&shot.camera, [reference.width, reference.height]));
        let geometry = |index| {
            let found = shot.geometry.get(&index).into_iter();
            found.flat_map(move |(levels, sway, transform)| {
                levels.iter().map(move |(mesh, detail)| {
                    let mut mesh = sway.applied_to(mesh);
                    if let Some(detail) = detail {
                        mesh.to_mut().indices = detail.indices_within(pixels, seen_by, *transform);
                    }
                    (mesh, *transform)
                })
            })
        };
        let differences = |picture: &Picture| {
            let (pictures, blended) =
                ([picture, &reference], shot.blended.iter().copied().flat_map(geometry));
            let found =
                picture.compare(&reference).excuse_strays(pictures, &shot.camera, self.target.0, geometry);
            found.excuse_blended_strays(pictures, &shot.camera, self.target.0, blended)
        };
        // What shows only as a stray is rightly reported hidden, even by a frame that happened to draw it.
        let shows_rightly = |id: InstanceId| {
            let mut without = reference.clone();
            let samples = without.samples.iter_mut().filter(|sample| sample.instance() == Some(id.index()));
            samples.for_each(|sample| sample.depth = f32::NAN);
            differences(&without).wrong > 0
        };
        for (view, (capture, settings, frame)) in self.views.iter_mut().zip(shot.views) {
            let difference = differences(&crop(capture.picture().await?, shot.viewport));
            let (wrong, ties) = (difference.wrong, difference.ties);
            view.poll();
            // Asking for visibility would keep the view from ever backing off, which asking for reasons does not.
            let has_answers = view.counters().is_some_and(|counters| counters.frame == frame);
            let was_culled = |id| {
                // That the host hides an instance now says nothing of that frame.
                let reason = view.reason(culler, id);
                has_answers && reason.is_culled() && reason != Reason::HiddenByHost
            };
            let lost = shown.iter().filter(|&&id| was_culled(id) && shows_rightly(id)).count() as u64;
            if wrong + ties + lost > 0 {
                let (lens, size) = (
                    if self.orthographic { "orthographic" } else { "perspective" },
                    (reference.width, reference.height),
                );
                report(format!(
                    "{settings} has {wrong} wrong pixels, {ties} ties and {lost} wrong answers ({lens}, {size:?}, {:?})",
                    self.target
                ));
            }
            tally.spills += u64::from(view.counters().is_some_and(|counters| counters.spilled));
            tally.frames += 1;
            if let Some(shadows) = view.shadow_counters().filter(|shadows| shadows.frame == frame) {
                tally.shadows.add(shadows);
            }
            let kept_lamps =
                view.counters().filter(|_| has_answers).map_or(shot.lamps, |counters| counters.lights);
            tally.culled_lamps += u64::from(shot.lamps - kept_lamps);
            tally.simplified += u64::from(shot.detail > 0.0);
            tally.deformed += u64::from(view.deformed_vertices());
            tally.wrong_pixels += wrong;
            tally.tie_pixels += ties;
            tally.stray_pixels += difference.strays;
            tally.wrong_answers += lost;
            tally.occluded += view.counters().map_or(0, |counters| u64::from(counters.occluded));
        }
        if let Some((settled, run)) = &mut self.settled {
            settled.poll();
            let both = self.views[0].counters().zip(settled.counters());
            if let Some((own, least)) =
                both.filter(|(own, least)| tally.waste.add(run, own.drawn, least.drawn))
            {
                report(format!(
                    "hybrid keeps drawing too much: {} instances where {} would do",
                    own.drawn, least.drawn
                ));
            }
        }
        Ok(())
    }
}
