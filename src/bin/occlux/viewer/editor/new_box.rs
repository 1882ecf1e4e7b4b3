//! Where a new box starts, before it is fitted.

use occlux::Obb;
use occlux::glam::{Mat3, Quat, Vec3};
use occlux::import::OccluderBox;
use occlux::model::{Model, Ray};

use crate::viewer::picked::Picked;

/// A box's half width, as a share of its distance from the eye.
const WIDTH: f32 = 0.15;

/// The object's own bounds, squared up if they are sheared or mirrored.
pub fn filling(bounds: Obb) -> OccluderBox {
    let [x, y, z] = bounds.half_axes;
    let rotation = facing(x.cross(y).try_normalize().or(z.try_normalize()).unwrap_or(Vec3::Z), y);
    OccluderBox::new(bounds.center, rotation, Vec3::new(x.length(), y.length(), z.length()))
}

/// A slab behind the clicked surface, flat against it and as thick as the wall is there.
pub fn in_wall(model: &Model, picked: &Picked) -> OccluderBox {
    let placed = &model.placements[picked.placement];
    let mesh = &model.primitives[placed.primitive].mesh;
    let Some((distance, normal)) = picked.ray.meets_mesh(mesh, placed.transform, 0.0) else {
        return filling(picked.bounds);
    };
    let (inward, half) = (Ray::new(picked.ray.at(distance), -normal), distance * WIDTH);
    let thickness = inward
        .meets_mesh(mesh, placed.transform, distance * 1e-4)
        .map_or(half / 4.0, |(far_side, _)| far_side);
    let up = if normal.y.abs() < 0.9 { Vec3::Y } else { picked.bounds.half_axes[2] };
    OccluderBox::new(inward.at(thickness / 2.0), facing(normal, up), Vec3::new(half, half, thickness * 0.45))
}

/// The rotation that takes +Z to `normal`, and +Y as near to `up` as it can.
fn facing(normal: Vec3, up: Vec3) -> Quat {
    let right = up.cross(normal).normalize_or(normal.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(right, normal.cross(right), normal)).normalize()
}

#[cfg(test)]
#[test]
fn a_box_fills_a_turned_and_mirrored_object() {
    use occlux::glam::Affine3A;
    let rotation = Quat::from_rotation_y(0.7) * Quat::from_rotation_x(0.2);
    let transform = Affine3A::from_scale_rotation_translation(Vec3::new(-3.0, 2.0, 0.1), rotation, Vec3::ONE);
    let bounds = occlux::Aabb::new(Vec3::NEG_ONE, Vec3::ONE).transformed(transform);
    for corner in filling(bounds).bounds().corners() {
        assert!(bounds.corners().iter().any(|other| other.abs_diff_eq(corner, 1e-4)), "{corner}");
    }
}
