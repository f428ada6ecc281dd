//! Treats point clouds as things to stand on, to pick and to draw as surfaces.

use super::{Branch, Hit, Kind, Mask, Ray, Scene, is_cloud};
use crate::base::camera::Pose;
use crate::base::geometry::{Bounds, Vec3, ZERO, level};
use crate::base::tree::Extent;
use crate::world::Mesh;
use cgmath::InnerSpace;
use std::ops::ControlFlow::{Break, Continue};

/// The feet look this many times as widely for a floor, until they find enough of it.
const FOOT_SPREADS: [f64; 3] = [0.5, 2.0, 6.0];
const FEWEST_IN_A_FLOOR: usize = 8;
const MOST_TRIED_FOR_A_FLOOR: usize = 20_000;
/// The floor is this far up its points: above the noise below, and beneath whatever stands on it.
const FLOOR_SHARE: f64 = 0.25;
/// A point is picked within this many radians of the middle of the view.
const PICK_ANGLE: f64 = 0.01;
/// Spacing is measured to this neighbour, which is past those on a scanner's own line.
const NEIGHBOUR: usize = 10;
const SPACINGS_MEASURED: usize = 5;

/// The usual distance between some points that lie together on a surface.
pub fn spacing(mesh: &Mesh, points: &[u32]) -> f64 {
    let positions: Vec<[f32; 3]> =
        points.iter().map(|&point| mesh.positions[mesh.points.get(point).0 as usize]).collect();
    let neighbour = NEIGHBOUR.min(points.len() - 1);
    let mut squares = Vec::with_capacity(points.len());
    let to_neighbour = |from: &[f32; 3]| {
        let square = |to: &[f32; 3]| (0..3).map(|at| (to[at] - from[at]).powi(2)).sum::<f32>();
        squares.clear();
        // The bits of a float that is not negative sort as it does.
        squares.extend(positions.iter().map(|to| square(to).to_bits()));
        *squares.select_nth_unstable(neighbour).1
    };
    let mut found: Vec<u32> =
        positions.iter().step_by(points.len() / SPACINGS_MEASURED + 1).map(to_neighbour).collect();
    found.sort_unstable();
    let square = f64::from(f32::from_bits(found[found.len() / 2]));
    (square * std::f64::consts::PI / neighbour.max(1) as f64).sqrt()
}

impl Scene {
    pub fn is_mostly_points(&self) -> bool {
        self.has_cloud() && self.world.count(|mesh| mesh.points.len()) > self.world.triangle_count()
    }

    /// The surface or the point at the centre of the view.
    pub fn pick(&self, pose: &Pose) -> Option<Hit> {
        let ray = Ray::endless(pose.eye, pose.forward());
        let surface = self.nearest(ray, Mask::Drawn);
        self.pick_point(Ray { reach: surface.map_or(ray.reach, |hit| hit.distance), ..ray })
            .or(surface)
    }

    /// Returns the position of a point in the world.
    pub fn point(&self, instance: u32, point: u32) -> Vec3 {
        self.placement(instance).point(self.mesh(instance).point(point))
    }

    /// The height of the floor that the points make within `reach` above and below the feet.
    pub(super) fn cloud_floor(&self, feet: Vec3, radius: f64, reach: f64) -> Option<f64> {
        FOOT_SPREADS.into_iter().filter(|_| self.has_cloud()).find_map(|spread| {
            let corner = Vec3::new(spread * radius, reach, spread * radius);
            let is_under = |to: Vec3| level(to).magnitude() <= corner.x && to.y.abs() <= reach;
            let region = Bounds { min: feet - corner, max: feet + corner };
            let mut heights = self.solid_points(region, is_under);
            let rank = (heights.len() as f64 * FLOOR_SHARE) as usize;
            (heights.len() >= FEWEST_IN_A_FLOOR)
                .then(|| *heights.select_nth_unstable_by(rank, f64::total_cmp).1)
        })
    }

    /// Returns the heights of the solid points in the region. `wanted` chooses by offset from the region's centre.
    fn solid_points(&self, region: Bounds, wanted: impl Fn(Vec3) -> bool) -> Vec<f64> {
        let (mut heights, mut tried, layer) = (Vec::new(), 0, self.layout.layer(Kind::Points));
        let shifted = Extent::holding(region.moved(-self.layout.origin));
        let _ = layer.apart.tree.try_near(&shifted, &mut |instance| {
            let inverse = self.placement(instance).inverse();
            let Some(inverse) = inverse.filter(|_| is_cloud(self.mesh(instance))) else {
                return Continue(());
            };
            let tree = &layer.meshes[self.instance(instance).mesh as usize];
            tree.try_near(&Extent::holding(inverse.bounds(&region)), &mut |point| {
                let at = self.point(instance, point);
                let is_solid = || self.is_solid(self.face(instance, Kind::Points, point));
                heights.extend((wanted(at - region.centre()) && is_solid()).then_some(at.y));
                tried += 1;
                if tried < MOST_TRIED_FOR_A_FLOOR { Continue(()) } else { Break(()) }
            })
        });
        heights
    }

    /// Finds the nearest point within a narrow cone around the ray. The hit has no normal.
    fn pick_point(&self, ray: Ray) -> Option<Hit> {
        let (branches, mut nearest, mut reach) = (self.branches(Kind::Points), None, ray.reach);
        // How far along the ray a ball is, if it reaches into the cone around the ray.
        let along = |centre: Vec3, radius: f64| {
            let along = (centre - ray.from).dot(ray.direction);
            let aside = (centre - ray.from - ray.direction * along).magnitude();
            (aside - radius <= PICK_ANGLE * (along + radius)).then_some(along)
        };
        let mut open: Vec<Branch> = branches.roots().collect();
        while let Some(branch) = open.pop() {
            let (bounds, waiting) = (branches.bounds(branch), open.len());
            let radius = bounds.diagonal() / 2.0;
            if along(bounds.centre(), radius).is_none_or(|along| along - radius > reach) {
                continue;
            }
            open.extend(branches.children(branch));
            for (instance, points) in branches.contents(branch).filter(|_| open.len() == waiting) {
                // A point of a cloud is drawn about this large, so that it meets its neighbours.
                let (mesh, scale) = (self.mesh(instance), self.placement(instance).scale());
                let speck = if is_cloud(mesh) { spacing(mesh, points) * scale } else { 0.0 };
                for &primitive in points {
                    let point = self.point(instance, primitive);
                    let face = self.face(instance, Kind::Points, primitive);
                    if let Some(distance) = along(point, speck)
                        .filter(|along| (0.0..reach).contains(along) && self.is_shown(face))
                    {
                        reach = distance;
                        nearest = Some(Hit {
                            instance,
                            triangle: primitive,
                            face,
                            distance,
                            point,
                            normal: ZERO,
                            from_behind: false,
                        });
                    }
                }
            }
        }
        nearest
    }
}
