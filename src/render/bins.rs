//! What the renderer's bin numbers mean. A bin is a pipeline's state and what is bound, so the number of draws
//! follows neither meshes nor materials, but for those with a shader of their own.

use std::ops::Range;

use crate::core::topology::Topology;
use crate::render::materials::textures::set::{Binding, MOST_SETS};

/// Lower bins are left to the host.
const FIRST: u32 = 0x8000_0000;
const KIND_SHIFT: u32 = 26;
const DOUBLE_SIDED_SHIFT: u32 = 25;
const POSED_SHIFT: u32 = 24;
const CUSTOM_SHIFT: u32 = 13;
/// The most materials with a shader. In a bin's number this stands for none, which so is drawn last.
pub(crate) const MOST_CUSTOM: u32 = (1 << (POSED_SHIFT - CUSTOM_SHIFT)) - 1;
/// The clock of the shadows that depend on a texture of the host's, which ticks in every frame.
pub(crate) const EVERY_FRAME: u32 = 1;

/// Each kind of bin, in the order that they are drawn.
const KINDS: [(RenderQueue, Topology); 15] = {
    use RenderQueue::{Blended, Masked, Opaque, Overlay, Transmissive};
    use Topology::{Lines, Points, Triangles};
    [
        (Opaque, Triangles),
        (Opaque, Points),
        (Masked, Triangles),
        (Masked, Points),
        (Opaque, Lines),
        (Masked, Lines),
        (Blended, Triangles),
        (Blended, Points),
        (Blended, Lines),
        (Transmissive, Triangles),
        (Transmissive, Points),
        (Transmissive, Lines),
        (Overlay, Triangles),
        (Overlay, Points),
        (Overlay, Lines),
    ]
};

const fn of_kinds(kinds: Range<u32>) -> Range<u32> {
    FIRST | kinds.start << KIND_SHIFT..FIRST | kinds.end << KIND_SHIFT
}

/// The bins whose depth the culler tests against.
pub(crate) const SOLID: Range<u32> = of_kinds(0..4);
/// The lines that write depth.
pub(crate) const LINES: Range<u32> = of_kinds(4..6);
/// All that writes none.
pub(crate) const BLENDED: Range<u32> = of_kinds(6..KINDS.len() as u32);
/// All that waits for the finished depth of the solid bins. Only the stream draws these, and only in the last phase.
pub(crate) const LATE: Range<u32> = LINES.start..BLENDED.end;

pub(crate) fn is_own(number: u32) -> bool {
    (SOLID.start..LATE.end).contains(&number)
}

/// What a surface does to depth, and to what is behind it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum RenderQueue {
    Opaque,
    Masked,
    /// Tested against depth, and blended.
    Blended,
    /// The same, with light that passes through what it covers.
    Transmissive,
    /// Blended over everything.
    Overlay,
}

impl RenderQueue {
    pub(crate) fn writes_depth(self) -> bool {
        matches!(self, Self::Opaque | Self::Masked)
    }

    pub(crate) fn may_transmit(self) -> bool {
        matches!(self, Self::Transmissive | Self::Overlay)
    }

    /// Whether its primitives of this topology are in a [`LATE`] bin.
    pub(crate) fn is_late(self, topology: Topology) -> bool {
        !self.writes_depth() || topology == Topology::Lines
    }
}

/// The part of a material that decides its shapes. The rest is in a table that the shader reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DrawState {
    pub(crate) queue: RenderQueue,
    pub(crate) double_sided: bool,
    pub(crate) textures: Binding,
    /// Whether its coverage is from a texture that the host may write to.
    pub(crate) has_live_alpha: bool,
    pub(crate) custom: Option<CustomState>,
}

/// What a shape needs to know of a material's own shader.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CustomState {
    pub(crate) slot: u32,
    /// The bits of a float that is not negative.
    pub(crate) margin: u32,
}

impl CustomState {
    /// Shaders share the clocks that are left. One that ticks for another costs only time.
    pub(crate) fn clock(self) -> u32 {
        EVERY_FRAME << (1 + self.slot % (u32::BITS - 1))
    }
}

impl DrawState {
    pub(crate) fn margin(self) -> f32 {
        self.custom.map_or(0.0, |custom| f32::from_bits(custom.margin))
    }

    pub(crate) fn bin(self, topology: Topology, is_posed: bool) -> Bin {
        let Self { queue, double_sided, textures, custom, .. } = self;
        Bin { queue, double_sided, topology, textures, is_posed, custom: custom.map(|custom| custom.slot) }
    }

    /// Its own shader, if that can change its shadow.
    fn casting_custom(self) -> Option<CustomState> {
        self.custom.filter(|custom| custom.margin != 0 || self.queue != RenderQueue::Opaque)
    }

    /// The bin that it casts shadows in, if it casts any. All that is opaque and rigid is in one.
    pub(crate) fn caster_bin(self, is_posed: bool) -> Option<Bin> {
        let textures = match self.queue {
            RenderQueue::Opaque => Binding::Nothing,
            RenderQueue::Masked | RenderQueue::Blended | RenderQueue::Transmissive => self.textures,
            RenderQueue::Overlay => return None,
        };
        Some(
            Self { double_sided: true, textures, custom: self.casting_custom(), ..self }
                .bin(Topology::Triangles, is_posed),
        )
    }

    /// The clocks that its shadow follows.
    pub(crate) fn clocks(self) -> u32 {
        let is_live = self.has_live_alpha && self.queue != RenderQueue::Opaque;
        self.casting_custom().map_or(0, CustomState::clock) | if is_live { EVERY_FRAME } else { 0 }
    }
}

/// What one pipeline draws with one call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Bin {
    pub(crate) queue: RenderQueue,
    pub(crate) double_sided: bool,
    pub(crate) topology: Topology,
    pub(crate) textures: Binding,
    pub(crate) is_posed: bool,
    /// The slot of its material's own shader.
    pub(crate) custom: Option<u32>,
}

impl Bin {
    pub(crate) fn number(self) -> u32 {
        let kind =
            KINDS.iter().position(|&kind| kind == (self.queue, self.topology)).expect("all are listed");
        FIRST
            | (kind as u32) << KIND_SHIFT
            | u32::from(self.double_sided) << DOUBLE_SIDED_SHIFT
            | u32::from(self.is_posed) << POSED_SHIFT
            | self.custom.unwrap_or(MOST_CUSTOM) << CUSTOM_SHIFT
            | self.textures.number()
    }

    /// The number must be [one of the renderer's](is_own).
    pub(crate) fn from_number(number: u32) -> Self {
        let (queue, topology) = KINDS[((number - FIRST) >> KIND_SHIFT) as usize];
        Self {
            queue,
            topology,
            double_sided: number >> DOUBLE_SIDED_SHIFT & 1 != 0,
            is_posed: number >> POSED_SHIFT & 1 != 0,
            custom: Some(number >> CUSTOM_SHIFT & MOST_CUSTOM).filter(|&slot| slot != MOST_CUSTOM),
            textures: Binding::from_number(number % (1 << CUSTOM_SHIFT)),
        }
    }
}

const _: () = assert!(Binding::Set(MOST_SETS - 1).number() < 1 << CUSTOM_SHIFT);
