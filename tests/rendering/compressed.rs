//! Textures that stay compressed, and those that are the host's own.

use std::sync::Arc;

use wgpu::{TextureFormat, TextureUsages};

use crate::harness::*;

const MIDDLE: usize = 54 * 192 + 96;
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

/// BC1, with a colour of 5, 6 and 5 bits for each level.
fn bc1(side: u32, colors: &[u16]) -> Image {
    let level = |(mip, color): (usize, &u16)| {
        u64::from(*color).to_le_bytes().repeat((side >> mip).div_ceil(4).pow(2) as usize)
    };
    Image::compressed(side, side, TextureFormat::Bc1RgbaUnorm, colors.iter().enumerate().map(level).collect())
}

fn lit_scene(gpu: &Gpu) -> Scene {
    let mut scene = Scene::new(gpu);
    scene.renderer.lighting_mut().shading = Shading::Lit;
    scene
}

/// Puts an unlit sheet in the middle of the view.
fn poster(scene: &mut Scene, image: Arc<Image>, alpha: Alpha, half: f32) -> InstanceId {
    let mesh = scene.mesh(&sheet(), |it| {
        (it.base_color, it.texture, it.unlit, it.alpha) = (Vec4::ONE, Some(Texture::new(image)), true, alpha)
    });
    scene.put(mesh, placed(Vec3::ZERO, Vec3::splat(half)))
}

fn middle(scene: &mut Scene) -> [u8; 4] {
    scene.truth(&scene.front()).color[MIDDLE]
}

#[test]
fn the_hosts_own_levels_are_drawn_and_outlive_the_growth_of_their_array() {
    for alpha in [Alpha::Opaque, Alpha::Blend] {
        let scene = &mut lit_scene(&best_gpu());
        let id = poster(scene, bc1(24, &[0xf800, 0x07e0, 0x07e0, 0x07e0, 0x07e0]).into(), alpha, 4.0);
        assert_eq!(middle(scene), RED);
        for _ in 0..3 {
            let other = poster(scene, bc1(24, &[0x001f; 5]).into(), alpha, 5.0);
            scene.renderer.set_transform(other, placed(Vec3::Z * -1.0, Vec3::splat(0.1))).unwrap();
            scene.renderer.set_hidden(other, true).unwrap();
            assert_eq!(middle(scene), RED);
        }
        scene.renderer.set_transform(id, placed(Vec3::ZERO, Vec3::splat(0.15))).unwrap();
        assert_eq!(middle(scene), GREEN);
    }
}

#[test]
fn a_normal_map_of_two_channels_shades_as_one_of_three() {
    let scene = &mut lit_scene(&best_gpu());
    let block = [[218, 218, 0, 0, 0, 0, 0, 0], [128, 128, 0, 0, 0, 0, 0, 0]].concat();
    let images = [
        Image::compressed(4, 4, TextureFormat::Bc5RgUnorm, vec![block]),
        Image::new(1, 1, vec![218, 128, 217, 255]),
    ];
    let [two, three] = images.map(|image| {
        let mesh = scene.mesh(&sheet(), |it| it.normal_map = Some(Map::new(Texture::new(image.into()))));
        let id = scene.put(mesh, Affine3A::IDENTITY);
        let color = middle(scene);
        scene.renderer.remove_instance(id).unwrap();
        color
    });
    assert!(two.iter().zip(three).all(|(a, b)| a.abs_diff(b) <= 1), "{two:?} {three:?}");
}

#[test]
fn levels_that_do_not_suit_their_image_or_the_device_are_refused() {
    let refusal = |gpu: &Gpu, image: Image| {
        let mut material = Material::default();
        material.texture = Some(Texture::new(image.into()));
        Renderer::new(&gpu.device, &gpu.queue).unwrap().add_material(&material).unwrap_err().to_string()
    };
    let of = |side, format, levels| Image::compressed(side, side, format, levels);
    let gpu = best_gpu();
    for (image, fault) in [
        (bc1(6, &[0]), "whole blocks"),
        (bc1(0, &[0]), "whole blocks"),
        (bc1(4, &[]), "0 mip levels"),
        (of(4, TextureFormat::Bc1RgbaUnorm, vec![vec![0; 8]; 4]), "4 mip levels"),
        (of(8, TextureFormat::Bc1RgbaUnorm, vec![vec![0; 32], vec![0; 7]]), "7 bytes in level 1"),
        (of(1 << 31, TextureFormat::Bc1RgbaUnorm, vec![Vec::new()]), "too large"),
        (of(1, TextureFormat::Rgba8Unorm, vec![vec![0; 4]]), "not in a compressed format"),
    ] {
        let refusal = refusal(&gpu, image);
        assert!(refusal.contains(fault), "{refusal}");
    }
    drop(gpu);
    assert!(refusal(&devices::borrow(devices::Kind::Plain), bc1(4, &[0])).contains("TEXTURE_COMPRESSION_BC"));
}

#[test]
fn a_texture_of_the_hosts_shows_and_casts_what_is_written_to_it() {
    let scene = &mut Scene::new(&best_gpu());
    scene.sun_over_floor();
    scene.renderer.lighting_mut().toward_sun = vec3(0.0, 1.0, -1.0);
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    let screen = scene.texture([5, 3, 1 + u32::from(scene.is_gl())], TextureFormat::Rgba8UnormSrgb, usage);
    let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
    let (empty, image) = (scene.render(&mut view, &camera), scene.renderer.adopt_texture(&screen).unwrap());
    poster(scene, image.clone(), Alpha::Mask(0.5), 1.5);
    for color in [RED, [0; 4], GREEN] {
        scene.fill(&screen, color);
        let picture = scene.render(&mut view, &camera);
        assert!(picture == scene.truth(&camera) && (picture.color == empty.color) == (color[3] == 0));
        assert!(color[3] == 0 || picture.color[MIDDLE] == color);
    }

    let (mut other, mut material) =
        (Renderer::new(&scene.gpu.device, &scene.gpu.queue).unwrap(), Material::default());
    material.texture = Some(Texture::new(image));
    assert!(matches!(other.add_material(&material), Err(Error::Stale(_))));
    assert!(matches!(other.adopt_texture(scene.canvas.depth()), Err(Error::Invalid(_))));
}

#[cfg(feature = "import")]
mod ktx2 {
    use base64::Engine;

    use super::*;

    /// A KTX2 file of UASTC in which each level has one colour.
    fn file(side: u32, colors: &[[u8; 4]]) -> Vec<u8> {
        /// A block of one colour starts with these five bits.
        const SOLID: u128 = 0x17;
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
        let descriptor = words(&[
            44,
            0,
            2 | 40 << 16,
            166 | 1 << 8 | 2 << 16,
            3 | 3 << 8,
            16,
            0,
            127 << 16 | 3 << 24,
            0,
            0,
            u32::MAX,
        ]);
        let (count, descriptor_at) = (colors.len() as u32, 80 + 24 * colors.len() as u32);
        let mut head = b"\xabKTX 20\xbb\r\n\x1a\n".to_vec();
        head.extend(words(&[0, 1, side, side, 0, 0, 1, count, 0, descriptor_at, 44, 0, 0, 0, 0, 0, 0]));
        let mut levels = Vec::new();
        for (mip, &color) in colors.iter().enumerate() {
            let block = SOLID | u128::from(u32::from_le_bytes(color)) << 5;
            let bytes = block.to_le_bytes().repeat((side >> mip).div_ceil(4).pow(2) as usize);
            head.extend(words(&[
                descriptor_at + 44 + levels.len() as u32,
                0,
                bytes.len() as u32,
                0,
                bytes.len() as u32,
                0,
            ]));
            levels.extend(bytes);
        }
        [head, descriptor, levels].concat()
    }

    fn imported(file: &[u8]) -> Arc<Image> {
        let encoded = |bytes: &[u8]| {
            format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
        };
        let corners = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
        let document = serde_json::json!({
            "asset": { "version": "2.0" }, "extensionsRequired": ["KHR_texture_basisu"],
            "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
            "accessors": (["VEC3", "VEC2"].map(|kind| serde_json::json!({ "bufferView": 0, "componentType": 5126, "count": 3, "type": kind }))),
            "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "byteLength": 36, "uri": encoded(&corners) }],
            "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
            "textures": [{ "extensions": { "KHR_texture_basisu": { "source": 0 } } }], "images": [{ "uri": encoded(file) }],
        });
        let model = import::from_bytes(document.to_string().as_bytes(), None).unwrap();
        model.materials[0].texture.as_ref().unwrap().image.clone()
    }

    /// The colour that it shows from afar, and the bytes that it takes.
    fn shown(gpu: &Gpu, image: Arc<Image>, alpha: Alpha) -> ([u8; 3], u64) {
        let scene = &mut lit_scene(gpu);
        middle(scene);
        let before = scene.renderer.material_memory().held;
        poster(scene, image, alpha, 1.0);
        let [red, green, blue, _] = middle(scene);
        (
            [red, green, blue].map(|channel| channel.saturating_add(4) / 255),
            scene.renderer.material_memory().held - before,
        )
    }

    #[test]
    fn it_stays_compressed_where_the_device_can_and_shows_rightly_everywhere() {
        let mut colors = [GREEN; 9];
        colors[0] = RED;
        let image = imported(&file(256, &colors));
        let (color, plain_bytes) =
            shown(&devices::borrow(devices::Kind::Plain), image.clone(), Alpha::Opaque);
        assert_eq!(color, [1, 0, 0], "its mipmaps are made from its pixels");
        let gpu = best_gpu();
        let (color, bytes) = shown(&gpu, image.clone(), Alpha::Opaque);
        assert!(
            color == [0, 1, 0] && bytes * 3 < plain_bytes,
            "{color:?} in {bytes} bytes against {plain_bytes}"
        );

        let (mut edited, mut damaged) = (Image::clone(&image), file(256, &colors));
        edited.rgba = [0, 0, 255, 255].repeat(256 * 256);
        damaged[80 + 24 * 3 + 16..][..4].fill(0x7f);
        for (image, alpha, wanted) in [
            (edited.into(), Alpha::Opaque, [0, 0, 1]),
            (image, Alpha::Blend, [0, 1, 0]),
            (imported(&file(256, &[RED])), Alpha::Opaque, [1, 0, 0]),
            (imported(&file(250, &colors[..8])), Alpha::Opaque, [1, 0, 0]),
            (imported(&damaged), Alpha::Opaque, [1, 0, 0]),
        ] {
            assert_eq!(shown(&gpu, image, alpha).0, wanted);
        }
    }
}
