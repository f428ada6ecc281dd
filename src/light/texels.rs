//! Rasterises a chart into a lightmap tile, conservatively: finds each texel's point on the surface, and the
//! surfel there, which is called its home.

use super::charts::Chart;
use super::lamps::Lamp;
use super::ray_scene::{Facet, RayScene};
use super::space::{SurfacePoint, ray_offset_at, steps_in_plane};
use super::surfels::Surfels;
use super::tracer::Tracer;
use crate::base::geometry::Vec3;
use glam::{IVec2, UVec2, Vec2, Vec3A};

/// Bilinear filtering shows a texel up to this many texels away.
const INFLUENCE: f32 = 1.45;
/// A texel that lies off its chart is moved this many ray offsets inside the nearest edge.
const INSET: f32 = 1.5;
/// On a flat chart this many texels across, a texel beyond the edge stays there if the plane goes on.
const BROAD: f32 = 3.0;

/// The texels of one tile.
#[derive(Clone, Copy, Default)]
pub struct TexelGrid {
    /// The place of the first texel on the chart.
    pub corner: Vec2,
    pub spacing: f32,
    pub size: UVec2,
    pub is_front: bool,
}

#[derive(Clone, Copy)]
pub struct Sample {
    /// The texel's number in its tile, row by row.
    pub index: u32,
    pub spot: SurfacePoint,
    pub smooth_normal: Vec3A,
    /// The offset to the smooth surface, which cures the shadow terminator (Hanika, 2021).
    pub bulge: Vec3A,
    /// The offsets to the next texel in each direction, within the triangle's plane.
    pub steps: [Vec3A; 2],
    pub home: u32,
    /// If the texel is on a lamp's shade, the position of that lamp.
    shade: Option<Vec3>,
}

impl Sample {
    pub fn is_shade_of(&self, lamp: &Lamp) -> bool {
        self.shade.is_some() && self.shade == lamp.position
    }
}

pub fn neighbours(index: u32, size: UVec2) -> impl Iterator<Item = u32> {
    let (x, y) = (index % size.x, index / size.x);
    let rows = y.saturating_sub(1)..(y + 2).min(size.y);
    rows.flat_map(move |row| {
        (x.saturating_sub(1)..(x + 2).min(size.x)).map(move |column| row * size.x + column)
    })
}

/// One sample for each texel that has a home, in order of home. A surfel that the eye has sighted but no
/// texel has found becomes the home of the nearest texel, if that has none.
pub fn samples(
    tracer: &Tracer,
    surfels: &Surfels,
    chart: &Chart,
    frame: &TexelGrid,
    sightings: &[(SurfacePoint, u32)],
) -> Vec<Sample> {
    let is_broad = chart.is_flat && (chart.high - chart.low).min_element() > BROAD * frame.spacing;
    let (triangles, nearest) = rasterize(&tracer.geometry, chart, frame);
    let place = |(nearest, index): (&Nearest, u32)| {
        let &(distance, triangle, weights) = nearest.as_ref()?;
        let mut sample = triangles[triangle].sample(index, weights, distance > 0.0, frame.spacing);
        sample.steps = steps_in_plane(sample.spot.normal, chart.axis).map(|it| it * frame.spacing);
        if distance > 0.0 && is_broad {
            sample.spot = carried_on(tracer, chart, frame, &sample).unwrap_or(sample.spot);
        }
        Some((sample, surfels.find_to_show(tracer, &sample.spot)))
    };
    let mut placed: Vec<_> = nearest.iter().zip(0..).map(place).collect();
    for &(spot, home) in sightings {
        let cell = (chart.flatten(spot.point) - frame.corner) / frame.spacing;
        let UVec2 { x, y } = cell.round().as_uvec2().min(frame.size - 1);
        if placed.iter().flatten().all(|placed| placed.1 != Some(home))
            && let Some((sample, own @ None)) = &mut placed[(y * frame.size.x + x) as usize]
        {
            (sample.spot, *own) = (spot, Some(home));
        }
    }
    let with_home = |(sample, home): (Sample, Option<u32>)| Some(Sample { home: home?, ..sample });
    let mut samples: Vec<Sample> = placed.into_iter().flatten().filter_map(with_home).collect();
    samples.sort_by_key(|sample| sample.home);
    samples
}

/// The texel's own place, if the chart's plane goes on that far. Both charts then agree along their seam.
fn carried_on(
    tracer: &Tracer,
    chart: &Chart,
    frame: &TexelGrid,
    sample: &Sample,
) -> Option<SurfacePoint> {
    let cell = UVec2::new(sample.index % frame.size.x, sample.index / frame.size.x).as_vec2();
    let (SurfacePoint { point, normal }, [across, along]) = (sample.spot, sample.steps);
    let offset = cell + (frame.corner - chart.flatten(point)) / frame.spacing;
    let beyond = point + across * offset.x + along * offset.y;
    tracer.first_surface(beyond, -normal, 2.0 * ray_offset_at(beyond))?;
    tracer.is_clear(point, beyond).then_some(SurfacePoint { point: beyond, normal })
}

/// One side of a triangle.
pub struct Triangle {
    facet: Facet,
    normal: Vec3A,
    /// The vertex normals, turned to the side that is lit, unless the triangle is flat.
    corner_normals: Option<[Vec3A; 3]>,
    shade: Option<Vec3>,
}

impl Triangle {
    pub fn new(geometry: &RayScene, id: (u32, u32), is_front: bool) -> Self {
        Self::of(geometry, id, Facet::new(geometry.corners(id.0, id.1)), is_front)
    }

    fn of(geometry: &RayScene, id: (u32, u32), facet: Facet, is_front: bool) -> Self {
        let side = if is_front == geometry.is_mirrored(id.0) { -1.0 } else { 1.0 };
        let normal = facet.area_normal().normalize() * side;
        let on_side = |own: Vec3A| own * own.dot(normal).signum();
        let own = geometry.normals(id.0, id.1).map(|normals| normals.map(on_side));
        let corner_normals = own.filter(|own| own.iter().any(|own| own.dot(normal) < 0.9999));
        Self { facet, normal, corner_normals, shade: geometry.shades.get(&id).copied() }
    }

    /// It has no steps and no home yet. The bulge is at most `spacing`.
    pub fn sample(&self, index: u32, weights: Vec2, is_at_edge: bool, spacing: f32) -> Sample {
        let (mut point, normal) = (self.facet.at(weights), self.normal);
        let ray_offset = self.facet.ray_offset_at(point);
        if is_at_edge {
            point += self.inward(weights) * INSET * ray_offset;
        }
        let (mut smooth_normal, mut bulge) = (normal, Vec3A::ZERO);
        if let Some(normals) = self.corner_normals {
            let shares = [1.0 - weights.x - weights.y, weights.x, weights.y];
            let corners = self.facet.corners();
            smooth_normal =
                (0..3).map(|at| normals[at] * shares[at]).sum::<Vec3A>().normalize_or(normal);
            let rise = |at: usize| {
                normals[at] * (corners[at] - point).dot(normals[at]).max(0.0) * shares[at]
            };
            bulge = (0..3).map(rise).sum::<Vec3A>().clamp_length_max(spacing);
        }
        let spot = SurfacePoint { point: point + normal * ray_offset, normal };
        Sample {
            index,
            spot,
            smooth_normal,
            bulge,
            steps: [Vec3A::ZERO; 2],
            home: 0,
            shade: self.shade,
        }
    }

    /// The direction away from the edges that a point is on.
    fn inward(&self, weights: Vec2) -> Vec3A {
        let ([first, second], wound) = (self.facet.edges, self.facet.area_normal());
        let opposite = [weights.y, 1.0 - weights.x - weights.y, weights.x];
        let edges = [first, second - first, -second].into_iter().zip(opposite);
        edges.filter(|edge| edge.1 < 1e-5).map(|edge| wound.cross(edge.0).normalize_or_zero()).sum()
    }
}

/// For a texel: its squared distance in texels to the nearest triangle, that triangle, and the barycentric
/// weights of the nearest point.
type Nearest = Option<(f32, usize, Vec2)>;

fn rasterize(scene: &RayScene, chart: &Chart, frame: &TexelGrid) -> (Vec<Triangle>, Vec<Nearest>) {
    let (mut triangles, last) = (Vec::new(), frame.size.as_vec2());
    let flat = chart.triangles.iter().filter_map(|&id| {
        let corners = scene.corners(id.0, id.1);
        let flat @ [a, b, c] =
            corners.map(|corner| (chart.flatten(corner) - frame.corner) / frame.spacing);
        let is_near = a.min(b).min(c).cmple(last).all() && a.max(b).max(c).min_element() >= -1.0;
        triangles
            .extend(is_near.then(|| Triangle::of(scene, id, Facet::new(corners), frame.is_front)));
        is_near.then_some(flat)
    });
    let nearest = nearest_texels(frame.size, flat, 1.0);
    (triangles, nearest)
}

/// Finds the nearest triangle to each texel that has one within about `reach` texels, row by row.
pub fn nearest_texels(
    size: UVec2,
    triangles: impl Iterator<Item = [Vec2; 3]>,
    reach: f32,
) -> Vec<Nearest> {
    let mut nearest: Vec<Nearest> = vec![None; size.element_product() as usize];
    for (number, flat @ [a, b, c]) in triangles.enumerate() {
        let first = (a.min(b).min(c) - reach).ceil().as_ivec2().max(IVec2::ZERO);
        let last = (a.max(b).max(c) + reach).floor().as_ivec2().min(size.as_ivec2() - 1);
        for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
            let slot = &mut nearest[(y * size.x as i32 + x) as usize];
            let best = slot.map_or((INFLUENCE * reach).powi(2), |slot| slot.0);
            if best > 0.0
                && let (distance, weights) = nearest_point(flat, IVec2::new(x, y).as_vec2())
                && distance < best
            {
                *slot = Some((distance, number, weights));
            }
        }
    }
    nearest
}

/// The squared distance to the nearest point of a triangle, and that point's barycentric weights.
#[inline]
fn nearest_point([a, b, c]: [Vec2; 3], point: Vec2) -> (f32, Vec2) {
    let weights = Vec2::new((point - a).perp_dot(c - a), (b - a).perp_dot(point - a))
        / (b - a).perp_dot(c - a);
    if weights.min_element() >= 0.0 && weights.element_sum() <= 1.0 {
        return (0.0, weights);
    }
    let on_edge = |from: Vec2, to: Vec2, ends: [Vec2; 2]| {
        let length = from.distance_squared(to).max(f32::MIN_POSITIVE);
        let along = ((point - from).dot(to - from) / length).clamp(0.0, 1.0);
        let distance = from.lerp(to, along).distance_squared(point).max(f32::MIN_POSITIVE);
        (distance, ends[0].lerp(ends[1], along))
    };
    let nearer = |one: (f32, Vec2), other: (f32, Vec2)| if other.0 < one.0 { other } else { one };
    let from_a = nearer(on_edge(a, b, [Vec2::ZERO, Vec2::X]), on_edge(a, c, [Vec2::ZERO, Vec2::Y]));
    nearer(from_a, on_edge(b, c, [Vec2::X, Vec2::Y]))
}
