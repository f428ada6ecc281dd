//! Lightmap charts by planar projection: connected triangles that face one way are flattened along that axis.
//!
//! Texels follow the world's axes, so two charts in one plane agree where they meet.

use super::ray_scene::{Facet, RayScene, Receiver};
use super::space::{CELL, Grid, Space, facing, main_axis, size_at};
use crate::base::geometry::Vec3;
use glam::{UVec2, Vec2, Vec3A};
use rustc_hash::FxHashMap;

/// These are the cosines of the sharpest crease within a chart, and within one that counts as flat.
const SHARPEST_CREASE: f32 = 0.85;
const FLAT: f32 = 0.9999;
/// Corners are welded on a grid of this many texels.
const WELD: f32 = 0.01;
/// A chart spans at most this many texels, since f32 must be able to find one texel on it.
const WIDEST: f32 = 65_536.0;
/// This margin, in texels, keeps a pixel at the very edge of a chart inside its tiles.
const MARGIN: f32 = 0.02;
/// A chart may have up to the first many page table entries wherever it is, and the second near the eye.
const ENTRIES: [u32; 2] = [16, 4096];

pub struct Chart {
    pub axis: usize,
    /// The chart's tiles begin at `corner`, and its triangles lie between `low` and `high` from there.
    corner: Vec2,
    pub low: Vec2,
    pub high: Vec2,
    /// Each of its page table entries covers one tile of this level.
    pub level: u8,
    pub entries: UVec2,
    /// This counts from the receiver's first entry. The entries of the back follow those of the front.
    pub first_entry: u32,
    /// Each triangle is given by its instance and its index.
    pub triangles: Vec<(u32, u32)>,
    pub is_flat: bool,
}

impl Chart {
    #[inline]
    pub fn flatten(&self, point: Vec3A) -> Vec2 {
        flatten(point, self.axis) - self.corner
    }

    /// The level of tile that suits a point.
    pub fn level_at(&self, point: Vec3A, grid: &Grid) -> u8 {
        let at = self.flatten(point);
        grid.level(point, |level| {
            let size = size_at(level);
            let offset = ((at / size).floor() + 0.5) * size - at;
            point
                + Vec3A::AXES[(self.axis + 1) % 3] * offset.x
                + Vec3A::AXES[(self.axis + 2) % 3] * offset.y
        })
    }
}

#[inline]
fn flatten(point: Vec3A, axis: usize) -> Vec2 {
    Vec2::new(point[(axis + 1) % 3], point[(axis + 2) % 3])
}

/// The charts of one receiver.
pub struct Charts {
    space: Space,
    pub(super) all: Vec<Chart>,
    /// Each triangle with the number of its chart, sorted by triangle.
    members: Vec<((u32, u32), u32)>,
    pub(super) first_entry: u32,
    pub(super) entries: u32,
}

struct Triangle {
    id: (u32, u32),
    corners: [Vec3A; 3],
    /// The normal of its front.
    normal: Vec3A,
}

impl Charts {
    pub(super) fn new(geometry: &RayScene, receiver: Receiver, grid: &Grid) -> Self {
        let still = geometry.triangles(receiver, |instance| !geometry.scene.moves(instance));
        let triangles = with_area(geometry, still);
        let (mut all, mut members, mut entries) = (Vec::new(), Vec::new(), 0);
        for group in groups(&triangles) {
            members.extend(group.iter().map(|triangle| (triangle.id, all.len() as u32)));
            let chart = chart(&group, grid, entries);
            entries += 2 * chart.entries.element_product();
            all.push(chart);
        }
        members.sort_unstable();
        Self { space: geometry.space, all, members, first_entry: 0, entries }
    }

    pub(super) fn triangle_count(&self) -> usize {
        self.members.len()
    }

    /// Returns `None` for a triangle with no area.
    pub fn chart_of(&self, instance: u32, triangle: u32) -> Option<u32> {
        let found = self.members.binary_search_by_key(&(instance, triangle), |member| member.0);
        Some(self.members[found.ok()?].1)
    }

    /// The lightmap coordinates of a point: its place among its chart's page table entries, and then the
    /// number of the first entry with the count of entries each way.
    pub fn locate(&self, chart: u32, point: Vec3) -> ([f32; 2], [f32; 3]) {
        let chart = &self.all[chart as usize];
        let at = chart.flatten(self.space.local(point)) / size_at(chart.level);
        let page = [self.first_entry + chart.first_entry, chart.entries.x, chart.entries.y];
        (at.into(), page.map(|number| number as f32))
    }
}

fn with_area(geometry: &RayScene, ids: Vec<(u32, u32)>) -> Vec<Triangle> {
    let placed = |id @ (instance, triangle)| {
        let corners = geometry.corners(instance, triangle);
        let wound = Facet::new(corners).area_normal().try_normalize()?;
        let normal = if geometry.is_mirrored(instance) { -wound } else { wound };
        Some(Triangle { id, corners, normal })
    };
    ids.into_iter().filter_map(placed).collect()
}

/// Charts that no page table leads to. Places on them count from the origin of the space.
pub fn unpaged(geometry: &RayScene, ids: Vec<(u32, u32)>) -> std::vec::IntoIter<Chart> {
    let from_origin = |group: &Vec<&Triangle>| {
        let own = chart(group, &Grid { eye: group[0].corners[0], fineness: 1.0 }, 0);
        Chart { corner: Vec2::ZERO, low: own.corner + own.low, high: own.corner + own.high, ..own }
    };
    Vec::from_iter(groups(&with_area(geometry, ids)).iter().map(from_origin)).into_iter()
}

fn chart(group: &[&Triangle], grid: &Grid, first_entry: u32) -> Chart {
    let axis = main_axis(group[0].normal);
    let corners = group.iter().flat_map(|triangle| triangle.corners);
    let min = corners.clone().fold(Vec3A::INFINITY, Vec3A::min);
    let max = corners.fold(Vec3A::NEG_INFINITY, Vec3A::max);
    let nearest = grid.eye.clamp(min, max);
    let suited = grid.level(nearest, |_| nearest);
    // Tiles begin at the chart, so that a small chart needs only one, but texels stay on the world's grid.
    let coarse_texel = 2.0 * size_at(suited) / CELL;
    let corner = ((flatten(min, axis) - MARGIN) / coarse_texel).floor() * coarse_texel;
    let low = (flatten(min, axis) - corner - MARGIN).max(Vec2::ZERO);
    let high = flatten(max, axis) - corner + MARGIN;
    let entries = |level: u8| (high / size_at(level)).ceil().max(Vec2::ONE);
    let [few, most] = ENTRIES.map(|limit| {
        (0..31).find(|&level| entries(level).element_product() <= limit as f32).unwrap_or(31)
    });
    let level = suited.saturating_sub(1).clamp(most, few);
    Chart {
        axis,
        corner,
        low,
        high,
        level,
        entries: entries(level).min(Vec2::splat(ENTRIES[1] as f32)).as_uvec2(),
        first_entry,
        triangles: group.iter().map(|triangle| triangle.id).collect(),
        is_flat: group.iter().all(|triangle| triangle.normal.dot(group[0].normal) > FLAT),
    }
}

/// Groups triangles into charts by a flood fill across shared edges.
fn groups(triangles: &[Triangle]) -> Vec<Vec<&Triangle>> {
    let edges = |triangle: &Triangle| {
        let [a, b, c] =
            triangle.corners.map(|corner| (corner / WELD).round().as_i64vec3().to_array());
        [[a, b], [b, c], [c, a]]
            .map(|[from, to]| (from.min(to), from.max(to), facing(triangle.normal)))
    };
    let mut on_edge: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, triangle) in triangles.iter().enumerate() {
        edges(triangle).into_iter().for_each(|edge| on_edge.entry(edge).or_default().push(index));
    }
    let (mut taken, mut groups) = (vec![false; triangles.len()], Vec::new());
    for seed in 0..triangles.len() {
        if std::mem::replace(&mut taken[seed], true) {
            continue;
        }
        let (mut group, mut next) = (vec![&triangles[seed]], 0);
        while let Some(&from) = group.get(next) {
            for &other in edges(from).iter().flat_map(|edge| &on_edge[edge]) {
                let joining = &triangles[other];
                if !taken[other]
                    && from.normal.dot(joining.normal) > SHARPEST_CREASE
                    && joining.corners.iter().all(|at| at.distance(group[0].corners[0]) < WIDEST)
                    && !overlaps(joining, &group)
                {
                    taken[other] = true;
                    group.push(joining);
                }
            }
            next += 1;
        }
        groups.push(group);
    }
    groups
}

/// Whether a triangle would lie over another of a chart once flattened, as on a spiral ramp.
fn overlaps(joining: &Triangle, group: &[&Triangle]) -> bool {
    let (axis, centre) = (main_axis(joining.normal), joining.corners.iter().sum::<Vec3A>() / 3.0);
    group.iter().any(|other| {
        other.normal.dot(centre - other.corners[0]).abs() > 1.0 && {
            let [a, b, c] = other.corners.map(|corner| flatten(corner - centre, axis));
            let sides = [a.perp_dot(b), b.perp_dot(c), c.perp_dot(a)];
            sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
        }
    })
}
