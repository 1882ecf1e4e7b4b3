//! The viewer: a window on a scene, what its frames cost, and why each thing is drawn or not.

mod action;
mod app;
mod choices;
mod comparison;
mod display;
mod editor;
mod frame;
mod hints;
mod interface;
mod keys;
mod loader;
mod meter;
mod notices;
mod overlay;
mod picked;
mod probe;
mod projection;
mod ray;
mod ride;
mod rig;
mod scene;
mod screen;
mod screens;
mod theme;
mod track;
mod ui;

use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use self::app::App;
use self::display::Display;
use crate::cli::args::ViewArgs;
use crate::cli::failure::Failure;
use crate::cli::output;

/// How long to rest when there is nothing to draw, or nowhere to show it.
const REST: Duration = Duration::from_millis(50);

/// Shows the scene until the user quits.
pub fn run(events: EventLoop<()>, args: &ViewArgs) -> Result<(), Failure> {
    explain_window_panics();
    let mut handler =
        Handler { args, interrupted: &output::take_next_interrupt(), running: None, outcome: Ok(()) };
    let ran = events.run_app(&mut handler);
    handler.outcome.and(ran.map_err(|error| Failure::device(format!("the window system failed: {error}"))))
}

fn window_is_gone() -> Failure {
    Failure::device("the window was destroyed, or its display is gone")
}

/// winit panics on any question about a window that another program has destroyed, and that can
/// happen between any two calls.
fn explain_window_panics() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let in_winit = panic.location().is_some_and(|at| at.file().contains("winit-0"));
        let cause = panic.payload_as_str().unwrap_or_default();
        if in_winit && (cause.contains("X11") || cause.contains("Connection")) {
            log::debug!("{panic}");
            output::exit(output::report(&window_is_gone()));
        }
        usual(panic);
    }));
}

struct Handler<'a> {
    args: &'a ViewArgs,
    interrupted: &'a dyn Fn() -> bool,
    running: Option<(App, Display)>,
    outcome: Result<(), Failure>,
}

impl Handler<'_> {
    fn stop(&mut self, events: &ActiveEventLoop, outcome: Result<(), Failure>) {
        self.outcome = outcome;
        events.exit();
    }
}

impl ApplicationHandler for Handler<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.running.is_none() {
            match Display::open(events, self.args.options.size) {
                Ok(display) => self.running = Some((App::new(&display.gpu, self.args), display)),
                Err(failure) => self.stop(events, Err(failure)),
            }
        }
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some((_, display))) = (cause, &self.running) {
            events.set_control_flow(ControlFlow::Wait);
            display.window.request_redraw();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((app, display)) = self.running.as_mut().filter(|_| !events.exiting()) else { return };
        display.take(&event);
        app.held.take(&event);
        if (self.interrupted)() {
            app.ask_to_quit();
        }
        match event {
            WindowEvent::CloseRequested => {
                app.ask_to_quit();
                if app.question.is_some() {
                    display.window.set_minimized(false);
                    display.window.focus_window();
                }
            }
            WindowEvent::Destroyed => return self.stop(events, Err(window_is_gone())),
            WindowEvent::DroppedFile(path) => app.open(&path),
            WindowEvent::RedrawRequested => {
                let outcome = if display.is_hidden() { Ok(false) } else { frame::show(app, display) };
                // A fault of the device is the cause of whatever else went wrong.
                match display.fault().and(outcome) {
                    Ok(true) => display.window.request_redraw(),
                    Ok(false) => events.set_control_flow(ControlFlow::WaitUntil(Instant::now() + REST)),
                    Err(failure) => return self.stop(events, Err(failure)),
                }
            }
            _ => {}
        }
        if app.has_quit {
            self.stop(events, Ok(()));
        }
    }

    /// The surface must go before the connection to the window system does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.running = None;
    }
}
