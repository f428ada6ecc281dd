//! Lays a room's points on its working plane. Lengths are in metres.

use crate::base::figure::{self, Figure};
use crate::base::geometry::{UP, Vec3, median};
use crate::base::plane::{Area, Point, at_height, in_plan};
use crate::building::raycaster::headings;
use crate::scene::{Hit, Ray, Scene, Zone};
use cgmath::InnerSpace;
use rayon::prelude::*;

pub const SPACING: f64 = 0.5;
pub const HEIGHT: f64 = 0.85;
pub const FROM_WALLS: f64 = 0.5;
/// Rounding must not cost a room its outermost points.
const SLACK: f64 = 1e-3;
/// A floor may be this far below its zone, and a point's floor this far below the room's.
const BENEATH: f64 = 0.35;
/// The usual floor is the height that this share of the samples is below, since furniture covers some.
const LOW_SHARE: f64 = 0.25;
/// Whatever stands on the working plane and is still there this high, or this near the ceiling, is a wall.
const TALLEST_FURNITURE: f64 = 2.25;
const UNDER_CEILING: f64 = 0.1;
/// A room that is open to the sky is taken to be this high.
const HIGHEST_CEILING: f64 = 100.0;
/// A point is inside furniture if it is under something lower than any ceiling, and is shut in all round within this reach.
const LOWEST_CEILING: f64 = 2.4;
const WIDEST_FURNITURE: f64 = 2.5;
/// A room is sampled at this many places along each side, for its floor, its ceiling and a lone point.
const SAMPLES_A_SIDE: u32 = 9;

pub struct Grid {
    pub points: Vec<Vec3>,
    /// The height of the floor beneath them.
    pub floor: f64,
    /// The step from one point of a row to the next.
    pub step: Point,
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

struct Interior<'a> {
    scene: &'a Scene,
    metre: f64,
    floor: f64,
    ceiling: f64,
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
        let mut samples = footprint
            .places([SAMPLES_A_SIDE; 2], footprint.extent.size() / f64::from(SAMPLES_A_SIDE));
        let interior = Interior::of(zone, &samples, level, scene, metre)?;
        let raised = |&(at, _): &(Point, f64)| at_height(at, interior.floor + HEIGHT * metre);
        let step = SPACING * metre;
        let places = footprint
            .places(footprint.counts(metre).map(|count| count as u32), Point::new(step, step));
        let inner = places
            .par_iter()
            .filter(|(_, clearance)| *clearance >= (FROM_WALLS - SLACK) * metre)
            .map(raised);
        let mut points: Vec<Vec3> =
            inner.filter(|&at| !interior.is_near_wall(at) && interior.is_free(at)).collect();
        if points.is_empty() {
            let middle = in_plan(zone.bounds.centre());
            samples.sort_by_key(|&(at, clearance)| {
                (
                    -(clearance / (SLACK * metre)).round() as i64,
                    (at - middle).magnitude2().to_bits(),
                )
            });
            points.extend(samples.iter().map(raised).find(|&at| interior.is_free(at)));
        }
        (!points.is_empty()).then_some(Self {
            points,
            floor: interior.floor,
            step: footprint.along * step,
        })
    }
}

fn cast(scene: &Scene, from: Vec3, way: Vec3, reach: f64) -> Option<Hit> {
    let counts = |hit: &Hit| scene.is_shown(hit.face) && !scene.world.look(hit.face).is_backdrop;
    scene.nearest_where(Ray::new(from, way, reach), counts).0
}

impl<'a> Interior<'a> {
    fn of(
        zone: &Zone,
        samples: &[(Point, f64)],
        level: Option<f64>,
        scene: &'a Scene,
        metre: f64,
    ) -> Option<Self> {
        let (bottom, top) = (zone.bounds.min.y, zone.bounds.max.y);
        let from = top.min(level.map_or(bottom, |level| level.max(bottom)) + 2.0 * HEIGHT * metre)
            - SLACK * metre;
        let beneath = |&(at, _): &(Point, f64)| {
            cast(scene, at_height(at, from), -UP, from - bottom + BENEATH * metre)
        };
        // Where a zone runs into a wall, a ray meets the inside of the wall's foot.
        let (backs, fronts): (Vec<Hit>, Vec<Hit>) =
            samples.iter().filter_map(beneath).partition(|hit| hit.from_behind);
        let mut floors: Vec<f64> =
            if (fronts.len() as f64) < LOW_SHARE * backs.len() as f64 { backs } else { fronts }
                .iter()
                .map(|hit| hit.point.y)
                .collect();
        floors.sort_by(f64::total_cmp);
        let floor = *floors.get((LOW_SHARE * floors.len() as f64) as usize)?;
        let is_on_floor = |sample: &&(Point, f64)| {
            beneath(sample).is_some_and(|hit| hit.point.y > floor - SLACK * metre)
        };
        let above = |&(at, _): &(Point, f64)| {
            cast(scene, at_height(at, floor + HEIGHT * metre), UP, f64::INFINITY)
                .map_or(f64::INFINITY, |hit| hit.point.y)
        };
        let ceiling = median(samples.iter().filter(is_on_floor).map(above))?
            .min(floor + HIGHEST_CEILING * metre);
        Some(Self { scene, metre, floor, ceiling })
    }

    /// A zone may be drawn through its walls, or around a column.
    fn is_near_wall(&self, point: Vec3) -> bool {
        let high = (self.floor + TALLEST_FURNITURE * self.metre)
            .min(self.ceiling - UNDER_CEILING * self.metre);
        let (slack, reach) = (SLACK * self.metre, (FROM_WALLS - SLACK) * self.metre);
        [high, point.y].into_iter().all(|y| {
            self.scene.nearest_obstacle(in_plan(point), y..y + slack, reach, |_, _| true).is_some()
        })
    }

    /// Whether it has the room's floor beneath it, and is inside nothing.
    fn is_free(&self, point: Vec3) -> bool {
        let (scene, point) = (self.scene, point + UP * SLACK * self.metre);
        let top = self.ceiling.min(self.floor + LOWEST_CEILING * self.metre);
        let is_covered = cast(scene, point, UP, top - SLACK * self.metre - point.y).is_some();
        let is_shut_in = || {
            let hits = headings(8)
                .map(|pose| cast(scene, point, pose.heading(), WIDEST_FURNITURE * self.metre));
            hits.collect::<Option<Vec<Hit>>>().is_some_and(|hits| {
                let ceiling = self.ceiling - UNDER_CEILING * self.metre;
                // The room's own walls reach its ceiling, and the sides of furniture mostly do not.
                let is_low = |hit: &&Hit| {
                    cast(
                        scene,
                        Vec3 { y: ceiling, ..point },
                        (hit.point - point).normalize(),
                        hit.distance + SLACK * self.metre,
                    )
                    .is_none()
                };
                hits.iter().all(|hit| hit.from_behind)
                    || 2 * hits.iter().filter(is_low).count() > hits.len()
            })
        };
        cast(scene, point, -UP, (HEIGHT + BENEATH) * self.metre).is_some()
            && scene.shape_around(point, |face| scene.is_shown(face)).is_none()
            && !(is_covered && is_shut_in())
    }
}
