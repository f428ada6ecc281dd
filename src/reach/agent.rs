//! Tests one body against the scene: where it can stand on the lattice, and whether it can go from one waypoint to
//! the next.

use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::base::geometry::{UP, Vec3, level, unit};
use crate::scene::{Kind, Mask, Ray, Scene, Zone, is_cloud};
use crate::walk::body::Body;
use crate::walk::leg::{Gait, Leg, Outcome};
use crate::walk::pilot::Pilot;
use crate::walk::stand::{Stand, floor_near};
use crate::walk::{Build, Walk};
use cgmath::InnerSpace;

/// A waypoint may be this many cells from its point of the lattice.
pub const FARTHEST_NUDGE: f64 = 0.75;
/// A floor that changes by less than this many radii is level, however little room there is.
const LEVEL: f64 = 0.15;
/// Ways are tried at this share of the pace, since a real walk may leave a brink a step sooner.
const CAUTION: f64 = 0.95;

/// A place where the body can stand, at or near a point of the lattice.
#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    pub stand: Stand,
    /// The floor that it stands for, as a share of its cell.
    pub share: f32,
    pub support: Support,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    Floor,
    /// Only the rim of the foot is on anything.
    Brink,
    /// The ground that keeps anyone from falling for ever, or a floor that is carried on beyond a scan.
    Unseen,
}

impl Waypoint {
    pub fn feet(&self) -> Vec3 {
        self.stand.body.feet
    }
}

/// How the body gets from one waypoint to another.
pub enum Traversal<'a> {
    /// The way is known to be clear in both directions, without simulating the body.
    Plain,
    Walked(Gait),
    Restart(&'a Zone, Gait),
    None,
}

/// What the body can do.
#[derive(Clone, Copy)]
pub struct Ability {
    pub build: Build,
    /// The walking speed and the running speed.
    pub paces: [f64; 2],
    pub crouches: bool,
    pub jumps: bool,
}

impl Ability {
    pub fn of(walk: &Walk, jumps: bool) -> Self {
        let jumps = jumps && !walk.build().rolls;
        Self { build: walk.build(), paces: walk.paces(), crouches: jumps, jumps }
    }
}

/// The walker's body, once it has come to a floor.
pub fn landed(walk: &Walk) -> Result<Body> {
    if walk.scene.branches(Kind::Triangles).total() == 0 && !walk.scene.has_skin() {
        let error =
            Diagnostic::error("nothing-solid", "there are no surfaces here to stop the body");
        let error = error
            .advise("lines, and points over 20 cm apart, are walked through; `plan` draws them");
        return Err(error.at(Place::file(walk.scene.world.path())));
    }
    let mut walk = walk.clone();
    let mut pilot = Pilot::on_foot(&mut walk);
    pilot.land();
    Ok(pilot.walk.body())
}

/// A body with certain abilities, in a scene.
pub struct Agent<'a> {
    pub scene: &'a Scene,
    pub ability: Ability,
}

impl<'a> Agent<'a> {
    pub fn waypoint_of(&self, stand: Stand, share: f64) -> Waypoint {
        let (scene, y) = (self.scene, stand.body.feet.y);
        let is_ground = |ground: f64| (y - ground).abs() < 1e-6 * self.ability.build.eye_height;
        let floor = stand.floor(scene);
        let is_built = floor.is_some_and(|floor| !is_cloud(scene.mesh(floor.instance)));
        let support = match floor {
            _ if !is_built
                && (floor.is_some() || scene.ground.is_some())
                && scene.is_beyond_scan(stand.body.feet) =>
            {
                Support::Unseen
            }
            Some(_) => Support::Floor,
            None if is_ground(scene.lowest()) || scene.ground.is_some_and(is_ground) => {
                Support::Unseen
            }
            None => Support::Brink,
        };
        Waypoint { stand, share: share.clamp(0.0, 1.0) as f32, support }
    }

    /// The most that the floor can rise over this distance.
    pub fn climb(&self, distance: f64) -> f64 {
        self.ability.build.step_reach() + distance * self.ability.build.gradient()
    }

    /// The highest floor at a point of the plan, up to `above` its height and any way below.
    pub fn floor_at(&self, point: Vec3, above: f64) -> f64 {
        let (body, near) =
            (Body::grounded(point, self.ability.build, false), self.ability.build.eye_height / 2.0);
        let depth = point.y - self.scene.lowest() + near;
        (floor_near(&body, near, above, self.scene)
            .or_else(|| floor_near(&body, depth, above, self.scene)))
        .unwrap_or(self.scene.lowest())
    }

    /// Finds a waypoint at or near these feet, which are on a floor.
    pub fn waypoint_at(&self, feet: Vec3, cell: f64) -> Option<Waypoint> {
        let body = |crouched| Body::grounded(feet, self.ability.build, crouched);
        let near = |crouched| Stand::near(body(crouched), FARTHEST_NUDGE * cell, self.scene);
        let (stand, room) = near(false).or_else(|| self.ability.crouches.then(|| near(true))?)?;
        let is_roomy = room >= stand.body.build.radius * 0.6;
        Some(self.waypoint_of(stand, if is_roomy { 1.0 } else { 0.5 + room / cell }))
    }

    /// Finds the waypoints at a point of the lattice, for a body that comes at the point's height. The first is
    /// within a step or beneath, and the second is up a flight.
    pub fn waypoints(&self, point: Vec3, cell: f64) -> [Option<Waypoint>; 2] {
        let (step, at) =
            (self.ability.build.step_reach(), |y| self.waypoint_at(Vec3 { y, ..point }, cell));
        let floor = self.floor_at(point, step);
        // A floor at just the height of a step may be a slope that goes on up.
        let highest = point.y + step * (1.0 - 1e-6);
        let near = at(floor).filter(|_| floor < highest);
        let is_clear = near.is_some_and(|near| level(near.feet() - point).magnitude2() == 0.0);
        let higher = (!is_clear).then(|| self.floor_at(point, self.climb(1.5 * cell)));
        let is_other =
            |&higher: &f64| near.is_none() && higher >= highest || higher > floor + step / 4.0;
        [near, higher.filter(is_other).and_then(at)]
    }

    pub fn walk(&self, from: Body, to: Vec3, gait: Gait) -> Outcome<'a> {
        let paces = self.ability.paces.map(|pace| pace * CAUTION);
        Leg { to, gait }.try_from(from.built(self.ability.build), paces, self.scene)
    }

    pub fn arrives(&self, from: &Waypoint, to: Vec3, gait: Gait) -> bool {
        matches!(self.walk(from.stand.body, to, gait), Outcome::Arrived(_))
    }

    pub fn walked(&self, from: &Waypoint, to: Vec3, gait: Gait) -> Traversal<'a> {
        match self.walk(from.stand.body, to, gait) {
            Outcome::Arrived(_) => Traversal::Walked(gait),
            Outcome::Restarted(zone) => Traversal::Restart(zone, gait),
            Outcome::Stopped(_) => Traversal::None,
        }
    }

    /// Most ways are plainly clear from the room at their ends, or from one capsule sweep. The body tries the rest.
    pub fn traversal(&self, from: &Waypoint, to: &Waypoint) -> Traversal<'a> {
        // Under a thin wall there is no waypoint, so the body stands upright on both sides.
        let ducks = || {
            let crouched = Body::grounded(from.feet(), self.ability.build, true).capsule();
            self.ability.crouches && self.scene.sweep(&crouched, to.feet() - from.feet()).is_none()
        };
        match self.usual_traversal(from, to) {
            Traversal::None if ducks() => self.walked(from, to.feet(), Gait::Crouch),
            found => found,
        }
    }

    fn usual_traversal(&self, from: &Waypoint, to: &Waypoint) -> Traversal<'a> {
        let (build, way, ends) = (self.ability.build, to.feet() - from.feet(), [from, to]);
        let crouches = self.ability.crouches && ends.iter().any(|end| end.stand.body.is_crouched());
        let gait = if crouches { Gait::Crouch } else { Gait::Walk };
        let is_upright = ends.iter().all(|end| end.stand.body.is_upright());
        let needed = (build.radius.powi(2) + level(way).magnitude2() / 4.0).sqrt() - build.radius;
        let least_room = from.stand.room.min(to.stand.room);
        let is_level = way.y.abs() <= (LEVEL * build.radius).min(build.step);
        let rolls_on =
            |end: &Waypoint, way: Vec3| end.stand.body.built(build).can_roll(way, self.scene);
        let is_gentle = match build.rolls {
            // Between the ends a wheel may cut a corner, which the body would slide round.
            true if least_room >= needed && !rolls_on(from, way) => return Traversal::None,
            true => rolls_on(from, way) && rolls_on(to, -way),
            false => {
                is_level
                    || least_room >= build.radius / 2.0
                        && way.y.abs() <= build.step.max(level(way).magnitude() * build.gradient())
            }
        };
        let [start, end] = ends.map(|end| build.sole(end.feet()));
        if !is_upright || !is_gentle || self.scene.places().restart_between(start, end).is_some() {
            let is_open = !self.is_walled_off(from, to);
            return if is_open { self.walked(from, to.feet(), gait) } else { Traversal::None };
        }
        let body = from.stand.body.built(build);
        match (least_room < needed).then(|| self.scene.sweep(&body.capsule(), way)).flatten() {
            None if self.has_floor(from, to) => Traversal::Plain,
            Some(_) if self.is_walled_off(from, to) => Traversal::None,
            _ => self.walked(from, to.feet(), gait),
        }
    }

    /// Whether a wall stands right across the way, or a ledge too high for a step. Trying would take far longer.
    fn is_walled_off(&self, from: &Waypoint, to: &Waypoint) -> bool {
        let (build, way) = (self.ability.build, to.feet() - from.feet());
        let waist =
            Body::grounded(from.feet() + UP * way.y.max(0.0), build, false).capsule().bottom;
        let is_wall = unit(level(way)).is_some_and(|ahead| {
            self.scene.occluded(Ray::new(waist, ahead, level(way).magnitude()), Mask::Solid)
        });
        is_wall || way.y > build.step_reach() && !self.has_treads(from.feet(), way)
    }

    /// Whether the foot, stride by stride along this way, finds floors that lead up to its end.
    fn has_treads(&self, from: Vec3, way: Vec3) -> bool {
        let (build, reach) = (self.ability.build, self.ability.build.step_reach());
        let strides = (level(way).magnitude() / build.stride()).ceil().max(1.0);
        let climbed = (1..=strides as u32).fold(from.y, |y, stride| {
            let feet = Vec3 { y, ..from + way * f64::from(stride) / strides };
            floor_near(&Body::grounded(feet, build, false), 0.0, reach, self.scene).unwrap_or(y)
        });
        climbed > from.y && climbed >= from.y + way.y - reach
    }

    /// Whether the floor keeps near the straight line between them.
    fn has_floor(&self, from: &Waypoint, to: &Waypoint) -> bool {
        let (build, way) = (self.ability.build, to.feet() - from.feet());
        let is_firm = from.support != Support::Brink && to.support != Support::Brink;
        let spans = (level(way).magnitude() / (1.95 * build.foot_radius()))
            .ceil()
            .max(if is_firm && way.y.abs() <= build.step { 1.0 } else { 2.0 });
        let slack = build.step.min(build.radius) / 2.0;
        (1..spans as u32).all(|span| {
            let body = Body::grounded(from.feet() + way * f64::from(span) / spans, build, false);
            floor_near(&body, slack, build.step_reach(), self.scene)
                .is_some_and(|floor| floor - body.feet.y < slack)
        })
    }
}
