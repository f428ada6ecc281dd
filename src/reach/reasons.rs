//! Finds the one thing that keeps the body from a zone, by trying bodies that lack one limit each.

use super::agent::{Ability, Agent};
use super::floors::is_floorless;
use super::graph::{Graph, START};
use super::lattice::Lattice;
use super::sealed::is_sealed;
use crate::base::diagnostic::quoted;
use crate::base::geometry::{Bounds, UP, Vec3, level, rounded, unit};
use crate::building::raycaster::Raycaster;
use crate::lint::wording::source_of;
use crate::scene::{Capsule, Hit, Scene, Zone};
use crate::walk::Build;
use crate::walk::body::Body;
use cgmath::InnerSpace;
use rayon::prelude::*;

/// The slim body's share of the radius.
const SLIM: f64 = 0.4;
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
    Width,
    Step(f64),
    Height,
    Jump,
}

impl Limit {
    fn lifted(self, ability: Ability) -> Option<Ability> {
        let Ability { build, crouches, jumps, .. } = ability;
        let with = |build| Some(Ability { build, ..ability });
        match self {
            Self::Height | Self::Jump if build.rolls => None,
            Self::Width => with(Build { radius: SLIM * build.radius, ..build }),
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
            (source_of(scene, hit), rounded(found, 2), rounded(limit, 2))
        };
        match self {
            Self::Width => {
                let doors = points.clone().flat_map(|feet| {
                    scene.doors().indices_near(
                        Bounds::around([feet + UP * build.radius]).grown(SLIM * build.radius),
                    )
                });
                let doors = doors
                    .filter(|_| scene.state.counts_frames)
                    .filter_map(|door| Some((scene.aperture(door)?.clear, door)));
                if let Some(([left, right], door)) =
                    { doors }.find(|([left, right], _)| right - left < 2.0 * build.radius)
                {
                    let node = scene.instance(scene.doors().all[door as usize].instances[0]).node;
                    let name = scene
                        .world
                        .node(node)
                        .placing
                        .name
                        .as_deref()
                        .map(|name| format!(" {}", quoted(name)));
                    let (name, wide, needed) = (
                        name.unwrap_or_default(),
                        rounded(right - left, 3),
                        rounded(2.0 * build.radius, 3),
                    );
                    return Some(format!(
                        "the open door{name} leaves {wide}, and the body needs {needed}"
                    ));
                }
                let (width, side) =
                    points.filter_map(|feet| gap(feet, build, scene)).min_by(least)?;
                let (at, wide, needed) = measures(&side, width, 2.0 * build.radius);
                (width < 2.0 * build.radius)
                    .then(|| format!("the gap at {at} is {wide} wide, and the body needs {needed}"))
            }
            Self::Height => {
                let headroom = |feet: Vec3| {
                    let from = feet + UP * build.step;
                    let ceiling = scene.nearest_solid(from, UP, build.height() - build.step)?;
                    Some((ceiling.distance + build.step, ceiling))
                };
                let (height, ceiling) = points.filter_map(headroom).min_by(least)?;
                let (at, high, needed) = measures(&ceiling, height, build.height());
                let need = format!("the body needs {needed} unless it crouches");
                Some(format!("the ceiling at {at} is {high} high, and {need}"))
            }
            Self::Step(_) => {
                let floor = |feet| scene.solid_below(feet + UP * HIGH_STEP * build.eye_height);
                let floors: Vec<Hit> = points.filter_map(floor).collect();
                floors.array_windows().find_map(|[before, floor]| {
                    let (way, normal_y) = (floor.point - before.point, floor.normal.y);
                    if way.y > 0.0 && normal_y < build.floor_normal_y {
                        let degrees = |cosine: f64| cosine.min(1.0).acos().to_degrees().round();
                        let [slope, most] = [normal_y, build.floor_normal_y].map(degrees);
                        let at = source_of(scene, floor);
                        return Some(format!(
                            "the slope at {at} is {slope}°, and the body climbs {most}°"
                        ));
                    }
                    let by_slope = level(way).magnitude() * normal_y.acos().tan().max(0.0);
                    (way.y > build.step_reach() + by_slope).then(|| {
                        let (at, high, most) = measures(floor, way.y, build.step);
                        format!("the step at {at} is {high} high, and the body climbs {most}")
                    })
                })
            }
            Self::Jump => Some("it takes a jump".into()),
        }
    }
}

/// Measures the gap from the thing nearest the body, straight across to the other side.
fn gap(feet: Vec3, build: Build, scene: &Scene) -> Option<(f64, Hit)> {
    let capsule = Body::grounded(feet, build, false).capsule();
    let heights = [0.0, 0.5, 1.0].map(|share| capsule.bottom + UP * capsule.length * share);
    let heights = heights.map(|bottom| Capsule { bottom, length: 0.0, ..capsule });
    let across = |ball: Capsule| {
        let way = unit(level(scene.nearest_to(&ball, 0.0)?))?;
        let [near, far] =
            [-way, way].map(|way| scene.nearest_solid(ball.bottom, way, 2.0 * build.radius));
        let (near, far) = near.zip(far)?;
        // Of the two sides, the later line is more likely the one that closed the gap.
        let side = if far.face.tag.line > near.face.tag.line { far } else { near };
        Some((near.distance + far.distance, side))
    };
    heights.into_iter().filter_map(across).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Says what keeps the body from each zone, where one thing does.
pub fn find(lattice: &Lattice, zones: &[&Zone]) -> Vec<Option<String>> {
    let (scene, build) = (lattice.agent.scene, lattice.agent.ability.build);
    let slim = Build { radius: SLIM * build.radius, ..build };
    let plain_reason = |zone: &&Zone| {
        if is_floorless(zone, slim, &Raycaster::new(scene)) {
            Some("it has no floor".into())
        } else {
            is_sealed(zone, slim, &lattice.graph, scene).then(|| "it has no way in".into())
        }
    };
    let mut reasons: Vec<_> = zones.par_iter().map(plain_reason).collect();
    let mut open: Vec<usize> = (0..zones.len()).filter(|&zone| reasons[zone].is_none()).collect();
    let [low, high] = [USUAL_STEP, HIGH_STEP].map(Limit::Step);
    for limit in [low, Limit::Width, high, Limit::Height, Limit::Jump] {
        let wanted: Vec<&Zone> = open.iter().map(|&zone| zones[zone]).collect();
        for (&zone, reason) in open.iter().zip(trial(lattice, limit, &wanted).into_iter().flatten())
        {
            reasons[zone] = reason;
        }
        open.retain(|&zone| reasons[zone].is_none());
    }
    reasons
}

/// Floods on without one limit, and says how it is in the way of each zone that is then reached.
fn trial(lattice: &Lattice, limit: Limit, zones: &[&Zone]) -> Option<Vec<Option<String>>> {
    let (scene, ability, known) = (lattice.agent.scene, lattice.agent.ability, &lattice.graph);
    let lifted = limit.lifted(ability).filter(|_| !zones.is_empty())?;
    let edge = known.reached().filter(|(_, node)| node.is_at_edge);
    let agent = Agent { scene, ability: lifted };
    let mut trial = Lattice::resuming(agent, known.clone(), edge.map(|(id, _)| id).collect());
    trial.links_all = false;
    let mut left = zones.to_vec();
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
    Some(zones.iter().map(reason).collect())
}

/// The way to a node, from the last place on it that the real body reached.
fn new_part(graph: &Graph, known: &Graph, to: u32) -> Vec<Vec3> {
    let is_new = |node: u32| {
        node != START && known.nodes.get(node as usize).is_none_or(|node| node.from.is_none())
    };
    let back =
        std::iter::successors(Some(to), |&node| graph.node(node).from.filter(|_| is_new(node)));
    let mut way: Vec<u32> = back.collect();
    way.extend(way.last().and_then(|&last| graph.node(last).from));
    way.into_iter().rev().map(|node| graph.feet(node)).collect()
}
