//! Finds the ways across gaps and up ledges: by jumping, or by a stride that lands before it has fallen far.

use super::agent::{Support, Traversal};
use super::lattice::{COMPASS, Lattice, Ways};
use crate::base::geometry::{UP, Vec3};
use crate::walk::body::{GRAVITY, JUMP_HEIGHT};
use crate::walk::leg::Gait;
use std::f64::consts::TAU;

/// From a brink, jumps are tried in this many directions for each point of the compass.
const FAN: i32 = 3;
const LANDINGS_A_DIRECTION: usize = 3;
/// No landing is looked for that only a fall of more than this many eye heights would reach.
const LONGEST_DROP: f64 = 3.0;

/// `is_wanted` tells which of the places that are known are worth a leap.
pub fn add(lattice: &Lattice, node: u32, ways: &mut Ways, is_wanted: &dyn Fn(u32) -> bool) {
    let jumps = lattice.agent.ability.jumps;
    if lattice.agent.ability.build.rolls {
        return;
    }
    for point in 0..COMPASS.len() as i32 {
        let is_drop = ways.drops >> point & 1 == 1;
        // A ledge is faced squarely, or nearly so, from one of the four main points.
        if is_drop || jumps && point % 2 == 0 && ways.blocked >> point & 1 == 1 {
            let spread = if is_drop && jumps { FAN / 2 } else { 0 };
            for aside in -spread..=spread {
                let directions = f64::from(FAN * COMPASS.len() as i32);
                let (sin, cos) = (TAU * f64::from(point * FAN + aside) / directions).sin_cos();
                along(lattice, node, Vec3::new(cos, 0.0, sin), ways, is_wanted);
            }
        }
    }
}

fn along(
    lattice: &Lattice,
    node: u32,
    way: Vec3,
    ways: &mut Ways,
    is_wanted: &dyn Fn(u32) -> bool,
) {
    let (graph, agent, width) = (&lattice.graph, &lattice.agent, lattice.cell_width());
    let (ability, here, feet) = (agent.ability, &graph.node(node).waypoint, graph.feet(node));
    let (build, jump_height) =
        (ability.build, if ability.jumps { JUMP_HEIGHT * ability.build.eye_height } else { 0.0 });
    // How far the body goes before its feet are a step below a floor at this height.
    let range = |rise: f64, pace: f64| {
        let seconds = |height: f64| (2.0 * height.max(0.0) / (GRAVITY * build.eye_height)).sqrt();
        pace * (seconds(jump_height) + seconds(jump_height + build.step - rise)) + 2.0 * width
    };
    let (highest, pace) =
        (jump_height + build.step_reach(), ability.paces[usize::from(ability.jumps)]);
    let longest = range(-LONGEST_DROP * build.eye_height, pace).min(200.0 * width);
    let wall = agent.scene.nearest_solid(feet + UP * (highest + build.radius), way, longest);
    let cells = (wall.map_or(longest, |wall| wall.distance - build.radius / 2.0) / width) as u32;

    let (mut last, mut tried) = (feet.y, 0);
    for distance in (1..=cells).map(|cells| f64::from(cells) * width) {
        let cell = graph.cell_at(feet + way * distance, lattice.span);
        let point = graph.point(cell, feet.y);
        let floor = agent.floor_at(point, highest);
        let sole = build.sole(Vec3 { y: floor, ..point });
        if agent.scene.places().restart_between(sole, sole).is_some() {
            last = f64::NEG_INFINITY;
            continue;
        }
        let is_new_floor =
            (floor - last).abs() > build.step_reach() && (distance > width || floor > feet.y);
        if tried == LANDINGS_A_DIRECTION || !lattice.is_within(point) {
            break;
        } else if !is_new_floor || distance > range(floor - feet.y, pace) {
            last = floor;
            continue;
        }
        let known = graph
            .in_cell(cell)
            .find(|&other| (graph.feet(other).y - floor).abs() <= build.step / 2.0);
        let waypoint = known
            .map(|known| graph.node(known).waypoint)
            .or_else(|| agent.waypoint_at(Vec3 { y: floor, ..point }, width));
        // Where there is no room at the edge of a floor, the next cell may have some.
        let Some(waypoint) = waypoint else { continue };
        (last, tried) = (floor, tried + 1);
        if known.is_some_and(|known| !is_wanted(known))
            || waypoint.support == Support::Unseen && floor < feet.y
        {
            continue;
        }
        let gaits = [Gait::Walk, Gait::Jump, Gait::RunningJump].into_iter();
        let found = gaits.filter(|gait| ability.jumps || !gait.jumps()).find(|&gait| {
            let pace = ability.paces[usize::from(gait == Gait::RunningJump)];
            let is_in_range = distance <= range(floor - feet.y, pace);
            let is_possible = gait.jumps() || floor <= feet.y + build.step_reach();
            is_in_range && is_possible && agent.arrives(here, waypoint.feet(), gait)
        });
        match (found, known) {
            (Some(gait), Some(known)) => {
                _ = lattice.add_traversal(node, known, Traversal::Walked(gait), ways)
            }
            (Some(gait), None) => ways.news.push((waypoint, cell, gait)),
            (None, _) => {}
        }
    }
}
