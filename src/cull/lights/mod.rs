//! Culls lights against the frustum and the pyramid, and lists for each tile of the screen those that reach it.
//!
//! The culler knows a light only as a sphere and a number. `tiles.wgsl` makes the lists, and `read.wgsl` is how any
//! fragment shader reads them.

pub(super) mod bounds;
pub(super) mod layout;
pub(super) mod passes;

use super::Culler;
use super::view::View;
use crate::core::error::Error;
use crate::core::window::Sphere;
use crate::gpu::shader::Shader;

impl Culler {
    /// The most lights that a scene can have.
    pub const MAX_LIGHTS: usize = 32_768;

    /// Replaces the scene's lights, from the next [`Self::cull`]. Each is the sphere outside which it gives no light,
    /// and is known to shaders by its place in this list. One with an infinite radius reaches everything.
    ///
    /// Only those that changed are uploaded, and they keep their place when the [origin moves](Self::move_origin). A
    /// [`Renderer`](crate::Renderer) sets its own.
    ///
    /// # Errors
    /// If there are more than [`Self::MAX_LIGHTS`] or than the device can hold, a centre is not finite, or a radius is
    /// NaN. The lights then stay as they were.
    #[doc(alias("lamps", "tiled", "forward+"))]
    pub fn set_lights(&mut self, lights: &[Sphere]) -> Result<(), Error> {
        self.scene.lights.set(lights, self.scene.origin)
    }

    /// Says which of the lights cast into a [`ShadowCache`](crate::ShadowCache), until they are next
    /// [set](Self::set_lights). A source is the point that its light shines from, with the radius of its bulb. A triangle
    /// that lies wholly within that casts nothing.
    ///
    /// # Errors
    /// If there is not one for each light, or a number is not finite.
    pub fn set_light_sources(&mut self, sources: &[Option<Sphere>]) -> Result<(), Error> {
        self.scene.lights.set_sources(sources, self.scene.origin)
    }

    /// WGSL for a fragment shader that reads [`View::light_lists`], as a read-only storage buffer at this group and binding.
    ///
    /// | It declares | Which gives |
    /// |---|---|
    /// | `fn lights_at(position: vec2f) -> LightList` | The lights that may reach what is seen at a fragment's `position.xy` |
    /// | `fn lights_kept() -> LightList` | Those that may reach anything in view |
    /// | `fn lights_all() -> LightList` | Every light, for what is drawn with no depth test |
    /// | `fn light_in(list: LightList, nth: u32) -> ListedLight` | A light, for `nth` below `list.count`. Its `number` is its place in [`Self::set_lights`], and rises with `nth` |
    /// | `fn light_depth(from_eye: vec3f) -> f32` | How far a point is along the view. A listed light does not reach it if this is more than the light's `farthest` |
    ///
    /// Its other names, which all start with `light` in some case, are private and may change.
    pub fn lights_wgsl(group: u32, binding: u32) -> String {
        let source = Shader::at("cull/lights/read.wgsl").source();
        format!("{source}const LIGHTS_GROUP = {group}u;\nconst LIGHTS_BINDING = {binding}u;\n")
    }

    /// A number that rises with each call of [`Self::set_lights`] or [`Self::set_light_sources`]. Those leave [`Self::revision`] as it is.
    pub fn lights_revision(&self) -> u64 {
        self.scene.lights.version
    }
}

impl View {
    /// The buffer that [`Culler::lights_wgsl`] reads. It may be replaced by [`Culler::cull`], so compare it then with the
    /// one that is bound.
    ///
    /// Every list holds every light until the frame's last phase has its draws, which in `hybrid` is when it is
    /// confirmed. So the lists save most after a depth prepass. In `off` they always hold every light.
    pub fn light_lists(&self) -> &wgpu::Buffer {
        &self.buffers.lights
    }
}
