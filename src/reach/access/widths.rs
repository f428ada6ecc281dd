//! Finds the widest body that can get to each zone: the widest path problem, with gates as the bottlenecks.

use super::circle::{Nearest, Search};
use super::clearance::Clearance;
use super::gates::{self, Gate};
use super::{doors, turning};
use crate::base::diagnostic::quoted;
use crate::base::figure::crosses;
use crate::base::geometry::{Bounds, UP, Vec3};
use crate::base::limits::BODY_WIDTHS;
use crate::base::plane::{Point, at_height, in_plan};
use crate::base::tree::{Extent, Tree};
use crate::lint::wording::{self, source_of};
use crate::reach::graph::{Link, START};
use crate::reach::lattice::Landings;
use crate::scene::{Obstacle, Source, Zone};
use crate::world::Face;
use rayon::prelude::*;
use std::collections::BinaryHeap;

/// A gate stands across the links that are within this many eye heights of its floor.
const GATE_HEIGHT: f64 = 0.4;

#[derive(Clone, Debug)]
pub struct Narrowest {
    pub width: f64,
    pub cause: Cause,
    /// The line across the tight spot.
    pub chord: Option<[Vec3; 2]>,
}

/// What sets a width. Each text is a phrase that follows "the".
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Door(String),
    Gap(String),
    /// The zone has room for no wider body.
    OwnSize,
    /// The widest body that there is gets there.
    Nothing,
}

#[derive(Clone, Copy)]
enum Bottleneck {
    None,
    Gate(usize),
    /// The node at which the lift is left.
    Lift(u32),
}

pub struct Widths<'a> {
    clearance: &'a Clearance<'a>,
    landings: &'a Landings,
    gates: Vec<Gate>,
    /// For each node, the widest body that gets there and what limits it.
    widest: Vec<(f64, Bottleneck)>,
}

impl<'a> Widths<'a> {
    /// `contacts` has what is nearest to each node that is near anything.
    pub fn new(
        clearance: &'a Clearance,
        contacts: &[(u32, Obstacle)],
        landings: &'a Landings,
    ) -> Self {
        let (graph, most) = (clearance.graph, BODY_WIDTHS.end() * clearance.build.metre());
        let gates_at = |&(node, first): &(u32, Obstacle)| {
            let feet = graph.feet(node);
            let mut gates = gates::from(first, feet, most, |from, reach| {
                clearance.nearest(node, from, reach, |_| true)
            });
            // The usual walker goes through an open leaf, which no width may do.
            if matches!(first.source, Source::Door(_)) {
                let sides = first.edge.map(|point| Obstacle { point, ..first });
                gates.push(Gate { sides, y: feet.y, is_solid: true });
            }
            gates
        };
        let mut gates: Vec<Gate> = contacts.par_iter().flat_map_iter(gates_at).collect();
        gates.extend(doors::gates(clearance.scene, clearance.build.eye_height));
        let widest = vec![(-1.0, Bottleneck::None); graph.nodes.len()];
        let mut widths = Self { clearance, landings, gates, widest };
        widths.spread(most);
        widths
    }

    /// Dijkstra's algorithm, with the least width on a route in place of the sum of its lengths.
    fn spread(&mut self, most: f64) {
        let (graph, limits) = (self.clearance.graph, self.limits());
        self.widest[START as usize].0 = most;
        let mut open = BinaryHeap::from([(most.to_bits(), START)]);
        while let Some((bits, node)) = open.pop() {
            let here = self.widest[node as usize];
            if bits != here.0.to_bits() {
                continue;
            }
            for (index, link) in graph.node(node).links.iter().enumerate() {
                let limit = limits[node as usize].get(index).filter(|limit| limit.0 < here.0);
                let there = limit.copied().unwrap_or(here);
                if there.0 > self.widest[link.to as usize].0 {
                    self.widest[link.to as usize] = there;
                    open.push((there.0.to_bits(), link.to));
                }
            }
        }
    }

    /// For each node, the tightest thing on each of its links. A node in the open has an empty list.
    fn limits(&self) -> Vec<Vec<(f64, Bottleneck)>> {
        let (graph, gates) = (self.clearance.graph, &self.gates);
        let height = GATE_HEIGHT * self.clearance.build.eye_height;
        let extent = |gate: u32| {
            let [from, to] = gates[gate as usize].chord();
            Extent::holding(Bounds::around([from - UP * height, to + UP * height]))
        };
        let tree = Tree::build(gates.len(), extent);
        let of_node = |node: u32| {
            let (links, feet) = (&graph.node(node).links, graph.feet(node));
            let around = Bounds::around(links.iter().map(|link| graph.feet(link.to)).chain([feet]));
            let near: Vec<usize> = tree.sorted_near(around).collect();
            let limit = |link: &Link| {
                if graph.is_ride(node, link) {
                    let [from, to] = [node, link.to].map(|end| self.landings[&end].1);
                    return (from.min(to), Bottleneck::Lift(link.to));
                }
                let ends = [feet, graph.feet(link.to)];
                let is_across = |&&gate: &&usize| {
                    ends.iter().any(|end| (end.y - gates[gate].y).abs() < height)
                        && crosses(gates[gate].ends(), ends.map(in_plan))
                };
                let tightest = near
                    .iter()
                    .filter(is_across)
                    .min_by_key(|&&gate| gates[gate].width().to_bits());
                tightest.map_or((f64::INFINITY, Bottleneck::None), |&gate| {
                    (gates[gate].width(), Bottleneck::Gate(gate))
                })
            };
            let is_open = near.is_empty() && !self.landings.contains_key(&node);
            if is_open { Vec::new() } else { links.iter().map(limit).collect() }
        };
        (0..graph.nodes.len() as u32).into_par_iter().map(of_node).collect()
    }

    /// `None` if no body gets there.
    pub fn of(&self, zone: &Zone) -> Option<Narrowest> {
        let Clearance { graph, build, .. } = *self.clearance;
        let node = graph
            .in_zone(zone, build)
            .max_by(|&a, &b| self.widest[a as usize].0.total_cmp(&self.widest[b as usize].0))?;
        let (width, bottleneck) =
            Some(self.widest[node as usize]).filter(|widest| widest.0 > 0.0)?;
        let tolerance = turning::TOLERANCE * build.metre();
        let nearest = |at: Point, _| {
            let found = self.clearance.nearest(node, at, width / 2.0, |_| true);
            let room = found.map_or(width / 2.0, |it| it.distance);
            // A wide part of the zone counts only for a body that gets to it.
            let beside = graph.beside(at_height(at, graph.feet(node).y), build);
            let gets_there =
                beside.map(|node| self.widest[node as usize].0 / 2.0).fold(0.0, f64::max);
            let distance =
                if matches!(bottleneck, Bottleneck::None) { room } else { room.min(gets_there) };
            Nearest { distance, edge: found.map(|it| it.edge) }
        };
        // A body stood there, so a smaller circle only shows that the zone is on stairs or under a slope.
        let stood = graph.node(node).waypoint.stand.body.build.radius;
        let enough = width / 2.0 - 2.0 * tolerance;
        let room =
            Search { outline: &zone.outline(), radii: stood..enough, tolerance, nearest: &nearest }
                .largest();
        let (width, cause, chord) = match bottleneck {
            _ if room.radius < enough && room.radius >= stood => {
                (2.0 * room.radius, Cause::OwnSize, None)
            }
            Bottleneck::None => (width, Cause::Nothing, None),
            Bottleneck::Lift(landing) => {
                (width, Cause::Gap(format!("lift {}", quoted(&*self.landings[&landing].0))), None)
            }
            Bottleneck::Gate(gate) => {
                (width, self.cause(&self.gates[gate]), Some(self.gates[gate].chord()))
            }
        };
        Some(Narrowest { width, cause, chord })
    }

    /// The face to name for a gate. An end is often a corner, so it is the face that looks into the gap. Of the two
    /// sides, the later line is more likely the one that closed it. `None` between two brinks.
    fn cheek(&self, gate: &Gate) -> Option<Face> {
        /// As shares of the gate's width.
        const ASIDE: f64 = 0.02;
        const FROM_ITS_END: f64 = 0.1;
        let (Clearance { scene, build, .. }, [from, to]) = (self.clearance, gate.ends());
        let aside = Point::new(from.y - to.y, to.x - from.x) * ASIDE;
        let facing = |share: f64| {
            let heights = gate.y + build.step_reach()..gate.y + build.height();
            let near = |aside| {
                scene.nearest_obstacle(
                    from + (to - from) * share + aside,
                    heights.clone(),
                    2.0 * FROM_ITS_END * gate.width(),
                    |_, _| true,
                )
            };
            let nearest = [aside, -aside]
                .into_iter()
                .filter_map(near)
                .min_by_key(|it| it.distance.to_bits())?;
            if let Source::Surface(face) = nearest.source { Some(face) } else { None }
        };
        [FROM_ITS_END, 1.0 - FROM_ITS_END]
            .into_iter()
            .filter_map(facing)
            .max_by_key(|face| face.tag.line)
    }

    fn cause(&self, gate: &Gate) -> Cause {
        let (scene, at) = (self.clearance.scene, at_height(gate.middle(), gate.y));
        match gate.sides.map(|side| side.source) {
            [Source::Door(door), _] | [_, Source::Door(door)] => {
                let doorway = scene.doors().all[door as usize].bounds.grown(gate.width() / 2.0);
                let (door, is_in_doorway) = (
                    doors::in_words(scene, door),
                    gate.chord().iter().all(|&end| doorway.distance_to(end) == 0.0),
                );
                if is_in_doorway {
                    Cause::Door(door)
                } else {
                    Cause::Gap(format!("gap beside the {door}"))
                }
            }
            _ => Cause::Gap(match self.cheek(gate) {
                Some(face) => format!("gap at {}", source_of(scene, face, at)),
                None => format!("floor at {}", wording::point(at)),
            }),
        }
    }
}
