//! `occlux tour`: the path that `compare` takes, as a file.

use std::path::PathBuf;
use std::process::ExitCode;

use occlux::import::{escaped, write_path};

use crate::cli::args::{Assets, SCENE_HELP};
use crate::cli::failure::Failure;
use crate::cli::output;
use crate::cli::route::Route;
use crate::cli::source::Source;

#[derive(clap::Args)]
pub struct TourArgs {
    #[arg(help = SCENE_HELP)]
    scene: PathBuf,
    #[command(flatten)]
    assets: Assets,
    /// The camera path to write, for --path
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(args: &TourArgs) -> Result<ExitCode, Failure> {
    output::check_writable(&args.out)?;
    let source = Source::open_to_survey(&args.scene, &args.assets.load_options())?;
    source.protect([&args.out], [])?;
    let route = Route::tour(&source.model);
    let busy = output::writing();
    write_path(&args.out, &route.poses, &source.model)?;
    drop(busy);
    let name = escaped(&args.out.to_string_lossy());
    output::print(format_args!("Wrote {} poses to {name}: {}.", route.poses.len(), route.kind))?;
    if let Some(near) = route.near {
        output::print(format_args!("The scene is tiny, so give --near {near} with this path."))?;
    }
    Ok(ExitCode::SUCCESS)
}
