//! Two eyes drawn into the layers of an array, as a headset takes them. Each eye has a view of its own, and the two share their
//! shadows. Each eye's picture is checked against the one that draws everything.
//!
//! `cargo run --example stereo`

use occlux::glam::{Affine3A, Vec3, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::wgpu::{self, TextureFormat, TextureUsages};
use occlux::{Camera, Error, Instance, Material, Mesh, Mode, RenderView, Renderer, Target};

const SIDE: u32 = 256;
/// Half the distance between the eyes, in metres.
const EYE_OFFSET: f32 = 0.032;

fn main() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    build_yard(&mut renderer)?;
    renderer.lighting_mut().shadow_distance = Some(40.0);

    // A headset's runtime would give the colour array.
    let color = two_layers(&gpu, Canvas::COLOR_FORMAT, TextureUsages::COPY_SRC);
    let depth = two_layers(&gpu, TextureFormat::Depth32Float, TextureUsages::TEXTURE_BINDING);
    let mut eyes = [(); 2].map(|()| RenderView::new(&renderer, Mode::Hybrid));
    let (canvas, mut off) = (Canvas::new(&gpu, SIDE, SIDE)?, RenderView::new(&renderer, Mode::Off));

    for frame in 0..3 {
        let camera = |layer: u32| {
            let eye = vec3(frame as f32 * 0.2 + (layer as f32 * 2.0 - 1.0) * EYE_OFFSET, 1.7, 7.0);
            Camera::look_at(eye, eye - Vec3::Z, 1.6, 1.0, 0.1)
        };
        let mut encoder = gpu.encoder();
        for (layer, view) in (0..).zip(&mut eyes) {
            renderer.render(
                &mut encoder,
                view,
                &camera(layer)?,
                &Target::new(&color, &depth).with_layer(layer),
            )?;
        }
        gpu.finish(encoder)?;

        for (layer, view) in (0..).zip(&mut eyes) {
            let mut encoder = gpu.encoder();
            renderer.render(&mut encoder, &mut off, &camera(layer)?, &canvas.target())?;
            let reference = canvas.read(encoder)?.color;
            let picture = read_layer(&gpu, &color, layer, &canvas)?;
            let wrong = picture.iter().zip(&reference).filter(|(own, reference)| own != reference).count();
            view.poll();
            let counters = view.counters().expect("the frame has finished");
            println!(
                "frame {frame}, eye {layer}: {} of {} drawn, {wrong} pixels differ from off",
                counters.drawn, counters.instances
            );
            assert!(wrong == 0 && counters.occluded > 0);
        }
    }
    Ok(())
}

/// A floor, a wall, and rows of crates on both sides of it.
fn build_yard(renderer: &mut Renderer) -> Result<(), Error> {
    let stone = renderer.add_material(&Material::new([0.6, 0.55, 0.5, 1.0]))?;
    let cube = renderer.add_mesh(&Mesh::cuboid(Vec3::ONE), stone)?;
    let (floor, wall) = ((Vec3::NEG_Y, vec3(30.0, 1.0, 30.0)), (Vec3::Y * 1.5, vec3(6.0, 1.5, 0.2)));
    let crate_at = |i: u32| (vec3((i % 30) as f32 - 15.0, 0.3, 2.5 - (i / 30) as f32), Vec3::splat(0.3));
    for (center, half) in (0..900).map(crate_at).chain([floor, wall]) {
        renderer.add_instance(Instance::new(
            cube,
            Affine3A::from_translation(center) * Affine3A::from_scale(half),
        ))?;
    }
    Ok(())
}

fn two_layers(gpu: &Gpu, format: TextureFormat, usage: TextureUsages) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("eyes"),
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 2 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    })
}

/// Copies a layer to the canvas, which can read it back.
fn read_layer(gpu: &Gpu, array: &wgpu::Texture, layer: u32, canvas: &Canvas) -> Result<Vec<[u8; 4]>, Error> {
    let mut encoder = gpu.encoder();
    let from = wgpu::TexelCopyTextureInfo {
        origin: wgpu::Origin3d { x: 0, y: 0, z: layer },
        ..array.as_image_copy()
    };
    encoder.copy_texture_to_texture(from, canvas.color().as_image_copy(), canvas.color().size());
    Ok(canvas.read(encoder)?.color)
}
