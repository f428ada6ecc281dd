//! From the bytes of one image, in any format, to sRGB pixels.

use super::ktx2;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::geometry::linear_to_srgb;
use crate::base::limits;
use crate::import::guard::guarded;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba, RgbaImage};
use std::io::Cursor;

/// Resizing and compression may take a map that runs from 0 this far below it.
const SIGNED_BELOW: f32 = 0.1;

#[derive(Clone, Copy)]
pub struct Encoded<'a> {
    pub(super) bytes: &'a [u8],
    /// `None` for KTX2, and for what is no image.
    pub format: Option<ImageFormat>,
    /// Whether it holds numbers, such as normals or roughness, and not colours.
    pub is_data: bool,
}

pub(super) fn broken(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("bad-image", cause)
}

impl<'a> Encoded<'a> {
    pub fn new(bytes: &'a [u8], name: Option<&str>) -> Self {
        // TGA has no signature, so only its name tells.
        let by_name = || ImageFormat::from_path(name.filter(|_| !ktx2::holds(bytes))?).ok();
        Self { bytes, format: image::guess_format(bytes).ok().or_else(by_name), is_data: false }
    }

    pub(super) fn reader(self) -> ImageReader<Cursor<&'a [u8]>> {
        let mut reader = ImageReader::new(Cursor::new(self.bytes));
        self.format.into_iter().for_each(|format| reader.set_format(format));
        let mut room = image::Limits::default();
        room.max_alloc = Some(limits::TEXTURE_BYTES);
        reader.limits(room);
        reader
    }

    pub fn size(self) -> Option<(u32, u32)> {
        let read = || guarded("image", || self.reader().into_dimensions().map_err(broken)).ok();
        ktx2::size(self.bytes).or_else(read)
    }

    /// The EXIF orientation, unless the picture is upright already.
    pub fn turn(self) -> Option<Orientation> {
        let read = || self.reader().into_decoder()?.orientation();
        let turn = guarded("image", || read().map_err(broken)).ok();
        turn.filter(|&turn| turn != Orientation::NoTransforms)
    }

    /// Decodes the pixels as they are stored, ignoring any EXIF orientation.
    pub fn pixels(self) -> Result<RgbaImage> {
        if self.size().is_some_and(|(width, height)| width.max(height) > limits::IMAGE_SIDE) {
            return Err(broken("it is too large"));
        }
        let pixels = guarded("image", || match ktx2::holds(self.bytes) {
            true => ktx2::decode(self.bytes).map_err(broken),
            false => self.reader().decode().map(|image| self.to_srgb(image)).map_err(broken),
        })?;
        if pixels.is_empty() { Err(broken("it has no pixels")) } else { Ok(pixels) }
    }

    /// Floats that are colours measure light itself, and in EXR they are already multiplied by alpha.
    fn to_srgb(self, image: DynamicImage) -> RgbaImage {
        if !matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
            return image.into_rgba8();
        }
        let (light, is_exr) = (image.into_rgba32f(), self.format == Some(ImageFormat::OpenExr));
        // Floats can hold a normal as it is, from -1 to 1.
        let is_signed = self.is_data && light.iter().any(|&value| value < -SIGNED_BELOW);
        RgbaImage::from_fn(light.width(), light.height(), |x, y| {
            let [r, g, b, alpha] = light[(x, y)].0;
            let cover = if is_exr && alpha > 0.0 { alpha } else { 1.0 };
            let [r, g, b] = [r, g, b].map(|value| match (self.is_data, is_signed) {
                (true, true) => (value + 1.0) / 2.0,
                (true, false) => value,
                (false, _) => linear_to_srgb((value / cover).clamp(0.0, 1.0)),
            });
            Rgba([r, g, b, alpha].map(|value| (255.0 * value + 0.5) as u8))
        })
    }
}
