//! Casts rays on a budget, so that a search gives up in a heap of triangles where every ray is slow.

use crate::base::camera::Pose;
use crate::base::geometry::{UP, Vec3, ZERO};
use crate::scene::{ALL_NODES, FLOOR_NORMAL_Y, Hit, Mask, Ray, Scene};
use std::cell::Cell;
use std::f64::consts::PI;
use std::ops::Range;

/// In tests of a ray against a triangle.
const MOST_TESTS: u64 = 30_000_000;
/// Indoors, this share of all level directions have a wall: under a ceiling, and under the sky.
const INDOORS: [f64; 2] = [0.6, 0.85];
/// The Y of a wall's normal is below this. A hill is no wall, but the underside of a roof is.
const STEEP: f64 = 0.2;

/// A solid block covers less than this share of the model's plan.
const LARGEST_BLOCK: f64 = 0.4;

pub struct Raycaster<'a> {
    scene: &'a Scene,
    /// Rays meet only these nodes.
    nodes: Range<u32>,
    tests: Cell<u64>,
}

impl<'a> Raycaster<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self::within(scene, ALL_NODES)
    }

    pub fn within(scene: &'a Scene, nodes: Range<u32>) -> Self {
        Self { scene, nodes, tests: Cell::new(0) }
    }

    /// Once the budget is spent, rays find nothing, and what they would have met is not known.
    pub fn is_spent(&self) -> bool {
        self.tests.get() >= MOST_TESTS
    }

    /// Whether it is known that nothing solid lies this way.
    pub fn is_clear(&self, from: Vec3, direction: Vec3, reach: f64) -> bool {
        !self.is_spent() && self.cast(from, direction, reach).is_none()
    }

    /// The nearest solid surface.
    pub fn cast(&self, from: Vec3, direction: Vec3, reach: f64) -> Option<Hit> {
        self.cast_at(from, direction, reach, Mask::Solid)
    }

    pub fn cast_at(&self, from: Vec3, direction: Vec3, reach: f64, mask: Mask) -> Option<Hit> {
        let stops = |hit: &Hit| self.nodes.contains(&hit.face.node) && self.stops(mask, hit);
        let ray = Ray::new(from, direction, reach);
        let (hit, tests) = (!self.is_spent()).then(|| self.nearest_where(ray, stops))?;
        self.tests.update(|before| before + tests);
        self.or_skin(ray, hit)
    }

    /// Each surface along a line, with its distance from the one before. Those within `gap` count as one.
    pub fn pierce(&self, from: Vec3, direction: Vec3, gap: f64) -> impl Iterator<Item = Hit> {
        let mut next = from;
        std::iter::from_fn(move || {
            let hit = self.cast(next, direction, f64::INFINITY)?;
            next = hit.point + direction * gap;
            Some(hit)
        })
    }

    /// The share of all level directions in which there is a wall.
    pub fn enclosure(&self, at: Vec3) -> f64 {
        const WAYS: u32 = 8;
        let hits = headings(WAYS).filter_map(|pose| self.cast(at, pose.heading(), f64::INFINITY));
        hits.filter(|hit| hit.normal.y < STEEP).count() as f64 / f64::from(WAYS)
    }

    /// Whether an eye here is in a room or a walled yard. `None` if that is not known.
    pub fn is_indoors(&self, eye: Vec3) -> Option<bool> {
        let is_walled = self.enclosure(eye) >= INDOORS[usize::from(self.is_under_sky(eye))];
        (!self.is_spent()).then_some(is_walled)
    }

    /// Whether a point is inside one of the solid blocks of a model, such as a house of a massing study.
    /// A block that is most of the model, or that has something in it, is a room whose faces were never flipped.
    pub fn is_in_block(&self, point: Vec3) -> bool {
        const WAYS: u32 = 16;
        let to_back = |way: Vec3| {
            let hit = self.cast(point, way, f64::INFINITY)?;
            (hit.from_behind && self.world.part(hit.face).kind.is_modelled())
                .then_some(hit.distance)
        };
        let sector = |pose: Pose| Some(to_back(pose.heading())?.powi(2) * PI / f64::from(WAYS));
        let (area, size) = (headings(WAYS).map(sector).sum::<Option<f64>>(), self.bulk.size());
        let meets_thing = |way: Vec3| {
            self.cast(point, way, f64::INFINITY)
                .is_some_and(|hit| !hit.from_behind && hit.normal.y < FLOOR_NORMAL_Y)
        };
        area.is_some_and(|area| area < LARGEST_BLOCK * size.x * size.z)
            && !headings(WAYS).any(|pose| meets_thing(Pose { pitch: -25.0, ..pose }.forward()))
    }

    pub fn is_under_sky(&self, at: Vec3) -> bool {
        self.is_clear(at, UP, f64::INFINITY)
    }
}

impl std::ops::Deref for Raycaster<'_> {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        self.scene
    }
}

pub fn headings(count: u32) -> impl Iterator<Item = Pose> {
    (0..count).map(move |index| Pose {
        eye: ZERO,
        yaw: 360.0 * f64::from(index) / f64::from(count),
        pitch: 0.0,
    })
}
