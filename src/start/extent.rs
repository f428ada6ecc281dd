//! Tells a sealed shed from a house, by a coarse flood fill with rays. Lengths are in eye heights.

use crate::base::geometry::{UP, Vec3};
use crate::building::raycaster::Raycaster;
use crate::scene::{Hit, Ray};
use crate::walk::body::Body;
use rustc_hash::FxHashSet;

/// The lattice is fine enough for any doorway, and is higher than seats and lower than sills.
const CELL: f64 = 0.35;
const HEIGHT: f64 = 0.5;
/// In cells, and about 35 m² and 150 m² for a person. Filling stops at the second.
const LARGEST_SHED: usize = 110;
const ENOUGH: usize = 480;
/// A room has walls in more than this share of all directions, and a porch does not.
const WALLED: f64 = 0.8;
/// Of places that are not joined to each other.
const MOST_FILLS: usize = 8;

/// The first of these bodies, unless it is shut in a small space and another has far more.
pub fn unconfined(mut bodies: impl Iterator<Item = Body>, rays: &Raycaster) -> Option<Body> {
    let first = bodies.next()?;
    let (feet, h) = (first.feet, first.build.eye_height);
    let mut fills = vec![(fill(feet, rays, h), first)];
    let (own, is_roofed) = (fills[0].0.len(), !rays.is_under_sky(feet + UP * h));
    if own >= LARGEST_SHED {
        return Some(first);
    }
    for body in bodies {
        let (feet, eye) = (body.feet, body.eye());
        let is_new = !fills.iter().any(|(cells, _)| cells.contains(&cell_of(feet, h)));
        // A porch leads everywhere, but is no better.
        if fills.len() < MOST_FILLS
            && is_new
            && rays.enclosure(eye) > WALLED
            && rays.is_under_sky(eye) != is_roofed
        {
            fills.push((fill(feet, rays, h), body));
        }
    }
    let larger = fills.into_iter().rev().filter(|(cells, _)| 2 * cells.len() > 3 * own);
    Some(larger.max_by_key(|(cells, _)| cells.len()).map_or(first, |(_, body)| body))
}

fn cell_of(point: Vec3, h: f64) -> [i64; 2] {
    [point.x, point.z].map(|at| (at / (CELL * h)).floor() as i64)
}

/// The cells that straight rays lead to, through any door.
fn fill(feet: Vec3, rays: &Raycaster, h: f64) -> FxHashSet<[i64; 2]> {
    let mut front = vec![feet + UP * HEIGHT * h];
    let mut cells = FxHashSet::from_iter([cell_of(feet, h)]);
    while let Some(from) = front.pop().filter(|_| cells.len() < ENOUGH) {
        for way in [Vec3::unit_x(), Vec3::unit_z(), -Vec3::unit_x(), -Vec3::unit_z()] {
            let to = from + way * CELL * h;
            let stops = |hit: &Hit| rays.is_solid(hit.face) && !rays.is_leaf(hit.instance);
            if !cells.contains(&cell_of(to, h))
                && rays.nearest_where(Ray::new(from, way, CELL * h), stops).0.is_none()
            {
                cells.insert(cell_of(to, h));
                front.push(to);
            }
        }
    }
    cells
}
