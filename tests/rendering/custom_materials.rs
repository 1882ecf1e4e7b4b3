//! Materials with a shader of their own.

use wgpu::{TextureFormat, TextureUsages};

use crate::harness::*;

/// Moves a whole instance by its uniform, its data, and the time along X.
const SLIDE: &str = "
    var<uniform> offset: vec3f;

    fn vertex(given: Vertex, instance: Instance) -> Vertex {
        var v = given;
        v.position += offset + instance.data.xyz + vec3f(time, 0.0, 0.0);
        return v;
    }";

/// Cuts away all that lies left of the instance's first number, and paints the rest by what the vertex passes.
const WIPE: &str = "
    fn vertex(given: Vertex, instance: Instance) -> Vertex {
        var v = given;
        v.passed = vec4f(0.0, 1.0, 0.0, 0.0);
        return v;
    }

    fn surface(given: Surface, at: Fragment) -> Surface {
        var s = given;
        s.color = vec4f(at.passed.rgb, s.color.a * f32(at.local_position.x > at.data.x));
        return s;
    }";

fn with_shader(scene: &mut Scene, shader: &MaterialShader, finish: impl FnOnce(&mut Material)) -> MaterialId {
    let mut material = Material::new([0.2, 0.5, 0.9, 1.0]);
    finish(&mut material);
    let id = scene.renderer.add_material(&material).unwrap();
    scene.renderer.set_shader(id, Some(shader)).unwrap();
    id
}

fn mesh_with(scene: &mut Scene, emitter: Emitter, mesh: &Mesh, material: MaterialId) -> MeshId {
    let mut options = MeshOptions::default();
    options.emitter = emitter;
    scene
        .renderer
        .add_prepared(&PreparedMesh::new(mesh, &Material::default(), options).unwrap(), material)
        .unwrap()
}

fn sliding(scene: &mut Scene, margin: f32) -> MaterialId {
    with_shader(scene, &MaterialShader::new(SLIDE).unwrap().with_margin(margin), |_| {})
}

fn set_offset(scene: &mut Scene, material: MaterialId, offset: Vec3) {
    scene.renderer.set_uniforms(material, &offset.to_array().map(f32::to_le_bytes).concat()).unwrap();
}

/// A sheet of `2 * side * side` triangles, from -1 to 1 and facing +Z.
fn grid(side: u32) -> Mesh {
    let point = |i: u32| {
        vec3((i % (side + 1)) as f32, (i / (side + 1)) as f32, 0.0) * 2.0 / side as f32 - vec3(1.0, 1.0, 0.0)
    };
    let quad = |i: u32| [0, 1, side + 2, 0, side + 2, side + 1].map(|corner| i + i / side + corner);
    Mesh::new((0..(side + 1) * (side + 1)).map(point).collect(), (0..side * side).flat_map(quad).collect())
}

#[test]
fn a_vertex_that_a_shader_moves_is_drawn_lit_and_casts_as_one_that_was_there() {
    on_each_device(|scene| {
        scene.sun_over_floor();
        let (material, camera) = (sliding(scene, 4.0), scene.camera(vec3(2.0, 4.0, 9.0), Vec3::ZERO));
        set_offset(scene, material, Vec3::Y * 0.5);
        scene.renderer.set_time(2.0).unwrap();
        for (emitter, topology) in
            [(Emitter::Records, Topology::Triangles), (Emitter::Stream, Topology::Lines)]
        {
            let mut cube = Mesh::cuboid(Vec3::ONE);
            cube.topology = topology;
            let mesh = mesh_with(scene, emitter, &cube, material);
            let id = scene.put(mesh, Affine3A::IDENTITY);
            scene.renderer.set_instance_data(id, [0.0, 0.0, -1.0, 0.0]).unwrap();
            let moved = scene.truth(&camera);

            cube.positions.iter_mut().for_each(|position| *position += vec3(2.0, 0.5, -1.0));
            let rigid = scene.mesh_by(emitter, &cube, |_| {});
            scene.renderer.set_mesh(id, rigid).unwrap();
            assert!(owned(&moved, id) > 50 && moved.color == scene.truth(&camera).color, "{emitter:?}");
            scene.renderer.remove_instance(id).unwrap();
        }
    });
}

#[test]
fn what_sways_out_from_behind_a_wall_is_drawn_and_what_cannot_is_culled() {
    for emitter in [Emitter::Records, Emitter::Stream] {
        let scene = &mut Scene::new(&best_gpu());
        scene.wall(Vec3::ZERO, vec3(4.0, 8.0, 0.1));
        let material = sliding(scene, 2.0);
        let mesh = mesh_with(scene, emitter, &Mesh::cuboid(Vec3::splat(0.3)), material);
        let [_, at_edge] =
            [0.0, 4.5].map(|x| scene.put(mesh, Affine3A::from_translation(vec3(x, 0.0, -4.0))));
        // The last would take the one in the middle far past the wall, if it were not cut short.
        for (time, shows) in [(0.0, false), (1.9, true), (-1.0, false), (8.0, true)] {
            scene.renderer.set_time(time).unwrap();
            scene.assert_occludes(scene.front(), 1);
            assert_eq!(owned(&scene.truth(&scene.front()), at_edge) > 0, shows, "{emitter:?} at {time}");
        }
    }
}

#[test]
fn a_move_that_is_not_finite_is_not_made() {
    let scene = &mut Scene::new(&best_gpu());
    let material = sliding(scene, 2.0);
    let mesh = mesh_with(scene, Emitter::Stream, &sheet(), material);
    let id = scene.put(mesh, Affine3A::IDENTITY);
    let at_rest = scene.truth(&scene.front());
    for bad in [f32::NAN, f32::INFINITY] {
        set_offset(scene, material, Vec3::X * bad);
        assert!(owned(&at_rest, id) > 0 && scene.truth(&scene.front()) == at_rest);
    }
}

#[test]
fn a_wall_loses_its_proxies_only_while_it_can_move_and_a_pose_grows_by_the_margin() {
    let scene = &mut Scene::new(&best_gpu());
    let (material, camera) = (sliding(scene, 0.0), scene.front());
    let wall = mesh_with(scene, Emitter::Stream, &sheet(), material);
    scene.put(wall, placed(Vec3::ZERO, Vec3::splat(20.0)));
    scene.prop(Vec3::Z * -4.0, 1.0);
    scene.renderer.set_time(3.0).unwrap();
    scene.assert_occludes(camera, 1);

    let mut flag = sheet();
    flag.targets.push(MorphTarget::new(vec![Vec3::X * -12.0; 4]));
    let flag = mesh_with(scene, Emitter::Records, &flag, material);
    let posed = scene.put(flag, Affine3A::IDENTITY);
    scene.renderer.set_pose(posed, &[], &[1.0]).unwrap();
    assert_eq!(owned(&scene.truth(&camera), posed), 0);
    scene.renderer.set_shader(material, Some(&MaterialShader::new(SLIDE).unwrap().with_margin(3.0))).unwrap();
    scene.assert_occludes(camera, 0);
    assert!(owned(&scene.truth(&camera), posed) > 0);

    scene.renderer.set_shader(material, None).unwrap();
    scene.assert_occludes(camera, 1);
}

#[test]
fn clusters_are_still_culled_by_depth_and_by_the_cones_that_no_move_can_turn() {
    // The sheet turns over, but by no more than its margin lets it.
    const MIRROR: &str = "
        fn vertex(given: Vertex, instance: Instance) -> Vertex {
            var v = given;
            v.position.x = -v.position.x;
            return v;
        }";
    let scene = &mut Scene::new(&best_gpu());
    let (shader, camera) = (MaterialShader::new(MIRROR).unwrap(), scene.front());
    let material = with_shader(scene, &shader.clone().with_margin(0.001), |_| {});
    let mesh = mesh_with(scene, Emitter::Stream, &grid(32), material);
    let wall = scene.wall(vec3(-10.0, 0.0, 2.0), vec3(11.0, 10.0, 0.1));
    let id = scene.put(mesh, placed(Vec3::ZERO, Vec3::splat(4.0)));
    let mut view = scene.view(Mode::Hybrid);
    scene.step(&mut view, &camera);
    assert!((100..1400).contains(&scene.step(&mut view, &camera).triangles));

    scene.renderer.remove_instance(wall).unwrap();
    scene
        .renderer
        .set_transform(
            id,
            Affine3A::from_rotation_y(std::f32::consts::PI) * placed(Vec3::ZERO, Vec3::splat(4.0)),
        )
        .unwrap();
    assert_eq!(scene.step(&mut view, &camera).triangles, 0);
    scene.renderer.set_shader(material, Some(&shader.with_margin(2.0))).unwrap();
    assert_eq!(scene.step(&mut view, &camera).triangles, 2048);
    assert!(owned(&scene.truth(&camera), id) > 1000);
}

#[test]
fn a_small_margin_that_can_turn_small_triangles_round_keeps_their_clusters() {
    // Neighbouring columns of vertices pass each other.
    const PLEAT: &str = "
        fn vertex(given: Vertex, instance: Instance) -> Vertex {
            var v = given;
            v.position.x += select(-0.05, 0.05, i32(round(v.position.x * 16.0)) % 2 == 0);
            return v;
        }";
    let scene = &mut Scene::new(&best_gpu());
    let material = with_shader(scene, &MaterialShader::new(PLEAT).unwrap().with_margin(0.06), |_| {});
    let mesh = mesh_with(scene, Emitter::Stream, &grid(32), material);
    let id = scene
        .put(mesh, Affine3A::from_rotation_y(std::f32::consts::PI) * placed(Vec3::ZERO, Vec3::splat(4.0)));
    scene.wall(vec3(8.0, 0.0, 0.0), vec3(2.0, 2.0, 0.1));
    scene.prop(vec3(9.6, 0.0, -2.0), 0.2);
    scene.assert_occludes(scene.front(), 1);
    assert!(owned(&scene.truth(&scene.front()), id) > 500);
}

#[test]
fn a_caster_casts_where_its_shader_takes_it_far_from_where_it_rests() {
    let scene = &mut Scene::new(&best_gpu());
    scene.sun_over_floor();
    let (material, camera) = (sliding(scene, 100.0), scene.camera(vec3(0.0, 3.0, 9.0), Vec3::Y * -3.0));
    let mesh = mesh_with(scene, Emitter::Stream, &Mesh::cuboid(Vec3::ONE), material);
    scene.put(mesh, Affine3A::from_translation(vec3(-90.0, 12.0, 0.0)));
    scene.prop(Vec3::Y * -5.0, 0.5);
    let mut view = scene.view(Mode::Hybrid);
    let at_rest = scene.render(&mut view, &camera);
    scene.renderer.set_time(90.0).unwrap();
    assert_eq!(scene.step(&mut view, &camera).occluded, 1);
    assert!(darkened(&scene.truth(&camera), &at_rest) > 50);
}

#[test]
fn a_shadow_follows_all_that_its_shader_reads_and_is_kept_while_that_stands_still() {
    let scene = &mut Scene::new(&best_gpu());
    scene.sun_over_floor();
    let (material, camera) = (sliding(scene, 3.0), scene.camera(vec3(0.0, 3.0, 9.0), Vec3::Y * -3.0));
    let mesh = mesh_with(scene, Emitter::Stream, &Mesh::cuboid(Vec3::splat(0.5)), material);
    let (id, mut view) =
        (scene.put(mesh, Affine3A::from_translation(Vec3::Y * 12.0)), scene.view(Mode::Hybrid));
    let mut last = scene.render(&mut view, &camera);
    let edits: [&dyn Fn(&mut Scene); 4] = [
        &|scene| scene.renderer.set_time(2.5).unwrap(),
        &|scene| set_offset(scene, material, Vec3::X * -5.0),
        &|scene| scene.renderer.set_instance_data(id, [2.5, 0.0, 2.0, 0.0]).unwrap(),
        &|scene| {
            let other = MaterialShader::new(&SLIDE.replace("+=", "-=")).unwrap().with_margin(3.0);
            scene.renderer.set_shader(material, Some(&other)).unwrap();
        },
    ];
    for edit in edits {
        edit(scene);
        let picture = scene.render(&mut view, &camera);
        assert!(darkened(&picture, &last) > 20 && picture == scene.truth(&camera));
        let counters = view.shadow_counters().unwrap();
        assert!(counters.drawn_pages < counters.pages);
        last = scene.render(&mut view, &camera);
        assert_eq!(view.shadow_counters().unwrap().drawn_pages, 0);
    }
}

#[test]
fn a_surface_that_a_shader_cuts_uncovers_and_casts_by_what_is_left() {
    let scene = &mut Scene::new(&best_gpu());
    let material = with_shader(scene, &MaterialShader::new(WIPE).unwrap(), |it| {
        (it.alpha, it.unlit) = (Alpha::Mask(0.5), true)
    });
    let mesh = mesh_with(scene, Emitter::Records, &Mesh::cuboid(Vec3::ONE), material);
    let (id, camera) = (scene.put(mesh, placed(Vec3::ZERO, vec3(6.0, 2.0, 1.0))), scene.front());
    let [left, right] = [-3.0, 3.0].map(|x| scene.prop(vec3(x, 0.0, -3.0), 0.5));
    scene.renderer.set_instance_data(id, [-2.0, 0.0, 0.0, 0.0]).unwrap();
    let mut views = [false, true].map(|depth_first| {
        let mut view = scene.view(Mode::Hybrid);
        view.set_depth_first(Some(depth_first));
        view
    });
    for (from, occluded) in [(-2.0, 2), (0.0, 1)] {
        scene.renderer.set_instance_data(id, [from, 0.0, 0.0, 0.0]).unwrap();
        for view in &mut views {
            scene.step(view, &camera);
            assert_eq!(scene.step(view, &camera).occluded, occluded);
        }
    }
    let half = scene.truth(&camera);
    assert!(
        owned(&half, left) > 0 && owned(&half, right) == 0 && half.color[54 * 192 + 120] == [0, 255, 0, 255]
    );

    let mut encoder = scene.gpu.encoder();
    scene.renderer.pick(&mut encoder, &mut views[0], [120, 54]).unwrap();
    scene.gpu.finish(encoder).unwrap();
    assert_eq!(views[0].picked(scene.renderer.culler()).unwrap().instance, Some(id));
    scene.show(&mut views, |view| view.set_clip_planes(&[Vec4::new(-1.0, 0.0, 0.0, 1.0)]).unwrap());
    scene.step(&mut views[1], &camera);
    assert!((1..owned(&half, id) / 3).contains(&owned(&scene.truth(&camera), id)));
    scene.show(&mut views, |view| view.set_clip_planes(&[]).unwrap());

    scene.sun_over_floor();
    scene.renderer.set_transform(id, placed(Vec3::Y * 12.0, vec3(4.0, 0.1, 2.0))).unwrap();
    let above = scene.camera(vec3(0.0, 3.0, 9.0), Vec3::Y * -3.0);
    let [none, half, whole] = [2.0, 0.0, -2.0].map(|from| {
        scene.renderer.set_instance_data(id, [from, 0.0, 0.0, 0.0]).unwrap();
        scene.step(&mut views[0], &above);
        scene.truth(&above)
    });
    let (half, whole) = (darkened(&half, &none), darkened(&whole, &none));
    assert!(whole > 500 && half.abs_diff(whole / 2) < whole / 10, "{half} of {whole}");
}

#[test]
fn a_blended_surface_has_its_shader_and_its_texture_and_glass_is_drawn_over_it() {
    const WATER: &str = "
        @group(3) @binding(7) var tint: texture_2d<f32>;
        var smoothly: sampler;

        fn surface(given: Surface, at: Fragment) -> Surface {
            var s = given;
            s.color = textureSample(tint, smoothly, at.uv);
            return s;
        }";
    let scene = &mut Scene::new(&best_gpu());
    scene.sun_over_floor();
    let tint = scene.texture(
        [2, 2, 1],
        TextureFormat::Rgba8Unorm,
        TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
    );
    let shader = MaterialShader::new(WATER).unwrap().with_texture("tint", &tint);
    let material = with_shader(scene, &shader, |it| (it.alpha, it.unlit) = (Alpha::Blend, true));
    let water = mesh_with(scene, Emitter::Stream, &Mesh::cuboid(vec3(3.0, 1.0, 2.0)), material);
    scene.put(water, Affine3A::IDENTITY);
    let glass = scene.mesh(&sheet(), |it| {
        (it.alpha, it.base_color, it.unlit) = (Alpha::Blend, Vec4::new(0.0, 0.0, 1.0, 0.5), true)
    });
    scene.put(glass, placed(Vec3::Z * 4.0, Vec3::splat(0.5)));
    let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
    let [clear, red] = [[0; 4], [255, 0, 0, 255]].map(|color| {
        scene.fill(&tint, color);
        scene.step(&mut view, &camera);
        scene.truth(&camera)
    });
    let [through_glass, beside_it, shadow] = [(96, 54), (116, 54), (96, 82)].map(|(x, y)| y * 192 + x);
    assert_eq!(red.color[beside_it], [255, 0, 0, 255]);
    assert!(
        red.color[through_glass][..3].iter().zip([188, 0, 188]).all(|(got, wanted)| got.abs_diff(wanted) < 2)
    );
    assert!(red.color[shadow][0] + 30 < clear.color[shadow][0]);
}

#[test]
fn a_shader_may_use_any_name_that_the_renderer_does() {
    const GREEDY: &str = "
        struct Material { skipped: f32, tint: vec4f }
        struct own_Material { unused: f32 }
        const FLAT = 0.0;
        var<uniform> globals: Material;
        fn saturate(x: f32) -> f32 { return x * FLAT; }
        fn full(s: Surface) -> Surface { return Surface(globals.tint, s.normal, s.emissive, saturate(1.0), s.roughness, 1.0); }
        fn surface(s: Surface, at: Fragment) -> Surface { return full(s); }";
    let scene = &mut Scene::new(&best_gpu());
    scene.renderer.lighting_mut().shading = Shading::Lit;
    let material = with_shader(scene, &MaterialShader::new(GREEDY).unwrap(), |it| it.metallic = 1.0);
    scene
        .renderer
        .set_uniforms(
            material,
            &[[9.0; 4], [1f32, 0.5, 0.0, 1.0]]
                .concat()
                .into_iter()
                .flat_map(f32::to_le_bytes)
                .collect::<Vec<_>>(),
        )
        .unwrap();
    let mesh = mesh_with(scene, Emitter::Stream, &sheet(), material);
    scene.put(mesh, Affine3A::IDENTITY);
    let custom = scene.truth(&scene.front());

    scene.renderer.replace_material(material, &Material::new([0.0, 0.0, 1.0, 1.0])).unwrap();
    assert!(scene.truth(&scene.front()) == custom, "it keeps its shader");
    scene.renderer.set_shader(material, None).unwrap();
    assert!(scene.truth(&scene.front()) != custom);
    scene.renderer.replace_material(material, &Material::new([1.0, 0.5, 0.0, 1.0])).unwrap();
    assert!(scene.truth(&scene.front()) == custom);
}
