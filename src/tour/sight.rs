//! Tests the line of sight between two eyes, with every door out of the way.

use crate::base::geometry::{UP, Vec3, ZERO, level, unit_or_zero};
use crate::building::Building;
use crate::scene::{Mask, Scene};
use crate::walk::{Build, Walk};
use cgmath::MetricSpace;
use std::sync::Arc;

pub const LONGEST_LINK: f64 = 8.0;
/// How far below the eyes the way must be clear too, so that no link leads through a hatch or a window.
const TO_THE_WAIST: f64 = 0.5;
/// A link must be clear this many radii to either side, since a glimpse past a jamb is not a way.
const BERTH: f64 = 0.4;
const WIDEST_DOORWAY: f64 = 0.65;
/// A mark is the first of these below the eye of its stop that shows. From beneath, a floor does not.
const MARK_DEPTHS: [f64; 3] = [0.99, 0.75, TO_THE_WAIST];
/// A stop that is higher above the floor is in the air, and its mark is at its eye.
const HIGHEST_EYE: f64 = 1.5;

pub struct Sight {
    pub scene: Scene,
    pub building: Arc<Building>,
    pub build: Build,
}

impl Sight {
    pub fn new(walk: &Walk) -> Self {
        let mut scene = walk.scene.with_doors_open(false);
        if scene.state.passes_doors {
            let fading = (0..).zip(&walk.scene.doors().all).filter(|(_, door)| door.leaf.is_none());
            fading.for_each(|(door, _)| scene.remove_door(door));
        }
        Self { scene, building: walk.building.clone(), build: walk.build() }
    }

    /// Whether nothing is between two points. Glass blocks the way, and so does a curtain that can be walked through.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let stops =
            |hit: &_| [Mask::Solid, Mask::Opaque].iter().any(|&mask| self.scene.stops(mask, hit));
        self.scene.is_clear(from, to - from, stops)
    }

    /// Whether a link may run between two eyes.
    pub fn joins(&self, one: Vec3, other: Vec3) -> bool {
        let Build { eye_height: h, radius, .. } = self.build;
        let aside = unit_or_zero(level(other - one)).cross(UP) * BERTH * radius;
        let down = -UP * TO_THE_WAIST * h;
        let is_clear = |offset: Vec3| self.is_clear(one + offset, other + offset);
        one.distance(other) <= LONGEST_LINK * h
            && [ZERO, aside, -aside, down].into_iter().all(is_clear)
    }

    /// Whether there is wall on both sides of the line between two eyes, as there is at a doorway.
    pub fn is_parted(&self, one: Vec3, other: Vec3) -> bool {
        let reach = WIDEST_DOORWAY * self.build.eye_height;
        let way = unit_or_zero(level(other - one)) * reach;
        // It ends short, since a corner of the same room has wall on both sides too.
        let is_wall = |aside: Vec3| !self.is_clear(one + aside, other - way + aside);
        one.distance(other) > reach && is_wall(way.cross(UP)) && is_wall(-way.cross(UP))
    }

    /// Where to draw the mark of a stop, for an eye that it is joined to.
    pub fn mark(&self, from: Vec3, stop: Vec3) -> Vec3 {
        let floor = self.scene.solid_below(stop);
        let ground = self.scene.ground.unwrap_or(self.scene.lowest());
        let (height, h) =
            (floor.map_or(stop.y - ground, |floor| floor.distance), self.build.eye_height);
        let depth = if height < HIGHEST_EYE * h { height } else { 0.0 };
        let mut marks = MARK_DEPTHS.into_iter().map(|share| stop - UP * share * depth);
        marks.find(|&mark| self.is_clear(from, mark)).unwrap_or(stop)
    }
}
