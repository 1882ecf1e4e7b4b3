//! Textures that a camera draws into, and that egui shows as an image.

use occlux::debug::{LinePainter, Lines, PassFormat, SurfacePainter, Surfaces};
use occlux::headless::Gpu;
use occlux::wgpu::{self, TextureFormat, TextureUsages};
use occlux::{Camera, RenderView, Renderer, Target};

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// egui takes sRGB bytes as they are.
const SHOWN_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// A size in pixels, and the samples in each.
#[derive(Clone, Copy, PartialEq)]
pub struct Resolution {
    pub size: [u32; 2],
    pub samples: u32,
}

pub struct Screen {
    pub id: egui::TextureId,
    pub format: PassFormat,
    resolution: Resolution,
    color: wgpu::Texture,
    resolved: Option<wgpu::Texture>,
    depth: wgpu::Texture,
    lines: Option<LinePainter>,
    surfaces: Option<SurfacePainter>,
}

/// A browser would leave these to its garbage collector.
impl Drop for Screen {
    fn drop(&mut self) {
        [&self.color, &self.depth].into_iter().chain(&self.resolved).for_each(wgpu::Texture::destroy);
    }
}

impl Screen {
    /// The screen in `slot`, made anew if its resolution has changed. It keeps its id.
    pub fn fit<'a>(
        slot: &'a mut Option<Self>,
        gpu: &Gpu,
        egui: &mut egui_wgpu::Renderer,
        resolution: Resolution,
    ) -> &'a mut Self {
        let old = slot.take_if(|screen| screen.resolution != resolution);
        slot.get_or_insert_with(|| Self::new(gpu, egui, resolution, old))
    }

    fn new(gpu: &Gpu, egui: &mut egui_wgpu::Renderer, resolution: Resolution, old: Option<Self>) -> Self {
        let can_recast =
            gpu.adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::VIEW_FORMATS);
        let color_format = if can_recast { SHOWN_FORMAT.add_srgb_suffix() } else { SHOWN_FORMAT };
        let texture = |format: TextureFormat, sample_count| {
            gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("screen"),
                size: wgpu::Extent3d {
                    width: resolution.size[0],
                    height: resolution.size[1],
                    depth_or_array_layers: 1,
                },
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
                view_formats: &[format.remove_srgb_suffix()],
            })
        };
        let color = texture(color_format, resolution.samples);
        let resolved = (resolution.samples > 1).then(|| texture(color_format, 1));
        let shown = wgpu::TextureViewDescriptor { format: Some(SHOWN_FORMAT), ..Default::default() };
        let (shown, filter) =
            (resolved.as_ref().unwrap_or(&color).create_view(&shown), wgpu::FilterMode::Nearest);
        let id = match &old {
            Some(old) => {
                egui.update_egui_texture_from_wgpu_texture(&gpu.device, &shown, filter, old.id);
                old.id
            }
            None => egui.register_native_texture(&gpu.device, &shown, filter),
        };
        let format = PassFormat::new(color_format, Some(DEPTH_FORMAT), resolution.samples);
        let painters =
            old.filter(|old| old.format == format).map(|mut old| (old.lines.take(), old.surfaces.take()));
        let (lines, surfaces) = painters.unwrap_or_default();
        Self {
            id,
            format,
            resolution,
            color,
            resolved,
            depth: texture(DEPTH_FORMAT, resolution.samples),
            lines,
            surfaces,
        }
    }

    pub fn target(&self) -> Target<'_> {
        self.resolved.iter().fold(Target::new(&self.color, &self.depth), Target::with_resolve)
    }

    /// A pass that draws over what is there.
    pub fn pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        self.begin(encoder, wgpu::LoadOp::Load, wgpu::LoadOp::Load)
    }

    fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        color: wgpu::LoadOp<wgpu::Color>,
        depth: wgpu::LoadOp<f32>,
    ) -> wgpu::RenderPass<'a> {
        let view = |texture: &wgpu::Texture| texture.create_view(&Default::default());
        let store = wgpu::StoreOp::Store;
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &view(&self.color),
                resolve_target: self.resolved.as_ref().map(view).as_ref(),
                depth_slice: None,
                ops: wgpu::Operations { load: color, store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &view(&self.depth),
                depth_ops: Some(wgpu::Operations { load: depth, store }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }

    /// Replaces the picture with what the view's last frame drew, as `surfaces`.
    pub fn draw_surfaces(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (renderer, view): (&Renderer, &RenderView),
        camera: &Camera,
        surfaces: Surfaces,
    ) -> Result<(), occlux::Error> {
        let far = wgpu::LoadOp::Clear(camera.depth_order().far());
        let mut pass = self.begin(encoder, wgpu::LoadOp::Clear(wgpu::Color::BLACK), far);
        let painter =
            self.surfaces.get_or_insert_with(|| SurfacePainter::new(&gpu.device, &gpu.queue, self.format));
        painter.draw(&mut pass, renderer, view, camera, surfaces)
    }

    pub fn draw_lines(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        lines: &Lines,
        camera: &Camera,
    ) {
        if !lines.is_empty() {
            let mut pass = self.pass(encoder);
            let painter =
                self.lines.get_or_insert_with(|| LinePainter::new(&gpu.device, &gpu.queue, self.format));
            painter.draw(&mut pass, lines, camera);
        }
    }
}
