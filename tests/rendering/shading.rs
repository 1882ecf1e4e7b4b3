//! Lit surfaces: the model, its maps, lights, the sky and cut-outs.

use std::f32::consts::PI;

use occlux::glam::{Affine2, vec2};

use crate::harness::devices::{self, Kind};
use crate::harness::*;

/// Lit by nothing, with light stored as it is.
fn in_the_dark() -> Scene {
    let mut scene = Scene::new(&devices::borrow(Kind::Plain));
    let it = scene.renderer.lighting_mut();
    (it.sun_color, it.sky_color, it.horizon_color, it.ground_color) = Default::default();
    (it.shading, it.tone_mapping, it.sky_saturation) = (Shading::Lit, ToneMapping::None, 1.0);
    scene
}

fn under_white_sky() -> Scene {
    let mut scene = in_the_dark();
    let it = scene.renderer.lighting_mut();
    [it.sky_color, it.horizon_color, it.ground_color] = [Vec3::ONE; 3];
    scene
}

/// The linear colour at a point of the plane z = 0, in a picture from the front.
fn at(picture: &Picture, x: f32, y: f32) -> Vec3 {
    const PIXELS: f32 = 9.353;
    let [r, g, b, _] = picture.color[(54.0 - y * PIXELS) as usize * 192 + (96.0 + x * PIXELS) as usize];
    vec3(r.into(), g.into(), b.into())
        .map(|byte| if byte < 11.0 { byte / 3294.6 } else { ((byte / 255.0 + 0.055) / 1.055).powf(2.4) })
}

/// A picture of one sheet, 10 units wide, of a white material as `finish` leaves it.
fn swatch(scene: &mut Scene, mesh: &Mesh, finish: impl FnOnce(&mut Material)) -> Picture {
    let mesh = scene.mesh(mesh, |material| {
        material.base_color = Vec4::ONE;
        finish(material)
    });
    let id = scene.put(mesh, placed(Vec3::ZERO, Vec3::splat(5.0)));
    let picture = scene.truth(&scene.front());
    scene.renderer.remove_instance(id).unwrap();
    picture
}

/// The left half and the right, large enough to get its mipmaps on the GPU.
fn halves(left: [u8; 4], right: [u8; 4]) -> Option<Map> {
    let row = [left.repeat(128), right.repeat(128)].concat();
    Some(Map::new(Texture::new(Image::new(256, 256, row.repeat(256)).into())))
}

#[track_caller]
fn assert_near(color: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(color.abs_diff_eq(expected, 0.025), "{color} is not {expected}");
}

#[test]
fn under_even_light_white_stays_white_at_any_finish_and_metal_takes_its_colour() {
    let scene = &mut under_white_sky();
    scene.renderer.lighting_mut().exposure = 0.5;
    for finish in [(0.0, 1.0), (0.0, 0.1), (1.0, 0.0), (1.0, 0.5), (1.0, 1.0)] {
        let picture = swatch(scene, &sheet(), |it| (it.metallic, it.roughness) = finish);
        assert_near(at(&picture, 3.0, 3.0), [0.5; 3]);
    }
    let gold = swatch(scene, &sheet(), |it| {
        (it.base_color, it.metallic, it.roughness) = (Vec4::new(1.0, 0.8, 0.3, 1.0), 1.0, 0.0)
    });
    assert_near(at(&gold, 0.0, 0.0), [0.5, 0.4, 0.15]);
}

#[test]
fn polished_metal_mirrors_the_sky_above_and_the_ground_below_and_plaster_mixes_them() {
    let scene = &mut in_the_dark();
    let it = scene.renderer.lighting_mut();
    (it.sky_color, it.horizon_color, it.ground_color) = (Vec3::Z, Vec3::Z, Vec3::X);
    let metal = swatch(scene, &sheet(), |it| (it.metallic, it.roughness) = (1.0, 0.0));
    assert_near(at(&metal, 0.0, 2.0), Vec3::Z);
    assert_near(at(&metal, 0.0, -2.0), Vec3::X);
    assert_near(at(&swatch(scene, &sheet(), |_| {}), 0.0, 2.0), [0.5, 0.0, 0.5]);
}

#[test]
fn each_map_acts_where_it_lies_on_solid_and_on_blended_surfaces() {
    for alpha in [Alpha::Opaque, Alpha::Blend] {
        let scene = &mut under_white_sky();
        let mut check = |left: [f32; 3], right: [f32; 3], finish: &dyn Fn(&mut Material)| {
            let picture = swatch(scene, &sheet(), |it| {
                it.alpha = alpha;
                finish(it)
            });
            assert_near(at(&picture, -2.0, 0.0), left);
            assert_near(at(&picture, 2.0, 0.0), right);
        };
        let shut = halves([0; 4], [128; 4]);
        check([0.0; 3], [0.5; 3], &|it| it.occlusion_map = shut.clone());
        // The image is on the GPU already.
        check([0.75; 3], [0.5; 3], &|it| {
            let map = it.occlusion_map.insert(shut.clone().unwrap());
            (map.strength, map.transform) = (0.5, Affine2::from_translation(vec2(0.5, 0.0)));
        });
        check([0.216, 0.0, 0.0], [0.0, 0.5, 0.0], &|it| {
            (it.base_color, it.specular) = (Vec4::W, Vec3::ZERO);
            (it.emissive, it.emissive_map) =
                (vec3(1.0, 0.5, 0.0), halves([128, 0, 0, 255], [0, 255, 255, 255]));
        });
        check([0.0; 3], [0.045; 3], &|it| {
            (it.base_color, it.metallic) = (Vec4::W, 1.0);
            it.metallic_roughness_map = halves([0, 0, 255, 0], [0; 4]);
        });
        check([0.216, 0.0, 1.0], [0.0; 3], &|it| {
            (it.base_color, it.specular, it.roughness) = (Vec4::W, Vec3::ONE, 0.0);
            it.specular_glossiness_map = halves([128, 0, 255, 255], [0; 4]);
        });
    }
}

#[test]
fn a_map_takes_the_second_uvs_or_shows_its_mean_where_there_are_none() {
    let (scene, mut mesh) = (&mut under_white_sky(), sheet());
    let second =
        |it: &mut Material| it.occlusion_map.insert(halves([0; 4], [255; 4]).unwrap()).second_uvs = true;
    assert_near(at(&swatch(scene, &mesh, second), 0.0, 2.0), [0.5; 3]);
    mesh.second_uvs = mesh.uvs.iter().map(|uv| vec2(uv.y, uv.x)).collect();
    let picture = swatch(scene, &mesh, second);
    assert_near(at(&picture, 2.0, 2.0), [0.0; 3]);
    assert_near(at(&picture, -2.0, -2.0), [1.0; 3]);
}

#[test]
fn a_transmission_map_is_glass_only_where_it_is_red() {
    let picture = swatch(&mut under_white_sky(), &sheet(), |it| {
        (it.base_color, it.unlit, it.alpha) = (Vec4::W, true, Alpha::Blend);
        it.transmission_map = halves([0, 255, 255, 255], [255, 0, 0, 255]);
    });
    assert_near(at(&picture, -2.0, 0.0), [0.0; 3]);
    assert_near(at(&picture, 2.0, 0.0), [0.75; 3]);
}

#[test]
fn a_normal_map_leans_with_the_uvs_however_they_are_turned_or_mirrored_and_from_behind() {
    let scene = &mut in_the_dark();
    // It leans 45 degrees, midway between along U and up the picture.
    let lean = [191, 191, 218, 255];
    type Case = (fn(Vec2) -> Vec2, bool, Vec2);
    let cases: [Case; 4] = [
        (|uv| uv, true, vec2(1.0, 1.0)),
        (|uv| vec2(-uv.x, uv.y), true, vec2(-1.0, 1.0)),
        (|uv| vec2(uv.y, -uv.x), true, vec2(1.0, -1.0)),
        (|uv| uv, false, vec2(-1.0, -1.0)),
    ];
    for (turn, is_front, toward) in cases {
        let mut mesh = sheet();
        mesh.uvs.iter_mut().for_each(|uv| *uv = turn(*uv));
        if !is_front {
            mesh.indices.reverse();
        }
        let it = scene.renderer.lighting_mut();
        (it.sun_color, it.toward_sun) = (Vec3::ONE, toward.extend(0.0));
        let picture = swatch(scene, &mesh, |it| {
            (it.normal_map, it.double_sided, it.specular) = (halves(lean, lean), true, Vec3::ZERO)
        });
        assert_near(at(&picture, 0.0, 0.0), [0.707; 3]);
    }
}

#[test]
fn punctual_lights_fall_off_as_gltf_says_and_keep_their_place_when_the_origin_moves() {
    let scene = &mut in_the_dark();
    let matte = scene.mesh(&sheet(), |it| (it.base_color, it.specular) = (Vec4::ONE, Vec3::ZERO));
    scene.put(matte, placed(Vec3::ZERO, Vec3::splat(5.0)));
    let (mut light, place) =
        (Light::new(LightKind::Point, Vec3::splat(2.0 * PI)), Affine3A::from_translation(Vec3::Z * 2.0));
    let id = scene.renderer.add_light(&light, place).unwrap();
    let spot = LightKind::Spot { inner_angle: 0.3, outer_angle: 0.6 };
    for (kind, range, middle, aside) in [
        (LightKind::Point, Some(2.5), 0.295, 0.0),
        (spot, None, 0.5, 0.0),
        (LightKind::Directional, None, 1.0, 1.0),
        (LightKind::Point, None, 0.5, 0.177),
    ] {
        (light.kind, light.range) = (kind, range);
        scene.renderer.set_light(id, &light, place).unwrap();
        let picture = scene.truth(&scene.front());
        assert_near(at(&picture, 0.0, 0.0), [middle; 3]);
        assert_near(at(&picture, 2.0, 0.0), [aside; 3]);
    }

    // Many faint lights do not crowd it out.
    for _ in 0..300 {
        scene.renderer.add_light(&Light::new(LightKind::Point, Vec3::splat(1e-6)), place).unwrap();
    }
    scene.renderer.culler_mut().move_origin(Vec3::X * 64.0).unwrap();
    let moved = scene.camera(vec3(-64.0, 0.0, 10.0), Vec3::X * -64.0);
    assert_near(at(&scene.truth(&moved), 0.0, 0.0), [0.5; 3]);
    scene.renderer.remove_light(id).unwrap();
    assert_near(at(&scene.truth(&moved), 0.0, 0.0), [0.0; 3]);
    assert!(matches!(scene.renderer.remove_light(id), Err(Error::Stale(_))));
    assert!(scene.renderer.add_light(&Light::new(LightKind::Point, Vec3::NAN), place).is_err());
}

#[test]
fn tone_mapping_keeps_highlights_apart_and_leaves_unlit_surfaces_alone() {
    let scene = &mut in_the_dark();
    scene.renderer.lighting_mut().tone_mapping = ToneMapping::Neutral;
    let glows = [0.5, 1.0, 2.0, 8.0]
        .map(|red| at(&swatch(scene, &sheet(), |it| it.emissive = Vec3::X * red), 0.0, 0.0));
    assert_near(glows[0], [0.5, 0.0, 0.0]);
    assert!(glows.is_sorted_by(|a, b| a.x < b.x && a.y < b.y), "{glows:?}");
    assert_near(at(&swatch(scene, &sheet(), |it| it.unlit = true), 0.0, 0.0), [1.0; 3]);
}

#[test]
fn a_cut_out_keeps_its_coverage_at_any_distance_and_cut_off() {
    let scene = &mut Scene::new(&best_gpu());
    // Wires cover 34%, and what is between them is as near to the cut-off as can be.
    for (cutoff, wire, gap, depth_test) in
        [(0.5, 255, 0, true), (0.1, 255, 0, true), (0.5, 160, 120, true), (0.9, 255, 0, false)]
    {
        let texels =
            (0..256 * 256).flat_map(|i| [0, 0, 0, if i % 16 < 3 || i / 256 % 16 < 3 { wire } else { gap }]);
        let texture = Texture::new(Image::new(256, 256, texels.collect()).into());
        for repeats in [0.5, 1.0, 3.0, 5.846, 40.0] {
            let mut mesh = sheet();
            mesh.uvs.iter_mut().for_each(|uv| *uv *= repeats);
            let picture = swatch(scene, &mesh, |it| {
                (it.texture, it.alpha, it.depth_test) =
                    (Some(texture.clone()), Alpha::Mask(cutoff), depth_test)
            });
            let share = picture.color.iter().filter(|color| color[0] > 0).count() as f32 / (93.5 * 93.5);
            // Filtering between texels moves a wire's edge with the cut-off, near or far.
            let width = 3.0 + 2.0 * ((f32::from(wire) - cutoff * 255.0) / f32::from(wire - gap) - 0.5);
            let expected = 1.0 - (1.0 - width / 16.0).powi(2);
            assert!(
                (share - expected).abs() < 0.05,
                "{share} for {expected}, at {cutoff} and {repeats} repeats"
            );
        }
    }
}

#[test]
fn the_sky_is_the_same_under_an_oblique_near_plane() {
    let scene = &mut Scene::new(&best_gpu());
    scene.renderer.lighting_mut().shading = Shading::Lit;
    for (lens, pitch) in
        [Lens::OrdinaryDepth, Lens::Orthographic].into_iter().flat_map(|lens| [(lens, 0.8), (lens, 0.1)])
    {
        scene.lens = lens;
        // A camera under the water, as a reflection's is.
        let plain = scene.camera(Vec3::Y * -2.0, vec3(0.0, pitch - 2.0, -1.0));
        let (view, mut rows) = (plain.view_from_world(), plain.clip_from_view().transpose());
        let from_water = view.inverse().transpose() * Vec4::Y * 0.01;
        rows.z_axis =
            if plain.depth_order() == DepthOrder::Reversed { rows.w_axis - from_water } else { from_water };
        let oblique = Camera::new(view, rows.transpose(), plain.depth_order()).unwrap();
        let [a, b] = [plain, oblique].map(|camera| scene.truth(&camera).color);
        assert!(
            a.iter().zip(&b).all(|(a, b)| (0..3).all(|k| a[k].abs_diff(b[k]) <= 1)),
            "{lens:?} at {pitch}"
        );
        assert!(lens == Lens::Orthographic || a[0][0] + 10 < a[a.len() - 1][0], "it is paler lower down");
    }
}
