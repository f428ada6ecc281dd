//! Finds the peaks in a histogram of a point cloud's heights, and a place to stand on its floor.
//! Lengths are in eye heights.

use super::raycaster::headings;
use crate::base::camera::Pose;
use crate::base::geometry::{Bounds, UP, Vec3, level, unit};
use crate::scene::{ALL_NODES, Scene};
use cgmath::InnerSpace;

const POINTS_SAMPLED: u64 = 20_000;
const BINS: usize = 160;
/// A peak is this many bins on each side of its fullest. It holds at least this share of the
/// points, and is this many times as full as the bins a little way off.
const PEAK_BINS: usize = 2;
const SMALLEST_PEAK: f64 = 0.04;
const CONTRAST: f64 = 2.5;
const SPOTS_TRIED: usize = 150;
const ENOUGH_ROOM: f64 = 1.0;
/// What a spot loses for its distance from the middle of the floor.
const OFF_CENTRE: f64 = 0.2;
const BODY: std::ops::Range<f64> = 0.2..1.15;
/// The cosine of half the angle that counts as in view.
const IN_VIEW: f64 = 0.8;
/// The same for one direction, which is 5° wide.
const NARROW: f64 = 0.999;
const ABOVE_FURNITURE: std::ops::Range<f64> = 0.65..1.2;
const STEEPEST_LOOK: f64 = -25.0;

pub struct Peak {
    pub height: f64,
    pub share: f64,
}

/// The lowest peak comes first.
pub struct Peaks(pub Vec<Peak>);

impl Peaks {
    /// The heights at which points crowd.
    pub fn across(points: &[Vec3], bulk: &Bounds, up: Vec3) -> Self {
        let depth = bulk.size().dot(up).abs();
        let (bottom, mut bins) = (bulk.centre().dot(up) - depth / 2.0, [(0.0, 0.0); BINS + 1]);
        for height in points.iter().map(|point| point.dot(up)).filter(|&height| height >= bottom) {
            if let Some((count, sum)) =
                bins.get_mut(((height - bottom) / depth * BINS as f64) as usize)
            {
                (*count, *sum) = (*count + 1.0, *sum + height);
            }
        }
        let around = |bin: usize, reach: usize| bin.saturating_sub(reach)..=bin + reach;
        let count = |bin: usize| bins.get(bin).map_or(0.0, |bin| bin.0);
        let share =
            |bin: usize| around(bin, PEAK_BINS).map(count).sum::<f64>() / points.len() as f64;
        let is_peak = |&bin: &usize| {
            let off = 3 * PEAK_BINS;
            let beside = [bin.checked_sub(off), Some(bin + off)]
                .into_iter()
                .flatten()
                .map(share)
                .fold(0.0, f64::max);
            around(bin, off).all(|other| (count(other), other) <= (count(bin), bin))
                && share(bin) >= SMALLEST_PEAK.max(CONTRAST * beside)
        };
        let peak = |bin: usize| Peak { height: bins[bin].1 / bins[bin].0, share: share(bin) };
        Self((0..=BINS).filter(is_peak).map(peak).collect())
    }
}

/// On the floor at this height, clear of walls, and facing what there is most of.
pub fn standing(scene: &Scene, floor: f64, h: f64) -> Option<Pose> {
    let points = scene.sample_points(&ALL_NODES, POINTS_SAMPLED);
    let within = |range: std::ops::Range<f64>| -> Vec<Vec3> {
        points
            .iter()
            .filter(|point| range.contains(&((point.y - floor) / h)))
            .map(|&point| level(point))
            .collect()
    };
    let (on_floor, in_the_way) = (within(-0.1..0.1), within(BODY));
    let middle = on_floor.iter().sum::<Vec3>() / on_floor.len() as f64;
    let worth = |spot: Vec3| {
        let room = in_the_way
            .iter()
            .map(|point| (point - spot).magnitude2())
            .fold(f64::INFINITY, f64::min)
            .sqrt();
        room.min(ENOUGH_ROOM * h) - OFF_CENTRE * (spot - middle).magnitude()
    };
    let spots =
        on_floor.iter().step_by(on_floor.len() / SPOTS_TRIED + 1).map(|&spot| (spot, worth(spot)));
    let (spot, _) = spots.max_by(|a, b| a.1.total_cmp(&b.1))?;
    // What is behind a wall is not seen, so each direction has the depth of its nearest points.
    let high = within(ABOVE_FURNITURE);
    let depth = |pose: Pose| {
        let ways = high.iter().map(|point| (point - spot, (point - spot).magnitude()));
        let mut ahead: Vec<f64> = ways
            .filter(|(way, far)| way.dot(pose.heading()) > NARROW * far)
            .map(|it| it.1)
            .collect();
        ahead.sort_by(f64::total_cmp);
        (pose.heading(), ahead.get(ahead.len() / 8).copied().unwrap_or(0.0))
    };
    let depths: Vec<(Vec3, f64)> = headings(72).map(depth).collect();
    let view = |pose: Pose| {
        let is_ahead = |way: Vec3, far: f64| way.dot(pose.heading()) > IN_VIEW * far;
        let things =
            in_the_way.iter().filter(|&point| is_ahead(point - spot, (point - spot).magnitude()));
        let deep: f64 = depths.iter().filter(|it| is_ahead(it.0, 1.0)).map(|it| it.1).sum();
        (pose, (deep + h) * (things.count() as f64).sqrt().sqrt())
    };
    let (facing, _) = headings(24).map(view).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let eye = spot + UP * (floor + h);
    // A scan with no walls lies mostly below the eye.
    let ways = points.iter().filter_map(|point| unit(point - eye));
    let ahead =
        ways.filter(|way| level(*way).dot(facing.heading()) > IN_VIEW * level(*way).magnitude());
    let pitch = Pose::facing(eye, ahead.sum()).pitch.clamp(STEEPEST_LOOK, 0.0).round();
    Some(Pose { eye, yaw: (facing.yaw + 180.0) % 360.0 - 180.0, pitch })
}
