//! The viewer on a page's canvas.

mod calls;
mod edits;
mod input;
mod news;
mod view;

use std::convert::Infallible;

use clap::Parser;
use occlux::wgpu;
use serde_json::json;
use web_sys::OffscreenCanvas;
use web_time::{Duration, Instant};

use self::calls::Calls;
use self::input::{Event, Input};
use self::news::{News, tell};
use super::app::App;
use super::display::{Display, Window};
use super::frame;
use crate::cli::args::ViewArgs;
use crate::cli::failure::Failure;
use crate::cli::page::{self, Page};

/// A lost device is no event of the page's, so it is looked for this often while nothing is drawn.
const LONGEST_REST: Duration = Duration::from_millis(500);

struct Canvas {
    canvas: OffscreenCanvas,
    input: Input,
    cursor: egui::CursorIcon,
}

impl Window for Canvas {
    fn surface(&self, instance: &wgpu::Instance) -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError> {
        instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(self.canvas.clone()))
    }

    fn size(&self) -> [u32; 2] {
        self.input.size
    }

    fn take_input(&mut self) -> egui::RawInput {
        self.input.take()
    }

    fn apply(&mut self, output: egui::PlatformOutput) {
        self.cursor = output.cursor_icon;
    }

    fn set_title(&self, title: &str) {
        tell(json!({ "type": "title", "title": title }));
    }

    async fn let_frame_show(&self) {
        page::with(Page::clone).next_frame().await;
    }
}

#[derive(Parser)]
struct Defaults {
    #[command(flatten)]
    args: ViewArgs,
}

/// Shows the viewer until the device fails.
pub async fn run(canvas: OffscreenCanvas) -> Result<Infallible, Failure> {
    let page = page::with(Page::clone);
    let context = egui::Context::default();
    // The browser's own zoom does that.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    let window = Canvas { canvas, input: Input::default(), cursor: Default::default() };
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let mut display = Display::open(window, instance, context).await?;
    let mut app = App::new(&display.device, &Defaults::parse_from(["occlux"]).args);
    let (mut calls, mut news, mut due) = (Calls::default(), News::default(), Some(Instant::now()));
    loop {
        let rest =
            due.map_or(LONGEST_REST, |due| due.saturating_duration_since(Instant::now()).min(LONGEST_REST));
        let events = page.events(rest.as_secs_f64() * 1e3).await.as_string().unwrap_or_default();
        let events: Vec<Event> = serde_json::from_str(&events).map_err(Failure::input)?;
        display.device.fault()?;
        if events.is_empty() && due.is_none_or(|due| due > Instant::now()) {
            continue;
        }
        for event in events {
            match event {
                Event::Call { id, call } => calls.add(id, call),
                Event::Touchable => app.interface.is_touched = true,
                event => display.window.input.add(event),
            }
        }
        settle_opening(&mut app, &mut calls, &mut news);
        calls.perform(&mut app);

        // A fault of the device is the cause of whatever else went wrong.
        let outcome = frame::show(&mut app, &mut display).await;
        due = display.device.fault().and(outcome)?.and_then(|due| Instant::now().checked_add(due));
        settle_opening(&mut app, &mut calls, &mut news);
        calls.finish(&mut app);
        news.tell_of_frame(&mut app);
        news.tell_status(&app, display.window.cursor);
        if calls.can_go_on(&app) || app.task().is_some() {
            due = Some(Instant::now());
        }
    }
}

/// Tells the page what became of a load.
fn settle_opening(app: &mut App, calls: &mut Calls, news: &mut News) {
    let loaded = app.take_loaded();
    if news.tell_of_scene(app) || loaded.is_err() {
        calls.end_opening(app, loaded);
    } else if calls.is_opening() && app.loader.is_none() && app.question.is_none() {
        calls.end_opening(app, Err(Failure::input("The file was not opened, so as to keep the edits")));
    }
}
