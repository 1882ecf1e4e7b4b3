//! The depth texture that a view is drawn into.

use wgpu::{TextureFormat, TextureUsages};

use crate::core::error::Error;

/// A rectangle of a target, in pixels from its top left corner.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Viewport {
    /// The leftmost column.
    pub x: u32,
    /// The top row.
    pub y: u32,
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl Viewport {
    /// Makes a pass draw into this rectangle, with the full depth range.
    pub fn apply(self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_viewport(self.x as f32, self.y as f32, self.width as f32, self.height as f32, 0.0, 1.0);
        pass.set_scissor_rect(self.x, self.y, self.width, self.height);
    }
}

/// The depth texture that the host draws a view into, in any depth format and sample count.
///
/// [`Mode::Hybrid`](crate::Mode::Hybrid) reads it, so there it needs `TEXTURE_BINDING`. The other
/// modes take only its size, format and sample count. wgpu's GL back end cannot read a multisampled
/// texture, so there such a target is culled by the frustum and the filters alone.
#[derive(Debug, Clone, Copy)]
pub struct DepthTarget<'a> {
    pub(super) texture: &'a wgpu::Texture,
    pub(super) viewport: Viewport,
    pub(super) layer: u32,
}

impl<'a> DepthTarget<'a> {
    /// The whole of a texture.
    pub fn new(texture: &'a wgpu::Texture) -> Self {
        let viewport = Viewport { x: 0, y: 0, width: texture.width(), height: texture.height() };
        Self { texture, viewport, layer: 0 }
    }

    /// Only this rectangle of it.
    #[must_use]
    pub fn with_viewport(self, viewport: Viewport) -> Self {
        Self { viewport, ..self }
    }

    /// This layer of an array texture.
    #[must_use]
    pub fn with_layer(self, layer: u32) -> Self {
        Self { layer, ..self }
    }

    /// The texture.
    pub fn texture(&self) -> &'a wgpu::Texture {
        self.texture
    }

    /// The layer that is drawn into.
    pub fn layer(&self) -> u32 {
        self.layer
    }

    /// The rectangle that is drawn into.
    pub fn viewport(&self) -> Viewport {
        self.viewport
    }

    /// Says whether a view can be culled for it, as [`Culler::cull`](crate::Culler::cull) will.
    /// `is_read` is whether the view is in `hybrid` mode.
    ///
    /// # Errors
    /// [`Error::Target`] names what is wrong.
    #[doc(hidden)]
    pub fn validate(&self, is_read: bool) -> Result<(), Error> {
        let (texture, Viewport { x, y, width, height }) = (self.texture, self.viewport);
        let fits = |start: u32, len: u32, size: u32| {
            len > 0 && start.checked_add(len).is_some_and(|end| end <= size)
        };
        let fault = if !texture.format().has_depth_aspect() {
            format!("{:?} is not a depth format", texture.format())
        } else if !texture.usage().contains(TextureUsages::RENDER_ATTACHMENT) {
            "the depth texture lacks RENDER_ATTACHMENT".into()
        } else if is_read && !texture.usage().contains(TextureUsages::TEXTURE_BINDING) {
            "hybrid mode reads the depth texture, which lacks TEXTURE_BINDING".into()
        } else if self.layer >= texture.depth_or_array_layers() {
            format!("the depth texture has no layer {}", self.layer)
        } else if !fits(x, width, texture.width()) || !fits(y, height, texture.height()) {
            let (w, h) = (texture.width(), texture.height());
            format!(
                "the viewport {width}x{height} at ({x}, {y}) is empty or outside the {w}x{h} depth texture"
            )
        } else {
            return Ok(());
        };
        Err(Error::Target(fault))
    }

    /// The difference in depth below which two surfaces may be stored as equal.
    pub fn depth_step(&self) -> f32 {
        match self.texture.format() {
            TextureFormat::Depth32Float | TextureFormat::Depth32FloatStencil8 => 0.0,
            TextureFormat::Depth16Unorm => 2.0 / 65535.0,
            _ => 2.0 / 16_777_215.0,
        }
    }

    /// The viewport's width and height.
    pub(super) fn size(&self) -> [u32; 2] {
        [self.viewport.width, self.viewport.height]
    }
}
