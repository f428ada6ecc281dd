//! Draws an arrow up each flight of stairs, and each ramp of a text world, as far as a plan shows it.

use super::subject::Subject;
use crate::base::geometry::{UP, Vec3, area_normal, centroid};
use crate::base::plane::Point;
use crate::scene::{Mask, Ray, Scene};
use cgmath::InnerSpace;
use std::collections::BTreeMap;

const CLASSES: [&str; 2] = ["IfcStair", "IfcStairFlight"];
/// In eye heights: the spacing of the points along an arrow, and the length of its head.
const STRIDE: f64 = 0.05;
const HEAD: f64 = 0.12;
/// In eye heights. A flight is seen where the first thing under the cut is this near to its line.
const NEAR: f64 = 0.2;
/// In eye heights. Level faces this near in height are one step, with the underside of its tread.
const ONE_STEP: f64 = 0.06;
/// A face is level if this share of its normal is upright.
const LEVEL: f64 = 0.99;
/// A level face that has less than this share of the usual step's area is a nosing or a rail.
const SMALLEST_STEP: f64 = 0.4;
const MOST_STRIDES: f64 = 400.0;

pub fn arrows(scene: &Scene, subject: &Subject, h: f64) -> Vec<Vec<Point>> {
    let (plane, mut arrows) = (subject.plane, Vec::new());
    let is_seen = |at: &Vec3| {
        let ray = Ray::endless(Vec3 { y: plane.value, ..*at }, -UP);
        let is_near = |y: f64| (y - at.y).abs() < NEAR * h;
        at.y < plane.value && scene.nearest(ray, Mask::Solid).is_some_and(|it| is_near(it.point.y))
    };
    for flight in flights(scene, h) {
        let strides = flight.array_windows().flat_map(|&[from, to]| {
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

/// The line up the middle of each flight.
fn flights(scene: &Scene, h: f64) -> Vec<Vec<Vec3>> {
    let (world, mut flights) = (&scene.world, Vec::new());
    for (instance, index) in scene.instances().iter().zip(0..) {
        if world.element(instance.node).is_some_and(|it| CLASSES.contains(&it.plain_class())) {
            flights.push(treads(scene, index, h));
        }
        for flight in &world.meshes[instance.mesh as usize].flights {
            let placed = world.at_rest(instance.node);
            flights.push(flight.lanes[0].iter().map(|&at| placed.point(at)).collect());
        }
    }
    flights
}

/// The middle of each tread of a modelled stair, from the lowest up.
fn treads(scene: &Scene, stair: u32, h: f64) -> Vec<Vec3> {
    const LEVELS_AN_EYE_HEIGHT: f64 = 1000.0;
    let bounds = scene.instance(stair).bounds(&scene.world);
    let mut levels = BTreeMap::<i64, (f64, Vec3)>::new();
    scene.for_triangles(&bounds, |instance, _, corners| {
        let (normal, middle) = (area_normal(corners), centroid(corners));
        let level = ((middle.y - bounds.min.y) / h * LEVELS_AN_EYE_HEIGHT).round() as i64;
        if instance == stair && level > 0 && normal.y.abs() > LEVEL * normal.magnitude() {
            let (area, mean) = levels.entry(level).or_insert((0.0, middle));
            *area += normal.y.abs();
            *mean += (middle - *mean) * normal.y.abs() / *area;
        }
    });
    let mut areas: Vec<f64> = levels.values().map(|level| level.0).collect();
    areas.sort_by(f64::total_cmp);
    let usual = areas.get(areas.len() * 3 / 4).copied().unwrap_or(0.0);
    let wide = levels.into_values().filter(|level| level.0 >= SMALLEST_STEP * usual);
    let middles: Vec<Vec3> = wide.map(|level| level.1).collect();
    middles.chunk_by(|a, b| b.y - a.y < ONE_STEP * h).map(|step| step[step.len() - 1]).collect()
}
