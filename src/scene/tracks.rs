//! Tells whether a wheel could roll along a line, from the exact profile of the floor beneath it.

use super::{ALL_NODES, Foot, Scene};
use crate::base::geometry::{Bounds, UP, Vec3, area_normal, gradient, level, unit};
use cgmath::InnerSpace;

/// A straight piece of a profile: the distance along the track and the height, at its start and its end.
type Run = [[f64; 2]; 2];

impl Scene {
    /// Whether the floor under each of these tracks has no step, drop or gap of more than `bump`.
    pub fn is_smooth(&self, tracks: &[[Vec3; 2]], foot: Foot, bump: f64) -> bool {
        self.breaks(tracks, foot, bump).all(|distance| distance.is_none())
    }

    /// For each track, how far along it the floor first has such a step, drop or gap. Each track begins on the
    /// highest floor that is near the height of the foot.
    pub fn breaks(
        &self,
        tracks: &[[Vec3; 2]],
        foot: Foot,
        bump: f64,
    ) -> impl Iterator<Item = Option<f64>> {
        let gradient = gradient(foot.floor_normal_y);
        let around = Bounds::around(tracks.as_flattened().iter().copied());
        let depth = UP * (bump + gradient * (around.diagonal() + foot.radius));
        let region = Bounds { min: around.min - depth, max: around.max + depth }.grown(bump);
        let mut floors = Vec::new();
        self.for_solids(region, ALL_NODES, |corners| {
            let normal = unit(area_normal(corners));
            floors.extend(
                normal.filter(|normal| normal.y.abs() >= foot.floor_normal_y).map(|_| corners),
            );
        });
        let is_near = |y: &f64| (region.min.y..=region.max.y).contains(y);
        let ground = self.ground.filter(is_near).and_then(|_| self.ground_under(foot, depth.y));
        let unseen: Vec<f64> = ground.into_iter().chain([self.lowest()]).filter(is_near).collect();
        tracks.iter().map(move |&[from, to]| {
            let (way, length) = (unit(level(to - from))?, level(to - from).magnitude());
            let runs = floors.iter().filter_map(|&corners| run(corners, from, way));
            let runs: Vec<Run> =
                runs.chain(unseen.iter().map(|&y| [[0.0, y], [length, y]])).collect();
            first_break(&runs, from.y - depth.y..from.y + bump, length, bump)
        })
    }
}

/// Where the upright plane through a track cuts a triangle.
fn run(corners: [Vec3; 3], from: Vec3, way: Vec3) -> Option<Run> {
    let aside = corners.map(|corner| (corner - from).dot(way.cross(UP)));
    let mut ends = [(0, 1), (1, 2), (2, 0)]
        .into_iter()
        .filter(|&(a, b)| (aside[a] > 0.0) != (aside[b] > 0.0))
        .map(|(a, b)| {
            let point = corners[a] + (corners[b] - corners[a]) * (aside[a] / (aside[a] - aside[b]));
            [(point - from).dot(way), point.y]
        });
    let (one, other) = (ends.next()?, ends.next()?);
    (one[0] != other[0]).then_some(if one[0] < other[0] { [one, other] } else { [other, one] })
}

fn height_at([start, end]: &Run, distance: f64) -> f64 {
    start[1] + (end[1] - start[1]) * ((distance - start[0]) / (end[0] - start[0])).clamp(0.0, 1.0)
}

fn first_break(
    runs: &[Run],
    first_heights: std::ops::Range<f64>,
    length: f64,
    bump: f64,
) -> Option<f64> {
    let at_start = runs.iter().filter(|run| run[0][0] <= bump / 2.0 && run[1][0] >= -bump / 2.0);
    let heights = at_start.map(|run| height_at(run, 0.0)).filter(|y| first_heights.contains(y));
    let Some(first) = heights.max_by(f64::total_cmp) else { return Some(0.0) };
    let [mut distance, mut height] = [0.0, first];
    while distance < length - bump / 2.0 {
        let joins = |run: &&Run| {
            run[0][0] <= distance + bump
                && run[1][0] > distance
                && (height_at(run, distance) - height).abs() <= bump
        };
        // The wheel rolls on the highest surface, and leaves it where that ends or a higher one begins.
        let highest =
            |a: &&Run, b: &&Run| height_at(a, distance).total_cmp(&height_at(b, distance));
        let Some(on) = runs.iter().filter(joins).max_by(highest) else { return Some(distance) };
        let rises = |run: &&Run| {
            run[0][0] > distance.max(on[0][0])
                && run[0][0] < on[1][0]
                && (0.0..=bump).contains(&(run[0][1] - height_at(on, run[0][0])))
        };
        distance = runs.iter().filter(rises).map(|run| run[0][0]).fold(on[1][0], f64::min);
        height = height_at(on, distance);
    }
    None
}
