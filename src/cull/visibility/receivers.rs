//! Finds where in a light's view a camera can see anything. `receivers.wgsl` describes the method.

use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, Mat4, Vec2};

use crate::core::camera::Camera;
use crate::cull::bindings::BindGroups;
use crate::cull::bindings::Binding::{self, Pyramid};
use crate::cull::kernel::{Kernel, StepRecorder};
use crate::cull::uniforms::Frame;
use crate::gpu;
use crate::gpu::owned::Owned;
use crate::gpu::shader::Shader;

/// Described in `receivers.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Light {
    eye_from_clip: Mat4,
    cell: Vec2,
    grid: [u32; 2],
    far: f32,
    is_orthographic: u32,
    margin: f32,
    has_pyramid: u32,
    cells: u32,
    padding: [u32; 3],
}

impl Light {
    /// `frame` is the light's.
    pub(crate) fn new(
        light: &Camera,
        frame: &Frame,
        camera: &Camera,
        margin: f32,
        has_pyramid: bool,
    ) -> Self {
        let step = DMat4::from_translation(light.eye().as_dvec3() - camera.eye().as_dvec3());
        let [_, columns, rows, _] = frame.levels[frame.receiver_level as usize];
        let far = f64::from(light.depth_order().far());
        let from_far = DMat4::from_translation(DVec3::Z * far)
            * DMat4::from_scale(DVec3::new(1.0, 1.0, 1.0 - 2.0 * far));
        Self {
            eye_from_clip: (step * light.clip_from_eye().as_dmat4().inverse() * from_far).as_mat4(),
            cell: Vec2::from(frame.size.map(|pixels| (8 << frame.receiver_level) as f32 / pixels as f32)),
            grid: [columns, rows],
            far: -far as f32,
            is_orthographic: light.is_orthographic().into(),
            margin,
            has_pyramid: has_pyramid.into(),
            cells: frame.receivers,
            padding: [0; 3],
        }
    }
}

/// What a light's view keeps for this.
pub(crate) struct Receivers {
    pub(crate) uniform: Owned<wgpu::Buffer>,
    /// They hold the buffers of the camera's view.
    pub(crate) bind_groups: BindGroups,
}

impl Receivers {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let uniform = gpu::buffer(device, "occlux receivers", size_of::<Light>() as u64, usage).into();
        Self { uniform, bind_groups: BindGroups::default() }
    }
}

/// Made at first need, since only hosts with shadow maps of their own use it.
#[derive(Default)]
pub(crate) struct ReceiverPass(OnceLock<Kernel>);

impl ReceiverPass {
    pub(crate) fn find(&self, step: &mut StepRecorder<'_>, light: &Light) {
        let kernel = self.0.get_or_init(|| {
            let module = Shader::at("cull/visibility/receivers.wgsl").module(step.device);
            Kernel::new(
                step.device,
                &module,
                "find_receivers",
                &[Pyramid, Binding::Light],
                &[Binding::Receivers],
            )
        });
        step.run(kernel, light.grid[0] * light.grid[1]);
    }
}

#[test]
fn the_uniform_matches_the_shader() {
    gpu::shader::tests::assert_layout!(Shader::at("cull/visibility/receivers.wgsl"), "Light", Light,
        eye_from_clip cell grid far is_orthographic margin has_pyramid cells);
}
