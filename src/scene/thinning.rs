//! Measures the spacing of a cloud, and thins it to an even one. A scanner leaves far more points near itself than elsewhere.

use super::{Scene, is_cloud};
use crate::base::geometry::{Bounds, Vec3};
use crate::base::tree::Extent;
use crate::world::Mesh;
use std::ops::Range;

/// Spacing is measured to this neighbour, which is past those on a scanner's own line.
const NEIGHBOUR: usize = 10;
const SPACINGS_MEASURED: usize = 5;

/// The usual distance between some points that lie together on a surface.
pub fn spacing(mesh: &Mesh, points: &[u32]) -> f64 {
    let positions: Vec<[f32; 3]> =
        points.iter().map(|&point| mesh.positions[mesh.points.get(point).0 as usize]).collect();
    let neighbour = NEIGHBOUR.min(points.len() - 1);
    let mut squares = Vec::with_capacity(points.len());
    let to_neighbour = |from: &[f32; 3]| {
        let square = |to: &[f32; 3]| (0..3).map(|at| (to[at] - from[at]).powi(2)).sum::<f32>();
        squares.clear();
        // The bits of a float that is not negative sort as it does.
        squares.extend(positions.iter().map(|to| square(to).to_bits()));
        *squares.select_nth_unstable(neighbour).1
    };
    let mut found: Vec<u32> =
        positions.iter().step_by(points.len() / SPACINGS_MEASURED + 1).map(to_neighbour).collect();
    found.sort_unstable();
    let square = f64::from(f32::from_bits(found[found.len() / 2]));
    (square * std::f64::consts::PI / neighbour.max(1) as f64).sqrt()
}

impl Scene {
    /// Visits about one point of an instance for each square of `spacing`, with the number that it stands for.
    pub(super) fn for_thinned_points(
        &self,
        instance: u32,
        region: &Bounds,
        spacing: f64,
        visit: &mut dyn FnMut(Vec3, f64),
    ) {
        let (mesh, placement, tree) =
            (self.mesh(instance), self.placement(instance), self.point_tree(instance));
        let Some(inverse) = placement.inverse().filter(|_| !tree.is_empty()) else { return };
        let (local, spacing) =
            (Extent::holding(inverse.bounds(region)), spacing / placement.scale());
        let mut open = vec![0];
        while let Some(node) = open.pop() {
            if !tree.nodes[node as usize].extent.touches(&local) {
                continue;
            }
            let size = (tree.bounds(node).size() / spacing).map(|side| side.max(1.0));
            let squares = (size.x * size.y).max(size.y * size.z).max(size.z * size.x);
            match tree.children(node).filter(|_| squares > 1.0) {
                Some(children) => open.extend(children),
                None => {
                    let points = tree.items(node);
                    let stride = (points.len() as f64 / squares).floor().max(1.0);
                    for &point in points.iter().step_by(stride as usize) {
                        let at = placement.point(mesh.point(point));
                        if (0..3)
                            .all(|axis| (region.min[axis]..=region.max[axis]).contains(&at[axis]))
                        {
                            visit(at, stride);
                        }
                    }
                }
            }
        }
    }

    /// The points of the shown clouds among these nodes that are in a region, about `spacing` apart.
    pub fn thinned_points(&self, nodes: &Range<u32>, region: &Bounds, spacing: f64) -> Vec<Vec3> {
        let mut points = Vec::new();
        for (instance, placed) in (0..).zip(self.instances()) {
            if nodes.contains(&placed.node)
                && is_cloud(self.mesh(instance))
                && self.is_whole(placed.node)
            {
                self.for_thinned_points(instance, region, spacing, &mut |at, _| points.push(at));
            }
        }
        points
    }
}
