//! Fast approximate antialiasing (Lottes, 2009) of a finished picture. Multisampling takes a software renderer
//! three times as long as drawing does, and this takes a tenth.

use image::RgbImage;
use rayon::prelude::*;

/// A pixel is on an edge if it and its neighbours span this many levels of luma, and this share of the brightest.
const FAINTEST_EDGE: u8 = 10;
const FAINTEST_SHARE: u8 = 16;
/// An edge is followed for this many pixels each way.
const LONGEST_RUN: usize = 24;
/// A pixel that differs from all its neighbours takes up to this share of one.
const LONE_BLEND: f32 = 0.4;

pub fn smoothed(picture: &RgbImage) -> RgbImage {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let (pixels, mut smooth) = (picture.as_chunks::<3>().0, picture.clone());
    let luma = |&[r, g, b]: &[u8; 3]| ((u16::from(r) + 2 * u16::from(g) + u16::from(b)) / 4) as u8;
    let lumas = Vec::from_iter(pixels.iter().map(luma));
    let rows = smooth.as_chunks_mut::<3>().0.par_chunks_exact_mut(width).enumerate();
    rows.filter(|(y, _)| (1..height - 1).contains(y)).for_each(|(y, row)| {
        let [above, own, below] = [y - 1, y, y + 1].map(|y| &lumas[y * width..][..width]);
        for x in 1..width - 1 {
            let around = [own[x - 1], own[x + 1], above[x], below[x]];
            let [low, high] = [u8::min, u8::max].map(|pick| around.into_iter().fold(own[x], pick));
            if high - low >= FAINTEST_EDGE.max(high / FAINTEST_SHARE) {
                let (other, share) = blend(&lumas, [x, y], [width, height], (high - low).into());
                let mixed = |at: usize| {
                    f32::from(row[x][at]) * (1.0 - share) + f32::from(pixels[other][at]) * share
                };
                row[x] = [0, 1, 2].map(|at| (mixed(at) + 0.5) as u8);
            }
        }
    });
    smooth
}

/// The index of the neighbour across a pixel's edge, and the share of the pixel that it would cover.
fn blend(lumas: &[u8], place: [usize; 2], size: [usize; 2], contrast: f32) -> (usize, f32) {
    let (at, strides, luma) =
        (place[1] * size[0] + place[0], [1, size[0]], |at: usize| f32::from(lumas[at]));
    let bend =
        |at: usize, stride: usize| (luma(at - stride) + luma(at + stride) - 2.0 * luma(at)).abs();
    let [sideways, upward] = [[1, size[0]], [size[0], 1]].map(|[across, along]| {
        bend(at - along, across) + 2.0 * bend(at, across) + bend(at + along, across)
    });
    let axis = usize::from(sideways > upward);
    let (along, across) = (strides[axis], strides[1 - axis]);
    let rise = |other: usize| (luma(other) - luma(at)).abs();
    let other = if rise(at - across) >= rise(at + across) { at - across } else { at + across };
    // The edge ends where the mean of the two pixels beside it changes, which is at the next stair.
    let middle = (luma(at) + luma(other)) / 2.0;
    let end = |stride: isize, room: usize| {
        let change = |steps: usize| {
            let [a, b] =
                [at, other].map(|it| luma(it.wrapping_add_signed(stride * steps as isize)));
            (steps, (a + b) / 2.0 - middle)
        };
        let mut changes = (1..=room.min(LONGEST_RUN)).map(change);
        changes.find(|(_, change)| change.abs() >= rise(other) / 4.0).unwrap_or((LONGEST_RUN, 0.0))
    };
    let ends =
        [end(-(along as isize), place[axis]), end(along as isize, size[axis] - 1 - place[axis])];
    let (steps, change) = ends[usize::from(ends[1].0 < ends[0].0)];
    let is_covered = change * (luma(at) - middle) < 0.0;
    let covered = 0.5 - (steps as f32 - 0.5) / (ends[0].0 + ends[1].0 - 1) as f32;
    let lone = (bend(at, along) + bend(at, across)) / (4.0 * contrast);
    (other, (covered * f32::from(is_covered)).max(LONE_BLEND * lone * lone))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stepped_edge_comes_near_to_the_share_of_each_pixel_that_is_covered() {
        for is_steep in [false, true] {
            // Of all the lines that give these stairs, this is the middle one.
            let covered = |x: u32, y: u32| {
                let (along, across) = if is_steep { (y, x) } else { (x, y) };
                (20.0 + along as f32 / 7.0 - across as f32).clamp(0.0, 1.0) * 255.0
            };
            let stepped =
                RgbImage::from_fn(64, 64, |x, y| [255 * u8::from(covered(x, y) > 127.5); 3].into());
            let error = |picture: &RgbImage| -> f32 {
                picture
                    .enumerate_pixels()
                    .map(|(x, y, it)| (f32::from(it[0]) - covered(x, y)).abs())
                    .sum()
            };
            assert!(error(&smoothed(&stepped)) < 0.3 * error(&stepped));
        }
    }
}
