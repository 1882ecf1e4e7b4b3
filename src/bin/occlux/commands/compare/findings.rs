//! What a comparison measured, for the table, the JSON, the verdict and the page.

use std::time::Duration;

use occlux::check::Fault;
use occlux::headless::Difference;
use occlux::{Mode, Settings};

use crate::cli::args::DrawOptions;
use crate::cli::route::Route;
use crate::cli::source::Source;
use crate::commands::measure::{Run, WorstFrame};

/// A mode under the name that the user gave it.
#[derive(Clone)]
pub struct Contender {
    pub name: String,
    /// `ideal` has none.
    pub settings: Option<Settings>,
}

impl Contender {
    pub fn ideal() -> Self {
        Self { name: "ideal".into(), settings: None }
    }
}

impl From<Settings> for Contender {
    fn from(settings: Settings) -> Self {
        Self { name: settings.to_string(), settings: Some(settings) }
    }
}

impl std::str::FromStr for Contender {
    type Err = occlux::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.trim().to_ascii_lowercase();
        let settings = (name != "ideal").then(|| name.parse()).transpose()?;
        Ok(Self { name, settings })
    }
}

pub struct Row {
    pub contender: Contender,
    /// `ideal` also runs unasked, for the verdict.
    pub is_asked: bool,
    pub run: Run,
    pub difference: Option<Difference>,
    pub worst_frame: Option<WorstFrame>,
}

impl Row {
    pub fn name(&self) -> &str {
        &self.contender.name
    }

    pub fn is(&self, mode: Mode) -> bool {
        self.contender.settings.is_some_and(|settings| settings.mode == mode)
    }

    /// Whether it is a mode that hides anything in the frustum.
    pub fn occludes(&self) -> bool {
        self.contender
            .settings
            .is_some_and(|settings| settings != Mode::Frustum.into() && !self.is(Mode::Off))
    }

    /// The wrong pixels and the ties.
    pub fn pixels(&self) -> Option<(u64, u64)> {
        self.difference.map(|Difference { wrong, ties, .. }| (wrong, ties))
    }

    pub fn trusts_markup(&self) -> bool {
        self.is(Mode::Proxy)
            || self.contender.settings.is_some_and(|settings| settings.portals || settings.baked)
    }

    pub fn is_wrong(&self) -> bool {
        self.pixels().is_some_and(|(wrong, ties)| wrong + ties > 0)
    }

    pub fn breaks_promise(&self) -> bool {
        self.contender.settings.is_none_or(|settings| settings.is_exact()) && self.is_wrong()
    }
}

pub struct Findings<'a> {
    pub source: &'a Source,
    pub options: &'a DrawOptions,
    pub route: Route,
    /// Never empty.
    pub rows: Vec<Row>,
    /// Looked for only if a mode that trusts markup changed the picture.
    pub markup_faults: Vec<Fault>,
    pub adapter: String,
    pub is_software: bool,
    /// The mean number of instances that show, if pictures were checked.
    pub visible: Option<f64>,
    pub load_time: Duration,
    pub route_time: Duration,
    pub culler_bytes: u64,
}

impl Findings<'_> {
    /// The mode with no occlusion culling that savings are measured from.
    pub fn base(&self) -> Option<&Row> {
        let plain = || self.rows.iter().filter(|row| row.contender.settings.is_some() && !row.occludes());
        plain().find(|row| row.is(Mode::Frustum)).or(plain().next())
    }

    /// The mode that the verdict is on: `hybrid`, which needs no authoring, or else the fastest that
    /// kept the picture.
    pub fn subject(&self) -> Option<&Row> {
        let rank = |row: &&Row| (!row.is(Mode::Hybrid), row.is_wrong(), row.run.median_ms().to_bits());
        self.rows.iter().filter(|row| row.occludes()).min_by_key(rank)
    }

    pub fn ideal(&self) -> Option<&Row> {
        self.rows.iter().find(|row| row.contender.settings.is_none())
    }
}
