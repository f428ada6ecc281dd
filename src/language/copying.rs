//! Copies a mesh piece by piece.

use crate::base::geometry::{Vec3, narrow, unit, widen};
use crate::world::{Mesh, Tag, Vertex};

/// The vertex at barycentric coordinates.
pub fn blended(corners: &[Vertex; 3], at: Vec3) -> Vertex {
    fn mix<const N: usize>(values: [Option<[f32; N]>; 3], at: Vec3) -> Option<[f32; N]> {
        let [a, b, c] = values;
        let (values, shares) = ([a?, b?, c?], narrow(at));
        Some(std::array::from_fn(|n| (0..3).map(|corner| values[corner][n] * shares[corner]).sum()))
    }
    Vertex {
        position: (0..3).map(|corner| corners[corner].position * at[corner]).sum(),
        uv: mix(corners.map(|it| it.uv), at),
        second_uv: mix(corners.map(|it| it.second_uv), at),
        normal: mix(corners.map(|it| it.normal), at).map(|it| unit(widen(it)).map_or(it, narrow)),
        color: mix(corners.map(|it| it.color), at),
    }
}

/// A mesh that is being copied, with the new index of each vertex that has been needed.
pub struct Copying<'a> {
    from: &'a Mesh,
    pub to: Mesh,
    vertices: Vec<Option<u32>>,
}

impl<'a> Copying<'a> {
    /// The copy begins with the same parts and flights, and nothing else.
    pub fn new(from: &'a Mesh) -> Self {
        let mut to = Mesh::default();
        (to.parts, to.flights) = (from.parts.clone(), from.flights.clone());
        Self { from, to, vertices: vec![None; from.positions.len()] }
    }

    pub fn kept<const N: usize>(&mut self, corners: [u32; N]) -> [u32; N] {
        corners.map(|at| {
            *self.vertices[at as usize]
                .get_or_insert_with(|| self.to.add_vertex(&self.from.vertex(at)))
        })
    }

    /// Points that are all of a mesh, and all alike, stay a cloud that needs no list.
    pub fn add_points(&mut self, points: impl Iterator<Item = ([u32; 1], Tag)>) {
        let (is_cloud, mut last) =
            (self.to.positions.is_empty() && self.from.parts.len() == 1, None);
        for (point, tag) in points {
            if is_cloud {
                self.to.add_vertex(&self.from.vertex(point[0]));
                last = Some(tag);
            } else {
                let point = self.kept(point);
                self.to.points.push(point, tag);
            }
        }
        last.into_iter().for_each(|tag| self.to.show_as_points(tag));
    }

    pub fn add_fan(&mut self, corners: impl Iterator<Item = Vertex>, tag: Tag) {
        let ring: Vec<u32> = corners.map(|corner| self.to.add_vertex(&corner)).collect();
        (2..ring.len())
            .for_each(|at| self.to.triangles.push([ring[0], ring[at - 1], ring[at]], tag));
    }
}
