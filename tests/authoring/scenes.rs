//! The built-in scenes are well formed, and the train updates what can be seen.

use occlux::check::{Report, check};
use occlux::glam::{Affine3A, Vec3};
use occlux::scenes::{self, Train};

#[test]
fn every_scene_is_repeatable_and_has_a_tour_with_two_cuts() {
    for name in scenes::NAMES {
        let [model, again] = [(); 2].map(|()| scenes::by_name(name).expect("a scene"));
        let places = |model: &occlux::model::Model| -> Vec<(usize, Affine3A)> {
            model.placements.iter().map(|placed| (placed.primitive, placed.transform)).collect()
        };
        assert!(places(&model) == places(&again), "{name}");
        assert_eq!(model.tour.len(), 60);
        assert_eq!(model.tour.windows(2).filter(|pair| pair[0].eye.distance(pair[1].eye) > 1.0).count(), 2);
        for mesh in model.primitives.iter().map(|primitive| &primitive.mesh) {
            assert!(
                mesh.triangles() > 0 && mesh.indices.iter().all(|&i| (i as usize) < mesh.positions.len())
            );
            assert!(mesh.normals.iter().all(|normal| normal.is_normalized()), "{name}");
        }
    }
    assert!(scenes::by_name("town").is_none());
}

#[test]
fn the_markup_of_every_scene_is_true() {
    for name in scenes::NAMES {
        let mut shares = Vec::new();
        let report = check(&scenes::by_name(name).expect("a scene"), &mut |share| shares.push(share));
        assert!(report == Report::default(), "{name}: {:?}", report.faults.first());
        assert!(shares.is_sorted() && shares.first() == Some(&0.0) && shares.last() == Some(&1.0));
    }
}

#[test]
fn the_city_is_large_and_cheap() {
    let city = scenes::city();
    assert!((95_000..110_000).contains(&city.placements.len()), "{} instances", city.placements.len());
    assert!(city.triangles() < 16_000_000, "{} triangles", city.triangles());
    assert!(city.primitives.len() <= 150 && city.materials.len() <= 40 && city.occluders.len() > 5000);
}

#[test]
fn the_train_updates_whatever_shows_through_a_window_and_skips_the_rest() {
    let (model, train) = (scenes::train(), Train::new());
    assert_eq!((model.rooms.len(), model.portals.len()), (1, 6));
    assert!(train.carriage(0.0).abs_diff_eq(Affine3A::IDENTITY, 1e-6));
    let moving = model.placements.iter().filter(|placed| placed.moves).count();
    assert_eq!(moving, train.carriage_placements().len() + 78);

    let (mut shown, mut skipped) = (0, 0);
    for (pose, step) in model.tour.iter().zip(0..) {
        let time = step as f32 * 2.3;
        let eye = train.carriage(time).transform_point3(pose.eye);
        let updated: Vec<usize> = train.updates(time, eye).map(|(placement, _)| placement).collect();
        skipped += Train::ANIMATED - updated.len();
        let windows = train.windows(time).map(|window| (window.transform.inverse(), window.size / 2.0));
        let shows = |point: Vec3| {
            windows.iter().any(|(window_from_world, half)| {
                let [from, to] = [eye, point].map(|end| window_from_world.transform_point3(end));
                from.z * to.z < 0.0
                    && from.lerp(to, from.z / (from.z - to.z)).truncate().abs().cmplt(*half).all()
            })
        };
        let everything: Vec<_> = train.updates(time, Vec3::Y * 500.0).collect();
        assert_eq!(everything.len(), Train::ANIMATED);
        for (placement, fresh) in everything {
            let placed = model.placements[placement];
            let vertices = &model.primitives[placed.primitive].mesh.positions;
            if vertices
                .iter()
                .any(|&at| shows(fresh.transform_point3(at)) || shows(placed.transform.transform_point3(at)))
            {
                shown += 1;
                assert!(updated.contains(&placement), "placement {placement} at {time} s");
            }
        }
    }
    assert!(shown > 60 && skipped > 60 * Train::ANIMATED / 3, "{shown} shown, {skipped} skipped");
}

/// SwiftShader rounds the depth of a huge triangle so far that grass 5 cm under a road shows through it.
#[test]
fn no_floor_of_a_built_in_scene_lies_just_over_a_huge_triangle() {
    use occlux::Aabb;
    use occlux::glam::Vec3;
    for name in occlux::scenes::NAMES {
        let model = occlux::scenes::by_name(name).unwrap();
        let floors_of = |mesh: &occlux::Mesh| -> Vec<Aabb> {
            let corners =
                mesh.indices.as_chunks::<3>().0.iter().map(|it| it.map(|at| mesh.positions[at as usize]));
            let faces_up = |[a, b, c]: &[Vec3; 3]| a.y == b.y && b.y == c.y && (b - a).cross(c - a).y > 2.0;
            corners.filter(faces_up).map(Aabb::from_points).collect()
        };
        let local: Vec<_> = model.primitives.iter().map(|primitive| floors_of(&primitive.mesh)).collect();
        let floors = model.placements.iter().flat_map(|placed| {
            local[placed.primitive].iter().map(|floor| floor.transformed(placed.transform).aabb())
        });
        let (huge, rest): (Vec<_>, Vec<_>) =
            floors.filter(|floor| floor.max.y < 0.5).partition(|floor| floor.half_extents().length() > 150.0);
        assert!(!huge.is_empty(), "{name} has no ground");
        for ground in huge {
            let just_above = Aabb::new(ground.min + Vec3::Y * 1e-3, ground.max + Vec3::Y * 0.3);
            let lying = rest.iter().find(|floor| just_above.intersects(Aabb::from_points([floor.center()])));
            assert!(lying.is_none(), "{name}: {lying:?} lies on {ground:?}");
        }
    }
}
