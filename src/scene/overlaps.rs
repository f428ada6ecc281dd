//! Answers box queries on the BVHs: which instances and triangles may reach into a region.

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
                if !trees.may(instance, |extent| extent.touches(&shifted)) {
                    return ControlFlow::Continue(());
                }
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

    /// Visits each triangle that is shown, is no backdrop and may reach into the region, with its instance.
    /// Its corners run counter-clockwise, seen from its front.
    pub fn for_triangles(&self, region: &Bounds, mut visit: impl FnMut(u32, Face, [Vec3; 3])) {
        let is_wanted = |face| self.is_shown(face) && !self.world.look(face).is_backdrop;
        self.triangles_near(
            region,
            |_| true,
            is_wanted,
            |instance, face, placement, [a, b, c]| {
                visit(instance, face, if placement.mirrors() { [a, c, b] } else { [a, b, c] })
            },
        );
    }

    /// Visits each solid triangle of these nodes that may reach into the region, wound either way.
    pub fn for_solids(&self, region: Bounds, nodes: Range<u32>, mut visit: impl FnMut([Vec3; 3])) {
        let is_wanted = |node| nodes.contains(&node) && !self.is_passed_whole(node);
        self.triangles_near(
            &region,
            is_wanted,
            |face| self.is_solid(face),
            |_, _, _, at| visit(at),
        );
        self.for_skin(&region, &nodes, |_, corners| visit(corners));
    }

    /// `visit` gets the instance, the face, the instance's placement, and the corners in the world.
    #[inline(always)]
    fn triangles_near(
        &self,
        region: &Bounds,
        is_node_wanted: impl Fn(u32) -> bool,
        is_wanted: impl Fn(Face) -> bool,
        mut visit: impl FnMut(u32, Face, &Affine, [Vec3; 3]),
    ) {
        let _: ControlFlow<()> = self.instances_near(region, |instance, placement, local| {
            if is_node_wanted(self.instance(instance).node) {
                let mesh = self.mesh(instance);
                self.triangle_tree(instance).near(local, &mut |triangle| {
                    if mesh.triangle_extent(triangle).touches(local)
                        && let face = self.face(instance, Kind::Triangles, triangle)
                        && is_wanted(face)
                    {
                        let corners = mesh.triangle(triangle).map(|corner| placement.point(corner));
                        visit(instance, face, placement, corners);
                    }
                });
            }
            ControlFlow::Continue(())
        });
    }
}
