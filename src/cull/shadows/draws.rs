//! Hands the casters of the dirty pages to wgpu.

use std::sync::atomic::{AtomicU32, Ordering};

use super::bins::CasterBins;
use super::layout::{CALL_ARGUMENTS_AT, CALL_WORDS, SHADOW_GUARD_BAND, SHADOW_PAGE};
use super::passes::ShadowPasses;
use crate::gpu::bind;

/// The casters that one phase must draw into a [`ShadowCache`](crate::ShadowCache). Draw every bin, in the same encoder,
/// before the cache is sampled or used again.
pub struct ShadowDraws<'a> {
    pub(super) bins: &'a CasterBins,
    pub(super) bind_group: &'a wgpu::BindGroup,
    pub(super) calls: &'a wgpu::Buffer,
    pub(super) instance_bits: (&'a wgpu::Buffer, u32),
    pub(super) viewport: &'a wgpu::TextureView,
    pub(super) timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'a>>,
    /// Only the second phase draws the spill.
    pub(super) has_spill: bool,
    /// Counts the records that have been drawn.
    pub(super) issued: &'a AtomicU32,
}

impl<'a> ShadowDraws<'a> {
    /// The depth state of a casters' pipeline. That has no vertex buffer and no colour target, and culls no faces.
    pub fn depth_state() -> wgpu::DepthStencilState {
        bind::depth_state(ShadowPasses::VIEWPORT_FORMAT, false, wgpu::CompareFunction::Always)
    }

    /// As [`Draws::instance_bits`](crate::Draws::instance_bits), for the instances that cast in either phase.
    pub fn instance_bits(&self) -> (&'a wgpu::Buffer, u32) {
        self.instance_bits
    }

    /// Begins the pass to draw them in.
    pub fn begin_pass<'e>(&self, encoder: &'e mut wgpu::CommandEncoder) -> wgpu::RenderPass<'e> {
        let depth_ops =
            Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("occlux casters"),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: self.viewport,
                depth_ops,
                stencil_ops: None,
            }),
            timestamp_writes: self.timestamp_writes.clone(),
            ..Default::default()
        });
        let width = (SHADOW_PAGE * SHADOW_GUARD_BAND) as f32;
        let corner = (SHADOW_PAGE as f32 - width) / 2.0;
        pass.set_viewport(corner, corner, width, width, 0.0, 1.0);
        pass
    }

    /// Draws each bin, once `prepare` has set the pipeline for its [number](crate::Shape::with_shadow). That has the layout
    /// of [`ShadowStage::Cast`](crate::ShadowStage::Cast) at `group`, which this sets. A bin is passed over if `prepare`
    /// returns false.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        group: u32,
        mut prepare: impl FnMut(&mut wgpu::RenderPass<'_>, u32) -> bool,
    ) {
        for (bin, index) in self.bins.iter() {
            if !prepare(pass, bin) {
                continue;
            }
            for call in (0..=u32::from(self.has_spill)).map(|is_spill| (index * 2 + is_spill) * CALL_WORDS) {
                pass.set_bind_group(group, self.bind_group, &[call * 4]);
                pass.draw_indirect(self.calls, u64::from(call + CALL_ARGUMENTS_AT) * 4);
                self.issued.fetch_add(1, Ordering::Relaxed);
            }
        }
    }
}
