//! The viewer on a page's canvas.

mod input;
mod link;

use std::convert::Infallible;
use std::sync::Arc;

use clap::Parser;
use occlux::wgpu;
use web_sys::OffscreenCanvas;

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
    let mut app = App::new(&display.gpu, &Defaults::parse_from(["occlux"]).args);
    let mut pose = None;
    loop {
        let events = page.events().await.as_string().unwrap_or_default();
        for event in serde_json::from_str(&events).map_err(Failure::input).map(Vec::<Event>::into_iter)? {
            match event {
                Event::Open { path } => {
                    pose = None;
                    app.open(path.as_ref());
                }
                Event::Link(link) => pose = link.follow(&mut app),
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
        }
        // A fault of the device is the cause of whatever else went wrong.
        let outcome = frame::show(&mut app, &mut display).await;
        display.fault().and(outcome)?;
        page.status(&status(&app, display.window.cursor).to_string());
    }
}

fn status(app: &App, cursor: egui::CursorIcon) -> serde_json::Value {
    use egui::CursorIcon as Icon;
    let scene = app.scene.as_ref();
    serde_json::json!({
        "link": scene.map(|scene| Link::to(scene, &app.choices)),
        // A new scene is made while the old one lives, so this changes with the scene.
        "scene": scene.map_or(0, |scene| Arc::as_ptr(&scene.source).addr()),
        "isFile": scene.is_some_and(|scene| scene.source.file.is_some()),
        "isLoading": app.loader.is_some(),
        "isUnsaved": scene.is_some_and(|scene| scene.editor.boxes.is_unsaved()),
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
