//! Hierarchical frustum culling, and the order of drawing: near to far, in waves of growing radius.
//!
//! A cluster's wave depends only on the pose and the world, never on what was culled. That keeps the order
//! the same with culling on and off, and the order decides between coplanar surfaces.

use super::detail::{Choice, Detail, Level, Search};
use super::lens::Frustum;
use crate::base::geometry::{Bounds, Vec3, ZERO};
use crate::scene::{Branch, Branches, Kind};
use crate::world::PRECISE_REACH;
use cgmath::InnerSpace;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The first wave reaches this many clusters in any direction, or the second many of points.
const CLUSTERS_IN_FIRST_WAVE: [usize; 2] = [40, 4];
const RADIUS_GROWTH: f64 = 1.8;
/// The first wave reaches at least this share of the world, which bounds the number of waves.
const SHORTEST_FIRST_WAVE: f64 = 1.0 / 16_777_216.0;
const QUERIES_A_WAVE: usize = 24;
/// Rounding in f32 may move a vertex by this share of its distance from its origin.
const ROUNDING: f64 = 1e-6;

/// The highest branch with no more primitives than this is a chunk, which has buffers of its own.
fn most_in_a_chunk(kind: Kind) -> u64 {
    if kind == Kind::Points { 32_768 } else { 8192 }
}

/// A branch that is neither drawn nor ruled out.
#[derive(Clone, Copy)]
pub struct Open {
    pub branch: Branch,
    /// The chunk that holds it, or the branch itself while that is larger than a chunk.
    pub chunk: Branch,
    /// The bounds and the distance are relative to the eye.
    pub bounds: Bounds,
    pub distance: f64,
    /// The level of detail that is drawn for the branch, if any.
    pub level: Option<Level>,
    search: Search,
    count: u64,
}

pub struct Waves<'a> {
    pub branches: Branches<'a>,
    eye: Vec3,
    /// The frustum is `None` with culling off.
    view: Option<Frustum>,
    pub detail: Option<&'a Detail>,
    /// How far a primitive may show beyond its corners, for each unit of distance.
    spread: f64,
    radius: f64,
    open: Vec<Open>,
    /// The number of triangles in view that were found to be hidden.
    pub hidden_triangles: u64,
}

impl<'a> Waves<'a> {
    pub fn new(branches: Branches<'a>, eye: Vec3, view: Option<Frustum>, spread: f64) -> Self {
        let (open, detail) = (Vec::new(), None);
        let mut waves =
            Self { branches, eye, view, detail, spread, radius: 0.0, open, hidden_triangles: 0 };
        waves.open = branches.roots().filter_map(|root| waves.in_view(root, None)).collect();
        if !waves.open.is_empty() {
            let shortest = branches.scene.bounds.diagonal() * SHORTEST_FIRST_WAVE;
            waves.radius = waves.first_radius().max(shortest).max(f64::MIN_POSITIVE);
        }
        waves
    }

    fn bounds(&self, branch: Branch) -> Bounds {
        let origin = match branch {
            Branch::Mesh { instance, .. } => self.branches.scene.instance(instance).at_rest.offset,
            _ => ZERO,
        };
        let bounds = self.branches.bounds(branch).moved(-self.eye);
        bounds.grown(ROUNDING * (origin - self.eye).magnitude().min(2.0 * PRECISE_REACH))
    }

    pub fn open(&self) -> &[Open] {
        &self.open
    }

    pub fn open_triangles(&self) -> u64 {
        self.open.iter().map(|open| open.count).sum()
    }

    /// Drops the open branches that were not seen. `seen` follows the order of `open`.
    pub fn retain(&mut self, mut seen: impl Iterator<Item = bool>) {
        let before = self.open_triangles();
        self.open.retain(|_| seen.next().unwrap_or(true));
        self.hidden_triangles += before - self.open_triangles();
    }

    fn first_radius(&self) -> f64 {
        // The bits of distances, which are never negative, sort as the distances do.
        let entry = |branch| Reverse((self.bounds(branch).distance_to(ZERO).to_bits(), branch));
        let mut queue: BinaryHeap<_> = self.branches.roots().map(entry).collect();
        let mut wanted = CLUSTERS_IN_FIRST_WAVE[usize::from(self.branches.kind == Kind::Points)];
        while let Some(Reverse((distance, branch))) = queue.pop() {
            if !self.branches.is_cluster(branch) {
                queue.extend(self.branches.children(branch).map(entry));
            } else if wanted > 1 {
                wanted -= 1;
            } else {
                return f64::from_bits(distance);
            }
        }
        f64::INFINITY
    }

    fn in_view(&self, branch: Branch, parent: Option<&Open>) -> Option<Open> {
        let bounds = self.bounds(branch);
        let is_in_chunk = |parent: &&Open| {
            !matches!(parent.branch, Branch::Apart(_))
                && parent.count <= most_in_a_chunk(self.branches.kind)
        };
        self.view.as_ref().is_none_or(|view| view.touches(&bounds)).then(|| Open {
            branch,
            chunk: parent.filter(is_in_chunk).map_or(branch, |parent| parent.chunk),
            bounds: bounds.grown(self.spread * bounds.farthest_from(ZERO)),
            distance: bounds.distance_to(ZERO),
            level: None,
            search: parent.map_or(Search::Ask, |parent| parent.search),
            count: self.branches.count(branch),
        })
    }

    fn split(&self, open: &Open, into: &mut Vec<Open>) {
        let children = self.branches.children(open.branch);
        into.extend(children.filter_map(|child| self.in_view(child, Some(open))));
    }

    fn takes_lod(&self, open: &mut Open) -> bool {
        let Some(detail) = self.detail else { return false };
        match detail.choose(&self.branches, open.branch, open.distance, open.search) {
            Choice::Level(level) => open.level = Some(level),
            Choice::Descend(search) => open.search = search,
        }
        open.level.is_some()
    }

    /// The real clusters of what was drawn, with no LODs.
    pub fn in_full(branches: Branches<'a>, eye: Vec3, mut pending: Vec<Open>) -> Vec<Open> {
        let (waves, mut clusters) = (Self::new(branches, eye, None, 0.0), Vec::new());
        while let Some(open) = pending.pop() {
            match branches.is_cluster(open.branch) {
                true => clusters.push(Open { level: None, ..open }),
                false => waves.split(&open, &mut pending),
            }
        }
        clusters
    }

    /// The clusters of the next wave, nearest first, or `None` when nothing is open. `is_hidden` is
    /// asked about boxes that are relative to the eye.
    pub fn next_wave(&mut self, is_hidden: impl Fn(&Bounds) -> bool) -> Option<Vec<Open>> {
        let mut wave = Vec::new();
        while wave.is_empty() && !self.open.is_empty() {
            let mut pending = std::mem::take(&mut self.open);
            while let Some(mut open) = pending.pop() {
                if is_hidden(&open.bounds) {
                    self.hidden_triangles += open.count;
                } else if open.distance > self.radius {
                    self.open.push(open);
                } else if self.takes_lod(&mut open) || self.branches.is_cluster(open.branch) {
                    wave.push(open);
                } else {
                    self.split(&open, &mut pending);
                }
            }
            self.radius *= RADIUS_GROWTH;
        }
        wave.sort_unstable_by(|a, b| {
            a.distance.total_cmp(&b.distance).then(a.branch.cmp(&b.branch))
        });
        (!wave.is_empty()).then_some(wave)
    }

    /// Splits what the next wave would draw, largest first, so that queries can rule out its parts.
    pub fn refine(&mut self) {
        let mut open = std::mem::take(&mut self.open);
        while open.len() < QUERIES_A_WAVE {
            let is_due = |open: &Open| {
                let level =
                    |detail: &Detail| detail.level_for(&self.branches, open.branch, open.distance);
                open.distance <= self.radius
                    && !self.branches.is_cluster(open.branch)
                    && self.detail.and_then(level).is_none()
            };
            let due = (0..open.len()).filter(|&index| is_due(&open[index]));
            let Some(largest) = due.max_by_key(|&index| open[index].count) else { break };
            self.split(&open.swap_remove(largest), &mut open);
        }
        self.open = open;
    }
}
