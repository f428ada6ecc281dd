//! Extrusion: shapes that are one outline, swept along an axis.

use super::Mapping;
use super::outline::{self, Point, Station};
use super::shell::{Corner, Patch, Shell};
use crate::base::geometry::{Vec3, ZERO, unit_or_zero};
use manifold_rust::linalg::Vec2;

/// How a plane's figures stand in space. Across a level axis, their second number is the height.
#[derive(Clone, Copy)]
pub struct Extrusion {
    pub axis: usize,
    pub ends: [f64; 2],
}

impl Extrusion {
    fn place(self, point: Point, along: f64) -> Vec3 {
        match self.axis {
            0 => Vec3::new(along, point.y, point.x),
            1 => Vec3::new(point.x, along, point.y),
            _ => Vec3::new(point.x, point.y, along),
        }
    }

    /// The rings are outlines, counter-clockwise, and their holes, clockwise.
    pub fn flat_sided(self, rings: &[Vec<Point>]) -> Shell {
        let runs = rings.iter().flat_map(|ring| outline::flat_runs(ring));
        self.caps(rings).into_iter().chain(runs.map(|run| self.side(&run, Mapping::Fit))).collect()
    }

    pub fn rounded(self, ring: Vec<Point>, mapping: Mapping) -> Shell {
        let ring = outline::counter_clockwise(ring);
        let sides = outline::smooth_runs(&ring).into_iter().map(|run| self.side(&run, mapping));
        self.caps(&[ring]).into_iter().chain(sides).collect()
    }

    /// The end at the top of the axis comes first.
    fn caps(self, rings: &[Vec<Point>]) -> [Patch; 2] {
        // Unlike earcut, this keeps the corners that lie in a line, which the sides need.
        let figure = |ring: &Vec<Point>| ring.iter().map(|at| Vec2::new(at.x, at.y)).collect();
        let triangles =
            manifold_rust::polygon::triangulate(&rings.iter().map(figure).collect(), -1.0, true);
        [(1, 1.0), (0, -1.0)].map(|(end, way)| {
            let corners =
                rings.iter().flatten().map(|&at| Corner::at(self.place(at, self.ends[end])));
            let triangles = triangles.iter().map(|at| [at.x, at.y, at.z].map(|at| at as u32));
            let mut patch = Patch::curved(corners.collect(), triangles.collect());
            // Only about z do the figure's two axes keep their handedness.
            if (self.axis == 2) != (end == 1) {
                patch.rewind();
            }
            let mut normal = ZERO;
            normal[self.axis] = way;
            patch.flattened(normal)
        })
    }

    /// A curve takes its texture as if it were unrolled from its first station.
    fn side(self, run: &[Station], mapping: Mapping) -> Patch {
        let (first, distances) = (run[0], outline::distances(run));
        let onward = unit_or_zero(self.place(run[1].at - first.at, 0.0));
        let across = self.place(Point::new(0.0, 0.0), 1.0).cross(onward);
        let facing = across * cgmath::dot(across, self.place(first.normal, 0.0)).signum();
        let unrolled =
            |distance: f64| self.ends.map(|end| self.place(first.at, end) + onward * distance);
        let uv =
            mapping.on_plane(facing, &[unrolled(0.0), unrolled(distances[run.len() - 1])].concat());
        let corners = run.iter().zip(distances).flat_map(|(station, distance)| {
            [0, 1].map(|end| Corner {
                position: self.place(station.at, self.ends[end]),
                normal: self.place(station.normal, 0.0),
                uv: uv(unrolled(distance)[end]),
            })
        });
        let patch = Patch::grid(corners.collect(), 2);
        if run.iter().all(|station| station.normal == first.normal) {
            patch.flattened(facing)
        } else {
            patch
        }
    }
}
