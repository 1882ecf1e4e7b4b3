//! What users of a release rely on: its public API, and small programs written against it.
//!
//! The programs were written against 0.1.0 and are frozen. If one stops building or passing, mend the
//! library. A later release adds programs of its own and changes none of these.

// Users may keep calling what a later release deprecates.
#![allow(deprecated)]

mod api;
#[cfg(feature = "import")]
mod bake;
#[cfg(feature = "headless")]
mod culler;
#[cfg(feature = "import")]
mod import;
#[cfg(feature = "headless")]
mod renderer;
#[cfg(feature = "headless")]
mod rooms;
mod windows;
