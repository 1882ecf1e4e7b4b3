//! Decides what a view's frame does. It needs no device and changes nothing: `frame.rs` records the result.

use super::payoff::{self, Payoff};
use super::scene::totals::Totals;
use super::settings::{Mode, Policy, Settings};

/// The groups of this many regions are tested in less time than one more dispatch takes.
const FEW_REGIONS: u32 = 64;

/// How one frame was culled.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Everything was drawn.
    #[default]
    Nothing,
    /// By the frustum and any filters alone.
    Frustum,
    /// By proxies.
    Proxies,
    /// By an earlier frame's answers.
    Late,
    /// Predicted from proxies, then confirmed: a first frame, a cut, or one in which much is uncovered.
    PredictFromProxies,
    /// Predicted from the last frame, then confirmed.
    PredictFromHistory,
    /// By the frustum and any filters alone, because occlusion was not paying.
    BackedOff,
}

impl Method {
    /// A name for people and logs.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nothing => "nothing",
            Self::Frustum => "frustum",
            Self::Proxies => "proxies",
            Self::Late => "late answers",
            Self::PredictFromProxies => "predicted from proxies",
            Self::PredictFromHistory => "predicted from history",
            Self::BackedOff => "backed off",
        }
    }

    pub(crate) fn has_second_phase(self) -> bool {
        matches!(self, Self::PredictFromProxies | Self::PredictFromHistory)
    }
}

/// All that a plan depends on.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub(crate) device: wgpu::DeviceType,
    /// The view's, after [`safe_settings`].
    pub(crate) settings: Settings,
    pub(crate) totals: &'a Totals,
    pub(crate) regions: u32,
    /// The frame's number in its view.
    pub(crate) frame: u64,
    /// The viewport's pixels, and the samples that each has.
    pub(crate) pixels: u64,
    pub(crate) samples: u32,
    /// Whether the device's shaders can read depth of several samples.
    pub(crate) can_read_samples: bool,
    /// Whether the pyramid has space for the farthest sample of each pixel.
    pub(crate) has_pixel_level: bool,
    /// How many lights the frame lists.
    pub(crate) lights: u32,
    /// Whether the camera has jumped or turned so far that the last frame says nothing of this one.
    pub(crate) is_cut: bool,
    /// About how much has come out from behind something since the last frame, in units of cost.
    pub(crate) uncovered_cost: u64,
    pub(crate) has_history: bool,
    /// Whether the host asks this view what is visible.
    pub(crate) has_readers: bool,
    /// Whether it is a light's view, and another view says where its receivers are.
    pub(crate) has_receivers: bool,
    pub(crate) filters: Filters,
    pub(crate) payoff: &'a Payoff,
}

/// What the CPU has worked out for a frame, which its steps apply before they test occlusion.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Filters {
    /// There is a list of the rooms in sight.
    pub(crate) rooms: bool,
    /// There is a bit for each instance that is refused.
    pub(crate) refusal: Option<Refusal>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// The bake hides these instances, and the tests may hide more.
    Baked,
    /// An earlier frame's answers alone decide what is drawn, and the tests only what is reported.
    Late,
}

/// What a frame does, in order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct FramePlan {
    pub(crate) method: Method,
    /// Chooses the proxies whose depth the first step tests against.
    pub(crate) proxies: Option<StepPlan>,
    /// Writes the draws of the first phase.
    pub(crate) first: StepPlan,
    /// Tests against the depth that those draws left.
    pub(crate) second: Option<StepPlan>,
    /// The least share of the screen at which a proxy is taken.
    pub(crate) proxy_share: f32,
    /// At a cut, the first phase draws all that it predicts if that costs no more than this.
    pub(crate) cheap_cut_cost: u32,
    /// What occlusion must save for the frame to pay, in units of cost.
    pub(crate) overhead: u64,
    /// Whether the frames that have failed to pay are forgotten.
    pub(crate) starts_afresh: bool,
}

/// One trip through the scene, which finds a visible set and writes its draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct StepPlan {
    pub(crate) goal: Goal,
    pub(crate) tests_frustum: bool,
    /// Whether regions are tested before their groups, in a dispatch of their own.
    pub(crate) tests_regions: bool,
    pub(crate) filters: Filters,
    /// The depth that the Hi-Z pyramid is built from, if the step tests occlusion.
    pub(crate) occluder: Option<DepthSource>,
    /// Whether the pixels of that depth settle what the pyramid leaves in doubt.
    pub(crate) tests_pixels: bool,
    /// Whether the pyramid also hides what is behind every receiver.
    pub(crate) tests_receivers: bool,
    /// Whether a hidden group's members are tested all the same, because some may be drawn whatever hides them.
    pub(crate) opens_hidden_groups: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    /// Takes the proxies that are large on screen.
    SelectProxies,
    /// Finds all that the frame draws, which then has one phase.
    Decide,
    /// Guesses that what was visible still is.
    PredictFromHistory,
    /// Guesses with no history. If much is in view, it takes only the good occluders.
    PredictAtCut,
    /// Finds all that is visible, draws what the first phase did not, and leaves the next history.
    Retest,
    /// Retests only to learn what culling would save, and draws nothing.
    Estimate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DepthSource {
    Proxies,
    /// What the host drew in the first phase.
    Target,
    /// No depth at all, in a light's view whose pyramid has only its receivers.
    Receivers,
}

impl Goal {
    /// Whether the step writes the draws of the frame's last phase. Only that one takes sorted clusters, which must
    /// all be drawn together, and lists the lights.
    pub(crate) fn is_last_phase(self) -> bool {
        matches!(self, Self::Decide | Self::Retest)
    }
}

/// The settings that a frame goes by. A simplified surface may not hide all that the full one does, and a clamped
/// view draws what is before the near plane, where sight starts. Such a view trusts nothing but the real depth.
pub(crate) fn safe_settings(asked: Settings, needs_real_depth: bool) -> Settings {
    let trusts_walls = matches!(asked.mode, Mode::Proxy | Mode::Late)
        || asked.mode != Mode::Off && (asked.portals || asked.baked);
    if trusts_walls && needs_real_depth {
        Settings { mode: Mode::Hybrid, portals: false, baked: false, ..asked }
    } else {
        asked
    }
}

impl FramePlan {
    pub(crate) fn new(situation: Situation<'_>) -> Self {
        let Situation { settings, totals, filters, payoff, .. } = situation;
        let samples = situation.pixels * u64::from(situation.samples);
        let overhead = payoff::overhead(samples, situation.device);
        let is_cut = situation.is_cut || payoff.is_spike(situation.uncovered_cost, overhead);
        let starts_afresh = settings.always_cull
            || situation.has_readers
            || payoff.pays_for_lights(situation.lights, situation.pixels)
            || is_cut && totals.cost > overhead;
        let method = match settings.mode {
            Mode::Off => Method::Nothing,
            Mode::Frustum => Method::Frustum,
            _ if situation.samples > 1 && !situation.can_read_samples => Method::Frustum,
            Mode::Proxy => Method::Proxies,
            Mode::Late => Method::Late,
            Mode::Hybrid if payoff.has_backed_off() && !starts_afresh => Method::BackedOff,
            Mode::Hybrid if !situation.has_history || is_cut && totals.proxies > 0 => {
                Method::PredictFromProxies
            }
            Mode::Hybrid => Method::PredictFromHistory,
        };

        let has_receivers = situation.has_receivers && !matches!(method, Method::Nothing | Method::Frustum);
        let step = |goal, occluder: Option<DepthSource>| StepPlan {
            goal,
            tests_frustum: method != Method::Nothing,
            tests_regions: situation.regions > FEW_REGIONS,
            filters,
            occluder,
            tests_pixels: occluder.is_some_and(|source| source != DepthSource::Receivers)
                && (situation.samples == 1 || situation.has_pixel_level),
            tests_receivers: occluder.is_some() && has_receivers,
            opens_hidden_groups: settings.policy != Policy::default()
                || filters.refusal == Some(Refusal::Late),
        };
        let uses_proxies = totals.proxies > 0
            && matches!(method, Method::Proxies | Method::Late | Method::PredictFromProxies);
        let first_goal = match method {
            Method::PredictFromHistory if !is_cut => Goal::PredictFromHistory,
            Method::PredictFromHistory | Method::PredictFromProxies => Goal::PredictAtCut,
            _ => Goal::Decide,
        };
        let second_goal = if method == Method::BackedOff {
            let is_due = is_cut || payoff.is_estimate_due(situation.frame, totals.instances, overhead);
            is_due.then_some(Goal::Estimate)
        } else {
            method.has_second_phase().then_some(Goal::Retest)
        };
        Self {
            method,
            proxies: uses_proxies.then(|| StepPlan {
                filters: Filters { refusal: None, ..filters },
                opens_hidden_groups: false,
                ..step(Goal::SelectProxies, None)
            }),
            first: step(
                first_goal,
                uses_proxies
                    .then_some(DepthSource::Proxies)
                    .or(has_receivers.then_some(DepthSource::Receivers)),
            ),
            second: second_goal.map(|goal| step(goal, Some(DepthSource::Target))),
            proxy_share: payoff::proxy_share(&settings, totals),
            cheap_cut_cost: payoff::cheap_cut_cost(samples),
            overhead,
            starts_afresh,
        }
    }
}

#[cfg(test)]
mod tests;
