//! Chooses the patches of a surface that are worth rasterising as its proxy.
//!
//! Any choice is conservative, since each is a part of the surface. These rules decide only what pays.

use glam::{DMat3, DVec3};

use super::merge::without_inner_vertices;
use super::surface::{Shell, Surface};
use crate::core::bounds::Aabb;

/// The cosine of the angle, 50 degrees, from which an edge is a crease and not part of a curve.
const CREASE: f64 = 0.64;
/// A patch this many times smaller than the typical one that faces its way is trim.
const TRIM: f64 = 64.0;
/// A proxy must have this share of the area of the largest side of its mesh's bounds.
const LEAST_COVER: f64 = 0.02;
/// A closed shell thinner than this share of the root of its area is a slab. A corridor has 0.08.
const SLAB: f64 = 0.05;

/// What a shell is like as a whole.
enum Form {
    /// Walls, boxes and whatever else has creases or broad faces. Judged patch by patch.
    Built,
    /// Curved, but facing one way or inward, as terrain and tunnels do. Of use only in one piece.
    Sheet,
    /// A ball or a rock, which costs all of its triangles and hides little.
    Rounded,
}

/// Triangles that are taken together, because a hole among them spoils the pyramid round it.
struct Piece {
    /// Any leading run of them is a useful piece too.
    triangles: Vec<[u32; 3]>,
    area: f64,
    /// The axis that a patch faces most nearly. A sheet has none.
    axis: Option<usize>,
}

/// At most `budget` triangles within the surface, or `None` if they would not pay.
pub(super) fn occluding_triangles(
    surface: &Surface,
    shells: &[Shell],
    budget: usize,
) -> Option<Vec<[u32; 3]>> {
    let mut pieces: Vec<Piece> = shells.iter().flat_map(|shell| pieces_of(surface, shell)).collect();
    drop_trim(&mut pieces);
    let mut count: usize = pieces.iter().map(|piece| piece.triangles.len()).sum();
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.triangles.len()));
    for piece in &mut pieces {
        if count <= budget {
            break;
        }
        count -= piece.triangles.len();
        without_inner_vertices(surface, &mut piece.triangles);
        count += piece.triangles.len();
    }

    let worth = |piece: &Piece| piece.area / piece.triangles.len() as f64;
    pieces.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    let mut kept = Vec::new();
    let mut area = 0.0;
    for piece in &pieces {
        let (room, wanted) = (budget - kept.len(), piece.triangles.len());
        // A part of a piece is worth having only if it is large, in itself and as a share.
        if wanted <= room || (room >= budget / 2 && room >= wanted / 8) {
            kept.extend(piece.triangles.iter().take(room));
            area += worth(piece) * wanted.min(room) as f64;
        }
    }
    pays(surface, kept.len(), area).then_some(kept)
}

/// Whether the surface is closed slabs, such as walls and floors. Nobody looks from inside one, so
/// its back faces would double the pixels that a proxy fills and hide nothing more.
pub(super) fn is_slabs(surface: &Surface, shells: &[Shell]) -> bool {
    shells.iter().all(|shell| {
        let area = area(shell);
        let thickness = 2.0 * volume(surface, shell) / area;
        facing(shell).length() < area * 1e-4 && thickness > 0.0 && thickness < SLAB * area.sqrt()
    })
}

/// A proxy pays if it is much of the mesh or has much larger triangles, and is not a few specks.
fn pays(surface: &Surface, triangles: usize, area: f64) -> bool {
    let size = Aabb::from_points(surface.positions.iter().copied()).half_extents().as_dvec3() * 2.0;
    let side = (size.x * size.y).max(size.y * size.z).max(size.z * size.x);
    let share = area / surface.faces.iter().map(|face| face.area).sum::<f64>();
    let cost = triangles as f64 / surface.faces.len() as f64;
    triangles > 0 && area >= side * LEAST_COVER && share >= (cost * 4.0).min(0.12)
}

fn pieces_of(surface: &Surface, shell: &Shell) -> Vec<Piece> {
    let corners = |faces: &[u32]| faces.iter().map(|&face| surface.face(face).corners).collect();
    match form_of(surface, shell) {
        Form::Rounded => Vec::new(),
        Form::Built => (shell.patches.iter())
            .map(|patch| Piece {
                triangles: corners(&shell.faces[patch.faces.clone()]),
                area: patch.area,
                axis: Some(patch.normal.abs().max_position()),
            })
            .collect(),
        Form::Sheet => {
            // Hills hide things and plains do not, so the highest ground comes first.
            let up = facing(shell);
            let mut triangles: Vec<[u32; 3]> = corners(&shell.faces);
            let height =
                |triangle: &[u32; 3]| triangle.iter().map(|&v| surface.point(v).dot(up)).sum::<f64>();
            triangles.sort_by(|a, b| height(b).total_cmp(&height(a)));
            vec![Piece { triangles, area: area(shell), axis: None }]
        }
    }
}

fn area(shell: &Shell) -> f64 {
    shell.patches.iter().map(|patch| patch.area).sum()
}

/// What a closed shell holds. It is negative if the shell faces inward.
fn volume(surface: &Surface, shell: &Shell) -> f64 {
    let origin = surface.point(surface.face(shell.faces[0]).corners[0]);
    let faces = shell.faces.iter().map(|&face| surface.face(face));
    faces.map(|face| face.area * face.normal.dot(surface.point(face.corners[0]) - origin) / 3.0).sum()
}

/// The sum of the shell's normals, weighted by area: zero if it is closed.
fn facing(shell: &Shell) -> DVec3 {
    shell.patches.iter().map(|patch| patch.normal * patch.area).sum()
}

fn form_of(surface: &Surface, shell: &Shell) -> Form {
    if shell.patches.len() <= 16 {
        return Form::Built;
    }
    let area = area(shell);
    let (mut edges, mut creases) = (0.0, 0.0);
    let mut spread = DMat3::ZERO;
    for face in shell.faces.iter().map(|&face| surface.face(face)) {
        let points = face.corners.map(|vertex| surface.point(vertex));
        let normal = face.normal;
        spread += DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z) * face.area;
        for (edge, neighbour) in face.neighbours.into_iter().enumerate() {
            let length = points[edge].distance(points[(edge + 1) % 3]);
            edges += length;
            if neighbour.is_some_and(|other| surface.face(other).normal.dot(face.normal) < CREASE) {
                creases += length;
            }
        }
    }
    let broadest = shell.patches.iter().map(|patch| patch.area).fold(0.0, f64::max);
    let facing = facing(shell).length() / area;
    // One for a ball, and zero for what curves one way only, such as a round tower.
    let roundness = (spread * (3.0 / area)).determinant();
    let smooth = creases < edges * 0.04;
    // A coarse rock has a few creases, but unlike a building has no patch much broader than the rest.
    let pebbled = creases < edges * 0.15 && broadest < area * 3.0 / shell.patches.len() as f64;
    if smooth && (facing > 0.75 || volume(surface, shell) < 0.0) {
        Form::Sheet
    } else if (smooth || pebbled) && broadest < area / 16.0 && roundness > 0.25 {
        Form::Rounded
    } else {
        Form::Built
    }
}

/// Drops small patches. Each axis is judged apart, so that a vast floor does not make trim of walls.
fn drop_trim(pieces: &mut Vec<Piece>) {
    let least = [0, 1, 2].map(|axis| {
        let mut areas: Vec<f64> =
            pieces.iter().filter(|piece| piece.axis == Some(axis)).map(|piece| piece.area).collect();
        areas.sort_unstable_by(f64::total_cmp);
        // The typical patch is the one that a quarter of all the area is smaller than.
        let mut below = areas.iter().sum::<f64>() / 4.0;
        let typical = areas.into_iter().find(|area| {
            below -= area;
            below <= 0.0
        });
        typical.unwrap_or(0.0) / TRIM
    });
    pieces.retain(|piece| piece.axis.is_none_or(|axis| piece.area >= least[axis]));
}
