#![doc = include_str!("../docs/embedding.md")]

#[doc = include_str!("../docs/renderer.md")]
pub mod renderer {}

#[doc = include_str!("../docs/shading.md")]
pub mod shading {}

#[doc = include_str!("../docs/custom-materials.md")]
pub mod custom_materials {}

#[doc = include_str!("../docs/shadows.md")]
pub mod shadows {}

#[doc = include_str!("../docs/own-pipelines.md")]
pub mod own_pipelines {}

#[doc = include_str!("../docs/views.md")]
pub mod views {}

#[doc = include_str!("../docs/live-worlds.md")]
pub mod live_worlds {}

#[doc = include_str!("../docs/windows-and-rooms.md")]
pub mod windows_and_rooms {}

#[cfg(feature = "detail")]
#[doc = include_str!("../docs/detail.md")]
pub mod detail {}
