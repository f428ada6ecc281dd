//! Plans the path of a steady camera through the stops, in nearest-neighbour order.

use super::gaze::{self, Station};
use super::{Purpose, Stop, Tour, doors};
use crate::base::camera::{Pose, wrapped};
use crate::base::geometry::{UP, Vec3, level};
use crate::light::bake::Eye;
use crate::scene::{Capsule, Scene};
use cgmath::{InnerSpace, MetricSpace};

/// The camera's speeds, in eye heights a second and in degrees a second.
const STROLL: f64 = 0.75;
const TURNING: f64 = 50.0;
/// How long the camera rests at a stop, in seconds.
const PAUSE: f64 = 1.2;
/// The camera looks at its way this far ahead, and tilts by this share of the slope there.
const LOOK_AHEAD: f64 = 1.0;
const TILT: f64 = 0.3;
/// Each pose is a mean of those within this many seconds, which eases every start, stop and bend.
const EASING: f64 = 0.6;
const EASING_SAMPLES: i32 = 24;
const SMOOTHINGS: usize = 16;
/// What must still fit on a smoothed way: in radii, and in eye heights below the eye.
const HEAD: f64 = 0.6;
const TO_THE_CHEST: f64 = 0.3;
/// Where the camera cannot walk on, it pans by this many degrees before the cut.
const PAN: f64 = 40.0;

/// Light is baked for eyes this many eye heights apart.
const BETWEEN_EYES: f64 = 0.25;

/// Poses, each with its time. The camera cuts from one take to the next.
struct Take(Vec<(f64, Pose)>);

pub struct Film {
    takes: Vec<Take>,
    /// The scene, without the doors that the camera goes through.
    pub scene: Scene,
    /// The eye at each stop.
    pub stops: Vec<Vec3>,
    eye_height: f64,
}

impl Take {
    fn at(stop: &Stop) -> Self {
        Self(vec![(0.0, stop.pose), (PAUSE, stop.pose)])
    }

    fn last(&self) -> (f64, Pose) {
        self.0[self.0.len() - 1]
    }

    /// Goes to a pose, whose yaw is not wrapped, and takes as long as the walk or the turn needs.
    fn go(&mut self, pose: Pose, h: f64) {
        let (time, last) = self.last();
        let turn = pose.yaw - last.yaw;
        let walking = last.eye.distance(pose.eye) / (STROLL * h);
        let turning = turn.hypot(pose.pitch - last.pitch) / TURNING;
        self.0.push((time + walking.max(turning), pose));
    }

    fn pause(&mut self) {
        let (time, pose) = self.last();
        self.0.push((time + PAUSE, pose));
    }

    fn rough_pose(&self, seconds: f64) -> Pose {
        let next = self.0.partition_point(|&(time, _)| time <= seconds);
        match (self.0[next.saturating_sub(1)], self.0.get(next).filter(|_| next > 0)) {
            ((from, earlier), Some((to, later))) => {
                earlier.lerp(later, (seconds - from) / (to - from))
            }
            ((_, only), None) => only,
        }
    }

    fn pose(&self, seconds: f64) -> Pose {
        let (mut mean, mut total) = (self.rough_pose(seconds), 0.0);
        for sample in 1 - EASING_SAMPLES..EASING_SAMPLES {
            let off = f64::from(sample) / f64::from(EASING_SAMPLES);
            total += 1.0 - off.abs();
            mean = mean.lerp(&self.rough_pose(seconds + off * EASING), (1.0 - off.abs()) / total);
        }
        mean
    }

    /// Follows a way to a stop, and rests there.
    fn walk(&mut self, way: &[Vec3], stop: &Stop, scene: &Scene, h: f64) {
        let station = |at: usize| {
            let (eye, before) = (way[at], way[at.saturating_sub(1)]);
            let ahead =
                way[at..].iter().find(|&&ahead| level(ahead - eye).magnitude() > LOOK_AHEAD * h);
            let facing = ahead.map_or(stop.pose, |&ahead| Pose::facing(eye, ahead - eye));
            let ahead = Pose { eye, pitch: TILT * facing.pitch, ..facing };
            Station { ahead, seconds: before.distance(eye) / (STROLL * h) }
        };
        let stations: Vec<Station> = (0..way.len()).map(station).collect();
        let yaws = gaze::along(scene, &stations, [self.last().1.yaw, stop.pose.yaw], TURNING, h);
        for (Station { ahead, .. }, yaw) in stations.into_iter().zip(yaws) {
            // Someone who climbs stairs and looks back sees them go down.
            let pitch = ahead.pitch * (yaw - ahead.yaw).to_radians().cos();
            self.go(Pose { yaw, pitch, ..ahead }, h);
        }
        let (_, Pose { yaw, .. }) = self.last();
        self.go(Pose { yaw: yaw + wrapped(stop.pose.yaw - yaw), ..stop.pose }, h);
        self.pause();
    }
}

impl Film {
    /// Begins at the first stop, and goes each time to the nearest one that is left.
    pub fn of(tour: &Tour) -> Self {
        let (h, mut here) = (tour.sight.build.eye_height, &tour.stops[tour.first]);
        let others = tour.stops.iter().enumerate().filter(|&(at, _)| at != tour.first);
        let mut left: Vec<&Stop> =
            others.map(|(_, stop)| stop).filter(|stop| stop.purpose != Purpose::Step).collect();
        // Each stop with the way to it, which is the stop alone after a cut.
        let mut legs = vec![(here, vec![here.pose.eye])];
        while !left.is_empty() {
            let (next, way) = nearest(tour, here, &left).unwrap_or((0, vec![left[0].pose.eye]));
            here = left.remove(next);
            legs.push((here, smoothed(way, tour)));
        }
        let lines = legs
            .iter()
            .flat_map(|(stop, way)| way.array_windows().copied().chain([[stop.pose.eye; 2]]));
        let scene = doors::cleared(&tour.scene, lines, tour.sight.build);
        let take = |legs: &[(&Stop, Vec<Vec3>)]| {
            let mut take = Take::at(legs[0].0);
            legs[1..].iter().for_each(|(stop, way)| take.walk(way, stop, &scene, h));
            let (_, pose) = take.last();
            take.go(Pose { yaw: pose.yaw + gaze::pan(&scene, pose, PAN, h), ..pose }, h);
            take.pause();
            take
        };
        let takes = legs.chunk_by(|_, (_, way)| way.len() > 1).map(take).collect();
        let stops = legs.iter().map(|(stop, _)| stop.pose.eye).collect();
        Self { scene, takes, stops, eye_height: h }
    }

    /// Eyes all along the camera's way, to bake its light for.
    pub fn eyes(&self) -> Vec<Eye> {
        let (apart, mut eyes) = (BETWEEN_EYES * self.eye_height, Vec::<Eye>::new());
        for (_, Pose { eye, .. }) in self.takes.iter().flat_map(|take| &take.0) {
            if eyes.last().is_none_or(|last| last.place.distance(*eye) > apart) {
                eyes.push(Eye { place: *eye, nearest: 0.0 });
            }
        }
        eyes
    }

    pub fn seconds(&self) -> f64 {
        self.takes.iter().map(|take| take.last().0).sum()
    }

    pub fn pose(&self, mut seconds: f64) -> Pose {
        let mut takes = &self.takes[..];
        while takes.len() > 1 && seconds >= takes[0].last().0 {
            (seconds, takes) = (seconds - takes[0].last().0, &takes[1..]);
        }
        takes[0].pose(seconds)
    }
}

/// Which of those that are left is the shortest walk away, and the eye's way there.
fn nearest(tour: &Tour, here: &Stop, left: &[&Stop]) -> Option<(usize, Vec<Vec3>)> {
    let network = tour.network.as_ref()?;
    let routes = network.routes(&[here.place?]);
    let places = left.iter().enumerate().filter_map(|(at, stop)| Some((at, stop.place?)));
    let cost = |&(_, place): &(usize, u32)| routes.costs[place as usize];
    let (next, place) =
        places.filter(|next| cost(next).is_finite()).min_by_key(|next| cost(next).to_bits())?;
    let between = routes.nodes(place).into_iter().map(|place| network.eye(place));
    Some((next, [here.pose.eye].into_iter().chain(between).chain([left[next].pose.eye]).collect()))
}

/// Laplacian smoothing takes out the zigzag of the lattice, wherever the head and chest still fit.
fn smoothed(mut way: Vec<Vec3>, tour: &Tour) -> Vec<Vec3> {
    let (radius, length) =
        (HEAD * tour.sight.build.radius, TO_THE_CHEST * tour.sight.build.eye_height);
    for _ in 0..SMOOTHINGS {
        for at in 1..way.len() - 1 {
            let eye = (way[at - 1] + way[at] * 2.0 + way[at + 1]) / 4.0;
            if tour.sight.scene.fits(&Capsule {
                bottom: eye - UP * length,
                length,
                radius,
                squash: 1.0,
            }) {
                way[at] = eye;
            }
        }
    }
    way
}
