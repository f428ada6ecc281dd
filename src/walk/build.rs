//! Works out the measures of the walker's body, in the world's units.

use crate::base::geometry::{UP, Vec3};
use crate::scene::Zone;
use crate::settings::Settings;

/// The distance from the eye to the top of the head, in eye heights.
const BROW: f64 = 0.1;
const ROOM_ABOVE_FLOOR: f64 = 0.2;
/// Lets a step or a slope of exactly the limit pass, whatever f32 made of it.
const SLACK: f64 = 1e-4;
/// The next three are in radii. The foot is just inside the capsule, so that it finds nothing beyond a wall.
const FOOT: f64 = 0.185 / 0.19;
/// A stride is short enough for the foot to find a step before the capsule meets it.
const STRIDE: f64 = 0.065 / 0.19;
/// How far the capsule's round bottom may hang below the highest step and still pass over its edge.
const OVERHANG: f64 = 0.03 / 0.19;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Posture {
    Upright,
    Stooped,
    Crouched,
}

impl Posture {
    /// The height of the eye, as a share of its height when upright.
    pub fn eye(self) -> f64 {
        match self {
            Self::Upright => 1.0,
            Self::Stooped => 0.75,
            Self::Crouched => 0.5,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Build {
    pub eye_height: f64,
    pub radius: f64,
    pub step: f64,
    /// The cosine of the steepest slope that it stands on.
    pub floor_normal_y: f64,
}

impl Build {
    pub fn new(eye_height: f64, settings: &Settings) -> Self {
        let body = settings.body;
        let floor_normal_y = body.slope.to_radians().cos() - SLACK;
        let (radius, step) = (body.radius * eye_height, body.step * eye_height);
        Self { eye_height, radius, step, floor_normal_y }
    }

    /// The point that tells which zone the feet are in. It is above one whose top is level with the floor.
    pub fn sole(&self, feet: Vec3) -> Vec3 {
        feet + UP * 10.0 * SLACK * self.eye_height
    }

    /// Whether these feet are in the zone. A room of a building model may begin a little above its floor.
    pub fn stands_in(&self, zone: &Zone, feet: Vec3) -> bool {
        zone.holds(self.sole(feet))
            || zone.line == 0 && zone.holds(feet + UP * ROOM_ABOVE_FLOOR * self.eye_height)
    }

    /// The steepest slope that it stands on, as a rise for each unit along.
    pub fn gradient(&self) -> f64 {
        (1.0 - self.floor_normal_y.powi(2)).sqrt() / self.floor_normal_y.max(0.1)
    }

    pub fn height(&self) -> f64 {
        self.height_when(Posture::Upright)
    }

    pub(super) fn height_when(&self, posture: Posture) -> f64 {
        (posture.eye() + BROW) * self.eye_height
    }

    /// How far above the feet the capsule begins.
    pub(super) fn legs(&self) -> f64 {
        (self.step - OVERHANG * self.radius).max(self.step / 2.0)
    }

    pub fn step_reach(&self) -> f64 {
        self.step + SLACK * self.eye_height
    }

    pub fn foot_radius(&self) -> f64 {
        FOOT * self.radius
    }

    pub(super) fn stride(&self) -> f64 {
        STRIDE * self.radius
    }
}
