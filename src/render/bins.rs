//! What the renderer's bin numbers mean.
//!
//! A bin of surfaces that write depth is a material and a topology, with the pipeline's state in
//! the high bits so that drawing bins in order seldom changes pipeline. Each sorted surface has a
//! bin to itself, so that the CPU can order the draws while the GPU still culls them.

use std::ops::Range;

use super::materials::Style;
use crate::render::mesh::Topology;

/// Lower bins are left to the host.
pub(super) const SOLID: Range<u32> = 0x8000_0000..SORTED;
pub(super) const SORTED: u32 = 0xc000_0000;
pub(super) const MAX_MATERIALS: u32 = 1 << 24;

const TOPOLOGIES: [Topology; 3] = [Topology::Triangles, Topology::Lines, Topology::Points];

pub(super) fn of(material: u32, style: Style, topology: Topology) -> u32 {
    let state = u32::from(style.cutout) << 3 | u32::from(style.double_sided) << 2 | topology as u32;
    SOLID.start | state << 24 | material
}

/// The material's slot and the topology of a bin made by [`of`].
pub(super) fn meaning(bin: u32) -> (u32, Topology) {
    (bin % MAX_MATERIALS, TOPOLOGIES[(bin >> 24 & 3).min(2) as usize])
}
