//! Chooses the part of the world that the shadow map covers. No length here is in any unit but the scene's own.

use glam::{DMat3, DVec3, DVec4, Mat4, Vec3, Vec4Swizzles};

use crate::core::bounds::Aabb;
use crate::core::camera::{Camera, DepthOrder};
use crate::core::error::Error;
use crate::cull::Culler;

/// Texels along a side of the map.
pub(super) const SIZE: u32 = 2048;
/// How far toward the sun casters may be, in shadow distances.
const REACH: f32 = 16.0;
/// The map moves in steps of this share of its radius. That is a whole number of texels, so edges do not crawl,
/// and it is coarse, so a still scene seldom needs its shadows drawn again.
const STEP: f32 = 1.0 / 8.0;
/// A fitted map is this much wider than what it must hold, for those steps and for the fade at its edge.
const MARGIN: f64 = 1.2;
/// A scene that keeps changing is measured again at this many instances for each frame.
const MEASURED_EACH_FRAME: u32 = 2048;

/// A box round the scene. It only places the map, so in a large scene it may lag behind the edits.
#[derive(Default)]
pub(super) struct Extent {
    /// Its corners, from where the origin began.
    corners: Option<[DVec3; 2]>,
    /// How many instances it held.
    count: u32,
    /// The last revision that was seen, and how many have been seen since it was measured.
    revision: u64,
    lag: u32,
}

impl Extent {
    /// The box from the camera's eye, unless the camera stands in it or it is not known.
    pub(super) fn seen_from(&mut self, camera: &Camera, culler: &Culler) -> Option<[DVec3; 2]> {
        let eye = camera.eye().as_dvec3() + culler.origin();
        let is_outside = |&[min, max]: &[DVec3; 2]| camera.is_orthographic() || eye.clamp(min, max) != eye;
        let is_edited = std::mem::replace(&mut self.revision, culler.revision()) != culler.revision();
        self.lag = self.lag.saturating_add(is_edited.into());
        // A camera within a large scene, as a player's is, never pays for measuring it again.
        let matters = self.count < MEASURED_EACH_FRAME || self.corners.as_ref().is_none_or(is_outside);
        if matters && self.lag > self.count / MEASURED_EACH_FRAME {
            let boxes = culler.instances().filter_map(|id| culler.bounds(id).ok());
            let (all, count) =
                boxes.fold((Aabb::EMPTY, 0), |(all, count), one| (all.union(one.aabb()), count + 1));
            self.corners = (!all.is_empty())
                .then(|| [all.min, all.max].map(|corner| corner.as_dvec3() + culler.origin()));
            (self.count, self.lag) = (count, 0);
        }
        self.corners.filter(is_outside).map(|corners| corners.map(|corner| corner - eye))
    }
}

/// The sun's camera, and the size of a texel in the world. `scene` is from [`Extent::seen_from`].
pub(super) fn sun_camera(
    camera: &Camera,
    toward_sun: Vec3,
    distance: f32,
    scene: Option<[DVec3; 2]>,
) -> Result<(Camera, f32), Error> {
    if !(distance.is_finite() && distance > 0.0) {
        return Err(Error::Invalid(format!("the shadow distance is {distance}, and must be above 0")));
    }
    let turn =
        glam::camera::rh::view::look_to_mat4(Vec3::ZERO, -toward_sun, toward_sun.any_orthonormal_vector());
    // Within the scene the map keeps one size however the camera turns.
    let ahead = (turn.transform_vector3(camera.sight() * distance * 0.6), distance, distance);
    let (from_eye, radius, depth) =
        scene.and_then(|scene| fitted(camera, turn, distance.into(), scene)).unwrap_or(ahead);
    let middle =
        ((turn.transform_point3(camera.eye()) + from_eye) / (radius * STEP)).round() * (radius * STEP);
    let lens = glam::camera::rh::proj::directx::orthographic(
        -radius,
        radius,
        -radius,
        radius,
        4.0 * depth,
        -REACH * depth,
    );
    Ok((
        Camera::new(Mat4::from_translation(-middle) * turn, lens, DepthOrder::Reversed)?,
        2.0 * radius / SIZE as f32,
    ))
}

/// The middle, radius and depth, along the sun's axes, of the part of the scene that a camera outside it needs.
fn fitted(camera: &Camera, turn: Mat4, distance: f64, [min, max]: [DVec3; 2]) -> Option<(Vec3, f32, f32)> {
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| camera.clip_from_eye().row(row).as_dvec4());
    let mut planes = [DVec4::W; 13];
    planes[..6].copy_from_slice(&[w + x, w - x, w + y, w - y, z, w - z]);
    for (axis, along) in DVec3::AXES.into_iter().enumerate() {
        planes[6 + 2 * axis..][..2].copy_from_slice(&[along.extend(-min[axis]), (-along).extend(max[axis])]);
    }
    if !camera.is_orthographic() {
        let sight = camera.sight().as_dvec3();
        let start = corners(planes)
            .map(|corner| corner.dot(sight))
            .reduce(f64::min)
            .filter(|&start| start > distance / 4.0)?;
        // From further off, a pixel covers more, so the map can too.
        planes[12] = (-sight).extend(start + distance.max(2.0 * start));
    }
    let turned = |corner| turn.as_dmat4().transform_vector3(corner);
    let (low, high) = corners(planes)
        .map(|corner| (turned(corner), turned(corner)))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    let half = (high - low) / 2.0;
    // Sizes come in steps too.
    let stepped = |length: f64| (((length / distance).log2() * 2.0).ceil() / 2.0).exp2() * distance;
    let radius = stepped((half.truncate().max_element() * MARGIN).max(distance / 64.0));
    Some((low.midpoint(high).as_vec3(), radius as f32, stepped(half.z.max(radius).max(distance)) as f32))
}

/// The corners of the space on the positive side of all the planes. One with no normal bounds nothing.
fn corners<const N: usize>(planes: [DVec4; N]) -> impl Iterator<Item = DVec3> {
    const TOLERANCE: f64 = 1e-9;
    let planes = planes
        .map(|plane| Some(plane / plane.xyz().length()).filter(|unit| unit.is_finite()).unwrap_or(DVec4::W));
    let triples = (0..N).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
    triples.filter_map(move |triple| {
        let [a, b, c] = triple.map(|plane| planes[plane]);
        let normals = DMat3::from_cols(a.xyz(), b.xyz(), c.xyz()).transpose();
        let corner = (normals.determinant().abs() > TOLERANCE)
            .then(|| normals.inverse() * -DVec3::new(a.w, b.w, c.w))?;
        planes.iter().all(|plane| plane.dot(corner.extend(1.0)) >= -1e-6 * corner.length()).then_some(corner)
    })
}
