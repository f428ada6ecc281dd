//! Carries floors on where the scanner did not see them: beneath itself, and in the shadows of furniture.
//! Lengths are in metres.

use super::columns::Neighbourhood;
use super::grid::{Cell, Grid, SIDE, sector, window};

/// Floors are compared in blocks of this many columns a side.
const BLOCK: i32 = 4;
const BLOCKS: i32 = SIDE / BLOCK;
/// A floor is carried this many blocks beyond what was seen of it, which is 1.2 m.
const FARTHEST: i32 = 6;
const NEAREST: i32 = 2;
/// Tops within this of a height are one level, and a floor has this many blocks, which is 1 m².
const SAME_LEVEL: f32 = 0.08;
const FEWEST_BLOCKS: usize = 25;
/// A ceiling is at least this far above a floor, and at most this far beneath the next.
const LOWEST_ROOM: f32 = 1.8;
const THICKEST_SLAB: f32 = 0.9;
/// A way may lead on from a floor to tops between these heights above it.
const STAIRS: [f32; 2] = [-1.2, 1.9];

/// A top that was seen in a block.
#[derive(Clone, Copy)]
struct Seen {
    block: Cell,
    height: f32,
}

pub struct Floors {
    /// The tile's own tops, and those that fill the holes in its floors.
    pub tops: Grid<f32>,
    /// For each block, the floors that end there: nothing was seen on one side of it.
    edges: Vec<Vec<f32>>,
}

impl Floors {
    pub fn edges_at(&self, cell: Cell) -> &[f32] {
        &self.edges[block_of(cell)]
    }
}

fn block_of([x, z]: Cell) -> usize {
    (z / BLOCK * BLOCKS + x / BLOCK) as usize
}

pub fn floors(tiles: &Neighbourhood) -> Floors {
    let seen = seen(tiles);
    let levels = levels(&seen);
    let mut fills = vec![Vec::new(); (BLOCKS * BLOCKS) as usize];
    let mut edges = fills.clone();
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
        let [first, end] = STAIRS.map(|rise| seen.partition_point(|it| it.height < height + rise));
        for (at, fill) in (0..).zip(&mut fills) {
            let block @ [x, z] = [at % BLOCKS, at / BLOCKS];
            // A table does not spread over the floor that has been filled in beside it.
            if !is_drop[z as usize][x as usize]
                && let Some(height) = carried(level, block)
                && (fill.is_empty() || ceiling.is_some() || sectors(level, block) == u8::MAX)
            {
                fill.push(height);
                let middles = |open: u8| open & open.rotate_left(1) & open.rotate_right(1);
                let (outward, taken) =
                    (middles(!sectors(level, block)), sectors(&seen[first..end], block));
                // A sill lies across the way out, and a stair leads along it.
                let is_edge = middles(!taken) > 0 || outward > 0 && outward & taken == 0;
                edges[at as usize].extend(is_edge.then_some(height));
            }
        }
    }
    let tops = Grid::build(|cell, tops| {
        if cell.iter().all(|at| (0..SIDE).contains(at)) {
            let own = tiles.tops(cell);
            let is_new = |fill: &&f32| own.iter().all(|top| (top - **fill).abs() > SAME_LEVEL);
            tops.extend(own.iter().chain(fills[block_of(cell)].iter().filter(is_new)));
        }
    });
    Floors { tops, edges }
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

/// The tops that are near a block, each with the way to it and the square of that.
fn near(seen: &[Seen], [x, z]: Cell) -> impl Iterator<Item = (f32, Cell, i32)> {
    let ways = seen.iter().map(move |it| (it.height, [it.block[0] - x, it.block[1] - z]));
    ways.map(|(height, [x, z])| (height, [x, z], x * x + z * z))
        .filter(|it| it.2 <= FARTHEST * FARTHEST)
}

/// The height of a level at a block that is near it, by inverse distance weighting.
fn carried(level: &[Seen], block: Cell) -> Option<f32> {
    let weighted =
        near(level, block).map(|(height, _, square)| (height, ((square + 1) as f32).powi(-2)));
    let (sum, weights) =
        weighted.fold((0.0, 0.0), |(sum, all), (y, weight)| (sum + y * weight, all + weight));
    (weights > 0.0).then_some(sum / weights)
}

/// A bit for each point of the compass in which a top is near. The nearest may be a sill.
fn sectors(seen: &[Seen], block: Cell) -> u8 {
    near(seen, block)
        .filter(|it| it.2 > NEAREST * NEAREST)
        .fold(0, |all, (_, way, _)| all | sector(way))
}
