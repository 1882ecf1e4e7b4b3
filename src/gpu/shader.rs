//! Shaders, joined from the files in `shaders/`.
//!
//! A file starts with lines such as `// Uses: cull/frame.wgsl, cull/state.wgsl`. A shader is its own file with all
//! that this uses, directly or not, each once.

#[derive(Clone, Copy)]
pub(crate) struct Shader {
    /// Its own file, under `shaders/`.
    path: &'static str,
    /// Declarations that the file leaves to its user.
    extra: &'static str,
}

impl Shader {
    pub(crate) const fn at(path: &'static str) -> Self {
        Self { path, extra: "" }
    }

    pub(crate) fn source(&self) -> String {
        self.source_within("")
    }

    /// Leaves out the files that it uses from other folders.
    pub(crate) fn source_within(&self, folder: &str) -> String {
        self.source_with_only(|path| path.starts_with(folder))
    }

    /// Leaves out the files that it uses and `is_wanted` refuses.
    pub(crate) fn source_with_only(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        let mut paths = vec![self.path];
        let (mut source, mut joined) = (String::new(), 0);
        while let Some(path) = paths.get(joined) {
            let (_, text) = FILES.iter().find(|(known, _)| known == path).expect(path);
            for used in text
                .lines()
                .map_while(|line| line.strip_prefix("// Uses: "))
                .flat_map(|line| line.split(", "))
            {
                if is_wanted(used) && !paths.contains(&used) {
                    paths.push(used);
                }
            }
            source += text;
            joined += 1;
        }
        source + self.extra
    }

    pub(crate) fn module(&self, device: &wgpu::Device) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(self.source().into());
        device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(self.path), source })
    }
}

/// The shader that copies a canvas's depth and ids, whose types follow its sample count.
#[cfg(any(test, feature = "headless"))]
pub(crate) fn capture(is_multisampled: bool) -> Shader {
    let extra = if is_multisampled {
        "alias Floats = texture_multisampled_2d<f32>; alias Integers = texture_multisampled_2d<u32>;"
    } else {
        "alias Floats = texture_2d<f32>; alias Integers = texture_2d<u32>;"
    };
    Shader { path: "headless/capture.wgsl", extra }
}

macro_rules! files {
    ($($path:literal,)+) => {
        /// The path and the text of every file.
        const FILES: &[(&str, &str)] = &[$(($path, include_str!(concat!("../../shaders/", $path)))),+];
    };
}

files! {
    "cull/frame.wgsl",
    "cull/lights/beam.wgsl",
    "cull/lights/layout.wgsl",
    "cull/lights/read.wgsl",
    "cull/lights/tiles.wgsl",
    "cull/records/emit.wgsl",
    "cull/records/layout.wgsl",
    "cull/records/mark.wgsl",
    "cull/scan.wgsl",
    "cull/scene/drive.wgsl",
    "cull/scene/instance.wgsl",
    "cull/scene/tables.wgsl",
    "cull/shadows/allocate.wgsl",
    "cull/shadows/cast.wgsl",
    "cull/shadows/casters.wgsl",
    "cull/shadows/frame.wgsl",
    "cull/shadows/host.wgsl",
    "cull/shadows/invalidate.wgsl",
    "cull/shadows/page.wgsl",
    "cull/shadows/receivers.wgsl",
    "cull/shadows/request.wgsl",
    "cull/shadows/sample.wgsl",
    "cull/shadows/work.wgsl",
    "cull/state.wgsl",
    "cull/stream/blend_order.wgsl",
    "cull/stream/cluster.wgsl",
    "cull/stream/decode.wgsl",
    "cull/stream/emit.wgsl",
    "cull/stream/layout.wgsl",
    "cull/stream/list.wgsl",
    "cull/stream/mark.wgsl",
    "cull/stream/tables.wgsl",
    "cull/stream/verdicts.wgsl",
    "cull/visibility/clusters.wgsl",
    "cull/visibility/cone.wgsl",
    "cull/visibility/detail.wgsl",
    "cull/visibility/drawn.wgsl",
    "cull/visibility/estimates.wgsl",
    "cull/visibility/groups.wgsl",
    "cull/visibility/history.wgsl",
    "cull/visibility/hull.wgsl",
    "cull/visibility/layer.wgsl",
    "cull/visibility/lod.wgsl",
    "cull/visibility/members.wgsl",
    "cull/visibility/occlusion.wgsl",
    "cull/visibility/project.wgsl",
    "cull/visibility/proxy.wgsl",
    "cull/visibility/pyramid.wgsl",
    "cull/visibility/queue.wgsl",
    "cull/visibility/receivers.wgsl",
    "cull/visibility/rooms.wgsl",
    "debug/color.wgsl",
    "debug/lines.wgsl",
    "debug/pyramid.wgsl",
    "debug/surfaces.wgsl",
    "gpu/scatter.wgsl",
    "gpu/sort.wgsl",
    "gpu/texels.wgsl",
    "headless/capture.wgsl",
    "render/blending/buckets.wgsl",
    "render/blending/entries.wgsl",
    "render/blending/passes.wgsl",
    "render/blending/rounds.wgsl",
    "render/brdf.wgsl",
    "render/custom/casters.wgsl",
    "render/custom/hooks.wgsl",
    "render/custom/prelude.wgsl",
    "render/face_depth.wgsl",
    "render/globals.wgsl",
    "render/lamps.wgsl",
    "render/lift.wgsl",
    "render/lines.wgsl",
    "render/material.wgsl",
    "render/mipmap.wgsl",
    "render/no_hooks.wgsl",
    "render/output.wgsl",
    "render/pose.wgsl",
    "render/shadows.wgsl",
    "render/sky.wgsl",
    "render/surface.wgsl",
    "render/vertex.wgsl",
}

#[cfg(test)]
mod branches;
#[cfg(test)]
mod pipelines;
#[cfg(test)]
pub(crate) mod tests;
