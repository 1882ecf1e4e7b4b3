//! Bad input gets a typed error, and the scene stays as it was.

use std::sync::Arc;

use occlux::model::{Model, Placement, Primitive, Proxies};
use wgpu::{TextureFormat as Format, TextureUsages as Usage};

use crate::harness::devices;
use crate::harness::*;

macro_rules! refused {
    ($call:expr, $error:pat) => {
        let result = $call.map(drop);
        assert!(matches!(result, Err($error)), "{result:?}");
    };
}

fn texture(gpu: &Gpu, width: u32, format: Format, usage: Usage) -> wgpu::Texture {
    sampled(gpu, width, format, usage, 1)
}

fn sampled(gpu: &Gpu, width: u32, format: Format, usage: Usage, sample_count: u32) -> wgpu::Texture {
    let size = wgpu::Extent3d { width, height: 108, depth_or_array_layers: 1 };
    let dimension = wgpu::TextureDimension::D2;
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count,
        dimension,
        format,
        usage,
        view_formats: &[],
        #[cfg(occlux_wgpu_31)]
        texture_binding_view_dimension: None,
    })
}

#[test]
fn bad_edits_are_refused_and_change_nothing() {
    let (scene, other) = (&mut Scene::new(&best_gpu()), &mut Scene::new(&best_gpu()));
    let ((wall, _), foreign, gone) =
        (scene.wall_and_props(), other.prop(Vec3::ZERO, 1.0), scene.prop(Vec3::ZERO, 1.0));
    let glass = scene.mesh(&sheet(), |material| material.alpha = Alpha::Blend);
    scene.renderer.remove_instance(gone).unwrap();
    scene.prop(Vec3::Z * 2.0, 0.2);
    let before = scene.truth(&scene.front());
    let renderer = &mut scene.renderer;

    for id in [gone, foreign] {
        refused!(renderer.remove_instance(id), Error::Stale(_));
        refused!(renderer.set_hidden(id, true), Error::Stale(_));
        refused!(renderer.set_transform(id, Affine3A::IDENTITY), Error::Stale(_));
        refused!(renderer.culler_mut().add_occluder(Occluder::Box(Vec3::ONE), id), Error::Stale(_));
    }
    refused!(renderer.add_instance(Instance::new(other.cube, Affine3A::IDENTITY)), Error::Stale(_));
    refused!(renderer.set_transform(wall, placed(Vec3::NAN, Vec3::ONE)), Error::NotFinite(_));
    refused!(renderer.set_transform(wall, placed(Vec3::ZERO, Vec3::X)), Error::Singular(_));
    refused!(renderer.set_transform(wall, placed(Vec3::MAX, Vec3::ONE)), Error::Invalid(_));
    refused!(renderer.add_instance(Instance::new(glass, Affine3A::ZERO)), Error::Singular(_));
    refused!(renderer.culler_mut().add_occluder(Occluder::Box(Vec3::NEG_ONE), wall), Error::Invalid(_));
    refused!(renderer.culler_mut().add_room(Affine3A::IDENTITY, Vec3::INFINITY), Error::NotFinite(_));
    refused!(
        renderer.culler_mut().set_bounds(wall, Some(Aabb::new(Vec3::ONE, Vec3::ZERO))),
        Error::Invalid(_)
    );
    refused!(renderer.culler_mut().add_shape(&Shape::from_parts([])), Error::Invalid(_));
    refused!(renderer.remove_mesh(scene.cube), Error::InUse(_));
    refused!(renderer.add_levels(&[(scene.cube, 0.1), (scene.sheet, 0.5)]), Error::Invalid(_));
    refused!(renderer.add_levels(&[]), Error::Invalid(_));

    let material = renderer.add_material(&Material::default()).unwrap();
    refused!(
        renderer.add_mesh(&Mesh::new(vec![Vec3::ZERO; 3], vec![0, 1, 3]), material),
        Error::OutOfRange { index: 3, .. }
    );
    refused!(renderer.add_mesh(&Mesh::new(vec![Vec3::NAN; 3], vec![0, 1, 2]), material), Error::NotFinite(_));
    refused!(renderer.add_mesh(&Mesh::default(), material), Error::Invalid(_));
    refused!(renderer.add_material(&Material::new(Vec4::NAN)), Error::NotFinite(_));
    let mut torn = Material::default();
    torn.texture = Some(Texture::new(Arc::new(Image::new(4, 4, vec![0; 63]))));
    refused!(renderer.add_material(&torn), Error::Invalid(_));

    let mut model = Model::default();
    model.materials.push(Material::default());
    model.primitives.push(Primitive::new(sheet(), 0));
    model
        .placements
        .extend([0, 1].map(|primitive| Placement::new(0, primitive, placed(Vec3::Z * 5.0, Vec3::ONE))));
    refused!(model.stage(renderer, Proxies::Both), Error::OutOfRange { index: 1, .. });

    renderer.remove_mesh(glass).unwrap();
    assert!(scene.truth(&scene.front()) == before);
    scene.assert_occludes(scene.front(), 50);
}

#[test]
fn unusable_targets_are_refused_and_only_hybrid_needs_to_read_depth() {
    let scene = &mut Scene::new(&best_gpu());
    scene.wall_and_props();
    let (gpu, camera, drawn) = (&scene.gpu.clone(), scene.front(), Usage::RENDER_ATTACHMENT);
    let (color, depth) = (scene.canvas.color().clone(), scene.canvas.depth().clone());
    let (mut hybrid, mut proxy, mut encoder) =
        (scene.view(Mode::Hybrid), scene.view(Mode::Proxy), gpu.encoder());
    let write_only = texture(gpu, 192, Format::Depth32Float, drawn);
    for target in [
        Target::new(&color, &write_only),
        Target::new(&color, &color),
        Target::new(&depth, &depth),
        Target::new(&texture(gpu, 100, Format::Rgba8Unorm, drawn), &depth),
        Target::new(&texture(gpu, 192, Format::Rgba8Uint, drawn), &depth),
        Target::new(&texture(gpu, 192, Format::Rgba8Unorm, Usage::TEXTURE_BINDING), &depth),
        Target::new(&color, &depth).with_ids(&color),
        Target::new(&color, &depth).with_resolve(&color),
        Target::new(&color, &depth).with_viewport(Viewport { x: u32::MAX, y: 0, width: 2, height: 2 }),
    ] {
        refused!(scene.renderer.render(&mut encoder, &mut hybrid, &camera, &target), Error::Target(_));
    }
    scene.renderer.render(&mut encoder, &mut proxy, &camera, &Target::new(&color, &write_only)).unwrap();
    gpu.finish(encoder).unwrap();
    proxy.poll();
    assert_eq!(proxy.counters().unwrap().occluded, 50);
}

#[test]
fn calls_out_of_order_and_foreign_views_are_refused() {
    let (scene, other) = (&mut Scene::new(&best_gpu()), Scene::new(&best_gpu()));
    let (wall, camera, mut encoder) = (scene.wall_and_props().0, scene.front(), scene.gpu.encoder());
    let (culler, target) = (scene.renderer.culler_mut(), DepthTarget::new(scene.canvas.depth()));
    let mut view = View::new(culler, Mode::Hybrid);
    refused!(culler.cull(&mut encoder, &mut other.view(Mode::Proxy), &camera, &target), Error::Stale(_));
    refused!(culler.confirm(&mut encoder, &mut view), Error::Order(_));
    refused!(culler.draws(&view, Phase::First), Error::Order(_));
    culler.cull(&mut encoder, &mut view, &camera, &target).unwrap();
    refused!(culler.draws(&view, Phase::Second), Error::Order(_));
    assert_eq!(culler.confirm(&mut encoder, &mut view), Ok(true));
    refused!(culler.confirm(&mut encoder, &mut view), Error::Order(_));
    culler.remove_instance(wall).unwrap();
    refused!(culler.draws(&view, Phase::First), Error::Order(_));
    scene.gpu.finish(encoder).unwrap();
}

#[test]
fn impossible_cameras_and_modes_are_refused() {
    let lens = glam::camera::rh::proj::directx::perspective(1.0, 1.0, 0.1, 100.0);
    refused!(Camera::new(Mat4::NAN, lens, DepthOrder::Ordinary), Error::NotFinite(_));
    refused!(Camera::new(Mat4::ZERO, lens, DepthOrder::Ordinary), Error::Singular(_));
    refused!(Camera::new(Mat4::IDENTITY, lens, DepthOrder::Reversed), Error::Invalid(_));
    refused!(Camera::look_at(Vec3::ONE, Vec3::ONE, 1.0, 1.0, 0.1), Error::Invalid(_));
    assert!(
        Camera::look_at(Vec3::Y, Vec3::ZERO, 1.0, 1.0, 0.1).unwrap().forward().abs_diff_eq(Vec3::NEG_Y, 1e-6)
    );
    for mode in ["", "fast", "proxy+hybrid", "off+portal"] {
        refused!(mode.parse::<Settings>(), Error::Invalid(_));
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "a browser gives no device less than the default limits")]
fn a_weak_device_is_refused() {
    let limits = wgpu::Limits { max_vertex_attributes: 4, ..wgpu::Limits::default() };
    let weak = Gpu::with(wgpu::Features::empty(), limits).unwrap();
    let error = Culler::new(&weak.device, &weak.queue).err().unwrap();
    assert!(matches!(&error, Error::Device(what) if what.contains("max_vertex_attributes")), "{error}");
}

#[test]
#[cfg_attr(occlux_wgpu_29, ignore = "wgpu 29 itself panics when a buffer of a lost device is filled")]
fn a_lost_device_gives_an_error_and_no_panic() {
    let scene = &mut Scene::new(&best_gpu());
    scene.wall_and_props();
    let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
    scene.step(&mut view, &camera);
    devices::silence(&scene.gpu);
    scene.gpu.device.destroy();
    for _ in 0..3 {
        scene.props(200, Vec3::ZERO, Vec3::ONE);
        let mut encoder = scene.gpu.encoder();
        _ = scene.renderer.render(&mut encoder, &mut view, &camera, &scene.canvas.target());
        refused!(scene.canvas.read(encoder), Error::Lost(_));
    }
    assert_eq!(view.counters().unwrap().frame, 0);
}

#[test]
fn multisampled_attachments_are_occluded_by_proxies_except_on_gl_which_cannot_read_them() {
    on_each_device(|scene| {
        let (_, props) = scene.wall_and_props();
        let [color, depth] = [Format::Rgba8UnormSrgb, Format::Depth32Float]
            .map(|format| sampled(&scene.gpu, 192, format, Usage::RENDER_ATTACHMENT, 4));
        let (mut view, mut encoder, camera) = (scene.view(Mode::Proxy), scene.gpu.encoder(), scene.front());
        scene.renderer.render(&mut encoder, &mut view, &camera, &Target::new(&color, &depth)).unwrap();
        scene.canvas.read(encoder).unwrap();
        view.poll();
        let counters = view.counters().unwrap();
        let expected = if scene.is_gl() { (Method::Frustum, 0) } else { (Method::Proxies, props.len()) };
        assert_eq!((counters.method, counters.occluded as usize), expected);
    });
}

#[test]
fn a_hybrid_frame_that_was_never_confirmed_is_an_error_once_unless_its_encoder_was_dropped() {
    let scene = &mut Scene::new(&best_gpu());
    scene.wall_and_props();
    let (camera, target) = (scene.front(), DepthTarget::new(scene.canvas.depth()));
    let (gpu, culler) = (&scene.gpu, scene.renderer.culler_mut());
    for (mode, is_submitted, is_refused) in
        [(Mode::Hybrid, true, true), (Mode::Hybrid, false, false), (Mode::Proxy, true, false)]
    {
        let (mut view, mut encoder) = (View::new(culler, mode), gpu.encoder());
        culler.cull(&mut encoder, &mut view, &camera, &target).unwrap();
        if is_submitted {
            gpu.finish(encoder).unwrap()
        } else {
            drop(encoder)
        }

        let mut encoder = gpu.encoder();
        if is_refused {
            refused!(culler.cull(&mut encoder, &mut view, &camera, &target), Error::Order(_));
        }
        culler.cull(&mut encoder, &mut view, &camera, &target).unwrap();
        culler.confirm(&mut encoder, &mut view).unwrap();
        gpu.finish(encoder).unwrap();
    }
}

#[test]
fn depth_that_shaders_cannot_read_is_no_error_for_shadows() {
    let scene = &mut Scene::new(&best_gpu());
    scene.wall(Vec3::Z * -3.0, vec3(30.0, 20.0, 0.1));
    scene.props(40, Vec3::Z * -2.0, vec3(4.0, 3.0, 0.5));
    scene.renderer.lighting_mut().shading = Shading::Lit;
    let (camera, without) = (scene.front(), scene.truth(&scene.front()));
    scene.renderer.lighting_mut().shadow_distance = Some(30.0);
    let depth = texture(&scene.gpu, 192, Format::Depth32Float, Usage::RENDER_ATTACHMENT);
    let (mut view, mut encoder) = (scene.view(Mode::Proxy), scene.gpu.encoder());
    scene
        .renderer
        .render(&mut encoder, &mut view, &camera, &Target::new(scene.canvas.color(), &depth))
        .unwrap();
    let picture = scene.canvas.read(encoder).unwrap();
    assert!(picture.color == scene.truth(&camera).color);
    assert!(darkened(&picture, &without) > 50);
}
