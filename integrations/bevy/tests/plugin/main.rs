//! Each test runs two real Bevy apps with no window, one with the plugin and one without, and compares their pictures in every frame.

mod cameras;
mod components;
mod edits;
mod harness;
mod materials;
mod paint;
mod poses;
mod shadows;
