//! Chooses where a film's camera looks along its way, by dynamic programming (Viterbi) over a ring of headings.
//!
//! Every second costs something, and more if it faces a near wall or away from where the camera is going.

use crate::base::camera::{Pose, wrapped};
use crate::base::geometry::Vec3;
use crate::scene::{Mask, Ray, Scene};

const HEADINGS: usize = 24;
const STEP: f64 = 360.0 / HEADINGS as f64;
/// The middle of a picture is this many headings to either side.
const HALF_PICTURE: usize = 2;
/// A view is a bare wall if it is no deeper than the first of these eye heights, and open from the second.
const DEPTHS: [f64; 2] = [0.9, 1.9];
/// What a second costs beside a good one: at a bare wall, and going sideways.
const AT_A_WALL: f64 = 12.0;
const SIDEWAYS: f64 = 2.5;
/// Each second of turning costs this much more, which keeps the camera calm.
const TURNING: f64 = 0.7;

/// A place on the way, the pose that would face along it, and the seconds that it takes to get there.
pub struct Station {
    pub ahead: Pose,
    pub seconds: f64,
}

/// How bare each heading is from an eye, from 0 to 1. The first heading is at yaw 0.
fn bareness(scene: &Scene, eye: Vec3, h: f64) -> [f64; HEADINGS] {
    let open: [f64; HEADINGS] = std::array::from_fn(|at| {
        let way = Pose { eye, yaw: at as f64 * STEP, pitch: 0.0 }.heading();
        let hit = scene.nearest(Ray::new(eye, way, DEPTHS[1] * h), Mask::Opaque);
        hit.map_or(1.0, |hit| (hit.distance / h - DEPTHS[0]).max(0.0) / (DEPTHS[1] - DEPTHS[0]))
    });
    std::array::from_fn(|at| {
        let seen =
            (0..=2 * HALF_PICTURE).map(|off| open[(at + HEADINGS + off - HALF_PICTURE) % HEADINGS]);
        let (most, sum) = seen.fold((0.0, 0.0), |(most, sum), open| (open.max(most), sum + open));
        // One glimpse through a door is half as good as a whole room.
        1.0 - (most + sum / (2 * HALF_PICTURE + 1) as f64) / 2.0
    })
}

fn heading_of(yaw: f64) -> usize {
    ((yaw / STEP).round() as i64).rem_euclid(HEADINGS as i64) as usize
}

/// The yaw at each station, from the first of `ends` to the second, at this many degrees a second.
/// The yaws are not wrapped, since a turn may go the long way round.
pub fn along(
    scene: &Scene,
    stations: &[Station],
    ends: [f64; 2],
    turning: f64,
    h: f64,
) -> Vec<f64> {
    let mut costs = [f64::INFINITY; HEADINGS];
    costs[heading_of(ends[0])] = 0.0;
    let mut turns: Vec<[i64; HEADINGS]> = Vec::new();
    for Station { ahead, seconds } in stations {
        let bare = bareness(scene, ahead.eye, h);
        let aside = |at: usize| (wrapped(at as f64 * STEP - ahead.yaw) / 90.0).powi(2);
        let (mut next, mut chosen) = ([f64::INFINITY; HEADINGS], [0; HEADINGS]);
        for (from, way) in (0..HEADINGS).flat_map(|from| [(from, 1), (from, -1)]) {
            let mut passed = 0.0;
            for steps in 0..HEADINGS as i64 {
                let to = heading_of((from as i64 + way * steps) as f64 * STEP);
                passed += 1.0 + AT_A_WALL * bare[to];
                let (turn, mean) = (steps as f64 * STEP / turning, passed / (steps + 1) as f64);
                let cost = costs[from]
                    + seconds.max(turn) * mean
                    + TURNING * turn
                    + SIDEWAYS * seconds * aside(to);
                if cost < next[to] {
                    (next[to], chosen[to]) = (cost, way * steps);
                }
            }
        }
        costs = next;
        turns.push(chosen);
    }
    let mut yaws = vec![0.0; stations.len()];
    let mut yaw = heading_of(ends[1]) as f64 * STEP;
    for (slot, chosen) in yaws.iter_mut().zip(&turns).rev() {
        *slot = yaw;
        yaw -= chosen[heading_of(yaw)] as f64 * STEP;
    }
    let whole_turns = 360.0 * ((ends[0] - yaw) / 360.0).round();
    yaws.into_iter().map(|yaw| yaw + whole_turns).collect()
}

/// The turn of this many degrees, to the left or the right, that ends on the more open view.
pub fn pan(scene: &Scene, pose: Pose, degrees: f64, h: f64) -> f64 {
    let bare = bareness(scene, pose.eye, h);
    let [left, right] = [degrees, -degrees].map(|turn| bare[heading_of(pose.yaw + turn)]);
    if left < right { degrees } else { -degrees }
}
