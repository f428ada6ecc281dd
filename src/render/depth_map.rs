//! Software occlusion culling: a coarse copy of the depth buffer, against which boxes are tested on the CPU.
//!
//! With a software renderer the buffer is in main memory. Copying it costs a fraction of what it costs to
//! rasterise even a few boxes under occlusion queries.

use super::lens::Lens;
use super::raw::RawGl;
use crate::base::geometry::{Bounds, ZERO};
use std::ops::Range;

const CELL: usize = 8;
/// Rows are copied a few at a time, to be reduced while they are still in the cache.
const CELLS_A_BAND: usize = 4;
/// A box is taken as this much nearer, so that rounding never hides what is inside.
const NEARER: f64 = 1.0001;

#[derive(Default)]
pub struct DepthMap {
    size: [usize; 2],
    columns: usize,
    /// The farthest depth in each cell, bottom row first.
    farthest: Vec<f32>,
    band: Vec<f32>,
}

/// Where a box can show: its columns and rows of cells, and the greatest depth that it can have.
pub struct Footprint {
    cells: [Range<usize>; 2],
    nearest: f32,
}

impl DepthMap {
    pub fn clear(&mut self, size: [u32; 2]) {
        self.size = size.map(|side| side as usize);
        self.columns = self.size[0].div_ceil(CELL);
        self.farthest.clear();
        self.farthest.resize(self.columns * self.size[1].div_ceil(CELL), 0.0);
    }

    /// `bounds` is relative to the eye.
    pub fn footprint(&self, bounds: &Bounds, lens: &Lens) -> Footprint {
        let near = lens.near.unwrap_or(f64::INFINITY);
        let corners = bounds.corners().map(|corner| lens.to_clip * corner.extend(1.0));
        let ahead = corners.iter().map(|corner| corner.w).fold(f64::INFINITY, f64::min);
        let cells = [0, 1].map(|axis| {
            let (size, on_screen) =
                (self.size[axis] as f64, corners.iter().map(|corner| corner[axis] / corner.w));
            // A box that reaches behind the eye has no bounded picture.
            let [low, high] = if ahead < near {
                [-1.0, 1.0]
            } else {
                on_screen.fold([1.0, -1.0], |[low, high], at| [at.min(low), at.max(high)])
            };
            let cell = |at: f64, margin: f64| {
                ((at + 1.0) / 2.0 * size + margin).clamp(0.0, size - 1.0) as usize / CELL
            };
            cell(low, -1.0)..cell(high, 1.0) + 1
        });
        // Nothing in view is nearer along the view than this share of its distance.
        let ahead = ahead.max(bounds.distance_to(ZERO) / lens.corner_per_depth).max(near);
        Footprint { cells, nearest: (NEARER * near / ahead) as f32 }
    }

    pub fn hides(&self, Footprint { cells: [columns, rows], nearest }: &Footprint) -> bool {
        let row = |row: usize| {
            self.farthest[row * self.columns..].get(columns.clone()).unwrap_or_default()
        };
        rows.clone().rev().all(|index| {
            row(index).iter().fold(true, |hidden, farthest| hidden & (farthest > nearest))
        })
    }

    /// Copies again the part of the depth buffer that these footprints cover.
    pub fn update(&mut self, reader: &RawGl, drawn: Vec<Footprint>) {
        let span = |a: &Range<usize>, b: &Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        let union = |a: [_; 2], b: [_; 2]| [span(&a[0], &b[0]), span(&a[1], &b[1])];
        let Some([columns, rows]) = drawn.into_iter().map(|it| it.cells).reduce(union) else {
            return;
        };
        let across = columns.start * CELL..(columns.end * CELL).min(self.size[0]);
        for first in rows.clone().step_by(CELLS_A_BAND).filter(|_| !across.is_empty()) {
            let up = first * CELL..((first + CELLS_A_BAND).min(rows.end) * CELL).min(self.size[1]);
            reader.read_depths(across.clone(), up, &mut self.band);
            for (row, pixels) in (first..).zip(self.band.chunks_mut(across.len() * CELL)) {
                let (farthest, others) = pixels.split_at_mut(across.len());
                for other in others.chunks(across.len()) {
                    let pairs = farthest.iter_mut().zip(other);
                    pairs.for_each(|(farthest, &depth)| *farthest = farther(*farthest, depth));
                }
                let cells = &mut self.farthest[row * self.columns + columns.start..];
                for (cell, depths) in cells.iter_mut().zip(farthest.chunks(CELL)) {
                    *cell = depths.iter().copied().fold(1.0, farther);
                }
            }
        }
    }
}

/// Unlike `f32::min`, this compiles to one vector instruction.
#[inline]
fn farther(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
