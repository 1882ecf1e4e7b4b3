//! All that a pipeline is made for: what a pass draws into, and what is drawn.

use wgpu::{FrontFace, TextureFormat};

use crate::core::camera::DepthOrder;
use crate::core::topology::Topology;
use crate::render::bins::RenderQueue;
use crate::render::lights::lighting::Shading;
use crate::render::materials::textures::set::Roles;
use crate::render::meshes::prepared::Emitter;

/// What a pass is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    /// Shades what writes depth. Blended surfaces only dim what is behind them, and count their fragments.
    Color(TextureFormat),
    /// Blended surfaces list their fragments. They read a depth with one sample, or with several.
    List { reads_samples: bool },
    /// Blended surfaces add their light.
    Add(TextureFormat),
    /// The camera's depth, before its colour.
    Prepass,
    /// Finds whether any surface has exactly the depth that is there, and writes nothing.
    Probe,
    /// Lines and blended surfaces request shadows, over a colour target that they leave alone. They read a depth with one sample, or
    /// with several.
    Request { color: TextureFormat, reads_samples: bool },
    /// Casters are drawn into pages of shadow.
    Cast,
}

/// What a pass draws into.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Output {
    pub(super) purpose: Purpose,
    pub(super) depth: TextureFormat,
    pub(super) samples: u32,
    /// Which further targets it has.
    pub(super) ids: bool,
    pub(super) motion: bool,
    pub(super) normals: bool,
    pub(super) order: DepthOrder,
    pub(super) shading: Shading,
    /// Whether the view has clip planes.
    pub(super) clips: bool,
    pub(super) sun_shadows: bool,
    pub(super) lamp_shadows: bool,
    /// Whether the scene has lamps, and whether surfaces show how many they get.
    pub(super) lamps: bool,
    pub(super) counts_lamps: bool,
    pub(super) has_unlit: bool,
    pub(super) tone_maps: bool,
    /// Whether the camera is a mirror image of the one that culled, so that front faces wind the other way.
    pub(super) flips_winding: bool,
}

impl Output {
    /// One with nothing switched on.
    pub(super) fn plain(purpose: Purpose) -> Self {
        Self {
            purpose,
            depth: TextureFormat::Depth32Float,
            samples: 1,
            ids: false,
            motion: false,
            normals: false,
            order: DepthOrder::Reversed,
            shading: Shading::Flat,
            clips: false,
            sun_shadows: false,
            lamp_shadows: false,
            lamps: false,
            counts_lamps: false,
            has_unlit: false,
            tone_maps: false,
            flips_winding: false,
        }
    }

    /// That of casters. A flat picture takes only a mask's alpha from the vertices, and a blended caster needs its own.
    pub(super) fn for_casters() -> Self {
        Self { shading: Shading::Lit, ..Self::plain(Purpose::Cast) }
    }

    /// The same depth target, with nothing that only colour needs.
    pub(super) fn without_color(self, purpose: Purpose) -> Self {
        let clips = self.clips && purpose != Purpose::Probe;
        Self { depth: self.depth, samples: self.samples, order: self.order, clips, ..Self::plain(purpose) }
    }

    /// The same colour target, with only what decides where a surface takes its shadows.
    pub(super) fn for_requests(self, reads_samples: bool) -> Self {
        let purpose = self.color().map_or(self.purpose, |color| Purpose::Request { color, reads_samples });
        Self { samples: self.samples, clips: self.clips, lamps: self.lamps, ..Self::plain(purpose) }
    }

    /// With only what decides how much a blended surface hides.
    pub(super) fn for_lists(self, reads_samples: bool) -> Self {
        let Self { samples, shading, clips, has_unlit, flips_winding, .. } = self;
        Self {
            samples,
            shading,
            clips,
            has_unlit,
            flips_winding,
            ..Self::plain(Purpose::List { reads_samples })
        }
    }

    /// The same colour and depth, and no further target.
    pub(super) fn for_adding(self) -> Self {
        let purpose = self.color().map_or(self.purpose, Purpose::Add);
        Self { purpose, ids: false, motion: false, normals: false, ..self }
    }

    pub(super) fn color(self) -> Option<TextureFormat> {
        match self.purpose {
            Purpose::Color(color) | Purpose::Add(color) | Purpose::Request { color, .. } => Some(color),
            Purpose::List { .. } => Some(STAND_IN_COLOR),
            Purpose::Prepass | Purpose::Probe | Purpose::Cast => None,
        }
    }
}

/// A pass needs some attachment, even if its shaders write only to buffers.
pub(super) const STAND_IN_COLOR: TextureFormat = TextureFormat::R8Unorm;

/// Where pipelines bind the shadows, what blending writes to in their place, and the stream. The shaders have the same numbers.
pub(super) const SHADOW_GROUP: u32 = 2;
pub(super) const BLENDING_GROUP: u32 = 2;
pub(super) const STREAM_GROUP: u32 = 3;

/// The part of a surface that is fixed in a pipeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SurfaceState {
    pub(super) emitter: Emitter,
    pub(super) queue: RenderQueue,
    pub(super) topology: Topology,
    pub(super) double_sided: bool,
    pub(super) front_face: FrontFace,
    pub(super) textures: Roles,
    pub(super) is_posed: bool,
}

/// What is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Surface(SurfaceState),
    Sky,
    /// The sky, in the texels of the pyramid that surfaces have not covered.
    UncoveredSky,
}
