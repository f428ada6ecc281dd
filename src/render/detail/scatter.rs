//! Stochastic simplification (Cook and others, 2007) of loose bits too small to see one by one, such as
//! leaves.
//!
//! They have no triangles to spare, and dropping them would strip a tree. So one of those that lie together
//! is kept, and grows to cover as much as they all did.

use super::surface::Surface;
use crate::base::geometry::{Bounds, Vec3, area_normal};
use cgmath::InnerSpace;
use manifold_rust::disjoint_sets::DisjointSets;
use std::collections::BTreeMap;

/// As multiples of the error: the longest bit that is thinned, the cell that groups bits, and the longest
/// that a kept bit grows.
const LONGEST_BIT: f64 = 5.0;
const CELL: f64 = 3.0;
const LONGEST_GROWN: f64 = 7.0;

struct Bit {
    bounds: Bounds,
    area: f64,
    group: usize,
}

/// The surface must not be a part of a larger one. Nothing grows out of `within`.
pub fn thin(surface: &mut Surface, error: f64, within: &Bounds) {
    let (places, sets) = (surface.places(), DisjointSets::new(surface.corners.len() as u32));
    for triangle in surface.groups.values().flat_map(|indices| indices.as_chunks::<3>().0) {
        let [a, b, c] = triangle.map(|index| places[index as usize]);
        sets.unite(a, b);
        sets.unite(a, c);
    }
    let bit_of = |index: u32| sets.find(places[index as usize]);
    let mut bits = BTreeMap::<u32, Bit>::new();
    for (group, indices) in surface.groups.values().enumerate() {
        for triangle in indices.as_chunks::<3>().0 {
            let points = triangle.map(|index| surface.corners[index as usize].position);
            let bounds = Bounds::around(points);
            let bit = bits.entry(bit_of(triangle[0])).or_insert(Bit { bounds, area: 0.0, group });
            (bit.bounds, bit.area) =
                (bit.bounds.union(bounds), bit.area + area_normal(points).magnitude());
        }
    }
    let mut cells = BTreeMap::<_, Vec<(u32, &Bit)>>::new();
    for (&number, bit) in
        bits.iter().filter(|(_, bit)| bit.bounds.diagonal() <= LONGEST_BIT * error)
    {
        let cell: [i64; 3] =
            (bit.bounds.centre() / (CELL * error)).map(|at| at.floor() as i64).into();
        cells.entry((cell, bit.group)).or_default().push((number, bit));
    }
    // For each bit that changes: its middle, its new middle and its growth, or `None` if it goes.
    let mut fates = BTreeMap::<u32, Option<(Vec3, Vec3, f64)>>::new();
    for together in cells.values().filter(|together| together.len() > 1) {
        let area: f64 = together.iter().map(|(_, bit)| bit.area).sum();
        let middle = together.iter().map(|(_, bit)| bit.bounds.centre()).sum::<Vec3>()
            / together.len() as f64;
        let (kept, bit) =
            together.iter().max_by_key(|(_, bit)| bit.area.to_bits()).expect("there are several");
        let growth = (area / bit.area).sqrt().min(LONGEST_GROWN * error / bit.bounds.diagonal());
        fates.extend(together.iter().map(|&(number, _)| (number, None)));
        fates.insert(*kept, growth.is_finite().then_some((bit.bounds.centre(), middle, growth)));
    }
    for (corner, index) in surface.corners.iter_mut().zip(0..) {
        if let Some(&Some((from, to, growth))) = fates.get(&bit_of(index)) {
            let grown = to + (corner.position - from) * growth;
            corner.position = grown.zip(within.min, f64::max).zip(within.max, f64::min);
        }
    }
    for indices in surface.groups.values_mut() {
        let stays = |triangle: &&[u32; 3]| fates.get(&bit_of(triangle[0])) != Some(&None);
        *indices = indices.as_chunks().0.iter().filter(stays).flatten().copied().collect();
    }
}
