//! Loads a scene beside the frames, while the current one stays in the window.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use occlux::headless::Gpu;

use super::scene::Scene;
use super::system::{self, Task};
use crate::cli::args::ViewArgs;
use crate::cli::failure::Failure;
use crate::cli::names::stem;
use crate::cli::source::Source;

/// The share of the bar that reading the file takes. Proxies and uploads take the rest.
const READING: f32 = 0.7;

pub struct Loader {
    pub name: String,
    /// The bits of the share done.
    progress: Arc<AtomicU32>,
    task: Task<Result<Scene, Failure>>,
}

impl Loader {
    pub fn start(gpu: &Gpu, args: ViewArgs) -> Self {
        let (name, progress) = (stem(&args.scene), Arc::new(AtomicU32::new(0)));
        let (gpu, shared) = (gpu.clone(), progress.clone());
        let task = Task::start(async move || {
            let mut report = |share: f32| {
                shared.store((share * READING).to_bits(), Ordering::Relaxed);
                system::show_progress(&args.scene, share * READING);
            };
            report(0.0);
            let source = Source::load(&args.scene, &mut report)?;
            report(1.0);
            // A scene that is too large for the device must not take the current one with it.
            let scope = gpu.device.push_error_scope(occlux::wgpu::ErrorFilter::OutOfMemory);
            let scene = Scene::new(&gpu, source, &args);
            match scope.pop().await {
                Some(error) => Err(crate::cli::setup::device_fault(&error)),
                None => scene,
            }
        });
        Self { name, progress, task }
    }

    pub fn progress(&self) -> f32 {
        f32::from_bits(self.progress.load(Ordering::Relaxed))
    }

    pub fn is_done(&self) -> bool {
        self.task.is_done()
    }

    pub fn finish(self) -> Result<Scene, Failure> {
        self.task
            .finish()
            .unwrap_or_else(|| Err(Failure::in_file(self.name, "loading stopped on an internal error")))
    }
}
