//! Writes a `World` as another kind of file.

pub mod glb;
pub mod text;

use crate::files::output::pictures::png;
use crate::world::Image;
use image::ImageFormat;
use std::borrow::Cow;
use std::io;

/// The image as it came if that is one of these formats, and otherwise as PNG.
fn encoded<'a>(
    image: &'a Image,
    allowed: &[ImageFormat],
) -> io::Result<(ImageFormat, Cow<'a, [u8]>)> {
    if let Some((format, bytes)) =
        image.encoded.as_ref().filter(|(format, _)| allowed.contains(format))
    {
        return Ok((*format, bytes.into()));
    }
    let pixels = image.decoded().ok_or_else(|| io::Error::other("an image cannot be read"))?;
    Ok((ImageFormat::Png, png(pixels)?.into()))
}
