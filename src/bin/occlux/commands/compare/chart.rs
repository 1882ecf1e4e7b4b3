//! The page's drawings, as SVG: frame time along the tour, and the tour over a plan.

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

fn points(points: impl Iterator<Item = Vec2>) -> String {
    points.map(|at| format!("{:.1},{:.1} ", at.x, at.y)).collect()
}

fn text(at: Vec2, anchor: &str, words: impl std::fmt::Display) -> String {
    format!(r#"<text x="{:.1}" y="{:.1}" text-anchor="{anchor}">{words}</text>"#, at.x, at.y)
}

fn line(class: &str, ends: [Vec2; 2]) -> String {
    format!(r#"<polyline class="{class}" points="{}"/>"#, points(ends.into_iter()))
}

/// The letter that stands for a picture, in a disc.
fn badge(at: Vec2, index: usize) -> String {
    let letter = text(at + vec2(0.0, 4.0), "middle", letter(index));
    format!(r#"<g class="badge"><circle cx="{:.1}" cy="{:.1}" r="10"/>{letter}</g>"#, at.x, at.y)
}

pub fn letter(index: usize) -> char {
    (b'A' + index as u8) as char
}

pub fn frame_times(findings: &Findings<'_>, shots: &[Shot]) -> String {
    let (rows, frames) = (&findings.rows, findings.route.poses.len());
    let worst = rows.iter().map(|row| row.run.worst_ms()).fold(1e-3, f64::max);
    let step = round_up(worst / 5.0);
    let ticks = (worst / step).ceil();
    let at = |frame: f32, time: f64| {
        LOW + (HIGH - LOW) * vec2((frame + 0.5) / frames as f32, (time / step / ticks) as f32)
    };
    let mut svg = String::from(
        r#"<svg id="times" viewBox="0 0 960 272" role="img" aria-label="Frame time along the tour">"#,
    );
    for time in (0..=ticks as u32).map(|tick| f64::from(tick) * step) {
        let (y, decimals) = (at(0.0, time).y, (-step.log10()).ceil() as usize);
        svg += &line("grid", [LOW.with_y(y), HIGH.with_y(y)]);
        svg += &text(vec2(LOW.x - 8.0, y + 4.0), "end", format!("{time:.decimals$} ms"));
    }
    for frame in (0..frames).step_by(round_up(frames as f64 / 12.0).max(1.0) as usize) {
        svg += &text(at(frame as f32, 0.0) + vec2(0.0, 17.0), "middle", frame);
    }
    svg += &text(vec2(LOW.x.midpoint(HIGH.x), LOW.y + 35.0), "middle", "frame");
    for leg in plan::legs(&findings.route.poses).iter().skip(1) {
        let x = at(leg.start as f32 - 0.5, 0.0).x;
        svg += &line("cut", [LOW.with_x(x), HIGH.with_x(x)]);
    }
    for row in rows {
        // Twice over, the one point of a path with one pose shows as a dot.
        let times = row
            .run
            .frame_ms
            .iter()
            .enumerate()
            .flat_map(|time| std::iter::repeat_n(time, 1 + usize::from(frames == 1)));
        svg += &format!(
            r#"<polyline class="mode" stroke="{}" points="{}"/>"#,
            color(findings, row),
            points(times.map(|(frame, &time)| at(frame as f32, time)))
        );
    }
    // Pointing at a frame gives its times.
    let width = (HIGH.x - LOW.x) / frames as f32;
    for frame in (0..frames).filter(|_| width >= 2.0) {
        let time = |row: &Row| {
            format!("\n{}: {}", html_escape::encode_text(row.name()), milliseconds(row.run.frame_ms[frame]))
        };
        svg += &format!(
            r#"<rect x="{:.1}" y="{}" width="{width:.1}" height="{}"><title>Frame {frame}{}</title></rect>"#,
            at(frame as f32 - 0.5, 0.0).x,
            HIGH.y,
            LOW.y - HIGH.y,
            rows.iter().map(time).collect::<String>()
        );
    }
    svg.extend(
        shots.iter().enumerate().map(|(index, shot)| badge(at(shot.frame as f32, 0.0).with_y(11.0), index)),
    );
    svg + "</svg>"
}

/// `image` is the address of the plan's picture.
pub fn tour(findings: &Findings<'_>, plan: &Plan, image: &str, shots: &[Shot]) -> String {
    let (poses, [width, height]) = (&findings.route.poses, plan::SIZE);
    let mut svg = format!(
        r#"<svg class="plan" viewBox="0 0 {width} {height}" role="img" aria-label="The tour on a plan"><image width="{width}" height="{height}" href="{image}"/>"#
    );
    for leg in &plan.legs {
        let eyes = poses[leg.clone()].iter().map(|pose| plan.place(pose.eye));
        svg += &format!(r#"<polyline class="way" points="{}"/>"#, points(eyes));
        for pose in poses[leg.clone()].iter().step_by(poses.len() / 20 + 1) {
            let (at, ahead) = (plan.place(pose.eye), (pose.target - pose.eye).xz().normalize_or(Vec2::NEG_Y));
            let corners = [ahead * 11.0, ahead.perp() * 4.5 - ahead * 3.0, ahead.perp() * -4.5 - ahead * 3.0];
            svg +=
                &format!(r#"<polygon points="{}"/>"#, points(corners.into_iter().map(|corner| at + corner)));
        }
        svg += &text(plan.place(poses[leg.start].eye) + vec2(0.0, 22.0), "middle", leg.start);
    }
    for (index, shot) in
        shots.iter().enumerate().filter(|(_, shot)| plan.legs.iter().any(|leg| leg.contains(&shot.frame)))
    {
        svg += &badge(plan.place(poses[shot.frame].eye) - vec2(0.0, 16.0), index);
    }
    let (length, start) = (round_up(f64::from(plan.scale) * 60.0) as f32, vec2(16.0, height as f32 - 16.0));
    svg += &line("scale", [start, start + Vec2::X * length / plan.scale]);
    svg += &text(start - vec2(0.0, 8.0), "start", format!("{length} units"));
    svg + "</svg>"
}
