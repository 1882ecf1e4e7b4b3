//! Reading and writing files.
#![cfg(feature = "import")]

mod atomic;
mod conformance;
mod export;
mod file;
mod geometry;
mod malformed;
mod markup;
mod materials;
mod nodes;
mod paths;
mod save;
mod uris;
