//! The order of a frame: take what has loaded, lay out, draw, present, and do what was asked.

use occlux::import::escaped;
use web_time::Instant;

use super::action::Action;
use super::app::{App, Question};
use super::display::{Display, Window};
use super::overlay::SURFACES;
use super::{pointer, probe, ui};
use crate::cli::failure::Failure;
use crate::cli::names::stem;
use crate::cli::output;

/// The longest step that the camera and the train take in one frame, in seconds.
const LONGEST_STEP: f32 = 0.25;

/// Returns whether the next frame should follow at once.
pub async fn show(app: &mut App, display: &mut Display<impl Window>) -> Result<bool, Failure> {
    let elapsed = std::mem::replace(&mut app.last_frame, Instant::now()).elapsed();
    app.take_chosen();
    app.take_loaded()?;
    let layout = display.lay_out(|ui| ui::show(ui, app, elapsed.as_secs_f32().min(LONGEST_STEP)));
    if !app.device.is(&display.device) {
        // This layout names textures of the old device, so it is not shown.
        app.screens = Default::default();
        display.switch_to(app.device.clone());
        return Ok(true);
    }
    if let Some(scene) = &mut app.scene {
        scene.levels.update(
            app.choices.detail > 0.0,
            &app.device.gpu,
            &scene.source,
            &mut scene.setup,
            &mut app.notices,
        );
        scene.editor.update(scene.setup.renderer.culler_mut(), &mut app.notices);
        app.screens.draw(&app.device.gpu, &mut display.painter, scene, &app.choices, &app.layers).await?;
    }
    display.device.fault()?;
    let is_shown = display.present(layout)?;
    display.set_title(|| title(app));
    for action in std::mem::take(&mut app.actions) {
        if let Err(failure) = perform(app, action).await {
            app.notices.warn(failure);
        }
    }
    Ok(is_shown && (app.scene.is_some() || app.question.is_some()))
}

/// Call this after the scene is drawn: some actions draw the same frame again.
async fn perform(app: &mut App, action: Action) -> Result<(), Failure> {
    let (layers, notices) = (&mut app.layers, &mut app.notices);
    match (action, &mut app.scene) {
        (Action::Quit, _) => app.ask_to_quit(),
        (Action::Open, _) => app.choose_scene(),
        (Action::SaveAs, _) => app.choose_destination(),
        (Action::Help, _) => app.interface.shows_help ^= true,
        (Action::Panel, _) => app.interface.hides_panel ^= true,
        (Action::Occlusion, _) => app.choices.is_on ^= true,
        (Action::SmoothEdges, _) => app.choices.smooth_edges ^= true,
        (Action::Detail, _) => app.choices.detail = if app.choices.detail > 0.0 { 0.0 } else { 1.0 },
        (Action::Map, _) => layers.map ^= true,
        (Action::Bounds, _) => layers.bounds ^= true,
        (Action::Proxies, _) => layers.proxies ^= true,
        (Action::Rooms, _) => layers.rooms ^= true,
        (Action::NextSurfaces, _) => layers.surfaces = (layers.surfaces + 1) % SURFACES.len(),
        (_, None) => {}
        (Action::Search, Some(scene)) => {
            (scene.tree.is_open, scene.tree.wants_keyboard, app.interface.hides_panel) = (true, true, false);
        }
        (Action::Hide, Some(scene)) => scene.hide_selection(false, notices),
        (Action::Isolate, Some(scene)) => scene.hide_selection(true, notices),
        (Action::Section, Some(scene)) => scene.toggle_top_section(),
        (Action::ShowAll, Some(scene)) => {
            scene.reveal.show_all();
            scene.reveal.sections = Default::default();
        }
        (Action::NextLevel, Some(scene)) => {
            let next = layers.level.map_or(0, |level| level + 1);
            layers.level = (next < scene.view.pyramid().count().max(1)).then_some(next);
        }
        (Action::Freeze, Some(scene)) => scene.toggle_freeze(),
        (Action::Orbit, Some(scene)) => scene.toggle_orbit(),
        (Action::Whole, Some(scene)) => scene.show_whole(),
        (Action::NextCamera, Some(scene)) => scene.use_camera(scene.next_camera),
        (Action::Camera(index), Some(scene)) => scene.use_camera(index),
        (Action::Play, Some(scene)) => scene.toggle_play(),
        (Action::Record, Some(scene)) if scene.track.is_recording() => scene.end_recording(notices),
        (Action::Record, Some(scene)) => scene.track.record(),
        (Action::Screenshot, Some(scene)) => {
            let path = probe::screenshot(&app.device.gpu, scene).await?;
            notices.tell(format_args!("Wrote {}", path.display()));
        }
        (Action::Compare, Some(scene)) if scene.comparison.is_some() => scene.comparison = None,
        (Action::Compare, Some(scene)) => {
            scene.comparison = Some(probe::compare(&app.device.gpu, scene).await?)
        }
        (Action::Pick { at, culled }, Some(scene)) => {
            scene.picked = probe::pick(&app.device.gpu, scene, at, culled).await?;
            (scene.tree.to_reveal, scene.tree.chosen) =
                (scene.picked.as_ref().map(|picked| picked.placement), None);
            let ray = pointer::ray(&scene.camera, at);
            scene.editor.click(ray, scene.picked.as_ref());
        }
        (Action::Edit(command), Some(scene)) => {
            scene.editor.perform(command, scene.picked.as_ref(), notices)?;
        }
    }
    Ok(())
}

fn title(app: &App) -> String {
    let asked = app.question.as_ref().map(|question| match question {
        Question::Allow { .. } => "allow?",
        Question::Quit | Question::Show(..) => "save?",
    });
    let Some(scene) = &app.scene else {
        return asked.map_or("Occlux".into(), |asked| format!("{asked} - Occlux"));
    };
    let unsaved = if scene.editor.boxes.is_unsaved() { "*" } else { "" };
    let mut parts = vec![format!("{}{unsaved}", escaped(&stem(&scene.source.name)))];
    parts.push(scene.view.settings().to_string());
    parts.extend(scene.view.counters().map(|counters| {
        format!("{} of {} drawn", output::count(counters.drawn), output::count(counters.instances))
    }));
    parts.extend((scene.view.detail() > 0.0).then(|| format!("detail {}", scene.view.detail())));
    let hidden = scene.reveal.hidden_count();
    parts.extend((hidden > 0).then(|| format!("{} hidden", output::count(hidden))));
    parts.extend(scene.reveal.sections.any().then(|| "section".into()));
    parts.extend(scene.frozen.is_some().then(|| "frozen".into()));
    parts.extend(
        scene.comparison.as_ref().map(|found| format!("{} wrong", output::count(found.difference.wrong))),
    );
    parts.extend(asked.map(String::from));
    parts.join(" - ") + " - Occlux"
}
