//! Gathers the points of a tile into voxels, and leaves out noise and strays. Lengths are in metres.

use super::grid::{self, CELL, Cell, Grid, WIDE};
use crate::base::geometry::Vec3;
use crate::base::scatter::Scatter;
use smallvec::SmallVec;

/// The reach of a voxel's neighbourhood, in voxels: on a dense surface, and on a sparse one.
const NEAR: i32 = 1;
const FAR: i32 = 4;
/// A neighbourhood is a surface with this many points, and this many standard deviations more than its strays.
const FEWEST: f64 = 4.0;
const DEVIATIONS: f64 = 4.0;
/// A voxel with less than this share of its fullest neighbour's points is the noise around a surface.
const FRINGE: f64 = 0.2;
/// The points of a sparse surface lie this near to one plane, as a standard deviation.
const THICKEST: f64 = 0.025;

#[derive(Clone, Copy)]
pub struct Voxel {
    pub layer: i32,
    /// How many points it has, and the sum of their positions.
    pub weight: f64,
    pub sum: Vec3,
    pub low: f64,
    pub high: f64,
}

/// The voxels of each column, from the lowest.
pub struct Voxels(Vec<SmallVec<[Voxel; 2]>>);

impl Default for Voxels {
    fn default() -> Self {
        Self(vec![SmallVec::new(); (WIDE * WIDE) as usize])
    }
}

impl Voxels {
    /// Adds a point that stands for `weight` of them. It is measured from the corner of the tile.
    pub fn add(&mut self, point: Vec3, weight: f64) {
        let [x, layer, z] = [point.x, point.y, point.z].map(|at| (at / CELL).floor() as i32);
        let Some(column) = grid::index([x, z]).map(|at| &mut self.0[at]) else { return };
        let (sum, y) = (point * weight, point.y);
        match column.binary_search_by_key(&layer, |voxel| voxel.layer) {
            Err(at) => column.insert(at, Voxel { layer, weight, sum, low: y, high: y }),
            Ok(at) => {
                let it = &mut column[at];
                (it.weight, it.sum) = (it.weight + weight, it.sum + sum);
                (it.low, it.high) = (it.low.min(y), it.high.max(y));
            }
        }
    }

    /// Keeps the voxels that are on a surface, in a cloud that has up to this many strays in a cubic metre.
    pub fn without_strays(self, strays: f64) -> Grid<Voxel> {
        let fewest = |reach: i32| {
            let expected = strays * (f64::from(2 * reach + 1) * CELL).powi(3);
            FEWEST + expected + DEVIATIONS * expected.sqrt()
        };
        let column = |cell| grid::index(cell).map_or(&[][..], |at| &self.0[at]);
        let all = Grid::build(|cell, voxels| voxels.extend(column(cell)));
        let (mut is_dense, mut is_fringe) = (Vec::new(), Vec::new());
        let sparse = Grid::build(|cell, sparse| {
            for voxel in all.at(cell) {
                let weights = neighbours(&all, cell, voxel, NEAR).map(|it| it.weight);
                let (total, most) =
                    weights.fold((0.0, 0.0), |(sum, most), it| (sum + it, it.max(most)));
                is_dense.push(total >= fewest(NEAR));
                is_fringe.push(voxel.weight < FRINGE * most);
                sparse.extend((total < fewest(NEAR)).then_some(*voxel));
            }
        });
        let mut verdicts = is_dense.into_iter().zip(is_fringe);
        Grid::build(|cell, kept| {
            for (voxel, (is_dense, is_fringe)) in all.at(cell).iter().zip(&mut verdicts) {
                let is_on_plane = || {
                    let around = neighbours(&sparse, cell, voxel, FAR);
                    let scatter: Scatter =
                        around.map(|it| (it.sum / it.weight, it.weight)).collect();
                    scatter.weight() >= fewest(FAR) && scatter.axes()[0].1 < THICKEST
                };
                kept.extend((if is_dense { !is_fringe } else { is_on_plane() }).then_some(*voxel));
            }
        })
    }
}

/// The voxel itself is among them.
fn neighbours<'a>(
    grid: &'a Grid<Voxel>,
    cell: Cell,
    voxel: &Voxel,
    reach: i32,
) -> impl Iterator<Item = &'a Voxel> + use<'a> {
    let (low, high) = (voxel.layer.saturating_sub(reach), voxel.layer.saturating_add(reach));
    grid::window(cell, reach).flat_map(move |cell| {
        let column = grid.at(cell);
        column[column.partition_point(|it| it.layer < low)..]
            .iter()
            .take_while(move |it| it.layer <= high)
    })
}
