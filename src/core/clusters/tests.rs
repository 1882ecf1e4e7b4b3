use glam::{DVec3, Quat, Vec3, vec3};

use super::{Clusters, MOST_PRIMITIVES};
use crate::core::error::Error;
use crate::core::topology::Topology;

/// A rough, turned, wavy sheet somewhere, with some large and some degenerate triangles.
fn terrain(seed: u64) -> (Vec<Vec3>, Vec<u32>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (side, rough) = (random.u32(2..50), random.f32().powi(3));
    let turn = Quat::from_scaled_axis(vec3(random.f32(), random.f32(), random.f32()) * 4.0);
    let (at, scale) = (Vec3::splat(random.f32().powi(8) * 1e4), 10f32.powf(random.f32() * 4.0 - 2.0));
    let point = |i: u32| {
        let (x, z) = ((i % side) as f32, (i / side) as f32);
        at + turn * vec3(x, (x * 0.2).sin() * 3.0 + random.f32() * rough, z) * scale
    };
    let positions: Vec<_> = (0..side * side).map(point).collect();
    let cells = (0..side * (side - 1)).filter(|i| i % side != side - 1);
    let mut indices: Vec<_> =
        cells.flat_map(|i| [i, i + side, i + 1, i + 1, i + side, i + side + 1]).collect();
    indices.extend((0..12).map(|_| random.u32(..side * side)).chain([0, 0, 1]));
    (positions, indices)
}

fn sorted(indices: impl Iterator<Item = u32>, corners: usize) -> Vec<Vec<u32>> {
    let mut primitives: Vec<_> = indices.collect::<Vec<_>>().chunks(corners).map(<[u32]>::to_vec).collect();
    primitives.sort();
    primitives
}

#[test]
fn every_primitive_is_in_one_cluster_with_its_corners_in_order() {
    for (seed, topology) in (0..30).zip([Topology::Triangles, Topology::Lines, Topology::Points].repeat(10)) {
        let ((positions, mut indices), corners) = (terrain(seed), topology.corners());
        indices.truncate(indices.len() / corners * corners);
        let clusters = Clusters::new(&positions, &indices, topology).unwrap();
        let all = (0..clusters.count()).flat_map(|cluster| clusters.indices(cluster));
        assert_eq!(sorted(all, corners), sorted(indices.iter().copied(), corners));
        assert!(
            (0..clusters.count())
                .all(|cluster| clusters.indices(cluster).count() <= MOST_PRIMITIVES * corners)
        );
        assert_eq!(clusters.parts.iter().map(|part| part.indices as usize).sum::<usize>(), indices.len());
    }
}

#[test]
fn boxes_hold_their_vertices_and_cones_their_normals() {
    let mut cones = 0;
    for (positions, indices) in (0..40).map(terrain) {
        let clusters = Clusters::new(&positions, &indices, Topology::Triangles).unwrap();
        for (cluster, header) in clusters.headers.iter().enumerate() {
            let points: Vec<_> =
                clusters.indices(cluster).map(|i| positions[i as usize].as_dvec3()).collect();
            let (center, [x, y, z]) =
                (header.center.as_dvec3(), header.half_axes.map(|axis| axis.as_dvec3()));
            for (axis, normal) in [(x, y.cross(z)), (y, z.cross(x)), (z, x.cross(y))] {
                assert!(
                    points.iter().all(|&point| (point - center).dot(normal).abs() <= axis.dot(normal).abs())
                );
            }
            let [x, y, z, sine] = header.cone.map(|number| f64::from(number) / 32767.0);
            let [setback, altitude] = [header.setback, header.least_altitude]
                .map(|half| f64::from(f32::from_bits(u32::from(half) << 16)));
            let axis = DVec3::new(x, y, z).normalize();
            for &[a, b, c] in points.as_chunks().0.iter().filter(|_| sine < 1.0) {
                let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
                assert!(normal.dot(axis) > 0.0 && normal.cross(axis).length() <= sine + 1e-7);
                assert!(normal.dot(center - axis * setback - a) <= 1e-12);
                assert!((c - a).reject_from(b - a).length() >= altitude);
                cones += 1;
            }
        }
    }
    assert!(cones > 10_000, "only {cones} triangles are in cones");
}

#[test]
fn a_smooth_mesh_gets_full_clusters_and_copies_of_one_triangle_still_split() {
    let positions: Vec<_> = (0..40_000).map(|i| vec3((i % 200) as f32, 0.0, (i / 200) as f32)).collect();
    let cells = (0..199 * 200).filter(|i| i % 200 != 199);
    let indices: Vec<_> = cells.flat_map(|i| [i, i + 200, i + 1, i + 1, i + 200, i + 201]).collect();
    let clusters = Clusters::new(&positions, &indices, Topology::Triangles).unwrap();
    assert!(indices.len() / 3 / clusters.count() >= 36, "{} clusters", clusters.count());
    assert_eq!(Clusters::new(&positions, &[0, 1, 200].repeat(256), Topology::Triangles).unwrap().count(), 4);
}

#[test]
fn refuses_half_a_triangle_a_missing_vertex_and_a_nan() {
    let new =
        |position: Vec3, indices: &[u32]| Clusters::new(&[position; 3], indices, Topology::Triangles).err();
    assert!(matches!(new(Vec3::ONE, &[0, 1]), Some(Error::Invalid(_))));
    assert!(matches!(new(Vec3::ONE, &[0, 1, 3]), Some(Error::OutOfRange { index: 3, .. })));
    assert!(matches!(new(Vec3::NAN, &[0, 1, 2]), Some(Error::NotFinite(_))));
    assert_eq!(new(Vec3::MAX, &[0, 1, 2]), None);
}
