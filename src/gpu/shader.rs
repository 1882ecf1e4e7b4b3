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
    TEST = ["instance", "frame", "project", "hull", "occlusion", "test"];
    COMPACT = ["frame", "compact"];
    PROXY = ["instance", "frame", "proxy"];
    PYRAMID = ["frame", "pyramid"];
    SURFACE = ["instance", "light", "surface"];
    SKY = ["light", "sky"];
    DEBUG_LINES = ["debug_color", "debug_lines"];
    DEBUG_PYRAMID = ["debug_color", "debug_pyramid"];
    #[cfg(feature = "headless")]
    CAPTURE = ["capture"] + "alias Floats = texture_2d<f32>; alias Integers = texture_2d<u32>;";
    #[cfg(feature = "headless")]
    CAPTURE_MULTISAMPLED = ["capture"]
        + "alias Floats = texture_multisampled_2d<f32>; alias Integers = texture_multisampled_2d<u32>;";
}

#[cfg(test)]
pub(crate) mod tests;
