//! The order of a frame: take what has loaded, lay out, draw, present, and do what was asked.

use occlux::import::escaped;
use web_time::Duration;

use super::action::Action;
use super::app::{App, Question};
use super::display::{Display, Window};
use super::measuring::Measuring;
use super::overlay::SURFACES;
use super::{pointer, probe, ui};
use crate::cli::failure::Failure;
use crate::cli::names::{stem, unused_name};
use crate::cli::output;

/// How often to look at work that goes on beside the frames, or to try a window that took no frame.
pub const LOOK_EVERY: Duration = Duration::from_millis(50);

/// Returns how soon the next frame is due. With `None`, only input calls for one.
pub async fn show(app: &mut App, display: &mut Display<impl Window>) -> Result<Option<Duration>, Failure> {
    do_long_work(app).await?;
    let view = |app: &App| app.scene.as_ref().map(|scene| (scene.camera, scene.resolution));
    let before = view(app);
    let layout = display.lay_out(|ui| ui::show(ui, app, app.pacing.step()));
    if !app.device.is(&display.device) {
        // This layout names textures of the old device, so it is not shown.
        app.screens = Default::default();
        display.switch_to(app.device.clone());
        return Ok(Some(Duration::ZERO));
    }
    if view(app) != before || app.scene.as_ref().is_some_and(|scene| scene.is_changing()) {
        app.pacing.note_change();
    }
    let draws = wants_draw(app);
    app.pacing.note_frame(draws);
    if let Some(scene) = app.scene.as_mut().filter(|_| draws) {
        let gpu = &app.device.gpu;
        scene.levels.update(app.choices.detail > 0.0, gpu, &scene.source, &mut scene.setup, &mut app.notices);
        scene.editor.update(scene.setup.renderer.culler_mut(), &mut app.notices);
        app.screens.draw(gpu, &mut display.painter, scene, &app.choices, &app.layers).await?;
    }
    display.device.fault()?;
    let interface_is_due = layout.is_due;
    let is_shown = display.present(layout)?;
    let has_acted = !app.actions.is_empty() || app.will_compare;
    if std::mem::take(&mut app.will_compare) {
        compare(app, display).await;
    }
    for action in std::mem::take(&mut app.actions) {
        app.pacing.note_change();
        if let Err(failure) = perform(app, action).await {
            app.notices.warn(failure);
        }
    }

    // The panel was laid out before this frame's figures came.
    let due = if is_shown && (draws || has_acted || app.measuring.is_some() || wants_draw(app)) {
        Some(Duration::ZERO)
    } else {
        let waits = !is_shown || app.loader.is_some() || app.has_dialog();
        interface_is_due.into_iter().chain(waits.then_some(LOOK_EVERY)).min()
    };
    display.set_title(due != Some(Duration::ZERO) || app.will_compare, || title(app));
    Ok(due)
}

/// A measurement has the GPU to itself.
fn wants_draw(app: &App) -> bool {
    app.scene.is_some() && app.measuring.is_none() && app.pacing.wants_draw(!app.interface.hides_panel)
}

/// Takes what was chosen and loaded, and does the work that the last frame told of.
async fn do_long_work(app: &mut App) -> Result<(), Failure> {
    app.take_chosen();
    match app.take_loaded() {
        Err(failure) if app.scene.is_some() => app.notices.warn(failure),
        outcome => outcome?,
    }
    if let Some(measuring) = &mut app.measuring
        && let Some(outcome) = measuring.take_turn().await
    {
        (app.measuring, app.measured) = (None, outcome.map_err(|failure| app.notices.warn(failure)).ok());
    }
    Ok(())
}

/// The frame that says so must reach the screen first.
async fn compare(app: &mut App, display: &Display<impl Window>) {
    let Some(scene) = &mut app.scene else { return };
    display.window.let_frame_show().await;
    scene.comparison =
        probe::compare(&app.device.gpu, scene).await.map_err(|failure| app.notices.warn(failure)).ok();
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
        (Action::Measure, _) if app.measuring.is_some() => app.measuring = None,
        (_, None) => {}
        (Action::Measure, Some(scene)) => {
            (app.measuring, app.measured) =
                (Some(Measuring::start(app.device.clone(), scene, &app.choices)), None);
        }
        (Action::SaveReport, Some(scene)) => {
            let Some(page) = app.measured.as_ref().and_then(|outcome| outcome.page.as_ref()) else {
                return Ok(());
            };
            let path = unused_name(&format!("occlux-{}-report", stem(&scene.source.name)), "html");
            output::write(&path, page.as_bytes())?;
            notices.tell(format_args!("Wrote {}", path.display()));
            app.measured = None;
        }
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
        (Action::Compare, Some(_)) => app.will_compare = true,
        (Action::Pick { at, culled }, Some(scene)) => {
            scene.picked = probe::pick(&app.device.gpu, scene, at, culled).await?;
            (scene.tree.to_reveal, scene.tree.chosen) =
                (scene.picked.as_ref().map(|picked| picked.placement), None);
            let ray = pointer::ray(&scene.camera, at);
            scene.picks += 1;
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
    parts.extend(app.will_compare.then(|| "comparing".into()));
    parts.extend(app.measuring.is_some().then(|| "measuring".into()));
    parts.extend(app.measured.is_some().then(|| "measured".into()));
    parts.extend(asked.map(String::from));
    parts.join(" - ") + " - Occlux"
}
