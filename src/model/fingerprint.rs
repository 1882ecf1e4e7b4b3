//! Hashes of all in a scene that bears on sight. They are stored in bakes, so they must never change.

use glam::{Affine3A, DVec3, Vec3};

use super::{Model, OccluderShape, Primitive};
use crate::core::bounds::Aabb;
use crate::core::cells::Bake;
use crate::core::cells::error::BakeError;
use crate::core::topology::Topology;
use crate::render::materials::material::Material;

/// How a bake suits a model.
#[derive(PartialEq)]
pub(crate) enum Fit {
    /// It was made from this model.
    Exact,
    /// It is of a distant scene that was read in its file's coordinates, as version 1 of the format allowed.
    /// Rounding may have closed gaps between walls that this model has open, so it must hide nothing.
    Rounded,
}

pub(crate) fn fit(bake: &Bake, model: &Model) -> Result<Fit, BakeError> {
    let (now, baked, found) = (of(model), bake.instances(), model.placements.len());
    // A bake that took fewer surfaces for solid than are only hides less.
    let as_exported = |index: usize, material: &Material| {
        material.is_solid() && !material.has_transmission() && !model.exported_as_blended.contains(&index)
    };
    let now = Some(now).filter(|&now| now == bake.fingerprint).unwrap_or_else(|| {
        Some(with_solids(model, as_exported)).filter(|&it| it == bake.fingerprint).unwrap_or(now)
    });
    let [meshes, instances, markup] = [0, 1, 2].map(|part| now[part] != bake.fingerprint[part]);
    let has_moved = bake.origin != model.origin;
    if !(meshes || instances || markup || has_moved) && baked == found {
        return Ok(Fit::Exact);
    }
    if model.is_shifted && bake.origin == DVec3::ZERO && baked == found {
        let Aabb { min, max } = model.bounds();
        if bake.region().intersects(Aabb::new(model.in_file(min).as_vec3(), model.in_file(max).as_vec3())) {
            return Ok(Fit::Rounded);
        }
    }
    Err(match (meshes, instances || baked != found) {
        (true, true) => BakeError::Foreign { baked, found },
        (true, false) => BakeError::Stale("meshes or materials"),
        _ if has_moved => BakeError::Stale("position"),
        (false, true) => BakeError::Stale("instances"),
        (false, false) => BakeError::Stale("markup or choice of meshes"),
    })
}

/// The hashes of the meshes, of the instances, and of the markup with each instance's mesh.
pub(crate) fn of(model: &Model) -> [u64; 3] {
    with_solids(model, |_, material| material.is_solid())
}

/// `is_solid` takes a material's index too.
fn with_solids(model: &Model, is_solid: impl Fn(usize, &Material) -> bool) -> [u64; 3] {
    let hashes: Vec<u64> = model.primitives.iter().map(|it| of_primitive(model, it, &is_solid)).collect();
    let primitive = |index: usize| hashes.get(index).copied().unwrap_or(0);

    let mut used: Vec<u64> = model.placements.iter().map(|placed| primitive(placed.primitive)).collect();
    let choices = hash(used.iter().copied());
    used.sort_unstable();
    used.dedup();

    let instances = model.placements.iter().map(|placed| {
        hash([of_transform(placed.transform), flags([placed.never_cull, placed.may_occlude, placed.moves])])
    });

    let mark = |kind, transform, shape, moves| hash([kind, of_transform(transform), shape, flags([moves])]);
    let occluders = model.occluders.iter().map(|occluder| {
        let (kind, shape) = match occluder.shape {
            OccluderShape::Box(half_extents) => (1, of_point(half_extents)),
            OccluderShape::Mesh(index) => (2, primitive(index)),
            OccluderShape::Only(index) => (3, primitive(index)),
        };
        mark(kind, occluder.transform, shape, occluder.moves)
    });
    let rooms =
        model.rooms.iter().map(|room| mark(4, room.transform, of_point(room.half_extents), room.moves));
    let portals = (model.portals.iter())
        .map(|portal| mark(5, portal.transform, of_point(portal.half_extents.extend(0.0)), portal.moves));
    let markup = occluders.chain(rooms).chain(portals).fold(choices, u64::wrapping_add);
    [hash(used), hash(instances), markup]
}

/// A sum over triangles, each hashed alike from any of its corners, so that no order matters but the
/// winding. Triangles with two corners in one place are left out, as an importer may drop them.
fn of_primitive(model: &Model, primitive: &Primitive, is_solid: impl Fn(usize, &Material) -> bool) -> u64 {
    let mesh = &primitive.mesh;
    let vertex = |index: u32| mesh.positions.get(index as usize).map_or(0, |&position| of_point(position));
    let shape = if mesh.topology == Topology::Triangles {
        let triangles = mesh.indices.as_chunks().0.iter().map(|corners: &[u32; 3]| corners.map(vertex));
        (triangles.filter(|[a, b, c]| a != b && b != c && c != a))
            .map(|[a, b, c]| hash([a, b, c].min([b, c, a]).min([c, a, b])))
            .fold(0, u64::wrapping_add)
    } else {
        0
    };
    let material = (model.materials.get(primitive.material)).map_or(0, |material| {
        flags([is_solid(primitive.material, material), material.double_sided, material.depth_test])
    });
    hash([shape, material, flags([primitive.deforms])])
}

fn of_transform(transform: Affine3A) -> u64 {
    hash(transform.to_cols_array_2d().map(|column| of_point(column.into())))
}

fn of_point(point: Vec3) -> u64 {
    // Adding zero makes -0 the same as 0.
    hash(
        point
            .to_array()
            .map(|number| if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits().into() }),
    )
}

fn flags<const N: usize>(flags: [bool; N]) -> u64 {
    flags.into_iter().fold(0, |all, flag| all << 1 | u64::from(flag))
}

/// Chains the words through the SplitMix64 mixer.
fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0, |state, word| {
        let mixed = (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    })
}
