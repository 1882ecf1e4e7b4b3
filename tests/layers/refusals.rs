//! Shows, on a small crate, that each wrong import is found.

use crate::rules::{LIBRARY, faults};
use crate::sources::Sources;

/// A crate that keeps every rule, with a type whose methods are spread over a folder.
const SOUND: [(&str, &str); 10] = [
    ("", "mod core; mod gpu; mod cull; mod debug; pub use cull::view::View; pub use wgpu;"),
    ("core", "pub mod bounds; pub mod camera; pub mod tree; pub use camera::Camera;"),
    ("core::bounds", "/// See [`crate::View`].\npub struct Aabb;"),
    ("core::camera", "use super::tree::Tree; pub struct Camera;"),
    ("core::tree", "use super::bounds::Aabb; pub struct Tree;"),
    ("gpu", "use crate::core::camera::Camera; pub struct Table(wgpu::Buffer);"),
    ("cull", "mod edit; pub mod view; pub struct Culler(edit::Journal);"),
    ("cull::edit", "use super::Culler; pub struct Journal;"),
    ("cull::view", "use crate::gpu::Table; pub struct View; pub(crate) struct Buffers;"),
    ("debug", "use crate::cull::view::{self, View}; fn show() { View::new(); }"),
];

fn faults_with(added: &[(&str, &str)]) -> Vec<String> {
    let sources = Sources::parse(&|module| {
        let texts = SOUND.iter().chain(added).filter(|(name, _)| *name == module.join("::"));
        texts.map(|(_, text)| *text).collect()
    });
    faults(&sources, &LIBRARY).into_iter().collect()
}

#[test]
fn a_sound_crate_passes() {
    assert_eq!(faults_with(&[]), [""; 0]);
}

#[test]
fn a_later_layer_is_refused_however_it_is_named() {
    for text in [
        "use crate::cull::edit::Journal;",
        "use crate::{cull::{edit::Journal as Log}};",
        "pub(crate) use super::cull::edit::Journal;",
        "fn take(_: Vec<crate::cull::edit::Journal>) {}",
        "fn make() { assert!(matches!(log, crate::cull::edit::Journal)); }",
        "macro_rules! make { () => { $crate::cull::edit::Journal } }",
        "#[cfg(test)] mod tests { use super::super::cull::edit::Journal; }",
    ] {
        assert_eq!(
            faults_with(&[("gpu", text)]),
            ["gpu uses cull::edit::Journal, from a later layer"],
            "{text}"
        );
    }
}

#[test]
fn an_import_through_the_root_is_refused() {
    for text in ["use crate::View;", "use super::View;", "fn take(_: crate::View) {}"] {
        assert_eq!(faults_with(&[("cull", text)]), ["cull imports View through the crate root"], "{text}");
    }
    assert_eq!(faults_with(&[("cull", "use crate::*;")]), ["cull imports * through the crate root"]);
}

#[test]
fn a_cycle_of_siblings_is_refused_even_through_a_re_export() {
    for text in ["use super::camera::Camera;", "use super::Camera;"] {
        let cycle = "cycle: core::bounds -> core::camera -> core::tree -> core::bounds";
        assert_eq!(faults_with(&[("core::bounds", text)]), [cycle], "{text}");
    }
}

#[test]
fn a_loop_through_a_parent_is_refused_once_it_leaves_the_folder() {
    let added = [
        ("core", "mod rooms; mod cells;"),
        ("core::rooms", "mod flood; pub struct Graph(super::cells::Cell);"),
        ("core::rooms::flood", "use super::Graph; pub struct Flood;"),
        ("core::cells", "use super::rooms::flood::Flood; pub struct Cell;"),
    ];
    assert_eq!(faults_with(&added[..3]), [""; 0]);
    assert_eq!(
        faults_with(&added),
        ["cycle: core::cells -> core::rooms::flood -> core::rooms -> core::cells"]
    );
}

#[test]
fn wgpu_is_refused_in_core() {
    for text in ["use wgpu::Buffer;", "use wgpu as api;", "fn order() -> wgpu::CompareFunction { LESS }"] {
        assert_eq!(faults_with(&[("core::camera", text)]), ["core::camera names wgpu"], "{text}");
    }
}

#[test]
fn a_private_item_of_the_culler_is_refused_in_a_host() {
    for text in ["use crate::cull::view::Buffers;", "fn take(_: view::Buffers) {}"] {
        let fault = "debug uses cull::view::Buffers, which lib.rs does not export";
        assert_eq!(faults_with(&[("debug", text)]), [fault], "{text}");
    }
}

#[test]
fn a_file_outside_the_layers_is_refused() {
    assert_eq!(faults_with(&[("", "mod utils;")]), ["utils is in no layer"]);
    let borrowed = faults_with(&[("gpu", "#[path = \"../cull/edit.rs\"] mod edit;")]);
    assert_eq!(borrowed, ["gpu has a #[path], which hides a file from its layer"]);
}
