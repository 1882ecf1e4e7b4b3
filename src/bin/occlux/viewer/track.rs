//! Plays and records camera paths.

use occlux::model::Pose;

/// Poses a second in a recording, and in a path from a file.
const PATH_RATE: f32 = 30.0;
/// A scene's own tour has few poses, far apart.
const TOUR_RATE: f32 = 4.0;
/// A step this many times as long as those on both sides of it is a cut.
const CUT: f32 = 4.0;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Still,
    Playing,
    Recording,
}

pub struct Track {
    poses: Vec<Pose>,
    rate: f32,
    /// In poses.
    position: f32,
    state: State,
}

impl Track {
    pub fn tour(poses: Vec<Pose>) -> Self {
        Self { poses, rate: TOUR_RATE, position: 0.0, state: State::Still }
    }

    pub fn play_path(&mut self, poses: Vec<Pose>) {
        *self = Self { poses, rate: PATH_RATE, position: 0.0, state: State::Playing };
    }

    pub fn record(&mut self) {
        *self = Self { poses: Vec::new(), rate: PATH_RATE, position: 0.0, state: State::Recording };
    }

    /// The poses recorded, which stay to be played.
    pub fn end_recording(&mut self) -> Option<&[Pose]> {
        self.is_recording().then(|| {
            (self.state, self.position) = (State::Still, 0.0);
            &self.poses[..]
        })
    }

    pub fn start(&self) -> Option<Pose> {
        self.poses.first().copied()
    }

    pub fn is_playing(&self) -> bool {
        self.state == State::Playing
    }

    /// Whether it has anything to do as time passes.
    pub fn is_running(&self) -> bool {
        self.is_recording() || self.is_playing() && self.poses.len() > 1
    }

    pub fn is_recording(&self) -> bool {
        self.state == State::Recording
    }

    pub fn toggle_play(&mut self) {
        if self.state == State::Still && !self.poses.is_empty() {
            self.state = State::Playing;
        } else {
            self.stop_playing();
        }
    }

    pub fn stop_playing(&mut self) {
        if self.is_playing() {
            self.state = State::Still;
        }
    }

    /// Records the current pose, or gives the one to show. A slow frame never skips a pose.
    pub fn advance(&mut self, seconds: f32, current: Pose) -> Option<Pose> {
        let (at, step) = (self.position, (seconds * self.rate).min(1.0));
        match self.state {
            State::Still => None,
            State::Recording => {
                if at >= self.poses.len() as f32 {
                    self.poses.push(current);
                }
                self.position += step;
                None
            }
            State::Playing => {
                self.position = (at + step) % self.poses.len().max(1) as f32;
                self.pose(at as usize, at.fract())
            }
        }
    }

    /// Glides between two poses, unless there is a cut between them.
    fn pose(&self, index: usize, share: f32) -> Option<Pose> {
        let from = *self.poses.get(index)?;
        let step = |index: usize| {
            self.poses.get(index..index + 2).map_or(0.0, |two| two[0].eye.distance(two[1].eye))
        };
        let around = step(index + 1).max(index.checked_sub(1).map_or(0.0, step));
        let ahead = |pose: &Pose| pose.target - pose.eye;
        let is_smooth = |to: &&Pose| step(index) <= around * CUT && ahead(to).dot(ahead(&from)) > 0.0;
        let to = self.poses.get(index + 1).filter(is_smooth).unwrap_or(&from);
        Some(Pose {
            eye: from.eye + (to.eye - from.eye) * share,
            target: from.target + (to.target - from.target) * share,
        })
    }
}

#[cfg(test)]
mod tests {
    use occlux::glam::Vec3;

    use super::*;

    fn at(x: f32) -> Pose {
        Pose { eye: Vec3::X * x, target: Vec3::X * x + Vec3::Z }
    }

    #[test]
    fn a_recording_plays_back_pose_for_pose_and_loops() {
        let mut track = Track::tour(Vec::new());
        track.record();
        assert_eq!([0.0, 1.0, 5.0].map(|x| track.advance(0.2, at(x))), [None; 3]);
        assert_eq!(track.end_recording().map(<[_]>::len), Some(3));
        track.toggle_play();
        assert_eq!([(); 4].map(|()| track.advance(0.2, at(9.0))), [0.0, 1.0, 5.0, 0.0].map(|x| Some(at(x))));
    }

    #[test]
    fn playing_glides_between_poses_but_not_across_a_cut() {
        let track = Track::tour([0.0, 1.0, 2.0, 90.0, 91.0].map(at).into());
        assert_eq!(track.pose(1, 0.5), Some(at(1.5)));
        assert_eq!(track.pose(2, 0.5), Some(at(2.0)));
    }
}
