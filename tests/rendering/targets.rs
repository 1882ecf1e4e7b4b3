//! Layers of arrays as targets, and the host's own draws in the middle of a frame.

use wgpu::{TextureFormat, TextureUsages};

use crate::harness::*;

/// Of the canvas's size.
fn array(scene: &Scene, format: TextureFormat, layers: u32) -> wgpu::Texture {
    let copied = if format.has_depth_aspect() { TextureUsages::empty() } else { TextureUsages::COPY_SRC };
    let (canvas, usage) =
        (scene.canvas.color(), TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING);
    scene.texture([canvas.width(), canvas.height(), layers], format, usage | copied)
}

fn read_layer(scene: &Scene, texture: &wgpu::Texture, layer: u32) -> Vec<[u8; 4]> {
    let (mut encoder, to) = (scene.gpu.encoder(), scene.canvas.color());
    let from = wgpu::TexelCopyTextureInfo {
        origin: wgpu::Origin3d { x: 0, y: 0, z: layer },
        ..texture.as_image_copy()
    };
    encoder.copy_texture_to_texture(from, to.as_image_copy(), to.size());
    scene.canvas.read(encoder).unwrap().color
}

fn glass(scene: &mut Scene, at: Vec3) {
    let pane =
        scene.mesh(&sheet(), |it| (it.alpha, it.base_color) = (Alpha::Blend, Vec4::new(0.0, 0.0, 1.0, 0.5)));
    scene.put(pane, placed(at, Vec3::splat(2.0)));
}

#[test]
fn two_eyes_in_an_array_are_each_exact_and_share_their_shadows() {
    let mut scene = Scene::new(&best_gpu());
    let lighting = scene.renderer.lighting_mut();
    (lighting.shading, lighting.shadow_distance) = (Shading::Lit, Some(30.0));
    scene.wall_and_props();
    scene.props(10, vec3(0.0, 2.0, 5.0), Vec3::ONE);
    glass(&mut scene, Vec3::Z * 3.0);
    let cameras = [-0.3, 0.3].map(|x| scene.camera(vec3(x, 0.0, 10.0), Vec3::X * x));
    let truths = cameras.map(|camera| scene.truth(&camera).color);
    assert!(truths[0] != truths[1]);

    let (color, before) = (array(&scene, Canvas::COLOR_FORMAT, 2), scene.renderer.shadow_memory());
    for depth_layers in [2, 1] {
        let depth = array(&scene, TextureFormat::Depth32Float, depth_layers);
        let (mut views, mut memory) = ([(); 2].map(|()| scene.view(Mode::Hybrid)), Vec::new());
        for _ in 0..2 {
            let mut encoder = scene.gpu.encoder();
            for (eye, view) in views.iter_mut().enumerate() {
                let target = Target::new(&color, &depth).with_layer(eye as u32);
                scene.renderer.render(&mut encoder, view, &cameras[eye], &target).unwrap();
                memory.push(scene.renderer.shadow_memory());
            }
            scene.gpu.finish(encoder).unwrap();
            for (eye, view) in views.iter_mut().enumerate() {
                assert!(
                    read_layer(&scene, &color, eye as u32) == truths[eye],
                    "eye {eye}, {depth_layers} of depth"
                );
                view.poll();
                assert_eq!(view.counters().unwrap().occluded, 50);
            }
        }
        assert!(memory[0] > before && memory[1] == memory[0], "{memory:?}");
    }
}

#[test]
fn a_layer_that_a_target_lacks_is_refused() {
    let mut scene = Scene::new(&best_gpu());
    let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
    for (color, depth, layer, fault) in [
        (2, 3, 2, "colour texture has no layer 2"),
        (3, 2, 2, "depth texture has no layer 2"),
        (1, 1, 1, "no texture is an array"),
    ] {
        let (color, depth) =
            (array(&scene, Canvas::COLOR_FORMAT, color), array(&scene, TextureFormat::Depth32Float, depth));
        let target = Target::new(&color, &depth).with_layer(layer);
        let error = scene.renderer.render(&mut scene.gpu.encoder(), &mut view, &camera, &target).unwrap_err();
        assert!(matches!(&error, Error::Target(text) if text.contains(fault)), "{error}");
    }
}

/// Red over the whole viewport, 8 units from a camera whose near plane is at 0.1.
fn red_veil(device: &wgpu::Device) -> wgpu::RenderPipeline {
    const SHADER: &str = "
        @vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
            return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.1 / 8.0, 1.0);
        }
        @fragment fn red() -> @location(0) vec4f { return vec4f(1.0, 0.0, 0.0, 1.0); }";
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: TextureFormat::Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(DepthOrder::Reversed.compare()),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(Canvas::COLOR_FORMAT.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}

#[test]
fn the_hosts_draws_are_behind_nearer_walls_and_under_nearer_glass_in_every_order_of_a_frame() {
    let mut scene = Scene::new(&best_gpu());
    scene.wall_and_props();
    scene.prop(vec3(-4.0, 0.0, 4.0), 0.7);
    glass(&mut scene, Vec3::Z * 4.0);
    glass(&mut scene, vec3(6.0, 0.0, 1.0));
    let (veil, camera) = (red_veil(&scene.gpu.device), scene.front());
    let orders = [
        (Mode::Off, false, None),
        (Mode::Hybrid, false, None),
        (Mode::Hybrid, true, None),
        (Mode::Hybrid, true, Some(30.0)),
    ];
    for (mode, depth_first, shadows) in orders {
        let lighting = scene.renderer.lighting_mut();
        (lighting.shading, lighting.shadow_distance) = (Shading::Lit, shadows);
        let (mut view, mut encoder, mut calls) = (scene.view(mode), scene.gpu.encoder(), 0);
        view.set_depth_first(Some(depth_first));
        let between = |pass: &mut wgpu::RenderPass<'_>| {
            calls += 1;
            pass.set_pipeline(&veil);
            pass.draw(0..3, 0..1);
            pass.set_scissor_rect(0, 0, 1, 1);
        };
        scene
            .renderer
            .render_with(&mut encoder, &mut view, &camera, &scene.canvas.target(), between)
            .unwrap();
        let picture = scene.canvas.read(encoder).unwrap();
        let [prop, near_glass, far_glass] = [34, 96, 158].map(|x| picture.color[54 * 192 + x]);
        assert_eq!((calls, far_glass), (1, [255, 0, 0, 255]), "{mode:?}");
        assert!(
            prop[1] > 20 && (100..250).contains(&near_glass[0]) && near_glass[2] > 40,
            "{prop:?} {near_glass:?}"
        );
        view.poll();
        assert_eq!(view.counters().unwrap().occluded, if mode == Mode::Off { 0 } else { 50 });
    }
}
