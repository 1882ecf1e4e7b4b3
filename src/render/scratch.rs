//! Textures that are used only within a frame, so that all views can share them.

use wgpu::{Texture, TextureFormat, TextureUsages, TextureView};

use crate::gpu;
use crate::gpu::owned::Owned;

/// One that this many frames in a row have not asked for is freed.
const PATIENCE: u32 = 8;

struct Kept {
    texture: Owned<Texture>,
    view: TextureView,
    idle_frames: u32,
}

pub(super) struct Scratch {
    device: wgpu::Device,
    kept: Vec<Kept>,
}

impl Scratch {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), kept: Vec::new() }
    }

    /// Call this as each frame begins.
    pub(super) fn age(&mut self) {
        self.kept.iter_mut().for_each(|kept| kept.idle_frames += 1);
        self.kept.retain(|kept| kept.idle_frames <= PATIENCE);
    }

    /// Each format must always come with the same usage.
    pub(super) fn get(
        &mut self,
        size: [u32; 2],
        format: TextureFormat,
        samples: u32,
        usage: TextureUsages,
    ) -> (Texture, TextureView) {
        let fits = |Kept { texture, .. }: &Kept| {
            ([texture.width(), texture.height()], texture.format(), texture.sample_count())
                == (size, format, samples)
        };
        let index = self.kept.iter().position(fits).unwrap_or_else(|| {
            let texture = gpu::texture(&self.device, "occlux scratch", size, format, samples, usage);
            self.kept.push(Kept {
                view: texture.create_view(&Default::default()),
                texture: texture.into(),
                idle_frames: 0,
            });
            self.kept.len() - 1
        });
        let kept = &mut self.kept[index];
        kept.idle_frames = 0;
        (Texture::clone(&kept.texture), kept.view.clone())
    }

    pub(super) fn bytes(&self) -> u64 {
        let bytes = |Kept { texture, .. }: &Kept| {
            texture.format().theoretical_memory_footprint(texture.size()) * u64::from(texture.sample_count())
        };
        self.kept.iter().map(bytes).sum()
    }
}
