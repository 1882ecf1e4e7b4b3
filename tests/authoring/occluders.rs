//! The checker finds each occluder that sticks out, and no other.

use occlux::check::{Checker, Fault, FaultKind, check};
use occlux::glam::{Affine3A, Vec3, vec3};
use occlux::model::{Model, OccluderMark, OccluderShape, Primitive};
use occlux::{Aabb, Alpha, Mesh, Obb};

use crate::shapes::{ball, block, faults, grid, merged, model_of, worlds};

const EMPTY_NODE: u32 = 99;

fn marked(mut model: Model, node: u32, transform: Affine3A, shape: OccluderShape) -> Model {
    model.occluders.push(OccluderMark::new(node, transform, shape));
    model
}

/// The fault of a box among some meshes. It must be the same in every world, on the first mesh's node
/// and on an empty one, and what it suggests must fit.
fn verdict(meshes: &[Mesh], center: Vec3, half_extents: Vec3) -> Option<Fault> {
    let mut found = Vec::new();
    for (world, scale) in worlds() {
        for node in [0, EMPTY_NODE] {
            let try_box = |at, half| {
                faults(&marked(model_of(meshes.to_vec(), world), node, at, OccluderShape::Box(half)))
            };
            let mut at = world * Affine3A::from_translation(center);
            let fault = try_box(at, half_extents * scale).pop();
            if let Some(suggestion) = fault.as_ref().and_then(|fault| fault.suggestion) {
                at.translation = suggestion.center.into();
                assert_eq!(try_box(at, suggestion.half_extents), [], "{suggestion:?} in {world}");
            }
            found.push(fault);
            assert_eq!(
                found[0].is_some(),
                found[found.len() - 1].is_some(),
                "node {node} in {world}: {found:?}"
            );
        }
    }
    found.swap_remove(0)
}

fn fits(meshes: &[Mesh], center: Vec3, half_extents: Vec3) -> bool {
    verdict(meshes, center, half_extents).is_none()
}

fn arch() -> Mesh {
    let pillar = |x| block(vec3(x, 0.0, 0.0), vec3(1.0, 3.0, 0.5));
    merged([pillar(-3.0), pillar(3.0), block(vec3(0.0, 2.5, 0.0), vec3(2.0, 0.5, 0.5))])
}

/// The sides of a cube of half size 2 for which `keep` holds, each a mesh of its own.
fn sides(keep: impl Fn(Vec3) -> bool) -> Vec<Mesh> {
    let cube = Mesh::cuboid(Vec3::splat(2.0));
    let kept = cube.indices.chunks(6).filter(|side| keep(cube.normals[side[0] as usize]));
    kept.map(|side| Mesh::new(cube.positions.clone(), side.to_vec())).collect()
}

fn ground(y: f32) -> Mesh {
    grid(1, |z, x| vec3(x * 400.0 - 200.0, y, z * 400.0 - 200.0), |_, _| true)
}

#[test]
fn a_flush_or_inset_box_is_right_and_a_proud_one_is_measured() {
    let half = vec3(4.0, 1.5, 0.1);
    let wall = [Mesh::cuboid(half)];
    assert!(fits(&wall, Vec3::ZERO, half) && fits(&wall, Vec3::ZERO, half - 0.05));
    let fault = verdict(&wall, Vec3::ZERO, half + Vec3::Y * 0.25).expect("a fault");
    assert_eq!(fault.kind, FaultKind::SticksOut);
    assert!((fault.distance.expect("a distance") - 0.25).abs() < 1e-3);
    assert!((fault.position.expect("a position").y.abs() - 1.75).abs() < 1e-3);
    assert!(
        fault.message.contains("by 0.25 at") && fault.message.ends_with("[4, 1.5, 0.1] would fit"),
        "{fault}"
    );
    assert!(!fits(&wall, Vec3::ZERO, half + Vec3::Z * 0.02));
}

#[test]
fn a_box_over_an_arch_is_moved_into_a_pillar() {
    let fault = verdict(&[arch()], Vec3::ZERO, vec3(4.0, 3.0, 0.5)).expect("a fault");
    assert!(fault.position.expect("a position").x.abs() < 2.0 && fault.distance > Some(1.9), "{fault}");
    let suggestion = fault.suggestion.expect("a suggestion");
    assert!(suggestion.half_extents.abs_diff_eq(vec3(1.0, 3.0, 0.5), 1e-3), "{fault}");
    assert!(suggestion.center.abs().abs_diff_eq(Vec3::X * 3.0, 1e-3), "{fault}");
}

#[test]
fn a_box_may_span_meshes_that_touch_but_not_a_slit() {
    let panels = |gap: f32| {
        [-1.0, 1.0].map(|side| block(vec3(0.7 + side * (5.0 + gap), 0.0, 0.0), vec3(5.0, 2.0, 0.2)))
    };
    for half in [vec3(4.0, 2.0, 0.2), vec3(4.0, 1.9, 0.1)] {
        assert!(fits(&panels(0.0), Vec3::ZERO, half) && fits(&panels(-0.3), Vec3::ZERO, half));
        let fault = verdict(&panels(0.01), Vec3::ZERO, half).expect("a fault");
        assert!((fault.position.expect("a position").x - 0.7).abs() <= 0.011, "{fault}");
    }
}

#[test]
fn a_building_needs_no_floor_but_needs_a_roof() {
    let loose = sides(|normal| normal != Vec3::NEG_Y);
    for building in [vec![merged(loose.clone())], vec![merged(loose.clone()), ground(-2.0)], loose] {
        assert!(
            fits(&building, Vec3::ZERO, Vec3::splat(2.0)) && fits(&building, Vec3::ZERO, Vec3::splat(1.8))
        );
        assert!(!fits(&building, Vec3::Y, Vec3::splat(1.8)));
        // Only the ground hides a box that reaches below the walls.
        assert_eq!(fits(&building, Vec3::NEG_Y * 0.6, Vec3::splat(1.8)), building.len() == 2);
    }
    assert!(!fits(&[merged(sides(|normal| normal != Vec3::Y))], Vec3::ZERO, Vec3::splat(1.9)));
}

#[test]
fn a_hole_in_a_thin_shell_is_found() {
    let front = |hole: bool| {
        grid(8, |x, y| vec3(x / 2.0 - 2.0, y / 2.0 - 2.0, 2.0), |i, j| !hole || (i, j) != (1, 5))
    };
    let house = |hole| [merged(sides(|normal| normal != Vec3::Z).into_iter().chain([front(hole)]))];
    for half in [2.0, 1.95] {
        assert!(fits(&house(false), Vec3::ZERO, Vec3::splat(half)));
        assert!(!fits(&house(true), Vec3::ZERO, Vec3::splat(half)));
    }
}

#[test]
fn the_air_in_a_hollow_room_is_not_solid() {
    let mut lining = Mesh::cuboid(Vec3::splat(2.0));
    lining.indices.reverse();
    let shell = Mesh::cuboid(Vec3::splat(2.4));
    for room in [vec![lining.clone()], vec![merged([lining.clone(), shell.clone()])], vec![lining, shell]] {
        assert!(!fits(&room, Vec3::ZERO, Vec3::ONE), "{} meshes", room.len());
    }
}

#[test]
fn a_flat_box_on_a_sheet_is_right_and_only_warned_of() {
    let sheet = [grid(4, |x, y| vec3(x - 2.0, y - 2.0, 0.0), |_, _| true)];
    assert!(fits(&sheet, Vec3::ZERO, vec3(2.0, 2.0, 0.0)));
    assert!(!fits(&sheet, Vec3::ZERO, vec3(2.1, 2.0, 0.0)));
    let thick = verdict(&sheet, Vec3::ZERO, vec3(2.0, 2.0, 0.2)).expect("a fault");
    assert_eq!(thick.suggestion.expect("a suggestion").half_extents, vec3(2.0, 2.0, 0.0));

    let flat = OccluderShape::Box(vec3(2.0, 2.0, 0.0));
    let report =
        check(&marked(model_of(sheet, Affine3A::IDENTITY), 0, Affine3A::IDENTITY, flat), &mut |_| {});
    assert_eq!(
        report.warnings.iter().map(|warning| warning.kind.as_str()).collect::<Vec<_>>(),
        ["no-volume"]
    );
}

#[test]
fn a_box_is_fitted_into_a_ball() {
    let checker = Checker::new(&model_of([ball(Vec3::ZERO, 1.0, 24)], Affine3A::IDENTITY));
    let cube = |center, half| Obb::from(Aabb::from_center(center, Vec3::splat(half)));
    assert_eq!(checker.fit(cube(Vec3::ZERO, 0.5)), Some(cube(Vec3::ZERO, 0.5)));
    let corners = checker.check_box(cube(Vec3::ZERO, 0.6)).expect("the corners stick out");
    assert!(corners.distance.is_some_and(|by| by > 0.03 && by < 0.06), "{corners:?}");
    let fitted = checker.fit(cube(Vec3::ZERO, 1.5)).expect("a box");
    assert_eq!(checker.check_box(fitted), None);
    assert!(fitted.corners().iter().all(|corner| corner.length() < 1.001));
    assert!(fitted.aabb().half_extents().min_element() > 0.5, "{fitted:?}");

    for nowhere in [cube(Vec3::X * 50.0, 1.0), cube(Vec3::NAN, 1.0)] {
        assert_eq!(checker.check_box(nowhere).map(|overhang| overhang.distance), Some(None));
        assert_eq!(checker.fit(nowhere), None);
    }
}

#[test]
fn a_mesh_that_is_only_an_occluder_is_checked_too() {
    for (world, _) in worlds() {
        for (proxy, right) in [
            (arch(), true),
            (block(Vec3::X * 3.0, Vec3::splat(0.3)), true),
            (Mesh::cuboid(vec3(4.0, 3.0, 0.4)), false),
        ] {
            let mut model = model_of([arch()], world);
            model.primitives.push(Primitive::new(proxy, 0));
            assert_eq!(
                faults(&marked(model, EMPTY_NODE, world, OccluderShape::Only(1))).is_empty(),
                right,
                "{world}"
            );
        }
    }
}

#[test]
fn glass_and_a_sky_dome_are_not_solid() {
    let cube = model_of([Mesh::cuboid(Vec3::splat(100.0))], Affine3A::IDENTITY);
    let kinds = |alpha, double_sided, shape| {
        let mut model = marked(cube.clone(), 0, Affine3A::IDENTITY, shape);
        (model.materials[0].alpha, model.materials[0].double_sided) = (alpha, double_sided);
        faults(&model).iter().map(|fault| fault.kind).collect::<Vec<_>>()
    };
    let [small, large] = [1.0, 90.0].map(|half| OccluderShape::Box(Vec3::splat(half)));
    assert_eq!(kinds(Alpha::Opaque, false, OccluderShape::Mesh(0)), []);
    assert_eq!(kinds(Alpha::Mask(0.5), false, OccluderShape::Mesh(0)), [FaultKind::SeeThrough]);
    assert_eq!(kinds(Alpha::Blend, false, large), [FaultKind::SticksOut]);
    assert_eq!(kinds(Alpha::Opaque, true, large), []);
    assert_eq!(kinds(Alpha::Opaque, true, small), [FaultKind::SticksOut]);
}

#[test]
fn a_broken_model_is_reported_and_names_stay_text() {
    let broken = Mesh::new(vec![Vec3::NAN, Vec3::X, Vec3::Y, Vec3::MAX], vec![0, 1, 2, 1, 2, 9, 1, 2, 3, 1]);
    let mut model = model_of([broken, arch(), arch(), arch(), arch()], Affine3A::IDENTITY);
    model.placements[1].primitive = 77;
    model.placements[2].transform = Affine3A::ZERO;
    model.placements[3].transform = Affine3A::NAN;
    model.names.insert(0, "a\n\u{1b}[2J".into());
    for (transform, shape) in [
        (Affine3A::NAN, OccluderShape::Box(Vec3::ONE)),
        (Affine3A::IDENTITY, OccluderShape::Box(Vec3::INFINITY)),
        (Affine3A::IDENTITY, OccluderShape::Only(77)),
        (Affine3A::ZERO, OccluderShape::Box(Vec3::ONE)),
        (Affine3A::IDENTITY, OccluderShape::Box(Vec3::MAX)),
    ] {
        model = marked(model, 0, transform, shape);
    }
    let found = faults(&model);
    let kinds: Vec<_> = found.iter().map(|fault| fault.kind.as_str()).collect();
    assert_eq!(kinds, ["unusable", "unusable", "unusable", "sticks-out", "sticks-out"]);
    assert!(found.iter().all(|fault| !fault.to_string().contains(char::is_control)));
}

#[test]
fn half_extents_in_blenders_axes_are_named_only_where_the_swap_fits() {
    let wall = [block(Vec3::ZERO, vec3(2.0, 1.5, 0.1))];
    let swapped = verdict(&wall, Vec3::ZERO, vec3(2.0, 0.1, 1.5)).expect("a fault");
    assert!(swapped.message.contains("Y and Z swapped, half extents [2, 1.5, 0.1] would fit"), "{swapped}");
    assert_eq!(swapped.suggestion.expect("a suggestion").half_extents, vec3(2.0, 1.5, 0.1));
    for half_extents in [vec3(3.0, 0.1, 1.5), vec3(2.0, 1.5, 0.3), Vec3::ONE] {
        let fault = verdict(&wall, Vec3::ZERO, half_extents).expect("a fault");
        assert!(!fault.message.contains("swapped"), "{fault}");
    }
}
