//! A mesh welded by position, with its neighbours, flat patches and connected shells.

use std::collections::HashMap;
use std::ops::Range;

use foldhash::fast::RandomState;
use glam::{DVec3, Vec3};

/// The cosine of the angle, about one degree, within which triangles make one flat patch.
const FLAT: f64 = 0.9998;

/// A triangle with area.
pub(super) struct Face {
    pub corners: [u32; 3],
    pub normal: DVec3,
    pub area: f64,
    /// The face across the edge that starts at each corner.
    pub neighbours: [Option<u32>; 3],
}

/// Edge-connected faces that lie in one plane, or nearly.
pub(super) struct Patch {
    /// Where its faces are in [`Shell::faces`]. Each one after the first touches an earlier one.
    pub faces: Range<usize>,
    pub normal: DVec3,
    pub area: f64,
}

/// Edge-connected faces, patch by patch.
#[derive(Default)]
pub(super) struct Shell {
    pub faces: Vec<u32>,
    pub patches: Vec<Patch>,
}

pub(super) struct Surface {
    /// Only those in use, each once.
    pub positions: Vec<Vec3>,
    pub faces: Vec<Face>,
}

impl Surface {
    /// `None` if an index or a position that it names is unusable.
    pub fn new(source: &[Vec3], indices: &[u32]) -> Option<Self> {
        let (triangles, []) = indices.as_chunks::<3>() else { return None };
        u32::try_from(indices.len()).ok()?;
        let mut positions = Vec::new();
        let mut welded = HashMap::with_capacity_and_hasher(triangles.len(), RandomState::default());
        let mut faces = Vec::with_capacity(triangles.len());
        for triangle in triangles {
            let corner = |k: usize| source.get(triangle[k] as usize).copied().filter(|at| at.is_finite());
            let points = [corner(0)?, corner(1)?, corner(2)?];
            let [a, b, c] = points.map(Vec3::as_dvec3);
            let cross = (b - a).cross(c - a);
            let length = cross.length();
            if !length.is_normal() {
                continue;
            }
            // Adding zero turns -0 into 0, which a mirrored half of a model often has on its seam.
            let corners = points.map(|point| {
                *welded.entry((point + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                    positions.push(point);
                    positions.len() as u32 - 1
                })
            });
            faces.push(Face { corners, normal: cross / length, area: length / 2.0, neighbours: [None; 3] });
        }
        link(&mut faces);
        Some(Self { positions, faces })
    }

    pub fn point(&self, vertex: u32) -> DVec3 {
        self.positions[vertex as usize].as_dvec3()
    }

    pub fn face(&self, face: u32) -> &Face {
        &self.faces[face as usize]
    }

    /// Every face, in one patch of one shell.
    pub fn shells(&self) -> Vec<Shell> {
        let mut taken = vec![false; self.faces.len()];
        let mut shells = Vec::new();
        let mut seeds = Vec::new();
        for first in 0..self.faces.len() as u32 {
            let mut shell = Shell::default();
            seeds.push(first);
            while let Some(seed) = seeds.pop() {
                if !taken[seed as usize] {
                    self.grow_patch(seed, &mut shell, &mut taken, &mut seeds);
                }
            }
            if !shell.faces.is_empty() {
                shells.push(shell);
            }
        }
        shells
    }

    /// Adds the patch round `seed` to `shell`, and the faces that border it to `seeds`.
    fn grow_patch(&self, seed: u32, shell: &mut Shell, taken: &mut [bool], seeds: &mut Vec<u32>) {
        let normal = self.face(seed).normal;
        let start = shell.faces.len();
        let (mut next, mut area) = (start, 0.0);
        taken[seed as usize] = true;
        shell.faces.push(seed);
        while let Some(&face) = shell.faces.get(next) {
            next += 1;
            area += self.face(face).area;
            for neighbour in self.face(face).neighbours.into_iter().flatten() {
                if taken[neighbour as usize] {
                    continue;
                }
                if self.face(neighbour).normal.dot(normal) > FLAT {
                    taken[neighbour as usize] = true;
                    shell.faces.push(neighbour);
                } else {
                    seeds.push(neighbour);
                }
            }
        }
        shell.patches.push(Patch { faces: start..next, normal, area });
    }
}

/// Pairs each edge with one that runs the other way between the same vertices.
fn link(faces: &mut [Face]) {
    let mut waiting = HashMap::with_capacity_and_hasher(faces.len(), RandomState::default());
    for face in 0..faces.len() {
        for edge in 0..3 {
            let [from, to] = [edge, (edge + 1) % 3].map(|corner| faces[face].corners[corner]);
            if let Some((other, its_edge)) = waiting.remove(&[to, from]) {
                faces[face].neighbours[edge] = Some(other);
                faces[other as usize].neighbours[usize::from(its_edge)] = Some(face as u32);
            } else {
                waiting.insert([from, to], (face as u32, edge as u8));
            }
        }
    }
}
