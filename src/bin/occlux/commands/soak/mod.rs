//! `occlux soak`: random scenes, cameras, sizes and edits through every exact mode, against `off`.

mod kit;
mod lamps;
mod poses;
mod rig;
mod style;
mod sway;
mod waste;
mod world;

use std::collections::VecDeque;
use std::process::ExitCode;

use fastrand::Rng;
use occlux::glam::Vec3;
use occlux::headless::Gpu;
use occlux::{Renderer, Shading, ShadowCounters, wgpu};

use self::kit::Kit;
use self::rig::{Rig, Shot};
use self::style::{NEXT_IN_STYLE, Style};
use self::waste::Waste;
use self::world::World;
use crate::cli::failure::{FOUND_FAULTS, Failure};
use crate::cli::output::{self, Progress, count};
use crate::cli::setup;

/// Half the size of the space that things are scattered in, in metres.
const REACH: Vec3 = Vec3::new(14.0, 3.0, 14.0);
/// Submissions in a scene's life. One with shadows is dearer, and far more so if many lamps cast, so it lives less long.
const TICKS: u32 = 40;
const TICKS_WITH_SUN: u32 = 16;
const TICKS_WITH_MANY_CASTING: u32 = 5;
/// A run has at most this many rounds, each of one [`Style`]. Compiling a style's pipelines takes longer than drawing a scene
/// with them, so in a long run a round has many scenes.
const ROUNDS: u64 = 40;
/// A renderer keeps every pipeline that it has made, and on lavapipe each holds megabytes. One that has drawn this many frames
/// is replaced when its round ends.
const RENDERER_FRAMES: u64 = 300;

#[derive(clap::Args)]
pub struct SoakArgs {
    /// How many frames to compare, at least
    #[arg(long, default_value = "1000")]
    frames: u64,
    /// The first scene's seed, from which the others follow
    #[arg(long, default_value = "1")]
    seed: u64,
    /// Use a device with WebGPU's default limits and no optional feature
    #[arg(long)]
    baseline: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Tally {
    frames: u64,
    edits: u64,
    wrong_pixels: u64,
    tie_pixels: u64,
    stray_pixels: u64,
    /// Instances that showed in a frame and were reported hidden in it.
    wrong_answers: u64,
    occluded: u64,
    culled_lamps: u64,
    /// Vertices that the GPU skinned or morphed.
    deformed: u64,
    /// Frames with generated levels of detail.
    simplified: u64,
    /// Frames whose lists overflowed, and submits that wgpu rejected.
    spills: u64,
    rejections: u64,
    waste: Waste,
    shadows: ShadowTally,
}

#[derive(Default)]
struct ShadowTally {
    frames: u64,
    /// Pages that were drawn, and that were sampled as an earlier frame had left them.
    drawn_pages: u64,
    kept_pages: u64,
    /// Frames whose pages did not fit at full resolution, and whose lists of casters overflowed.
    coarsened: u64,
    spills: u64,
}

impl ShadowTally {
    fn add(&mut self, frame: ShadowCounters) {
        self.frames += 1;
        self.drawn_pages += u64::from(frame.drawn_pages);
        self.kept_pages += u64::from(frame.pages - frame.drawn_pages);
        self.coarsened += u64::from(frame.coarsened > 0);
        self.spills += u64::from(frame.spilled);
    }
}

pub async fn run(args: &SoakArgs) -> Result<ExitCode, Failure> {
    let gpu = setup::request_gpu(args.baseline).await?;
    let (mut tally, mut progress, mut first_seed) = (Tally::default(), Progress::new("soaking"), args.seed);
    while tally.frames < args.frames {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
        let (kit, renderer_end) = (Kit::new(&mut renderer)?, tally.frames + RENDERER_FRAMES);
        while tally.frames < renderer_end.min(args.frames) {
            let (mut seed, round_end) = (first_seed, tally.frames + args.frames.div_ceil(ROUNDS));
            while tally.frames < round_end.min(args.frames) {
                scene(&gpu, &mut renderer, &kit, seed, &mut tally).await?;
                seed = seed.wrapping_add(NEXT_IN_STYLE);
                progress.set((tally.frames as f32 / args.frames as f32).min(1.0));
            }
            first_seed = first_seed.wrapping_add(1);
        }
    }
    drop(progress);

    let Tally {
        frames,
        edits,
        wrong_pixels,
        tie_pixels,
        stray_pixels,
        wrong_answers,
        occluded,
        culled_lamps,
        deformed,
        simplified,
        spills,
        rejections,
        waste,
        shadows,
    } = tally;
    if args.json {
        output::print(serde_json::json!({
            "adapter": gpu.name(), "frames": frames, "edits": edits, "occluded": occluded, "deformed_vertices": deformed,
            "frames_with_detail": simplified, "culled_lights": culled_lamps,
            "wrong_pixels": wrong_pixels, "tie_pixels": tie_pixels, "stray_pixels": stray_pixels,
            "wrong_answers": wrong_answers, "overflows": spills, "rejected_submits": rejections,
            "frames_with_shadows": shadows.frames, "drawn_shadow_pages": shadows.drawn_pages, "kept_shadow_pages": shadows.kept_pages,
            "coarsened_shadows": shadows.coarsened, "shadow_overflows": shadows.spills,
            "waste": waste.ratio(), "lasting_excesses": waste.lasting,
        }))?;
    } else {
        let [frames, edits, occluded, wrong, ties, strays, answers] =
            [frames, edits, occluded, wrong_pixels, tie_pixels, stray_pixels, wrong_answers].map(count);
        output::print(gpu.name())?;
        output::print(format_args!("{frames} frames, {edits} edits, {occluded} instances occluded"))?;
        output::print(format_args!("{} lights were culled", count(culled_lamps)))?;
        let [frames, drawn, kept, coarsened, spilled] =
            [shadows.frames, shadows.drawn_pages, shadows.kept_pages, shadows.coarsened, shadows.spills]
                .map(count);
        output::print(format_args!(
            "{frames} frames had shadows, which drew {drawn} pages and kept {kept}; {coarsened} were coarsened and {spilled} overflowed"
        ))?;
        output::print(format_args!(
            "{} vertices were skinned or morphed, and {} frames had generated levels of detail",
            count(deformed),
            count(simplified)
        ))?;
        output::print(format_args!(
            "{wrong} wrong pixels, {answers} wrong answers, {ties} ties, {strays} strays"
        ))?;
        output::print(format_args!(
            "{} frames overflowed, and {} submits were rejected",
            count(spills),
            count(rejections)
        ))?;
        let (ratio, lasting) = (waste.ratio(), count(waste.lasting));
        output::print(format_args!(
            "hybrid drew {ratio:.2} times what a still camera does, with {lasting} lasting excesses"
        ))?;
    }
    Ok(if wrong_pixels + tie_pixels + wrong_answers + waste.lasting > 0 {
        FOUND_FAULTS.into()
    } else {
        ExitCode::SUCCESS
    })
}

/// Lives through one scene. Submissions are held back, so that results arrive 1 to 5 frames late.
async fn scene(
    gpu: &Gpu,
    renderer: &mut Renderer,
    kit: &Kit,
    seed: u64,
    tally: &mut Tally,
) -> Result<(), Failure> {
    let (style, mut random) = (Style::of(seed), Rng::with_seed(seed));
    let (mut world, watches_waste) =
        (World::new(&gpu.device, renderer, kit, style.light, &mut random)?, random.u32(..4) == 0);
    let mut rig = |style| Rig::new(gpu, renderer, &world, style, watches_waste, &mut random);
    let mut rigs = [rig(style.rigs[0])?, rig(style.rigs[1])?];

    // Waste needs every frame's counters, and a view has only so many results in flight.
    let delay = if watches_waste { 1 } else { random.u32(1..=5) as usize };
    let mut held: VecDeque<(u32, wgpu::CommandBuffer, Vec<Shot>)> = VecDeque::new();
    let ticks = match renderer.lighting() {
        _ if world.lamps.do_many_cast() => TICKS_WITH_MANY_CASTING,
        lighting if lighting.shading == Shading::Lit && lighting.shadow_distance.is_some() => TICKS_WITH_SUN,
        _ => TICKS,
    };
    for tick in 0..ticks {
        let (mut encoder, mut shots) = (gpu.encoder(), Vec::new());
        for rig in &mut rigs {
            // Edits fall between the views of one submission too.
            tally.edits += world.edit(renderer, kit, &mut random)?;
            world.drive(&gpu.device, &mut encoder, &mut random);
            shots.push(rig.shoot(gpu, renderer, &mut encoder, &world, &mut random)?);
        }
        if held.is_empty() && random.u32(..12) == 0 {
            tally.rejections += 1;
            reject(gpu, encoder);
            gpu.idle().await?;
            continue;
        }
        held.push_back((tick, encoder.finish(), shots));
        let keep = if tick + 1 < ticks { delay - 1 } else { 0 };
        for (tick, commands, shots) in held.drain(..held.len().saturating_sub(keep)) {
            gpu.queue.submit([commands]);
            for (rig, shot) in rigs.iter_mut().zip(shots) {
                rig.judge(renderer, shot, tally, |fault| {
                    output::note(format_args!("seed {seed}, tick {tick}: {fault}"))
                })
                .await?;
            }
        }
    }
    Ok(world.remove(renderer)?)
}

/// Submits an encoder with a mistake in it, such as a host might make.
fn reject(gpu: &Gpu, mut encoder: wgpu::CommandEncoder) {
    let _expected = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
    encoder.begin_compute_pass(&Default::default()).dispatch_workgroups(1, 1, 1);
    gpu.queue.submit([encoder.finish()]);
}

/// An index that a seed makes the same whatever the width of `usize`.
fn below(random: &mut Rng, count: usize) -> usize {
    random.u32(..count as u32) as usize
}

fn between(random: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * random.f32()
}

/// A point within `reach` of the origin along each axis.
fn within(random: &mut Rng, reach: Vec3) -> Vec3 {
    reach * Vec3::from_array(std::array::from_fn(|_| between(random, -1.0, 1.0)))
}
