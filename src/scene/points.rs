//! Treats point clouds as things to stand on, to pick and to draw as surfaces.

use super::thinning::spacing;
use super::{Branch, Hit, Kind, Mask, Ray, Scene, is_cloud};
use crate::base::camera::Pose;
use crate::base::geometry::{Bounds, UP, Vec3, ZERO, level};
use crate::base::scatter::Scatter;
use crate::base::tree::Extent;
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
/// In metres. A point's normal comes from the points this near, if they are at most this thick for their width.
const NORMAL_REACH: f64 = 0.2;
const THICKEST_PLANE: f64 = 0.35;
/// A normal this near to level or to upright, as a sine, is taken to be so.
const PLUMB: f64 = 0.08;

impl Scene {
    pub fn is_mostly_points(&self) -> bool {
        self.has_cloud() && self.world.count(|mesh| mesh.points.len()) > self.world.triangle_count()
    }

    /// The surface or the point at the centre of the view.
    pub fn pick(&self, pose: &Pose) -> Option<Hit> {
        let ray = Ray::endless(pose.eye, pose.forward());
        let surface = self.nearest(ray, Mask::Drawn);
        // Strays float in front of the skin.
        let skin = self.or_skin(ray, None).map(|hit| hit.distance - self.skin_depth(hit.instance));
        self.pick_point(
            ray,
            skin.unwrap_or(0.0).max(0.0)..surface.map_or(ray.reach, |hit| hit.distance),
        )
        .map(|hit| Hit { normal: self.normal_at(&hit, ray.direction).unwrap_or(ZERO), ..hit })
        .or(surface)
    }

    /// The way that a solid cloud faces at one of its points, if it is flat there.
    fn normal_at(&self, hit: &Hit, sight: Vec3) -> Option<Vec3> {
        let (reach, mut scatter) = (NORMAL_REACH * self.skin.as_ref()?.metre, Scatter::default());
        let near = Bounds::around([hit.point]).grown(reach);
        self.for_thinned_points(hit.instance, &near, reach / 10.0, &mut |at, _| {
            scatter.add(at - hit.point, 1.0)
        });
        let [(normal, depth), (_, width), _] = scatter.axes();
        let normal = match normal.y.abs() {
            _ if depth >= THICKEST_PLANE * width => return None,
            rise if rise < PLUMB => level(normal).normalize(),
            _ if level(normal).magnitude() < PLUMB => UP,
            _ => normal,
        };
        Some(normal * -normal.dot(sight).signum())
    }

    /// Returns the position of a point in the world.
    pub fn point(&self, instance: u32, point: u32) -> Vec3 {
        self.placement(instance).point(self.mesh(instance).point(point))
    }

    /// The height of the floor that the points make within `reach` above and below the feet, where they are
    /// too sparse for a skin.
    pub(super) fn cloud_floor(&self, feet: Vec3, radius: f64, reach: f64) -> Option<f64> {
        let is_sparse = self.has_cloud() && !self.has_tops_near(feet);
        FOOT_SPREADS.into_iter().filter(|_| is_sparse).find_map(|spread| {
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

    /// Finds the nearest point within a narrow cone around the ray, at these distances. The hit has no normal.
    fn pick_point(&self, ray: Ray, distances: std::ops::Range<f64>) -> Option<Hit> {
        let (branches, mut nearest, mut reach) = (self.branches(Kind::Points), None, distances.end);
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
                    if let Some(distance) = along(point, speck).filter(|along| {
                        (distances.start..reach).contains(along) && self.is_shown(face)
                    }) {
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
