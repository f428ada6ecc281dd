//! Tiles: the squares of texels that charts get where they are seen, finer near the eye.

use super::charts::{Chart, Charts};
use super::compose::{Lit, compose, compose_direct};
use super::direct::Sources;
use super::pages::{Entry, Page, Pages, Square};
use super::patches::{Patches, Stamp};
use super::probes::{Even, Probe};
use super::space::{CELL, Grid, Spot, size_at};
use super::texels::{self, Frame};
use super::tracer::Landing;
use super::{Block, Sheet, Update};
use glam::{UVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A cluster that looks smaller than this, in radians, takes one light all over.
pub const SMALLEST_CHARTED: f64 = 0.012;
/// The sine below which a surface is seen so nearly edge on that fine tiles would slip between the eye's rays.
const GRAZING: f32 = 0.12;
/// These bound the memory, as the sizes of the pages do.
const MOST_CHARTED_TRIANGLES: usize = 1_000_000;
const MOST_TILES: usize = 100_000;
/// A sheet's one light is typical of the last this many patches that were seen on it.
const PATCHES_A_SHEET: usize = 12;

/// A sheet that the eye has seen.
struct Seen {
    sheet: Sheet,
    /// With the texel that stands in where they have no tile.
    charts: Option<(Arc<Charts>, UVec2)>,
    is_deep: bool,
    patches: Vec<u32>,
    stamp: Stamp,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    sheet: u32,
    chart: u32,
    is_front: bool,
    level: u8,
    cell: UVec2,
}

struct Tile {
    key: Key,
    frame: Frame,
    /// In the atlas.
    corner: UVec2,
    lit: Vec<Lit>,
    /// Each patch that the eye has found on it, and where.
    sightings: Vec<(Spot, u32)>,
    homes: Vec<u32>,
    is_stale: bool,
    wanted: Stamp,
    viewed: Stamp,
}

#[derive(Default)]
pub struct Tiles {
    pages: Pages,
    sheets: Vec<Seen>,
    sheet_numbers: FxHashMap<Sheet, u32>,
    tiles: Vec<Tile>,
    tile_numbers: FxHashMap<Key, u32>,
    bordered: FxHashSet<Key>,
    charted_triangles: usize,
    /// Those that the renderer has yet to hear of.
    fresh: Vec<(Sheet, Arc<Charts>)>,
}

impl Tiles {
    /// The share that is spent of the tightest limit.
    pub fn fullness(&self) -> f32 {
        let shares = [
            (self.charted_triangles, MOST_CHARTED_TRIANGLES),
            (self.tiles.len().max(self.sheets.len()), MOST_TILES),
        ];
        shares
            .into_iter()
            .map(|(used, most)| used as f32 / most as f32)
            .fold(self.pages.fullness(), f32::max)
    }

    pub fn count(&self) -> usize {
        self.tiles.len()
    }

    /// Charts the sheets that these are on, the largest looking first.
    pub fn chart(&mut self, sources: &Sources, landings: &[Landing], grid: &Grid, now: Stamp) {
        let (stage, mut met) = (
            &sources.tracer.stage,
            Vec::from_iter(landings.iter().map(|landing| landing.surface.sheet)),
        );
        met.dedup();
        met.retain(|sheet| {
            self.sheet_numbers
                .get(sheet)
                .is_none_or(|&number| self.sheets[number as usize].charts.is_none())
        });
        met.sort_unstable();
        met.dedup();
        let mut waiting: Vec<(f64, usize, Sheet)> = Vec::new();
        for sheet in met {
            let number = *self.sheet_numbers.entry(sheet).or_insert_with(|| {
                self.sheets.push(Seen {
                    sheet,
                    charts: None,
                    is_deep: false,
                    patches: Vec::new(),
                    stamp: now,
                });
                self.sheets.len() as u32 - 1
            });
            let size = if let Sheet::Cluster(cluster) = sheet {
                stage.apparent_size(cluster, stage.space.world(grid.eye))
            } else {
                f64::INFINITY
            };
            waiting.extend((size >= SMALLEST_CHARTED).then_some((size, number as usize, sheet)));
        }
        waiting.sort_by(|a, b| b.0.total_cmp(&a.0));
        for batch in waiting.chunks(256) {
            // Subtables need room too.
            if self.charted_triangles > MOST_CHARTED_TRIANGLES || self.pages.fullness() > 0.8 {
                break;
            }
            let made: Vec<Charts> =
                batch.par_iter().map(|&(.., sheet)| Charts::new(stage, sheet, grid)).collect();
            for (&(_, number, _), charts) in batch.iter().zip(made) {
                self.sheets[number].charts = self.add_charts(self.sheets[number].sheet, charts);
            }
        }
    }

    fn add_charts(&mut self, sheet: Sheet, mut charts: Charts) -> Option<(Arc<Charts>, UVec2)> {
        let texel = self.pages.add_block(UVec2::ONE)?;
        let stand_in = Entry { offset: (texel.as_vec2() + 0.5).into(), ..Entry::default() };
        charts.first_entry = self.pages.add_entries(charts.entries, stand_in)?;
        self.charted_triangles += charts.triangle_count();
        let charts = Arc::new(charts);
        self.fresh.push((sheet, charts.clone()));
        Some((charts, texel))
    }

    fn chart_and_page(&self, key: &Key) -> (&Chart, Page) {
        let (charts, _) =
            self.sheets[key.sheet as usize].charts.as_ref().expect("a tile's sheet is charted");
        let chart = &charts.all[key.chart as usize];
        let first = charts.first_entry
            + chart.first_entry
            + u32::from(!key.is_front) * chart.entries.element_product();
        (
            chart,
            Page { first, size: chart.entries, square: Square { corner: Vec2::ZERO, side: 1.0 } },
        )
    }

    /// The tile that suits a landing, and whether any shows there now. `None` on a sheet with no charts.
    pub fn tile_for(&self, landing: &Landing, grid: &Grid) -> Option<(Key, bool)> {
        let sheet = *self.sheet_numbers.get(&landing.surface.sheet)?;
        let (charts, _) = self.sheets[sheet as usize].charts.as_ref()?;
        let chart = charts.chart_of(landing.surface.instance, landing.surface.triangle)?;
        let key = Key { sheet, chart, is_front: landing.is_front, level: 0, cell: UVec2::ZERO };
        let (chart, page) = self.chart_and_page(&key);
        let slope = landing.spot.normal.dot(grid.eye - landing.point).abs() / landing.distance;
        let grid = &Grid { fineness: grid.fineness * (slope / GRAZING).clamp(0.25, 1.0), ..*grid };
        let (level, at) = (
            chart.level_at(landing.point, grid),
            chart.flatten(landing.point).clamp(chart.low, chart.high),
        );
        let is_shown = self.pages.entry_at(page, at / size_at(chart.level)).scale > 0.0;
        Some((Key { level, cell: (at / size_at(level)).as_uvec2(), ..key }, is_shown))
    }

    /// Notes that the eye found this patch, on this tile.
    pub fn want(
        &mut self,
        landing: &Landing,
        patch: u32,
        key: Option<Key>,
        now: Stamp,
        in_view: bool,
    ) {
        let seen = &mut self.sheets[key
            .map_or_else(|| self.sheet_numbers[&landing.surface.sheet], |key| key.sheet)
            as usize];
        if !seen.patches.contains(&patch) {
            seen.patches.insert(0, patch);
            seen.patches.truncate(PATCHES_A_SHEET);
        }
        seen.stamp = now;
        let Some(number) =
            key.and_then(|key| self.tile_numbers.get(&key).copied().or_else(|| self.add_tile(key)))
        else {
            return;
        };
        let tile = &mut self.tiles[number as usize];
        (tile.wanted, tile.viewed) = (now, if in_view { now } else { tile.viewed });
        if !tile.homes.contains(&patch) {
            tile.homes.push(patch);
            tile.sightings.push((landing.spot, patch));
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
        let frame = Frame { corner: first * spacing, spacing, size, is_front: key.is_front };
        self.tiles.push(Tile {
            key,
            frame,
            corner,
            lit: Vec::new(),
            sightings: Vec::new(),
            homes: Vec::new(),
            is_stale: true,
            wanted: 0,
            viewed: 0,
        });
        Some(*self.tile_numbers.entry(key).or_insert(self.tiles.len() as u32 - 1))
    }

    /// Works out the direct light of the tiles that are wanted and lack it, and wants their patches.
    pub fn lay(&mut self, sources: &Sources, patches: &mut Patches, now: Stamp) {
        let (mut tiles, all) = (std::mem::take(&mut self.tiles), &*patches);
        tiles.par_iter_mut().filter(|tile| tile.wanted == now).for_each(|tile| {
            let is_current = |&id: &u32| all.is_current(all.get(id));
            if !std::mem::take(&mut tile.is_stale) && tile.homes.iter().all(is_current) {
                return;
            }
            tile.sightings.retain(|(_, id)| is_current(id));
            let samples = texels::samples(
                &sources.tracer,
                all,
                self.chart_and_page(&tile.key).0,
                &tile.frame,
                &tile.sightings,
            );
            let lit = samples.iter().zip(sources.on_tile(&samples, tile.frame.size)).map(
                |(sample, (sun, direct))| Lit {
                    index: sample.index,
                    home: sample.home,
                    point: sample.spot.point.into(),
                    normal: sample.smooth_normal.into(),
                    sun,
                    direct: direct.into(),
                },
            );
            tile.lit = lit.collect();
            tile.homes = samples
                .iter()
                .map(|sample| sample.home)
                .chain(tile.sightings.iter().map(|sighting| sighting.1))
                .collect();
            tile.homes.dedup();
            tile.homes.shrink_to_fit();
        });
        for tile in tiles.iter().filter(|tile| tile.wanted == now) {
            for &home in &tile.homes {
                let patch = &mut patches.all[home as usize];
                (patch.wanted, patch.viewed, patch.remove) =
                    (now, patch.viewed.max(tile.viewed), 0);
            }
        }
        self.tiles = tiles;
    }

    /// Adds the tiles that are wanted, and all that leads to them.
    pub fn publish(
        &mut self,
        sources: &Sources,
        patches: &Patches,
        even: &Even,
        now: Stamp,
        update: &mut Update,
    ) {
        let materials = &sources.tracer.stage.scene.world.materials;
        let splits_direct = !sources.lamps.is_empty()
            && materials.iter().any(|material| material.look.occlusion_map.is_some());
        for seen in self.sheets.iter().filter(|seen| seen.stamp == now) {
            let on_it = seen.patches.iter().map(|&id| patches.get(id));
            let probe = if seen.patches.is_empty() {
                update.around
            } else {
                Probe::typical(sources, even, on_it)
            };
            update.blocks.extend(seen.charts.as_ref().map(|(_, texel)| Block {
                corner: (*texel).into(),
                width: 1,
                texels: vec![probe.texel()],
                direct: splits_direct.then(|| vec![probe.direct_texel()]),
                replaces: None,
            }));
            update.averages.push((seen.sheet, probe));
        }
        let mut wanted: Vec<&Tile> =
            self.tiles.iter().filter(|tile| tile.wanted == now && !tile.lit.is_empty()).collect();
        wanted.sort_by_key(|tile| std::cmp::Reverse(tile.key.level));
        let routes: Vec<_> = wanted.iter().map(|tile| self.route(tile)).collect();
        update.blocks.par_extend(wanted.par_iter().zip(&routes).map(
            |(tile, &(page, _, entry))| {
                let middle = (tile.corner.as_vec2() + tile.frame.size.as_vec2() / 2.0
                    - Vec2::from(entry.offset))
                    / entry.scale;
                let before = self.pages.entry_at(page, middle);
                Block {
                    corner: tile.corner.into(),
                    width: tile.frame.size.x,
                    texels: compose(patches, even, &tile.lit, tile.frame.size, now),
                    direct: splits_direct
                        .then(|| compose_direct(patches, &tile.lit, tile.frame.size, now)),
                    replaces: (before.scale < entry.scale).then_some([entry, before]),
                }
            },
        ));
        for (tile, (page, square, entry)) in wanted.into_iter().zip(routes) {
            let mut is_deep = self.pages.lead(page, square, entry, tile.viewed == now);
            if self.bordered.insert(tile.key) {
                is_deep |= self.pages.border(page, square, tile.corner, tile.frame.size);
            }
            let seen = &mut self.sheets[tile.key.sheet as usize];
            if is_deep && !std::mem::replace(&mut seen.is_deep, true) {
                update.deepened.push(seen.sheet);
            }
        }
        (update.sheets, update.table) =
            (std::mem::take(&mut self.fresh), self.pages.take_changes());
    }

    /// Where in the table a tile belongs, and the entry that leads to it.
    fn route(&self, tile: &Tile) -> (Page, Square, Entry) {
        let ((chart, page), Frame { corner, spacing, .. }) =
            (self.chart_and_page(&tile.key), tile.frame);
        let side = size_at(tile.key.level) / size_at(chart.level);
        let offset = tile.corner.as_vec2() + 0.5 - corner / spacing;
        (
            page,
            Square { corner: tile.key.cell.as_vec2() * side, side },
            Entry { offset: offset.into(), scale: CELL / side, subtable: 0.0 },
        )
    }
}
