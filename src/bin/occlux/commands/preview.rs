//! `occlux [SCENE]`: what stands in for the viewer where there is no display.

use std::process::ExitCode;

use occlux::import::escaped;
use web_time::Instant;

use super::compare;
use super::compare::trial::{Request, Trial};
use crate::cli::args::ViewArgs;
use crate::cli::failure::Failure;
use crate::cli::names::{stem, unused_name};
use crate::cli::output;
use crate::cli::setup::{self, Setup};

/// Writes a picture of the first pose, and compares the mode with the frustum alone.
pub fn run(args: &ViewArgs, why: &str) -> Result<ExitCode, Failure> {
    let start = Instant::now();
    let (gpu, mut source) = setup::open(&args.scene, &args.options, false)?;
    let (cameras, bake) = (source.cameras(&args.options)?, setup::read_bake(&source, &args.options)?);
    setup::check_filters(&source, &args.options, &args.cull)?;
    output::note(format_args!(
        "There is no display to open a window on ({why}). Writing a picture and comparing modes instead."
    ));

    let options = args.options.as_viewed(&gpu);
    let canvas = options.canvas(&gpu)?;
    let mut setup = Setup::new(&gpu, &mut source, &options, bake)?;
    let (mut view, mut encoder) = (setup.view(options.settings(args.cull)), gpu.encoder());
    setup.renderer.render(&mut encoder, &mut view, &cameras[0], &canvas.target())?;
    let name = unused_name(&format!("occlux-{}", stem(&args.scene)), "png");
    output::write_png(&name, &canvas.read(encoder)?)?;
    output::note(format_args!("Wrote {}", escaped(&name.to_string_lossy())));
    drop((setup, view, canvas));

    let trial = Trial::prepare(Request::against_frustum(args.cull, options), gpu, source.reloaded()?, start)?;
    compare::run_and_print(trial, false, None)
}
