//! Finds the one thing that keeps the body from a zone, by trying bodies that lack one limit each.

use super::access::{Cause, Narrowest, Surroundings};
use super::agent::{Ability, Agent};
use super::floors::is_floorless;
use super::graph::{Graph, START};
use super::lattice::{Lattice, Links};
use super::sealed::is_sealed;
use crate::base::geometry::{UP, Vec3, gradient, level, rounded, unit};
use crate::base::limits::WARNINGS_OF_A_KIND;
use crate::building::raycaster::Raycaster;
use crate::lint::wording::{self, source_of};
use crate::scene::{Hit, Scene, Zone};
use crate::walk::Build;
use crate::walk::body::Body;
use cgmath::InnerSpace;
use rayon::prelude::*;

/// The slim body's share of the radius.
const SLIM: f64 = 0.4;
/// The low body's share of the height, where there is no crouching.
const LOW: f64 = 0.5;
/// The steps of the nimble bodies, in eye heights, and the cosine of their slope.
const USUAL_STEP: f64 = 0.15;
const HIGH_STEP: f64 = 0.55;
const STEEP: f64 = 0.4;
/// Each trial ends after finding this many more places.
const MOST_NEW_PLACES: usize = 120_000;
/// A trial looks whether it has entered its zones after each so many waves.
const WAVES_A_LOOK: usize = 8;
/// How many places are measured along each link.
const SAMPLES: u32 = 8;

#[derive(Clone, Copy)]
enum Limit {
    Step(f64),
    Height,
    Jump,
}

impl Limit {
    fn lifted(self, ability: Ability) -> Option<Ability> {
        let Ability { build, crouches, jumps, .. } = ability;
        let with = |build| Some(Ability { build, ..ability });
        match self {
            Self::Jump if build.rolls => None,
            Self::Height if build.rolls => with(Build { stature: LOW * build.stature, ..build }),
            Self::Step(step) if jumps || step * build.eye_height <= build.step => None,
            Self::Step(step) => with(Build {
                step: step * build.eye_height,
                floor_normal_y: build.floor_normal_y.min(STEEP),
                rolls: false,
                deepest_end: if build.rolls {
                    USUAL_STEP * build.eye_height
                } else {
                    build.deepest_end
                },
                ..build
            }),
            Self::Height => (!crouches).then_some(Ability { crouches: true, ..ability }),
            Self::Jump => (!jumps).then_some(Ability { crouches: true, jumps: true, ..ability }),
        }
    }

    /// `way` is the part of a route that the real body has not been on.
    fn explain(self, way: &[Vec3], build: Build, scene: &Scene) -> Option<String> {
        let between = |pair: &[Vec3; 2]| {
            let [from, to] = *pair;
            (0..SAMPLES).map(move |at| from + (to - from) * f64::from(at) / f64::from(SAMPLES))
        };
        let points = way.array_windows().flat_map(between);
        let least = |a: &(f64, Hit), b: &(f64, Hit)| a.0.total_cmp(&b.0);
        let measures = |hit: &Hit, found: f64, limit: f64| {
            (source_of(scene, hit.face, hit.point), rounded(found, 2), rounded(limit, 2))
        };
        match self {
            Self::Height => {
                let headroom = |feet: Vec3| {
                    let from = feet + UP * build.step;
                    let ceiling = scene.nearest_solid(from, UP, build.height() - build.step)?;
                    Some((ceiling.distance + build.step, ceiling))
                };
                let (height, ceiling) = points.filter_map(headroom).min_by(least)?;
                let (at, high, needed) = measures(&ceiling, height, build.height());
                let unless = if build.rolls { "" } else { " unless it crouches" };
                Some(format!(
                    "the ceiling at {at} is {high} high, and the body needs {needed}{unless}"
                ))
            }
            Self::Step(_) => {
                let floor = |feet| scene.solid_below(feet + UP * HIGH_STEP * build.eye_height);
                let floors: Vec<Hit> = points.filter_map(floor).collect();
                floors
                    .array_windows()
                    .find_map(|[before, floor]| {
                        let (way, normal_y) = (floor.point - before.point, floor.normal.y);
                        if (way.y > 0.0 || build.rolls) && normal_y < build.floor_normal_y {
                            let in_words = |cosine: f64| match build.rolls {
                                true => format!(
                                    "1 in {}",
                                    rounded(gradient(cosine.min(1.0)).recip(), 1)
                                ),
                                false => {
                                    format!("{}°", cosine.min(1.0).acos().to_degrees().round())
                                }
                            };
                            let [slope, most] = [normal_y, build.floor_normal_y].map(in_words);
                            let at = source_of(scene, floor.face, floor.point);
                            return Some(format!(
                                "the slope at {at} is {slope}, and the body climbs {most}"
                            ));
                        }
                        let by_slope = level(way).magnitude() * normal_y.acos().tan().max(0.0);
                        if build.rolls && -way.y > build.step_reach() + by_slope {
                            let (at, deep, most) = measures(before, -way.y, build.step);
                            return Some(format!(
                                "the drop at {at} is {deep} deep, and the body takes {most}"
                            ));
                        }
                        (way.y > build.step_reach() + by_slope).then(|| {
                            let (at, high, most) = measures(floor, way.y, build.step);
                            format!("the step at {at} is {high} high, and the body climbs {most}")
                        })
                    })
                    .or_else(|| rough_spot(way, build, scene))
            }
            Self::Jump => Some("it takes a jump".into()),
        }
    }
}

/// Names the first place on a way where wheels cannot roll on.
fn rough_spot(way: &[Vec3], build: Build, scene: &Scene) -> Option<String> {
    let spot = way.array_windows().filter(|_| build.rolls).find_map(|&[from, to]| {
        let foot = Body::grounded(from, build, false).foot();
        let distance = scene.breaks(&[[from, to]], foot, build.step_reach()).next()??;
        Some(from + unit(level(to - from))? * distance)
    })?;
    let most = rounded(build.step, 2);
    Some(format!("the floor at {} has a gap or steps of more than {most}", wording::point(spot)))
}

/// Why the body does not get to a zone.
#[derive(Clone, Default)]
pub struct Reason {
    /// The one thing that is in the way, where there is one.
    pub words: Option<String>,
    /// The widest body that does get there.
    pub narrowest: Option<Narrowest>,
}

/// Every zone is tried with a slimmer body, and the first `explained` of them with the others too. `framed` is the
/// scene in which widths are measured.
pub fn find(lattice: &Lattice, framed: &Scene, zones: &[&Zone], explained: usize) -> Vec<Reason> {
    let (scene, ability) = (lattice.agent.scene, lattice.agent.ability);
    let slim = Build { radius: SLIM * ability.build.radius, ..ability.build };
    let plain_reason = |(index, zone): (usize, &&Zone)| {
        if is_floorless(zone, slim, &Raycaster::new(scene)) {
            return Some("it has no floor".into());
        }
        let is_sealed = index < WARNINGS_OF_A_KIND && is_sealed(zone, slim, &lattice.graph, scene);
        is_sealed.then(|| "it has no way in".into())
    };
    let words = zones.par_iter().enumerate().map(plain_reason);
    let mut reasons: Vec<_> = words.map(|words| Reason { words, narrowest: None }).collect();
    let unexplained = |reasons: &[Reason], most: usize| -> (Vec<usize>, Vec<&Zone>) {
        let open = (0..zones.len().min(most)).filter(|&zone| reasons[zone].words.is_none());
        open.map(|zone| (zone, zones[zone])).unzip()
    };

    let (open, wanted) = unexplained(&reasons, usize::MAX);
    let slimmer = Ability { build: slim, ..ability };
    for (zone, narrowest) in open.into_iter().zip(widths(lattice, slimmer, framed, &wanted)) {
        let words = narrowest.as_ref().and_then(|it| too_narrow(it, ability.build));
        // A width that is enough, for a zone that was not reached, would promise too much.
        reasons[zone] = Reason { narrowest: narrowest.filter(|_| words.is_some()), words };
    }
    for limit in [Limit::Step(USUAL_STEP), Limit::Step(HIGH_STEP), Limit::Height, Limit::Jump] {
        let (open, wanted) = unexplained(&reasons, explained);
        for (zone, words) in open.into_iter().zip(trial(lattice, limit, &wanted)) {
            reasons[zone].words = words;
        }
    }
    reasons
}

fn too_narrow(narrowest: &Narrowest, build: Build) -> Option<String> {
    let both = |decimals| [narrowest.width, 2.0 * build.radius].map(|it| rounded(it, decimals));
    let [wide, needed] = if both(2)[0] < both(2)[1] && !matches!(narrowest.cause, Cause::Door(_)) {
        both(2)
    } else {
        both(3)
    };
    match &narrowest.cause {
        _ if wide >= needed => None,
        Cause::Door(door) => {
            Some(format!("the open {door} leaves {wide}, and the body needs {needed}"))
        }
        Cause::Gap(gap) => Some(format!("the {gap} is {wide} wide, and the body needs {needed}")),
        Cause::OwnSize => {
            Some(format!("it has room for a width of {wide}, and the body needs {needed}"))
        }
        Cause::Nothing => None,
    }
}

/// Another body sets out from every place at which this one was stopped.
fn resumed<'a>(lattice: &'a Lattice, ability: Ability, links: Links<'a>) -> Lattice<'a> {
    let edge = lattice.graph.reached().filter(|(_, node)| node.is_at_edge).map(|(id, _)| id);
    let agent = Agent { scene: lattice.agent.scene, ability };
    let mut trial = Lattice::resuming(agent, lattice.graph.clone(), edge.collect());
    (trial.links, trial.shafts, trial.landings) =
        (links, lattice.shafts.clone(), lattice.landings.clone());
    trial
}

/// Floods on with a slimmer body, to the end, since the first way that it finds may not be the widest.
fn widths(
    lattice: &Lattice,
    slimmer: Ability,
    framed: &Scene,
    zones: &[&Zone],
) -> Vec<Option<Narrowest>> {
    if zones.is_empty() {
        return Vec::new();
    }
    let mut trial = resumed(lattice, slimmer, Links::Beyond(&lattice.graph));
    while trial.graph.nodes.len() < lattice.graph.nodes.len() + MOST_NEW_PLACES && trial.wave() {}
    if zones.iter().all(|zone| trial.graph.in_zone(zone, slimmer.build).next().is_none()) {
        return Vec::new();
    }
    Surroundings::new(&trial, framed, lattice.agent.ability.build).narrowest(zones)
}

/// Floods on without one limit, and says how it is in the way of each zone that is then reached.
fn trial(lattice: &Lattice, limit: Limit, zones: &[&Zone]) -> Vec<Option<String>> {
    let (scene, ability, known) = (lattice.agent.scene, lattice.agent.ability, &lattice.graph);
    let Some(lifted) = limit.lifted(ability).filter(|_| !zones.is_empty()) else {
        return Vec::new();
    };
    let (mut trial, mut left) = (resumed(lattice, lifted, Links::None), zones.to_vec());
    while !left.is_empty()
        && trial.graph.nodes.len() < known.nodes.len() + MOST_NEW_PLACES
        && (0..WAVES_A_LOOK).all(|_| trial.wave())
    {
        left.retain(|zone| trial.graph.in_zone(zone, ability.build).next().is_none());
    }
    let reason = |zone: &&Zone| {
        let entry = trial.graph.in_zone(zone, ability.build).min()?;
        limit.explain(&new_part(&trial.graph, known, entry), ability.build, scene)
    };
    zones.iter().map(reason).collect()
}

/// The way to a node, from the last place on it that the real body reached.
fn new_part(graph: &Graph, known: &Graph, to: u32) -> Vec<Vec3> {
    let is_new = |node: u32| node != START && !known.has_reached(node);
    let back =
        std::iter::successors(Some(to), |&node| graph.node(node).from.filter(|_| is_new(node)));
    let mut way: Vec<u32> = back.collect();
    way.extend(way.last().and_then(|&last| graph.node(last).from));
    way.into_iter().rev().map(|node| graph.feet(node)).collect()
}
