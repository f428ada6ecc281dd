//! Cuts a large terrain at a cost that follows the cuts, and not the terrain.
//!
//! The terrain is split into square blocks. Those that a cutter lies over are closed off with
//! temporary walls, cut as one solid, and put back among the others.

use super::{Heights, Terrain, corners_a_side};
use crate::base::diagnostic::Result;
use crate::base::geometry::{Bounds, UP, Vec3};
use crate::solid::shell::{self, Patch, Shell, Skin};
use crate::solid::subtract::{check_intricacy, subtract};
use cgmath::{InnerSpace, MetricSpace};

/// Cells along a side of a block.
const BLOCK_CELLS: u32 = 32;
/// As a share of the terrain's diagonal. Cutting moves no corner farther than this.
const DRIFT: f64 = 1e-6;
/// From a block to its neighbours, in the order of `Terrain::rims`.
const NEIGHBOURS: [[i32; 2]; 4] = [[0, -1], [1, 0], [0, 1], [-1, 0]];

pub fn is_one_block(heights: &Heights) -> bool {
    corners_a_side(heights).iter().all(|&corners| corners <= BLOCK_CELLS + 1)
}

/// Which blocks are cut.
struct Blocks {
    counts: [i32; 2],
    is_cut: Vec<bool>,
}

impl Blocks {
    fn all(&self) -> impl Iterator<Item = [i32; 2]> + use<> {
        let [across, down] = self.counts;
        (0..down).flat_map(move |row| (0..across).map(move |column| [column, row]))
    }

    fn index(&self, [column, row]: [i32; 2]) -> Option<usize> {
        let is_inside = (0..self.counts[0]).contains(&column) && (0..self.counts[1]).contains(&row);
        is_inside.then(|| (row * self.counts[0] + column) as usize)
    }

    /// `None` outside the terrain.
    fn is_cut(&self, block: [i32; 2]) -> Option<bool> {
        self.index(block).map(|index| self.is_cut[index])
    }

    fn mark(&mut self, block: [i32; 2]) {
        self.index(block).into_iter().for_each(|index| self.is_cut[index] = true);
    }

    /// Marks those that a triangle lies over. Its corners are in blocks, and a cell of margin keeps
    /// every cutter off the temporary walls.
    fn mark_under(&mut self, corners: [Vec3; 3]) {
        let margin = 1.0 / f64::from(BLOCK_CELLS);
        let Bounds { min, max } = Bounds::around(corners).grown(margin);
        let span = |low: f64, high: f64, count: i32| {
            (low.floor() as i32).max(0)..=(high.floor() as i32).min(count - 1)
        };
        for row in span(min.z, max.z, self.counts[1]) {
            for column in span(min.x, max.x, self.counts[0]) {
                let centre = Vec3::new(f64::from(column) + 0.5, 0.0, f64::from(row) + 0.5);
                // The separating axis test, for the normal of each edge.
                let overlaps = |edge: usize| {
                    let axis = UP.cross(corners[(edge + 1) % 3] - corners[edge]);
                    let reach = (axis.x.abs() + axis.z.abs()) * (0.5 + margin);
                    let along = corners.map(|corner| axis.dot(corner - centre));
                    along.iter().any(|&at| at <= reach) && along.iter().any(|&at| at >= -reach)
                };
                if (0..3).all(overlaps) {
                    self.mark([column, row]);
                }
            }
        }
    }

    /// Blocks that meet only at a corner would not make a manifold.
    fn join_diagonals(&mut self) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for [column, row] in self.all() {
                let square =
                    [[column, row], [column + 1, row], [column + 1, row + 1], [column, row + 1]];
                let [a, b, c, d] = square.map(|block| self.is_cut(block) == Some(true));
                if a == c && b == d && a != b {
                    square.into_iter().for_each(|block| self.mark(block));
                    has_changed = true;
                }
            }
        }
    }
}

pub fn cut(terrain: &Terrain, cutters: &[Shell]) -> Result<Shell> {
    let (last, Bounds { min, max }) = (terrain.last_corner(), terrain.bounds);
    let counts = last.map(|cells| cells.div_ceil(BLOCK_CELLS) as i32);
    let mut blocks = Blocks { counts, is_cut: vec![false; (counts[0] * counts[1]) as usize] };
    let in_cells = |point: Vec3| {
        let shares = (point - min).zip(max - min, |at, size| at / size);
        Vec3::new(shares.x * f64::from(last[0]), 0.0, shares.z * f64::from(last[1]))
    };
    for patch in cutters.iter().flatten() {
        for &triangle in &patch.triangles {
            blocks.mark_under(
                patch.positions(triangle).map(|at| in_cells(at) / f64::from(BLOCK_CELLS)),
            );
        }
    }
    blocks.join_diagonals();

    // Every piece of a flat side keeps the frame of the whole, so that a fitted texture spans them all.
    let whole_rims = terrain.rims([0, 0], last);
    let frame_of = |patch: Patch| {
        let Bounds { min, max } = shell::bounds(&vec![patch]);
        vec![min, max]
    };
    let side_frames = whole_rims.each_ref().map(|rim| frame_of(terrain.skirt(rim)));
    let base_frame = frame_of(terrain.base(&whole_rims));
    let (mut kept, mut solid) = (Shell::new(), Shell::new());
    for block in blocks.all() {
        let from = block.map(|index| index as u32 * BLOCK_CELLS);
        let to = [0, 1].map(|axis| (from[axis] + BLOCK_CELLS).min(last[axis]));
        let (rims, is_cut) = (terrain.rims(from, to), blocks.is_cut(block) == Some(true));
        let patches = if is_cut { &mut solid } else { &mut kept };
        patches.push(terrain.top(from, to));
        patches.push(Patch {
            skin: Skin::Flat { normal: -UP, frame: base_frame.clone() },
            ..terrain.base(&rims)
        });
        for ((rim, frame), [across, down]) in rims.iter().zip(&side_frames).zip(NEIGHBOURS) {
            match blocks.is_cut([block[0] + across, block[1] + down]) {
                None => patches.push(Patch {
                    skin: Skin::Flat { normal: rim.1, frame: frame.clone() },
                    ..terrain.skirt(rim)
                }),
                // As a curved patch it keeps all its corners, which the neighbour needs.
                Some(false) if is_cut => patches.push(terrain.skirt(rim)),
                Some(_) => {}
            }
        }
    }
    let triangles: usize = cutters.iter().chain([&solid]).map(shell::triangle_count).sum();
    check_intricacy(triangles as u64)?;
    if solid.is_empty() {
        return Ok(kept);
    }
    let mut left = subtract(solid, cutters)?;
    left.retain(|patch| patch.cut.is_some() || !matches!(patch.skin, Skin::Curved));
    // Corners go back exactly where they were, so that the pieces meet without a crack.
    let drift = DRIFT * terrain.bounds.diagonal();
    for corner in left.iter_mut().flat_map(|patch| &mut patch.corners) {
        let cell = in_cells(corner.position).map(f64::round);
        let top = terrain.point(cell.x as u32, cell.z as u32);
        let is_on_a_border =
            [cell.x, cell.z].iter().any(|&at| (at as u32).is_multiple_of(BLOCK_CELLS));
        let exact =
            [top, terrain.beneath(top)].into_iter().find(|at| at.distance(corner.position) < drift);
        corner.position = exact.filter(|_| is_on_a_border).unwrap_or(corner.position);
    }
    kept.extend(left);
    Ok(kept)
}
