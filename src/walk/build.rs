//! Works out the measures of the walker's body, in the world's units.

use crate::base::geometry::{Bounds, UP, Vec3, gradient};
use crate::scene::{Places, Zone};
use crate::settings::{BodyKind, Settings};
use crate::world::metre;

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

/// In metres: a wheelchair's width and height, and the most that it takes as a step, a drop or a gap.
const CHAIR_WIDTH: f64 = 0.7;
const CHAIR_HEIGHT: f64 = 1.35;
const CHAIR_BUMP: f64 = 0.02;
/// Its edges are rounded by only this much, so that it meets a kerb at its full width.
const CHAIR_EDGE: f64 = 0.002;
/// As a rise for each unit along.
const CHAIR_SLOPE: f64 = 1.0 / 12.0;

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
    /// The capsule's round ends are no deeper than this, however wide it is.
    pub deepest_end: f64,
    /// Its height, as a share of a standing person's.
    pub stature: f64,
    /// Whether it is on wheels, and so needs a smooth floor under its whole width.
    pub rolls: bool,
}

impl Build {
    pub fn new(eye_height: f64, settings: &Settings) -> Self {
        let body = settings.body;
        let floor_normal_y = body.slope.to_radians().cos() - SLACK;
        let (usual, step) = (body.radius * eye_height, body.step * eye_height);
        let metre = metre(eye_height);
        let radius = body.chosen.width.map_or(usual, |width| width * metre / 2.0);
        let deepest_end = body.chosen.width.map_or(f64::INFINITY, |_| usual);
        let walker = Self {
            eye_height,
            radius,
            step,
            floor_normal_y,
            deepest_end,
            stature: 1.0,
            rolls: false,
        };
        match body.chosen.kind {
            BodyKind::Walker => walker,
            BodyKind::Wheelchair => Self {
                radius: body.chosen.width.unwrap_or(CHAIR_WIDTH) * metre / 2.0,
                step: CHAIR_BUMP * metre,
                floor_normal_y: (CHAIR_SLOPE * (1.0 + 10.0 * SLACK)).atan().cos(),
                deepest_end: CHAIR_EDGE * metre,
                stature: CHAIR_HEIGHT * metre / walker.height(),
                rolls: true,
                ..walker
            },
        }
    }

    /// The length of a metre.
    pub fn metre(&self) -> f64 {
        metre(self.eye_height)
    }

    /// The most that a floor may rise, fall or gape and still count as smooth.
    pub fn bump(&self) -> f64 {
        CHAIR_BUMP * self.metre() + SLACK * self.eye_height
    }

    /// The height of the eye above the feet, when it is not stooping or crouching.
    pub fn upright_eye(&self) -> f64 {
        self.eye_height * self.stature
    }

    /// The depth of the capsule's round ends.
    pub(super) fn end(&self) -> f64 {
        self.radius.min(self.deepest_end)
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

    /// The smallest zone that these feet are in.
    pub fn zone_at<'a>(&self, places: &'a Places, feet: Vec3) -> Option<&'a Zone> {
        let near = places.zones_near(Bounds::around([feet]).grown(self.eye_height));
        near.filter(|zone| self.stands_in(zone, feet))
            .min_by(|a, b| a.bounds.diagonal().total_cmp(&b.bounds.diagonal()))
    }

    /// The steepest slope that it stands on, as a rise for each unit along.
    pub fn gradient(&self) -> f64 {
        gradient(self.floor_normal_y)
    }

    pub fn height(&self) -> f64 {
        self.height_when(Posture::Upright)
    }

    pub(super) fn height_when(&self, posture: Posture) -> f64 {
        (posture.eye() + BROW) * self.upright_eye()
    }

    /// How far above the feet the capsule begins.
    pub(super) fn legs(&self) -> f64 {
        if self.rolls {
            self.step_reach()
        } else {
            (self.step - OVERHANG * self.end()).max(self.step / 2.0)
        }
    }

    pub fn step_reach(&self) -> f64 {
        self.step + SLACK * self.eye_height
    }

    pub fn foot_radius(&self) -> f64 {
        FOOT * self.radius
    }

    pub fn stride(&self) -> f64 {
        // On wheels, a stride up the steepest slope must rise by less than a step.
        if self.rolls {
            (STRIDE * self.radius).min(self.step / self.gradient() / 2.0)
        } else {
            STRIDE * self.end()
        }
    }
}
