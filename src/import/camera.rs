//! A file's cameras and its tour.

use glam::{Affine3A, DVec3, Vec3};

use super::error::{At, Fault, Result};
use super::limits::POSES;
use super::schema::{self, Document, objects};
use crate::model::camera::CameraMark;
use crate::model::{Model, Pose};

/// What stands in for a lens that no camera can have.
const USUAL_FOV_Y: f32 = std::f32::consts::FRAC_PI_3;
const USUAL_NEAR: f32 = 0.1;
/// Exporters write a distance like this, or far more, for a camera that has no far plane.
const ENDLESS: f64 = 1e12;
/// Less roll than this is the rounding of an upright camera's rotation.
const LEAST_ROLL: f32 = 1e-4;

/// The camera under a node, and whether its lens could be taken as written.
pub(super) fn read(source: &schema::Camera, node: u32, transform: Affine3A) -> Option<(CameraMark, bool)> {
    let pose = pose(transform)?;
    let up = pose.view_from_world().ok()?.transform_vector3(transform.y_axis.normalize_or_zero().into());
    let roll = Some((-up.x).atan2(up.y)).filter(|roll| roll.abs() >= LEAST_ROLL).unwrap_or(0.0);
    let usual = CameraMark {
        node,
        pose,
        roll,
        fov_y: Some(USUAL_FOV_Y),
        half_height: None,
        near: USUAL_NEAR,
        far: None,
    };
    let works = |mark: &CameraMark| mark.camera(1.0).is_ok();
    let (written, mended) = match (&source.perspective, &source.orthographic) {
        (Some(lens), _) if source.r#type != "orthographic" => {
            let wide = CameraMark { fov_y: Some(lens.yfov), ..usual };
            let near = CameraMark { near: lens.znear.unwrap_or(USUAL_NEAR), ..wide };
            (
                CameraMark { far: lens.zfar.filter(|&far| far < ENDLESS).map(|far| far as f32), ..near },
                [near, wide].into_iter().find(works),
            )
        }
        (_, Some(lens)) => {
            let (half_height, far) = (Some(lens.ymag.abs()), Some(lens.zfar.min(ENDLESS) as f32));
            (CameraMark { fov_y: None, half_height, near: lens.znear, far, ..usual }, None)
        }
        _ => return Some((usual, false)),
    };
    Some(if works(&written) { (written, true) } else { (mended.unwrap_or(usual), false) })
}

/// An orthographic camera must have a far plane, and spreads its precision evenly up to there. So one that was given none
/// gets one just behind the scene.
pub(super) fn fit_far_planes(model: &mut Model) {
    let is_endless = |mark: &CameraMark| mark.far == Some(ENDLESS as f32);
    let bounds = model.cameras.iter().any(is_endless).then(|| model.bounds());
    let Some(bounds) = bounds.filter(|bounds| !bounds.is_empty()) else { return };
    for mark in model.cameras.iter_mut().filter(|mark| is_endless(mark)) {
        let depth = mark.pose.eye.distance(bounds.center()) + bounds.half_extents().length();
        mark.far = Some(2.0 * depth.max(mark.near.abs()).max(1.0)).filter(|far| far.is_finite()).or(mark.far);
    }
}

/// A glTF camera looks along its -Z. Far from the origin the target moves out, or rounding it would
/// turn the view.
fn pose(transform: Affine3A) -> Option<Pose> {
    let eye = Vec3::from(transform.translation);
    let forward = (-transform.z_axis.as_dvec3()).normalize_or(DVec3::NEG_Z).as_vec3();
    let target = eye + forward * (eye.abs().max_element() / 100.0).max(1.0);
    target.is_finite().then_some(Pose { eye, target })
}

objects! {
    struct SceneExtras { occlux_tour: Vec<[f32; 6]> }
    struct DistantExtras { occlux_tour: Vec<[f64; 6]> }
}

pub(super) fn tour(document: &Document<'_>, scene: usize, origin: DVec3) -> Result<Vec<Pose>> {
    let Some(extras) = document.scenes[scene].extras.filter(|extras| extras.get().starts_with('{')) else {
        return Ok(Vec::new());
    };
    let read = || {
        let near = |pose: [f64; 6]| std::array::from_fn(|k| (pose[k] - origin[k % 3]) as f32);
        let poses = if origin == DVec3::ZERO {
            serde_json::from_str(extras.get()).map(|SceneExtras { occlux_tour }| occlux_tour)
        } else {
            serde_json::from_str(extras.get())
                .map(|DistantExtras { occlux_tour }| occlux_tour.into_iter().map(near).collect())
        };
        let poses = poses.map_err(Fault::invalid)?;
        POSES.check(poses.len() as u64)?;
        poses.into_iter().map(super::path_text::pose).collect::<Result<_>>()
    };
    read().at(format_args!("scenes[{scene}].extras.occluxTour"))
}
