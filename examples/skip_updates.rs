//! Visibility for game logic: cows are animated only while they can be seen, a lamp is lit only
//! while its glow can, and a window answers the same question on the CPU with no delay.
//!
//! `cargo run --example skip_updates`

use occlux::glam::{Affine3A, Vec2, Vec3, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{Aabb, Camera, Error, Instance, Material, Mesh, Mode, RenderView, Renderer, Shape, Window};

const FRAMES: usize = 9;

fn main() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let canvas = Canvas::new(&gpu, 640, 360)?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    let white = renderer.add_material(&Material::default())?;

    // A wall of four slabs, round an opening two units square.
    let window = Window::new(Affine3A::IDENTITY, Vec2::splat(2.0));
    let slab = renderer.add_mesh(&Mesh::cuboid(vec3(10.0, 10.0, 0.1)), white)?;
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y] {
        renderer.add_instance(Instance::new(slab, Affine3A::from_translation(side * 11.0)))?;
    }
    let body = renderer.add_mesh(&Mesh::cuboid(Vec3::splat(0.3)), white)?;
    let mut cows = Vec::new();
    for x in -20..20 {
        let home = Affine3A::from_translation(vec3(x as f32, -1.0, -16.0));
        cows.push((renderer.add_instance(Instance::new(body, home))?, home));
    }

    // The reach of a lamp: bounds that are tested like any others, and draw nothing.
    let culler = renderer.culler_mut();
    let glow = culler.add_shape(&Shape::bounds_only(Aabb::from_center(Vec3::ZERO, Vec3::ONE)))?;
    let lamp = culler.add_instance(Instance::new(glow, Affine3A::from_translation(vec3(0.0, 1.0, -12.0))))?;

    let mut view = RenderView::new(&renderer, Mode::Hybrid);
    // In so light a scene `hybrid` would stop testing occlusion, and call all in the frustum visible.
    view.settings_mut().always_cull = true;

    let (mut skipped, mut switches) = (0, Vec::new());
    for frame in 0..FRAMES {
        let eye = vec3(frame as f32 * 0.75 - 3.0, 0.0, 4.0);

        // The GPU's answers are from an earlier frame. Until there is one, a cow is not hidden.
        view.poll();
        let mut animated = 0;
        for &(cow, home) in &cows {
            if !view.visibility(renderer.culler(), cow).is_hidden() {
                renderer.set_transform(cow, home * Affine3A::from_rotation_y(frame as f32 * 0.1))?;
                animated += 1;
            }
        }
        skipped += cows.len() - animated;
        view.take_changes(renderer.culler(), |id, visible| {
            if id == lamp {
                println!("the lamp goes {}", if visible { "on" } else { "off" });
                switches.push(visible);
            }
        });

        // The window's answer is for this very frame, but knows of no other obstacle.
        let (frustum, mut framed) = (window.frustum(eye), 0);
        for &(cow, _) in &cows {
            framed += usize::from(frustum.sees_box(renderer.culler().bounds(cow)?));
        }
        println!("frame {frame}: {animated} of {} cows animated, {framed} in the window", cows.len());
        assert!(animated > 0 && (1..cows.len()).contains(&framed));

        let camera = Camera::look_at(eye, eye - Vec3::Z, 1.0, 640.0 / 360.0, 0.1)?;
        let mut encoder = gpu.encoder();
        renderer.render(&mut encoder, &mut view, &camera, &canvas.target())?;
        // Waiting keeps the answers exactly one frame old. An application would only submit.
        gpu.finish(encoder)?;
    }
    println!("{skipped} of {} updates skipped", FRAMES * cows.len());
    assert!(skipped > FRAMES * cows.len() / 2);
    assert_eq!(switches, [true, false], "the lamp passes the opening once");
    Ok(())
}
