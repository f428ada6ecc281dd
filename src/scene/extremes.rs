//! Finds the exact bounds of a world by branch and bound on its BVHs, without visiting every vertex.

use super::layout::Layout;
use super::{Instance, Kind};
use crate::base::geometry::{Bounds, Vec3};
use crate::base::tree::Tree;
use crate::world::{Mesh, World};
use cgmath::InnerSpace;

pub fn bounds(world: &World, layout: &Layout) -> Bounds {
    let farthest =
        |sign: f64| Vec3::from([0, 1, 2].map(|axis| sign * reach(world, layout, axis, sign)));
    Bounds { min: farthest(-1.0), max: farthest(1.0) }
}

/// How far anything goes one way along an axis. Only boxes that could beat the best so far are opened.
fn reach(world: &World, layout: &Layout, axis: usize, sign: f64) -> f64 {
    let mut best = f64::NEG_INFINITY;
    for kind in [Kind::Triangles, Kind::Lines, Kind::Points] {
        let layer = layout.layer(kind);
        let search = |&index: &u32| {
            let &Instance { mesh, at_rest, .. } = &layout.instances[index as usize];
            Search {
                kind,
                mesh: &world.meshes[mesh as usize],
                tree: &layer.meshes[mesh as usize],
                direction: Vec3::from([0, 1, 2].map(|column| at_rest.linear[column][axis])) * sign,
                start: at_rest.offset[axis] * sign,
            }
        };
        let searches =
            || layer.instance_trees().into_iter().flat_map(|all| &all.tree.order).map(search);
        let likeliest = searches().max_by(|a, b| a.at_most(0).total_cmp(&b.at_most(0)));
        likeliest.into_iter().chain(searches()).for_each(|search| search.improve(0, &mut best));
    }
    best
}

struct Search<'a> {
    kind: Kind,
    mesh: &'a Mesh,
    tree: &'a Tree,
    /// A vertex reaches `start` plus its offset along this.
    direction: Vec3,
    start: f64,
}

impl Search<'_> {
    fn at_most(&self, node: u32) -> f64 {
        let Bounds { min, max } = self.tree.bounds(node);
        let corner =
            [0, 1, 2].map(|axis| if self.direction[axis] > 0.0 { max[axis] } else { min[axis] });
        self.start + self.direction.dot(corner.into())
    }

    fn improve(&self, node: u32, best: &mut f64) {
        if self.at_most(node) <= *best {
            return;
        }
        match self.tree.children(node) {
            Some([a, b]) => {
                let order = if self.at_most(a) >= self.at_most(b) { [a, b] } else { [b, a] };
                order.into_iter().for_each(|child| self.improve(child, best));
            }
            None => {
                let items = self.tree.items(node).iter();
                for vertex in items.flat_map(|&item| self.kind.primitive(self.mesh, item).0) {
                    *best = best.max(self.start + self.direction.dot(self.mesh.offset(vertex)));
                }
            }
        }
    }
}
