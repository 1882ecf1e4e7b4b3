//! Textures to draw into, and reading them back.

use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

use super::Gpu;
use super::blocking::block_on;
use super::picture::{Picture, Sample};
use crate::core::error::Error;
use crate::gpu::owned::{self, Owned};
use crate::gpu::{self, bind, compat, shader};
use crate::render::target::Target;

/// Pictures are read in bands of rows no larger than this, which any device can bind.
const BAND_BYTES: u64 = 32 << 20;

/// sRGB colour, depth and id textures of one size.
pub struct Canvas {
    gpu: Gpu,
    color: Owned<wgpu::Texture>,
    resolved: Option<Owned<wgpu::Texture>>,
    depth: Owned<wgpu::Texture>,
    ids: Owned<wgpu::Texture>,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
}

/// A picture on its way back from the GPU.
pub struct Capture {
    gpu: Gpu,
    size: [u32; 2],
    /// The colour rows and the samples of each band.
    bands: Vec<[Owned<wgpu::Buffer>; 2]>,
}

impl Canvas {
    /// The format of the colour texture.
    pub const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

    /// A canvas with float depth and one sample for each pixel.
    ///
    /// # Errors
    /// If the size is zero or too large for the device.
    pub fn new(gpu: &Gpu, width: u32, height: u32) -> Result<Self, Error> {
        Self::with(gpu, width, height, TextureFormat::Depth32Float, 1)
    }

    /// A canvas with this depth format, and 1 or 4 samples for each pixel.
    ///
    /// # Errors
    /// If the device cannot make it.
    pub fn with(
        gpu: &Gpu,
        width: u32,
        height: u32,
        depth_format: TextureFormat,
        samples: u32,
    ) -> Result<Self, Error> {
        let (device, limit) = (&gpu.device, gpu.device.limits().max_texture_dimension_2d);
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(Error::Target(format!("{width}x{height} is not between 1x1 and {limit}x{limit}")));
        }
        if !depth_format.has_depth_aspect()
            || !device.features().contains(depth_format.required_features())
            || ![1, 4].contains(&samples)
        {
            return Err(Error::Target(format!(
                "a canvas cannot have {samples} samples of {depth_format:?} depth"
            )));
        }
        if samples > 1 && gpu::quirks::Quirks::of(device).cannot_read_samples {
            return Err(Error::Target("wgpu's GL back end cannot read a multisampled texture".into()));
        }
        let drawn = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let texture = |format, samples, usage| {
            Owned::from(gpu::texture(device, "occlux canvas", [width, height], format, samples, usage))
        };
        let copied =
            || texture(Self::COLOR_FORMAT, 1, drawn | TextureUsages::COPY_SRC | TextureUsages::COPY_DST);
        let many = samples > 1;
        let types = [
            bind::UNIFORM,
            bind::depth(many),
            bind::texture(wgpu::TextureSampleType::Uint, many),
            bind::WRITE,
        ];
        let layout = bind::layout(device, "occlux capture", wgpu::ShaderStages::COMPUTE, &types);
        let module = shader::capture(many).module(device);
        Ok(Self {
            gpu: gpu.clone(),
            color: if many { texture(Self::COLOR_FORMAT, samples, drawn) } else { copied() },
            resolved: many.then(copied),
            depth: texture(depth_format, samples, drawn),
            ids: texture(Target::ID_FORMAT, samples, drawn),
            pipeline: bind::compute(device, &module, "capture", &[&layout]),
            layout,
        })
    }

    /// The colour texture that passes draw into.
    pub fn color(&self) -> &wgpu::Texture {
        &self.color
    }

    /// The depth texture.
    pub fn depth(&self) -> &wgpu::Texture {
        &self.depth
    }

    /// A target of colour and depth, as an application would have.
    pub fn target(&self) -> Target<'_> {
        self.resolved.as_deref().into_iter().fold(Target::new(&self.color, &self.depth), Target::with_resolve)
    }

    /// A target that also gets ids, which comparing pictures needs to tell ties from faults.
    pub fn target_with_ids(&self) -> Target<'_> {
        self.target().with_ids(&self.ids)
    }

    /// Records a copy of what the canvas holds at this point of the encoder.
    pub fn capture(&self, encoder: &mut wgpu::CommandEncoder) -> Capture {
        let (device, width, height, samples) =
            (&self.gpu.device, self.depth.width(), self.depth.height(), self.depth.sample_count());
        let depth = gpu::layer_view(&self.depth, 0, wgpu::TextureAspect::DepthOnly);
        let ids = self.ids.create_view(&Default::default());
        let sample_row = u64::from(width * samples) * size_of::<Sample>() as u64;
        let capacity = BAND_BYTES.min(gpu::grow::size_limit(&device.limits(), BufferUsages::STORAGE));
        let band_rows = (capacity / sample_row.max(color_row(width).into())).max(1) as u32;

        owned::in_use_by(encoder);
        let band = |top: u32| {
            let rows = band_rows.min(height - top);
            let read = |size| {
                let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
                device.create_buffer(&wgpu::BufferDescriptor {
                    label: None,
                    size,
                    usage,
                    mapped_at_creation: false,
                })
            };
            let buffers = [read(u64::from(color_row(width) * rows)), read(sample_row * u64::from(rows))]
                .map(Owned::from);
            let source = self.resolved.as_ref().unwrap_or(&self.color).as_image_copy();
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(color_row(width)), ..Default::default() };
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y: top, z: 0 }, ..source },
                wgpu::TexelCopyBufferInfo { buffer: &buffers[0], layout },
                wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 },
            );

            let uniform =
                gpu::buffer_with(device, "occlux band", &[top, rows, width, samples], BufferUsages::UNIFORM);
            let words = gpu::buffer(
                device,
                "occlux band",
                buffers[1].size(),
                BufferUsages::STORAGE | BufferUsages::COPY_SRC,
            );
            let [depth, ids] = [&depth, &ids].map(BindingResource::TextureView);
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(
                0,
                &bind::group(
                    device,
                    &self.layout,
                    [uniform.as_entire_binding(), depth, ids, words.as_entire_binding()],
                ),
                &[],
            );
            pass.dispatch_workgroups(width.div_ceil(8), rows.div_ceil(8), 1);
            drop(pass);
            encoder.copy_buffer_to_buffer(&words, 0, &buffers[1], 0, buffers[1].size());
            drop([uniform, words].map(Owned::from));
            buffers
                .iter()
                .for_each(|buffer| encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop));
            buffers
        };
        Capture {
            gpu: self.gpu.clone(),
            size: [width, height],
            bands: (0..height).step_by(band_rows as usize).map(band).collect(),
        }
    }

    /// Submits the encoder, and waits for what the canvas then holds.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn read(&self, encoder: wgpu::CommandEncoder) -> Result<Picture, Error> {
        block_on(self.picture(encoder))
    }

    /// [`Self::read`] for code that also runs in a browser. Anywhere else it blocks.
    ///
    /// # Errors
    /// If the device is lost.
    pub async fn picture(&self, mut encoder: wgpu::CommandEncoder) -> Result<Picture, Error> {
        let capture = self.capture(&mut encoder);
        self.gpu.queue.submit([encoder.finish()]);
        capture.picture().await
    }
}

fn color_row(width: u32) -> u32 {
    (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl Capture {
    /// Waits for the picture.
    ///
    /// # Errors
    /// If its encoder has not been submitted, or the device is lost. Also in a browser.
    pub fn wait(self) -> Result<Picture, Error> {
        block_on(self.picture())
    }

    /// [`Self::wait`] for code that also runs in a browser. Anywhere else it blocks.
    ///
    /// # Errors
    /// If its encoder has not been submitted, or the device is lost.
    pub async fn picture(self) -> Result<Picture, Error> {
        self.gpu.idle().await?;
        let [width, height] = self.size;
        let mut picture = Picture { width, height, color: Vec::new(), samples: Vec::new() };
        for band in &self.bands {
            let [color, samples] = band.each_ref().map(|buffer| {
                compat::mapped(buffer, ..)
                    .map_err(|error| Error::Lost(format!("the picture did not come back: {error}")))
            });
            for row in color?.chunks(color_row(width) as usize) {
                picture.color.extend_from_slice(&row.as_chunks().0[..width as usize]);
            }
            picture.samples.extend_from_slice(bytemuck::cast_slice(&samples?));
        }
        Ok(picture)
    }
}
