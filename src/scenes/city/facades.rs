//! The textures of house fronts and office towers.

use fastrand::Rng;

use crate::scenes::canvas::{Canvas, mix};

/// A texture is this many bays wide.
pub(super) const BAYS: u32 = 4;
/// A texture is this many storeys high, with the ground floor at the bottom.
pub(super) const STOREYS: u32 = 8;
/// The pixels along one bay, and up one storey, of a house.
const CELL: u32 = 128;
const STONE: u32 = 0xf2ece0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Finish {
    Brick,
    Plaster,
    Shuttered,
}

#[derive(Clone, Copy)]
pub(super) struct Style {
    wall: u32,
    /// The colour of doors, shutters and shop fronts.
    joinery: u32,
    finish: Finish,
    pub shop: bool,
}

const fn style(wall: u32, joinery: u32, finish: Finish, shop: bool) -> Style {
    Style { wall, joinery, finish, shop }
}

pub(super) const STYLES: [Style; 12] = [
    style(0xecd9b0, 0x4d7358, Finish::Shuttered, true),
    style(0xe8bc6c, 0x5f4a3a, Finish::Plaster, true),
    style(0xb0634a, 0x2c4a44, Finish::Brick, true),
    style(0xa9c3d2, 0x2f4a6a, Finish::Plaster, true),
    style(0xe4a890, 0x7a3434, Finish::Plaster, true),
    style(0xefe9dc, 0x4f7a9c, Finish::Shuttered, true),
    style(0x96584a, 0x30384a, Finish::Brick, false),
    style(0xb9c8a2, 0x566a4c, Finish::Plaster, false),
    style(0xd98e62, 0x55705e, Finish::Shuttered, false),
    style(0xcdb48a, 0x7c3a32, Finish::Brick, false),
    style(0xf0dc9a, 0x6a8698, Finish::Shuttered, false),
    style(0xdcd2c6, 0x3a4450, Finish::Plaster, false),
];

pub(super) fn house(style: Style, random: &mut Rng) -> Canvas {
    let (width, ground) = (BAYS * CELL, (STOREYS - 1) * CELL);
    let brick = style.finish == Finish::Brick;
    let mut canvas =
        Canvas::new(width, STOREYS * CELL, mix(style.wall, STONE, if brick { 0.3 } else { 0.0 }));
    if brick {
        canvas.lay([16, 5], [mix(style.wall, 0, 0.12), mix(style.wall, 0xffd0a0, 0.1)], random);
    } else {
        canvas.fill([0, ground, width, CELL], mix(style.wall, 0x807060, 0.18));
        (1..8).for_each(|k| canvas.fill([0, ground + k * 16, width, 1], mix(style.wall, 0x403830, 0.35)));
    }
    canvas.shade([0, ground + CELL - 18, width, 18], [0x9a948a, 0x7c776f]);
    for storey in 0..STOREYS {
        let top = storey * CELL;
        if top == ground || style.finish == Finish::Plaster {
            canvas.fill([0, top, width, 4], STONE);
            canvas.fill([0, top + 4, width, 2], mix(style.wall, 0, 0.25));
        }
        for bay in 0..BAYS {
            let corner = [bay * CELL, top];
            match (top == ground, bay) {
                (true, 1) => door(&mut canvas, corner, style),
                (true, _) if style.shop => shop_window(&mut canvas, corner, style, random),
                _ => window(&mut canvas, corner, style, random),
            }
        }
    }
    canvas
}

/// The colours at the top and bottom of a pane, which mirrors more or less of the sky.
fn glazing(random: &mut Rng) -> [u32; 2] {
    let sky = random.f32();
    [mix(0x4a6074, 0x8fb0c8, sky), mix(0x252e38, 0x44586a, sky)]
}

fn window(canvas: &mut Canvas, [x, y]: [u32; 2], style: Style, random: &mut Rng) {
    canvas.fill([x + 38, y + 24, 52, 78], STONE);
    canvas.shade([x + 43, y + 29, 42, 70], glazing(random));
    if random.bool() {
        let curtain = mix(0xd8d0c0, 0x9a9488, random.f32());
        canvas.fill([x + 43, y + 29, 8, 70], curtain);
        canvas.fill([x + 77, y + 29, 8, 70], curtain);
    } else if random.bool() {
        canvas.fill([x + 43, y + 29, 42, random.u32(12..40)], 0xc8c0ae);
    }
    canvas.fill([x + 43, y + 29, 42, 3], 0x2a2e34);
    canvas.fill([x + 63, y + 31, 3, 68], STONE);
    canvas.fill([x + 43, y + 50, 42, 3], STONE);
    canvas.fill([x + 34, y + 100, 60, 4], STONE);
    canvas.shade([x + 35, y + 104, 58, 5], [mix(style.wall, 0, 0.4), style.wall]);
    if style.finish == Finish::Shuttered {
        for left in [x + 17, x + 91] {
            canvas.fill([left, y + 26, 20, 74], style.joinery);
            (0..13).for_each(|k| canvas.fill([left + 3, y + 31 + k * 5, 14, 1], mix(style.joinery, 0, 0.35)));
        }
    } else {
        canvas.fill([x + 33, y + 17, 62, 6], STONE);
        canvas.fill([x + 36, y + 23, 56, 2], mix(style.wall, 0, 0.3));
    }
}

fn door(canvas: &mut Canvas, [x, y]: [u32; 2], style: Style) {
    canvas.fill([x + 32, y + 16, 64, 112], STONE);
    canvas.shade([x + 39, y + 22, 50, 14], [0x6a869c, 0x34424e]);
    canvas.fill([x + 39, y + 39, 50, 89], style.joinery);
    for (left, top) in [(44, 45), (67, 45), (44, 86), (67, 86)] {
        canvas.shade([x + left, y + top, 17, 32], [mix(style.joinery, 0, 0.4), mix(style.joinery, 0, 0.15)]);
    }
    canvas.fill([x + 62, y + 80, 4, 4], 0xe0c070);
}

fn shop_window(canvas: &mut Canvas, [x, y]: [u32; 2], style: Style, random: &mut Rng) {
    canvas.fill([x + 4, y + 10, 120, 118], style.joinery);
    canvas.shade([x + 11, y + 34, 106, 72], [0x39434c, 0x74664f]);
    let mut left = 30;
    while left < 96 {
        let letter = random.u32(3..8);
        canvas.fill([x + left, y + 17, letter, 9], 0xeadfbc);
        left += letter + random.u32(2..5);
    }
    for shelf in [78, 102] {
        canvas.fill([x + 11, y + shelf, 106, 2], 0xa8987c);
        for slot in 0..7 {
            let (height, ware) = (random.u32(6..17), mix(random.u32(..0x100_0000), 0xb09870, 0.6));
            canvas.fill([x + 15 + slot * 14, y + shelf - height, random.u32(7..12), height], ware);
        }
    }
    canvas.fill([x + 62, y + 34, 3, 72], style.joinery);
    canvas.fill([x + 11, y + 47, 106, 2], style.joinery);
}

/// A curtain wall that repeats both ways, with piers `pier` pixels wide.
pub(super) fn tower(frame: u32, glass: u32, pier: u32, random: &mut Rng) -> Canvas {
    const CELL: u32 = 64;
    let mut canvas = Canvas::new(BAYS * CELL, STOREYS * CELL, frame);
    for storey in 0..STOREYS {
        for pane in 0..BAYS * 2 {
            let tint = mix(glass, 0xd8e8f0, random.f32() * 0.25);
            let rectangle =
                [pane * CELL / 2 + pier / 2, storey * CELL + 6, CELL / 2 - pier, CELL - 10 - pier];
            canvas.shade(rectangle, [tint, mix(tint, 0x182430, 0.35)]);
        }
    }
    canvas
}
