//! A pose, and the view from it.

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
}

/// Backs an eye away from something until all of it is in the picture.
pub struct Framing {
    /// The tangents of half the fields of view, less a margin.
    rise: f64,
    run: f64,
}

impl Framing {
    pub fn new(fov: f64, [width, height]: [u32; 2]) -> Self {
        const MARGIN: f64 = 1.1;
        let rise = (fov.to_radians() / 2.0).tan() / MARGIN;
        Self { rise, run: rise * f64::from(width) / f64::from(height) }
    }

    /// A pose that looks the same way, at the middle of the bounds.
    pub fn around(&self, pose: Pose, bounds: &Bounds) -> Pose {
        let back_from = |corner: Vec3| {
            let seen = pose.orientation() * (corner - bounds.centre()).extend(0.0);
            seen.z + (seen.x.abs() / self.run).max(seen.y.abs() / self.rise)
        };
        Self::backed(pose, bounds, bounds.corners().map(back_from).into_iter().fold(0.0, f64::max))
    }

    /// The same, with room for the bounds to turn.
    pub fn around_sphere(&self, pose: Pose, bounds: &Bounds) -> Pose {
        Self::backed(pose, bounds, bounds.diagonal() / 2.0 / self.rise.min(self.run).atan().sin())
    }

    fn backed(pose: Pose, bounds: &Bounds, distance: f64) -> Pose {
        Pose {
            eye: bounds.centre() - pose.forward() * if distance > 0.0 { distance } else { 1.0 },
            ..pose
        }
    }
}

/// The same heading, or the shorter turn, from -180 to 180 degrees.
pub fn wrapped(degrees: f64) -> f64 {
    (degrees + 180.0).rem_euclid(360.0) - 180.0
}

/// The body keeps this much free space around the eye, in eye heights.
pub const EYE_CLEARANCE: f64 = 0.08;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Holds the vertical field of view, in degrees.
    Perspective(f64),
    /// Two-point perspective, with that field of view. The picture stays upright, and slides up or down to look that way.
    Upright(f64),
    /// Holds the height of the world that is shown, from the plane of the eye onwards.
    Parallel(f64),
}

/// Enough for a box.
pub const MOST_CLIP_PLANES: usize = 6;

/// Keeps what is on the side that its normal points to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipPlane {
    pub point: Vec3,
    pub normal: Vec3,
}

impl ClipPlane {
    /// How far a point is on the side that is kept. The normal has a length of 1.
    pub fn depth_of(&self, point: Vec3) -> f64 {
        (point - self.point).dot(self.normal)
    }

    /// The axis that it is square to, if there is one.
    pub fn axis(&self) -> Option<usize> {
        (0..3).find(|&axis| self.normal[axis].abs() == 1.0)
    }

    /// What is kept of some bounds, or all of them if the plane is not square to an axis.
    pub fn kept_of(&self, mut bounds: Bounds) -> Bounds {
        if let Some(axis) = self.axis() {
            let cut = self.point[axis].max(bounds.min[axis]).min(bounds.max[axis]);
            let end = if self.normal[axis] > 0.0 { &mut bounds.min } else { &mut bounds.max };
            end[axis] = cut;
        }
        bounds
    }

    /// The same plane, with the side that the eye is on cut away.
    pub fn open_to(self, eye: Vec3) -> Self {
        if self.depth_of(eye) > 0.0 { Self { normal: -self.normal, ..self } } else { self }
    }
}

/// Everything that decides which part of a scene a picture shows.
#[derive(Clone, Debug)]
pub struct View {
    pub pose: Pose,
    pub projection: Projection,
    /// In pixels.
    pub size: [u32; 2],
    /// Nothing need be drawn that is nearer to the eye than this.
    pub clearance: f64,
    /// Any more than `MOST_CLIP_PLANES` are ignored.
    pub clip_planes: Vec<ClipPlane>,
}

/// In degrees. An upright picture looks no farther up or down than this.
const STEEPEST_UPRIGHT: f64 = 60.0;

impl View {
    /// The pose of the picture plane, and how far up that plane the picture has slid for each unit of depth.
    pub fn lens_shift(&self) -> (Pose, f64) {
        let pitch = self.pose.pitch.clamp(-STEEPEST_UPRIGHT, STEEPEST_UPRIGHT);
        match self.projection {
            Projection::Upright(_) => (Pose { pitch: 0.0, ..self.pose }, pitch.to_radians().tan()),
            _ => (self.pose, 0.0),
        }
    }

    /// The tangent of half the vertical field of view. A parallel view has none.
    pub fn half_height(&self) -> Option<f64> {
        let (Projection::Perspective(degrees) | Projection::Upright(degrees)) = self.projection
        else {
            return None;
        };
        Some((degrees.to_radians() / 2.0).tan())
    }

    /// The point of the picture at which something is seen, as `way_through` takes it. `None` behind the eye.
    pub fn point_of(&self, at: Vec3) -> Option<[f64; 2]> {
        let ((pose, shift), spread) = (self.lens_shift(), self.half_height()?);
        let seen = pose.orientation() * (at - pose.eye).extend(0.0);
        (seen.z < 0.0).then(|| [seen.x / -seen.z / spread, (seen.y / -seen.z - shift) / spread])
    }

    /// The direction through a point of the picture, which runs from -1 to 1 up it, and by the same measure across it.
    pub fn way_through(&self, [x, y]: [f64; 2]) -> Vec3 {
        let ((pose, shift), spread) = (self.lens_shift(), self.half_height().unwrap_or(0.0));
        (pose.forward()
            + pose.right() * x * spread
            + pose.right().cross(pose.forward()) * (y * spread + shift))
            .normalize()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(eye: [f64; 3], yaw: f64, pitch: f64, point: [f64; 3]) -> [f64; 3] {
        let pose = Pose { eye: eye.into(), yaw, pitch };
        let seen = pose.orientation() * (Vec3::from(point) - pose.eye).extend(1.0);
        seen.truncate().map(|value| crate::base::geometry::rounded(value, 9)).into()
    }

    #[test]
    fn the_view_translates_then_yaws_then_pitches() {
        assert_eq!(seen([0.0, 0.0, 7.0], 0.0, 0.0, [1.0, 2.0, 3.0]), [1.0, 2.0, -4.0]);
        assert_eq!(seen([0.0; 3], 90.0, 0.0, [-5.0, 0.0, 0.0]), [0.0, 0.0, -5.0]);
        assert_eq!(seen([1.0, 1.0, 1.0], 90.0, 90.0, [1.0, 4.0, 0.0]), [1.0, 0.0, -3.0]);
    }
}
