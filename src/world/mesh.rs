//! Indexed triangles, lines and points.

use super::{Flight, Part, PartKind};
use crate::base::geometry::{self, Bounds, Mat4, Vec3, narrow, unit_or_zero, widen};
use crate::base::tree::Extent;
use cgmath::{One, Zero};
use std::sync::Arc;

/// Where a triangle, line or point came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag {
    pub part: u32,
    /// 0 in a file that has no lines.
    pub line: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Primitives<const CORNERS: usize> {
    pub corners: Vec<[u32; CORNERS]>,
    pub tags: Vec<Tag>,
}

impl<const CORNERS: usize> Primitives<CORNERS> {
    #[inline]
    pub fn push(&mut self, corners: [u32; CORNERS], tag: Tag) {
        self.corners.push(corners);
        self.tags.push(tag);
    }

    pub fn len(&self) -> usize {
        self.corners.len()
    }

    pub fn is_empty(&self) -> bool {
        self.corners.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = ([u32; CORNERS], Tag)> + '_ {
        self.corners.iter().copied().zip(self.tags.iter().copied())
    }

    fn append(&mut self, other: &Self, first_vertex: u32) {
        let shifted = |corners: &[u32; CORNERS]| corners.map(|index| index + first_vertex);
        self.corners.extend(other.corners.iter().map(shifted));
        self.tags.extend(&other.tags);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    pub position: Vec3,
    /// S and T, with T = 0 at the image's bottom row.
    pub uv: Option<[f32; 2]>,
    pub normal: Option<[f32; 3]>,
    /// Linear, with alpha.
    pub color: Option<[f32; 4]>,
}

impl Vertex {
    pub fn at(position: Vec3) -> Self {
        Self { position, uv: None, normal: None, color: None }
    }
}

const WHITE: [u16; 4] = [u16::MAX; 4];

/// Origins are multiples of this, so a world near zero keeps its own numbers.
const ORIGIN_GRID: f64 = 1024.0;

/// An attribute list may be shorter than `positions`; later vertices then lack that attribute.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// Positions are relative to this, so that a survey in map coordinates stays sharp in f32.
    pub origin: Vec3,
    pub positions: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    /// Zero where the surface is flat.
    pub normals: Vec<[f32; 3]>,
    pub colors: Vec<[u16; 4]>,
    pub triangles: Primitives<3>,
    pub lines: Primitives<2>,
    pub points: Primitives<1>,
    pub parts: Vec<Part>,
    pub flights: Vec<Flight>,
}

impl Default for Mesh {
    fn default() -> Self {
        Self {
            origin: Vec3::zero(),
            positions: Vec::new(),
            uvs: Vec::new(),
            normals: Vec::new(),
            colors: Vec::new(),
            triangles: Primitives::default(),
            lines: Primitives::default(),
            points: Primitives::default(),
            parts: Vec::new(),
            flights: Vec::new(),
        }
    }
}

impl Mesh {
    pub fn add_part(
        &mut self,
        kind: PartKind,
        material: u32,
        solid: bool,
        name: Option<Arc<str>>,
    ) -> u32 {
        let part = Part { kind, material, solid, name, placement: 0 };
        if self.parts.last() != Some(&part) {
            self.parts.push(part);
        }
        self.parts.len() as u32 - 1
    }

    #[inline]
    pub fn add_vertex(&mut self, vertex: &Vertex) -> u32 {
        let index = self.positions.len();
        self.add_position(vertex.position);
        if let Some(uv) = vertex.uv {
            let uv = uv.map(|value| if value.is_finite() { value } else { 0.0 });
            extend_at(&mut self.uvs, index, [0.0; 2], &[uv]);
        }
        if let Some(normal) = vertex.normal {
            extend_at(&mut self.normals, index, [0.0; 3], &[narrow(unit_or_zero(widen(normal)))]);
        }
        if let Some(color) = vertex.color {
            let color = color.map(|channel| (channel * 65535.0 + 0.5) as u16);
            extend_at(&mut self.colors, index, WHITE, &[color]);
        }
        index as u32
    }

    #[inline]
    fn add_position(&mut self, position: Vec3) {
        if self.positions.is_empty() {
            self.origin = position.map(|value| (value / ORIGIN_GRID).round() * ORIGIN_GRID + 0.0);
        } else if !self.origin.is_zero() {
            self.abandon_origin_far_from(position);
        }
        self.positions.push(narrow(position - self.origin));
    }

    /// A huge floor can begin far out while the detail is near zero.
    fn abandon_origin_far_from(&mut self, position: Vec3) {
        for axis in 0..3 {
            let origin = self.origin[axis];
            if 2.0 * position[axis].abs() < (position[axis] - origin).abs() {
                for earlier in &mut self.positions {
                    earlier[axis] = (f64::from(earlier[axis]) + origin) as f32;
                }
                self.origin[axis] = 0.0;
            }
        }
    }

    #[inline]
    pub fn position(&self, vertex: u32) -> Vec3 {
        self.origin + widen(self.positions[vertex as usize])
    }

    #[inline]
    pub fn uv(&self, vertex: u32) -> [f32; 2] {
        self.uvs.get(vertex as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn normal(&self, vertex: u32) -> [f32; 3] {
        self.normals.get(vertex as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn color(&self, vertex: u32) -> [f32; 4] {
        let color = self.colors.get(vertex as usize).unwrap_or(&WHITE);
        color.map(|channel| f32::from(channel) / 65535.0)
    }

    pub fn vertex(&self, index: u32) -> Vertex {
        Vertex {
            position: self.position(index),
            uv: self.uvs.get(index as usize).copied(),
            normal: self.normals.get(index as usize).copied(),
            color: (self.colors.len() > index as usize).then(|| self.color(index)),
        }
    }

    /// Makes every vertex a point.
    pub fn show_as_points(&mut self, tag: Tag) {
        (0..self.positions.len() as u32).for_each(|vertex| self.points.push([vertex], tag));
    }

    #[inline]
    pub fn triangle(&self, index: u32) -> [Vec3; 3] {
        self.triangles.corners[index as usize].map(|vertex| self.position(vertex))
    }

    pub fn primitive_count(&self) -> u64 {
        (self.triangles.len() + self.lines.len() + self.points.len()) as u64
    }

    pub fn bounds(&self) -> Bounds {
        self.positions
            .iter()
            .copied()
            .map(Extent::point)
            .fold(Extent::EMPTY, Extent::union)
            .bounds()
            .moved(self.origin)
    }

    pub fn tags_mut(&mut self) -> impl Iterator<Item = &mut Tag> {
        self.triangles.tags.iter_mut().chain(&mut self.lines.tags).chain(&mut self.points.tags)
    }

    pub fn append(&mut self, mut other: Mesh, transform: &Mat4) {
        if self.positions.is_empty() && transform.is_one() {
            *self = other;
            return;
        }
        let first = self.positions.len();
        for vertex in 0..other.positions.len() as u32 {
            self.add_position(geometry::transform_point(transform, other.position(vertex)));
        }
        let normal_matrix = geometry::normal_matrix(transform);
        for normal in &mut other.normals {
            *normal = narrow(unit_or_zero(normal_matrix * widen(*normal)));
        }
        // The front of a triangle stays its front in a mirror.
        if geometry::mirrors(transform) {
            other.triangles.corners.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        extend_at(&mut self.uvs, first, [0.0; 2], &other.uvs);
        extend_at(&mut self.normals, first, [0.0; 3], &other.normals);
        extend_at(&mut self.colors, first, WHITE, &other.colors);
        self.triangles.append(&other.triangles, first as u32);
        self.lines.append(&other.lines, first as u32);
        self.points.append(&other.points, first as u32);
    }
}

#[inline]
fn extend_at<T: Copy>(list: &mut Vec<T>, index: usize, absent: T, values: &[T]) {
    if !values.is_empty() {
        if list.len() < index {
            list.resize(index, absent);
        }
        list.extend_from_slice(values);
    }
}
