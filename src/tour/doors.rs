//! Takes away the doors that a tour goes through, and leaves the rest shut.
//!
//! Swung open, a door would hide half of a small room, and real light would still find it shut.

use crate::base::geometry::{Bounds, UP, Vec3};
use crate::scene::Scene;
use crate::walk::Build;
use cgmath::{MetricSpace, VectorSpace};

/// A door stays if it is this many radii from the eye's path, which is also sampled at this spacing.
const BERTH: f64 = 0.4;
const MOST_SAMPLES: f64 = 1000.0;

/// Returns the scene without the doors that these lines of the eye go through.
pub fn cleared(shut: &Scene, lines: impl Iterator<Item = [Vec3; 2]>, build: Build) -> Scene {
    let (mut scene, berth) = (shut.clone(), BERTH * build.radius);
    let sampled = |[from, to]: [Vec3; 2]| {
        let count = (from.distance(to) / berth).ceil().clamp(1.0, MOST_SAMPLES);
        (0..=count as u32)
            .map(move |at| from.lerp(to, f64::from(at) / count) - UP * build.eye_height / 2.0)
    };
    let waists: Vec<Vec3> = lines.flat_map(sampled).collect();
    let is_in_the_way =
        |bounds: &Bounds| waists.iter().any(|&waist| bounds.distance_to(waist) < berth);
    for (number, door) in (0..).zip(&shut.doors().all) {
        if shut.is_passable(door) && is_in_the_way(&door.bounds) {
            scene.remove_door(number);
        }
    }
    // Those that are left would fade beside a stop.
    scene.state.passes_doors = false;
    scene
}
