//! A height field whose heights come from an image.

mod cut;

pub use cut::{cut, is_one_block};

use super::Mapping;
use super::shell::{Corner, Patch, Shell, Skin};
use crate::base::geometry::{Bounds, UP, Vec3, unit_or_zero};

pub type Heights = image::ImageBuffer<image::Luma<u16>, Vec<u16>>;

/// The share of the box's height that black keeps, so that the top never lies in the bottom.
const THINNEST: f64 = 1e-4;

/// A pixel is a corner, so the first and last of a row are at the sides of the box.
pub fn corners_a_side(heights: &Heights) -> [u32; 2] {
    [heights.width().max(2), heights.height().max(2)]
}

/// A height field. The image's top row is at the low end of z.
pub struct Terrain<'a> {
    bounds: Bounds,
    heights: &'a Heights,
    /// The columns and rows count corners, and not cells.
    columns: u32,
    rows: u32,
    uv: Box<dyn Fn(Vec3) -> [f32; 2]>,
}

impl<'a> Terrain<'a> {
    pub fn new(bounds: Bounds, heights: &'a Heights, mapping: Mapping) -> Self {
        let ([columns, rows], uv) =
            (corners_a_side(heights), mapping.on_plane(UP, &bounds.corners()));
        Self { bounds, heights, columns, rows, uv: Box::new(uv) }
    }

    fn point(&self, column: u32, row: u32) -> Vec3 {
        let Self { bounds, heights, columns, rows, .. } = *self;
        let level = heights[(column.min(heights.width() - 1), row.min(heights.height() - 1))][0];
        let share = |at: u32, count: u32| f64::from(at.min(count - 1)) / f64::from(count - 1);
        let height = (f64::from(level) / f64::from(u16::MAX)).max(THINNEST);
        // Not `Bounds::at`, whose rounding would tilt a side.
        bounds.min
            + Vec3::new(share(column, columns), height, share(row, rows))
                .zip(bounds.size(), |a, b| a * b)
    }

    fn beneath(&self, point: Vec3) -> Vec3 {
        Vec3 { y: self.bounds.min.y, ..point }
    }

    /// The top between two corners.
    fn top(&self, [left, back]: [u32; 2], [right, front]: [u32; 2]) -> Patch {
        let corner = |(column, row): (u32, u32)| {
            let across = self.point(column + 1, row) - self.point(column.saturating_sub(1), row);
            let down = self.point(column, row + 1) - self.point(column, row.saturating_sub(1));
            let position = self.point(column, row);
            Corner { position, normal: unit_or_zero(down.cross(across)), uv: (self.uv)(position) }
        };
        let all = (back..=front).flat_map(|row| (left..=right).map(move |column| (column, row)));
        Patch { skin: Skin::Ground, ..Patch::grid(all.map(corner).collect(), right - left + 1) }
    }

    /// The four edges of the top between two corners, each with the way that it faces.
    fn rims(&self, [left, back]: [u32; 2], [right, front]: [u32; 2]) -> [(Vec<Vec3>, Vec3); 4] {
        let (x, z) = (Vec3::unit_x(), Vec3::unit_z());
        [
            ((left..=right).map(|column| self.point(column, back)).collect(), -z),
            ((back..=front).map(|row| self.point(right, row)).collect(), x),
            ((left..=right).rev().map(|column| self.point(column, front)).collect(), z),
            ((back..=front).rev().map(|row| self.point(left, row)).collect(), -x),
        ]
    }

    /// The wall from a rim down to the bottom.
    fn skirt(&self, (rim, normal): &(Vec<Vec3>, Vec3)) -> Patch {
        let posts = rim.iter().flat_map(|&top| [top, self.beneath(top)]);
        let corner = |position| Corner { normal: *normal, ..Corner::at(position) };
        Patch::grid(posts.map(corner).collect(), 2)
    }

    fn base(&self, rims: &[(Vec<Vec3>, Vec3); 4]) -> Patch {
        let outline = rims.iter().flat_map(|(rim, _)| &rim[1..]).map(|&top| self.beneath(top));
        Patch::convex(&outline.collect::<Vec<_>>())
    }

    fn last_corner(&self) -> [u32; 2] {
        [self.columns - 1, self.rows - 1]
    }

    pub fn shell(&self) -> Shell {
        let rims = self.rims([0, 0], self.last_corner());
        let sides = rims.iter().map(|rim| self.skirt(rim).flattened(rim.1));
        [self.top([0, 0], self.last_corner())]
            .into_iter()
            .chain(sides)
            .chain([self.base(&rims)])
            .collect()
    }
}
