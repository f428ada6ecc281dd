//! A sparse lightmap, as in virtual texturing: charts get tiles of 16 × 16 texels only where they are seen,
//! and finer ones near the eye.

use super::charts::{Chart, Charts};
use super::compose::{Lit, SurfaceLight, compose};
use super::page_table::{Entry, Page, PageTable, Square};
use super::ray_scene::{RayScene, Receiver};
use super::shadows;
use super::sky::Sky;
use super::space::{CELL, Grid, SurfacePoint, size_at};
use super::surfels::{Stamp, Surfels};
use super::texels::{self, TexelGrid};
use super::tracer::RayHit;
use super::transport::Transport;
use super::update::{Block, Encode, ReceiverSamples, Update};
use crate::scene::Branch;
use glam::{UVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A cluster that looks smaller than this, in radians, takes one light all over.
pub const SMALLEST_CHARTED: f64 = 0.012;
/// The same for foliage. Each leaf is a chart, so a forest would take every tile and leave none for the ground.
const SMALLEST_CHARTED_FOLIAGE: f64 = 0.15;
/// Tiles are coarser where a surface is seen at a sine below this, or they would slip between camera rays.
const GRAZING: f32 = 0.12;
/// These limits bound the memory that charts and tiles take.
const MOST_CHARTED_TRIANGLES: usize = 1_000_000;
const MOST_TILES: usize = 100_000;
/// No more charts are made once this share of the page table is used, since subtables need room too.
const FULL_PAGES: f32 = 0.8;
/// Where it has no tile, a receiver is lit by the last this many surfels that were seen on it.
const SURFELS_A_RECEIVER: usize = 12;

/// A receiver that the eye has seen.
struct Seen {
    receiver: Receiver,
    /// Its charts, and the one texel of the atlas that they lead to where they have no tile.
    charts: Option<(Arc<Charts>, UVec2)>,
    surfels: Vec<u32>,
    stamp: Stamp,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Key {
    receiver: u32,
    chart: u32,
    is_front: bool,
    level: u8,
    cell: UVec2,
}

#[derive(Default)]
struct LightmapTile {
    key: Key,
    frame: TexelGrid,
    /// The place of its first texel in the atlas.
    corner: UVec2,
    lit: Vec<Lit>,
    /// Each surfel that the eye has found on it, and where.
    sightings: Vec<(SurfacePoint, u32)>,
    homes: Vec<u32>,
    is_stale: bool,
    wanted: Stamp,
    viewed: Stamp,
    /// The number of the update that last held its texels as they are laid, and whether it was in view then.
    published: Option<(u32, bool)>,
}

impl LightmapTile {
    fn has_changed(&self, surfels: &Surfels, now: Stamp) -> bool {
        self.published.is_none_or(|(update, was_in_view)| {
            !was_in_view && self.viewed == now
                || self.homes.iter().any(|&home| surfels.get(home).noted.1 > update)
        })
    }
}

/// When an update is made. Their numbers count from 1.
#[derive(Clone, Copy)]
pub struct Occasion {
    pub now: Stamp,
    pub number: u32,
    pub is_settled: bool,
}

#[derive(Default)]
pub struct LightmapTiles {
    pages: PageTable,
    receivers: Vec<Seen>,
    receiver_numbers: FxHashMap<Receiver, u32>,
    tiles: Vec<LightmapTile>,
    tile_numbers: FxHashMap<Key, u32>,
    bordered: FxHashSet<Key>,
    charted_triangles: usize,
    /// The charts that have been made since the last update.
    fresh: Vec<(Receiver, Arc<Charts>)>,
}

impl LightmapTiles {
    /// The share that is spent of the tightest limit.
    pub fn fullness(&self) -> f32 {
        let triangles = self.charted_triangles as f32 / MOST_CHARTED_TRIANGLES as f32;
        let tiles = self.tiles.len().max(self.receivers.len()) as f32 / MOST_TILES as f32;
        self.pages.fullness().max(triangles).max(tiles)
    }

    pub fn count(&self) -> usize {
        self.tiles.len()
    }

    /// Charts the receivers of these hits, starting with those that look largest.
    pub fn chart(&mut self, geometry: &RayScene, hits: &[RayHit], grid: &Grid, now: Stamp) {
        let mut met = Vec::from_iter(hits.iter().map(|hit| hit.surface.receiver));
        met.dedup();
        met.retain(|receiver| self.charts_of(receiver).is_none());
        met.sort_unstable();
        met.dedup();
        let (eye, mut waiting) = (geometry.space.world(grid.eye), Vec::new());
        for receiver in met {
            let number = *self.receiver_numbers.entry(receiver).or_insert_with(|| {
                let (charts, surfels) = Default::default();
                self.receivers.push(Seen { receiver, charts, surfels, stamp: now });
                self.receivers.len() as u32 - 1
            });
            let size = match receiver {
                Receiver::Cluster(cluster) => geometry.apparent_size(cluster, eye),
                Receiver::Ground => f64::INFINITY,
            };
            let is_foliage = matches!(receiver, Receiver::Cluster(Branch::Mesh { instance, .. }) if geometry.scene.is_foliage(instance));
            let smallest = if is_foliage { SMALLEST_CHARTED_FOLIAGE } else { SMALLEST_CHARTED };
            waiting.extend((size >= smallest).then_some((size, number as usize, receiver)));
        }
        waiting.sort_by(|a, b| b.0.total_cmp(&a.0));
        for batch in waiting.chunks(256) {
            if self.charted_triangles > MOST_CHARTED_TRIANGLES || self.pages.fullness() > FULL_PAGES
            {
                break;
            }
            let made: Vec<_> =
                batch.par_iter().map(|it| Charts::new(geometry, it.2, grid)).collect();
            batch.iter().zip(made).for_each(|(it, charts)| _ = self.add_charts(it.1, charts));
        }
    }

    /// Returns `None` if there is no room for them.
    fn add_charts(&mut self, number: usize, mut charts: Charts) -> Option<()> {
        let texel = self.pages.add_block(UVec2::ONE)?;
        charts.first_entry = self.pages.add_entries(charts.entries, Entry::to_texel(texel))?;
        self.charted_triangles += charts.triangle_count();
        let (seen, charts) = (&mut self.receivers[number], Arc::new(charts));
        self.fresh.push((seen.receiver, charts.clone()));
        seen.charts = Some((charts, texel));
        Some(())
    }

    /// A receiver's number and its charts, if it has any.
    fn charts_of(&self, receiver: &Receiver) -> Option<(u32, &Charts)> {
        let number = *self.receiver_numbers.get(receiver)?;
        Some((number, &self.receivers[number as usize].charts.as_ref()?.0))
    }

    fn chart_and_page(&self, key: &Key) -> (&Chart, Page) {
        let charts = self.receivers[key.receiver as usize].charts.as_ref();
        let (charts, _) = charts.expect("a tile's receiver is charted");
        let chart = &charts.all[key.chart as usize];
        let (size, square) = (chart.entries, Square { corner: Vec2::ZERO, side: 1.0 });
        let back = u32::from(!key.is_front) * size.element_product();
        (chart, Page { first: charts.first_entry + chart.first_entry + back, size, square })
    }

    /// The tile that suits a hit, and whether any tile shows there now. It is `None` with no charts.
    pub fn tile_for(&self, hit: &RayHit, grid: &Grid) -> Option<(Key, bool)> {
        let (receiver, charts) = self.charts_of(&hit.surface.receiver)?;
        let chart = charts.chart_of(hit.surface.instance, hit.surface.triangle)?;
        let key = Key { receiver, chart, is_front: hit.is_front, level: 0, cell: UVec2::ZERO };
        let (chart, page) = self.chart_and_page(&key);
        let slope = hit.spot.normal.dot(grid.eye - hit.point).abs() / hit.distance;
        let grid = &Grid { fineness: grid.fineness * (slope / GRAZING).clamp(0.25, 1.0), ..*grid };
        let level = chart.level_at(hit.point, grid);
        let at = chart.flatten(hit.point).clamp(chart.low, chart.high);
        let is_shown = self.pages.entry_at(page, at / size_at(chart.level)).scale > 0.0;
        Some((Key { level, cell: (at / size_at(level)).as_uvec2(), ..key }, is_shown))
    }

    /// Notes that the eye found this surfel, on this tile.
    pub fn want(&mut self, hit: &RayHit, surfel: u32, key: Option<Key>, now: Stamp, in_view: bool) {
        let find = || self.receiver_numbers[&hit.surface.receiver];
        let seen = &mut self.receivers[key.map_or_else(find, |key| key.receiver) as usize];
        if !seen.surfels.contains(&surfel) {
            seen.surfels.insert(0, surfel);
            seen.surfels.truncate(SURFELS_A_RECEIVER);
        }
        seen.stamp = now;
        let tile = |key| self.tile_numbers.get(&key).copied().or_else(|| self.add_tile(key));
        let Some(number) = key.and_then(tile) else { return };
        let tile = &mut self.tiles[number as usize];
        (tile.wanted, tile.viewed) = (now, if in_view { now } else { tile.viewed });
        if !tile.homes.contains(&surfel) {
            tile.homes.push(surfel);
            tile.sightings.push((hit.spot, surfel));
            tile.is_stale = true;
        }
    }

    fn add_tile(&mut self, key: Key) -> Option<u32> {
        let (chart, side) = (self.chart_and_page(&key).0, size_at(key.level));
        let (spacing, start) = (side / CELL, key.cell.as_vec2() * CELL);
        let first = (chart.low / spacing).floor().max(start);
        let size = ((chart.high / spacing).ceil().min(start + CELL) - first + 1.0)
            .as_uvec2()
            .clamp(UVec2::splat(2), UVec2::splat(CELL as u32 + 1));
        let corner = (self.tiles.len() < MOST_TILES).then(|| self.pages.add_block(size))??;
        let frame = TexelGrid { corner: first * spacing, spacing, size, is_front: key.is_front };
        self.tiles.push(LightmapTile { key, frame, corner, is_stale: true, ..Default::default() });
        Some(*self.tile_numbers.entry(key).or_insert(self.tiles.len() as u32 - 1))
    }

    /// Works out the direct light of the tiles that are wanted and lack it, and wants their surfels.
    pub fn lay(&mut self, transport: &Transport, surfels: &mut Surfels, now: Stamp) {
        let (mut tiles, all) = (std::mem::take(&mut self.tiles), &*surfels);
        tiles.par_iter_mut().filter(|tile| tile.wanted == now).for_each(|tile| {
            let is_current = |&id: &u32| all.is_current(id);
            if !std::mem::take(&mut tile.is_stale) && tile.homes.iter().all(is_current) {
                return;
            }
            tile.sightings.retain(|(_, id)| is_current(id));
            let (chart, tracer) = (self.chart_and_page(&tile.key).0, &transport.tracer);
            let samples = texels::samples(tracer, all, chart, &tile.frame, &tile.sightings);
            let direct = shadows::direct(transport, &samples, tile.frame.size, shadows::hard);
            tile.lit = samples.iter().zip(direct).map(Lit::new).collect();
            let sighted = tile.sightings.iter().map(|sighting| sighting.1);
            tile.homes = samples.iter().map(|sample| sample.home).chain(sighted).collect();
            tile.homes.dedup();
            tile.homes.shrink_to_fit();
            tile.published = None;
        });
        for tile in tiles.iter().filter(|tile| tile.wanted == now) {
            tile.homes.iter().for_each(|&home| surfels.want(home, now, tile.viewed, 0));
        }
        self.tiles = tiles;
    }

    /// An update that holds the tiles that are wanted, with their charts and page table entries. Until the light has
    /// settled, it leaves out the texels of tiles that look as they did.
    pub fn publish<T: Default + Send>(
        &mut self,
        surfels: &Surfels,
        sky: &Sky,
        Occasion { now, number, is_settled }: Occasion,
        encode: impl Encode<T>,
    ) -> Update<T> {
        let sample = |seen: &Seen| ReceiverSamples {
            receiver: seen.receiver,
            texel: seen.charts.as_ref().map(|&(_, texel)| texel.into()),
            lights: seen.surfels.iter().map(|&id| SurfaceLight::of(surfels.get(id), sky)).collect(),
        };
        let samples = self.receivers.iter().filter(|seen| seen.stamp == now).map(sample).collect();
        let is_wanted = |tile: &LightmapTile| tile.wanted == now && !tile.lit.is_empty();
        for tile in self.tiles.iter_mut().filter(|tile| is_wanted(tile)) {
            if is_settled || tile.has_changed(surfels, now) {
                tile.published = Some((number, tile.viewed == now));
            }
        }
        let mut wanted = Vec::from_iter(self.tiles.iter().filter(|tile| is_wanted(tile)));
        wanted.sort_by_key(|tile| std::cmp::Reverse(tile.key.level));
        let routes: Vec<_> = wanted.iter().map(|tile| self.route(tile)).collect();
        let block = |(tile, &(page, _, entry)): (&&LightmapTile, &(Page, Square, Entry))| {
            let (corner, size) = (tile.corner, tile.frame.size);
            let middle = corner.as_vec2() + size.as_vec2() / 2.0;
            let before =
                self.pages.entry_at(page, (middle - Vec2::from(entry.offset)) / entry.scale);
            let texels = compose(surfels, &tile.lit, size, now).iter().map(&encode).collect();
            let replaces = (before.scale < entry.scale).then_some([entry, before]);
            Block { corner: corner.into(), width: size.x, texels, replaces }
        };
        let is_due = |tile: &LightmapTile| tile.published.is_some_and(|it| it.0 == number);
        let blocks = wanted.par_iter().zip(&routes).filter(|it| is_due(it.0)).map(block).collect();
        for (tile, (page, square, entry)) in wanted.into_iter().zip(routes) {
            self.pages.lead(page, square, entry, tile.viewed == now);
            if self.bordered.insert(tile.key) {
                self.pages.border(page, square, tile.corner, tile.frame.size);
            }
        }
        let (charts, page_table) = (std::mem::take(&mut self.fresh), self.pages.take_changes());
        Update { charts, page_table, blocks, samples, ..Update::default() }
    }

    /// The place of a tile in the page table, and the entry that leads to it.
    fn route(&self, tile: &LightmapTile) -> (Page, Square, Entry) {
        let (chart, page) = self.chart_and_page(&tile.key);
        let side = size_at(tile.key.level) / size_at(chart.level);
        let offset = tile.corner.as_vec2() + 0.5 - tile.frame.corner / tile.frame.spacing;
        let square = Square { corner: tile.key.cell.as_vec2() * side, side };
        (page, square, Entry { offset: offset.into(), scale: CELL / side, subtable: 0.0 })
    }
}
