//! Draws translucent triangles, far to near.
//!
//! Sorting by distance fails for large panes that are close together or cross. So the largest
//! triangles partition the rest, as in a BSP tree, which is exact. Distance orders what remains.

use super::lens::Lens;
use super::pass::{Instancing, Pass, Surfaces};
use super::variant::{Attributes, LightLookup, Role};
use super::vertices::{GpuVertex, MOST_LOOSE_TRIANGLES, Vertices, bounds_of, in_order};
use super::waves::Open;
use crate::base::Affine;
use crate::base::diagnostic::Result;
use crate::base::geometry::*;
use crate::scene::Kind;
use crate::world::Alpha;
use cgmath::InnerSpace;
use std::cmp::Ordering;

/// One frame may test a triangle against a plane this many times.
const PARTITION_BUDGET: usize = 150_000;

/// A triangle in the world's axes, with the eye at the origin.
#[derive(Clone, Copy)]
struct Pane {
    corners: [GpuVertex; 3],
    material: u32,
    attributes: Attributes,
    /// The opacity is below 1 for a door that is fading.
    opacity: f32,
    area: f64,
    /// This orders panes that lie in one plane, so that the file's order does not matter.
    looks: [u32; 4],
}

impl Pane {
    fn points(&self) -> [Vec3; 3] {
        self.corners.map(|corner| widen(corner.position))
    }

    fn farther_first(&self, other: &Self, lens: &Lens) -> Ordering {
        let distance = |pane: &Self| match centroid(pane.points()) {
            centre if lens.near.is_some() => centre.magnitude2(),
            centre => -centre.dot(lens.viewer.truncate()),
        };
        distance(other).total_cmp(&distance(self)).then(self.looks.cmp(&other.looks))
    }
}

/// Draws the glass in these clusters, and the doors that are fading.
pub fn draw(pass: &mut Pass, clusters: &[Open]) -> Result<()> {
    let instancing = Instancing::One(Affine::identity());
    let panes = ordered(in_view(pass, clusters), pass.lens);
    for panes in panes.chunks(MOST_LOOSE_TRIANGLES) {
        let corners: Vec<GpuVertex> = panes.iter().flat_map(|pane| pane.corners).collect();
        let attributes =
            panes.iter().map(|pane| pane.attributes).fold(Attributes::default(), Attributes::union);
        let vertices = Vertices::upload(pass.context, &corners, attributes, &[])?;
        let indices = in_order(pass.context, corners.len())?;
        let mut first = 0;
        let call = |pane: &Pane| (pane.material, pane.attributes, pane.opacity);
        for run in panes.chunk_by(|a, b| call(a) == call(b)) {
            let (range, attributes) = (first..first + 3 * run.len(), run[0].attributes);
            let (light, bounds) = (LightLookup::Around, bounds_of(&corners[range.clone()]));
            let indices = indices.slice(range).expect("a run lies within its buffer");
            let surfaces = Surfaces {
                vertices: &vertices,
                indices,
                attributes,
                light,
                impostor: None,
                bounds,
            };
            let mut look = pass.scene.world.materials[run[0].material as usize].look;
            (look.alpha, look.color[3]) = (Alpha::Blend, look.color[3] * run[0].opacity);
            pass.draw(surfaces, &look, &instancing, Role::Surface)?;
            first += 3 * run.len();
        }
    }
    Ok(())
}

/// The view test is made even with culling off, since the order depends on the set.
fn in_view(pass: &Pass, clusters: &[Open]) -> Vec<Pane> {
    let (scene, lens, fading_doors) = (pass.scene, pass.lens, &pass.plan.fading_doors);
    let (branches, frustum) = (scene.branches(Kind::Glass), lens.frustum(0.0));
    let mut panes = Vec::new();
    let glass =
        clusters.iter().flat_map(|open| branches.contents(open.branch)).map(|found| (found, None));
    let doors =
        fading_doors.iter().filter(|(_, opacity)| **opacity > 0.0).flat_map(|(&door, _)| {
            let instances = scene.doors().all[door as usize].instances.iter();
            instances.map(move |&instance| {
                ((instance, &scene.triangle_tree(instance).order[..]), Some(door))
            })
        });
    for ((instance, triangles), door) in glass.chain(doors) {
        let (mesh, to_space) = (scene.mesh(instance), scene.placement(instance).moved(-lens.eye));
        let (for_normals, mirrors) = (to_space.for_normals(), to_space.mirrors());
        for &triangle in triangles {
            let face = scene.face(instance, Kind::Glass, triangle);
            if scene.fading_door_of(face).filter(|door| fading_doors.contains_key(door)) != door {
                continue;
            }
            let [a, b, c] = mesh.triangles.corners[triangle as usize];
            let corners = if mirrors { [a, c, b] } else { [a, b, c] };
            let points = corners.map(|corner| to_space.point(mesh.offset(corner)));
            let (look, area) = (scene.world.look(face), area_normal(points).magnitude());
            if (look.alpha == Alpha::Blend || door.is_some())
                && area > 0.0
                && scene.is_shown(face)
                && frustum.touches(&Bounds::around(points))
            {
                panes.push(Pane {
                    corners: [0, 1, 2]
                        .map(|at| GpuVertex::of(mesh, corners[at], points[at], Some(&for_normals))),
                    material: scene.world.material_of(face),
                    attributes: Attributes::of(mesh),
                    opacity: door.map_or(1.0, |door| fading_doors[&door]),
                    area,
                    looks: look.color.map(f32::to_bits),
                });
            }
        }
    }
    panes
}

fn ordered(panes: Vec<Pane>, lens: &Lens) -> Vec<Pane> {
    let mut order = Vec::with_capacity(panes.len());
    // Nearer sets wait lower in the stack. Each has its share of the budget.
    let mut pending = vec![(panes, PARTITION_BUDGET)];
    while let Some((mut panes, budget)) = pending.pop() {
        let largest =
            panes.iter().max_by(|a, b| a.area.total_cmp(&b.area).then(a.farther_first(b, lens)));
        let plane = largest
            .filter(|_| (2..=budget).contains(&panes.len()))
            .and_then(|pane| Plane::of(pane, lens));
        let Some(plane) = plane else {
            if budget > 0 {
                panes.sort_by(|a, b| a.farther_first(b, lens));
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
    /// The normal faces the eye.
    normal: Vec3,
    thickness: f64,
}

impl Plane {
    fn of(pane: &Pane, lens: &Lens) -> Option<Self> {
        let points = pane.points();
        let normal = unit(area_normal(points))?;
        let normal = if normal.dot(lens.toward_viewer(points[0])) < 0.0 { -normal } else { normal };
        Some(Self { point: points[0], normal, thickness: 2e-6 * Bounds::around(points).reach() })
    }

    fn height(&self, vertex: &GpuVertex) -> f64 {
        let height = self.normal.dot(widen(vertex.position) - self.point);
        if height.abs() > self.thickness { height } else { 0.0 }
    }

    /// Sorts panes into those on the eye's side, in the plane and beyond it. One that crosses is cut.
    fn partition(&self, panes: Vec<Pane>) -> [Vec<Pane>; 3] {
        let [mut near, mut within, mut far] = [Vec::new(), Vec::new(), Vec::new()];
        for pane in panes {
            let heights = pane.corners.map(|corner| self.height(&corner));
            match (heights.iter().any(|&it| it > 0.0), heights.iter().any(|&it| it < 0.0)) {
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
            let is_in_order = pane.corners[from].position < pane.corners[to].position;
            let (a, b) = if is_in_order { (from, to) } else { (to, from) };
            let share = (heights[a] / (heights[a] - heights[b])) as f32;
            outline.push(pane.corners[a].lerp(&pane.corners[b], share));
        }
    }
    for pair in outline[1..].windows(2) {
        let piece = Pane { corners: [outline[0], pair[0], pair[1]], ..*pane };
        into.push(Pane { area: area_normal(piece.points()).magnitude(), ..piece });
    }
}
