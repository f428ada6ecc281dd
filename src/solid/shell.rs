//! The boundary representation of a shape: its closed surface, before it has materials.

use crate::base::Affine;
use crate::base::geometry::{Bounds, Vec3, ZERO, area_normal, unit_or_zero};
use cgmath::InnerSpace;

/// Patches that meet have exactly the same positions there.
pub type Shell = Vec<Patch>;

#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub position: Vec3,
    /// The normal and the UV count only on a curved patch.
    pub normal: Vec3,
    pub uv: [f32; 2],
}

impl Corner {
    pub fn at(position: Vec3) -> Self {
        Self { position, normal: ZERO, uv: [0.0; 2] }
    }
}

#[derive(Clone, Debug)]
pub enum Skin {
    /// `frame` spans the whole face, of which the patch may be a piece.
    Flat {
        normal: Vec3,
        frame: Vec<Vec3>,
    },
    Curved,
    /// Curved, and with the look of a floor.
    Ground,
}

#[derive(Clone, Debug)]
pub struct Patch {
    pub corners: Vec<Corner>,
    /// Counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    pub skin: Skin,
    /// The index of the cut that made it.
    pub cut: Option<usize>,
}

impl Patch {
    pub fn curved(corners: Vec<Corner>, triangles: Vec<[u32; 3]>) -> Self {
        Self { corners, triangles, skin: Skin::Curved, cut: None }
    }

    /// A face with these corners, counter-clockwise from outside.
    pub fn convex(outline: &[Vec3]) -> Self {
        let fan = outline.windows(2).map(|edge| area_normal([outline[0], edge[0], edge[1]]));
        Self::piece(outline, unit_or_zero(fan.sum()), outline.to_vec())
    }

    /// A convex piece of a flat face.
    pub fn piece(outline: &[Vec3], normal: Vec3, frame: Vec<Vec3>) -> Self {
        let (mut corners, count): (Vec<_>, _) =
            (outline.iter().copied().map(Corner::at).collect(), outline.len() as u32);
        // A fan from a corner would leave slivers with no area along an edge with extra points.
        let (hub, edges) = if count <= 4 { (0, 1..count - 1) } else { (count, 0..count) };
        corners
            .extend((hub > 0).then(|| Corner::at(outline.iter().sum::<Vec3>() / f64::from(count))));
        let triangles = edges.map(|edge| [hub, edge, (edge + 1) % count]).collect();
        Self { corners, triangles, skin: Skin::Flat { normal, frame }, cut: None }
    }

    /// Rows of corners, each `width` long, joined into a surface that faces as their normals do.
    pub fn grid(corners: Vec<Corner>, width: u32) -> Self {
        let cells = (0..corners.len() as u32 - width).filter(|low| (low + 1) % width != 0);
        let halves =
            |low: u32| [[low, low + 1, low + width + 1], [low, low + width + 1, low + width]];
        let mut patch = Self::curved(corners, Vec::new());
        let has_area = |&triangle: &[u32; 3]| {
            let [a, b, c] = patch.positions(triangle);
            a != b && b != c && c != a
        };
        patch.triangles = cells.flat_map(halves).filter(has_area).collect();
        let agreement = |&triangle: &[u32; 3]| {
            area_normal(patch.positions(triangle)).dot(patch.corners[triangle[0] as usize].normal)
        };
        if patch.triangles.iter().map(agreement).sum::<f64>() < 0.0 {
            patch.rewind();
        }
        patch
    }

    /// The same triangles as one flat face.
    pub fn flattened(self, normal: Vec3) -> Self {
        let frame = self.corners.iter().map(|corner| corner.position).collect();
        Self { skin: Skin::Flat { normal, frame }, ..self }
    }

    pub fn positions(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|corner| self.corners[corner as usize].position)
    }

    pub fn rewind(&mut self) {
        self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }

    /// Makes the outside of a cutter the inside of a hole, with its texture unmirrored from there.
    pub fn turn_inside_out(&mut self) {
        for corner in &mut self.corners {
            (corner.normal, corner.uv[0]) = (-corner.normal, 1.0 - corner.uv[0]);
        }
        if let Skin::Flat { normal, .. } = &mut self.skin {
            *normal = -*normal;
        }
    }

    pub fn transform(&mut self, transform: &Affine) {
        let turn = |normal: Vec3| unit_or_zero(transform.for_normals() * normal);
        for corner in &mut self.corners {
            (corner.position, corner.normal) =
                (transform.point(corner.position), turn(corner.normal));
        }
        if let Skin::Flat { normal, frame } = &mut self.skin {
            *normal = turn(*normal);
            frame.iter_mut().for_each(|point| *point = transform.point(*point));
        }
        if transform.mirrors() {
            self.rewind();
        }
    }
}

pub fn bounds(shell: &Shell) -> Bounds {
    Bounds::around(shell.iter().flat_map(|patch| &patch.corners).map(|corner| corner.position))
}

pub fn triangle_count(shell: &Shell) -> usize {
    shell.iter().map(|patch| patch.triangles.len()).sum()
}

/// Equal positions have equal keys, even where one has a -0.
pub fn key(position: Vec3) -> [u64; 3] {
    position.map(|at| (at + 0.0).to_bits()).into()
}
