//! Generated proxies, mesh splitting, the checker and the built-in scenes.

mod occluders;
mod proxies;
#[cfg(feature = "import")]
mod real_scenes;
mod rooms;
mod scenes;
mod shapes;
mod splitting;
mod tours;
