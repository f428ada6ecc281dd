//! Holds the navigation graph of waypoints and links.

use super::agent::Waypoint;
use crate::base::geometry::{Vec3, level};
use crate::scene::Zone;
use crate::walk::Build;
use crate::walk::leg::{Gait, Leg};
use cgmath::InnerSpace;
use rustc_hash::FxHashMap;

/// A point of the finest lattice, which has the start at 0 0.
pub type Cell = [i32; 2];

pub const START: u32 = 0;
/// Waypoints follow a straight line if they keep within this many cells of it.
const STRAY: f64 = 0.6;

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub to: u32,
    pub gait: Gait,
    /// See `Traversal::Plain`.
    pub is_plain: bool,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub waypoint: Waypoint,
    pub cell: Cell,
    /// The spacing of the lattice where it was found, in cells.
    pub span: i32,
    /// The node that first led here, once any has.
    pub from: Option<u32>,
    pub links: Vec<Link>,
    /// Whether some way on from it has failed.
    pub is_at_edge: bool,
    /// The next node in the same cell, as a linked list.
    next: Option<u32>,
}

/// A way into a `RESTART` zone, by that zone's index.
#[derive(Clone, Copy, Debug)]
pub struct Fall {
    pub from: u32,
    pub zone: usize,
    pub leg: Leg,
}

#[derive(Clone)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub falls: Vec<Fall>,
    origin: Vec3,
    /// The width of a cell.
    pub width: f64,
    first_in: FxHashMap<Cell, u32>,
}

impl Graph {
    pub fn new(start: Waypoint, width: f64) -> Self {
        let (origin, first_in) = (start.feet(), FxHashMap::default());
        let mut graph = Self { nodes: Vec::new(), falls: Vec::new(), origin, width, first_in };
        graph.add(start, [0, 0], 1);
        graph.nodes[0].from = Some(START);
        graph
    }

    pub fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    pub fn feet(&self, node: u32) -> Vec3 {
        self.node(node).waypoint.feet()
    }

    pub fn point(&self, cell: Cell, y: f64) -> Vec3 {
        let [x, z] = cell.map(|at| f64::from(at) * self.width);
        Vec3::new(self.origin.x + x, y, self.origin.z + z)
    }

    /// The nearest point of the lattice with this span.
    pub fn cell_at(&self, point: Vec3, span: i32) -> Cell {
        let steps = (point - self.origin) / (self.width * f64::from(span));
        [steps.x, steps.z].map(|steps| (steps.round() as i32).saturating_mul(span))
    }

    pub fn add(&mut self, waypoint: Waypoint, cell: Cell, span: i32) -> u32 {
        let id = self.add_apart(waypoint);
        let node = &mut self.nodes[id as usize];
        (node.cell, node.span, node.next) = (cell, span, self.first_in.insert(cell, id));
        id
    }

    /// Adds a node that no search by place finds, so that nothing walks to it.
    pub fn add_apart(&mut self, waypoint: Waypoint) -> u32 {
        let (cell, links) = (self.cell_at(waypoint.feet(), 1), Vec::new());
        self.nodes.push(Node {
            waypoint,
            cell,
            span: 1,
            from: None,
            links,
            is_at_edge: false,
            next: None,
        });
        self.nodes.len() as u32 - 1
    }

    pub fn in_cell(&self, cell: Cell) -> impl Iterator<Item = u32> {
        std::iter::successors(self.first_in.get(&cell).copied(), |&node| self.node(node).next)
    }

    /// Returns the reached nodes that are up to this many cells from a point.
    pub fn around(&self, point: Vec3, cells: i32) -> impl Iterator<Item = u32> {
        let [x, z] = self.cell_at(point, 1);
        let near = (-cells..=cells).flat_map(move |dx| {
            (-cells..=cells).map(move |dz| [x.saturating_add(dx), z.saturating_add(dz)])
        });
        near.flat_map(|cell| self.in_cell(cell)).filter(|&node| self.node(node).from.is_some())
    }

    /// The reached nodes that are on the same floor as a point, and within about a cell of it.
    pub fn beside(&self, point: Vec3, build: Build) -> impl Iterator<Item = u32> {
        self.around(point, 1).filter(move |&node| {
            let (offset, cell) =
                (self.feet(node) - point, self.width * f64::from(self.node(node).span));
            level(offset).magnitude() < cell
                && offset.y.abs() <= build.step_reach() + cell * build.gradient()
        })
    }

    /// The nodes that have been reached in a zone.
    pub fn in_zone<'a>(&'a self, zone: &'a Zone, build: Build) -> impl Iterator<Item = u32> + 'a {
        let cells =
            (zone.bounds.size().x.max(zone.bounds.size().z) / self.width / 2.0).ceil() + 1.0;
        let is_small = cells * cells * 4.0 < self.nodes.len() as f64;
        let near =
            is_small.then(|| self.around(zone.bounds.centre(), cells as i32)).into_iter().flatten();
        let all = (!is_small).then(|| self.reached().map(|(id, _)| id)).into_iter().flatten();
        near.chain(all).filter(move |&node| build.stands_in(zone, self.feet(node)))
    }

    pub fn reached(&self) -> impl Iterator<Item = (u32, &Node)> {
        (0..).zip(&self.nodes).filter(|(_, node)| node.from.is_some())
    }

    pub fn has_reached(&self, node: u32) -> bool {
        self.nodes.get(node as usize).is_some_and(|node| node.from.is_some())
    }

    /// Adds a link, and returns whether it is the first way to its node.
    pub fn link(&mut self, from: u32, link: Link) -> bool {
        self.nodes[from as usize].links.push(link);
        let to = &mut self.nodes[link.to as usize];
        let is_first = to.from.is_none();
        to.from.get_or_insert(from);
        is_first
    }

    pub fn area(&self, node: &Node) -> f64 {
        f64::from(node.waypoint.share) * (self.width * f64::from(node.span)).powi(2)
    }

    /// The nodes by which links lead from one to the other without leaving the line between them.
    pub fn straight(&self, from: u32, to: u32) -> Option<Vec<u32>> {
        let (start, end) = (self.feet(from), self.feet(to));
        let left = |node: u32| (end - self.feet(node)).magnitude();
        let aside =
            |node: u32| (self.feet(node) - start).cross(end - start).magnitude() / left(from);
        let next = |&node: &u32| {
            let onward = self.node(node).links.iter().map(|link| link.to);
            let near = STRAY * self.width * f64::from(self.node(node).span);
            let onward = onward.filter(|&next| left(next) < left(node) && aside(next) <= near);
            onward.min_by_key(|&next| left(next).to_bits())
        };
        let nodes: Vec<u32> = std::iter::successors(Some(from), next).collect();
        (nodes.last() == Some(&to)).then_some(nodes)
    }

    /// Whether a link goes up or down in a lift, and not just into it or out.
    pub fn is_ride(&self, from: u32, link: &Link) -> bool {
        let rise = self.feet(link.to).y - self.feet(from).y;
        link.gait == Gait::Lift
            && rise.abs() > self.node(from).waypoint.stand.body.build.step_reach()
    }

    /// Whether a link is plain walking, on a floor or on stairs, and no lift, ladder, drop or jump.
    pub fn is_walked(&self, from: u32, link: &Link, build: Build) -> bool {
        let way = self.feet(link.to) - self.feet(from);
        matches!(link.gait, Gait::Walk | Gait::Crouch)
            && way.y.abs() <= build.step_reach() + level(way).magnitude() * build.gradient()
    }
}

/// Marks all that can be reached from some nodes, depth first, and returns those that were not marked before.
pub fn spread<I: Iterator<Item = u32>>(
    marks: &mut [bool],
    mut open: Vec<u32>,
    next: impl Fn(u32) -> I,
) -> Vec<u32> {
    let mut found = Vec::new();
    while let Some(node) = open.pop() {
        if !std::mem::replace(&mut marks[node as usize], true) {
            open.extend(next(node).filter(|&other| !marks[other as usize]));
            found.push(node);
        }
    }
    found
}
