//! Sorts the voxels of a tile into tops, which can be stood on, and posts, which are in the way. Lengths are in metres.

use super::grid::{CELL, Cell, Grid, SIDE};
use super::voxels::Voxel;
use crate::base::geometry::{Vec3, ZERO};
use crate::base::plane::{Point, in_plan};
use crate::base::scatter::Scatter;
use cgmath::InnerSpace;

/// A run of voxels that is no taller than this may be part of a level surface.
const THICKEST_TOP: f64 = 0.11;
/// It is, if this many such runs within `AROUND` columns are level with it, and spread this widely both ways.
const FEWEST_LEVEL: f64 = 5.0;
const AROUND: i32 = 2;
const NARROWEST_SPREAD: f64 = 0.025;
/// Runs are level within this height, plus this much for each metre between them.
const ROUGHNESS: f64 = 0.03;
const SLOPE: f64 = 0.6;
/// A post goes on across a gap that is no taller than this.
const TALLEST_GAP: f64 = 0.3;
/// A post that is no taller than this is a step, unless something beside it rises `LEDGE` higher.
const TALLEST_STEP: f64 = 0.3;
const LEDGE: f64 = 0.08;
/// So few points beside a wall are strays.
const STRAYS: f64 = 2.0;

/// An upright piece of a surface.
#[derive(Clone, Copy, Debug)]
pub struct Post {
    pub at: Point,
    pub low: f64,
    pub high: f64,
}

impl Post {
    pub fn height(&self) -> f64 {
        self.high - self.low
    }
}

/// Only the tile's own columns are filled.
#[derive(Default)]
pub struct Columns {
    pub posts: Grid<Post>,
    /// The height of each level surface.
    pub tops: Grid<f32>,
}

/// Voxels that are stacked with no gap.
#[derive(Clone, Copy)]
struct Run {
    middle: Vec3,
    weight: f64,
    low: f64,
    high: f64,
}

impl Run {
    fn of(voxels: &[Voxel]) -> Self {
        // The floor and the ceiling would pull a wall toward the middle of its column.
        let inner = if voxels.len() > 3 { &voxels[1..voxels.len() - 1] } else { voxels };
        let (sum, weight) =
            inner.iter().fold((ZERO, 0.0), |(sum, all), it| (sum + it.sum, all + it.weight));
        Self {
            middle: sum / weight,
            weight,
            low: voxels[0].low,
            high: voxels[voxels.len() - 1].high,
        }
    }

    fn joined(self, above: &Self) -> Self {
        let weight = self.weight + above.weight;
        let middle = (self.middle * self.weight + above.middle * above.weight) / weight;
        Self { middle, weight, high: above.high, ..self }
    }

    fn is_thin(&self) -> bool {
        self.high - self.low <= THICKEST_TOP
    }

    /// The smoothed height of the level surface that this is part of, if it is.
    fn top(&self, runs: &Grid<Run>, cell: Cell) -> Option<f64> {
        let (mut plan, mut sum, mut count) = (Scatter::default(), 0.0, 0.0);
        for other in self.is_thin().then(|| runs.around(cell, AROUND))?.filter(|it| it.is_thin()) {
            let way = other.middle - self.middle;
            if way.y.abs() <= ROUGHNESS + SLOPE * 3.0 * CELL
                && way.y.abs() <= ROUGHNESS + SLOPE * in_plan(way).magnitude()
            {
                plan.add(way, 1.0);
                if way.y.abs() <= ROUGHNESS {
                    (sum, count) = (sum + way.y, count + 1.0);
                }
            }
        }
        let is_level = plan.weight() >= FEWEST_LEVEL && plan.plan_axes()[0].1 >= NARROWEST_SPREAD;
        is_level.then_some(self.middle.y + sum / count)
    }
}

impl Columns {
    pub fn of(voxels: &Grid<Voxel>) -> Self {
        let runs = Grid::build(|cell, runs| {
            runs.extend(voxels.at(cell).chunk_by(|a, b| b.low - a.high < 1.5 * CELL).map(Run::of))
        });
        let mut upright = Vec::new();
        let level = Grid::build(|cell, tops| {
            let mut column: Vec<Run> = Vec::new();
            for run in runs.at(cell) {
                match (run.top(&runs, cell), column.last_mut()) {
                    (Some(top), _) => tops.push(top as f32),
                    (None, Some(last)) if run.low - last.high < TALLEST_GAP => {
                        *last = last.joined(run)
                    }
                    (None, _) => column.push(*run),
                }
            }
            upright.push(column);
        });
        let mut upright = upright.into_iter();
        let upright = Grid::build(|_, runs| runs.extend(upright.next().into_iter().flatten()));
        let is_own = |cell: &Cell| cell.iter().all(|at| (0..SIDE).contains(at));
        let own = |cell: Cell| upright.at(cell).iter().filter(move |_| is_own(&cell));
        let posts = Grid::build(|cell, posts| {
            let is_stray = |run: &Run| {
                let is_wall = |it: &Run| it.low < run.low - LEDGE && it.high > run.high + LEDGE;
                run.weight <= STRAYS && upright.around(cell, AROUND).any(is_wall)
            };
            let post = |run: &Run| Post { at: in_plan(run.middle), low: run.low, high: run.high };
            posts.extend(own(cell).filter(|run| !is_stray(run)).map(post));
        });
        let tops = Grid::build(|cell, tops| {
            // From below, a scanner sees the risers of a stair and none of its treads.
            let is_step = |run: &&Run| {
                let rises =
                    |it: &Run| it.high > run.high + LEDGE && it.low < run.high + TALLEST_GAP;
                run.high - run.low <= TALLEST_STEP && !upright.around(cell, AROUND).any(rises)
            };
            tops.extend(level.at(cell).iter().filter(|_| is_own(&cell)));
            tops.extend(own(cell).filter(is_step).map(|run| run.high as f32));
        });
        Self { posts, tops }
    }

    pub fn is_empty(&self) -> bool {
        self.posts.is_empty() && self.tops.is_empty()
    }
}

/// A tile in the middle of its eight neighbours, row by row.
pub struct Neighbourhood<'a>(pub [&'a Columns; 9]);

impl Neighbourhood<'_> {
    fn find(&self, cell: Cell) -> (&Columns, Cell, Point) {
        let [x, z] = cell.map(|at| at.div_euclid(SIDE));
        let corner = Point::new(x.into(), z.into()) * f64::from(SIDE) * CELL;
        (self.0[(3 * z + x + 4) as usize], cell.map(|at| at.rem_euclid(SIDE)), corner)
    }

    pub fn posts(&self, cell: Cell) -> impl Iterator<Item = Post> {
        let (columns, cell, corner) = self.find(cell);
        columns.posts.at(cell).iter().map(move |post| Post { at: post.at + corner, ..*post })
    }

    pub fn tops(&self, cell: Cell) -> &[f32] {
        let (columns, cell, _) = self.find(cell);
        columns.tops.at(cell)
    }
}
