//! A box is tested by where its faces lie, and not only by its rectangle and nearest corner.

use crate::harness::*;

#[test]
fn a_corridor_wall_hides_the_long_wall_just_behind_it_but_not_the_one_that_comes_through() {
    on_each_device(|scene| {
        scene.wall(vec3(-1.0, 0.0, 0.0), vec3(0.1, 40.0, 60.0));
        // Both pass the eye, so their rectangles are the whole screen.
        let behind = scene.block(placed(vec3(-1.8, 0.0, 8.0), vec3(0.1, 1.0, 5.0)));
        let slanted = Affine3A::from_rotation_y(-0.15) * Affine3A::from_scale(vec3(0.1, 1.0, 10.0));
        let through = scene.block(Affine3A::from_translation(vec3(-2.2, 0.0, 5.0)) * slanted);
        for lens in [Lens::Perspective, Lens::OrdinaryDepth, Lens::OffCenter] {
            scene.lens = lens;
            let truth = scene.truth(&scene.front());
            assert!(owned(&truth, behind) == 0 && owned(&truth, through) > 0);
            scene.assert_occludes(scene.front(), 1);
        }
    });
}

#[test]
fn a_slanted_beam_is_hidden_by_a_beam_that_covers_little_of_its_rectangle() {
    on_each_device(|scene| {
        let turn = Quat::from_rotation_z(0.7);
        scene.turned_wall(Vec3::ZERO, vec3(20.0, 1.6, 0.1), turn);
        scene.block(Affine3A::from_scale_rotation_translation(vec3(2.5, 0.1, 0.1), turn, Vec3::NEG_Z));
        for lens in LENSES {
            scene.lens = lens;
            scene.assert_occludes(scene.front(), 1);
        }
    });
}

#[test]
fn sheared_flat_and_mirrored_boxes_that_barely_break_a_slanted_wall_are_drawn() {
    use wgpu::TextureFormat::{Depth16Unorm, Depth32Float};
    on_each_device(|scene| {
        let (mut random, turn) = (Rng::with_seed(3), Quat::from_rotation_y(0.9));
        let mut signed = || vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
        scene.turned_wall(turn * Vec3::NEG_Z, vec3(9.0, 9.0, 1.0), turn);
        let shapes = [Mesh::cuboid(Vec3::ONE), sheet()];
        let sheet = scene.mesh(&sheet(), |material| material.double_sided = true);
        for i in 0..400 {
            let axes = [signed(), signed(), signed()].map(|axis| axis * vec3(0.8, 0.8, 0.1));
            let (mesh, sides) = if i % 2 == 0 { (scene.cube, 3) } else { (sheet, 2) };
            // Its highest corner stands up to 0.05 out of the wall, or up to 0.8 deep in it.
            let height: f32 = axes[..sides].iter().map(|axis| axis.z.abs()).sum();
            let lift = signed().x;
            let center = (signed() * 5.0).with_z(lift * if lift > 0.0 { 0.05 } else { 0.8 } - height);
            let local = Affine3A::from_cols(axes[0].into(), axes[1].into(), axes[2].into(), center.into());
            let transform = Affine3A::from_quat(turn) * local;
            let id = scene.renderer.add_instance(Instance::new(mesh, transform).without_proxies()).unwrap();
            scene.placed.insert(id.index(), (shapes[i % 2].clone(), transform));
        }
        for (format, samples) in [(Depth32Float, 1), (Depth32Float, 4), (Depth16Unorm, 1)] {
            if !scene.set_canvas(format, samples) {
                continue;
            }
            for lens in LENSES {
                scene.lens = lens;
                let cameras = [0.0, 0.04].map(|x| scene.camera(vec3(x, 0.3, 10.0), Vec3::ZERO));
                scene.assert_occludes_along(&cameras, 60);
            }
        }
    });
}

#[test]
fn a_thick_block_is_drawn_if_its_face_stands_a_millimetre_proud_of_the_wall() {
    on_each_device(|scene| {
        scene.wall(Vec3::ZERO, vec3(30.0, 20.0, 0.1));
        let [proud, _] =
            [(-3.0, 0.001), (3.0, -0.05)].map(|(x, lift)| scene.prop(vec3(x, 0.0, lift - 1.9), 2.0));
        for lens in LENSES {
            scene.lens = lens;
            assert!(owned(&scene.truth(&scene.front()), proud) > 1000);
            scene.assert_occludes(scene.front(), 1);
        }
    });
}
