//! Holds the navigation lattice as far as it has been explored: its graph, its front and its spacing.

use super::agent::{Agent, Support, Traversal, Waypoint};
use super::graph::{Cell, Fall, Graph, Link, START};
use super::shafts::{Shaft, Stop};
use crate::base::geometry::{Bounds, Vec3};
use crate::scene::Zone;
use crate::walk::body::Body;
use crate::walk::leg::{Gait, Leg, Outcome};
use crate::walk::stand::Stand;
use cgmath::InnerSpace;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The width of a cell, in radii. A gap is found however narrow it is, since waypoints move aside from walls.
const CELL: f64 = 1.25;
/// The unseen ground is searched up to this many eye heights around the world.
const VERGE: f64 = 1.0;
pub const COMPASS: [Cell; 8] =
    [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

/// For each waypoint at a landing, the name of its lift and the widest body that gets in there.
pub type Landings = FxHashMap<u32, (Arc<str>, f64)>;

/// What was found from one node.
#[derive(Default)]
pub struct Ways {
    pub links: Vec<Link>,
    /// New waypoints, which only simulating the body could find.
    pub news: Vec<(Waypoint, Cell, Gait)>,
    pub falls: Vec<Fall>,
    /// The points of the compass toward which there is no walking on, and those of them that are drops.
    pub blocked: u8,
    pub drops: u8,
}

/// Which ways to places that are already reached are wanted.
#[derive(Clone, Copy)]
pub enum Links<'a> {
    All,
    /// All but those between two places that this graph has reached.
    Beyond(&'a Graph),
    None,
}

pub struct Lattice<'a> {
    pub agent: Agent<'a>,
    pub graph: Graph,
    pub front: Vec<u32>,
    /// The present spacing of the lattice, in cells.
    pub span: i32,
    /// How far from the start the lattice was still at its finest, if it is not now.
    pub fine_within: Option<f64>,
    pub links: Links<'a>,
    /// The lifts and ladders that have not been reached yet.
    pub shafts: Vec<Shaft>,
    pub landings: Landings,
    region: Bounds,
    /// For a cell and a height that it was looked at from, the places that were found.
    pub looks: FxHashMap<(Cell, i64), [Option<u32>; 2]>,
}

impl<'a> Lattice<'a> {
    /// Begins with one waypoint. `start` must stand on a floor.
    pub fn new(agent: Agent<'a>, start: Body) -> Self {
        let waypoint = agent.waypoint_of(Stand::of(start, agent.scene), 1.0);
        Self::resuming(agent, Graph::new(waypoint, CELL * start.build.radius), vec![START])
    }

    pub fn resuming(agent: Agent<'a>, graph: Graph, front: Vec<u32>) -> Self {
        let verge = VERGE * agent.ability.build.eye_height;
        let region = agent.scene.bounds.union(Bounds::around([graph.feet(START)])).grown(verge);
        let looks = FxHashMap::default();
        Self {
            agent,
            graph,
            front,
            span: 1,
            fine_within: None,
            links: Links::All,
            shafts: Vec::new(),
            landings: FxHashMap::default(),
            region,
            looks,
        }
    }

    pub fn is_within(&self, point: Vec3) -> bool {
        self.region.distance_to(Vec3 { y: self.region.min.y, ..point }) == 0.0
    }

    pub fn cell_width(&self) -> f64 {
        self.graph.width * f64::from(self.span)
    }

    pub fn add_traversal(&self, from: u32, to: u32, traversal: Traversal, ways: &mut Ways) -> bool {
        match traversal {
            Traversal::Plain => ways.links.push(Link { to, gait: Gait::Walk, is_plain: true }),
            Traversal::Walked(gait) => ways.links.push(Link { to, gait, is_plain: false }),
            Traversal::Restart(zone, gait) => {
                let index = self.agent.scene.places().zones.element_offset(zone);
                let leg = Leg { to: self.graph.feet(to), gait };
                ways.falls.extend(index.map(|zone| Fall { from, zone, leg }));
                return false;
            }
            Traversal::None => return false,
        }
        true
    }

    /// Links the stops of each shaft that the body has got to, and puts their new landings on the front.
    pub fn enter_shafts(&mut self) {
        for shaft in std::mem::take(&mut self.shafts) {
            let mut reach = |stop: &Stop| {
                Vec::from_iter(stop.landings.iter().map(|&spot| self.reach_spot(spot)))
            };
            let reached: Vec<Vec<Option<u32>>> = shaft.stops.iter().map(&mut reach).collect();
            if reached.iter().flatten().all(Option::is_none) {
                self.shafts.push(shaft);
                continue;
            }
            let (mut hubs, mut pairs) = (Vec::new(), Vec::new());
            for (stop, reached) in shaft.stops.iter().zip(reached) {
                let nodes = self.add_stop(stop, reached);
                self.landings
                    .extend(nodes.iter().map(|&node| (node, (shaft.name.clone(), stop.width))));
                if let [hub, ref landings @ ..] = nodes[..] {
                    pairs.extend(
                        landings.iter().flat_map(|&landing| [[hub, landing], [landing, hub]]),
                    );
                    pairs.extend(hubs.iter().flat_map(|&other| [[hub, other], [other, hub]]));
                    hubs.push(hub);
                }
            }
            // A node must have been reached before it leads anywhere.
            while let Some(next) = pairs.iter().position(|&[from, _]| self.graph.has_reached(from))
            {
                let [from, to] = pairs.swap_remove(next);
                self.graph.link(from, Link { to, gait: shaft.gait, is_plain: false });
            }
        }
    }

    /// Returns the node inside the shaft, if it has one, and then those of the landings.
    fn add_stop(&mut self, stop: &Stop, reached: Vec<Option<u32>>) -> Vec<u32> {
        let inside = stop.inside.map(|feet| {
            let body = Body::grounded(feet, self.agent.ability.build, false);
            let stand = Stand::of(body, self.agent.scene);
            self.graph.add_apart(Waypoint { stand, share: 0.0, support: Support::Brink })
        });
        let landing = |(&spot, known): (&Vec3, Option<u32>)| {
            known.or_else(|| {
                let waypoint = self.agent.waypoint_at(spot, self.cell_width())?;
                let cell = self.graph.cell_at(spot, 1);
                self.front.push(self.graph.add(Waypoint { share: 0.0, ..waypoint }, cell, 1));
                self.front.last().copied()
            })
        };
        inside.into_iter().chain(stop.landings.iter().zip(reached).filter_map(landing)).collect()
    }

    /// Adds a waypoint in the middle of a zone, which may be too small to hold a point of the lattice.
    pub fn enter_small_zone(&mut self, zone: &Zone) -> Option<u32> {
        let (middle, build) = (zone.bounds.at(Vec3::new(0.5, 0.0, 0.5)), self.agent.ability.build);
        let floor = self.agent.floor_at(middle, zone.bounds.size().y);
        self.reach_spot(Vec3 { y: floor, ..middle })
            .filter(|&node| build.stands_in(zone, self.graph.feet(node)))
    }

    pub fn enter_small_zones(&mut self, zones: &[Zone]) {
        for zone in zones {
            if self.graph.in_zone(zone, self.agent.ability.build).next().is_none() {
                self.enter_small_zone(zone);
            }
        }
    }

    /// Adds a way to this very spot of a floor, from a place beside it.
    pub fn reach_spot(&mut self, spot: Vec3) -> Option<u32> {
        let mut near: Vec<u32> = self.graph.around(spot, self.span + 1).collect();
        let climb = self.agent.climb(self.cell_width());
        near.retain(|&node| (self.graph.feet(node).y - spot.y).abs() <= climb);
        near.sort_by_key(|&node| (self.graph.feet(node) - spot).magnitude().to_bits());
        let (from, end, gait) = near.into_iter().find_map(|node| {
            let body = self.graph.node(node).waypoint.stand.body;
            let gait = if body.is_crouched() { Gait::Crouch } else { Gait::Walk };
            let Outcome::Arrived(end) = self.agent.walk(body, spot, gait) else { return None };
            Some((node, end, gait))
        })?;
        let waypoint = self.agent.waypoint_of(Stand::of(end, self.agent.scene), 0.0);
        let to = self.graph.add(waypoint, self.graph.cell_at(spot, 1), 1);
        self.graph.link(from, Link { to, gait, is_plain: false });
        if self.agent.arrives(&waypoint, self.graph.feet(from), gait) {
            self.graph.link(to, Link { to: from, gait, is_plain: false });
        }
        Some(to)
    }
}
