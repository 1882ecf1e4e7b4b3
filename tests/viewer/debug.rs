//! Debug drawing into a host's pass.

use occlux::debug::{LinePainter, Lines, PassFormat, PyramidPainter};
use occlux::glam::{Affine3A, Vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{Camera, Instance, Material, Mesh, Mode, RenderView, Renderer, wgpu};

const SIDE: u32 = 64;

/// Renders a wall over the left half of the picture, lets `draw` add to it, and returns the colours.
fn over_a_wall(
    draw: impl FnOnce(&Gpu, PassFormat, &mut wgpu::RenderPass<'_>, &RenderView, &Camera),
) -> Vec<[u8; 4]> {
    let gpu = Gpu::new().unwrap();
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue).unwrap();
    let material = renderer.add_material(&Material::new([0.5, 0.5, 0.5, 1.0])).unwrap();
    let mesh = renderer.add_mesh(&Mesh::cuboid(Vec3::new(10.0, 10.0, 0.1)), material).unwrap();
    renderer
        .add_instance(Instance::new(mesh, Affine3A::from_translation(Vec3::new(-10.0, 0.0, -5.0))))
        .unwrap();
    let camera = Camera::look_at(Vec3::ZERO, Vec3::NEG_Z, 1.0, 1.0, 0.1).unwrap();
    let (canvas, mut encoder) = (Canvas::new(&gpu, SIDE, SIDE).unwrap(), gpu.encoder());
    let mut view = RenderView::new(&renderer, Mode::Hybrid);
    renderer.render(&mut encoder, &mut view, &camera, &canvas.target()).unwrap();

    let [color, depth] =
        [canvas.color(), canvas.depth()].map(|texture| texture.create_view(&Default::default()));
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &color,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, ..Default::default() },
            resolve_target: None,
            depth_slice: None,
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth,
            depth_ops: None,
            stencil_ops: None,
        }),
        ..Default::default()
    });
    draw(
        &gpu,
        PassFormat::new(Canvas::COLOR_FORMAT, Some(canvas.depth().format()), 1),
        &mut pass,
        &view,
        &camera,
    );
    drop(pass);
    canvas.read(encoder).unwrap().color
}

#[test]
fn a_wall_hides_lines_in_the_scene_but_not_those_on_top() {
    let (in_scene, on_top) = ([255, 0, 0, 255], [0, 255, 0, 255]);
    let pixels = over_a_wall(|gpu, format, pass, _, camera| {
        let mut lines = Lines::new();
        // Enough of them that the painter's buffer must grow.
        for _ in 0..100 {
            lines.in_scene(in_scene).line(Vec3::new(-20.0, 1.0, -10.0), Vec3::new(20.0, 1.0, -10.0));
        }
        lines.on_top(on_top).line(Vec3::new(-20.0, -1.0, -10.0), Vec3::new(20.0, -1.0, -10.0));
        LinePainter::new(&gpu.device, &gpu.queue, format).draw(pass, &lines, camera);
    });
    let count = |color| pixels.iter().filter(|&&pixel| pixel == color).count() as u32;
    assert_eq!([count(in_scene), count(on_top)], [SIDE / 2, SIDE]);
}

#[test]
fn a_pyramid_level_is_black_where_it_hides_nothing() {
    let pixels = over_a_wall(|gpu, format, pass, view, _| {
        let level = view.pyramid().nth(1).unwrap();
        PyramidPainter::new(&gpu.device, &gpu.queue, format).draw(pass, level, [SIDE; 2]);
    });
    for (left, right) in pixels.chunks(SIDE as usize).map(|row| row.split_at(SIDE as usize / 2)) {
        assert!(left.iter().all(|&[r, _, b, _]| r > 200 && r > b), "{left:?}");
        assert!(right.iter().all(|&pixel| pixel == [0, 0, 0, 255]), "{right:?}");
    }
}
