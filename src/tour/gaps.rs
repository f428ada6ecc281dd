//! Adds stops, by greedy set cover, for what the others do not show: rooms that have no zone, and the outside.

use super::stops::Choosing;
use super::{Purpose, joining};
use crate::base::camera::Pose;
use crate::base::geometry::{Bounds, Vec3, level};
use crate::building::raycaster::Raycaster;
use crate::reach::Network;
use cgmath::{InnerSpace, MetricSpace};
use rayon::prelude::*;

/// The floor is sampled this far apart, from the start outwards.
const SPACING: f64 = 0.35;
const MOST_SAMPLES: usize = 4000;
/// This many candidates are tried for each stop.
const MOST_TRIED: usize = 300;
/// A stop shows the floor of its own room within this distance, and is worth having if that adds this area.
const RANGE: f64 = 4.5;
const LEAST_GAIN: f64 = 1.2;
/// Floor that no stop has even a glimpse of counts this many times, so that a bathroom gets its stop.
const UNGLIMPSED: usize = 4;
const MOST_IN_THE_OPEN: usize = 6;
/// The outside is seen from this many times the reach of the floors from their middle, and this far more.
const STANDING_BACK: [f64; 2] = [1.5, 2.5];
/// What a length of the walk there costs, beside a length too near or too far.
const WALK_TOLL: f64 = 0.15;

pub fn fill(choosing: &mut Choosing, network: &Network) {
    let (scene, h) = (&choosing.sight.scene, choosing.sight.build.eye_height);
    let (routes, (mut samples, spacing)) =
        (network.routes(&[Network::START]), network.spaced(SPACING * h));
    samples.sort_by_key(|&place| routes.costs[place as usize].to_bits());
    let floors = samples.par_iter().copied().filter(|&place| network.has_floor(place));
    let (walled, open): (Vec<u32>, Vec<u32>) = floors
        .partition(|&place| Raycaster::new(scene).is_indoors(network.eye(place)) == Some(true));
    let least = (LEAST_GAIN * (h / spacing).powi(2)).ceil() as usize;
    let search = Search { network, costs: &routes.costs, least };
    if walled.len() >= least {
        search.cover(choosing, &walled, usize::MAX);
        let building = Bounds::around(walled.iter().map(|&place| network.eye(place)));
        add_outside(choosing, network, &samples, building);
    } else if scene.places().views.is_empty() {
        // Open land has no end, and someone who has placed views has said what to see of it.
        search.cover(choosing, &open, MOST_IN_THE_OPEN);
    }
}

struct Search<'a> {
    network: &'a Network,
    /// The cost of the route from the start to each place.
    costs: &'a [f64],
    /// The least number of samples that a new stop must show.
    least: usize,
}

impl Search<'_> {
    /// Adds the stop that shows most of what is left, until there are this many or none is worth it.
    fn cover(&self, choosing: &mut Choosing, floor: &[u32], most: usize) {
        let (network, sight, range) =
            (self.network, choosing.sight, RANGE * choosing.sight.build.eye_height);
        let shows = |eye: Vec3, place: u32| {
            let other = network.eye(place);
            eye.distance(other) < range
                && sight.is_clear(eye, other)
                && !sight.is_parted(eye, other)
        };
        let mut left: Vec<(u32, usize)> =
            floor.iter().take(MOST_SAMPLES).map(|&place| (place, UNGLIMPSED)).collect();
        let mut counted = 0;
        while choosing.spare() > 0 && choosing.stops.len() < most {
            for stop in &choosing.stops[std::mem::replace(&mut counted, choosing.stops.len())..] {
                left.retain(|&(place, _)| !shows(stop.pose.eye, place));
                let is_glimpsed = |place: u32| sight.is_clear(stop.pose.eye, network.eye(place));
                let glimpsed = left.iter_mut().filter(|(place, _)| is_glimpsed(*place));
                glimpsed.for_each(|(_, weight)| *weight = 1);
            }
            let gain = |is_shown: &dyn Fn(u32) -> bool| -> usize {
                left.iter().filter(|(place, _)| is_shown(*place)).map(|(_, weight)| weight).sum()
            };
            let tried = left.par_iter().step_by(left.len().div_ceil(MOST_TRIED).max(1));
            let gains =
                tried.map(|&(from, _)| (gain(&|place| shows(network.eye(from), place)), from));
            let worth = |&(gain, place): &(usize, u32)| {
                let nearness = 1.0 / (1.0 + self.costs[place as usize] / range).sqrt();
                let roominess = (-2.0 * network.crampedness(place)).exp();
                ((gain as f64 * nearness * roominess).to_bits(), place)
            };
            let best = gains.filter(|&(gain, _)| gain >= self.least).max_by_key(worth);
            let Some((_, best)) = best else { return };
            if !add_joined(choosing, network, network.best_view(&sight.scene, best), best) {
                return;
            }
            // The step before it may well show the same.
            if let [gap, step, ..] = &mut choosing.stops[counted..]
                && gain(&|place| shows(gap.pose.eye, place) && !shows(step.pose.eye, place))
                    < self.least / 2
            {
                step.purpose = Purpose::Gap;
                choosing.stops.remove(counted);
            }
        }
    }
}

/// Adds a stop and then the steps to it. If there is no room for those, it adds nothing.
fn add_joined(choosing: &mut Choosing, network: &Network, pose: Pose, place: u32) -> bool {
    let (count, bends) = (choosing.stops.len(), choosing.bends.len());
    choosing.add(pose, Purpose::Gap, Some(place));
    joining::join(choosing, network);
    let fits = choosing.bends.drain(bends..).count() == 0;
    choosing.stops.truncate(if fits { usize::MAX } else { count });
    fits
}

fn add_outside(choosing: &mut Choosing, network: &Network, samples: &[u32], building: Bounds) {
    let (scene, h) = (&choosing.sight.scene, choosing.sight.build.eye_height);
    let is_under_sky = |eye: Vec3| Raycaster::new(scene).is_under_sky(eye);
    if choosing.spare() == 0 || choosing.stops.iter().any(|stop| is_under_sky(stop.pose.eye)) {
        return;
    }
    let routes =
        network.routes(&choosing.stops.iter().filter_map(|stop| stop.place).collect::<Vec<_>>());
    let wanted = STANDING_BACK[0] * level(building.size()).magnitude() / 2.0 + STANDING_BACK[1] * h;
    let flaw = |&place: &u32| {
        let distance = level(network.eye(place) - building.centre()).magnitude();
        ((distance - wanted).abs() + WALK_TOLL * routes.costs[place as usize]).to_bits()
    };
    let outside = samples.iter().copied().filter(|&place| {
        building.distance_to(network.eye(place)) > h && is_under_sky(network.eye(place))
    });
    if let Some(place) = outside.min_by_key(flaw) {
        let pose = Pose::facing(network.eye(place), building.centre() - network.eye(place));
        let at = choosing.stops.len();
        if add_joined(choosing, network, pose, place) {
            choosing.stops[at].name = Some("Outside".into());
        }
    }
}
