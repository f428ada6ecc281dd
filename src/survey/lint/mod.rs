//! Finds the mistakes in a text world that are hard to see.

mod clash;
mod findings;
mod overlap;
mod written;

use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::rounded;
use crate::files::source;
use crate::scene::Scene;
use crate::walk::Build;
use crate::walk::body::Body;
use cgmath::InnerSpace;
use findings::Findings;
use std::sync::atomic::AtomicBool;

/// Stops early, with some of its findings, once `cancelled` is set.
pub fn run(scene: &Scene, build: Build, cancelled: &AtomicBool) -> Vec<Diagnostic> {
    let mut findings = Findings::new(&scene.world);
    written::find(scene, &mut findings);
    overlap::find(scene, build.eye_height, cancelled, &mut findings);
    blocked_start(scene, build, &mut findings);
    high_stairs(scene, build, &mut findings);
    scene.world.idle_statements.iter().for_each(|warning| findings.report.add(warning.clone()));
    source::quote(&mut findings.report.diagnostics);
    findings.report.diagnostics
}

fn blocked_start(scene: &Scene, build: Build, findings: &mut Findings) {
    let Some(start) = scene.world.environment.start.filter(|start| start.line > 0) else { return };
    let body = Body::standing_on(start.feet.into(), build, scene);
    let warning = match scene.shape_around(body.eye(), |face| scene.is_solid(face)) {
        Some(face) => {
            let shape = scene.world.part(face).kind.closed_shape();
            let place = scene.world.place(face.node, shape.map_or(0, |shape| shape.line));
            Diagnostic::warning(
                "start-blocked",
                format!("the start is inside the shape at {place}"),
            )
            .advise("move the start, or hollow out a box with `CUT`")
        }
        None if body.fits(scene) => return,
        None => Diagnostic::warning("start-blocked", "the walker does not fit at the start")
            .advise(format!(
                "`START` places the feet, and the body needs a space {} wide and {} high",
                rounded(2.0 * build.radius, 3),
                rounded(build.height(), 3)
            )),
    };
    findings.add(warning, 0, start.line);
}

fn high_stairs(scene: &Scene, build: Build, findings: &mut Findings) {
    /// The cosine of the tilt past which a flight is an ornament.
    const UPRIGHT: f64 = 0.9;
    let highest = build.step;
    for (instance, index) in scene.instances().iter().zip(0..) {
        let up = instance.at_rest.linear.y;
        if !scene.world.node(instance.node).solid || up.y <= UPRIGHT * up.magnitude() {
            continue;
        }
        for flight in &scene.mesh(index).flights {
            let rise = flight.rise * up.y;
            if rise <= highest * (1.0 + 1e-6) {
                continue;
            }
            let problem = format!(
                "each step rises {}, and the walker climbs {} at most",
                rounded(rise, 3),
                rounded(highest, 3)
            );
            let steps = (rise * f64::from(flight.steps) / highest).ceil();
            let warning = Diagnostic::warning("stairs-too-high", problem)
                .with_values(
                    scene.world.values_at(instance.node, flight.values.as_deref()).as_deref(),
                )
                .advise(format!("use {steps} steps or more, or a greater `EYE`"));
            if !findings.add(warning, instance.node, flight.line) {
                return;
            }
        }
    }
}
