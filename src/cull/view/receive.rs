//! Asks for a frame's results, and takes them in when they come back.

use super::View;
use super::results::{FrameInfo, Results};
use crate::core::bits;
use crate::cull::plan::Method;
use crate::cull::uniforms::{COUNTER_WORDS, Frame};
use crate::gpu::receipt::Receipt;

impl View {
    /// Copies back the frame's serial number, its counters, and the bits of the instances that are visible.
    /// `uploads` tells whether the edits that the frame rests on have reached the GPU.
    pub(crate) fn request_results(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        info: FrameInfo,
        instance_words: u32,
        uploads: Receipt,
    ) {
        let visible = u64::from(self.uniforms.step(info.deciding_step()).visible) * 4;
        let (state, serial) = (&*self.buffers.state, std::mem::offset_of!(Frame, serial) as u64);
        let ranges = [
            (&*self.buffers.uniforms, serial..serial + 4),
            (state, 0..u64::from(3 * COUNTER_WORDS) * 4),
            (state, visible..visible + u64::from(instance_words) * 4),
        ];
        self.readback.request(device, encoder, &ranges, (info, uploads));
    }

    /// Takes in the results that have arrived, without waiting. Culling does this too.
    ///
    /// wgpu delivers them when the host submits or polls its device.
    pub fn poll(&mut self) {
        self.readback.collect(|(info, uploads), words| {
            let (serial, (counters, visible)) = (words[0], words[1..].split_at(3 * COUNTER_WORDS as usize));
            // wgpu maps the buffer even if it rejected the frame's commands.
            if serial != info.serial() {
                (self.has_history, self.trusted_from) = (false, self.frames);
                self.filter.forget_upload();
            }
            let is_new = self.results.as_ref().is_none_or(|latest| latest.info.frame < info.frame);
            if !is_new || info.frame < self.trusted_from || uploads.is_lost() {
                return;
            }
            bits::copy_from_words(&mut self.visible, visible);
            let results = self
                .results
                .insert(Results::new(info, *bytemuck::from_bytes(bytemuck::cast_slice(counters))));
            self.stream_needs.learn(results.needed);
            self.cuts.typical_distance = results.typical_distance.or(self.cuts.typical_distance);
            self.payoff.learn_what_was_drawn(results.counters.triangles, results.counters.drawn);
            match info.method {
                _ if info.frame < self.cuts.last_cut => {}
                Method::BackedOff => self.payoff.learn_from_estimate(results.hidden_cost, info.overhead),
                method if method.has_second_phase() => {
                    self.payoff.learn_from_retest(results.hidden_cost, info.overhead)
                }
                _ => {}
            }
        });
        self.shadows.iter_mut().for_each(|shadows| shadows.collect());
        self.timer.iter_mut().for_each(super::timer::Timer::collect);
    }
}
