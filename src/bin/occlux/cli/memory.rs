//! Asks for memory before a driver does. A software driver takes its memory from this process, and
//! crashes where there is none.

use std::collections::HashMap;
use std::sync::Arc;

use occlux::model::Model;

use super::failure::Failure;

/// What a software driver takes to start: its libraries, its compiler and its threads.
const DRIVER: u64 = 512 << 20;
/// It starts two threads for each core, and on Linux each takes address space for a stack and a heap.
const CORE: u64 = 144 << 20;
const MOST_CORES: usize = 8;
/// What it takes afterwards, to compile pipelines and draw frames.
const FRAMES: u64 = 384 << 20;
/// What the renderer and a software driver take between them for each of these.
const INSTANCE: u64 = 600;
const TRIANGLE: u64 = 60;
/// What the checker, a bake or a tour takes for the bounds and trees of each instance.
const SURVEYED_INSTANCE: u64 = 400;

/// Call this before a device is opened.
pub fn ensure_for_driver() -> Result<(), Failure> {
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_CORES)) as u64;
    let threads = if cfg!(target_os = "linux") { cores * CORE } else { 0 };
    ensure(DRIVER + FRAMES + threads, "the graphics driver").map_err(Failure::device)
}

/// Call this once a device is open.
pub fn ensure_for_frames() -> Result<(), Failure> {
    ensure(FRAMES, "the graphics driver's frames").map_err(Failure::device)
}

/// Call this before a model is checked, baked or toured.
pub fn ensure_for_survey(model: &Model) -> Result<(), String> {
    ensure(SURVEYED_INSTANCE * model.placements.len() as u64, "its instances")
}

/// Call this before a model is staged. The driver's threads have taken their share by then.
pub fn ensure_for_meshes(model: &Model) -> Result<(), String> {
    let triangles: usize = model.primitives.iter().map(|primitive| primitive.mesh.triangles()).sum();
    let bytes = INSTANCE * model.placements.len() as u64 + TRIANGLE * triangles as u64;
    ensure(FRAMES + bytes, "its meshes, instances and frames")
}

/// Call this before the model's textures go to a software driver. They replace its decoded pixels.
pub fn ensure_for_textures(model: &Model) -> Result<(), String> {
    let images =
        model.materials.iter().flat_map(|material| material.textures()).map(|texture| &texture.image);
    let sizes: HashMap<_, _> = images.map(|image| (Arc::as_ptr(image), image.rgba.len() as u64)).collect();
    // Mipmaps add a third. The image on its way is in memory and in its texture at once.
    let bytes = sizes.values().sum::<u64>() / 3 + 2 * sizes.values().max().unwrap_or(&0);
    ensure(FRAMES + bytes, "its textures and frames")
}

/// The cause to report, unless the process can have `bytes` more.
fn ensure(bytes: u64, purpose: &str) -> Result<(), String> {
    // A browser's driver lives elsewhere, and what a page takes it never gives back.
    if cfg!(target_family = "wasm") {
        return Ok(());
    }
    let mut memory = Vec::<u8>::new();
    let reserved = memory.try_reserve_exact(usize::try_from(bytes).unwrap_or(usize::MAX));
    // An allocation that nothing looks at may be optimised away.
    drop(std::hint::black_box(memory));
    reserved.map_err(|_| format!("not enough memory for {purpose}: it needs {} MiB more", bytes >> 20))
}
