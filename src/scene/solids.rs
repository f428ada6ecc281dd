//! Finds the closed shapes of a text world that hold a point.

use super::{Scene, triangle_extent};
use crate::base::geometry::{Bounds, Vec3, area_normal};
use crate::base::tree::{Extent, Tree};
use crate::world::{PartKind, ShapeId, Tag, World};
use cgmath::InnerSpace;
use std::ops::{ControlFlow, Range};

/// A direction that no face or edge of a hand-written world is likely to lie along.
const SKEW: Vec3 = Vec3::new(0.137, 0.961, 0.241);
/// A shape with more triangles than this gets a tree of its own.
const TRIANGLES_WORTH_A_TREE: usize = 64;

struct Solid {
    triangles: Range<u32>,
    extent: Extent,
    tree: std::sync::OnceLock<Tree>,
}

/// Of the still piece. A box with no thickness has a back but no inside, and is not among them.
pub struct Solids {
    /// In the order of their triangles.
    solids: Vec<Solid>,
    tree: Tree,
}

impl Solids {
    pub fn new(world: &World) -> Self {
        let mesh = &world.pieces[0].mesh;
        let (mut solids, mut first) = (Vec::new(), 0);
        let is_closed = |tag: Tag| matches!(world.part(tag).kind, PartKind::Closed(_));
        let shape = |tag: Tag| is_closed(tag).then(|| world.shape(tag));
        for run in mesh.triangles.tags.chunk_by(|&a, &b| a.part == b.part || shape(a) == shape(b)) {
            let triangles = first..first + run.len() as u32;
            first = triangles.end;
            if !is_closed(run[0]) {
                continue;
            }
            // The faces of a closed surface cancel out, and those of a sheet all point one way.
            let normals = triangles.clone().map(|triangle| area_normal(mesh.triangle(triangle)));
            let area: f64 = normals.clone().map(Vec3::magnitude).sum();
            if normals.sum::<Vec3>().magnitude() < area / 2.0 {
                let extents = triangles.clone().map(|triangle| triangle_extent(mesh, triangle));
                let extent = extents.fold(Extent::EMPTY, Extent::union);
                solids.push(Solid { triangles, extent, tree: Default::default() });
            }
        }
        let tree = Tree::build(solids.len(), |solid| solids[solid as usize].extent);
        Self { solids, tree }
    }

    pub fn has_inside(&self, triangle: u32) -> bool {
        let index = self.solids.partition_point(|solid| solid.triangles.end <= triangle);
        self.solids.get(index).is_some_and(|solid| solid.triangles.contains(&triangle))
    }
}

impl Scene {
    pub fn solids(&self) -> &Solids {
        // Built outside the lock, since building may run other work on this thread.
        self.solids.get().unwrap_or_else(|| {
            let built = Solids::new(&self.world);
            self.solids.get_or_init(|| built)
        })
    }

    /// The first closed shape found that holds this point and is wanted.
    pub fn shape_around(&self, point: Vec3, wanted: impl Fn(Tag) -> bool) -> Option<ShapeId> {
        let (Solids { solids, tree }, mesh) = (self.solids(), &self.world.pieces[0].mesh);
        let spot = Extent::holding(Bounds::around([point - mesh.origin]));
        let found = tree.try_near(&spot, &mut |solid| {
            let solid = &solids[solid as usize];
            let exit = solid.extent.touches(&spot).then(|| self.exit(solid, point)).flatten();
            match exit.map(|exit| mesh.triangles.tags[exit as usize]).filter(|&tag| wanted(tag)) {
                Some(tag) => ControlFlow::Break(self.world.shape(tag)),
                None => ControlFlow::Continue(()),
            }
        });
        found.break_value()
    }

    /// The triangle through which a ray from this point leaves the solid, if it starts inside.
    fn exit(&self, solid: &Solid, point: Vec3) -> Option<u32> {
        let (mesh, first) = (&self.world.pieces[0].mesh, solid.triangles.start);
        let mut nearest = (f64::INFINITY, None);
        let mut test = |triangle: u32| {
            let corners = mesh.triangle(triangle);
            if let Some(distance) = super::rays::crossing(corners, point, SKEW, nearest.0) {
                nearest = (distance, (area_normal(corners).dot(SKEW) > 0.0).then_some(triangle));
            }
            nearest.0
        };
        if solid.triangles.len() <= TRIANGLES_WORTH_A_TREE {
            solid.triangles.clone().for_each(|triangle| _ = test(triangle));
        } else {
            let build =
                || Tree::build(solid.triangles.len(), |at| triangle_extent(mesh, first + at));
            let tree = match solid.tree.get() {
                Some(tree) => tree,
                // Built outside the lock, since building may run other work on this thread.
                None => {
                    let built = build();
                    solid.tree.get_or_init(|| built)
                }
            };
            tree.along(point - mesh.origin, SKEW, f64::INFINITY, |at| test(first + at));
        }
        nearest.1
    }
}
