//! Proves that a zone is sealed off from every place that was reached, by flood filling the air in it.
//!
//! No body of any kind gets into such a zone, so the costly search for a reason is spared.

use super::graph::Graph;
use crate::base::geometry::{Vec3, level};
use crate::scene::{Mask, Ray, Scene, Zone};
use crate::walk::Build;
use cgmath::{ElementWise, InnerSpace};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::f64::consts::SQRT_2;

/// The layers of points are this many eye heights apart, which is less than a crouched body's capsule.
const LAYER: f64 = 0.25;
/// A zone whose air has more points than this is not known to be sealed.
const MOST_POINTS: usize = 40_000;
const NEIGHBOURS: [[i32; 3]; 6] =
    [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1], [0, 1, 0], [0, -1, 0]];

/// The points are so close that a line of them runs through any gap that `slimmest` fits.
pub fn is_sealed(zone: &Zone, slimmest: Build, graph: &Graph, scene: &Scene) -> bool {
    let across = SQRT_2 * slimmest.radius;
    let spacing = Vec3::new(across, LAYER * slimmest.eye_height, across);
    let counts = zone.bounds.size().div_element_wise(spacing).map(f64::ceil);
    if counts.x * counts.y * counts.z > MOST_POINTS as f64 {
        return false;
    }
    let point = |cell: [i32; 3]| {
        zone.bounds.min + Vec3::from(cell.map(|at| f64::from(at) + 0.5)).mul_element_wise(spacing)
    };
    let is_in_a_body = |at: Vec3| {
        graph.around(at, 0).any(|node| {
            let body = graph.node(node).waypoint.stand.body;
            level(at - body.feet).magnitude() < body.build.radius
                && (body.feet.y..body.eye().y).contains(&at.y)
        })
    };
    let [xs, ys, zs] = [0, 1, 2].map(|axis| counts[axis] as i32);
    let all = (0..ys).flat_map(|y| (0..xs).flat_map(move |x| (0..zs).map(move |z| [x, y, z])));
    let mut open: VecDeque<_> = all.filter(|&cell| zone.holds(point(cell))).collect();
    let mut seen: FxHashSet<_> = open.iter().copied().collect();
    while let Some(cell) = open.pop_front() {
        let from = point(cell);
        if seen.len() > MOST_POINTS || scene.bounds.distance_to(from) > 0.0 || is_in_a_body(from) {
            return false;
        }
        for step in NEIGHBOURS {
            let next = [0, 1, 2].map(|axis| cell[axis] + step[axis]);
            let way = point(next) - from;
            let ray = Ray::new(from, way.normalize(), way.magnitude());
            if !seen.contains(&next) && !scene.occluded(ray, Mask::Solid) {
                seen.insert(next);
                open.push_back(next);
            }
        }
    }
    !seen.is_empty()
}
