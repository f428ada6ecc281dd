//! Vertex and index buffers. Triangles are uploaded a chunk at a time, when first seen.

use super::failed;
use crate::base::diagnostic::Result;
use crate::base::tree::Tree;
use crate::scene::Scene;
use crate::world::{Alpha, Mesh, Primitives};
use glium::backend::Context;
use glium::index::PrimitiveType;
use glium::{IndexBuffer, VertexBuffer};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

/// The highest tree node with no more triangles than this is a chunk, which has buffers of its own.
pub const CHUNK_TRIANGLES: usize = 8192;
/// Likewise a cluster, which is culled as one.
pub const CLUSTER_TRIANGLES: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct GpuVertex {
    pub position: [f32; 3],
    pub uv: [f32; 2],
    pub normal: [f32; 3],
    pub color: [f32; 4],
}

glium::implement_vertex!(GpuVertex, position, uv, normal, color);

impl GpuVertex {
    pub fn of(mesh: &Mesh, vertex: u32) -> Self {
        Self {
            position: mesh.positions[vertex as usize],
            uv: mesh.uv(vertex),
            normal: mesh.normal(vertex),
            color: mesh.color(vertex),
        }
    }

    pub fn lerp(&self, other: &Self, fraction: f32) -> Self {
        fn mix<const N: usize>(from: [f32; N], to: [f32; N], fraction: f32) -> [f32; N] {
            std::array::from_fn(|at| from[at] + (to[at] - from[at]) * fraction)
        }
        Self {
            position: mix(self.position, other.position, fraction),
            uv: mix(self.uv, other.uv, fraction),
            normal: mix(self.normal, other.normal, fraction),
            color: mix(self.color, other.color, fraction),
        }
    }

    fn bits(&self) -> ([u32; 3], [u32; 2], [u32; 3], [u32; 4]) {
        (
            bytemuck::cast(self.position),
            bytemuck::cast(self.uv),
            bytemuck::cast(self.normal),
            bytemuck::cast(self.color),
        )
    }
}

/// The triangles of one cluster that share a material.
pub struct Batch {
    pub cluster: u32,
    pub material: u32,
    pub indices: Range<usize>,
}

pub struct Chunk {
    pub vertices: VertexBuffer<GpuVertex>,
    pub indices: IndexBuffer<u16>,
    /// In order of cluster.
    batches: Vec<Batch>,
}

impl Chunk {
    /// `None` if it has nothing to draw. Translucent triangles are left out unless `all` are wanted.
    pub fn upload(
        context: &Rc<Context>,
        scene: &Scene,
        piece: usize,
        node: u32,
        all: bool,
    ) -> Result<Option<Self>> {
        let (world, tree) = (&scene.world, &scene.trees[piece]);
        let mesh = &world.pieces[piece].mesh;
        let mut triangles = Vec::with_capacity(tree.items(node).len());
        for_each_cluster(tree, node, &mut |cluster| {
            for &triangle in tree.items(cluster) {
                let tag = mesh.triangles.tags[triangle as usize];
                if scene.is_shown(tag) && (all || world.material(tag).alpha != Alpha::Blend) {
                    triangles.push((world.part(tag).material, cluster, triangle));
                }
            }
        });
        if triangles.is_empty() {
            return Ok(None);
        }
        triangles.sort_by_key(|&(material, cluster, _)| (cluster, material));

        let (mut vertices, mut indices, mut batches) =
            (Vec::new(), Vec::with_capacity(3 * triangles.len()), Vec::new());
        let mut welded = FxHashMap::with_capacity_and_hasher(triangles.len(), Default::default());
        for batch in triangles.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            batches.push(Batch {
                material: batch[0].0,
                cluster: batch[0].1,
                indices: indices.len()..indices.len() + 3 * batch.len(),
            });
            for corner in
                batch.iter().flat_map(|&(.., triangle)| mesh.triangles.corners[triangle as usize])
            {
                let vertex = GpuVertex::of(mesh, corner);
                indices.push(*welded.entry(vertex.bits()).or_insert_with(|| {
                    vertices.push(vertex);
                    (vertices.len() - 1) as u16
                }));
            }
        }
        let vertices = VertexBuffer::new(context, &vertices).map_err(failed)?;
        let indices =
            IndexBuffer::new(context, PrimitiveType::TrianglesList, &indices).map_err(failed)?;
        Ok(Some(Self { vertices, indices, batches }))
    }

    pub fn batches_of(&self, cluster: u32) -> impl Iterator<Item = &Batch> {
        let first = self.batches.partition_point(|batch| batch.cluster < cluster);
        self.batches[first..].iter().take_while(move |batch| batch.cluster == cluster)
    }
}

fn for_each_cluster(tree: &Tree, node: u32, visit: &mut impl FnMut(u32)) {
    match tree.children(node).filter(|_| tree.items(node).len() > CLUSTER_TRIANGLES) {
        Some(children) => {
            children.into_iter().for_each(|child| for_each_cluster(tree, child, visit))
        }
        None => visit(node),
    }
}

/// Lines or points of one piece that share a material.
pub struct Marks {
    pub piece: usize,
    pub material: u32,
    pub kind: PrimitiveType,
    pub vertices: VertexBuffer<GpuVertex>,
}

impl Marks {
    pub fn upload_all(context: &Rc<Context>, scene: &Scene) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for (piece, mesh) in scene.world.pieces.iter().map(|piece| &piece.mesh).enumerate() {
            Self::upload(context, scene, piece, &mesh.lines, PrimitiveType::LinesList, &mut all)?;
            Self::upload(context, scene, piece, &mesh.points, PrimitiveType::Points, &mut all)?;
        }
        Ok(all)
    }

    fn upload<const N: usize>(
        context: &Rc<Context>,
        scene: &Scene,
        piece: usize,
        marks: &Primitives<N>,
        kind: PrimitiveType,
        all: &mut Vec<Self>,
    ) -> Result<()> {
        /// Keeps the copy in hand small while a huge point cloud goes up.
        const VERTICES_A_BUFFER: usize = 1 << 18;
        let mut by_material = BTreeMap::<u32, Vec<u32>>::new();
        for (corners, tag) in marks.iter().filter(|&(_, tag)| scene.is_shown(tag)) {
            by_material.entry(scene.world.part(tag).material).or_default().extend(corners);
        }
        for (material, corners) in by_material {
            for corners in corners.chunks(VERTICES_A_BUFFER) {
                let vertices: Vec<_> = corners
                    .iter()
                    .map(|&corner| GpuVertex::of(&scene.world.pieces[piece].mesh, corner))
                    .collect();
                all.push(Self {
                    piece,
                    material,
                    kind,
                    vertices: VertexBuffer::new(context, &vertices).map_err(failed)?,
                });
            }
        }
        Ok(())
    }
}
