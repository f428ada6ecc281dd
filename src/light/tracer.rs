//! Ray queries for light, in f32, through one flat BVH. Beyond its triangles, rays use the scene's own trees.

use super::color::Rgb;
use super::paint::Paint;
use super::ray_scene::Primitive::{Far, Near};
use super::ray_scene::Transmission::{Cutout, Door, Glass, Opaque, Shade};
use super::ray_scene::{Facet, GROWTH, Primitive, RayScene, Receiver, Surface};
use super::space::{SurfacePoint, ray_offset_at};
use super::wide_bvh::WideBvh;
use crate::base::geometry::{Vec3, widen};
use crate::scene::{Branch, Kind, Ray};
use crate::world::Alpha;
use glam::{Vec2, Vec3A};
use obvhs::aabb::Aabb;
use smallvec::SmallVec;
use std::sync::Arc;

/// A visitor returns this reach to end a traversal.
const STOP: f32 = f32::NEG_INFINITY;
/// A line of sight goes this many ray offsets past its ends, so a point in a wall sees neither side.
const OVERSHOOT: f32 = 0.05;
/// A hit is moved back along its ray by at most this many ray offsets.
const LONGEST_RETREAT: f32 = 6.0;
/// Either of two surfaces may be drawn if they are within this many texels, plus this share of the distance.
const SAME_DEPTH: [f32; 2] = [0.03, 4e-6];
/// A ray is taken to run at most this many eye heights inside a door.
const THICKEST_DOOR: f32 = 0.25;
/// A door covers a surface that is within this many texels behind it.
const DOOR_GAP: f32 = 1.0;
const TESTS_A_FAR_BRANCH: f32 = 30.0;
const MOST_SEEN_A_RAY: usize = 6;

#[derive(Clone, Copy)]
struct Crossing {
    distance: f32,
    weights: Vec2,
}

#[derive(Clone, Copy)]
pub struct RayHit {
    pub spot: SurfacePoint,
    /// The hit on the surface itself, whereas `spot` is offset from it for new rays to start from.
    pub point: Vec3A,
    pub surface: Surface,
    pub distance: f32,
    pub weights: Vec2,
    pub is_front: bool,
}

impl RayHit {
    fn is_drawn(&self) -> bool {
        self.is_front || self.surface.is_two_sided
    }

    #[inline]
    fn new(facet: &Facet, surface: Surface, crossing: Crossing, way: Vec3A) -> Self {
        let Crossing { distance, weights } = crossing;
        let (wound, point) = (facet.area_normal().normalize(), facet.at(weights));
        let (slope, offset) = (wound.dot(way), facet.ray_offset_at(point));
        let normal = if slope < 0.0 { wound } else { -wound };
        // Space along the ray is known to be empty, which straight above the surface it may not be.
        let retreat = (offset / slope.abs()).min(LONGEST_RETREAT * offset).min(distance / 2.0);
        let origin = point - way * retreat + normal * (offset - retreat * slope.abs());
        let is_front = (slope < 0.0) != surface.is_mirrored;
        let spot = SurfacePoint { point: origin, normal };
        Self { spot, point, surface, distance, weights, is_front }
    }
}

/// The triangle that stopped the last shadow ray, which will probably stop the next one too.
#[derive(Default)]
pub struct Blocker(Option<Facet>);

pub struct Tracer {
    pub geometry: Arc<RayScene>,
    /// The primitives are in the order of the BVH's leaves.
    pub primitives: Vec<Primitive>,
    bvh: WideBvh,
    /// The point that the BVH is finest around, or `None` if it holds every triangle.
    pub focus: Option<Vec3>,
}

impl Tracer {
    pub fn new(geometry: Arc<RayScene>, focus: Vec3) -> Self {
        let unordered = geometry.primitives(focus);
        let around = |primitive: &Primitive| {
            let corners = match *primitive {
                Near(facet, _) => facet.corners(),
                Far(branch) => {
                    let bounds = geometry.scene.branches(Kind::Triangles).bounds(branch);
                    [bounds.min, bounds.max, bounds.max].map(|corner| geometry.space.local(corner))
                }
            };
            let Aabb { min, max } = Aabb::from_points(&corners);
            let margin = 2.0 * GROWTH + 1e-6 * min.abs().max(max.abs());
            Aabb::new(min - margin, max + margin)
        };
        let boxes: Vec<Aabb> = unordered.iter().map(around).collect();
        let (bvh, order) = WideBvh::new(&boxes, |at| match unordered[at as usize] {
            Near(facet, surface) => Some((facet, surface.growth)),
            Far(_) => None,
        });
        let primitives = order.iter().map(|&at| unordered[at as usize]).collect();
        let focus = unordered.iter().any(|own| matches!(own, Far(_))).then_some(focus);
        Self { geometry, primitives, bvh, focus }
    }

    /// Calls `visit` for each surface within reach, roughly from near to far. `visit` returns the new reach.
    #[inline(always)]
    fn trace(
        &self,
        from: Vec3A,
        way: Vec3A,
        reach: f32,
        mut visit: impl FnMut(&Facet, &Surface, Crossing) -> f32,
    ) {
        if !(from + way).is_finite() {
            return;
        }
        let mut visit = |facet: &Facet, surface: &Surface, found: Crossing| {
            if self.geometry.is_cut_away(from + way * found.distance) {
                f32::INFINITY
            } else {
                visit(facet, surface, found)
            }
        };
        self.bvh.traverse(from, way, reach, |leaf, ray, reach| {
            for candidate in leaf.candidates(ray, *reach) {
                *reach = reach.min(match &self.primitives[candidate] {
                    Near(facet, surface) => match cross(facet, from, way) {
                        found if is_within(found, surface.growth, *reach) => {
                            visit(facet, surface, found)
                        }
                        _ => f32::INFINITY,
                    },
                    &Far(branch) if *reach >= 0.0 => {
                        self.trace_far(branch, from, way, *reach, &mut visit)
                    }
                    Far(_) => STOP,
                });
            }
        });
    }

    #[inline(never)]
    fn trace_far(
        &self,
        branch: Branch,
        from: Vec3A,
        way: Vec3A,
        mut reach: f32,
        visit: &mut dyn FnMut(&Facet, &Surface, Crossing) -> f32,
    ) -> f32 {
        let geometry @ RayScene { scene, space, .. } = &*self.geometry;
        let ray = Ray::new(space.world(from), widen(way.into()), f64::from(reach) * space.unit);
        scene.trace_within(branch, ray, |hit| {
            let id = (hit.instance, hit.triangle);
            let described = geometry.describe(Receiver::Cluster(branch), id, false);
            let (facet, surface) = described.filter(|_| geometry.casts_shadows(hit.instance))?;
            let weights = cross(&facet, from, way).weights.max(Vec2::ZERO).min(Vec2::ONE);
            let distance = (hit.distance / space.unit) as f32;
            reach = reach.min(visit(&facet, &surface, Crossing { distance, weights }));
            Some(f64::from(reach) * space.unit)
        });
        reach
    }

    /// About how many triangles a ray is tested against.
    pub fn cost(&self, from: Vec3A, way: Vec3A) -> f32 {
        let (hit, mut tests) = (self.first_surface(from, way, f32::INFINITY), 0.0);
        self.bvh.traverse(
            from,
            way,
            hit.map_or(f32::INFINITY, |hit| hit.distance),
            |leaf, _, _| {
                let cost =
                    |it: &Primitive| if matches!(it, Far(_)) { TESTS_A_FAR_BRANCH } else { 1.0 };
                tests += self.primitives[leaf.primitives()].iter().map(cost).sum::<f32>();
            },
        );
        tests
    }

    pub fn paint(&self, surface: &Surface) -> Paint<'_> {
        self.geometry.paint(surface.instance, surface.triangle)
    }

    /// The transmittance of a surface at one point.
    #[inline]
    pub fn passes(&self, surface: &Surface, at: Vec2) -> Rgb {
        match surface.transmission {
            Opaque | Door => Rgb::ZERO,
            Shade => Rgb::ONE,
            Cutout | Glass => self.filters(surface, at),
        }
    }

    /// Whether a ray ends at this point. It never does at glass, however dark that is.
    #[inline]
    pub fn stops(&self, surface: &Surface, at: Vec2) -> bool {
        surface.transmission != Glass && self.passes(surface, at) == Rgb::ZERO
    }

    #[inline(never)]
    fn filters(&self, surface: &Surface, at: Vec2) -> Rgb {
        let paint = self.paint(surface);
        let color = paint.color(at);
        match paint.look.alpha {
            Alpha::Cutout(cutoff) => Rgb::splat(f32::from(color.w < cutoff)),
            _ => (1.0 - color.w).max(0.0) * (1.0 + color.w * Rgb::from_vec4(color)),
        }
    }

    /// Whether no wall or door parts two points.
    pub fn is_clear(&self, from: Vec3A, to: Vec3A) -> bool {
        let (way, length) = (to - from).normalize_and_length();
        let (extra, mut clear) = (OVERSHOOT * ray_offset_at(from), true);
        self.trace(from - way * extra, way, length + 2.0 * extra, |_, surface, _| {
            clear &= !matches!(surface.transmission, Opaque | Door);
            if clear { f32::INFINITY } else { STOP }
        });
        clear
    }

    /// Whether two surface points see each other, allowing for a surface that bulges between them.
    pub fn joins(&self, a: &SurfacePoint, b: &SurfacePoint) -> bool {
        let (gap, turn) = (b.point - a.point, b.normal - a.normal);
        let bulge = 0.3 * gap.dot(turn);
        if bulge <= 0.1 * ray_offset_at(a.point) {
            return self.is_clear(a.point, b.point);
        }
        let over = a.point + gap / 2.0 + (a.normal + b.normal).normalize_or_zero() * bulge;
        self.is_clear(a.point, over) && self.is_clear(over, b.point)
    }

    pub fn transmittance(&self, from: Vec3A, way: Vec3A, reach: f32) -> Rgb {
        self.transmittance_past(&mut Blocker::default(), from, way, reach)
    }

    #[inline]
    pub fn transmittance_past(
        &self,
        blocker: &mut Blocker,
        from: Vec3A,
        way: Vec3A,
        reach: f32,
    ) -> Rgb {
        blocker.0.take_if(|facet| !is_within(cross(facet, from, way), 0.0, reach));
        if blocker.0.is_some() {
            return Rgb::ZERO;
        }
        // A ray along the edge between two triangles of a pane meets both.
        let (mut left, mut last) = (Rgb::ONE, STOP);
        self.trace(from, way, reach, |facet, surface, Crossing { distance, weights }| {
            if surface.transmission != Glass
                || (distance - std::mem::replace(&mut last, distance)).abs() > GROWTH
            {
                left *= self.passes(surface, weights);
            }
            if left != Rgb::ZERO {
                return f32::INFINITY;
            }
            let is_whole = !facet.corners().iter().any(|&corner| self.geometry.is_cut_away(corner));
            blocker.0 =
                (is_whole && matches!(surface.transmission, Opaque | Door)).then_some(*facet);
            STOP
        });
        left
    }

    /// The first hit that stops light, and the transmittance of any glass before it.
    pub fn closest_hit(&self, from: Vec3A, way: Vec3A, reach: f32) -> (Option<RayHit>, Rgb) {
        let (mut nearest, mut glass) = (None, f32::INFINITY);
        self.trace(from, way, reach, |facet, surface, crossing| {
            if surface.transmission == Glass {
                glass = glass.min(crossing.distance);
            } else if self.stops(surface, crossing.weights) {
                nearest = Some((*facet, *surface, crossing));
                return crossing.distance;
            }
            f32::INFINITY
        });
        let hit =
            nearest.map(|(facet, surface, crossing)| RayHit::new(&facet, surface, crossing, way));
        let short_of = hit.map_or(reach, |hit| 0.9999 * hit.distance - GROWTH);
        (hit, if glass < short_of { self.transmittance(from, way, short_of) } else { Rgb::ONE })
    }

    /// The hits that may be drawn along a camera ray, which are any doors, the first opaque surface, and
    /// whatever lies in the same plane as that.
    pub fn visible_hits(&self, from: Vec3A, way: Vec3A) -> SmallVec<[RayHit; 2]> {
        let (mut seen, mut reach) = (SmallVec::<[RayHit; 2]>::new(), f32::INFINITY);
        self.trace(from, way, reach, |facet, surface, crossing| {
            let hit = RayHit::new(facet, *surface, crossing, way);
            let is_solid = surface.transmission == Shade || self.stops(surface, crossing.weights);
            if surface.transmission == Door {
                seen.push(hit);
            } else if hit.is_drawn() && is_solid {
                seen.push(hit);
                reach = reach.min(crossing.distance * (1.0 + SAME_DEPTH[1]) + SAME_DEPTH[0]);
            }
            reach
        });
        seen.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        // A surface inside a door is black. Left out, it takes the light beside it when the door goes.
        let (mut inside, thickest) = (0.0..0.0, THICKEST_DOOR * self.geometry.space.eye_height);
        seen.retain(|hit| {
            let RayHit { surface, distance, is_front, .. } = *hit;
            let (is_buried, is_door) = (inside.contains(&distance), surface.transmission == Door);
            if is_door {
                inside.end = distance + if is_front { thickest } else { DOOR_GAP };
                inside.start = if is_buried { inside.start } else { distance + SAME_DEPTH[0] };
            }
            let is_leaf = is_door && self.geometry.scene.moves(surface.instance);
            distance <= reach && hit.is_drawn() && !is_buried && !is_leaf
        });
        seen.truncate(MOST_SEEN_A_RAY);
        seen
    }

    /// The solid surface that is drawn along a ray, and the nearest glass before it.
    pub fn drawn_hits(
        &self,
        from: Vec3A,
        way: Vec3A,
        is_there: impl Fn(&Surface) -> bool,
    ) -> [Option<RayHit>; 2] {
        let (mut nearest, mut reach) = ([None::<(Facet, Surface, Crossing)>; 2], f32::INFINITY);
        self.trace(from, way, reach, |facet, surface, crossing| {
            let is_glass = surface.transmission == Glass;
            let is_drawn =
                surface.is_two_sided || (facet.area_normal().dot(way) < 0.0) != surface.is_mirrored;
            let is_hole =
                || surface.transmission == Cutout && !self.stops(surface, crossing.weights);
            let slot = &mut nearest[usize::from(is_glass)];
            if is_drawn
                && slot.is_none_or(|it| crossing.distance < it.2.distance)
                && !is_hole()
                && is_there(surface)
            {
                *slot = Some((*facet, *surface, crossing));
                reach = if is_glass { reach } else { crossing.distance };
            }
            reach
        });
        nearest.map(|found| {
            let (facet, surface, crossing) = found.filter(|it| it.2.distance <= reach)?;
            Some(RayHit::new(&facet, surface, crossing, way))
        })
    }

    /// The nearest surface of any kind but glass.
    pub fn first_surface(&self, from: Vec3A, way: Vec3A, reach: f32) -> Option<RayHit> {
        self.first_where(from, way, reach, |surface, _, _| surface.transmission != Glass)
    }

    /// The nearest hit that is wanted, by its surface, its weights and its distance.
    #[inline]
    pub fn first_where(
        &self,
        from: Vec3A,
        way: Vec3A,
        reach: f32,
        is_wanted: impl Fn(&Surface, Vec2, f32) -> bool,
    ) -> Option<RayHit> {
        let mut nearest = None;
        self.trace(from, way, reach, |facet, surface, crossing| {
            match is_wanted(surface, crossing.weights, crossing.distance) {
                true => nearest.insert((*facet, *surface, crossing)).2.distance,
                false => f32::INFINITY,
            }
        });
        nearest.map(|(facet, surface, crossing)| RayHit::new(&facet, surface, crossing, way))
    }
}

/// Intersects a ray and a triangle's plane (Möller and Trumbore, 1997). A ray in the plane gives NaN.
#[inline(always)]
fn cross(&Facet { corner, edges: [first, second] }: &Facet, from: Vec3A, way: Vec3A) -> Crossing {
    let (start, across) = (from - corner, way.cross(second));
    let (scale, upward) = (first.dot(across).recip(), start.cross(first));
    Crossing {
        distance: second.dot(upward) * scale,
        weights: Vec2::new(start.dot(across), way.dot(upward)) * scale,
    }
}

#[inline(always)]
fn is_within(Crossing { distance, weights }: Crossing, growth: f32, reach: f32) -> bool {
    let is_inside = (weights.min_element() >= -growth) & (weights.x + weights.y <= 1.0 + growth);
    is_inside & (distance >= 0.0) & (distance < reach)
}
