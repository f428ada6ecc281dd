//! Holds the edges, in plan, of all that the body came near, to tell how close it can go.

use crate::base::figure::{gap, nearest_on};
use crate::base::geometry::{Bounds, UP, Vec3};
use crate::base::plane::{Point, at_height, in_plan};
use crate::base::tree::{Extent, Tree};
use crate::walk::Build;
use cgmath::InnerSpace;

/// An edge counts on the floors that are within this many eye heights of the one that it was seen from.
const SAME_FLOOR: f64 = 0.15;

pub type Edge = [Point; 2];

pub struct Walls {
    /// Each is at the height of the floor that it was seen from.
    edges: Vec<[Vec3; 2]>,
    tree: Tree,
    pub build: Build,
}

impl Walls {
    pub fn new(mut edges: Vec<[Vec3; 2]>, build: Build) -> Self {
        edges.sort_unstable_by_key(|ends| ends.map(|end| [end.x, end.y, end.z].map(f64::to_bits)));
        edges.dedup();
        let tree =
            Tree::build(edges.len(), |edge| Extent::holding(Bounds::around(edges[edge as usize])));
        Self { edges, tree, build }
    }

    /// The edges that are within reach of a line on the floor.
    pub fn near(&self, line: [Vec3; 2], reach: f64) -> impl Iterator<Item = Edge> {
        let (Bounds { min, max }, height) =
            (Bounds::around(line), SAME_FLOOR * self.build.eye_height);
        let around = Vec3::new(reach, 0.0, reach) + UP * height;
        let region = Bounds { min: min - around, max: max + around };
        let edges = self.tree.sorted_near(region).map(|edge| self.edges[edge]);
        let edges = edges.filter(move |ends| (region.min.y..=region.max.y).contains(&ends[0].y));
        edges
            .map(|ends| ends.map(in_plan))
            .filter(move |&edge| gap(edge, line.map(in_plan)) < reach)
    }

    /// Whether a line keeps this share of the body's radius from every edge.
    pub fn is_clear(&self, line: [Vec3; 2], share: f64) -> bool {
        self.near(line, share * self.build.radius).next().is_none()
    }

    /// Moves feet that are too near to these edges out to the body's radius.
    pub fn pushed_out(&self, feet: Vec3, edges: &[Edge]) -> Vec3 {
        let push = |at: Point, &edge: &Edge| {
            let away = at - nearest_on(edge, at);
            let is_near =
                (f64::MIN_POSITIVE..self.build.radius.powi(2)).contains(&away.magnitude2());
            if is_near { at - away + away.normalize_to(self.build.radius) } else { at }
        };
        at_height(edges.iter().fold(in_plan(feet), push), feet.y)
    }
}
