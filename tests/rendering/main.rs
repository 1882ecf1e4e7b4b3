//! What the renderer draws, on a real device: materials, textures, light, shadows and poses.

mod blending;
mod compressed;
mod custom_materials;
mod edited_materials;
mod emitters;
mod first_steps;
#[path = "../harness/mod.rs"]
mod harness;
mod look;
mod motion;
mod poses;
mod shader_errors;
mod shading;
mod shadows;
mod targets;
mod textures;
