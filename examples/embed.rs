//! The renderer inside a host application, drawing into the host's own multisampled textures.
//!
//! `cargo run --example embed`

use occlux::glam::{Affine3A, Vec3, vec3};
use occlux::headless::Gpu;
use occlux::{Camera, Error, Instance, Material, Mesh, Mode, RenderView, Renderer, Target};
use wgpu::{TextureFormat, TextureUsages};

const WIDTH: u32 = 640;
const HEIGHT: u32 = 360;

fn main() -> Result<(), Error> {
    // What the host already has: a device, a queue and textures.
    let gpu = Gpu::new()?;
    let texture = |format, sample_count| {
        gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: WIDTH, height: HEIGHT, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            // `hybrid` reads the depth texture.
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        })
    };
    let color = texture(TextureFormat::Bgra8UnormSrgb, 4);
    let depth = texture(TextureFormat::Depth32Float, 4);
    let screen = texture(TextureFormat::Bgra8UnormSrgb, 1);

    // A wall with 2,500 crates behind it. Nothing is marked as an occluder.
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    let plaster = renderer.add_material(&Material::new([0.8, 0.7, 0.6, 1.0]))?;
    let wall = renderer.add_mesh(&Mesh::cuboid(vec3(8.0, 3.0, 0.2)), plaster)?;
    let small = renderer.add_mesh(&Mesh::cuboid(Vec3::splat(0.3)), plaster)?;
    renderer.add_instance(Instance::new(wall, Affine3A::from_translation(vec3(0.0, 3.0, 0.0))))?;
    for i in 0..2500 {
        let at = vec3((i % 50) as f32 - 25.0, 0.3, -2.0 - (i / 50) as f32);
        renderer.add_instance(Instance::new(small, Affine3A::from_translation(at)))?;
    }

    // The camera steps out from behind the wall.
    let mut view = RenderView::new(&renderer, Mode::Hybrid);
    for step in 0..6 {
        let eye = vec3(step as f32 * 1.5, 1.7, 6.0);
        let camera = Camera::look_at(eye, eye - Vec3::Z, 1.0, WIDTH as f32 / HEIGHT as f32, 0.1)?;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let target = Target::new(&color, &depth).with_resolve(&screen);
        renderer.render(&mut encoder, &mut view, &camera, &target)?;
        gpu.queue.submit([encoder.finish()]);

        // An application would not wait: it would show the counters of an earlier frame.
        gpu.wait()?;
        view.poll();
        let counters = view.counters().expect("the frame has finished");
        println!("frame {step}: {} drawn, {} behind others", counters.drawn, counters.occluded);
        assert!(counters.drawn > 0 && counters.occluded > 0);
    }
    Ok(())
}
