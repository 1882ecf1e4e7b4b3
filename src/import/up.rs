//! Finds which way is up in a map tile, whose coordinates are measured from the centre of the Earth.

use std::ops::Range;

use glam::{DVec3, Vec3};

use crate::model::Model;

/// The distances from there to the Earth's surface, in metres, with room for its mountains and trenches.
const EARTH_RADII: Range<f64> = 6.33e6..6.40e6;
/// Floors and roofs are found among this many triangles.
const SAMPLES: usize = 4096;

/// `None` if that is +Y. `center` is the tile's own, from `CESIUM_RTC`, or else zero.
pub(super) fn of_tile(model: &Model, center: [f64; 3]) -> Option<Vec3> {
    let center = DVec3::from(center);
    // That centre has the pole along Z, and most tiles' own axes have it along Y.
    let places = [center, DVec3::new(center.x, center.z, -center.y)].map(|center| center + model.origin);
    if !places.iter().any(|place| (EARTH_RADII.start * 0.9..EARTH_RADII.end * 1.1).contains(&place.length()))
    {
        return None;
    }
    let middle = model.bounds().center().as_dvec3();
    let on_earth =
        places.map(|place| place + middle).into_iter().filter(|it| EARTH_RADII.contains(&it.length()));

    // Coordinates on a map's grid may be as large, so the surfaces must agree.
    let normals: Vec<_> =
        model.some_triangles(SAMPLES, |_| true).map(|[a, b, c]| (b - a).cross(c - a)).collect();
    let level_area = |up: Vec3| -> f32 {
        normals.iter().map(|normal| normal.length() * normal.normalize_or_zero().dot(up).powi(8)).sum()
    };
    let best = on_earth
        .map(|place| place.normalize().as_vec3())
        .max_by(|a, b| level_area(*a).total_cmp(&level_area(*b)));
    best.filter(|&up| level_area(up) > level_area(Vec3::Y))
}
