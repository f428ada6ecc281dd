//! The extent of a surfel: the points in one grid cell that face one way and can see each other.
//!
//! Light cannot leak through a wall, since the points on its two sides never share a surfel.

use super::space::{Cell, SurfacePoint, facing, main_axis, ray_offset_at, size_at, steps_in_plane};
use super::tracer::Tracer;
use glam::Vec3A;

/// A surfel sends its rays from a grid of this many points a side.
const ORIGINS_A_SIDE: usize = 4;
/// Two normals belong to one plane if the cosine between them is above this.
const FLAT: f32 = 0.9995;
/// A curved surface may fall this many cells from a surfel's plane, and a flat one the second many.
const DEEPEST_CURVE: f32 = 0.4;
const FLATNESS: f32 = 0.02;
/// A step that is lower than this many cells does not part two surfaces.
const SAME_SURFACE: f32 = 0.07;
/// A point is in a crevice if something lies within this many cells above it.
const CREVICE: f32 = 0.22;

pub struct SurfelShape {
    pub cell: Cell,
    pub size: f32,
    /// The point that stands for the whole surfel, at or near its middle.
    pub anchor: SurfacePoint,
    /// The hit of the ray that made the surfel.
    seed: SurfacePoint,
    pub origins: Vec<SurfacePoint>,
    /// Whether the surfel is flat, with nothing standing on it.
    is_clean: bool,
    /// The light in a crevice is nothing like that beside it, so the two never share a surfel.
    pub is_in_crevice: bool,
    borders_crevice: bool,
}

impl SurfelShape {
    pub fn new(tracer: &Tracer, cell: Cell, seed: SurfacePoint) -> Option<Self> {
        let (size, axis) = (size_at(cell.level), main_axis(seed.normal));
        let is_in_crevice = in_crevice(tracer, &seed, size);
        let [across, along] = steps_in_plane(seed.normal, axis);
        let offset = cell.centre() - seed.point;
        let middle = seed.point + across * offset[(axis + 1) % 3] + along * offset[(axis + 2) % 3];
        let in_plane = |u: f32, v: f32| middle + (across * u + along * v) * size;
        let (mut origins, mut is_clean, mut borders_crevice) =
            (Vec::new(), !is_in_crevice, is_in_crevice);
        for index in 0..ORIGINS_A_SIDE * ORIGINS_A_SIDE {
            let [u, v] = [index % ORIGINS_A_SIDE, index / ORIGINS_A_SIDE]
                .map(|at| (at as f32 + 0.5) / ORIGINS_A_SIDE as f32 - 0.5);
            let point = in_plane(u, v);
            if Cell::holding(point, cell.level) != cell {
                continue;
            } else if !tracer.is_clear(seed.point, point) {
                is_clean = false;
            } else if let Some(spot) = beneath(tracer, point, &seed, size) {
                let is_alike = in_crevice(tracer, &spot, size) == is_in_crevice;
                is_clean &= is_alike && spot.normal.dot(seed.normal) > FLAT;
                borders_crevice |= !is_alike;
                origins.extend(is_alike.then_some(spot));
            }
        }
        let corners =
            [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(u, v)| in_plane(u, v));
        is_clean = is_clean
            && tracer.is_clear(seed.point, corners[0])
            && (0..4).all(|side| tracer.is_clear(corners[side], corners[(side + 1) % 4]));
        origins.extend(origins.is_empty().then_some(seed));
        origins.shrink_to_fit();
        let centre =
            origins.iter().map(|origin| origin.point).sum::<Vec3A>() / origins.len() as f32;
        let nearest = origins.iter().min_by(|a, b| {
            a.point.distance_squared(centre).total_cmp(&b.point.distance_squared(centre))
        })?;
        let anchor = if is_clean { SurfacePoint { point: centre, ..*nearest } } else { *nearest };

        Some(Self { cell, size, anchor, seed, origins, is_clean, is_in_crevice, borders_crevice })
    }

    /// The share of its cell that the surfel fills.
    pub fn share(&self) -> f32 {
        self.origins.len() as f32 / (ORIGINS_A_SIDE * ORIGINS_A_SIDE) as f32
    }

    /// Whether a point in the surfel's cell, facing its way, belongs to it. A point that is shown must be on
    /// the very same surface, but may be in a crevice beside it, whose edge would otherwise look like a blot.
    #[inline]
    pub fn holds(&self, tracer: &Tracer, spot: &SurfacePoint, is_shown: bool) -> bool {
        let step =
            (self.anchor.normal + spot.normal).dot(spot.point - self.anchor.point).abs() / 2.0;
        if self.is_clean && step < ray_offset_at(spot.point) / 2.0 {
            return true;
        }
        let takes_any = !self.borders_crevice || is_shown && !self.is_in_crevice;
        (!is_shown || step < SAME_SURFACE * self.size)
            && (tracer.joins(spot, &self.anchor) || tracer.joins(spot, &self.seed))
            && (takes_any || in_crevice(tracer, spot, self.size) == self.is_in_crevice)
    }
}

fn in_crevice(tracer: &Tracer, spot: &SurfacePoint, size: f32) -> bool {
    let is_closed = |way: Vec3A| !tracer.is_clear(spot.point, spot.point + way * CREVICE * size);
    // A thin bar overhead makes no crevice, so most slanting rays must be blocked too.
    is_closed(spot.normal) && {
        let (first, second) = spot.normal.any_orthonormal_pair();
        let is_open = |side: &Vec3A| !is_closed(1.2 * spot.normal + 2.0 * *side);
        [first, second, -first, -second].iter().filter(|side| is_open(side)).nth(1).is_none()
    }
}

/// The point of the seed's surface that lies under a point of its plane.
fn beneath(tracer: &Tracer, point: Vec3A, seed: &SurfacePoint, size: f32) -> Option<SurfacePoint> {
    let spot = tracer.first_surface(point, -seed.normal, DEEPEST_CURVE * size)?.spot;
    // A lower surface that is parallel is the next step down, and not a curve.
    let carries_on =
        spot.point.distance(point) < FLATNESS * size || spot.normal.dot(seed.normal) < FLAT;
    (carries_on && facing(spot.normal) == facing(seed.normal)).then_some(spot)
}
