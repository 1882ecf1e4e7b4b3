//! `occlux bake`: the table from cell to visible set.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use occlux::Aabb;
use occlux::bake::{BakeOptions, bake};
use occlux::glam::DVec3;
use occlux::import::escaped;
use occlux::model::Proxies;

use crate::cli::args::{self, Assets, ProxiesArg, SCENE_HELP};
use crate::cli::failure::Failure;
use crate::cli::output::{self, Progress, count};
use crate::cli::source::Source;

#[derive(clap::Args)]
pub struct BakeArgs {
    #[arg(help = SCENE_HELP)]
    scene: PathBuf,
    #[command(flatten)]
    assets: Assets,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The side of a cell
    #[arg(long, value_name = "SIZE", default_value = "8", value_parser = args::positive)]
    cell: f32,
    /// Two corners of the box that the camera will be in [default: the whole scene]
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", value_parser = args::region, allow_hyphen_values = true)]
    region: Option<[DVec3; 2]>,
    /// Which proxies hide things
    #[arg(long, value_enum, default_value = "both")]
    proxies: ProxiesArg,
}

pub fn run(args: &BakeArgs) -> Result<ExitCode, Failure> {
    // A bake can take minutes, so a place that cannot be written is refused first.
    output::check_writable(&args.out)?;
    let source = Source::open_to_survey(&args.scene, &args.assets.load_options())?;
    source.protect([&args.out], [])?;
    let (mut options, proxies) = (BakeOptions::default(), Proxies::from(args.proxies));
    let in_model = |corner: DVec3| (corner - source.model.origin).as_vec3();
    options.region = args.region.map(|corners| Aabb::from_points(corners.map(in_model)));
    options.cell_size = args.cell;
    (options.authored_proxies, options.generated_proxies) = (proxies.authored(), proxies.generated());

    let (start, mut progress) = (Instant::now(), Progress::new("baking"));
    let table = bake(&source.model, &options, |done, all| progress.step(done, all));
    drop(progress);
    let table = table.map_err(|error| Failure::in_file(&source.name, error))?;
    let (bytes, [x, y, z]) = (table.to_bytes(), table.cells());
    output::write(&args.out, &bytes)?;
    let (file, size, seconds) =
        (escaped(&args.out.display().to_string()), count(bytes.len()), start.elapsed().as_secs_f32());
    output::print(format_args!("Wrote {file}: {x} x {y} x {z} cells, {size} bytes, in {seconds:.1} s"))?;
    Ok(ExitCode::SUCCESS)
}
