//! Cuts a large picture into tiles, so that its size does not depend on what a driver can allocate.

use crate::base::geometry::{Mat4, Vec3};

/// Every driver has room for this many pixels a side, multisampled, and 4K is still one tile.
const LARGEST_SIDE: u32 = 4096;

/// A part of a picture, in pixels from its top left corner.
#[derive(Clone, Copy, Debug)]
pub struct PictureTile {
    /// The rectangle that is drawn may reach outside the picture.
    pub corner: [i64; 2],
    pub size: [u32; 2],
    /// How much of each side is drawn only to be cut off.
    pub margin: [u32; 2],
}

impl PictureTile {
    pub fn whole(size: [u32; 2]) -> Self {
        Self { corner: [0; 2], size, margin: [0; 2] }
    }

    /// The tiles all have one size, and so share a canvas. They overlap by `margin`, because OpenGL drops a
    /// point whose centre is outside the tile.
    pub fn covering(picture: [u32; 2], margin: u32) -> impl Iterator<Item = Self> {
        let counts = picture.map(|side| side.div_ceil(LARGEST_SIDE));
        // Even corners keep pixels in the same quads, from which derivatives are taken.
        let margin = counts.map(|count| if count > 1 { margin.next_multiple_of(2) } else { 0 });
        let steps = [0, 1].map(|axis| match counts[axis] {
            1 => picture[axis],
            count => picture[axis].div_ceil(count).next_multiple_of(2),
        });
        (0..counts[0] * counts[1]).map(move |index| {
            let cell = [index % counts[0], index / counts[0]];
            Self {
                corner: [0, 1].map(|at| i64::from(cell[at] * steps[at]) - i64::from(margin[at])),
                size: [0, 1].map(|axis| steps[axis] + 2 * margin[axis]),
                margin,
            }
        })
    }

    /// The matrix from the clip space of the whole picture to that of the tile.
    pub fn crop(&self, picture: [u32; 2]) -> Mat4 {
        let [(zoom_x, shift_x), (zoom_y, shift_y)] = [0, 1].map(|axis| {
            let (whole, part) = (f64::from(picture[axis]), f64::from(self.size[axis]));
            (whole / part, (whole - part - 2.0 * self.corner[axis] as f64) / part)
        });
        Mat4::from_translation(Vec3::new(shift_x, -shift_y, 0.0))
            * Mat4::from_nonuniform_scale(zoom_x, zoom_y, 1.0)
    }

    /// See `Lens::to_picture`.
    pub fn to_picture(self, picture: [u32; 2]) -> [f32; 4] {
        let [width, height] = picture.map(|side| side as f32);
        let bottom = i64::from(picture[1]) - self.corner[1] - i64::from(self.size[1]);
        [width.recip(), height.recip(), self.corner[0] as f32 / width, bottom as f32 / height]
    }

    /// Copies what was drawn, less its margin, to its place.
    pub fn paste(&self, drawn: &image::RgbImage, picture: &mut image::RgbImage) {
        let [x, y] = self.margin;
        let kept =
            image::imageops::crop_imm(drawn, x, y, self.size[0] - 2 * x, self.size[1] - 2 * y);
        let [left, top] = [0, 1].map(|axis| self.corner[axis] + i64::from(self.margin[axis]));
        image::imageops::replace(picture, &*kept, left, top);
    }
}
