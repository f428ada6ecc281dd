//! Defines a stop, and adds the ones that a world asks for: its views, its start and its zones.

use super::sight::Sight;
use crate::base::camera::Pose;
use crate::base::geometry::{Bounds, UP, Vec3, level};
use crate::reach::Network;
use crate::scene::Zone;
use crate::walk::Walk;
use cgmath::{InnerSpace, MetricSpace};

/// Stops nearer to each other than this show the same.
const ALIKE: f64 = 0.8;
/// More room than this does not make a place better than one nearer to the middle of its zone.
const ENOUGH_ROOM: f64 = 1.0;
/// What a length from the middle costs, beside a length of room.
const OFF_CENTRE: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// A view, the start or a zone.
    Sight,
    /// The stop shows what no other stop does.
    Gap,
    /// The stop only leads from one stop to another.
    Step,
}

#[derive(Clone, Debug)]
pub struct Stop {
    pub pose: Pose,
    pub purpose: Purpose,
    pub name: Option<String>,
    /// The zone that it is in.
    pub room: Option<String>,
    /// Its place in the network. A view may have none, if it is in the air or where nobody can walk.
    pub(super) place: Option<u32>,
}

/// Joins two stops that do not see each other, when there is no room for the steps between them.
pub struct Bend {
    pub stops: [usize; 2],
    /// The eyes of the missing steps, from the first stop to the second. There is at least one.
    pub eyes: Vec<Vec3>,
}

pub struct Choosing<'a> {
    pub sight: &'a Sight,
    pub stops: Vec<Stop>,
    /// The index of the stop nearest to the start, from which marks must lead to the rest.
    pub first: usize,
    most: usize,
    pub bends: Vec<Bend>,
    /// The views and zones that there was no room for.
    pub left_out: u64,
    pub unreached_zones: u64,
}

impl<'a> Choosing<'a> {
    pub fn new(sight: &'a Sight, most: usize) -> Self {
        let (stops, bends) = (Vec::new(), Vec::new());
        Self { sight, stops, first: 0, most, bends, left_out: 0, unreached_zones: 0 }
    }

    pub fn spare(&self) -> usize {
        self.most.saturating_sub(self.stops.len())
    }

    /// Finds the smallest zone that holds the feet under this eye.
    fn zone_at(&self, eye: Vec3) -> Option<&'a Zone> {
        let (Sight { building, build, .. }, h) = (self.sight, self.sight.build.eye_height);
        let near = building.places().zones_near(Bounds::around([eye]).grown(2.0 * h));
        near.filter(|zone| [h, h / 2.0].iter().any(|&down| build.stands_in(zone, eye - UP * down)))
            .filter(|zone| zone.is_room())
            .min_by(|a, b| a.bounds.diagonal().total_cmp(&b.bounds.diagonal()))
    }

    pub fn add(&mut self, pose: Pose, purpose: Purpose, place: Option<u32>) -> &mut Stop {
        let room = self.zone_at(pose.eye).map(|zone| zone.label());
        self.stops.push_mut(Stop { pose, purpose, name: None, room, place })
    }

    pub fn add_place(&mut self, network: &Network, place: u32, purpose: Purpose) -> &mut Stop {
        self.add(network.best_view(&self.sight.scene, place), purpose, Some(place))
    }

    fn has_one_like(&self, eye: Vec3) -> bool {
        let reach = ALIKE * self.sight.build.eye_height;
        let is_like = |stop: &Stop| {
            stop.pose.eye.distance(eye) < reach && self.sight.is_clear(stop.pose.eye, eye)
        };
        self.stops.iter().any(is_like)
    }

    pub fn add_views(&mut self, walk: &Walk, network: Option<&Network>) {
        let sight = self.sight;
        let place = |eye| {
            network.and_then(|all| all.near(eye, |place| sight.is_clear(eye, all.eye(place))))
        };
        let views = &walk.scene.places().views;
        for (name, pose) in views.iter().take(self.most) {
            self.add(*pose, Purpose::Sight, place(pose.eye)).name = Some(name.clone());
        }
        self.left_out += views.len().saturating_sub(self.most) as u64;
        let start = walk.pose();
        if self.spare() > 0 && !self.has_one_like(start.eye) {
            self.add(start, Purpose::Sight, place(start.eye));
        }
        let from_start = |&at: &usize| self.stops[at].pose.eye.distance(start.eye).to_bits();
        self.first = (0..self.stops.len()).min_by_key(from_start).unwrap_or(0);
    }

    /// Adds a stop in each zone that has none yet, the nearest to the start first.
    pub fn add_zones(&mut self, network: &Network) {
        let (routes, h) = (network.routes(&[Network::START]), self.sight.build.eye_height);
        let cost =
            |zone| network.in_zone(zone).map(|place| routes.costs[place as usize].to_bits()).min();
        let zones = self.sight.building.places().zones.iter().filter(|zone| zone.is_room());
        let zones = zones.filter(|zone| !zone.shell.is_empty());
        let lacking: Vec<_> = zones
            .filter(|zone| !self.stops.iter().any(|stop| stop.room == Some(zone.label())))
            .collect();
        let (mut reached, missed): (Vec<_>, Vec<_>) =
            lacking.into_iter().map(|zone| (cost(zone), zone)).partition(|it| it.0.is_some());
        self.unreached_zones = missed.iter().filter(|(_, zone)| !zone.is_found).count() as u64;
        reached.sort_by_key(|&(cost, _)| cost);
        self.left_out += reached.len().saturating_sub(self.spare()) as u64;
        for (_, zone) in reached.into_iter().take(self.spare()) {
            let worth = |place: u32| {
                let off = level(network.feet(place) - zone.bounds.centre()).magnitude();
                let is_taken = f64::from(self.has_one_like(network.eye(place)));
                network.room(place).min(ENOUGH_ROOM * h) - OFF_CENTRE * off - is_taken * ALIKE * h
            };
            let places = network.in_zone(zone).map(|place| (worth(place), place));
            if let Some((_, best)) = places.max_by(|a, b| a.0.total_cmp(&b.0)) {
                self.add_place(network, best, Purpose::Sight).room = Some(zone.label());
            }
        }
    }
}
