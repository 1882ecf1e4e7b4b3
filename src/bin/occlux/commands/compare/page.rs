//! The report: one HTML page with no script, which asks for nothing outside itself.

use base64::Engine;
use image::codecs::jpeg::JpegEncoder;
use image::{ImageError, RgbImage, imageops};
use occlux::import::escaped;

use super::exhibits::{Exhibits, Shot};
use super::findings::Findings;
use super::verdict::{self, milliseconds};
use super::{chart, table};
use crate::cli::output::count;

/// Should text ever get through unescaped, it can still neither run nor fetch anything.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const STYLE: &str = "
:root { color-scheme: light dark; --ink: #1d232d; --weak: #5b6472; --rule: #d9dde3; --paper: #fff; --well: #f2f5f8 }
@media (prefers-color-scheme: dark) { :root { --ink: #e2e6ed; --weak: #9aa3b2; --rule: #353b47; --paper: #15181e; --well: #1e232c } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 1080px; margin: 24px auto; padding: 0 20px }
h1 { font-size: 24px; margin: 0; overflow-wrap: anywhere } h2 { font-size: 17px; margin: 22px 0 6px }
p, figcaption { color: var(--weak); font-size: 13px; margin: 4px 0 } figcaption b { color: var(--ink) }
#verdict { background: var(--well); border-radius: 8px; padding: 10px 16px 10px 34px; margin: 14px 0 } #verdict li { margin: 3px 0 }
#verdict li:first-child { font-weight: 600 } .scroll { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; font-size: 14px }
th, td { text-align: right; padding: 3px 8px; border-bottom: 1px solid var(--rule); white-space: nowrap } th { color: var(--weak); font-weight: 500 }
tr > :first-child { text-align: left; white-space: normal; overflow-wrap: anywhere; min-width: 7em }
i { display: inline-block; width: 18px; height: 4px; margin: 0 6px 3px 0 } .key { margin-right: 18px } meter { width: 120px }
.row { display: grid; gap: 12px; grid-template-columns: repeat(auto-fit, minmax(min(var(--least), 100%), 1fr)) }
figure { margin: 0 } img, svg { display: block; width: 100%; border-radius: 6px } img { max-height: 480px; object-fit: contain }
text { font-size: 12px; fill: var(--weak) } polyline { fill: none; stroke-linejoin: round; stroke-linecap: round }
.grid { stroke: var(--rule) } .cut { stroke: var(--weak); stroke-dasharray: 2 5 } .mode { stroke-width: 2.2 }
rect { fill: transparent } rect:hover { fill: #8883 } .plan { outline: 1px solid var(--rule); max-height: 640px }
.way { stroke: #0072b2; stroke-width: 3 } polygon { fill: #0072b2; stroke: #fff } .scale { stroke: #1d232d; stroke-width: 3 }
.plan text { font-size: 15px; fill: #1d232d; stroke: #fff; stroke-width: 3; paint-order: stroke }
.badge circle { fill: #d55e00 } .badge text { font-size: 12px; font-weight: 700; fill: #fff; stroke: none }
";
/// The longest side of a frame's picture.
const LARGEST: u32 = 960;
/// The most characters of a name that are shown.
const LONGEST_NAME: usize = 200;

/// Any text, as text.
fn plain(text: &str) -> String {
    html_escape::encode_safe(&escaped(text)).into_owned()
}

fn each(tag: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    items.into_iter().map(|item| format!("<{tag}>{}</{tag}>", plain(item.as_ref()))).collect()
}

fn address(image: &RgbImage) -> Result<String, ImageError> {
    let (shrink, mut jpeg) = (image.width().max(image.height()).div_ceil(LARGEST), Vec::new());
    let small = imageops::thumbnail(image, image.width().div_ceil(shrink), image.height().div_ceil(shrink));
    small.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, 88))?;
    Ok(format!("data:image/jpeg;base64,{}", base64::prelude::BASE64_STANDARD.encode(jpeg)))
}

pub fn write(findings: &Findings<'_>, exhibits: &Exhibits) -> Result<String, ImageError> {
    // The file's name alone, since a page is passed on and its folders are nobody else's business.
    let file = std::path::Path::new(&findings.source.name).file_name().unwrap_or_default();
    let title = format!("What culling saves on {}", plain(&file.to_string_lossy()));
    let (heading, verdict) = (each("p", table::heading(findings)), each("li", verdict::of(findings)));
    let row = |row| format!("<tr>{}</tr>", each("td", table::cells(findings, row)));
    let (columns, rows) =
        (each("th", table::COLUMNS.map(|(name, _)| name)), findings.rows.iter().map(row).collect::<String>());
    let notes = plain(&table::notes(findings).join(" "));
    let key = |row| {
        format!(
            r#"<span class="key"><i style="background: {}"></i>{}</span>"#,
            chart::color(findings, row),
            plain(row.name())
        )
    };
    let (keys, times) =
        (findings.rows.iter().map(key).collect::<String>(), chart::frame_times(findings, &exhibits.shots));
    let shots =
        exhibits.shots.iter().enumerate().map(|(index, each)| shot(findings, &exhibits.mode, index, each));
    let (shots, plans, meshes) =
        (shots.collect::<Result<String, _>>()?, plans(findings, exhibits)?, meshes(findings, exhibits));
    let version = env!("CARGO_PKG_VERSION");
    Ok(format!(
        r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
<title>{title}</title><style>{STYLE}</style></head><body>
<h1>{title}</h1>{heading}
<ul id="verdict">{verdict}</ul>
<h2>Frame time along the tour</h2><p>{keys}Dotted lines are cuts.</p>
{times}
<h2>The best and worst frames</h2><div class="row" id="frames" style="--least: 300px">{shots}</div>
<h2>The tour on a plan</h2>
<div class="row" style="--least: 440px">{plans}</div>
<p>Arrows show where the camera looks, and numbers the frame at which each leg starts. +X is to the right and +Z is down.</p>
<h2>The meshes that waste the most</h2>
{meshes}
<h2>All modes</h2><div class="scroll"><table id="modes"><tr>{columns}</tr>{rows}</table></div>
<p>{notes}</p><p>Measured by Occlux {version}.</p>
</body></html>
"#
    ))
}

fn shot(
    findings: &Findings<'_>,
    mode: &str,
    index: usize,
    Shot { title, frame, image }: &Shot,
) -> Result<String, ImageError> {
    let shown = findings
        .rows
        .iter()
        .filter(|row| row.name() == mode || findings.base().is_some_and(|base| base.name() == row.name()));
    let costs: String = shown
        .map(|row| {
            let (time, triangles) =
                (milliseconds(row.run.frame_ms[*frame]), count(row.run.counters[*frame].triangles));
            format!("<br>{}: {time}, {triangles} triangles", plain(row.name()))
        })
        .collect();
    let (letter, image) = (chart::letter(index), address(image)?);
    Ok(format!(
        r#"<figure><img alt="Frame {frame}" src="{image}"><figcaption><b>{letter}. {title}</b>, frame {frame}{costs}</figcaption></figure>"#
    ))
}

fn plans(findings: &Findings<'_>, exhibits: &Exhibits) -> Result<String, ImageError> {
    let figure = |plan: &super::plan::Plan| {
        let drawing = chart::tour(findings, plan, &address(&plan.image)?, &exhibits.shots);
        let caption = plan.height.map_or("From above".into(), |height| {
            let decimals = (-(plan.scale * 10.0).log10()).ceil().max(1.0) as usize;
            format!(
                "Cut at eye height, Y = {:.decimals$}",
                f64::from(height) + findings.source.model.origin.y
            )
        });
        Ok(format!("<figure>{drawing}<figcaption>{caption}</figcaption></figure>"))
    };
    exhibits.plans.iter().map(figure).collect()
}

fn meshes(findings: &Findings<'_>, Exhibits { mode, meshes, .. }: &Exhibits) -> String {
    let mode = plain(mode);
    let Some(most) = meshes.first().map(|waste| waste.unseen) else {
        return format!("<p>None: every opaque cluster that {mode} submitted showed in the picture.</p>");
    };
    let row = |waste: &super::exhibits::Waste| {
        let name: String = findings.source.model.name(waste.node).chars().take(LONGEST_NAME).collect();
        let name = if name.trim().is_empty() { "(unnamed)".into() } else { name };
        let [submitted, unseen] = [waste.submitted, waste.unseen].map(|mean| count(mean.round() as u64));
        let cells = each("td", [name, waste.node.to_string(), count(waste.placements), submitted, unseen]);
        format!(r#"<tr>{cells}<td><meter value="{:.3}"></meter></td></tr>"#, waste.unseen / most)
    };
    format!(
        r#"<div class="scroll"><table id="meshes"><tr>{}</tr>{}</table></div>
<p>Means for a frame of {mode}. A triangle is wasted if it was submitted and its cluster showed in no pixel. Each mesh
goes by the node that wasted the most. Simplify these, or give them levels of detail. Blended meshes are left out.</p>"#,
        each("th", ["mesh", "node", "instances", "triangles submitted", "wasted", ""]),
        meshes.iter().map(row).collect::<String>()
    )
}
