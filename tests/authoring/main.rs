//! Generated proxies, mesh splitting, the checker and the built-in scenes.

mod proxies;
mod shapes;
mod splitting;
