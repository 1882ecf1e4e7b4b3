//! Textures that are very thin or very many.

use std::sync::Arc;

use crate::harness::*;

const GREEN: [u8; 4] = [0, 255, 0, 255];

fn textured(alpha: Alpha, image: Image) -> Material {
    let mut material = Material::default();
    (material.alpha, material.unlit, material.texture) = (alpha, true, Some(Texture::new(Arc::new(image))));
    material
}

fn green([width, height]: [u32; 2]) -> Image {
    Image::new(width, height, GREEN.repeat((width * height) as usize))
}

/// Puts a sheet with this material before the camera.
fn put_sheet(scene: &mut Scene, material: &Material, half: Vec3) -> InstanceId {
    scene.renderer.lighting_mut().shading = Shading::Lit;
    let mesh = scene.mesh(&sheet(), |own| *own = material.clone());
    scene.put(mesh, placed(Vec3::ZERO, half))
}

fn green_pixels(scene: &mut Scene) -> usize {
    scene.truth(&scene.front()).color.iter().filter(|&&color| color == GREEN).count()
}

#[test]
fn thin_strips_take_memory_for_their_own_texels() {
    on_each_device(|scene| {
        put_sheet(scene, &textured(Alpha::Blend, green([4, 4])), Vec3::ONE);
        let (before, long) = (green_pixels(scene), scene.gpu.device.limits().max_texture_dimension_2d);
        let sizes = [[long, 1], [1, long], [long, 20], [20, long]];
        for size in sizes {
            scene.renderer.add_material(&textured(Alpha::Blend, green(size))).unwrap();
        }
        assert!(before > 100 && green_pixels(scene) == before);
        let own: u32 = sizes.iter().map(|[width, height]| width * height * 4).sum();
        let held = scene.renderer.material_memory().held;
        assert!(held < 8 * u64::from(own), "{held} bytes for {own}");
    });
}

#[test]
fn images_that_each_have_a_size_of_their_own_take_few_draws_and_look_the_same() {
    on_each_device(|scene| {
        let ramp = |[width, height]: [u32; 2]| {
            let texel = |i: u32| [(i % width * 255 / width) as u8, (i / width * 255 / height) as u8, 0, 255];
            let mut material = textured(
                Alpha::Blend,
                Image::new(width, height, (0..width * height).flat_map(texel).collect()),
            );
            material
                .texture
                .iter_mut()
                .for_each(|texture| texture.wrap = [wgpu::AddressMode::ClampToEdge; 2]);
            material
        };
        let alone = {
            let scene = &mut Scene::new(&scene.gpu);
            put_sheet(scene, &ramp([45, 75]), Vec3::splat(5.0));
            scene.truth(&scene.front()).color
        };
        for nth in 0..400 {
            put_sheet(
                scene,
                &textured(Alpha::Opaque, green([17 + nth % 20, 17 + nth / 20])),
                Vec3::splat(0.001),
            );
        }
        put_sheet(scene, &ramp([45, 75]), Vec3::splat(5.0));
        let mut view = scene.view(Mode::Frustum);
        let among_many = scene.render(&mut view, &scene.front()).color;
        assert!(view.draw_records() < 100, "{} draws", view.draw_records());
        let differs = |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|k| a[k].abs_diff(b[k]) > 4);
        assert!(alone.iter().zip(&among_many).filter(differs).count() < 5);
    });
}

#[test]
fn the_mipmaps_of_one_image_weigh_its_alpha_only_for_materials_that_read_it() {
    // The first is small enough for the CPU to make them.
    for side in [64, 256] {
        let scene = &mut Scene::new(&best_gpu());
        let texel = |i: u32| if (i + i / side).is_multiple_of(2) { [255, 0, 0, 255] } else { [0, 0, 255, 0] };
        let mut material =
            textured(Alpha::Opaque, Image::new(side, side, (0..side * side).flat_map(texel).collect()));
        for (alpha, blue) in [(Alpha::Opaque, 188), (Alpha::Mask(0.0), 13)] {
            material.alpha = alpha;
            put_sheet(scene, &material, Vec3::ONE);
            let middle = scene.truth(&scene.front()).color[54 * 192 + 96];
            assert!(middle[2].abs_diff(blue) < 6, "{middle:?} as {alpha:?}");
        }
    }
}

#[test]
fn second_uvs_and_colours_both_reach_the_shader_by_either_emitter() {
    for emitter in [Emitter::Records, Emitter::Stream] {
        let scene = &mut Scene::new(&best_gpu());
        scene.renderer.lighting_mut().shading = Shading::Lit;
        let ink = Vec4::new(0.8, 0.6, 0.4, 1.0);
        let [with_both, plain] = [true, false].map(|has_both| {
            let (mut mesh, image) = (sheet(), Image::new(2, 1, [[0, 0, 0, 255], [255; 4]].concat()));
            if has_both {
                (mesh.second_uvs, mesh.colors) =
                    (std::mem::replace(&mut mesh.uvs, vec![Vec2::ZERO; 4]), vec![ink; 4]);
            }
            let mut map = Map::new(Texture::new(image.into()));
            map.second_uvs = has_both;
            let color = if has_both { Vec4::ONE } else { ink };
            let mesh =
                scene.mesh_by(emitter, &mesh, |it| (it.base_color, it.occlusion_map) = (color, Some(map)));
            let id = scene.put(mesh, placed(Vec3::ZERO, Vec3::splat(4.0)));
            let picture = scene.truth(&scene.front());
            scene.renderer.remove_instance(id).unwrap();
            picture
        });
        assert_eq!([darkened(&with_both, &plain), darkened(&plain, &with_both)], [0; 2]);
        assert!(plain.color[54 * 192 + 78][0] + 20 < plain.color[54 * 192 + 114][0]);
    }
}

#[test]
fn a_material_lists_its_textures_and_drops_those_that_are_not_kept() {
    let mut material = textured(Alpha::Opaque, green([1, 1]));
    material.normal_map = Some(Map::new(Texture::new(Arc::new(green([2, 2])))));
    let widths = |material: &Material| Vec::from_iter(material.textures().map(|it| it.image.width));
    assert_eq!(widths(&material), [1, 2]);
    material.retain_textures(|texture| texture.image.width > 1);
    assert_eq!(widths(&material), [2]);
}
