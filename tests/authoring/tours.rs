//! Generated tours keep to the free space at eye height, in any unit, and circle what has no inside.

use occlux::glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use occlux::model::Model;
use occlux::tour::{Tour, TourKind};
use occlux::{Aabb, Mesh};

use crate::shapes::{ball, block, grid, merged, model_of, worlds};

/// The eyes of a walk, before `world` was applied. It must be long enough, repeat, and get somewhere.
fn walk(model: &Model, world: Affine3A) -> Vec<Vec3> {
    let tour = Tour::generate(model);
    assert!(
        matches!(tour.kind, TourKind::Walk { .. }) && tour.poses.len() >= 30,
        "{:?} in {world}",
        tour.kind
    );
    assert!(tour == Tour::generate(model));
    let eyes: Vec<_> = tour.poses.iter().map(|pose| world.inverse().transform_point3(pose.eye)).collect();
    assert!(Aabb::from_points(eyes.iter().copied()).half_extents().length() > 4.0, "{eyes:?}");
    eyes
}

fn assert_clear_of(eyes: &[Vec3], solids: &[Aabb]) {
    for &eye in eyes {
        assert!(
            !solids.iter().any(|solid| solid.intersects(Aabb::from_center(eye, Vec3::splat(0.1)))),
            "{eye}"
        );
    }
    for step in eyes.windows(2).filter(|step| step[0].distance(step[1]) < 1.5) {
        let along = |share: u8| Aabb::from_points([step[0].lerp(step[1], f32::from(share) / 16.0)]);
        assert!(!(0..16).any(|share| solids.iter().any(|solid| solid.intersects(along(share)))), "{step:?}");
    }
}

fn blocks(solids: &[Aabb]) -> impl Iterator<Item = Mesh> {
    solids.iter().map(|solid| block(solid.center(), solid.half_extents()))
}

fn ground(half: f32) -> Mesh {
    grid(1, |z, x| vec3(x * 2.0 - 1.0, 0.0, z * 2.0 - 1.0) * half, |_, _| true)
}

/// Four by four rooms of 6 by 3 by 6, with a doorway in each inner wall.
fn storey() -> Vec<Aabb> {
    let mut solids =
        [-0.1, 3.1].map(|y| Aabb::from_center(vec3(12.0, y, 12.0), vec3(12.1, 0.1, 12.1))).to_vec();
    for (line, room) in (0..5u8).flat_map(|line| (0..4u8).map(move |room| (line, room))) {
        let (across, along) = (f32::from(line) * 6.0, f32::from(room) * 6.0);
        for [from, to] in [[0.0, 2.2], [if line % 4 == 0 { 2.2 } else { 3.8 }, 6.0]] {
            let [min, max] = [vec3(along + from, 0.0, across - 0.1), vec3(along + to, 3.0, across + 0.1)];
            solids.extend([Aabb::new(min, max), Aabb::new(min.zyx(), max.zyx())]);
        }
    }
    solids
}

fn town() -> Vec<Aabb> {
    let house = |k: u8| {
        let half = vec3(6.0, 4.0 + f32::from(k % 7), 6.0);
        Aabb::from_center(vec3(f32::from(k % 6) * 20.0 - 50.0, half.y, f32::from(k / 6) * 20.0 - 50.0), half)
    };
    (0..36).map(house).collect()
}

#[test]
fn a_building_is_walked_inside_at_eye_height_in_any_unit_and_place() {
    let solids = storey();
    for (world, _) in worlds() {
        let eyes = walk(&model_of(blocks(&solids), world), world);
        assert_clear_of(&eyes, &solids);
        let room = Aabb::new(vec3(0.0, 1.3, 0.0), vec3(24.0, 2.0, 24.0));
        assert!(eyes.iter().all(|&eye| room.intersects(Aabb::from_points([eye]))), "{eyes:?} in {world}");
    }
}

#[test]
fn a_town_is_walked_in_its_streets_whatever_its_ground_sky_and_materials() {
    let mut sky = ball(Vec3::ZERO, 3000.0, 8);
    sky.indices.reverse();
    for backdrop in [vec![], vec![ground(60.0)], vec![ground(5000.0)], vec![ground(200.0), sky]] {
        for double_sided in [false, true] {
            let mut model = model_of(blocks(&town()).chain(backdrop.clone()), Affine3A::IDENTITY);
            model.materials[0].double_sided = double_sided;
            let eyes = walk(&model, Affine3A::IDENTITY);
            assert_clear_of(&eyes, &town());
            assert!(
                eyes.iter().all(|eye| eye.xz().abs().max_element() < 70.0 && (1.4..2.0).contains(&eye.y)),
                "{eyes:?}"
            );
        }
    }
}

#[test]
fn a_level_of_one_sided_walls_is_walked_on_the_side_that_shows() {
    // A ring of corridor round a void, as one mesh whose faces all look into the corridor.
    let mut shell = block(Vec3::Y * 2.0, vec3(20.0, 2.0, 20.0));
    shell.indices.reverse();
    let mut core = block(Vec3::Y * 2.0, vec3(15.0, 2.0, 15.0));
    core.indices = core
        .indices
        .chunks(6)
        .filter(|side| {
            side.iter().any(|&i| core.positions[i as usize].y != core.positions[side[0] as usize].y)
        })
        .flatten()
        .copied()
        .collect();
    for (world, _) in worlds() {
        let eyes = walk(&model_of([merged([shell.clone(), core.clone()])], world), world);
        let is_in_corridor =
            |eye: &Vec3| (15.1..19.9).contains(&eye.xz().abs().max_element()) && (1.3..2.5).contains(&eye.y);
        assert!(eyes.iter().all(is_in_corridor), "{eyes:?} in {world}");
    }
}

#[test]
fn a_lone_object_is_circled_from_outside_though_it_is_hollow_or_stands_on_a_vast_ground() {
    for (world, scale) in worlds() {
        for (floor, double_sided) in [(None, false), (None, true), (Some(ground(500.0)), false)] {
            let mut model = model_of([ball(Vec3::Y * 5.0, 5.0, 16)].into_iter().chain(floor), world);
            model.materials[0].double_sided = double_sided;
            let tour = Tour::generate(&model);
            assert!(tour.kind == TourKind::Orbit && tour.poses.len() >= 30 && tour.near < scale * 2.0);
            let eyes: Vec<_> =
                tour.poses.iter().map(|pose| world.inverse().transform_point3(pose.eye)).collect();
            assert!(eyes.iter().all(|eye| (7.0..30.0).contains(&eye.distance(Vec3::Y * 5.0))), "{eyes:?}");
            for side in [Vec2::X, Vec2::Y, vec2(-1.0, 0.0), vec2(0.0, -1.0)] {
                assert!(eyes.iter().any(|eye| eye.xz().normalize().dot(side) > 0.95));
            }
        }
    }
}

#[test]
fn models_with_nothing_to_walk_on_still_get_cameras() {
    let broken = Mesh::new(vec![Vec3::NAN, Vec3::X, Vec3::Y], vec![0, 1, 2, 0, 1, 9]);
    let wall = grid(1, |x, y| vec3(x, y, 0.0), |_, _| true);
    for meshes in [vec![], vec![ground(1.0)], vec![wall], vec![block(Vec3::ONE, Vec3::ZERO)], vec![broken]] {
        let tour = Tour::generate(&model_of(meshes, Affine3A::IDENTITY));
        assert!(tour.kind == TourKind::Orbit && tour.poses.len() >= 30);
        for pose in tour.poses {
            occlux::Camera::look_at(pose.eye, pose.target, 1.0, 1.5, tour.near).unwrap();
        }
    }
}

#[test]
fn what_has_room_inside_but_no_floor_is_circled() {
    // Seen from within, as the lining of a hull or a helmet is.
    let lining = |stretch: Vec3| {
        let mut mesh = ball(Vec3::ZERO, 1.0, 16);
        mesh.positions.iter_mut().for_each(|position| *position *= stretch);
        mesh.indices.reverse();
        mesh
    };
    let wings = block(Vec3::NEG_Y * 3.1, vec3(18.0, 0.1, 2.0));
    let on_a_table = [-2.0, 2.0].map(|x| block(Vec3::X * x, Vec3::ONE));
    for (world, _) in worlds() {
        for meshes in [vec![lining(vec3(3.0, 3.0, 25.0)), wings.clone()], vec![lining(vec3(0.3, 0.5, 0.3))]] {
            assert_eq!(Tour::generate(&model_of(meshes, world)).kind, TourKind::Orbit, "{world}");
        }
    }
    assert_eq!(Tour::generate(&model_of(on_a_table, Affine3A::IDENTITY)).kind, TourKind::Orbit);
}

#[test]
fn a_tile_with_its_own_up_is_walked_at_eye_height_over_its_own_ground() {
    let up = vec3(0.6, -0.3, 0.7).normalize();
    let world = Affine3A::from_quat(occlux::glam::Quat::from_rotation_arc(Vec3::Y, up));
    let mut model = model_of(blocks(&town()).chain([ground(60.0)]), world);
    model.own_up = Some(up);
    let eyes = walk(&model, world);
    assert_clear_of(&eyes, &town());
    assert!(eyes.iter().all(|eye| (1.4..2.0).contains(&eye.y)), "{eyes:?}");
    let camera = Tour::generate(&model).poses[0].camera(model.upright(), 1.0, 1.5, 0.1).unwrap();
    assert!(camera.view_from_world().transform_vector3(up).y > 0.99);
}

#[test]
fn the_subject_leaves_out_a_far_marker_and_a_vast_ground_whatever_meshes_they_are_in() {
    let houses = || blocks(&town()).collect::<Vec<_>>();
    let whole = model_of(houses(), Affine3A::IDENTITY).bounds();
    assert_eq!(model_of(houses(), Affine3A::IDENTITY).subject(), whole);
    let marker = ball(vec3(3000.0, 0.0, -900.0), 0.1, 32);
    let fine_ground = grid(64, |z, x| vec3(x - 0.5, 0.0, z - 0.5) * 9000.0, |_, _| true);
    for extra in [vec![marker.clone()], vec![fine_ground], vec![marker, ground(5000.0)]] {
        let apart = model_of([houses(), extra.clone()].concat(), Affine3A::IDENTITY);
        assert_eq!(apart.subject(), whole);
    }
    for extra in [block(vec3(3000.0, 0.0, -900.0), Vec3::splat(0.1)), ground(5000.0)] {
        assert_eq!(
            model_of([merged(houses().into_iter().chain([extra]))], Affine3A::IDENTITY).subject(),
            whole
        );
    }
    // A second town is no outlier, however far it is.
    let far = town().into_iter().map(|house| block(house.center() + Vec3::X * 3000.0, house.half_extents()));
    let two = model_of(houses().into_iter().chain(far), Affine3A::IDENTITY);
    assert_eq!(two.subject(), two.bounds());
}

#[test]
fn a_heap_that_every_ray_meets_all_of_is_circled_with_progress() {
    let (mut model, mut random) = (Model::default(), fastrand::Rng::with_seed(1));
    model.materials.push(occlux::Material::default());
    let triangle = occlux::Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![0, 1, 2]);
    model.primitives.push(occlux::model::Primitive::new(triangle, 0));
    let mut near = || Affine3A::from_translation(Vec3::new(random.f32(), random.f32(), random.f32()) * 0.3);
    model.placements.extend((0..20_000).map(|node| occlux::model::Placement::new(node, 0, near())));
    let mut shares = Vec::new();
    assert_eq!(Tour::generate_with(&model, &mut |share| shares.push(share)).kind, TourKind::Orbit);
    assert!(shares.len() > 1 && shares.len() <= 101 && shares.is_sorted(), "{shares:?}");
}
