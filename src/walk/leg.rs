//! Simulates the body along one straight stretch of a route, to tell whether it gets through.

use super::body::{Body, Intent};
use super::climbing::{self, Climb};
use super::input::STEP_SECONDS;
use crate::base::geometry::{Vec3, ZERO, level, unit_or_zero};
use crate::scene::{Scene, Zone};
use cgmath::InnerSpace;

/// A leg is over within this many radii of its end.
const ARRIVED: f64 = 0.1;
/// A step that gets less than this share of its way is stuck.
const LEAST_PROGRESS: f64 = 0.02;
/// A jump begins where a step would get less than this share of its way, or leave the floor.
const HINDERED: f64 = 0.5;
/// A jump begins this many radii before a `RESTART` zone, so that it is high enough by then.
const RESTART_LEAD: f64 = 1.5;
const LONGEST_FALL_SECONDS: f64 = 20.0;
const LONGEST_CLIMB_SECONDS: f64 = 300.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gait {
    Walk,
    Crouch,
    Jump,
    RunningJump,
    /// Into a lift, in it from one stop to another, or out of it.
    Lift,
    /// Onto a ladder, along it, or off it.
    Climb,
}

impl Gait {
    pub fn jumps(self) -> bool {
        matches!(self, Self::Jump | Self::RunningJump)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Leg {
    /// Where the feet end.
    pub to: Vec3,
    pub gait: Gait,
}

pub enum Outcome<'a> {
    Arrived(Body),
    Stopped(Body),
    Restarted(&'a Zone),
}

impl Leg {
    pub fn speed(&self, [walk, run]: [f64; 2]) -> f64 {
        if self.gait == Gait::RunningJump { run } else { walk }
    }

    /// Returns the level vector from the feet to the end of the leg.
    pub fn left(&self, body: &Body) -> Vec3 {
        level(self.to - body.feet)
    }

    /// `pace` is how far one step goes.
    pub fn is_over(&self, body: &Body, pace: f64) -> bool {
        self.left(body).magnitude() <= (ARRIVED * body.build.radius).max(0.6 * pace)
    }

    pub fn is_level_with(&self, body: &Body) -> bool {
        (self.to.y - body.feet.y).abs() <= body.build.step_reach().max(ARRIVED * body.build.radius)
    }

    /// Whether this is the last moment to jump.
    pub fn is_at_takeoff(&self, body: &Body, velocity: Vec3, scene: &Scene) -> bool {
        let mut next = *body;
        next.step(Intent { velocity, jump: false, crouch: false }, scene);
        let from = body.build.sole(body.feet);
        let to = from + unit_or_zero(velocity) * RESTART_LEAD * body.build.radius;
        !next.is_grounded()
            || scene.places().restart_between(from, to).is_some()
            || (next.feet - body.feet).dot(velocity)
                < HINDERED * velocity.magnitude2() * STEP_SECONDS
    }

    /// Goes level to beneath or above the end, and then climbs to it.
    fn try_climbing<'a>(&self, mut body: Body, pace: f64, scene: &Scene) -> Outcome<'a> {
        for _ in 0..(LONGEST_CLIMB_SECONDS / STEP_SECONDS) as u32 {
            let (left, before, is_over) = (self.left(&body), body, self.is_over(&body, 0.0));
            let climb = if is_over { Climb::toward(self.to.y, &body) } else { Climb::Hold };
            let speed = if is_over { 0.0 } else { pace.min(left.magnitude() / STEP_SECONDS) };
            let intent =
                Intent { velocity: unit_or_zero(left) * speed, jump: false, crouch: false };
            climbing::step(&mut body, intent, climb, scene);
            let progress = (body.feet - before.feet).magnitude();
            if progress < LEAST_PROGRESS * pace * STEP_SECONDS && body.is_grounded()
                || !body.is_grounded() && body.feet.y < self.to.y - body.build.step
            {
                break;
            }
        }
        match self.is_over(&body, 0.0) && self.is_level_with(&body) && body.is_grounded() {
            true => Outcome::Arrived(body),
            false => Outcome::Stopped(body),
        }
    }

    /// Heads straight for the end, sliding along whatever is in the way.
    pub fn try_from<'a>(&self, mut body: Body, paces: [f64; 2], scene: &'a Scene) -> Outcome<'a> {
        if self.gait == Gait::Climb {
            return self.try_climbing(body, paces[0], scene);
        }
        let (mut may_jump, mut airborne, mut is_at_brink) = (self.gait.jumps(), 0.0, false);
        while airborne < LONGEST_FALL_SECONDS {
            let (left, before) = (self.left(&body), body);
            if self.is_over(&body, 0.0) && body.is_grounded() {
                if self.is_level_with(&body) {
                    return Outcome::Arrived(body);
                }
                break;
            }
            // On the floor, speed changes nothing but the number of steps. It does decide where a fall begins.
            let hurries = body.is_grounded() && !may_jump && !is_at_brink;
            let speed =
                if hurries { body.build.stride() / STEP_SECONDS } else { self.speed(paces) };
            let velocity = unit_or_zero(left) * speed.min(left.magnitude() / STEP_SECONDS);
            let jump = may_jump && self.is_at_takeoff(&body, velocity, scene);
            may_jump &= !jump;
            body.step(Intent { velocity, jump, crouch: self.gait == Gait::Crouch }, scene);
            if hurries && !body.is_grounded() {
                (body, is_at_brink) = (before, true);
                continue;
            }
            let [from, to] = [before, body].map(|body| body.build.sole(body.feet));
            if let Some(zone) = scene.places().restart_between(from, to) {
                return Outcome::Restarted(zone);
            }
            let progress = left.magnitude() - self.left(&body).magnitude();
            let is_stuck =
                velocity != ZERO && progress < LEAST_PROGRESS * velocity.magnitude() * STEP_SECONDS;
            if before.is_grounded() && body.is_grounded() && is_stuck {
                break;
            }
            airborne += if body.is_grounded() { 0.0 } else { STEP_SECONDS };
        }
        Outcome::Stopped(body)
    }
}
