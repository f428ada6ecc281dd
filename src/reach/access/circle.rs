//! Finds the largest empty circle whose centre is inside an outline, by branch and bound on a quadtree.

use crate::base::figure::{self, Figure, distance, nearest_on};
use crate::base::geometry::{Polygon, clipped};
use crate::base::plane::{Area, Point, at_height, in_plan};
use cgmath::InnerSpace;
use std::f64::consts::SQRT_2;
use std::ops::Range;

/// A search ends after this many looks, with the best that it has found.
const MOST_LOOKS: u32 = 10_000;

#[derive(Clone, Copy, Debug)]
pub struct Circle {
    pub centre: Point,
    pub radius: f64,
}

/// What is nearest to a point.
#[derive(Clone, Copy)]
pub struct Nearest {
    /// It is negative where no centre may be, and then says how far that goes on.
    pub distance: f64,
    pub edge: Option<[Point; 2]>,
}

#[derive(Clone, Copy)]
struct Cell {
    centre: Point,
    half: f64,
    nearest: Nearest,
    /// Where one straight edge of the outline runs through the cell: that edge, with the inside to its left.
    border: Option<[Point; 2]>,
}

impl Cell {
    /// No circle with its centre in the cell is larger. The mean of the distances to two edges is convex, so it is
    /// greatest at a corner. That ends the search at once between parallel walls.
    fn bound(&self, others: &[Self]) -> f64 {
        let square = Area::centred(self.centre, Point::new(2.0, 2.0) * self.half).corners();
        let square: Polygon = square.into_iter().map(|corner| at_height(corner, 0.0)).collect();
        let corners = match self.border {
            Some([from, to]) => clipped(&square, |at| (to - from).perp_dot(in_plan(at) - from)),
            None => square,
        };
        let between = |other: &Self| {
            let (one, other) = (self.nearest.edge?, other.nearest.edge?);
            let mean = |at: Point| (distance(at, one) + distance(at, other)) / 2.0;
            Some(corners.iter().map(|&corner| mean(in_plan(corner))).fold(0.0, f64::max))
        };
        others.iter().filter_map(between).fold(self.nearest.distance + SQRT_2 * self.half, f64::min)
    }
}

fn quarters(centre: Point, offset: f64) -> [Point; 4] {
    [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
        .map(|way| centre + Point::from(way) * offset)
}

pub struct Search<'a> {
    pub outline: &'a [Figure],
    /// No smaller radius is looked for, and the search ends at one that is as large as the end.
    pub radii: Range<f64>,
    pub tolerance: f64,
    /// Is also told the radius to beat.
    pub nearest: &'a dyn Fn(Point, f64) -> Nearest,
}

impl Search<'_> {
    /// The radius is 0 if there is no room anywhere.
    pub fn largest(&self) -> Circle {
        let area = Area::around(self.outline.concat().concat());
        let mut best = Circle { centre: area.centre(), radius: 0.0 };
        let mut open = Vec::from_iter(
            self.look(area.centre(), area.longest() / 2.0, &mut best)
                .map(|cell| (cell, f64::INFINITY)),
        );
        let mut looks = 0;
        while let Some((cell, bound)) = open.pop() {
            if best.radius >= self.radii.end || looks > MOST_LOOKS {
                break;
            } else if bound <= best.radius.max(self.radii.start) + self.tolerance
                || cell.half < self.tolerance / 2.0
            {
                continue;
            }
            let centres = quarters(cell.centre, cell.half / 2.0).into_iter();
            let mut cells: Vec<Cell> =
                centres.filter_map(|at| self.look(at, cell.half / 2.0, &mut best)).collect();
            cells.sort_by(|a, b| a.nearest.distance.total_cmp(&b.nearest.distance));
            let known = [&cells[..], &[cell]].concat();
            open.extend(cells.iter().map(|cell| (*cell, cell.bound(&known))));
            looks += 4;
        }
        best
    }

    /// Measures a cell at its centre. `None` if it is wholly outside the outline.
    fn look(&self, centre: Point, half: f64, best: &mut Circle) -> Option<Cell> {
        let mut offer = |centre: Point, may_count: bool| {
            let nearest = (self.nearest)(centre, best.radius);
            if may_count && nearest.distance > best.radius {
                *best = Circle { centre, radius: nearest.distance };
            }
            nearest
        };
        let is_inside = self.outline.iter().any(|figure| figure::holds(figure, centre));
        let edges = self.outline.iter().flatten().flat_map(|ring| figure::edges(ring));
        let near: Vec<_> = edges.filter(|&edge| distance(centre, edge) <= SQRT_2 * half).collect();
        if !is_inside {
            let rims = near.iter().map(|&edge| nearest_on(edge, centre));
            offer(rims.min_by_key(|rim| (rim - centre).magnitude().to_bits())?, true);
        }
        let border = match near[..] {
            [[from, to]] => match (to - from).perp_dot(centre - from) {
                0.0 => None,
                side if (side > 0.0) == is_inside => Some([from, to]),
                _ => Some([to, from]),
            },
            _ => None,
        };
        Some(Cell { centre, half, nearest: offer(centre, is_inside), border })
    }
}
