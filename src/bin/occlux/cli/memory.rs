//! Asks for memory before a driver does. A software driver takes its memory from this process, and
//! crashes where there is none.

use std::collections::HashMap;
use std::sync::Arc;

use occlux::model::Model;

/// What a software driver takes to start: its libraries, its compiler and its threads.
pub const DRIVER: u64 = 512 << 20;
/// What it takes afterwards, to compile pipelines and draw frames.
const FRAMES: u64 = 384 << 20;

/// What a software driver needs for the model's textures, beyond the decoded pixels that it replaces.
pub fn for_textures(model: &Model) -> u64 {
    let images =
        model.materials.iter().flat_map(|material| material.textures()).map(|texture| &texture.image);
    let sizes: HashMap<_, _> = images.map(|image| (Arc::as_ptr(image), image.rgba.len() as u64)).collect();
    // Mipmaps add a third. The image on its way is in memory and in its texture at once.
    FRAMES + sizes.values().sum::<u64>() / 3 + 2 * sizes.values().max().unwrap_or(&0)
}

/// The cause to report, unless the process can have `bytes` more.
pub fn ensure(bytes: u64, purpose: &str) -> Result<(), String> {
    // A browser's driver lives elsewhere, and what a page takes it never gives back.
    if cfg!(target_family = "wasm") {
        return Ok(());
    }
    let mut room = Vec::<u8>::new();
    let reserved = room.try_reserve_exact(usize::try_from(bytes).unwrap_or(usize::MAX));
    // An allocation that nothing looks at may be optimised away.
    drop(std::hint::black_box(room));
    reserved.map_err(|_| format!("not enough memory for {purpose}: it needs {} MiB more", bytes >> 20))
}
