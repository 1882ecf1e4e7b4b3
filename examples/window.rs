//! Embeds a `Renderer` in a plain winit window: a camera circles in a field of walls and crates.
//!
//! `cargo run --example window [FRAMES]` runs until the window is closed, or for that many frames.

use std::error::Error;
use std::sync::Arc;

use occlux::glam::{Affine3A, Vec3};
use occlux::headless::Gpu;
use occlux::wgpu::{self, CurrentSurfaceTexture, TextureUsages};
use occlux::{Camera, Instance, Material, Mesh, Mode, RenderView, Renderer, Target};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Game {
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    /// `None` until the surface is configured for the window's size.
    depth: Option<wgpu::Texture>,
    renderer: Renderer,
    view: RenderView,
    window: Arc<Window>,
}

impl Game {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("Occlux"))?);
        let display = Box::new(events.owned_display_handle());
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone())?;
        // Any device will do. This one has the optional features that Occlux can use.
        let gpu = Gpu::for_surface(&instance, Some(&surface))?;

        let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
        let mut cuboid = |half_extents: [f32; 3], color: [f32; 4]| {
            let material = renderer.add_material(&Material::new(color))?;
            renderer.add_mesh(&Mesh::cuboid(half_extents.into()), material)
        };
        let wall = cuboid([3.0, 3.0, 0.3], [0.6, 0.55, 0.5, 1.0])?;
        let small = cuboid([0.4; 3], [0.8, 0.3, 0.1, 1.0])?;
        for cell in 0..10_000 {
            let at = Vec3::new((cell % 100) as f32 - 49.5, 0.0, (cell / 100) as f32 - 49.5) * 8.0;
            let place = Affine3A::from_translation(at) * Affine3A::from_rotation_y(cell as f32);
            renderer.add_instance(Instance::new(wall, place))?;
            renderer.add_instance(Instance::new(small, place * Affine3A::from_translation(Vec3::Z)))?;
        }
        let view = RenderView::new(&renderer, Mode::Hybrid);
        window.request_redraw();
        Ok(Self { gpu, surface, depth: None, renderer, view, window })
    }

    /// Configures the surface, and makes a depth texture to match.
    fn configure(&self, width: u32, height: u32) -> Result<wgpu::Texture> {
        let config = self.surface.get_default_config(&self.gpu.adapter, width, height);
        self.surface.configure(&self.gpu.device, &config.ok_or("the adapter cannot draw in this window")?);
        Ok(self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("depth"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Depth32Float,
            // Hybrid mode reads the depth back on the GPU.
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        }))
    }

    fn draw(&mut self) -> Result<()> {
        let (width, height) = self.window.inner_size().into();
        if width == 0 || height == 0 {
            return Ok(());
        }
        self.window.request_redraw();
        let kept = self.depth.take().filter(|depth| (depth.width(), depth.height()) == (width, height));
        let depth = kept.map_or_else(|| self.configure(width, height), Ok)?;
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => frame,
            CurrentSurfaceTexture::Lost => return Err("the surface was lost".into()),
            _ => return Ok(()),
        };

        let (angle, eye) = (self.view.next_frame() as f32 * 0.005, Vec3::Y);
        let ahead = Vec3::new(angle.sin(), 0.0, -angle.cos());
        let camera = Camera::look_at(eye, eye + ahead, 1.0, width as f32 / height as f32, 0.1)?;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.renderer.render(&mut encoder, &mut self.view, &camera, &Target::new(&frame.texture, &depth))?;
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.queue.present(frame);
        self.depth = Some(depth);
        Ok(())
    }
}

struct App {
    frames: u64,
    game: Option<Game>,
    outcome: Result<()>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = Game::new(events).map(|game| self.game = Some(game)).inspect_err(|_| events.exit());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(game) = &mut self.game else { return };
        if event == WindowEvent::RedrawRequested {
            self.outcome = game.draw();
        }
        if event == WindowEvent::CloseRequested
            || self.outcome.is_err()
            || game.view.next_frame() >= self.frames
        {
            // Counters arrive a frame or two late, with no stall.
            if let Some(counters) = game.view.counters() {
                println!(
                    "frame {} drew {} of {} instances",
                    counters.frame, counters.drawn, counters.instances
                );
            }
            self.game = None;
            events.exit();
        }
    }
}

fn main() -> Result<()> {
    let frames = std::env::args().nth(1).map_or(Ok(u64::MAX), |text| text.parse())?;
    let mut app = App { frames, game: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}
