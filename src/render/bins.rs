//! What the renderer's bin numbers mean. A bin is a pipeline's state and the textures that are bound,
//! so the number of draws does not follow meshes or materials.

use std::ops::Range;

use crate::core::topology::Topology;
use crate::render::materials::textures::Binding;

/// Lower bins are left to the host.
const FIRST: u32 = 0x8000_0000;
const STAGE_SHIFT: u32 = 28;
/// The bins of the surfaces that write depth, and of the rest.
pub(crate) const SOLID: Range<u32> = FIRST..SORTED.start;
pub(crate) const SORTED: Range<u32> =
    FIRST | (Stage::Blended as u32) << STAGE_SHIFT..FIRST | 4 << STAGE_SHIFT;

/// What a surface does to depth. They are drawn in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    Opaque,
    Cutout,
    /// Tested against depth, and drawn from back to front.
    Blended,
    /// Drawn from back to front over everything.
    Overlay,
}

impl Stage {
    pub(crate) fn is_sorted(self) -> bool {
        matches!(self, Self::Blended | Self::Overlay)
    }
}

/// What of a material decides the bin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Look {
    pub(crate) stage: Stage,
    pub(crate) double_sided: bool,
    pub(crate) textures: Binding,
}

impl Look {
    pub(crate) fn bin(self, topology: Topology) -> Bin {
        Bin { stage: self.stage, double_sided: self.double_sided, topology, textures: self.textures }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Bin {
    pub(crate) stage: Stage,
    pub(crate) double_sided: bool,
    pub(crate) topology: Topology,
    pub(crate) textures: Binding,
}

impl Bin {
    /// All sorted surfaces of a stage and topology share a bin, so that they are sorted together.
    pub(crate) fn number(self) -> u32 {
        let own = u32::from(self.double_sided) << 25 | self.textures.number();
        let look = if self.stage.is_sorted() { Binding::Atlas.number() } else { own };
        FIRST | (self.stage as u32) << STAGE_SHIFT | (self.topology as u32) << 26 | look
    }

    pub(crate) fn from_number(number: u32) -> Self {
        Self {
            stage: [Stage::Opaque, Stage::Cutout, Stage::Blended, Stage::Overlay]
                [(number >> STAGE_SHIFT & 3) as usize],
            topology: [Topology::Triangles, Topology::Lines, Topology::Points]
                [(number >> 26 & 3).min(2) as usize],
            double_sided: number >> 25 & 1 != 0,
            textures: Binding::from_number(number % (1 << 25)),
        }
    }
}
