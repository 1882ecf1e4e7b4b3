//! The page's drawings, as SVG: frame time along the tour, and the tour over a plan.

use askama::Template;
use occlux::Mode;
use occlux::glam::{Vec2, Vec3Swizzles, vec2};

use super::exhibits::Shot;
use super::findings::{Findings, Row};
use super::plan::{self, Plan};
use super::verdict::milliseconds;

/// The corners of the chart's plotting area.
const LOW: Vec2 = vec2(64.0, 232.0);
const HIGH: Vec2 = vec2(944.0, 22.0);
/// After Okabe and Ito, so that they differ for the colour-blind too.
const COLORS: [&str; 6] = ["#e69f00", "#cc79a7", "#56b4e9", "#d55e00", "#8a6d3b", "#7a5cc7"];

pub fn color(findings: &Findings<'_>, row: &Row) -> &'static str {
    let is = |other: Option<&Row>| other.is_some_and(|other| std::ptr::eq(other, row));
    if row.contender.settings.is_none() {
        "#009e73"
    } else if is(findings.subject()) {
        "#0072b2"
    } else if is(findings.base()) && row.is(Mode::Frustum) {
        "#777f8c"
    } else {
        COLORS[findings.rows.iter().position(|other| is(Some(other))).unwrap_or(0).saturating_sub(1)
            % COLORS.len()]
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `value`.
fn round_up(value: f64) -> f64 {
    let power = 10f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0].map(|step| step * power).into_iter().find(|&step| step >= value).unwrap_or(power * 10.0)
}

/// Shapes in the coordinates of an SVG. `templates/drawing.html` writes them.
#[derive(Default, Template)]
#[template(path = "drawing.html")]
pub struct Drawing {
    lines: Vec<Line>,
    /// The corners of each.
    arrows: Vec<String>,
    labels: Vec<Label>,
    tooltips: Vec<Tooltip>,
    /// The letters that stand for pictures, each in a disc.
    badges: Vec<(Vec2, char)>,
}

struct Line {
    class: &'static str,
    color: Option<&'static str>,
    points: String,
}

struct Label {
    at: Vec2,
    anchor: &'static str,
    text: String,
}

/// A rectangle that shows its text when it is pointed at.
struct Tooltip {
    corner: Vec2,
    size: Vec2,
    text: String,
}

impl Drawing {
    fn line(&mut self, class: &'static str, through: impl IntoIterator<Item = Vec2>) {
        self.lines.push(Line { class, color: None, points: points(through) });
    }

    fn label(&mut self, at: Vec2, anchor: &'static str, text: impl ToString) {
        self.labels.push(Label { at, anchor, text: text.to_string() });
    }
}

fn points(points: impl IntoIterator<Item = Vec2>) -> String {
    points.into_iter().map(|at| format!("{:.1},{:.1} ", at.x, at.y)).collect()
}

pub fn letter(index: usize) -> char {
    (b'A' + index as u8) as char
}

pub fn frame_times(findings: &Findings<'_>, shots: &[Shot]) -> Drawing {
    let (rows, frames) = (&findings.rows, findings.route.poses.len());
    let worst = rows.iter().map(|row| row.run.worst_ms()).fold(1e-3, f64::max);
    let step = round_up(worst / 5.0);
    let ticks = (worst / step).ceil();
    let at = |frame: f32, time: f64| {
        LOW + (HIGH - LOW) * vec2((frame + 0.5) / frames as f32, (time / step / ticks) as f32)
    };
    let mut drawing = Drawing::default();
    for time in (0..=ticks as u32).map(|tick| f64::from(tick) * step) {
        let (y, decimals) = (at(0.0, time).y, (-step.log10()).ceil() as usize);
        drawing.line("grid", [LOW.with_y(y), HIGH.with_y(y)]);
        drawing.label(vec2(LOW.x - 8.0, y + 4.0), "end", format!("{time:.decimals$} ms"));
    }
    for frame in (0..frames).step_by(round_up(frames as f64 / 12.0).max(1.0) as usize) {
        drawing.label(at(frame as f32, 0.0) + vec2(0.0, 17.0), "middle", frame);
    }
    drawing.label(vec2(LOW.x.midpoint(HIGH.x), LOW.y + 35.0), "middle", "frame");
    for leg in plan::legs(&findings.route.poses).iter().skip(1) {
        let x = at(leg.start as f32 - 0.5, 0.0).x;
        drawing.line("cut", [LOW.with_x(x), HIGH.with_x(x)]);
    }
    for row in rows {
        let times = row.run.frame_ms.iter().enumerate().map(|(frame, &time)| at(frame as f32, time));
        // Twice over, the one point of a path with one pose shows as a dot.
        let points = points(times.cycle().take(frames.max(2)));
        drawing.lines.push(Line { class: "mode", color: Some(color(findings, row)), points });
    }
    let size = vec2((HIGH.x - LOW.x) / frames as f32, LOW.y - HIGH.y);
    for frame in (0..frames).filter(|_| size.x >= 2.0) {
        let time = |row: &Row| format!("\n{}: {}", row.name(), milliseconds(row.run.frame_ms[frame]));
        let text = format!("Frame {frame}{}", rows.iter().map(time).collect::<String>());
        drawing.tooltips.push(Tooltip { corner: at(frame as f32 - 0.5, 0.0).with_y(HIGH.y), size, text });
    }
    for (index, shot) in shots.iter().enumerate() {
        drawing.badges.push((at(shot.frame as f32, 0.0).with_y(11.0), letter(index)));
    }
    drawing
}

pub fn tour(findings: &Findings<'_>, plan: &Plan, shots: &[Shot]) -> Drawing {
    let (poses, mut drawing) = (&findings.route.poses, Drawing::default());
    for leg in &plan.legs {
        drawing.line("way", poses[leg.clone()].iter().map(|pose| plan.place(pose.eye)));
        for pose in poses[leg.clone()].iter().step_by(poses.len() / 20 + 1) {
            let (at, ahead) = (plan.place(pose.eye), (pose.target - pose.eye).xz().normalize_or(Vec2::NEG_Y));
            let corners = [ahead * 11.0, ahead.perp() * 4.5 - ahead * 3.0, ahead.perp() * -4.5 - ahead * 3.0];
            drawing.arrows.push(points(corners.map(|corner| at + corner)));
        }
        drawing.label(plan.place(poses[leg.start].eye) + vec2(0.0, 22.0), "middle", leg.start);
    }
    for (index, shot) in shots.iter().enumerate() {
        if plan.legs.iter().any(|leg| leg.contains(&shot.frame)) {
            drawing.badges.push((plan.place(poses[shot.frame].eye) - vec2(0.0, 16.0), letter(index)));
        }
    }
    let length = round_up(f64::from(plan.scale) * 60.0) as f32;
    let start = vec2(16.0, plan::SIZE[1] as f32 - 16.0);
    drawing.line("scale", [start, start + Vec2::X * length / plan.scale]);
    drawing.label(start - vec2(0.0, 8.0), "start", format!("{length} units"));
    drawing
}
