//! Blended surfaces, which the GPU sorts, and the atlas that their textures share.

use std::sync::Arc;

use wgpu::{AddressMode, FilterMode};

use crate::harness::*;

fn glass(scene: &mut Scene, color: [f32; 3]) -> MeshId {
    scene.mesh(&sheet(), |material| {
        (material.alpha, material.base_color) = (Alpha::Blend, Vec3::from(color).extend(0.9))
    })
}

/// Which of red, green and blue is strongest in the middle of the picture.
fn in_front(scene: &mut Scene, camera: Camera) -> usize {
    scene.follow(&EXACT_MODES, &[camera; 2]);
    let picture = scene.truth(&camera);
    let middle = picture.color[(picture.height / 2 * picture.width + picture.width / 2) as usize];
    (0..3).max_by_key(|&channel| middle[channel]).unwrap()
}

#[test]
fn a_pane_is_before_wide_water_that_it_stands_above_and_behind_it_from_below() {
    on_each_device(|scene| {
        let [pane, water] = [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]].map(|color| glass(scene, color));
        let flat = Affine3A::from_rotation_x(-std::f32::consts::FRAC_PI_2)
            * Affine3A::from_scale(Vec3::splat(3000.0));
        let (water, pane) = (scene.put(water, flat), scene.put(pane, Affine3A::IDENTITY));
        for (middle, height, expected) in
            [(0.0, 1.1, 0), (0.0, -1.1, 2), (-2000.0, 1.1, 0), (-2000.0, -1.1, 2)]
        {
            let at = vec3(0.0, height, -6.0);
            scene.renderer.set_transform(water, Affine3A::from_translation(Vec3::Z * middle) * flat).unwrap();
            scene.renderer.set_transform(pane, Affine3A::from_translation(at)).unwrap();
            assert_eq!(in_front(scene, scene.camera(vec3(0.0, 5.0, 2.0), at)), expected, "{middle} {height}");
        }
    });
}

#[test]
fn the_nearest_of_a_thousand_shuffled_panes_is_in_front_though_some_are_mirrored() {
    for lens in [Lens::Perspective, Lens::Orthographic] {
        on_each_device(|scene| {
            let meshes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|color| glass(scene, color));
            let mut order: Vec<usize> = (0..1000).collect();
            Rng::with_seed(1).shuffle(&mut order);
            scene.lens = lens;
            for k in order {
                scene.put(
                    meshes[k % 3],
                    placed(Vec3::Z * k as f32 * -0.5, vec3(if k % 2 == 0 { 0.2 } else { -0.2 }, 0.2, 0.2)),
                );
            }
            for k in [0, 1, 2, 7, 64, 512, 998] {
                let eye = Vec3::Z * (0.25 - k as f32 * 0.5);
                assert_eq!(in_front(scene, scene.camera(eye, eye - Vec3::Z)), k % 3, "{lens:?} at {k}");
            }
        });
    }
}

#[test]
fn one_sided_glass_hides_its_back_while_other_glass_shows_both() {
    on_each_device(|scene| {
        let one_sided = glass(scene, [1.0, 0.0, 0.0]);
        let both = scene.mesh(&sheet(), |material| {
            (material.alpha, material.base_color, material.double_sided) =
                (Alpha::Blend, Vec4::new(0.0, 1.0, 0.0, 0.9), true);
        });
        scene.put(one_sided, Affine3A::IDENTITY);
        scene.put(both, Affine3A::from_translation(Vec3::Z));
        assert_eq!(in_front(scene, scene.camera(Vec3::Z * -10.0, Vec3::ZERO)), 1);
    });
}

#[test]
fn the_atlas_wraps_and_filters_as_a_sampler_does() {
    on_each_device(|scene| {
        scene.renderer.lighting_mut().shading = Shading::Lit;
        let mut mesh = sheet();
        mesh.uvs.iter_mut().for_each(|uv| *uv = *uv * 3.1 - 1.03);
        let id = scene.put(scene.sheet, placed(Vec3::ZERO, Vec3::splat(5.0)));
        let wraps = [AddressMode::Repeat, AddressMode::MirrorRepeat, AddressMode::ClampToEdge];
        // The later images make the atlas grow, and are large enough to be minified and to get their mipmaps on the GPU.
        for (round, [width, height]) in
            [[5, 3], [8, 8], [3, 9], [100, 70], [128, 128], [5, 3]].into_iter().enumerate()
        {
            let texel = |i: u32| {
                [(i % width * 255 / width) as u8, (i / width * 255 / height) as u8, round as u8 * 40, 255]
            };
            let mut texture = Texture::new(Arc::new(Image::new(
                width,
                height,
                (0..width * height).flat_map(texel).collect(),
            )));
            texture.wrap = [wraps[round % 3], wraps[(round + 1) % 3]];
            texture.mag_filter = if round == 2 { FilterMode::Nearest } else { FilterMode::Linear };
            let [sampled, filtered] = [Alpha::Opaque, Alpha::Blend].map(|alpha| {
                let mesh = scene.mesh(&mesh, |material| {
                    (material.base_color, material.alpha, material.unlit, material.texture) =
                        (Vec4::ONE, alpha, true, Some(texture.clone()));
                });
                scene.renderer.set_mesh(id, mesh).unwrap();
                scene.truth(&scene.front()).color
            });
            let apart = sampled
                .iter()
                .zip(&filtered)
                .filter(|(a, b)| (0..3).any(|k| a[k].abs_diff(b[k]) > 12))
                .count();
            let colors: std::collections::BTreeSet<_> = sampled.iter().collect();
            assert!(apart < 200 && colors.len() > 25, "{width}x{height}: {apart} pixels are apart");
        }
    });
}

#[test]
fn glass_is_drawn_after_a_bin_of_records_that_is_empty() {
    on_each_device(|scene| {
        scene.props(50, Vec3::Z * 20.0, Vec3::ONE);
        let pane = glass(scene, [0.0, 1.0, 0.0]);
        scene.put(pane, Affine3A::IDENTITY);
        assert_eq!(scene.follow(&[Mode::Frustum], &[scene.front()])[0].culled, 50);
    });
}
