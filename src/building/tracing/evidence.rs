//! What a scan shows of one storey, whether it is a cloud or a mesh. Lengths are in metres, and heights are above
//! the floor.

use crate::base::geometry::{Bounds, UP, Vec3, area_normal};
use crate::base::plane::{Plane, Point, at_height, in_plan};
use crate::scene::{ALL_NODES, Mask, Post, Ray, Scene};
use cgmath::InnerSpace;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A mesh is cut at heights this far apart, and each cut is sampled at the second spacing.
const SLICE: f64 = 0.1;
const SAMPLES: f64 = 0.02;
/// The samples in a square of this side make one post.
const COLUMN: f64 = 0.05;
/// The Y of a wall's normal is less than this.
const UPRIGHT: f64 = 0.6;
/// Bounds the samples of a mesh. With more, they are spaced wider.
const MOST_SAMPLES: f64 = 4e6;
/// A floor was seen if it has this many points within this distance, and this height.
const FEWEST_ON_A_FLOOR: usize = 3;
const FLOOR_PATCH: Vec3 = Vec3::new(0.15, 0.06, 0.15);
/// A cloud is thinned to this where it is measured.
const FINEST: f64 = 0.005;

pub struct Evidence<'a> {
    scene: &'a Scene,
    /// The point of the world that is 0 here, and the length of a metre.
    origin: Vec3,
    metre: f64,
    pub posts: Vec<Post>,
    /// The points of a mesh.
    samples: Vec<Vec3>,
}

impl<'a> Evidence<'a> {
    /// Gathers what lies between a floor and the given height above it.
    pub fn of(scene: &'a Scene, floor: f64, height: f64, metre: f64) -> Self {
        let (origin, Bounds { min, max }) = (Vec3 { y: floor, ..scene.bulk.centre() }, scene.bulk);
        let region = Bounds {
            min: Vec3 { y: floor, ..min },
            max: Vec3 { y: floor + height * metre, ..max },
        };
        let mut evidence = Self { scene, origin, metre, posts: Vec::new(), samples: Vec::new() };
        evidence.samples = evidence.sample_meshes(height);
        let local = |post: Post| Post {
            at: (post.at - in_plan(origin)) / metre,
            low: ((post.low - floor) / metre).max(0.0),
            high: ((post.high - floor) / metre).min(height),
        };
        evidence.posts =
            scene.posts(&region).into_iter().map(local).chain(stacked(&evidence.samples)).collect();
        evidence
    }

    fn sample_meshes(&self, height: f64) -> Vec<Vec3> {
        let (scene, count) = (self.scene, (height / SLICE) as u32);
        let cut = |slice: u32| {
            let y = (f64::from(slice) + 0.5) * SLICE;
            let (plane, mut segments) = (Plane::level(self.origin.y + y * self.metre), Vec::new());
            scene.for_triangles(
                &plane.region(plane.area_of(&scene.bulk), [0.0; 2]),
                |_, face, corners| {
                    let normal = area_normal(corners);
                    if scene.world.is_scanned(face.node)
                        && normal.y.abs() < UPRIGHT * normal.magnitude()
                    {
                        let local =
                            |end: Point| at_height((end - in_plan(self.origin)) / self.metre, y);
                        segments.extend(plane.crossing(corners).map(|ends| ends.map(local)));
                    }
                },
            );
            segments
        };
        let segments: Vec<[Vec3; 2]> = (0..count).into_par_iter().flat_map_iter(cut).collect();
        let length: f64 = segments.iter().map(|[from, to]| (to - from).magnitude()).sum();
        let spacing = SAMPLES.max(length / MOST_SAMPLES);
        let along = |[from, to]: [Vec3; 2]| {
            let count = ((to - from).magnitude() / spacing).ceil();
            (0..count as u32).map(move |at| from + (to - from) * (f64::from(at) + 0.5) / count)
        };
        segments.into_iter().flat_map(along).collect()
    }

    pub fn in_world(&self, point: Point) -> Point {
        in_plan(self.origin) + point * self.metre
    }

    fn world(&self, point: Vec3) -> Vec3 {
        self.origin + point * self.metre
    }

    pub fn points_in(&self, region: Bounds) -> Vec<Vec3> {
        let in_world = Bounds { min: self.world(region.min), max: self.world(region.max) };
        let of_clouds = self.scene.thinned_points(&ALL_NODES, &in_world, FINEST * self.metre);
        let of_meshes = self.samples.iter().copied().filter(|&at| region.distance_to(at) == 0.0);
        of_clouds.into_iter().map(|at| (at - self.origin) / self.metre).chain(of_meshes).collect()
    }

    /// Whether the scanner saw the floor here. One that was filled in does not count.
    pub fn has_seen_floor(&self, at: Point) -> bool {
        let (at, depth) = (at_height(at, 0.0), FLOOR_PATCH.y);
        let down = Ray::new(self.world(at + UP * depth), -UP, 2.0 * depth * self.metre);
        self.scene.nearest_where(down, |_| true).0.is_some()
            || self.points_in(Bounds { min: at - FLOOR_PATCH, max: at + FLOOR_PATCH }).len()
                >= FEWEST_ON_A_FLOOR
    }

    /// Whether nothing of the scan is between two points.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let scene = self.scene;
        let stops =
            |hit: &_| scene.stops(Mask::Solid, hit) && scene.world.is_scanned(hit.face.node);
        scene.is_clear(self.world(from), (to - from) * self.metre, stops)
    }
}

/// Joins the samples that are one above another into posts.
fn stacked(samples: &[Vec3]) -> Vec<Post> {
    let mut columns = FxHashMap::<[i64; 2], Vec<Vec3>>::default();
    for &sample in samples {
        columns
            .entry([sample.x, sample.z].map(|at| (at / COLUMN).floor() as i64))
            .or_default()
            .push(sample);
    }
    let post = |run: &[Vec3]| Post {
        at: in_plan(run.iter().sum::<Vec3>()) / run.len() as f64,
        low: run[0].y - SLICE / 2.0,
        high: run[run.len() - 1].y + SLICE / 2.0,
    };
    columns
        .values()
        .flat_map(|column| column.chunk_by(|a, b| b.y - a.y < 3.5 * SLICE).map(post))
        .collect()
}
