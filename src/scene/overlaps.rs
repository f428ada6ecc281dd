//! Box queries on the BVHs: the instances and the triangles that may reach into a region.

use super::{Kind, Scene};
use crate::base::Affine;
use crate::base::geometry::{Bounds, Vec3};
use crate::base::tree::Extent;
use crate::world::Face;
use std::ops::{ControlFlow, Range};

impl Scene {
    /// Visits each instance with triangles that may reach into the region, with its placement and
    /// with the region as its mesh's tree sees it.
    pub fn instances_near<T>(
        &self,
        region: &Bounds,
        mut visit: impl FnMut(u32, &Affine, &Extent) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let shifted = Extent::holding(region.moved(-self.layout.origin));
        self.layout.layer(Kind::Triangles).instance_trees().into_iter().try_for_each(|trees| {
            trees.tree.try_near(&shifted, &mut |instance| {
                let (placement, whole) = (self.placement(instance), self.mesh(instance).extent);
                if !placement.bounds(&whole.bounds()).touches(region) {
                    return ControlFlow::Continue(());
                }
                let local =
                    placement.inverse().map(|inverse| Extent::holding(inverse.bounds(region)));
                visit(instance, &placement, &local.unwrap_or(whole))
            })
        })
    }

    /// Each that is shown, is no backdrop and may reach into the region, counter-clockwise from its front.
    pub fn for_triangles(&self, region: &Bounds, mut visit: impl FnMut(u32, Face, [Vec3; 3])) {
        let _: ControlFlow<()> = self.instances_near(region, |instance, placement, local| {
            let (mesh, mirrors) = (self.mesh(instance), placement.mirrors());
            self.triangle_tree(instance).near(local, &mut |triangle| {
                let face = self.face(instance, Kind::Triangles, triangle);
                if mesh.extent_of(&mesh.triangles.corners[triangle as usize]).touches(local)
                    && self.is_shown(face)
                    && !self.world.look(face).is_backdrop
                {
                    let [a, b, c] = mesh.triangle(triangle).map(|corner| placement.point(corner));
                    visit(instance, face, if mirrors { [a, c, b] } else { [a, b, c] });
                }
            });
            ControlFlow::Continue(())
        });
    }

    pub(super) fn for_solid_triangles(
        &self,
        region: Bounds,
        nodes: Range<u32>,
        mut visit: impl FnMut([Vec3; 3]),
    ) {
        let _: ControlFlow<()> = self.instances_near(&region, |instance, placement, local| {
            if !nodes.contains(&self.instance(instance).node) {
                return ControlFlow::Continue(());
            }
            let mesh = self.mesh(instance);
            self.triangle_tree(instance).near(local, &mut |triangle| {
                if mesh.extent_of(&mesh.triangles.corners[triangle as usize]).touches(local)
                    && self.is_solid(self.face(instance, Kind::Triangles, triangle))
                {
                    visit(mesh.triangle(triangle).map(|corner| placement.point(corner)));
                }
            });
            ControlFlow::Continue(())
        });
    }
}
