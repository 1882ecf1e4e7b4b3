//! The viewer on a page's canvas.

mod edits;
mod input;
mod link;

use std::convert::Infallible;

use clap::Parser;
use occlux::wgpu;
use web_sys::OffscreenCanvas;

use self::edits::Edits;
use self::input::{Event, Input};
use self::link::Link;
use super::app::App;
use super::display::{Display, Window};
use super::frame;
use crate::cli::args::ViewArgs;
use crate::cli::failure::Failure;
use crate::cli::page::{self, Page};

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
        page::with(|page| page.title(title));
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
    // The only files that there are are those that the user chose, so a scene may open them all.
    let mut app = App::new(&display.device, &Defaults::parse_from(["occlux", "--assets", "/"]).args);
    let (mut pose, mut rescued) = (None, None);
    loop {
        let events = page.events().await.as_string().unwrap_or_default();
        for event in serde_json::from_str(&events).map_err(Failure::input).map(Vec::<Event>::into_iter)? {
            match event {
                Event::Open { path, files } => {
                    (pose, app.offered) = (None, files);
                    app.open(path.as_ref());
                }
                Event::Link(link) => pose = link.follow(&mut app),
                Event::Restore { edits } => rescued = Some(edits),
                Event::Warn { text } => app.notices.warn(text),
                event => display.window.input.add(event),
            }
        }
        if let Err(failure) = app.take_loaded() {
            // The user's file has failed before any scene showed.
            app.notices.warn(failure);
            app.open("city".as_ref());
        }
        if let Some(scene) = app.scene.as_mut().filter(|_| app.loader.is_none() && app.question.is_none()) {
            pose.take().into_iter().for_each(|pose| scene.jump(pose));
            rescued.take_if(|edits| edits.are_of(scene)).into_iter().for_each(|edits| edits.restore(scene));
        }
        // A fault of the device is the cause of whatever else went wrong.
        let outcome = frame::show(&mut app, &mut display).await;
        display.device.fault().and(outcome)?;
        page.status(&status(&app, rescued.as_ref(), display.window.cursor).to_string());
    }
}

/// `rescued` holds the edits of an earlier program, until their scene shows again.
fn status(app: &App, rescued: Option<&Edits>, cursor: egui::CursorIcon) -> serde_json::Value {
    use egui::CursorIcon as Icon;
    let scene = app.scene.as_ref();
    serde_json::json!({
        "link": scene.map(|scene| Link::to(scene, &app.choices)),
        "files": scene.filter(|scene| scene.source.file.is_some()).map(|scene| scene.editor.files),
        "edits": scene.and_then(Edits::of).or(rescued.cloned()),
        "isLoading": app.loader.is_some(),
        "isUnsaved": rescued.is_some() || scene.is_some_and(|scene| scene.editor.boxes.is_unsaved()),
        "warning": app.notices.warning(),
        "cursor": match cursor {
            Icon::Text => "text",
            Icon::PointingHand => "pointer",
            Icon::ResizeHorizontal => "ew-resize",
            Icon::Grab => "grab",
            Icon::Grabbing => "grabbing",
            _ => "default",
        },
    })
}
