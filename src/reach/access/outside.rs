//! Decides which of the places that were reached are outside the building.
//!
//! The outside is the open air at about the level of the entrance, unless walls close it in as they do a courtyard.
//! It runs on under eaves and porches as far as the doors.

use crate::base::geometry::{UP, Vec3, unit};
use crate::base::plane::{at_height, in_plan};
use crate::building::Building;
use crate::building::raycaster::Raycaster;
use crate::reach::graph::{Graph, START, spread};
use crate::scene::{Scene, Zone};
use crate::walk::Build;
use rayon::prelude::*;

/// This many places of a zone, or of a stretch of open air, are asked whether they have walls around them.
const ZONE_SAMPLES: usize = 9;
const AIR_SAMPLES: usize = 64;
/// Open air that is wholly more than this many eye heights above the entrance is a balcony or a roof.
const ABOVE_ENTRANCE: f64 = 1.0;

/// In eye heights: the farthest that a jamb is looked for.
const DOORWAY: f64 = 1.2;

pub struct Outside<'a> {
    /// Whether each node is outside.
    pub nodes: Vec<bool>,
    /// The zones that have walls around them, with or without a roof.
    rooms: Vec<&'a Zone>,
    scene: &'a Scene,
    build: Build,
}

fn samples(nodes: &[u32], count: usize) -> impl Iterator<Item = u32> + Clone {
    nodes.iter().copied().step_by(nodes.len().div_ceil(count).max(1))
}

impl<'a> Outside<'a> {
    pub fn of(graph: &Graph, building: &'a Building, scene: &'a Scene, build: Build) -> Self {
        let mut outside =
            Self { nodes: vec![false; graph.nodes.len()], rooms: Vec::new(), scene, build };
        let is_indoors = |&node: &u32| outside.is_indoors(graph.feet(node));
        let room = |zone: &'a Zone| {
            let nodes: Vec<u32> = graph.in_zone(zone, build).collect();
            let asked = samples(&nodes, ZONE_SAMPLES);
            (2 * asked.clone().filter(is_indoors).count() > asked.count()).then_some((zone, nodes))
        };
        let (rooms, in_rooms): (Vec<_>, Vec<_>) =
            building.places().zones.par_iter().filter_map(room).unzip();
        let mut is_shut_in = vec![false; graph.nodes.len()];
        in_rooms.concat().into_iter().for_each(|node| is_shut_in[node as usize] = true);
        let is_open = |node: u32| {
            graph.node(node).from.is_some()
                && !is_shut_in[node as usize]
                && outside.is_under_sky(graph.feet(node))
        };
        let is_open: Vec<bool> =
            (0..graph.nodes.len() as u32).into_par_iter().map(is_open).collect();

        let walked_to = |node: u32| {
            let links = graph.node(node).links.iter();
            links.filter(move |link| graph.is_walked(node, link, build)).map(|link| link.to)
        };
        let entrance = building.entrance().map_or(graph.feet(START).y, |storey| storey.height);
        let (mut seen, mut land) = (vec![false; graph.nodes.len()], Vec::new());
        for (node, _) in graph.reached().filter(|&(node, _)| is_open[node as usize]) {
            let air = spread(&mut seen, vec![node], |node| {
                walked_to(node).filter(|&next| is_open[next as usize])
            });
            let is_low =
                |&node: &u32| graph.feet(node).y < entrance + ABOVE_ENTRANCE * build.eye_height;
            if air.iter().any(is_low) && !samples(&air, AIR_SAMPLES).all(|node| is_indoors(&node)) {
                land.extend(air);
            }
        }
        let is_sheltered = |node: &u32| {
            !is_open[*node as usize]
                && !is_shut_in[*node as usize]
                && outside.is_sheltered(graph.feet(*node))
        };
        let mut nodes = vec![false; graph.nodes.len()];
        let mut answers = vec![None; graph.nodes.len()];
        while let Some(node) = land.pop() {
            if !std::mem::replace(&mut nodes[node as usize], true) {
                let is_new = |next: &u32| {
                    !nodes[*next as usize]
                        && *answers[*next as usize].get_or_insert_with(|| is_sheltered(next))
                };
                land.extend(walked_to(node).filter(is_new));
            }
        }
        (outside.nodes, outside.rooms) = (nodes, rooms);
        outside
    }

    /// A place that is not known to be out of doors counts as indoors.
    fn is_indoors(&self, feet: Vec3) -> bool {
        Raycaster::new(self.scene).is_indoors(feet + UP * self.build.eye_height) != Some(false)
    }

    /// Whether a place under a roof is out of doors, and not between the jambs of a doorway.
    fn is_sheltered(&self, feet: Vec3) -> bool {
        let (eye, reach) = (feet + UP * self.build.eye_height, DOORWAY * self.build.eye_height);
        let jamb = self.scene.nearest_obstacle(
            in_plan(eye),
            eye.y - self.build.bump()..eye.y,
            reach,
            |_, _| true,
        );
        let across = jamb.and_then(|jamb| unit(eye - at_height(jamb.point, eye.y)));
        across.is_none_or(|way| self.scene.nearest_solid(eye, way, reach).is_none())
            && !self.is_indoors(feet)
    }

    fn is_under_sky(&self, feet: Vec3) -> bool {
        Raycaster::new(self.scene).is_under_sky(feet + UP * self.build.upright_eye())
    }

    /// Whether feet that are beside a node which is outside are outside too.
    pub fn holds(&self, feet: Vec3) -> bool {
        !self.rooms.iter().any(|room| self.build.stands_in(room, feet))
            && (self.is_under_sky(feet) || self.is_sheltered(feet))
    }
}
