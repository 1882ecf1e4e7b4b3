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
    /// What [`Self::read_color`] copies each band into, once it has been called.
    color_bands: Vec<Owned<wgpu::Buffer>>,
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
            color_bands: Vec::new(),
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
        let bands = self.bands(sample_row.max(color_row(width).into()));

        owned::in_use_by(encoder);
        let band = |(top, rows): (u32, u32)| {
            let buffers = [color_row(width).into(), sample_row].map(|row| self.readable(row, rows));
            self.copy_color(encoder, (top, rows), &buffers[0]);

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
        Capture { gpu: self.gpu.clone(), size: [width, height], bands: bands.into_iter().map(band).collect() }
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

    /// As [`Self::read`] for the colour alone, which is far less to copy. The picture has no samples.
    ///
    /// # Errors
    /// If the device is lost. Also in a browser.
    pub fn read_color(&mut self, mut encoder: wgpu::CommandEncoder) -> Result<Picture, Error> {
        let (width, height) = (self.depth.width(), self.depth.height());
        let row = color_row(width).into();
        let bands = self.bands(row);
        // A read that fails may leave them mapped, so only one that succeeds puts them back.
        let mut buffers = std::mem::take(&mut self.color_bands);
        buffers.extend(bands[buffers.len()..].iter().map(|&(_, rows)| self.readable(row, rows)));
        for (&band, buffer) in bands.iter().zip(&buffers) {
            self.copy_color(&mut encoder, band, buffer);
            encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
        }
        self.gpu.queue.submit([encoder.finish()]);
        block_on(self.gpu.idle())?;

        let mut picture = Picture { width, height, color: Vec::new(), samples: Vec::new() };
        for buffer in &buffers {
            append_color(&mut picture, &contents(buffer)?);
            buffer.unmap();
        }
        self.color_bands = buffers;
        Ok(picture)
    }

    /// The top row and the number of rows of each band, where a row takes this many bytes.
    fn bands(&self, row_bytes: u64) -> Vec<(u32, u32)> {
        let limit = gpu::grow::size_limit(&self.gpu.device.limits(), BufferUsages::STORAGE);
        let (rows, height) = ((BAND_BYTES.min(limit) / row_bytes).max(1) as u32, self.depth.height());
        (0..height).step_by(rows as usize).map(|top| (top, rows.min(height - top))).collect()
    }

    fn readable(&self, row_bytes: u64, rows: u32) -> Owned<wgpu::Buffer> {
        Owned::from(self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("occlux band"),
            size: row_bytes * u64::from(rows),
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        }))
    }

    fn copy_color(&self, encoder: &mut wgpu::CommandEncoder, (top, rows): (u32, u32), buffer: &wgpu::Buffer) {
        let (source, width) = (self.resolved.as_ref().unwrap_or(&self.color), self.depth.width());
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(color_row(width)), ..Default::default() };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: top, z: 0 },
                ..source.as_image_copy()
            },
            wgpu::TexelCopyBufferInfo { buffer, layout },
            wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 },
        );
    }
}

fn contents(band: &wgpu::Buffer) -> Result<wgpu::BufferView, Error> {
    compat::mapped(band, ..).map_err(|error| Error::Lost(format!("the picture did not come back: {error}")))
}

fn append_color(picture: &mut Picture, band: &[u8]) {
    for row in band.chunks(color_row(picture.width) as usize) {
        picture.color.extend_from_slice(&row.as_chunks().0[..picture.width as usize]);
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
        for [color, samples] in &self.bands {
            append_color(&mut picture, &contents(color)?);
            picture.samples.extend_from_slice(bytemuck::cast_slice(&contents(samples)?));
        }
        Ok(picture)
    }
}
