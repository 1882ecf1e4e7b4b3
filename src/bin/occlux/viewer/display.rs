//! The window, its surface and device, and egui's way in and out of them.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use occlux::headless::Gpu;
use occlux::wgpu::{self, CurrentSurfaceTexture};
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::theme;
use crate::cli::failure::Failure;
use crate::cli::setup;

/// Window managers do real work for each new title.
const TITLE_EVERY: Duration = Duration::from_millis(250);
/// How many times in a row the surface may be lost before that is the end.
const MAX_LOSSES: u32 = 20;

pub struct Display {
    pub gpu: Gpu,
    pub painter: egui_wgpu::Renderer,
    input: egui_winit::State,
    instance: wgpu::Instance,
    /// `None` once it is lost, until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    losses: u32,
    config: wgpu::SurfaceConfiguration,
    is_outdated: bool,
    is_covered: bool,
    /// The device's first fault. Those after it are its consequences.
    fault: Arc<OnceLock<String>>,
    title: (String, Instant),
    pub window: Arc<Window>,
}

fn failed(task: &str, cause: impl std::fmt::Display) -> Failure {
    Failure::device(format!("could not {task}: {cause}"))
}

impl Display {
    pub fn open(events: &ActiveEventLoop, [width, height]: [u32; 2]) -> Result<Self, Failure> {
        let attributes = Window::default_attributes()
            .with_title("Occlux")
            .with_inner_size(LogicalSize::new(width, height));
        let window =
            Arc::new(events.create_window(attributes).map_err(|error| failed("open a window", error))?);
        let display = Box::new(events.owned_display_handle());
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        // With no driver at all there is no surface either, and the message about drivers is the useful one.
        let surface = instance.create_surface(window.clone());
        let gpu = Gpu::for_surface(&instance, surface.as_ref().ok())?;
        let surface = surface.map_err(|error| failed("draw in the window", error))?;

        let mut config = (surface.get_default_config(&gpu.adapter, 1, 1))
            .ok_or_else(|| failed("draw in the window", "the adapter has no format for it"))?;
        // egui blends in sRGB.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let offered = surface.get_capabilities(&gpu.adapter).formats;
        config.format = offered.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let context = egui::Context::default();
        theme::apply(&context);
        let (scale, side) = (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d);
        let (id, side) = (egui::ViewportId::ROOT, Some(side as usize));
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        window.request_redraw();
        Ok(Self {
            input: egui_winit::State::new(context, id, &window, Some(scale), None, side),
            fault: watch(&gpu.device),
            painter: egui_wgpu::Renderer::new(&gpu.device, config.format, options),
            gpu,
            instance,
            surface: Some(surface),
            losses: 0,
            config,
            is_outdated: true,
            is_covered: false,
            title: (String::new(), Instant::now()),
            window,
        })
    }

    pub fn take(&mut self, event: &WindowEvent) {
        _ = self.input.on_window_event(&self.window, event);
        if let WindowEvent::Occluded(is_covered) = event {
            self.is_covered = *is_covered;
        }
    }

    pub fn is_hidden(&self) -> bool {
        let size = self.window.inner_size();
        self.is_covered || size.width.min(size.height) == 0 || self.window.is_minimized() == Some(true)
    }

    pub fn fault(&self) -> Result<(), Failure> {
        self.fault.get().map_or(Ok(()), |message| Err(Failure::device(message)))
    }

    pub fn set_title(&mut self, title: impl FnOnce() -> String) {
        if self.title.1.elapsed() >= TITLE_EVERY {
            let title = title();
            if title != self.title.0 {
                self.window.set_title(&title);
            }
            self.title = (title, Instant::now());
        }
    }

    /// Lays out the interface, and returns what [`Self::present`] shows.
    pub fn lay_out(&mut self, interface: impl FnMut(&mut egui::Ui)) -> Layout {
        let (context, input) = (self.input.egui_ctx().clone(), self.input.take_egui_input(&self.window));
        let mut output = context.run_ui(input, interface);
        self.input.handle_platform_output(&self.window, output.platform_output);
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in &deltas {
                self.painter.update_texture(&self.gpu.device, &self.gpu.queue, id, delta);
            }
        }
        Layout {
            meshes: context.tessellate(output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
            unused: output.textures_delta.free.drain().collect(),
        }
    }

    /// Returns whether the window took the frame.
    pub fn present(&mut self, layout: Layout) -> Result<bool, Failure> {
        let frame = self.acquire()?;
        let is_shown = frame.is_some();
        if let Some(frame) = frame {
            let (Gpu { device, queue, .. }, mut encoder) = (&self.gpu, self.gpu.encoder());
            let screen = egui_wgpu::ScreenDescriptor {
                size_in_pixels: [self.config.width, self.config.height],
                pixels_per_point: layout.pixels_per_point,
            };
            let uploads = self.painter.update_buffers(device, queue, &mut encoder, &layout.meshes, &screen);
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &frame.texture.create_view(&Default::default()),
                    depth_slice: None,
                    resolve_target: None,
                    ops: wgpu::Operations {
                        load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                        ..Default::default()
                    },
                })],
                ..Default::default()
            });
            self.painter.render(&mut pass.forget_lifetime(), &layout.meshes, &screen);
            queue.submit(uploads.into_iter().chain([encoder.finish()]));
            self.window.pre_present_notify();
            queue.present(frame);
        }
        layout.unused.iter().for_each(|id| self.painter.free_texture(id));
        Ok(is_shown)
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>, Failure> {
        if self.surface.is_none() {
            let surface = self.instance.create_surface(self.window.clone());
            self.surface = Some(surface.map_err(|error| failed("draw in the window again", error))?);
        }
        let Some(surface) = &self.surface else { return Ok(None) };
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.clamp(1, limit));
        if std::mem::take(&mut self.is_outdated) || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            surface.configure(&self.gpu.device, &self.config);
        }
        self.fault()?;
        let acquired = surface.get_current_texture();
        self.is_outdated = !matches!(
            acquired,
            CurrentSurfaceTexture::Success(_)
                | CurrentSurfaceTexture::Timeout
                | CurrentSurfaceTexture::Occluded
        );
        match acquired {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                self.losses = 0;
                return Ok(Some(frame));
            }
            CurrentSurfaceTexture::Lost if self.losses == MAX_LOSSES => {
                return Err(failed("draw in the window", "its surface is lost"));
            }
            CurrentSurfaceTexture::Lost => (self.surface, self.losses) = (None, self.losses + 1),
            _ => {}
        }
        Ok(None)
    }
}

/// One frame of the interface, ready to draw.
pub struct Layout {
    meshes: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
    unused: Vec<egui::TextureId>,
}

/// Keeps the device's faults for the event loop, which can end in good order where a callback cannot.
fn watch(device: &wgpu::Device) -> Arc<OnceLock<String>> {
    let fault = Arc::new(OnceLock::new());
    let (on_error, on_loss) = (fault.clone(), fault.clone());
    device.on_uncaptured_error(Arc::new(move |error| {
        _ = on_error.set(setup::device_fault(&error).to_string())
    }));
    device.set_device_lost_callback(move |_, message| {
        _ = on_loss.set(format!("the graphics device was lost: {message}"));
    });
    fault
}
