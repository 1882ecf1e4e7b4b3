//! A comparison for scripts.

use serde_json::{Map, Value, json};

use super::findings::{Findings, Row};
use super::verdict;
use crate::commands::measure::median;

pub fn of(findings: &Findings<'_>) -> Value {
    let asked = findings.rows.iter().filter(|row| row.is_asked);
    let modes: Map<_, _> = asked.map(|row| (row.name().to_owned(), mode(row))).collect();
    json!({
        "adapter": findings.adapter,
        "frames": findings.route.poses.len(),
        "size": findings.options.size,
        "shadows": findings.options.has_shadows(),
        "samples": findings.options.samples,
        "tour": findings.route.kind.name(),
        "tour_s": findings.route_time.as_secs_f64(),
        "instances": findings.source.model.placements.len(),
        "visible": findings.visible,
        "load_s": findings.load_time.as_secs_f64(),
        "culler_bytes": findings.culler_bytes,
        "modes": modes,
        "ideal": findings.ideal().map(mode),
        "verdict": verdict::of(findings),
    })
}

fn mode(row: &Row) -> Value {
    let passes: Map<_, _> =
        row.run.passes.means().map(|(name, time)| (name.to_owned(), time.into())).collect();
    json!({
        "median_ms": row.run.median_ms(),
        "mean_ms": row.run.mean_ms(),
        "max_ms": row.run.worst_ms(),
        "cpu_ms": median(&row.run.cpu_ms),
        "drawn": row.run.mean(|counters| counters.drawn.into()),
        "triangles": row.run.triangles(),
        "clusters": row.run.mean(|counters| counters.clusters.into()),
        "shadow_triangles": row.run.mean_for_shadows(|shadows| shadows.triangles),
        "shadow_pages": row.run.mean_for_shadows(|shadows| shadows.pages.into()),
        "drawn_shadow_pages": row.run.mean_for_shadows(|shadows| shadows.drawn_pages.into()),
        "lights": row.run.mean(|counters| counters.lights.into()),
        "draw_records": row.run.draw_records,
        "dispatches": median(&row.run.dispatches),
        "wrong_pixels": row.pixels().map(|(wrong, _)| wrong),
        "tie_pixels": row.pixels().map(|(_, ties)| ties),
        "stray_pixels": row.difference.map(|difference| difference.strays),
        "view_bytes": row.run.memory.map(|memory| memory.for_scene),
        "pixel_bytes": row.run.memory.map(|memory| memory.for_pixels),
        "pass_ms": passes,
        "pass_frames": row.run.passes.frames(),
        "frame_ms": row.run.frame_ms,
    })
}
