//! What the page shows beside the figures: frames as pictures, plans, and the meshes that waste the most.

use std::collections::BTreeMap;

use image::RgbImage;
use occlux::headless::submitted;
use occlux::{Error, Mode};

use super::findings::Findings;
use super::plan::{self, Plan};
use crate::commands::measure::pace::Stage;
use crate::commands::measure::{Bench, is_see_through};

const MOST_MESHES: usize = 12;

pub struct Shot {
    pub title: &'static str,
    pub frame: usize,
    pub image: RgbImage,
}

/// One primitive's triangles, as means for a frame.
#[derive(Default)]
pub struct Waste {
    pub primitive: usize,
    /// The node of the placement that wasted the most in one frame.
    pub node: u32,
    most: u64,
    pub placements: usize,
    pub submitted: f64,
    pub unseen: f64,
}

pub struct Exhibits {
    /// The mode that they are of.
    pub mode: String,
    pub shots: Vec<Shot>,
    pub plans: Vec<Plan>,
    /// From the most wasteful.
    pub meshes: Vec<Waste>,
}

impl Exhibits {
    /// Goes along the tour once more, untimed, in the mode that the verdict is on.
    pub async fn gather(bench: &mut Bench<'_>, findings: &Findings<'_>) -> Result<Self, Error> {
        let row = findings.subject().or(findings.base()).unwrap_or(&findings.rows[0]);
        let settings = findings.options.settings(row.contender.settings.unwrap_or(Mode::Hybrid.into()));
        let (model, cameras, times) = (&findings.source.model, bench.cameras, &row.run.frame_ms);
        let extremes = |cost: &dyn Fn(usize) -> f64| {
            let frames = || (0..times.len()).map(|frame| (cost(frame).to_bits(), frame));
            [frames().min(), frames().max()].map(|found| found.unwrap_or_default().1)
        };
        let [fastest, slowest] = extremes(&|frame| times[frame]);
        let chosen = match findings.base().filter(|_| row.occludes()) {
            Some(base) => {
                let [best, worst] = extremes(&|frame| times[frame] / base.run.frame_ms[frame]);
                let third = (![best, worst].contains(&slowest)).then_some(("Slowest frame", slowest));
                [("Best frame: most saved", best), ("Worst frame: least saved", worst)]
                    .into_iter()
                    .chain(third)
                    .collect()
            }
            None => vec![("Best frame: fastest", fastest), ("Worst frame: slowest", slowest)],
        };

        let (mut view, mut images) = (bench.warm_view(settings).await?, BTreeMap::new());
        let mut meshes = BTreeMap::<usize, Waste>::new();
        for (frame, camera) in cameras.iter().enumerate() {
            bench.setup.play(frame)?;
            let picture = bench.picture(&mut view, camera).await?;
            if chosen.iter().any(|&(_, wanted)| wanted == frame) {
                images.insert(frame, plan::image_of(&picture));
            }
            for (instance, drawn) in submitted(bench.gpu, &bench.setup.renderer, &view, &picture).await? {
                let Some(at) = bench.setup.placement(instance).filter(|&at| !is_see_through(model, at))
                else {
                    continue;
                };
                let primitive = model.placements[at].primitive;
                let waste = meshes.entry(primitive).or_insert(Waste { primitive, ..Waste::default() });
                (waste.most, waste.node) =
                    (waste.most, waste.node).max((drawn.unseen, model.placements[at].node));
                waste.submitted += drawn.triangles as f64 / cameras.len() as f64;
                waste.unseen += drawn.unseen as f64 / cameras.len() as f64;
            }
            bench.tell(Stage::Reporting, frame + 1, cameras.len()).await?;
        }
        for placed in &model.placements {
            meshes.entry(placed.primitive).and_modify(|waste| waste.placements += 1);
        }
        let mut meshes: Vec<_> = meshes.into_values().filter(|waste| waste.unseen >= 0.5).collect();
        meshes.sort_by(|a, b| b.unseen.total_cmp(&a.unseen));
        meshes.truncate(MOST_MESHES);

        let shot = |(title, frame)| Shot { title, frame, image: images[&frame].clone() };
        let shots = chosen.into_iter().map(shot).collect();
        Ok(Self { mode: row.name().into(), shots, plans: plan::draw(bench, findings).await?, meshes })
    }
}
