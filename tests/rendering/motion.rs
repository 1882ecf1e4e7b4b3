//! What temporal antialiasing and upscalers need: motion vectors, normals and a mip bias.

use std::sync::Arc;

use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureUsages};

use crate::harness::*;

const SIZE: [u32; 2] = [192, 108];

struct Frame {
    picture: Picture,
    /// In pixels.
    motion: Vec<Vec2>,
    normals: Vec<Option<Vec3>>,
}

/// Reads a texture of the canvas's size, with four bytes in each texel, by way of the canvas.
fn words_of(scene: &Scene, texture: &wgpu::Texture) -> impl Iterator<Item = u32> + use<> {
    let (size, usage) = (u64::from(4 * SIZE[0] * SIZE[1]), BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
    let buffer = &scene.gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE[0]), ..Default::default() };
    let (mut encoder, rows) = (scene.gpu.encoder(), wgpu::TexelCopyBufferInfo { buffer, layout });
    encoder.copy_texture_to_buffer(texture.as_image_copy(), rows, texture.size());
    encoder.copy_buffer_to_texture(rows, scene.canvas.color().as_image_copy(), texture.size());
    scene.canvas.read(encoder).unwrap().color.into_iter().map(u32::from_le_bytes)
}

/// A finite half float.
fn half(bits: u32) -> f32 {
    f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * 2f32.powi(112)
}

fn frame(scene: &mut Scene, view: &mut RenderView, camera: &Camera) -> Frame {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
    let [motion, normals] = [Target::MOTION_FORMAT, Target::NORMAL_FORMAT]
        .map(|format| scene.texture([SIZE[0], SIZE[1], 1], format, usage));
    let (mut encoder, target) =
        (scene.gpu.encoder(), scene.canvas.target_with_ids().with_motion(&motion).with_normals(&normals));
    scene.renderer.render(&mut encoder, view, camera, &target).unwrap();
    let normal = |word: u32| Vec3::from([0, 10, 20].map(|shift| (word >> shift & 1023) as f32 / 511.5 - 1.0));
    Frame {
        picture: scene.canvas.read(encoder).unwrap(),
        motion: words_of(scene, &motion)
            .map(|word| Vec2::new(half(word) * SIZE[0] as f32, half(word >> 16) * SIZE[1] as f32))
            .collect(),
        normals: words_of(scene, &normals).map(|word| (word >> 30 == 3).then(|| normal(word))).collect(),
    }
}

impl Frame {
    /// How many of an instance's pixels do not have their colour within a pixel of where they say that they came from, and how
    /// many would not if nothing had moved.
    fn misses(&self, last: &Self, id: InstanceId) -> [usize; 2] {
        let [width, height] = SIZE.map(|side| side as i32);
        let is_found = |pixel: usize, trust: f32| {
            let at = Vec2::new((pixel as i32 % width) as f32, (pixel as i32 / width) as f32) + 0.5;
            let from = (at - self.motion[pixel] * trust).floor().as_ivec2();
            let near = (0..9).map(|nth| {
                (from.x + nth % 3 - 1).clamp(0, width - 1)
                    + (from.y + nth / 3 - 1).clamp(0, height - 1) * width
            });
            near.into_iter().any(|other| last.picture.color[other as usize] == self.picture.color[pixel])
        };
        let own = || {
            (0..self.motion.len()).filter(|&pixel| self.picture.samples[pixel].instance() == Some(id.index()))
        };
        [1.0, 0.0].map(|trust| own().filter(|&pixel| !is_found(pixel, trust)).count())
    }

    fn fastest(&self) -> f32 {
        self.motion.iter().map(|step| step.length()).fold(0.0, f32::max)
    }
}

/// A skinned, morphing sheet with a shader, in 144 cells that each have their own colour.
fn quilt(scene: &mut Scene, emitter: Emitter) -> (InstanceId, MaterialId) {
    const BEND: &str = "
        struct Bend { by: vec4f }
        var<uniform> bend: Bend;
        fn vertex(given: Vertex, instance: Instance) -> Vertex {
            var v = given;
            v.position.x += (time + bend.by.x + instance.data.x) * v.uv.y;
            return v;
        }";
    let mut material = Material::default();
    let cells = (0..144u8).flat_map(|cell| [cell % 12 * 20, cell / 12 * 20, 255, 255]).collect();
    let mut texture = Texture::new(Arc::new(Image::new(12, 12, cells)));
    (texture.mag_filter, texture.wrap) = (wgpu::FilterMode::Nearest, [wgpu::AddressMode::ClampToEdge; 2]);
    (material.texture, material.unlit) = (Some(texture), true);
    let (mut mesh, mut options) = (sheet(), MeshOptions::default());
    (mesh.joints, mesh.joint_weights, options.emitter) = (vec![0, 0, 1, 1], vec![1.0; 4], emitter);
    mesh.targets.push(MorphTarget::new(vec![Vec3::Y * 0.4; 4]));
    let (prepared, material) = (
        PreparedMesh::new(&mesh, &material, options).unwrap(),
        scene.renderer.add_material(&material).unwrap(),
    );
    scene.renderer.set_shader(material, Some(&MaterialShader::new(BEND).unwrap().with_margin(2.0))).unwrap();
    let mesh = scene.renderer.add_prepared(&prepared, material).unwrap();
    scene.renderer.lighting_mut().shading = Shading::Lit;
    (scene.put(mesh, placed(Vec3::ZERO, Vec3::splat(2.5))), material)
}

fn turned(angle: f32) -> Affine3A {
    Affine3A::from_scale_rotation_translation(Vec3::splat(2.5), Quat::from_rotation_z(angle), Vec3::X * angle)
}

#[test]
fn a_frame_is_found_in_the_last_by_its_vectors_for_each_kind_of_motion_in_every_mode() {
    for emitter in [Emitter::Records, Emitter::Stream] {
        let scene = &mut Scene::new(&best_gpu());
        scene.wall(Vec3::Z * -3.0, vec3(8.0, 4.0, 0.1));
        scene.prop(Vec3::Z * -6.0, 0.5);
        let (id, material) = quilt(scene, emitter);
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let driven = scene.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &[0; 48],
            usage,
        });
        let drive = |scene: &mut Scene, angle: f32| {
            let rows = Mat4::from(turned(angle)).transpose().to_cols_array().map(f32::to_le_bytes);
            scene.gpu.queue.write_buffer(&driven, 0, &rows[..12].concat());
        };
        let lean = [Affine3A::IDENTITY, Affine3A::from_translation(Vec3::X * -0.7)];
        let (mut views, mut camera) = ([Mode::Off, Mode::Hybrid].map(|mode| scene.view(mode)), scene.front());
        let [mut last, _] = views.each_mut().map(|view| frame(scene, view, &camera));
        assert!(last.fastest() < 0.01);

        for kind in [
            "time",
            "uniforms",
            "data",
            "joints",
            "targets",
            "camera",
            "transform",
            "origin",
            "driver",
            "the same driver",
        ] {
            match kind {
                "time" => scene.renderer.set_time(0.6).unwrap(),
                "uniforms" => scene.renderer.set_uniforms(material, &(-0.9f32).to_le_bytes()).unwrap(),
                "data" => scene.renderer.set_instance_data(id, Vec4::X * 0.7).unwrap(),
                "joints" => scene.renderer.set_pose(id, &lean, &[]).unwrap(),
                "targets" => scene.renderer.set_pose(id, &lean, &[-1.0]).unwrap(),
                "camera" => camera = scene.camera(vec3(2.0, 1.0, 9.5), Vec3::X),
                "transform" => {
                    scene.renderer.set_shader(material, None).unwrap();
                    last =
                        views.each_mut().map(|view| frame(scene, view, &camera)).into_iter().next().unwrap();
                    scene.renderer.set_transform(id, turned(0.6)).unwrap();
                }
                "origin" => {
                    scene.renderer.culler_mut().move_origin(Vec3::X).unwrap();
                    camera = scene.camera(vec3(0.0, 0.0, 10.0), Vec3::X * -1.0);
                }
                "driver" => {
                    scene.renderer.culler_mut().add_driver(&[id], &driven).unwrap();
                    drive(scene, -0.3);
                }
                _ => drive(scene, 0.3),
            }
            let [truth, culled] = views.each_mut().map(|view| frame(scene, view, &camera));
            let [misses, if_still] = truth.misses(&last, id);
            assert!(
                misses <= 2 && if_still > 500,
                "{emitter:?}, {kind}: {misses} misses, and {if_still} if still"
            );
            assert!(
                (&culled.picture, &culled.motion, &culled.normals)
                    == (&truth.picture, &truth.motion, &truth.normals),
                "{kind}"
            );
            views[1].poll();
            assert_eq!(views[1].counters().unwrap().occluded, 1);

            [last, _] = views.each_mut().map(|view| frame(scene, view, &camera));
            assert!(last.fastest() < 0.01, "{kind} goes on by {}", last.fastest());
        }
    }
}

#[test]
fn jitter_moves_the_picture_and_not_the_vectors_and_the_sky_turns_with_the_camera() {
    let scene = &mut Scene::new(&best_gpu());
    let ((id, _), mut view, camera) =
        (quilt(scene, Emitter::Stream), scene.view(Mode::Hybrid), scene.front());
    let steady = frame(scene, &mut view, &camera);
    let jittered = frame(scene, &mut view, &camera.jittered(Vec2::new(3.0, 2.0), SIZE).unwrap());
    let first = |frame: &Frame| {
        frame.picture.samples.iter().position(|it| it.instance() == Some(id.index())).unwrap()
    };
    assert!(first(&jittered) == first(&steady) + 2 * 192 + 3 && jittered.fastest() < 0.01);
    assert!(camera.jittered(Vec2::NAN, SIZE).is_err() && camera.jittered(Vec2::ONE, [0; 2]).is_err());

    // A tenth of the distance to the right is 9.35 pixels.
    let turned = frame(scene, &mut view, &scene.camera(Vec3::Z * 10.0, Vec3::X));
    assert!((turned.motion[5 * 192 + 96].x + 9.35).abs() < 0.2 && turned.normals[5 * 192 + 96].is_none());
}

#[test]
fn an_instance_that_is_new_has_only_the_cameras_motion_whatever_had_its_index() {
    let scene = &mut Scene::new(&best_gpu());
    let (mut view, gone) = (scene.view(Mode::Hybrid), scene.prop(Vec3::X * -5.0, 1.0));
    frame(scene, &mut view, &scene.front());
    scene.renderer.remove_instance(gone).unwrap();
    let new: Vec<_> = (0..600)
        .map(|nth| scene.put(scene.sheet, Affine3A::from_translation(Vec3::Y * 3.0 * nth as f32)))
        .collect();
    let stepped = frame(scene, &mut view, &scene.camera(vec3(1.0, 0.0, 10.0), Vec3::X));
    assert_eq!(new[0].index(), gone.index());
    for pixel in [54 * 192 + 87, 26 * 192 + 87] {
        assert!(stepped.motion[pixel].distance(Vec2::X * -9.35) < 0.05, "{}", stepped.motion[pixel]);
    }
}

#[test]
fn a_frame_that_never_ran_leaves_no_motion_behind() {
    let scene = &mut Scene::new(&best_gpu());
    let (id, mut view, camera) = (scene.prop(Vec3::ZERO, 1.0), scene.view(Mode::Hybrid), scene.front());
    frame(scene, &mut view, &camera);
    scene.renderer.set_transform(id, turned(0.5)).unwrap();
    let motion =
        scene.texture([SIZE[0], SIZE[1], 1], Target::MOTION_FORMAT, TextureUsages::RENDER_ATTACHMENT);
    let target = scene.canvas.target().with_motion(&motion);
    scene.renderer.render(&mut scene.gpu.encoder(), &mut view, &camera, &target).unwrap();
    assert!(matches!(
        scene.renderer.redraw(&mut scene.gpu.encoder(), &view, &camera, &target),
        Err(Error::Target(_))
    ));
    assert!((0..2).all(|_| frame(scene, &mut view, &camera).fastest() < 0.01));
}

#[test]
fn normals_are_those_that_shade_and_glass_leaves_them_alone() {
    let scene = &mut Scene::new(&best_gpu());
    scene.renderer.lighting_mut().shading = Shading::Lit;
    let leaning = Texture::new(Arc::new(Image::new(1, 1, vec![218, 128, 218, 255])));
    let bumpy = scene.mesh(&sheet(), |it| it.normal_map = Some(Map::new(leaning)));
    let glass = scene.mesh(&sheet(), |it| (it.alpha, it.base_color.w) = (Alpha::Blend, 0.5));
    scene.put(bumpy, Affine3A::from_translation(Vec3::X * -4.0));
    scene.put(scene.sheet, Affine3A::from_rotation_x(-0.5));
    scene.put(glass, placed(Vec3::Z * 3.0, Vec3::splat(4.0)));
    let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
    let Frame { normals, picture, .. } = frame(scene, &mut view, &camera);
    let [bumpy, tilted, beside] = [59, 96, 130].map(|x| normals[54 * 192 + x]);
    assert!(bumpy.unwrap().distance(vec3(1.0, 0.0, 1.0).normalize()) < 0.02, "{bumpy:?}");
    assert!(tilted.unwrap().distance(Quat::from_rotation_x(-0.5) * Vec3::Z) < 0.01 && beside.is_none());
    assert!(picture == scene.truth(&camera));
}

#[test]
fn a_mip_bias_sharpens_opaque_and_blended_textures() {
    for alpha in [Alpha::Opaque, Alpha::Blend] {
        let scene = &mut Scene::new(&best_gpu());
        scene.renderer.lighting_mut().shading = Shading::Lit;
        let stripes = (0..256 * 256).flat_map(|texel| [[0, 0, 0, 255], [255; 4]][texel % 2]).collect();
        let texture = Texture::new(Arc::new(Image::new(256, 256, stripes)));
        let mesh = scene.mesh(&sheet(), |it| (it.texture, it.unlit, it.alpha) = (Some(texture), true, alpha));
        scene.put(mesh, placed(Vec3::ZERO, Vec3::splat(3.0)));
        let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
        let [blurred, sharp] = [0.0, -3.0].map(|bias| {
            view.set_mip_bias(bias).unwrap();
            let picture = scene.render(&mut view, &camera);
            let row = picture.color[54 * 192..][80..112].iter().map(|color| color[0]);
            row.clone().max().unwrap() - row.min().unwrap()
        });
        assert!(blurred < 5 && sharp > 80, "{alpha:?}: {blurred} and {sharp}");
        assert!(view.set_mip_bias(f32::NAN).is_err());
    }
}
