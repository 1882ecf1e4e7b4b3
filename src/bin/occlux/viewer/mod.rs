//! The viewer: a window on a scene, what its frames cost, and why each thing is drawn or not.

mod action;
mod app;
#[cfg(target_family = "wasm")]
pub mod browser;
mod choices;
mod comparison;
#[cfg(not(target_family = "wasm"))]
pub mod desktop;
mod device;
mod display;
mod editor;
mod frame;
mod hints;
mod interface;
mod keys;
mod levels;
mod loader;
mod measuring;
mod meter;
mod notices;
mod outline;
mod overlay;
mod pacing;
mod picked;
mod playback;
mod pointer;
mod probe;
mod projection;
mod reveal;
mod ride;
mod rig;
mod scene;
mod screen;
mod screens;
mod system;
mod theme;
mod track;
mod tree;
mod ui;
