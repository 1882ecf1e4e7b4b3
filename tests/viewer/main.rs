//! The viewer in a real window, and the debug drawing that it uses.

mod debug;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod window;
