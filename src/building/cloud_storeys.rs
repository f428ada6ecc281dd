//! Finds the floors of a point cloud, from how much of the plan is covered at each height. Lengths are in metres.

use crate::base::geometry::{Vec3, median};
use crate::scene::{ALL_NODES, Scene};
use std::collections::BTreeMap;

/// A cloud with fewer points than this to a square metre of plan is an aerial survey, and has no floor.
const SPARSEST_FLOOR: f64 = 20.0;
const SMALLEST_PLAN: f64 = 2.4;
/// The plan is counted in squares of this side, or in this many a side if it is very large.
const SQUARE: f64 = 0.25;
const MOST_SQUARES: f64 = 400.0;
const BIN: f64 = 0.05;
/// In bins. A peak is the highest this near, and stands out from the usual cover within the second.
const PEAK: i64 = 3;
const BACKGROUND: i64 = 14;
/// A floor or a ceiling has this area, and this share of the largest one's.
const SMALLEST_AREA: f64 = 2.0;
const SMALLEST_SHARE: f64 = 0.15;
/// It covers this many times as much as the walls around it do.
const CONTRAST: f64 = 1.5;
/// A ceiling is at least this far above a floor. The next floor is within the second of it, and has the third of its area.
const LOWEST_ROOM: f64 = 1.85;
const THICKEST_SLAB: f64 = 1.0;
const FLOOR_FOR_CEILING: f64 = 0.4;
/// In bins above a floor: where its walls are looked for. They cover this share of what the lowest floor's do.
const WALLS: [i64; 2] = [16, 34];
const FEWEST_WALLS: f64 = 0.25;

struct Peak {
    bin: i64,
    area: f64,
}

/// The heights of the floors, from the lowest. A thing or a landscape has none.
pub fn floors(scene: &Scene, metre: f64) -> Vec<f64> {
    let (size, count) = (scene.bulk.size() / metre, scene.world.count(|mesh| mesh.points.len()));
    if size.x.min(size.z) < SMALLEST_PLAN || (count as f64) < SPARSEST_FLOOR * size.x * size.z {
        return Vec::new();
    }
    let square = SQUARE.max(size.x.max(size.y).max(size.z) / MOST_SQUARES);
    let points = scene.thinned_points(&ALL_NODES, &scene.bulk, square * metre / 3.0);
    let bin_of = |point: &Vec3| ((point.y - scene.bulk.min.y) / (BIN * metre)) as i64;
    // Each point counts in two bins, so that a floor on the line between two is whole in one.
    let cells = points.iter().flat_map(|point| {
        let [x, z] = [point.x, point.z].map(|at| (at / (square * metre)).floor() as i64);
        [0, 1].map(|next| [bin_of(point) + next, x, z])
    });
    let mut covers = BTreeMap::<i64, f64>::new();
    for [bin, ..] in cells.collect::<rustc_hash::FxHashSet<_>>() {
        *covers.entry(bin).or_default() += square * square;
    }
    let cover = |bin: i64| covers.get(&bin).copied().unwrap_or(0.0);
    let usual = |[low, high]: [i64; 2]| median((low..=high).map(cover)).unwrap_or(0.0);
    let peak = |(&bin, &area): (&i64, &f64)| {
        let walls = usual([bin - BACKGROUND, bin - 1]).max(usual([bin + 1, bin + BACKGROUND]));
        let is_highest =
            (bin - PEAK..=bin + PEAK).all(|other| (cover(other), other) <= (area, bin));
        (is_highest && area >= CONTRAST * walls).then_some(Peak { bin, area: area - walls })
    };
    let mut peaks: Vec<Peak> = covers.iter().filter_map(peak).collect();
    let largest = peaks.iter().map(|peak| peak.area).fold(0.0, f64::max);
    peaks.retain(|peak| peak.area >= SMALLEST_AREA.max(SMALLEST_SHARE * largest));

    let above = |low: i64, peak: &Peak| (peak.bin - low) as f64 * BIN;
    let walls_on = |bin: i64| usual(WALLS.map(|up| bin + up));
    let mut floors = Vec::from_iter(peaks.first().map(|peak| peak.bin));
    let mut beneath = floors.first().copied();
    while let Some(ceiling) =
        beneath.and_then(|floor| peaks.iter().find(|it| above(floor, it) >= LOWEST_ROOM))
    {
        let in_slab =
            peaks.iter().filter(|it| (0.0..THICKEST_SLAB).contains(&above(ceiling.bin, it)));
        let widest = in_slab.clone().map(|it| it.area).fold(0.0, f64::max);
        beneath = { in_slab }.rfind(|it| it.area >= FLOOR_FOR_CEILING * widest).map(|it| it.bin);
        floors.extend(beneath.filter(|&bin| walls_on(bin) > FEWEST_WALLS * walls_on(floors[0])));
    }
    let height = |bin: i64| {
        median(points.iter().filter(|it| (bin - 1..=bin).contains(&bin_of(it))).map(|it| it.y))
    };
    floors.into_iter().filter_map(height).collect()
}
