//! A window's surface and device, and egui's way in and out of them.

use occlux::headless::Gpu;
use occlux::wgpu::{self, CurrentSurfaceTexture};
use web_time::{Duration, Instant};

use super::device::Device;
use super::theme;
use crate::cli::failure::Failure;
use crate::cli::setup;

/// Window managers do real work for each new title.
const TITLE_EVERY: Duration = Duration::from_millis(250);
/// How many times in a row the surface may be lost before that is the end.
const MAX_LOSSES: u32 = 20;

/// A window of the desktop, or a page's canvas.
pub trait Window {
    fn surface(&self, instance: &wgpu::Instance) -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError>;
    /// In pixels.
    fn size(&self) -> [u32; 2];
    fn take_input(&mut self) -> egui::RawInput;
    fn apply(&mut self, output: egui::PlatformOutput);
    fn set_title(&self, title: &str);
    fn will_present(&self) {}
    /// Returns once the frame that was presented is on its way to the screen, whatever the program does next.
    async fn let_frame_show(&self) {}
}

pub struct Display<W> {
    pub device: Device,
    pub painter: egui_wgpu::Renderer,
    context: egui::Context,
    instance: wgpu::Instance,
    /// `None` once it is lost, until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    losses: u32,
    config: wgpu::SurfaceConfiguration,
    is_outdated: bool,
    title: (String, Instant),
    pub window: W,
}

pub fn failed(task: &str, cause: impl std::fmt::Display) -> Failure {
    Failure::device(format!("could not {task}: {cause}"))
}

impl<W: Window> Display<W> {
    pub async fn open(window: W, instance: wgpu::Instance, context: egui::Context) -> Result<Self, Failure> {
        // With no driver at all there is no surface either, and the message about drivers is the useful one.
        let surface = window.surface(&instance);
        let gpu = Gpu::request_for_surface(&instance, surface.as_ref().ok()).await?;
        let surface = surface.map_err(|error| failed("draw in the window", error))?;

        let mut config = (surface.get_default_config(&gpu.adapter, 1, 1))
            .ok_or_else(|| failed("draw in the window", "the adapter has no format for it"))?;
        // egui blends in sRGB.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let offered = surface.get_capabilities(&gpu.adapter).formats;
        config.format = offered.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;

        theme::apply(&context);
        let device = Device::watch(gpu)?;
        Ok(Self {
            context,
            painter: painter(&device.gpu, config.format),
            device,
            instance,
            surface: Some(surface),
            losses: 0,
            config,
            is_outdated: true,
            title: (String::new(), Instant::now()),
            window,
        })
    }

    /// Draws the window with another device from now on.
    pub fn switch_to(&mut self, device: Device) {
        // A surface's images belong to the device that it was configured for.
        (self.surface, self.is_outdated) = (None, true);
        self.painter = painter(&device.gpu, self.config.format);
        let fonts = self.context.fonts(|fonts| fonts.image());
        let fonts = egui::epaint::ImageDelta::full(fonts, egui::epaint::TextureAtlas::texture_options());
        self.painter.update_texture(&device.gpu.device, &device.gpu.queue, Default::default(), &fonts);
        self.device = device;
    }

    /// Unless it is `urgent`, a title that follows closely on the last is dropped.
    pub fn set_title(&mut self, urgent: bool, title: impl FnOnce() -> String) {
        if urgent || self.title.1.elapsed() >= TITLE_EVERY {
            let title = title();
            if title != self.title.0 {
                self.window.set_title(&title);
            }
            self.title = (title, Instant::now());
        }
    }

    /// Lays out the interface, and returns what [`Self::present`] shows.
    pub fn lay_out(&mut self, interface: impl FnMut(&mut egui::Ui)) -> Layout {
        let (context, mut input) = (&self.context, self.window.take_input());
        input.max_texture_side = Some(self.device.gpu.device.limits().max_texture_dimension_2d as usize);
        let mut output = context.run_ui(input, interface);
        self.window.apply(output.platform_output);
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in &deltas {
                self.painter.update_texture(&self.device.gpu.device, &self.device.gpu.queue, id, delta);
            }
        }
        let delay = output.viewport_output.get(&egui::ViewportId::ROOT).map(|it| it.repaint_delay);
        Layout {
            is_due: delay.filter(|&delay| delay != Duration::MAX),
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
            let (Gpu { device, queue, .. }, mut encoder) = (&self.device.gpu, self.device.gpu.encoder());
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
            self.window.will_present();
            queue.present(frame);
        }
        layout.unused.iter().for_each(|id| self.painter.free_texture(id));
        Ok(is_shown)
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>, Failure> {
        if self.surface.is_none() {
            let surface = self.window.surface(&self.instance);
            self.surface = Some(surface.map_err(|error| failed("draw in the window again", error))?);
        }
        let Some(surface) = &self.surface else { return Ok(None) };
        let limit = self.device.gpu.device.limits().max_texture_dimension_2d;
        let size = self.window.size().map(|side| side.clamp(1, limit));
        if std::mem::take(&mut self.is_outdated) || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            let _paused = setup::hold_uploads();
            surface.configure(&self.device.gpu.device, &self.config);
        }
        self.device.fault()?;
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

fn painter(gpu: &Gpu, format: wgpu::TextureFormat) -> egui_wgpu::Renderer {
    let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
    egui_wgpu::Renderer::new(&gpu.device, format, options)
}

/// One frame of the interface, ready to draw.
pub struct Layout {
    /// When the interface wants its next frame.
    pub is_due: Option<Duration>,
    meshes: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
    unused: Vec<egui::TextureId>,
}
