//! Finds a route to a zone or a spot, and walks it with the real body.

use super::access::with_frames;
use super::agent::{Ability, Agent, landed};
use super::graph::{Link, START};
use super::lattice::Lattice;
use super::routes::Routes;
use super::{reasons, shafts};
use crate::base::diagnostic::{Diagnostic, Result, quoted};
use crate::base::geometry::{Vec3, level};
use crate::lint::wording;
use crate::scene::Zone;
use crate::walk::body::Body;
use crate::walk::leg::{Gait, Leg, Outcome};
use crate::walk::pilot::Pilot;
use crate::walk::script::Goal;
use crate::walk::{Build, Entry, Walk};
use cgmath::InnerSpace;

/// A door may stand in a way that was planned without it, so the walk may have to be planned again.
const ATTEMPTS: usize = 8;
/// What a metre costs beside a wall, in a crouch and in a jump, where one in the open costs 1.
const TOLLS: [f64; 3] = [1.8, 2.0, 3.0];
/// A route is straightened only where a body this much wider could follow, and over this many links at most.
const WIDER: f64 = 1.3;
const LONGEST_SHORTCUT: usize = 48;
/// The feet may end this many radii from a spot, which may be right by a wall.
const NEAR_ENOUGH: f64 = 2.5;

/// Leaves the walk at the goal, and returns what was done to get there.
pub fn go_to(walk: &mut Walk, goal: &Goal, jumps: bool) -> Result<Vec<Entry>> {
    let building = walk.building.clone();
    let target = match goal {
        Goal::Zone(name) => Target::Zone(building.places().zone_named(name)?),
        Goal::Spot(spot) => Target::Spot(*spot),
    };
    let (mut pilot, mut has_fallen) = (Pilot::on_foot(walk), false);
    for attempt in 0..ATTEMPTS {
        pilot.land();
        let (restarts, before) =
            (pilot.walk.restarts(), (pilot.walk.clone(), pilot.entries.clone()));
        let around_doors =
            (attempt > 0).then(|| plan(pilot.walk, &target, jumps, attempt, true).ok()).flatten();
        let legs =
            around_doors.map_or_else(|| plan(pilot.walk, &target, jumps, attempt, false), Ok)?;
        let arrived = pilot.follow(&legs, attempt < 2);
        let is_there = match target {
            Target::Zone(zone) if zone.restarts => pilot.walk.restarts() > restarts,
            Target::Zone(zone) => {
                arrived && pilot.walk.build().stands_in(zone, pilot.walk.body().feet)
            }
            Target::Spot(_) => arrived,
        };
        if is_there {
            return Ok(pilot.entries);
        } else if pilot.walk.restarts() > restarts {
            // A walk that falls on its way proves nothing, so that attempt is taken back.
            ((*pilot.walk, pilot.entries), has_fallen) = (before, true);
        }
    }
    let stuck = wording::point(pilot.walk.body().feet);
    let fate = if has_fallen { "fell into a `RESTART` zone after leaving" } else { "got stuck at" };
    let problem = format!("the body {fate} {stuck}, on its way to {}", target.in_words());
    Err(Diagnostic::error("no-route", problem))
}

enum Target<'a> {
    Zone(&'a Zone),
    Spot(Vec3),
}

impl Target<'_> {
    fn in_words(&self) -> String {
        match self {
            Self::Zone(zone) => format!("the zone {}", quoted(&zone.name)),
            Self::Spot(spot) => wording::point(*spot),
        }
    }

    fn is_near(&self, feet: Vec3, build: Build) -> bool {
        match *self {
            Self::Zone(zone) => build.stands_in(zone, feet),
            Self::Spot(spot) => {
                level(feet - spot).magnitude() < NEAR_ENOUGH * build.radius
                    && (feet.y - spot.y).abs() < build.step.max(build.eye_height / 4.0)
            }
        }
    }
}

/// Plans a route. Later attempts are not straightened, so they keep to the links that were tried.
fn plan(
    walk: &Walk,
    target: &Target,
    jumps: bool,
    attempt: usize,
    keeps_ajar: bool,
) -> Result<Vec<Leg>> {
    let (scene, ability) = (walk.scene.with_doors_open(keeps_ajar), Ability::of(walk, jumps));
    let build = ability.build;
    let start = if walk.is_grounded() && attempt > 0 { walk.body() } else { landed(walk)? };
    let mut lattice = Lattice::new(Agent { scene: &scene, ability }, start);
    lattice.shafts = shafts::all(&lattice.agent, &walk.building);
    while !lattice.front.iter().any(|&node| target.is_near(lattice.graph.feet(node), build))
        && lattice.wave()
    {}
    // Far enough to find the middle of a room, and a better way to it than the first.
    let zone = if let Target::Zone(zone) = *target { Some(zone) } else { None };
    let depth = zone.map_or(0.0, |zone| level(zone.bounds.size()).magnitude() / 2.0);
    (0..((depth + build.eye_height) / lattice.cell_width()) as u32).all(|_| lattice.wave());

    let Some((end, last)) = end_of(&mut lattice, target) else {
        let reason = zone.and_then(|zone| {
            reasons::find(&lattice, &with_frames(&walk.scene), &[zone], 1).remove(0).words
        });
        let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        let problem = format!("there is no way to {}{reason}", target.in_words());
        let error = Diagnostic::error("no-route", problem);
        let advice = "a spot is on a floor, where the feet go";
        return Err(if zone.is_some() { error } else { error.advise(advice) });
    };
    let toll = |link: &Link| match link.gait {
        Gait::Walk if lattice.graph.node(link.to).waypoint.stand.room < build.radius / 2.0 => {
            TOLLS[0]
        }
        Gait::Walk => 1.0,
        Gait::Crouch => TOLLS[1],
        _ => TOLLS[2],
    };
    let legs = Routes::cheapest(&lattice.graph, &[START], toll).legs(&lattice.graph, end);
    let legs = if attempt < 3 { straightened(&lattice, &legs) } else { legs };
    Ok(legs.into_iter().chain(last).collect())
}

/// The last node of the route, and any leg after that.
fn end_of(lattice: &mut Lattice, target: &Target) -> Option<(u32, Option<Leg>)> {
    let build = lattice.agent.ability.build;
    match *target {
        Target::Spot(spot) => lattice.reach_spot(spot).or_else(|| {
            let is_near = |&node: &u32| target.is_near(lattice.graph.feet(node), build);
            let near = lattice.graph.around(spot, 3).filter(is_near);
            near.min_by_key(|&node| (lattice.graph.feet(node) - spot).magnitude().to_bits())
        }),
        Target::Zone(zone) if zone.restarts => {
            let zones = &lattice.agent.scene.places().zones;
            let fall =
                lattice.graph.falls.iter().find(|fall| zones[fall.zone].name == zone.name)?;
            return Some((fall.from, Some(fall.leg)));
        }
        Target::Zone(zone) => {
            let (graph, middle) = (&lattice.graph, zone.bounds.at(Vec3::new(0.5, 0.0, 0.5)));
            let off = |&node: &u32| {
                let (offset, room) =
                    (graph.feet(node) - middle, graph.node(node).waypoint.stand.room);
                (level(offset).magnitude() + 4.0 * offset.y.abs() + 4.0 * (build.radius - room))
                    .to_bits()
            };
            graph.in_zone(zone, build).min_by_key(off).or_else(|| lattice.enter_small_zone(zone))
        }
    }
    .map(|node| (node, None))
}

/// String pulling: skips the waypoints that the body can walk straight past.
fn straightened(lattice: &Lattice, legs: &[Leg]) -> Vec<Leg> {
    let (ability, scene) = (lattice.agent.ability, lattice.agent.scene);
    let wide = Build { radius: WIDER * ability.build.radius, ..ability.build };
    let is_clear = |from: Vec3, skipped: &[Leg]| {
        let leg = skipped[skipped.len() - 1];
        let is_gentle = skipped
            .iter()
            .scan(from, |last, leg| Some(std::mem::replace(last, leg.to).y - leg.to.y))
            .all(|drop| drop <= ability.build.step);
        let body = |build| Body::grounded(from, build, false);
        let is_flight = (leg.to.y - from.y).abs() > ability.build.step;
        skipped.iter().all(|leg| leg.gait == Gait::Walk)
            && is_gentle
            && (is_flight || scene.sweep(&body(wide).capsule(), leg.to - from).is_none())
            && matches!(
                leg.try_from(body(ability.build), ability.paces, scene),
                Outcome::Arrived(_)
            )
    };
    let (mut kept, mut from, mut rest) = (Vec::new(), lattice.graph.feet(START), legs);
    while !rest.is_empty() {
        let counts = 2..=rest.len().min(LONGEST_SHORTCUT);
        let count = counts.rev().find(|&count| is_clear(from, &rest[..count])).unwrap_or(1);
        kept.push(rest[count - 1]);
        (from, rest) = (rest[count - 1].to, &rest[count..]);
    }
    kept
}
