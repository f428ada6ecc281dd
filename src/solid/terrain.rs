//! Ground whose heights come from an image.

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

/// The image's top row is at the low end of z.
pub fn terrain(bounds: &Bounds, heights: &Heights, mapping: Mapping) -> Shell {
    let [columns, rows] = corners_a_side(heights);
    let point = |column: u32, row: u32| {
        let level = heights[(column.min(heights.width() - 1), row.min(heights.height() - 1))][0];
        let share = |at: u32, count: u32| f64::from(at.min(count - 1)) / f64::from(count - 1);
        let height = (f64::from(level) / f64::from(u16::MAX)).max(THINNEST);
        // Not `Bounds::at`, whose rounding would tilt a side.
        bounds.min
            + Vec3::new(share(column, columns), height, share(row, rows))
                .zip(bounds.size(), |a, b| a * b)
    };
    let uv = mapping.on_plane(UP, &bounds.corners());
    let corner = |(column, row): (u32, u32)| {
        let across = point(column + 1, row) - point(column.saturating_sub(1), row);
        let down = point(column, row + 1) - point(column, row.saturating_sub(1));
        let position = point(column, row);
        Corner { position, normal: unit_or_zero(down.cross(across)), uv: uv(position) }
    };
    let all = (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)));
    let mut shell =
        vec![Patch { skin: Skin::Ground, ..Patch::grid(all.map(corner).collect(), columns) }];

    let beneath = |point: Vec3| Vec3 { y: bounds.min.y, ..point };
    let (x, z) = (Vec3::unit_x(), Vec3::unit_z());
    let rims: [(Vec<Vec3>, Vec3); 4] = [
        ((0..columns).map(|column| point(column, 0)).collect(), -z),
        ((0..rows).map(|row| point(columns - 1, row)).collect(), x),
        ((0..columns).rev().map(|column| point(column, rows - 1)).collect(), z),
        ((0..rows).rev().map(|row| point(0, row)).collect(), -x),
    ];
    let mut base = Vec::new();
    for (rim, normal) in rims {
        let posts = rim.iter().flat_map(|&top| [top, beneath(top)]);
        let corners = posts.map(|position| Corner { normal, ..Corner::at(position) });
        shell.push(Patch::grid(corners.collect(), 2).flattened(normal));
        base.extend(rim[1..].iter().copied().map(beneath));
    }
    shell.push(Patch::convex(&base));
    shell
}
