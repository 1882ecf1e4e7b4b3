//! Tells the rasteriser's faults from the culler's.
//!
//! A *stray* is a differing sample where the reference's depth is nearer than any primitive that covers it, of the
//! instance that it names, can be within that pixel. Only vertices are read, never bounds or proxies,
//! and every doubt is settled toward the pixel being wrong.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, DMat4, DVec2, DVec3, DVec4, Vec4Swizzles};

use super::picture::{Difference, Mismatch, Picture};
use crate::core::camera::{Camera, DepthOrder};
use crate::core::topology::Topology;
use crate::render::meshes::mesh::Mesh;

/// A bound on the relative rounding of the few single-precision steps from a vertex to its depth.
const ROUNDING: f64 = 16.0 * f32::EPSILON as f64;
/// The steps in a pixel to which rasterisers snap a corner: SwiftShader's, and everyone else's.
const SNAPPING_GRIDS: [f64; 2] = [16.0, 256.0];
/// How many pixels from a triangle a sample can be and still be covered: two steps of the coarser grid.
const SNAPPING_REACH: f64 = 2.0 / SNAPPING_GRIDS[0];
/// Where WebGPU puts a pixel's four samples, across and down.
const FOUR_SAMPLES: [[f64; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];

impl Difference {
    /// Moves the pixels that are the rasteriser's fault from `wrong` and `ties` to `strays`, in what [`Picture::compare`]
    /// found for this picture and its reference.
    ///
    /// Both pictures fill the camera's viewport, and have ids and a depth buffer of this format.
    /// `geometry` gives, for an instance's index, each mesh that it may have been drawn with, posed, and its
    /// transform. An instance that has none makes no stray.
    #[must_use]
    pub fn excuse_strays<M: Borrow<Mesh>, I: IntoIterator<Item = (M, Affine3A)>>(
        self,
        [picture, reference]: [&Picture; 2],
        camera: &Camera,
        depth_format: wgpu::TextureFormat,
        geometry: impl Fn(u32) -> I,
    ) -> Self {
        if self.wrong + self.ties == 0
            || (picture.width, picture.samples.len()) != (reference.width, reference.samples.len())
        {
            return self;
        }
        let each = picture.samples.len() / picture.color.len();
        // A stray that only a prepass drew leaves its depth and no id, so that it looks like a tie.
        let differing = |pixel: usize| {
            (pixel * each..(pixel + 1) * each).filter(|&at| picture.samples[at] != reference.samples[at])
        };

        let mut suspects = BTreeMap::<u32, BTreeSet<usize>>::new();
        for sample in picture.mismatches(reference).flat_map(|(pixel, _)| differing(pixel)) {
            if let Some(instance) = reference.samples[sample].instance() {
                suspects.entry(instance).or_default().insert(sample);
            }
        }
        let judge = Judge { reference, camera, each, step: depth_step(depth_format) };
        let mut strays = BTreeSet::new();
        for (instance, mut samples) in suspects {
            let meshes: Vec<_> = geometry(instance).into_iter().collect();
            if !meshes.is_empty() {
                meshes
                    .into_iter()
                    .for_each(|(mesh, transform)| judge.explain(mesh.borrow(), transform, &mut samples));
                strays.append(&mut samples);
            }
        }
        let is_stray =
            |pixel| differing(pixel).count() > 0 && differing(pixel).all(|at| strays.contains(&at));
        let [wrong, ties] = [Mismatch::Wrong, Mismatch::Tie].map(|kind| {
            picture.mismatches(reference).filter(|&(pixel, how)| how == kind && is_stray(pixel)).count()
                as u64
        });
        Difference {
            wrong: self.wrong.saturating_sub(wrong),
            ties: self.ties.saturating_sub(ties),
            strays: wrong + ties,
        }
    }

    /// As [`Self::excuse_strays`], for blended surfaces, whose strays leave no depth to be judged by. `blended` is
    /// each such mesh, posed, and its transform.
    ///
    /// A pixel that differs in colour alone is excused if one of their triangles touches it and is wholly hidden there, but
    /// is so steep that its plane passes in front of the depth within that pixel. So is one that a hidden line of theirs touches,
    /// if that is too short for a rasteriser to tell its ends apart.
    #[must_use]
    pub fn excuse_blended_strays<M: Borrow<Mesh>>(
        self,
        [picture, reference]: [&Picture; 2],
        camera: &Camera,
        depth_format: wgpu::TextureFormat,
        blended: impl IntoIterator<Item = (M, Affine3A)>,
    ) -> Self {
        if self.wrong == 0
            || (picture.width, picture.samples.len()) != (reference.width, reference.samples.len())
        {
            return self;
        }
        let each = picture.samples.len() / picture.color.len();
        let pixels = picture.mismatches(reference).map(|(pixel, _)| pixel * each..(pixel + 1) * each);
        let suspects = pixels.filter(|at| picture.samples[at.clone()] == reference.samples[at.clone()]);
        let (suspects, mut strays) = (suspects.flatten().collect(), BTreeSet::new());
        let judge = Judge { reference, camera, each, step: depth_step(depth_format) };
        for (mesh, transform) in blended {
            judge.visit(mesh.borrow(), transform, &suspects, |primitive, sample| {
                let can_stray = match mesh.borrow().topology {
                    Topology::Triangles => judge.triangle_can_stray(primitive, sample),
                    Topology::Lines => judge.line_can_stray(primitive, sample),
                    Topology::Points => false,
                };
                if can_stray {
                    strays.insert(sample / each);
                }
            });
        }
        let strays = strays.len() as u64;
        Difference { wrong: self.wrong.saturating_sub(strays), strays: self.strays + strays, ..self }
    }
}

fn depth_step(format: wgpu::TextureFormat) -> f64 {
    match format {
        wgpu::TextureFormat::Depth32Float | wgpu::TextureFormat::Depth32FloatStencil8 => 0.0,
        wgpu::TextureFormat::Depth16Unorm => 1.0 / 65_535.0,
        _ => 1.0 / 16_777_215.0,
    }
}

struct Judge<'a> {
    reference: &'a Picture,
    camera: &'a Camera,
    /// Samples in a pixel.
    each: usize,
    step: f64,
}

/// A triangle in clip space. A line or a point has its last corner again.
#[derive(Clone, Copy)]
struct Primitive {
    corners: [DVec4; 3],
    /// How far rounding may have moved a corner.
    error: DVec4,
    /// How many pixels it may be drawn from where it is. Only lines and points have a width.
    margin: f64,
}

impl Judge<'_> {
    /// Removes the samples that some primitive of the mesh can cover, and whose depth it can have within their pixel.
    fn explain(&self, mesh: &Mesh, transform: Affine3A, samples: &mut BTreeSet<usize>) {
        let mut explained = BTreeSet::new();
        self.visit(mesh, transform, samples, |primitive, sample| {
            if !explained.contains(&sample)
                && self.can_cover(primitive, sample)
                && self.can_reach(primitive, sample)
            {
                explained.insert(sample);
            }
        });
        samples.retain(|sample| !explained.contains(sample));
    }

    /// Calls `each` with every primitive of the mesh, and every one of the samples that is near it on screen.
    fn visit(
        &self,
        mesh: &Mesh,
        transform: Affine3A,
        samples: &BTreeSet<usize>,
        mut each: impl FnMut(Primitive, usize),
    ) {
        if samples.is_empty() {
            return;
        }
        let (clip_from_eye, eye) = (self.camera.clip_from_eye().as_dmat4(), self.camera.eye().as_dvec3());
        let magnitudes = DMat4::from_cols_array(&clip_from_eye.to_cols_array().map(f64::abs));
        let world_from_mesh = transform.as_daffine3();
        // A line may be drawn nearer than it is.
        let toward_eye =
            if self.camera.depth_order() == DepthOrder::Reversed { DVec4::Z } else { DVec4::NEG_Z };
        let lift = self.camera.line_lift([self.reference.width, self.reference.height]);
        let lift = toward_eye * if mesh.topology == Topology::Lines { lift.into() } else { 0.0 };
        let project = |index: u32| {
            let local = mesh.positions.get(index as usize).map_or(DVec3::NAN, |position| position.as_dvec3());
            let size =
                world_from_mesh.matrix3.abs() * local.abs() + world_from_mesh.translation.abs() + eye.abs();
            let clip = clip_from_eye * (world_from_mesh.transform_point3(local) - eye).extend(1.0);
            (clip + lift, magnitudes * size.extend(1.0) * ROUNDING)
        };
        let (width, count) = (self.reference.width as usize, mesh.topology.corners());
        for indices in mesh.indices.chunks_exact(count) {
            let projected = [0, 1, 2].map(|corner| project(indices[corner.min(count - 1)]));
            let primitive = Primitive {
                corners: projected.map(|(clip, _)| clip),
                error: projected.iter().fold(DVec4::ZERO, |most, &(_, error)| most.max(error)),
                margin: if count == 3 { 0.0 } else { 1.0 },
            };
            let [low, high] = pixels_reached(primitive, self.size());
            for row in low.y as usize..high.y as usize {
                let [from, to] = [low.x, high.x].map(|column| (row * width + column as usize) * self.each);
                samples.range(from..to).for_each(|&sample| each(primitive, sample));
            }
        }
    }

    fn size(&self) -> DVec2 {
        DVec2::new(self.reference.width.into(), self.reference.height.into())
    }

    /// The corners of a square in a sample's pixel, from -1 to 1 across and down. `middle` and `half` are in pixels.
    fn square_in(&self, sample: usize, middle: DVec2, half: f64) -> [DVec2; 2] {
        let (pixel, width) = (sample / self.each, self.reference.width as usize);
        let middle = DVec2::new((pixel % width) as f64, (pixel / width) as f64) + middle;
        [middle - half, middle + half].map(|at| at / self.size() * 2.0 - 1.0)
    }

    /// The corners of a sample's pixel, grown by `margin`.
    fn pixel_of(&self, sample: usize, margin: f64) -> [DVec2; 2] {
        self.square_in(sample, DVec2::splat(0.5), 0.5 + margin)
    }

    /// The four planes round a sample's pixel, and the one before which a point is as near as the sample.
    fn planes(&self, sample: usize, margin: f64) -> [DVec4; 5] {
        let depth = f64::from(self.reference.samples[sample].depth);
        let (nearer, slack) = (
            if self.camera.depth_order() == DepthOrder::Reversed { 1.0 } else { -1.0 },
            2.0 * self.step + ROUNDING * depth,
        );
        let [left, right, top, bottom] = planes_round(self.pixel_of(sample, margin));
        [left, right, top, bottom, DVec4::new(0.0, 0.0, nearer, slack - nearer * depth)]
    }

    fn can_cover(&self, primitive: Primitive, sample: usize) -> bool {
        let place = if self.each == 4 { FOUR_SAMPLES[sample % 4] } else { [0.5; 2] };
        // Rasterisers differ in where a line or a point lies.
        primitive.margin > 0.0
            || primitive.is_within(&planes_round(self.square_in(sample, place.into(), SNAPPING_REACH)))
    }

    /// Whether the primitive can be as near as the sample within its pixel.
    fn can_reach(&self, primitive: Primitive, sample: usize) -> bool {
        primitive.is_within(&self.planes(sample, primitive.margin))
    }

    /// Whether a line is hidden where it touches the sample's pixel, and has ends that can snap to one point.
    fn line_can_stray(&self, line: Primitive, sample: usize) -> bool {
        let [from, to, _] = line.corners.map(|corner| corner.xy() / corner.w * self.size() / 2.0);
        let planes = self.planes(sample, line.margin);
        (to - from).abs().max_element() < 1.0 / SNAPPING_GRIDS[0]
            && line.is_within(&planes[..4])
            && !line.is_within(&planes)
    }

    /// Whether a triangle is hidden within the sample's pixel, though its plane is not.
    fn triangle_can_stray(&self, triangle: Primitive, sample: usize) -> bool {
        let (planes, [low, high]) = (self.planes(sample, 0.0), self.pixel_of(sample, 0.0));
        // Snapping its corners to the rasteriser's grid can tilt a sliver far more.
        let is_plane_nearer = |steps_per_pixel: f64| {
            let steps = self.size() / 2.0 * steps_per_pixel;
            let [a, b, c] = triangle.corners.map(|corner| {
                (((corner.xy() / corner.w + 1.0) * steps).round() / steps - 1.0).extend(corner.z / corner.w)
            });
            let normal = (b - a).cross(c - a);
            [low, high, low.with_x(high.x), high.with_x(low.x)].into_iter().any(|at| {
                let at = at * DVec2::new(1.0, -1.0);
                let depth = a.z - normal.truncate().dot(at - a.truncate()) / normal.z;
                planes[4].dot(at.extend(depth).extend(1.0)) > 0.0
            })
        };
        triangle.is_within(&planes[..4])
            && !triangle.is_within(&planes)
            && SNAPPING_GRIDS.into_iter().any(is_plane_nearer)
    }
}

impl Primitive {
    /// Whether any of it may be inside all these planes.
    fn is_within(self, planes: &[DVec4]) -> bool {
        let clip = |polygon: Vec<DVec4>, plane: &DVec4| {
            clipped(&polygon, |at| plane.dot(at) + plane.abs().dot(self.error))
        };
        !self.corners.iter().all(|corner| corner.is_finite())
            || !planes.iter().fold(self.corners.into(), clip).is_empty()
    }
}

/// The planes in clip space round a rectangle, whose corners are from -1 to 1 across and down.
fn planes_round([low, high]: [DVec2; 2]) -> [DVec4; 4] {
    [
        DVec4::new(1.0, 0.0, 0.0, -low.x),
        DVec4::new(-1.0, 0.0, 0.0, high.x),
        DVec4::new(0.0, -1.0, 0.0, -low.y),
        DVec4::new(0.0, 1.0, 0.0, high.y),
    ]
}

/// The corners of a rectangle of whole pixels that holds the primitive.
fn pixels_reached(Primitive { corners, error, margin }: Primitive, size: DVec2) -> [DVec2; 2] {
    if !corners.iter().all(|corner| corner.is_finite() && corner.w > 2.0 * error.w) {
        return [DVec2::ZERO, size];
    }
    let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    for corner in corners {
        let at = corner.xy() / corner.w * DVec2::new(1.0, -1.0);
        let doubt = 2.0 * (error.xy() + at.abs() * error.w) / corner.w;
        (low, high) = (low.min(at - doubt), high.max(at + doubt));
    }
    let [low, high] = [low, high].map(|at| (at + 1.0) / 2.0 * size);
    [low.floor() - margin, high.floor() + 1.0 + margin].map(|at| at.clamp(DVec2::ZERO, size))
}

/// The part of a convex polygon where `height` is not negative, after Sutherland and Hodgman.
fn clipped(polygon: &[DVec4], height: impl Fn(DVec4) -> f64) -> Vec<DVec4> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [a, b] = [from, to].map(&height);
        kept.extend((a >= 0.0).then_some(from));
        kept.extend(((a >= 0.0) != (b >= 0.0)).then(|| from.lerp(to, a / (a - b))));
    }
    kept
}
