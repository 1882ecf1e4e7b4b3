//! Plays the file's clips, and the panel's controls for that.

use egui::{ComboBox, Slider, Ui};
use occlux::import::escaped;
use occlux::model::Clip;

use super::theme;
use crate::cli::setup::Setup;

pub struct Playback {
    /// `None` shows the scene as the file places it.
    clip: Option<usize>,
    seconds: f32,
    is_playing: bool,
    /// How far each frame goes, if not by the clock.
    step: Option<f32>,
    /// The clip and time that the renderer has.
    shown: Option<(usize, f32)>,
    fault: Option<String>,
}

impl Playback {
    /// The first clip plays at once.
    pub fn new(clips: &[Clip], fps: Option<f32>) -> Self {
        let (clip, step) = (clips.first().map(|_| 0), fps.map(f32::recip));
        Self { clip, seconds: 0.0, is_playing: true, step, shown: None, fault: None }
    }

    pub fn is_running(&self, clips: &[Clip]) -> bool {
        self.is_playing && self.clip.is_some_and(|clip| clips[clip].duration > 0.0)
    }

    pub fn advance(&mut self, clips: &[Clip], seconds: f32) {
        if let Some(clip) = self.clip.filter(|_| self.is_playing) {
            self.seconds =
                clips[clip].looped(f64::from(self.seconds) + f64::from(self.step.unwrap_or(seconds)));
        }
    }

    /// Poses the scene. Occluders are edited, and saved, where things are with no clip playing.
    pub fn update(&mut self, clips: &[Clip], setup: &mut Setup, is_editing: bool) {
        let wanted = self.clip.filter(|_| !is_editing).map(|clip| (clip, self.seconds));
        if std::mem::replace(&mut self.shown, wanted) != wanted {
            let played =
                setup.staged.play(&mut setup.renderer, wanted.map(|(clip, _)| &clips[clip]), self.seconds);
            self.fault = played.err().map(|error| format!("Not all of it can be played: {error}"));
        }
    }

    pub fn controls(&mut self, ui: &mut Ui, clips: &[Clip], is_editing: bool) {
        if clips.is_empty() {
            return;
        }
        let name = |clip: Option<usize>| match clip {
            None => "No animation".to_owned(),
            Some(clip) if clips[clip].name.is_empty() => format!("Clip {}", clip + 1),
            Some(clip) => escaped(&clips[clip].name),
        };
        ui.horizontal(|ui| {
            let label = if self.is_playing { "Pause" } else { "Play" };
            let button = egui::Button::new(label).min_size([52.0, 0.0].into());
            self.is_playing ^= ui.add_enabled(self.clip.is_some(), button).clicked();
            let picker =
                ComboBox::from_id_salt("clip").selected_text(name(self.clip)).width(190.0).truncate();
            picker.show_ui(ui, |ui| {
                for clip in (0..clips.len()).map(Some).chain([None]) {
                    if ui.selectable_value(&mut self.clip, clip, name(clip)).changed() {
                        self.seconds = 0.0;
                    }
                }
            });
        });
        if let Some(clip) = self.clip {
            ui.scope(|ui| {
                ui.spacing_mut().slider_width = 190.0;
                // The slider rounds what it is given, so it gets a copy.
                let mut seconds = self.seconds;
                let slider =
                    Slider::new(&mut seconds, 0.0..=clips[clip].duration).fixed_decimals(2).suffix(" s");
                if ui.add(slider.clamping(egui::SliderClamping::Edits)).changed() {
                    (self.seconds, self.is_playing) = (seconds, false);
                }
            });
        }
        let paused =
            (is_editing && self.clip.is_some()).then_some("Nothing moves while occluders are edited.");
        if let Some(note) = self.fault.as_deref().or(paused) {
            ui.label(egui::RichText::new(note).small().color(theme::OFF));
        }
        ui.separator();
    }
}
