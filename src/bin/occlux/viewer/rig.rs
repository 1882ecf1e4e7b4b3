//! The camera that the user steers: it flies, or orbits a point.

use std::f32::consts::FRAC_PI_2;

use occlux::glam::{Quat, Vec2, Vec3};
use occlux::model::Pose;

const STEEPEST: f32 = FRAC_PI_2 - 0.01;

#[derive(Clone, Copy)]
pub struct Rig {
    eye: Vec3,
    forward: Vec3,
    /// From the eye to the point that an orbit goes round.
    distance: f32,
    /// In units a second.
    pub speed: f32,
    pub orbits: bool,
    /// The turn that takes +Y to the scene's up.
    upright: Quat,
}

impl Rig {
    pub fn new(pose: Pose, speed: f32, upright: Quat) -> Self {
        let mut rig =
            Self { eye: pose.eye, forward: Vec3::NEG_Z, distance: speed, speed, orbits: false, upright };
        rig.set(pose);
        rig
    }

    pub fn set(&mut self, Pose { eye, target }: Pose) {
        self.eye = eye;
        if let Some(forward) = (target - eye).try_normalize() {
            (self.forward, self.distance) = (forward, eye.distance(target));
        }
    }

    pub fn pose(&self) -> Pose {
        // Far from the origin, a near target would round to a coarse direction.
        let distance = self.distance.max(self.eye.length() / 1000.0);
        Pose { eye: self.eye, target: self.eye + self.forward * distance }
    }

    /// Turns right and down by these radians.
    pub fn turn(&mut self, by: Vec2) {
        let (pivot, right) = (self.eye + self.forward * self.distance, self.upright.inverse() * self.right());
        let yaw = right.z.atan2(right.x) + by.x;
        let pitch = (self.forward.dot(self.up()).clamp(-1.0, 1.0).asin() - by.y).clamp(-STEEPEST, STEEPEST);
        self.forward =
            self.upright * Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), -yaw.cos() * pitch.cos());
        if self.orbits {
            self.eye = pivot - self.forward * self.distance;
        }
    }

    /// Moves right, up and forward for this many seconds each.
    pub fn fly(&mut self, by: Vec3) {
        self.eye += (self.right() * by.x + self.up() * by.y + self.forward * by.z) * self.speed;
    }

    /// Drags the scene right and down by these shares of the picture's height.
    pub fn pan(&mut self, by: Vec2) {
        let scale = if self.orbits { self.distance } else { self.speed };
        self.eye += (self.right().cross(self.forward) * by.y - self.right() * by.x) * scale;
    }

    /// Comes this many times nearer in an orbit, and flies this many times faster otherwise.
    pub fn zoom(&mut self, factor: f32) {
        if self.orbits {
            let distance = (self.distance / factor).clamp(self.speed * 1e-3, self.speed * 1e5);
            self.eye += self.forward * (self.distance - distance);
            self.distance = distance;
        } else {
            self.speed = (self.speed * factor).clamp(1e-9, 1e12);
        }
    }

    pub fn up(&self) -> Vec3 {
        self.upright * Vec3::Y
    }

    fn right(&self) -> Vec3 {
        self.forward.cross(self.up()).normalize_or(self.upright * Vec3::X)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_orbit_keeps_its_pivot_and_a_flight_its_eye() {
        let pose = Pose { eye: Vec3::new(3.0, 2.0, 5.0), target: Vec3::new(1.0, 0.0, 0.0) };
        let mut rig = Rig::new(pose, 1.0, Quat::IDENTITY);
        rig.turn(Vec2::ZERO);
        assert!(rig.pose().target.abs_diff_eq(pose.target, 1e-4));

        let mut orbit = Rig { orbits: true, ..rig };
        orbit.turn(Vec2::new(1.0, 9.0));
        orbit.zoom(2.0);
        assert!(orbit.pose().target.abs_diff_eq(pose.target, 1e-4) && orbit.pose().eye.y > 2.8);

        let right = rig.right();
        rig.turn(Vec2::new(0.5, 0.0));
        assert!(rig.pose().eye == pose.eye && rig.forward.dot(right) > 0.3);
    }
}
