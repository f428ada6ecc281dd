//! Carries a wall down to the floor where only its top was seen, unless that is a doorway. Lengths are in metres.

use super::columns::{Neighbourhood, Post};
use super::filling::Floors;
use super::grid::{Cell, sector, window};
use std::ops::Range;

/// A shadow on a wall reaches these heights, and at least this much of the wall is seen above it.
const SHADOWS: Range<f64> = 0.6..2.9;
const SHORTEST_LINTEL: f64 = 0.1;
/// A floor is unseen if no top is within this height of it, in this many columns each way.
const SAME_FLOOR: f64 = 0.08;
const THRESHOLD: i32 = 3;
/// In columns. Things that stand between these distances, in this many of eight directions, hem a place in.
const NEAR: [i32; 2] = [6, 20];
const HEMMED_IN: u32 = 6;
/// They reach this height.
const CHEST: f64 = 1.4;

/// The missing parts of the walls in a column. The floor ends at an outer wall, and at a window's glass. A wall
/// between two rooms is missing only where furniture hides it on both sides.
pub fn at<'a>(
    cell: Cell,
    floors: &'a Floors,
    tiles: &'a Neighbourhood,
) -> impl Iterator<Item = Post> + 'a {
    floors.tops.at(cell).iter().filter_map(move |&top| {
        let floor = f64::from(top);
        let is_floor = |other: &f32| (f64::from(*other) - floor).abs() <= SAME_FLOOR;
        let lintel = tiles
            .posts(cell)
            .find(|it| SHADOWS.contains(&(it.low - floor)) && it.height() >= SHORTEST_LINTEL)?;
        let is_unseen =
            || !window(cell, THRESHOLD).any(|near| tiles.tops(near).iter().any(is_floor));
        let is_shadow = floors.edges_at(cell).iter().any(is_floor)
            || is_unseen() && is_hemmed_in(cell, floor + CHEST, tiles);
        is_shadow.then_some(Post { low: floor, high: lintel.low, ..lintel })
    })
}

fn is_hemmed_in(cell: Cell, y: f64, tiles: &Neighbourhood) -> bool {
    let ways = window([0, 0], NEAR[1])
        .filter(|[x, z]| (NEAR[0].pow(2)..=NEAR[1].pow(2)).contains(&(x * x + z * z)));
    let is_taken = |[x, z]: &Cell| {
        tiles.posts([cell[0] + x, cell[1] + z]).any(|post| (post.low..post.high).contains(&y))
    };
    ways.filter(is_taken).fold(0, |all, way| all | sector(way)).count_ones() >= HEMMED_IN
}
