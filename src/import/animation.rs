//! A file's animations as clips. A damaged channel is left out with a warning, since the scene stands without it.

use std::collections::HashMap;
use std::sync::Arc;

use super::buffers::Buffers;
use super::error::{At, Result, Warnings, quoted, refuse, spared};
use super::hierarchy;
use super::limits::reserved;
use super::schema::{AnimationSampler, Int};
use crate::model::clip::{Channel, Clip, Interpolation, Property};
use crate::model::rig::Rig;

pub(super) fn read(buffers: &Buffers<'_>, rig: &Rig, warnings: &mut Warnings) -> Result<Vec<Clip>> {
    let (mut reader, mut clips) = (Reader { buffers, arrays: HashMap::new() }, Vec::new());
    for (index, animation) in buffers.document.animations.iter().enumerate() {
        let (mut channels, mut duration, mut unplayed) = (Vec::new(), 0f32, None);
        for (nth, source) in animation.channels.iter().enumerate() {
            let mut read = || {
                let sampler = source.sampler.of(&animation.samplers, "samplers")?;
                let times = reader.times(sampler.input).at("input")?;
                duration = duration.max(times[times.len() - 1]);
                let Some((node, property)) = hierarchy::target(&source.target) else {
                    unplayed = unplayed.or(Some(&source.target.extensions.pointer.pointer));
                    return Ok(None);
                };
                node.of(&buffers.document.nodes, "nodes")?;
                // Nothing that is shown follows a node that the rig lacks.
                let node = rig.by_number.get(&node.0);
                node.map(|&node| reader.channel(node, property, sampler, times)).transpose()
            };
            let read = read().at(format_args!("animations[{index}].channels[{nth}]"));
            channels.extend(
                spared(read, |fault| warnings.push(format_args!("{fault}; it is not played")))?.flatten(),
            );
        }
        if let Some(pointer) = unplayed.filter(|pointer| !pointer.is_empty()) {
            warnings
                .push(format_args!("animations[{index}]: only nodes are animated, not {}", quoted(pointer)));
        }
        clips.push(Clip {
            name: animation.name.clone().unwrap_or_default(),
            duration,
            channels: channels.into(),
        });
    }
    Ok(clips)
}

/// An accessor's numbers, and whether they are in order.
type Array = (Arc<[f32]>, bool);

struct Reader<'a> {
    buffers: &'a Buffers<'a>,
    /// Accessors that have been read, with their widths. Channels share them.
    arrays: HashMap<(u32, usize), Array>,
}

impl Reader<'_> {
    fn array(&mut self, index: Int, width: usize) -> Result<Array> {
        if let Some(known) = self.arrays.get(&(index.0, width)) {
            return Ok(known.clone());
        }
        let all = self.buffers.accessor(index, width..=width)?;
        let count = all.count as u64 * width as u64;
        self.buffers.budget.spend(count * 4)?;
        let mut numbers: Vec<f32> = reserved(count)?;
        numbers.extend((0..all.count).flat_map(|element| all.numbers(element)));
        if numbers.is_empty() || !numbers.iter().all(|number| number.is_finite()) {
            refuse!("accessors[{index}] is empty, or has a number that is not finite");
        }
        let is_sorted = numbers.is_sorted();
        Ok(self.arrays.entry((index.0, width)).or_insert((numbers.into(), is_sorted)).clone())
    }

    fn times(&mut self, index: Int) -> Result<Arc<[f32]>> {
        match self.array(index, 1)? {
            (times, true) => Ok(times),
            _ => refuse!("its times run backwards"),
        }
    }

    fn channel(
        &mut self,
        node: u32,
        property: Property,
        sampler: &AnimationSampler,
        times: Arc<[f32]>,
    ) -> Result<Channel> {
        let interpolation = match sampler.interpolation.as_deref() {
            Some("STEP") => Interpolation::Step,
            None | Some("LINEAR") => Interpolation::Linear,
            Some("CUBICSPLINE") if property != Property::Visible => Interpolation::Cubic,
            Some(other) => refuse!("it cannot have the interpolation {}", quoted(other)),
        };
        let element = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Visible | Property::Weights(_) => 1,
        };
        let values = self.array(sampler.output, element).at("output")?.0;
        let needed = times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let width = if let Property::Weights(_) = property { values.len() / needed } else { element };
        if values.len() != needed * width {
            refuse!("it has {} values for {} times", values.len() / element, times.len());
        }
        Ok(Channel { node, property, interpolation, times, values, width })
    }
}
