//! What the scenes of one round share: the choices that decide which pipelines they are drawn with.

use fastrand::Rng;
use occlux::DepthOrder;
use occlux::wgpu::TextureFormat;

use super::below;

/// What a seed is raised by to give another scene in the same style.
pub const NEXT_IN_STYLE: u64 = 1 << 32;

/// A depth format, a number of samples, and which way depth runs.
pub type TargetKind = (TextureFormat, u32, DepthOrder);

const TARGETS: [TargetKind; 5] = [
    (TextureFormat::Depth32Float, 1, DepthOrder::Reversed),
    (TextureFormat::Depth32Float, 1, DepthOrder::Reversed),
    (TextureFormat::Depth32Float, 4, DepthOrder::Reversed),
    (TextureFormat::Depth24PlusStencil8, 1, DepthOrder::Ordinary),
    (TextureFormat::Depth16Unorm, 1, DepthOrder::Ordinary),
];

#[derive(Clone, Copy)]
pub struct Style {
    pub light: LightStyle,
    pub rigs: [RigStyle; 2],
}

#[derive(Clone, Copy)]
pub struct LightStyle {
    pub is_lit: bool,
    pub has_shadows: bool,
    pub has_lamps: bool,
    pub lamps_cast: bool,
}

#[derive(Clone, Copy)]
pub struct RigStyle {
    pub target: TargetKind,
    pub is_mirrored: bool,
}

impl Style {
    pub fn of(seed: u64) -> Self {
        // Forked, since the scene takes its other choices from the same seed.
        let random = &mut Rng::with_seed(seed % NEXT_IN_STYLE).fork();
        let is_lit = random.bool();
        let light = LightStyle {
            is_lit,
            has_shadows: below(random, 3) > 0,
            has_lamps: is_lit && below(random, 5) > 0,
            lamps_cast: below(random, 4) > 0,
        };
        let rig = |()| RigStyle {
            target: TARGETS[below(random, TARGETS.len())],
            is_mirrored: below(random, 8) == 0,
        };
        Self { light, rigs: [(); 2].map(rig) }
    }
}
