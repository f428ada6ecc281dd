//! Follows a route by turning and holding keys, as a person would, so that a script can repeat it.

use super::Walk;
use super::body::Body;
use super::climbing::Climb;
use super::input::{Entry, Event, Mode, STEP_SECONDS, STEPS_A_SECOND};
use super::leg::{Gait, Leg, Outcome};
use crate::base::camera::{Pose, wrapped};
use crate::base::geometry::{UP, ZERO, unit_or_zero};
use crate::building::Car;
use crate::settings::{Action, Held};
use cgmath::InnerSpace;
use std::collections::VecDeque;

/// The slowest and fastest turn, in degrees a second. A turn slows as it ends.
const TURN_SPEEDS: [f64; 2] = [45.0, 240.0];
const TURNING_SECONDS: f64 = 0.12;
/// The pilot walks on while it turns, if it faces within this many degrees of its way and there is room.
const WIDEST_CURVE: f64 = 55.0;
/// The pilot may begin to turn `LEAD` eye heights before a corner, and looks `LOOK_AHEAD` ahead for room.
const LEAD: f64 = 0.4;
const LOOK_AHEAD: f64 = 0.2;
/// The pilot gives up after this long without progress, which is long enough for a door to open.
const PATIENCE_SECONDS: f64 = 1.0;

/// A walk, with what has been done to it.
pub struct Pilot<'a> {
    pub walk: &'a mut Walk,
    pub entries: Vec<Entry>,
}

impl<'a> Pilot<'a> {
    /// Takes over a walk, and puts it on foot if it is flying or orbiting.
    pub fn on_foot(walk: &'a mut Walk) -> Self {
        let mut pilot = Self { walk, entries: Vec::new() };
        if pilot.walk.mode() != Mode::Walk {
            pilot.apply(Event::Mode(Mode::Walk));
        }
        pilot
    }

    fn apply(&mut self, event: Event) {
        self.walk.apply(event);
        self.entries.push(Entry::Event(event));
    }

    fn step(&mut self, held: Held) {
        self.walk.advance_to((self.walk.steps + 1) as f64, held);
        match self.entries.last_mut() {
            Some(Entry::Hold { steps, held: last }) if *last == held => *steps += 1,
            _ => self.entries.push(Entry::Hold { steps: 1, held }),
        }
    }

    /// Waits for the feet to be on a floor.
    pub fn land(&mut self) {
        const LONGEST_FALL: u32 = 60 * STEPS_A_SECOND as u32;
        for _ in 0..LONGEST_FALL {
            self.step(Held::default());
            if self.walk.is_grounded() {
                break;
            }
        }
    }

    /// Walks the legs, and returns false if it got stuck, fell or was sent back. Without `curves`, it stops to turn.
    pub fn follow(&mut self, legs: &[Leg], curves: bool) -> bool {
        let restarts = self.walk.restarts;
        (0..legs.len()).all(|at| {
            let is_walked = |next: &&Leg| [legs[at].gait, next.gait] == [Gait::Walk; 2];
            let next = legs.get(at + 1).filter(|next| curves && is_walked(next));
            self.go(&legs[at], next, curves) && self.walk.restarts == restarts
        })
    }

    fn can_walk(&self, leg: &Leg, body: Body) -> bool {
        let outcome = leg.try_from(body, self.walk.paces(), &self.walk.scene);
        matches!(outcome, Outcome::Arrived(end) if (end.feet.y - leg.to.y).abs() < body.build.step)
    }

    fn go(&mut self, leg: &Leg, next: Option<&Leg>, curves: bool) -> bool {
        let is_over = match leg.gait {
            Gait::Lift => self.ride(leg),
            _ => self.steer(leg, next, curves),
        };
        // A drop may pass a ladder, which the hands take hold of.
        if is_over && (leg.gait == Gait::Climb || self.walk.body().is_hanging()) {
            self.climb_to(leg.to.y);
        }
        is_over && leg.is_level_with(&self.walk.body())
    }

    fn climb_to(&mut self, height: f64) {
        loop {
            let before = self.walk.body();
            let key = match Climb::toward(height, &before) {
                Climb::Up if before.is_hanging() || height - before.feet.y > before.build.step => {
                    Action::Jump
                }
                Climb::Down => Action::Crouch,
                _ => return,
            };
            self.step([key].into_iter().collect());
            let after = self.walk.body();
            if !after.is_hanging()
                || (after.feet.y - height).abs() >= (before.feet.y - height).abs()
            {
                return;
            }
        }
    }

    /// Waits for a lift and steps in, rides it, or steps out. An IFC file's lift takes no time.
    fn ride(&mut self, leg: &Leg) -> bool {
        let building = self.walk.building.clone();
        let stop_in =
            |car: &'_ Car| car.rises.iter().copied().find(|&rise| car.deck_at(rise) == leg.to);
        let found = building.cars().iter().find_map(|car| Some((car, stop_in(car)?)));
        if let Some((car, rise)) = found {
            while self.walk.car().is_some() && car.ride(&self.walk.scene).goal != rise {
                let goal = car.ride(&self.walk.scene).goal;
                self.apply(Event::Press(if goal < rise {
                    Action::StoreyUp
                } else {
                    Action::StoreyDown
                }));
                if car.ride(&self.walk.scene).goal == goal {
                    break;
                }
            }
            while car.ride(&self.walk.scene).rise != rise {
                let before = car.ride(&self.walk.scene);
                self.step(Held::default());
                if car.ride(&self.walk.scene) == before {
                    return false;
                }
            }
        } else if self.walk.car().is_none() {
            let eye = leg.to + UP * self.walk.build().upright_eye();
            self.apply(Event::Pose(Pose { eye, ..self.walk.pose() }));
            self.land();
            return true;
        }
        self.steer(leg, None, false)
    }

    /// Returns whether the feet came to the end of the leg, as seen on a plan.
    fn steer(&mut self, leg: &Leg, next: Option<&Leg>, curves: bool) -> bool {
        let (speed, h, restarts) =
            (leg.speed(self.walk.paces()), self.walk.eye_height(), self.walk.restarts);
        let (mut nearest, mut waited, mut may_jump) = (f64::INFINITY, 0.0, leg.gait.jumps());
        while waited < PATIENCE_SECONDS && self.walk.restarts == restarts {
            let (body, pose) = (self.walk.body(), self.walk.pose());
            let (left, is_over) = (leg.left(&body), leg.is_over(&body, speed * STEP_SECONDS));
            let may_cut = |next| {
                left.magnitude() < LEAD * h && leg.is_level_with(&body) && self.can_walk(next, body)
            };
            if body.is_grounded() && (is_over || next.is_some_and(may_cut)) {
                return true;
            }
            let error = wrapped(Pose::facing(ZERO, left).yaw - pose.yaw);
            let most = (error.abs() / TURNING_SECONDS).clamp(TURN_SPEEDS[0], TURN_SPEEDS[1])
                * STEP_SECONDS;
            if !is_over && error.abs() > 1e-6 {
                self.apply(Event::Look { yaw: error.clamp(-most, most), pitch: 0.0 });
            }
            let ahead = Leg { to: body.feet + pose.heading() * LOOK_AHEAD * h, gait: Gait::Walk };
            let may_curve = || {
                let turning_radius = speed / TURN_SPEEDS[1].to_radians();
                curves
                    && !may_jump
                    && error.abs() < WIDEST_CURVE
                    && left.magnitude() > 2.0 * turning_radius * error.abs().to_radians().sin()
                    && self.can_walk(&ahead, body)
            };
            let faces_way = error.abs() <= most || !body.is_grounded() && error.abs() < 90.0;
            let moves = !is_over && (faces_way || may_curve());
            let jump = moves
                && may_jump
                && leg.is_at_takeoff(&body, unit_or_zero(left) * speed, &self.walk.scene);
            may_jump &= !jump;
            let keys = [
                (Action::Forward, moves),
                (Action::Jump, jump),
                (Action::Run, leg.gait == Gait::RunningJump),
                (Action::Crouch, leg.gait == Gait::Crouch),
            ];
            self.step(keys.into_iter().filter(|key| key.1).map(|key| key.0).collect());
            let gains = left.magnitude() < nearest - 0.01 * body.build.radius;
            let is_waiting = body.is_grounded() && error.abs() < WIDEST_CURVE;
            let longer = waited + STEP_SECONDS * if is_waiting { 1.0 } else { 0.05 };
            (nearest, waited) = if gains { (left.magnitude(), 0.0) } else { (nearest, longer) };
        }
        false
    }
}

impl Walk {
    /// Advances the clock as `advance_to` does, but repeats what a pilot did. It removes the entries that it uses.
    pub fn advance_along(&mut self, clock: f64, entries: &mut VecDeque<Entry>) {
        while (self.steps as f64) < clock {
            match entries.pop_front() {
                Some(Entry::Event(event)) => self.apply(event),
                Some(Entry::Hold { steps, held }) => {
                    self.advance_to((self.steps + 1) as f64, held);
                    if steps > 1 {
                        entries.push_front(Entry::Hold { steps: steps - 1, held });
                    }
                }
                None => break,
            }
        }
        self.advance_to(clock, Held::default());
    }
}
