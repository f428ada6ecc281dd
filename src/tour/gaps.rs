//! Adds stops for what the others do not show: rooms that have no zone, and the outside.

use super::stops::Choosing;
use super::{Purpose, joining};
use crate::base::camera::Pose;
use crate::base::geometry::{Bounds, UP, Vec3, level};
use crate::scene::{Mask, Ray};
use crate::survey::reach::Network;
use cgmath::{InnerSpace, MetricSpace};
use rayon::prelude::*;

/// The floor is sampled this far apart, and no more than this often, from the start outwards.
const SPACING: f64 = 0.5;
const MOST_SAMPLES: usize = 1500;
const MOST_EXAMINED: usize = 20_000;
/// A stop shows the floor within this distance, and is worth having if that adds this area.
const RANGE: f64 = 4.5;
const LEAST_GAIN: f64 = 1.6;
/// The outside is seen from this many times the reach of the floors from their middle, and this far more.
const STANDING_BACK: [f64; 2] = [1.5, 2.5];
/// What a length of the walk there costs, beside a length too near or too far.
const WALK_TOLL: f64 = 0.15;

pub fn fill(choosing: &mut Choosing, network: &Network, first: usize) {
    let (sight, h) = (choosing.sight, choosing.sight.build.eye_height);
    let (routes, (mut samples, spacing)) =
        (network.routes(&[Network::START]), network.spaced(SPACING * h));
    samples.sort_by_key(|&place| routes.costs[place as usize].to_bits());
    samples.truncate(MOST_EXAMINED);
    let floors = samples.par_iter().copied().filter(|&place| network.has_floor(place));
    let (mut shown, open): (Vec<u32>, Vec<u32>) =
        floors.partition(|&place| network.is_walled(&sight.scene, place));
    let building = Bounds::around(shown.iter().map(|&place| network.eye(place)));
    let least = (LEAST_GAIN * (h / spacing).powi(2)).ceil() as usize;
    let has_rooms = shown.len() >= least;
    if !has_rooms {
        shown = open;
    }
    shown.truncate(MOST_SAMPLES);

    let shows = |eye: Vec3, place: u32| {
        let other = network.eye(place);
        eye.distance(other) < RANGE * h
            && sight.is_clear(eye, other)
            && !sight.is_parted(eye, other)
    };
    let mut counted = 0;
    while choosing.spare() > 0 {
        let fresh = &choosing.stops[std::mem::replace(&mut counted, choosing.stops.len())..];
        shown.retain(|&place| !fresh.iter().any(|stop| shows(stop.pose.eye, place)));
        let gain =
            |&from: &u32| shown.iter().filter(|&&place| shows(network.eye(from), place)).count();
        let gains =
            shown.par_iter().map(|place| (gain(place), *place)).filter(|&(gain, _)| gain >= least);
        let worth = |&(gain, place): &(usize, u32)| {
            let nearness = 1.0 / (1.0 + routes.costs[place as usize] / (RANGE * h)).sqrt();
            ((gain as f64 * nearness * (-2.0 * network.crampedness(place)).exp()).to_bits(), place)
        };
        let Some((_, best)) = gains.max_by_key(worth) else { break };
        if !add_joined(choosing, network, first, network.best_view(&sight.scene, best), best) {
            break;
        }
        // The step before it may well show the same.
        if let [gap, step, ..] = &mut choosing.stops[counted..] {
            let only_from_gap = shown
                .iter()
                .filter(|&&place| shows(gap.pose.eye, place) && !shows(step.pose.eye, place));
            if only_from_gap.count() < least / 2 {
                step.purpose = Purpose::Gap;
                choosing.stops.remove(counted);
            }
        }
    }
    if has_rooms && choosing.spare() > 0 {
        add_outside(choosing, network, first, &samples, building);
    }
}

/// Adds a stop and then the steps to it. If there is no room for those, it adds nothing.
fn add_joined(
    choosing: &mut Choosing,
    network: &Network,
    first: usize,
    pose: Pose,
    place: u32,
) -> bool {
    let (count, lacked) = (choosing.stops.len(), std::mem::take(&mut choosing.lacks_steps));
    choosing.add(pose, Purpose::Gap, Some(place));
    joining::join(choosing, network, first);
    let fits = !std::mem::replace(&mut choosing.lacks_steps, lacked);
    choosing.stops.truncate(if fits { usize::MAX } else { count });
    fits
}

fn add_outside(
    choosing: &mut Choosing,
    network: &Network,
    first: usize,
    samples: &[u32],
    building: Bounds,
) {
    let (scene, h) = (&choosing.sight.scene, choosing.sight.build.eye_height);
    let is_under_sky = |eye: Vec3| !scene.occluded(Ray::endless(eye, UP), Mask::Solid);
    if choosing.stops.iter().any(|stop| is_under_sky(stop.pose.eye)) {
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
        if add_joined(choosing, network, first, pose, place) {
            choosing.stops[at].name = Some("Outside".into());
        }
    }
}
