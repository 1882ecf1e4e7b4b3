//! What a comparison means, in plain words. Each cause that it names was found in the measurements.
//!
//! It holds no text from the scene's file.

use occlux::{Method, Mode, Settings};

use super::findings::{Findings, Row};
use crate::cli::args::ShadingArg;
use crate::cli::output::count;
use crate::cli::route::RouteKind;
use crate::commands::measure::is_see_through;

/// Two times that differ by less than this share are taken to be the same.
const NOISE: f64 = 0.05;
/// Saving less than this share of a frame is saving little.
const LITTLE: f64 = 0.2;
/// With less than this share of the triangles in view hidden, there is little to cull.
const FEW_HIDDEN: f64 = 0.4;
/// A share of the scene that is large enough to be a cause.
const MUCH: f64 = 0.25;

/// A paragraph for each of: what was saved, on which frame, how near that is to `ideal`, the picture, and each reason
/// why little was saved.
pub fn of(findings: &Findings<'_>) -> Vec<String> {
    let (base, subject, ideal) = (findings.base(), findings.subject(), findings.ideal());
    let mut verdict = Vec::new();
    if findings.rows.iter().all(|row| row.run.mean(|counters| counters.drawn.into()) == 0.0) {
        verdict.push(if findings.source.model.placements.is_empty() {
            "Nothing was saved, because the scene has nothing to draw.".into()
        } else {
            "Nothing was drawn in any frame, so the times say nothing. Hold the path against the bounds that \
             `occlux info` gives: it must be in the scene's unit, with +Y up."
                .into()
        });
        verdict.extend(picture(findings));
        return verdict;
    }
    match (base, subject) {
        (Some(base), Some(subject)) => verdict.push(saving(base, subject)),
        (None, _) => verdict.push("Add frustum to --cull to see what occlusion culling saves.".into()),
        (_, None) => verdict
            .push("No mode here culls by occlusion. Add hybrid to --cull to see what that saves.".into()),
    }
    verdict.push(kind_of_frame(findings));
    verdict.extend(subject.and_then(|subject| faster(findings, subject)));
    verdict.extend(subject.map(|subject| {
        match ideal {
            Some(ideal) => nearness(base, subject, ideal, findings.options.has_shadows()),
            None => {
                "To see how near that is to the best possible, add ideal to --cull. It needs the pictures \
                 checked."
                    .into()
            }
        }
    }));
    verdict.extend(picture(findings));
    if let Some((base, subject)) = base.zip(subject).filter(|(base, subject)| saved(base, subject) < LITTLE) {
        verdict.extend(reasons(findings, base, subject));
    }
    verdict
}

/// The share of a frame's time that is saved.
fn saved(base: &Row, row: &Row) -> f64 {
    1.0 - row.run.median_ms() / base.run.median_ms()
}

/// The share of the triangles that is not submitted.
fn spared(base: &Row, row: &Row) -> f64 {
    (base.run.triangles() - row.run.triangles()).max(0.0) / base.run.triangles().max(1.0)
}

/// Never rounded up to the whole.
fn percent(share: f64) -> String {
    format!("{:.0}%", if (0.99..1.0).contains(&share) { 99.0 } else { share * 100.0 })
}

pub fn milliseconds(time: f64) -> String {
    format!("{time:.*} ms", [100.0, 10.0].iter().filter(|&&limit| time < limit).count())
}

fn triangles(row: &Row) -> String {
    count(row.run.triangles().round() as u64)
}

fn saving(base: &Row, subject: &Row) -> String {
    let (share, [before, after]) = (saved(base, subject), [base, subject].map(|row| row.run.median_ms()));
    let outcome = if share >= NOISE {
        format!("saves {} of the frame time, and is {:.1} times as fast", percent(share), before / after)
    } else if share > -NOISE {
        "saves no frame time to speak of".into()
    } else {
        format!("saves nothing here, and costs {} more frame time", percent(-share))
    };
    format!(
        "{} {outcome}: the median frame takes {} against {} with {}, and the mean frame {} against {}. It submits {} triangles a frame against {}, which is {} fewer.",
        subject.name(),
        milliseconds(after),
        milliseconds(before),
        base.name(),
        milliseconds(subject.run.mean_ms()),
        milliseconds(base.run.mean_ms()),
        triangles(subject),
        triangles(base),
        percent(spared(base, subject)),
    )
}

fn kind_of_frame(findings: &Findings<'_>) -> String {
    let (options, [width, height]) = (findings.options, findings.options.size);
    let light = match options.shading {
        ShadingArg::Flat => "flat, with no light or shadows",
        ShadingArg::Lit if options.has_shadows() => "lit, with shadows",
        ShadingArg::Lit => "lit, with no shadows",
    };
    let samples = match options.samples.unwrap_or(1) {
        1 => "1 sample".into(),
        count => format!("{count} samples"),
    };
    format!("The frames were {light}, at {width}x{height} with {samples} in each pixel.")
}

/// Another mode that kept the picture and did clearly better.
fn faster(findings: &Findings<'_>, subject: &Row) -> Option<String> {
    let rivals = findings.rows.iter().filter(|row| row.occludes() && row.pixels() == Some((0, 0)));
    let best = rivals.min_by_key(|row| row.run.median_ms().to_bits())?;
    (saved(subject, best) > 2.0 * NOISE && findings.base().is_none_or(|base| saved(base, best) > NOISE)).then(
        || format!("{} is faster on this tour, at {}.", best.name(), milliseconds(best.run.median_ms())),
    )
}

fn nearness(base: Option<&Row>, subject: &Row, ideal: &Row, has_shadows: bool) -> String {
    let (name, time) = (subject.name(), milliseconds(ideal.run.median_ms()));
    let reached = match base.map(|base| (saved(base, subject), saved(base, ideal))) {
        Some((_, possible)) if possible < NOISE => "So no culler could save time here.".into(),
        Some((got, possible)) if got >= possible => format!("{name} is as fast as that."),
        Some((got, possible)) if got >= NOISE => {
            format!("{name} gets {} of that saving.", percent(got / possible))
        }
        Some((_, possible)) => format!("That would save {}, and {name} gets none of it.", percent(possible)),
        None => format!("{name} takes {:.1} times as long.", subject.run.median_ms() / ideal.run.median_ms()),
    };
    let shadows = if has_shadows { " and finds its shadows drawn" } else { "" };
    format!(
        "ideal, a perfect culler that costs nothing{shadows}, takes {time} for {} triangles. {reached}",
        triangles(ideal)
    )
}

fn picture(findings: &Findings<'_>) -> Vec<String> {
    let modes = || findings.rows.iter().filter(|row| row.is_asked);
    if modes().all(|row| row.difference.is_none()) {
        return vec!["The picture was not checked. Leave out --no-check to have it checked.".into()];
    }
    let changed = |row: &Row| {
        let advice = match &findings.markup_faults[..] {
            _ if !row.breaks_promise() => {
                "It uses an earlier frame's answers, so things can appear late".into()
            }
            [first, rest @ ..] if row.trusts_markup() => format!(
                "The markup of node {} is not true{}. `occlux check` says how to mend it",
                first.node,
                if rest.is_empty() {
                    String::new()
                } else {
                    format!(", and there are {} more faults", count(rest.len()))
                }
            ),
            _ => "See docs/troubleshooting.md".into(),
        };
        let wrong = count(row.pixels().map_or(0, |(wrong, ties)| wrong + ties));
        format!("{} changed the picture, in {wrong} pixels. {advice}.", row.name())
    };
    let mut said: Vec<_> = modes().filter(|row| row.is_wrong()).map(changed).collect();
    if modes().any(|row| !row.is_wrong() && (row.occludes() || said.is_empty())) {
        let which = if said.is_empty() { "every mode" } else { "the other modes" };
        said.push(format!("The picture is the same in {which}: no pixel of any frame is wrong."));
    }
    said
}

/// Why little was saved, each reason with what to try. There is always one.
fn reasons(findings: &Findings<'_>, base: &Row, subject: &Row) -> Vec<String> {
    let (name, ideal) = (subject.name(), findings.ideal());
    let (culled, hidden) = (spared(base, subject), ideal.map(|ideal| spared(base, ideal)));
    let mut reasons = Vec::new();
    if let Some(hidden) =
        hidden.or(subject.is(Mode::Hybrid).then_some(culled)).filter(|&share| share < FEW_HIDDEN)
    {
        let found = if ideal.is_some() { "can be left out" } else { "were left out" };
        reasons.push(format!(
            "Why so little: only {} of the triangles in view {found}. Culling pays where walls, floors or \
             buildings stand in front of much else.",
            percent(hidden)
        ));
    } else if ideal.is_some_and(|ideal| saved(base, ideal) < 1.5 * LITTLE) {
        reasons.push(
            "Why so little: much is hidden, but triangles are not what this frame's time goes on. Drawing only \
             what shows is hardly faster, so it goes on pixels and on fixed costs. Try a smaller --size or \
             --shading flat to see the geometry's share. Culling will pay as the scene gets heavier."
                .into(),
        );
    } else if hidden.is_none_or(|hidden| culled < hidden / 2.0) && culled < FEW_HIDDEN {
        let advice = if subject.is(Mode::Hybrid) {
            "The rest hides behind cut-outs or thin things, or lies between pixels. --report lists the meshes \
             that waste the most: simplify those first"
        } else {
            "It goes by proxies and markup alone. Try hybrid, which tests against the real depth"
        };
        reasons.push(format!(
            "Why so little: {name} leaves out only {} of the triangles. {advice}.",
            percent(culled)
        ));
    } else {
        reasons.push(format!(
            "Why so little: {name} leaves out {} of the triangles, but drawing them costs little more than finding \
             them does. Try --passes to see where the time goes. Culling will pay as the scene gets heavier.",
            percent(culled)
        ));
    }
    reasons.extend(circumstances(findings, subject));
    reasons
}

/// What in the scene, the tour or the options stood in culling's way.
fn circumstances(findings: &Findings<'_>, subject: &Row) -> Vec<String> {
    let (model, options, frames) = (&findings.source.model, findings.options, subject.run.counters.len());
    let share_of = |is_counted: &dyn Fn(usize) -> bool| {
        let counted = model.placements.iter().enumerate().filter(|&(index, _)| is_counted(index));
        let triangles: usize =
            counted.map(|(_, placed)| model.primitives[placed.primitive].mesh.triangles()).sum();
        Some(triangles as f64 / model.triangles().max(1) as f64).filter(|&share| share >= MUCH).map(percent)
    };
    let backed_off =
        subject.run.counters.iter().filter(|counters| counters.method == Method::BackedOff).count();
    let has_exceptions = options.settings(Settings::default()).policy != Default::default();
    let tour = match findings.route.kind {
        RouteKind::Orbit => Some(
            "The tour stays outside, since no rooms or streets were found to walk in. If people go inside, press R \
             in the viewer to record their way, and give it with --path.",
        ),
        RouteKind::Path if frames < 10 => Some(
            "The path has few poses, and the first frame, with no earlier one to go by, costs the most. Leave out \
             --path to measure along a whole tour.",
        ),
        RouteKind::Walk => Some(
            "The tour is a guess at where people go. To measure a way of your own, press R in the viewer to \
             record it, and give it with --path.",
        ),
        RouteKind::Path | RouteKind::Own => None,
    };
    [
        findings.source.remark().map(String::from),
        share_of(&|index| is_see_through(model, index)).map(|share| {
            format!(
                "{share} of the scene's triangles are blended or have no depth test, and those hide nothing. If \
                 they are meant to be solid, export their materials as OPAQUE or MASK."
            )
        }),
        share_of(&|index| model.placements[index].never_cull).map(|share| {
            format!("{share} of the scene's triangles are marked \"cull\": \"never\". Take that off what may be hidden.")
        }),
        (options.detail.is_none() && subject.run.triangles() > f64::from(options.size[0] * options.size[1]) / 2.0)
            .then(|| "Most of its triangles are smaller than a pixel or two. Try --detail 1, which simplifies what is far away.".into()),
        has_exceptions.then(|| "The --draw options exempt things from occlusion. Try without them.".into()),
        (backed_off * 4 > frames).then(|| {
            format!(
                "{} backed off in {backed_off} of {frames} frames, where testing would have cost more than it saved. \
                 --always-cull keeps it on.",
                subject.name()
            )
        }),
        tour.map(String::from),
    ]
    .into_iter()
    .flatten()
    .collect()
}
