//! A device, with a record of its first fault.

use std::sync::{Arc, OnceLock};

use occlux::headless::Gpu;
use occlux::wgpu;

use crate::cli::failure::Failure;
use crate::cli::{memory, setup};

#[derive(Clone)]
pub struct Device {
    pub gpu: Gpu,
    /// The faults after the first are its consequences.
    fault: Arc<OnceLock<String>>,
}

impl Device {
    /// Keeps the device's faults for the event loop, which can end in good order where a callback cannot.
    pub fn watch(gpu: Gpu) -> Result<Self, Failure> {
        memory::ensure_for_frames()?;
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        gpu.device.on_uncaptured_error(Arc::new(move |error| {
            _ = on_error.set(setup::device_fault(&error).to_string())
        }));
        gpu.device.set_device_lost_callback(move |_, message| {
            _ = on_loss.set(format!("the graphics device was lost: {message}"));
        });
        Ok(Self { gpu, fault })
    }

    /// A second device for the next scene, since wgpu loses a device if some of its own allocations fail.
    ///
    /// On two back ends it is this one again. A browser survives a lack of memory, and all of OpenGL's
    /// devices would share one context.
    pub async fn another(&self) -> Result<Self, Failure> {
        let mut gpu = self.gpu.clone();
        if matches!(gpu.adapter.get_info().backend, wgpu::Backend::BrowserWebGpu | wgpu::Backend::Gl) {
            return Ok(self.clone());
        }
        let (required_features, required_limits) = (gpu.device.features(), gpu.device.limits());
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        memory::ensure_for_driver()?;
        (gpu.device, gpu.queue) = (gpu.adapter.request_device(&descriptor).await).map_err(|error| {
            Failure::device(format!("the graphics device cannot take another scene: {error}"))
        })?;
        Self::watch(gpu)
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.fault, &other.fault)
    }

    pub fn fault(&self) -> Result<(), Failure> {
        self.fault.get().map_or(Ok(()), |message| Err(Failure::device(message)))
    }
}
