//! Rasterises a sheet as a picture.

use super::sheet::{Color, PAPER, Paint, Sheet};
use crate::base::plane::Point;
use image::RgbImage;
use tiny_skia::{FillRule, LineCap, LineJoin, Mask, PathBuilder, Pixmap, Stroke, Transform};

/// The typeface is a light one, so its letters are thickened by this share of their size.
const WEIGHT: f64 = 0.03;
/// Filling takes far longer than its size alone would say when one path holds too many.
const PATHS_AT_ONCE: usize = 4096;

fn ink([r, g, b]: Color) -> tiny_skia::Paint<'static> {
    let mut paint = tiny_skia::Paint::default();
    paint.set_color_rgba8(r, g, b, u8::MAX);
    paint
}

impl Sheet {
    /// Paints the sheet as large as fits in this size.
    pub fn picture(&self, [width, height]: [u32; 2]) -> RgbImage {
        let scale =
            (f64::from(width) / self.page.size().x).min(f64::from(height) / self.page.size().y);
        let [width, height] = [self.page.size().x, self.page.size().y]
            .map(|side| (side * scale).round().max(1.0) as u32);
        let mut pixels = Pixmap::new(width, height).expect("the size is within the limit");
        pixels.fill(tiny_skia::Color::from_rgba8(PAPER[0], PAPER[1], PAPER[2], u8::MAX));
        let place =
            |point: Point| ((point - self.page.min) * scale).map(|at| at.clamp(-1e6, 1e6) as f32);
        let path_of = |paths: &[Vec<Point>]| {
            let mut builder = PathBuilder::new();
            for (index, at) in
                paths.iter().flat_map(|path| path.iter().copied().map(place).enumerate())
            {
                if index == 0 { builder.move_to(at.x, at.y) } else { builder.line_to(at.x, at.y) }
            }
            builder.finish()
        };
        let pen = |width: f64| Stroke {
            width: (width * scale) as f32,
            line_cap: LineCap::Round,
            line_join: LineJoin::Round,
            ..Stroke::default()
        };
        let (mut crop, still) =
            (Mask::new(width, height).expect("it is the picture's size"), Transform::identity());
        path_of(&[self.shown.corners()])
            .iter()
            .for_each(|shown| crop.fill_path(shown, FillRule::Winding, false, still));
        for layer in &self.layers {
            let crop = layer.is_cropped.then_some(&crop);
            match layer.paint {
                Paint::Fill(color) => path_of(&layer.paths).iter().for_each(|path| {
                    pixels.fill_path(path, &ink(color), FillRule::Winding, still, crop)
                }),
                Paint::Stroke(color, width) => {
                    (layer.paths.chunks(PATHS_AT_ONCE).filter_map(path_of)).for_each(|path| {
                        pixels.stroke_path(&path, &ink(color), &pen(width), still, crop)
                    })
                }
            }
        }
        for label in &self.labels {
            let mut builder = PathBuilder::new();
            for curve in label.curves() {
                let curve: Vec<_> = curve.into_iter().map(place).collect();
                let start = tiny_skia::Point::from_xy(curve[0].x, curve[0].y);
                if builder.last_point() != Some(start) {
                    builder.move_to(start.x, start.y);
                }
                match curve[1..] {
                    [a, b, c] => builder.cubic_to(a.x, a.y, b.x, b.y, c.x, c.y),
                    [a, b] => builder.quad_to(a.x, a.y, b.x, b.y),
                    _ => builder.line_to(curve[1].x, curve[1].y),
                }
            }
            if let Some(path) = builder.finish() {
                let (ink, pen) = (ink(label.color), pen(WEIGHT * label.size));
                pixels.fill_path(&path, &ink, FillRule::Winding, still, None);
                pixels.stroke_path(&path, &ink, &pen, still, None);
            }
        }
        RgbImage::from_fn(width, height, |x, y| {
            let pixel = pixels.pixels()[(y * width + x) as usize];
            [pixel.red(), pixel.green(), pixel.blue()].into()
        })
    }
}
