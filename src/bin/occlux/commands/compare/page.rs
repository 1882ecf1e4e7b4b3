//! The report: one HTML page with no script, which asks for nothing outside itself. `templates/report.html` lays it
//! out, and escapes all that it is given.

use askama::Template;
use base64::Engine;
use image::codecs::jpeg::JpegEncoder;
use image::{ImageError, RgbImage, imageops};
use occlux::import::escaped;

use super::chart::{self, Drawing};
use super::exhibits::{Exhibits, Shot, Waste};
use super::findings::{Findings, Row};
use super::plan::{self, Plan};
use super::table;
use super::verdict::{self, milliseconds};
use crate::cli::output::count;
use crate::commands::measure::WorstFrame;

/// The longest side of a frame's picture.
const LARGEST: u32 = 960;
/// The most characters of a name that are shown.
const LONGEST_NAME: usize = 200;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    file: String,
    heading: [String; 2],
    verdict: Vec<String>,
    times: Drawing,
    frames: Vec<FrameFigure>,
    faults: Vec<FaultFigure<'a>>,
    plan_size: [u32; 2],
    plans: Vec<PlanFigure>,
    /// The mode that the pictures and the meshes are of.
    subject: &'a str,
    meshes: Vec<MeshRow>,
    columns: [&'static str; 11],
    modes: Vec<ModeRow<'a>>,
    notes: Vec<String>,
}

struct FrameFigure {
    letter: char,
    title: &'static str,
    number: usize,
    image: String,
    costs: Vec<String>,
}

/// The frame in which a mode changed the most pixels.
struct FaultFigure<'a> {
    mode: &'a str,
    number: usize,
    pixels: String,
    image: String,
}

struct PlanFigure {
    image: String,
    tour: Drawing,
    height: Option<String>,
}

struct MeshRow {
    cells: [String; 6],
    /// Its waste, as a share of the worst mesh's.
    share: f64,
}

struct ModeRow<'a> {
    name: &'a str,
    color: &'static str,
    cells: [String; 11],
}

pub fn write(findings: &Findings<'_>, exhibits: &Exhibits) -> Result<String, Box<dyn std::error::Error>> {
    // The file's name alone, since a page is passed on and its folders are nobody else's business.
    let file = std::path::Path::new(&findings.source.name).file_name().unwrap_or_default();
    let frames =
        exhibits.shots.iter().enumerate().map(|(index, shot)| frame(findings, exhibits, index, shot));
    let plans = exhibits.plans.iter().map(|plan| plan_figure(findings, exhibits, plan));
    let modes = findings.rows.iter().map(|row| ModeRow {
        name: row.name(),
        color: chart::color(findings, row),
        cells: table::cells(findings, row),
    });
    let faults = findings.rows.iter().filter_map(|row| Some((row.name(), row.worst_frame.as_ref()?)));
    let faults = faults.map(|(mode, WorstFrame { frame, pixels, marked })| {
        data_url(marked).map(|image| FaultFigure { mode, number: *frame, pixels: count(*pixels), image })
    });
    let page = Page {
        file: escaped(&file.to_string_lossy()),
        heading: table::heading(findings).map(|line| escaped(&line)),
        verdict: verdict::of(findings).iter().map(|paragraph| escaped(paragraph)).collect(),
        times: chart::frame_times(findings, &exhibits.shots),
        frames: frames.collect::<Result<_, _>>()?,
        faults: faults.collect::<Result<_, _>>()?,
        plan_size: plan::SIZE,
        plans: plans.collect::<Result<_, _>>()?,
        subject: &exhibits.mode,
        meshes: exhibits.meshes.iter().map(|waste| mesh(findings, waste, &exhibits.meshes[0])).collect(),
        columns: table::COLUMNS.map(|(name, _)| name),
        modes: modes.collect(),
        notes: table::notes(findings),
    };
    Ok(page.render()?)
}

/// A picture as a `data:` URL.
fn data_url(image: &RgbImage) -> Result<String, ImageError> {
    let (shrink, mut jpeg) = (image.width().max(image.height()).div_ceil(LARGEST), Vec::new());
    let small = imageops::thumbnail(image, image.width().div_ceil(shrink), image.height().div_ceil(shrink));
    small.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, 88))?;
    Ok(format!("data:image/jpeg;base64,{}", base64::prelude::BASE64_STANDARD.encode(jpeg)))
}

fn frame(
    findings: &Findings<'_>,
    exhibits: &Exhibits,
    index: usize,
    shot: &Shot,
) -> Result<FrameFigure, ImageError> {
    let is_shown = |row: &&Row| {
        row.name() == exhibits.mode || findings.base().is_some_and(|base| base.name() == row.name())
    };
    let cost = |row: &Row| {
        let (time, triangles) = (row.run.frame_ms[shot.frame], row.run.counters[shot.frame].triangles);
        format!("{}: {}, {} triangles", row.name(), milliseconds(time), count(triangles))
    };
    Ok(FrameFigure {
        letter: chart::letter(index),
        title: shot.title,
        number: shot.frame,
        image: data_url(&shot.image)?,
        costs: findings.rows.iter().filter(is_shown).map(cost).collect(),
    })
}

fn plan_figure(findings: &Findings<'_>, exhibits: &Exhibits, plan: &Plan) -> Result<PlanFigure, ImageError> {
    let decimals = (-(plan.scale * 10.0).log10()).ceil().max(1.0) as usize;
    let in_file = |height: f32| format!("{:.decimals$}", f64::from(height) + findings.source.model.origin.y);
    Ok(PlanFigure {
        image: data_url(&plan.image)?,
        tour: chart::tour(findings, plan, &exhibits.shots),
        height: plan.height.map(in_file),
    })
}

/// A thing's name, if it has one, and then how its file numbers it.
fn named(name: &str, number: String) -> String {
    let name: String = name.trim().chars().take(LONGEST_NAME).collect();
    if name.is_empty() { number } else { format!("{} ({number})", escaped(&name)) }
}

fn mesh(findings: &Findings<'_>, waste: &Waste, worst: &Waste) -> MeshRow {
    let model = &findings.source.model;
    let own = &model.primitives[waste.primitive];
    let [primitive, material] = match &own.label {
        Some(label) => [
            named(&label.mesh_name, format!("mesh {}, primitive {}", label.mesh, label.index)),
            named(
                &label.material_name,
                label.material.map_or("the default".into(), |at| format!("material {at}")),
            ),
        ],
        None => [format!("primitive {}", waste.primitive), format!("material {}", own.material)],
    };
    let node = named(model.name(waste.node), format!("node {}", waste.node));
    let [submitted, unseen] = [waste.submitted, waste.unseen].map(|mean| count(mean.round() as u64));
    MeshRow {
        cells: [node, primitive, material, count(waste.placements), submitted, unseen],
        share: waste.unseen / worst.unseen,
    }
}
