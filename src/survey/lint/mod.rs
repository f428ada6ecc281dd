//! Finds the mistakes in a text world that are hard to see.

mod overlap;

use crate::base::diagnostic::{Diagnostic, Report};
use crate::base::geometry::{Vec3, area_normal, rounded};
use crate::files::source;
use crate::scene::Scene;
use crate::walk::body::{Body, STEP_HEIGHT};
use crate::world::{Mesh, PartKind, Tag, World};
use cgmath::InnerSpace;
use rayon::prelude::*;
use std::collections::HashSet;
use std::sync::atomic::AtomicBool;

/// A texel this many times as long as it is wide looks smeared, and is rarely meant.
const WORST_STRETCH: f64 = 8.0;

/// Stops early, with some of its findings, once `cancelled` is set.
pub fn run(scene: &Scene, eye_height: f64, cancelled: &AtomicBool) -> Vec<Diagnostic> {
    let world = &*scene.world;
    let mut findings = Findings { world, report: Report::default(), places: HashSet::new() };
    if world.imported {
        return Vec::new();
    }
    for (index, piece) in world.pieces.iter().enumerate() {
        degenerate_triangles(&piece.mesh, &mut findings);
        stretched_textures(&piece.mesh, &mut findings);
        overlap::find(scene, index, eye_height, cancelled, &mut findings);
    }
    blocked_start(scene, eye_height, &mut findings);
    high_stairs(eye_height, &mut findings);
    world.idle_statements.iter().for_each(|warning| findings.report.add(warning.clone()));
    source::quote(&mut findings.report.diagnostics);
    findings.report.diagnostics
}

struct Findings<'a> {
    world: &'a World,
    report: Report,
    places: HashSet<(&'static str, &'a std::path::Path, u32)>,
}

impl Findings<'_> {
    /// Once for a line, however often that is placed. False when there are enough of this kind.
    fn add(&mut self, warning: Diagnostic, placement: u32, line: u32) -> bool {
        let code = warning.code;
        if self.places.insert((code, &self.world.placements[placement as usize].file, line)) {
            self.report.add(
                Diagnostic { placed_by: self.world.placed_by(placement), ..warning }
                    .at(self.world.place(placement, line)),
            );
        }
        !self.report.has_enough(code)
    }

    fn has(&self, code: &'static str, tag: Tag) -> bool {
        let file = &self.world.placements[self.world.part(tag).placement as usize].file;
        self.places.contains(&(code, &**file, tag.line))
    }

    fn add_at(&mut self, warning: Diagnostic, tag: Tag) -> bool {
        self.add(warning, self.world.part(tag).placement, tag.line)
    }
}

/// How far rounding to f32 may have moved these corners.
fn rounding(mesh: &Mesh, corners: [Vec3; 3]) -> f64 {
    2e-7 * corners
        .map(|corner| (corner - mesh.origin).magnitude2())
        .into_iter()
        .fold(0.0, f64::max)
        .sqrt()
}

fn has_no_area(mesh: &Mesh, triangle: u32) -> bool {
    let corners @ [a, b, c] = mesh.triangle(triangle);
    let longest =
        [b - a, c - b, a - c].map(Vec3::magnitude2).into_iter().fold(0.0, f64::max).sqrt();
    area_normal(corners).magnitude() <= longest * rounding(mesh, corners)
}

/// The hand-written triangles for which `test` gives something, in order.
fn written<T: Send>(
    world: &World,
    mesh: &Mesh,
    test: impl Fn(u32) -> Option<T> + Sync,
) -> Vec<(Tag, T)> {
    let tags = mesh
        .triangles
        .tags
        .par_iter()
        .enumerate()
        .filter(|&(_, &tag)| world.part(tag).kind == PartKind::Written);
    tags.filter_map(|(triangle, &tag)| Some((tag, test(triangle as u32)?))).collect()
}

fn degenerate_triangles(mesh: &Mesh, findings: &mut Findings) {
    let tags = &mesh.triangles.tags;
    // A quad with a doubled corner is how a triangle is written among quads.
    let has_sound_half = |triangle: u32| {
        [triangle.wrapping_sub(1), triangle + 1].into_iter().any(|other| {
            tags.get(other as usize) == Some(&tags[triangle as usize]) && !has_no_area(mesh, other)
        })
    };
    for (tag, ()) in written(findings.world, mesh, |triangle| {
        (has_no_area(mesh, triangle) && !has_sound_half(triangle)).then_some(())
    }) {
        let warning = Diagnostic::warning(
            "degenerate-triangle",
            "this triangle has no area, so it is invisible",
        )
        .advise("its corners are in a line or the same: look for a mistyped number");
        if !findings.add_at(warning, tag) {
            break;
        }
    }
}

/// How many times longer than wide a texel is on this triangle, if it is textured.
fn stretch(world: &World, mesh: &Mesh, triangle: u32) -> Option<f64> {
    let image = &world.images
        [world.material(mesh.triangles.tags[triangle as usize]).texture?.image as usize];
    let ([a, b, c], uvs) = (
        mesh.triangle(triangle),
        mesh.triangles.corners[triangle as usize].map(|corner| mesh.uv(corner)),
    );
    // With only the stand-in, S T of all zeros just fill the columns.
    if image.name.is_none() && uvs == [[0.0; 2]; 3]
        || image.pixels.width().min(image.pixels.height()) == 1
    {
        return None;
    }
    let texels = |corner: usize| {
        [
            f64::from(uvs[corner][0] - uvs[0][0]) * f64::from(image.pixels.width()),
            f64::from(uvs[corner][1] - uvs[0][1]) * f64::from(image.pixels.height()),
        ]
    };
    let ([s1, t1], [s2, t2]) = (texels(1), texels(2));
    if s1 * t2 == s2 * t1 {
        return Some(f64::INFINITY);
    }
    // The ratio of the singular values of the map from texels to space.
    let (along_s, along_t) = ((b - a) * t2 - (c - a) * t1, (c - a) * s1 - (b - a) * s2);
    let mean =
        (along_s.magnitude2() + along_t.magnitude2()) / along_s.cross(along_t).magnitude() / 2.0;
    Some(mean + (mean * mean - 1.0).max(0.0).sqrt())
}

fn stretched_textures(mesh: &Mesh, findings: &mut Findings) {
    let world = findings.world;
    let too_stretched = |triangle| {
        stretch(world, mesh, triangle)
            .filter(|&ratio| ratio > WORST_STRETCH * 1.001 && !has_no_area(mesh, triangle))
    };
    for (tag, ratio) in written(world, mesh, too_stretched) {
        let problem = match ratio < 1e4 {
            true => {
                format!("the texture is stretched {ratio:.0} times more one way than the other")
            }
            false => "the S T of these corners are in a line, so the texture is smeared".into(),
        };
        if !findings.add_at(
            Diagnostic::warning("stretched-texture", problem)
                .advise("make S and T change in proportion to the lengths of the sides"),
            tag,
        ) {
            break;
        }
    }
}

fn blocked_start(scene: &Scene, eye_height: f64, findings: &mut Findings) {
    let Some(start) = scene.world.environment.start else { return };
    let body = Body::standing_on(start.feet.into(), eye_height, scene);
    let warning = match scene.shape_around(body.eye(), |tag| scene.is_solid(tag)) {
        Some(shape) => {
            let place = scene.world.place(shape.placement, shape.number);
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
                rounded(2.0 * crate::walk::body::RADIUS * eye_height, 3),
                rounded(crate::walk::body::HEIGHT * eye_height, 3)
            )),
    };
    findings.add(warning, 0, start.line);
}

fn high_stairs(eye_height: f64, findings: &mut Findings) {
    let highest = STEP_HEIGHT * eye_height;
    let upright = |riser: Vec3| riser.y > 0.9 * riser.magnitude();
    for flight in findings
        .world
        .flights
        .iter()
        .filter(|flight| upright(flight.riser) && flight.riser.y > highest * (1.0 + 1e-6))
    {
        let problem = format!(
            "each step rises {}, and the walker climbs {} at most",
            rounded(flight.riser.y, 3),
            rounded(highest, 3)
        );
        let steps = (flight.riser.y * f64::from(flight.steps) / highest).ceil();
        let warning = Diagnostic::warning("stairs-too-high", problem)
            .advise(format!("use {steps} steps or more, or a greater `EYE`"));
        if !findings.add(warning, flight.placement, flight.line) {
            break;
        }
    }
}
