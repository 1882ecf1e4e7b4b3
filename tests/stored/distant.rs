//! Bakes of a scene in map coordinates, as each earlier version of the format holds them.

use std::ops::ControlFlow;

use occlux::model::Model;
use occlux::{Bake, bake, import};

use crate::bake::assert_the_wall_divides;

/// From `occlux bake far.gltf --cell 4 --region=5399996,-4,-700016,5400004,4,-699984`.
const VERSION_2: &[u8] = include_bytes!("far-2.bake");
/// The same cells, from a program that loaded the scene rounded to its file's coordinates.
const VERSION_1: &[u8] = include_bytes!("far-1.bake");

fn far() -> Model {
    import::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/far.gltf")).unwrap()
}

#[test]
fn a_version_2_bake_culls_as_it_did_and_is_stored_again_in_the_newest_version() {
    let (table, model) = (Bake::from_bytes(VERSION_2).unwrap(), far());
    assert_eq!(
        (VERSION_2[8], bake::verify(&table, &model), bake::renewal(&table, &model)),
        (2, Ok(()), None)
    );
    assert_the_wall_divides(&table);
    let again = table.to_bytes();
    assert_eq!((again[8], Bake::from_bytes(&again)), (3, Ok(table)));
}

#[test]
fn a_version_1_bake_of_rounded_walls_opens_and_its_cells_can_be_baked_again() {
    let (table, model) = (Bake::from_bytes(VERSION_1).unwrap(), far());
    assert_eq!((VERSION_1[8], bake::verify(&table, &model)), (1, Ok(())));
    let options = bake::renewal(&table, &model).unwrap();
    let renewed = bake::bake(&model, &options, |_, _| ControlFlow::Continue(())).unwrap();
    assert_eq!(renewed.cells(), table.cells());
    assert_the_wall_divides(&renewed);
}

#[test]
fn a_bake_of_the_same_yard_at_the_origin_is_refused() {
    assert!(bake::verify(&Bake::from_bytes(include_bytes!("yard.bake")).unwrap(), &far()).is_err());
}
