//! Finds the closed shapes of a text world that hold a point, and the meshes that are closed.

use super::{Kind, Scene, built_once, rays};
use crate::base::geometry::{Bounds, Mat3, Vec3, area_normal, centroid};
use crate::base::tree::{Extent, Tree};
use crate::world::{Alpha, Face, Mesh, Part, Tag};
use cgmath::{InnerSpace, SquareMatrix, Zero};
use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;

/// A direction that no face or edge of a hand-written world is likely to lie along.
const SKEW: Vec3 = Vec3::new(0.137, 0.961, 0.241);
/// A shape with more triangles than this gets a tree of its own.
const TRIANGLES_WORTH_A_TREE: usize = 64;

/// The most triangles of a shell that is tested, and the share of it that may be amiss.
const LARGEST_SHELL: usize = 2000;
const CLOSED: f64 = 1e-4;

struct Solid {
    triangles: Range<u32>,
    extent: Extent,
    tree: OnceLock<Tree>,
}

/// Those of one mesh. A box with no thickness has a back but no inside, and is not among them.
pub struct Solids {
    /// In the order of their triangles.
    solids: Vec<Solid>,
    tree: Tree,
}

impl Solids {
    fn new(mesh: &Mesh) -> Self {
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
                let extents = triangles.clone().map(|triangle| extent(mesh, triangle));
                let extent = extents.fold(Extent::EMPTY, Extent::union);
                solids.push(Solid { triangles, extent, tree: Default::default() });
            }
        }
        let tree = Tree::build(solids.len(), |solid| solids[solid as usize].extent);
        Self { solids, tree }
    }
}

fn extent(mesh: &Mesh, triangle: u32) -> Extent {
    mesh.extent_of(&mesh.triangles.corners[triangle as usize])
}

impl Solid {
    /// The triangle through which a ray from this offset leaves the solid, if it starts inside.
    fn exit(&self, mesh: &Mesh, from: Vec3) -> Option<u32> {
        let (first, count, mut nearest) =
            (self.triangles.start, self.triangles.len(), (f64::INFINITY, None));
        let mut test = |triangle: u32| {
            let corners = mesh.triangle(triangle);
            if let Some(distance) = rays::crossing(corners, from, SKEW, nearest.0) {
                nearest = (distance, (area_normal(corners).dot(SKEW) > 0.0).then_some(triangle));
            }
            nearest.0
        };
        if count <= TRIANGLES_WORTH_A_TREE {
            self.triangles.clone().for_each(|triangle| _ = test(triangle));
        } else {
            let tree = built_once(&self.tree, || Tree::build(count, |at| extent(mesh, first + at)));
            tree.along(from, SKEW, f64::INFINITY, |at| test(first + at));
        }
        nearest.1
    }
}

impl Scene {
    fn solids(&self, instance: u32) -> &Solids {
        let usage = &self.layout.usage[self.instance(instance).mesh as usize];
        built_once(&usage.solids, || Solids::new(self.mesh(instance)))
    }

    /// Whether the back of this triangle is the inside of a closed shape.
    pub fn has_inside(&self, instance: u32, triangle: u32) -> bool {
        let solids = &self.solids(instance).solids;
        let index = solids.partition_point(|solid| solid.triangles.end <= triangle);
        solids.get(index).is_some_and(|solid| solid.triangles.contains(&triangle))
    }

    /// A face of the first closed shape found that holds this point and is wanted.
    pub fn shape_around(&self, point: Vec3, wanted: impl Fn(Face) -> bool) -> Option<Face> {
        let found = self.instances_near(&Bounds::around([point]), |instance, placement, spot| {
            let Some(inverse) = placement.inverse() else { return ControlFlow::Continue(()) };
            let Solids { solids, tree } = self.solids(instance);
            tree.try_near(spot, &mut |solid| {
                let solid =
                    Some(&solids[solid as usize]).filter(|solid| solid.extent.touches(spot));
                let exit =
                    solid.and_then(|solid| solid.exit(self.mesh(instance), inverse.point(point)));
                let face = exit.map(|triangle| self.face(instance, Kind::Triangles, triangle));
                face.filter(|&face| wanted(face))
                    .map_or(ControlFlow::Continue(()), ControlFlow::Break)
            })
        });
        found.break_value()
    }

    /// Whether a small copy is a closed, opaque shell that faces outwards, so that no back of it shows from outside.
    pub fn hides_its_backs(&self, instance: u32) -> bool {
        let (mesh, node) = (self.mesh(instance), self.instance(instance).node);
        let is_opaque = |part: &Part| {
            self.world.materials[self.world.node(node).material(part.material) as usize].look.alpha
                == Alpha::Opaque
        };
        if mesh.triangles.len() > LARGEST_SHELL
            || !self.is_whole(node)
            || self.has_fading_door(node)
            || !mesh.parts.iter().all(is_opaque)
        {
            return false;
        }
        // Over a closed surface, each coordinate times the normal sums to the volume along its own axis, and
        // to nothing across it (Gauss). Unlike matching edges, that allows for T-junctions.
        let (mut moments, mut normals, mut area, bounds) =
            (Mat3::zero(), Vec3::zero(), 0.0, mesh.extent.bounds());
        for corners in (0..mesh.triangles.len() as u32).map(|triangle| mesh.triangle(triangle)) {
            let (normal, at) = (area_normal(corners), centroid(corners) - bounds.centre());
            moments += Mat3::from_cols(normal * at.x, normal * at.y, normal * at.z);
            (normals, area) = (normals + normal, area + normal.magnitude());
        }
        let volume = moments.trace() / 3.0;
        let error = moments - Mat3::from_value(volume);
        normals.magnitude() < CLOSED * area
            && (0..3).all(|axis| error[axis].magnitude() < CLOSED * volume)
    }

    pub fn are_of_one_shape(&self, one: Face, other: Face) -> bool {
        let shape = |face: Face| (face.node, self.world.part(face).kind.closed_shape());
        shape(one) == shape(other)
    }
}
