//! Decides what is drawn and in what order: near to far, in waves of growing radius.
//!
//! A cluster's wave depends only on the pose and the world, never on what was culled. That keeps the
//! order the same with culling on and off, and the order decides between coplanar surfaces.

use super::buffers::{CHUNK_TRIANGLES, CLUSTER_TRIANGLES};
use crate::base::geometry::{Bounds, Mat4, Vec3};
use crate::base::tree::Tree;
use cgmath::{InnerSpace, Matrix, Vector4};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The first wave reaches as far as this many clusters, counted in every direction.
const CLUSTERS_IN_FIRST_WAVE: usize = 40;
const RADIUS_GROWTH: f64 = 1.8;
const QUERIES_A_WAVE: usize = 24;

/// The four side planes. They meet at the eye, so they also shut out what is behind it.
pub struct Frustum([Vector4<f64>; 4]);

impl Frustum {
    pub fn new(to_clip: &Mat4) -> Self {
        // A hair wider than the picture, for the rounding in f32.
        let w = to_clip.row(3) * 1.002;
        Self([w + to_clip.row(0), w - to_clip.row(0), w + to_clip.row(1), w - to_clip.row(1)])
    }

    pub fn touches(&self, bounds: &Bounds) -> bool {
        let (centre, half) = (bounds.centre().extend(1.0), bounds.size() / 2.0);
        self.0
            .iter()
            .all(|plane| plane.dot(centre) + plane.truncate().map(f64::abs).dot(half) >= 0.0)
    }
}

/// A part of the tree that is neither drawn nor ruled out.
#[derive(Clone, Copy)]
pub struct Open {
    pub node: u32,
    /// The chunk that holds it, or the node itself while that is larger than a chunk.
    pub chunk: u32,
    pub distance: f64,
}

pub struct Waves<'a> {
    tree: &'a Tree,
    /// In the tree's own space.
    eye: Vec3,
    /// `None` with culling off.
    view: Option<Frustum>,
    /// How far f32 may move a vertex on its way to the screen.
    slack: f64,
    radius: f64,
    open: Vec<Open>,
    /// Those in view that were found to be hidden.
    pub hidden_triangles: usize,
}

impl<'a> Waves<'a> {
    pub fn new(tree: &'a Tree, eye: Vec3, view: Option<Frustum>) -> Self {
        let slack = 1e-6 * eye.magnitude();
        let mut waves =
            Self { tree, eye, view, slack, radius: 0.0, open: Vec::new(), hidden_triangles: 0 };
        if !tree.nodes.is_empty() {
            waves.radius =
                waves.first_radius().max(waves.bounds(0).diagonal() / 65_536.0).max(1e-30);
            waves.open.extend(waves.in_view(0, None));
        }
        waves
    }

    fn bounds(&self, node: u32) -> Bounds {
        self.tree.nodes[node as usize].extent.bounds().grown(self.slack)
    }

    fn triangles(&self, node: u32) -> usize {
        self.tree.nodes[node as usize].count()
    }

    pub fn open_triangles(&self) -> usize {
        self.open.iter().map(|open| self.triangles(open.node)).sum()
    }

    pub fn bounds_from_eye(&self, open: &Open) -> Bounds {
        self.bounds(open.node).moved(-self.eye)
    }

    pub fn open_bounds(&self) -> impl Iterator<Item = Bounds> {
        self.open.iter().map(|open| self.bounds_from_eye(open))
    }

    /// Drops the open nodes that were not seen. `seen` follows the order of `open_bounds`.
    pub fn retain(&mut self, mut seen: impl Iterator<Item = bool>) {
        let before = self.open_triangles();
        self.open.retain(|_| seen.next().unwrap_or(true));
        self.hidden_triangles += before - self.open_triangles();
    }

    fn children(&self, node: u32) -> Option<[u32; 2]> {
        self.tree.children(node).filter(|_| self.triangles(node) > CLUSTER_TRIANGLES)
    }

    fn first_radius(&self) -> f64 {
        // The bits of distances, which are never negative, sort as the distances do.
        let entry = |node: u32| Reverse((self.bounds(node).distance_to(self.eye).to_bits(), node));
        let (mut queue, mut found) = (BinaryHeap::from([entry(0)]), 0);
        while let Some(Reverse((distance, node))) = queue.pop() {
            match self.children(node) {
                Some(children) => queue.extend(children.map(entry)),
                None if found + 1 == CLUSTERS_IN_FIRST_WAVE => return f64::from_bits(distance),
                None => found += 1,
            }
        }
        f64::INFINITY
    }

    fn in_view(&self, node: u32, parent: Option<&Open>) -> Option<Open> {
        let bounds = self.bounds(node);
        let chunk = parent
            .filter(|parent| self.triangles(parent.node) <= CHUNK_TRIANGLES)
            .map_or(node, |parent| parent.chunk);
        self.view.as_ref().is_none_or(|view| view.touches(&bounds)).then(|| Open {
            node,
            chunk,
            distance: bounds.distance_to(self.eye),
        })
    }

    /// The children that are in view, or `None` for a cluster.
    fn split(&self, open: &Open) -> Option<impl Iterator<Item = Open> + use<>> {
        Some(
            self.children(open.node)?
                .map(|child| self.in_view(child, Some(open)))
                .into_iter()
                .flatten(),
        )
    }

    /// The clusters of the next wave, nearest first, or `None` when nothing is open. `is_hidden` is
    /// asked about boxes that are relative to the eye.
    pub fn next_wave(&mut self, is_hidden: impl Fn(&Bounds) -> bool) -> Option<Vec<Open>> {
        let mut wave = Vec::new();
        while wave.is_empty() && !self.open.is_empty() {
            let mut pending = std::mem::take(&mut self.open);
            while let Some(open) = pending.pop() {
                if is_hidden(&self.bounds_from_eye(&open)) {
                    self.hidden_triangles += self.triangles(open.node);
                } else if open.distance > self.radius {
                    self.open.push(open);
                } else if let Some(children) = self.split(&open) {
                    pending.extend(children);
                } else {
                    wave.push(open);
                }
            }
            self.radius *= RADIUS_GROWTH;
        }
        wave.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.node.cmp(&b.node)));
        (!wave.is_empty()).then_some(wave)
    }

    /// Splits what the next wave would draw, largest first, so that queries can rule out its parts.
    pub fn refine(&mut self) {
        while self.open.len() < QUERIES_A_WAVE {
            let size = |index: usize| self.triangles(self.open[index].node);
            let due = (0..self.open.len()).filter(|&index| {
                self.open[index].distance <= self.radius && size(index) > CLUSTER_TRIANGLES
            });
            let Some(largest) = due.max_by_key(|&index| size(index)) else { return };
            let open = self.open.swap_remove(largest);
            self.open.extend(self.split(&open).into_iter().flatten());
        }
    }
}
