//! Where each thing lies in a view's buffers. It is worked out afresh for every frame, since only the
//! history outlives one, and that is copied away.
//!
//! `state` has, in this order: the counters, all else that must start as zeros, the next history, and scratch that
//! is written before it is read.

use crate::cull::lights::layout::LightsLayout;
use crate::cull::records::layout::RecordsMemory;
use crate::cull::scene::Scene;
use crate::cull::settings::{Mode, Settings};
use crate::cull::stream::capacity::Needs;
use crate::cull::stream::layout::{StreamMemory, StreamOptions};
use crate::cull::uniforms::{COUNTER_WORDS, DISPATCH_WORDS, LEVELS, StepId, Uniforms, pyramid_levels};
use crate::cull::visibility::history::{HistoryLayout, HistorySize};
use crate::gpu::arena::Cursor;
use crate::gpu::quirks::Quirks;

/// The most cells of receivers along a side of a light's picture, unless even the pyramid's last level has more texels.
const MOST_CELLS: u32 = 64;

/// What a layout depends on, besides the scene.
pub(crate) struct LayoutOptions<'a> {
    pub(crate) settings: Settings,
    /// The viewport's.
    pub(crate) size: [u32; 2],
    pub(crate) samples: u32,
    pub(crate) keeps_back_faces: bool,
    pub(crate) lists_lights: bool,
    pub(crate) has_receivers: bool,
    pub(crate) needs: &'a Needs,
    pub(crate) last_history: &'a HistoryLayout,
    pub(crate) features: wgpu::Features,
    pub(crate) quirks: Quirks,
    /// The most that one buffer holds.
    pub(crate) most_words: u64,
}

/// The words that each buffer needs.
pub(crate) struct Layout {
    pub(crate) state_words: u64,
    /// How many at the start of `state` must be zeros when a frame begins.
    pub(crate) zeroed_words: u64,
    pub(crate) history_words: u64,
    pub(crate) refused_words: u64,
    /// The pyramid's texels, and after them the farthest sample of each pixel, if there are several and those fit.
    pub(crate) pyramid_words: u64,
    pub(crate) pixel_words: u64,
    /// A light's cells of receivers follow those.
    pub(crate) receiver_words: u64,
    pub(crate) lights: LightsLayout,
    pub(crate) records: RecordsMemory,
    pub(crate) stream: StreamMemory,
    pub(crate) next_history: HistoryLayout,
}

impl Layout {
    /// Writes the scene's counts and every offset into `uniforms`.
    pub(crate) fn new(scene: &Scene, options: &LayoutOptions<'_>, uniforms: &mut Uniforms) -> Self {
        // Scratch starts where the rest ends, which only laying the rest out can tell.
        let rest = Self::with_scratch_at(0, scene, options, uniforms).next_history.words.end;
        Self::with_scratch_at(rest.into(), scene, options, uniforms)
    }

    fn with_scratch_at(
        start: u64,
        scene: &Scene,
        options: &LayoutOptions<'_>,
        uniforms: &mut Uniforms,
    ) -> Self {
        let (zeroed, scratch) = (&mut Cursor { end: (3 * COUNTER_WORDS).into() }, &mut Cursor { end: start });
        let (instances, groups, regions) =
            (scene.entries.end(), scene.tree.groups.len(), scene.tree.regions.len());
        let (instance_words, is_hybrid) = (instances.div_ceil(32), options.settings.mode == Mode::Hybrid);
        let tables = &scene.emitters.stream;

        let capacity = options.needs.capacity(tables, options.most_words, is_hybrid);
        let stream_options = StreamOptions {
            capacity,
            has_detail: scene.totals.detailed > 0,
            is_padded: options.quirks.faces_depend_on_neighbours && !options.keeps_back_faces,
            has_short_indices: options.quirks.has_short_indices,
            most_words: options.most_words,
        };
        let stream = StreamMemory::new(tables, stream_options, zeroed, scratch);
        let records = RecordsMemory::new(&scene.emitters.records, options.features, zeroed, scratch);
        for id in StepId::ALL {
            let step = uniforms.step_mut(id);
            (step.counters, step.dispatch) = (id as u32 * COUNTER_WORDS, id as u32 * DISPATCH_WORDS);
            [step.visible, step.drawn, step.counted] = [instance_words; 3].map(|words| zeroed.take(words));
            (step.records, step.stream) = (records.steps[id as usize], stream.steps[id as usize]);
        }

        // The retest writes two of its arrays straight into the history. The last of them need not be zeros.
        let size = HistorySize {
            instances,
            regions,
            groups,
            stream_ranks: tables.rank_end(),
            listed_clusters: capacity.clusters,
        };
        let history = HistoryLayout::new(zeroed, size, scene.tree.version());
        let first = *uniforms.step(StepId::First);
        let second = uniforms.step_mut(StepId::Second);
        (second.first_visible, second.first_drawn) = (first.visible, first.drawn);
        second.visible = history.in_state(history.sections.instances);
        second.stream.starts = history.in_state(history.sections.starts);

        let (frame, (levels, pyramid_words)) = (&mut uniforms.frame, pyramid_levels(options.size));
        frame.levels = levels;
        (frame.region_count, frame.dispatch_width) = (regions, scene.dispatch_width);
        [frame.region_queue, frame.group_queue, frame.refused] =
            [regions, groups, instance_words].map(|words| scratch.take(words));
        (frame.last, frame.next) = (options.last_history.sections, history.next());
        let may_refuse = options.settings.baked || options.settings.mode == Mode::Late;
        let pixels = options.size.map(u64::from).iter().product();
        let has_pixel_level = options.samples > 1
            && !matches!(options.settings.mode, Mode::Off | Mode::Frustum)
            && u64::from(pyramid_words) + pixels <= options.most_words;
        let pixel_words = if has_pixel_level { pixels } else { 0 };
        frame.receiver_level = levels
            .iter()
            .position(|&[_, width, height, _]| width.max(height) <= MOST_CELLS)
            .unwrap_or(LEVELS - 1) as u32;
        frame.receivers = pyramid_words + pixel_words as u32;
        let [_, columns, rows, _] = levels[frame.receiver_level as usize];
        let lights = (options.lists_lights && options.settings.mode != Mode::Off).then(|| {
            LightsLayout::new(scene.lights.count(), &levels, options.most_words, scene.widest_dispatch())
        });
        Self {
            state_words: scratch.end.max(zeroed.end),
            zeroed_words: zeroed.end - u64::from(tables.rank_end()),
            // The last history is read from the buffer that the next is copied to.
            history_words: if is_hybrid { history.bytes().max(options.last_history.bytes()) / 4 } else { 0 },
            refused_words: if may_refuse { instance_words.into() } else { 0 },
            pyramid_words: pyramid_words.into(),
            pixel_words,
            receiver_words: if options.has_receivers { (columns * rows).into() } else { 0 },
            lights: lights.flatten().unwrap_or(LightsLayout::unlisted(scene.lights.count())),
            records,
            stream,
            next_history: history,
        }
    }

    /// The most invocations that any dispatch of the frame can have, apart from those over listed clusters.
    pub(crate) fn widest_dispatch(&self, members: u64) -> u64 {
        let ([records, ..], [stream, ..]) = (self.records.steps, self.stream.steps);
        let tables =
            records.word_count.max(records.record_count).max(stream.word_count).max(stream.bin_count);
        members.max(tables.into()).max(self.pyramid_words)
    }
}
