//! Defines an indexed mesh of triangles, lines and points, with f32 positions from an f64 origin.

use super::primitives::{Points, Primitives, Tag, keep};
use super::{Flight, Part, PartKind};
use crate::base::geometry::{Vec3, ZERO, narrow, unit_or_zero, widen};
use crate::base::tree::Extent;
use rayon::prelude::*;
use std::sync::Arc;

pub const UV_SETS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    pub position: Vec3,
    /// S and T, with T = 0 at the image's bottom row.
    pub uv: Option<[f32; 2]>,
    pub second_uv: Option<[f32; 2]>,
    pub normal: Option<[f32; 3]>,
    /// The colour is linear, with alpha.
    pub color: Option<[f32; 4]>,
}

impl Vertex {
    pub fn at(position: Vec3) -> Self {
        Self { position, uv: None, second_uv: None, normal: None, color: None }
    }
}

const WHITE: [u16; 4] = [u16::MAX; 4];

pub const VERTICES_A_JOB: usize = 65_536;

/// Origins are multiples of this, so a world near zero keeps its own numbers.
const ORIGIN_GRID: f64 = 1024.0;
/// Within this of its origin, f32 holds a position to about a ten-thousandth of a unit.
pub const PRECISE_REACH: f64 = 2048.0;

/// A list of attributes may be shorter than `positions`. Later vertices then lack that attribute,
/// and a mesh pays nothing for one that it never has.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// Positions are relative to this, so that a survey in map coordinates stays sharp in f32.
    pub origin: Vec3,
    pub positions: Vec<[f32; 3]>,
    /// What f32 left out, in a mesh too widespread for any one origin.
    remainders: Vec<[f32; 3]>,
    pub uvs: [Vec<[f32; 2]>; UV_SETS],
    /// A normal is zero where the surface is shaded flat.
    pub normals: Vec<[f32; 3]>,
    pub colors: Vec<[u16; 4]>,
    pub triangles: Primitives<3>,
    pub lines: Primitives<2>,
    pub points: Points,
    pub parts: Vec<Part>,
    pub flights: Vec<Flight>,
    /// Bounds the positions, once the mesh is settled.
    pub extent: Extent,
}

impl Default for Mesh {
    fn default() -> Self {
        Self {
            origin: ZERO,
            positions: Vec::new(),
            remainders: Vec::new(),
            uvs: Default::default(),
            normals: Vec::new(),
            colors: Vec::new(),
            triangles: Primitives::default(),
            lines: Primitives::default(),
            points: Points::default(),
            parts: Vec::new(),
            flights: Vec::new(),
            extent: Extent::EMPTY,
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
        self.add(Part { kind, material, solid, name, values: None })
    }

    /// Returns its index, which it shares with the last part if they are the same.
    pub fn add(&mut self, part: Part) -> u32 {
        if self.parts.last() != Some(&part) {
            self.parts.push(part);
        }
        self.parts.len() as u32 - 1
    }

    #[inline]
    pub fn add_vertex(&mut self, vertex: &Vertex) -> u32 {
        let (index, offset) = (self.positions.len(), vertex.position - self.origin);
        self.positions.push(narrow(offset));
        if is_far(offset) {
            self.keep_remainder(index, offset);
        }
        for (list, uv) in self.uvs.iter_mut().zip([vertex.uv, vertex.second_uv]) {
            if let Some(uv) = uv {
                put(list, index, [0.0; 2], finite(uv));
            }
        }
        if let Some(normal) = vertex.normal {
            put(&mut self.normals, index, [0.0; 3], normalized(normal));
        }
        if let Some(color) = vertex.color {
            put(&mut self.colors, index, WHITE, pack_color(color));
        }
        index as u32
    }

    /// Adds many vertices on every core. They must all have the attributes that the first has.
    pub fn add_vertices<E: Send>(
        &mut self,
        count: usize,
        vertex: impl Fn(usize) -> Result<Vertex, E> + Sync,
    ) -> Result<(), E> {
        let (first, start, origin) = (vertex(0)?, self.positions.len(), self.origin);
        let [uvs, second_uvs] = &mut self.uvs;
        let mut lists = (
            stretches(uvs, first.uv.map(|_| [0.0; 2]), start + count, count),
            stretches(second_uvs, first.second_uv.map(|_| [0.0; 2]), start + count, count),
            stretches(&mut self.normals, first.normal.map(|_| [0.0; 3]), start + count, count),
            stretches(&mut self.colors, first.color.map(|_| WHITE), start + count, count),
        );
        let positions = stretches(&mut self.positions, Some([0.0; 3]), start + count, count);
        let jobs = positions.map(|positions| {
            (positions, lists.0.next(), lists.1.next(), lists.2.next(), lists.3.next())
        });
        let jobs = Vec::from_iter(jobs).into_par_iter().enumerate();
        let far =
            jobs.map(|(job, (positions, mut uvs, mut second_uvs, mut normals, mut colors))| {
                let mut far = Vec::new();
                for (at, position) in positions.iter_mut().enumerate() {
                    let index = job * VERTICES_A_JOB + at;
                    let (Vertex { uv, second_uv, normal, color, .. }, offset) =
                        vertex(index).map(|it| (it, it.position - origin))?;
                    *position = narrow(offset);
                    far.extend(
                        (is_far(offset) && widen(*position) != offset)
                            .then_some((start + index, offset)),
                    );
                    set(&mut uvs, at, uv.map(finite));
                    set(&mut second_uvs, at, second_uv.map(finite));
                    set(&mut normals, at, normal.map(normalized));
                    set(&mut colors, at, color.map(pack_color));
                }
                Ok(far)
            });
        for far in far.collect::<Vec<_>>() {
            far?.into_iter().for_each(|(index, offset)| self.keep_remainder(index, offset));
        }
        Ok(())
    }

    /// Changes the colour of a vertex, which must have been added with one.
    pub fn repaint(&mut self, vertex: u32, color: [f32; 4]) {
        self.colors[vertex as usize] = pack_color(color);
    }

    fn keep_remainder(&mut self, index: usize, offset: Vec3) {
        let remainder = narrow(offset - widen(self.positions[index]));
        if remainder != [0.0; 3] {
            put(&mut self.remainders, index, [0.0; 3], remainder);
        }
    }

    /// Removes the vertices that are NaN or infinite, with all that they are corners of. Returns how
    /// many triangles, lines and points that was, and the line of one, if it was any.
    pub fn drop_non_finite(&mut self) -> Option<([u64; 3], u32)> {
        let is_bad = |position: &[f32; 3]| !position.iter().all(|value| value.is_finite());
        if !self.positions.iter().any(is_bad) {
            return None;
        }
        let is_bad: Vec<bool> = self.positions.iter().map(is_bad).collect();
        let removed = [
            self.triangles.remove_touching(&is_bad),
            self.lines.remove_touching(&is_bad),
            self.points.list().remove_touching(&is_bad),
        ];
        self.drop_unused_vertices();
        Some((removed.map(|(count, _)| count), removed.iter().find_map(|&(_, line)| line)?))
    }

    fn drop_unused_vertices(&mut self) {
        let mut used = vec![false; self.positions.len()];
        self.corners_mut().for_each(|corner| used[*corner as usize] = true);
        let number =
            |next: &mut u32, &used: &bool| Some(std::mem::replace(next, *next + u32::from(used)));
        let numbers: Vec<u32> = used.iter().scan(0, number).collect();
        self.corners_mut().for_each(|corner| *corner = numbers[*corner as usize]);
        for list in [&mut self.positions, &mut self.remainders, &mut self.normals] {
            keep(list, &used);
        }
        self.uvs.iter_mut().for_each(|list| keep(list, &used));
        keep(&mut self.colors, &used);
    }

    fn corners_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        (self.triangles.corners.as_flattened_mut().iter_mut())
            .chain(self.lines.corners.as_flattened_mut())
            .chain(self.points.list().corners.as_flattened_mut())
    }

    /// Call once the mesh is whole. Moves the origin to where most of it is.
    pub fn settle(&mut self) {
        debug_assert_eq!(self.origin, ZERO);
        let origin = self.median().map(|at| (at / ORIGIN_GRID).round() * ORIGIN_GRID + 0.0);
        if origin != ZERO {
            let remainders = std::mem::take(&mut self.remainders);
            for index in 0..self.positions.len() {
                let remainder = remainders.get(index).copied().unwrap_or_default();
                let offset = widen(self.positions[index]) - origin + widen(remainder);
                self.positions[index] = narrow(offset);
                if offset.x.abs().max(offset.y.abs()).max(offset.z.abs()) > PRECISE_REACH {
                    self.keep_remainder(index, offset);
                }
            }
            self.origin = origin;
        }
        let around = |some: &[[f32; 3]]| {
            some.iter().copied().map(Extent::point).fold(Extent::EMPTY, Extent::union)
        };
        self.extent = match self.positions.len() > VERTICES_A_JOB {
            true => self
                .positions
                .par_chunks(VERTICES_A_JOB)
                .map(around)
                .reduce(|| Extent::EMPTY, Extent::union),
            false => around(&self.positions),
        };
        match self.is_widespread() {
            true => self.extent = self.extent.padded(),
            false => self.remainders = Vec::new(),
        }
    }

    fn median(&self) -> Vec3 {
        const SAMPLES: usize = 255;
        let samples = || self.positions.iter().step_by(self.positions.len() / SAMPLES + 1);
        Vec3::from([0, 1, 2].map(|axis| {
            let mut values: Vec<f32> = samples().map(|position| position[axis]).collect();
            values.sort_by(f32::total_cmp);
            values.get(values.len() / 2).map_or(0.0, |&value| value.into())
        }))
    }

    pub fn is_widespread(&self) -> bool {
        self.extent.bounds().reach() > PRECISE_REACH
    }

    /// The position of a vertex, relative to the mesh's origin.
    #[inline]
    pub fn offset(&self, vertex: u32) -> Vec3 {
        let near = widen(self.positions[vertex as usize]);
        self.remainders.get(vertex as usize).map_or(near, |&remainder| near + widen(remainder))
    }

    #[inline]
    pub fn position(&self, vertex: u32) -> Vec3 {
        self.origin + self.offset(vertex)
    }

    /// Bounds these vertices, relative to the mesh's origin.
    #[inline(always)]
    pub fn extent_of(&self, vertices: &[u32]) -> Extent {
        let point = |&vertex: &u32| Extent::point(self.positions[vertex as usize]);
        let extent = vertices[1..].iter().map(point).fold(point(&vertices[0]), Extent::union);
        if self.remainders.is_empty() { extent } else { extent.padded() }
    }

    #[inline(always)]
    pub fn triangle_extent(&self, index: u32) -> Extent {
        self.extent_of(&self.triangles.corners[index as usize])
    }

    #[inline]
    pub fn uv(&self, set: usize, vertex: u32) -> [f32; 2] {
        self.uvs[set].get(vertex as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn normal(&self, vertex: u32) -> [f32; 3] {
        self.normals.get(vertex as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn packed_color(&self, vertex: u32) -> [u16; 4] {
        self.colors.get(vertex as usize).copied().unwrap_or(WHITE)
    }

    #[inline]
    pub fn color(&self, vertex: u32) -> [f32; 4] {
        self.packed_color(vertex).map(|channel| f32::from(channel) / 65535.0)
    }

    pub fn vertex(&self, index: u32) -> Vertex {
        let [uv, second_uv] = self.uvs.each_ref().map(|list| list.get(index as usize).copied());
        Vertex {
            position: self.position(index),
            uv,
            second_uv,
            normal: self.normals.get(index as usize).copied(),
            color: (self.colors.len() > index as usize).then(|| self.color(index)),
        }
    }

    #[inline]
    pub fn part(&self, tag: Tag) -> &Part {
        &self.parts[tag.part as usize]
    }

    /// Makes every vertex a point.
    pub fn show_as_points(&mut self, tag: Tag) {
        self.points = Points::cloud(self.positions.len() as u32, tag);
    }

    /// The position of a point, relative to the mesh's origin.
    #[inline]
    pub fn point(&self, point: u32) -> Vec3 {
        self.offset(self.points.get(point).0)
    }

    /// The corners of a triangle, relative to the mesh's origin.
    #[inline(always)]
    pub fn triangle(&self, index: u32) -> [Vec3; 3] {
        let [a, b, c] = self.triangles.corners[index as usize];
        [self.offset(a), self.offset(b), self.offset(c)]
    }

    pub fn primitive_count(&self) -> u64 {
        (self.triangles.len() + self.lines.len() + self.points.len()) as u64
    }

    pub fn tags_mut(&mut self) -> impl Iterator<Item = &mut Tag> {
        self.triangles.tags.iter_mut().chain(&mut self.lines.tags).chain(self.points.tags_mut())
    }
}

/// Whether f32 may lose something of an offset that another origin would have kept.
#[inline]
fn is_far(offset: Vec3) -> bool {
    offset.x.abs().max(offset.y.abs()).max(offset.z.abs()) > ORIGIN_GRID / 2.0
}

#[inline]
fn finite(uv: [f32; 2]) -> [f32; 2] {
    uv.map(|value| if value.is_finite() { value } else { 0.0 })
}

#[inline]
fn normalized(normal: [f32; 3]) -> [f32; 3] {
    narrow(unit_or_zero(widen(normal)))
}

/// Lengthens a list that has a filler, and divides its last `count` items into jobs.
fn stretches<T: Copy + Send>(
    list: &mut Vec<T>,
    filler: Option<T>,
    length: usize,
    count: usize,
) -> std::slice::ChunksMut<'_, T> {
    filler
        .into_iter()
        .for_each(|filler| list.par_extend(rayon::iter::repeat_n(filler, length - list.len())));
    let first = filler.map_or(list.len(), |_| length - count);
    list[first..].chunks_mut(VERTICES_A_JOB)
}

#[inline]
fn set<T>(list: &mut Option<&mut [T]>, at: usize, value: Option<T>) {
    if let Some((list, value)) = list.as_mut().zip(value) {
        list[at] = value;
    }
}

#[inline]
fn pack_color(color: [f32; 4]) -> [u16; 4] {
    color.map(|channel| (channel * 65535.0 + 0.5) as u16)
}

#[inline]
fn put<T: Copy>(list: &mut Vec<T>, index: usize, absent: T, value: T) {
    if list.len() < index {
        list.resize(index, absent);
    }
    list.push(value);
}
