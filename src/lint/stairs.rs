//! Finds stairs and ramps that cannot be climbed.

use super::Findings;
use crate::base::Affine;
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{UP, Vec3, level, rounded, unit_or_zero};
use crate::lint::wording::source_of;
use crate::scene::{Hit, Scene};
use crate::walk::Build;
use crate::walk::body::Body;
use crate::walk::leg::{Gait, Leg, Outcome};
use crate::walk::stand::{Stand, floor_near};
use crate::world::Flight;
use cgmath::InnerSpace;

/// The cosine of the tilt past which a flight is an ornament.
const UPRIGHT: f64 = 0.9;
/// The body climbs this many flights, and no more, however many copies there are.
const MOST_CLIMBED: usize = 300;

/// Each upright copy of a flight, with its node and its transform.
fn flights(scene: &Scene) -> impl Iterator<Item = (&Flight, u32, Affine)> {
    let instances = scene.instances().iter().zip(0..).filter(|(instance, _)| {
        let up = instance.at_rest.linear.y;
        scene.world.node(instance.node).solid && up.y > UPRIGHT * up.magnitude()
    });
    instances.flat_map(|(instance, index)| {
        let mesh = scene.mesh(index);
        let transform = instance.at_rest * Affine::moving(-mesh.origin);
        mesh.flights.iter().map(move |flight| (flight, instance.node, transform))
    })
}

fn who(build: Build) -> &'static str {
    if build.rolls { "wheelchair" } else { "walker" }
}

fn high_step(flight: &Flight, transform: &Affine, build: Build) -> Option<String> {
    let rise = flight.rise * transform.linear.y.y;
    let [shown, most] = [rise, build.step].map(|height| rounded(height, 3));
    (rise > build.step * (1.0 + 1e-6))
        .then(|| format!("each step rises {shown}, and the {} climbs {most} at most", who(build)))
}

fn add(
    findings: &mut Findings,
    scene: &Scene,
    warning: Diagnostic,
    flight: &Flight,
    node: u32,
) -> bool {
    let values = scene.world.values_at(node, flight.values.as_deref());
    findings.add(warning.with_values(values.as_deref()), node, flight.line)
}

pub fn too_high(scene: &Scene, build: Build, findings: &mut Findings) {
    flights(scene).all(|(flight, node, transform)| {
        high_step(flight, &transform, build).is_none_or(|problem| {
            let steps =
                (flight.rise * transform.linear.y.y * f64::from(flight.steps) / build.step).ceil();
            let warning = Diagnostic::warning("stairs-too-high", problem)
                .advise(format!("use {steps} steps or more, or a greater `EYE`"));
            add(findings, scene, warning, flight, node)
        })
    });
}

/// Steps that are too high count only with `tells_high_steps`, since `check` has a warning of its own for those.
pub fn blocked(scene: &Scene, build: Build, tells_high_steps: bool, findings: &mut Findings) {
    flights(scene).take(MOST_CLIMBED).all(|(flight, node, transform)| {
        let placed = |lane: &Vec<Vec3>| Vec::from_iter(lane.iter().map(|&at| transform.point(at)));
        let lanes = flight.lanes.iter().map(placed);
        let problem = match high_step(flight, &transform, build) {
            Some(problem) => tells_high_steps.then_some(problem),
            None => {
                let mut problems = lanes.filter_map(|lane| {
                    Some(hindrance(&lane, flight.steps == 0, foot_of(&lane, build, scene)?, scene))
                });
                problems.next().flatten().filter(|_| problems.all(|other| other.is_some()))
            }
        };
        problem.is_none_or(|problem| {
            let warning =
                Diagnostic::warning("stairs-blocked", format!("this cannot be climbed: {problem}"));
            add(findings, scene, warning, flight, node)
        })
    });
}

/// A body at the bottom of a lane. Where none can stand, it is a roof or an ornament.
fn foot_of(lane: &[Vec3], build: Build, scene: &Scene) -> Option<Body> {
    let onward = unit_or_zero(level(lane[1] - lane[0])) * build.radius;
    let before = Body::grounded(lane[0] - onward * 1.1, build, false);
    let y = floor_near(&before, build.step, build.step, scene)?;
    let stand = Stand::of(Body::grounded(Vec3 { y, ..before.feet }, build, false), scene);
    (stand.fits() && (stand.floor(scene).is_some() || y <= scene.lowest())).then_some(stand.body)
}

/// Says what keeps the body from the top. Returns `None` if it gets up, or if something stands on the stairs.
fn hindrance(lane: &[Vec3], is_ramp: bool, mut body: Body, scene: &Scene) -> Option<String> {
    let (build, top) = (body.build, lane[lane.len() - 1]);
    for &to in &lane[1..] {
        match (Leg { to, gait: Gait::Walk }).try_from(body, [build.eye_height; 2], scene) {
            Outcome::Arrived(end) | Outcome::Stopped(end) => body = end,
            Outcome::Restarted(_) => return None,
        }
        if level(body.feet - to).magnitude() > build.radius {
            break;
        }
    }
    if body.feet.y >= top.y - build.step_reach().max(build.radius * build.gradient()) {
        return None;
    }
    let slope = (top.y - lane[0].y).atan2(level(top - lane[0]).magnitude());
    if is_ramp && slope.cos() < build.floor_normal_y {
        let [slope, most] = [slope, build.floor_normal_y.acos()]
            .map(|it| rounded(it.to_degrees(), build.rolls.into()));
        return Some(format!(
            "it slopes by {slope}°, and the {} climbs {most}° at most",
            who(build)
        ));
    }
    let ahead = lane.iter().find(|at| at.y > body.feet.y + build.step / 4.0).map_or(top, |&at| at);
    let ceiling = |radii: f64| {
        let onward = unit_or_zero(level(ahead - body.feet)) * radii * build.radius;
        let from = body.feet + onward + UP * build.height() / 2.0;
        let hit = scene.nearest_solid(from, UP, build.height() / 2.0 + build.step);
        hit.filter(|hit| !hit.from_behind || !scene.has_inside(hit.instance, hit.triangle))
    };
    let ceiling: Hit = [0.0, 1.1].into_iter().find_map(ceiling)?;
    Some(format!("the ceiling at {} is in the way", source_of(scene, ceiling.face, ceiling.point)))
}
