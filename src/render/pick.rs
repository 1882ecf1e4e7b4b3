//! Finds the instance under a pixel, without a stall.

use glam::{Mat4, vec3};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::cull::Culler;
use crate::cull::shape::InstanceId;
use crate::gpu::{self, readback::Readback};
use crate::render::target::Target;
use crate::render::{RenderView, Renderer};

/// A pick draws a square of this many pixels each way, since a line is lifted by the depth of those round it.
const SIDE: u32 = 5;

/// The answer to [`Renderer::pick`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pick {
    /// The view's frame that it is from.
    pub frame: u64,
    /// The pixel that was asked about.
    pub pixel: [u32; 2],
    /// What wrote the depth there. `None` if nothing did, or that has since been removed.
    pub instance: Option<InstanceId>,
}

#[derive(Clone, Copy)]
struct Question {
    frame: u64,
    pixel: [u32; 2],
    revision: u64,
    /// Counts the view's questions from 1.
    number: u32,
}

#[derive(Default)]
pub(super) struct Picker {
    /// A few pixels of colour, depth and ids, and a buffer for the id and the question's number.
    target: Option<([wgpu::Texture; 3], wgpu::Buffer)>,
    readback: Readback<Question>,
    asked: u32,
    /// The latest question that has come back, with its id.
    latest: Option<(Question, u32)>,
}

impl Renderer {
    /// Asks which instance shows at a pixel of the view's last frame, counted from the top left of the
    /// target. Call it after [`Self::render`]. [`RenderView::picked`] has the answer once the encoder has run.
    ///
    /// It draws that frame's lists again round that pixel, so the target needs no ids. Surfaces that write
    /// no depth cannot be picked.
    ///
    /// # Errors
    /// If the pixel is outside the viewport, or the scene was edited since the view was rendered.
    pub fn pick(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut RenderView,
        pixel: [u32; 2],
    ) -> Result<(), Error> {
        let (camera, viewport) = view.last_frame.ok_or(Error::Order("the view has not been rendered"))?;
        let [x, y] = [pixel[0].wrapping_sub(viewport.x), pixel[1].wrapping_sub(viewport.y)];
        if x >= viewport.width || y >= viewport.height {
            return Err(Error::Invalid(format!("the pixel {pixel:?} is outside the viewport")));
        }
        let [x, y, width, height] = [x, y, viewport.width, viewport.height].map(|number| number as f32);
        let narrow = Mat4::from_scale(vec3(1.0 / SIDE as f32, 1.0 / SIDE as f32, 1.0))
            * Mat4::from_translation(vec3(width - 2.0 * x - 1.0, 2.0 * y + 1.0 - height, 0.0))
            * Mat4::from_scale(vec3(width, height, 1.0));
        let camera =
            Camera::new(camera.view_from_world(), narrow * camera.clip_from_view(), camera.depth_order())?;

        let new_target = || {
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
            let texture = |format| gpu::texture(&self.device, "occlux pick", [SIDE; 2], format, 1, usage);
            let buffer =
                gpu::buffer(&self.device, "occlux pick", 0, BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
            ([TextureFormat::Rgba8Unorm, TextureFormat::Depth32Float, Target::ID_FORMAT].map(texture), buffer)
        };
        let ([color, depth, ids], buffer) = view.picker.target.get_or_insert_with(new_target).clone();
        self.redraw(encoder, view, &camera, &Target::new(&color, &depth).with_ids(&ids))?;
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: Default::default() };
        let origin = wgpu::Origin3d { x: SIDE / 2, y: SIDE / 2, z: 0 };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin, ..ids.as_image_copy() },
            to,
            Default::default(),
        );

        let (frame, picker) = (view.next_frame() - 1, &mut view.picker);
        picker.collect();
        picker.asked = picker.asked % u32::MAX + 1;
        gpu::write(&self.device, encoder, &buffer, 4, &[picker.asked]);
        let question = Question { frame, pixel, revision: self.culler.revision(), number: picker.asked };
        picker.readback.request(&self.device, encoder, &[(&buffer, 0..8)], question);
        Ok(())
    }
}

impl Picker {
    /// An answer without its question's number is from a submit that wgpu rejected.
    fn collect(&mut self) {
        self.readback.collect(|question, words| {
            if words[1] == question.number {
                self.latest = Some((question, words[0]));
            }
        });
    }
}

impl RenderView {
    /// The latest answer to [`Renderer::pick`] that has come back.
    pub fn picked(&mut self, culler: &Culler) -> Option<Pick> {
        self.picker.collect();
        let (Question { frame, pixel, revision, .. }, id) = self.picker.latest?;
        Some(Pick {
            frame,
            pixel,
            instance: id.checked_sub(1).and_then(|index| culler.instance_then(index, revision)),
        })
    }
}
