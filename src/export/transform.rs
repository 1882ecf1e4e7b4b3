//! An affine transform as glTF nodes, which can translate, turn and scale, but not shear.

use glam::{Affine3A, DAffine3, DMat3, DQuat, DVec3};
use serde_json::{Value, json};

use crate::core::origin::in_file;
use crate::import::error::Result;
use crate::import::hierarchy::usable;

/// Axes whose cosine is below this are square, and off only by rounding.
const SQUARE: f64 = 1e-6;

/// The JSON of a node at `transform`, and of the parent that it needs if the transform shears.
pub(super) fn as_nodes(transform: Affine3A, origin: DVec3) -> Result<(Value, Option<Value>)> {
    let world = usable(transform.as_daffine3())?.as_daffine3();
    let (axes, turn) = squared(world.matrix3);
    let outer = node(DAffine3::from_mat3_translation(axes, in_file(transform.translation.into(), origin)));
    Ok(if turn == DMat3::IDENTITY {
        (outer, None)
    } else {
        (node(DAffine3::from_mat3(turn.transpose())), Some(outer))
    })
}

/// One-sided Jacobi (Hestenes 1958): finds the rotation `turn` for which `matrix * turn` has square
/// axes, and gives both.
fn squared(matrix: DMat3) -> (DMat3, DMat3) {
    let (mut axes, mut turn) = (matrix, DMat3::IDENTITY);
    for (i, j) in [(0, 1), (1, 2), (2, 0)].into_iter().cycle().take(30) {
        let (a, b) = (axes.col(i), axes.col(j));
        if a.dot(b).abs() > SQUARE * a.length() * b.length() {
            let angle = 0.5 * (2.0 * a.dot(b) / (a.length_squared() - b.length_squared())).atan();
            let step = DMat3::from_axis_angle(DVec3::AXES[3 - i - j], angle);
            (axes, turn) = (axes * step, turn * step);
        }
    }
    (axes, turn)
}

fn node(transform: DAffine3) -> Value {
    let (scale, rotation, translation) = transform.to_scale_rotation_translation();
    let mut node = json!({});
    if translation != DVec3::ZERO {
        node["translation"] = json!(translation.to_array());
    }
    if rotation != DQuat::IDENTITY {
        node["rotation"] = json!(rotation.normalize().to_array().map(|part| part.clamp(-1.0, 1.0)));
    }
    if scale != DVec3::ONE {
        node["scale"] = json!(scale.to_array());
    }
    node
}
