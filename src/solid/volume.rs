//! The inside of some closed triangles, which need not share their edges, and may overlap.

use crate::base::geometry::{
    Bounds, Polygon, Vec3, area_normal, barycentric, clipped, crossing, unit,
};
use crate::base::tree::{Extent, Tree};
use cgmath::InnerSpace;

/// A direction that runs along no usual face or edge.
const SKEW: Vec3 = Vec3::new(0.331, 0.877, 0.349);
/// The faces of a closed surface cancel out, to within this share of its area.
const LARGEST_LEAK: f64 = 0.01;

pub struct Volume {
    /// They are relative to the origin, and face outward.
    triangles: Vec<[Vec3; 3]>,
    origin: Vec3,
    tree: Tree,
    pub bounds: Bounds,
}

impl Volume {
    pub fn new(mut triangles: Vec<[Vec3; 3]>) -> Self {
        let bounds = Bounds::around(triangles.as_flattened().iter().copied());
        let origin = bounds.centre();
        triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner -= origin);
        let tree = Tree::over(0..triangles.len() as u32, 4, |at| {
            Extent::holding(Bounds::around(triangles[at as usize]))
        });
        Self { triangles, origin, tree, bounds }
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|corners| corners.map(|at| at + self.origin))
    }

    /// Whether it is closed, and is a solid rather than a room that is seen from inside.
    pub fn is_solid(&self) -> bool {
        let normals = self.triangles.iter().map(|&corners| area_normal(corners));
        let volume: f64 = self.triangles.iter().map(|&[a, b, c]| a.dot(b.cross(c))).sum();
        volume > 0.0
            && normals.clone().sum::<Vec3>().magnitude()
                < LARGEST_LEAK * normals.map(Vec3::magnitude).sum::<f64>()
    }

    /// By the winding number: a ray from inside leaves more often than it enters.
    pub fn holds(&self, point: Vec3) -> bool {
        let (from, mut winding) = (point - self.origin, 0.0);
        if self.bounds.touches(&Bounds { min: point, max: point }) {
            self.tree.along(from, SKEW, f64::INFINITY, |triangle| {
                let corners = self.triangles[triangle as usize];
                if crossing(corners, from, SKEW, f64::INFINITY).is_some() {
                    winding += area_normal(corners).dot(SKEW).signum();
                }
                f64::INFINITY
            });
        }
        winding > 0.0
    }

    /// Whether a way from a point goes in through a face.
    pub fn is_entered(&self, from: Vec3, way: Vec3) -> bool {
        let (from, mut is_entered) = (from - self.origin, false);
        self.tree.near(&Extent::holding(Bounds::around([from, from + way])), &mut |triangle| {
            let corners = self.triangles[triangle as usize];
            is_entered |=
                area_normal(corners).dot(way) < 0.0 && crossing(corners, from, way, 1.0).is_some();
        });
        is_entered
    }

    /// Cuts a triangle into convex pieces that do not cross the surface, by more than `slack`. Their corners are
    /// barycentric coordinates.
    pub fn pieces(&self, corners: [Vec3; 3], slack: f64) -> Vec<Polygon> {
        let corners = corners.map(|at| at - self.origin);
        let place = |at: Vec3| barycentric(corners, at);
        let mut pieces =
            vec![Polygon::from_slice(&[Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z()])];
        let Some(own) = unit(area_normal(corners)) else { return pieces };
        self.tree.near(&Extent::holding(Bounds::around(corners).grown(slack)), &mut |knife| {
            let knife = self.triangles[knife as usize];
            let heights = knife.map(|at| own.dot(at - corners[0]));
            let is_apart =
                heights.iter().all(|&it| it > slack) || heights.iter().all(|&it| it < -slack);
            let Some(normal) = unit(area_normal(knife)).filter(|_| !is_apart) else { return };
            let (reach, depth) =
                (Bounds::around(knife).grown(slack), |at: Vec3| normal.dot(place(at) - knife[0]));
            for index in 0..pieces.len() {
                let piece = &pieces[index];
                let is_crossed =
                    [1.0, -1.0].iter().all(|side| piece.iter().any(|&at| side * depth(at) > slack));
                if is_crossed && Bounds::around(piece.iter().map(|&at| place(at))).touches(&reach) {
                    let [front, back] =
                        [1.0, -1.0].map(|side| clipped(piece, |at| side * depth(at)));
                    pieces[index] = front;
                    pieces.push(back);
                }
            }
        });
        pieces
    }
}
