//! The places that a baked world is seen from, which decide how fine its light must be.

use crate::base::geometry::{Bounds, Vec3, widen};
use crate::base::tree::{Extent, Tree};
use crate::light::space::{Cell, Octree, Space, size_at};
use glam::{IVec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// A cell is split if it is within this many of its own sizes of an eye.
const FINENESS: f32 = 6.0;

#[derive(Clone, Copy, Debug)]
pub struct Eye {
    pub place: Vec3,
    /// It needs no more detail than is seen from this far, since it stands in the open.
    pub nearest: f64,
}

pub struct Eyes {
    /// Each eye's place and `nearest`, in the space of the light.
    pub all: Vec<(Vec3A, f32)>,
    tree: Tree,
}

impl Eyes {
    pub fn new(eyes: &[Eye], space: &Space) -> Self {
        let local = |eye: &Eye| (space.local(eye.place), (eye.nearest / space.unit) as f32);
        let all = Vec::from_iter(eyes.iter().map(local));
        let tree = Tree::build(all.len(), |eye| Extent::point(all[eye as usize].0.into()));
        Self { all, tree }
    }

    /// The least distance that any of these points is seen from.
    pub fn distance(&self, points: impl IntoIterator<Item = Vec3A>) -> f32 {
        let around = Bounds::around(points.into_iter().map(|point| widen(point.into())));
        let mut least = f64::INFINITY;
        let visit = |eye: u32| {
            let (place, nearest) = self.all[eye as usize];
            least = least.min(around.distance_to(widen(place.into())).max(nearest.into()));
            least
        };
        self.tree.nearest(|bounds| bounds.gap_to(&around), f64::INFINITY, visit);
        least as f32
    }

    /// The few eyes that are nearest to a point, from the nearest.
    pub fn nearest_first(&self, point: Vec3A) -> Vec<usize> {
        const FEW: usize = 12;
        let (mut found, distance) = (Vec::new(), |eye: usize| self.all[eye].0.distance(point));
        let visit = |eye: u32| {
            let before = found.partition_point(|&other| distance(other) < distance(eye as usize));
            found.insert(before, eye as usize);
            found.truncate(FEW);
            found.get(FEW - 1).map_or(f64::INFINITY, |&last| distance(last).into())
        };
        self.tree.nearest(|bounds| bounds.distance_to(widen(point.into())), f64::INFINITY, visit);
        found
    }

    /// Cells that grow with their distance from the eyes.
    pub fn octree(&self, finest: u8) -> Octree {
        let eight = |level: u8, first: IVec3| {
            let index = move |at: i32| first + IVec3::new(at & 1, at >> 1 & 1, at >> 2);
            (0..8).map(move |at| Cell { level, index: index(at) })
        };
        let (mut split, mut open) = (FxHashSet::default(), Vec::new());
        open.extend(eight(Octree::ROOT_LEVEL, IVec3::NEG_ONE));
        for level in (finest + 1..=Octree::ROOT_LEVEL).rev() {
            let is_near = |cell: &Cell| self.distance([cell.centre()]) < FINENESS * size_at(level);
            let near: Vec<Cell> = open.into_par_iter().filter(is_near).collect();
            let parents = near.iter().filter(|_| level > finest + 1);
            open = parents.flat_map(|cell| eight(level - 1, 2 * cell.index)).collect();
            split.extend(near);
        }
        Octree { split, finest }
    }
}
