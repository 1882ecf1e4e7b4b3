//! What the renderer's bin numbers mean. A bin is a pipeline's state and what is bound, so the number of draws
//! follows neither meshes nor materials, but for those with a shader of their own.

use std::ops::Range;

use crate::core::topology::Topology;
use crate::render::materials::textures::set::Binding;

/// Lower bins are left to the host.
const FIRST: u32 = 0x8000_0000;
const QUEUE_SHIFT: u32 = 28;
const TOPOLOGY_SHIFT: u32 = 26;
const DOUBLE_SIDED_SHIFT: u32 = 25;
const POSED_SHIFT: u32 = 24;
const CUSTOM_SHIFT: u32 = 13;
/// The most materials with a shader. In a bin's number this stands for none, which so is drawn last.
pub(crate) const MOST_CUSTOM: u32 = (1 << (POSED_SHIFT - CUSTOM_SHIFT)) - 1;
/// The clock of the shadows that depend on a texture of the host's, which ticks in every frame.
pub(crate) const EVERY_FRAME: u32 = 1;
/// The bins of the surfaces that write depth, and of the rest.
pub(crate) const SOLID: Range<u32> = FIRST..SORTED.start;
pub(crate) const SORTED: Range<u32> =
    FIRST | (RenderQueue::Blended as u32) << QUEUE_SHIFT..FIRST | 4 << QUEUE_SHIFT;

pub(crate) fn is_own(number: u32) -> bool {
    (SOLID.start..SORTED.end).contains(&number)
}

/// What a surface does to depth. The queues are drawn in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum RenderQueue {
    Opaque,
    Masked,
    /// Tested against depth, and drawn from back to front.
    Blended,
    /// Drawn from back to front over everything.
    Overlay,
}

impl RenderQueue {
    pub(crate) fn is_sorted(self) -> bool {
        matches!(self, Self::Blended | Self::Overlay)
    }
}

/// The part of a material that decides its shapes. The rest is in a table that the shader reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DrawState {
    pub(crate) queue: RenderQueue,
    pub(crate) double_sided: bool,
    pub(crate) textures: Binding,
    /// Whether its base colour is a texture that the host may write to.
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
            RenderQueue::Masked | RenderQueue::Blended => self.textures,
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
    /// Sorted surfaces of a queue and topology share a bin, so that they are sorted together. Those with a shader or a set of
    /// textures of their own cannot, and are drawn before the rest.
    pub(crate) fn number(self) -> u32 {
        let state = match self.textures {
            _ if !self.queue.is_sorted() => {
                u32::from(self.double_sided) << DOUBLE_SIDED_SHIFT
                    | u32::from(self.is_posed) << POSED_SHIFT
                    | self.textures.number()
            }
            Binding::Set(_) => self.textures.number(),
            Binding::Nothing | Binding::Atlas => Binding::Atlas.number(),
        };
        let custom = self.custom.unwrap_or(MOST_CUSTOM);
        FIRST
            | (self.queue as u32) << QUEUE_SHIFT
            | (self.topology as u32) << TOPOLOGY_SHIFT
            | custom << CUSTOM_SHIFT
            | state
    }

    pub(crate) fn from_number(number: u32) -> Self {
        Self {
            queue: [RenderQueue::Opaque, RenderQueue::Masked, RenderQueue::Blended, RenderQueue::Overlay]
                [(number >> QUEUE_SHIFT & 3) as usize],
            topology: [Topology::Triangles, Topology::Lines, Topology::Points]
                [(number >> TOPOLOGY_SHIFT & 3).min(2) as usize],
            double_sided: number >> DOUBLE_SIDED_SHIFT & 1 != 0,
            is_posed: number >> POSED_SHIFT & 1 != 0,
            custom: Some(number >> CUSTOM_SHIFT & MOST_CUSTOM).filter(|&slot| slot != MOST_CUSTOM),
            textures: Binding::from_number(number % (1 << CUSTOM_SHIFT)),
        }
    }
}

const _: () = assert!(Binding::Atlas.number() < 1 << CUSTOM_SHIFT);
