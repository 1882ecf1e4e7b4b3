//! Files that users stored with a release open whole. The files here are never edited or made again.

#![cfg(feature = "import")]

mod bake;
mod detail;
mod distant;
mod import;
