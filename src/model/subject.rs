//! What a model is of: all of it but a backdrop, such as a sky or a ground that runs to the horizon, and but for
//! *outliers*, such as a marker that was left at the origin.

use glam::Vec3;

use super::{Model, Placement};
use crate::core::bounds::Aabb;

/// The most pieces that can be a backdrop, and how many times larger than all the rest each is.
const MOST_BACKDROPS: usize = 16;
const BACKDROP_SIZE: f32 = 3.0;
/// What is this many times wider than it is high is a bare ground, however finely it is divided.
const FLATNESS: f32 = 1000.0;
/// The share of the surface, on each side, that may be outliers.
const OUTLYING: f64 = 0.01;
/// The bulk is found from about this many pieces, and a mesh's own outliers among this many triangles.
const SAMPLES: usize = 2048;
const TRIANGLE_SAMPLES: usize = 1 << 16;

/// An instance, or a triangle.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub bounds: Aabb,
    /// Its triangles, lines or points.
    pub elements: usize,
}

fn radius(bounds: Aabb) -> f32 {
    bounds.half_extents().length()
}

/// The box that most of the pieces' surface lies in.
fn bulk(pieces: &[Piece]) -> Aabb {
    // The largest weigh the most, so all of those count.
    let (large, small) = pieces.split_at(pieces.len().min(SAMPLES));
    let step = small.len() / SAMPLES + 1;
    let sample = large.iter().map(|it| (it, 1)).chain(small.iter().step_by(step).map(|it| (it, step)));
    let weighed = |(piece, times): (&Piece, usize)| {
        (piece.bounds, f64::from(radius(piece.bounds)).powi(2) * times as f64)
    };
    let mut sample: Vec<_> = sample.map(weighed).collect();
    let spare = OUTLYING * sample.iter().map(|(_, weight)| weight).sum::<f64>();
    let mut least = |side: &dyn Fn(Aabb) -> f32| {
        sample.sort_by(|a, b| side(a.0).total_cmp(&side(b.0)));
        let mut passed = 0.0;
        let first = sample.iter().find(|(_, weight)| {
            passed += weight;
            passed >= spare
        });
        first.map_or(f32::INFINITY, |&(bounds, _)| side(bounds))
    };
    let min = [0, 1, 2].map(|axis| least(&|bounds| bounds.min[axis]));
    Aabb::new(min.into(), -Vec3::from([0, 1, 2].map(|axis| least(&|bounds| -bounds.max[axis]))))
}

/// The box round the pieces that lie within the bulk's own radius of it.
fn without_outliers(pieces: &[Piece], bulk: Aabb) -> Aabb {
    let near = bulk.grown(radius(bulk));
    pieces.iter().map(|piece| piece.bounds).filter(|it| it.intersects(near)).fold(Aabb::EMPTY, Aabb::union)
}

/// How many of some pieces are a backdrop, and the box round the subject. They come from the largest to the smallest.
pub(crate) fn find(pieces: &[Piece]) -> (usize, Aabb) {
    let all: usize = pieces.iter().map(|piece| piece.elements).sum();
    for count in (1..pieces.len().min(MOST_BACKDROPS + 1)).rev() {
        let ((backdrops, rest), last) = (pieces.split_at(count), pieces[count - 1].bounds);
        // The rest is no smaller than its largest piece.
        if radius(last) <= BACKDROP_SIZE * radius(rest[0].bounds) {
            continue;
        }
        let is_bare = |piece: &&Piece| piece.bounds.half_extents().y * FLATNESS < radius(piece.bounds);
        let in_backdrops: usize = backdrops.iter().filter(|it| !is_bare(it)).map(|it| it.elements).sum();
        let in_rest = all - backdrops.iter().map(|it| it.elements).sum::<usize>();
        let subject = without_outliers(rest, bulk(rest));
        let is_round_it = backdrops[0]
            .bounds
            .grown(radius(subject) + 0.1 * radius(backdrops[0].bounds))
            .intersects(subject);
        if in_rest > in_backdrops && is_round_it && radius(last) > BACKDROP_SIZE * radius(subject) {
            return (count, subject);
        }
    }
    (0, without_outliers(pieces, bulk(pieces)))
}

fn largest_first(pieces: impl Iterator<Item = Piece>) -> Vec<Piece> {
    let mut all: Vec<_> =
        pieces.filter(|piece| !piece.bounds.is_empty() && radius(piece.bounds).is_finite()).collect();
    all.sort_by_cached_key(|piece| std::cmp::Reverse(radius(piece.bounds).to_bits()));
    all
}

impl Model {
    /// A box round what a first view should show. It leaves out a sky or a ground that dwarfs the rest, and small things
    /// that lie far from it, whether they are instances or part of a mesh. With neither it is [`Self::bounds`].
    pub fn subject(&self) -> Aabb {
        let local: Vec<Aabb> = self.primitives.iter().map(|primitive| primitive.mesh.bounds()).collect();
        let piece = |placed: &Placement| {
            let (mesh, bounds) = (&self.primitives.get(placed.primitive)?.mesh, local[placed.primitive]);
            let elements = mesh.indices.len() / mesh.topology.corners();
            (!bounds.is_empty())
                .then(|| Piece { bounds: bounds.transformed(placed.transform).aabb(), elements })
        };
        let pieces = largest_first(self.placements.iter().filter_map(piece));
        let (whole, mut subject) =
            (pieces.iter().fold(Aabb::EMPTY, |all, it| all.union(it.bounds)), find(&pieces).1);

        if self.primitives.iter().all(|primitive| primitive.mesh.triangles() > 0) {
            let is_in_it =
                |placed: &Placement| piece(placed).is_some_and(|it| subject.union(it.bounds) == subject);
            let triangles = self.some_triangles(TRIANGLE_SAMPLES, is_in_it);
            let within = find(&largest_first(
                triangles.map(|it| Piece { bounds: Aabb::from_points(it), elements: 1 }),
            ))
            .1;
            // A sample falls short of the true box, so it decides only where it is clearly smaller.
            if !within.is_empty() && radius(within) * BACKDROP_SIZE < radius(subject) {
                subject = within;
            }
        }
        // Only these bounds follow poses.
        if subject == whole || subject.is_empty() || !radius(subject).is_normal() {
            self.bounds()
        } else {
            subject
        }
    }

    /// About `count` of the triangles of the chosen placements, evenly spread and in the world.
    pub(crate) fn some_triangles(
        &self,
        count: usize,
        is_chosen: impl Fn(&Placement) -> bool,
    ) -> impl Iterator<Item = [Vec3; 3]> {
        let chosen = self.placements.iter().filter(|placed| is_chosen(placed));
        let meshes: Vec<_> =
            chosen.filter_map(|it| Some((it, &self.primitives.get(it.primitive)?.mesh))).collect();
        // An odd step does not keep to one of each quad's two.
        let step = (meshes.iter().map(|(_, mesh)| mesh.triangles()).sum::<usize>() / count) | 1;
        let mut before = 0;
        meshes.into_iter().flat_map(move |(placed, mesh)| {
            let first = (step - before % step) % step;
            before += mesh.triangles();
            let own =
                (first..mesh.triangles()).step_by(step).filter_map(|nth| super::ray::corners(mesh, nth));
            own.map(|corners| corners.map(|corner| placed.transform.transform_point3a(corner).into()))
        })
    }
}
