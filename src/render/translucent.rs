//! Puts translucent triangles in order, far to near.
//!
//! Sorting by distance fails for large panes that are close together or cross. So the largest
//! triangles partition the rest, as in a BSP tree, which is exact. Distance orders what remains.

use super::buffers::GpuVertex;
use super::visibility::Frustum;
use crate::base::geometry::*;
use crate::scene::Scene;
use crate::world::Alpha;
use cgmath::InnerSpace;
use std::cmp::Ordering;

/// Tests of a triangle against a plane that one frame may spend.
const PARTITION_BUDGET: usize = 150_000;

/// A triangle in the world's axes, with the eye at the origin.
#[derive(Clone, Copy)]
pub struct Pane {
    pub corners: [GpuVertex; 3],
    pub material: u32,
    area: f64,
    /// Orders panes that lie in one plane by their looks, so that the file's order does not matter.
    looks: [u32; 4],
}

impl Pane {
    fn points(&self) -> [Vec3; 3] {
        self.corners.map(|corner| widen(corner.position))
    }

    fn farther_first(&self, other: &Self) -> Ordering {
        let distance = |pane: &Self| centroid(pane.points()).magnitude2();
        distance(other).total_cmp(&distance(self)).then(self.looks.cmp(&other.looks))
    }
}

/// The piece and index of every translucent triangle.
pub fn list(scene: &Scene) -> Vec<(usize, u32)> {
    let world = &scene.world;
    let mut found = Vec::new();
    if world.materials.iter().any(|material| material.alpha == Alpha::Blend) {
        for (piece, mesh) in world.pieces.iter().map(|piece| &piece.mesh).enumerate() {
            let wanted = mesh.triangles.tags.iter().zip(0..).filter(|&(&tag, _)| {
                world.material(tag).alpha == Alpha::Blend && scene.is_shown(tag)
            });
            found.extend(wanted.map(|(_, triangle)| (piece, triangle)));
        }
    }
    found
}

/// Those in view, in drawing order. The view test is always made, since the order depends on the set.
pub fn ordered(
    scene: &Scene,
    triangles: &[(usize, u32)],
    to_space: &[Mat4],
    frustum: &Frustum,
) -> Vec<Pane> {
    let pane = |&(piece, triangle): &(usize, u32)| {
        let (mesh, transform) = (&scene.world.pieces[piece].mesh, &to_space[piece]);
        let mut corners = mesh.triangles.corners[triangle as usize];
        if mirrors(transform) {
            corners.swap(1, 2);
        }
        let points = corners.map(|corner| transform_point(transform, mesh.position(corner)));
        frustum.touches(&Bounds::around(points)).then(|| {
            let (tag, normals) = (mesh.triangles.tags[triangle as usize], normal_matrix(transform));
            let placed = |at: usize| {
                let normal = narrow(unit_or_zero(normals * widen(mesh.normal(corners[at]))));
                GpuVertex {
                    position: narrow(points[at]),
                    normal,
                    ..GpuVertex::of(mesh, corners[at])
                }
            };
            let looks = scene.world.material(tag).color.map(f32::to_bits);
            Pane {
                corners: [0, 1, 2].map(placed),
                material: scene.world.part(tag).material,
                area: area_normal(points).magnitude(),
                looks,
            }
        })
    };
    let panes: Vec<Pane> =
        triangles.iter().filter_map(pane).filter(|pane| pane.area > 0.0).collect();
    let mut order = Vec::with_capacity(panes.len());
    // Nearer sets wait lower in the stack. Each has its share of the budget.
    let mut pending = vec![(panes, PARTITION_BUDGET)];
    while let Some((mut panes, budget)) = pending.pop() {
        let largest =
            panes.iter().max_by(|a, b| a.area.total_cmp(&b.area).then(a.farther_first(b)));
        let plane = largest.filter(|_| (2..=budget).contains(&panes.len())).and_then(Plane::of);
        let Some(plane) = plane else {
            if budget > 0 {
                panes.sort_by(Pane::farther_first);
            }
            order.append(&mut panes);
            continue;
        };
        let left = budget - panes.len();
        let [near, mut within, far] = plane.partition(panes);
        within.sort_by_key(|pane| pane.looks);
        let near_share = left * near.len() / (near.len() + far.len()).max(1);
        pending.extend([(near, near_share.max(1)), (within, 0), (far, (left - near_share).max(1))]);
    }
    order
}

struct Plane {
    point: Vec3,
    /// Faces the eye.
    normal: Vec3,
    thickness: f64,
}

impl Plane {
    fn of(pane: &Pane) -> Option<Self> {
        let points = pane.points();
        let normal = unit(area_normal(points))?;
        let normal = if normal.dot(points[0]) > 0.0 { -normal } else { normal };
        Some(Self { point: points[0], normal, thickness: 2e-6 * Bounds::around(points).reach() })
    }

    fn height(&self, vertex: &GpuVertex) -> f64 {
        let height = self.normal.dot(widen(vertex.position) - self.point);
        if height.abs() > self.thickness { height } else { 0.0 }
    }

    /// Those on the eye's side, in the plane, and beyond it. One that crosses is cut.
    fn partition(&self, panes: Vec<Pane>) -> [Vec<Pane>; 3] {
        let [mut near, mut within, mut far] = [Vec::new(), Vec::new(), Vec::new()];
        for pane in panes {
            let heights = pane.corners.map(|corner| self.height(&corner));
            match (
                heights.iter().any(|&height| height > 0.0),
                heights.iter().any(|&height| height < 0.0),
            ) {
                (false, false) => within.push(pane),
                (true, false) => near.push(pane),
                (false, true) => far.push(pane),
                (true, true) => {
                    clip(&pane, heights, &mut near);
                    clip(&pane, heights.map(|height| -height), &mut far);
                }
            }
        }
        [near, within, far]
    }
}

/// Adds the part of a pane that is at or above height 0.
fn clip(pane: &Pane, heights: [f64; 3], into: &mut Vec<Pane>) {
    let mut outline = Vec::with_capacity(4);
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        if heights[from] >= 0.0 {
            outline.push(pane.corners[from]);
        }
        if heights[from] * heights[to] < 0.0 {
            // Both triangles on an edge, and both sides of the cut, must find the very same point.
            let (a, b) = if pane.corners[from].position < pane.corners[to].position {
                (from, to)
            } else {
                (to, from)
            };
            outline.push(
                pane.corners[a]
                    .lerp(&pane.corners[b], (heights[a] / (heights[a] - heights[b])) as f32),
            );
        }
    }
    for pair in outline[1..].windows(2) {
        let piece = Pane { corners: [outline[0], pair[0], pair[1]], ..*pane };
        into.push(Pane { area: area_normal(piece.points()).magnitude(), ..piece });
    }
}
