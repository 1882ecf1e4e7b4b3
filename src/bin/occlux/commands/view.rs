//! `occlux [SCENE]`: the viewer, or the next best thing where there is no display.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use occlux::headless::Canvas;
use occlux::import::escaped;
use occlux::{Mode, RenderView};

use super::compare::{self, CompareArgs, Contender};
use crate::args::ViewArgs;
use crate::failure::Failure;
use crate::output;
use crate::setup::{self, Setup};
use crate::source::Source;

#[cfg(feature = "viewer")]
pub fn run(args: &ViewArgs) -> Result<ExitCode, Failure> {
    match winit::event_loop::EventLoop::new() {
        Ok(events) => crate::viewer::run(events, args).map(|()| ExitCode::SUCCESS),
        // winit starts its message with a place in its own source.
        Err(error) => without_display(args, error.to_string().rsplit(": ").next().unwrap_or_default()),
    }
}

#[cfg(not(feature = "viewer"))]
pub fn run(args: &ViewArgs) -> Result<ExitCode, Failure> {
    without_display(args, "this build has no viewer")
}

/// Writes a picture of the first pose, and compares the mode with the frustum alone.
fn without_display(args: &ViewArgs, why: &str) -> Result<ExitCode, Failure> {
    let start = Instant::now();
    let source = Source::open(&args.scene)?;
    let (cameras, bake) = (source.cameras(&args.options)?, setup::read_bake(&source, &args.options)?);
    setup::check_filters(&source, &args.options, &args.cull)?;
    output::note(format_args!(
        "There is no display to open a window on ({why}). Writing a picture and comparing modes instead."
    ));

    let mut options = args.options.clone();
    options.shadows.get_or_insert(true);
    let gpu = setup::gpu(false)?;
    let canvas = Canvas::new(&gpu, options.size[0], options.size[1])?;
    let mut setup = Setup::new(&gpu, &source, &options, bake)?;
    let (mut view, mut encoder) =
        (RenderView::new(&setup.renderer, options.settings(args.cull)), gpu.encoder());
    setup.renderer.render(&mut encoder, &mut view, &cameras[0], &canvas.target())?;
    let name = unused_name(&format!("occlux-{}", stem(&args.scene)), "png");
    output::write_png(&name, &canvas.read(encoder)?)?;
    output::note(format_args!("Wrote {}", escaped(&name.to_string_lossy())));
    drop((setup, view, canvas));

    let mut cull = vec![Mode::Frustum.into(), args.cull];
    cull.dedup();
    let cull = cull.into_iter().map(|settings| Contender(settings.to_string(), Some(settings))).collect();
    let (scene, options) = (args.scene.clone(), args.options.clone());
    compare::compare(
        &CompareArgs { scene, cull, json: false, passes: false, no_check: false, baseline: false, options },
        &source,
        start,
    )
}

/// A scene's name with no folder or extension.
pub fn stem(scene: impl AsRef<Path>) -> String {
    scene.as_ref().file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// `base.extension`, numbered if need be so that it is never a file that is already there.
pub fn unused_name(base: &str, extension: &str) -> PathBuf {
    let name = |n| if n == 1 { format!("{base}.{extension}") } else { format!("{base}-{n}.{extension}") };
    (1..).map(name).map(PathBuf::from).find(|name| !name.exists()).unwrap_or_default()
}
