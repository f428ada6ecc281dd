//! Answers what is nearest, in plan, to a body that stands on the lattice: a wall, a thing, a door or a brink.
//!
//! The body counts as an upright cylinder, from the highest step that it takes to the top of its head.

use crate::base::figure::distance;
use crate::base::geometry::{Bounds, Vec3, area_normal, level, unit};
use crate::base::plane::{Point, at_height, in_plan};
use crate::base::tree::{Extent, Tree};
use crate::reach::graph::{Graph, Node};
use crate::scene::{Obstacle, Scene, Source};
use crate::walk::Build;
use cgmath::InnerSpace;
use rayon::prelude::*;

/// A waypoint looks for what stopped it this many cells beyond the body's side.
const LOOKOUT: f64 = 1.5;
/// A brink is traced along this many tracks from each waypoint beside it.
const FAN: u32 = 32;
/// The body's middle has been over a point if it came within this share of its radius.
const OVER: f64 = 0.95;

pub struct Clearance<'a> {
    pub scene: &'a Scene,
    pub graph: &'a Graph,
    pub build: Build,
    /// The edges of the floor that stop a body on wheels.
    brinks: Vec<[Vec3; 2]>,
    tree: Tree,
}

impl<'a> Clearance<'a> {
    pub fn new(scene: &'a Scene, graph: &'a Graph, build: Build) -> Self {
        let mut clearance = Self { scene, graph, build, brinks: Vec::new(), tree: Tree::default() };
        let edge = graph.nodes.par_iter().filter(|node| build.rolls && node.is_at_edge);
        let brinks: Vec<_> = edge.flat_map_iter(|node| clearance.brinks_around(node)).collect();
        let extent = |brink: u32| Extent::holding(Bounds::around(brinks[brink as usize]));
        clearance.tree = Tree::build(brinks.len(), extent);
        Self { brinks, ..clearance }
    }

    /// How far from its middle a waypoint looks for what stopped it.
    pub fn lookout(&self, node: &Node) -> f64 {
        self.build.radius + LOOKOUT * self.graph.width * f64::from(node.span)
    }

    /// Joins the points at which neighbouring tracks leave the smooth floor.
    fn brinks_around(&self, node: &Node) -> Vec<[Vec3; 2]> {
        let body = node.waypoint.stand.body.built(self.build);
        let mut ends = body.brinks(self.lookout(node), FAN, self.scene);
        ends.extend_from_within(..2);
        // A track that has gone past a corner ends on another edge, and must not be joined to its neighbour.
        let brink = |&[before, end, after]: &[Option<Vec3>; 3]| {
            let (end, line) = (end?, before.zip(after).map(<[Vec3; 2]>::from));
            let is_straight = |line: &[Vec3; 2]| {
                distance(in_plan(end), line.map(in_plan)) < self.build.bump() / 4.0
            };
            Some(line.filter(is_straight).unwrap_or([end; 2]))
        };
        ends.array_windows().filter_map(brink).collect()
    }

    /// The obstacle that is nearest to a point, for the body at this node, among those that are wanted.
    pub fn nearest(
        &self,
        node: u32,
        from: Point,
        reach: f64,
        is_wanted: impl Fn(&Obstacle) -> bool,
    ) -> Option<Obstacle> {
        let body = self.graph.node(node).waypoint.stand.body;
        let heights = body.feet.y + self.build.step_reach()..body.feet.y + body.height();
        let mut nearest = self.scene.nearest_obstacle(from, heights, reach, |found, corners| {
            is_wanted(found)
                && !self.is_own_slope(body.feet, corners)
                && !self.is_passed(node, found.point)
        });
        let rise =
            self.build.step_reach() + self.build.gradient() * self.lookout(self.graph.node(node));
        let gap = |bounds: Bounds| match (bounds.min.y - rise..bounds.max.y + rise)
            .contains(&body.feet.y)
        {
            true => bounds.distance_to(at_height(from, bounds.min.y)),
            false => f64::INFINITY,
        };
        let left = |nearest: &Option<Obstacle>| nearest.map_or(reach, |it| it.distance);
        self.tree.nearest(gap, left(&nearest), |brink| {
            let ends = self.brinks[brink as usize];
            let found = Obstacle::on_edge(ends.map(in_plan), from, Source::Brink);
            // Where the floor ends at a wall, it is the wall that counts.
            let is_at_wall = |known: Obstacle| {
                !matches!(known.source, Source::Brink)
                    && known.distance < found.distance + self.build.bump() / 2.0
            };
            if gap(Bounds::around(ends)).max(found.distance) < left(&nearest)
                && !nearest.is_some_and(is_at_wall)
                && is_wanted(&found)
            {
                nearest = Some(found);
            }
            left(&nearest)
        });
        nearest
    }

    /// Whether a face is part of a ramp or a hill that rises from about these feet.
    fn is_own_slope(&self, feet: Vec3, corners: [Vec3; 3]) -> bool {
        unit(area_normal(corners)).is_some_and(|normal| {
            normal.y.abs() >= self.build.floor_normal_y
                && normal.dot(corners[0] - feet) / normal.y <= self.build.step_reach()
        })
    }

    /// Whether the body goes straight on over or under this point at another height, as it does on stairs.
    fn is_passed(&self, node: u32, point: Point) -> bool {
        let (graph, point) = (self.graph, at_height(point, self.graph.feet(node).y));
        graph.around(point, 1).any(|other| {
            let offset = graph.feet(other) - point;
            level(offset).magnitude() < OVER * graph.node(other).waypoint.stand.body.build.radius
                && (self.build.step / 4.0..self.build.height()).contains(&offset.y.abs())
                && graph.straight(node, other).is_some()
        })
    }
}
