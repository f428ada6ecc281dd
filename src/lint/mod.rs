//! Finds the mistakes in a text world that are hard to see.

mod clash;
mod findings;
mod misfits;
mod overlap;
pub mod stairs;
pub mod wording;
mod written;

use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::rounded;
use crate::building::Building;
use crate::scene::Scene;
use crate::walk::Build;
use crate::walk::body::Body;
pub use findings::Findings;
use std::sync::atomic::AtomicBool;

/// Stops early, with some of its findings, once `cancelled` is set.
pub fn run(building: &Building, build: Build, cancelled: &AtomicBool) -> Vec<Diagnostic> {
    let scene = building.scene();
    let mut findings = Findings::new(&scene.world);
    written::find(scene, &mut findings);
    overlap::find(scene, build.eye_height, cancelled, &mut findings);
    misfits::find(building, cancelled, &mut findings);
    blocked_start(scene, build, &mut findings);
    stairs::too_high(scene, build, &mut findings);
    stairs::blocked(&scene.with_doors_open(false), build, false, &mut findings);
    scene.world.idle_statements.iter().for_each(|warning| findings.report.add(warning.clone()));
    findings.into_diagnostics()
}

fn blocked_start(scene: &Scene, build: Build, findings: &mut Findings) {
    let Some(start) = scene.world.environment.start.filter(|start| start.line > 0) else { return };
    let body = Body::standing_on(start.feet.into(), build, scene);
    let warning = match scene.shape_around(body.eye(), |face| scene.is_solid(face)) {
        Some(face) => {
            let shape = scene.world.part(face).kind.closed_shape();
            let place = scene.world.place(face.node, shape.map_or(0, |shape| shape.line));
            let problem = format!("the start is inside the shape at {place}");
            Diagnostic::warning("start-blocked", problem)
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
