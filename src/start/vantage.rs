//! Finds a place from which a thing is seen well: on a floor if there is one, and else in the air.

use crate::base::camera::{Framing, Pose};
use crate::base::geometry::{Bounds, UP, Vec3, ZERO, area_normal, centroid, unit, unit_or_zero};
use crate::scene::{Hit, Mask, Ray, Scene, Selections};
use crate::walk::Build;
use crate::walk::stand::Stand;
use crate::world::Alpha;
use cgmath::InnerSpace;

const SAMPLES: usize = 48;
const YAWS: u32 = 16;
/// As shares of the distance at which the thing fills the picture, each with how well it is liked.
const DISTANCES: [(f64, f64); 5] = [(1.0, 1.0), (1.5, 0.8), (0.7, 0.7), (0.45, 0.45), (0.2, 0.2)];
/// In eye heights. From any nearer, a door would open and a small thing would lose its surroundings.
const NEAREST: f64 = 1.6;
/// In degrees, for an eye in the air.
const PITCHES: [f64; 3] = [-40.0, 0.0, 40.0];
/// A view from the air, or through glass, counts for this share of one from a floor.
const FROM_THE_AIR: f64 = 0.3;
const THROUGH_GLASS: f64 = 0.3;
/// In eye heights. A sample is seen if nothing else is more than this far in front of it.
const SLACK: f64 = 1e-3;

pub struct Vantage {
    pub pose: Pose,
    /// This is false for a thing that others cover from every side.
    pub sees_it: bool,
}

/// `None` if the selections have nothing to draw.
pub fn of(scene: &Scene, thing: &Selections, build: Build, fov: f64) -> Option<Vantage> {
    let (samples, bounds) = sample(scene, thing)?;
    let (h, centre, frame) = (build.eye_height, bounds.centre(), Framing::new(fov, [4, 3]));
    let mut eyes = Vec::new();
    for yaw in (0..YAWS).map(|step| 360.0 * f64::from(step) / f64::from(YAWS)) {
        for (pitch, (share, liking)) in
            PITCHES.into_iter().flat_map(|it| DISTANCES.map(|far| (it, far)))
        {
            let filled = frame.around(Pose { eye: ZERO, yaw, pitch }, &bounds);
            let eye = centre
                - filled.forward() * share * (filled.eye - centre).magnitude().max(NEAREST * h);
            let is_free = scene.shape_around(eye, |face| scene.is_shown(face)).is_none();
            if is_free && scene.ground.is_none_or(|ground| eye.y > ground || centre.y < ground) {
                eyes.push((eye, liking * FROM_THE_AIR));
            }
            let above_floor = Vec3 { y: bounds.min.y + 0.15 * h, ..eye };
            eyes.extend(
                (pitch == 0.0)
                    .then(|| standing(scene, above_floor, build))
                    .flatten()
                    .map(|eye| (eye, liking)),
            );
        }
    }
    let scored = eyes.into_iter().map(|(eye, liking)| {
        let seen = samples.iter().map(|&sample| share_seen(scene, thing, eye, sample, h));
        (eye, liking * seen.sum::<f64>())
    });
    Some(match scored.filter(|it| it.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((eye, _)) => Vantage { pose: Pose::facing(eye, centre - eye), sees_it: true },
        None => {
            let pose =
                frame.around(Pose { eye: ZERO, yaw: 25.0, pitch: -20.0 }, &bounds.grown(h / 2.0));
            Vantage { pose, sees_it: false }
        }
    })
}

/// Points that are spread evenly over its surface, each with its normal. Lines and points have none.
fn sample(scene: &Scene, thing: &Selections) -> Option<(Vec<(Vec3, Vec3)>, Bounds)> {
    let weight = |corners| area_normal(corners).magnitude().max(1e-12);
    let (total, bounds) =
        scene.selected(thing).fold((0.0, Bounds::EMPTY), |(total, bounds), corners| {
            (total + weight(corners), bounds.union(Bounds::around(corners)))
        });
    let (mut samples, mut passed) = (Vec::new(), 0.0);
    for corners in scene.selected(thing) {
        passed += weight(corners);
        while (samples.len() as f64 + 0.5) * total < passed * SAMPLES as f64 {
            let at = (centroid(corners) + corners[samples.len() % 3]) / 2.0;
            samples.push((at, unit_or_zero(area_normal(corners))));
        }
    }
    (!samples.is_empty()).then_some((samples, bounds))
}

/// The eye of a body that stands on the floor below a point.
fn standing(scene: &Scene, point: Vec3, build: Build) -> Option<Vec3> {
    let floor = scene.solid_below(point).filter(|hit| hit.normal.dot(UP) >= build.floor_normal_y);
    let y = floor.map(|hit| hit.point.y).or(scene.ground.filter(|&ground| ground <= point.y))?;
    let eye = Stand::on(Vec3 { y, ..point }, build, scene)?.body.eye();
    scene.shape_around(eye, |face| scene.is_solid(face)).is_none().then_some(eye)
}

/// From 0 to 1: how squarely a sample faces the eye, if nothing else is in the way.
fn share_seen(
    scene: &Scene,
    thing: &Selections,
    eye: Vec3,
    (at, normal): (Vec3, Vec3),
    h: f64,
) -> f64 {
    let Some(way) = unit(at - eye) else { return 0.0 };
    let ray = Ray::new(eye, way, (at - eye).magnitude() - SLACK * h);
    let first = |counts_glass: bool| {
        let is_glass = |hit: &Hit| scene.world.look(hit.face).alpha == Alpha::Blend;
        let hit = scene
            .nearest_where(ray, |hit| {
                scene.stops(Mask::Drawn, hit) && (counts_glass || !is_glass(hit))
            })
            .0;
        hit.is_none_or(|hit| scene.is_selected(hit.face, thing))
    };
    let clearness = if first(true) {
        1.0
    } else if first(false) {
        THROUGH_GLASS
    } else {
        0.0
    };
    clearness * if normal == ZERO { 1.0 } else { normal.dot(way).abs() }
}
