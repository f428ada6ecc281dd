//! An image with a pixel for each flat colour. Viewers disagree on vertex colours, but all read a texture alike.

use crate::base::geometry::linear_to_srgb;
use crate::world::Image;
use image::RgbaImage;

type Srgba = [u8; 4];

pub struct Palette {
    /// In order, with no repeats.
    colors: Vec<Srgba>,
}

impl Palette {
    /// The colour of an opaque triangle whose corners all have the same one.
    pub fn flat(corners: [[f32; 4]; 3]) -> Option<Srgba> {
        let [a, b, c] = corners.map(|[r, g, b, _]| {
            [linear_to_srgb(r), linear_to_srgb(g), linear_to_srgb(b), 1.0]
                .map(|it| (255.0 * it).round() as u8)
        });
        (a == b && b == c).then_some(a)
    }

    pub fn of(mut colors: Vec<Srgba>) -> Self {
        colors.sort_unstable();
        colors.dedup();
        Self { colors }
    }

    fn side(&self) -> u32 {
        (self.colors.len().isqrt() as u32 + 1).next_power_of_two()
    }

    pub fn image(&self) -> Image {
        let side = self.side();
        let color =
            |x, y| self.colors.get((y * side + x) as usize).copied().unwrap_or([u8::MAX; 4]).into();
        Image {
            name: Some("baked colours".into()),
            pixels: RgbaImage::from_fn(side, side, color),
            encoded: None,
            late: None,
        }
    }

    pub fn uv(&self, color: Srgba) -> [f32; 2] {
        let (index, side) = (self.colors.partition_point(|&it| it < color) as u32, self.side());
        let [s, t] = [index % side, index / side].map(|at| (at as f32 + 0.5) / side as f32);
        [s, 1.0 - t]
    }
}
