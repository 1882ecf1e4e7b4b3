//! The host's own shadows: four cascades in an array, with clamped depth, each culled by what the camera sees. The picture
//! is checked against the one in which every caster is drawn.
//!
//! `cargo run --example cascades`

mod host;

use occlux::glam::camera::rh::{proj::directx::orthographic, view::look_to_mat4};
use occlux::glam::{Affine3A, Vec3, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{
    Camera, Clusters, Culler, DepthTarget, Error, Instance, Mesh, Mode, Phase, Shape, StreamDraw, View,
};
use wgpu::{BufferUsages, FrontFace, LoadOp};

use self::host::{DEPTH_ORDER, Pipelines, Shader};

const STREAM_GROUP: u32 = 1;
const MAP_SIZE: u32 = 512;
/// Half the width of each cascade.
const RADII: [f32; 4] = [6.0, 15.0, 40.0, 100.0];

/// A town of 1,600 houses round a street, and a tower far toward the sun, before the near plane of three cascades.
fn build(culler: &mut Culler, cube: &Mesh) -> Result<(), Error> {
    let clusters = Clusters::new(&cube.positions, &cube.indices, cube.topology)?;
    let mut shapes = Vec::new();
    for bin in 0..2 {
        shapes.push(culler.add_shape(&Shape::streamed(clusters.clone(), StreamDraw::in_bin(bin)))?);
    }
    let house = |i: u32| {
        (vec3((i % 40) as f32 * 5.0 - 97.5, 2.0, (i / 40) as f32 * -5.0 + 90.0), vec3(1.5, 2.0, 2.3))
    };
    let others = [(Vec3::NEG_Y, vec3(120.0, 1.0, 120.0)), (vec3(20.0, 50.0, 0.0), vec3(0.5, 8.0, 0.5))];
    for (nth, (at, half)) in (0..1600).map(house).chain(others).enumerate() {
        culler.add_instance(Instance::new(
            shapes[nth % 2],
            Affine3A::from_translation(at) * Affine3A::from_scale(half),
        ))?;
    }
    Ok(())
}

/// The array of maps, and the group that the camera's pass samples it by.
fn maps(device: &wgpu::Device) -> (wgpu::Texture, wgpu::BindGroupLayout, wgpu::BindGroup) {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("cascades"),
        size: wgpu::Extent3d { width: MAP_SIZE, height: MAP_SIZE, depth_or_array_layers: 4 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Depth32Float,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    let (sample_type, view_dimension) = (wgpu::TextureSampleType::Depth, wgpu::TextureViewDimension::D2Array);
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::FRAGMENT,
        ty,
        count: None,
    };
    let entries = &[
        entry(0, wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }),
        entry(1, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison)),
    ];
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        compare: Some(DEPTH_ORDER.compare()),
        ..Default::default()
    });
    let view = texture.create_view(&Default::default());
    let entries = &[
        wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
        wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&sampler) },
    ];
    let group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries });
    (texture, layout, group)
}

fn begin_cascade<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    maps: &wgpu::Texture,
    layer: u32,
    phase: Phase,
) -> wgpu::RenderPass<'a> {
    let view = &maps.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    });
    let load = if phase == Phase::First { LoadOp::Clear(DEPTH_ORDER.far()) } else { LoadOp::Load };
    let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
    let depth_stencil_attachment =
        Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() })
}

fn main() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let (device, canvas, cube) = (&gpu.device, Canvas::new(&gpu, 320, 180)?, Mesh::cuboid(Vec3::ONE));
    let mut culler = Culler::new(device, &gpu.queue)?;
    build(&mut culler, &cube)?;

    let (maps, maps_layout, maps_group) = maps(device);
    let common =
        [Culler::INSTANCE_WGSL, &Culler::stream_wgsl(STREAM_GROUP), include_str!("cascades.wgsl")].concat();
    let pipelines = |ending: &str, groups: &[_]| {
        let source = &[&common, ending].concat();
        Pipelines::new(device, &canvas, &Shader { source, storage_buffers: 2, groups, vertex_buffers: &[] })
    };
    let casting = pipelines(
        "const IS_CASCADE = true; @fragment fn nothing() -> @location(0) vec4f { return vec4f(); }",
        &[culler.stream_layout()],
    );
    let shading = pipelines(
        concat!("const IS_CASCADE = false;", include_str!("cascades_shade.wgsl")),
        &[culler.stream_layout(), &maps_layout],
    );

    let (eye, shine) = (vec3(0.0, 1.7, 3.0), vec3(-0.4, -1.0, -0.1).normalize());
    let camera = Camera::look_at(eye, vec3(0.0, 0.5, -10.0), 1.0, 320.0 / 180.0, 0.1)?;
    let sun = |r: f32| {
        Camera::new(
            look_to_mat4(eye + Vec3::NEG_Z * r * 0.7, shine, Vec3::Z),
            orthographic(-r, r, -r, r, r, -r),
            DEPTH_ORDER,
        )
    };
    let suns = RADII.into_iter().map(sun).collect::<Result<Vec<_>, _>>()?;
    let uniform = |own: &Camera| {
        let matrices: Vec<_> = [own].into_iter().chain(&suns).map(Camera::clip_from_world).collect();
        host::buffer(device, &matrices, BufferUsages::UNIFORM)
    };
    let positions = host::buffer(device, &cube.positions, BufferUsages::STORAGE);

    let mut frame = |mode: Mode| {
        let (view, mut encoder) = (&mut View::new(&culler, mode), gpu.encoder());
        let draw_camera = |culler: &Culler, encoder: &mut wgpu::CommandEncoder, view: &View, phase| {
            let (draws, mut pass) = (culler.draws(view, phase)?, host::begin_phase(encoder, &canvas, phase));
            pass.set_bind_group(
                0,
                &shading.bind(device, &[&uniform(&camera), culler.instance_buffer(), &positions]),
                &[],
            );
            pass.set_bind_group(2, &maps_group, &[]);
            for bin in draws.stream(0..2) {
                pass.set_pipeline(shading.facing(phase, bin.front_face));
                draws.draw_stream(&mut pass, STREAM_GROUP, bin);
            }
            Ok::<_, Error>(())
        };

        // The camera's depth comes first, and says where shadows can be seen.
        culler.cull(&mut encoder, view, &camera, &DepthTarget::new(canvas.depth()))?;
        draw_camera(&culler, &mut encoder, view, Phase::First)?;
        culler.confirm_all(&mut encoder, view)?;

        let mut cascades = RADII.map(|_| View::new(&culler, mode));
        for (layer, (cascade, sun)) in (0..).zip(cascades.iter_mut().zip(&suns)) {
            cascade.clamp_depth(true);
            // The filter reads a texel and a half away at most, and the bias is a hundredth of the radius.
            let margin = RADII[layer as usize] * (3.0 / MAP_SIZE as f32 + 0.01);
            culler.cull_casters(
                &mut encoder,
                cascade,
                (sun, &DepthTarget::new(&maps).with_layer(layer)),
                view,
                margin,
            )?;
            let bindings = casting.bind(device, &[&uniform(sun), culler.instance_buffer(), &positions]);
            for phase in [Phase::First, Phase::Second] {
                if phase == Phase::First || culler.confirm(&mut encoder, cascade)? {
                    let (draws, mut pass) =
                        (culler.draws(cascade, phase)?, begin_cascade(&mut encoder, &maps, layer, phase));
                    pass.set_bind_group(0, &bindings, &[]);
                    pass.set_pipeline(casting.facing(Phase::First, FrontFace::Ccw));
                    draws.draw_stream(&mut pass, STREAM_GROUP, draws.whole_stream());
                }
            }
        }

        draw_camera(&culler, &mut encoder, view, Phase::Second)?;
        let picture = canvas.read(encoder)?;
        cascades.iter_mut().for_each(View::poll);
        Ok::<_, Error>((
            picture,
            cascades.iter().filter_map(View::counters).map(|counters| counters.triangles).sum::<u64>(),
        ))
    };

    let ((reference, all), (by_frustum, in_frustum)) = (frame(Mode::Off)?, frame(Mode::Frustum)?);
    let (picture, kept) = frame(Mode::Hybrid)?;
    let wrong = picture.compare(&reference).wrong + by_frustum.compare(&reference).wrong;
    println!(
        "{all} triangles cast, {in_frustum} in the cascades, {kept} onto what is seen, {wrong} pixels differ from off"
    );
    let in_shadow = picture.color.iter().filter(|color| (1..120).contains(&color[0])).count();
    assert!(in_shadow > 5000 && picture.color.iter().any(|color| color[0] > 200));
    assert_eq!(wrong, 0);
    assert!(kept < in_frustum / 4);
    Ok(())
}
