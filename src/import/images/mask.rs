//! Folds a separate map of opacity into the alpha of a colour map, which is all that glTF has.

use super::{Decoded, Mask};
use crate::world::{Alpha, Texture, Wrap};
use image::{Pixel, Rgba, RgbaImage};

/// A size that loses no detail of the colour map or of the mask.
pub(super) fn merged_size(color: Option<&RgbaImage>, mask: &RgbaImage) -> (u32, u32) {
    let (width, height) = color.unwrap_or(mask).dimensions();
    (width.max(mask.width()), height.max(mask.height()))
}

fn texel(image: &RgbaImage, uv: [f32; 2], wrap: [Wrap; 2]) -> Rgba<u8> {
    let [x, y] = [(0, image.width()), (1, image.height())].map(|(axis, side)| {
        let share = match wrap[axis] {
            Wrap::Repeat => uv[axis].rem_euclid(1.0),
            Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            Wrap::Clamp => uv[axis],
        };
        ((share * side as f32) as u32).min(side - 1)
    });
    image[(x, y)]
}

/// Maps a point of one texture's image to the point of another's that shows at the same place.
fn between(from: Texture, to: Texture) -> impl Fn([f32; 2]) -> [f32; 2] {
    let ([[a, b, across], [c, d, down]], rows) = (from.transform.rows(), to.transform.rows());
    move |[u, v]| {
        if from.transform == to.transform {
            return [u, v];
        }
        let (u, v, determinant) = (u - across, v - down, a * d - b * c);
        let (s, t) = ((d * u - b * v) / determinant, (a * v - c * u) / determinant);
        rows.map(|row| row[0] * s + row[1] * t + row[2])
    }
}

/// The result is laid on as `color` is, or as `map` is if there is no colour map.
pub(super) fn merge(
    color: Option<Texture>,
    map: Texture,
    mask: Mask,
    images: &[Decoded],
) -> RgbaImage {
    let source = &images[map.image as usize];
    let colors = color.map(|color| &images[color.image as usize].image.pixels);
    let (width, height) = merged_size(colors, &source.image.pixels);
    let to_map = between(color.unwrap_or(map), map);
    RgbaImage::from_fn(width, height, |x, y| {
        let uv = [(x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32];
        let mut pixel = colors.map_or(Rgba([u8::MAX; 4]), |colors| texel(colors, uv, map.wrap));
        let value = texel(&source.image.pixels, to_map(uv), map.wrap);
        pixel[3] = match mask {
            Mask::Opacity if source.alpha == Alpha::Opaque => value.to_luma()[0],
            Mask::Opacity => value[3],
            Mask::Clearness(share) => {
                (f32::from(pixel[3]) * (1.0 - share * f32::from(value[0]) / 255.0)).round() as u8
            }
        };
        pixel
    })
}
