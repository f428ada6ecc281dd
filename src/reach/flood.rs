//! Flood fills the lattice from the start, breadth first, and finds every way that the body can take.
//!
//! Each wave is worked on by every core and joined in order, so the answer never depends on their number.

use super::agent::{FARTHEST_NUDGE, Traversal, Waypoint};
use super::graph::{Cell, Link, START};
use super::lattice::{COMPASS, Lattice, Links, Ways};
use super::leaps;
use crate::base::geometry::{Vec3, level};
use crate::walk::leg::{Gait, Outcome};
use crate::walk::stand::Stand;
use cgmath::InnerSpace;
use rayon::prelude::*;

/// Each time that this many places have been found, the lattice gets twice as coarse. At the last, the search ends.
const BUDGETS: [usize; 5] = [400_000, 520_000, 580_000, 610_000, 625_000];
/// A node by a stair or a tree costs a thousand times as much as one in the open, so tasks are kept this small.
const NODES_A_TASK: usize = 4;

impl Lattice<'_> {
    /// Advances the front by one wave. Returns false if there was nothing left to do.
    pub fn wave(&mut self) -> bool {
        if self.front.is_empty() {
            self.enter_shafts();
        }
        let spent = BUDGETS.iter().filter(|&&budget| self.graph.nodes.len() > budget).count();
        if self.front.is_empty() || spent == BUDGETS.len() {
            return false;
        } else if spent > 0 {
            let from_start =
                |&node: &u32| (self.graph.feet(node) - self.graph.feet(START)).magnitude();
            let nearest = self.front.iter().map(from_start).fold(f64::INFINITY, f64::min);
            (self.span, self.fine_within) = (1 << spent, self.fine_within.or(Some(nearest)));
        }
        let front = std::mem::take(&mut self.front);
        self.look_around(&front);
        let nodes = front.par_iter().with_max_len(NODES_A_TASK);
        let found: Vec<Ways> = nodes.map(|&node| self.ways_from(node)).collect();
        front.into_iter().zip(found).for_each(|(node, ways)| self.take_in(node, ways));
        true
    }

    pub fn flood_fill(&mut self) {
        while self.wave() {}
    }

    pub fn take_in(&mut self, node: u32, mut ways: Ways) {
        for (waypoint, cell, gait) in ways.news {
            // Another in this wave may have got there too.
            let is_twin = |&other: &u32| {
                self.graph.node(other).from.is_some()
                    && (self.graph.feet(other).y - waypoint.feet().y).abs() < self.same_height()
            };
            let twin = self.graph.in_cell(cell).find(is_twin);
            let is_open = |&twin: &u32| {
                self.agent.arrives(&self.graph.node(node).waypoint, self.graph.feet(twin), gait)
            };
            let to = match twin {
                Some(_) => twin.filter(is_open),
                None => Some(self.graph.add(waypoint, cell, self.span)),
            };
            ways.links.extend(to.map(|to| Link { to, gait, is_plain: false }));
        }
        self.graph.nodes[node as usize].links.reserve_exact(ways.links.len());
        for link in ways.links {
            if self.graph.link(node, link) {
                self.front.push(link.to);
            }
        }
        self.graph.falls.extend(ways.falls);
        self.graph.nodes[node as usize].is_at_edge |= ways.blocked != 0;
    }

    fn same_height(&self) -> f64 {
        let build = self.agent.ability.build;
        build.step.max(build.radius) / 2.0
    }

    fn neighbours(&self, node: u32) -> impl Iterator<Item = Cell> + use<> {
        let (span, point) = (self.span, self.graph.point(self.graph.node(node).cell, 0.0));
        let [x, z] = self.graph.cell_at(point, span);
        COMPASS.into_iter().map(move |[dx, dz]| [x + dx * span, z + dz * span])
    }

    fn look(&self, cell: Cell, y: f64) -> (Cell, i64) {
        (cell, (y / self.same_height()).round() as i64)
    }

    /// Finds the places beside the front that are not known yet.
    fn look_around(&mut self, front: &[u32]) {
        let mut wanted = Vec::new();
        for &node in front {
            let y = self.graph.feet(node).y;
            for cell in self.neighbours(node) {
                let is_settled = |other: u32| {
                    let offset = self.graph.feet(other) - self.graph.point(cell, y);
                    offset.y.abs() <= self.agent.ability.build.step
                        && level(offset).magnitude2() == 0.0
                };
                let look = self.look(cell, y);
                if !self.graph.in_cell(cell).any(is_settled)
                    && self.is_within(self.graph.point(cell, y))
                    && !self.looks.contains_key(&look)
                {
                    self.looks.insert(look, [None; 2]);
                    wanted.push((look, self.graph.point(cell, y)));
                }
            }
        }
        let waypoints = |&(_, point): &(_, Vec3)| self.agent.waypoints(point, self.cell_width());
        let found: Vec<_> = wanted.par_iter().with_max_len(NODES_A_TASK).map(waypoints).collect();
        for ((look, _), waypoints) in wanted.into_iter().zip(found) {
            let nodes = waypoints.map(|waypoint| {
                let waypoint = waypoint?;
                let is_same = |&other: &u32| {
                    (self.graph.feet(other) - waypoint.feet()).magnitude()
                        < self.same_height().min(self.graph.width / 4.0)
                };
                let known = self.graph.in_cell(look.0).find(is_same);
                Some(known.unwrap_or_else(|| self.graph.add(waypoint, look.0, self.span)))
            });
            self.looks.insert(look, nodes);
        }
    }

    fn wants_link(&self, from: u32, to: u32) -> bool {
        match self.links {
            Links::All => true,
            Links::Beyond(known) => !known.has_reached(from) || !known.has_reached(to),
            Links::None => false,
        }
    }

    fn ways_from(&self, node: u32) -> Ways {
        let (graph, mut ways) = (&self.graph, Ways::default());
        let (here, feet, step) =
            (&graph.node(node).waypoint, graph.feet(node), self.agent.ability.build.step);
        let climb = self.agent.climb(2.0 * self.cell_width());
        let is_within = |&(_, cell): &(usize, Cell)| self.is_within(graph.point(cell, 0.0));
        for (point, cell) in self.neighbours(node).enumerate().filter(is_within) {
            let is_near = |other: u32| (graph.feet(other).y - feet.y).abs() <= climb;
            let beside = graph.in_cell(cell).filter(|&other| other != node && is_near(other));
            let looked = self.looks.get(&self.look(cell, feet.y)).into_iter().flatten().flatten();
            let (mut is_open, mut is_drop) = (false, false);
            for other in beside.chain(looked.copied().filter(|&other| !is_near(other))) {
                let there = graph.node(other);
                if there.from.is_some() && !self.wants_link(node, other) {
                    let nudge = level(there.waypoint.feet() - graph.point(cell, 0.0));
                    is_open |= nudge.magnitude2() == 0.0 && is_near(other);
                    continue;
                }
                let is_plain = there.links.iter().any(|link| link.to == node && link.is_plain);
                let traversal = if is_plain {
                    Traversal::Plain
                } else {
                    self.agent.traversal(here, &there.waypoint)
                };
                let is_lower = there.waypoint.feet().y < feet.y - step
                    || matches!(traversal, Traversal::Restart(..));
                is_open |= self.add_traversal(node, other, traversal, &mut ways) && !is_lower;
                is_drop |= is_lower;
            }
            if !is_open {
                ways.blocked |= 1 << point;
                ways.drops |= u8::from(is_drop) << point;
                let is_fresh =
                    matches!(self.links, Links::All) || graph.node(node).links.is_empty();
                ways.news
                    .extend((is_fresh && !is_drop).then(|| self.by_trying(node, cell)).flatten());
            }
        }
        leaps::add(self, node, &mut ways, &|other| graph.node(other).from.is_none());
        ways
    }

    /// Finds a waypoint on stairs by simulating the body, which may stoop or come down a tread under a low ceiling.
    fn by_trying(&self, node: u32, cell: Cell) -> Option<(Waypoint, Cell, Gait)> {
        let (graph, feet) = (&self.graph, self.graph.feet(node));
        let body = graph.node(node).waypoint.stand.body;
        let rise = (graph.feet(graph.node(node).from?).y - feet.y).abs();
        let is_on_stairs =
            rise > body.build.step / 4.0 || !body.is_upright() && !body.is_crouched();
        let to = Some(graph.point(cell, feet.y)).filter(|_| is_on_stairs)?;
        let outcome = self.agent.walk(body, to, Gait::Walk);
        let (Outcome::Arrived(end) | Outcome::Stopped(end)) = outcome else { return None };
        let is_there = end.is_grounded()
            && level(end.feet - to).magnitude() < FARTHEST_NUDGE * self.cell_width() / 1.5;
        // It slid to get there, so the way straight there must be tried too.
        let is_open =
            is_there && self.agent.arrives(&graph.node(node).waypoint, end.feet, Gait::Walk);
        is_open.then(|| {
            (self.agent.waypoint_of(Stand::of(end, self.agent.scene), 0.5), cell, Gait::Walk)
        })
    }
}
