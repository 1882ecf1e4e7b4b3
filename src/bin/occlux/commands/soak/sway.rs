//! A custom vertex shader, and the same on the CPU for judging strays.

use std::borrow::Cow;

use occlux::glam::Vec3Swizzles;
use occlux::{Error, MaterialId, MaterialShader, Mesh, Renderer};

/// Moves neighbouring vertices apart, so that triangles turn round. It is continuous, so rounding stays small.
const WGSL: &str = "
    var<uniform> amount: f32;

    fn vertex(given: Vertex, instance: Instance) -> Vertex {
        var v = given;
        v.position += amount * (abs(fract(v.position.yzx * 3.7 + time) * 4.0 - 2.0) - 1.0);
        return v;
    }";

/// How far each swaying material moves a vertex along each axis.
pub const AMOUNTS: [f32; 4] = [0.001, 0.01, 0.05, 0.125];
/// How far any moves one.
pub const FARTHEST: f32 = 0.25;

/// Gives the first materials the shader, each with one of the amounts.
pub fn set_shaders(
    renderer: &mut Renderer,
    materials: impl Iterator<Item = MaterialId>,
) -> Result<(), Error> {
    let shader = MaterialShader::new(WGSL)?;
    for (material, amount) in materials.zip(AMOUNTS) {
        renderer.set_shader(material, Some(&shader.clone().with_margin(amount * 1.74)))?;
        renderer.set_uniforms(material, &amount.to_le_bytes())?;
    }
    Ok(())
}

/// What the shader does to an instance in one frame.
#[derive(Clone, Copy, Default)]
pub struct Sway {
    pub amount: f32,
    pub time: f32,
}

impl Sway {
    pub fn applied_to(self, mesh: &Mesh) -> Cow<'_, Mesh> {
        let mut mesh = Cow::Borrowed(mesh);
        if self.amount > 0.0 {
            for position in &mut mesh.to_mut().positions {
                *position +=
                    self.amount * (((position.yzx() * 3.7 + self.time).fract_gl() * 4.0 - 2.0).abs() - 1.0);
            }
        }
        mesh
    }
}
