//! Rendering with no window, and exact comparison of pictures: for tests, tools and examples.
//!
//! This is the one part of the library that opens a device and blocks.

mod canvas;
mod ideal;
mod picture;
mod strays;

pub use canvas::{Canvas, Capture};
pub use ideal::keep_only_owners;
pub use picture::{Difference, Mismatch, Picture, Sample};

use crate::core::error::Error;
use crate::cull::device::{WANTED_FEATURES, check_adapter};

/// An adapter, and a device and queue on it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Gpu {
    /// The adapter.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// The fastest adapter, with the [`WANTED_FEATURES`] that it has and its full limits. wgpu's
    /// `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` choose another.
    ///
    /// # Errors
    /// If there is no adapter that can run Occlux. The message says what to install.
    pub fn new() -> Result<Self, Error> {
        Self::for_surface(&instance(), None)
    }

    /// As [`Self::new`], on the host's instance and able to present to a surface.
    ///
    /// # Errors
    /// As for [`Self::new`].
    pub fn for_surface(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, Error> {
        let adapter = adapter(instance, surface)?;
        let (features, limits) = (adapter.features() & WANTED_FEATURES, adapter.limits());
        Self::open(adapter, features, limits)
    }

    /// The same adapter as [`Self::new`], with exactly these features and limits.
    ///
    /// # Errors
    /// As for [`Self::new`], or if the adapter cannot give them.
    pub fn with(features: wgpu::Features, limits: wgpu::Limits) -> Result<Self, Error> {
        Self::open(adapter(&instance(), None)?, features, limits)
    }

    fn open(
        adapter: wgpu::Adapter,
        required_features: wgpu::Features,
        required_limits: wgpu::Limits,
    ) -> Result<Self, Error> {
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::Device(format!("what was asked of it: {error}")))?;
        Ok(Self { adapter, device, queue })
    }

    /// The adapter's name and driver, to put beside a measurement.
    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        let parts = [info.name, info.driver_info, format!("{:?}", info.backend)];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }

    /// Whether the adapter is a program running on the CPU.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// A new encoder.
    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Submits an encoder, and waits until the GPU is idle and all readbacks are delivered.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn finish(&self, encoder: wgpu::CommandEncoder) -> Result<(), Error> {
        self.queue.submit([encoder.finish()]);
        self.wait()
    }

    /// Waits until the GPU is idle and all readbacks are delivered.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn wait(&self) -> Result<(), Error> {
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        waited.map(drop).map_err(|error| Error::Lost(error.to_string()))
    }
}

fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

fn adapter(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<wgpu::Adapter, Error> {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu};
    let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| {
        adapter.get_info().name.to_lowercase().contains(&wanted)
            && surface.is_none_or(|surface| adapter.is_surface_supported(surface))
    });
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let (kind, lacks) = (info.device_type, check_adapter(adapter).is_err());
        (lacks, info.backend == wgpu::Backend::Gl, kind == Cpu, kind != DiscreteGpu, kind != IntegratedGpu)
    });
    let best = adapters.into_iter().next().ok_or(Error::NoAdapter)?;
    check_adapter(&best).map(|()| best)
}
