//! The viewer in a window of the desktop.

use std::sync::Arc;
use std::time::Instant;

use occlux::wgpu;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::app::App;
use super::display::{Display, Window, failed};
use super::frame::{self, LOOK_EVERY};
use crate::cli::args::ViewArgs;
use crate::cli::failure::Failure;
use crate::cli::{interrupt, memory, output};

/// Shows the scene until the user quits.
pub fn run(events: EventLoop<()>, args: &ViewArgs) -> Result<(), Failure> {
    explain_window_panics();
    let mut handler = Handler {
        args,
        interrupted: &interrupt::take_next(),
        running: None,
        next_frame: None,
        outcome: Ok(()),
    };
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

struct Desktop {
    input: egui_winit::State,
    is_covered: bool,
    window: Arc<winit::window::Window>,
}

impl Desktop {
    fn open(events: &ActiveEventLoop, [width, height]: [u32; 2]) -> Result<Display<Self>, Failure> {
        memory::ensure_for_driver()?;
        let attributes = winit::window::Window::default_attributes()
            .with_title("Occlux")
            .with_inner_size(LogicalSize::new(width, height));
        let window =
            Arc::new(events.create_window(attributes).map_err(|error| failed("open a window", error))?);
        let handle = Box::new(events.owned_display_handle());
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(handle));
        let (context, scale) = (egui::Context::default(), Some(window.scale_factor() as f32));
        let input =
            egui_winit::State::new(context.clone(), egui::ViewportId::ROOT, &window, scale, None, None);
        window.request_redraw();
        pollster::block_on(Display::open(Self { input, is_covered: false, window }, instance, context))
    }

    fn take(&mut self, event: &WindowEvent) {
        _ = self.input.on_window_event(&self.window, event);
        if let WindowEvent::Occluded(is_covered) = event {
            self.is_covered = *is_covered;
        }
    }

    fn is_hidden(&self) -> bool {
        self.is_covered || self.size().contains(&0) || self.window.is_minimized() == Some(true)
    }
}

impl Window for Desktop {
    fn surface(&self, instance: &wgpu::Instance) -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError> {
        instance.create_surface(self.window.clone())
    }

    fn size(&self) -> [u32; 2] {
        self.window.inner_size().into()
    }

    fn take_input(&mut self) -> egui::RawInput {
        self.input.take_egui_input(&self.window)
    }

    fn apply(&mut self, output: egui::PlatformOutput) {
        self.input.handle_platform_output(&self.window, output);
    }

    fn set_title(&self, title: &str) {
        self.window.set_title(title);
    }

    fn will_present(&self) {
        self.window.pre_present_notify();
    }
}

struct Handler<'a> {
    args: &'a ViewArgs,
    interrupted: &'a dyn Fn() -> bool,
    running: Option<(App, Display<Desktop>)>,
    next_frame: Option<Instant>,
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
            match Desktop::open(events, self.args.options.size) {
                Ok(display) => {
                    let mut app = App::new(&display.device, self.args);
                    app.load(self.args.clone());
                    self.running = Some((app, display));
                }
                Err(failure) => self.stop(events, Err(failure)),
            }
        }
    }

    /// An interrupt and a lost device are no events of the window's, so this looks for them even while nothing is drawn.
    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some((app, display)) = self.running.as_mut().filter(|_| !events.exiting()) else { return };
        let now = Instant::now();
        if (self.interrupted)() {
            app.ask_to_quit();
            self.next_frame = Some(now);
        }
        let fault = display.device.fault();
        if app.has_quit || fault.is_err() {
            return self.stop(events, fault);
        }
        if self.next_frame.take_if(|due| *due <= now).is_some() {
            display.window.window.request_redraw();
        }
        events.set_control_flow(ControlFlow::WaitUntil(now + LOOK_EVERY));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((app, display)) = self.running.as_mut().filter(|_| !events.exiting()) else { return };
        display.window.take(&event);
        let window = display.window.window.clone();
        self.next_frame = Some(Instant::now());
        match event {
            WindowEvent::CloseRequested => {
                app.ask_to_quit();
                if app.question.is_some() {
                    window.set_minimized(false);
                    window.focus_window();
                }
            }
            WindowEvent::Destroyed => self.stop(events, Err(window_is_gone())),
            WindowEvent::DroppedFile(path) => app.open(&path),
            WindowEvent::RedrawRequested => {
                let outcome = if display.window.is_hidden() {
                    Ok(Some(LOOK_EVERY))
                } else {
                    pollster::block_on(frame::show(app, display))
                };
                // A fault of the device is the cause of whatever else went wrong.
                match display.device.fault().and(outcome) {
                    Ok(due) => self.next_frame = due.and_then(|due| Instant::now().checked_add(due)),
                    Err(failure) => self.stop(events, Err(failure)),
                }
            }
            _ => {}
        }
    }

    /// The surface must go before the connection to the window system does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.running = None;
    }
}
