//! One loaded scene, and the cameras on it.

use std::sync::Arc;

use occlux::glam::{Affine3A, Vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::model::Pose;
use occlux::{Aabb, Camera, Method, RenderView, Target};
use web_time::Instant;

use super::choices::Choices;
use super::comparison::Comparison;
use super::editor::Editor;
use super::levels::Levels;
use super::meter::{Meter, Sample};
use super::notices::Notices;
use super::picked::Picked;
use super::playback::Playback;
use super::reveal::Reveal;
use super::ride::Ride;
use super::rig::Rig;
use super::screen::Resolution;
use super::system::{FileSet, Task};
use super::track::Track;
use super::tree::Tree;
use crate::cli::args::{DrawOptions, ViewArgs};
use crate::cli::failure::Failure;
use crate::cli::lens::Lens;
use crate::cli::names::{stem, unused_name};
use crate::cli::route::Route;
use crate::cli::setup::{self, Setup};
use crate::cli::source::Source;

/// The camera that culls while another one looks on.
#[derive(Clone, Copy)]
pub struct Frozen {
    pub camera: Camera,
    pub rig: Rig,
    lens: Lens,
}

pub struct Scene {
    pub source: Arc<Source>,
    /// Those that it was loaded with.
    pub options: DrawOptions,
    pub setup: Setup,
    pub view: RenderView,
    pub rig: Rig,
    /// The lens that the options ask for, and the one in use.
    first_lens: Lens,
    lens: Lens,
    /// The camera that the window shows.
    pub camera: Camera,
    /// The pixels that it shows it on.
    pub resolution: Resolution,
    pub frozen: Option<Frozen>,
    pub next_camera: usize,
    /// How far the frustum is drawn, and half the side of the top-down inset.
    pub reach: f32,
    pub track: Track,
    /// The tour that is being generated, for a scene with none.
    touring: Option<Task<Route>>,
    pub ride: Option<Ride>,
    pub playback: Playback,
    pub meter: Meter,
    /// From the last frame that tested proxies against real depth, which `hybrid` does only on a cut.
    pub rescued: u32,
    pub levels: Levels,
    pub tree: Tree,
    pub reveal: Reveal,
    pub editor: Editor,
    pub picked: Option<Picked>,
    pub comparison: Option<Comparison>,
    /// How many clicks have been answered, whether or not they found anything.
    pub picks: u64,
}

impl Scene {
    pub fn new(gpu: &Gpu, mut source: Source, args: &ViewArgs, files: FileSet) -> Result<Self, Failure> {
        let options = &args.options;
        setup::check_filters(&source, options, &args.cull)?;
        let ((poses, lens), camera) = (source.poses(options)?, source.cameras(options)?[0]);
        let bake = setup::read_bake(&source, options)?;
        let setup = Setup::new(gpu, &mut source, options, bake)?;
        let source = Arc::new(source);
        let (speed, reach) = scale(&source, &setup);
        let mut rig = Rig::new(poses[0], speed, lens.upright);
        // With no camera of its own, a scene is seen from outside, like an object.
        rig.orbits =
            options.path.is_none() && source.model.tour.is_empty() && source.model.cameras.is_empty();
        let mut track = Track::tour(source.model.tour.clone());
        if options.path.is_some() {
            track.play_path(poses);
        }
        let ride = (source.file.is_none() && source.name == "train").then(Ride::default);
        let is_moving = ride.is_some() || source.model.occluders.iter().any(|mark| mark.moves);
        Ok(Self {
            playback: Playback::new(&source.model.clips, options.fps),
            view: RenderView::new(&setup.renderer, args.cull),
            editor: Editor::new(&source, &setup.staged, options.proxies.into(), is_moving, files),
            reveal: Reveal::new(source.model.placements.len()),
            reach,
            source,
            setup,
            rig,
            first_lens: lens,
            lens,
            camera,
            resolution: Resolution { size: options.size, samples: 1 },
            frozen: None,
            next_camera: 0,
            track,
            ride,
            meter: Meter::default(),
            rescued: 0,
            levels: Levels::default(),
            tree: Tree::default(),
            touring: None,
            picked: None,
            comparison: None,
            picks: 0,
            options: options.clone(),
        })
    }

    /// Draws a frame of nothing. Meshes and instances take their GPU memory in the first frame that is drawn.
    pub fn upload(&mut self, gpu: &Gpu) -> Result<(), Failure> {
        let (canvas, mut encoder) = (Canvas::new(gpu, 1, 1)?, gpu.encoder());
        let mut view = RenderView::new(&self.setup.renderer, occlux::Mode::Frustum);
        view.set_layers(0);
        self.setup.renderer.render(&mut encoder, &mut view, &self.camera, &canvas.target())?;
        setup::submit(gpu, encoder);
        Ok(gpu.wait()?)
    }

    /// The camera that decides what is drawn.
    pub fn culling_camera(&self) -> Camera {
        self.frozen.map_or(self.camera, |frozen| frozen.camera)
    }

    /// The rig rides in the carriage, where there is one.
    pub fn world_from_rig(&self) -> Affine3A {
        self.ride.as_ref().map_or(Affine3A::IDENTITY, Ride::carriage)
    }

    /// Moves time on, and places the camera.
    pub fn advance(&mut self, seconds: f32, resolution: Resolution) {
        let route = self.touring.take_if(|task| task.is_done()).and_then(Task::finish);
        if let Some(Route { poses, near, .. }) = route.filter(|_| self.track.start().is_none()) {
            self.first_lens = self.first_lens.within(near.unwrap_or(f32::INFINITY));
            (self.track, self.lens, self.rig.orbits) = (Track::tour(poses), self.first_lens, false);
            self.track.toggle_play();
        }
        if let Some(pose) = self.track.advance(seconds, self.rig.pose()) {
            self.rig.set(pose);
        }
        if let Some(ride) = self.ride.as_mut().filter(|_| self.frozen.is_none()) {
            ride.advance(seconds);
        }
        self.playback.advance(&self.source.model.clips, seconds);
        let frame = self.world_from_rig();
        let camera_of = |rig: Rig, lens: Lens| {
            let Pose { eye, target } = rig.pose();
            lens.camera(
                Pose { eye: frame.transform_point3(eye), target: frame.transform_point3(target) },
                resolution.size,
            )
        };
        self.camera = camera_of(self.rig, self.lens).unwrap_or(self.camera);
        if let Some(frozen) = &mut self.frozen {
            frozen.camera = camera_of(frozen.rig, frozen.lens).unwrap_or(frozen.camera);
        }
        self.resolution = resolution;
    }

    /// Whether the picture may change with no input.
    pub fn is_changing(&self) -> bool {
        self.track.is_running()
            || self.ride.as_ref().is_some_and(|ride| !ride.is_paused && self.frozen.is_none())
            || self.playback.is_running(&self.source.model.clips) && !self.editor.is_open
            || self.editor.judge.is_busy()
            || self.task().is_some()
    }

    /// As [`App::task`](super::app::App::task).
    pub fn task(&self) -> Option<(String, Option<f32>)> {
        let simplifying = self.levels.progress().map(|share| ("Simplifying…".into(), Some(share)));
        simplifying.or_else(|| self.touring.is_some().then(|| ("Finding a tour…".into(), None)))
    }

    /// Culls and draws a frame, and waits for it alone, so that its time holds neither the
    /// interface nor a wait for the display.
    pub async fn render(&mut self, gpu: &Gpu, choices: &Choices, target: &Target<'_>) -> Result<(), Failure> {
        let camera = self.culling_camera();
        // What a section plane removes would still shade what it lays open.
        let choices = Choices { shadows: choices.shadows && !self.reveal.sections.any(), ..*choices };
        let choices =
            Choices { detail: if self.setup.details.is_some() { choices.detail } else { 0.0 }, ..choices };
        self.view.set_detail(choices.detail)?;
        self.reveal.apply(&mut self.setup, &mut self.view)?;
        *self.view.settings_mut() = choices.settings();
        self.setup.renderer.lighting_mut().count_lights = choices.counts_lights;
        self.setup.set_shadows(choices.shadows);
        gpu.idle().await?;

        let (start, mut encoder) = (Instant::now(), gpu.encoder());
        self.playback.update(&self.source.model.clips, &mut self.setup, self.editor.is_open);
        if let Some(ride) = &mut self.ride {
            ride.update(&self.source.model, &mut self.setup, camera.eye())?;
        }
        self.setup.renderer.render(&mut encoder, &mut self.view, &camera, target)?;
        let (commands, cpu) = (encoder.finish(), start.elapsed());
        gpu.queue.submit([commands]);
        gpu.idle().await?;
        let [frame, cpu] = [start.elapsed(), cpu].map(|time| time.as_secs_f32() * 1000.0);

        self.view.poll();
        let Some(counters) = self.view.counters() else { return Ok(()) };
        let (resolution, reveal) = (self.resolution, self.reveal.stamp());
        self.meter.add(Sample { frame, cpu, counters, camera, reveal, resolution, choices });
        if counters.method == Method::PredictFromProxies {
            self.rescued = counters.rescued;
            // A rescue may mean an occluder that is too big. Only the checker can say.
            self.editor.judge.checks_all |= counters.rescued > 0;
        }
        Ok(())
    }

    /// Freezing also steps back and up, to where the effect can be seen. Thawing returns.
    pub fn toggle_freeze(&mut self) {
        self.track.stop_playing();
        if let Some(frozen) = self.frozen.take() {
            self.rig = frozen.rig;
            return;
        }
        self.frozen = Some(Frozen { camera: self.camera, rig: self.rig, lens: self.lens });
        let Pose { eye, target } = self.rig.pose();
        let up = self.rig.up();
        let ahead = (target - eye).reject_from(up).normalize_or(self.lens.upright * Vec3::NEG_Z) * self.reach;
        let aside = ahead.cross(up);
        let above = eye - ahead * 0.3 + aside * 0.12 + up * self.reach * 0.36;
        self.rig.set(Pose { eye: above, target: eye + ahead * 0.25 });
    }

    /// An orbit goes round the point last clicked, if there is one.
    pub fn toggle_orbit(&mut self) {
        self.rig.orbits ^= true;
        if let Some(picked) = self.picked.as_ref().filter(|_| self.rig.orbits) {
            let target = self.world_from_rig().inverse().transform_point3(picked.point);
            self.rig.set(Pose { target, ..self.rig.pose() });
        }
    }

    /// Plays or stops the path. A scene with none gets the tour that `compare` takes.
    pub fn toggle_play(&mut self) {
        if self.track.start().is_some() || self.track.is_recording() {
            return self.track.toggle_play();
        }
        let source = self.source.clone();
        self.touring.get_or_insert_with(|| Task::start(async move || Route::tour(&source.model)));
    }

    /// Where a new section plane goes: through the point last clicked, or else the middle.
    pub fn focus(&self) -> Vec3 {
        self.picked.as_ref().map_or(self.source.subject().center(), |picked| picked.point)
    }

    /// Removes all that is above the [focus](Self::focus), or puts it back.
    pub fn toggle_top_section(&mut self) {
        let (height, [top, ..]) = (self.focus().y, &mut self.reveal.sections.offsets);
        *top = top.xor(Some(height));
    }

    /// Hides what was last chosen, or with `isolates` all else.
    pub fn hide_selection(&mut self, isolates: bool, notices: &mut Notices) {
        match self.tree.selection(&self.source.model) {
            None => notices.tell("Click an object first"),
            Some(placements) if isolates => self.reveal.isolate(&placements),
            Some(placements) => {
                self.reveal.set_hidden(&placements, true);
                self.picked = None;
            }
        }
    }

    /// Orbits these placements, from where all of them show.
    pub fn go_to(&mut self, placements: &[usize]) {
        let Setup { renderer, staged, .. } = &self.setup;
        let each = placements.iter().filter_map(|&at| renderer.culler().bounds(staged.instances[at]).ok());
        let Some(bounds) = each.map(|bounds| bounds.aabb()).reduce(Aabb::union) else { return };
        let target = self.world_from_rig().inverse().transform_point3(bounds.center());
        let distance = (bounds.half_extents().length() * 2.5).max(self.first_lens.near * 4.0);
        self.jump(Pose { eye: target - self.camera.forward() * distance, target });
        self.rig.orbits = true;
    }

    pub fn show_whole(&mut self) {
        self.jump(self.source.whole(self.first_lens.fov_y, self.resolution.size));
        self.rig.orbits = true;
    }

    /// Goes to one of the file's cameras, or with none to the start of the path.
    pub fn use_camera(&mut self, index: usize) {
        let cameras = &self.source.model.cameras;
        self.next_camera = (index + 1) % cameras.len().max(1);
        let found = cameras.get(index).map(|camera| (camera.pose, self.first_lens.of_file(camera)));
        if let Some((pose, lens)) = found.or(self.track.start().map(|pose| (pose, self.first_lens))) {
            self.jump(pose);
            (self.lens, self.rig.orbits) = (lens, false);
        }
    }

    pub fn jump(&mut self, pose: Pose) {
        self.track.stop_playing();
        self.rig.set(pose);
        self.lens = self.first_lens;
    }

    /// Writes the path that is being recorded, if one is.
    pub fn end_recording(&mut self, notices: &mut Notices) {
        let Some(poses) = self.track.end_recording() else { return };
        let path = unused_name(&format!("occlux-{}-path", stem(&self.source.name)), "txt");
        let _busy = crate::cli::output::writing();
        match occlux::import::write_path(&path, poses, &self.source.model) {
            Ok(()) => notices.tell(format_args!("Wrote {} poses to {}", poses.len(), path.display())),
            Err(error) => notices.warn(error),
        }
    }
}

/// A speed and a reach that suit the scene. The speed covers a few typical objects a second, but
/// takes neither minutes to cross the scene nor a blink.
fn scale(source: &Source, setup: &Setup) -> (f32, f32) {
    let instances = &setup.staged.instances;
    let sample = instances.iter().step_by(instances.len() / 1000 + 1);
    let bounds: Vec<_> =
        sample.filter_map(|&id| Some(setup.renderer.culler().bounds(id).ok()?.aabb())).collect();
    let mut radii: Vec<f32> = bounds.iter().map(|bounds| bounds.half_extents().length()).collect();
    radii.sort_by(f32::total_cmp);
    let typical = radii.get(radii.len() / 2).copied().unwrap_or(0.0);
    // Where the objects are, and not how far the ground or a backdrop goes.
    let spread = Aabb::from_points(bounds.iter().map(|bounds| bounds.center())).half_extents().length();
    let radius = (spread + typical * 4.0).clamp(source.radius() / 50.0, source.radius());
    let radius = if radius.is_normal() { radius } else { source.radius() };
    let speed = (typical * 4.0).max(radius / 100.0).min(radius / 2.0);
    (speed, (speed * 20.0).min(radius * 2.0))
}
