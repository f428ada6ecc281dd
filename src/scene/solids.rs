//! Finds the closed shapes in a mesh of a text world. A ray tells whether a point is inside one.

use super::built_once;
use crate::base::geometry::{Vec3, area_normal, crossing};
use crate::base::tree::{Extent, Tree};
use crate::world::{Mesh, Tag};
use cgmath::InnerSpace;
use std::ops::Range;
use std::sync::OnceLock;

/// A direction that no face or edge of a hand-written world is likely to lie along.
const SKEW: Vec3 = Vec3::new(0.137, 0.961, 0.241);
/// A shape with more triangles than this gets a tree of its own.
const TRIANGLES_WORTH_A_TREE: usize = 64;

pub struct Solid {
    pub triangles: Range<u32>,
    pub extent: Extent,
    tree: OnceLock<Tree>,
}

/// The solids of one mesh. A box with no thickness has a back but no inside, and is not among them.
pub struct Solids {
    /// The solids are in the order of their triangles.
    pub solids: Vec<Solid>,
    pub tree: Tree,
}

impl Solids {
    pub fn new(mesh: &Mesh) -> Self {
        let (mut solids, mut first) = (Vec::new(), 0);
        let shape = |tag: Tag| mesh.part(tag).kind.closed_shape();
        for run in mesh.triangles.tags.chunk_by(|&a, &b| a.part == b.part || shape(a) == shape(b)) {
            let triangles = first..first + run.len() as u32;
            first = triangles.end;
            if shape(run[0]).is_none() {
                continue;
            }
            // The faces of a closed surface cancel out, and those of a sheet all point one way.
            let normals = triangles.clone().map(|triangle| area_normal(mesh.triangle(triangle)));
            let area: f64 = normals.clone().map(Vec3::magnitude).sum();
            if normals.sum::<Vec3>().magnitude() < area / 2.0 {
                let extents = triangles.clone().map(|triangle| mesh.triangle_extent(triangle));
                let extent = extents.fold(Extent::EMPTY, Extent::union);
                solids.push(Solid { triangles, extent, tree: Default::default() });
            }
        }
        let tree = Tree::build(solids.len(), |solid| solids[solid as usize].extent);
        Self { solids, tree }
    }
}

impl Solid {
    /// The triangle through which a ray from this offset leaves the solid, if it starts inside.
    pub fn exit(&self, mesh: &Mesh, from: Vec3) -> Option<u32> {
        let (first, count, mut nearest) =
            (self.triangles.start, self.triangles.len(), (f64::INFINITY, None));
        let mut test = |triangle: u32| {
            let corners = mesh.triangle(triangle);
            if let Some(distance) = crossing(corners, from, SKEW, nearest.0) {
                nearest = (distance, (area_normal(corners).dot(SKEW) > 0.0).then_some(triangle));
            }
            nearest.0
        };
        if count <= TRIANGLES_WORTH_A_TREE {
            self.triangles.clone().for_each(|triangle| _ = test(triangle));
        } else {
            let tree = built_once(&self.tree, || {
                Tree::build(count, |at| mesh.triangle_extent(first + at))
            });
            tree.along(from, SKEW, f64::INFINITY, |at| test(first + at));
        }
        nearest.1
    }
}
