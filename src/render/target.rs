//! The host's textures that the renderer draws into.

use wgpu::{TextureAspect, TextureFormat, TextureSampleType, TextureUsages};

use crate::core::camera::DepthOrder;
use crate::core::error::Error;
use crate::cull::draws::Phase;
use crate::cull::target::{DepthTarget, Viewport};
use crate::gpu::{bind, layer_view};

/// The textures that a view is drawn into, in the host's own formats and sample count.
///
/// Colour is right in sRGB, plain 8-bit and float formats alike, but only sRGB and float formats
/// blend in linear light. Depth is left as drawn, for the host's own passes.
#[derive(Debug, Clone, Copy)]
pub struct Target<'a> {
    pub(super) color: &'a wgpu::Texture,
    pub(super) depth: DepthTarget<'a>,
    resolve: Option<&'a wgpu::Texture>,
    pub(super) ids: Option<&'a wgpu::Texture>,
    pub(super) clear: Option<wgpu::Color>,
    keeps_samples: bool,
    layer: u32,
}

/// Views of a target's textures. They last one frame, so that no surface texture is kept.
#[derive(Clone)]
pub(super) struct Attachments {
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
    resolve: Option<wgpu::TextureView>,
    ids: Option<wgpu::TextureView>,
    viewport: Viewport,
    /// The colour and depth to start from, unless the textures keep what they hold.
    clear: Option<(wgpu::Color, f32)>,
    keeps_samples: bool,
}

/// Which of a frame's passes with colour one is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ColorPass {
    Only,
    FirstOfTwo,
    SecondOfTwo,
    AfterPrepass,
}

impl Attachments {
    pub(super) fn viewport(&self) -> Viewport {
        self.viewport
    }

    /// Begins a pass with colour. Each texture is cleared by the first pass that has it, and the last pass resolves.
    pub(super) fn begin_color<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        which: ColorPass,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) -> wgpu::RenderPass<'a> {
        let (clear_color, clear_depth) = self.clear.filter(|_| which != ColorPass::SecondOfTwo).unzip();
        let attach = |view, resolve_target: Option<_>, clear: Option<wgpu::Color>| {
            let load = clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
            let is_kept = self.keeps_samples || resolve_target.is_none();
            let ops = wgpu::Operations {
                load,
                store: if is_kept { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard },
            };
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })
        };
        let colors = [
            attach(
                &self.color,
                self.resolve.as_ref().filter(|_| which != ColorPass::FirstOfTwo),
                clear_color,
            ),
            self.ids
                .as_ref()
                .and_then(|ids| attach(ids, None, clear_color.map(|_| wgpu::Color::TRANSPARENT))),
        ];
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("occlux main"),
            color_attachments: &colors[..1 + usize::from(self.ids.is_some())],
            timestamp_writes,
            ..Default::default()
        };
        self.begin(encoder, clear_depth.filter(|_| which != ColorPass::AfterPrepass), descriptor)
    }

    /// The same viewport of another depth texture, which is always cleared.
    pub(super) fn with_depth(&self, depth: &wgpu::Texture, order: DepthOrder) -> Self {
        let clear = Some((wgpu::Color::BLACK, order.far()));
        Self { depth: layer_view(depth, 0, TextureAspect::All), clear, ..self.clone() }
    }

    /// Begins the pass in which sorted surfaces request shadows. It reads the depth, and has the colour only for its size.
    pub(super) fn begin_request<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) -> wgpu::RenderPass<'a> {
        let ops = match self.clear {
            Some((color, _)) => {
                wgpu::Operations { load: wgpu::LoadOp::Clear(color), store: wgpu::StoreOp::Discard }
            }
            None => wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        };
        let color = wgpu::RenderPassColorAttachment {
            view: &self.color,
            depth_slice: None,
            resolve_target: None,
            ops,
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("occlux request"),
            color_attachments: &[Some(color)],
            timestamp_writes,
            ..Default::default()
        });
        self.viewport.apply(&mut pass);
        pass
    }

    pub(super) fn begin_prepass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        phase: Phase,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) -> wgpu::RenderPass<'a> {
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("occlux prepass"),
            timestamp_writes,
            ..Default::default()
        };
        self.begin(encoder, self.clear.filter(|_| phase == Phase::First).map(|(_, depth)| depth), descriptor)
    }

    pub(super) fn begin_probe<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        queries: &wgpu::QuerySet,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) -> wgpu::RenderPass<'a> {
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("occlux probe"),
            occlusion_query_set: Some(queries),
            timestamp_writes,
            ..Default::default()
        };
        self.begin(encoder, None, descriptor)
    }

    /// Begins a pass with the depth and the viewport.
    fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        clear_depth: Option<f32>,
        descriptor: wgpu::RenderPassDescriptor<'_>,
    ) -> wgpu::RenderPass<'a> {
        let depth_stencil_attachment = bind::depth_attachment(&self.depth, clear_depth);
        let mut pass =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..descriptor });
        self.viewport.apply(&mut pass);
        pass
    }
}

impl<'a> Target<'a> {
    /// The format of an id texture. A texel's bytes are two little-endian `u32`s: the
    /// [index](crate::InstanceId::index) plus 1 of the instance that wrote depth there, or 0; and a
    /// number that tells that instance's triangles apart.
    pub const ID_FORMAT: TextureFormat = TextureFormat::Rgba16Uint;

    /// The whole of both textures, cleared first to black and to the farthest depth.
    pub fn new(color: &'a wgpu::Texture, depth: &'a wgpu::Texture) -> Self {
        Self {
            color,
            depth: DepthTarget::new(depth),
            resolve: None,
            ids: None,
            clear: Some(wgpu::Color::BLACK),
            keeps_samples: true,
            layer: 0,
        }
    }

    /// Draws only in this rectangle. Clearing still covers the whole of each texture.
    #[must_use]
    pub fn with_viewport(self, viewport: Viewport) -> Self {
        Self { depth: self.depth.with_viewport(viewport), ..self }
    }

    /// Draws into this layer of each texture that is an array, as for one eye of a headset. A texture of one layer is used
    /// as it is, so the eyes can take turns with one depth buffer, or with one multisampled target that is resolved into an array.
    #[must_use]
    #[doc(alias("stereo", "VR", "XR"))]
    pub fn with_layer(self, layer: u32) -> Self {
        let target = Self { layer, ..self };
        Self { depth: self.depth.with_layer(target.layer_of(self.depth.texture())), ..target }
    }

    fn layer_of(&self, texture: &wgpu::Texture) -> u32 {
        if texture.depth_or_array_layers() > 1 { self.layer } else { 0 }
    }

    /// The colour to clear to. `None` keeps the colour, depth and ids that are there.
    #[must_use]
    pub fn with_clear(self, clear: Option<wgpu::Color>) -> Self {
        Self { clear, ..self }
    }

    /// Resolves multisampled colour into this texture at the end.
    #[must_use]
    pub fn with_resolve(self, resolve: &'a wgpu::Texture) -> Self {
        Self { resolve: Some(resolve), ..self }
    }

    /// Once colour is resolved, does not store its samples, which on a tiling GPU then never leave the chip. Nothing
    /// more can be drawn over them, by another view or by the host. It does nothing without [`Self::with_resolve`].
    #[must_use]
    pub fn discarding_samples(self) -> Self {
        Self { keeps_samples: false, ..self }
    }

    /// Also writes ids, to a texture of [`Self::ID_FORMAT`].
    #[must_use]
    pub fn with_ids(self, ids: &'a wgpu::Texture) -> Self {
        Self { ids: Some(ids), ..self }
    }

    pub(super) fn validate(&self, features: wgpu::Features, reads_depth: bool) -> Result<(), Error> {
        self.depth.validate(reads_depth)?;
        let (depth, format) = (self.depth.texture(), self.color.format());
        let refuse = |fault: String| Err(Error::Target(fault));
        let blends = format
            .guaranteed_format_features(features)
            .flags
            .contains(wgpu::TextureFormatFeatureFlags::BLENDABLE);
        if !blends
            || !matches!(format.sample_type(None, Some(features)), Some(TextureSampleType::Float { .. }))
        {
            return refuse(format!("{format:?} is not a colour format that can be blended"));
        }
        if self.resolve.is_some() && depth.sample_count() == 1 {
            return refuse("there is a texture to resolve into, but no multisampling".into());
        }
        let textures = [Some(self.color), self.resolve, self.ids, Some(depth)];
        if self.layer > 0 && textures.iter().flatten().all(|texture| texture.depth_or_array_layers() == 1) {
            return refuse(format!("there is no layer {}, since no texture is an array", self.layer));
        }
        for (name, texture, format, samples) in [
            ("colour", Some(self.color), format, depth.sample_count()),
            ("resolve", self.resolve, format, 1),
            ("id", self.ids, Self::ID_FORMAT, depth.sample_count()),
        ] {
            let Some(texture) = texture else { continue };
            if texture.dimension() != wgpu::TextureDimension::D2
                || !texture.usage().contains(TextureUsages::RENDER_ATTACHMENT)
            {
                return refuse(format!("the {name} texture is not a 2D texture with RENDER_ATTACHMENT"));
            }
            if self.layer_of(texture) >= texture.depth_or_array_layers() {
                return refuse(format!("the {name} texture has no layer {}", self.layer));
            }
            let has = (texture.width(), texture.height(), texture.format(), texture.sample_count());
            let needs = (depth.width(), depth.height(), format, samples);
            if has != needs {
                return refuse(format!(
                    "the {name} texture's width, height, format and samples are {has:?}, not {needs:?}"
                ));
            }
        }
        Ok(())
    }

    pub(super) fn attachments(&self, order: DepthOrder) -> Attachments {
        let view = |texture| layer_view(texture, self.layer_of(texture), TextureAspect::All);
        Attachments {
            color: view(self.color),
            depth: view(self.depth.texture()),
            resolve: self.resolve.map(view),
            ids: self.ids.map(view),
            viewport: self.depth.viewport(),
            clear: self.clear.map(|color| (color, order.far())),
            keeps_samples: self.keeps_samples,
        }
    }
}
