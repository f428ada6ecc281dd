//! KTX2 textures that hold Basis Universal data.

use image::RgbaImage;

const SIGNATURE: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";
const WIDTH_AT: usize = 20;
const HEIGHT_AT: usize = 24;

pub fn holds(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE)
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

pub fn size(bytes: &[u8]) -> Option<(u32, u32)> {
    let side = |at| field(bytes, at).map(u32::from_le_bytes);
    side(WIDTH_AT).zip(side(HEIGHT_AT)).filter(|_| holds(bytes))
}

/// Decodes the largest mipmap level.
#[cfg(feature = "ktx2")]
pub fn decode(bytes: &[u8]) -> Result<RgbaImage, &'static str> {
    use basisu::{DecodeFlags, TargetFormat, Transcoder};
    /// Where the first level's unzipped length is stated. The transcoder takes that on trust.
    const UNZIPPED_LENGTH_AT: usize = 96;

    let unreadable = "it is damaged, or is a KTX2 that does not hold Basis Universal data";
    let unzipped = field(bytes, UNZIPPED_LENGTH_AT).map(u64::from_le_bytes);
    if unzipped.is_none_or(|length| length > crate::base::limits::TEXTURE_BYTES) {
        return Err(unreadable);
    }
    let transcoder = Transcoder::new(bytes).map_err(|_| unreadable)?;
    let (width, height) = transcoder.base_dimensions();
    let pixels = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE);
    pixels.ok().and_then(|pixels| RgbaImage::from_raw(width, height, pixels)).ok_or(unreadable)
}

#[cfg(not(feature = "ktx2"))]
pub fn decode(_: &[u8]) -> Result<RgbaImage, &'static str> {
    Err("it is KTX2, and this build lacks the feature `ktx2`")
}
