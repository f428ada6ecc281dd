//! Casts rays at the triangles, through the two-level BVH. The casts are exact, and allocate nothing.

use super::{Branch, Hit, Kind, Mask, Ray, Scene};
use crate::base::geometry::{UP, Vec3, area_normal, crossing, unit};
use crate::world::Alpha;
use cgmath::InnerSpace;

/// A reach that ends a search.
const STOP: f64 = -1.0;

impl Scene {
    pub fn stops(&self, mask: Mask, hit: &Hit) -> bool {
        let stops = match mask {
            Mask::Solid => return self.is_solid(hit.face),
            Mask::Drawn => !hit.from_behind || self.world.look(hit.face).two_sided,
            Mask::Opaque => {
                let look = self.world.look(hit.face);
                look.alpha == Alpha::Opaque && !look.is_backdrop && !self.moves(hit.instance)
            }
        };
        stops && self.is_shown(hit.face)
    }

    pub fn nearest(&self, ray: Ray, mask: Mask) -> Option<Hit> {
        let found = self.nearest_where(ray, |hit| self.stops(mask, hit)).0;
        if mask == Mask::Drawn { found } else { self.or_skin(ray, found) }
    }

    /// The nearest surface that would stop the walker, within `reach` along a direction of length 1.
    pub fn nearest_solid(&self, from: Vec3, direction: Vec3, reach: f64) -> Option<Hit> {
        self.nearest(Ray::new(from, direction, reach), Mask::Solid)
    }

    /// The first solid surface straight down from a point.
    pub fn solid_below(&self, point: Vec3) -> Option<Hit> {
        self.nearest_solid(point, -UP, f64::INFINITY)
    }

    /// Whether the line from a point along `way` meets no cloud, and nothing that `stops` accepts.
    pub fn is_clear(&self, from: Vec3, way: Vec3, stops: impl Fn(&Hit) -> bool) -> bool {
        let ray = unit(way).map(|direction| Ray::new(from, direction, way.magnitude()));
        ray.is_none_or(|ray| self.or_skin(ray, self.nearest_where(ray, stops).0).is_none())
    }

    /// The nearest triangle that is wanted, and how many it took a look at.
    pub fn nearest_where(&self, ray: Ray, wanted: impl Fn(&Hit) -> bool) -> (Option<Hit>, u64) {
        let mut nearest = None;
        let tests = self.trace(ray, |hit| wanted(&hit).then(|| nearest.insert(hit).distance));
        (nearest, tests)
    }

    /// Whether anything is in the way. It stops at the first thing found.
    pub fn occluded(&self, ray: Ray, mask: Mask) -> bool {
        let mut found = false;
        self.trace(ray, |hit| {
            found = self.stops(mask, &hit);
            found.then_some(STOP)
        });
        found || mask != Mask::Drawn && self.or_skin(ray, None).is_some()
    }

    /// The surface straight out from this one: the far wall of a corridor, or the ceiling over a floor.
    pub fn opposite(&self, hit: &Hit) -> Option<Hit> {
        /// The ray offset, which clears what f32 may have done to a surface that lies in the same plane.
        const RAY_OFFSET: f64 = 1e-6;
        let from_origin = (hit.point - self.placement(hit.instance).offset).magnitude();
        let least = RAY_OFFSET * from_origin.min(crate::world::PRECISE_REACH).max(hit.distance);
        let ray_offset = least.max(self.skin_depth(hit.instance));
        let ray = Ray::endless(hit.point + hit.normal * ray_offset, unit(hit.normal)?);
        let far = self.or_skin(ray, self.nearest(ray, Mask::Drawn))?;
        Some(Hit { distance: far.distance + ray_offset, ..far })
    }

    /// Shows `visit` the hits within reach, roughly from near to far. It may shorten the reach.
    fn trace(&self, ray: Ray, visit: impl FnMut(Hit) -> Option<f64>) -> u64 {
        let mut search = Search { scene: self, ray, visit, tests: 0 };
        [Branch::Apart(0), Branch::Merged(0)].into_iter().for_each(|root| search.under(root));
        search.tests
    }

    /// Does what `trace` does, among the triangles of one branch.
    pub fn trace_within(&self, branch: Branch, ray: Ray, visit: impl FnMut(Hit) -> Option<f64>) {
        Search { scene: self, ray, visit, tests: 0 }.under(branch);
    }
}

struct Search<'a, F> {
    scene: &'a Scene,
    ray: Ray,
    visit: F,
    tests: u64,
}

impl<F: FnMut(Hit) -> Option<f64>> Search<'_, F> {
    fn under(&mut self, branch: Branch) {
        let (layout, Ray { from, direction, reach }) = (&*self.scene.layout, self.ray);
        let (instances, node) = match branch {
            Branch::Apart(node) => (&layout.layer(Kind::Triangles).apart, node),
            Branch::Merged(node) => (&layout.layer(Kind::Triangles).merged, node),
            Branch::Mesh { instance, node } => return self.in_mesh(instance, node),
        };
        let (start, slowness) = (from - layout.origin, direction.map(f64::recip));
        instances.tree.along_under(node, start, direction, reach, |instance| {
            if instances.may(instance, |extent| {
                extent.entry(start, slowness) <= self.ray.reach.min(f64::MAX)
            }) {
                self.in_mesh(instance, 0);
            }
            self.ray.reach
        });
    }

    fn in_mesh(&mut self, instance: u32, node: u32) {
        let (scene, Ray { from, direction, reach }) = (self.scene, self.ray);
        let (placement, mesh) = (scene.placement(instance), scene.mesh(instance));
        let Some(inverse) = placement.inverse() else { return };
        // The direction keeps whatever length it gets, so distances stay those of the world.
        let (start, way) = (inverse.linear * (from - placement.offset), inverse.linear * direction);
        self.tests += 1;
        scene.triangle_tree(instance).along_under(node, start, way, reach, |triangle| {
            let corners = mesh.triangle(triangle);
            self.tests += 1;
            if let Some(distance) = crossing(corners, start, way, self.ray.reach)
                && let Some(front) = unit(placement.for_normals() * area_normal(corners))
            {
                let from_behind = front.dot(direction) > 0.0;
                let hit = Hit {
                    instance,
                    triangle,
                    face: scene.face(instance, Kind::Triangles, triangle),
                    distance,
                    point: from + direction * distance,
                    normal: if from_behind { -front } else { front },
                    from_behind,
                };
                self.ray.reach = (self.visit)(hit).unwrap_or(self.ray.reach);
            }
            self.ray.reach
        });
    }
}
