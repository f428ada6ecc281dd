//! Takes an even random sample of a world's primitives, and from it finds bounds that leave out outliers.

use super::{Kind, Scene};
use crate::base::geometry::{Bounds, Vec3, area_normal};
use cgmath::InnerSpace;
use std::ops::Range;

const BULK_SAMPLES: u64 = 2000;
/// This share of the corners at each end of an axis may be strays.
const STRAY_SHARE: f64 = 0.03;
/// What is farther from the rest than this many of its lengths is a stray.
const STRAY_DISTANCE: f64 = 1.0;

impl Scene {
    /// Returns about `most` of the primitives in these nodes, each as its instance and its index.
    pub fn samples(&self, nodes: &Range<u32>, kind: Kind, most: u64) -> Vec<(u32, u32)> {
        let instances =
            || (0..).zip(self.instances()).filter(|(_, placed)| nodes.contains(&placed.node));
        let count = |instance: u32| kind.count(self.mesh(instance)) as u64;
        let total: u64 = instances().map(|(instance, _)| count(instance)).sum();
        // A fixed stride would fall in step with a mesh's pattern, and meet only one side of each box.
        let (stride, mut random) = (total.div_ceil(most), fastrand::Rng::with_seed(1));
        let mut skip = || if stride > 1 { random.u64(1..2 * stride) } else { 1 };
        let (mut samples, mut next) = (Vec::new(), skip() - 1);
        for (instance, _) in instances() {
            while next < count(instance) {
                samples.push((instance, next as u32));
                next += skip();
            }
            next -= count(instance);
        }
        samples
    }

    pub fn sample_triangles(&self, nodes: &Range<u32>, most: u64) -> Vec<[Vec3; 3]> {
        let mut samples = self.samples(nodes, Kind::Triangles, most);
        let look =
            |instance, triangle| self.world.look(self.face(instance, Kind::Triangles, triangle));
        samples.retain(|&(instance, triangle)| !look(instance, triangle).is_backdrop);
        samples.into_iter().map(|(instance, triangle)| self.triangle(instance, triangle)).collect()
    }

    pub fn sample_points(&self, nodes: &Range<u32>, most: u64) -> Vec<Vec3> {
        let samples = self.samples(nodes, Kind::Points, most).into_iter();
        samples.map(|(instance, point)| self.point(instance, point)).collect()
    }

    /// Bounds these nodes, without the odd sliver or speck that lies far from everything else.
    pub fn bulk_of(&self, nodes: &Range<u32>) -> Bounds {
        let (triangles, points) =
            (self.sample_triangles(nodes, BULK_SAMPLES), self.sample_points(nodes, BULK_SAMPLES));
        let corners = || triangles.iter().flatten().chain(&points).copied();
        // A few large walls matter as much as many small spoons.
        let by_area = triangles
            .iter()
            .flat_map(|&corners| corners.map(|at| (at, area_normal(corners).magnitude())));
        let core = core(corners().map(|at| (at, 1.0)).collect()).union(core(by_area.collect()));
        let near = core.grown(STRAY_DISTANCE * core.size().x.max(core.size().y).max(core.size().z));
        let is_near = |at: &Vec3| near.distance_to(*at) == 0.0;
        match core.is_empty() || self.foreground.corners().iter().all(is_near) {
            true => self.foreground,
            false => Bounds::around(corners().filter(is_near)),
        }
    }
}

/// Bounds all but the outermost of these weighted points.
fn core(mut points: Vec<(Vec3, f64)>) -> Bounds {
    let allowance = STRAY_SHARE * points.iter().map(|point| point.1).sum::<f64>();
    let mut core = Bounds::EMPTY;
    for axis in 0..3 {
        points.sort_unstable_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
        let first_kept = |mut points: &mut dyn Iterator<Item = &(Vec3, f64)>| {
            let mut left = allowance;
            (&mut points).find_map(|(at, weight)| {
                left -= weight;
                (left < 0.0).then_some(at[axis])
            })
        };
        if let Some(ends) = first_kept(&mut points.iter()).zip(first_kept(&mut points.iter().rev()))
        {
            (core.min[axis], core.max[axis]) = ends;
        }
    }
    core
}
