//! Positions that are measured from a point other than their file's origin.

use glam::{DVec3, Vec3};

/// A position that is measured from `origin`, in the file's coordinates.
pub(crate) fn in_file(position: Vec3, origin: DVec3) -> DVec3 {
    // Adding a zero would change the sign of -0, and so the text of a file that has no shift.
    DVec3::select(origin.cmpeq(DVec3::ZERO), position.into(), origin + position.as_dvec3())
}
