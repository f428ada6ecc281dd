//! Vertices as OpenGL holds them: a buffer for each attribute that they have, and none for the rest.

use super::failure::failed;
use super::variant::{Attributes, Variant};
use crate::base::diagnostic::Result;
use crate::base::geometry::{Bounds, Mat3, Vec3, narrow, unit_or_zero, widen};
use crate::world::{Mesh, UV_SETS};
use bytemuck::{Pod, Zeroable};
use cgmath::InnerSpace;
use glium::backend::Context;
use glium::index::PrimitiveType;
use glium::vertex::{MultiVerticesSource, VerticesSource};
use glium::{IndexBuffer, VertexBuffer};
use std::rc::Rc;

/// Indices of 16 bits reach this many triangles that share no vertices.
pub const MOST_LOOSE_TRIANGLES: usize = u16::MAX as usize / 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GpuVertex {
    pub position: [f32; 3],
    pub uvs: [[f32; 2]; UV_SETS],
    pub normal: [f32; 3],
    pub color: [u16; 4],
}

impl GpuVertex {
    /// A mesh's vertex at another position, with its normal turned if a matrix is given.
    #[inline]
    pub fn of(mesh: &Mesh, vertex: u32, position: Vec3, for_normals: Option<&Mat3>) -> Self {
        let normal = mesh.normal(vertex);
        Self {
            position: narrow(position),
            uvs: std::array::from_fn(|set| mesh.uv(set, vertex)),
            normal: for_normals.map_or(normal, |turn| narrow(unit_or_zero(turn * widen(normal)))),
            color: mesh.packed_color(vertex),
        }
    }

    pub fn plain(position: Vec3, normal: Vec3) -> Self {
        Self { position: narrow(position), normal: narrow(normal), ..Self::zeroed() }
    }

    /// Turns the normal to the side of `front`, or takes `front` if the vertex has no normal.
    pub fn facing(mut self, front: Vec3) -> Self {
        /// Rounding lets the triangles of one plane share their vertices.
        const STEPS: f64 = 1024.0;
        let own = widen(self.normal);
        let flat = unit_or_zero(front).map(|at| (at * STEPS).round() / STEPS + 0.0);
        self.normal =
            narrow(if self.normal == [0.0; 3] { flat } else { own * own.dot(front).signum() });
        self
    }

    /// A splat has no texture, so its width takes the place of its first texture coordinate.
    pub fn with_width(mut self, width: f32) -> Self {
        self.uvs[0][0] = width;
        self
    }

    pub fn lerp(&self, other: &Self, fraction: f32) -> Self {
        fn mix<const N: usize>(from: [f32; N], to: [f32; N], fraction: f32) -> [f32; N] {
            std::array::from_fn(|at| from[at] + (to[at] - from[at]) * fraction)
        }
        let color = mix(self.color.map(f32::from), other.color.map(f32::from), fraction);
        Self {
            position: mix(self.position, other.position, fraction),
            uvs: std::array::from_fn(|set| mix(self.uvs[set], other.uvs[set], fraction)),
            normal: mix(self.normal, other.normal, fraction),
            color: color.map(|channel| channel.round() as u16),
        }
    }

    pub fn bits(self) -> [u64; 6] {
        bytemuck::cast(self)
    }
}

macro_rules! streams {
    ($($name:ident { $field:ident: $kind:ty, normalize($normalize:expr) })*) => {$(
        #[derive(Clone, Copy)]
        struct $name { $field: $kind }
        glium::implement_vertex!($name, $field normalize($normalize));
    )*};
}

streams! {
    Position { position: [f32; 3], normalize(false) }
    FirstUv { uv0: [f32; 2], normalize(false) }
    SecondUv { uv1: [f32; 2], normalize(false) }
    Normal { normal: [f32; 3], normalize(false) }
    Color { color: [u16; 4], normalize(true) }
}

/// A vertex's lightmap coordinates. See `Charts::locate`.
#[derive(Clone, Copy, Default)]
pub struct GpuChart {
    chart: [f32; 2],
    page: [f32; 3],
}

glium::implement_vertex!(GpuChart, chart, page);

impl From<([f32; 2], [f32; 3])> for GpuChart {
    fn from((chart, page): ([f32; 2], [f32; 3])) -> Self {
        Self { chart, page }
    }
}

pub struct Vertices {
    places: Option<VertexBuffer<GpuChart>>,
    positions: Option<VertexBuffer<Position>>,
    first_uvs: Option<VertexBuffer<FirstUv>>,
    second_uvs: Option<VertexBuffer<SecondUv>>,
    normals: Option<VertexBuffer<Normal>>,
    colors: Option<VertexBuffer<Color>>,
}

impl Vertices {
    pub fn upload(
        context: &Rc<Context>,
        all: &[GpuVertex],
        has: Attributes,
        places: &[GpuChart],
    ) -> Result<Self> {
        let of = |is_present: bool| all.iter().take(if is_present { all.len() } else { 0 });
        Ok(Self {
            places: stream(context, places.iter().copied())?,
            positions: stream(context, of(true).map(|it| Position { position: it.position }))?,
            first_uvs: stream(context, of(has.uvs[0]).map(|it| FirstUv { uv0: it.uvs[0] }))?,
            second_uvs: stream(context, of(has.uvs[1]).map(|it| SecondUv { uv1: it.uvs[1] }))?,
            normals: stream(context, of(has.normals).map(|it| Normal { normal: it.normal }))?,
            colors: stream(context, of(has.colors).map(|it| Color { color: it.color }))?,
        })
    }

    /// The buffers that this shader reads.
    pub fn streams(&self, variant: &Variant) -> VertexStreams<'_> {
        let streams = [
            self.positions.as_ref().map(Into::into),
            self.first_uvs.as_ref().filter(|_| variant.reads_uv_set(0)).map(Into::into),
            self.second_uvs.as_ref().filter(|_| variant.reads_uv_set(1)).map(Into::into),
            self.normals.as_ref().filter(|_| variant.smooth || variant.charted).map(Into::into),
            self.places.as_ref().filter(|_| variant.charted).map(Into::into),
            self.colors.as_ref().filter(|_| variant.vertex_colors).map(Into::into),
        ];
        VertexStreams(streams.into_iter().flatten().collect())
    }
}

/// Uploads a buffer, unless it would be empty.
pub fn stream<T: glium::Vertex>(
    context: &Rc<Context>,
    values: impl Iterator<Item = T>,
) -> Result<Option<VertexBuffer<T>>> {
    let values: Vec<T> = values.collect();
    (!values.is_empty()).then(|| VertexBuffer::new(context, &values).map_err(failed)).transpose()
}

/// The indices of loose triangles, which use this many vertices in order.
pub fn in_order(context: &Rc<Context>, vertices: usize) -> Result<IndexBuffer<u16>> {
    let indices: Vec<u16> = (0..vertices as u16).collect();
    IndexBuffer::new(context, PrimitiveType::TrianglesList, &indices).map_err(failed)
}

#[derive(Clone)]
pub struct VertexStreams<'a>(pub Vec<VerticesSource<'a>>);

impl<'a> MultiVerticesSource<'a> for VertexStreams<'a> {
    type Iterator = std::vec::IntoIter<VerticesSource<'a>>;

    fn iter(self) -> Self::Iterator {
        self.0.into_iter()
    }
}

/// The rows of one copy's transform, for drawing many in one call.
#[derive(Clone, Copy, Default)]
pub struct GpuCopy {
    pub row0: [f32; 4],
    pub row1: [f32; 4],
    pub row2: [f32; 4],
    /// The copy's mean irradiance, and the visibility of the sun.
    pub probe: [f32; 4],
}

glium::implement_vertex!(GpuCopy, row0, row1, row2, probe);

pub fn bounds_of(vertices: &[GpuVertex]) -> Bounds {
    Bounds::around(vertices.iter().map(|vertex| widen(vertex.position)))
}
