//! A bounding volume hierarchy (BVH) of axis-aligned boxes, over any list of things.
//!
//! It is a linear BVH: items are sorted by Morton code on every core, and split at the highest bit that
//! differs.

use crate::base::geometry::{Bounds, Vec3, narrow, widen};
use rayon::prelude::*;
use std::ops::{ControlFlow, Range};

pub const LEAF_ITEMS: usize = 32;
const ITEMS_WORTH_A_THREAD: usize = 16_384;
/// Below this depth ranges are halved, which bounds the depth whatever the input.
const DEEPEST_SORT: u32 = 64;

/// `Bounds` at half the size, for the places that keep or test millions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

impl Extent {
    pub const EMPTY: Self = Self { min: [f32::INFINITY; 3], max: [f32::NEG_INFINITY; 3] };

    #[inline]
    pub fn point(point: [f32; 3]) -> Self {
        Self { min: point, max: point }
    }

    /// The smallest extent that holds these bounds, with its sides rounded outwards.
    pub fn holding(bounds: Bounds) -> Self {
        Self { min: narrow(bounds.min), max: narrow(bounds.max) }.padded()
    }

    /// Grown by the least step that f32 has.
    pub fn padded(self) -> Self {
        Self { min: self.min.map(f32::next_down), max: self.max.map(f32::next_up) }
    }

    #[inline]
    pub fn union(mut self, other: Self) -> Self {
        // Plain comparisons are one instruction each; `f32::min` also has NaN to think of.
        for axis in 0..3 {
            self.min[axis] =
                if other.min[axis] < self.min[axis] { other.min[axis] } else { self.min[axis] };
            self.max[axis] =
                if other.max[axis] > self.max[axis] { other.max[axis] } else { self.max[axis] };
        }
        self
    }

    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        let on =
            |axis: usize| (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis]);
        on(0) & on(1) & on(2)
    }

    /// The slab test: the distance at which a ray enters, or infinity. `slowness` is 1 / direction.
    #[inline]
    pub fn entry(&self, from: Vec3, slowness: Vec3) -> f64 {
        /// Keeps a ray that runs along a side of the box inside it.
        const MARGIN: f64 = 1e-9;
        let (mut enter, mut leave) = (0.0, f64::INFINITY);
        for axis in 0..3 {
            let low = (f64::from(self.min[axis]) - MARGIN - from[axis]) * slowness[axis];
            let high = (f64::from(self.max[axis]) + MARGIN - from[axis]) * slowness[axis];
            enter = low.min(high).max(enter);
            leave = low.max(high).min(leave);
        }
        if enter <= leave { enter } else { f64::INFINITY }
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds { min: widen(self.min), max: widen(self.max) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub extent: Extent,
    first: u32,
    count: u32,
    /// The offset to the second child, or 0 in a leaf. The first child is the next node.
    second: u32,
}

impl Node {
    /// The node's stretch of `Tree::order`.
    pub fn range(&self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }
}

/// The root is node 0. A tree over nothing has no nodes.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub order: Vec<u32>,
}

impl Tree {
    /// Builds the hierarchy over the items from 0 to `count`.
    pub fn build(count: usize, extent_of: impl Fn(u32) -> Extent + Sync) -> Self {
        Self::over(0..count as u32, LEAF_ITEMS, extent_of)
    }

    pub fn over(
        items: impl Iterator<Item = u32>,
        leaf_items: usize,
        extent_of: impl Fn(u32) -> Extent + Sync,
    ) -> Self {
        // A Morton code in the high half and an item in the low half.
        let mut keys: Vec<u64> = items.map(u64::from).collect();
        let mut nodes = Vec::new();
        if !keys.is_empty() {
            split(&mut keys, 0, 0, leaf_items, &extent_of, &mut nodes);
        }
        let item = |&key: &u64| key as u32;
        let order = match keys.len() < ITEMS_WORTH_A_THREAD {
            true => keys.iter().map(item).collect(),
            false => keys.par_iter().map(item).collect(),
        };
        Self { nodes, order }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn children(&self, node: u32) -> Option<[u32; 2]> {
        let second = self.nodes[node as usize].second;
        (second > 0).then_some([node + 1, node + second])
    }

    #[inline]
    pub fn bounds(&self, node: u32) -> Bounds {
        self.nodes[node as usize].extent.bounds()
    }

    pub fn items(&self, node: u32) -> &[u32] {
        &self.order[self.nodes[node as usize].range()]
    }

    /// Visits every item in the leaves that touch this box.
    pub fn near(&self, extent: &Extent, visit: &mut impl FnMut(u32)) {
        let _: ControlFlow<()> = self.try_near(extent, &mut |item| {
            visit(item);
            ControlFlow::Continue(())
        });
    }

    /// The items in the leaves that touch this region, in ascending order.
    pub fn sorted_near(&self, region: Bounds) -> impl Iterator<Item = usize> + use<> {
        let mut found = Vec::new();
        self.near(&Extent::holding(region), &mut |item| found.push(item as usize));
        found.sort_unstable();
        found.into_iter()
    }

    /// Visits the items near a box until `visit` breaks off.
    pub fn try_near<T>(
        &self,
        extent: &Extent,
        visit: &mut impl FnMut(u32) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        match self.nodes.first().is_some_and(|root| root.extent.touches(extent)) {
            true => self.descend(0, extent, visit),
            false => ControlFlow::Continue(()),
        }
    }

    /// The node touches the box. A call is made only where both children do, which is seldom.
    fn descend<T>(
        &self,
        mut node: u32,
        extent: &Extent,
        visit: &mut impl FnMut(u32) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        while let Some(children @ [first, second]) = self.children(node) {
            let [in_first, in_second] =
                children.map(|child| self.nodes[child as usize].extent.touches(extent));
            if in_first & in_second {
                self.descend(first, extent, visit)?;
            } else if !(in_first | in_second) {
                return ControlFlow::Continue(());
            }
            node = if in_second { second } else { first };
        }
        self.items(node).iter().copied().try_for_each(visit)
    }

    /// Visits the items in the leaves that a ray enters, nearer leaves first. `visit` returns how
    /// far the ray still reaches, and a negative reach ends the search.
    pub fn along(&self, from: Vec3, direction: Vec3, reach: f64, visit: impl FnMut(u32) -> f64) {
        self.along_under(0, from, direction, reach, visit);
    }

    /// Casts a ray as `along` does, among the items under one node.
    pub fn along_under(
        &self,
        top: u32,
        from: Vec3,
        direction: Vec3,
        mut reach: f64,
        mut visit: impl FnMut(u32) -> f64,
    ) {
        if !self.nodes.is_empty() {
            let slowness = direction.map(f64::recip);
            let entry = |node: u32| self.nodes[node as usize].extent.entry(from, slowness);
            self.follow((entry(top), top), &entry, &mut reach, &mut visit);
        }
    }

    /// Visits the items in the leaves that are within reach, nearer leaves first. `distance` must not overstate how
    /// far anything in a box is, and `visit` returns the reach that is left.
    pub fn nearest(
        &self,
        distance: impl Fn(Bounds) -> f64,
        mut reach: f64,
        mut visit: impl FnMut(u32) -> f64,
    ) {
        if !self.nodes.is_empty() {
            let entry = |node: u32| distance(self.bounds(node));
            self.follow((entry(0), 0), &entry, &mut reach, &mut visit);
        }
    }

    fn follow(
        &self,
        (distance, node): (f64, u32),
        entry: &impl Fn(u32) -> f64,
        reach: &mut f64,
        visit: &mut impl FnMut(u32) -> f64,
    ) {
        if distance > *reach || distance.is_infinite() {
            return;
        }
        let Some(children) = self.children(node) else {
            for &item in self.items(node) {
                *reach = visit(item);
                if *reach < 0.0 {
                    break;
                }
            }
            return;
        };
        let [first, second] = children.map(|child| (entry(child), child));
        for child in if first.0 < second.0 { [first, second] } else { [second, first] } {
            self.follow(child, entry, reach, visit);
        }
    }
}

fn split<F>(
    keys: &mut [u64],
    first: usize,
    depth: u32,
    leaf_items: usize,
    extent_of: &F,
    nodes: &mut Vec<Node>,
) -> Extent
where
    F: Fn(u32) -> Extent + Sync,
{
    let index = nodes.len();
    let mut node =
        Node { extent: Extent::EMPTY, first: first as u32, count: keys.len() as u32, second: 0 };
    nodes.push(node);
    if keys.len() <= leaf_items {
        node.extent =
            keys.iter().map(|&key| extent_of(key as u32)).fold(Extent::EMPTY, Extent::union);
    } else {
        let spread = |keys: &[u64]| (keys[0] ^ keys[keys.len() - 1]) >> 32;
        // True at the root, and wherever a stray far item has crowded the rest into one cell.
        if spread(keys) == 0 && depth < DEEPEST_SORT {
            sort_along_curve(keys, extent_of);
        }
        let (middle, depth) = match spread(keys).checked_ilog2() {
            Some(bit) => (keys.partition_point(|key| key >> (32 + bit) & 1 == 0), depth + 1),
            None => (keys.len() / 2, DEEPEST_SORT),
        };
        let (low, high) = keys.split_at_mut(middle);
        let (low_extent, high_extent);
        if low.len().min(high.len()) < ITEMS_WORTH_A_THREAD {
            low_extent = split(low, first, depth, leaf_items, extent_of, nodes);
            node.second = (nodes.len() - index) as u32;
            high_extent = split(high, first + middle, depth, leaf_items, extent_of, nodes);
        } else {
            let mut high_nodes = Vec::new();
            (low_extent, high_extent) = rayon::join(
                || split(low, first, depth, leaf_items, extent_of, nodes),
                || split(high, first + middle, depth, leaf_items, extent_of, &mut high_nodes),
            );
            node.second = (nodes.len() - index) as u32;
            nodes.append(&mut high_nodes);
        }
        node.extent = low_extent.union(high_extent);
    }
    nodes[index] = node;
    node.extent
}

fn sort_along_curve(keys: &mut [u64], extent_of: &(impl Fn(u32) -> Extent + Sync)) {
    let centre = |key: u64| {
        let Extent { min, max } = extent_of(key as u32);
        [min[0] + max[0], min[1] + max[1], min[2] + max[2]]
    };
    let centres = (keys.par_chunks(ITEMS_WORTH_A_THREAD))
        .map(|keys| {
            keys.iter().map(|&key| Extent::point(centre(key))).fold(Extent::EMPTY, Extent::union)
        })
        .reduce(|| Extent::EMPTY, Extent::union);
    // One scale for all axes keeps the cells cubic in a flat world.
    let scale =
        1023.0 / (0..3).map(|axis| centres.max[axis] - centres.min[axis]).fold(0.0, f32::max);
    keys.par_chunks_mut(ITEMS_WORTH_A_THREAD).for_each(|keys| {
        for key in keys {
            let centre = centre(*key);
            let cell =
                |axis: usize| spread_bits(((centre[axis] - centres.min[axis]) * scale) as u32);
            *key =
                u64::from(cell(0) << 2 | cell(2) << 1 | cell(1)) << 32 | *key & u64::from(u32::MAX);
        }
    });
    keys.par_sort_unstable();
}

/// Puts two zeros after each of the low ten bits.
fn spread_bits(value: u32) -> u32 {
    [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)]
        .iter()
        .fold(value.min(1023), |bits, (shift, mask)| (bits | bits << shift) & mask)
}
