//! Times Bevy with the lens and size of `occlux compare`, flat or lit.
//! `scripts/performance` builds and runs it. Prints one JSON object.

mod engine;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use bevy::prelude::*;

use engine::{Engine, Look, SetUp};

type Outcome<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str =
    "usage: occlux-peer SCENE PATH SET_UP [--lit DISTANCE] [--give-up MS] [--picture FILE.png]
  SET_UP     frustum or occlusion. Add -gpu to turn CPU culling off
  --lit      keep the materials, and add a sun whose shadows reach this far. 0 is none
  --give-up  stop early once the timed frames add up to this
  --picture  save the last frame";

/// Untimed frames at the first pose, in which pipelines compile and occlusion culling finds its feet.
const WARM_UP_FRAMES: usize = 4;

fn set_up(name: &str) -> Outcome<SetUp> {
    let (culling, cpu_culling) = name.strip_suffix("-gpu").map_or((name, true), |rest| (rest, false));
    match culling {
        "frustum" | "occlusion" => Ok(SetUp { occlusion: culling == "occlusion", cpu_culling }),
        _ => Err(USAGE.into()),
    }
}

/// Reads six numbers a line: the eye, then the target.
fn read_path(file: &str) -> Outcome<Vec<Transform>> {
    let text = std::fs::read_to_string(file).map_err(|error| format!("{file:?}: {error}"))?;
    let pose = |line: &str| {
        let numbers: Option<Vec<f32>> = line.split_whitespace().map(|word| word.parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[x, y, z, u, v, w]) => Ok(Transform::from_xyz(x, y, z).looking_at(vec3(u, v, w), Dir3::Y)),
            _ => Err(format!("{file:?}: {line:?} is not six numbers").into()),
        }
    };
    text.lines().filter(|line| !line.trim().is_empty()).map(pose).collect()
}

fn run(args: &[String]) -> Outcome<()> {
    let [scene, path, name, options @ ..] = args else { return Err(USAGE.into()) };
    let (mut look, mut give_up, mut picture) = (Look::Flat, f64::INFINITY, None);
    for option in options.chunks(2) {
        match option {
            [flag, value] if flag == "--lit" => {
                look = Look::Lit { shadow_distance: value.parse().map_err(|_| USAGE)? };
            }
            [flag, value] if flag == "--give-up" => give_up = value.parse().map_err(|_| USAGE)?,
            [flag, value] if flag == "--picture" => picture = Some(PathBuf::from(value)),
            _ => return Err(USAGE.into()),
        }
    }
    let (set_up, poses) = (set_up(name)?, read_path(path)?);
    let first = *poses.first().ok_or_else(|| format!("{path:?} has no poses"))?;

    let start = Instant::now();
    let mut engine = Engine::open(scene.as_ref(), set_up, look, first)?;
    let load_seconds = start.elapsed().as_secs_f64();
    for _ in 0..WARM_UP_FRAMES {
        engine.frame(first)?;
    }
    let mut frames = Vec::new();
    for pose in poses {
        frames.push(engine.frame(pose)?.as_secs_f64() * 1e3);
        if frames.iter().sum::<f64>() > give_up {
            break;
        }
    }
    if let Some(file) = picture {
        engine.save(file)?;
    }
    let adapter = engine.adapter().replace(['"', '\\'], "");
    println!(r#"{{"adapter":"{adapter}","load_s":{load_seconds},"frame_ms":{frames:?}}}"#);
    Ok(())
}

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("occlux-peer: {error}");
            ExitCode::from(2)
        }
    }
}
