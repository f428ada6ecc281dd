//! Measures the doorway of a model's door from a section through its triangles.
//!
//! A model does not say which triangles are the frame and which the leaf. The frame is taken to end
//! at the innermost face near each edge. Lengths are in the door's own heights.

use super::doors::Aperture;
use super::once::built_once;
use super::{Hit, Ray, Scene};
use crate::base::geometry::{Bounds, UP, Vec3, area_normal, level, unit};
use cgmath::InnerSpace;

/// The section is at this height, which is below any handle.
const SECTION: f64 = 0.35;
/// A frame and its trim are no wider than this.
const WIDEST_FRAME: f64 = 0.066;
const LEAF_THICKNESSES: [f64; 2] = [0.015, 0.03];
/// A wider doorway has two leaves.
const WIDEST_LEAF: f64 = 0.63;
/// The cosine within which two faces are parallel.
const PARALLEL: f64 = 0.9;
/// The wall is looked for this far outside the door's edge, and this far before and behind it.
const BESIDE: f64 = 0.02;
const WALL_DEPTH: f64 = 0.2;
/// A doorway is clear for this far on both sides, at this height. A wardrobe is shallower.
const WAY_THROUGH: f64 = 0.33;
const CHEST: f64 = 0.65;

impl Scene {
    /// `None` for a door that moves, or that has no upright face.
    pub fn aperture(&self, door: u32) -> Option<&Aperture> {
        built_once(&self.doors().all[door as usize].aperture, || self.measure(door)).as_ref()
    }

    /// The same, but `None` for a door that is hidden.
    pub fn shown_aperture(&self, door: u32) -> Option<&Aperture> {
        let is_shown = |&instance: &u32| self.is_whole(self.instance(instance).node);
        self.aperture(door)
            .filter(|_| self.doors().all[door as usize].instances.iter().any(is_shown))
    }

    fn measure(&self, door: u32) -> Option<Aperture> {
        let (own, mut faces) = (&self.doors().all[door as usize], Vec::new());
        for &instance in &own.instances {
            let triangles = 0..self.mesh(instance).triangles.len() as u32;
            let is_own = |&at: &u32| {
                self.fading_door_of(self.face(instance, super::Kind::Triangles, at)) == Some(door)
            };
            faces.extend(triangles.filter(is_own).map(|at| self.triangle(instance, at)));
        }
        // Doubling the angles makes the front and the back add up, and not cancel.
        let doubled = faces.iter().map(|&corners| level(area_normal(corners))).fold(
            [0.0; 2],
            |[cos, sin], normal| {
                let (length, angle) = (normal.magnitude(), 2.0 * normal.z.atan2(normal.x));
                [cos + length * angle.cos(), sin + length * angle.sin()]
            },
        );
        let (sin, cos) =
            (doubled != [0.0; 2]).then(|| (doubled[1].atan2(doubled[0]) / 2.0).sin_cos())?;
        let (origin, through) = (own.bounds.min, Vec3::new(cos, 0.0, sin));
        let along = UP.cross(through);
        let local = |at: Vec3| {
            Vec3::new((at - origin).dot(along), at.y - origin.y, (at - origin).dot(through))
        };
        let faces: Vec<[Vec3; 3]> = faces.into_iter().map(|corners| corners.map(local)).collect();
        let outer = Bounds::around(faces.as_flattened().iter().copied());
        let (height, width) = (outer.size().y, outer.size().x);
        let cut = |axis: usize| {
            faces.iter().filter_map(move |&corners| {
                let (bounds, normal) = (Bounds::around(corners), unit(area_normal(corners))?);
                let is_cut =
                    (bounds.min.y..bounds.max.y).contains(&(outer.min.y + SECTION * height));
                (is_cut && normal[axis].abs() > PARALLEL).then_some(bounds)
            })
        };
        let frame = |edge: f64| {
            let insets = cut(0).map(|face| (face.centre().x - edge).abs());
            insets.filter(|&inset| inset < WIDEST_FRAME * height).fold(0.0, f64::max)
        };
        let across =
            cut(2).filter(|face| (face.min.x..face.max.x).contains(&(outer.min.x + 0.4 * width)));
        let [thinnest, thickest] = LEAF_THICKNESSES.map(|share| share * height);
        let leaf = across
            .reduce(Bounds::union)
            .map_or(0.0, |leaf| leaf.size().z)
            .max(thinnest)
            .min(thickest);
        let [left, right] = [outer.min.x + frame(outer.min.x), outer.max.x - frame(outer.max.x)];
        let inset = if right - left > WIDEST_LEAF * height { leaf } else { leaf / 2.0 };
        let undersides = faces.iter().filter_map(|&corners| {
            let (face, normal) = (Bounds::around(corners), unit(area_normal(corners))?);
            let is_over_way = (face.min.x..face.max.x).contains(&(outer.min.x + 0.4 * width));
            (is_over_way && normal.y.abs() > PARALLEL).then_some(face.min.y)
        });
        let head = undersides
            .filter(|y| outer.max.y - y < WIDEST_FRAME * height)
            .fold(outer.max.y, f64::min);
        Some(Aperture { origin, along, through, outer, clear: [left + inset, right - inset], head })
    }

    /// Visits triangles that stand for the frame and the open leaf of each model's door near the region.
    pub(super) fn for_jambs(&self, region: Bounds, mut visit: impl FnMut(u32, [Vec3; 3])) {
        for door in self.doors().indices_near(region) {
            let Some(aperture) = self.shown_aperture(door) else { continue };
            let Bounds { min, max } = aperture.outer;
            for (outer, inner) in [min.x, max.x].into_iter().zip(aperture.clear) {
                let plan = [(outer, min.z), (inner, min.z), (inner, max.z), (outer, max.z)];
                for ends in plan.array_windows::<2>() {
                    let [[a, d], [b, c]] =
                        ends.map(|(x, z)| [min.y, max.y].map(|y| aperture.point(x, y, z)));
                    [[a, b, c], [a, c, d]].into_iter().for_each(|corners| visit(door, corners));
                }
            }
        }
    }

    /// Whether a wall carries on beside or above the door, and there is a way through it.
    pub(super) fn is_in_opening(&self, door: u32) -> bool {
        let Some(aperture) = self.aperture(door) else { return false };
        let (Bounds { min, max }, through) = (aperture.outer, aperture.through);
        let (height, middle) = (max.y - min.y, aperture.outer.centre());
        let meets = |[x, y]: [f64; 2], margin: f64, is_wanted: &dyn Fn(&Hit) -> bool| {
            let (from, reach) =
                (aperture.point(x, y, min.z - margin), max.z - min.z + 2.0 * margin);
            let is_other =
                |hit: &Hit| self.is_solid(hit.face) && self.fading_door_of(hit.face).is_none();
            self.nearest_where(Ray::new(from, through, reach), |hit| {
                is_other(hit) && is_wanted(hit)
            })
            .0
            .is_some()
        };
        let (beside, chest) = (BESIDE * height, min.y + CHEST * height);
        let around = [[min.x - beside, chest], [max.x + beside, chest], [middle.x, max.y + beside]];
        let is_wall = |hit: &Hit| hit.normal.dot(through).abs() > PARALLEL;
        let is_blocked = |share: &f64| {
            meets([min.x + share * (max.x - min.x), chest], WAY_THROUGH * height, &|_| true)
        };
        around.into_iter().any(|at| meets(at, WALL_DEPTH * height, &is_wall))
            && ![0.25, 0.5, 0.75].iter().all(is_blocked)
    }
}
