//! A view's GPU memory, and where each thing lies in it.

use wgpu::BufferUsages as Usage;

use crate::core::error::Error;
use crate::cull::Culler;
use crate::cull::pass::frame::{CHUNK, StepCounters, StepId, Uniforms};
use crate::cull::pass::{pyramid, test};
use crate::cull::scene::rows::LANES;
use crate::cull::target::DepthTarget;
use crate::gpu::{self, grow};

/// Words of counters at the start of the state buffer, for all steps.
pub(crate) const COUNTER_WORDS: u32 = 3 * size_of::<StepCounters>() as u32 / 4;

pub(crate) struct Buffers {
    pub(crate) uniforms: wgpu::Buffer,
    pub(crate) dispatch: wgpu::Buffer,
    /// Counters and bits, all cleared each frame; then the work list and the history.
    pub(crate) state: wgpu::Buffer,
    pub(crate) ids: wgpu::Buffer,
    pub(crate) indirect: wgpu::Buffer,
    pub(crate) refused: wgpu::Buffer,
    pub(crate) pyramid: wgpu::Buffer,
    /// Groups that the history has room for.
    history_words: u32,
}

/// What the passes bind. All of it is made again when any buffer in it is replaced.
pub(crate) struct Bindings {
    tables: [wgpu::Buffer; 7],
    pub(crate) test: test::Bindings,
    pub(crate) compact: wgpu::BindGroup,
    pub(crate) proxy: wgpu::BindGroup,
    /// The pyramid's source: the host's depth texture and layer.
    pub(crate) real_depth: Option<(wgpu::Texture, u32, Source)>,
    /// The pyramid's other source, and its attachment.
    pub(crate) proxy_depth: Option<(wgpu::TextureView, Source)>,
}

/// A depth texture, bound for building the pyramid and for the test by pixels.
pub(crate) struct Source {
    pub(crate) pyramid: wgpu::BindGroup,
    pub(crate) pixels: Option<wgpu::BindGroup>,
}

impl Source {
    fn new(culler: &Culler, buffers: &Buffers, texture: &wgpu::Texture, layer: u32) -> Self {
        let (depth, passes) =
            (gpu::layer_view(texture, layer, wgpu::TextureAspect::DepthOnly), &culler.passes);
        Self {
            pyramid: passes.pyramid.bind(buffers, &depth),
            pixels: passes.test.bind_depth(&culler.device, &depth),
        }
    }
}

/// Which buffers lost their contents.
pub(crate) struct Replaced {
    pub(crate) any: bool,
    pub(crate) history: bool,
}

impl Buffers {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let storage = |label, usage| gpu::buffer(device, label, 0, usage | Usage::STORAGE);
        Self {
            uniforms: gpu::buffer(
                device,
                "occlux frame",
                size_of::<Uniforms>() as u64,
                Usage::UNIFORM | Usage::COPY_DST,
            ),
            dispatch: storage("occlux dispatch", Usage::INDIRECT | Usage::COPY_DST),
            state: storage("occlux state", Usage::COPY_SRC | Usage::COPY_DST),
            ids: storage("occlux ids", Usage::VERTEX | Usage::COPY_SRC),
            indirect: storage("occlux indirect", Usage::INDIRECT | Usage::COPY_SRC),
            refused: storage("occlux refused", Usage::COPY_DST),
            pyramid: storage("occlux pyramid", Usage::COPY_SRC),
            history_words: 0,
        }
    }

    /// Bytes that grow with the scene. The pyramid grows with the viewport.
    pub(super) fn scene_bytes(&self) -> u64 {
        [&self.uniforms, &self.dispatch, &self.state, &self.ids, &self.indirect, &self.refused]
            .map(|b| b.size())
            .iter()
            .sum()
    }

    /// Writes the scene's counts and every offset into `uniforms`, and grows the buffers to match.
    pub(crate) fn fit(
        &mut self,
        culler: &Culler,
        uniforms: &mut Uniforms,
        size: [u32; 2],
    ) -> Result<Replaced, Error> {
        let (scene, frame) = (&culler.scene, &mut uniforms.frame);
        let (words, records) = (scene.batches.word_ranges.end(), scene.batches.record_ranges.end());
        let (groups, instance_words) = (scene.groups.len(), scene.entries.end().div_ceil(32));
        (frame.group_count, frame.word_count, frame.record_count) = (groups, words, records);
        frame.instance_words = instance_words;
        frame.row = culler.limits.max_compute_workgroups_per_dimension.min(65535);
        let texels;
        (frame.levels, texels) = pyramid::levels(size);

        let needed = (u64::from(groups) * u64::from(LANES)).max(words.max(records).max(texels).into());
        let limit = u64::from(frame.row).pow(2) * u64::from(gpu::WORKGROUP);
        if needed > limit {
            return Err(Error::Limit { what: "a dispatch, in invocations,", needed, limit });
        }

        let mut end = COUNTER_WORDS;
        let mut take = |words: u32| {
            end += words;
            end - words
        };
        for id in [StepId::Proxies, StepId::First, StepId::Second] {
            let drawn_first = uniforms.step(StepId::First).drawn;
            let step = uniforms.step_mut(id);
            step.counters = id as u32 * COUNTER_WORDS / 3;
            [step.visible, step.seen, step.drawn] = [instance_words; 3].map(&mut take);
            [step.bits, step.chunks] = [words, words.div_ceil(CHUNK)].map(&mut take);
            [step.counts, step.filled] = [records, records.div_ceil(32)].map(&mut take);
            step.drawn_first = drawn_first;
            step.draws = id as u32 * records * 6;
            step.draw_counts = step.draws + records * 5;
            step.dispatch = id as u32 * test::DISPATCH_WORDS;
        }
        [uniforms.frame.drawn_lanes, uniforms.frame.work] = [groups; 2].map(&mut take);

        let history_words =
            if groups > self.history_words { groups + groups / 8 } else { self.history_words };
        let wanted = [
            (&mut self.state, "a view's bits, in bytes,", u64::from(end) + u64::from(history_words)),
            (&mut self.ids, "a view's id lists, in bytes,", scene.batches.id_ranges.end().into()),
            (&mut self.indirect, "a view's draw records, in bytes,", 3 * 6 * u64::from(records)),
            (&mut self.refused, "a view's filter, in bytes,", instance_words.into()),
            (&mut self.pyramid, "the pyramid, in bytes,", texels.into()),
        ];
        let limit = grow::size_limit(&culler.limits, Usage::STORAGE);
        wanted.iter().try_for_each(|(_, what, words)| grow::size_for(what, words * 4, limit).map(drop))?;
        let mut grown = [false; 5];
        for ((buffer, what, words), grown) in wanted.into_iter().zip(&mut grown) {
            if words * 4 > buffer.size() {
                // A scene that is loaded once and never grows needs no room to spare.
                let size =
                    if self.history_words == 0 { words * 4 } else { grow::size_for(what, words * 4, limit)? };
                *buffer = gpu::buffer(&culler.device, what, size, buffer.usage());
                *grown = true;
            }
        }
        // The history keeps to the end of the buffer, so that it stays put while the rest shifts.
        uniforms.frame.history = (self.state.size() / 4) as u32 - history_words;
        let moved = std::mem::replace(&mut self.history_words, history_words) != history_words;
        Ok(Replaced { any: grown.contains(&true), history: grown[0] || moved })
    }
}

impl Bindings {
    pub(crate) fn new(culler: &Culler, buffers: &Buffers) -> Self {
        let (device, scene, passes) = (&culler.device, &culler.scene, &culler.passes);
        Self {
            tables: scene.tables().map(Clone::clone),
            test: passes.test.bind(device, scene, buffers),
            compact: passes.compact.bind(device, scene, buffers),
            proxy: passes.proxy.bind(device, scene, buffers),
            real_depth: None,
            proxy_depth: None,
        }
    }

    pub(crate) fn is_current(&self, culler: &Culler) -> bool {
        self.tables.iter().eq(culler.scene.tables())
    }

    pub(crate) fn bind_real_depth(&mut self, culler: &Culler, buffers: &Buffers, target: &DepthTarget<'_>) {
        if self
            .real_depth
            .as_ref()
            .is_none_or(|(texture, layer, _)| (texture, *layer) != (target.texture, target.layer))
        {
            let source = Source::new(culler, buffers, target.texture, target.layer);
            self.real_depth = Some((target.texture.clone(), target.layer, source));
        }
    }

    /// Proxies get the host's format, sample count and viewport, so that they cover and round as
    /// the real surfaces do.
    pub(crate) fn bind_proxy_depth(&mut self, culler: &Culler, buffers: &Buffers, target: &DepthTarget<'_>) {
        let (viewport, host) = (target.viewport, target.texture);
        let wanted =
            ([viewport.x + viewport.width, viewport.y + viewport.height], host.format(), host.sample_count());
        let current = self.proxy_depth.as_ref().map(|(view, _)| view.texture());
        if current.is_none_or(|t| ([t.width(), t.height()], t.format(), t.sample_count()) != wanted) {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
            let texture =
                gpu::texture(&culler.device, "occlux proxy depth", wanted.0, wanted.1, wanted.2, usage);
            let source = Source::new(culler, buffers, &texture, 0);
            self.proxy_depth = Some((texture.create_view(&Default::default()), source));
        }
    }
}
