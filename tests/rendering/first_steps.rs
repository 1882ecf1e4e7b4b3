//! A host that lets Occlux draw its meshes.

use occlux::glam::{Affine3A, Vec3, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{Camera, Error, Instance, Material, Mesh, Mode, RenderView, Renderer};

#[test]
fn a_wall_hides_a_crate_until_it_is_removed() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let canvas = Canvas::new(&gpu, 128, 128)?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    let paint = renderer.add_material(&Material::new([0.9, 0.4, 0.1, 1.0]))?;
    let slab = renderer.add_mesh(&Mesh::cuboid(vec3(4.0, 4.0, 0.1)), paint)?;
    let cube = renderer.add_mesh(&Mesh::cuboid(Vec3::splat(0.5)), paint)?;
    let wall = renderer.add_instance(Instance::new(slab, Affine3A::IDENTITY))?;
    let behind = renderer.add_instance(Instance::new(cube, Affine3A::from_translation(Vec3::Z * -5.0)))?;

    let camera = Camera::look_at(Vec3::Z * 10.0, Vec3::ZERO, 1.0, 1.0, 0.1)?;
    let mut view = RenderView::new(&renderer, Mode::Hybrid);
    view.settings_mut().always_cull = true;
    let middle_pixel = |renderer: &mut Renderer, view: &mut RenderView| {
        let mut encoder = gpu.encoder();
        renderer.render(&mut encoder, view, &camera, &canvas.target_with_ids())?;
        let picture = canvas.read(encoder)?;
        view.poll();
        Ok::<_, Error>(picture.samples[64 * 128 + 64].instance())
    };

    for _ in 0..3 {
        assert_eq!(middle_pixel(&mut renderer, &mut view)?, Some(wall.index()));
    }
    let counters = view.counters().unwrap();
    assert_eq!((counters.instances, counters.drawn, counters.occluded), (2, 1, 1));
    assert!(view.visibility(renderer.culler(), behind).is_hidden());

    renderer.remove_instance(wall)?;
    assert_eq!(middle_pixel(&mut renderer, &mut view)?, Some(behind.index()));
    Ok(())
}
