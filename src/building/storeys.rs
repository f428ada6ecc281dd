//! Finds storeys as the peaks in a histogram of the floors' heights. Lengths are in eye heights.

use super::floors::{COLUMNS, Floor, Floors};

/// Floors within this of each other are one level.
const SAME_FLOOR: f64 = 0.06;
/// Storeys are at least this far apart.
pub const LOWEST_STOREY: f64 = 1.15;
/// A storey has this share of the floor of the largest, and the largest this share of all floors.
const SMALLEST_STOREY: f64 = 0.15;
const LARGEST_STOREY: f64 = 0.08;
/// Fewer samples than this say nothing.
pub const FEWEST_FLOORS: usize = 4;
/// A floor under a ceiling counts as this many under the sky.
const ROOM_IN_YARDS: usize = 6;

pub struct Storey {
    /// Of its floor.
    pub height: f64,
    /// Points of its floor that are indoors, and not on furniture.
    pub spots: Vec<Floor>,
}

/// From the lowest. The widest levels are storeys, and those near them are furniture.
pub fn find(floors: &Floors, h: f64) -> Vec<Storey> {
    let indoors = &floors.indoors[..];
    let around = |floor: &Floor| {
        let [first, end] = [-1.0, 1.0].map(|side| {
            indoors.partition_point(|other| other.at.y < floor.at.y + side * SAME_FLOOR * h)
        });
        &indoors[first..end]
    };
    let mut levels: Vec<&[Floor]> = indoors.iter().map(around).collect();
    // A yard has walls too, and may lie a few steps below the floor that matters.
    let weight = |floor: &Floor| if floor.ceiling.is_some() { ROOM_IN_YARDS } else { 1 };
    levels.sort_by_cached_key(|level| std::cmp::Reverse(level.iter().map(weight).sum::<usize>()));
    let largest = levels.iter().map(|level| level.len()).max().unwrap_or(0);
    let fewest = (LARGEST_STOREY * COLUMNS as f64 * floors.cover) as usize / floors.stride;
    let mut storeys: Vec<Storey> = Vec::new();
    for level in levels.into_iter().filter(|_| largest >= fewest) {
        let height = level[level.len() / 2].at.y;
        if level.len() >= FEWEST_FLOORS.max((SMALLEST_STOREY * largest as f64) as usize)
            && storeys.iter().all(|other| (other.height - height).abs() >= LOWEST_STOREY * h)
        {
            storeys.push(Storey { height, spots: level.to_vec() });
        }
    }
    storeys.sort_by(|a, b| a.height.total_cmp(&b.height));
    storeys
}
