//! Finds which entry of one version of a world is which entry of another.

use super::catalog::Catalog;
use super::entry::Entry;
use crate::base::geometry::{Bounds, array};
use crate::world::metre;
use cgmath::InnerSpace;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::hash::Hash;

/// In metres. A smaller difference is an exporter's rounding.
const SAME_PLACE: f64 = 0.001;
/// An entry is held against this many of those that it could be, in their order. That bounds the time.
const MOST_CANDIDATES: usize = 512;

/// `SAME_PLACE` in the units of this world.
pub fn tolerance(catalog: &Catalog) -> f64 {
    SAME_PLACE * metre(catalog.building.eye_height())
}

/// For each old entry, the index of the new one that it has become.
pub fn counterparts(old: &Catalog, new: &Catalog) -> Vec<Option<u32>> {
    let tolerance = tolerance(new);
    let mut pairing = Pairing {
        entries: [&old.entries, &new.entries],
        became: vec![None; old.entries.len()],
        is_taken: vec![false; new.entries.len()],
    };
    // The odd offset keeps round numbers off the edges between cells.
    let cell = |entry: &Entry| {
        [entry.bounds.min, entry.bounds.max]
            .map(|corner| array(corner).map(|at| (at / tolerance + 0.37).floor() as i64))
    };
    let is_in_place = |a: &Entry, b: &Entry| distance(&a.bounds, &b.bounds) <= 2.0 * tolerance;
    // Two different ids are two things, unless an exporter has only made its ids anew.
    let lacks_an_id = |a: &Entry, b: &Entry| a.id.is_none() || b.id.is_none();
    let is_related = |a: &Entry, b: &Entry| {
        let (one, other) = (a.bounds.grown(tolerance), b.bounds.grown(tolerance));
        let has_same_size = (one.size() - other.size()).magnitude() <= 2.0 * tolerance;
        let shared = Some(one.intersection(other)).filter(|it| !it.is_empty());
        let volume = |bounds: Bounds| bounds.size().x * bounds.size().y * bounds.size().z;
        let overlaps = shared.is_some_and(|it| 2.0 * volume(it) > volume(one).min(volume(other)));
        a.name.is_some() || has_same_size || overlaps || a.place.line == b.place.line
    };
    pairing.pair(|it| it.id.as_deref(), |_, _| true);
    pairing.pair(|it| Some((&it.class, &it.name, cell(it))), |_, _| true);
    pairing.pair(|it| Some((&it.class, cell(it))), lacks_an_id);
    pairing.pair(
        |it| Some((&it.class, &it.name)),
        |a, b| is_in_place(a, b) || lacks_an_id(a, b) && is_related(a, b),
    );
    pairing.became
}

/// How far the corners of two boxes are apart.
fn distance(a: &Bounds, b: &Bounds) -> f64 {
    if a == b { 0.0 } else { (a.min - b.min).magnitude() + (a.max - b.max).magnitude() }
}

struct Pairing<'a> {
    entries: [&'a [Entry]; 2],
    became: Vec<Option<u32>>,
    is_taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    /// Gives each old entry that is left the nearest new one that has its key and may be it.
    fn pair<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&'a Entry) -> Option<K>,
        may_be: impl Fn(&Entry, &Entry) -> bool,
    ) {
        let ([old, new], mut free) = (self.entries, FxHashMap::<K, VecDeque<usize>>::default());
        for (index, entry) in new.iter().enumerate().filter(|it| !self.is_taken[it.0]) {
            key(entry).into_iter().for_each(|key| free.entry(key).or_default().push_back(index));
        }
        for (entry, became) in old.iter().zip(&mut self.became).filter(|it| it.1.is_none()) {
            let Some(free) = key(entry).and_then(|key| free.get_mut(&key)) else { continue };
            let candidates = free.iter().take(MOST_CANDIDATES).map(|&it| &new[it]).enumerate();
            let nearest = (candidates.filter(|(_, other)| may_be(entry, other)))
                .min_by_key(|(_, other)| distance(&entry.bounds, &other.bounds).to_bits());
            if let Some(index) = nearest.map(|it| it.0).and_then(|at| free.remove(at)) {
                (*became, self.is_taken[index]) = (Some(index as u32), true);
            }
        }
    }
}
