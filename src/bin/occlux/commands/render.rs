//! `occlux render`: each pose of a path, as files.

use std::path::PathBuf;
use std::process::ExitCode;

use occlux::headless::{Picture, Sample};
use occlux::import::escaped;
use occlux::{Counters, Settings};

use crate::cli::args::{DrawOptions, MODE_HELP, SCENE_HELP};
use crate::cli::failure::Failure;
use crate::cli::output::{self, Progress};
use crate::cli::setup::{self, Setup};
use crate::cli::source::Source;

#[derive(clap::Args)]
pub struct RenderArgs {
    #[arg(help = SCENE_HELP)]
    scene: PathBuf,
    /// The folder for 0000.png and so on, and stats.jsonl
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[arg(long, value_name = "MODE", default_value = "hybrid", help = MODE_HELP)]
    cull: Settings,
    /// Also write each frame's depth (f32) and ids (u32, node index + 1)
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    options: DrawOptions,
}

pub fn run(args: &RenderArgs) -> Result<ExitCode, Failure> {
    let options = &args.options;
    let (gpu, mut source) = setup::open(&args.scene, options, false)?;
    let (cameras, bake) = (source.cameras(options)?, setup::read_bake(&source, options)?);
    setup::check_filters(&source, options, &args.cull)?;
    let extensions = if args.raw { &["png", "depth", "ids"][..] } else { &["png"] };
    let file = |frame: usize, extension: &str| args.out.join(format!("{frame:04}.{extension}"));
    let frames = (0..cameras.len()).flat_map(|frame| extensions.iter().map(move |it| file(frame, it)));
    let stats_file = args.out.join("stats.jsonl");
    source.protect(frames.chain([stats_file.clone()]), options.inputs())?;
    let mut canvas = options.canvas(&gpu)?;
    let mut setup = Setup::new(&gpu, &mut source, options, bake)?;
    let mut view = setup.view(options.settings(args.cull));
    std::fs::create_dir_all(&args.out).map_err(|error| Failure::in_file(&args.out, error))?;

    let mut stats = String::new();
    for (frame, camera) in Progress::over("rendering", &cameras) {
        let mut encoder = gpu.encoder();
        let target = if args.raw { canvas.target_with_ids() } else { canvas.target() };
        (setup.play(frame).and_then(|()| setup.renderer.render(&mut encoder, &mut view, camera, &target)))
            .map_err(|error| Failure::from(error).about(&source.name))?;
        let picture = if args.raw { canvas.read(encoder) } else { canvas.read_color(encoder) }?;
        stats += &stats_line(&super::measure::counters(&mut view)?);

        output::write_png(&file(frame, "png"), &picture)?;
        if args.raw {
            let depth: Vec<_> = first_samples(&picture).map(|sample| sample.depth.to_le_bytes()).collect();
            output::write(&file(frame, "depth"), depth.as_flattened())?;
            output::write(&file(frame, "ids"), node_ids(&picture, &source, &setup).as_flattened())?;
        }
    }
    output::write(&stats_file, stats.as_bytes())?;
    let (frames, folder) = (cameras.len(), escaped(&args.out.display().to_string()));
    output::note(format_args!("Wrote {frames} frame{} to {folder}", if frames == 1 { "" } else { "s" }));
    Ok(ExitCode::SUCCESS)
}

fn stats_line(counters: &Counters) -> String {
    let Counters { frame, instances, drawn, culled, occluded, occluders, triangles, rescued, .. } = counters;
    let line = serde_json::json!({
        "frame": frame, "instances": instances, "drawn": drawn, "culled": culled, "occluded": occluded,
        "occluders": occluders, "triangles": triangles, "rescued": rescued, "method": counters.method.name(),
    });
    format!("{line}\n")
}

/// The files of `--raw` have one value for each pixel.
fn first_samples(picture: &Picture) -> impl Iterator<Item = &Sample> {
    picture.samples.iter().step_by(picture.samples.len() / picture.color.len())
}

fn node_ids(picture: &Picture, source: &Source, setup: &Setup) -> Vec<[u8; 4]> {
    let node = |index| Some(source.model.placements[setup.placement(index)?].node + 1);
    first_samples(picture).map(|sample| sample.instance().and_then(node).unwrap_or(0).to_le_bytes()).collect()
}
