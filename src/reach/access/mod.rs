//! Measures access on the lattice that the body has flooded: clear widths, turning circles and the lengths of routes.
//!
//! The lattice says only which ways there are. Each figure is then taken from the triangles, so it is finer than that.

mod circle;
mod clearance;
pub mod doors;
mod exits;
mod gates;
mod outside;
pub mod paths;
pub mod turning;
mod walls;
mod widths;

pub use exits::Exits;
pub use outside::Outside;
pub use widths::{Cause, Narrowest};

use super::lattice::Lattice;
use crate::base::geometry::Bounds;
use crate::base::plane::{at_height, in_plan};
use crate::scene::{Obstacle, Scene, Source, Zone};
use crate::walk::Build;
use cgmath::InnerSpace;
use clearance::Clearance;
use paths::Paths;
use rayon::prelude::*;
use walls::Walls;
use widths::Widths;

/// A waypoint with less room beside it than this many radii is near something.
const NEAR: f64 = 0.6;
/// Faces within this many radii of one plane are one wall.
const FLUSH: f64 = 0.005;

/// The scene in which widths are measured: every door is open, and its frame and its leaf are in the way.
pub fn with_frames(scene: &Scene) -> Scene {
    let mut scene = scene.clone();
    scene.state.counts_frames = true;
    scene.with_doors_open(false)
}

/// What a body is near, wherever it has been.
pub struct Surroundings<'a> {
    clearance: Clearance<'a>,
    lattice: &'a Lattice<'a>,
    /// The nearest obstacle to each node that is near one.
    contacts: Vec<(u32, Obstacle)>,
}

impl<'a> Surroundings<'a> {
    /// `framed` comes from `with_frames`.
    pub fn new(lattice: &'a Lattice, framed: &'a Scene, build: Build) -> Self {
        let (graph, clearance) = (&lattice.graph, Clearance::new(framed, &lattice.graph, build));
        let contact = |id: u32| {
            let (node, feet) = (graph.node(id), graph.feet(id));
            let reach = clearance.lookout(node);
            let by_door =
                || framed.doors().near(Bounds::around([feet]).grown(reach)).next().is_some();
            let is_near = node.is_at_edge
                || node.waypoint.stand.room < NEAR * node.waypoint.stand.body.build.radius;
            (node.from.is_some() && (is_near || by_door())).then_some(())?;
            Some((id, clearance.nearest(id, in_plan(feet), reach, |_| true)?))
        };
        let contacts = (0..graph.nodes.len() as u32).into_par_iter().filter_map(contact).collect();
        Self { clearance, lattice, contacts }
    }

    /// For each zone, the widest body that gets there.
    pub fn narrowest(&self, zones: &[&Zone]) -> Vec<Option<Narrowest>> {
        let widths = Widths::new(&self.clearance, &self.contacts, &self.lattice.landings);
        zones.par_iter().map(|zone| widths.of(zone)).collect()
    }

    /// The walls around a node, from the nearest. Each is the nearest that is not wholly behind one before it. A
    /// door is among them only if it is in the way of the body.
    pub fn walls_around(&self, node: u32, reach: f64) -> impl Iterator<Item = Obstacle> {
        let (from, flush) =
            (in_plan(self.lattice.graph.feet(node)), FLUSH * self.clearance.build.radius);
        let counts_doors = self.lattice.agent.scene.state.counts_frames;
        let mut found: Vec<Obstacle> = Vec::new();
        std::iter::from_fn(move || {
            let next = self.clearance.nearest(node, from, reach, |wall| {
                let is_before = |known: &Obstacle| {
                    wall.edge.iter().any(|end| {
                        (end - known.point).dot(from - known.point) > flush * known.distance
                    })
                };
                (counts_doors || !matches!(wall.source, Source::Door(_)))
                    && found.iter().all(is_before)
            })?;
            found.push(next);
            Some(next)
        })
    }

    pub fn paths(&self) -> Paths<'_> {
        let Clearance { graph, build, .. } = self.clearance;
        let walls = |&(id, _): &(u32, Obstacle)| {
            // In a corner there are two.
            let (node, y) = (graph.node(id), graph.feet(id).y);
            let walls = self
                .walls_around(id, self.clearance.lookout(node))
                .take(1 + usize::from(node.is_at_edge));
            walls.map(move |wall| wall.edge.map(|end| at_height(end, y)))
        };
        Paths {
            graph,
            walls: Walls::new(self.contacts.par_iter().flat_map_iter(walls).collect(), build),
        }
    }
}
