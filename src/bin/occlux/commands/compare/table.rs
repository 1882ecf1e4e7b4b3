//! A comparison as a table, for the terminal and the page.

use occlux::import::escaped;

use super::findings::{Findings, Row};
use super::verdict;
use crate::cli::failure::Failure;
use crate::cli::output::{self, count};
use crate::commands::measure::median;

/// Each with its width on a terminal.
pub const COLUMNS: [(&str, usize); 11] = [
    ("mode", 20),
    ("median ms", 10),
    ("worst ms", 10),
    ("speed-up", 10),
    ("CPU ms", 8),
    ("drawn", 11),
    ("triangles", 14),
    ("records", 9),
    ("wrong pixels", 14),
    ("ties", 7),
    ("strays", 8),
];
const LINE: usize = 110;

fn yardstick<'a>(findings: &'a Findings<'_>) -> &'a Row {
    findings.base().unwrap_or(&findings.rows[0])
}

pub fn cells(findings: &Findings<'_>, row: &Row) -> [String; 11] {
    let (run, pixels) = (&row.run, row.pixels().map(|(wrong, ties)| [wrong, ties].map(count)));
    let [wrong, ties] = pixels.unwrap_or(["-".into(), "-".into()]);
    [
        row.name().into(),
        format!("{:.2}", run.median_ms()),
        format!("{:.2}", run.worst_ms()),
        format!("{:.2}x", yardstick(findings).run.median_ms() / run.median_ms()),
        format!("{:.2}", median(&run.cpu_ms)),
        count(run.mean(|counters| counters.drawn.into()).round() as u64),
        count(run.triangles().round() as u64),
        count(run.draw_records),
        wrong,
        ties,
        row.difference.map_or("-".into(), |difference| count(difference.strays)),
    ]
}

/// What was measured, and on what.
pub fn heading(findings: &Findings<'_>) -> [String; 2] {
    let Findings { source, options, route, adapter, .. } = findings;
    let (instances, [width, height]) = (count(source.model.placements.len()), options.size);
    [
        format!(
            "{instances} instances, {} frames at {width}x{height} along {}",
            route.poses.len(),
            route.kind
        ),
        format!(
            "{adapter}{}",
            if findings.is_software { " (software: a real GPU is far faster)" } else { "" }
        ),
    ]
}

pub fn notes(findings: &Findings<'_>) -> Vec<String> {
    let mut notes = vec![format!(
        "Speed-up is against {}. Drawn and triangles are means for a frame, and records the most in one.",
        yardstick(findings).name()
    )];
    notes.extend(findings.visible.map(|visible| {
        format!("Pixels are summed over the path, against frustum. On average {visible:.0} instances show.")
    }));
    if findings.rows.iter().any(|row| row.difference.is_some_and(|difference| difference.strays > 0)) {
        notes.push(
            "Strays are pixels that the rasteriser got wrong in frustum's picture, and are no fault.".into(),
        );
    }
    notes
}

pub fn print(findings: &Findings<'_>) -> Result<(), Failure> {
    let line = |cells: [String; 11]| -> String {
        let padded = |(index, (cell, (_, width)))| match index {
            0 => format!("{cell:width$}"),
            _ => format!("{cell:>width$}"),
        };
        cells.into_iter().zip(COLUMNS).enumerate().map(padded).collect()
    };
    let [what, adapter] = heading(findings);
    let mut lines = vec![format!("{}: {what}", escaped(&findings.source.name)), adapter, String::new()];
    lines.push(line(COLUMNS.map(|(name, _)| name.into())));
    for row in &findings.rows {
        lines.push(line(cells(findings, row)));
        lines.extend(row.run.passes.means().map(|(pass, time)| format!("  {pass:18}{time:>10.2} mean")));
    }
    lines.push(String::new());
    lines.extend(notes(findings));
    lines.push("\nVerdict".into());
    lines.extend(verdict::of(findings).iter().flat_map(|paragraph| bullet(paragraph)));
    output::print(lines.join("\n"))
}

/// A paragraph as an item of a list, broken between words.
fn bullet(paragraph: &str) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::from("-"));
    for word in paragraph.split(' ') {
        if line.len() + word.len() >= LINE {
            lines.push(std::mem::replace(&mut line, " ".into()));
        }
        line.extend([" ", word]);
    }
    lines.push(line);
    lines
}
