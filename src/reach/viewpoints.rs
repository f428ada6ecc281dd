//! Spreads viewpoints over a navigation grid: close together in rooms and among things, and far apart in the open.

use super::nav_grid::{BLOCK, Block, NavGrid, Point};
use crate::base::geometry::{UP, Vec3, ZERO};
use crate::walk::Walk;
use cgmath::MetricSpace;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// Viewpoints are two to the power of this many blocks apart, at their closest.
const FINEST: u32 = 1;
/// In a room they are at most this many doublings farther apart.
const COARSER_IN_A_ROOM: u32 = 1;
/// They are spread out until there are no more than this many.
const MOST_VIEWPOINTS: usize = 12_000;

pub struct Viewpoint {
    pub eye: Vec3,
    /// The width of the floor that it stands for.
    pub spacing: f64,
    /// The index of its zone among the building's.
    pub zone: Option<usize>,
    pub is_in_the_open: bool,
}

pub struct Viewpoints {
    pub all: Vec<Viewpoint>,
    /// The viewpoint of each plate and then each foothold, block by block.
    pub of_places: Vec<u32>,
}

struct Place {
    block: Point,
    eye: Vec3,
    zone: Option<usize>,
}

impl Viewpoints {
    pub fn of(grid: &NavGrid, walk: &Walk) -> Self {
        let (zones, build) = (walk.building.places(), walk.build());
        let in_block = |(&block, Block { plates, footholds }): (&Point, &Block)| {
            let on_plates =
                plates.iter().map(|it| (it.middle, it.middle + UP * build.upright_eye()));
            let all = on_plates.chain(footholds.iter().map(|it| (it.body.feet, it.body.eye())));
            let zone = |feet| zones.zones.element_offset(build.zone_at(zones, feet)?);
            Vec::from_iter(all.map(|(feet, eye)| Place { block, eye, zone: zone(feet) }))
        };
        let places: Vec<Place> = grid.blocks.par_iter().flat_map_iter(in_block).collect();
        let clearances = clearances(grid);
        let spread = |finest| Self::spread(grid, &places, &clearances, finest, build.eye_height);
        // Rooms and storeys keep theirs however far apart they are, so the count may never fall that low.
        let is_done = |(spread, finest): &(Self, u32)| {
            spread.all.len() <= MOST_VIEWPOINTS || *finest == i32::BITS / 2
        };
        let done = (FINEST..).map(|finest| (spread(finest), finest)).find(is_done);
        done.expect("the search has an end").0
    }

    fn spread(
        grid: &NavGrid,
        places: &[Place],
        clearances: &FxHashMap<Point, u32>,
        finest: u32,
        eye_height: f64,
    ) -> Self {
        let (mut numbers, mut all, mut sums) = (FxHashMap::default(), Vec::new(), Vec::new());
        let group = |&Place { block, eye, zone }: &Place| {
            let clear = clearances.get(&block).map_or(i32::BITS / 2, |it| it.max(&1).ilog2());
            let most = if zone.is_some() { finest + COARSER_IN_A_ROOM } else { u32::MAX };
            let level = clear.clamp(finest, most);
            let spacing = grid.spacing * f64::from(BLOCK << level);
            let tall = if level > finest { spacing.max(eye_height) } else { eye_height };
            let storey = ((eye.y - grid.origin.y) / tall + 0.5).floor() as i64;
            let key = (level, block.map(|at| at >> level), storey, zone);
            let number = *numbers.entry(key).or_insert_with(|| {
                let is_in_the_open = zone.is_none() && level > finest;
                all.push(Viewpoint { eye, spacing, zone, is_in_the_open });
                sums.push((ZERO, 0.0));
                all.len() as u32 - 1
            });
            let (sum, count) = &mut sums[number as usize];
            (*sum, *count) = (*sum + eye, *count + 1.0);
            number
        };
        let of_places: Vec<u32> = places.iter().map(group).collect();
        for (place, &number) in places.iter().zip(&of_places) {
            let (own, (sum, count)) = (&mut all[number as usize].eye, sums[number as usize]);
            if place.eye.distance2(sum / count) < own.distance2(sum / count) {
                *own = place.eye;
            }
        }
        Self { all, of_places }
    }
}

/// The number of blocks from each block to the nearest in which the body was stopped, by a breadth-first search.
fn clearances(grid: &NavGrid) -> FxHashMap<Point, u32> {
    let is_blocked = |block: &Block| block.footholds.iter().any(|it| it.leeway != [1.0; 4]);
    let blocked = grid.blocks.iter().filter(|(_, block)| is_blocked(block));
    let mut open: VecDeque<(Point, u32)> = blocked.map(|(&number, _)| (number, 0)).collect();
    let mut found: FxHashMap<Point, u32> = open.iter().copied().collect();
    while let Some(([x, z], distance)) = open.pop_front() {
        for next in (0..9).map(|at| [x + at % 3 - 1, z + at / 3 - 1]) {
            if grid.blocks.contains_key(&next) && !found.contains_key(&next) {
                found.insert(next, distance + 1);
                open.push_back((next, distance + 1));
            }
        }
    }
    found
}
