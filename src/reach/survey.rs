//! Floods the whole world with one body, and gathers what it finds into a report.

use super::access::doors::{self, Doorway};
use super::access::paths::{self, Paths};
use super::access::turning::{self, TurningCircle};
use super::access::{Exits, Narrowest, Outside, Surroundings, with_frames};
use super::agent::{Ability, Agent, Support, landed};
use super::graph::START;
use super::lattice::Lattice;
use super::patches::{self, Patch};
use super::routes::Routes;
use super::{reasons, shafts, traps};
use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::base::geometry::{Vec3, rounded};
use crate::base::limits::WARNINGS_OF_A_KIND;
use crate::lint::Findings;
use crate::scene::{Scene, Zone};
use crate::walk::Walk;
use rayon::prelude::*;

/// In metres: the diameter of the circle that a wheelchair needs to turn in.
const CHAIR_TURN: f64 = 1.5;

#[derive(Clone, Copy, Default)]
pub struct Question {
    pub jumps: bool,
    /// The diameter in metres that the body needs to turn in, if it is not the body's usual one.
    pub turn: Option<f64>,
    /// Whether the patches of floor are wanted, for a plan.
    pub draws: bool,
}

pub struct Route {
    /// The line of the feet.
    pub path: Vec<Vec3>,
    /// The name of the last lift that it takes.
    pub lift: Option<String>,
}

impl Route {
    pub fn length(&self) -> f64 {
        paths::length(&self.path)
    }
}

/// What is known of one zone.
pub struct Access {
    /// The shortest route into it from the start.
    pub route: Option<Route>,
    pub narrowest: Option<Narrowest>,
    pub turning_circle: Option<TurningCircle>,
    /// The largest circle that the body gets to, if that is too small for it to turn in.
    pub too_small: Option<TurningCircle>,
    /// The length of the longest of the shortest ways from it to the outside.
    pub to_exit: Option<f64>,
}

pub struct Reach {
    /// The area of floor that the body's centre can be over.
    pub area: f64,
    /// Where the feet began.
    pub start: Vec3,
    /// There is one for each zone of the building's places.
    pub zones: Vec<Access>,
    /// The shortest route from the start to the outside.
    pub way_out: Option<Route>,
    pub doors: Vec<Doorway>,
    pub diagnostics: Vec<Diagnostic>,
    pub patches: Vec<Patch>,
}

pub fn survey(walk: &Walk, question: Question) -> Result<Reach> {
    let (scene, ability) = (walk.scene.with_doors_open(false), Ability::of(walk, question.jumps));
    let (framed, build) = (with_frames(&walk.scene), ability.build);
    let zones = &walk.building.places().zones;
    let mut lattice = Lattice::new(Agent { scene: &scene, ability }, landed(walk)?);
    lattice.shafts = shafts::all(&lattice.agent, &walk.building);
    let circle = |zone: &Zone| {
        zone.is_room().then(|| turning::circle(zone, &walk.building, &framed, build, &|_| true))?
    };
    let flood = || {
        lattice.flood_fill();
        let traps = traps::find(&mut lattice);
        lattice.enter_small_zones(zones);
        traps
    };
    let (traps, circles): (_, Vec<_>) =
        rayon::join(flood, || zones.par_iter().map(circle).collect());

    let (graph, surroundings) = (&lattice.graph, Surroundings::new(&lattice, &framed, build));
    let paths = surroundings.paths();
    let ((routes, exits), widths) = rayon::join(
        || {
            let exits = || Exits::new(&paths, Outside::of(graph, &walk.building, &scene, build));
            rayon::join(|| routes(&lattice, &paths, zones), exits)
        },
        || surroundings.narrowest(&Vec::from_iter(zones)),
    );
    let turn = question.turn.or(build.rolls.then_some(CHAIR_TURN)).map(|turn| turn * build.metre());
    let too_small = |zone: &Zone, largest: Option<TurningCircle>, is_reached: bool| {
        let (turn, largest) = turn.zip(largest)?;
        let is_on_route = |at: Vec3| graph.beside(at, build).next().is_some();
        let usable = match is_reached && !is_on_route(largest.centre) {
            true => turning::circle(zone, &walk.building, &framed, build, &is_on_route)?,
            false => largest,
        };
        (rounded(usable.diameter, 2) < rounded(turn, 2)).then_some(usable)
    };
    let access = |(zone, route, narrowest, turning_circle): (_, Option<Route>, _, _)| Access {
        too_small: too_small(zone, turning_circle, route.is_some()),
        to_exit: exits.longest(zone).map(|path| paths::length(&path)),
        route,
        narrowest,
        turning_circle,
    };
    let mut answers: Vec<Access> =
        (zones, routes, widths, circles).into_par_iter().map(access).collect();

    let mut findings = Findings::new(&walk.scene.world);
    explain_missed(&lattice, &framed, zones, &mut answers, &mut findings);
    zones
        .iter()
        .zip(&answers)
        .all(|(zone, access)| warn_of_turning(zone, access, turn, &mut findings));
    traps.iter().all(|trap| traps::warn(&lattice, trap, &mut findings));
    crate::lint::stairs::blocked(&scene, build, true, &mut findings);
    let mut diagnostics = findings.into_diagnostics();
    diagnostics.extend(coarseness(&lattice, walk.unit()));

    let floor = graph.reached().filter(|(_, node)| node.waypoint.support == Support::Floor);
    let route_out = |way: Vec<u32>| Route {
        path: exits.path(graph.feet(START), &way),
        lift: last_lift(&lattice, &way),
    };
    Ok(Reach {
        area: floor.map(|(_, node)| graph.area(node)).fold(0.0, |sum, area| sum + area),
        start: graph.feet(START),
        zones: answers,
        way_out: exits.way_from(START).map(route_out),
        doors: doors::all(&framed, build.eye_height)
            .into_iter()
            .chain(doors::traced(&walk.building))
            .collect(),
        diagnostics,
        patches: if question.draws {
            patches::all(graph, &surroundings, &traps)
        } else {
            Vec::new()
        },
    })
}

fn last_lift(lattice: &Lattice, way: &[u32]) -> Option<String> {
    let is_ride = |&&[from, to]: &&[u32; 2]| {
        lattice
            .graph
            .node(from)
            .links
            .iter()
            .any(|link| link.to == to && lattice.graph.is_ride(from, link))
    };
    way.array_windows().rfind(is_ride).map(|[_, landing]| lattice.landings[landing].0.to_string())
}

/// For each zone, the shortest route into it.
fn routes(lattice: &Lattice, paths: &Paths, zones: &[Zone]) -> Vec<Option<Route>> {
    let (graph, build) = (&lattice.graph, lattice.agent.ability.build);
    let routes = Routes::shortest(graph, &[START], |node| graph.node(node).links.iter().copied());
    let mut falls: Vec<_> = graph.falls.iter().collect();
    falls.sort_by_key(|fall| fall.zone);
    let route = |(index, zone): (usize, &Zone)| {
        let falls = falls[falls.partition_point(|fall| fall.zone < index)..].iter();
        let falls = falls.take_while(|fall| fall.zone == index).map(|fall| fall.from);
        let ends = graph.in_zone(zone, build).chain(falls);
        let way = routes.with_source(ends.min_by_key(|&end| routes.costs[end as usize].to_bits())?);
        let path = paths.along(graph.feet(START), &way, &|feet| build.stands_in(zone, feet));
        Some(Route { path, lift: last_lift(lattice, &way) })
    };
    zones.par_iter().enumerate().map(route).collect()
}

/// Warns of the zones that were not reached, and finds the widest body that does reach each.
fn explain_missed(
    lattice: &Lattice,
    framed: &Scene,
    zones: &[Zone],
    answers: &mut [Access],
    findings: &mut Findings,
) {
    // Nobody minds a pit that cannot be fallen into, and a room with no shape is nowhere.
    let is_missed = |(zone, access): &(&Zone, &mut Access)| {
        access.route.is_none() && zone.is_room() && !zone.shell.is_empty()
    };
    let mut missed: Vec<_> = zones.iter().zip(answers).filter(is_missed).collect();
    missed.sort_by_key(|(zone, _)| zone.is_found);
    let zones: Vec<&Zone> = missed.iter().map(|(zone, _)| *zone).collect();
    let warned = zones.partition_point(|zone| !zone.is_found).min(WARNINGS_OF_A_KIND);
    let reasons = reasons::find(lattice, framed, &zones, warned);
    let mut has_room = true;
    for ((zone, access), reason) in missed.into_iter().zip(reasons) {
        access.narrowest = reason.narrowest;
        // A found room may be a shaft or a store that was never meant to be entered.
        if has_room && !zone.is_found {
            let words = reason.words.map(|words| format!(": {words}")).unwrap_or_default();
            let problem = format!("the zone {} cannot be reached{words}", quoted(zone.label()));
            has_room = findings.add_always(
                Diagnostic::warning("unreachable-zone", problem),
                zone.node,
                zone.line,
            );
        }
    }
}

/// Returns false once there are enough such warnings.
fn warn_of_turning(
    zone: &Zone,
    access: &Access,
    turn: Option<f64>,
    findings: &mut Findings,
) -> bool {
    let matters = !zone.is_found || access.route.is_some();
    access.too_small.zip(turn).filter(|_| matters).is_none_or(|(circle, turn)| {
        let is_largest =
            access.turning_circle.is_some_and(|largest| largest.diameter == circle.diameter);
        let part = if is_largest { "" } else { " where the body gets to" };
        let [wide, needed] = [circle.diameter, turn].map(|it| rounded(it, 2));
        let problem = format!(
            "the zone {} has room for a circle of {wide}{part}, and the body turns in {needed}",
            quoted(zone.label())
        );
        findings.add_always(Diagnostic::warning("no-turning-space", problem), zone.node, zone.line)
    })
}

fn coarseness(lattice: &Lattice, unit: &str) -> Option<Diagnostic> {
    let (distance, spacing) = (lattice.fine_within?.round(), rounded(lattice.cell_width(), 2));
    let end =
        if lattice.front.is_empty() { "" } else { ", and the search ended before the floor did" };
    let problem = format!(
        "the site is so large that beyond {distance} {unit} from the start, places were up to {spacing} apart{end}"
    );
    let advice = "narrow ways out there may be missed: ask from nearer, with `--at`";
    Some(
        Diagnostic::warning("coarse", problem)
            .advise(advice)
            .at(Place::file(lattice.agent.scene.world.path())),
    )
}
