//! The public API of each release, as code that compiles only while every part of it still holds.
//! Nothing here runs. An error in a listing means that the library has broken a user's program.

// A Cargo feature that is gone must be an error, and a deprecated item must not.
#![deny(unexpected_cfgs)]
#![allow(deprecated, unused, irrefutable_let_patterns, non_snake_case, clippy::all)]
#[rustfmt::skip]
mod v0_1_0;
