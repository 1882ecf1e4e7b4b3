//! The three kernels that list the lights.

use std::sync::OnceLock;

use super::layout::LightsLayout;
use crate::cull::bindings::Binding::*;
use crate::cull::kernel::{Kernel, StepRecorder};
use crate::gpu::shader::Shader;

/// Made at first need, since many scenes have no lights.
#[derive(Default)]
pub(crate) struct LightPasses(OnceLock<Kernels>);

struct Kernels {
    cull: Kernel,
    cull_for_zones: Kernel,
    list_for_tiles: Kernel,
}

impl LightPasses {
    pub(crate) fn list(&self, step: &mut StepRecorder<'_>, layout: &LightsLayout) {
        let kernels = self.0.get_or_init(|| {
            let module = Shader::at("cull/lights/tiles.wgsl").module(step.device);
            let kernel =
                |entry, writes| Kernel::new(step.device, &module, entry, &[Pyramid, LightBounds], writes);
            Kernels {
                cull: kernel("cull_lights", &[LightLists]),
                cull_for_zones: kernel("cull_for_zones", &[LightLists]),
                list_for_tiles: kernel("list_for_tiles", &[State, LightLists]),
            }
        });
        step.run(&kernels.cull, layout.count);
        step.run(&kernels.cull_for_zones, layout.zone_invocations());
        step.run(&kernels.list_for_tiles, layout.tile_invocations());
    }
}
