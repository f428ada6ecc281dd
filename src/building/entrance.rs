//! Chooses the storey that has the way in, by weighing the evidence. Lengths are in eye heights.

use super::floors::Floors;
use super::raycaster::Raycaster;
use super::storeys::{FEWEST_FLOORS, Storey};
use crate::base::geometry::{Bounds, Vec3, level};
use crate::scene::Scene;
use cgmath::InnerSpace;

const DOORS_TRIED: usize = 600;
/// An entrance may be this far above the ground outside.
const STEPS_UP: std::ops::RangeInclusive<f64> = -0.25..=1.0;
/// A door's sill is within this of its storey's floor.
const SILL: f64 = 0.25;
/// What each kind of evidence adds to a storey's score.
const FOR_OUTER_DOOR: f64 = 2.0;
const FOR_GROUND: f64 = 1.5;
const FOR_HEIGHT_ZERO: f64 = 1.0;
const FOR_EACH_STOREY_LOWER: f64 = 0.1;

/// Returns the index of the storey.
pub fn choose(scene: &Scene, floors: &Floors, storeys: &[Storey], h: f64) -> Option<usize> {
    let rays = Raycaster::new(scene);
    let leads_outside = |door: &&Bounds| {
        let size = door.size();
        let through = if size.x < size.z { Vec3::unit_x() } else { Vec3::unit_z() }
            * level(size).magnitude().max(h);
        [through, -through].into_iter().any(|way| rays.is_under_sky(door.centre() + way))
    };
    let doors = scene.doors().all.iter().map(|door| &door.bounds).take(DOORS_TRIED);
    let sills: Vec<f64> = doors.filter(leads_outside).map(|door| door.min.y).collect();
    let land = floors.outdoors.iter().filter(|floor| floor.ceiling.is_none() && !floor.is_upper);
    let land: Vec<f64> = land.map(|floor| floor.at.y).collect();
    let score = |index: usize| {
        let height = storeys[index].height;
        let is_reached_from = |ground: &&f64| STEPS_UP.contains(&((height - **ground) / h));
        let beside = land.iter().filter(is_reached_from).count();
        FOR_OUTER_DOOR * f64::from(sills.iter().any(|sill| (sill - height).abs() < SILL * h))
            + FOR_GROUND * beside as f64 / land.len().max(2 * FEWEST_FLOORS) as f64
            + FOR_HEIGHT_ZERO * f64::from(is_reached_from(&&0.0))
            - FOR_EACH_STOREY_LOWER * index as f64
    };
    (0..storeys.len()).max_by(|&a, &b| score(a).total_cmp(&score(b)))
}
