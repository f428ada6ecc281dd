//! Lays a room's points on its working plane. Lengths are in metres.

use super::interior::{FROM_WALLS, Interior, SLACK};
use crate::base::figure::{self, Figure};
use crate::base::geometry::Vec3;
use crate::base::plane::{Area, Point, in_plan};
use crate::scene::{Scene, Zone};
use cgmath::InnerSpace;
use rayon::prelude::*;

pub const SPACING: f64 = 0.5;
/// A room is sampled at this many places along each side, for its floors, its ceiling and a lone point.
const SAMPLES_A_SIDE: u32 = 21;

pub struct Grid {
    pub points: Vec<Vec3>,
    /// The step from one point of a row to the next.
    pub step: Point,
    pub is_open_to_sky: bool,
}

/// A room's outline, in a frame that lies along its longest edge.
pub struct Footprint {
    outline: Vec<Figure>,
    along: Point,
    extent: Area,
}

impl Footprint {
    pub fn of(zone: &Zone) -> Option<Self> {
        let outline = zone.outline();
        let along = figure::longest_edge(&outline)?;
        let corners = outline.iter().flatten().flatten();
        let extent = Area::around(corners.map(|&at| Point::new(along.dot(at), along.perp_dot(at))));
        Some(Self { outline, along, extent })
    }

    pub fn area(&self) -> f64 {
        self.outline.iter().map(figure::area).sum()
    }

    /// The most points that it may get.
    pub fn count(&self, metre: f64) -> f64 {
        self.counts(metre).map(|count| count.max(1.0)).iter().product()
    }

    /// The columns and rows of points that its box has room for.
    fn counts(&self, metre: f64) -> [f64; 2] {
        let count =
            |side: f64| ((side / metre - 2.0 * (FROM_WALLS - SLACK)) / SPACING).floor() + 1.0;
        self.extent.size().map(|side| count(side).max(0.0)).into()
    }

    /// The places of a centred grid that are in the room, each with its distance from the outline.
    fn places(&self, [columns, rows]: [u32; 2], step: Point) -> Vec<(Point, f64)> {
        let place = |index: u32| {
            let offset = |at: u32, count: u32| f64::from(at) - f64::from(count - 1) / 2.0;
            let at = self.extent.centre()
                + Point::new(
                    offset(index % columns, columns) * step.x,
                    offset(index / columns, rows) * step.y,
                );
            let at = self.along * at.x + Point::new(-self.along.y, self.along.x) * at.y;
            let edges = self.outline.iter().flatten().flat_map(|ring| figure::edges(ring));
            let clearance =
                || edges.map(|edge| figure::distance(at, edge)).fold(f64::INFINITY, f64::min);
            self.outline.iter().any(|figure| figure::holds(figure, at)).then(|| (at, clearance()))
        };
        (0..columns * rows).into_par_iter().filter_map(place).collect()
    }
}

impl Grid {
    /// `level` is that of the zone's storey, if it has one. A zone with no free floor has no grid.
    pub fn of(
        zone: &Zone,
        footprint: &Footprint,
        level: Option<f64>,
        scene: &Scene,
        metre: f64,
    ) -> Option<Self> {
        let cell = footprint.extent.size() / f64::from(SAMPLES_A_SIDE);
        let mut samples = footprint.places([SAMPLES_A_SIDE; 2], cell);
        let spots: Vec<Point> = samples.iter().map(|&(at, _)| at).collect();
        let interior = Interior::of(zone, level, &spots, cell.x * cell.y, scene, metre)?;
        let step = SPACING * metre;
        let places = footprint
            .places(footprint.counts(metre).map(|count| count as u32), Point::new(step, step));
        let inner =
            places.par_iter().filter(|(_, clearance)| *clearance >= (FROM_WALLS - SLACK) * metre);
        let free = inner.filter_map(|&(at, _)| interior.free_point(at));
        let mut points: Vec<Vec3> = free.filter(|&at| !interior.is_near_wall(at)).collect();
        if points.is_empty() {
            let middle = in_plan(zone.bounds.centre());
            samples.sort_by_key(|&(at, clearance)| {
                (
                    -(clearance / (SLACK * metre)).round() as i64,
                    (at - middle).magnitude2().to_bits(),
                )
            });
            points.extend(samples.iter().find_map(|&(at, _)| interior.free_point(at)));
        }
        let (step, is_open_to_sky) = (footprint.along * step, interior.is_open_to_sky);
        (!points.is_empty()).then_some(Self { points, step, is_open_to_sky })
    }
}
