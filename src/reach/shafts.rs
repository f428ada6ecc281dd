//! Finds the floors that each lift and ladder joins, for one body.

use super::agent::{Ability, Agent};
use crate::base::geometry::{Bounds, UP, Vec3, ZERO, level};
use crate::building::{Building, Car, Landing, Lift};
use crate::scene::{Selection, Zone};
use crate::walk::Walk;
use crate::walk::body::Body;
use crate::walk::climbing::can_hold;
use crate::walk::leg::{Gait, Outcome};
use crate::walk::stand::floor_near;
use cgmath::InnerSpace;
use rayon::prelude::*;
use std::f64::consts::TAU;
use std::sync::Arc;

/// Landings are looked for in this many directions, and this many radii outside the shaft.
const DIRECTIONS: u32 = 16;
const OUTSIDE: [f64; 2] = [1.3, 2.5];
/// The body tries to hold a ladder from up to this many radii beside it.
const ARMS: [f64; 3] = [0.0, 0.4, 0.85];
/// In eye heights. An IFC file's landing is within this of its door's sill.
const SILL: f64 = 0.25;

/// A lift or a ladder, or the part of one that is not blocked. The body gets from any of its stops to any other.
#[derive(Clone)]
pub struct Shaft {
    pub name: Arc<str>,
    pub gait: Gait,
    /// Its index among the building's cars.
    pub car: Option<usize>,
    /// There are at least two, from the lowest.
    pub stops: Vec<Stop>,
}

#[derive(Clone)]
pub struct Stop {
    /// Where the feet are, in the car or on the ladder. An IFC file's lift has no such place.
    pub inside: Option<Vec3>,
    /// Where the feet are before they get on. There is at least one.
    pub landings: Vec<Vec3>,
    /// The widest body that gets on here.
    pub width: f64,
    pub rise: f64,
}

/// The shafts that this walker can use.
pub fn shafts_of(walk: &Walk) -> Vec<Shaft> {
    let scene = &walk.scene.with_doors_open(false);
    all(&Agent { scene, ability: Ability::of(walk, false) }, &walk.building)
}

pub fn all(agent: &Agent, building: &Building) -> Vec<Shaft> {
    let zones = &building.scene().places().zones;
    let ladders = zones.par_iter().filter(|zone| zone.is_ladder);
    let cars = building.cars().par_iter().enumerate();
    let mut shafts: Vec<_> = building.lifts().iter().map(|lift| of_lift(agent, lift)).collect();
    shafts.par_extend(cars.flat_map_iter(|(index, car)| of_car(agent, car, index)));
    shafts.par_extend(ladders.flat_map_iter(|ladder| of_ladder(agent, ladder)));
    shafts.retain(|shaft| shaft.stops.len() > 1);
    shafts
}

fn of_lift(agent: &Agent, lift: &Lift) -> Shaft {
    let build = agent.ability.build;
    let stop = |landing: &Landing| {
        let (spot, sill) = (landing.waiting_spot(build.radius), SILL * build.eye_height);
        let y = Some(agent.floor_at(spot, sill)).filter(|y| (y - spot.y).abs() <= sill)?;
        let (landings, width) = (vec![Vec3 { y, ..spot }], lift.width_at(landing));
        Some(Stop { inside: None, landings, width, rise: 0.0 })
    };
    let stops = lift.landings_for(2.0 * build.radius).filter_map(stop).collect();
    Shaft { name: lift.name.as_str().into(), gait: Gait::Lift, car: None, stops }
}

fn of_car(agent: &Agent, car: &Car, index: usize) -> Vec<Shaft> {
    let (build, half) = (agent.ability.build, car.half());
    let body = |feet| Body::grounded(feet, build, false);
    let stop = |&rise: &f64| {
        let (scene, inside) = (&car.parked(rise, agent.scene), car.deck_at(rise));
        let (agent, reach) = (Agent { scene, ..*agent }, build.step_reach());
        let landing = |spot: Vec3| {
            let spot = Vec3 { y: floor_near(&body(spot), reach, reach, scene)?, ..spot };
            is_two_way(&agent, body(spot), inside, Gait::Walk).then_some(spot)
        };
        let spots = around(car.bounds, inside, OUTSIDE[0] * build.radius);
        let landings: Vec<_> = spots.filter_map(landing).collect();
        let width = 2.0 * half.x.min(half.z);
        let is_usable = !landings.is_empty() && body(inside).fits(scene);
        is_usable.then_some(Stop { inside: Some(inside), landings, width, rise })
    };
    let mut empty = agent.scene.clone();
    empty.state.hidden.extend(car.nodes.clone().map(Selection::whole));
    let is_clear = |from: Vec3, to: Vec3| empty.sweep(&body(from).capsule(), to - from).is_none();
    let shaft = |stops| Shaft { name: car.name.clone(), gait: Gait::Lift, car: Some(index), stops };
    runs(car.rises.iter().filter_map(stop).collect(), is_clear).into_iter().map(shaft).collect()
}

fn of_ladder(agent: &Agent, ladder: &Zone) -> Vec<Shaft> {
    let (build, scene, Bounds { min, max }) = (agent.ability.build, agent.scene, ladder.bounds);
    let Some(hold) = best_hold(agent, ladder) else { return Vec::new() };
    let (reach, lowest) = (build.step_reach(), min.y - build.eye_height);
    let floors_at = |spot: Vec3| {
        let floor = move |y: f64| {
            let body = Body::grounded(Vec3 { y, ..spot }, build, false);
            floor_near(&body, y - lowest, 0.0, scene).filter(|_| y > lowest)
        };
        let heights =
            std::iter::successors(floor(max.y + reach), move |y| floor(y - build.height() / 2.0));
        heights.map(move |y| Vec3 { y, ..spot })
    };
    let spots = OUTSIDE.into_iter().flat_map(|out| around(ladder.bounds, hold, out * build.radius));
    let inside_at = |spot: Vec3| Vec3 { y: spot.y.min(max.y), ..hold };
    let is_landing = |&spot: &Vec3| {
        can_hold(&Body::grounded(inside_at(spot), build, false), ladder)
            && is_two_way(agent, Body::grounded(spot, build, false), inside_at(spot), Gait::Climb)
    };
    let mut landings: Vec<Vec3> = spots.flat_map(floors_at).filter(is_landing).collect();
    landings.sort_by(|a, b| a.y.total_cmp(&b.y));
    let stop = |alike: &[Vec3]| Stop {
        inside: Some(inside_at(alike[0])),
        landings: alike.iter().copied().filter(|it| it.y - alike[0].y < reach / 2.0).collect(),
        width: f64::INFINITY,
        rise: 0.0,
    };
    let stops = landings.chunk_by(|a, b| b.y - a.y < reach / 2.0).map(stop).collect();
    let is_clear = |from, to| is_two_way(agent, Body::at(from, build, scene), to, Gait::Climb);
    let shaft =
        |stops| Shaft { name: ladder.name.as_str().into(), gait: Gait::Climb, car: None, stops };
    runs(stops, is_clear).into_iter().map(shaft).collect()
}

/// The place, on a plan, from which the body can climb the most of a ladder.
fn best_hold(agent: &Agent, ladder: &Zone) -> Option<Vec3> {
    let (build, scene, bounds) = (agent.ability.build, agent.scene, ladder.bounds);
    let body = |feet| Body::grounded(feet, build, false);
    let span = |hold: &Vec3| {
        let free = |to: f64| {
            let contact = scene.sweep(&body(*hold).capsule(), UP * (to - hold.y));
            (to - hold.y).abs() * contact.map_or(1.0, |contact| contact.fraction)
        };
        std::cmp::Reverse(((free(bounds.min.y) + free(bounds.max.y)) / build.radius).round() as u64)
    };
    let beside =
        ARMS.into_iter().flat_map(|arm| around(bounds, bounds.centre(), arm * build.radius));
    let mut holds: Vec<Vec3> = [bounds.centre()].into_iter().chain(beside).collect();
    holds.retain(|&hold| can_hold(&body(hold), ladder) && body(hold).fits(scene));
    holds.sort_by_key(|&hold| level(hold - bounds.centre()).magnitude().to_bits());
    holds.into_iter().min_by_key(span)
}

/// Points all round a box, this far outside it, at the height of a point that they are seen from.
fn around(bounds: Bounds, from: Vec3, out: f64) -> impl Iterator<Item = Vec3> {
    let Bounds { min, max } = bounds.grown(out);
    let half = level(max - min) / 2.0;
    let middle = Vec3 { y: from.y, ..bounds.centre() };
    (0..DIRECTIONS).map(move |direction| {
        let (sin, cos) = (TAU * f64::from(direction) / f64::from(DIRECTIONS)).sin_cos();
        middle + Vec3::new(cos * half.x, 0.0, sin * half.z) / cos.abs().max(sin.abs())
    })
}

fn is_two_way(agent: &Agent, from: Body, to: Vec3, gait: Gait) -> bool {
    let arrival = |from, to| match agent.walk(from, to, gait) {
        Outcome::Arrived(body) => Some(body),
        _ => None,
    };
    from.fits(agent.scene)
        && arrival(from, to).and_then(|there| arrival(there, from.feet)).is_some()
}

/// Splits the stops wherever the way between two is blocked.
fn runs(stops: Vec<Stop>, is_clear: impl Fn(Vec3, Vec3) -> bool) -> Vec<Vec<Stop>> {
    let place = |stop: &Stop| stop.inside.unwrap_or(ZERO);
    stops.chunk_by(|a, b| is_clear(place(a), place(b))).map(<[Stop]>::to_vec).collect()
}
