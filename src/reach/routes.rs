//! Finds routes in the navigation graph with Dijkstra's algorithm (1959).

use super::graph::{Graph, Link};
use crate::walk::leg::{Gait, Leg};
use cgmath::InnerSpace;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A shortest route may be measured straight from this many nodes back, which resolves directions to about 14°.
const LOOK_BACK: usize = 4;
/// That may save no more than a zigzag of the lattice does, so that no corner is cut.
const STRAIGHTEST: f64 = 0.92;

pub struct Routes {
    pub costs: Vec<f64>,
    /// The predecessor of each node on its best route, and the gait from there. A source is its own predecessor.
    last: Vec<(u32, Gait)>,
}

impl Routes {
    /// The cheapest routes from any of the sources. `toll` multiplies the length of each link.
    pub fn cheapest(graph: &Graph, sources: &[u32], toll: impl Fn(&Link) -> f64) -> Self {
        let links = |node: u32| graph.node(node).links.iter().copied();
        Self::search(graph, sources, links, |routes, node, link| {
            routes.costs[node as usize]
                + (graph.feet(link.to) - graph.feet(node)).magnitude() * toll(link)
        })
    }

    /// The shortest routes along these links, with costs that hardly depend on how the lattice lies.
    pub fn shortest<I: Iterator<Item = Link>>(
        graph: &Graph,
        sources: &[u32],
        links: impl Fn(u32) -> I,
    ) -> Self {
        Self::search(graph, sources, links, |routes, mut node, link| {
            let (end, mut from, mut zigzag) = (graph.feet(link.to), graph.feet(link.to), 0.0);
            let mut least = f64::INFINITY;
            for _ in 0..LOOK_BACK {
                zigzag += (graph.feet(node) - from).magnitude();
                from = graph.feet(node);
                let straight = (end - from).magnitude();
                if straight >= STRAIGHTEST * zigzag {
                    least = least.min(routes.costs[node as usize] + straight);
                }
                node = routes.last[node as usize].0;
            }
            least
        })
    }

    fn search<I: Iterator<Item = Link>>(
        graph: &Graph,
        sources: &[u32],
        links: impl Fn(u32) -> I,
        cost_by: impl Fn(&Self, u32, &Link) -> f64,
    ) -> Self {
        let mut routes = Self {
            costs: vec![f64::INFINITY; graph.nodes.len()],
            last: (0..graph.nodes.len() as u32).map(|node| (node, Gait::Walk)).collect(),
        };
        // The bits of a float that is not negative sort as it does.
        let mut open: BinaryHeap<_> = sources.iter().map(|&node| Reverse((0, node))).collect();
        sources.iter().for_each(|&node| routes.costs[node as usize] = 0.0);
        let mut is_settled = vec![false; graph.nodes.len()];
        while let Some(Reverse((_, node))) = open.pop() {
            if std::mem::replace(&mut is_settled[node as usize], true) {
                continue;
            }
            for link in links(node).filter(|link| !is_settled[link.to as usize]) {
                let (cost, to) = (cost_by(&routes, node, &link), link.to as usize);
                if cost < routes.costs[to] {
                    (routes.costs[to], routes.last[to]) = (cost, (node, link.gait));
                    open.push(Reverse((cost.to_bits(), link.to)));
                }
            }
        }
        routes
    }

    /// Returns the nodes of the route to this one, from its source.
    pub fn with_source(&self, to: u32) -> Vec<u32> {
        let before =
            |&node: &u32| Some(self.last[node as usize].0).filter(|&before| before != node);
        let mut nodes: Vec<u32> = std::iter::successors(Some(to), before).collect();
        nodes.reverse();
        nodes
    }

    /// The same, without its source.
    pub fn nodes(&self, to: u32) -> Vec<u32> {
        self.with_source(to).split_off(1)
    }

    pub fn legs(&self, graph: &Graph, to: u32) -> Vec<Leg> {
        let leg = |node| Leg { to: graph.feet(node), gait: self.last[node as usize].1 };
        self.nodes(to).into_iter().map(leg).collect()
    }
}
