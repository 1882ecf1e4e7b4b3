//! Where the sun's levels lie. All of it follows from the sun's direction and the eye, with no history, so every view
//! that stands in one place has the same pages.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3, IVec2, Mat3, Vec2, Vec3};

pub(super) const SHADOW_LEVELS: usize = 32;
/// Texels along the side of a page, without its border.
const INNER: f64 = 120.0;
/// A level's anchor is the nearest corner of a grid with this many texels to a side. When the eye passes to another,
/// that one level is drawn afresh. Positions from the anchor are good to a sixty-fourth of a texel.
const ANCHOR_TEXELS: f64 = 131_072.0;
/// No texel is finer than this share of the eye's coordinates, which `f32` could not place.
const FINEST_SHARE: f32 = 2.0 * f32::EPSILON;
/// The exponents of all levels stay well within those of `f32`.
const LOWEST_LEVELS: [f32; 2] = [-60.0, 60.0];

/// Described in `frame.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ShadowLevel {
    pub(super) anchor: Vec3,
    pub(super) texel: f32,
    pub(super) eye: Vec3,
    padding: u32,
    pub(super) page: IVec2,
    pub(super) anchor_in_page: Vec2,
}

#[derive(Clone, Copy)]
pub(super) struct Levels {
    /// Its columns are the two axes across the sun's view, and the way that it shines.
    pub(super) axes: Mat3,
    pub(super) lowest: i32,
    pub(super) slots: [ShadowLevel; SHADOW_LEVELS],
}

impl Levels {
    /// `finest_pixel` is the width of a pixel where sight starts.
    pub(super) fn new(toward_sun: Vec3, eye: Vec3, finest_pixel: f32) -> Self {
        let shine = -toward_sun.normalize_or(Vec3::Y);
        // Upright edges then cast along a row of texels, and have no steps.
        let across = shine.cross(Vec3::Y).try_normalize().unwrap_or(Vec3::X);
        let axes = Mat3::from_cols(across, shine.cross(across), shine);
        let finest = finest_pixel.max(FINEST_SHARE * eye.abs().max_element());
        let lowest = finest.log2().floor().clamp(LOWEST_LEVELS[0], LOWEST_LEVELS[1]) as i32;
        let slots = std::array::from_fn(|slot| {
            let level = lowest + (slot as i32 - lowest).rem_euclid(SHADOW_LEVELS as i32);
            ShadowLevel::new(axes.as_dmat3().transpose(), eye.as_dvec3(), 2f64.powi(level))
        });
        Self { axes, lowest, slots }
    }

    /// A bit for each slot whose pages are not those that it had in `last`.
    pub(super) fn changed_since(&self, last: &Self) -> u32 {
        let place = |level: &ShadowLevel| (level.anchor, level.texel);
        let has_changed =
            |&slot: &usize| self.axes != last.axes || place(&self.slots[slot]) != place(&last.slots[slot]);
        (0..SHADOW_LEVELS).filter(has_changed).fold(0, |bits, slot| bits | 1 << slot)
    }
}

impl ShadowLevel {
    /// Pages are counted from the world's origin at every level, so four of one level make one of the next.
    fn new(sun_from_world: DMat3, eye: DVec3, texel: f64) -> Self {
        let anchor = (eye / (texel * ANCHOR_TEXELS)).round() * (texel * ANCHOR_TEXELS);
        let texels = (sun_from_world * anchor).truncate() / texel;
        let page = (texels / INNER).floor();
        let (anchor_in_page, from_anchor) = (texels - page * INNER, sun_from_world * (eye - anchor));
        Self {
            // Adding zero gives both zeros one sign.
            anchor: anchor.as_vec3() + 0.0,
            texel: texel as f32,
            eye: (from_anchor.truncate() / texel + anchor_in_page).extend(from_anchor.z).as_vec3(),
            padding: 0,
            page: page.as_ivec2(),
            anchor_in_page: anchor_in_page.as_vec2(),
        }
    }
}

#[test]
fn a_step_changes_only_the_levels_whose_anchor_it_leaves_and_a_turn_of_the_sun_changes_all() {
    let at = |sun, x| Levels::new(sun, Vec3::new(x, 1.7, 0.0), 1.0 / 1024.0);
    let sun = Vec3::new(0.5, 0.8, 0.3);
    assert_eq!(at(sun, 1.0).changed_since(&at(sun, 60.0)), 0);
    // The finest level has texels of 2^-10, so its anchors are 128 apart.
    assert_eq!(at(sun, 65.0).changed_since(&at(sun, 60.0)), 1 << (32 - 10));
    assert_eq!(at(Vec3::Y, 1.0).changed_since(&at(sun, 1.0)), u32::MAX);
}
