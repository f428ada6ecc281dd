//! Encodes pictures, with the notes that other programs look for in them.

use super::{Existing, cannot_write, save};
use crate::base::diagnostic::Result;
use crate::files::source::Sources;
use image::{ImageBuffer, ImageFormat, PixelWithColorType, RgbImage};
use jpeg_encoder::{ColorType, Encoder, EncodingError, SamplingFactor};
use std::io::{self, Cursor};
use std::path::Path;

/// High, since smooth light on a wall is where bands would show.
const JPEG_QUALITY: u8 = 88;
/// The signature and `IHDR`, which come first in every PNG.
const PNG_HEAD_BYTES: usize = 33;

pub fn png_chunk(kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let chunk = [kind, data].concat();
    let (length, check) = (data.len() as u32, crc32fast::hash(&chunk));
    [&length.to_be_bytes()[..], &chunk, &check.to_be_bytes()].concat()
}

pub fn png<P: PixelWithColorType<Subpixel = u8>>(
    picture: &ImageBuffer<P, Vec<u8>>,
) -> io::Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).map_err(io::Error::other)?;
    Ok(bytes.into_inner())
}

/// Saves in the format that the name's extension calls for.
pub fn save_picture(
    path: &Path,
    sources: &Sources,
    existing: Existing,
    picture: &RgbImage,
) -> Result<()> {
    let mut bytes = Cursor::new(Vec::new());
    ImageFormat::from_path(path)
        .and_then(|format| picture.write_to(&mut bytes, format))
        .map_err(|error| cannot_write(path, error))?;
    save(path, sources, existing, bytes.get_ref())
}

/// Encodes with 4:2:0 chroma and optimised Huffman tables, neither of which `image` offers.
pub fn compact_jpeg(picture: &RgbImage, xmp: Option<&str>) -> Result<Vec<u8>, EncodingError> {
    jpeg(picture, SamplingFactor::R_4_2_0, xmp)
}

/// Keeps the colour of every pixel, for a texture, which is seen magnified.
pub fn sharp_jpeg(picture: &RgbImage) -> Result<Vec<u8>, EncodingError> {
    jpeg(picture, SamplingFactor::R_4_4_4, None)
}

fn jpeg(
    picture: &RgbImage,
    chroma: SamplingFactor,
    xmp: Option<&str>,
) -> Result<Vec<u8>, EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, JPEG_QUALITY);
    encoder.set_sampling_factor(chroma);
    encoder.set_optimized_huffman_tables(true);
    if let Some(xmp) = xmp {
        encoder.add_app_segment(1, format!("http://ns.adobe.com/xap/1.0/\0{xmp}").into_bytes())?;
    }
    encoder.encode(picture, picture.width() as u16, picture.height() as u16, ColorType::Rgb)?;
    Ok(bytes)
}

/// Saves a JPEG or a PNG with the Photo Sphere properties that make a viewer wrap it around.
pub fn save_panorama(path: &Path, sources: &Sources, picture: &RgbImage) -> Result<()> {
    let (width, height) = picture.dimensions();
    let xmp = format!(
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:GPano="http://ns.google.com/photos/1.0/panorama/"
 GPano:ProjectionType="equirectangular" GPano:UsePanoramaViewer="True"
 GPano:FullPanoWidthPixels="{width}" GPano:FullPanoHeightPixels="{height}"
 GPano:CroppedAreaImageWidthPixels="{width}" GPano:CroppedAreaImageHeightPixels="{height}"
 GPano:CroppedAreaLeftPixels="0" GPano:CroppedAreaTopPixels="0"/>
</rdf:RDF>
</x:xmpmeta>"#
    );
    let bytes = if matches!(ImageFormat::from_path(path), Ok(ImageFormat::Jpeg)) {
        compact_jpeg(picture, Some(&xmp)).map_err(|error| cannot_write(path, error))?
    } else {
        // After the keyword: no compression, and no language or translation.
        let note = png_chunk(b"iTXt", format!("XML:com.adobe.xmp\0\0\0\0\0{xmp}").as_bytes());
        let mut png = png(picture).map_err(|error| cannot_write(path, error))?;
        png.splice(PNG_HEAD_BYTES..PNG_HEAD_BYTES, note);
        png
    };
    save(path, sources, Existing::Replace, &bytes)
}
