//! Finds the shortest way to the outside from every place, by searching the graph backwards from there.

use super::outside::Outside;
use super::paths::{Paths, length};
use crate::base::geometry::Vec3;
use crate::reach::graph::Link;
use crate::reach::routes::Routes;
use crate::scene::Zone;
use cgmath::InnerSpace;

/// The farthest spot of a zone may be beside any place whose way out is within this many cells of the longest.
const RIVALRY: f64 = 1.5;
const MOST_RIVALS: usize = 24;
/// The lattice tells lengths only roughly, so the ways from this many of them are pulled taut and compared.
const FINALISTS: usize = 4;
/// A way's direction is taken from its first so many links.
const HEADING: usize = 5;

pub struct Exits<'a> {
    paths: &'a Paths<'a>,
    outside: Outside<'a>,
    /// First by walking alone, and then with lifts, drops and jumps.
    routes: [Routes; 2],
}

impl<'a> Exits<'a> {
    pub fn new(paths: &'a Paths, outside: Outside<'a>) -> Self {
        let (graph, build) = (paths.graph, paths.walls.build);
        let mut into: Vec<Vec<Link>> = vec![Vec::new(); graph.nodes.len()];
        let mut sources = Vec::new();
        for (from, node) in graph.reached() {
            for &link in &node.links {
                let back =
                    (!outside.nodes[from as usize]).then_some((link.to, Link { to: from, ..link }));
                // Wheels can go back the way that they came.
                let on = (build.rolls && !outside.nodes[link.to as usize]).then_some((from, link));
                for (node, link) in back.into_iter().chain(on) {
                    sources.extend((outside.nodes[node as usize]).then_some(node));
                    into[node as usize].push(link);
                }
            }
        }
        let routes = [true, false].map(|only_walks| {
            let links = |node: u32| {
                let links = into[node as usize].iter().copied();
                links.filter(move |link| !only_walks || graph.is_walked(node, link, build))
            };
            Routes::shortest(graph, &sources, links)
        });
        Self { paths, outside, routes }
    }

    /// The nodes from this one to the outside, if there is a way.
    pub fn way_from(&self, node: u32) -> Option<Vec<u32>> {
        match self.outside.nodes[node as usize] {
            true => Some(vec![node]),
            false => Some(self.routes_of(node)?.with_source(node).into_iter().rev().collect()),
        }
    }

    fn routes_of(&self, node: u32) -> Option<&Routes> {
        self.routes.iter().find(|routes| routes.costs[node as usize].is_finite())
    }

    /// The line from a point by the first node of such a way.
    pub fn path(&self, from: Vec3, way: &[u32]) -> Vec<Vec3> {
        self.paths.along(from, way, &|feet| self.outside.holds(feet))
    }

    /// The longest way out of a zone. `None` unless there is one from every place in it.
    pub fn longest(&self, zone: &Zone) -> Option<Vec<Vec3>> {
        let (graph, build) = (self.paths.graph, self.paths.walls.build);
        let cost = |node: u32| match self.outside.nodes[node as usize] {
            true => Some(0.0),
            false => Some(self.routes_of(node)?.costs[node as usize]),
        };
        let places = graph.in_zone(zone, build).map(|node| Some((node, cost(node)?)));
        let mut places: Vec<(u32, f64)> = places.collect::<Option<_>>()?;
        places.sort_by(|a, b| b.1.total_cmp(&a.1));
        let &(first, most) = places.first()?;
        if most == 0.0 {
            return Some(vec![graph.feet(first)]);
        }
        // A place stands for the floor that is nearer to it than to any other in the zone.
        let farthest_by = |&(node, _): &(u32, f64)| {
            let way = self.way_from(node)?;
            let may_stand = |feet: Vec3| {
                let away = |node: u32| (graph.feet(node) - feet).magnitude();
                let is_nearer =
                    |other| away(other) < away(node) && build.stands_in(zone, graph.feet(other));
                build.stands_in(zone, feet) && !graph.around(feet, 1).any(is_nearer)
            };
            let (feet, ahead) = (graph.feet(node), graph.feet(way[HEADING.min(way.len() - 1)]));
            let from = self.paths.drawn_back(feet, feet - ahead, may_stand);
            Some((cost(node)? + (from - ahead).magnitude() - (feet - ahead).magnitude(), from, way))
        };
        let rivals = places
            .iter()
            .take_while(|place| place.1 > most - RIVALRY * graph.width)
            .take(MOST_RIVALS);
        let mut rivals: Vec<_> = rivals.filter_map(farthest_by).collect();
        rivals.sort_by(|a, b| b.0.total_cmp(&a.0));
        let finalists = rivals.iter().take(FINALISTS).map(|(_, from, way)| self.path(*from, way));
        finalists.max_by(|a, b| length(a).total_cmp(&length(b)))
    }
}
