//! Draws the points of a point cloud on a plan.

use super::sheet::rows_of;
use super::subject::Subject;
use crate::base::plane::{Area, Point};
use crate::scene::{Kind, Scene, is_cloud};
use rustc_hash::FxHashSet;

/// Points within this many eye heights of the plane are cut, and those as near to the floor are floor.
const SLAB: f64 = 0.08;
/// A scanner leaves few points on a far wall, so a plan also takes those this much higher.
const ABOVE_CUT: f64 = 0.35;
const DOTS_A_SIDE: f64 = 420.0;

/// The points that are on the floor, those between it and the cut, and those at the cut.
pub fn dots(scene: &Scene, subject: &Subject, shown: Area, h: f64) -> [Vec<Vec<Point>>; 3] {
    let (side, mut cells) = (shown.longest() / DOTS_A_SIDE, [(); 3].map(|()| FxHashSet::default()));
    let branches = scene.branches(Kind::Points);
    for (instance, points) in branches.roots().flat_map(|root| branches.contents(root)) {
        let (mesh, placement) = (scene.mesh(instance), scene.placement(instance));
        let is_shown = |point| scene.is_shown(scene.face(instance, Kind::Points, point));
        for &point in points.iter().filter(|&&point| is_cloud(mesh) && is_shown(point)) {
            let at = placement.point(mesh.point(point));
            let (seen, slab) = (subject.plane.view(at), (SLAB * h).max(side));
            let above = if subject.plane.is_level() { slab.max(ABOVE_CUT * h) } else { slab };
            if seen.z >= -above && shown.holds(seen.truncate()) {
                let is_low = subject.plane.is_level() && at.y > subject.floor + slab;
                let cell = ((seen.truncate() - shown.min) / side).map(|at| at as i64);
                cells[if seen.z <= slab { 2 } else { is_low.into() }].insert([cell.x, cell.y]);
            }
        }
    }
    cells.map(|cells| rows_of(cells.into_iter().collect(), shown.min, side))
}
