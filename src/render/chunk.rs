//! The buffers of one branch of the scene, which are uploaded when it is first seen.

use super::failed;
use super::vertices::{Attributes, GpuChart, GpuVertex, Vertices};
use crate::base::Anchors;
use crate::base::diagnostic::Result;
use crate::base::geometry::{Bounds, Vec3, area_normal};
use crate::light::Charts;
use crate::scene::{Branch, Branches, Kind, Selection, is_cloud, spacing};
use crate::world::PRECISE_REACH;
use glium::IndexBuffer;
use glium::backend::Context;
use glium::index::PrimitiveType;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;

/// In spacings. Discs this wide leave few holes between points that are strewn at random.
const SPECK_WIDTH: f64 = 2.0;

/// What the primitives of one draw call share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shared {
    /// A node of the tree that the chunk is a branch of.
    cluster: u32,
    /// In a mesh's own chunk, the bare materials are left for each copy to fill in.
    pub material: u32,
    pub attributes: Attributes,
    anchor: u8,
    pub door: Option<u32>,
    /// Whether they are points of a cloud, which have widths.
    pub specks: bool,
    /// Whether they belong to one of the chunk's `shells`.
    pub is_shell: bool,
}

pub struct Batch {
    pub shared: Shared,
    /// What its positions are relative to.
    pub anchor: Vec3,
    pub indices: Range<usize>,
}

/// A mesh's chunk holds its offsets, and serves every copy. A merged one is in the world's coordinates.
pub struct Chunk {
    pub vertices: Vertices,
    pub indices: IndexBuffer<u16>,
    /// Around each closed copy in a charted chunk. From outside them all, their backs need not be drawn.
    pub shells: Vec<Bounds>,
    /// In order of cluster.
    batches: Vec<Batch>,
}

pub fn node_of(branch: Branch) -> u32 {
    let (Branch::Merged(node) | Branch::Apart(node) | Branch::Mesh { node, .. }) = branch;
    node
}

impl Chunk {
    /// `None` if it has nothing to draw. With a selection, it has only that. With
    /// charts, it is one cluster of one copy, and has normals and places on them.
    pub fn upload(
        context: &Rc<Context>,
        branches: &Branches,
        root: Branch,
        only: Option<Selection>,
        charts: Option<&Charts>,
    ) -> Result<Option<Self>> {
        let (scene, kind) = (branches.scene, branches.kind);
        let reach = match root {
            Branch::Mesh { instance, .. } if !scene.mesh(instance).is_widespread() => f64::INFINITY,
            Branch::Mesh { instance, .. } => PRECISE_REACH / scene.usage(instance).1.min(1.0),
            _ => PRECISE_REACH,
        };
        let count = branches.count(root) as usize;
        let mut gathering = Gathering {
            branches,
            only,
            charts,
            places: Vec::new(),
            shells: Vec::new(),
            anchors: Anchors::new(reach),
            primitives: Vec::with_capacity(count),
            vertices: Vec::with_capacity(count),
            welded: FxHashMap::with_capacity_and_hasher(
                if kind == Kind::Points { 0 } else { count },
                Default::default(),
            ),
        };
        gathering.add_branch(root);
        let Gathering { anchors, mut primitives, vertices, places, shells, .. } = gathering;
        if primitives.is_empty() {
            return Ok(None);
        }
        primitives.sort_by_key(|&(shared, _)| shared);

        let (topology, corners) = match kind {
            Kind::Triangles | Kind::Glass => (PrimitiveType::TrianglesList, 3),
            Kind::Lines => (PrimitiveType::LinesList, 2),
            Kind::Points => (PrimitiveType::Points, 1),
        };
        let (mut indices, mut batches, mut attributes) =
            (Vec::new(), Vec::new(), Attributes::default());
        for run in primitives.chunk_by(|a, b| a.0 == b.0) {
            let (shared, first) = (run[0].0, indices.len());
            indices.extend(run.iter().flat_map(|(_, own)| &own[..corners]));
            batches.push(Batch {
                shared,
                anchor: anchors.points[usize::from(shared.anchor)],
                indices: first..indices.len(),
            });
            attributes = attributes.union(shared.attributes);
        }
        let vertices = Vertices::upload(context, &vertices, attributes, &places)?;
        let indices = IndexBuffer::new(context, topology, &indices).map_err(failed)?;
        Ok(Some(Self { vertices, indices, shells, batches }))
    }

    pub fn batches_of(&self, cluster: u32) -> impl Iterator<Item = &Batch> {
        let first = self.batches.partition_point(|batch| batch.shared.cluster < cluster);
        self.batches[first..].iter().take_while(move |batch| batch.shared.cluster == cluster)
    }
}

struct Gathering<'a> {
    branches: &'a Branches<'a>,
    only: Option<Selection>,
    charts: Option<&'a Charts>,
    places: Vec<GpuChart>,
    shells: Vec<Bounds>,
    anchors: Anchors,
    primitives: Vec<(Shared, [u16; 3])>,
    vertices: Vec<GpuVertex>,
    /// Some formats repeat a vertex for each triangle, and a software renderer would shade each.
    welded: FxHashMap<([u64; 6], u32), u16>,
}

impl Gathering<'_> {
    fn add_branch(&mut self, branch: Branch) {
        if !self.branches.is_cluster(branch) {
            return self.branches.children(branch).for_each(|child| self.add_branch(child));
        }
        let scene = self.branches.scene;
        for (instance, primitives) in self.branches.contents(branch) {
            if self.branches.kind == Kind::Points && is_cloud(scene.mesh(instance)) {
                self.add_specks(branch, branch);
            } else if self.only.is_none_or(|only| scene.has_selection(instance, only)) {
                self.add_primitives(branch, instance, primitives, None);
            }
        }
    }

    /// A scan is dense near the scanner and sparse far off, so each leaf has a width of its own.
    fn add_specks(&mut self, cluster: Branch, branch: Branch) {
        let branches = self.branches;
        branches.children(branch).for_each(|child| self.add_specks(cluster, child));
        for (instance, points) in
            branches.contents(branch).filter(|_| branches.children(branch).next().is_none())
        {
            let width = SPECK_WIDTH * spacing(branches.scene.mesh(instance), points);
            self.add_primitives(cluster, instance, points, Some(width as f32));
        }
    }

    fn add_primitives(
        &mut self,
        cluster: Branch,
        instance: u32,
        primitives: &[u32],
        width: Option<f32>,
    ) {
        let (scene, kind) = (self.branches.scene, self.branches.kind);
        let (mesh, mut attributes) = (scene.mesh(instance), Attributes::of(scene.mesh(instance)));
        attributes.uvs[0] |= width.is_some();
        let baked = matches!(cluster, Branch::Merged(_)).then(|| scene.placement(instance));
        let for_normals =
            baked.filter(|_| attributes.normals).map(|placement| placement.for_normals());
        attributes.normals |= self.charts.is_some();
        let is_shell = self.charts.is_some() && scene.hides_its_backs(instance);
        self.shells
            .extend(is_shell.then(|| scene.placement(instance).bounds(&mesh.extent.bounds())));
        let mirrors = baked.is_some_and(|placement| placement.mirrors());
        for &primitive in primitives {
            let face = scene.face(instance, kind, primitive);
            if !scene.is_shown(face) || self.only.is_some_and(|only| !scene.is_selected(face, only))
            {
                continue;
            }
            let corners = kind.primitive(mesh, primitive).0;
            let mut points = [crate::base::geometry::ZERO; 3];
            for (point, &corner) in points.iter_mut().zip(corners) {
                *point = baked
                    .map_or(mesh.offset(corner), |placement| placement.point(mesh.offset(corner)));
            }
            let chart = match self.charts.map(|charts| charts.chart_of(instance, primitive)) {
                Some(None) => continue,
                chart => self.charts.zip(chart.flatten()),
            };
            let (anchor, mut indices) = (self.anchors.pick(&points[..corners.len()]), [0; 3]);
            for ((index, &corner), point) in indices.iter_mut().zip(corners).zip(points) {
                let position = point - self.anchors.points[anchor];
                let vertex = GpuVertex::of(mesh, corner, position, for_normals.as_ref());
                let Some((charts, chart)) = chart else {
                    *index =
                        self.add_vertex(width.map_or(vertex, |width| vertex.with_width(width)), 0);
                    continue;
                };
                *index = self.add_vertex(
                    vertex.facing(area_normal(points) * if mirrors { -1.0 } else { 1.0 }),
                    chart,
                );
                let in_world = scene.instance(instance).at_rest.point(mesh.offset(corner));
                self.places
                    .resize_with(self.vertices.len(), || charts.locate(chart, in_world).into());
            }
            if mirrors {
                indices[1..corners.len()].reverse();
            }
            let material = if baked.is_some() {
                scene.world.material_of(face)
            } else {
                mesh.part(face.tag).material
            };
            let shared = Shared {
                cluster: node_of(cluster),
                material,
                attributes,
                anchor: anchor as u8,
                door: scene.door_of(face),
                specks: width.is_some(),
                is_shell,
            };
            self.primitives.push((shared, indices));
        }
    }

    #[inline(always)]
    fn add_vertex(&mut self, vertex: GpuVertex, chart: u32) -> u16 {
        let mut add = || {
            self.vertices.push(vertex);
            (self.vertices.len() - 1) as u16
        };
        match self.branches.kind {
            Kind::Points => add(),
            _ => *self.welded.entry((vertex.bits(), chart)).or_insert_with(add),
        }
    }
}
