//! The renderer's colours.

use std::sync::Arc;

use crate::harness::*;

fn middle(scene: &mut Scene) -> [u8; 4] {
    scene.truth(&scene.front()).color[54 * 192 + 96]
}

#[track_caller]
fn assert_near(color: [u8; 4], expected: [u8; 3]) {
    assert!(color.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2), "{color:?} is not {expected:?}");
}

#[test]
fn unlit_colour_is_factor_times_texture_times_vertex_colour_in_linear_light() {
    on_each_device(|scene| {
        let mut mesh = sheet();
        mesh.colors = vec![Vec4::new(1.0, 1.0, 0.5, 1.0); 4];
        let mesh = scene.mesh(&mesh, |material| {
            (material.unlit, material.base_color) = (true, Vec4::new(0.5, 1.0, 0.5, 1.0));
            material.texture = Some(Texture::new(Arc::new(Image::new(1, 1, vec![255, 128, 255, 255]))));
        });
        scene.put(mesh, Affine3A::IDENTITY);
        assert_near(middle(scene), [188, 255, 188]);
        scene.renderer.lighting_mut().shading = Shading::Lit;
        assert_near(middle(scene), [188, 128, 137]);
    });
}

#[test]
fn a_fine_checkerboard_averages_to_grey_through_its_mipmaps() {
    on_each_device(|scene| {
        scene.renderer.lighting_mut().shading = Shading::Lit;
        let texels =
            (0..256 * 256).flat_map(|i| if (i + i / 256) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
        let texture = Some(Texture::new(Arc::new(Image::new(256, 256, texels.collect()))));
        let mesh = scene.mesh(&sheet(), |material| {
            (material.unlit, material.base_color, material.texture) = (true, Vec4::ONE, texture)
        });
        scene.put(mesh, Affine3A::IDENTITY);
        assert_near(middle(scene), [188; 3]);
    });
}

#[test]
fn an_image_that_goes_up_in_bands_is_the_same_at_every_level_though_its_array_grows_meanwhile() {
    let mut random = Rng::with_seed(1);
    let texel = |i: u32| [(i / 1203 / 5) as u8, (i % 1203) as u8, random.u8(..), 255];
    let image = Image::new(1203, 1501, (0..1203 * 1501).flat_map(texel).collect());
    let (gpu, mut pictures) = (best_gpu(), Vec::new());
    for in_bands in [false, true] {
        let scene = &mut Scene::new(&gpu);
        scene.renderer.lighting_mut().shading = Shading::Lit;
        let glass = |image: Image| {
            |it: &mut Material| {
                (it.alpha, it.unlit, it.base_color, it.texture) =
                    (Alpha::Blend, true, Vec4::ONE, Some(Texture::new(image.into())))
            }
        };
        let mesh = scene.mesh(&sheet(), glass(image.clone()));
        if in_bands {
            let mut encoder = gpu.encoder();
            assert!(scene.renderer.upload_textures(&mut encoder), "it takes more than one call");
            gpu.finish(encoder).unwrap();
            scene.mesh(&sheet(), glass(Image::new(1203, 1501, vec![9; 1203 * 1501 * 4])));
        }
        let id = scene.put(mesh, Affine3A::IDENTITY);
        pictures.push([60.0, 12.0, 3.0, 0.4].map(|size| {
            scene.renderer.set_transform(id, placed(Vec3::ZERO, Vec3::splat(size))).unwrap();
            scene.truth(&scene.front()).color
        }));
    }
    assert!(pictures[0] == pictures[1]);
}

#[test]
fn mirrored_and_normal_free_cubes_are_lit_like_plain_ones_and_their_faces_differ() {
    on_each_device(|scene| {
        scene.renderer.lighting_mut().shading = Shading::Lit;
        let mut bare = Mesh::cuboid(Vec3::ONE);
        bare.normals.clear();
        let meshes = [Mesh::cuboid(Vec3::ONE), bare]
            .map(|mesh| scene.mesh(&mesh, |material| material.base_color = Vec4::splat(0.5)));
        let camera = scene.camera(Vec3::splat(3.0), Vec3::ZERO);
        let faces = [(meshes[0], 1.0), (meshes[0], -1.0), (meshes[1], 1.0)].map(|(mesh, x)| {
            let id = scene.put(mesh, placed(Vec3::ZERO, vec3(x, 1.0, 1.0)));
            let picture = scene.truth(&camera);
            scene.renderer.remove_instance(id).unwrap();
            [(96, 42), (84, 62), (108, 62)].map(|(x, y)| picture.color[y * 192 + x])
        });
        assert!(faces[0][0][0] > faces[0][2][0] + 8 && faces[0][2][0] > faces[0][1][0] + 8, "{faces:?}");
        for (color, [r, g, b, _]) in faces[1..].iter().flat_map(|other| other.iter().zip(faces[0])) {
            assert_near(*color, [r, g, b]);
        }
    });
}

#[test]
fn thick_haze_turns_a_surface_the_colour_of_the_horizon() {
    let scene = &mut Scene::new(&best_gpu());
    scene.put(scene.sheet, Affine3A::IDENTITY);
    let lighting = scene.renderer.lighting_mut();
    (lighting.shading, lighting.tone_mapping) = (Shading::Lit, ToneMapping::None);
    (lighting.horizon_color, lighting.haze) = (vec3(0.0, 0.5, 1.0), 2.0);
    assert_near(middle(scene), [0, 188, 255]);
}

#[test]
fn without_the_sky_the_clear_colour_shows() {
    let scene = &mut Scene::new(&best_gpu());
    scene.renderer.lighting_mut().shading = Shading::Lit;
    assert!(middle(scene)[2] > 128);
    scene.renderer.lighting_mut().draw_sky = false;
    assert_near(middle(scene), [0; 3]);
}

#[test]
fn colour_is_resolved_the_same_whether_or_not_its_samples_are_kept() {
    let scene = &mut Scene::new(&best_gpu());
    if scene.set_canvas(wgpu::TextureFormat::Depth32Float, 4) {
        scene.props(20, Vec3::Z * 6.0, Vec3::ONE);
        let (mut view, camera, mut encoder) = (scene.view(Mode::Hybrid), scene.front(), scene.gpu.encoder());
        let target = scene.canvas.target_with_ids().discarding_samples();
        scene.renderer.render(&mut encoder, &mut view, &camera, &target).unwrap();
        assert!(scene.canvas.read(encoder).unwrap() == scene.truth(&camera));
    }
}

#[test]
fn the_holes_of_a_cut_out_do_not_change_how_its_maps_are_filtered() {
    let scene = &mut Scene::new(&best_gpu());
    scene.renderer.lighting_mut().shading = Shading::Lit;
    let mut random = Rng::with_seed(1);
    let [holes, glow] = [32, 64].map(|side| {
        let texels = (0..side * side * 4).map(|_| random.u8(..)).collect();
        Texture::new(Arc::new(Image::new(side, side, texels)))
    });
    let [whole, cut] = [Alpha::Opaque, Alpha::Mask(0.5)].map(|alpha| {
        let leaf = scene.mesh(&sheet(), |material| {
            (material.alpha, material.texture, material.base_color) = (alpha, Some(holes.clone()), Vec4::W);
            (material.emissive, material.emissive_map) = (Vec3::ONE, Some(Map::new(glow.clone())));
        });
        let id = scene.put(leaf, Affine3A::from_rotation_y(1.0) * Affine3A::from_scale(Vec3::splat(3.0)));
        let picture = scene.truth(&scene.front());
        scene.renderer.remove_instance(id).unwrap();
        picture
    });

    let kept: Vec<_> = (0..cut.color.len()).filter(|&at| cut.samples[at].instance().is_some()).collect();
    assert!((500..1500).contains(&kept.len()), "{}", kept.len());
    let differs = |&&at: &&usize| (0..3).any(|it| whole.color[at][it].abs_diff(cut.color[at][it]) > 1);
    assert_eq!(kept.iter().filter(differs).count(), 0);
}
