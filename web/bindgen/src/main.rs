//! `occlux-bindgen WASM FOLDER NAME`. The wasm-bindgen program does the same, but is far longer to
//! build and must be kept at the lock file's version by hand. With `OCCLUX_NO_START` set, loading the
//! module does not call its `main`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [wasm, folder, name] = <[String; 3]>::try_from(std::env::args().skip(1).collect::<Vec<_>>())
        .map_err(|_| "usage: occlux-bindgen WASM FOLDER NAME")?;
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(wasm).out_name(&name).web(true)?.omit_default_module_path(false);
    bindgen.emit_start(std::env::var_os("OCCLUX_NO_START").is_none());
    Ok(bindgen.typescript(true).remove_name_section(true).generate(folder)?)
}
