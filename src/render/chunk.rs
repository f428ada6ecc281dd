//! The buffers of one branch of the scene, which are uploaded when it is first seen.

use super::batching::BatchKey;
use super::chunk_builder::ChunkBuilder;
use super::detail::{Lod, impostor::Impostor};
use super::failure::failed;
use super::textures::ImpostorMaps;
use super::variant::Attributes;
use super::vertices::Vertices;
use crate::base::diagnostic::Result;
use crate::base::geometry::{Bounds, Vec3};
use crate::light::Charts;
use crate::scene::{Branch, Branches, Selections};
use glium::IndexBuffer;
use glium::backend::Context;
use glium::index::PrimitiveType::{LinesList, Points, TrianglesList};
use std::ops::Range;
use std::rc::Rc;

pub struct Batch {
    pub key: BatchKey,
    /// The point that the batch's positions are relative to.
    pub anchor: Vec3,
    pub indices: Range<usize>,
}

/// A mesh's chunk is in the mesh's space, and serves every copy. A merged chunk is in the world's.
pub struct Chunk {
    pub vertices: Vertices,
    pub indices: IndexBuffer<u16>,
    /// The bounds of each closed copy in a charted chunk. From outside them all, back faces are culled.
    pub shells: Vec<Bounds>,
    pub impostor: Option<ImpostorMaps>,
    /// The batches are sorted by cluster.
    batches: Vec<Batch>,
}

impl Chunk {
    /// Returns `None` if there is nothing to draw. With `only`, the chunk holds just those selections. With
    /// charts, it is one cluster of one copy, and has normals and lightmap coordinates.
    pub fn upload(
        context: &Rc<Context>,
        branches: &Branches,
        root: Branch,
        only: Option<&Selections>,
        charts: Option<&Charts>,
    ) -> Result<Option<Self>> {
        let count = branches.count(root) as usize;
        let mut builder = ChunkBuilder::new(branches, root, count, only, charts);
        builder.add_branch(root);
        Self::of(context, builder)
    }

    /// The chunk of a LOD is one cluster, which has the branch's number.
    pub fn of_lod(
        context: &Rc<Context>,
        branches: &Branches,
        root: Branch,
        lod: &Lod,
    ) -> Result<Option<Self>> {
        let mut builder = ChunkBuilder::new(branches, root, 0, None, None);
        match (lod, root) {
            (Lod::Surface(surface), _) => builder.add_surface(root, surface),
            (Lod::Impostor(Impostor { card, picture }), _) => {
                builder.add_surface(root, card);
                let impostor = Some(ImpostorMaps::upload(context, picture)?);
                return Ok(Self::of(context, builder)?.map(|chunk| Self { impostor, ..chunk }));
            }
            (Lod::Splats(splats), Branch::Mesh { instance, .. }) => {
                for alike in splats.chunk_by(|a, b| a.1 == b.1) {
                    let points: Vec<u32> = alike.iter().map(|&(point, _)| point).collect();
                    builder.add_primitives(root, instance, &points, Some(alike[0].1));
                }
            }
            (Lod::Splats(_), _) => {}
        }
        Self::of(context, builder)
    }

    fn of(context: &Rc<Context>, builder: ChunkBuilder) -> Result<Option<Self>> {
        let ChunkBuilder { branches, anchors, mut primitives, vertices, places, shells, .. } =
            builder;
        if primitives.is_empty() {
            return Ok(None);
        }
        primitives.sort_by_key(|&(key, _)| key);

        let corners = branches.kind.corners();
        let topology = [Points, LinesList, TrianglesList][corners - 1];
        let (mut indices, mut batches) = (Vec::new(), Vec::new());
        let mut attributes = Attributes::default();
        for run in primitives.chunk_by(|a, b| a.0 == b.0) {
            let (key, first) = (run[0].0, indices.len());
            indices.extend(run.iter().flat_map(|(_, own)| &own[..corners]));
            let anchor = anchors.points[usize::from(key.anchor)];
            batches.push(Batch { key, anchor, indices: first..indices.len() });
            attributes = attributes.union(key.attributes);
        }
        let vertices = Vertices::upload(context, &vertices, attributes, &places)?;
        let indices = IndexBuffer::new(context, topology, &indices).map_err(failed)?;
        Ok(Some(Self { vertices, indices, shells, impostor: None, batches }))
    }

    pub fn batches_of(&self, cluster: u32) -> impl Iterator<Item = &Batch> {
        let first = self.batches.partition_point(|batch| batch.key.cluster < cluster);
        self.batches[first..].iter().take_while(move |batch| batch.key.cluster == cluster)
    }
}
