//! What may occlude, and what may never be occluded.

use std::sync::Arc;

use occlux::model::{Model, OccluderMark, OccluderShape, Placement, Primitive, Proxies};

use crate::harness::*;

fn half_clear() -> Option<Texture> {
    let mut texture = Texture::new(Arc::new(Image::new(2, 1, [[255; 4], [0; 4]].concat())));
    (texture.mag_filter, texture.min_filter) = (wgpu::FilterMode::Nearest, wgpu::FilterMode::Nearest);
    Some(texture)
}

#[test]
fn blended_panes_never_occlude_but_are_occluded() {
    on_each_device(|scene| {
        let glass =
            scene.mesh(&sheet(), |material| (material.alpha, material.base_color.w) = (Alpha::Blend, 0.3));
        scene.put(glass, placed(vec3(-6.0, 0.0, 0.0), Vec3::splat(6.0)));
        scene.wall(vec3(10.0, 0.0, 0.0), vec3(10.0, 9.0, 0.1));
        scene.prop(vec3(-4.0, 0.0, -3.0), 1.0);
        scene.put(glass, placed(vec3(5.0, 0.0, -3.0), Vec3::ONE));
        scene.assert_occludes(scene.front(), 1);
    });
}

#[test]
fn cut_outs_occlude_only_by_their_real_depth() {
    on_each_device(|scene| {
        let fence = scene
            .mesh(&sheet(), |material| (material.alpha, material.texture) = (Alpha::Mask(0.5), half_clear()));
        scene.put(fence, placed(Vec3::ZERO, Vec3::splat(12.0)));
        let [behind_solid, behind_hole] = [-4.0, 4.0].map(|x| scene.prop(vec3(x, 0.0, -3.0), 1.0));
        let truth = scene.truth(&scene.front());
        assert!(owned(&truth, behind_solid) == 0 && owned(&truth, behind_hole) > 0);
        let occluded: Vec<_> = scene
            .follow(&EXACT_MODES, &[scene.front(); 2])
            .iter()
            .map(|counters| counters.occluded)
            .collect();
        assert_eq!(occluded, [0, 0, 0, 1]);
    });
}

#[test]
fn of_a_node_marked_as_its_own_proxy_the_frame_occludes_and_the_glass_does_not() {
    on_each_device(|scene| {
        let mut model = Model::default();
        for (index, (x, alpha)) in [(-1.0, Alpha::Opaque), (1.0, Alpha::Blend)].into_iter().enumerate() {
            let (mut mesh, mut material) = (sheet(), Material::new([0.5, 0.5, 0.5, 0.5]));
            mesh.positions.iter_mut().for_each(|position| position.x += x);
            material.alpha = alpha;
            model.materials.push(material);
            model.primitives.push(Primitive::new(mesh, index));
            let transform = placed(Vec3::ZERO, Vec3::splat(6.0));
            model.placements.push(Placement::new(0, index, transform));
            model.occluders.push(OccluderMark::new(0, transform, OccluderShape::Mesh(index)));
            scene.prop(vec3(x * 4.0, 0.0, -3.0), 1.0);
        }
        model.stage(&mut scene.renderer, Proxies::Authored).unwrap();
        scene.assert_occludes(scene.front(), 1);
    });
}

#[test]
fn a_one_sided_proxy_hides_only_from_the_side_that_is_drawn_even_when_mirrored() {
    for scale in [Vec3::ONE, vec3(-1.0, 1.0, 1.0), vec3(-1.0, -1.0, 1.0), vec3(1.0, 1.0, -1.0)] {
        on_each_device(|scene| {
            scene.put(scene.sheet, placed(Vec3::ZERO, scale * 20.0));
            let props = [-3.0, 3.0].map(|z| scene.block(placed(vec3(z, 0.0, z), scale)));
            let [front, back] = [scale.z, -scale.z].map(|z| scene.camera(Vec3::Z * 10.0 * z, Vec3::ZERO));
            assert!(props.iter().all(|&prop| owned(&scene.truth(&back), prop) > 0));
            scene.assert_occludes(front, 1);
            scene.assert_occludes(back, 0);

            let mirror = Mat4::from_scale(vec3(-1.0, 1.0, 1.0));
            let [front, back] = [front, back].map(|c| {
                Camera::new(c.view_from_world(), mirror * c.clip_from_view(), c.depth_order()).unwrap()
            });
            scene.assert_occludes(front, 1);
            scene.assert_occludes(back, 0);
        });
    }
}

#[test]
fn a_box_takes_its_owners_rotation_through_a_scaled_parent_but_not_its_scale() {
    on_each_device(|scene| {
        let parent =
            Affine3A::from_scale_rotation_translation(Vec3::splat(-4.0), Quat::from_rotation_y(1.0), Vec3::X);
        let child = Affine3A::from_scale_rotation_translation(
            vec3(0.02, 1.0, 0.5),
            Quat::from_rotation_y(0.57),
            Vec3::ZERO,
        );
        let wall = scene.block(parent * child);
        scene.renderer.culler_mut().add_occluder(Occluder::Box(vec3(0.08, 4.0, 2.0)), wall).unwrap();
        for x in [1.3, 6.0, -4.0] {
            scene.prop(vec3(x, 0.0, -3.0), 0.5);
        }
        scene.assert_occludes(scene.front(), 1);
    });
}

#[test]
fn markers_and_never_cull_instances_are_drawn_behind_a_wall() {
    on_each_device(|scene| {
        scene.wall_and_props();
        let bare = scene.truth(&scene.front());
        let marker = scene.mesh(&sheet(), |material| material.depth_test = false);
        scene.put(marker, placed(Vec3::Z * -4.0, Vec3::ONE));
        assert!(scene.truth(&scene.front()).compare(&bare).wrong > 50, "the marker shows through the wall");
        for z in [-4.0, 40.0] {
            scene
                .renderer
                .add_instance(Instance::new(scene.cube, placed(Vec3::Z * z, Vec3::ONE)).never_cull())
                .unwrap();
        }
        for counters in scene.follow(&EXACT_MODES, &[scene.front(); 2]) {
            assert_eq!((counters.drawn, counters.occluded, counters.culled), (3, 50, 51));
        }
    });
}

#[test]
fn lines_and_points_too_small_to_cover_a_pixels_centre_are_drawn() {
    on_each_device(|scene| {
        scene.wall_and_props();
        for topology in [Topology::Points, Topology::Lines] {
            let mut mesh = Mesh::new(
                vec![Vec3::ZERO, vec3(0.0, if topology == Topology::Lines { 0.3 } else { 0.0 }, 0.0)],
                vec![0, 1],
            );
            mesh.topology = topology;
            let mesh = scene.mesh(&mesh, |_| {});
            for i in 0..20 {
                scene.put(mesh, placed(vec3(i as f32 * 0.31 - 3.0, topology as u8 as f32, 1.0), Vec3::ONE));
            }
        }
        scene.assert_occludes(scene.front(), 50);
    });
}

#[test]
fn each_policy_draws_what_it_names_and_no_more() {
    on_each_device(|scene| {
        scene.wall_and_props();
        scene.wall(vec3(0.0, 0.0, -9.0), Vec3::splat(0.3));
        scene.prop(vec3(0.0, 0.0, -20.0), 3.0);
        scene.put(scene.sheet, placed(vec3(0.0, 0.0, -5.0), Vec3::splat(0.2)));
        type Set = fn(&mut Policy);
        let policies: [(Set, u32); 4] = [
            (|_| {}, 53),
            (|policy| policy.draw_occluders = true, 52),
            (|policy| policy.draw_above_radius = Some(2.0), 52),
            (|policy| policy.draw_below_triangles = 12, 52),
        ];
        for (set, occluded) in policies {
            let modes = EXACT_MODES.map(Settings::from).map(|mut settings| {
                set(&mut settings.policy);
                settings
            });
            assert!(
                scene
                    .follow(&modes, &[scene.front(); 2])
                    .iter()
                    .all(|counters| counters.occluded == occluded)
            );
        }
    });
}

#[test]
fn blended_and_coplanar_surfaces_give_the_same_bytes_for_a_hundred_still_frames() {
    on_each_device(|scene| {
        scene.wall_and_props();
        let looks = [0.2, 0.5, 0.8, 1.0].map(|tone| {
            scene.mesh(&sheet(), |material| {
                (material.alpha, material.base_color) =
                    (if tone < 0.6 { Alpha::Blend } else { Alpha::Opaque }, Vec4::new(tone, 0.3, 0.1, 0.5));
            })
        });
        for i in 0..80 {
            scene.put(
                looks[i % 4],
                placed(vec3((i % 9) as f32 - 4.0, (i % 5) as f32 - 2.0, 1.0), Vec3::splat(1.5)),
            );
        }
        let truth = scene.truth(&scene.front());
        for mode in EXACT_MODES {
            let mut view = scene.view(mode);
            assert!((0..100).all(|_| scene.render(&mut view, &scene.front()) == truth));
            assert_eq!(view.counters().unwrap().occluded, 50);
        }
    });
}

#[test]
fn a_large_mesh_is_culled_in_parts_but_is_one_instance() {
    on_each_device(|scene| {
        let (cube, mut level) = (Mesh::cuboid(Vec3::splat(0.2)), Mesh::default());
        for i in 0..2000 {
            let (first, at) = (
                level.positions.len() as u32,
                vec3((i % 40) as f32 * 0.5 - 10.0, (i / 40 % 10) as f32 - 5.0, -3.0 - (i / 400) as f32),
            );
            level.positions.extend(cube.positions.iter().map(|&position| position + at));
            level.indices.extend(cube.indices.iter().map(|index| index + first));
        }
        let level = scene.mesh(&level, |_| {});
        let id = scene.put(level, Affine3A::IDENTITY);
        scene.wall(vec3(-5.0, 0.0, 0.0), vec3(10.0, 20.0, 0.1));
        assert!(owned(&scene.truth(&scene.front()), id) > 0);
        for counters in scene.follow(&EXACT_MODES, &[scene.front(); 2]) {
            assert_eq!((counters.instances, counters.drawn, counters.occluded), (2, 2, 0));
            assert!(counters.triangles < 14_000, "{counters:?}");
        }
        scene.wall(vec3(10.0, 0.0, 1.0), vec3(10.0, 20.0, 0.1));
        scene.assert_occludes(scene.front(), 1);
    });
}

#[test]
fn a_large_mesh_of_a_model_is_culled_finely_however_many_placements_it_has() {
    let (cube, mut row) = (Mesh::cuboid(Vec3::splat(0.02)), Mesh::default());
    for i in 0..300 {
        row.indices.extend(cube.indices.iter().map(|index| index + row.positions.len() as u32));
        row.positions
            .extend(cube.positions.iter().map(|&position| position + Vec3::X * (i as f32 * 0.05 - 7.5)));
    }
    for placements in [1, 10_000] {
        let mut model = Model::default();
        model.materials.push(Material::new([1.0; 4]));
        model.primitives.push(Primitive::new(row.clone(), 0));
        // All but the first are behind the camera.
        let place = |node| Placement::new(node, 0, placed(Vec3::Z * (node as f32 * 20.0 - 1.0), Vec3::ONE));
        model.placements.extend((0..placements).map(place));
        let scene = &mut Scene::new(&best_gpu());
        model.stage(&mut scene.renderer, Proxies::None).unwrap();
        scene.wall(vec3(-5.0, 0.0, 0.0), vec3(10.0, 20.0, 0.1));
        let (mut frustum, mut proxy, camera) =
            (scene.view(Mode::Frustum), scene.view(Mode::Proxy), scene.front());
        assert_eq!(scene.render(&mut proxy, &camera).compare(&scene.render(&mut frustum, &camera)).wrong, 0);
        let counters = proxy.counters().unwrap();
        assert!((12..1000).contains(&counters.triangles), "{counters:?}");
    }
}

#[test]
fn levels_of_detail_follow_the_size_on_screen_and_bring_their_own_proxies() {
    on_each_device(|scene| {
        // The coarse level is a single triangle, so the fine level's proxy would hide too much.
        let coarse = scene.mesh(&Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![0, 1, 2]), |_| {});
        let group = scene.renderer.add_levels(&[(scene.cube, 0.6), (coarse, 0.0)]).unwrap();
        scene.put(group, placed(Vec3::ZERO, Vec3::splat(3.0)));
        scene.prop(vec3(-1.5, -1.5, -4.0), 0.4);
        let modes = [Mode::Frustum, Mode::Proxy, Mode::Hybrid];
        let drawn = |scene: &mut Scene, distance: f32| {
            let frames = scene.follow(&modes, &[scene.camera(Vec3::Z * distance, Vec3::ZERO)]);
            frames.iter().map(|counters| (counters.drawn, counters.triangles)).collect::<Vec<_>>()
        };
        // The sphere's radius is 5.2, so it takes 0.6 of the height at a distance of 15.
        assert_eq!(drawn(scene, 14.9), [(2, 24), (1, 12), (1, 12)]);
        assert_eq!(drawn(scene, 15.1), [(2, 13); 3]);
    });
}
