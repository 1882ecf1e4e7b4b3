//! Times a mode along a path, and checks its pictures against the frustum's.

mod pass_times;

use std::time::{Duration, Instant};

use occlux::headless::{Canvas, Difference, Gpu, Picture, keep_only_owners};
use occlux::model::Model;
use occlux::{Camera, Counters, Error, Mode, RenderView, Settings, ShadowCounters, Target, ViewMemory};

use self::pass_times::PassTimes;
use crate::cli::output::{self, Progress};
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

/// One mode's frames.
#[derive(Default, Clone)]
pub struct Run {
    pub frame_ms: Vec<f64>,
    pub cpu_ms: Vec<f64>,
    pub counters: Vec<Counters>,
    /// One for each frame that had shadows.
    pub shadows: Vec<ShadowCounters>,
    /// The most in one frame.
    pub draw_records: u32,
    pub dispatches: Vec<f64>,
    pub memory: Option<ViewMemory>,
    pub passes: PassTimes,
}

impl Run {
    pub fn median_ms(&self) -> f64 {
        median(&self.frame_ms)
    }

    pub fn mean_ms(&self) -> f64 {
        self.frame_ms.iter().sum::<f64>() / self.frame_ms.len() as f64
    }

    pub fn worst_ms(&self) -> f64 {
        self.frame_ms.iter().copied().fold(0.0, f64::max)
    }

    pub fn mean(&self, of: impl Fn(&Counters) -> u64) -> f64 {
        self.counters.iter().map(of).sum::<u64>() as f64 / self.counters.len() as f64
    }

    /// The mean for a frame, where one with no shadows counts as 0.
    pub fn mean_for_shadows(&self, of: impl Fn(&ShadowCounters) -> u64) -> f64 {
        self.shadows.iter().map(of).sum::<u64>() as f64 / self.counters.len() as f64
    }

    /// The mean for a frame.
    pub fn triangles(&self) -> f64 {
        self.mean(|counters| counters.triangles)
    }
}

pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get(sorted.len() / 2).copied().unwrap_or(0.0)
}

pub struct Bench<'a> {
    pub gpu: &'a Gpu,
    pub canvas: &'a Canvas,
    pub setup: Setup,
    pub cameras: &'a [Camera],
}

/// What the untimed run found.
pub struct Checked {
    /// For each mode, summed over the path.
    pub differences: Vec<Difference>,
    /// For each frame, how many placements show in it.
    pub visible: Vec<usize>,
}

impl Bench<'_> {
    pub fn view(&self, settings: Settings) -> RenderView {
        self.setup.view(settings)
    }

    /// Times a frame from the start of its CPU work until the GPU is idle.
    fn timed(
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
        self.gpu.wait()?;
        run.frame_ms.push(start.elapsed().as_secs_f64() * 1e3);
        Ok(())
    }

    fn frame(
        &mut self,
        view: &mut RenderView,
        camera: &Camera,
        target: &Target<'_>,
    ) -> Result<Counters, Error> {
        let mut encoder = self.gpu.encoder();
        self.setup.renderer.render(&mut encoder, view, camera, target)?;
        self.gpu.finish(encoder)?;
        counters(view)
    }

    pub fn picture(&mut self, view: &mut RenderView, camera: &Camera) -> Result<Picture, Error> {
        self.frame(view, camera, &self.canvas.target_with_ids())?;
        self.canvas.read(self.gpu.encoder())
    }

    /// A view with warm pipelines and buffers, whose next frame starts from nothing.
    pub fn warm_view(&mut self, settings: Settings) -> Result<RenderView, Error> {
        let (start, target, mut spare) =
            (Instant::now(), self.canvas.target().discarding_samples(), self.view(settings));
        for (frame, camera) in self.cameras.iter().cycle().take(self.cameras.len().max(4)).enumerate() {
            self.setup.play(frame)?;
            self.frame(&mut spare, camera, &target)?;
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
        self.frame(&mut view, &self.cameras[0], &target)?;
        view.set_shadow_layers(None);
        view.declare_cut();
        Ok(view)
    }

    /// Times each mode, and times and checks `ideal` if it is given a scene of its own. They take turns
    /// frame by frame, so that a machine whose speed drifts treats all alike.
    pub fn time(
        &mut self,
        modes: &[Settings],
        ideal: Option<&mut Self>,
    ) -> Result<(Vec<Run>, (Run, Difference)), Error> {
        let mut timed = Vec::new();
        for (_, &settings) in Progress::over("warming up", modes) {
            timed.push((Run::default(), self.warm_view(settings)?));
        }
        let (target, mut ideal_run) = (self.canvas.target().discarding_samples(), Default::default());
        let mut ideal = ideal.map(|bench| (bench.view(Mode::Hybrid.into()), bench));
        for (pose, camera) in Progress::over("timing", self.cameras) {
            for (run, view) in &mut timed {
                // Stepping back makes every mode pay for the animation, and not only the first.
                self.setup.play(pose.saturating_sub(1))?;
                self.timed(run, |bench, encoder| {
                    bench.setup.play(pose)?;
                    bench.setup.renderer.render(encoder, view, camera, &target)
                })?;
                run.counters.push(counters(view)?);
                run.shadows.extend(view.shadow_counters());
                run.dispatches.push(view.dispatches().into());
                (run.memory, run.draw_records) =
                    (Some(view.memory()), run.draw_records.max(view.draw_records()));
            }
            if let Some((view, bench)) = &mut ideal {
                bench.setup.play(pose)?;
                bench.time_ideal(&mut ideal_run, view, camera)?;
            }
        }
        Ok((timed.into_iter().map(|(run, _)| run).collect(), ideal_run))
    }

    /// Its lists are made by frames that are not timed.
    fn time_ideal(
        &mut self,
        (run, difference): &mut (Run, Difference),
        view: &mut RenderView,
        camera: &Camera,
    ) -> Result<(), Error> {
        let (whole, kept) = keep_only_owners(self.gpu, &mut self.setup.renderer, view, camera, self.canvas)?;
        run.counters.push(kept);
        let (target, before) = (self.canvas.target().discarding_samples(), view.draw_records());
        self.timed(run, |bench, encoder| bench.setup.renderer.redraw(encoder, view, camera, &target))?;
        run.draw_records = run.draw_records.max(view.draw_records() - before);
        let mut encoder = self.gpu.encoder();
        self.setup.renderer.redraw(&mut encoder, view, camera, &self.canvas.target_with_ids())?;
        add(difference, self.canvas.read(encoder)?.compare(&whole));
        Ok(())
    }

    /// Times each pass in a run of its own, since timestamps slow a frame.
    pub fn time_passes(&mut self, mut settings: Settings, run: &mut Run) -> Result<(), Error> {
        settings.timing = true;
        let (mut view, target) = (self.warm_view(settings)?, self.canvas.target().discarding_samples());
        let first = view.next_frame();
        // A frame's timestamps come back with the next, so the last pose is drawn twice.
        let cameras: Vec<_> = self.cameras.iter().chain(self.cameras.last()).collect();
        for (frame, camera) in Progress::over(format!("timing {settings} by pass"), &cameras) {
            self.setup.play(frame)?;
            self.frame(&mut view, camera, &target)?;
            if let Some(timings) = view.timings().filter(|timings| timings.frame() >= first) {
                run.passes.add(timings.frame(), timings.passes());
            }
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
    pub fn check(&mut self, source: &Source, modes: &[Settings]) -> Result<Checked, Error> {
        let mut checked =
            Checked { differences: vec![Difference::default(); modes.len()], visible: Vec::new() };
        let mut reference_view = self.view(Mode::Frustum.into());
        let mut views: Vec<_> = modes.iter().map(|&settings| self.view(settings)).collect();
        // Surfaces that write no id count as visible unless the real depth hides them.
        let model = &source.model;
        let see_through: Vec<_> =
            (0..model.placements.len()).filter(|&placement| is_see_through(model, placement)).collect();
        let mut probe = self.view(Mode::Hybrid.into());
        probe.settings_mut().always_cull = true;

        for (pose, camera) in Progress::over("checking pictures", self.cameras) {
            self.setup.play(pose)?;
            let reference = self.picture(&mut reference_view, camera)?;
            for (view, sum) in views.iter_mut().zip(&mut checked.differences) {
                if view.settings().to_string() != reference_view.settings().to_string() {
                    let picture = self.picture(view, camera)?;
                    let geometry = |index| self.setup.geometry(model, self.setup.placement(index)?);
                    let difference = picture.compare(&reference);
                    add(
                        sum,
                        difference.excuse_strays(
                            [&picture, &reference],
                            camera,
                            self.canvas.depth().format(),
                            geometry,
                        ),
                    );
                }
            }
            if !see_through.is_empty() {
                self.frame(&mut probe, camera, &self.canvas.target().discarding_samples())?;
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
