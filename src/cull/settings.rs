//! How a view culls.

use std::fmt;
use std::str::FromStr;

use crate::core::error::Error;

/// What decides whether an instance is drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Nothing: every instance is drawn. The reference for all other modes.
    Off,
    /// The view frustum.
    Frustum,
    /// The frustum and a pyramid of this frame's proxies, in one main pass. Exact while proxies lie
    /// inside solid geometry.
    Proxy,
    /// Two-phase culling: predict what is visible and draw it, then retest the rest against the real depth and draw
    /// what passes. Exact even with wrong proxies or none.
    #[default]
    #[doc(alias = "two-phase")]
    Hybrid,
    /// The answers of the proxy test from an earlier frame, for hosts that issue draws from the
    /// CPU. Not exact: things can appear a frame late.
    Late,
}

const MODE_NAMES: [(Mode, &str); 5] = [
    (Mode::Off, "off"),
    (Mode::Frustum, "frustum"),
    (Mode::Proxy, "proxy"),
    (Mode::Hybrid, "hybrid"),
    (Mode::Late, "late"),
];

/// Exceptions to occlusion. Each can only draw more, and all are off by default. The frustum still
/// applies. While any is on, hidden groups are opened to look for exceptions, which costs time.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Policy {
    /// Always draw the instances that carry an [`Occluder`](crate::Occluder).
    pub draw_occluders: bool,
    /// Always draw parts whose bounding radius, in world units, is above this.
    pub draw_above_radius: Option<f32>,
    /// Skip the test for parts with fewer triangles than this.
    pub draw_below_triangles: u32,
}

/// How a view culls. Any of it may change on any frame.
///
/// It parses from, and prints as, a mode with its filters:
///
/// ```
/// # use occlux::{Mode, Settings};
/// let settings: Settings = "portal+proxy".parse()?;
/// assert!(settings.portals && settings.mode == Mode::Proxy);
/// # Ok::<(), occlux::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// What decides.
    pub mode: Mode,
    /// Also refuse what cannot be seen through the open portals. Ignored in [`Mode::Off`].
    pub portals: bool,
    /// Also refuse what the [bake](crate::Culler::set_bake) hides. Ignored in [`Mode::Off`].
    pub baked: bool,
    /// Keep [`Mode::Hybrid`] testing occlusion even while that costs more than it saves.
    pub always_cull: bool,
    /// Exceptions to occlusion.
    pub policy: Policy,
    /// Measure each pass on the GPU, if the device has `TIMESTAMP_QUERY`.
    pub timing: bool,
}

impl Settings {
    /// Whether the picture is promised to be that of [`Mode::Off`], given true markup.
    pub fn is_exact(&self) -> bool {
        self.mode != Mode::Late
    }
}

impl From<Mode> for Settings {
    fn from(mode: Mode) -> Self {
        Self { mode, ..Self::default() }
    }
}

impl FromStr for Settings {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (mut settings, mut mode) = (Self::default(), None);
        for word in text.split('+').map(|word| word.trim().to_ascii_lowercase()) {
            match (word.as_str(), MODE_NAMES.iter().find(|(_, name)| *name == word)) {
                ("portal", _) => settings.portals = true,
                ("baked", _) => settings.baked = true,
                (_, Some(&(named, _))) if mode.is_none() => mode = Some(named),
                (_, Some(_)) => {
                    return Err(Error::Invalid(format!(
                        "{text:?} joins two modes; only portal and baked join with +"
                    )));
                }
                (_, None) => {
                    let names = "off, frustum, proxy, hybrid, late, portal and baked";
                    return Err(Error::Invalid(format!("there is no mode {word:?}; the modes are {names}")));
                }
            }
        }
        if mode == Some(Mode::Off) && (settings.portals || settings.baked) {
            return Err(Error::Invalid("off culls nothing, so it takes no filter".into()));
        }
        Ok(Self { mode: mode.unwrap_or(Mode::Frustum), ..settings })
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let filters = [(self.baked, "baked"), (self.portals, "portal")];
        let mut words: Vec<_> =
            filters.iter().filter(|(on, _)| *on && self.mode != Mode::Off).map(|f| f.1).collect();
        if words.is_empty() || self.mode != Mode::Frustum {
            words.extend(MODE_NAMES.iter().find(|(mode, _)| *mode == self.mode).map(|(_, name)| *name));
        }
        f.pad(&words.join("+"))
    }
}
