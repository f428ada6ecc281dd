//! A pose, and the view and projection matrices made from it.

use crate::base::geometry::{Bounds, Mat4, Vec3, level};
use cgmath::{Deg, InnerSpace};

/// Right-handed, Y up. Yaw 0 faces -Z, positive yaw turns left and positive pitch looks up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub eye: Vec3,
    pub yaw: f64,
    pub pitch: f64,
}

impl Pose {
    pub fn facing(eye: Vec3, direction: Vec3) -> Self {
        let yaw = (-direction.x).atan2(-direction.z).to_degrees() + 0.0;
        Self { eye, yaw, pitch: direction.y.atan2(level(direction).magnitude()).to_degrees() }
    }

    pub fn turn(&mut self, yaw: f64, pitch: f64) {
        self.yaw += yaw;
        self.pitch = (self.pitch + pitch).clamp(-90.0, 90.0);
    }

    pub fn forward(&self) -> Vec3 {
        let (sin, cos) = self.pitch.to_radians().sin_cos();
        self.heading() * cos + Vec3::unit_y() * sin
    }

    /// Forward, along the ground.
    pub fn heading(&self) -> Vec3 {
        let (sin, cos) = self.yaw.to_radians().sin_cos();
        Vec3::new(-sin, 0.0, -cos)
    }

    pub fn right(&self) -> Vec3 {
        self.heading().cross(Vec3::unit_y())
    }

    pub fn lerp(&self, later: &Self, fraction: f64) -> Self {
        let behind = 1.0 - fraction;
        Self {
            eye: later.eye - (later.eye - self.eye) * behind,
            yaw: later.yaw - (later.yaw - self.yaw) * behind,
            pitch: later.pitch - (later.pitch - self.pitch) * behind,
        }
    }

    /// The view matrix for points that are already relative to the eye.
    pub fn orientation(&self) -> Mat4 {
        Mat4::from_angle_x(Deg(-self.pitch)) * Mat4::from_angle_y(Deg(-self.yaw))
    }

    pub fn view(&self) -> Mat4 {
        self.orientation() * Mat4::from_translation(-self.eye)
    }
}

/// Where a scene is seen from.
#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    pub pose: Pose,
    pub seconds: f64,
    pub eye_height: f64,
}

/// The body keeps this much free space around the eye, in eye heights.
pub const EYE_CLEARANCE: f64 = 0.08;

#[derive(Clone, Copy, Debug)]
pub struct Lens {
    /// Vertical, in degrees.
    pub fov: f64,
    pub aspect: f64,
    pub near: f64,
    pub far: f64,
}

impl Lens {
    /// Spends the depth buffer on where the world is, without cutting into a wall that the body
    /// leans on.
    pub fn fitted(fov: f64, aspect: f64, eye: Vec3, eye_height: f64, world: &Bounds) -> Self {
        let half_height = (fov.to_radians() / 2.0).tan();
        let corner_per_depth = (1.0 + half_height.powi(2) * (1.0 + aspect * aspect)).sqrt();
        let size = world.diagonal().max(1e-6);
        let clearance = (EYE_CLEARANCE * eye_height).min(size / 100.0).max(world.distance_to(eye));
        let near = 0.9 * clearance / corner_per_depth;
        Self { fov, aspect, near, far: 2.0 * (world.farthest_from(eye) + size) }
    }

    pub fn projection(&self) -> Mat4 {
        let top = self.near * (self.fov.to_radians() / 2.0).tan();
        let right = top * self.aspect;
        cgmath::frustum(-right, right, -top, top, self.near, self.far)
    }

    /// From the eye to a corner of the near plane.
    pub fn near_reach(&self) -> f64 {
        let top = self.near * (self.fov.to_radians() / 2.0).tan();
        Vec3::new(top * self.aspect, top, self.near).magnitude()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::geometry::transform_point;

    fn seen(eye: [f64; 3], yaw: f64, pitch: f64, point: [f64; 3]) -> [f64; 3] {
        let view = Pose { eye: eye.into(), yaw, pitch }.view();
        transform_point(&view, point.into())
            .map(|value| crate::base::geometry::rounded(value, 9))
            .into()
    }

    #[test]
    fn the_view_translates_then_yaws_then_pitches() {
        assert_eq!(seen([0.0, 0.0, 7.0], 0.0, 0.0, [1.0, 2.0, 3.0]), [1.0, 2.0, -4.0]);
        assert_eq!(seen([0.0; 3], 90.0, 0.0, [-5.0, 0.0, 0.0]), [0.0, 0.0, -5.0]);
        assert_eq!(seen([1.0, 1.0, 1.0], 90.0, 90.0, [1.0, 4.0, 0.0]), [1.0, 0.0, -3.0]);
    }
}
