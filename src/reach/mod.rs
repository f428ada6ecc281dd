//! Finds where the body can get to from the start, and by what routes.
//!
//! A flood fill finds waypoints on a navigation lattice. Any way between two that is not plainly clear is
//! tried with the real body, so no route is claimed that it cannot walk.

mod agent;
mod flood;
mod floors;
mod graph;
mod lattice;
mod leaps;
mod network;
mod reasons;
mod route;
mod sealed;
mod traps;

pub use graph::Routes;
pub use network::Network;
pub use route::go_to;

use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::base::geometry::{Bounds, Vec3, rounded};
use crate::lint::Findings;
use crate::lint::wording;
use crate::scene::{Kind, Zone};
use crate::walk::Walk;
use crate::walk::body::Body;
use crate::walk::pilot::Pilot;
use crate::walk::stand::Stand;
use agent::{Ability, Agent, Support};
use cgmath::InnerSpace;
use graph::START;
use lattice::Lattice;

/// A square of floor that has been reached.
#[derive(Clone, Copy)]
pub struct Square {
    pub centre: Vec3,
    pub side: f64,
    pub is_trap: bool,
}

pub struct Reach {
    /// The area of floor that the body's centre can be over.
    pub area: f64,
    /// For each zone, the length of the shortest route into it.
    pub distances: Vec<Option<f64>>,
    /// For each zone, the name of a lift that this route takes.
    pub lifts: Vec<Option<String>>,
    pub diagnostics: Vec<Diagnostic>,
    pub squares: Vec<Square>,
}

/// The walker's body, once it has come to a floor.
fn landed(walk: &Walk) -> Result<Body> {
    if walk.scene.branches(Kind::Triangles).total() == 0 {
        let error =
            Diagnostic::error("nothing-solid", "there are no surfaces here to stop the body");
        let error = error.advise("points and lines are walked through; `plan` draws them");
        return Err(error.at(Place::file(walk.scene.world.path())));
    }
    let mut walk = walk.clone();
    let mut pilot = Pilot::on_foot(&mut walk);
    pilot.land();
    Ok(pilot.walk.body())
}

/// Adds a waypoint in the middle of a zone, which may be too small to hold a point of the lattice.
fn enter_small_zone(lattice: &mut Lattice, zone: &Zone) -> Option<u32> {
    let (middle, build) = (zone.bounds.at(Vec3::new(0.5, 0.0, 0.5)), lattice.agent.ability.build);
    let floor = lattice.agent.floor_at(middle, zone.bounds.size().y);
    lattice
        .reach_spot(Vec3 { y: floor, ..middle })
        .filter(|&node| build.stands_in(zone, lattice.graph.feet(node)))
}

fn enter_small_zones(lattice: &mut Lattice, zones: &[Zone]) {
    for zone in zones {
        if lattice.graph.in_zone(zone, lattice.agent.ability.build).next().is_none() {
            enter_small_zone(lattice, zone);
        }
    }
}

pub fn survey(walk: &Walk, jumps: bool) -> Result<Reach> {
    let (scene, ability) = (walk.scene.with_doors_open(false), Ability::of(walk, jumps));
    let mut lattice = Lattice::new(Agent { scene: &scene, ability }, landed(walk)?);
    lattice.lifts.extend(walk.building.lifts());
    lattice.flood_fill();
    let (traps, mut findings) = (traps::find(&mut lattice), Findings::new(&walk.scene.world));
    let zones = &walk.building.places().zones;
    let (distances, lifts): (Vec<_>, _) = routes(&mut lattice, zones).into_iter().unzip();
    warn_of_zones(&lattice, zones, &distances, &mut findings);
    traps.iter().all(|trap| warn_of_trap(&lattice, trap, &mut findings));
    crate::lint::stairs::blocked(&scene, ability.build, true, &mut findings);

    let mut diagnostics = findings.into_diagnostics();
    diagnostics.extend(lattice.fine_within.map(|distance| {
        let end = if lattice.front.is_empty() { "" } else { ", and the search ended before the floor did" };
        let problem = format!(
            "the site is so large that beyond {} {} from the start, places were up to {} apart{end}",
            distance.round(), walk.unit(), rounded(lattice.cell_width(), 2)
        );
        Diagnostic::warning("coarse", problem).advise("narrow ways out there may be missed: ask from nearer, with `--at`").at(Place::file(scene.world.path()))
    }));
    let (graph, mut is_trap) = (&lattice.graph, vec![false; lattice.graph.nodes.len()]);
    traps.iter().flatten().for_each(|&node| is_trap[node as usize] = true);
    let is_shown = |&(id, node): &(u32, &graph::Node)| {
        node.waypoint.support != Support::Unseen || is_trap[id as usize]
    };
    let square = |(id, node): (u32, &graph::Node)| Square {
        centre: graph.point(node.cell, node.waypoint.feet().y),
        side: graph.width * f64::from(node.span),
        is_trap: is_trap[id as usize],
    };
    let floor = graph.reached().filter(|(_, node)| node.waypoint.support == Support::Floor);
    let area = floor.map(|(_, node)| graph.area(node)).sum();
    let squares = graph.reached().filter(is_shown).map(square).collect();
    Ok(Reach { area, distances, lifts, diagnostics, squares })
}

/// For each zone, the length of the shortest route into it, and the lift that it takes.
fn routes(lattice: &mut Lattice, zones: &[Zone]) -> Vec<(Option<f64>, Option<String>)> {
    let build = lattice.agent.ability.build;
    enter_small_zones(lattice, zones);
    let (graph, routes) = (&lattice.graph, lattice.graph.routes(&[START], |_| 1.0));
    let mut falls: Vec<_> = graph.falls.iter().collect();
    falls.sort_by_key(|fall| fall.zone);
    let distance = |(index, zone): (usize, &Zone)| {
        let falls = falls[falls.partition_point(|fall| fall.zone < index)..]
            .iter()
            .take_while(|fall| fall.zone == index);
        let ends = graph.in_zone(zone, build).chain(falls.map(|fall| fall.from));
        let end =
            ends.min_by(|&a, &b| routes.costs[a as usize].total_cmp(&routes.costs[b as usize]));
        let lift =
            end.and_then(|end| routes.last_lift(end)).map(|node| lattice.landings[&node].into());
        (end.map(|end| routes.length(graph, end)), lift)
    };
    zones.iter().enumerate().map(distance).collect()
}

fn warn_of_zones(
    lattice: &Lattice,
    zones: &[Zone],
    distances: &[Option<f64>],
    findings: &mut Findings,
) {
    // A found room may be a shaft or a store that was never meant to be entered.
    let zones = zones.iter().zip(distances).filter(|(zone, _)| !zone.is_found);
    // Nobody minds a pit that cannot be fallen into, and a room with no shape is nowhere.
    let missed = zones
        .filter(|(zone, distance)| distance.is_none() && !zone.restarts && !zone.shell.is_empty());
    let missed: Vec<&Zone> =
        missed.map(|(zone, _)| zone).take(crate::base::limits::WARNINGS_OF_A_KIND).collect();
    for (zone, reason) in missed.iter().zip(reasons::find(lattice, &missed)) {
        let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        let problem = format!("the zone {} cannot be reached{reason}", quoted(&zone.name));
        findings.add_always(Diagnostic::warning("unreachable-zone", problem), zone.node, zone.line);
    }
}

/// Returns false once there are enough such warnings.
fn warn_of_trap(lattice: &Lattice, trap: &[u32], findings: &mut Findings) -> bool {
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
