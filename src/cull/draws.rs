//! The indirect draws that a phase leaves for the host. Each emitter adds its own calls to [`Draws`].

use std::sync::atomic::{AtomicU32, Ordering};

use wgpu::FrontFace;

use super::scene::Scene;
use super::stream::passes::StreamBindings;
use super::uniforms::{Step, StepId, Uniforms};
use super::view::buffers::Buffers;
use crate::gpu::quirks::Quirks;

/// One of the two lists of draws in a frame.
#[doc(alias = "two-phase")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Phase {
    /// What [`Culler::cull`](crate::Culler::cull) passed.
    First,
    /// What [`Culler::confirm`](crate::Culler::confirm) added, which is nothing except in `hybrid` mode. After
    /// [`Culler::confirm_all`](crate::Culler::confirm_all) it is all that is visible, in every mode.
    Second,
}

/// The draws of one phase of one view.
///
/// Shapes made from a [`Draw`](crate::Draw) have *records*. To draw those, the host sets its pipeline, bind groups,
/// index buffer and vertex buffers, and leaves one vertex buffer slot for the ids: one `Uint32` attribute, stepped by
/// instance. Each id is an [`InstanceId::index`](crate::InstanceId::index).
/// [Streamed](crate::Shape::streamed) shapes are in the [stream](Self::stream).
#[derive(Clone, Copy)]
pub struct Draws<'a> {
    pub(super) scene: &'a Scene,
    pub(super) quirks: Quirks,
    pub(super) uniforms: &'a Uniforms,
    pub(super) buffers: &'a Buffers,
    pub(super) stream_bindings: Option<&'a StreamBindings>,
    /// The host's copy of them, if it has given one.
    pub(super) stream_arguments: Option<&'a wgpu::Buffer>,
    /// Counts the records that have been drawn.
    pub(super) issued: &'a AtomicU32,
    /// `None` when the phase did not run.
    pub(super) step: Option<StepId>,
    pub(super) has_second_phase: bool,
    pub(super) is_whole: bool,
    pub(super) mirrored_camera: bool,
}

/// Says whether a render bundle still holds: it does while [`Draws::bundle_key`] is equal to the one it was
/// recorded under. Moving things does not change it, nor does the camera
/// unless the view's lists must grow.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BundleKey {
    buffers: [wgpu::Buffer; 8],
    layouts: [u64; 2],
    offsets: Option<[u32; 3]>,
    has_second_phase: bool,
    mirrored_camera: bool,
}

impl<'a> Draws<'a> {
    /// Whether this frame has a second phase. If not, the first main pass can finish the picture.
    pub fn has_second_phase(&self) -> bool {
        self.has_second_phase
    }

    /// Whether these are the draws of [`Culler::confirm_all`](crate::Culler::confirm_all), which need no others.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// A storage buffer with a bit for each instance that the phase draws, and the word at which they start,
    /// unless the phase did not run. An instance's is bit `index % 32` of word `index / 32`. The second
    /// phase's may also have those that the first drew.
    ///
    /// Read it in a compute pass before the phase's draws, to skin only what will be drawn.
    pub fn instance_bits(&self) -> Option<(&'a wgpu::Buffer, u32)> {
        self.step.map(|step| (&*self.buffers.state, self.uniforms.step(step).drawn))
    }

    /// What a bundle of these draws depends on, [`Culler::instance_buffer`](crate::Culler::instance_buffer) included.
    pub fn bundle_key(&self) -> BundleKey {
        let (emitters, Buffers { records, stream, .. }) = (&self.scene.emitters, self.buffers);
        let ([members, _, clusters], instances) = (emitters.stream.tables(), self.scene.instances.buffer());
        let buffers = [
            instances,
            &records.ids,
            &records.indirect,
            members,
            clusters,
            &stream.lists,
            &stream.indices,
            &stream.calls,
        ];
        let offsets = |step: &Step| [step.records.draws, step.records.ids, step.stream.calls];
        BundleKey {
            buffers: buffers.map(Clone::clone),
            layouts: [emitters.records.layouts, emitters.stream.layouts()],
            offsets: self.step.map(|step| offsets(self.uniforms.step(step))),
            has_second_phase: self.has_second_phase,
            mirrored_camera: self.mirrored_camera,
        }
    }

    pub(super) fn front_face(&self, mirrored: bool) -> FrontFace {
        if mirrored == self.mirrored_camera { FrontFace::Ccw } else { FrontFace::Cw }
    }

    /// The phase's layout. One that did not run has no draws, so any will do.
    pub(super) fn step_or_first(&self) -> &'a Step {
        self.uniforms.step(self.step.unwrap_or(StepId::First))
    }

    pub(super) fn count_issued(&self, records: u32) {
        self.issued.fetch_add(records, Ordering::Relaxed);
    }
}
