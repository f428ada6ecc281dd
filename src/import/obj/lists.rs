//! The file's own lists, and the mesh vertices made from them.

use super::line::Corner;
use crate::base::diagnostic::{Place, Result};
use crate::base::geometry::{Vec3, linear_color};
use crate::import::model::index_out_of_range;
use crate::world::{Mesh, Vertex};
use std::path::Path;

pub const NONE: u32 = u32::MAX;
/// A position shared by a huge fan is not worth searching to the end.
const LONGEST_SEARCH: usize = 8;

/// A corner's places in the lists, from 0.
#[derive(Clone, Copy)]
pub struct Indices {
    position: usize,
    uv: u32,
    pub normal: u32,
}

#[derive(Default)]
pub struct Lists {
    pub positions: Vec<Vec3>,
    colors: Vec<Option<[f32; 3]>>,
    colors_run_to_255: bool,
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    /// The first index of S T, and of a normal, that came while its list was empty, with its line.
    early_indices: [Option<(i32, u32)>; 2],
    /// For each position, the last vertex made from it.
    latest: Vec<u32>,
    /// For each vertex: its S T, its normal, and the vertex before it with the same position.
    made: Vec<[u32; 3]>,
}

#[inline]
fn from_zero(index: i32, length: usize) -> Result<u32> {
    let at = if index < 0 { length as i64 + i64::from(index) } else { i64::from(index) - 1 };
    match (0..length as i64).contains(&at) {
        true => Ok(at as u32),
        false => Err(index_out_of_range(index, length)),
    }
}

impl Lists {
    #[inline]
    pub fn add_position(&mut self, position: Vec3, color: Option<[f32; 3]>, mesh: &mut Mesh) {
        if let Some(channels) = color {
            self.colors.resize(self.positions.len(), None);
            if !self.colors_run_to_255 && channels.iter().any(|&channel| channel >= 2.0) {
                self.colors_run_to_255 = true;
                self.recolor(mesh);
            }
            self.colors.push(color);
        }
        self.positions.push(position);
        self.latest.push(NONE);
    }

    /// The range of colours belongs to the file, and may show only after some faces.
    fn recolor(&self, mesh: &mut Mesh) {
        for position in 0..self.positions.len() {
            if let Some(color) = self.bare_vertex(position).color {
                self.made_from(position).for_each(|(vertex, _)| mesh.repaint(vertex, color));
            }
        }
    }

    /// Each vertex made from a position, with the index of its normal.
    pub fn made_from(&self, position: usize) -> impl Iterator<Item = (u32, u32)> {
        let mut next = self.latest[position];
        std::iter::from_fn(move || {
            let &[_, normal, earlier] = self.made.get(next as usize)?;
            Some((std::mem::replace(&mut next, earlier), normal))
        })
    }

    pub fn bare_vertex(&self, position: usize) -> Vertex {
        let full = if self.colors_run_to_255 { 255.0 } else { 1.0 };
        let color = self.colors.get(position).copied().flatten();
        let color = color.map(|[r, g, b]| linear_color([r / full, g / full, b / full, 1.0]));
        Vertex { color, ..Vertex::at(self.positions[position]) }
    }

    /// Some exporters write all three indices whether or not they wrote all three lists.
    #[inline]
    pub fn resolve(&mut self, corner: Corner, line: u32) -> Result<Indices> {
        let optional = |index, length, early: &mut Option<_>| match (index, length) {
            (0, _) => Ok(NONE),
            (_, 0) => {
                early.get_or_insert((index, line));
                Ok(NONE)
            }
            _ => from_zero(index, length),
        };
        Ok(Indices {
            position: from_zero(corner.position, self.positions.len())? as usize,
            uv: optional(corner.uv, self.uvs.len(), &mut self.early_indices[0])?,
            normal: optional(corner.normal, self.normals.len(), &mut self.early_indices[1])?,
        })
    }

    /// An index into an empty list is forgiven only if the file never fills that list.
    pub fn check_early_indices(&self, file: &Path) -> Result<()> {
        let lengths = [self.uvs.len(), self.normals.len()];
        let mut early = self.early_indices.into_iter().zip(lengths);
        match early.find_map(|(early, length)| early.filter(|_| length > 0)) {
            Some((index, line)) => Err(index_out_of_range(index, 0).at(Place::line(file, line))),
            None => Ok(()),
        }
    }

    #[inline]
    pub fn vertex(&mut self, Indices { position, uv, normal }: Indices, mesh: &mut Mesh) -> u32 {
        let mut candidate = self.latest[position];
        for _ in 0..LONGEST_SEARCH {
            let Some(&[its_uv, its_normal, earlier]) = self.made.get(candidate as usize) else {
                break;
            };
            if (its_uv, its_normal) == (uv, normal) {
                return candidate;
            }
            candidate = earlier;
        }
        self.made.push([uv, normal, self.latest[position]]);
        let (uv, normal) =
            (self.uvs.get(uv as usize).copied(), self.normals.get(normal as usize).copied());
        self.latest[position] =
            mesh.add_vertex(&Vertex { uv, normal, ..self.bare_vertex(position) });
        self.latest[position]
    }
}
