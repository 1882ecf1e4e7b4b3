//! What the commands and the viewer share: options, scenes, the device, output and failures.

pub mod args;
pub mod failure;
#[cfg(not(target_family = "wasm"))]
pub mod interrupt;
pub mod lens;
pub mod memory;
pub mod names;
pub mod output;
#[cfg(target_family = "wasm")]
pub mod page;
pub mod route;
pub mod setup;
pub mod source;
