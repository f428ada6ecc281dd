//! Rays against the triangles.

use super::Scene;
use crate::base::camera::Pose;
use crate::base::geometry::*;
use crate::world::Tag;
use cgmath::{InnerSpace, SquareMatrix};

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
        const MOST_TESTS: usize = 4096;
        self.cast_at_piece(0, from, direction, reach, MOST_TESTS, |hit| self.is_solid(hit.tag))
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

    fn cast_at_piece(
        &self,
        piece: usize,
        from: Vec3,
        direction: Vec3,
        mut reach: f64,
        mut tests_left: usize,
        mut wanted: impl FnMut(&Hit) -> bool,
    ) -> Option<Hit> {
        let mesh = &self.world.pieces[piece].mesh;
        let mut nearest = None;
        self.trees[piece].along(from - mesh.origin, direction, reach, |triangle| {
            let corners = mesh.triangle(triangle);
            if let Some(distance) = crossing(corners, from, direction, reach)
                && let Some(front) = unit(area_normal(corners))
            {
                let from_behind = front.dot(direction) > 0.0;
                let hit = Hit {
                    piece,
                    triangle,
                    tag: mesh.triangles.tags[triangle as usize],
                    distance,
                    point: from + direction * distance,
                    normal: if from_behind { -front } else { front },
                    from_behind,
                };
                if wanted(&hit) {
                    (nearest, reach) = (Some(hit), distance);
                }
            }
            tests_left -= 1;
            if tests_left > 0 { reach } else { -1.0 }
        });
        nearest
    }
}

/// How many lengths of `direction` it is to the triangle, from either side (Möller and Trumbore, 1997).
#[inline]
pub(super) fn crossing(
    [a, b, c]: [Vec3; 3],
    from: Vec3,
    direction: Vec3,
    reach: f64,
) -> Option<f64> {
    /// A hair's growth keeps a ray from slipping along the edge between two triangles.
    const GROWTH: f64 = 1e-9;
    let (first, second, start) = (b - a, c - a, from - a);
    let across = direction.cross(second);
    let scale = first.dot(across).recip();
    let u = start.dot(across) * scale;
    if !(-GROWTH..=1.0 + GROWTH).contains(&u) {
        return None;
    }
    let upward = start.cross(first);
    let (v, distance) = (direction.dot(upward) * scale, second.dot(upward) * scale);
    (v >= -GROWTH && u + v <= 1.0 + GROWTH && (0.0..=reach).contains(&distance)).then_some(distance)
}
