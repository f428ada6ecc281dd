//! Finds the nearest obstacle in plan, among all that is solid between two heights.

use super::{ALL_NODES, Kind, Scene};
use crate::base::figure::nearest_on;
use crate::base::geometry::{Bounds, Polygon, Vec3, clipped};
use crate::base::plane::{Point, at_height, in_plan};
use crate::world::Face;
use cgmath::InnerSpace;
use std::ops::Range;

/// A polygon has an inside if its area is more than this share of the square on its longest edge.
const SLIVER: f64 = 1e-9;
const MOST_WIDENINGS: u32 = 10;

#[derive(Clone, Copy, Debug)]
pub enum Source {
    Surface(Face),
    /// The frame or the leaf of a door.
    Door(u32),
    /// The edge of a floor.
    Brink,
}

#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    /// Its nearest point, and the edge that this lies on.
    pub point: Point,
    pub edge: [Point; 2],
    pub distance: f64,
    pub source: Source,
}

impl Obstacle {
    pub fn on_edge(edge: [Point; 2], from: Point, source: Source) -> Self {
        let point = nearest_on(edge, from);
        Self { point, edge, distance: (point - from).magnitude(), source }
    }

    /// The part of a triangle that is between the heights, as seen from a point.
    fn of(corners: [Vec3; 3], heights: &Range<f64>, from: Point, source: Source) -> Option<Self> {
        let is_within = corners.iter().all(|corner| heights.contains(&corner.y));
        let part = match is_within {
            true => Polygon::from_slice(&corners),
            false => {
                clipped(&clipped(&corners, |at| at.y - heights.start), |at| heights.end - at.y)
            }
        };
        let edges = (0..part.len())
            .map(|at| [part[at], *part.get(at + 1).unwrap_or(&part[0])].map(in_plan));
        let length = |[start, end]: [Point; 2]| (end - start).magnitude2();
        let least = SLIVER * edges.clone().map(length).fold(0.0, f64::max);
        let sides = edges.clone().map(|[start, end]| (end - start).perp_dot(from - start));
        let (lowest, highest) = sides.fold((0.0, 0.0), |(a, b), side| (side.min(a), side.max(b)));
        if lowest >= 0.0 && highest > least || highest <= 0.0 && lowest < -least {
            return Some(Self::on_edge([from; 2], from, source));
        }
        let all = edges.map(|edge| Self::on_edge(edge, from, source));
        all.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

impl Scene {
    /// Searches both levels of the BVH by branch and bound. `counts` is asked of each obstacle that would be the
    /// nearest so far, with its triangle.
    pub fn nearest_obstacle(
        &self,
        from: Point,
        heights: Range<f64>,
        reach: f64,
        counts: impl Fn(&Obstacle, [Vec3; 3]) -> bool,
    ) -> Option<Obstacle> {
        let gap = |bounds: Bounds| match bounds.min.y < heights.end && bounds.max.y > heights.start
        {
            true => bounds.distance_to(at_height(from, bounds.min.y)),
            false => f64::INFINITY,
        };
        let mut nearest: Option<Obstacle> = None;
        let left = |nearest: &Option<Obstacle>| nearest.map_or(reach, |it| it.distance);
        let offer =
            |nearest: &mut Option<Obstacle>, corners, source: &dyn Fn() -> Option<Source>| {
                if gap(Bounds::around(corners)) < left(nearest)
                    && let Some(found) =
                        source().and_then(|source| Obstacle::of(corners, &heights, from, source))
                    && found.distance < left(nearest)
                    && counts(&found, corners)
                {
                    *nearest = Some(found);
                }
            };
        for instances in self.layout.layer(Kind::Triangles).instance_trees() {
            let to_instances = |bounds: Bounds| gap(bounds.moved(self.layout.origin));
            instances.tree.nearest(to_instances, left(&nearest), |instance| {
                if self.is_passed_whole(self.instance(instance).node) {
                    return left(&nearest);
                }
                let (placement, mesh) = (self.placement(instance), self.mesh(instance));
                let to_branch = |bounds: Bounds| gap(placement.bounds(&bounds));
                self.triangle_tree(instance).nearest(to_branch, left(&nearest), |triangle| {
                    let corners = mesh.triangle(triangle).map(|corner| placement.point(corner));
                    offer(&mut nearest, corners, &|| self.solid_source(instance, triangle));
                    left(&nearest)
                });
                left(&nearest)
            });
        }
        let line = Bounds::around([heights.start, heights.end].map(|y| at_height(from, y)));
        // A skin has no tree over its tiles, so the search widens until it has found something.
        let mut radius = (heights.end - heights.start).min(reach) / 4.0;
        for _ in 0..if self.has_skin() { MOST_WIDENINGS } else { 0 } {
            let aside = Vec3::new(1.0, 0.0, 1.0) * radius.min(left(&nearest));
            let region = Bounds { min: line.min - aside, max: line.max + aside };
            self.for_skin(&region, &ALL_NODES, |face, corners| {
                offer(&mut nearest, corners, &|| Some(Source::Surface(face)))
            });
            if radius >= left(&nearest) {
                break;
            }
            radius *= 2.0;
        }
        if self.state.counts_frames {
            self.for_jambs(line.grown(left(&nearest)), |door, corners| {
                offer(&mut nearest, corners, &|| Some(Source::Door(door)))
            });
        }
        nearest
    }

    /// `None` for a triangle that is not solid.
    fn solid_source(&self, instance: u32, triangle: u32) -> Option<Source> {
        let face = Some(self.face(instance, Kind::Triangles, triangle));
        let face = face.filter(|&face| self.is_solid(face))?;
        let mut leaves = self.world.ancestors(face.node).filter(|_| self.moves(instance));
        let door = leaves.find_map(|node| self.doors().moved_by(node));
        let door = door.and_then(|door| self.doors().all.element_offset(door));
        Some(door.map_or(Source::Surface(face), |door| Source::Door(door as u32)))
    }
}
