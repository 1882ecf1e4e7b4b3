//! A clip plane at the waterline, seen from below as a reflection is. It cuts the left wall open, so
//! that wall's occluder is not used. The right wall is clear of it, and still hides its pebbles.
//!
//! `cargo run --example cut_open -- docs/images/cut-open.png` draws the figure in `docs/exactness.md`.

use occlux::glam::{Affine3A, Vec3, Vec4, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{Camera, Instance, Material, Mesh, Mode, Occluder, RenderView, Renderer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::new()?;
    let (mut renderer, canvas) = (Renderer::new(&gpu.device, &gpu.queue)?, Canvas::new(&gpu, 800, 300)?);
    let mut cube = |color: [f32; 4]| {
        let material = renderer.add_material(&Material::new(color))?;
        renderer.add_mesh(&Mesh::cuboid(Vec3::ONE), material)
    };
    let (stone, pebble) = (cube([0.5, 0.5, 0.5, 1.0])?, cube([0.9, 0.1, 0.05, 1.0])?);
    let at = |center, half| Affine3A::from_translation(center) * Affine3A::from_scale(half);
    for (x, bottom) in [(-2.0, -0.5), (2.0, 0.01)] {
        let half = vec3(1.7, 1.0 - bottom / 2.0, 1.0);
        let wall = renderer
            .add_instance(Instance::new(stone, at(vec3(x, bottom + half.y, -6.0), half)).without_proxies())?;
        renderer.culler_mut().add_occluder(Occluder::Box(half - 0.05), wall)?;
        for k in -4..=4 {
            let behind = at(vec3(x * 1.3 + k as f32 * 0.3, 0.5, -8.0), Vec3::splat(0.08));
            renderer.add_instance(Instance::new(pebble, behind).without_proxies())?;
        }
    }

    let camera = Camera::look_at(vec3(0.0, -1.5, 0.0), vec3(0.0, 0.7, -5.0), 0.6, 800.0 / 300.0, 0.1)?;
    let mut shoot = |mode| {
        let (mut view, mut encoder) = (RenderView::new(&renderer, mode), gpu.encoder());
        view.set_clip_planes(&[Vec4::Y])?;
        renderer.render(&mut encoder, &mut view, &camera, &canvas.target_with_ids())?;
        let picture = canvas.read(encoder)?;
        view.poll();
        Ok::<_, occlux::Error>((picture, view.counters().expect("the frame has finished")))
    };
    let ((reference, _), (picture, counters)) = (shoot(Mode::Off)?, shoot(Mode::Proxy)?);
    println!("{} occluder was used, and hid {} pebbles", counters.occluders, counters.occluded);
    assert!(picture == reference && (counters.occluders, counters.occluded) == (1, 9));
    if let Some(file) = std::env::args_os().nth(1) {
        image::save_buffer(
            file,
            picture.color.as_flattened(),
            picture.width,
            picture.height,
            image::ColorType::Rgba8,
        )?;
    }
    Ok(())
}
