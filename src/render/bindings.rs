//! The bind group that every pass of a frame has at index 0. A material with a shader has a longer one of its own.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use wgpu::{BindGroupLayout, BindingResource, BindingType, Buffer, ShaderStages, TextureView};

use super::custom::join::SLAB_BYTES;
use super::custom::program::Program;
use super::{RenderView, Renderer};
use crate::gpu::{bind, texels};

/// A frame's group, and what a pipeline needs to be drawn with it.
pub(super) struct FrameGroup {
    pub(super) layout: BindGroupLayout,
    pub(super) group: wgpu::BindGroup,
    pub(super) program: Option<Arc<Program>>,
}

/// What the groups hold that can be replaced.
#[derive(PartialEq)]
struct Bound {
    buffers: [Buffer; 8],
    /// The three tables of poses, and then the three of the view's memento.
    tables: [TextureView; 6],
    face_depth: TextureView,
    fragment_lists: Option<Buffer>,
    /// The custom materials' slabs, and the version of those materials.
    slabs: Buffer,
    customs_version: u64,
}

#[derive(Default)]
pub(super) struct FrameBindings {
    bound: Option<Bound>,
    /// By the stamp of a program, and by the slot of a shader. `None` is for materials that have none.
    layouts: HashMap<Option<NonZeroU32>, BindGroupLayout>,
    /// Each is there twice if the scene blends, since no pass may bind the lists for reading while it writes them.
    groups: HashMap<(Option<u32>, bool), FrameGroup>,
}

impl FrameBindings {
    /// The group of the view that was last [bound](Renderer::bind_frame), for the shader in a slot or for none.
    pub(super) fn group(&self, custom: Option<u32>, reads_lists: bool) -> Option<&FrameGroup> {
        self.groups.get(&(custom, reads_lists))
    }
}

fn layout(device: &wgpu::Device, program: Option<&Program>) -> BindGroupLayout {
    let mut own = Vec::new();
    if let Some(Program { textures, samplers, .. }) = program {
        let sample_type = wgpu::TextureSampleType::Float { filterable: true };
        own.push(bind::UNIFORM);
        own.extend(textures.iter().map(|&(_, view_dimension)| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        }));
        own.extend(samplers.iter().map(|_| BindingType::Sampler(wgpu::SamplerBindingType::Filtering)));
    }
    let runs: [(_, &[_]); 6] = [
        (ShaderStages::VERTEX_FRAGMENT, &[bind::UNIFORM]),
        (ShaderStages::VERTEX, &[bind::READ; 5]),
        (ShaderStages::FRAGMENT, &[bind::READ; 3]),
        (ShaderStages::VERTEX, &[texels::BINDING; 6]),
        (ShaderStages::FRAGMENT, &[texels::BINDING, bind::READ]),
        (ShaderStages::VERTEX_FRAGMENT, &own),
    ];
    bind::layout_by_stage(device, "occlux frame", &runs)
}

impl Renderer {
    /// Readies the groups for a view's passes.
    pub(super) fn bind_frame(
        &mut self,
        view: &RenderView,
        face_depth: Option<&TextureView>,
        fragment_lists: Option<&Buffer>,
    ) {
        let bound = self.bound_by(view, face_depth, fragment_lists);
        let FrameBindings { bound: last, layouts, groups } = &mut self.bindings;
        if last.as_ref() == Some(&bound) {
            return;
        }
        let mut old_layouts = std::mem::take(layouts);
        groups.clear();
        for custom in self.customs.stored.iter().map(Some).chain([None]) {
            let program = custom.map(|(_, custom)| custom.shader.program.clone());
            let stamp = program.as_ref().map(|program| program.stamp);
            let make =
                || old_layouts.remove(&stamp).unwrap_or_else(|| layout(&self.device, program.as_deref()));
            let layout = layouts.entry(stamp).or_insert_with(make).clone();

            // Any buffer that is only read can stand in for the lists.
            let variants = [(false, Some(&bound.buffers[0])), (true, bound.fragment_lists.as_ref())];
            for (reads_lists, lists) in variants {
                let Some(lists) = lists else { continue };
                let mut resources = vec![self.uniform.as_entire_binding()];
                resources.extend(bound.buffers.iter().map(Buffer::as_entire_binding));
                resources
                    .extend(bound.tables.iter().chain([&bound.face_depth]).map(BindingResource::TextureView));
                resources.push(lists.as_entire_binding());
                if let Some((key, custom)) = custom {
                    resources.push(bind::part(
                        &bound.slabs,
                        (key.slot * SLAB_BYTES) as usize,
                        SLAB_BYTES as usize,
                    ));
                    resources.extend(custom.resources.views.iter().map(BindingResource::TextureView));
                    resources.extend(custom.resources.samplers.iter().map(BindingResource::Sampler));
                }
                let group = bind::group(&self.device, &layout, resources);
                let frame = FrameGroup { layout: layout.clone(), group, program: program.clone() };
                groups.insert((custom.map(|(key, _)| key.slot), reads_lists), frame);
            }
        }
        *last = Some(bound);
    }

    /// The present tables stand in for a memento or a faces' depth that the frame lacks, and no shader reads those.
    fn bound_by(
        &self,
        view: &RenderView,
        face_depth: Option<&TextureView>,
        fragment_lists: Option<&Buffer>,
    ) -> Bound {
        let [positions, uvs, normals_and_colors] = self.vertices.buffers();
        let [materials, maps] = self.materials.buffers();
        let (instances, lamps) = (self.culler.instance_buffer(), self.lamps.buffer());
        let now = self.pose_tables();
        let last =
            view.memento.as_ref().map_or(now, |memento| memento.tables.each_ref().map(|table| &table.view));
        Bound {
            buffers: [
                instances,
                materials,
                positions,
                uvs,
                normals_and_colors,
                lamps,
                maps,
                view.light_lists(),
            ]
            .map(Clone::clone),
            tables: [now[0], now[1], now[2], last[0], last[1], last[2]].map(Clone::clone),
            face_depth: face_depth.unwrap_or(now[0]).clone(),
            fragment_lists: fragment_lists.cloned(),
            slabs: self.customs.slabs.buffer().clone(),
            customs_version: self.customs.version,
        }
    }
}
