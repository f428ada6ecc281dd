//! Finds the openings in the outer walls of a plan, as the gaps between jambs.

use super::rooms::ZoneOutline;
use super::slice::{Role, Slice};
use crate::base::figure::{self, edges};
use crate::base::plane::{Area, Point};
use std::ops::RangeInclusive;

/// In eye heights: the depths that a jamb may have, and the widths that an opening may have.
const JAMBS: RangeInclusive<f64> = 0.04..=0.6;
const WIDTHS: RangeInclusive<f64> = 0.15..=5.0;
/// In eye heights. A solid that is no larger is part of a window, and no wall.
const WIDEST_FRAME: f64 = 0.1;
/// In eye heights. Places that are nearer together than this are the same.
const SAME: f64 = 0.003;
/// With more edges than this, the walls are no architect's, and are not searched.
const MOST_EDGES: usize = 30_000;

/// The openings of the walls that face one edge of the page.
pub struct Side {
    /// The axis that the side runs along.
    pub along: usize,
    /// It is -1 for the top and the left, and 1 for the bottom and the right.
    pub outward: f64,
    /// The corners of the building and the jambs, in order.
    pub stops: Vec<f64>,
}

pub fn sides(slice: &Slice, rooms: &[ZoneOutline], walls: Area, h: f64) -> Vec<Side> {
    let solids = slice.solids(|role| matches!(role, Role::Wall | Role::Unknown));
    let solids = solids.filter(|it| Area::around(it.concat()).longest() > WIDEST_FRAME * h);
    let solids: Vec<_> =
        solids.filter(|it| it.iter().flatten().all(|&at| walls.holds(at))).cloned().collect();
    let united = figure::filled(&solids.concat(), true);
    let united: Vec<_> = united.iter().map(|it| figure::simplified(it, SAME * h)).collect();
    let faces: Vec<[Point; 2]> = united.iter().flatten().flat_map(|ring| edges(ring)).collect();
    if faces.len() > MOST_EDGES {
        return Vec::new();
    }
    let rings = rooms.iter().flat_map(|room| room.figures.iter().flatten());
    let screens: Vec<_> = rings.flat_map(|ring| edges(ring)).chain(faces.iter().copied()).collect();
    let is_solid = |at| united.iter().any(|solid| figure::holds(solid, at));
    let mut sides = Vec::new();
    for (along, across) in [(0, 1), (1, 0)] {
        let mut gaps = Vec::new();
        for jamb in faces.iter().map(|&face| Area::around(face)) {
            if jamb.size()[along] > SAME * h || !JAMBS.contains(&(jamb.size()[across] / h)) {
                continue;
            }
            for way in [-1.0, 1.0] {
                let mut from = jamb.centre();
                from[along] += way * SAME * h;
                let width = distance(&faces, from, along, way).map(|it| it + SAME * h);
                if let Some(width) =
                    width.filter(|it| WIDTHS.contains(&(it / h)) && !is_solid(from))
                {
                    let mut other = jamb.centre();
                    other[along] += way * width;
                    gaps.push(jamb.union(Area::around([other])));
                }
            }
        }
        for outward in [-1.0, 1.0] {
            let is_outer = |gap: &&Area| {
                let mut from = gap.centre();
                from[across] += outward * (gap.size()[across] / 2.0 + SAME * h);
                let hides_it = |other: &Area| {
                    (other.min[along]..other.max[along]).contains(&from[along])
                        && outward * (other.centre()[across] - from[across]) > 0.0
                };
                distance(&screens, from, across, outward).is_none() && !gaps.iter().any(hides_it)
            };
            let outer = gaps.iter().filter(is_outer).chain([&walls]);
            let mut stops: Vec<f64> =
                outer.flat_map(|gap| [gap.min[along], gap.max[along]]).collect();
            stops.sort_by(f64::total_cmp);
            stops.dedup_by(|later, earlier| *later - *earlier < SAME * h);
            sides.extend((stops.len() > 2).then_some(Side { along, outward, stops }));
        }
    }
    sides
}

/// How far it is to the nearest edge, going one way along an axis.
fn distance(edges: &[[Point; 2]], from: Point, axis: usize, way: f64) -> Option<f64> {
    let other = 1 - axis;
    let crossed =
        edges.iter().filter(|[a, b]| (a[other] > from[other]) != (b[other] > from[other]));
    let distances = crossed.map(|[a, b]| {
        let share = (from[other] - a[other]) / (b[other] - a[other]);
        way * (a[axis] + (b[axis] - a[axis]) * share - from[axis])
    });
    distances.filter(|&distance| distance > 0.0).reduce(f64::min)
}
