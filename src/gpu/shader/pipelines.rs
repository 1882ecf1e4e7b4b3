//! The adapter's own compiler takes every entry point: FXC under `scripts/test-on dx12`.

use naga::{Binding, EntryPoint, Handle, Module, ScalarKind, ShaderStage, Type, TypeInner};

use super::tests::{all, parse};

/// The location, kind and number of components of each value that passes through an argument or a result.
fn locations(module: &Module, ty: Handle<Type>, binding: Option<&Binding>) -> Vec<(u32, ScalarKind, usize)> {
    match (&module.types[ty].inner, binding) {
        (TypeInner::Struct { members, .. }, _) => {
            members.iter().flat_map(|member| locations(module, member.ty, member.binding.as_ref())).collect()
        }
        (inner, Some(&Binding::Location { location, .. })) => {
            let (size, scalar) = inner.vector_size_and_scalar().unwrap();
            vec![(location, scalar.kind, size.map_or(1, |size| size as usize))]
        }
        _ => Vec::new(),
    }
}

fn draw_with(
    device: &wgpu::Device,
    (parsed, module): (&Module, &wgpu::ShaderModule),
    vertex: &EntryPoint,
    fragment: Option<&EntryPoint>,
) {
    use wgpu::TextureFormat::{Depth32Float, Rgba8Unorm, Rgba16Uint};
    use wgpu::VertexFormat::{
        Float32, Float32x2, Float32x3, Float32x4, Uint32, Uint32x2, Uint32x3, Uint32x4,
    };
    let attribute = |(shader_location, kind, size): (u32, ScalarKind, usize)| {
        let formats = match kind {
            ScalarKind::Float => [Float32, Float32x2, Float32x3, Float32x4],
            _ => [Uint32, Uint32x2, Uint32x3, Uint32x4],
        };
        wgpu::VertexAttribute { format: formats[size - 1], offset: 0, shader_location }
    };
    let attributes: Vec<_> = (vertex.function.arguments.iter())
        .flat_map(|argument| locations(parsed, argument.ty, argument.binding.as_ref()))
        .map(attribute)
        .collect();
    let targets: Vec<_> = (fragment.iter().filter_map(|entry| entry.function.result.as_ref()))
        .flat_map(|result| locations(parsed, result.ty, result.binding.as_ref()))
        .map(|(_, kind, _)| Some(if kind == ScalarKind::Float { Rgba8Unorm } else { Rgba16Uint }.into()))
        .collect();
    _ = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(&fragment.unwrap_or(vertex).name),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(&vertex.name),
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: 16,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &attributes,
            })],
        },
        fragment: fragment.map(|entry| wgpu::FragmentState {
            module,
            entry_point: Some(&entry.name),
            compilation_options: Default::default(),
            targets: &targets,
        }),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        primitive: Default::default(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
}

/// wgpu panics at a pipeline that does not compile.
#[test]
fn every_entry_point_compiles_on_the_adapter() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, _) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    for shader in &all() {
        let (parsed, module) = (parse(shader), shader.module(&device));
        for entry in &parsed.entry_points {
            match entry.stage {
                ShaderStage::Vertex => draw_with(&device, (&parsed, &module), entry, None),
                ShaderStage::Fragment => {
                    let feeds = |vertex: &&EntryPoint| {
                        let takes = entry.function.arguments.first().map(|argument| argument.ty);
                        vertex.stage == ShaderStage::Vertex
                            && vertex.function.result.as_ref().map(|result| result.ty) == takes
                    };
                    let vertex = parsed.entry_points.iter().find(feeds).expect(&entry.name);
                    draw_with(&device, (&parsed, &module), vertex, Some(entry));
                }
                _ => {
                    _ = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                        label: Some(&entry.name),
                        layout: None,
                        module: &module,
                        entry_point: Some(&entry.name),
                        compilation_options: Default::default(),
                        cache: None,
                    });
                }
            }
        }
    }
}
