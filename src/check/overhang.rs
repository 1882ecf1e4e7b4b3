//! Finds the parts of an occluder's surface that are in the open.
//!
//! Only the surface matters: sight from outside meets it first, and an occluder with the camera
//! inside it is not used.

use glam::{DVec3, Vec3};

use super::facet::{Facet, Piece, sides};
use super::survey::{Medium, Survey};
use super::zone::Zone;

/// How many exposed pieces of each facet, and of them all, are measured. The largest come first.
const MEASURED: [usize; 2] = [3, 18];

/// Where an occluder sticks out of solid geometry.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Overhang {
    /// The point of the occluder, in the world, that was found farthest from solid geometry.
    pub position: Vec3,
    /// The model's origin, so that it displays in the file's coordinates.
    pub(super) origin: DVec3,
    /// How far that is. `None` if there is nothing solid anywhere near.
    pub distance: Option<f32>,
}

/// An occluder's surface, and the meshes that it should be inside.
pub(super) struct Trial<'a> {
    survey: &'a Survey<'a>,
    facets: Vec<Facet>,
    tolerance: f64,
    /// How far in front of the surface a hole in a thin wall is looked for.
    margin: f64,
}

impl<'a> Trial<'a> {
    /// The box is tried a tolerance smaller, which puts one that is flush with its wall inside it.
    pub fn of_box(survey: &'a Survey<'a>, zone: &Zone) -> Self {
        Self::new(survey, zone, sides(&zone.grown(-zone.tolerance())).map(|side| side.facet).collect())
    }

    /// Any facets, given a box round them.
    pub fn new(survey: &'a Survey<'a>, zone: &Zone, facets: Vec<Facet>) -> Self {
        let tolerance = zone.tolerance();
        Self { survey, facets, tolerance, margin: zone.half().min_element() / 4.0 + 2.0 * tolerance }
    }

    pub fn passes(&self) -> bool {
        self.facets.iter().all(|facet| self.exposed(facet).next().is_none())
    }

    pub fn overhang(&self) -> Option<Overhang> {
        let mut exposed: Vec<_> =
            self.facets.iter().flat_map(|facet| self.exposed(facet).take(MEASURED[0])).collect();
        exposed.sort_by(|a, b| b.0.area.total_cmp(&a.0.area));
        let (mut position, mut farthest) = (exposed.first()?.1, 0.0);
        for (piece, open) in exposed.iter().take(MEASURED[1]) {
            let corners = piece.corners.iter().filter(|&&corner| self.survey.medium(corner) == Medium::Air);
            for &point in [open].into_iter().chain(corners) {
                let distance = self.survey.distance(point).unwrap_or(f64::INFINITY);
                if distance > farthest + self.tolerance {
                    (position, farthest) = (point, distance);
                }
            }
        }
        let distance = farthest.is_finite().then_some((farthest + self.tolerance) as f32);
        Some(Overhang { position: position.as_vec3(), origin: DVec3::ZERO, distance })
    }

    /// The pieces of a facet that are in the open, largest first, each with a point that shows it.
    fn exposed(&self, facet: &Facet) -> impl Iterator<Item = (Piece, DVec3)> {
        let dividers = facet.dividers(self.survey, -2.0 * self.tolerance..self.margin, self.tolerance);
        let mut pieces: Vec<Piece> = facet.pieces(dividers, self.tolerance).collect();
        pieces.sort_by(|a, b| b.area.total_cmp(&a.area));
        let flush = facet.normal() * 2.0 * self.tolerance;
        pieces.into_iter().filter_map(move |piece| self.open_point(&piece, flush).map(|open| (piece, open)))
    }

    fn open_point(&self, piece: &Piece, flush: DVec3) -> Option<DVec3> {
        let medium = |point: DVec3| {
            if self.survey.blocks(point - flush, point + flush) {
                Medium::Solid
            } else {
                self.survey.medium(point)
            }
        };
        match medium(piece.center) {
            Medium::Solid => None,
            Medium::Air => Some(piece.center),
            // A piece can leave an open mesh without crossing any surface.
            Medium::Sheltered => (piece.corners.iter())
                .map(|corner| corner.lerp(piece.center, 0.02))
                .find(|&point| medium(point) == Medium::Air),
        }
    }
}
