//! Gives sheets their texels, at the finest width that fits a budget.

use super::cover::Cover;
use super::sheets::{Cutter, Piece, Side};
use super::sides::{self, Need};
use super::solution::{Solution, Spread};
use crate::light::charts::Chart;
use crate::light::color::luminance;
use crate::light::compose::{Lit, SurfaceLight, lights};
use crate::light::shadows;
use crate::light::texels::{self, TexelGrid, neighbours};
use glam::{UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::collections::VecDeque;
use std::f32::consts::SQRT_2;

/// Texels are the finest that need no more than the first many, down to `USUAL_WIDTH`, and else than the second.
const MOST_TEXELS: [u64; 2] = [3_000_000, 12_000_000];
/// In the light's own finest texels, so about 3 cm.
const USUAL_WIDTH: f32 = 1.9;
/// Each try makes texels wider by the root of two. Small charts need a few however wide they are.
const MOST_TRIES: i32 = 16;
/// Shadows are traced in tiles of this many texels a side, which have one more all round to find edges by.
const TILE: u32 = 30;
/// A sheet whose brightness varies by less than this ratio keeps only one texel.
const UNIFORM: f32 = 1.03;
/// A sheet of no more texels across than this is part of a rail or a frame.
const NARROW: u32 = 6;
/// Progress is told this many times.
const REPORTS: usize = 32;

pub struct Sheet<T> {
    pub size: UVec2,
    /// Row by row, or just one if they are all alike.
    pub texels: Vec<T>,
}

pub struct Laid<T> {
    pub sheets: Vec<Sheet<T>>,
    pub pieces: Vec<Piece>,
    /// The pieces that no light reaches, since they are buried or sealed in.
    pub sealed: Vec<Piece>,
    /// The width of the finest texel in the world's units, and whether the budget made it wider than usual.
    pub width: f64,
    pub is_coarse: bool,
}

/// One side of a chart's sheet, before it has texels.
struct Blank<'a> {
    chart: &'a Chart,
    grid: TexelGrid,
    pieces: Vec<Piece>,
}

#[derive(Clone, Copy)]
struct Texel<T> {
    value: T,
    brightness: f32,
    openness: f32,
    point: Vec3,
    home: u32,
}

/// `encode` is given each texel's light, and the value of the spread there.
pub fn lay<T: Copy + Send + Sync>(
    solution: &Solution,
    spread: Option<&Spread>,
    encode: impl Fn(&SurfaceLight, Vec4) -> T + Sync,
    progress: &dyn Fn(f64),
) -> Laid<T> {
    let (sorted, geometry) = (sides::sort(solution, spread), &*solution.transport.tracer.geometry);
    let (cutter, blanks) = finest_that_fit(solution, &sorted.charts);
    let whole = |triangles| cutter.pieces(triangles).into_iter().map(|piece| piece.0);
    let mut laid = Laid {
        sheets: Vec::new(),
        pieces: whole(&sorted.uncharted).collect(),
        sealed: Vec::new(),
        width: f64::from(cutter.finest) * geometry.space.unit,
        is_coarse: cutter.finest > SQRT_2 * USUAL_WIDTH,
    };
    for (chart, need) in &sorted.charts {
        match need {
            Need::Texels(_) => {}
            Need::Nothing => laid.sealed.extend(whole(&chart.triangles)),
            Need::OneLight(light) => {
                let sheet = Sheet { size: UVec2::ONE, texels: vec![encode(&light.0, light.1)] };
                laid.add(sheet, whole(&chart.triangles));
            }
        }
    }
    let (total, mut done) = (texels_in(&blanks), 0);
    for batch in blanks.chunks(blanks.len() / REPORTS + 1) {
        let fill = |blank: &Blank| {
            let texels = lit(solution, spread, blank, &encode);
            // A sliver can be seen, and yet have no texel that lies on a surfel.
            let unlit = || {
                let finders = [sides::sighted_light, sides::one_light];
                let light = finders
                    .iter()
                    .find_map(|find| find(solution, spread, blank.chart, blank.grid.is_front));
                let (light, value) = light.unwrap_or_default();
                vec![encode(&light, value)]
            };
            let texels = filled(solution, texels, blank.grid.size).unwrap_or_else(unlit);
            Sheet { size: blank.grid.size, texels }
        };
        let sheets: Vec<Sheet<T>> = batch.par_iter().map(fill).collect();
        sheets
            .into_iter()
            .zip(batch)
            .for_each(|(it, own)| laid.add(it, own.pieces.iter().copied()));
        done += texels_in(batch);
        progress(done as f64 / total as f64);
    }
    laid
}

impl<T> Laid<T> {
    fn add(&mut self, sheet: Sheet<T>, pieces: impl Iterator<Item = Piece>) {
        let number = self.sheets.len() as u32;
        self.pieces.extend(pieces.map(|piece| {
            let places = piece.on_sheet.map_or([Vec2::ZERO; 3], |(_, places)| places);
            Piece { on_sheet: Some((number, places)), ..piece }
        }));
        self.sheets.push(sheet);
    }
}

fn texels_in(blanks: &[Blank]) -> u64 {
    blanks.iter().map(|blank| blank.grid.size.as_u64vec2().element_product()).sum()
}

fn finest_that_fit<'a>(
    solution: &'a Solution,
    charts: &'a [(Chart, Need)],
) -> (Cutter<'a>, Vec<Blank<'a>>) {
    let (geometry, mut tries) = (&*solution.transport.tracer.geometry, 0);
    loop {
        let cutter = Cutter { geometry, eyes: &solution.eyes, finest: SQRT_2.powi(tries) };
        let blanks: Vec<Blank> =
            charts.par_iter().flat_map_iter(|(chart, need)| blanks(cutter, chart, need)).collect();
        let most = MOST_TEXELS[usize::from(cutter.finest > USUAL_WIDTH)];
        if texels_in(&blanks) <= most || tries >= MOST_TRIES {
            return (cutter, blanks);
        }
        // A try halves the count at most, so those that cannot be enough are skipped.
        tries += (texels_in(&blanks) / MOST_TEXELS[1]).max(2).ilog2() as i32;
    }
}

fn blanks<'a>(cutter: Cutter, chart: &'a Chart, need: &Need) -> Vec<Blank<'a>> {
    let sides: &[(bool, Side)] = match need {
        Need::Texels([true, true]) => &[(true, Side::Front), (false, Side::Back)],
        Need::Texels([is_front, _]) => &[(*is_front, Side::Either)],
        _ => return Vec::new(),
    };
    let of_sheet = |(grid, pieces): (TexelGrid, Vec<Piece>)| {
        sides.iter().map(move |&(is_front, side)| Blank {
            chart,
            grid: TexelGrid { is_front, ..grid },
            pieces: pieces.iter().map(|&piece| Piece { side, ..piece }).collect(),
        })
    };
    cutter.sheets(chart).into_iter().flat_map(of_sheet).collect()
}

/// The texels of a sheet that lie on a surfel.
fn lit<T: Copy + Send>(
    Solution { transport, surfels, .. }: &Solution,
    spread: Option<&Spread>,
    &Blank { chart, grid, .. }: &Blank,
    encode: &(impl Fn(&SurfaceLight, Vec4) -> T + Sync),
) -> Vec<Option<Texel<T>>> {
    let tiles = (grid.size + TILE - 1) / TILE;
    let of_tile = |number: u32| {
        let own = UVec2::new(number % tiles.x, number / tiles.x);
        let first = (own * TILE).saturating_sub(UVec2::ONE);
        let size = ((own + 1) * TILE + 1).min(grid.size) - first;
        let tile = TexelGrid { corner: grid.corner + first.as_vec2() * grid.spacing, size, ..grid };
        let samples = texels::samples(&transport.tracer, surfels, chart, &tile, &[]);
        let direct = shadows::direct(transport, &samples, size, shadows::hard);
        let all = Vec::from_iter(samples.iter().zip(direct).map(Lit::new));
        let texel = |(sample, light): (&texels::Sample, SurfaceLight)| {
            let at = first + UVec2::new(sample.index % size.x, sample.index / size.x);
            let (home, point) = (sample.home, sample.spot.point);
            (at / TILE == own).then(|| {
                let value = spread.map(|spread| spread.at(surfels, home, point, light.normal));
                let value = encode(&light, value.unwrap_or_default());
                let brightness = luminance(light.total(&transport.sky));
                (
                    at.y * grid.size.x + at.x,
                    Texel {
                        value,
                        brightness,
                        openness: light.openness,
                        point: point.into(),
                        home,
                    },
                )
            })
        };
        Vec::from_iter(samples.iter().zip(lights(surfels, &all)).filter_map(texel))
    };
    let found: Vec<_> = (0..tiles.element_product()).into_par_iter().map(of_tile).collect();
    let mut texels = vec![None; grid.size.element_product() as usize];
    found.into_iter().flatten().for_each(|(index, texel)| texels[index as usize] = Some(texel));
    texels
}

/// Dilates the texels that have light into the rest. Returns `None` if none has.
///
/// A pixel mixes four texels, and at the foot of a wall some lie in it or beyond it. The side that eyes can see wins
/// there, or else the darker, since a faint line of shade looks right and one of light does not. What is covered takes
/// the light beside it.
fn filled<T: Copy>(
    Solution { transport, surfels, covers, .. }: &Solution,
    mut texels: Vec<Option<Texel<T>>>,
    size: UVec2,
) -> Option<Vec<T>> {
    // On a broad sheet, what is unseen may be a whole room, which must not take the light of the next.
    let cover = |texel: &Texel<T>| match covers[texel.home as usize] {
        Cover::Unseen if size.min_element() > NARROW => Cover::Open,
        cover => cover,
    };
    let least = texels.iter().flatten().map(cover).min().filter(|&least| least != Cover::Buried)?;
    texels.iter_mut().for_each(|texel| _ = texel.take_if(|it| cover(it) > least));
    let rank = |it: &Texel<T>| (covers[it.home as usize], it.brightness.to_bits());
    let is_parted = |own: &Texel<T>, other: &Texel<T>| {
        other.home != own.home
            && !surfels.get(own.home).links().contains(&other.home)
            && !transport.tracer.is_clear(own.point.into(), other.point.into())
    };
    let winner = |index: u32| {
        let own = texels[index as usize].as_ref();
        let around = neighbours(index, size).filter_map(|other| texels[other as usize].as_ref());
        let wins = |other: &&Texel<T>| {
            own.is_none_or(|own| rank(other) < rank(own) && is_parted(own, other))
        };
        Some((index, *around.filter(wins).min_by_key(|other| rank(other))?))
    };
    let changes = Vec::from_iter((0..texels.len() as u32).filter_map(winner));
    let mut open = VecDeque::from_iter(changes.iter().map(|change| change.0));
    changes.into_iter().for_each(|(index, texel)| texels[index as usize] = Some(texel));
    while let Some(index) = open.pop_front() {
        for other in neighbours(index, size) {
            if texels[other as usize].is_none() {
                texels[other as usize] = texels[index as usize];
                open.push_back(other);
            }
        }
    }
    let is_even = |level: fn(&Texel<T>) -> f32| {
        let levels = texels.iter().flatten().map(level);
        levels.clone().fold(0.0, f32::max) <= UNIFORM * levels.fold(f32::INFINITY, f32::min)
    };
    // Where there is no light, the fill that is drawn in its place follows the openness.
    let is_uniform = is_even(|it| it.brightness) && is_even(|it| it.openness);
    let kept = if is_uniform { 1 } else { texels.len() };
    Some(texels.iter().flatten().take(kept).map(|texel| texel.value).collect())
}
