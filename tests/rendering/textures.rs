//! Textures that are very thin, very large or very many.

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

/// It takes no memory unless it is uploaded.
fn clear([width, height]: [u32; 2]) -> Image {
    Image::new(width, height, vec![0; width as usize * height as usize * 4])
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
fn thin_strips_in_the_atlas_take_memory_for_their_own_texels() {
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
fn a_strip_in_the_atlas_is_filtered_as_a_sampler_would_at_each_level() {
    on_each_device(|scene| {
        for [width, height] in [[1000, 1], [3, 700], [2048, 40]] {
            // Red rises along the strip and green across it. Blue stripes blur away at the coarser levels.
            let texel = |index: u32| {
                let [x, y] = [index % width * 255 / width, index / width * 255 / height];
                [x as u8, y as u8, ((index % width + index / width) / 16 % 2 * 255) as u8, 255]
            };
            let image = Image::new(width, height, (0..width * height).flat_map(texel).collect());
            for half in [2.0, 5.0, 60.0] {
                let [sampled, filtered] = [Alpha::Opaque, Alpha::Blend].map(|alpha| {
                    let id = put_sheet(scene, &textured(alpha, image.clone()), Vec3::splat(half));
                    let picture = scene.truth(&scene.front());
                    scene.renderer.remove_instance(id).unwrap();
                    picture.color
                });
                let differs = |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|k| a[k].abs_diff(b[k]) > 24);
                let apart = sampled.iter().zip(&filtered).filter(differs).count();
                assert!(apart < 100, "{width}x{height} at {half}: {apart} pixels are apart");
            }
        }
    });
}

#[test]
fn a_blended_material_that_would_take_the_atlas_past_2_gib_is_refused_and_changes_nothing() {
    on_each_device(|scene| {
        put_sheet(scene, &textured(Alpha::Blend, green([4, 4])), Vec3::ONE);
        let before = green_pixels(scene);
        let mut add = || scene.renderer.add_material(&textured(Alpha::Blend, clear([4096; 2])));
        let added: Vec<_> = (0..26).map_while(|_| add().ok()).collect();
        // With its mipmaps, each takes a 24th of 2 GiB.
        assert!((21..24).contains(&added.len()), "{} were taken", added.len());
        assert!(matches!(add(), Err(Error::Limit { needed, limit, .. }) if needed > limit));

        added.into_iter().for_each(|id| scene.renderer.remove_material(id).unwrap());
        assert!(before > 100 && green_pixels(scene) == before);
        assert!(scene.renderer.material_memory().held < 1 << 20);
    });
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
