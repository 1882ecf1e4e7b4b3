//! Draws the sky only where the pyramid says that it can show.

use crate::cull::view::{PyramidLevel, View};
use crate::gpu::bind;

/// The side of the texels that the sky is drawn in.
const SKY_TEXEL_PIXELS: u32 = 64;

/// The level that has those texels, if the view's last frame built a pyramid.
pub(super) fn level(view: &View) -> Option<PyramidLevel<'_>> {
    view.pyramid().find(|level| level.texel_size == SKY_TEXEL_PIXELS)
}

/// Binds a view's pyramid for the sky's vertex shader.
pub(super) struct SkyBindings {
    pub(super) layout: wgpu::BindGroupLayout,
    cached: Option<(wgpu::Buffer, wgpu::BindGroup)>,
}

impl SkyBindings {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            layout: bind::layout(device, "occlux sky", wgpu::ShaderStages::VERTEX, &[bind::READ]),
            cached: None,
        }
    }

    /// The bind group, and how many vertices cover the level.
    pub(super) fn of(&mut self, device: &wgpu::Device, level: PyramidLevel<'_>) -> (&wgpu::BindGroup, u32) {
        self.cached.take_if(|(buffer, _)| buffer != level.buffer);
        let make =
            || (level.buffer.clone(), bind::group(device, &self.layout, [level.buffer.as_entire_binding()]));
        (&self.cached.get_or_insert_with(make).1, level.width * level.height * 6)
    }
}

#[test]
fn the_texels_are_those_of_the_shader() {
    use crate::gpu::shader::{Shader, tests};
    tests::assert_constants!(Shader::at("render/sky.wgsl"), SKY_TEXEL_PIXELS);
}
