//! Finds storeys as the peaks in a histogram of the floors' heights. Lengths are in eye heights.

use super::floors::{COLUMNS, Floor, Floors};
use super::raycaster::{Raycaster, headings};
use crate::base::geometry::{Bounds, UP};
use std::sync::Arc;

/// Floors within this of each other are one level.
pub const SAME_FLOOR: f64 = 0.06;
/// One storey is at least this far above another, and a split level this far above its neighbour.
pub const LOWEST_STOREY: f64 = 1.15;
const LOWEST_SPLIT: f64 = 0.6;
/// A split level that no declared flight ends on has this share of the floor of the largest level.
const SMALLEST_SPLIT: f64 = 0.3;
/// Its floor carries on this far all round, which the tops of shelves and counters do not.
const SPLIT_WIDTH: f64 = 0.5;
/// The top of a flight is within this of the level that it leads to.
const TOP_RISER: f64 = 0.15;
/// A storey has this share of the floor of the largest, and the largest this share of all floors.
const SMALLEST_STOREY: f64 = 0.15;
const LARGEST_STOREY: f64 = 0.08;
/// Fewer samples than this say nothing.
pub const FEWEST_FLOORS: usize = 4;
/// A floor under a ceiling counts as this many under the sky.
const ROOM_IN_YARDS: usize = 6;

pub struct Storey {
    /// What the file calls it.
    pub name: Option<Arc<str>>,
    /// The height of its floor.
    pub height: f64,
    /// Points of its floor that are indoors, and not on furniture.
    pub spots: Vec<Floor>,
}

/// For each of these floors, which are in order of height, those that are level with it and their
/// usual height. The widest come first.
pub fn levels(floors: &[Floor], h: f64) -> Vec<(f64, &[Floor])> {
    let around = |floor: &Floor| {
        let [first, end] = [-1.0, 1.0].map(|side| {
            floors.partition_point(|other| other.at.y < floor.at.y + side * SAME_FLOOR * h)
        });
        let level = floors.get(first..end)?;
        Some((level.get(level.len() / 2)?.at.y, level))
    };
    let mut levels: Vec<_> = floors.iter().filter_map(around).collect();
    // A yard has walls too, and may lie a few steps below the floor that matters.
    let weight = |floor: &Floor| if floor.ceiling.is_some() { ROOM_IN_YARDS } else { 1 };
    levels.sort_by_cached_key(|level| std::cmp::Reverse(level.1.iter().map(weight).sum::<usize>()));
    levels
}

/// Adds the widest levels that are not near a storey, and sorts them all from the lowest.
pub fn fill_gaps(
    storeys: &mut Vec<Storey>,
    floors: &Floors,
    stairs: &[Bounds],
    rays: &Raycaster,
    h: f64,
) {
    // The top of a suspended ceiling is level too, and a file that names its storeys names its slabs.
    let could_be_storey = |floor: &&Floor| storeys.is_empty() || floor.is_slab || !floor.is_element;
    let indoors: Vec<Floor> = floors.indoors.iter().filter(could_be_storey).copied().collect();
    let levels = levels(&indoors, h);
    let largest = levels.iter().map(|level| level.1.len()).max().unwrap_or(0);
    let fewest = (LARGEST_STOREY * COLUMNS as f64 * floors.cover) as usize / floors.stride;
    let mut tried = Vec::new();
    for (height, level) in levels.into_iter().filter(|_| largest >= fewest) {
        let is_apart =
            |others: &[f64], gap: f64| others.iter().all(|other| (other - height).abs() >= gap * h);
        let heights: Vec<f64> = storeys.iter().map(|storey| storey.height).collect();
        if level.len() < FEWEST_FLOORS.max((SMALLEST_STOREY * largest as f64) as usize)
            || !is_apart(&heights, LOWEST_SPLIT)
            || !is_apart(&tried, SAME_FLOOR / 2.0)
        {
            continue;
        }
        tried.push(height);
        let has_stairs =
            || stairs.iter().any(|flight| !is_apart(&[flight.min.y, flight.max.y], TOP_RISER));
        // A sunken yard or a terrace is no split level of the house beside it.
        let is_split = || {
            storeys
                .iter()
                .all(|other| other.spots.is_empty() || is_roofed(&other.spots) == is_roofed(level))
                && (level.len() as f64 >= SMALLEST_SPLIT * largest as f64 || has_stairs())
                && 3 * level.iter().filter(|floor| is_wide(floor, rays, h)).count() >= level.len()
        };
        if is_apart(&heights, LOWEST_STOREY) || is_split() {
            storeys.push(Storey { name: None, height, spots: level.to_vec() });
        }
    }
    storeys.sort_by(|a, b| a.height.total_cmp(&b.height));
}

/// Whether most of these floors have a ceiling.
pub fn is_roofed(floors: &[Floor]) -> bool {
    2 * floors.iter().filter(|floor| floor.ceiling.is_some()).count() > floors.len()
}

fn is_wide(floor: &Floor, rays: &Raycaster, h: f64) -> bool {
    headings(4).all(|pose| {
        let beside = floor.at + (pose.heading() * SPLIT_WIDTH + UP * SAME_FLOOR) * h;
        rays.cast(beside, -UP, 2.0 * SAME_FLOOR * h).is_some()
    })
}
