//! Every shader, as the files that it is joined from.

pub(crate) struct Shader {
    pub(crate) name: &'static str,
    pub(crate) source: &'static str,
}

impl Shader {
    pub(crate) fn module(&self, device: &wgpu::Device) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(self.source.into());
        device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(self.name), source })
    }
}

macro_rules! shaders {
    ($($(#[$attribute:meta])* $name:ident = [$($file:literal),+] $(+ $extra:literal)?;)+) => {
        $($(#[$attribute])* pub(crate) const $name: Shader = Shader {
            name: concat!("occlux ", stringify!($name)),
            source: concat!($(include_str!(concat!("../../shaders/", $file, ".wgsl")),)+ $($extra)?),
        };)+

        #[cfg(test)]
        const ALL: &[Shader] = &[$($(#[$attribute])* $name),+];
    };
}

shaders! {
    SCATTER = ["scatter"];
    DRIVE = ["instance", "drive"];
    DEFORM = ["render/deform"];
    SORT = ["sort"];
    CULL_GROUPS = ["instance", "scene", "frame", "state", "project", "hull", "occlusion", "rooms", "visibility", "cull_groups"];
    CULL_MEMBERS = [
        "instance", "scene", "frame", "state", "project", "hull", "occlusion", "rooms", "visibility", "parts", "lod",
        "detail", "cull_members"
    ];
    LIST_CLUSTERS = ["scene", "frame", "state", "scan", "list_clusters"];
    CULL_CLUSTERS = [
        "instance", "scene", "cluster", "frame", "state", "scan", "project", "hull", "occlusion", "rooms", "visibility",
        "parts", "detail", "cone", "blend_order", "slots", "cull_clusters"
    ];
    EMIT_STREAM = ["cluster", "frame", "state", "scan", "slots", "emit_stream"];
    EMIT_RECORDS = ["frame", "state", "scan", "emit_records"];
    PROXY = ["instance", "cluster", "stream", "frame", "proxy"];
    PYRAMID = ["frame", "pyramid"];
    SURFACE = [
        "instance", "cluster", "stream", "render/globals", "render/brdf", "render/atlas", "render/material",
        "render/vertex", "render/surface"
    ];
    MIPMAP = ["render/mipmap"];
    SKY = ["render/globals", "render/sky"];
    DEBUG_LINES = ["debug_color", "debug_lines"];
    DEBUG_SURFACES = ["instance", "cluster", "stream", "debug_color", "debug_surfaces"];
    DEBUG_PYRAMID = ["debug_color", "debug_pyramid"];
    #[cfg(feature = "headless")]
    CAPTURE = ["headless/capture"] + "alias Floats = texture_2d<f32>; alias Integers = texture_2d<u32>;";
    #[cfg(feature = "headless")]
    CAPTURE_MULTISAMPLED = ["headless/capture"]
        + "alias Floats = texture_multisampled_2d<f32>; alias Integers = texture_multisampled_2d<u32>;";
}

#[cfg(test)]
mod pipelines;
#[cfg(test)]
pub(crate) mod tests;
