//! Splitting loses no triangle, and its parts are compact.

use std::collections::HashMap;
use std::ops::Range;

use occlux::glam::{Vec3, vec3};
use occlux::{Aabb, Mesh, ProxyMesh, split_mesh};

use crate::shapes::{ball, block, merged, triangles};

/// Eight by eight rooms, each with one wall and some balls, on one floor.
fn level() -> Mesh {
    let mut random = fastrand::Rng::with_seed(2);
    let mut meshes = vec![block(vec3(32.0, -0.1, 32.0), vec3(80.0, 0.1, 80.0))];
    for room in 0..64 {
        let corner = vec3((room % 8) as f32, 0.0, (room / 8) as f32) * 8.0;
        meshes.push(block(corner + vec3(4.0, 1.5, 0.0), vec3(3.0, 1.5, 0.1)));
        meshes.extend((0..8).map(|_| ball(corner + vec3(random.f32(), 0.1, random.f32()) * 7.0, 0.2, 12)));
    }
    random.shuffle(&mut meshes);
    merged(meshes)
}

fn part<'a>(indices: &'a [u32], range: &Range<u32>) -> &'a [u32] {
    &indices[range.start as usize..range.end as usize]
}

#[test]
fn parts_hold_every_triangle_once_and_in_order() {
    let mesh = level();
    let place: HashMap<&[u32], usize> = mesh.indices.chunks(3).zip(0..).collect();
    let mut indices = mesh.indices.clone();
    let parts = split_mesh(&mesh.positions, &mut indices, 1000);
    let mut all = Vec::new();
    for range in &parts {
        let places: Vec<usize> = part(&indices, range).chunks(3).map(|triangle| place[triangle]).collect();
        assert!(places.is_sorted() && (1..=1000).contains(&places.len()));
        all.extend(places);
    }
    all.sort_unstable();
    assert!(all.into_iter().eq(0..mesh.triangles()));
    assert!(parts.len() < mesh.triangles() / 650, "{} parts", parts.len());

    let mut again = mesh.indices.clone();
    assert_eq!(split_mesh(&mesh.positions, &mut again, 1000), parts);
    assert!(again == indices);
}

#[test]
fn large_triangles_inflate_no_other_part_and_become_proxies() {
    let mut mesh = level();
    let (mut wide, mut wall_faces) = (0, 0);
    for range in split_mesh(&mesh.positions, &mut mesh.indices, 2000) {
        let indices = part(&mesh.indices, &range);
        let bounds = Aabb::from_points(indices.iter().map(|&index| mesh.positions[index as usize]));
        if bounds.half_extents().max_element() > 12.0 {
            wide += indices.len() / 3;
        }
        if let Some(proxy) = ProxyMesh::generate(&mesh.positions, indices, false, ProxyMesh::DEFAULT_BUDGET) {
            let broad = |[a, b, c]: &&[Vec3; 3]| ((*b - *a).cross(*c - *a).z.abs() - 18.0).abs() < 0.01;
            wall_faces += triangles(proxy.positions(), proxy.indices()).iter().filter(broad).count();
        }
    }
    assert!(wide <= 65 * 12, "{wide} triangles are in wide parts");
    assert_eq!(wall_faces, 64 * 4);
}

#[test]
fn unusable_and_identical_triangles_are_kept() {
    let positions = [Vec3::ZERO, Vec3::NAN, Vec3::INFINITY, Vec3::MAX, Vec3::MIN];
    let mut before: Vec<u32> = (0..601).map(|k| k * k % 7).collect();
    for limit in [0, 1, 7, 200] {
        let mut indices = before.clone();
        let parts = split_mesh(&positions, &mut indices, limit);
        assert!(parts.iter().all(|range| (3..=limit.max(1) * 3).contains(&range.len())));
        assert_eq!(parts.iter().map(Range::len).sum::<usize>(), 600);
        indices.sort_unstable();
        let mut sorted = before.clone();
        sorted.sort_unstable();
        assert_eq!(indices, sorted);
    }
    assert!(split_mesh(&positions, &mut before[..2], 4).is_empty());
}
