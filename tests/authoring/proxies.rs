//! A generated proxy covers the walls of its mesh and nothing else.

use occlux::glam::{Quat, Vec3, vec3};
use occlux::{Error, Mesh, ProxyMesh};

use crate::shapes::{ball, block, grid, merged, triangles};

fn generate(mesh: &Mesh) -> Option<ProxyMesh> {
    ProxyMesh::generate(&mesh.positions, &mesh.indices, false, ProxyMesh::DEFAULT_BUDGET)
}

/// How many triangles the mesh's proxy has, after checking that each is one of the mesh's own.
fn own_triangles(mesh: &Mesh) -> usize {
    let proxy = generate(mesh).expect("a proxy");
    let own = triangles(&mesh.positions, &mesh.indices);
    let taken = triangles(proxy.positions(), proxy.indices());
    assert!(taken.iter().all(|triangle| own.contains(triangle)));
    taken.len()
}

/// How many triangles face +Z over a point of the XY plane.
fn layers(triangles: &[[Vec3; 3]], point: Vec3) -> usize {
    let covers = |t: &&[Vec3; 3]| (0..3).all(|k| (t[k] - point).cross(t[(k + 1) % 3] - point).z > 0.0);
    triangles.iter().filter(covers).count()
}

fn wall_with_openings(n: u32) -> Mesh {
    let open = |i, j| ((3..6).contains(&i) && j < 7) || ((8..10).contains(&i) && (4..8).contains(&j));
    grid(n, |x, y| vec3(x, y, 2.0), |i, j| !open(i, j))
}

#[test]
fn boxes_sheets_and_hollow_rooms_are_their_own_proxies() {
    let mut room = Mesh::cuboid(vec3(4.0, 1.5, 4.0));
    room.indices.reverse();
    let sheet = grid(1, |x, y| vec3(x, y, 0.0), |_, _| true);
    for mesh in [Mesh::cuboid(vec3(4.0, 1.5, 0.01)), room, sheet, wall_with_openings(12)] {
        assert_eq!(own_triangles(&mesh), mesh.triangles());
    }
}

#[test]
fn of_double_sided_meshes_only_a_closed_wall_has_a_one_sided_proxy() {
    let wall = Mesh::cuboid(vec3(2.0, 1.5, 0.1));
    let mut inside_out = wall.clone();
    inside_out.indices.reverse();
    let corridor = Mesh::cuboid(vec3(10.0, 1.25, 1.0));
    let double_sided = [wall, inside_out, corridor, wall_with_openings(12)].map(|mesh| {
        ProxyMesh::generate(&mesh.positions, &mesh.indices, true, 1024).unwrap().is_double_sided()
    });
    assert_eq!(double_sided, [false, true, true, true]);
}

#[test]
fn a_fine_wall_is_merged_and_keeps_its_openings() {
    let wall = wall_with_openings(80);
    let proxy = generate(&wall).expect("a proxy");
    let taken = triangles(proxy.positions(), proxy.indices());
    let own = triangles(&wall.positions, &wall.indices);
    assert!(taken.len() < 500, "{} triangles", taken.len());
    assert!(proxy.positions().iter().all(|position| position.z == 2.0));
    let mut random = fastrand::Rng::with_seed(1);
    for reach in [14.0, 84.0] {
        for _ in 0..300 {
            let point = vec3(random.f32() * reach - 2.0, random.f32() * reach - 2.0, 2.0);
            assert_eq!(layers(&taken, point), layers(&own, point), "at {point}");
        }
    }
}

#[test]
fn a_wall_that_is_only_nearly_flat_is_not_merged() {
    let turn = Quat::from_euler(occlux::glam::EulerRot::XYZ, 0.3, 0.7, 0.2);
    let wall = grid(30, |x, y| turn * vec3(x, y, (x * x + y * y) * 1e-4), |_, _| true);
    assert_eq!(own_triangles(&wall), ProxyMesh::DEFAULT_BUDGET);
}

#[test]
fn terrain_is_taken_whole_or_from_its_hills_down() {
    let hill = |n| grid(n, |z, x| vec3(x, (x * 0.2).sin() * (z * 0.2).sin() * 3.0, z), |_, _| true);
    assert_eq!(own_triangles(&hill(20)), 800);
    assert_eq!(own_triangles(&hill(40)), ProxyMesh::DEFAULT_BUDGET);
    let bounds = generate(&hill(40)).expect("a proxy").bounds();
    assert!(bounds.min.y > 0.0 && bounds.max.y > 2.9, "{bounds:?}");
}

#[test]
fn a_round_tower_has_a_proxy_and_a_ball_has_none() {
    let around = |i: f32| i % 20.0 / 20.0 * std::f32::consts::TAU;
    let tower = grid(20, |i, y| vec3(around(i).sin() * 3.0, y * 5.0, around(i).cos() * 3.0), |_, j| j < 3);
    assert_eq!(own_triangles(&tower), 120);
    for n in [10, 16, 48] {
        assert_eq!(generate(&ball(Vec3::ONE, 1.0, n)), None);
    }
}

#[test]
fn walls_are_kept_beside_a_vast_floor_and_clutter_is_not() {
    let floor = grid(1, |z, x| vec3(x, 0.0, z) * 500.0, |_, _| true);
    let wall = block(vec3(5.0, 1.5, 5.0), vec3(4.0, 1.5, 0.1));
    let knobs = (0..20).map(|k| block(vec3(k as f32, 1.0, 6.0), Vec3::splat(0.01)));
    let mesh = merged([floor, wall, ball(Vec3::ONE, 0.5, 16)].into_iter().chain(knobs));
    // The wall's top and bottom are trim beside the floor.
    assert_eq!(own_triangles(&mesh), 2 + 8);
}

#[test]
fn the_budget_takes_whole_faces_broadest_first() {
    let wall = Mesh::cuboid(vec3(4.0, 1.5, 0.1));
    let proxy = ProxyMesh::generate(&wall.positions, &wall.indices, true, 5).expect("a proxy");
    let taken = triangles(proxy.positions(), proxy.indices());
    assert_eq!(taken.len(), 4);
    assert!(taken.iter().all(|[a, b, c]| a.z == b.z && b.z == c.z));
    assert_eq!(ProxyMesh::generate(&wall.positions, &wall.indices, true, 0), None);
}

#[test]
fn bad_meshes_give_no_proxy() {
    let good = vec![Vec3::ZERO, Vec3::X, Vec3::Y];
    let with = |corner| vec![Vec3::ZERO, Vec3::X, corner];
    for (positions, indices) in [
        (good.clone(), vec![]),
        (good.clone(), vec![0, 1, 2, 0]),
        (good.clone(), vec![0, 1, 2, 0, 1, 3]),
        (good, vec![0, 1, 1]),
        (with(Vec3::X * 2.0), vec![0, 1, 2]),
        (with(Vec3::NAN), vec![0, 1, 2]),
        (with(Vec3::INFINITY), vec![0, 1, 2]),
    ] {
        assert_eq!(generate(&Mesh::new(positions, indices)), None);
    }
}

#[test]
fn authored_proxies_are_validated() {
    let new =
        |corner, indices: &[u32]| ProxyMesh::new(vec![Vec3::ZERO, Vec3::X, corner], indices.into(), false);
    assert!(matches!(new(Vec3::Y, &[]), Err(Error::Invalid(_))));
    assert!(matches!(new(Vec3::Y, &[0, 1]), Err(Error::Invalid(_))));
    assert!(matches!(new(Vec3::Y, &[0, 1, 3]), Err(Error::OutOfRange { index: 3, .. })));
    assert!(matches!(new(Vec3::NAN, &[0, 1, 2]), Err(Error::NotFinite(_))));
    assert_eq!(new(Vec3::Y, &[0, 1, 2]).expect("a proxy").bounds().max, vec3(1.0, 1.0, 0.0));
}
