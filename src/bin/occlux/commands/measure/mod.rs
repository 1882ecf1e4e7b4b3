//! Times a mode along a path, and checks its pictures against the frustum's.

pub mod marks;
pub mod pace;
mod pass_times;
mod run;

use image::RgbImage;
use occlux::headless::{Canvas, Difference, Gpu, Picture, keep_only_owners};
use occlux::model::Model;
use occlux::{Camera, Counters, Error, Mode, RenderView, Settings, Target};
use web_time::{Duration, Instant};

use self::pace::{Stage, Watcher};
pub use self::run::{Run, median};
use crate::cli::output;
use crate::cli::setup::Setup;
use crate::cli::source::Source;

/// Warming up runs through the path until this much time has passed.
const WARM_UP: Duration = Duration::from_secs(2);

/// The counters of the frame that the GPU has just finished.
pub fn counters(view: &mut RenderView) -> Result<Counters, Error> {
    view.poll();
    let current = view.counters().filter(|counters| counters.frame + 1 == view.next_frame());
    current.ok_or_else(|| Error::Lost("a frame's counters did not come back".into()))
}

pub struct Bench<'a> {
    pub gpu: &'a Gpu,
    pub canvas: &'a Canvas,
    pub setup: Setup,
    pub cameras: &'a [Camera],
    pub watcher: &'a dyn Watcher,
}

/// The frame of a mode in which the most pixels differ.
#[derive(Clone)]
pub struct WorstFrame {
    pub frame: usize,
    pub pixels: u64,
    pub marked: RgbImage,
}

/// What the untimed run found.
pub struct Checked {
    /// For each mode, summed over the path.
    pub differences: Vec<Difference>,
    /// For each mode that changed the picture.
    pub worst_frames: Vec<Option<WorstFrame>>,
    /// For each frame, how many placements show in it.
    pub visible: Vec<usize>,
}

impl Bench<'_> {
    pub fn view(&self, settings: Settings) -> RenderView {
        self.setup.view(settings)
    }

    /// Tells the watcher how many of a stage's steps are done. The GPU is idle afterwards, whatever that has drawn.
    pub async fn tell(&self, stage: Stage, done: usize, all: usize) -> Result<(), Error> {
        if self.watcher.wants_pause(stage, done as f32 / all.max(1) as f32) {
            pace::pause().await;
        }
        self.gpu.idle().await
    }

    /// Times a frame from the start of its CPU work until the GPU is idle.
    async fn timed(
        &mut self,
        run: &mut Run,
        record: impl FnOnce(&mut Self, &mut occlux::wgpu::CommandEncoder) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let start = Instant::now();
        let mut encoder = self.gpu.encoder();
        record(self, &mut encoder)?;
        let commands = encoder.finish();
        run.cpu_ms.push(start.elapsed().as_secs_f64() * 1e3);
        self.gpu.queue.submit([commands]);
        self.gpu.idle().await?;
        run.frame_ms.push(start.elapsed().as_secs_f64() * 1e3);
        Ok(())
    }

    async fn frame(
        &mut self,
        view: &mut RenderView,
        camera: &Camera,
        target: &Target<'_>,
    ) -> Result<Counters, Error> {
        let mut encoder = self.gpu.encoder();
        self.setup.renderer.render(&mut encoder, view, camera, target)?;
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.idle().await?;
        counters(view)
    }

    pub async fn picture(&mut self, view: &mut RenderView, camera: &Camera) -> Result<Picture, Error> {
        self.frame(view, camera, &self.canvas.target_with_ids()).await?;
        self.canvas.picture(self.gpu.encoder()).await
    }

    /// A view with warm pipelines and buffers, whose next frame starts from nothing.
    pub async fn warm_view(&mut self, settings: Settings) -> Result<RenderView, Error> {
        let (start, target, mut spare) =
            (Instant::now(), self.canvas.target().discarding_samples(), self.view(settings));
        for (frame, camera) in self.cameras.iter().cycle().take(self.cameras.len().max(4)).enumerate() {
            self.setup.play(frame)?;
            self.frame(&mut spare, camera, &target).await?;
            if frame > 0 && start.elapsed() > WARM_UP {
                break;
            }
        }
        // Shadows that the spare has drawn along the path must not pass to the view that is timed.
        drop(spare);
        let mut view = self.view(settings);
        self.setup.play(0)?;
        // Nor must those of this frame, so nothing casts in it.
        view.set_shadow_layers(Some(0));
        self.frame(&mut view, &self.cameras[0], &target).await?;
        view.set_shadow_layers(None);
        view.declare_cut();
        Ok(view)
    }

    /// Times each mode, and times and checks `ideal` if it is given a scene of its own. They take turns
    /// frame by frame, so that a machine whose speed drifts treats all alike.
    pub async fn time(
        &mut self,
        modes: &[Settings],
        ideal: Option<&mut Self>,
    ) -> Result<(Vec<Run>, (Run, Difference)), Error> {
        let mut timed = Vec::new();
        for &settings in modes {
            self.tell(Stage::WarmingUp, timed.len(), modes.len()).await?;
            timed.push((Run::default(), self.warm_view(settings).await?));
        }
        self.tell(Stage::WarmingUp, 1, 1).await?;
        let (target, mut ideal_run) = (self.canvas.target().discarding_samples(), Default::default());
        let mut ideal = ideal.map(|bench| (bench.view(Mode::Hybrid.into()), bench));
        for (pose, camera) in self.cameras.iter().enumerate() {
            for (run, view) in &mut timed {
                // Stepping back makes every mode pay for the animation, and not only the first.
                self.setup.play(pose.saturating_sub(1))?;
                self.timed(run, |bench, encoder| {
                    bench.setup.play(pose)?;
                    bench.setup.renderer.render(encoder, view, camera, &target)
                })
                .await?;
                run.counters.push(counters(view)?);
                run.shadows.extend(view.shadow_counters());
                run.dispatches.push(view.dispatches().into());
                (run.memory, run.draw_records) =
                    (Some(view.memory()), run.draw_records.max(view.draw_records()));
            }
            if let Some((view, bench)) = &mut ideal {
                bench.setup.play(pose)?;
                bench.time_ideal(&mut ideal_run, view, camera).await?;
            }
            self.tell(Stage::Timing, pose + 1, self.cameras.len()).await?;
        }
        Ok((timed.into_iter().map(|(run, _)| run).collect(), ideal_run))
    }

    /// Its lists are made by frames that are not timed.
    async fn time_ideal(
        &mut self,
        (run, difference): &mut (Run, Difference),
        view: &mut RenderView,
        camera: &Camera,
    ) -> Result<(), Error> {
        let (whole, kept) =
            keep_only_owners(self.gpu, &mut self.setup.renderer, view, camera, self.canvas).await?;
        run.counters.push(kept);
        // Those frames have ids, and so leave this one's pipelines cold.
        let (target, mut warm_up) = (self.canvas.target().discarding_samples(), self.gpu.encoder());
        self.setup.renderer.redraw(&mut warm_up, view, camera, &target)?;
        self.gpu.queue.submit([warm_up.finish()]);
        self.gpu.idle().await?;
        let before = view.draw_records();
        self.timed(run, |bench, encoder| bench.setup.renderer.redraw(encoder, view, camera, &target)).await?;
        run.draw_records = run.draw_records.max(view.draw_records() - before);
        let mut encoder = self.gpu.encoder();
        self.setup.renderer.redraw(&mut encoder, view, camera, &self.canvas.target_with_ids())?;
        add(difference, self.canvas.picture(encoder).await?.compare(&whole));
        Ok(())
    }

    /// Times each pass in a run of its own, since timestamps slow a frame.
    pub async fn time_passes(&mut self, mut settings: Settings, run: &mut Run) -> Result<(), Error> {
        settings.timing = true;
        let (mut view, target) = (self.warm_view(settings).await?, self.canvas.target().discarding_samples());
        let first = view.next_frame();
        // A frame's timestamps come back with the next, so the last pose is drawn twice.
        let cameras: Vec<_> = self.cameras.iter().chain(self.cameras.last()).collect();
        for (frame, camera) in cameras.iter().enumerate() {
            self.setup.play(frame)?;
            self.frame(&mut view, camera, &target).await?;
            if let Some(timings) = view.timings().filter(|timings| timings.frame() >= first) {
                run.passes.add(timings.frame(), timings.passes());
            }
            self.tell(Stage::TimingPasses, frame + 1, cameras.len()).await?;
        }
        let (timed, all) = (run.passes.frames(), self.cameras.len());
        if (timed as usize) < all {
            output::note(format_args!(
                "The adapter gave timestamps for {timed} of the {all} frames of {settings}"
            ));
        }
        Ok(())
    }

    /// Compares each mode's pictures with the frustum's.
    pub async fn check(&mut self, source: &Source, modes: &[Settings]) -> Result<Checked, Error> {
        let mut checked = Checked {
            differences: vec![Difference::default(); modes.len()],
            worst_frames: vec![None; modes.len()],
            visible: Vec::new(),
        };
        let mut reference_view = self.view(Mode::Frustum.into());
        let mut views: Vec<_> = modes.iter().map(|&settings| self.view(settings)).collect();
        // Surfaces that write no id count as visible unless the real depth hides them.
        let model = &source.model;
        let see_through: Vec<_> =
            (0..model.placements.len()).filter(|&placement| is_see_through(model, placement)).collect();
        let mut probe = self.view(Mode::Hybrid.into());
        probe.settings_mut().always_cull = true;

        for (pose, camera) in self.cameras.iter().enumerate() {
            self.tell(Stage::Checking, pose, self.cameras.len()).await?;
            self.setup.play(pose)?;
            let reference = self.picture(&mut reference_view, camera).await?;
            for ((view, sum), worst) in
                views.iter_mut().zip(&mut checked.differences).zip(&mut checked.worst_frames)
            {
                if view.settings().to_string() != reference_view.settings().to_string() {
                    let picture = self.picture(view, camera).await?;
                    let (pixels, seen_by) = (view.detail(), (camera, [picture.width, picture.height]));
                    let geometry =
                        |index| self.setup.geometry(model, self.setup.placement(index)?, pixels, seen_by);
                    let (both, format) = ([&picture, &reference], self.canvas.depth().format());
                    let difference =
                        picture.compare(&reference).excuse_strays(both, camera, format, geometry);
                    add(sum, difference);
                    let pixels = difference.wrong + difference.ties;
                    if pixels > worst.as_ref().map_or(0, |worst| worst.pixels) {
                        *worst = Some(WorstFrame {
                            frame: pose,
                            pixels,
                            marked: marks::marked(&picture, &reference),
                        });
                    }
                }
            }
            if !see_through.is_empty() {
                self.frame(&mut probe, camera, &self.canvas.target().discarding_samples()).await?;
            }
            let (setup, runs) =
                (&self.setup, reference.samples.chunk_by(|a, b| a.instance() == b.instance()));
            let mut visible: Vec<_> = runs.filter_map(|run| setup.placement(run[0].instance()?)).collect();
            let shows = |placement: usize| {
                !probe.visibility(setup.renderer.culler(), setup.staged.instances[placement]).is_hidden()
            };
            visible.extend(see_through.iter().filter(|&&placement| shows(placement)));
            visible.sort_unstable();
            visible.dedup();
            checked.visible.push(visible.len());
        }
        self.tell(Stage::Checking, 1, 1).await?;
        Ok(checked)
    }
}

/// Whether a placement writes neither depth nor ids.
pub fn is_see_through(model: &Model, placement: usize) -> bool {
    let material = &model.materials[model.primitives[model.placements[placement].primitive].material];
    !material.writes_depth()
}

fn add(sum: &mut Difference, more: Difference) {
    (sum.wrong, sum.ties) = (sum.wrong + more.wrong, sum.ties + more.ties);
    sum.strays += more.strays;
}
