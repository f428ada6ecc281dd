//! Answers point-in-solid queries: which closed shape holds a point, and which meshes are closed.

use super::solids::Solids;
use super::{Kind, Scene, built_once};
use crate::base::geometry::{Bounds, Mat3, Vec3, area_normal, centroid};
use crate::world::{Alpha, Face};
use cgmath::{InnerSpace, SquareMatrix, Zero};
use std::ops::ControlFlow;

/// The most triangles of a shell that is tested, and the share of it that may be amiss.
const LARGEST_SHELL: usize = 2000;
const CLOSED: f64 = 1e-4;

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
        let is_opaque =
            |part| self.world.look_in(self.world.node(node), part).alpha == Alpha::Opaque;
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
