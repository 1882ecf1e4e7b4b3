//! Blended surfaces, which are put in order at each pixel.

use std::sync::Arc;

use wgpu::{TextureFormat, TextureUsages};

use crate::harness::*;

const RED: Vec3 = Vec3::X;
const GREEN: Vec3 = Vec3::Y;
const BLUE: Vec3 = Vec3::Z;

fn glass(scene: &mut Scene, color: Vec4) -> MeshId {
    scene.mesh(&sheet(), |it| (it.alpha, it.base_color, it.unlit) = (Alpha::Blend, color, true))
}

/// A pane that fills the view from the front.
fn pane(scene: &mut Scene, z: f32, color: Vec4) -> InstanceId {
    let mesh = glass(scene, color);
    scene.put(mesh, placed(Vec3::Z * z, Vec3::splat(40.0)))
}

/// Panes of many colours, 2 cm apart, that are added in no order. Their colours come back from the nearest on.
fn stack(scene: &mut Scene, count: usize, alpha: f32) -> Vec<Vec4> {
    let mut random = Rng::with_seed(count as u64);
    let colors: Vec<_> =
        (0..count).map(|_| vec3(random.f32(), random.f32(), random.f32()).extend(alpha)).collect();
    let mut order: Vec<_> = (0..count).collect();
    random.shuffle(&mut order);
    order.into_iter().for_each(|nth| _ = pane(scene, nth as f32 * -0.02, colors[nth]));
    colors
}

/// Some layers over a background, from the nearest on.
fn over(layers: &[Vec4], background: Vec3) -> Vec3 {
    layers.iter().rfold(background, |behind, layer| behind.lerp(layer.truncate(), layer.w))
}

fn srgb(linear: Vec3) -> [u8; 3] {
    let encoded = |c: f32| if c < 0.003_130_8 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    linear.to_array().map(|c| (encoded(c) * 255.0).round() as u8)
}

#[track_caller]
fn assert_color(pixels: &[[u8; 4]], linear: Vec3, within: u8) {
    let expected = srgb(linear);
    let apart = pixels.iter().find(|pixel| (0..3).any(|k| pixel[k].abs_diff(expected[k]) > within));
    assert!(apart.is_none(), "{apart:?} is not {expected:?}");
}

fn at(picture: &Picture, x: u32, y: u32) -> &[[u8; 4]] {
    std::slice::from_ref(&picture.color[(y * picture.width + x) as usize])
}

/// Runs a test with one sample and, where the back end can, with four.
fn with_each_sample_count(test: impl Fn(&mut Scene)) {
    for samples in [1, 4] {
        on_each_device(|scene| {
            if scene.set_canvas(TextureFormat::Depth32Float, samples) {
                test(scene);
            }
        });
    }
}

#[test]
fn ten_close_panes_blend_in_order_under_every_lens_with_no_seam_along_their_diagonals() {
    with_each_sample_count(|scene| {
        let colors = stack(scene, 10, 0.3);
        for lens in LENSES {
            scene.lens = lens;
            assert_color(&scene.truth(&scene.front()).color, over(&colors, Vec3::ZERO), 4);
        }
    });
}

#[test]
fn panes_that_cross_change_places_where_they_do_and_hidden_glass_is_culled() {
    with_each_sample_count(|scene| {
        let colors = [RED.extend(0.8), BLUE.extend(0.8)];
        for (color, angle) in colors.into_iter().zip([0.5, -0.5]) {
            let mesh = glass(scene, color);
            scene.put(mesh, Affine3A::from_rotation_y(angle) * Affine3A::from_scale(Vec3::splat(4.0)));
        }
        let picture = scene.truth(&scene.front());
        assert_color(at(&picture, 90, 50), over(&colors, Vec3::ZERO), 2);
        assert_color(at(&picture, 102, 50), over(&[colors[1], colors[0]], Vec3::ZERO), 2);

        scene.wall(Vec3::Z * -4.0, vec3(30.0, 20.0, 0.1));
        let hidden = glass(scene, GREEN.extend(0.5));
        (0..30)
            .for_each(|nth| _ = scene.put(hidden, Affine3A::from_translation(Vec3::Z * (-6.0 - nth as f32))));
        scene.assert_occludes(scene.front(), 30);
    });
}

#[test]
fn a_double_sided_box_shows_its_front_over_its_back_from_either_side() {
    on_each_device(|scene| {
        let mut mesh = Mesh::cuboid(Vec3::splat(2.0));
        mesh.colors =
            mesh.normals.iter().map(|normal| if normal.z > 0.0 { RED } else { GREEN }.extend(0.7)).collect();
        let mesh = scene.mesh(&mesh, |it| {
            (it.alpha, it.base_color, it.unlit, it.double_sided) = (Alpha::Blend, Vec4::ONE, true, true);
        });
        scene.put(mesh, Affine3A::IDENTITY);
        scene.renderer.lighting_mut().shading = Shading::Lit;
        scene.renderer.lighting_mut().draw_sky = false;
        for (z, layers) in [(10.0, [RED, GREEN]), (-10.0, [GREEN, RED])] {
            let picture = scene.truth(&scene.camera(Vec3::Z * z, Vec3::ZERO));
            assert_color(at(&picture, 96, 54), over(&layers.map(|it| it.extend(0.7)), Vec3::ZERO), 2);
        }
    });
}

#[test]
fn a_deep_stack_keeps_its_nearest_layers_and_all_its_light_in_every_mode() {
    with_each_sample_count(|scene| {
        scene.wall_and_props();
        let nearest: Vec<_> =
            [RED, GREEN, BLUE, RED].repeat(2).into_iter().map(|it| it.extend(0.1)).collect();
        let smoke = vec![Vec4::new(0.3, 0.6, 0.1, 12.0 / 255.0); 60];
        let layers = [nearest, smoke].concat();
        layers
            .iter()
            .zip(0u8..)
            .for_each(|(&color, nth)| _ = pane(scene, 5.0 - f32::from(nth) * 0.05, color));
        // Each of the 68 layers rounds the 8-bit target.
        assert_color(&scene.truth(&scene.front()).color, over(&layers, vec3(0.5, 0.4, 0.3)), 8);
        scene.assert_occludes(scene.front(), 50);
    });
}

#[test]
fn any_number_of_panes_in_one_plane_mix_evenly() {
    for count in [2, 40] {
        with_each_sample_count(|scene| {
            let meshes = [RED, BLUE].map(|color| glass(scene, color.extend(0.4)));
            for nth in 0..count {
                let spin = Affine3A::from_rotation_y(0.3) * Affine3A::from_rotation_z(nth as f32);
                scene.put(meshes[nth % 2], spin * Affine3A::from_scale(Vec3::splat(6.0 + nth as f32 * 0.1)));
            }
            let picture = scene.truth(&scene.front());
            let middle: Vec<_> =
                (34..74).flat_map(|y| &picture.color[y * 192 + 76..][..40]).copied().collect();
            assert_color(&middle, (RED + BLUE) / 2.0 * (1.0 - 0.6f32.powi(count as i32)), 12);
        });
    }
}

#[test]
fn glass_with_a_shader_or_a_texture_of_the_hosts_takes_its_place_among_the_rest() {
    on_each_device(|scene| {
        let lighting = scene.renderer.lighting_mut();
        (lighting.shading, lighting.draw_sky) = (Shading::Lit, false);
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let texture = scene.texture([4, 4, 2], TextureFormat::Rgba8UnormSrgb, usage);
        scene.fill(&texture, [0, 255, 0, 255]);
        let mut material = Material::new([1.0, 1.0, 1.0, 0.6]);
        (material.alpha, material.unlit) = (Alpha::Blend, true);
        let shaded = scene.renderer.add_material(&material).unwrap();
        let red = "fn surface(s: Surface, at: Fragment) -> Surface { var out = s; out.color.g = 0.0; out.color.b = 0.0; return out; }";
        scene.renderer.set_shader(shaded, Some(&MaterialShader::new(red).unwrap())).unwrap();
        material.texture = Some(Texture::new(scene.renderer.adopt_texture(&texture).unwrap()));
        let adopted = scene.renderer.add_material(&material).unwrap();

        for (z, material) in [(2.0, Some(shaded)), (1.0, Some(adopted)), (0.0, None)] {
            let id = pane(scene, z, BLUE.extend(0.6));
            scene.renderer.set_material(id, material).unwrap();
        }
        let layers = [RED, GREEN, BLUE].map(|color| color.extend(0.6));
        assert_color(&scene.truth(&scene.front()).color, over(&layers, Vec3::ZERO), 3);
    });
}

#[test]
fn overlays_are_in_order_among_themselves_and_over_nearer_glass() {
    on_each_device(|scene| {
        scene.wall(Vec3::ZERO, vec3(30.0, 20.0, 0.1));
        pane(scene, 3.0, BLUE.extend(0.5));
        for (z, color) in [(-2.0, RED), (-3.0, GREEN)] {
            let mesh = scene.mesh(&sheet(), |it| {
                (it.alpha, it.base_color, it.depth_test) = (Alpha::Blend, color.extend(0.5), false);
            });
            scene.put(mesh, placed(Vec3::Z * z, Vec3::splat(40.0)));
        }
        let layers = [RED, GREEN, BLUE].map(|color| color.extend(0.5));
        assert_color(&scene.truth(&scene.front()).color, over(&layers, vec3(0.5, 0.4, 0.3)), 3);
    });
}

#[test]
fn water_that_the_gpu_has_moved_is_in_order_where_it_now_is() {
    let scene = &mut Scene::new(&best_gpu());
    let colors = [BLUE.extend(0.8), RED.extend(0.8)];
    let (water, _) = (pane(scene, -3.0, colors[0]), pane(scene, 0.0, colors[1]));
    let rows = Mat4::from(placed(Vec3::Z * 3.0, Vec3::splat(40.0))).transpose().to_cols_array();
    let buffer = scene.gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 48,
        usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    scene.gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&rows[..12]));
    scene.renderer.culler_mut().add_driver(&[water], &buffer).unwrap();
    assert_color(&scene.truth(&scene.front()).color, over(&colors, Vec3::ZERO), 2);
}

#[test]
fn memory_follows_the_layers_in_view_and_the_frame_that_outgrows_it_is_right() {
    let scene = &mut Scene::new(&best_gpu());
    let (toward, away) = (scene.front(), scene.camera(Vec3::Z * 10.0, Vec3::Z * 20.0));
    scene.truth(&toward);
    assert_eq!(scene.renderer.blending_memory(), 0);

    let colors = stack(scene, 14, 0.2);
    let memory_after = |scene: &mut Scene, camera: &Camera, frames: usize| {
        (0..frames).for_each(|_| _ = scene.truth(camera));
        scene.renderer.blending_memory()
    };
    let least = memory_after(scene, &away, 3);
    let in_rounds = scene.truth(&toward);
    assert_eq!(scene.renderer.blending_memory(), least);
    assert_color(&in_rounds.color, over(&colors, Vec3::ZERO), 4);

    let most = memory_after(scene, &toward, 3);
    assert!(2 * most > 3 * least && most < 192 * 108 * 72, "{least} and {most} bytes");
    assert!(scene.truth(&toward) == in_rounds);
    assert_eq!(memory_after(scene, &away, 130), least);
}

#[test]
fn a_device_with_small_buffers_blends_the_same_in_many_rounds() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 128 << 10, ..Default::default() };
    let small = Gpu::with(wgpu::Features::empty(), limits).unwrap();
    let [in_many, in_few] = [small, best_gpu()].map(|gpu| {
        let scene = &mut Scene::new(&gpu);
        stack(scene, 20, 0.2);
        scene.truth(&scene.front()).color
    });
    assert_eq!(in_many.iter().zip(&in_few).enumerate().find(|(_, (many, few))| many != few), None);
}

#[test]
fn a_depth_that_cannot_be_read_gives_the_same_glass_and_lines() {
    let scene = &mut Scene::new(&best_gpu());
    scene.wall(Vec3::Z * -0.3, vec3(3.0, 20.0, 0.1));
    stack(scene, 20, 0.2);
    let mut lines = sheet();
    lines.topology = Topology::Lines;
    let lines = scene.mesh(&lines, |_| {});
    scene.put(lines, placed(Vec3::Z * -0.2, Vec3::splat(2.0)));
    let camera = scene.camera(vec3(4.0, 1.0, 6.0), Vec3::ZERO);
    let truth = scene.truth(&camera).color;

    let depth = scene.texture([192, 108, 1], TextureFormat::Depth32Float, TextureUsages::RENDER_ATTACHMENT);
    let (mut view, mut encoder) = (scene.view(Mode::Frustum), scene.gpu.encoder());
    scene
        .renderer
        .render(&mut encoder, &mut view, &camera, &Target::new(scene.canvas.color(), &depth))
        .unwrap();
    assert!(scene.canvas.read(encoder).unwrap().color == truth);
}

#[test]
fn transmission_takes_the_place_of_diffuse_light_tinted_and_within_the_alpha_mode() {
    let scene = &mut Scene::new(&best_gpu());
    let lighting = scene.renderer.lighting_mut();
    (lighting.shading, lighting.tone_mapping) = (Shading::Lit, ToneMapping::None);
    (lighting.sun_color, lighting.sky_color, lighting.horizon_color, lighting.ground_color) =
        Default::default();
    let wall = scene.mesh(&sheet(), |it| (it.base_color, it.unlit) = (Vec4::ONE, true));
    scene.put(wall, placed(Vec3::NEG_Z, Vec3::splat(40.0)));

    let tint = vec3(0.8, 0.4, 0.1);
    let texel = |bytes: [u8; 4]| Texture::new(Arc::new(Image::new(1, 1, bytes.into())));
    type Finish<'a> = &'a dyn Fn(&mut Material);
    let cases: [(Finish<'_>, Vec3); 7] = [
        (&|_| {}, tint),
        (&|it| it.transmission = 0.5, tint * 0.5),
        (&|it| it.metallic = 1.0, Vec3::ZERO),
        (
            &|it| (it.metallic, it.metallic_roughness_map) = (1.0, Some(Map::new(texel([0, 255, 51, 255])))),
            tint * 0.8,
        ),
        (&|it| it.transmission_map = Some(Map::new(texel([51, 0, 0, 255]))), tint * 0.2),
        (&|it| it.alpha = Alpha::Blend, tint.lerp(Vec3::ONE, 0.75)),
        (&|it| it.alpha = Alpha::Mask(0.5), Vec3::ONE),
    ];
    for (finish, expected) in cases {
        let mesh = scene.mesh(&sheet(), |it| {
            (it.base_color, it.transmission, it.specular) = (tint.extend(0.25), 1.0, Vec3::ZERO);
            finish(it);
        });
        let id = scene.put(mesh, Affine3A::IDENTITY);
        assert_color(at(&scene.truth(&scene.front()), 98, 56), expected, 2);
        scene.renderer.remove_instance(id).unwrap();
    }
}

#[test]
fn one_sided_glass_hides_its_back_while_other_glass_shows_both() {
    on_each_device(|scene| {
        let one_sided = glass(scene, RED.extend(0.9));
        let both = scene.mesh(&sheet(), |it| {
            (it.alpha, it.base_color, it.double_sided) = (Alpha::Blend, GREEN.extend(0.9), true)
        });
        scene.put(one_sided, Affine3A::IDENTITY);
        scene.put(both, Affine3A::from_translation(Vec3::Z));
        assert_color(at(&scene.truth(&scene.camera(Vec3::Z * -10.0, Vec3::ZERO)), 96, 54), GREEN * 0.9, 2);
    });
}

#[test]
fn glass_is_drawn_after_a_bin_of_records_that_is_empty() {
    on_each_device(|scene| {
        scene.props(50, Vec3::Z * 20.0, Vec3::ONE);
        pane(scene, 0.0, GREEN.extend(0.9));
        assert_eq!(scene.follow(&[Mode::Frustum], &[scene.front()])[0].culled, 50);
    });
}
