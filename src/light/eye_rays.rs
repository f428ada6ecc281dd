//! Camera rays, which tell the irradiance cache where light is needed. A look is one jittered pass over the
//! view, and a glance is a sparser pass in every direction.

use super::ground::GROUND;
use super::ray_scene::{Receiver, Surface, Transmission};
use super::space::{direction, spread_in_square};
use super::tracer::{RayHit, Tracer};
use crate::base::camera::{Pose, View};
use crate::scene::Kind;
use glam::Vec3A;
use rayon::prelude::*;

const RAYS_A_LOOK: f32 = 32_768.0;
const RAYS_A_GLANCE: f32 = 12_000.0;
/// A look for a panorama casts the rays of this many ordinary views.
const VIEWS_ALL_ROUND: f32 = 6.0;
/// Work is cut back where the average ray tests more triangles than the first, and given up past the second.
const USUAL_TESTS: f32 = 60.0;
const HOPELESS_TESTS: f32 = 3000.0;
const PACING_RAYS: u32 = 128;
/// Looks go on until there has been a ray for this many pixels, so that small things are found too.
const PIXELS_A_RAY: f32 = 2.0;
const LOOKS: [u32; 2] = [2, 14];
/// Looks cover the view widened by this factor.
const WIDENING: f32 = 1.04;
/// Half of a glance is from this many eye heights ahead, where the walker will soon be.
const AHEAD: f32 = 1.2;
/// A triangle is an occluder if this many rays of a look hit it, so there are at most a thousand.
const RAYS_ON_AN_OCCLUDER: usize = 32;
/// A door within this many eye heights has opened or faded enough to be seen through.
const OPEN_DOOR_DISTANCE: f32 = 0.55;
/// The tangent of half the usual vertical field of view.
const USUAL_HALF_HEIGHT: f32 = 0.577;

/// The parts of a view that the cache depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaze {
    pub pose: Pose,
    half_height: f32,
    /// See `View::lens_shift`.
    shift: f32,
    size: [u32; 2],
    pub(super) is_all_round: bool,
    /// Whether each pixel will be traced, so that what is mirrored needs light too.
    pub is_traced: bool,
}

impl Gaze {
    /// Returns `None` for a parallel view, which is never in real light.
    pub fn of(view: &View) -> Option<Self> {
        let (half_height, (pose, shift)) = (view.half_height()? as f32, view.lens_shift());
        Some(Self {
            pose,
            half_height,
            shift: shift as f32,
            size: view.size,
            is_all_round: false,
            is_traced: false,
        })
    }

    /// The gaze of a panorama from the same eye.
    pub fn all_round(self) -> Self {
        let pose = Pose { yaw: 0.0, pitch: 0.0, ..self.pose };
        Self { pose, half_height: USUAL_HALF_HEIGHT, is_all_round: true, ..self }
    }

    /// How much larger than usual things look.
    pub(super) fn zoom(&self) -> f32 {
        USUAL_HALF_HEIGHT / self.half_height
    }

    pub(super) fn looks(&self) -> u32 {
        ((self.size[0] as f32 * self.size[1] as f32 / PIXELS_A_RAY / RAYS_A_LOOK) as u32)
            .clamp(LOOKS[0], LOOKS[1])
    }

    /// The share of the usual work that can be done in the usual time. It is below 1 in a heap of
    /// triangles, where every ray is slow, and 0 where nothing can be done.
    pub(super) fn pace(&self, tracer: &Tracer) -> f32 {
        let eye = tracer.geometry.space.local(self.pose.eye);
        let cost = |index| tracer.cost(eye, self.through(spread_in_square(index, 0)));
        let tests: f32 = (0..PACING_RAYS).map(cost).sum::<f32>() / PACING_RAYS as f32;
        if tests > HOPELESS_TESTS { 0.0 } else { (USUAL_TESTS / tests).min(1.0) }
    }

    /// The direction through a place in the view, whose coordinates run from 0 to 1.
    fn through(&self, [x, y]: [f32; 2]) -> Vec3A {
        if self.is_all_round {
            return on_sphere([x, y]);
        }
        let [ahead, right, up] = self.axes();
        (ahead + (right * (2.0 * x - 1.0) + up * (2.0 * y - 1.0)) * WIDENING).normalize()
    }

    /// At a depth of 1: the middle of the picture, and the steps from there to its right side and its top.
    pub(super) fn axes(&self) -> [Vec3A; 3] {
        let [forward, right] = [self.pose.forward(), self.pose.right()].map(direction);
        let up = right.cross(forward) * self.half_height;
        [forward + Vec3A::Y * self.shift, right * self.aspect() * self.half_height, up]
    }

    pub(super) fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The same view, in at most this many pixels a side, each of which stands for a square of them.
    pub fn within(self, largest: u32) -> Self {
        let step = self.size[0].max(self.size[1]).div_ceil(largest);
        Self { size: self.size.map(|side| side.div_ceil(step)), ..self }
    }

    fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }

    pub(super) fn look(&self, tracer: &Tracer, number: u32, pace: f32) -> Vec<RayHit> {
        let (eye, ways) = (tracer.geometry.space.local(self.pose.eye), self.ways(number, pace));
        cast(tracer, ways.len() as u32, |index| (eye, ways[index as usize]))
    }

    /// The rays of one look.
    pub(super) fn ways(&self, number: u32, pace: f32) -> Vec<Vec3A> {
        let views = if self.is_all_round { VIEWS_ALL_ROUND } else { 1.0 };
        let rays = RAYS_A_LOOK * views * pace;
        let rows = (rays / self.aspect()).sqrt().min(rays).max(1.0) as u32;
        let columns = rays as u32 / rows;
        let way = |index: u32| {
            let [x, y] = spread_in_square(number, fastrand::Rng::with_seed(index.into()).u64(..));
            let (column, row) = ((index % columns) as f32, (index / columns) as f32);
            self.through([(column + x) / columns as f32, (row + y) / rows as f32])
        };
        (0..rows * columns).into_par_iter().with_min_len(4096).map(way).collect()
    }

    /// Whether a hit lies behind a door that is too far off to open or fade.
    pub(super) fn is_behind_door(&self, tracer: &Tracer, hit: &RayHit) -> bool {
        let space = &tracer.geometry.space;
        let (eye, open) = (space.local(self.pose.eye), OPEN_DOOR_DISTANCE * space.eye_height);
        let first = tracer.first_surface(eye, (hit.point - eye).normalize(), hit.distance);
        let id = |hit: &RayHit| (hit.surface.instance, hit.surface.triangle);
        let before = first.filter(|first| id(first) != id(hit) && first.distance > open);
        before.is_some_and(|first| first.surface.transmission == Transmission::Door)
    }

    /// Casts rays all round, so that a turn or a step finds some light waiting.
    pub(super) fn glance(&self, tracer: &Tracer, seed: u32, pace: f32) -> Vec<RayHit> {
        let (space, heading) = (&tracer.geometry.space, direction(self.pose.heading()));
        let (eye, reach) = (space.local(self.pose.eye), AHEAD * space.eye_height);
        let room = tracer.closest_hit(eye, heading, reach).0.map_or(reach, |it| it.distance / 2.0);
        let seed = fastrand::Rng::with_seed(seed.into()).u64(..);
        cast(tracer, (RAYS_A_GLANCE * pace) as u32, |index| {
            let from = eye + heading * room * (index % 2) as f32;
            (from, on_sphere(spread_in_square(index / 2, seed)))
        })
    }
}

/// Equal areas of the square go to equal areas of the sphere.
pub(super) fn on_sphere([u, v]: [f32; 2]) -> Vec3A {
    let (y, (sin, cos)) = (2.0 * u - 1.0, (std::f32::consts::TAU * v).sin_cos());
    let level = (1.0 - y * y).max(0.0).sqrt();
    Vec3A::new(level * cos, y, level * sin)
}

/// The lit surfaces that rays hit, each with the cluster that it is drawn in.
fn cast(tracer: &Tracer, count: u32, ray: impl Fn(u32) -> (Vec3A, Vec3A) + Sync) -> Vec<RayHit> {
    let geometry = &tracer.geometry;
    let branches = geometry.scene.branches(Kind::Triangles);
    let in_cluster = |mut hit: RayHit| {
        let Surface { instance, triangle, .. } = hit.surface;
        if let Receiver::Cluster(branch) = &mut hit.surface.receiver {
            let point = geometry.space.world(hit.point);
            *branch = branches.cluster_holding(*branch, instance, triangle, point)?;
        }
        (!hit.surface.is_unlit).then_some(hit)
    };
    let rays = (0..count).into_par_iter().with_min_len(256).map(&ray);
    rays.flat_map_iter(|(from, way)| tracer.visible_hits(from, way))
        .filter_map(in_cluster)
        .collect()
}

/// The opaque triangles that many rays of one look have hit.
pub fn occluders(hits: &[RayHit]) -> Vec<(u32, u32)> {
    let is_opaque = |it: &Surface| it.transmission == Transmission::Opaque && it.instance != GROUND;
    let opaque = hits.iter().map(|hit| hit.surface).filter(is_opaque);
    let mut met: Vec<_> = opaque.map(|surface| (surface.instance, surface.triangle)).collect();
    met.sort_unstable();
    let large = met.chunk_by(|a, b| a == b).filter(|run| run.len() >= RAYS_ON_AN_OCCLUDER);
    large.map(|run| run[0]).collect()
}
