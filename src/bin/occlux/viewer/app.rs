//! What the viewer keeps from scene to scene, and the order of a frame.

use std::path::Path;
use std::time::Instant;

use occlux::headless::Gpu;
use occlux::import::escaped;
use occlux::{Mode, Settings, import};

use super::action::Action;
use super::display::Display;
use super::keys::Held;
use super::loader::Loader;
use super::notices::Notices;
use super::overlay::Layers;
use super::scene::Scene;
use super::screens::Screens;
use super::ui;
use crate::args::ViewArgs;
use crate::commands::view::stem;
use crate::failure::Failure;
use crate::output;

/// The longest step that the camera and the train take in one frame, in seconds.
const LONGEST_STEP: f32 = 0.25;

/// How the user has asked for frames to be drawn.
#[derive(Clone, Copy, PartialEq)]
pub struct Choices {
    pub culling: Settings,
    /// Whether `culling` is in use, and not the frustum alone.
    pub is_on: bool,
    pub shadows: bool,
    pub smooth_edges: bool,
}

impl Choices {
    pub fn settings(&self) -> Settings {
        let mut settings = if self.is_on { self.culling } else { Mode::Frustum.into() };
        settings.timing = true;
        settings
    }
}

/// What waits for a decision about unsaved edits.
pub enum Question {
    Quit,
    Show(Box<Scene>),
}

pub struct App {
    pub gpu: Gpu,
    args: ViewArgs,
    pub scene: Option<Scene>,
    pub loader: Option<Loader>,
    pub choices: Choices,
    pub layers: Layers,
    pub screens: Screens,
    pub notices: Notices,
    pub held: Held,
    /// What to do once this frame is drawn.
    pub actions: Vec<Action>,
    pub interface: ui::State,
    pub question: Option<Question>,
    pub has_quit: bool,
    last_frame: Instant,
}

impl App {
    pub fn new(gpu: &Gpu, args: &ViewArgs) -> Self {
        let is_on = args.cull != Mode::Frustum.into();
        let choices = Choices {
            culling: args.options.settings(if is_on { args.cull } else { Settings::default() }),
            is_on,
            shadows: args.options.shadows.unwrap_or(true),
            smooth_edges: !gpu.is_software(),
        };
        Self {
            gpu: gpu.clone(),
            args: args.clone(),
            scene: None,
            loader: Some(Loader::start(gpu, args.clone())),
            choices,
            layers: Layers::default(),
            screens: Screens::default(),
            notices: Notices::default(),
            held: Held::default(),
            actions: Vec::new(),
            interface: ui::State::default(),
            question: None,
            has_quit: false,
            last_frame: Instant::now(),
        }
    }

    /// Returns whether the next frame should follow at once.
    pub fn frame(&mut self, display: &mut Display) -> Result<bool, Failure> {
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.take_loaded()?;
        let layout = display.lay_out(|ui| ui::show(ui, self, elapsed.as_secs_f32().min(LONGEST_STEP)));
        if let Some(scene) = &mut self.scene {
            scene.editor.update(scene.setup.renderer.culler_mut(), &mut self.notices);
            self.screens.draw(&self.gpu, &mut display.painter, scene, &self.choices, &self.layers)?;
        }
        display.fault()?;
        let is_shown = display.present(layout)?;
        display.set_title(|| self.title());
        for action in std::mem::take(&mut self.actions) {
            if let Err(failure) = self.perform(action) {
                self.notices.warn(failure);
            }
        }
        Ok(is_shown && self.scene.is_some())
    }

    /// Starts loading a scene, or plays a camera path.
    pub fn open(&mut self, path: &Path) {
        let is_path = |extension| ["txt", "csv", "tsv"].iter().any(|known| extension == *known);
        if let Some(scene) = &mut self.scene
            && path.extension().is_some_and(|extension| is_path(extension.to_ascii_lowercase()))
        {
            return match import::read_path(path) {
                Ok(poses) => scene.track.play_path(poses),
                Err(error) => self.notices.warn(error),
            };
        }
        let mut args = ViewArgs { scene: path.to_owned(), cull: Settings::default(), ..self.args.clone() };
        if path != self.args.scene {
            // Both belong to the scene that the command line named.
            (args.options.path, args.options.baked) = (None, None);
        }
        self.loader = Some(Loader::start(&self.gpu, args));
    }

    fn take_loaded(&mut self) -> Result<(), Failure> {
        let is_free = self.question.is_none();
        let Some(loader) = self.loader.take_if(|loader| is_free && loader.is_done()) else { return Ok(()) };
        match loader.finish() {
            Ok(scene) => self.ask(Question::Show(Box::new(scene))),
            Err(failure) if self.scene.is_none() => return Err(failure),
            Err(failure) => self.notices.warn(failure),
        }
        Ok(())
    }

    pub fn ask_to_quit(&mut self) {
        self.ask(Question::Quit);
    }

    fn ask(&mut self, question: Question) {
        self.question = Some(question);
        self.notices.clear_warning();
        if !self.scene.as_ref().is_some_and(|scene| scene.editor.boxes.is_unsaved()) {
            self.go_ahead();
        }
    }

    /// Does what the question was about. Edits that are still unsaved are given up.
    pub fn go_ahead(&mut self) {
        let Some(question) = self.question.take() else { return };
        if let Some(scene) = &mut self.scene {
            scene.editor.boxes.mark_saved();
            scene.end_recording(&mut self.notices);
        }
        match question {
            Question::Quit => self.has_quit = true,
            Question::Show(scene) => {
                self.choices.culling.baked &= scene.setup.renderer.culler().bake().is_some();
                self.scene = Some(*scene);
            }
        }
    }

    fn title(&self) -> String {
        let Some(scene) = &self.scene else { return "Occlux".into() };
        let unsaved = if scene.editor.boxes.is_unsaved() { "*" } else { "" };
        let mut parts = vec![format!("{}{unsaved}", escaped(&stem(&scene.source.name)))];
        parts.push(scene.view.settings().to_string());
        parts.extend(scene.view.counters().map(|counters| {
            format!("{} of {} drawn", output::count(counters.drawn), output::count(counters.instances))
        }));
        parts.extend(scene.frozen.is_some().then(|| "frozen".into()));
        parts.extend(self.question.is_some().then(|| "save?".into()));
        parts.join(" - ") + " - Occlux"
    }
}
