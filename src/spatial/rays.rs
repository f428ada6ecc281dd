//! Rays against the triangles.

use super::{Scene, to_parry};
use crate::camera::Pose;
use crate::geometry::*;
use crate::tree::Extent;
use crate::world::{PartKind, ShapeId, Tag};
use cgmath::{InnerSpace, SquareMatrix};
use parry3d_f64::query::{Ray, RayCast};
use parry3d_f64::shape::Triangle;

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub piece: usize,
    pub triangle: u32,
    pub tag: Tag,
    pub distance: f64,
    pub point: Vec3,
    /// Faces the ray.
    pub normal: Vec3,
    /// Whether the ray met the clockwise side.
    pub from_behind: bool,
}

impl Scene {
    /// The nearest solid triangle. `direction` has length 1. Searches cast thousands of these, so one
    /// gives up in a heap of triangles that all lie in its way.
    pub fn cast(&self, from: Vec3, direction: Vec3, reach: f64) -> Option<Hit> {
        const MOST_LEAVES: usize = 128;
        self.cast_at_piece(0, from, direction, reach, MOST_LEAVES, |hit| self.is_solid(hit.tag))
    }

    /// The nearest still triangle that is wanted.
    pub fn cast_where(
        &self,
        from: Vec3,
        direction: Vec3,
        reach: f64,
        wanted: impl FnMut(&Hit) -> bool,
    ) -> Option<Hit> {
        self.cast_at_piece(0, from, direction, reach, usize::MAX, wanted)
    }

    /// The surface at the centre of the view.
    pub fn pick(&self, pose: &Pose, seconds: f64) -> Option<Hit> {
        self.sight(pose.eye, pose.forward(), seconds)
    }

    /// The nearest surface that is drawn, whether solid or not, still or spinning.
    pub fn sight(&self, from: Vec3, direction: Vec3, seconds: f64) -> Option<Hit> {
        let drawn = |hit: &Hit| {
            self.is_shown(hit.tag) && (!hit.from_behind || self.world.material(hit.tag).two_sided)
        };
        let mut nearest: Option<Hit> = None;
        for (piece, transform) in self.world.piece_transforms(seconds).iter().enumerate() {
            let Some(inverse) = transform.invert() else { continue };
            let reach = nearest.map_or(f64::INFINITY, |hit| hit.distance);
            if let Some(hit) = self.cast_at_piece(
                piece,
                transform_point(&inverse, from),
                linear_part(&inverse) * direction,
                reach,
                usize::MAX,
                drawn,
            ) {
                let normal = unit_or_zero(normal_matrix(transform) * hit.normal);
                nearest = Some(Hit { point: from + direction * hit.distance, normal, ..hit });
            }
        }
        nearest
    }

    /// The surface straight out from this one: the far wall of a corridor, or the ceiling over a floor.
    pub fn opposite(&self, hit: &Hit, seconds: f64) -> Option<Hit> {
        let lift =
            1e-6 * (hit.point - self.world.pieces[0].mesh.origin).magnitude().max(hit.distance);
        let far = self.sight(hit.point + hit.normal * lift, hit.normal, seconds)?;
        Some(Hit { distance: far.distance + lift, ..far })
    }

    /// The closed shapes of a text world that hold this point, of those whose faces are wanted.
    pub fn shapes_around(&self, point: Vec3, wanted: impl Fn(Tag) -> bool) -> Vec<ShapeId> {
        let exits = |direction: Vec3| {
            let mut crossings = Vec::new();
            self.cast_where(point, direction, f64::INFINITY, |hit| {
                if matches!(self.world.part(hit.tag).kind, PartKind::Closed(_)) && wanted(hit.tag) {
                    crossings.push((self.world.shape(hit.tag), hit.distance, hit.from_behind));
                }
                false
            });
            crossings.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            crossings.dedup_by_key(|crossing| crossing.0);
            crossings
                .into_iter()
                .filter(|crossing| crossing.2)
                .map(|crossing| crossing.0)
                .collect::<Vec<_>>()
        };
        // Both ways, since a box with no thickness has a back but no inside.
        let skew = Vec3::new(0.137, 0.961, 0.241).normalize();
        let mut shapes = exits(skew);
        if !shapes.is_empty() {
            let other_way = exits(-skew);
            shapes.retain(|shape| other_way.binary_search(shape).is_ok());
        }
        shapes
    }

    fn cast_at_piece(
        &self,
        piece: usize,
        from: Vec3,
        direction: Vec3,
        mut reach: f64,
        mut leaves_left: usize,
        mut wanted: impl FnMut(&Hit) -> bool,
    ) -> Option<Hit> {
        let (mesh, tree) = (&self.world.pieces[piece].mesh, &self.trees[piece]);
        let (local, slowness) = (from - mesh.origin, direction.map(f64::recip));
        let entry =
            |node: u32| (entry_distance(&tree.nodes[node as usize].extent, local, slowness), node);
        let ray = Ray::new(to_parry(from), to_parry(direction));
        let mut nearest = None;
        let mut pending = Vec::with_capacity(32);
        pending.extend((!tree.nodes.is_empty()).then(|| entry(0)));
        while let Some((distance, node)) = pending.pop().filter(|_| leaves_left > 0) {
            if distance > reach || distance.is_infinite() {
                continue;
            } else if let Some(children) = tree.children(node) {
                let [first, second] = children.map(entry);
                pending.extend(if first.0 < second.0 { [second, first] } else { [first, second] });
                continue;
            }
            leaves_left -= 1;
            for &triangle in tree.items(node) {
                // A hair's growth keeps a ray from slipping along the edge between two triangles.
                let corners = mesh.triangle(triangle);
                let centre = centroid(corners);
                let [a, b, c] = corners.map(|corner| to_parry(corner + (corner - centre) * 1e-9));
                let Some(distance) = Triangle::new(a, b, c).cast_local_ray(&ray, reach, false)
                else {
                    continue;
                };
                let Some(front) = unit(area_normal(corners)) else { continue };
                let from_behind = front.dot(direction) > 0.0;
                let (tag, normal) = (
                    mesh.triangles.tags[triangle as usize],
                    if from_behind { -front } else { front },
                );
                let hit = Hit {
                    piece,
                    triangle,
                    tag,
                    distance,
                    point: from + direction * distance,
                    normal,
                    from_behind,
                };
                if wanted(&hit) {
                    (nearest, reach) = (Some(hit), distance);
                }
            }
        }
        nearest
    }
}

/// Infinite for a miss.
#[inline]
fn entry_distance(extent: &Extent, from: Vec3, slowness: Vec3) -> f64 {
    let (mut enter, mut leave) = (0.0, f64::INFINITY);
    for axis in 0..3 {
        let low = (f64::from(extent.min[axis]) - 1e-9 - from[axis]) * slowness[axis];
        let high = (f64::from(extent.max[axis]) + 1e-9 - from[axis]) * slowness[axis];
        enter = low.min(high).max(enter);
        leave = low.max(high).min(leave);
    }
    if enter <= leave { enter } else { f64::INFINITY }
}
