//! The way through a scene that its cost is measured along.

use std::fmt;

use occlux::Camera;
use occlux::model::{Model, Pose};
use occlux::tour::{Tour, TourKind};

use super::args::DrawOptions;
use super::failure::Failure;
use super::lens::{DEFAULT_NEAR, Lens};
use super::output::Progress;
use super::source::Source;

/// Where a route came from.
#[derive(Clone, Copy, PartialEq)]
pub enum RouteKind {
    Path,
    Own,
    Walk,
    Orbit,
}

impl RouteKind {
    /// A name for scripts.
    pub fn name(self) -> &'static str {
        ["path", "own", "walk", "orbit"][self as usize]
    }
}

impl fmt::Display for RouteKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Path => "the given path",
            Self::Own => "the scene's own tour",
            Self::Walk => "a generated walk at eye height",
            Self::Orbit => "a generated circle round the outside",
        })
    }
}

pub struct Route {
    pub kind: RouteKind,
    pub poses: Vec<Pose>,
    /// The near plane that it needs, if the default is too far.
    pub near: Option<f32>,
}

impl Route {
    /// The scene's own tour, or else a generated one.
    pub fn tour(model: &Model) -> Self {
        if !model.tour.is_empty() {
            return Self { kind: RouteKind::Own, poses: model.tour.clone(), near: None };
        }
        let mut progress = Progress::new("finding a tour");
        let Tour { poses, kind, near, .. } = Tour::generate_with(model, &mut |share| progress.set(share));
        let kind = if kind == TourKind::Orbit { RouteKind::Orbit } else { RouteKind::Walk };
        Self { kind, poses, near: (near < DEFAULT_NEAR).then_some(near) }
    }

    /// The path that the options name, or else the [tour](Self::tour), with a camera for each pose.
    pub fn with_cameras(source: &Source, options: &DrawOptions) -> Result<(Self, Vec<Camera>), Failure> {
        let (poses, mut lens) = source.poses(options)?;
        let mut route = Self { kind: RouteKind::Path, poses, near: None };
        if options.path.is_none() {
            route = Self::tour(&source.model);
            lens = Lens::new(options, &source.model).within(route.near.unwrap_or(DEFAULT_NEAR));
        }
        let cameras = source.cameras_at(&route.poses, lens, options)?;
        Ok((route, cameras))
    }
}
