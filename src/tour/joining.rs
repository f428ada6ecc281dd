//! Adds the fewest and roomiest stops that link each stop to the first, by Dijkstra's algorithm on a visibility
//! graph.

use super::sight::LONGEST_LINK;
use super::stops::{Bend, Choosing, Purpose};
use crate::base::geometry::{Bounds, Vec3};
use crate::reach::Network;
use cgmath::MetricSpace;

/// Steps are looked for this far apart, within this distance of the route, and among this many at most.
const SPACING: f64 = 0.35;
const CORRIDOR: f64 = 1.5;
const MOST_TRIED: usize = 500;
/// A stop costs 1. These are added for one against a wall, and for the longest link.
const CRAMPED: f64 = 1.6;
const LONG: f64 = 0.8;
/// Crampedness counts only up to this, so that a step on the stairs is still better than several far from them.
const WORST_CRAMP: f64 = 1.1;

/// Which stops marks lead to from the first.
fn joined(choosing: &Choosing) -> Vec<bool> {
    let (mut is_joined, mut open) = (vec![false; choosing.stops.len()], vec![choosing.first]);
    is_joined[choosing.first] = true;
    while let Some(from) = open.pop() {
        for (to, stop) in choosing.stops.iter().enumerate() {
            let is_between = |bend: &Bend| bend.stops == [from, to] || bend.stops == [to, from];
            let sees = || choosing.sight.joins(choosing.stops[from].pose.eye, stop.pose.eye);
            if !is_joined[to] && (choosing.bends.iter().any(is_between) || sees()) {
                is_joined[to] = true;
                open.push(to);
            }
        }
    }
    is_joined
}

pub fn join(choosing: &mut Choosing, network: &Network) {
    let mut tried = Vec::new();
    loop {
        let is_joined = joined(choosing);
        let on_floors =
            || choosing.stops.iter().enumerate().filter_map(|(at, stop)| Some((at, stop.place?)));
        let (inside, mut outside): (Vec<_>, Vec<_>) =
            on_floors().partition(|&(at, _)| is_joined[at]);
        outside.retain(|(at, _)| !tried.contains(at));
        if outside.is_empty() {
            return;
        }
        let sources: Vec<u32> = inside.iter().map(|&(_, place)| place).collect();
        let routes = network.routes(&sources);
        let cost = |&(_, place): &(usize, u32)| routes.costs[place as usize];
        let nearest = outside.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b)));
        let Some((stop, place)) = nearest.filter(|nearest| cost(nearest).is_finite()) else {
            return;
        };
        tried.push(stop);
        let starts: Vec<Vec3> = inside.iter().map(|&(at, _)| choosing.stops[at].pose.eye).collect();
        let places = along(choosing, network, routes.nodes(place));
        let goal = choosing.stops[stop].pose.eye;
        let Some((start, steps)) = steps(choosing, network, &starts, &places, goal) else {
            continue;
        };
        if steps.len() > choosing.spare() {
            let eyes = steps.into_iter().map(|step| network.eye(step)).collect();
            choosing.bends.push(Bend { stops: [stop, inside[start].0], eyes });
        } else {
            steps.into_iter().for_each(|step| _ = choosing.add_place(network, step, Purpose::Step));
        }
    }
}

/// The places of a route, and some of those beside it.
fn along(choosing: &Choosing, network: &Network, route: Vec<u32>) -> Vec<u32> {
    let h = choosing.sight.build.eye_height;
    let route = thinned(route);
    let around = Bounds::around(route.iter().map(|&place| network.feet(place))).grown(CORRIDOR * h);
    let (mut beside, _) = network.spaced(SPACING * h);
    beside.retain(|&place| {
        let feet = network.feet(place);
        around.distance_to(feet) == 0.0
            && route.iter().any(|&on| network.feet(on).distance(feet) < CORRIDOR * h)
    });
    [route, thinned(beside)].concat()
}

fn thinned(places: Vec<u32>) -> Vec<u32> {
    let stride = places.len().div_ceil(MOST_TRIED).max(1);
    places.into_iter().step_by(stride).collect()
}

/// The cheapest chain of places from the goal back to any of the starts, and which start that is.
fn steps(
    choosing: &Choosing,
    network: &Network,
    starts: &[Vec3],
    places: &[u32],
    goal: Vec3,
) -> Option<(usize, Vec<u32>)> {
    let eyes = places.iter().map(|&place| network.eye(place));
    let eyes: Vec<Vec3> = eyes.chain([goal]).chain(starts.iter().copied()).collect();
    let (end, longest) = (places.len(), LONGEST_LINK * choosing.sight.build.eye_height);
    let mut costs: Vec<f64> =
        (0..eyes.len()).map(|at| if at > end { 0.0 } else { f64::INFINITY }).collect();
    let (mut before, mut open) = (vec![None; eyes.len()], Vec::from_iter(0..eyes.len()));
    while let Some(next) = (0..open.len()).min_by_key(|&at| costs[open[at]].to_bits()) {
        let from = open.swap_remove(next);
        if from == end || costs[from].is_infinite() {
            break;
        }
        for &to in &open {
            let cramped = places
                .get(to)
                .map_or(0.0, |&place| network.crampedness(place).min(WORST_CRAMP).powi(2));
            let length = eyes[from].distance(eyes[to]) / longest;
            let cost = costs[from] + 1.0 + CRAMPED * cramped + LONG * length * length;
            if cost < costs[to] && choosing.sight.joins(eyes[from], eyes[to]) {
                (costs[to], before[to]) = (cost, Some(from));
            }
        }
    }
    let mut chain: Vec<usize> = std::iter::successors(before[end], |&at| before[at]).collect();
    Some((chain.pop()? - end - 1, chain.into_iter().map(|at| places[at]).collect()))
}
