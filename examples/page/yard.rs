//! A wall with 400 crates behind it, as a class for JavaScript.

use occlux::glam::{Affine3A, Vec3, vec3};
use occlux::headless::Gpu;
use occlux::{Camera, Instance, Material, Mesh, Mode, RenderView, Renderer, Target};
use wasm_bindgen::prelude::*;
use wgpu::{TextureFormat, TextureUsages};

#[wasm_bindgen]
pub struct Yard {
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    depth: wgpu::Texture,
    renderer: Renderer,
    view: RenderView,
}

#[wasm_bindgen]
impl Yard {
    /// Nothing may block in a browser, so the device is awaited.
    pub async fn open(canvas: web_sys::HtmlCanvasElement) -> Result<Yard, JsError> {
        let (width, height, instance) = (canvas.width(), canvas.height(), wgpu::Instance::default());
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let gpu = Gpu::request_for_surface(&instance, Some(&surface)).await?;
        let config = surface.get_default_config(&gpu.adapter, width, height);
        surface.configure(&gpu.device, &config.ok_or(JsError::new("the canvas has no format"))?);
        let depth = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: TextureFormat::Depth32Float,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });

        let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
        let material = renderer.add_material(&Material::new([0.8, 0.4, 0.1, 1.0]))?;
        let wall = renderer.add_mesh(&Mesh::cuboid(vec3(4.0, 3.0, 0.2)), material)?;
        let small = renderer.add_mesh(&Mesh::cuboid(Vec3::splat(0.3)), material)?;
        renderer.add_instance(Instance::new(wall, Affine3A::IDENTITY))?;
        for i in 0..400 {
            let at = vec3((i % 20) as f32 - 10.0, -1.5, -2.0 - (i / 20) as f32);
            renderer.add_instance(Instance::new(small, Affine3A::from_translation(at)))?;
        }
        let mut view = RenderView::new(&renderer, Mode::Hybrid);
        // The scene is too light for culling to pay.
        view.settings_mut().always_cull = true;
        Ok(Self { gpu, surface, depth, renderer, view })
    }

    /// Draws a frame, and returns what an earlier one culled.
    pub fn draw(&mut self, seconds: f32) -> Result<Option<String>, JsError> {
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return Ok(None);
        };
        let (eye, aspect) = (
            vec3(6.0 * (seconds / 2.0).sin(), 0.5, 8.0),
            self.depth.width() as f32 / self.depth.height() as f32,
        );
        let camera = Camera::look_at(eye, eye - Vec3::Z, 1.0, aspect, 0.1)?;
        let mut encoder = self.gpu.encoder();
        self.renderer.render(
            &mut encoder,
            &mut self.view,
            &camera,
            &Target::new(&frame.texture, &self.depth),
        )?;
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.queue.present(frame);
        self.view.poll();
        Ok(self
            .view
            .counters()
            .map(|counters| format!("{} drawn, {} occluded", counters.drawn, counters.occluded)))
    }
}
