//! The scene from above, in section at eye height as an architect would draw it: one plan for each storey of the tour.

use std::ops::Range;

use image::{Rgb, RgbImage};
use occlux::glam::{Vec2, Vec3, Vec3Swizzles, camera};
use occlux::headless::{Canvas, Picture};
use occlux::model::{Model, Pose};
use occlux::{Aabb, Camera, DepthOrder, Error, Mode, wgpu};

use super::findings::Findings;
use crate::cli::route::RouteKind;
use crate::commands::measure::{Bench, median};

pub const SIZE: [u32; 2] = [960, 640];
const MOST_PLANS: usize = 4;
/// A step this many times as long as those on both sides of it is a cut.
const CUT: f32 = 4.0;
const INK: Rgb<u8> = Rgb([34, 39, 48]);

pub struct Plan {
    pub image: RgbImage,
    /// The height of the section, unless it is above everything.
    pub height: Option<f32>,
    /// The runs of frames between cuts that are on this storey.
    pub legs: Vec<Range<usize>>,
    /// The middle of the picture, in X and Z.
    center: Vec2,
    /// The scene's units in a pixel.
    pub scale: f32,
}

impl Plan {
    /// In pixels, with +X to the right and +Z down.
    pub fn place(&self, point: Vec3) -> Vec2 {
        (point.xz() - self.center) / self.scale + size() / 2.0
    }

    /// Inks the lines where a level plane meets the model's triangles.
    fn ink_section(&mut self, model: &Model, height: f32) {
        let local: Vec<_> = model.primitives.iter().map(|primitive| primitive.mesh.bounds()).collect();
        let sheet = Aabb::from_center(
            self.center.extend(height).xzy(),
            (size() * self.scale / 2.0).extend(0.0).xzy(),
        );
        for placed in &model.placements {
            if !local[placed.primitive].transformed(placed.transform).aabb().intersects(sheet) {
                continue;
            }
            let mesh = &model.primitives[placed.primitive].mesh;
            for triangle in mesh.indices.as_chunks::<3>().0.iter().take(mesh.triangles()) {
                let [a, b, c] =
                    triangle.map(|index| placed.transform.transform_point3(mesh.positions[index as usize]));
                let crossing = |(p, q): (Vec3, Vec3)| {
                    ((p.y > height) != (q.y > height)).then(|| p.lerp(q, (height - p.y) / (q.y - p.y)))
                };
                let mut ends = [(a, b), (b, c), (c, a)].into_iter().filter_map(crossing);
                if let Some((from, to)) = ends.next().zip(ends.next()) {
                    self.ink(self.place(from), self.place(to));
                }
            }
        }
    }

    fn ink(&mut self, from: Vec2, to: Vec2) {
        let [a, b] = [Vec2::ZERO, size()].map(|edge| (edge - from) / (to - from));
        let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element().min(1.0));
        let steps = (((to - from).length() * (leaves - enters)) as u32).min(SIZE[0] + SIZE[1]) + 1;
        for step in (0..=steps).filter(|_| enters <= leaves) {
            let at = from.lerp(to, enters + (leaves - enters) * step as f32 / steps as f32);
            if let Some(pixel) = self.image.get_pixel_mut_checked(at.x as u32, at.y as u32) {
                *pixel = INK;
            }
        }
    }
}

fn size() -> Vec2 {
    Vec2::from(SIZE.map(|side| side as f32))
}

pub fn image_of(picture: &Picture) -> RgbImage {
    RgbImage::from_fn(picture.width, picture.height, |x, y| {
        let [r, g, b, _] = picture.color[(y * picture.width + x) as usize];
        Rgb([r, g, b])
    })
}

/// The runs of frames between cuts.
pub fn legs(poses: &[Pose]) -> Vec<Range<usize>> {
    let steps: Vec<_> = poses.windows(2).map(|two| two[0].eye.distance(two[1].eye)).collect();
    let typical = typical_step(poses);
    let is_cut = |&frame: &usize| {
        let beside = [frame.wrapping_sub(2), frame].map(|index| steps.get(index).copied().unwrap_or(0.0));
        steps[frame - 1] > CUT * beside[0].min(beside[1]).max(typical)
    };
    let starts: Vec<_> =
        [0].into_iter().chain((1..poses.len()).filter(is_cut)).chain([poses.len()]).collect();
    starts.windows(2).map(|two| two[0]..two[1]).collect()
}

fn typical_step(poses: &[Pose]) -> f32 {
    let steps = poses.windows(2).map(|two| f64::from(two[0].eye.distance(two[1].eye)));
    median(&steps.collect::<Vec<_>>()) as f32
}

/// Sorts the legs into storeys, parting them at the widest gaps in height. Each storey comes with its height.
fn storeys(poses: &[Pose], width: f32) -> Vec<(f32, Vec<Range<usize>>)> {
    let height = |leg: &Range<usize>| poses[leg.start + leg.len() / 2].eye.y;
    let mut legs = legs(poses);
    legs.sort_by(|a, b| height(a).total_cmp(&height(b)));
    let mut gaps: Vec<_> = legs.windows(2).map(|two| height(&two[1]) - height(&two[0])).collect();
    gaps.sort_by(|a, b| b.total_cmp(a));
    let least =
        (width * 0.05).min(typical_step(poses) * 3.0).max(gaps.get(MOST_PLANS - 1).copied().unwrap_or(0.0));
    let storeys = legs.chunk_by(|a, b| height(b) - height(a) <= least);
    storeys.map(|legs| (height(&legs[legs.len() / 2]), legs.to_vec())).collect()
}

pub async fn draw(bench: &mut Bench<'_>, findings: &Findings<'_>) -> Result<Vec<Plan>, Error> {
    let (source, poses) = (findings.source, &findings.route.poses);
    let half_of = |bounds: Aabb| (bounds.half_extents().xz() / size()).max_element() * size().y;
    // All of the scene, unless the tour would be lost in it.
    let eyes = Aabb::from_points(poses.iter().map(|pose| pose.eye));
    let (whole, around) = (eyes.union(source.bounds), half_of(eyes).max(half_of(source.bounds) / 50.0) * 1.3);
    let (center, half) = match half_of(whole) * 1.06 {
        half if half <= around * 3.0 => (whole.center(), half),
        _ => (eyes.center(), around),
    };
    let half = Some(half).filter(|half| half.is_normal()).unwrap_or(source.radius());

    let canvas = Canvas::new(bench.gpu, SIZE[0], SIZE[1])?;
    let (mut view, mut plans) = (bench.view(Mode::Hybrid.into()), Vec::new());
    let lighting = bench.setup.renderer.lighting_mut();
    (lighting.draw_sky, lighting.haze, lighting.shadow_distance, lighting.lamp_shadows) =
        (false, 0.0, None, false);
    for (height, legs) in storeys(poses, half * 2.0) {
        let is_inside =
            findings.route.kind != RouteKind::Orbit && (whole.min.y..source.bounds.max.y).contains(&height);
        let height = is_inside.then_some(height);
        let top = height.unwrap_or(whole.max.y + half);
        let wide = half * size().x / size().y;
        let above = Camera::new(
            camera::rh::view::look_to_mat4(center.with_y(top), Vec3::NEG_Y, Vec3::NEG_Z),
            camera::rh::proj::directx::orthographic(-wide, wide, -half, half, top - whole.min.y + half, 0.0),
            DepthOrder::Reversed,
        )?;
        let (mut encoder, target) =
            (bench.gpu.encoder(), canvas.target().with_clear(Some(wgpu::Color::WHITE)));
        view.declare_cut();
        bench.setup.renderer.render(&mut encoder, &mut view, &above, &target)?;
        let mut image = image_of(&canvas.picture(encoder).await?);
        // Pale, so that the walls and the tour stand out.
        image.iter_mut().for_each(|channel| *channel = 128 + *channel / 2);
        let mut plan = Plan { image, height, legs, center: center.xz(), scale: half * 2.0 / size().y };
        height.into_iter().for_each(|height| plan.ink_section(&source.model, height));
        plans.push(plan);
    }
    Ok(plans)
}
