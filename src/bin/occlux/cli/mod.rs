//! What the commands and the viewer share: options, scenes, the device, output and failures.

pub mod args;
pub mod failure;
mod memory;
pub mod names;
pub mod output;
pub mod setup;
pub mod source;
