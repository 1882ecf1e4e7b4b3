//! A game that bakes its level, and one that ships a bake made with 0.1.0.

use std::error::Error;
use std::ops::ControlFlow;

use occlux::bake::{self, BakeOptions};
use occlux::glam::{Vec3, vec3};
use occlux::{Aabb, Bake, Camera, import};

use crate::import::YARD;

/// From 0.1.0's `occlux bake yard.gltf --out yard.bake --cell 4 --region=-4,-4,-16,4,4,16`.
const SHIPPED: &[u8] = include_bytes!("yard.bake");

/// Each side of the wall sees the wall and its own crate.
pub fn assert_the_wall_divides(table: &Bake) {
    for (z, expected) in [(14.0, [0, 1]), (-14.0, [0, 2])] {
        let camera = Camera::look_at(vec3(1.0, 1.0, z), Vec3::ZERO, 1.0, 1.0, 0.05).unwrap();
        let mut seen: Vec<u32> = table.visible_from(&camera).unwrap().collect();
        seen.sort_unstable();
        assert_eq!(seen, expected);
    }
}

#[test]
fn a_level_is_baked_stored_and_read() -> Result<(), Box<dyn Error>> {
    let mut options = BakeOptions::default();
    options.cell_size = 4.0;
    options.region = Some(Aabb::new(vec3(-4.0, -4.0, -16.0), vec3(4.0, 4.0, 16.0)));
    let table = bake::bake(&import::load(YARD)?, &options, |_, _| ControlFlow::Continue(()))?;
    assert_the_wall_divides(&Bake::from_bytes(&table.to_bytes())?);
    Ok(())
}

#[test]
fn a_shipped_bake_still_belongs_to_its_file() -> Result<(), Box<dyn Error>> {
    let table = Bake::from_bytes(SHIPPED)?;
    bake::verify(&table, &import::load(YARD)?)?;
    assert_the_wall_divides(&table);
    Ok(())
}
