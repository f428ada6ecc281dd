//! Finds which way is up in a scan, and how far it is tilted, from the normals of its flat surfaces.

use crate::base::geometry::{Bounds, Vec3, area_normal, centroid, median, unit};
use crate::base::scatter::Scatter;
use crate::scene::Scene;
use cgmath::InnerSpace;
use rayon::prelude::*;
use std::ops::{Range, RangeInclusive};

const FACETS: usize = 1200;
const FEWEST_FACETS: usize = 100;
/// A normal is fitted to the points within this share of the scan's size, if they are this thin for their width.
const NEIGHBOURHOOD: f64 = 0.014;
const THICKEST: f64 = 0.2;
const FEWEST_POINTS: f64 = 12.0;
/// The cosine and the sine of 12°, within which a facet is a floor or a wall.
const FLOOR: f64 = 0.978;
const WALL: f64 = 0.208;
/// A building has this share of its facets in floors and ceilings, and as many in walls.
const LEAST_SHARE: f64 = 0.1;
/// Its walls do not all face one way: their normals spread this far across the main one.
const LEAST_SPREAD: f64 = 0.3;
/// A floor and a ceiling face each other if this share of their facets have one opposite, within the second of the size.
const FACING_SHARE: f64 = 0.4;
const OPPOSITE: f64 = 0.04;
/// In degrees. Less is the scanner's own error, and more is meant.
const TILTS: RangeInclusive<f64> = 0.5..=10.0;

struct Facet {
    at: Vec3,
    /// It may point either way.
    normal: Vec3,
}

/// An even sample of a scan's flat surfaces.
pub struct Planes {
    facets: Vec<Facet>,
    size: f64,
}

/// How a scan looks with one way up.
pub struct Stance {
    /// The share of its flat surfaces that are floors and ceilings.
    pub floors: f64,
    /// The usual height from a floor to its ceiling.
    pub height: Option<f64>,
    /// Whether it has floors, and walls that go round them.
    pub is_building: bool,
}

impl Planes {
    /// `None` if too little of it is flat.
    pub fn of(scene: &Scene, nodes: &Range<u32>, bulk: &Bounds) -> Option<Self> {
        let (size, reach) = (bulk.diagonal(), NEIGHBOURHOOD * bulk.diagonal());
        let of_point = |&at: &Vec3| {
            let near = scene.thinned_points(nodes, &Bounds::around([at]).grown(reach), reach / 3.0);
            let scatter: Scatter = near.into_iter().map(|point| (point - at, 1.0)).collect();
            let [(normal, depth), (_, width), _] =
                (scatter.weight() >= FEWEST_POINTS).then(|| scatter.axes())?;
            (depth < THICKEST * width).then_some(Facet { at, normal })
        };
        let of_triangle =
            |corners| Some(Facet { at: centroid(corners), normal: unit(area_normal(corners))? });
        let facets: Vec<Facet> = if scene.is_mostly_points() {
            let mut points = scene.thinned_points(nodes, bulk, reach);
            fastrand::Rng::with_seed(4).shuffle(&mut points);
            points.par_iter().take(FACETS).filter_map(of_point).collect()
        } else {
            scene
                .sample_triangles(nodes, FACETS as u64)
                .into_iter()
                .filter_map(of_triangle)
                .collect()
        };
        (facets.len() >= FEWEST_FACETS).then_some(Self { facets, size })
    }

    fn floors(&self, up: Vec3) -> impl Iterator<Item = &Facet> {
        self.facets.iter().filter(move |it| it.normal.dot(up).abs() > FLOOR)
    }

    fn walls(&self, up: Vec3) -> impl Iterator<Item = Vec3> {
        self.facets.iter().map(|it| it.normal).filter(move |it| it.dot(up).abs() < WALL)
    }

    pub fn stance(&self, up: Vec3) -> Stance {
        let (floors, near): (Vec<&Facet>, _) = (self.floors(up).collect(), OPPOSITE * self.size);
        // A table is no ceiling, so each facet takes the larger of the gaps above and below it.
        let gap = |facet: &&Facet| {
            let ways = floors.iter().map(|other| other.at - facet.at);
            let rises: Vec<f64> = ways
                .filter(|way| way.cross(up).magnitude2() < near * near)
                .map(|way| way.dot(up))
                .collect();
            let nearest = |side: f64| {
                rises.iter().map(|it| it * side).filter(|&it| it > near).reduce(f64::min)
            };
            [1.0, -1.0].into_iter().filter_map(nearest).reduce(f64::max)
        };
        let gaps: Vec<f64> = floors.iter().filter_map(gap).collect();
        let walls: Scatter =
            self.walls(up).flat_map(|normal| [(normal, 0.5), (-normal, 0.5)]).collect();
        let share = |count: f64| count / self.facets.len() as f64;
        Stance {
            floors: share(floors.len() as f64),
            height: median(gaps.iter().copied())
                .filter(|_| gaps.len() as f64 >= FACING_SHARE * floors.len() as f64),
            is_building: share(walls.weight().min(floors.len() as f64)) >= LEAST_SHARE
                && walls.axes()[1].1 >= LEAST_SPREAD,
        }
    }

    /// The true way up, if that is a few degrees from this one. Ground that slopes beside upright walls is no tilt.
    pub fn tilted(&self, up: Vec3) -> Option<Vec3> {
        let normals: Vec<Vec3> =
            self.floors(up).map(|it| it.normal * it.normal.dot(up).signum()).collect();
        let [x, y, z] = [0, 1, 2].map(|axis| median(normals.iter().map(|normal| normal[axis])));
        let true_up = unit(Vec3::new(x?, y?, z?))?;
        let tilt = true_up - up;
        // The walls that face along the tilt lean by as much of it as the floors do.
        let leaning =
            self.walls(true_up).filter(|normal| normal.dot(tilt).abs() > tilt.magnitude() / 2.0);
        let agreement = median(leaning.map(|normal| -normal.dot(up) / normal.dot(tilt)))?;
        let is_tilted =
            TILTS.contains(&true_up.angle(up).0.to_degrees()) && (0.5..1.5).contains(&agreement);
        (is_tilted && self.stance(true_up).is_building).then_some(true_up)
    }
}
