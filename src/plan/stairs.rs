//! Draws an arrow up each flight of stairs, and each ramp of a text world, as far as a plan shows it.

use super::subject::Subject;
use crate::base::geometry::{UP, Vec3};
use crate::base::plane::Point;
use crate::building::Stair;
use crate::scene::{Mask, Ray, Scene};
use cgmath::InnerSpace;

/// In eye heights: the spacing of the points along an arrow, and the length of its head.
const STRIDE: f64 = 0.05;
const HEAD: f64 = 0.12;
/// In eye heights. A flight is seen where the first thing under the cut is this near to its line.
const NEAR: f64 = 0.2;
const MOST_STRIDES: f64 = 400.0;

pub fn arrows(stairs: &[Stair], scene: &Scene, subject: &Subject, h: f64) -> Vec<Vec<Point>> {
    let (plane, mut arrows) = (subject.plane, Vec::new());
    let is_seen = |at: &Vec3| {
        let ray = Ray::endless(Vec3 { y: plane.value, ..*at }, -UP);
        let is_near = |y: f64| (y - at.y).abs() < NEAR * h;
        at.y < plane.value && scene.nearest(ray, Mask::Solid).is_some_and(|it| is_near(it.point.y))
    };
    for stair in stairs {
        let strides = stair.line.array_windows().flat_map(|&[from, to]| {
            let count = ((to - from).magnitude() / (STRIDE * h)).ceil().clamp(1.0, MOST_STRIDES);
            (0..count as u32).map(move |at| from + (to - from) * (f64::from(at) + 0.5) / count)
        });
        let points: Vec<(bool, Point)> =
            strides.map(|at| (is_seen(&at), plane.view(at).truncate())).collect();
        let seen = points.chunk_by(|a, b| a.0 == b.0).filter(|stretch| stretch[0].0);
        let longest = seen.max_by_key(|stretch| stretch.len()).unwrap_or_default();
        let line: Vec<Point> = longest.iter().map(|point| point.1).collect();
        let Some(&tip) = line.last() else { continue };
        if let Some(behind) = line.iter().rfind(|&at| (at - tip).magnitude() > HEAD * h) {
            let back = (behind - tip).normalize_to(HEAD * h);
            let aside = Point::new(-back.y, back.x) / 2.0;
            arrows.extend([line, vec![tip + back + aside, tip, tip + back - aside]]);
        }
    }
    arrows
}
