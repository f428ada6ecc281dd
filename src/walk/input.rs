//! Defines what drives a walk: its fixed time step, its modes, and the held keys and events that change it.

use crate::base::Named;
use crate::base::camera::Pose;
use crate::scene::Scene;
use crate::settings::{Action, Held};

pub const STEPS_A_SECOND: f64 = 120.0;
pub const STEP_SECONDS: f64 = 1.0 / STEPS_A_SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Walk,
    Fly,
    Orbit,
}

impl Named for Mode {
    const NAMES: &[(Self, &str)] =
        &[(Self::Walk, "walk"), (Self::Fly, "fly"), (Self::Orbit, "orbit")];
}

impl Mode {
    /// Chooses to fly at a view that is high in the air, so that nobody falls out of it.
    pub fn suited_to(view: &Pose, eye_height: f64, scene: &Scene) -> Self {
        const LONGEST_DROP: f64 = 1.3;
        let floor = scene.solid_below(view.eye).map_or(scene.lowest(), |hit| hit.point.y);
        if view.eye.y - floor < LONGEST_DROP * eye_height { Self::Walk } else { Self::Fly }
    }
}

/// What happens between two steps, and takes no time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Look { yaw: f64, pitch: f64 },
    Pose(Pose),
    Mode(Mode),
    Wheel(f64),
    Press(Action),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    Hold { steps: u64, held: Held },
    Event(Event),
}
