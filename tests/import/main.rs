//! Reading and writing files.
#![cfg(feature = "import")]

mod atomic;
mod capacity;
mod conformance;
mod distant;
mod export;
mod file;
mod geometry;
mod images;
mod malformed;
mod markup;
mod materials;
mod nodes;
mod paths;
mod poses;
mod sandbox;
mod save;
mod save_changed;
mod save_elsewhere;
mod switched_off;
mod uris;
