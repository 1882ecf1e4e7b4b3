//! What the renderer's bin numbers mean. A bin is a pipeline's state and the textures that are bound,
//! so the number of draws does not follow meshes or materials.

use std::ops::Range;

use crate::core::topology::Topology;
use crate::render::materials::textures::set::Binding;

/// Lower bins are left to the host.
const FIRST: u32 = 0x8000_0000;
const QUEUE_SHIFT: u32 = 28;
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

/// The part of a material that decides its bin. The rest is in a table that the shader reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DrawState {
    pub(crate) queue: RenderQueue,
    pub(crate) double_sided: bool,
    pub(crate) textures: Binding,
}

impl DrawState {
    pub(crate) fn bin(self, topology: Topology) -> Bin {
        Bin { queue: self.queue, double_sided: self.double_sided, topology, textures: self.textures }
    }

    /// The bin that it casts shadows in, if it casts any. All that is opaque is in one.
    pub(crate) fn caster_bin(self) -> Option<Bin> {
        let textures = match self.queue {
            RenderQueue::Opaque => Binding::Nothing,
            RenderQueue::Masked | RenderQueue::Blended => self.textures,
            RenderQueue::Overlay => return None,
        };
        Some(Bin { queue: self.queue, double_sided: true, topology: Topology::Triangles, textures })
    }
}

/// What one pipeline draws with one call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Bin {
    pub(crate) queue: RenderQueue,
    pub(crate) double_sided: bool,
    pub(crate) topology: Topology,
    pub(crate) textures: Binding,
}

impl Bin {
    /// All sorted surfaces of a queue and topology share a bin, so that they are sorted together.
    pub(crate) fn number(self) -> u32 {
        let own = u32::from(self.double_sided) << 25 | self.textures.number();
        let state = if self.queue.is_sorted() { Binding::Atlas.number() } else { own };
        FIRST | (self.queue as u32) << QUEUE_SHIFT | (self.topology as u32) << 26 | state
    }

    pub(crate) fn from_number(number: u32) -> Self {
        Self {
            queue: [RenderQueue::Opaque, RenderQueue::Masked, RenderQueue::Blended, RenderQueue::Overlay]
                [(number >> QUEUE_SHIFT & 3) as usize],
            topology: [Topology::Triangles, Topology::Lines, Topology::Points]
                [(number >> 26 & 3).min(2) as usize],
            double_sided: number >> 25 & 1 != 0,
            textures: Binding::from_number(number % (1 << 25)),
        }
    }
}
