//! Finds traps, which the body can get into but not back from, by searching the graph forwards and backwards.

use super::agent::Support;
use super::graph::{Graph, START, spread};
use super::lattice::{Lattice, Ways};
use super::leaps;
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Bounds, Vec3};
use crate::lint::{Findings, wording};
use crate::walk::leg::Gait;
use crate::walk::stand::Stand;
use cgmath::InnerSpace;
use rayon::prelude::*;

/// Before a place is called a trap, the body tries for every safe one within this many cells.
const LAST_TRY: i32 = 2;

/// Which nodes lead back to the start, or out of the part that was searched.
fn returning(lattice: &Lattice) -> Vec<bool> {
    let graph = &lattice.graph;
    let links = graph.reached().flat_map(|(from, _)| onward(graph, from).map(move |to| [to, from]));
    let mut backwards: Vec<[u32; 2]> = links.collect();
    backwards.par_sort_unstable();
    let into = |node: u32| {
        let links = backwards[backwards.partition_point(|link| link[0] < node)..].iter();
        links.take_while(move |link| link[0] == node).map(|link| link[1])
    };
    let brinks = graph.falls.iter().map(|fall| fall.from);
    let seeds = [START].into_iter().chain(brinks).chain(lattice.front.iter().copied());
    let mut marks = vec![false; graph.nodes.len()];
    spread(&mut marks, seeds.collect(), into);
    marks
}

/// The unseen ground that runs out past the world's edge.
fn outside(lattice: &Lattice) -> Vec<bool> {
    let (graph, reach) = (&lattice.graph, 1.5 * lattice.cell_width());
    let is_unseen = |&node: &u32| graph.node(node).waypoint.support == Support::Unseen;
    let corners = [reach, -reach].map(|off| Vec3::new(off, 0.0, off));
    let is_at_border =
        |&node: &u32| corners.iter().any(|off| !lattice.is_within(graph.feet(node) + off));
    let mut marks = vec![false; graph.nodes.len()];
    let seeds = graph.reached().map(|(id, _)| id).filter(is_unseen).filter(is_at_border);
    spread(&mut marks, seeds.collect(), |node| onward(graph, node).filter(is_unseen));
    marks
}

fn onward(graph: &Graph, node: u32) -> impl Iterator<Item = u32> {
    graph.node(node).links.iter().map(|link| link.to)
}

/// Looks for ways from a trap to safe nodes, which the flood never tries. Returns whether it found any.
fn find_ways_out(lattice: &mut Lattice, caught: &[u32], is_safe: &[bool]) -> bool {
    let ways_out = |&node: &u32| {
        let (graph, mut ways) =
            (&lattice.graph, Ways { blocked: u8::MAX, drops: u8::MAX, ..Ways::default() });
        let mut beside =
            graph.around(graph.feet(node), LAST_TRY).filter(|&other| is_safe[other as usize]);
        let gait = if lattice.agent.ability.crouches { Gait::Crouch } else { Gait::Walk };
        let walked =
            |other| lattice.agent.walked(&graph.node(node).waypoint, graph.feet(other), gait);
        if !beside.any(|other| lattice.add_traversal(node, other, walked(other), &mut ways)) {
            leaps::add(lattice, node, &mut ways, &|other| is_safe[other as usize]);
        }
        (!ways.links.is_empty()).then(|| (node, Ways { news: Vec::new(), ..ways }))
    };
    let at_edge: Vec<u32> =
        caught.iter().copied().filter(|&node| lattice.graph.node(node).is_at_edge).collect();
    // One way out frees a whole floor, so the search stops at the first few.
    let in_batch = |batch: &[u32]| batch.par_iter().filter_map(ways_out).collect::<Vec<_>>();
    let found = at_edge.chunks(64).map(in_batch).find(|found| !found.is_empty());
    let Some(found) = found else { return false };
    found.into_iter().for_each(|(node, ways)| lattice.take_in(node, ways));
    true
}

/// Returns the nodes of each trap, of which the first is the way in.
pub fn find(lattice: &mut Lattice) -> Vec<Vec<u32>> {
    const MOST_ROUNDS: usize = 12;
    // Wheels take no drop, so they can always go back the way that they came.
    if lattice.agent.ability.build.rolls {
        return Vec::new();
    }
    let is_outside = outside(lattice);
    let mut is_inside = vec![false; lattice.graph.nodes.len()];
    spread(&mut is_inside, vec![START], |node| {
        onward(&lattice.graph, node).filter(|&other| !is_outside[other as usize])
    });
    let mut rounds = 0;
    loop {
        let (is_safe, graph) = (returning(lattice), &lattice.graph);
        let is_caught = |&node: &u32| is_inside[node as usize] && !is_safe[node as usize];
        let mut seen = vec![false; graph.nodes.len()];
        let ways_in = graph.reached().map(|(id, _)| id).filter(is_caught);
        let traps = ways_in.map(|node| {
            spread(&mut seen, vec![node], |node| onward(graph, node).filter(is_caught))
        });
        let traps: Vec<Vec<u32>> = traps.filter(|trap| !trap.is_empty()).collect();
        let is_freed = |trap: &&Vec<u32>| find_ways_out(lattice, trap, &is_safe);
        if rounds == MOST_ROUNDS || traps.iter().filter(is_freed).count() == 0 {
            return traps;
        }
        rounds += 1;
    }
}

/// Returns false once there are enough such warnings.
pub fn warn(lattice: &Lattice, trap: &[u32], findings: &mut Findings) -> bool {
    let (graph, scene) = (&lattice.graph, lattice.agent.scene);
    let floor_at = |node: u32| Stand::floor(&graph.node(node).waypoint.stand, scene);
    // A hole right through the world has no floor, so the one that it is in is named.
    let before = |&node: &u32| graph.node(node).from.filter(|_| node != START);
    let way_in = std::iter::successors(Some(trap[0]), before);
    let floor = trap.iter().copied().chain(way_in).find_map(floor_at);
    let feet = trap.iter().map(|&node| graph.feet(node));
    let around = Bounds::around(feet.clone());
    let middle = feet.min_by_key(|&feet| (feet - around.centre()).magnitude().to_bits());
    let spot = wording::point(middle.unwrap_or(around.min));
    let problem = format!("the floor at {spot} can be got onto, but there is no way back");
    let warning = Diagnostic::warning("trap", problem).advise(match lattice.agent.ability.jumps {
        true => "add a way out, or put a `ZONE … RESTART` there",
        false => "add a way out or a `ZONE … RESTART`; `--jump` asks whether a jump is enough",
    });
    floor.is_none_or(|floor| findings.add_always(warning, floor.face.node, floor.face.tag.line))
}
