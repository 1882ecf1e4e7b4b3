//! What the viewer keeps from scene to scene.

use std::path::{Path, PathBuf};

use occlux::import::escaped;
use occlux::{Mode, Settings, import};

use super::action::Action;
use super::choices::Choices;
use super::device::Device;
use super::interface::Interface;
use super::keys::Held;
use super::loader::{Loaded, Loader};
use super::measuring::Measuring;
use super::notices::Notices;
use super::overlay::Layers;
use super::pacing::Pacing;
use super::scene::Scene;
use super::screens::Screens;
use super::system::{self, FileSet, Task};
use crate::cli::args::ViewArgs;
use crate::cli::failure::Failure;
use crate::commands::compare::trial::Outcome;

/// What waits for the user's decision.
pub enum Question {
    /// Whether to save the edits before quitting.
    Quit,
    /// Whether to save them before showing this scene.
    Show(Box<Loaded>),
    /// Whether a scene may open these files, which are outside its folder.
    Allow { args: Box<ViewArgs>, files: Vec<PathBuf> },
}

/// What a file is being chosen for.
enum Purpose {
    Open,
    Save,
}

pub struct App {
    /// The one that the scene on show is on.
    pub device: Device,
    pub args: ViewArgs,
    pub scene: Option<Scene>,
    pub loader: Option<Loader>,
    /// Why the last scene did not load, while the user may still allow its files.
    refusal: Option<Failure>,
    /// The files that were chosen last.
    pub offered: FileSet,
    /// The system's dialog, while one is open.
    dialog: Option<(Purpose, Task<Option<PathBuf>>)>,
    pub choices: Choices,
    pub layers: Layers,
    pub screens: Screens,
    pub notices: Notices,
    pub held: Held,
    /// What to do once this frame is drawn.
    pub actions: Vec<Action>,
    pub interface: Interface,
    pub question: Option<Question>,
    pub has_quit: bool,
    pub pacing: Pacing,
    /// Whether the next frame compares the picture with no culling. This one says so, since that may take long.
    pub will_compare: bool,
    pub measuring: Option<Measuring>,
    /// What measuring found, until it is dismissed.
    pub measured: Option<Outcome>,
}

impl App {
    /// With no scene yet.
    pub fn new(device: &Device, args: &ViewArgs) -> Self {
        let is_on = args.cull != Mode::Frustum.into();
        let viewed = args.options.as_viewed(&device.gpu);
        let choices = Choices {
            culling: args.options.settings(if is_on { args.cull } else { Settings::default() }),
            is_on,
            shadows: viewed.shadows == Some(true),
            detail: args.options.detail.unwrap_or(0.0),
            smooth_edges: viewed.samples > Some(1),
            counts_lights: false,
        };
        Self {
            device: device.clone(),
            args: args.clone(),
            scene: None,
            loader: None,
            refusal: None,
            offered: FileSet::default(),
            dialog: None,
            choices,
            layers: Layers::default(),
            screens: Screens::default(),
            notices: Notices::default(),
            held: Held::default(),
            actions: Vec::new(),
            interface: Interface::default(),
            question: None,
            has_quit: false,
            pacing: Pacing::default(),
            will_compare: false,
            measuring: None,
            measured: None,
        }
    }

    /// Starts loading a scene, or plays a camera path.
    pub fn open(&mut self, path: &Path) {
        let extension = path.extension().unwrap_or_default();
        if system::PATH_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            let Some(scene) = &mut self.scene else {
                return self.notices.warn(Failure::in_file(path, "is a camera path, so open a scene first"));
            };
            system::use_files(self.offered);
            return match import::read_path(path, &scene.source.model) {
                Ok(poses) => scene.track.play_path(poses),
                Err(error) => self.notices.warn(error),
            };
        }
        let mut args = ViewArgs { scene: path.to_owned(), cull: Settings::default(), ..self.args.clone() };
        // The scene shows while its levels of detail are generated.
        args.options.detail = None;
        if path != self.args.scene {
            // Both belong to the scene that the command line named.
            (args.options.path, args.options.baked) = (None, None);
        }
        self.load(args);
    }

    pub fn load(&mut self, args: ViewArgs) {
        self.measuring = None;
        self.loader = Some(Loader::start(self.device.clone(), self.scene.is_some(), args, self.offered));
    }

    /// The long work that is going on, and the share of it that is done if that can be told.
    pub fn task(&self) -> Option<(String, Option<f32>)> {
        let loading =
            |loader: &Loader| (format!("Loading {}…", escaped(&loader.name)), Some(loader.progress()));
        (self.loader.as_ref().map(loading))
            .or_else(|| self.measuring.as_ref().map(Measuring::progress))
            .or_else(|| self.will_compare.then(|| ("Drawing everything, to compare…".into(), None)))
            .or_else(|| self.scene.as_ref()?.task())
    }

    pub fn choose_scene(&mut self) {
        let current = self.scene.as_ref().and_then(|scene| scene.source.file.as_deref());
        self.dialog.get_or_insert_with(|| (Purpose::Open, system::choose_scene(current)));
    }

    pub fn has_dialog(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn choose_destination(&mut self) {
        if let Some(scene) = &self.scene {
            let ask = || (Purpose::Save, system::choose_destination(&scene.editor.destination()));
            self.dialog.get_or_insert_with(ask);
        }
    }

    /// Opens or saves the file that was chosen in a dialog.
    pub fn take_chosen(&mut self) {
        let Some((purpose, dialog)) = self.dialog.take_if(|(_, dialog)| dialog.is_done()) else { return };
        match (purpose, dialog.finish().flatten()) {
            (Purpose::Open, Some(path)) => self.open(&path),
            (Purpose::Save, path @ Some(_)) => self.save(path),
            (_, None) => {}
        }
    }

    /// Saves the edits, here or in the usual place, and does what waited for that.
    pub fn save(&mut self, destination: Option<PathBuf>) {
        let Some(Scene { editor, .. }) = &mut self.scene else { return };
        match editor.save(destination.unwrap_or_else(|| editor.destination()), &mut self.notices) {
            Ok(()) => self.go_ahead(),
            Err(failure) => self.notices.warn(failure),
        }
    }

    /// Shows the scene that has finished loading, or first asks about unsaved edits. Fails if it did not load.
    pub fn take_loaded(&mut self) -> Result<(), Failure> {
        if self.question.is_some() {
            return Ok(());
        }
        let Some(loader) = self.loader.take_if(|loader| loader.is_done()) else {
            return self.refusal.take().map_or(Ok(()), Err);
        };
        let args = loader.args.clone();
        match loader.finish() {
            Ok(loaded) => self.ask(Question::Show(loaded.into())),
            Err(failure) if !failure.outside_files.is_empty() => {
                self.question =
                    Some(Question::Allow { args: args.into(), files: failure.outside_files.clone() });
                self.refusal = Some(failure);
            }
            Err(failure) => return Err(failure),
        }
        Ok(())
    }

    /// Answers a [`Question::Allow`]. The scene is loaded again if it may open the files.
    pub fn allow(&mut self, is_allowed: bool) {
        let Some(Question::Allow { mut args, files }) = self.question.take() else { return };
        if is_allowed {
            args.options.assets.folders.extend(files);
            self.refusal = None;
            self.load(*args);
        }
    }

    /// A page ends only with its tab.
    pub fn ask_to_quit(&mut self) {
        if !cfg!(target_family = "wasm") {
            self.ask(Question::Quit);
        }
    }

    fn ask(&mut self, question: Question) {
        self.question = Some(question);
        self.notices.take_warning();
        if !self.scene.as_ref().is_some_and(|scene| scene.editor.boxes.is_unsaved()) {
            self.go_ahead();
        }
    }

    /// Does what the question was about. Edits that are still unsaved are given up.
    pub fn go_ahead(&mut self) {
        let is_about_edits = |question: &mut Question| !matches!(question, Question::Allow { .. });
        let Some(question) = self.question.take_if(is_about_edits) else { return };
        if let Some(scene) = &mut self.scene {
            scene.editor.boxes.mark_saved();
            scene.end_recording(&mut self.notices);
        }
        match question {
            Question::Quit => self.has_quit = true,
            Question::Allow { .. } => {}
            Question::Show(loaded) => {
                let Loaded { scene, device, args } = *loaded;
                let files = scene.source.model.outside_files().to_vec();
                self.question = (!files.is_empty()).then(|| Question::Allow { args: args.into(), files });
                self.choices.culling.baked &= scene.setup.renderer.culler().bake().is_some();
                // A name that is being chosen was for the other scene.
                self.dialog.take_if(|(purpose, _)| matches!(purpose, Purpose::Save));
                (self.scene, self.device) = (Some(scene), device);
                (self.measuring, self.measured, self.interface.hides_file_warnings) = (None, None, false);
                self.pacing.note_change();
            }
        }
    }
}
