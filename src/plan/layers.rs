//! Draws the layers of a plan that are not cut from triangles: points and reached floor.

use super::sheet::rows_of;
use super::subject::Subject;
use crate::base::plane::{Area, Point, in_plan};
use crate::reach::Reach;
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

/// The floor that has been reached beneath the cut, and the traps. Only the highest of each place shows.
pub fn squares(reach: &Reach, subject: &Subject, h: f64) -> [Vec<Vec<Point>>; 2] {
    let lower = subject.storey.and_then(|storey| storey.checked_sub(1));
    let beneath = lower.map_or(f64::NEG_INFINITY, |lower| subject.storeys[lower] + h);
    let Some(first) = reach.squares.first() else { return Default::default() };
    let (corner, mut highest) = (in_plan(first.centre), std::collections::BTreeMap::new());
    let below_cut = reach.squares.iter().filter(|square| square.centre.y < subject.plane.value);
    for square in below_cut.filter(|square| square.centre.y >= beneath || square.is_trap) {
        let cell = ((in_plan(square.centre) - corner) / square.side).map(|at| at.round() as i64);
        let known = highest.entry((square.side.to_bits(), [cell.x, cell.y])).or_insert(square);
        *known = if square.centre.y > known.centre.y { square } else { known };
    }
    [false, true].map(|is_trap| {
        let squares = highest.iter().filter(|(_, square)| square.is_trap == is_trap);
        let cells: Vec<_> = squares.map(|(&key, _)| key).collect();
        let rows = cells.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| {
            let side = f64::from_bits(alike[0].0);
            let cells = alike.iter().map(|key| key.1).collect();
            rows_of(cells, corner - Point::new(side, side) / 2.0, side)
        });
        rows.collect()
    })
}
