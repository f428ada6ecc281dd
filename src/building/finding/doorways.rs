//! Closes the doorways that have no lintel, by carrying each free end of a wall straight on.
//! Lengths are in eye heights.

use crate::base::figure::{self, Figure};
use crate::base::geometry::Bounds;
use crate::base::plane::{Point, at_height};
use crate::base::tree::{Extent, Tree};
use cgmath::InnerSpace;

const WIDEST_DOORWAY: f64 = 1.15;
const THICKEST_WALL: f64 = 0.33;
/// A wall is at least this long, and this many times its thickness. A column is neither.
const SHORTEST_WALL: f64 = 0.15;
const STUBBIEST_WALL: f64 = 1.5;
/// The sine of the least angle between the end of a wall and its faces.
const SQUARE: f64 = 0.9;

/// A rectangle in each gap. The walls are on the left of their edges.
pub fn plugs(walls: &[Figure], h: f64) -> Vec<Vec<Point>> {
    let rings = || walls.iter().flatten();
    let edges: Vec<[Point; 2]> = rings().flat_map(|ring| figure::edges(ring)).collect();
    let around =
        |ends: [Point; 2]| Extent::holding(Bounds::around(ends.map(|end| at_height(end, 0.0))));
    let tree = Tree::build(edges.len(), |edge| around(edges[edge as usize]));
    let plug = |[a, b, c, d]: [Point; 4]| {
        let (thickness, end) = ((c - b).magnitude(), (c - b).normalize());
        let length = (b - a).magnitude().max((d - c).magnitude());
        let is_end = thickness < THICKEST_WALL * h
            && length > (SHORTEST_WALL * h).max(STUBBIEST_WALL * thickness)
            && (b - a).normalize().perp_dot(end) > SQUARE
            && end.perp_dot((d - c).normalize()) > SQUARE;
        let (middle, way) =
            is_end.then(|| ((b + c) / 2.0, Point::new(end.y, -end.x) * WIDEST_DOORWAY * h))?;
        let mut nearest = 1.0;
        tree.near(&around([middle, middle + way]), &mut |edge| {
            let [from, to] = edges[edge as usize];
            let facing = way.perp_dot(to - from);
            let [share, across] = [to - from, way].map(|it| (from - middle).perp_dot(it) / facing);
            if facing < 0.0 && (0.0..=1.0).contains(&across) && (0.0..nearest).contains(&share) {
                nearest = share;
            }
        });
        // It reaches a little into both sides, so that rounding leaves no crack.
        let (back, on) = (-0.01 * way, (nearest + 0.01) * way);
        (nearest < 1.0).then(|| vec![b + back, b + on, c + on, c + back])
    };
    let corners = rings().flat_map(|ring| {
        (0..ring.len()).map(|first| [0, 1, 2, 3].map(|next| ring[(first + next) % ring.len()]))
    });
    corners.filter_map(plug).collect()
}
