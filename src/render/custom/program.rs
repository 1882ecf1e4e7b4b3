//! Compiles a material's own WGSL.
//!
//! naga reads it by itself, behind a small prelude, so errors have the host's own lines. It is then written out again with
//! other names and our bindings, so it can use any name that it likes, whatever the renderer's shaders come to declare.

use std::num::NonZeroU32;

use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ShaderStages, ValidationFlags, Validator};
use naga::{
    AddressSpace, Function, GlobalVariable, Handle, ImageClass, ImageDimension, Module, ResourceBinding,
    Span, Statement, TypeInner,
};
use wgpu::TextureViewDimension;

use super::join::{self, MOST_UNIFORM_BYTES, SLAB_BINDING};
use crate::core::error::Error;
use crate::gpu::shader::Shader;

/// The most textures, and the most samplers. With the renderer's own they fill OpenGL's 16 units.
const MOST_TEXTURES: usize = 4;
/// The name of each function that the renderer calls, the types of its two arguments, and where it runs. It returns the first.
const VERTEX: (&str, [&str; 2], ShaderStages) = ("vertex", ["Vertex", "Instance"], ShaderStages::VERTEX);
const SURFACE: (&str, [&str; 2], ShaderStages) = ("surface", ["Surface", "Fragment"], ShaderStages::FRAGMENT);

/// Which of the things that can change from frame to frame a function reads.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reads {
    pub(crate) time: bool,
    pub(crate) uniforms: bool,
    pub(crate) textures: bool,
}

#[derive(Debug)]
pub(crate) struct Program {
    /// Tells it from every other.
    pub(crate) stamp: NonZeroU32,
    /// Ready to be [joined](join::joined).
    pub(crate) text: String,
    /// The functions that it has.
    pub(crate) vertex: Option<Reads>,
    pub(crate) surface: Option<Reads>,
    pub(crate) uniform_bytes: u32,
    /// By name, in the order of their bindings.
    pub(crate) textures: Vec<(String, TextureViewDimension)>,
    pub(crate) samplers: Vec<String>,
}

/// The prelude, and then the host's WGSL.
struct Source {
    text: String,
    own_start: usize,
}

impl Source {
    /// An error at the first of these places that is in the host's WGSL.
    fn error(&self, places: impl IntoIterator<Item = Span>, message: impl ToString) -> Error {
        let own = |place: Span| self.text.get(self.own_start..place.to_range()?.start);
        let line =
            places.into_iter().find_map(own).map_or(1, |before| before.matches('\n').count() as u32 + 1);
        Error::Shader { line, message: message.to_string() }
    }

    fn parse(&self) -> Result<Module, Error> {
        naga::front::wgsl::parse_str(&self.text)
            .map_err(|error| self.error(error.labels().map(|(place, _)| place), error.message()))
    }

    fn validate(&self, module: &Module) -> Result<ModuleInfo, Error> {
        Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module).map_err(|error| {
            let first: &dyn std::error::Error = error.as_inner();
            let causes: Vec<_> =
                std::iter::successors(Some(first), |cause| cause.source()).map(ToString::to_string).collect();
            // Each place lies within the one before.
            let places: Vec<_> = error.spans().map(|&(place, _)| place).collect();
            self.error(places.into_iter().rev(), causes.join(": "))
        })
    }
}

/// The variables that are bound.
#[derive(Default)]
struct Resources {
    uniforms: Option<Handle<GlobalVariable>>,
    textures: Vec<(Handle<GlobalVariable>, TextureViewDimension)>,
    samplers: Vec<Handle<GlobalVariable>>,
}

impl Program {
    pub(crate) fn compile(wgsl: &str) -> Result<Self, Error> {
        let prelude = join::prelude();
        let source = Source { own_start: prelude.len(), text: prelude + wgsl.trim_start_matches('\u{feff}') };
        let mut module = source.parse()?;
        refuse_what_is_ours(&source, &module)?;
        refuse_own_layouts(&source, &module)?;
        if let Some(place) = module.functions.iter().find_map(|(_, function)| find_discard(&function.body)) {
            return Err(source.error(
                [place],
                "a material cannot `discard`: lower the alpha of one that has `Alpha::Mask`",
            ));
        }
        let resources = Resources::of(&source, &module)?;
        resources.bind(&mut module);
        let info = source.validate(&module)?;
        let [vertex, surface] = [VERTEX, SURFACE].map(|hook| find_hook(&source, &module, &info, hook));
        let [vertex, surface] = [vertex?, surface?];
        if vertex.or(surface).is_none() {
            return Err(source.error([], "there is neither a `fn vertex` nor a `fn surface`"));
        }
        refuse_two_samplers(
            &source,
            &module,
            [vertex, surface].into_iter().flatten().map(|hook| &info[hook]),
        )?;

        let name = |variable: Handle<GlobalVariable>| {
            module.global_variables[variable].name.clone().unwrap_or_default()
        };
        let reads = |hook: Handle<Function>| {
            let is_read = |variable: Handle<GlobalVariable>| !info[hook][variable].is_empty();
            Reads {
                time: module
                    .global_variables
                    .iter()
                    .any(|(variable, _)| name(variable) == "time" && is_read(variable)),
                uniforms: resources.uniforms.is_some_and(is_read),
                textures: resources.textures.iter().any(|&(variable, _)| is_read(variable)),
            }
        };
        let mut program = Self {
            stamp: crate::core::slots::fresh_stamp(),
            text: String::new(),
            vertex: vertex.map(reads),
            surface: surface.map(reads),
            uniform_bytes: resources.uniforms.map_or(0, |variable| size_in(&module, variable)),
            textures: resources
                .textures
                .iter()
                .map(|&(variable, dimension)| (name(variable), dimension))
                .collect(),
            samplers: resources.samplers.iter().copied().map(name).collect(),
        };

        rename(&mut module, resources.uniforms);
        // The hooks fill it from the material's slab, with this frame's values or the last's.
        if let Some(variable) = resources.uniforms.map(|variable| &mut module.global_variables[variable]) {
            (variable.space, variable.binding) = (AddressSpace::Private, None);
        }
        program.text = join::completed(
            written(&source, &module)?,
            program.uniform_bytes,
            vertex.is_some(),
            surface.is_some(),
        );

        // wgpu would panic at a fault that shows only in the whole.
        let text = join::joined(Shader::at("render/custom/casters.wgsl"), &program.text);
        let whole = Source { own_start: text.len() + 1, text };
        whole.validate(&whole.parse()?)?;
        Ok(program)
    }
}

fn size_in(module: &Module, variable: Handle<GlobalVariable>) -> u32 {
    module.types[module.global_variables[variable].ty].inner.try_size(module.to_ctx()).unwrap_or(u32::MAX)
}

/// Entry points and pipeline constants are the renderer's affair.
fn refuse_what_is_ours(source: &Source, module: &Module) -> Result<(), Error> {
    if let Some(entry) = module.entry_points.first() {
        let places = entry.function.body.span_iter().map(|(_, &place)| place);
        return Err(source.error(
            places,
            format!("`{}` is an entry point, and a material has only plain functions", entry.name),
        ));
    }
    match module.overrides.iter().next() {
        Some((constant, _)) => Err(source.error(
            [module.overrides.get_span(constant)],
            "a material cannot have an `override`: use a `const` or a uniform",
        )),
        None => Ok(()),
    }
}

/// The renderer must know which materials have holes, since those have no proxies and need their surface in every pass.
fn find_discard(block: &naga::Block) -> Option<Span> {
    block.span_iter().find_map(|(statement, &place)| match statement {
        Statement::Kill => Some(place),
        Statement::Block(inner) => find_discard(inner),
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => {
            find_discard(first).or_else(|| find_discard(second))
        }
        Statement::Switch { cases, .. } => cases.iter().find_map(|case| find_discard(&case.body)),
        _ => None,
    })
}

impl Resources {
    fn of(source: &Source, module: &Module) -> Result<Self, Error> {
        let mut found = Self::default();
        for (handle, variable) in module.global_variables.iter() {
            let refuse = |fault: &str| Err(source.error([module.global_variables.get_span(handle)], fault));
            match (variable.space, &module.types[variable.ty].inner) {
                (AddressSpace::Private, _) => {}
                (AddressSpace::Uniform, _) if found.uniforms.is_some() => {
                    return refuse("a material has one uniform at most: put them all in a struct");
                }
                (AddressSpace::Uniform, _) if size_in(module, handle) > MOST_UNIFORM_BYTES => {
                    return refuse(&format!("a material has {MOST_UNIFORM_BYTES} bytes of uniforms at most"));
                }
                (AddressSpace::Uniform, _) => found.uniforms = Some(handle),
                (_, TypeInner::Sampler { comparison: false }) => found.samplers.push(handle),
                (_, ty) => match dimension_of(ty) {
                    Some(dimension) => found.textures.push((handle, dimension)),
                    None => {
                        return refuse(
                            "a material can bind only a uniform, plain samplers, and 2D, 2D array, 3D or cube textures of `f32`",
                        );
                    }
                },
            }
            if found.textures.len().max(found.samplers.len()) > MOST_TEXTURES {
                return refuse(&format!(
                    "a material has {MOST_TEXTURES} textures and as many samplers at most"
                ));
            }
        }
        Ok(found)
    }

    /// Replaces any group and binding that the host wrote.
    fn bind(&self, module: &mut Module) {
        let others = self.textures.iter().map(|&(variable, _)| variable).chain(self.samplers.iter().copied());
        for (variable, binding) in
            self.uniforms.map(|it| (it, SLAB_BINDING)).into_iter().chain(others.zip(SLAB_BINDING + 1..))
        {
            module.global_variables[variable].binding = Some(ResourceBinding { group: 0, binding });
        }
    }
}

fn dimension_of(ty: &TypeInner) -> Option<TextureViewDimension> {
    let &TypeInner::Image {
        dim,
        arrayed,
        class: ImageClass::Sampled { kind: naga::ScalarKind::Float, multi: false },
    } = ty
    else {
        return None;
    };
    match (dim, arrayed) {
        (ImageDimension::D2, false) => Some(TextureViewDimension::D2),
        (ImageDimension::D2, true) => Some(TextureViewDimension::D2Array),
        (ImageDimension::D3, false) => Some(TextureViewDimension::D3),
        (ImageDimension::Cube, false) => Some(TextureViewDimension::Cube),
        _ => None,
    }
}

/// One of the functions that the renderer calls, if the module has it.
fn find_hook(
    source: &Source,
    module: &Module,
    info: &ModuleInfo,
    (name, [own, other], stage): (&str, [&str; 2], ShaderStages),
) -> Result<Option<Handle<Function>>, Error> {
    let Some((hook, function)) = module.functions.iter().find(|(_, it)| it.name.as_deref() == Some(name))
    else {
        return Ok(None);
    };
    let refuse = |fault: String| Err(source.error([module.functions.get_span(hook)], fault));
    let types = function
        .arguments
        .iter()
        .map(|argument| argument.ty)
        .chain(function.result.as_ref().map(|result| result.ty));
    if function.result.is_none()
        || !types.map(|ty| module.types[ty].name.as_deref()).eq([own, other, own].map(Some))
    {
        return refuse(format!("the types of `{name}` must be `({own}, {other}) -> {own}`"));
    }
    if !info[hook].available_stages.contains(stage) {
        return refuse(format!(
            "`{name}` uses what its stage lacks. A vertex has no derivatives, so sample with `textureSampleLevel`"
        ));
    }
    Ok(Some(hook))
}

/// OpenGL ties a texture to one sampler.
fn refuse_two_samplers<'a>(
    source: &Source,
    module: &Module,
    hooks: impl Iterator<Item = &'a FunctionInfo>,
) -> Result<(), Error> {
    let pairs: Vec<_> = hooks.flat_map(|hook| &hook.sampling_set).collect();
    match pairs.iter().find(|a| pairs.iter().any(|b| a.image == b.image && a.sampler != b.sampler)) {
        Some(pair) => Err(source.error(
            [module.global_variables.get_span(pair.image)],
            "a texture can be sampled with only one sampler",
        )),
        None => Ok(()),
    }
}

/// Each struct that is not built into WGSL, with its members and its size.
fn declared_structs(
    module: &Module,
) -> impl Iterator<Item = (Handle<naga::Type>, &[naga::StructMember], u32)> {
    let is_built_in = |handle| module.special_types.predeclared_types.values().any(|&ty| ty == handle);
    module.types.iter().filter_map(move |(handle, ty)| match &ty.inner {
        TypeInner::Struct { members, span } if !is_built_in(handle) => Some((handle, &members[..], *span)),
        _ => None,
    })
}

/// naga drops `@size` and `@align` when it writes WGSL or GLSL, so the host's bytes would be read from other places.
fn refuse_own_layouts(source: &Source, module: &Module) -> Result<(), Error> {
    let mut layouts = naga::proc::Layouter::default();
    layouts.update(module.to_ctx()).map_err(|error| source.error([], error))?;
    for (handle, members, size) in declared_structs(module) {
        let plain_end = members.iter().try_fold(0, |end, member| {
            let layout = layouts[member.ty];
            (layout.alignment.round_up(end) == member.offset).then_some(member.offset + layout.size)
        });
        if plain_end.is_none_or(|end| layouts[handle].alignment.round_up(end) != size) {
            let fault = "`@size` and `@align` do not hold on every back end: add members for padding";
            return Err(source.error([module.types.get_span(handle)], fault));
        }
    }
    Ok(())
}

/// Gives what the renderer shares the names that `hooks.wgsl` knows it by, and all else names that the renderer never uses.
fn rename(module: &mut Module, uniforms: Option<Handle<GlobalVariable>>) {
    let renamed = |name: &mut Option<String>| {
        *name = name.take().map(|name| match &*name {
            "vertex" | "surface" | "time" => format!("hook_{name}"),
            "Vertex" | "Instance" | "Surface" | "Fragment" => format!("Hook{name}"),
            _ => format!("own_{name}"),
        });
    };
    module.functions.iter_mut().for_each(|(_, it)| renamed(&mut it.name));
    module.constants.iter_mut().for_each(|(_, it)| renamed(&mut it.name));
    module.global_variables.iter_mut().for_each(|(_, it)| renamed(&mut it.name));
    uniforms
        .into_iter()
        .for_each(|variable| module.global_variables[variable].name = Some("hook_uniforms".into()));

    for handle in declared_structs(module).map(|(handle, ..)| handle).collect::<Vec<_>>() {
        let mut ty = module.types[handle].clone();
        renamed(&mut ty.name);
        // Types must stay unique at every step, and the host may have a name that another of its own is about to get.
        while module.types.get(&ty).is_some() {
            renamed(&mut ty.name);
        }
        module.types.replace(handle, ty);
    }
}

fn written(source: &Source, module: &Module) -> Result<String, Error> {
    let flags = naga::back::wgsl::WriterFlags::empty();
    naga::back::wgsl::write_string(module, &source.validate(module)?, flags)
        .map_err(|error| source.error([], error))
}
