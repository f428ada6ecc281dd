//! Gives each waypoint the patch of floor that it stands for, trimmed to keep the body's radius from every wall.

use super::access::paths::Paths;
use super::agent::Support;
use super::graph::Node;
use crate::base::figure::{distance, nearest_on};
use crate::base::geometry::{Polygon, Vec3, clipped};
use crate::base::plane::{Area, Point, at_height, in_plan};
use cgmath::InnerSpace;
use rayon::prelude::*;
use std::f64::consts::SQRT_2;

pub struct Patch {
    /// The point of the lattice, at the height of the floor, and the spacing there.
    pub centre: Vec3,
    pub side: f64,
    /// Beside a wall it has this outline, and elsewhere it is a square.
    pub outline: Option<Vec<Point>>,
    pub is_trap: bool,
}

pub fn all(paths: &Paths, traps: &[Vec<u32>]) -> Vec<Patch> {
    let (graph, mut is_trap) = (paths.graph, vec![false; paths.graph.nodes.len()]);
    traps.iter().flatten().for_each(|&node| is_trap[node as usize] = true);
    let patch = |(node, is_trap): (&Node, bool)| {
        (node.from.is_some() && (node.waypoint.support != Support::Unseen || is_trap))
            .then_some(())?;
        let (feet, side) = (node.waypoint.feet(), graph.width * f64::from(node.span));
        let (centre, radius) = (graph.point(node.cell, feet.y), paths.walls.build.radius);
        // The floor goes on beyond the last waypoint, as far as the wall lets it.
        let reach = if node.is_at_edge { 2.5 * side } else { side };
        let walls: Vec<_> = paths.walls.near([centre; 2], radius + reach / SQRT_2).collect();
        let square = Area::centred(in_plan(centre), Point::new(reach, reach));
        let outline = (!walls.is_empty()).then(|| trimmed(square, in_plan(feet), walls, radius));
        Some(Patch { centre, side, outline, is_trap })
    };
    graph.nodes.par_iter().zip(is_trap).filter_map(patch).collect()
}

/// Each wall in turn, from the nearest, cuts the square with the line that faces the feet. That line also deals
/// with every wall that lies behind it.
fn trimmed(square: Area, feet: Point, mut walls: Vec<[Point; 2]>, radius: f64) -> Vec<Point> {
    /// In radii.
    const FLUSH: f64 = 0.005;
    let mut part: Polygon =
        square.corners().into_iter().map(|corner| at_height(corner, 0.0)).collect();
    walls.sort_by_cached_key(|&wall| std::cmp::Reverse(distance(feet, wall).to_bits()));
    while let Some(near) = walls.pop().map(|wall| nearest_on(wall, feet)) {
        let away = (feet - near).magnitude().max(f64::MIN_POSITIVE);
        let before = |at: Point| (at - near).dot(feet - near) / away;
        part = clipped(&part, |at| before(in_plan(at)) - radius.min(away));
        walls.retain(|wall| wall.iter().any(|&end| before(end) > FLUSH * radius));
    }
    part.into_iter().map(in_plan).collect()
}
