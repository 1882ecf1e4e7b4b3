//! Keyframed animation, with glTF's three interpolations.

use std::sync::Arc;

use glam::{DQuat, DVec3, DVec4};

/// An animation of a model's nodes and morph weights. [`Staged::play`](super::Staged::play) plays it.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[doc(alias = "animation")]
pub struct Clip {
    /// Its name in the file, which may be empty.
    pub name: String,
    /// The time of its last keyframe, in seconds.
    pub duration: f32,
    pub(crate) channels: Arc<[Channel]>,
}

impl Clip {
    /// The time in it after playing for so long, looping.
    pub fn looped(&self, seconds: f64) -> f32 {
        // A duration such as 0.1 is a little more in single precision, and a whole loop must still end.
        let (duration, loops) = (f64::from(self.duration), seconds / f64::from(self.duration));
        let is_whole = (loops - loops.round()).abs() <= loops.abs() * f64::from(f32::EPSILON);
        if duration > 0.0 && !is_whole { seconds.rem_euclid(duration) as f32 } else { 0.0 }
    }
}

/// All of a node that can be animated.
#[derive(Debug, Clone)]
pub(crate) struct State {
    pub translation: DVec3,
    pub rotation: DVec4,
    pub scale: DVec3,
    pub visible: bool,
    pub weights: Vec<f32>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "import"), allow(dead_code, reason = "only files have clips"))]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    Visible,
    /// The weights from this one on.
    Weights(usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "import"), allow(dead_code, reason = "only files have clips"))]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// A Hermite spline. Each keyframe is its tangent in, its value and its tangent out.
    Cubic,
}

#[derive(Debug)]
pub(crate) struct Channel {
    /// A node of the rig.
    pub node: u32,
    pub property: Property,
    pub interpolation: Interpolation,
    /// At least one, and none before the one before it.
    pub times: Arc<[f32]>,
    pub values: Arc<[f32]>,
    /// The numbers in one value.
    pub width: usize,
}

impl Channel {
    /// Sets its property of a node. Before the first keyframe and after the last, those hold.
    pub fn apply(&self, seconds: f32, state: &mut State) {
        let after = self.times.partition_point(|&time| time <= seconds);
        let keys = [after.saturating_sub(1), after.min(self.times.len() - 1)];
        let [start, end] = keys.map(|key| f64::from(self.times[key]));
        let is_between = end > start && self.interpolation != Interpolation::Step;
        let t = if is_between { (f64::from(seconds) - start) / (end - start) } else { 0.0 };

        let stored = |index: usize, lane: usize| f64::from(self.values[index * self.width + lane]);
        let number = |lane: usize| match self.interpolation {
            Interpolation::Cubic => {
                let [from, out, into, to] = [3 * keys[0] + 1, 3 * keys[0] + 2, 3 * keys[1], 3 * keys[1] + 1]
                    .map(|index| stored(index, lane));
                let tangents = (end - start) * t * (1.0 - t) * ((1.0 - t) * out - t * into);
                from + (to - from) * t * t * (3.0 - 2.0 * t) + tangents
            }
            _ => stored(keys[0], lane) + (stored(keys[1], lane) - stored(keys[0], lane)) * t,
        };
        match self.property {
            Property::Translation => state.translation = std::array::from_fn(number).into(),
            Property::Scale => state.scale = std::array::from_fn(number).into(),
            Property::Rotation if self.interpolation == Interpolation::Linear => {
                let [from, to] = keys.map(|key| DVec4::from(std::array::from_fn(|lane| stored(key, lane))));
                let [from, to] = [from, to].map(|turn| DQuat::from_vec4(turn.normalize_or(DVec4::W)));
                state.rotation = from.slerp(to, t).into();
            }
            Property::Rotation => state.rotation = std::array::from_fn(number).into(),
            Property::Visible => state.visible = stored(keys[0], 0) != 0.0,
            Property::Weights(first) => {
                let weights = state.weights.iter_mut().skip(first).take(self.width);
                weights.enumerate().for_each(|(lane, weight)| *weight = number(lane) as f32);
            }
        }
    }
}
