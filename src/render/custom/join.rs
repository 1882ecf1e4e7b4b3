//! Joins a material's own WGSL to the renderer's shaders.

use crate::gpu::shader::Shader;

/// Where a material's *slab* is in the frame's group. Its textures follow, and then its samplers.
///
/// The slab has the uniforms, those of the view's last frame, and the margin. They are one binding, since Mesa 22's lavapipe
/// corrupts its memory if a shader branches on what a stage's fourth uniform buffer holds, unless that is its first word.
pub(crate) const SLAB_BINDING: u32 = 17;
pub(crate) const MOST_UNIFORM_BYTES: u32 = 1024;
pub(crate) const LAST_UNIFORMS_AT: u32 = MOST_UNIFORM_BYTES + 16;
pub(crate) const MARGIN_AT: u32 = 2 * LAST_UNIFORMS_AT;
/// It suits any device's alignment.
pub(crate) const SLAB_BYTES: u32 = (MARGIN_AT + 4).next_multiple_of(256);

/// What a shader gets in place of a function that it lacks.
const NO_VERTEX: &str = "fn hook_vertex(v: HookVertex, instance: HookInstance) -> HookVertex { return v; }\n";
const NO_SURFACE: &str = "fn hook_surface(s: HookSurface, at: HookFragment) -> HookSurface { return s; }\n";

pub(super) fn prelude() -> String {
    Shader::at("render/custom/prelude.wgsl").source()
}

/// Adds the rest of what `hooks.wgsl` needs to a shader whose names have been changed to suit that.
pub(super) fn completed(mut own: String, uniform_bytes: u32, has_vertex: bool, has_surface: bool) -> String {
    const UNIFORMS: &str = "var<private> hook_uniforms: ";
    let uniforms =
        own.lines().find_map(|line| line.strip_prefix(UNIFORMS)?.strip_suffix(';')).map(str::to_owned);
    let uniforms = uniforms.unwrap_or_else(|| {
        own += &format!("{UNIFORMS}f32;\n");
        "f32".into()
    });
    let lacking = [(has_vertex, NO_VERTEX), (has_surface, NO_SURFACE)]
        .map(|(has_it, stand_in)| if has_it { "" } else { stand_in })
        .concat();
    // GL would ignore `@size`.
    let padding = format!("array<vec4f, {}>", (LAST_UNIFORMS_AT - uniform_bytes.max(4)) / 16);
    format!(
        "{own}{lacking}
        struct HookSlab {{ now: {uniforms}, after_now: {padding}, last: {uniforms}, after_last: {padding}, margin: f32 }}
        @group(0) @binding({SLAB_BINDING}) var<uniform> hook_slab: HookSlab;
        fn hook_margin() -> f32 {{ return hook_slab.margin; }}
        fn hook_take_uniforms(is_last: bool) {{
            if is_last {{ hook_uniforms = hook_slab.last; }} else {{ hook_uniforms = hook_slab.now; }}
        }}"
    )
}

/// What a material that has no shader, and so no slab, is joined with when it needs the hooks for motion vectors.
pub(crate) fn no_shader() -> String {
    let prelude = prelude().replace("struct ", "struct Hook").replace("> time", "> hook_time");
    format!(
        "{prelude}{NO_VERTEX}{NO_SURFACE}fn hook_margin() -> f32 {{ return 0.0; }}\nfn hook_take_uniforms(is_last: bool) {{}}"
    )
}

/// One of the renderer's shaders, with hooks that call `own`.
pub(crate) fn joined(shader: Shader, own: &str) -> String {
    let ours = shader.source_with_only(|path| path != "render/no_hooks.wgsl").replace("//+ ", "");
    // A browser would refuse a derivative under a branch, which naga has let through.
    format!(
        "diagnostic(off, derivative_uniformity);\n{ours}{}{own}",
        Shader::at("render/custom/hooks.wgsl").source()
    )
}
