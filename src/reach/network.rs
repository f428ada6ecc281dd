//! Offers every waypoint that can be walked to, by number, for a tour to choose its stops among.

use super::agent::{Ability, Agent, Support, landed};
use super::graph::{Graph, Node};
use super::lattice::Lattice;
use super::routes::Routes;
use crate::base::camera::Pose;
use crate::base::diagnostic::Result;
use crate::base::geometry::Vec3;
use crate::building::raycaster::Raycaster;
use crate::scene::{Scene, Zone};
use crate::start::view;
use crate::walk::body::Body;
use crate::walk::{Build, Walk};
use cgmath::InnerSpace;

/// With this much clearance, in eye heights, a place is as good as any in the open.
const AMPLE_ROOM: f64 = 0.45;
/// A route beside a wall costs this much more than one in the open.
const WALL_TOLL: f64 = 2.0;
/// A place is looked for within this many cells of a point.
const SEARCH: i32 = 4;

pub struct Network {
    graph: Graph,
    build: Build,
    /// The distance from each place to the nearest where the way is blocked.
    room: Vec<f64>,
}

impl Network {
    pub const START: u32 = super::graph::START;

    /// Floods the lattice for a body that neither jumps nor crouches.
    pub fn of(walk: &Walk) -> Result<Self> {
        let (scene, ability) = (walk.scene.with_doors_open(false), Ability::of(walk, false));
        let mut lattice = Lattice::new(Agent { scene: &scene, ability }, landed(walk)?);
        lattice.flood_fill();
        lattice.enter_small_zones(&walk.building.places().zones);
        let graph = lattice.graph;
        let h = ability.build.eye_height;
        let is_poor = |node: &Node| {
            node.waypoint.support == Support::Brink
                || !node.waypoint.stand.body.is_upright()
                || walk.building.is_on_furniture(node.waypoint.feet().y)
        };
        let edges = graph.reached().filter(|(_, node)| node.is_at_edge || is_poor(node));
        let to_edge =
            Routes::cheapest(&graph, &edges.map(|(id, _)| id).collect::<Vec<_>>(), |_| 1.0).costs;
        let room = |(node, to_edge): (&Node, f64)| {
            if is_poor(node) { -AMPLE_ROOM * h } else { to_edge + node.waypoint.stand.room }
        };
        let room = graph.nodes.iter().zip(to_edge).map(room).collect();
        Ok(Self { graph, build: ability.build, room })
    }

    pub fn feet(&self, place: u32) -> Vec3 {
        self.graph.feet(place)
    }

    pub fn body(&self, place: u32) -> Body {
        self.graph.node(place).waypoint.stand.body
    }

    /// Returns the position of the eye, which is lower where the body stoops.
    pub fn eye(&self, place: u32) -> Vec3 {
        self.body(place).eye()
    }

    /// Returns the clearance at a place, which is negative on furniture, on a brink and under a low ceiling.
    pub fn room(&self, place: u32) -> f64 {
        self.room[place as usize]
    }

    /// Crampedness runs from 0 in the open to 1 against a wall, and is 2 where nobody would choose to stand.
    pub fn crampedness(&self, place: u32) -> f64 {
        (1.0 - self.room(place) / (AMPLE_ROOM * self.build.eye_height)).max(0.0)
    }

    /// Whether it is on something that the world has, and not on the unseen ground around that.
    pub fn has_floor(&self, place: u32) -> bool {
        self.graph.node(place).waypoint.support == Support::Floor
    }

    /// Returns places that are about this far apart, and their exact spacing.
    pub fn spaced(&self, distance: f64) -> (Vec<u32>, f64) {
        let cells = (distance / self.graph.width).round().max(1.0) as i32;
        let kept =
            self.graph.reached().filter(|(_, node)| node.cell.iter().all(|at| at % cells == 0));
        (kept.map(|(id, _)| id).collect(), f64::from(cells) * self.graph.width)
    }

    pub fn in_zone<'a>(&'a self, zone: &'a Zone) -> impl Iterator<Item = u32> + 'a {
        self.graph.in_zone(zone, self.build)
    }

    /// Finds the nearest wanted place whose eye is about as high as this one.
    pub fn near(&self, eye: Vec3, wanted: impl Fn(u32) -> bool) -> Option<u32> {
        let is_level = |place: u32| (self.eye(place).y - eye.y).abs() < self.build.eye_height / 2.0;
        let near = self.graph.around(eye, SEARCH).filter(|&place| is_level(place) && wanted(place));
        near.min_by_key(|&place| (self.eye(place) - eye).magnitude().to_bits())
    }

    /// Finds the cheapest routes from these places. They keep to the middle of rooms and doorways.
    pub fn routes(&self, sources: &[u32]) -> Routes {
        Routes::cheapest(&self.graph, sources, |link| 1.0 + WALL_TOLL * self.crampedness(link.to))
    }

    pub fn best_view(&self, scene: &Scene, place: u32) -> Pose {
        view::best(&Raycaster::new(scene), &self.body(place))
    }
}
