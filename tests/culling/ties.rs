//! Coplanar surfaces resolve as they do with culling off, in whichever phase each is first drawn.

use crate::harness::*;

/// Two rows of sheets in one plane, in different colours and cut differently, and a block in front of them.
/// Returns the block.
fn road(scene: &mut Scene, emitters: [Emitter; 2]) -> InstanceId {
    let [tile, line] = [0, 1].map(|nth| {
        scene.mesh_by(emitters[nth], &sheet(), |material| {
            material.base_color = Vec4::splat(nth as f32).with_w(1.0)
        })
    });
    for x in -8..=8 {
        scene.put(tile, placed(Vec3::X * x as f32, Vec3::splat(0.5)));
    }
    scene.put(line, placed(Vec3::ZERO, vec3(16.0, 0.25, 1.0)));
    scene.props(30, Vec3::Z * -3.0, Vec3::splat(0.1));
    scene.block(placed(Vec3::Z, vec3(1.5, 1.0, 0.1)))
}

/// Drives the block along the road, so that it uncovers tiles which the first phase lacks.
fn drive(scene: &mut Scene, block: InstanceId, depth_first: bool) {
    let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
    view.set_depth_first(Some(depth_first));
    for step in 0..8 {
        let place = placed(vec3(step as f32 - 4.0, 0.0, 1.0), vec3(1.5, 1.0, 0.1));
        scene.renderer.set_transform(block, place).unwrap();
        let counters = scene.step(&mut view, &camera);
        assert!(step == 0 || counters.occluded > 30, "{counters:?}");
    }
}

#[test]
fn what_is_uncovered_does_not_cover_the_surface_that_lies_on_it() {
    use Emitter::{Records, Stream};
    for emitters in [[Records, Records], [Records, Stream], [Stream, Stream]] {
        on_each_device(|scene| {
            let block = road(scene, emitters);
            [false, true].into_iter().for_each(|depth_first| drive(scene, block, depth_first));
        });
    }
}

#[test]
fn each_sample_resolves_as_with_culling_off() {
    on_each_device(|scene| {
        if scene.set_canvas(wgpu::TextureFormat::Depth32Float, 4) {
            let block = road(scene, [Emitter::Records, Emitter::Stream]);
            [false, true].into_iter().for_each(|depth_first| drive(scene, block, depth_first));
        }
    });
}

#[test]
fn a_triangle_counts_once_however_many_passes_draw_it() {
    on_each_device(|scene| {
        let block = road(scene, [Emitter::Records, Emitter::Stream]);
        let mut views = [false, true].map(|depth_first| {
            let mut view = scene.view(Mode::Hybrid);
            view.set_depth_first(Some(depth_first));
            view
        });
        for step in 0..4 {
            scene.renderer.set_transform(block, placed(vec3(step as f32, 0.0, 1.0), Vec3::ONE)).unwrap();
            let [color_first, depth_first] = views.each_mut().map(|view| scene.step(view, &scene.front()));
            assert_eq!(color_first, depth_first);
            assert!(step == 0 || depth_first.triangles <= 18 * 2 + 12, "{depth_first:?}");
        }
    });
}

#[test]
fn a_prepass_leaves_the_holes_of_cut_outs_and_of_clip_planes() {
    on_each_device(|scene| {
        scene.renderer.lighting_mut().shading = Shading::Lit;
        let holes = Image::new(2, 2, [[255; 4], [0; 4], [0; 4], [255; 4]].concat());
        let fence = scene.mesh(&sheet(), |it| {
            (it.alpha, it.texture) = (Alpha::Mask(0.5), Some(Texture::new(holes.into())))
        });
        scene.put(fence, placed(Vec3::Z * 3.0, Vec3::splat(3.0)));
        scene.wall_and_props();
        let mut views = [Mode::Frustum, Mode::Hybrid].map(|mode| scene.view(mode));
        for planes in [&[][..], &[Vec4::new(-1.0, 0.0, 0.0, 2.0)]] {
            scene.show(&mut views, |view| view.set_clip_planes(planes).unwrap());
            let [_, hybrid] = views.each_mut().map(|view| {
                view.set_depth_first(Some(true));
                scene.step(view, &scene.front())
            });
            assert!(hybrid.occluded > 20, "{hybrid:?}");
        }
    });
}

#[test]
fn ties_are_resolved_only_once_and_only_after_confirm() {
    let gpu = best_gpu();
    let (canvas, mut culler) =
        (Canvas::new(&gpu, 8, 8).unwrap(), Culler::new(&gpu.device, &gpu.queue).unwrap());
    let camera = Camera::look_at(Vec3::Z, Vec3::ZERO, 1.0, 1.0, 0.1).unwrap();
    let [samples, unreadable] = [wgpu::BufferUsages::COPY_SRC, wgpu::BufferUsages::COPY_DST].map(|usage| {
        gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 8,
            usage,
            mapped_at_creation: false,
        })
    });
    let (view, mut encoder) = (&mut View::new(&culler, Mode::Hybrid), gpu.encoder());
    culler.cull(&mut encoder, view, &camera, &DepthTarget::new(canvas.depth())).unwrap();
    assert!(matches!(culler.resolve_ties(&mut encoder, view, &samples), Err(Error::Order(_))));
    culler.confirm(&mut encoder, view).unwrap();
    assert!(matches!(culler.resolve_ties(&mut encoder, view, &unreadable), Err(Error::Invalid(_))));
    culler.resolve_ties(&mut encoder, view, &samples).unwrap();
    assert!(matches!(culler.resolve_ties(&mut encoder, view, &samples), Err(Error::Order(_))));
    assert!(matches!(culler.confirm_all(&mut encoder, view), Err(Error::Order(_))));
    gpu.finish(encoder).unwrap();
}
