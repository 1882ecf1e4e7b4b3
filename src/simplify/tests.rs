use std::collections::HashMap;

use fastrand::Rng;
use glam::{Vec2, Vec3, vec3};

use crate::core::clusters::detail::{Detail, Deviation, Patch};
use crate::core::topology::Topology;
use crate::render::meshes::mesh::Mesh;

/// A closed, lumpy ball made of a cube's six faces, each with vertices, a colour and a part of a texture of its own.
fn ball(side: u32) -> Mesh {
    let mut mesh = Mesh::default();
    for face in 0..6 {
        let (first, sign) = (mesh.positions.len() as u32, if face < 3 { 1.0 } else { -1.0 });
        let [normal, across, up] = [0, 1, 2].map(|k| Vec3::AXES[(face + k) % 3]);
        for point in 0..(side + 1).pow(2) {
            let [u, v] = [point % (side + 1), point / (side + 1)]
                .map(|k| (2.0 * k as f32 - side as f32) / side as f32);
            let way = ((normal + across * u) * sign + up * v).normalize();
            mesh.positions.push(way * (1.0 + 0.1 * (way.x * 9.0).sin() * (way.y * 7.0).sin()));
            mesh.uvs.push(Vec2::new(u * 0.05 + face as f32 / 6.0, v));
            mesh.colors.push((normal * sign * 0.5 + 0.5).extend(1.0));
        }
        let quad =
            |i: u32| [0, 1, side + 2, 0, side + 2, side + 1].map(|corner| first + i + i / side + corner);
        mesh.indices.extend((0..side * side).flat_map(quad));
    }
    mesh
}

/// Each triangle with vertices of its own, moved at random by up to `noise`.
fn soup(mesh: &Mesh, noise: f32) -> Mesh {
    let mut random = Rng::with_seed(1);
    let moved = |&index: &u32| {
        mesh.positions[index as usize] + vec3(random.f32(), random.f32(), random.f32()) * noise
    };
    Mesh::new(mesh.indices.iter().map(moved).collect(), (0..mesh.indices.len() as u32).collect())
}

fn generate(mesh: &Mesh) -> Detail {
    Detail::generate(mesh, &mut |_| {}).unwrap()
}

/// The triangles that are chosen where this much error is allowed for each unit of distance from the eye.
fn selection(detail: &Detail, eye: Vec3, allowed: f32) -> Vec<[u32; 3]> {
    let is_fine = |Deviation { extent, error }| {
        error <= allowed * ((extent.center - eye).abs() - extent.half).max(Vec3::ZERO).length()
    };
    let chosen = detail.parts().flatten().filter(|patch| is_fine(patch.own) && !is_fine(patch.coarser));
    chosen.flat_map(|patch| patch.triangles).collect()
}

fn area(mesh: &Mesh, triangles: &[[u32; 3]]) -> f32 {
    let corners = triangles.iter().map(|own| own.map(|index| mesh.positions[index as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a).length()).sum()
}

#[test]
fn no_selection_from_a_closed_mesh_has_a_crack() {
    let mut random = Rng::with_seed(2);
    for mesh in [ball(32), soup(&ball(20), 0.0)] {
        let (detail, mut sizes) = (generate(&mesh), std::collections::BTreeSet::new());
        for _ in 0..60 {
            let eye = (vec3(random.f32(), random.f32(), random.f32()) - 0.5).normalize()
                * 10f32.powf(random.f32() * 1.5);
            let triangles = selection(&detail, eye, 10f32.powf(random.f32() * -3.0 - 0.5));
            let mut unmatched = HashMap::<_, i32>::new();
            for corners in &triangles {
                let [a, b, c] =
                    corners.map(|index| (mesh.positions[index as usize] + 0.0).to_array().map(f32::to_bits));
                for (from, to) in [(a, b), (b, c), (c, a)] {
                    *unmatched.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
                }
            }
            assert!(!triangles.is_empty() && unmatched.values().all(|&count| count == 0), "from {eye}");
            sizes.insert(triangles.len());
        }
        assert!(sizes.len() > 20, "{sizes:?}");
    }
}

#[test]
fn it_goes_from_the_mesh_itself_to_a_handful_of_triangles() {
    let mut open = ball(16);
    open.indices.truncate(open.indices.len() / 2);
    for mesh in [ball(16), open, soup(&ball(16), 0.0), soup(&ball(16), 1e-4)] {
        let detail = generate(&mesh);
        let sorted = |triangles: &[[u32; 3]]| {
            let place = |index: u32| (mesh.positions[index as usize] + 0.0).to_array().map(f32::to_bits);
            let mut all: Vec<_> = triangles.iter().map(|own| own.map(place)).collect();
            all.sort_unstable();
            all
        };
        assert_eq!(sorted(&selection(&detail, Vec3::Z * 9.0, 0.0)), sorted(mesh.indices.as_chunks().0));
        assert!((1..=12).contains(&selection(&detail, Vec3::Z * 1e4, 1.0).len()));
        let camera = crate::core::camera::Camera::look_at(Vec3::Z * 50.0, Vec3::ZERO, 1.0, 1.0, 0.1).unwrap();
        let [exact, all] = [0.0, 1e6]
            .map(|pixels| detail.indices_within(pixels, (&camera, [64; 2]), Default::default()).len());
        assert!(mesh.indices.len() <= exact && exact < all && all < mesh.indices.len() * 5 / 2);

        // A surface of loose triangles must not thin out.
        let middling = selection(&detail, Vec3::Z * 100.0, 0.002);
        let kept = area(&mesh, &middling) / area(&mesh, mesh.indices.as_chunks().0);
        assert!(middling.len() < mesh.triangles() / 3 && kept > 0.75, "{} triangles, {kept}", middling.len());
    }
}

#[test]
fn no_triangle_crosses_a_seam_until_the_mesh_is_a_few_pixels_wide() {
    let mesh = ball(24);
    // The ball's radius is 10 times the error that is allowed.
    let triangles = selection(&generate(&mesh), Vec3::Z * 1000.0, 1e-4);
    assert!(triangles.len() < mesh.triangles() / 4, "{}", triangles.len());
    let color = |index: u32| mesh.colors[index as usize];
    assert!(triangles.iter().all(|&[a, b, c]| color(a) == color(b) && color(a) == color(c)));
}

#[test]
fn odd_meshes_are_simplified_or_refused() {
    let mut odd = ball(6);
    odd.normals = vec![Vec3::NAN; odd.positions.len()];
    odd.indices.extend([0, 0, 0, 1, 1, 2]);
    let scaled = |by: f32| Mesh::new(odd.positions.iter().map(|&at| at * by).collect(), odd.indices.clone());
    let one_place = Mesh::new(vec![Vec3::ONE; 3], [0, 1, 2].repeat(500));
    for mesh in [scaled(1e-30), scaled(1e17), scaled(0.0), one_place, Mesh::cuboid(Vec3::X), odd.clone()] {
        let detail = generate(&mesh);
        assert_eq!(selection(&detail, Vec3::ZERO, 0.0).len(), mesh.triangles());
        Detail::from_bytes(&detail.to_bytes(), &mesh.positions, &mesh.indices).unwrap();
    }
    let lines = Mesh { topology: Topology::Lines, ..ball(2) };
    for mesh in [Mesh::default(), lines, Mesh::new(vec![Vec3::ZERO], vec![0, 0, 1])] {
        assert!(Detail::generate(&mesh, &mut |_| {}).is_err());
    }
}

#[test]
fn stored_levels_come_back_whole_or_are_refused() {
    let mesh = ball(8);
    let (bytes, read) = (generate(&mesh).to_bytes(), |bytes: &[u8]| {
        Detail::from_bytes(bytes, &mesh.positions, &mesh.indices)
    });
    assert_eq!(read(&bytes).unwrap().to_bytes(), bytes);
    assert_eq!(generate(&mesh).to_bytes(), bytes);

    let mut random = Rng::with_seed(3);
    for _ in 0..300 {
        let (mut damaged, at) = (bytes.clone(), random.usize(..bytes.len() - 4));
        assert!(read(&bytes[..at]).is_err());
        damaged[at] ^= 1 << random.u8(..8);
        assert!(read(&damaged).is_err());
        // With the checksum made to fit, whatever is accepted is still made of the mesh's vertices.
        let (body, checksum) = damaged.split_last_chunk_mut().unwrap();
        *checksum = crc32fast::hash(body).to_le_bytes();
        let is_vertex = |patch: Patch| {
            patch.triangles.as_flattened().iter().all(|&at| (at as usize) < mesh.positions.len())
        };
        assert!(read(&damaged).iter().flat_map(Detail::parts).flatten().all(is_vertex));
    }
    let refusal = |outcome: Result<Detail, _>| format!("{:?}", outcome.map(drop));
    assert!(refusal(read(&[&bytes[..8], &[2, 0, 0, 0]].concat())).contains("version 2"));
    assert!(refusal(Detail::from_bytes(&bytes, &ball(9).positions, &mesh.indices)).contains("another mesh"));
}
