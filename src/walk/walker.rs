//! Turns held actions into motion in each mode, and works out the pose of the eye.

use super::Build;
use super::bob::{Bob, ease_to_zero};
use super::body::{Body, Intent};
use super::climbing::{self, Climb};
use super::doors::Visitor;
use super::input::{Mode, STEP_SECONDS};
use crate::base::camera::{EYE_CLEARANCE, Pose};
use crate::base::geometry::{UP, Vec3, ZERO, level, unit_or_zero};
use crate::scene::{Capsule, Scene};
use crate::settings::{Action, Held, Settings};
use cgmath::InnerSpace;

const WHEEL_FACTOR: f64 = 1.2;
const ZOOM_A_SECOND: f64 = 1.2;
/// The speed of a pan, as a share of the orbit's distance.
const PAN_A_SECOND: f64 = 0.6;
/// The eye may trail the body by this many eye heights, which covers a crouch or a dash upstairs.
const LONGEST_LAG: f64 = 0.65;
/// On a ladder, `forward` goes the way that you look if that is this many degrees up or down.
const STEEP_LOOK: f64 = 40.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Walker {
    pub mode: Mode,
    pub speed_factor: f64,
    pub body: Body,
    yaw: f64,
    pitch: f64,
    /// The distance from the eye to the point that it circles.
    orbit_distance: f64,
    bob: Bob,
    /// How far the eye trails above the body after a stair or a crouch.
    lag: f64,
    /// How far it trails after the body was moved out of a wall on a change of mode.
    drift: Vec3,
    /// The bob and the lag together, as far as the ceiling allows.
    eye_offset: f64,
    /// Whether the body has been put somewhere that it may not fit.
    unchecked: bool,
}

impl Walker {
    pub fn new(pose: Pose, mode: Mode, build: Build, scene: &Scene) -> Self {
        let Pose { eye, yaw, pitch } = pose;
        let body = Body::at(eye - UP * build.upright_eye(), build, scene);
        let distance = (mode == Mode::Orbit).then(|| orbit_distance(&pose, scene).max(1e-6));
        Self {
            mode,
            speed_factor: 1.0,
            body,
            yaw,
            pitch,
            orbit_distance: distance.unwrap_or(0.0),
            bob: Bob::default(),
            lag: 0.0,
            drift: ZERO,
            eye_offset: 0.0,
            unchecked: true,
        }
    }

    pub fn pose(&self) -> Pose {
        let eye = self.body.eye() + UP * self.eye_offset + self.drift;
        Pose { eye, yaw: self.yaw, pitch: self.pitch }
    }

    pub fn eye_height(&self) -> f64 {
        self.body.build.eye_height
    }

    pub fn is_grounded(&self, settings: &Settings) -> bool {
        self.mode == Mode::Walk && (self.body.is_grounded() || !settings.movement.collision)
    }

    /// The same walker at another pose, or in another mode.
    pub fn moved(&self, pose: Pose, mode: Mode, scene: &Scene) -> Self {
        Self { speed_factor: self.speed_factor, ..Self::new(pose, mode, self.body.build, scene) }
    }

    pub fn change_mode(&mut self, mode: Mode, settings: &Settings, scene: &Scene) {
        let pose = self.pose();
        *self = self.moved(pose, mode, scene);
        if mode == Mode::Walk && settings.movement.collision {
            self.body.free(scene);
            self.drift = pose.eye - self.body.eye();
        }
    }

    /// Takes new measures after the world or the settings have changed. The next step checks that the body fits.
    pub fn reconsider(&mut self, build: Build) {
        (self.body.build, self.unchecked) = (build, true);
    }

    pub fn turn(&mut self, yaw: f64, pitch: f64) {
        let before = self.pose();
        let mut after = before;
        after.turn(yaw, pitch);
        (self.yaw, self.pitch) = (after.yaw, after.pitch);
        if self.mode == Mode::Orbit {
            self.body.feet += (before.forward() - after.forward()) * self.orbit_distance;
        }
    }

    pub fn wheel(&mut self, notches: f64) {
        match self.mode {
            Mode::Orbit => self.zoom(WHEEL_FACTOR.powf(-notches)),
            _ => {
                self.speed_factor =
                    (self.speed_factor * WHEEL_FACTOR.powf(notches)).clamp(0.001, 1000.0)
            }
        }
    }

    fn zoom(&mut self, factor: f64) {
        let distance =
            (self.orbit_distance * factor).clamp(1e-6, 100.0 * crate::base::limits::COORDINATE);
        self.body.feet += self.pose().forward() * (self.orbit_distance - distance);
        self.orbit_distance = distance;
    }

    pub fn feet(&self) -> Vec3 {
        self.body.feet
    }

    pub fn step(&mut self, held: Held, settings: &Settings, scene: &Scene) -> Visitor {
        let movement = &settings.movement;
        let yaw =
            held.axis(Action::TurnLeft, Action::TurnRight) * movement.turn_speed * STEP_SECONDS;
        let pitch =
            held.axis(Action::LookUp, Action::LookDown) * movement.pitch_speed * STEP_SECONDS;
        // Moving at the middle of the turn follows the arc, rather than a chord that leads it.
        let facing = Pose { yaw: self.yaw + yaw / 2.0, ..self.pose() };
        self.turn(yaw, pitch);

        let haste = if held.has(Action::Run) { movement.run_multiplier } else { 1.0 };
        let speed = settings.walk_speed(self.eye_height()) * self.speed_factor * haste;
        let ahead = held.axis(Action::Forward, Action::Back);
        let aside = facing.right() * held.axis(Action::StrafeRight, Action::StrafeLeft);
        let upward = UP * held.axis(Action::Jump, Action::Crouch);
        let velocity = match self.mode {
            Mode::Walk => unit_or_zero(facing.heading() * ahead + aside) * speed,
            _ => unit_or_zero(facing.forward() * ahead + aside + upward) * speed,
        };
        match self.mode {
            Mode::Walk => {
                let (jump, crouch) = (held.has(Action::Jump), held.has(Action::Crouch));
                let looks = |way: f64| ahead > 0.0 && way * self.pitch > STEEP_LOOK;
                let climb = match (jump || looks(1.0), crouch || ahead < 0.0 || looks(-1.0)) {
                    (true, _) => Climb::Up,
                    (_, true) => Climb::Down,
                    _ => Climb::Hold,
                };
                self.walk(Intent { velocity, jump, crouch }, climb, settings, scene);
            }
            Mode::Fly => self.body.feet += velocity * STEP_SECONDS,
            Mode::Orbit => {
                self.body.feet +=
                    (aside + upward) * self.orbit_distance * PAN_A_SECOND * haste * STEP_SECONDS;
                self.zoom((-ahead * ZOOM_A_SECOND * haste * STEP_SECONDS).exp());
            }
        }
        let is_solid = self.mode == Mode::Walk && movement.collision;
        Visitor { body: self.body, velocity, mode: self.mode, is_solid }
    }

    fn walk(&mut self, intent: Intent, climb: Climb, settings: &Settings, scene: &Scene) {
        let (h, solid) = (self.eye_height(), settings.movement.collision);
        if solid && std::mem::take(&mut self.unchecked) {
            self.body.free(scene);
        }
        let before = self.body.feet;
        match solid {
            true => self.lag -= climbing::step(&mut self.body, intent, climb, scene),
            false => self.body.feet += intent.velocity * STEP_SECONDS,
        }
        self.lag = ease_to_zero(self.lag, STEP_SECONDS, h).clamp(-LONGEST_LAG * h, LONGEST_LAG * h);
        self.drift =
            unit_or_zero(self.drift) * ease_to_zero(self.drift.magnitude(), STEP_SECONDS, h);

        let room = |wanted: f64| {
            let eye = Capsule {
                bottom: self.body.eye(),
                length: 0.0,
                radius: EYE_CLEARANCE * h,
                squash: 1.0,
            };
            let contact =
                (solid && wanted != 0.0).then(|| scene.sweep(&eye, UP * wanted)).flatten();
            wanted * contact.map_or(1.0, |contact| contact.fraction)
        };
        // Pushing at a wall is not jogging.
        let pace = level(self.body.feet - before).magnitude();
        if self.is_grounded(settings) && pace > 0.05 * intent.velocity.magnitude() * STEP_SECONDS {
            self.bob.jog(settings.bob.speed * STEP_SECONDS, room(settings.bob_height(h)));
        } else {
            self.bob.halt();
        }
        self.bob.fade(STEP_SECONDS, h);
        self.eye_offset = room(self.bob.offset() + self.lag);
    }
}

/// Circles the middle of the world if that is what the view is on, and else the surface ahead.
fn orbit_distance(pose: &Pose, scene: &Scene) -> f64 {
    let bounds = scene.bulk;
    let to_centre = bounds.centre() - pose.eye;
    let ahead = to_centre.dot(pose.forward());
    if bounds.distance_to(pose.eye) > 0.0 && ahead > 0.98 * to_centre.magnitude() {
        return ahead;
    }
    scene.pick(pose).map_or(ahead.max(bounds.diagonal() / 4.0), |hit| hit.distance)
}
