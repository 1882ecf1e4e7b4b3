//! Counts the passes that upload new textures, from wgpu's own log.
//!
//! wgpu opens command buffers for each pass and none for a copy, and Metal loses the device at the 4,097th that is
//! not submitted.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use occlux::glam::Vec3;
use occlux::headless::{Canvas, Gpu};
use occlux::{Alpha, Camera, Image, Material, Mode, RenderView, Renderer, Texture};

struct PassCounter(AtomicUsize);
static PASSES: PassCounter = PassCounter(AtomicUsize::new(0));

impl log::Log for PassCounter {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target() == "wgpu_core::command"
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) && record.args().to_string().starts_with("Finished encoding") {
            self.0.fetch_add(1, Ordering::Relaxed);
        }
    }

    fn flush(&self) {}
}

/// The passes of a first frame that brings this many textures, half of them blended. With `in_steps`, they go
/// up before the frame, by `upload_textures`, and the result is the most passes in one step.
fn passes(gpu: &Gpu, textures: u32, [width, height]: [u32; 2], in_steps: bool) -> usize {
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue).unwrap();
    for alpha in [Alpha::Opaque, Alpha::Blend].into_iter().cycle().take(textures as usize) {
        let image = Image::new(width, height, vec![200; (width * height * 4) as usize]);
        let mut material = Material::default();
        (material.alpha, material.texture) = (alpha, Some(Texture::new(Arc::new(image))));
        renderer.add_material(&material).unwrap();
    }
    let (canvas, mut view) = (Canvas::new(gpu, 8, 8).unwrap(), RenderView::new(&renderer, Mode::Off));
    let camera = Camera::look_at(Vec3::Z, Vec3::ZERO, 1.0, 1.0, 0.1).unwrap();
    let (mut most, mut has_more) = (0, true);
    while has_more {
        let mut encoder = gpu.encoder();
        has_more = in_steps && renderer.upload_textures(&mut encoder);
        if !in_steps {
            renderer.render(&mut encoder, &mut view, &camera, &canvas.target()).unwrap();
        }
        gpu.finish(encoder).unwrap();
        most = most.max(PASSES.0.swap(0, Ordering::Relaxed));
    }
    most
}

#[test]
fn the_number_of_passes_does_not_follow_the_number_of_new_textures() {
    let gpu = Gpu::new().unwrap();
    log::set_logger(&PASSES).unwrap();
    log::set_max_level(log::LevelFilter::Trace);
    // An image of this size has its mipmaps made on the GPU.
    let few = passes(&gpu, 2, [80, 64], false);
    assert!(few >= 2, "the log shows only {few} passes");
    assert_eq!(passes(&gpu, 200, [80, 64], false), few);
    assert_eq!(passes(&gpu, 200, [80, 64], true), 1);
    // One of this size goes up in bands, and its coarsest levels need a second pass.
    assert_eq!(passes(&gpu, 3, [1024, 512], true), 2);
}
