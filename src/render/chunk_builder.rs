//! Collects the vertices and primitives of a chunk.

use super::batching::{BatchKey, SPLAT_WIDTH, node_of};
use super::detail::Surface;
use super::variant::Attributes;
use super::vertices::{GpuChart, GpuVertex};
use crate::base::Anchors;
use crate::base::geometry::{Bounds, ZERO, area_normal, narrow};
use crate::light::Charts;
use crate::scene::{Branch, Branches, Kind, Selections, is_cloud, spacing};
use crate::world::PRECISE_REACH;
use rustc_hash::FxHashMap;

pub struct ChunkBuilder<'a> {
    pub branches: &'a Branches<'a>,
    only: Option<&'a Selections>,
    charts: Option<&'a Charts>,
    pub places: Vec<GpuChart>,
    pub shells: Vec<Bounds>,
    pub anchors: Anchors,
    pub primitives: Vec<(BatchKey, [u16; 3])>,
    pub vertices: Vec<GpuVertex>,
    /// Some formats repeat a vertex for each triangle, and a software renderer would shade each.
    welded: FxHashMap<([u64; 6], u32), u16>,
}

impl<'a> ChunkBuilder<'a> {
    pub fn new(
        branches: &'a Branches<'a>,
        root: Branch,
        count: usize,
        only: Option<&'a Selections>,
        charts: Option<&'a Charts>,
    ) -> Self {
        let scene = branches.scene;
        let reach = match root {
            Branch::Mesh { instance, .. } if !scene.mesh(instance).is_widespread() => f64::INFINITY,
            Branch::Mesh { instance, .. } => PRECISE_REACH / scene.usage(instance).1.min(1.0),
            _ => PRECISE_REACH,
        };
        let welded = if branches.kind == Kind::Points { 0 } else { count };
        Self {
            branches,
            only,
            charts,
            places: Vec::new(),
            shells: Vec::new(),
            anchors: Anchors::new(reach),
            primitives: Vec::with_capacity(count),
            vertices: Vec::with_capacity(count),
            welded: FxHashMap::with_capacity_and_hasher(welded, Default::default()),
        }
    }

    /// Adds a LOD, which is seen only from afar, so that one anchor is precise enough for all of it.
    pub fn add_surface(&mut self, root: Branch, surface: &Surface) {
        let anchor = self.anchors.pick(&[self.branches.own_bounds(root).centre()]);
        let origin = self.anchors.points[anchor];
        self.vertices.extend(surface.corners.iter().map(|corner| GpuVertex {
            position: narrow(corner.position - origin),
            ..corner.vertex
        }));
        for (&key, indices) in &surface.groups {
            let key = BatchKey { cluster: node_of(root), anchor: anchor as u8, ..key };
            let triangles = indices.as_chunks::<3>().0.iter();
            self.primitives.extend(triangles.map(|corners| (key, corners.map(|at| at as u16))));
        }
    }

    pub fn add_branch(&mut self, branch: Branch) {
        if !self.branches.is_cluster(branch) {
            return self.branches.children(branch).for_each(|child| self.add_branch(child));
        }
        let scene = self.branches.scene;
        for (instance, primitives) in self.branches.contents(branch) {
            if self.branches.kind == Kind::Points && is_cloud(scene.mesh(instance)) {
                self.add_splats(branch, branch);
            } else if self.only.is_none_or(|only| scene.has_selection(instance, only)) {
                self.add_primitives(branch, instance, primitives, None);
            }
        }
    }

    /// A scan is dense near the scanner and sparse far off, so each leaf has a width of its own.
    fn add_splats(&mut self, cluster: Branch, branch: Branch) {
        let branches = self.branches;
        branches.children(branch).for_each(|child| self.add_splats(cluster, child));
        let is_leaf = branches.children(branch).next().is_none();
        for (instance, points) in branches.contents(branch).filter(|_| is_leaf) {
            let width = SPLAT_WIDTH * spacing(branches.scene.mesh(instance), points);
            self.add_primitives(cluster, instance, points, Some(width as f32));
        }
    }

    pub fn add_primitives(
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
            let is_selected = self.only.is_none_or(|only| scene.is_selected(face, only));
            if !scene.is_shown(face) || !is_selected {
                continue;
            }
            let corners = &kind.primitive(mesh, primitive).0[..kind.corners()];
            let mut points = [ZERO; 3];
            for (point, &corner) in points.iter_mut().zip(corners) {
                *point = baked.map_or(mesh.offset(corner), |it| it.point(mesh.offset(corner)));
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
                    *index = self.add_vertex(width.map_or(vertex, |it| vertex.with_width(it)), 0);
                    continue;
                };
                let front = area_normal(points) * if mirrors { -1.0 } else { 1.0 };
                *index = self.add_vertex(vertex.facing(front), chart);
                let in_world = scene.instance(instance).at_rest.point(mesh.offset(corner));
                self.places
                    .resize_with(self.vertices.len(), || charts.locate(chart, in_world).into());
            }
            if mirrors {
                indices[1..corners.len()].reverse();
            }
            let key = BatchKey {
                cluster: node_of(cluster),
                anchor: anchor as u8,
                splats: width.is_some(),
                is_shell,
                ..BatchKey::of(scene, face, baked.is_some(), attributes)
            };
            self.primitives.push((key, indices));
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
