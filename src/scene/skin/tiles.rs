//! Keeps the tiles of a skin, and makes each when it is first wanted.

use super::columns::{Columns, Neighbourhood};
use super::grid::{CELL, MARGIN, SIDE};
use super::patch::Patch;
use super::voxels::Voxels;
use crate::base::geometry::{Bounds, Vec3};
use rustc_hash::FxHashMap;
use std::sync::{Arc, RwLock};

/// In metres. Points that are closer together than this add nothing to a skin.
const SPACING: f64 = 0.02;
/// At most this share of a cloud's points are taken to be strays.
const STRAY_SHARE: f64 = 0.002;
/// In metres. A floor is carried this far beyond the points.
const BORDER: f64 = 1.5;

/// Visits the points in a region, thinned to a spacing. Each comes with how many it stands for.
pub type Points<'a> = &'a dyn Fn(&Bounds, f64, &mut dyn FnMut(Vec3, f64));

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tile {
    pub at: [i64; 2],
    /// A hash of which clouds are hidden.
    pub hidden: u64,
}

type Cache<T> = RwLock<FxHashMap<Tile, Arc<T>>>;

pub struct Skin {
    /// The instances whose points it covers.
    pub clouds: Vec<u32>,
    pub bounds: Bounds,
    /// The length of a metre in the world.
    pub metre: f64,
    /// Where points are missing because they were demolished.
    cleared: Vec<Bounds>,
    /// In a cubic metre.
    strays: f64,
    columns: Cache<Columns>,
    patches: Cache<Patch>,
}

/// No lock is held while a thing is made, so two threads may both make it.
fn cached<T>(cache: &Cache<T>, tile: Tile, make: impl FnOnce() -> T) -> Arc<T> {
    const UNPOISONED: &str = "nothing panics while it holds the lock";
    let known = cache.read().expect(UNPOISONED).get(&tile).cloned();
    known.unwrap_or_else(|| {
        let made = Arc::new(make());
        cache.write().expect(UNPOISONED).entry(tile).or_insert(made).clone()
    })
}

impl Skin {
    pub fn new(
        clouds: Vec<u32>,
        count: u64,
        bulk: Bounds,
        cleared: Vec<Bounds>,
        metre: f64,
    ) -> Self {
        let size = (bulk.size() / metre).map(|side| side.max(BORDER));
        Self {
            clouds,
            bounds: bulk.grown(BORDER * metre),
            metre,
            cleared,
            strays: STRAY_SHARE * count as f64 / (size.x * size.y * size.z),
            columns: Cache::default(),
            patches: Cache::default(),
        }
    }

    /// The side of a tile, in the world.
    pub fn side(&self) -> f64 {
        f64::from(SIDE) * CELL * self.metre
    }

    pub fn tile_at(&self, point: Vec3) -> [i64; 2] {
        let from_corner = (point - self.bounds.min) / self.side();
        [from_corner.x, from_corner.z].map(|at| at.floor() as i64)
    }

    pub fn tiles_in(&self, region: &Bounds) -> impl Iterator<Item = [i64; 2]> + use<> {
        let region =
            Some(region.intersection(self.bounds)).filter(|_| region.touches(&self.bounds));
        let corners = region.map(|it| [it.min, it.max].map(|corner| self.tile_at(corner)));
        corners.into_iter().flat_map(|[low, high]| {
            (low[1]..=high[1]).flat_map(move |z| (low[0]..=high[0]).map(move |x| [x, z]))
        })
    }

    /// The point of the world from which a tile is measured.
    pub fn corner(&self, [x, z]: [i64; 2]) -> Vec3 {
        self.bounds.min + Vec3::new(x as f64, 0.0, z as f64) * self.side()
    }

    pub fn columns(&self, tile: Tile, points: Points) -> Arc<Columns> {
        cached(&self.columns, tile, || {
            let (corner, mut voxels) = (self.corner(tile.at), None::<Voxels>);
            let far = corner + Vec3::new(self.side(), self.bounds.size().y, self.side());
            let region =
                Bounds { min: corner, max: far }.grown(f64::from(MARGIN) * CELL * self.metre);
            points(&region, SPACING * self.metre, &mut |point, weight| {
                voxels.get_or_insert_default().add((point - corner) / self.metre, weight)
            });
            voxels
                .map(|voxels| Columns::of(&voxels.without_strays(self.strays)))
                .unwrap_or_default()
        })
    }

    pub fn patch(&self, tile: Tile, points: Points) -> Arc<Patch> {
        cached(&self.patches, tile, || {
            let around: [_; 9] = std::array::from_fn(|index| {
                let at = [tile.at[0] + index as i64 % 3 - 1, tile.at[1] + index as i64 / 3 - 1];
                self.columns(Tile { at, ..tile }, points)
            });
            match around.iter().all(|columns| columns.is_empty()) {
                true => Patch::default(),
                false => Patch::of(&Neighbourhood(around.each_ref().map(|it| &**it)), |at| {
                    let at = self.corner(tile.at) + at * self.metre;
                    self.cleared.iter().any(|it| it.distance_to(at) < CELL * self.metre)
                }),
            }
        })
    }
}
