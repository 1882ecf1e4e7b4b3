//! naga validates and translates every shader, and checks struct layouts against Rust's.

use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::{FILES, Shader};

pub(crate) fn parse(shader: &Shader) -> naga::Module {
    let source = shader.source();
    naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}: {}", shader.path, error.emit_to_string(&source)))
}

/// Every file that has an entry point, with what it uses.
pub(super) fn all() -> Vec<Shader> {
    let has_entry_point =
        |text: &str| ["@compute", "@vertex", "@fragment"].iter().any(|stage| text.contains(stage));
    let shaders = FILES.iter().filter(|(_, text)| has_entry_point(text)).map(|(path, _)| Shader::at(path));
    let variants = |shader: Shader| match shader.path {
        "headless/capture.wgsl" => [false, true].map(super::capture).to_vec(),
        // It is whole only with a host's shader.
        "render/custom/casters.wgsl" => Vec::new(),
        _ => vec![shader],
    };
    shaders.flat_map(variants).collect()
}

/// The size of a WGSL struct, and the name and offset of each member.
pub(crate) fn layout(shader: &Shader, name: &str) -> (usize, Vec<(String, usize)>) {
    let module = parse(shader);
    let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).expect(name);
    let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
    let member = |member: &naga::StructMember| (member.name.clone().unwrap(), member.offset as usize);
    (*span as usize, members.iter().map(member).collect())
}

/// The value of a WGSL `u32` constant.
pub(crate) fn constant(shader: &Shader, name: &str) -> u32 {
    let module = parse(shader);
    let (_, found) =
        module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name)).expect(name);
    match module.global_expressions[found.init] {
        naga::Expression::Literal(naga::Literal::U32(value)) => value,
        ref other => panic!("{name} is {other:?}"),
    }
}

/// Asserts that a Rust struct has the size of its WGSL namesake, and the same members at the same offsets.
macro_rules! assert_layout {
    ($shader:expr, $wgsl:literal, $rust:ty, $($field:ident)+) => {
        assert_eq!(
            $crate::gpu::shader::tests::layout(&$shader, $wgsl),
            (size_of::<$rust>(), vec![$((stringify!($field).to_owned(), std::mem::offset_of!($rust, $field))),+]),
        )
    };
}
pub(crate) use assert_layout;

/// Asserts that Rust constants have the values of their WGSL namesakes.
macro_rules! assert_constants {
    ($shader:expr, $($name:ident)+) => {
        $(assert_eq!(u64::from($crate::gpu::shader::tests::constant(&$shader, stringify!($name))), $name as u64);)+
    };
}
pub(crate) use assert_constants;

#[test]
fn every_shader_validates_and_translates_to_spirv_msl_and_hlsl() {
    for shader in &all() {
        let module = parse(shader);
        let info = Validator::new(ValidationFlags::all(), Capabilities::default())
            .validate(&module)
            .unwrap_or_else(|error| panic!("{}: {}", shader.path, error.emit_to_string(&shader.source())));
        assert!(!module.entry_points.is_empty());
        let (module, info) = process_overrides(&module, &info, None, &Default::default()).expect(shader.path);

        spv::write_vec(&module, &info, &Default::default(), None).expect(shader.path);

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, translated) =
            msl::write_string(&module, &info, &options, &Default::default()).expect(shader.path);
        assert!(translated.entry_point_names.iter().all(Result::is_ok), "{}", shader.path);

        let mut text = String::new();
        let translated = hlsl::Writer::new(&mut text, &Default::default(), &Default::default())
            .write(&module, &info, None)
            .expect(shader.path);
        assert!(translated.entry_point_names.iter().all(Result::is_ok), "{}", shader.path);
    }
}
