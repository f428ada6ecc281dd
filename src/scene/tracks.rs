//! Tells whether a wheel could roll along a line, from the exact profile of the floor beneath it.

use super::{ALL_NODES, Foot, Scene};
use crate::base::geometry::{Bounds, UP, Vec3, area_normal, gradient, level, unit};
use cgmath::InnerSpace;

/// A straight piece of a profile. Its start and its end each have the distance along the track, the height, and the sine
/// of the angle at which the track crosses that edge.
type Run = [[f64; 3]; 2];
/// A track is taken to cross a gap at a sine of at least this.
const MOST_OBLIQUE: f64 = 0.03;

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
                runs.chain(unseen.iter().map(|&y| [[0.0, y, 1.0], [length, y, 1.0]])).collect();
            first_break(&runs, from.y - depth.y..from.y + bump, length, [bump, gradient])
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
            let sine = (aside[a] - aside[b]).abs() / level(corners[b] - corners[a]).magnitude();
            [(point - from).dot(way), point.y, sine.max(MOST_OBLIQUE)]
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
    [bump, gradient]: [f64; 2],
) -> Option<f64> {
    // A gap is as wide as it is straight across, however obliquely the track crosses it.
    let first_within = |is_oblique: bool| {
        let across = |end: [f64; 3]| end[0] * if is_oblique { end[2] } else { 1.0 };
        let near =
            runs.iter().filter(|run| across(run[0]) <= bump / 2.0 && across(run[1]) >= -bump / 2.0);
        let starts = near.map(|run| {
            [0.0, height_at(run, 0.0), if run[0][0] > 0.0 { run[0][2] } else { run[1][2] }]
        });
        starts
            .filter(|start| first_heights.contains(&start[1]))
            .max_by(|a, b| a[1].total_cmp(&b[1]))
    };
    let Some([mut distance, first, mut sine]) = first_within(false).or_else(|| first_within(true))
    else {
        return Some(0.0);
    };
    let mut height = first;
    while distance < length - bump / 2.0 {
        let ahead = runs.iter().filter(|run| {
            run[1][0] > distance && (height_at(run, distance) - height).abs() <= bump
        });
        // The wheel rolls on the highest surface, and leaves it where that ends or a higher one begins.
        let highest =
            |a: &&Run, b: &&Run| height_at(a, distance).total_cmp(&height_at(b, distance));
        let beyond_gap = || {
            let next = ahead.clone().min_by(|a, b| a[0][0].total_cmp(&b[0][0]));
            next.filter(|run| (run[0][0] - distance) * sine.max(run[0][2]) <= bump)
        };
        let on = ahead
            .clone()
            .filter(|run| run[0][0] <= distance + bump)
            .max_by(highest)
            .or_else(beyond_gap);
        let Some(on) = on else { return Some(distance) };
        // Many small steps make a slope, which may be too steep.
        if (height_at(on, distance) - first).abs() > bump + gradient * distance {
            return Some(distance);
        }
        let rises = |run: &&Run| {
            run[0][0] > distance.max(on[0][0])
                && run[0][0] < on[1][0]
                && (0.0..=bump).contains(&(run[0][1] - height_at(on, run[0][0])))
        };
        distance = runs.iter().filter(rises).map(|run| run[0][0]).fold(on[1][0], f64::min);
        (height, sine) = (height_at(on, distance), on[1][2]);
    }
    None
}
