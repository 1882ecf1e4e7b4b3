//! Where things lie in a view's lists of lights. `layout.wgsl` describes each field.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, Vec3, Vec4};

use crate::core::camera::Camera;
use crate::cull::target::Viewport;
use crate::cull::uniforms::LEVELS;
use crate::gpu::arena::Cursor;
use crate::gpu::{self, WORKGROUP};

/// The levels of the pyramid whose texels are the tiles, and the zones of 8 by 8 tiles.
const LIGHT_TILE_LEVEL: usize = 2;
const ZONE_LEVEL: usize = 5;
/// The lists have space for this many lights in the average tile, and for each light in this many more tiles.
const LIGHTS_PER_TILE: u32 = 64;
const TILES_PER_LIGHT: u32 = 4;
const HEADER_WORDS: u64 = size_of::<LightsHeader>() as u64 / 4;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LightsLayout {
    pub(crate) count: u32,
    pub(super) word_count: u32,
    pub(super) zone_count: u32,
    candidates: u32,
    kept_bits: u32,
    zone_counts: u32,
    zone_words: u32,
    zone_bits: u32,
    tiles: u32,
    kept: u32,
    entries: u32,
    end: u32,
    tile_grid: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LightsHeader {
    ray_origin: [Vec4; 3],
    ray_direction: [Vec4; 3],
    axis: Vec3,
    is_listed: u32,
    viewport: [u32; 2],
    at: LightsLayout,
    kept_count: u32,
    padding: [u32; 3],
}

impl LightsLayout {
    /// For a frame in which every list has all of this many lights.
    pub(crate) fn unlisted(count: u32) -> Self {
        Self { count, ..Zeroable::zeroed() }
    }

    /// `None` if there is no light, or if the device's buffers or dispatches are too small to list them.
    pub(crate) fn new(
        count: u32,
        levels: &[[u32; 4]; LEVELS],
        most_words: u64,
        widest_dispatch: u64,
    ) -> Option<Self> {
        let ([_, columns, rows, _], [_, zone_columns, zone_rows, _]) =
            (levels[LIGHT_TILE_LEVEL], levels[ZONE_LEVEL]);
        let (tile_count, zone_count, word_count) =
            (columns * rows, zone_columns * zone_rows, count.div_ceil(32));
        // The first word counts the entries that are taken.
        let mut words = Cursor { end: 1 };
        let layout = Self {
            count,
            word_count,
            zone_count,
            candidates: words.take(word_count),
            kept_bits: words.take(word_count),
            zone_counts: words.take(zone_count),
            zone_words: words.take(zone_count * word_count.div_ceil(32)),
            zone_bits: words.take(zone_count * word_count),
            tiles: words.take(tile_count * 2),
            kept: words.take(count),
            entries: words.take(tile_count * count.min(LIGHTS_PER_TILE) + count * TILES_PER_LIGHT),
            end: words.end.min(most_words - HEADER_WORDS) as u32,
            tile_grid: [columns, rows],
        };
        let widest = layout.zone_invocations().max(layout.tile_invocations()).max(count);
        (count > 0 && layout.entries <= layout.end && u64::from(widest) <= widest_dispatch).then_some(layout)
    }

    /// How many lights are tested and listed.
    pub(crate) fn listed(&self) -> u32 {
        if self.end == 0 { 0 } else { self.count }
    }

    pub(crate) fn words(&self) -> u64 {
        HEADER_WORDS + u64::from(self.end)
    }

    pub(super) fn zone_invocations(&self) -> u32 {
        self.zone_count * self.word_count
    }

    /// A workgroup for the tiles of each zone, and then an invocation for each word of kept lights.
    pub(super) fn tile_invocations(&self) -> u32 {
        self.zone_count * WORKGROUP + self.word_count
    }

    /// Readies a view's buffer for a frame. Until the lights are listed, every list then has all of them.
    pub(crate) fn reset(
        &self,
        device: &wgpu::Device,
        staging: &gpu::recycled::Recycled,
        encoder: &mut wgpu::CommandEncoder,
        lists: &wgpu::Buffer,
        camera: &Camera,
        viewport: Viewport,
    ) {
        encoder.clear_buffer(lists, 0, Some((HEADER_WORDS + u64::from(self.zone_bits)) * 4));
        if self.count > 0 {
            let (origin, direction, axis) = camera.rays();
            let columns = |matrix: DMat3| [0, 1, 2].map(|column| matrix.col(column).as_vec3().extend(0.0));
            let header = LightsHeader {
                ray_origin: columns(origin),
                ray_direction: columns(direction),
                axis: axis.as_vec3(),
                viewport: [viewport.x, viewport.y],
                at: *self,
                ..Zeroable::zeroed()
            };
            staging.write(device, encoder, lists, &[header]);
        }
    }
}

#[test]
fn the_header_is_as_the_shaders_declare_it() {
    use crate::gpu::shader::Shader;
    use crate::gpu::shader::tests::{assert_constants, assert_layout};
    const TILES: Shader = Shader::at("cull/lights/tiles.wgsl");

    assert_constants!(TILES, LIGHT_TILE_LEVEL ZONE_LEVEL);
    assert_layout!(TILES, "LightsHeader", LightsHeader, ray_origin ray_direction axis is_listed viewport at kept_count);
    assert_layout!(TILES, "LightsLayout", LightsLayout,
        count word_count zone_count candidates kept_bits zone_counts zone_words zone_bits tiles kept entries end
        tile_grid);
}
