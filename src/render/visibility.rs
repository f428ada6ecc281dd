//! Decides what is drawn and in what order: near to far, in waves of growing radius.
//!
//! A cluster's wave depends only on the pose and the world, never on what was culled. That keeps the
//! order the same with culling on and off, and the order decides between coplanar surfaces.

use super::buffers::{CHUNK_TRIANGLES, CLUSTER_TRIANGLES};
use crate::geometry::{Bounds, Mat4, Vec3};
use crate::tree::Tree;
use cgmath::{InnerSpace, Matrix, Vector4};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The first wave reaches as far as this many clusters, counted in every direction.
const CLUSTERS_IN_FIRST_WAVE: usize = 20;
const RADIUS_GROWTH: f64 = 2.0;
const PROBES_A_WAVE: usize = 48;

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
    pub chunk_distance: f64,
}

pub struct Waves<'a> {
    tree: &'a Tree,
    /// In the tree's own space.
    eye: Vec3,
    frustum: Option<Frustum>,
    /// How far f32 may move a vertex on its way to the screen.
    pub slack: f64,
    radius: f64,
    pub open: Vec<Open>,
}

impl<'a> Waves<'a> {
    pub fn new(tree: &'a Tree, eye: Vec3, frustum: Option<Frustum>) -> Self {
        let mut waves = Self { tree, eye, frustum, slack: 0.0, radius: 0.0, open: Vec::new() };
        if let Some(root) = tree.nodes.first() {
            let bounds = root.extent.bounds();
            waves.slack = 3e-7 * (eye.magnitude() + bounds.reach().min(2.0 * eye.magnitude()));
            waves.radius =
                waves.first_radius().max(bounds.diagonal() / 4096.0).max(f64::MIN_POSITIVE);
            waves.open.extend(waves.consider(0, None));
        }
        waves
    }

    pub fn bounds(&self, node: u32) -> Bounds {
        self.tree.nodes[node as usize].extent.bounds()
    }

    pub fn triangles(&self, open: &Open) -> usize {
        self.tree.nodes[open.node as usize].count()
    }

    fn children(&self, node: u32) -> Option<[u32; 2]> {
        self.tree
            .children(node)
            .filter(|_| self.tree.nodes[node as usize].count() > CLUSTER_TRIANGLES)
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

    fn consider(&self, node: u32, parent: Option<&Open>) -> Option<Open> {
        let bounds = self.bounds(node);
        if self.frustum.as_ref().is_some_and(|frustum| !frustum.touches(&bounds.grown(self.slack)))
        {
            return None;
        }
        let distance = bounds.distance_to(self.eye);
        Some(match parent.filter(|parent| self.triangles(parent) <= CHUNK_TRIANGLES) {
            Some(parent) => Open { node, distance, ..*parent },
            None => Open { node, distance, chunk: node, chunk_distance: distance },
        })
    }

    fn split(&self, open: &Open) -> Option<impl Iterator<Item = Open> + use<>> {
        Some(
            self.children(open.node)?
                .map(|child| self.consider(child, Some(open)))
                .into_iter()
                .flatten(),
        )
    }

    /// The clusters of the next wave, or `None` when nothing is open.
    pub fn next_wave(&mut self) -> Option<Vec<Open>> {
        let mut wave = Vec::new();
        while wave.is_empty() && !self.open.is_empty() {
            let mut pending = std::mem::take(&mut self.open);
            while let Some(open) = pending.pop() {
                match self.split(&open) {
                    _ if open.distance > self.radius => self.open.push(open),
                    Some(children) => pending.extend(children),
                    None => wave.push(open),
                }
            }
            self.radius *= RADIUS_GROWTH;
        }
        (!wave.is_empty()).then_some(wave)
    }

    /// Splits what the next wave would draw, largest first, so that probes can rule out its parts.
    pub fn refine(&mut self) {
        while self.open.len() < PROBES_A_WAVE {
            let due = |&index: &usize| {
                self.open[index].distance <= self.radius
                    && self.triangles(&self.open[index]) > CLUSTER_TRIANGLES
            };
            let Some(largest) = (0..self.open.len())
                .filter(due)
                .max_by_key(|&index| self.triangles(&self.open[index]))
            else {
                return;
            };
            let open = self.open.swap_remove(largest);
            self.open.extend(self.split(&open).into_iter().flatten());
        }
    }
}
