//! The space that one convex occluder hides from every point of a box, after Coorg and Teller,
//! "Real-Time Occlusion Culling for Models with Large Occluders" (1997).

use glam::{Vec3, Vec3A, Vec4};

use super::occluder::{Convex, MOST_CORNERS, Occluder, edges};
use crate::core::bounds::Aabb;
use crate::core::rooms::block::Block;

/// A box needs three faces and six edges at most, and a polygon one face and its edges.
const VECTORS: usize = (MOST_CORNERS + 1).div_ceil(4);

/// A box measured from the middle of the source.
#[derive(Debug, Clone, Copy)]
pub(super) struct Target {
    pub center: Vec3A,
    pub half: Vec3A,
}

/// How much of a target is in an umbra.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cover {
    None,
    Part,
    All,
}

/// Planes that face in, measured from the middle of the source, four to a vector.
#[derive(Debug, Clone)]
pub(super) struct Umbra {
    /// The X, Y and Z of the normals, and the offsets.
    planes: [[Vec4; 4]; VECTORS],
    len: usize,
}

impl Umbra {
    /// `None` unless the whole source is before a face that blocks sight.
    pub fn new(occluder: &Occluder, source: Aabb) -> Option<Self> {
        let (block, source) = (&occluder.block, Block::from(source));
        let unflat = if matches!(occluder.convex, Convex::Box { .. }) { 0.0 } else { block.half.z };
        // Growing the source and shrinking the umbra by this much is like shrinking the occluder.
        let slack = block.rounding() + source.rounding() + 2.0 * unflat;
        let everywhere = [Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, Vec4::INFINITY];
        let umbra = Self { planes: [everywhere; VECTORS], len: 0 };
        let mut builder = Builder { umbra, half: source.half + slack, slack };
        let center = block.center - source.center;
        match &occluder.convex {
            Convex::Box { shell } if shell.is_some_and(|shell| shell.touches(&source)) => return None,
            Convex::Box { .. } => {
                let axes = [0, 1, 2].map(|k| block.axes.col(k) * -block.axes.col(k).dot(center).signum());
                let faces = [0, 1, 2].map(|k| center + axes[k] * block.half[k]);
                let used = [0, 1, 2].map(|k| builder.face(axes[k], faces[k]));
                for k in (0..3).filter(|&k| used[k]) {
                    for other in [(k + 1) % 3, (k + 2) % 3] {
                        let out = axes[other] * block.half[other];
                        builder.edge(axes[k], faces[k] - out, axes[other]);
                        // The edge between two faces in use is within the outline.
                        if !used[other] {
                            builder.edge(axes[k], faces[k] + out, -axes[other]);
                        }
                    }
                }
            }
            Convex::Polygon { corners, double_sided } => {
                let front = block.axes.z_axis;
                let normal = if *double_sided && front.dot(center) > 0.0 { -front } else { front };
                if builder.face(normal, center) {
                    for (a, b) in edges(corners) {
                        builder.edge(normal, a - source.center, front.cross(b - a).try_normalize()?);
                    }
                }
            }
        }
        let sound = builder.umbra.planes.iter().all(|vectors| vectors.iter().all(|vector| !vector.is_nan()));
        (builder.umbra.len > 0 && sound).then_some(builder.umbra)
    }

    /// Tests the target. Where just one plane crosses it, it shrinks to the box round the part that may
    /// show, so that another occluder can finish the proof.
    #[inline]
    pub fn cover(&self, target: &mut Target) -> Cover {
        let [cx, cy, cz] = target.center.to_array().map(Vec4::splat);
        let [hx, hy, hz] = target.half.to_array().map(Vec4::splat);
        let (mut inside, mut outside) = (0, 0);
        for (index, &[x, y, z, offset]) in self.planes.iter().enumerate() {
            let (height, reach) =
                (x * cx + y * cy + z * cz + offset, x.abs() * hx + y.abs() * hy + z.abs() * hz);
            inside |= height.cmpge(reach).bitmask() << (4 * index);
            outside |= height.cmplt(-reach).bitmask();
        }
        let crossing = inside ^ ((1 << (4 * VECTORS)) - 1);
        if outside != 0 {
            return Cover::None;
        }
        if crossing == 0 {
            return Cover::All;
        }
        if crossing.is_power_of_two() {
            self.trim(crossing.trailing_zeros() as usize, target);
        }
        Cover::Part
    }

    fn trim(&self, plane: usize, target: &mut Target) {
        let [x, y, z, offset] = self.planes[plane / 4].map(|vector| vector[plane % 4]);
        let normal = Vec3A::new(x, y, z);
        let protrudes = normal.abs().dot(target.half) - normal.dot(target.center) - offset;
        let rounding = (target.center.abs() + target.half) * (4.0 * f32::EPSILON);
        let half = protrudes.max(0.0) / (2.0 * normal.abs()) + rounding;
        let half = Vec3A::select(half.cmplt(target.half), half, target.half);
        *target = Target { center: target.center - normal.signum() * (target.half - half), half };
    }
}

struct Builder {
    umbra: Umbra,
    /// The source's half extents.
    half: Vec3,
    slack: f32,
}

impl Builder {
    /// Adds the plane of a face, if the whole source is before it.
    fn face(&mut self, normal: Vec3, point: Vec3) -> bool {
        let before = -normal.dot(point) - normal.abs().dot(self.half) > self.slack;
        if before {
            self.push(-normal, point);
        }
        before
    }

    /// Adds the plane through an edge of a face and through the corner of the source that sees
    /// farthest round it. `inward` lies in the face, square to the edge.
    fn edge(&mut self, normal: Vec3, point: Vec3, inward: Vec3) {
        let (x, y) =
            (Vec4::new(-1.0, 1.0, -1.0, 1.0) * self.half.x, Vec4::new(-1.0, -1.0, 1.0, 1.0) * self.half.y);
        let along = |way: Vec3, z: f32| x * way.x + y * way.y + (z * way.z - way.dot(point));
        let slopes = |z: f32| -along(inward, z) / along(normal, z);
        let slope = slopes(-self.half.z).max(slopes(self.half.z)).max_element();
        self.push((inward + normal * slope).normalize(), point);
    }

    fn push(&mut self, normal: Vec3, point: Vec3) {
        let plane = normal.extend(-normal.dot(point) - self.slack);
        let len = self.umbra.len;
        (0..4).for_each(|k| self.umbra.planes[len / 4][k][len % 4] = plane[k]);
        self.umbra.len += 1;
    }
}
