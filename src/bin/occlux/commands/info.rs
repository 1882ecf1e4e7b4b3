//! `occlux info`: what a scene holds.

use std::path::PathBuf;
use std::process::ExitCode;

use occlux::Aabb;
use occlux::glam::Vec3;
use occlux::import::escaped;

use crate::cli::args::{Assets, SCENE_HELP};
use crate::cli::failure::Failure;
use crate::cli::output::{self, count};
use crate::cli::source::Source;

#[derive(clap::Args)]
pub struct InfoArgs {
    #[arg(help = SCENE_HELP)]
    scene: PathBuf,
    #[command(flatten)]
    assets: Assets,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &InfoArgs) -> Result<ExitCode, Failure> {
    let Source { model, name, .. } = Source::open(&args.scene, &args.assets.load_options())?;
    let Aabb { min, max } = Some(model.exact_bounds())
        .filter(|bounds| !bounds.is_empty())
        .unwrap_or(Aabb::new(Vec3::ZERO, Vec3::ZERO));
    let [min, max] = [min, max].map(|corner| model.in_file(corner));
    // A node with several primitives has a mark for each, but is one occluder to its author.
    let occluders =
        model.occluders.iter().map(|mark| mark.node).collect::<std::collections::HashSet<_>>().len();
    let counts = [
        ("instances", model.placements.len() as u64),
        ("triangles", model.triangles()),
        ("meshes", model.primitives.len() as u64),
        ("materials", model.materials.len() as u64),
        ("occluders", occluders as u64),
        ("portals", model.portals.len() as u64),
        ("rooms", model.rooms.len() as u64),
        ("cameras", model.cameras.len() as u64),
    ];
    if args.json {
        let mut object =
            serde_json::json!({ "min": min.to_array(), "max": max.to_array(), "warnings": model.warnings });
        counts.iter().for_each(|&(name, number)| object[name] = number.into());
        output::print(object)?;
    } else {
        output::print(escaped(&name))?;
        counts.iter().try_for_each(|&(name, number)| {
            output::print(format_args!("  {name:10} {:>14}", count(number)))
        })?;
        output::print(format_args!("  bounds     {min:.3} to {max:.3}"))?;
    }
    Ok(ExitCode::SUCCESS)
}
