//! Rendering with no window, and exact comparison of pictures: for tests, tools and examples.
//!
//! This is the one part of the library that opens a device and blocks. A browser cannot block, so
//! there use [`Gpu::request`], [`Gpu::idle`] and [`Capture::picture`], which work everywhere.

mod blocking;
mod canvas;
#[cfg(feature = "program")]
mod ideal;
mod picture;
mod strays;
mod waste;

pub use canvas::{Canvas, Capture};
#[cfg(feature = "program")]
#[doc(hidden)]
pub use ideal::keep_only_owners;
pub use picture::{Difference, Mismatch, Picture, Sample};
pub use waste::{Submitted, submitted};

use self::blocking::{CAN_BLOCK, block_on};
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
    /// If there is no adapter that can run Occlux: the message says what to install. Also in a browser.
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
        block_on(Self::request_for_surface(instance, surface))
    }

    /// The same adapter as [`Self::new`], with exactly these features and limits.
    ///
    /// # Errors
    /// As for [`Self::new`], or if the adapter cannot give them.
    pub fn with(features: wgpu::Features, limits: wgpu::Limits) -> Result<Self, Error> {
        block_on(Self::request_with(features, limits))
    }

    /// [`Self::new`] without blocking.
    ///
    /// # Errors
    /// If there is no adapter that can run Occlux.
    pub async fn request() -> Result<Self, Error> {
        Self::request_for_surface(&instance(), None).await
    }

    /// [`Self::for_surface`] without blocking.
    ///
    /// # Errors
    /// As for [`Self::request`].
    pub async fn request_for_surface(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, Error> {
        let adapter = adapter(instance, surface).await?;
        let (features, limits) = (adapter.features() & WANTED_FEATURES, adapter.limits());
        Self::open(adapter, features, limits).await
    }

    /// [`Self::with`] without blocking.
    ///
    /// # Errors
    /// As for [`Self::request`], or if the adapter cannot give them.
    pub async fn request_with(features: wgpu::Features, limits: wgpu::Limits) -> Result<Self, Error> {
        Self::open(adapter(&instance(), None).await?, features, limits).await
    }

    async fn open(
        adapter: wgpu::Adapter,
        required_features: wgpu::Features,
        required_limits: wgpu::Limits,
    ) -> Result<Self, Error> {
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = (adapter.request_device(&descriptor).await)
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

    /// Waits until the GPU is idle and all readbacks are delivered. In a browser it returns at once.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn wait(&self) -> Result<(), Error> {
        if CAN_BLOCK { block_on(self.idle()) } else { Ok(()) }
    }

    /// [`Self::wait`] for code that also runs in a browser. Anywhere else it blocks.
    ///
    /// # Errors
    /// If the device is lost.
    pub async fn idle(&self) -> Result<(), Error> {
        #[cfg(target_family = "wasm")]
        {
            let (done, is_done) = futures_channel::oneshot::channel();
            self.queue.on_submitted_work_done(move || _ = done.send(()));
            _ = is_done.await;
        }
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        waited.map(drop).map_err(|error| Error::Lost(error.to_string()))
    }
}

fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

async fn adapter(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
) -> Result<wgpu::Adapter, Error> {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu};
    let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
    let mut adapters = if cfg!(target_family = "wasm") {
        // A browser lists no adapters, and gives the frugal one unless it is asked.
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        instance.request_adapter(&options).await.into_iter().collect()
    } else {
        instance.enumerate_adapters(wgpu::Backends::all()).await
    };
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
