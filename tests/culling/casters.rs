//! A host's own shadow maps: a light's view is culled by what a camera sees, and may have clamped depth.

use occlux::glam::camera::rh::{proj::directx as lens, view::look_to_mat4};

use crate::harness::*;

/// Lights that look straight down from 20 up, as a sun and as a spot, in both orders of depth.
fn lights() -> [Camera; 4] {
    let view = look_to_mat4(Vec3::Y * 20.0, Vec3::NEG_Y, Vec3::Z);
    [
        (lens::orthographic(-30.0, 30.0, -30.0, 30.0, 60.0, 0.0), DepthOrder::Reversed),
        (lens::orthographic(-30.0, 30.0, -30.0, 30.0, 0.0, 60.0), DepthOrder::Ordinary),
        (lens::perspective_infinite_reverse(2.2, 1.0, 1.0), DepthOrder::Reversed),
        (lens::perspective(2.2, 1.0, 1.0, 60.0), DepthOrder::Ordinary),
    ]
    .map(|(projection, order)| Camera::new(view, projection, order).unwrap())
}

/// Culls a frame of a light's view whose map stays empty, and says which instances it keeps.
fn kept<const N: usize>(
    scene: &mut Scene,
    view: &mut View,
    light: &Camera,
    receivers: Option<&View>,
    ids: [InstanceId; N],
) -> [bool; N] {
    let (map, mut encoder) = (Canvas::new(&scene.gpu, 256, 256).unwrap(), scene.gpu.encoder());
    let (culler, target) = (scene.renderer.culler_mut(), &DepthTarget::new(map.depth()));
    match receivers {
        Some(receivers) => culler.cull_casters(&mut encoder, view, (light, target), receivers, 0.1).unwrap(),
        None => culler.cull(&mut encoder, view, light, target).unwrap(),
    }
    let depth_ops = Some(wgpu::Operations {
        load: wgpu::LoadOp::Clear(light.depth_order().far()),
        store: wgpu::StoreOp::Store,
    });
    let attachment = wgpu::RenderPassDepthStencilAttachment {
        view: &map.depth().create_view(&Default::default()),
        depth_ops,
        stencil_ops: None,
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        depth_stencil_attachment: Some(attachment),
        ..Default::default()
    });
    culler.confirm(&mut encoder, view).unwrap();
    scene.gpu.finish(encoder).unwrap();
    view.poll();
    ids.map(|id| !view.visibility(culler, id).is_hidden())
}

#[test]
fn a_light_keeps_only_the_casters_over_what_the_camera_sees() {
    on_each_device(|scene| {
        scene.block(placed(Vec3::Y * -0.5, vec3(90.0, 0.5, 90.0)));
        scene.wall(Vec3::Y * 5.0, vec3(90.0, 5.0, 0.1));
        let places =
            [vec3(0.0, 12.0, 2.0), vec3(0.0, 1.0, -10.0), vec3(0.0, -15.0, 6.0), vec3(0.0, 3.0, 18.0)];
        let ids = places.map(|at| scene.prop(at, 0.5));
        let (camera, mut player) = (scene.camera(vec3(0.0, 1.7, 10.0), Vec3::Y), scene.view(Mode::Hybrid));
        (0..2).for_each(|_| _ = scene.step(&mut player, &camera));
        for (nth, light) in lights().iter().enumerate() {
            for mode in [Mode::Proxy, Mode::Hybrid, Mode::Frustum] {
                let view = &mut View::new(scene.renderer.culler(), always(mode));
                // Overhead and out of sight; behind the wall; under the floor; behind the camera.
                let others = mode == Mode::Frustum;
                for _ in 0..2 {
                    assert_eq!(
                        kept(scene, view, light, Some(&player), ids),
                        [true, others, others, others],
                        "{nth}, {mode:?}"
                    );
                }
            }
        }

        // What has no depth test may receive a shadow behind the wall.
        let overlay = scene.mesh(&sheet(), |it| it.depth_test = false);
        scene.put(overlay, placed(Vec3::Z * -10.0, Vec3::ONE));
        scene.step(&mut player, &camera);
        let view = &mut View::new(scene.renderer.culler(), Mode::Hybrid);
        assert_eq!(kept(scene, view, &lights()[0], Some(&player), [ids[1], ids[3]]), [true, false]);
    });
}

#[test]
fn a_clamped_view_keeps_what_is_beyond_either_plane_and_culls_at_its_sides() {
    let scene = &mut Scene::new(&best_gpu());
    let ids = [Vec3::Y * 900.0, vec3(9.0, -900.0, 0.0), Vec3::X * 50.0].map(|at| scene.prop(at, 1.0));
    for light in &lights()[..2] {
        for (mode, clamps) in
            [(Mode::Frustum, true), (Mode::Proxy, true), (Mode::Hybrid, true), (Mode::Hybrid, false)]
        {
            let view = &mut View::new(scene.renderer.culler(), always(mode));
            view.clamp_depth(clamps);
            assert_eq!(kept(scene, view, light, None, ids), [clamps, clamps, false], "{mode:?}");
        }
    }
}

#[test]
fn receivers_that_are_not_ready_and_a_wrong_margin_are_refused() {
    let scene = &mut Scene::new(&best_gpu());
    let (camera, target, encoder) =
        (scene.front(), &DepthTarget::new(scene.canvas.depth()), &mut scene.gpu.encoder());
    let culler = scene.renderer.culler_mut();
    let [player, light] = &mut [(); 2].map(|()| View::new(culler, Mode::Hybrid));
    culler.cull(encoder, player, &camera, target).unwrap();
    assert!(matches!(
        culler.cull_casters(encoder, light, (&camera, target), player, 0.0),
        Err(Error::Order(_))
    ));
    culler.confirm(encoder, player).unwrap();
    assert!(matches!(
        culler.cull_casters(encoder, light, (&camera, target), player, -1.0),
        Err(Error::Invalid(_))
    ));
}
