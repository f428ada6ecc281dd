//! Gives each waypoint the patch of floor that it stands for, trimmed to keep the body's radius from every wall.

use super::access::Surroundings;
use super::agent::Support;
use super::graph::{Graph, Node};
use crate::base::geometry::{Polygon, Vec3, clipped, unit};
use crate::base::plane::{Area, Point, at_height, in_plan};
use crate::scene::Obstacle;
use cgmath::InnerSpace;
use rayon::prelude::*;
use std::f64::consts::SQRT_2;

/// The side of the patch at an edge, in cells.
const EDGE_PATCH: f64 = 2.5;
const MOST_WALLS: usize = 10;

pub struct Patch {
    /// The point of the lattice, at the height of the floor, and the spacing there.
    pub centre: Vec3,
    pub side: f64,
    /// Beside a wall it has this outline, and elsewhere it is a square.
    pub outline: Option<Vec<Point>>,
    pub is_trap: bool,
}

pub fn all(graph: &Graph, surroundings: &Surroundings, traps: &[Vec<u32>]) -> Vec<Patch> {
    let mut is_trap = vec![false; graph.nodes.len()];
    traps.iter().flatten().for_each(|&node| is_trap[node as usize] = true);
    let patch = |((id, node), is_trap): ((usize, &Node), bool)| {
        (node.from.is_some() && (node.waypoint.support != Support::Unseen || is_trap))
            .then_some(())?;
        let (feet, side) = (node.waypoint.feet(), graph.width * f64::from(node.span));
        let (centre, radius) =
            (graph.point(node.cell, feet.y), node.waypoint.stand.body.build.radius);
        // The floor goes on beyond the last waypoint, as far as the wall lets it.
        let reach = if node.is_at_edge { EDGE_PATCH * side } else { side };
        let square = Area::centred(in_plan(centre), Point::new(reach, reach)).corners();
        let square: Polygon = square.into_iter().map(|corner| at_height(corner, feet.y)).collect();
        let lookout = radius + reach / SQRT_2 + (centre - feet).magnitude();
        let mut walls = surroundings.walls_around(id as u32, lookout).take(MOST_WALLS).peekable();
        let trim = |part: Polygon, wall: Obstacle| {
            let (near, margin) = (at_height(wall.point, feet.y), radius.min(wall.distance));
            unit(feet - near)
                .map_or(Polygon::new(), |way| clipped(&part, |at| (at - near).dot(way) - margin))
        };
        let outline = walls
            .peek()
            .is_some()
            .then(|| walls.fold(square, trim).into_iter().map(in_plan).collect());
        Some(Patch { centre, side, outline, is_trap })
    };
    graph.nodes.par_iter().enumerate().zip(is_trap).filter_map(patch).collect()
}
