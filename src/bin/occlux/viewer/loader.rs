//! Loads a scene beside the frames, while the current one stays in the window.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use occlux::wgpu::ErrorFilter;

use super::device::Device;
use super::scene::Scene;
use super::system::{self, FileSet, Task};
use crate::cli::args::ViewArgs;
use crate::cli::failure::Failure;
use crate::cli::names::stem;
use crate::cli::setup::device_fault;
use crate::cli::source::Source;

/// The share of the bar that reading the file takes. Proxies and uploads take the rest.
const READING: f32 = 0.7;

pub struct Loaded {
    pub scene: Scene,
    /// The one that the scene is on.
    pub device: Device,
    pub args: ViewArgs,
}

pub struct Loader {
    pub name: String,
    pub args: ViewArgs,
    /// The bits of the share done.
    progress: Arc<AtomicU32>,
    task: Task<Result<Loaded, Failure>>,
}

impl Loader {
    /// If the device `is_in_use` by another scene, this one gets a device of its own where it can.
    pub fn start(device: Device, is_in_use: bool, args: ViewArgs, files: FileSet) -> Self {
        let (name, progress) = (stem(&args.scene), Arc::new(AtomicU32::new(0)));
        let (shared, own_args) = (progress.clone(), args.clone());
        let task = Task::start(async move || {
            let mut report = |share: f32| {
                shared.store((share * READING).to_bits(), Ordering::Relaxed);
                system::show_progress(&args.scene, share * READING);
            };
            report(0.0);
            system::use_files(files);
            let source = Source::load(
                &args.scene,
                &args.options.load_options(&device.gpu.device.limits()),
                &mut report,
            )?;
            report(1.0);
            let named = |failure: Failure| Failure::device(format!("{}: {failure}", args.scene.display()));
            let device = if is_in_use { device.another().await.map_err(named)? } else { device };
            let (scene, fault) = upload(&device, source, &args, files).await;
            // A fault of the device is the cause of whatever else went wrong.
            let scene = device.fault().and(fault).map_err(named).and(scene)?;
            Ok(Loaded { scene, device, args })
        });
        Self { name, args: own_args, progress, task }
    }

    pub fn progress(&self) -> f32 {
        f32::from_bits(self.progress.load(Ordering::Relaxed))
    }

    pub fn is_done(&self) -> bool {
        self.task.is_done()
    }

    pub fn finish(self) -> Result<Loaded, Failure> {
        self.task
            .finish()
            .unwrap_or_else(|| Err(Failure::in_file(self.name, "loading stopped on an internal error")))
    }
}

/// Puts all of a scene on the device. Also returns the errors that wgpu raised meanwhile, which end this load alone.
async fn upload(
    Device { gpu, .. }: &Device,
    source: Source,
    args: &ViewArgs,
    files: FileSet,
) -> (Result<Scene, Failure>, Result<(), Failure>) {
    // Each use of something that found no memory is a validation error, so those are caught too.
    let filters = [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory];
    let scopes = filters.map(|filter| gpu.device.push_error_scope(filter));
    let scene = Scene::new(gpu, source, args, files).and_then(|mut scene| scene.upload(gpu).map(|()| scene));
    let faults: Vec<_> = scopes.into_iter().rev().map(|scope| scope.pop()).collect();
    for fault in faults {
        if let Some(error) = fault.await {
            return (scene, Err(device_fault(&error)));
        }
    }
    (scene, Ok(()))
}
