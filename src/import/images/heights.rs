//! Heights from an image: a grey picture, or an elevation model in TIFF or EXR.

use super::decode::{Encoded, broken};
use crate::base::diagnostic::Result;
use crate::import::guard::guarded;
use image::{ImageBuffer, ImageFormat, Luma};
use std::io::Cursor;
use tiff::decoder::{Decoder, DecodingResult};

/// A height map, in which 0 is the lowest and `u16::MAX` the highest.
pub type Heights = ImageBuffer<Luma<u16>, Vec<u16>>;

/// The TIFF tag in which GDAL gives the value that stands for a gap.
const NO_DATA_TAG: u16 = 42_113;
/// Values that stand for a gap even where no tag says so.
const USUAL_GAPS: [f32; 3] = [-9999.0, -32_767.0, -32_768.0];
const GAP_MAGNITUDE: f32 = 1e30;

/// Rows of heights in any unit, the top one first. A gap is NaN.
struct Elevations {
    size: (u32, u32),
    values: Vec<f32>,
}

pub fn read(image: Encoded) -> Result<Heights> {
    let heights = guarded("image", || {
        let elevations = match image.format {
            Some(ImageFormat::Tiff) => from_tiff(image.bytes).map_err(broken)?,
            Some(ImageFormat::OpenExr) => from_exr(image.bytes).map_err(broken)?,
            _ => None,
        };
        match elevations {
            Some(elevations) => elevations.spread().ok_or_else(|| broken("it has no heights")),
            None => Ok(image.reader().decode().map_err(broken)?.into_luma16()),
        }
    })?;
    if heights.is_empty() { Err(broken("it has no pixels")) } else { Ok(heights) }
}

/// Reads a TIFF of elevations, or returns `None` for an ordinary picture.
fn from_tiff(bytes: &[u8]) -> tiff::TiffResult<Option<Elevations>> {
    let mut decoder = Decoder::new(Cursor::new(bytes))?;
    if !matches!(decoder.colortype(), Ok(tiff::ColorType::Gray(_))) {
        return Ok(None);
    }
    let gap = decoder.get_tag_ascii_string(tiff::tags::Tag::from_u16_exhaustive(NO_DATA_TAG)).ok();
    let gap: Option<f32> = gap.and_then(|text| text.trim_matches(['\0', ' ']).parse().ok());
    let mut values: Vec<f32> = match decoder.read_image()? {
        DecodingResult::U8(_) | DecodingResult::U16(_) => return Ok(None),
        DecodingResult::F16(values) => values.into_iter().map(f32::from).collect(),
        DecodingResult::F32(values) => values,
        DecodingResult::F64(values) => values.into_iter().map(|it| it as f32).collect(),
        DecodingResult::I8(values) => values.into_iter().map(f32::from).collect(),
        DecodingResult::I16(values) => values.into_iter().map(f32::from).collect(),
        DecodingResult::I32(values) => values.into_iter().map(|it| it as f32).collect(),
        DecodingResult::I64(values) => values.into_iter().map(|it| it as f32).collect(),
        DecodingResult::U32(values) => values.into_iter().map(|it| it as f32).collect(),
        DecodingResult::U64(values) => values.into_iter().map(|it| it as f32).collect(),
    };
    values.iter_mut().filter(|value| Some(**value) == gap).for_each(|value| *value = f32::NAN);
    Ok(Some(Elevations { size: decoder.dimensions()?, values }))
}

/// Reads an EXR with one channel, or returns `None` for one in colour.
fn from_exr(bytes: &[u8]) -> exr::error::Result<Option<Elevations>> {
    use exr::prelude::{ReadChannels, ReadLayers};
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let layer =
        reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes))?.layer_data;
    let channels: Vec<_> = layer.channel_data.list.iter().filter(|it| !it.name.eq("A")).collect();
    let [only] = channels[..] else { return Ok(None) };
    let size = (layer.size.width() as u32, layer.size.height() as u32);
    Ok(Some(Elevations { size, values: only.sample_data.values_as_f32().collect() }))
}

impl Elevations {
    /// Normalises the heights, unless all lie between 0 and 1 already. Gaps become the lowest.
    fn spread(self) -> Option<Heights> {
        let is_height = |value: &f32| value.abs() < GAP_MAGNITUDE && !USUAL_GAPS.contains(value);
        let known = || self.values.iter().copied().filter(is_height);
        let (low, high) = (known().reduce(f32::min)?, known().reduce(f32::max)?);
        let (low, high) = if low >= 0.0 && high <= 1.0 { (0.0, 1.0) } else { (low, high) };
        let level = |value: &f32| match is_height(value) {
            true => ((value - low) / (high - low) * f32::from(u16::MAX)).round() as u16,
            false => 0,
        };
        Heights::from_raw(self.size.0, self.size.1, self.values.iter().map(level).collect())
    }
}

/// The size of an image, even of a TIFF or an EXR whose channels `image` cannot read.
pub fn size(image: Encoded) -> Option<(u32, u32)> {
    let read = || match image.format {
        Some(ImageFormat::Tiff) => Decoder::new(Cursor::new(image.bytes))
            .and_then(|mut it| it.dimensions())
            .map_err(broken),
        _ => {
            let file =
                exr::meta::MetaData::read_from_buffered(image.bytes, false).map_err(broken)?;
            let sides = file.headers.iter().map(|header| header.layer_size);
            Ok(sides
                .fold((0, 0), |(x, y), it| (x.max(it.width() as u32), y.max(it.height() as u32))))
        }
    };
    guarded("image", read).ok().or_else(|| image.size())
}
