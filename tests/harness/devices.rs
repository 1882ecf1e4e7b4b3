//! The devices that tests run on. A running test has its own, so that no other thread delivers its results.
//!
//! They then pass to a later test. On DX12, FXC takes most of a minute to compile the shaders, and wgpu keeps what
//! it has compiled with the device. On Vulkan, Debian 12's validation layer has a data race: it can crash when one
//! thread opens or drops a device while another uses its own.

use std::cell::RefCell;

use occlux::headless::Gpu;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The adapter at its best.
    Best,
    /// WebGPU's default limits, and no optional feature.
    Plain,
}

/// What one thread has borrowed, until it ends.
struct Borrowed(Vec<(Kind, Gpu)>);

/// A browser has one thread, and its devices cannot be sent.
#[cfg(not(target_family = "wasm"))]
static IDLE: std::sync::Mutex<Vec<(Kind, Gpu)>> = std::sync::Mutex::new(Vec::new());
thread_local!(static BORROWED: RefCell<Borrowed> = const { RefCell::new(Borrowed(Vec::new())) });

#[cfg(not(target_family = "wasm"))]
impl Drop for Borrowed {
    fn drop(&mut self) {
        IDLE.lock().unwrap().append(&mut self.0);
    }
}

pub fn borrow(kind: Kind) -> Gpu {
    let take = |from: &mut Vec<(Kind, Gpu)>| from.extract_if(.., |it| it.0 == kind).next();
    let used = BORROWED.with_borrow_mut(|mine| take(&mut mine.0));
    #[cfg(not(target_family = "wasm"))]
    let used = used.or_else(|| take(&mut IDLE.lock().unwrap()));
    let gpu = used.map_or_else(|| open(kind), |(_, gpu)| gpu);
    BORROWED.with_borrow_mut(|mine| mine.0.push((kind, gpu.clone())));
    gpu
}

/// Keeps wgpu's errors on this device from panicking. No later test gets it.
pub fn silence(gpu: &Gpu) {
    BORROWED.with_borrow_mut(|mine| mine.0.clear());
    gpu.device.on_uncaptured_error(std::sync::Arc::new(drop));
}

fn open(kind: Kind) -> Gpu {
    let opened = match kind {
        Kind::Best => Gpu::new(),
        Kind::Plain => Gpu::with(wgpu::Features::empty(), wgpu::Limits::default()),
    };
    opened.unwrap_or_else(|error| panic!("{error}"))
}
