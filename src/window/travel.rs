//! Getting about without steering: a jump to a place, or a walk along a route to a clicked floor.

use super::input::Input;
use super::job::Job;
use super::update::Mailbox;
use crate::base::camera::{ClipPlane, Pose};
use crate::base::diagnostic::Result;
use crate::base::geometry::{UP, Vec3};
use crate::plan::Point;
use crate::reach;
use crate::scene::{FLOOR_NORMAL_Y, Mask, Ray};
use crate::settings::{Mouse, Style};
use crate::walk::script::Goal;
use crate::walk::{Entry, Event, Mode, STEPS_A_SECOND, Walk, stand};
use cgmath::InnerSpace;
use std::collections::VecDeque;

/// In eye heights: how far from a click you may be put.
pub const NEAR_A_CLICK: f64 = 0.6;
/// In counts of the mouse. A hand moves this much in a double click, and any more ends the journey.
const FIDGET: f64 = 60.0;

/// A walk to somewhere that was clicked. The default is no journey.
#[derive(Default)]
pub struct Journey {
    route: Job<Result<Vec<Entry>>>,
    entries: VecDeque<Entry>,
    /// How far the mouse has moved meanwhile, in counts.
    fidget: f64,
}

impl Journey {
    pub fn to(spot: Vec3, walk: &Walk, window: &Mailbox) -> Self {
        let (mut journey, mut walk) = (Self::default(), walk.clone());
        journey.route.start(window, move || reach::go_to(&mut walk, &Goal::Spot(spot), false));
        journey
    }

    /// Sets off if the route has been found. The error says that there is none.
    pub fn collect(&mut self) -> Result<()> {
        self.entries.extend(self.route.answer().transpose()?.into_iter().flatten());
        Ok(())
    }

    pub fn is_walking(&self) -> bool {
        !self.entries.is_empty()
    }

    /// Moves the walk on, along the route until the keys or the mouse take over.
    pub fn advance(&mut self, walk: &mut Walk, seconds: f64, input: &mut Input, mouse: Mouse) {
        let motion = input.take_motion();
        self.fidget += motion.map_or(0.0, |(right, down)| right.hypot(down));
        if self.fidget > FIDGET || !input.held().is_empty() {
            *self = Self::default();
        }
        let clock = walk.clock() + seconds * STEPS_A_SECOND;
        if self.is_walking() {
            return walk.advance_along(clock, &mut self.entries);
        } else if self.route.is_pending() {
            // Time stands still while the route is found, since that begins where the walk is.
            return;
        }
        if let Some((right, down)) = motion {
            let up = if mouse.invert_y { down } else { -down };
            let [yaw, pitch] = [-right, up].map(|counts| counts * mouse.sensitivity + 0.0);
            walk.apply(Event::Look { yaw, pitch });
        }
        if walk.advance_to(clock, input.held()) {
            input.stepped();
        }
    }
}

pub fn go(walk: &mut Walk, mode: Mode, pose: Pose) {
    // A change of mode may move the eye, and an orbit takes its centre from the pose.
    for event in [Event::Mode(Mode::Fly), Event::Pose(pose), Event::Mode(mode)] {
        walk.apply(event);
    }
}

/// Returns whether there was room, within so many eye heights of this point of a floor.
pub fn stand_near(walk: &mut Walk, point: Vec3, reach: f64) -> bool {
    let found = stand::nearest(&walk.scene, point, reach * walk.eye_height(), walk.build());
    let pose = found.map(|stand| Pose { eye: stand.body.eye(), pitch: 0.0, ..walk.pose() });
    pose.map(|pose| go(walk, Mode::Walk, pose)).is_some()
}

/// Takes someone who is in a lift or at its door to its next landing, facing away from it. Returns the lift's name.
pub fn ride_lift(walk: &mut Walk, is_up: bool) -> Option<String> {
    let (building, build, feet) = (walk.building.clone(), walk.build(), walk.body().feet);
    let mut lifts = building.lifts().iter().filter(|_| walk.mode() == Mode::Walk);
    let (lift, landing) = lifts.find_map(|lift| {
        Some((lift, lift.next_landing(feet, 2.0 * build.radius, is_up, build.eye_height)?))
    })?;
    let stand = stand::nearest(
        &walk.scene,
        landing.waiting_spot(build.radius),
        NEAR_A_CLICK * build.eye_height,
        build,
    )?;
    go(walk, Mode::Walk, Pose::facing(stand.body.eye(), landing.outward));
    Some(lift.name.clone())
}

/// Picks the floor under a point of the picture, ignoring all that is cut away. The point
/// runs from -1 to 1 up the picture, and by the same measure across it.
pub fn floor_under(walk: &Walk, point: Point, style: &Style, planes: &[ClipPlane]) -> Option<Vec3> {
    let ray = Ray::endless(walk.pose().eye, walk.view(style).way_through(point.into()));
    let is_wanted = |hit: &_| {
        walk.scene.stops(Mask::Solid, hit) && planes.iter().all(|it| it.depth_of(hit.point) >= 0.0)
    };
    let hit =
        walk.scene.or_skin(ray, walk.scene.nearest_where(ray, is_wanted).0).filter(is_wanted)?;
    (hit.normal.dot(UP) >= FLOOR_NORMAL_Y).then_some(hit.point)
}
