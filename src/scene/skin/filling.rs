//! Carries floors on where the scanner did not see them: beneath itself, and in the shadows of furniture.
//! Lengths are in metres.

use super::columns::Neighbourhood;
use super::grid::{Cell, Grid, SIDE, window};
use std::f32::consts::TAU;

/// Floors are compared in blocks of this many columns a side.
const BLOCK: i32 = 4;
const BLOCKS: i32 = SIDE / BLOCK;
/// A floor is carried this many blocks beyond what was seen of it, which is 1.2 m.
const FARTHEST: i32 = 6;
/// Tops within this of a height are one level, and a floor has this many blocks, which is 1 m².
const SAME_LEVEL: f32 = 0.08;
const FEWEST_BLOCKS: usize = 25;
/// A ceiling is at least this far above a floor, and at most this far beneath the next.
const LOWEST_ROOM: f32 = 1.8;
const THICKEST_SLAB: f32 = 0.9;
/// A hole has its floor in all of this many directions.
const SECTORS: u32 = 8;

/// A top that was seen in a block.
#[derive(Clone, Copy)]
struct Seen {
    block: Cell,
    height: f32,
}

/// The tile's own tops, and those that fill the holes in its floors.
pub fn tops(tiles: &Neighbourhood) -> Grid<f32> {
    let seen = seen(tiles);
    let levels = levels(&seen);
    let mut fills = vec![Vec::new(); (BLOCKS * BLOCKS) as usize];
    let mut ceiling: Option<f32> = None;
    for (index, level) in levels.iter().enumerate() {
        let height = level[level.len() / 2].height;
        // The ceiling of the storey below is no floor to step down to.
        ceiling = levels[..index].last().filter(|_| ceiling.is_none()).and_then(|below| {
            let under = below[below.len() / 2].height;
            let is_slab = height - under < THICKEST_SLAB && 2 * level.len() >= below.len();
            (is_slab && under - levels[0][0].height >= LOWEST_ROOM).then_some(under)
        });
        let mut is_drop = [[false; BLOCKS as usize]; BLOCKS as usize];
        let (over, under): (Vec<&Seen>, _) = (seen.iter())
            .filter(|it| it.height < height - SAME_LEVEL)
            .partition(|it| ceiling.is_none_or(|ceiling| it.height > ceiling + SAME_LEVEL));
        let is_ceiling =
            |it: &&Seen| ceiling.is_some_and(|ceiling| it.height > ceiling - SAME_LEVEL);
        let mut mark = |block: Cell, value: bool| {
            let row = usize::try_from(block[1]).ok().and_then(|z| is_drop.get_mut(z));
            let own = row.and_then(|row| row.get_mut(usize::try_from(block[0]).ok()?));
            own.into_iter().for_each(|it| *it = value);
        };
        under.iter().flat_map(|it| window(it.block, 1)).for_each(|block| mark(block, true));
        under.into_iter().filter(is_ceiling).for_each(|it| mark(it.block, false));
        over.iter().flat_map(|it| window(it.block, 1)).for_each(|block| mark(block, true));
        for (at, fill) in (0..).zip(&mut fills) {
            let [x, z] = [at % BLOCKS, at / BLOCKS];
            if !is_drop[z as usize][x as usize]
                && let Some((height, is_hole)) = carried(level, [x, z])
                // A table does not spread over the floor that has been filled in beside it.
                && (is_hole || ceiling.is_some() || fill.is_empty())
            {
                fill.push(height);
            }
        }
    }
    Grid::build(|cell, tops| {
        if cell.iter().all(|at| (0..SIDE).contains(at)) {
            let (own, [x, z]) = (tiles.tops(cell), cell.map(|at| at / BLOCK));
            let is_new = |fill: &&f32| own.iter().all(|top| (top - **fill).abs() > SAME_LEVEL);
            tops.extend(own.iter().chain(fills[(z * BLOCKS + x) as usize].iter().filter(is_new)));
        }
    })
}

/// The tops of each block near the tile, from the lowest.
fn seen(tiles: &Neighbourhood) -> Vec<Seen> {
    let (mut seen, mut heights) = (Vec::new(), Vec::new());
    let near = -FARTHEST..BLOCKS + FARTHEST;
    for block in near.clone().flat_map(|z| near.clone().map(move |x| [x, z])) {
        let cells = (0..BLOCK * BLOCK)
            .map(|at| [block[0] * BLOCK + at % BLOCK, block[1] * BLOCK + at / BLOCK]);
        heights.clear();
        heights.extend(cells.flat_map(|cell| tiles.tops(cell)));
        heights.sort_unstable_by(f32::total_cmp);
        let alike = heights.chunk_by(|a, b| b - a < SAME_LEVEL / 2.0);
        seen.extend(alike.map(|alike| Seen { block, height: alike[alike.len() / 2] }));
    }
    seen.sort_unstable_by(|a, b| a.height.total_cmp(&b.height));
    seen
}

/// The wide level surfaces, from the lowest. Each is the fullest of those near it.
fn levels(seen: &[Seen]) -> Vec<&[Seen]> {
    let within = |middle: &Seen| {
        let [first, end] = [-SAME_LEVEL, SAME_LEVEL]
            .map(|side| seen.partition_point(|it| it.height < middle.height + side));
        first..end
    };
    let fullest =
        seen.iter().step_by(FEWEST_BLOCKS / 2).map(within).max_by_key(|range| range.len());
    match fullest.filter(|range| range.len() >= FEWEST_BLOCKS) {
        Some(range) => {
            [levels(&seen[..range.start]), vec![&seen[range.clone()]], levels(&seen[range.end..])]
                .concat()
        }
        None => Vec::new(),
    }
}

/// The height of a level at a block that is near it, by inverse distance weighting, and whether it lies all round.
fn carried(level: &[Seen], [x, z]: Cell) -> Option<(f32, bool)> {
    let (mut sum, mut weights, mut sectors) = (0.0, 0.0, 0u32);
    for seen in level {
        let [across, down] = [seen.block[0] - x, seen.block[1] - z];
        let square = across * across + down * down;
        if square <= FARTHEST * FARTHEST {
            let weight = ((square + 1) as f32).powi(-2);
            (sum, weights) = (sum + weight * seen.height, weights + weight);
            if square > 0 && sectors.count_ones() < SECTORS {
                let turn = (down as f32).atan2(across as f32) / TAU + 1.0;
                sectors |= 1 << ((turn * SECTORS as f32).round() as u32 % SECTORS);
            }
        }
    }
    (weights > 0.0).then_some((sum / weights, sectors.count_ones() == SECTORS))
}
