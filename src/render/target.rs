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
    pub(super) motion: Option<&'a wgpu::Texture>,
    pub(super) normals: Option<&'a wgpu::Texture>,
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
    /// Ids, motion and normals.
    further: [Option<wgpu::TextureView>; 3],
    viewport: Viewport,
    /// The colour and depth to start from, unless the textures keep what they hold.
    clear: Option<(wgpu::Color, f32)>,
    keeps_samples: bool,
}

/// What a pass with colour finds in the textures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Drawn {
    Nothing,
    Depth,
    DepthAndColor,
}

/// A pass's colour attachments, without the empty places at the end.
pub(super) fn up_to_last<T>(attachments: &[Option<T>]) -> &[Option<T>] {
    &attachments[..attachments.iter().rposition(Option::is_some).map_or(0, |last| last + 1)]
}

impl Attachments {
    pub(super) fn viewport(&self) -> Viewport {
        self.viewport
    }

    /// Begins a pass with colour. Each texture is cleared by the first pass that has it, and the last pass resolves.
    pub(super) fn begin_color<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        (drawn, is_last): (Drawn, bool),
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) -> wgpu::RenderPass<'a> {
        let (clear_color, clear_depth) = self.clear.filter(|_| drawn != Drawn::DepthAndColor).unzip();
        let attach = |view, resolve_target: Option<_>, clear: Option<wgpu::Color>| {
            let load = clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
            let is_kept = self.keeps_samples || resolve_target.is_none();
            let ops = wgpu::Operations {
                load,
                store: if is_kept { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard },
            };
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })
        };
        let color = attach(&self.color, self.resolve.as_ref().filter(|_| is_last), clear_color);
        let zeros = clear_color.map(|_| wgpu::Color::TRANSPARENT);
        let [ids, motion, normals] = self.further.each_ref().map(|view| attach(view.as_ref()?, None, zeros));
        let colors = [color, ids, motion, normals];
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("occlux main"),
            color_attachments: up_to_last(&colors),
            timestamp_writes,
            ..Default::default()
        };
        self.begin(encoder, clear_depth.filter(|_| drawn == Drawn::Nothing), descriptor)
    }

    /// The same viewport of another depth texture, which is always cleared.
    pub(super) fn with_depth(&self, depth: &wgpu::Texture, order: DepthOrder) -> Self {
        let clear = Some((wgpu::Color::BLACK, order.far()));
        Self { depth: layer_view(depth, 0, TextureAspect::All), clear, ..self.clone() }
    }

    /// Only the colour and the depth.
    pub(super) fn without_further(&self) -> Self {
        Self { further: Default::default(), ..self.clone() }
    }

    /// Begins the pass in which lines and blended surfaces request shadows. It reads the depth, and has the colour only for its size.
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

    /// The format of a texture of motion vectors. A texel is how far its surface has come since the view's last frame, to the
    /// right and down, as shares of the viewport's width and height.
    pub const MOTION_FORMAT: TextureFormat = TextureFormat::Rg16Float;

    /// The format of a texture of normals. A texel is half the normal in the world plus a half, with an alpha of 1, or zeros
    /// where there is no surface.
    pub const NORMAL_FORMAT: TextureFormat = TextureFormat::Rgb10a2Unorm;

    /// The whole of both textures, cleared first to black and to the farthest depth.
    pub fn new(color: &'a wgpu::Texture, depth: &'a wgpu::Texture) -> Self {
        Self {
            color,
            depth: DepthTarget::new(depth),
            resolve: None,
            ids: None,
            motion: None,
            normals: None,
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

    /// The colour to clear to. `None` keeps what every texture holds.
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

    /// Also writes motion vectors, to a texture of [`Self::MOTION_FORMAT`], for the sky and the surfaces that write depth. They
    /// follow the camera, transforms, drivers, poses and custom vertices, and leave out the camera's
    /// [jitter](crate::Camera::jittered). They are zeros unless the view's last frame had them too.
    #[must_use]
    #[doc(alias("velocity", "TAA", "motion blur"))]
    pub fn with_motion(self, motion: &'a wgpu::Texture) -> Self {
        Self { motion: Some(motion), ..self }
    }

    /// Also writes the normals that surfaces are shaded by, to a texture of [`Self::NORMAL_FORMAT`], for those that write depth.
    #[must_use]
    pub fn with_normals(self, normals: &'a wgpu::Texture) -> Self {
        Self { normals: Some(normals), ..self }
    }

    pub(super) fn textures(&self) -> impl Iterator<Item = &wgpu::Texture> {
        [Some(self.color), self.resolve, self.ids, self.motion, self.normals, Some(self.depth.texture())]
            .into_iter()
            .flatten()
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
        if [self.motion, self.normals]
            .into_iter()
            .flatten()
            .any(|it| it == self.color || Some(it) == self.resolve)
        {
            return refuse("one texture is given for two things".into());
        }
        if self.resolve.is_some() && depth.sample_count() == 1 {
            return refuse("there is a texture to resolve into, but no multisampling".into());
        }
        if self.layer > 0 && self.textures().all(|texture| texture.depth_or_array_layers() == 1) {
            return refuse(format!("there is no layer {}, since no texture is an array", self.layer));
        }
        for (name, texture, format, samples) in [
            ("colour", Some(self.color), format, depth.sample_count()),
            ("resolve", self.resolve, format, 1),
            ("id", self.ids, Self::ID_FORMAT, depth.sample_count()),
            ("motion", self.motion, Self::MOTION_FORMAT, depth.sample_count()),
            ("normal", self.normals, Self::NORMAL_FORMAT, depth.sample_count()),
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
            further: [self.ids, self.motion, self.normals].map(|texture| texture.map(view)),
            viewport: self.depth.viewport(),
            clear: self.clear.map(|color| (color, order.far())),
            keeps_samples: self.keeps_samples,
        }
    }
}
