//! A meadow seen from above.

use std::f32::consts::PI;

use glam::vec3;

use super::nature::Nature;
use super::stage::Stage;
use crate::model::Model;

/// A meadow of 4,000 trees, bushes, rocks and flowers, seen from above. Nothing hides anything, so
/// it shows what occlusion culling costs when it cannot help.
pub fn field() -> Model {
    const ROWS: u32 = 64;
    const SPACING: f32 = 3.2;
    let mut stage = Stage::new(4);
    let nature = Nature::new(&mut stage);
    nature.grassland(&mut stage, &[-1500.0, 1500.0], 0.0, |_| false);
    for spot in 0..4000 {
        let [x, z] = [spot % ROWS, spot / ROWS]
            .map(|row| (row as f32 - ROWS as f32 / 2.0 + stage.between(0.1, 0.9)) * SPACING);
        // Slow waves gather each kind into drifts.
        let drift = (x * 0.06 + (z * 0.05).sin() * 2.0).sin() * (z * 0.07).cos() + stage.between(-0.35, 0.35);
        let (pieces, size): (&[_], _) = match drift {
            0.75.. => (&nature.pines, 0.5),
            0.35.. => (&nature.trees, 0.55),
            0.05.. => (&nature.bushes, 1.0),
            -0.1.. => (&nature.rocks, 1.0),
            -0.35.. => (&nature.flowers[..1], 1.8),
            -0.65.. => (&nature.flowers[1..2], 1.8),
            _ => (&nature.flowers[2..], 1.8),
        };
        stage.plant(pieces, vec3(x, 0.0, z), size);
    }
    stage.shot([vec3(0.0, 55.0, 70.0), vec3(4.0, 55.0, 68.0)], [PI, PI + 0.1], -0.95);
    stage.shot([vec3(-70.0, 50.0, 5.0), vec3(-68.0, 50.0, 1.0)], [PI / 2.0, PI / 2.0 - 0.1], -0.95);
    stage.shot([vec3(40.0, 45.0, -50.0), vec3(37.0, 45.0, -48.0)], [-0.6, -0.75], -0.95);
    stage.model
}
