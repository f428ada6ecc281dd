//! Writes the textures that a page uses, within a budget. Each is encoded afresh, so no note in its file goes along.

use crate::files::output::pictures::{png, sharp_jpeg};
use crate::settings::Filter;
use crate::world::{Texture, World};
use base64::prelude::{BASE64_STANDARD, Engine};
use image::buffer::ConvertBuffer;
use image::imageops::{FilterType, resize};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::io;

/// The largest are halved until all have no more pixels than this, and none is wider than a phone is sure to take.
const MOST_PIXELS: u64 = 12_000_000;
const WIDEST: u32 = 4096;
/// An image with fewer pixels than this may be drawn pixel by pixel, which JPEG would smear.
const FEWEST_IN_A_JPEG: u32 = 128 * 128;

#[derive(Default)]
pub struct Images {
    used: Vec<u32>,
}

impl Images {
    pub fn sampler(&mut self, map: Texture, filter: Filter) -> Value {
        self.used.extend((!self.used.contains(&map.image)).then_some(map.image));
        json!({
            "image": self.used.iter().position(|&image| image == map.image),
            "wrap": map.wrap.map(|wrap| wrap as u8),
            "isNearest": map.nearest || filter == Filter::Nearest,
            "hasMipmaps": map.has_mipmaps && filter == Filter::Mipmap,
        })
    }

    /// The files in base 64, and how many had to be made smaller.
    pub fn encoded(&self, world: &World) -> io::Result<(Vec<String>, usize)> {
        let decoded = |&image: &u32| {
            world.images[image as usize]
                .decoded()
                .ok_or_else(|| io::Error::other("an image cannot be read"))
        };
        let all = self.used.iter().map(decoded).collect::<io::Result<Vec<_>>>()?;
        let mut sizes = Vec::from_iter(all.iter().map(|pixels| [pixels.width(), pixels.height()]));
        let area = |[width, height]: &[u32; 2]| u64::from(*width) * u64::from(*height);
        sizes.iter_mut().for_each(|size| *size = size.map(|side| side.min(WIDEST)));
        while sizes.iter().map(area).sum::<u64>() > MOST_PIXELS.max(sizes.len() as u64) {
            let largest = sizes.iter_mut().max_by_key(|size| area(size)).expect("there are some");
            *largest = largest.map(|side| side.div_ceil(2));
        }
        let encode = |(pixels, &[width, height]): (&&image::RgbaImage, &[u32; 2])| {
            let pixels = resize(*pixels, width, height, FilterType::Triangle);
            let is_photo =
                width * height >= FEWEST_IN_A_JPEG && pixels.pixels().all(|it| it[3] == u8::MAX);
            let jpeg = is_photo.then(|| sharp_jpeg(&pixels.convert()).map_err(io::Error::other));
            Ok(BASE64_STANDARD.encode(jpeg.unwrap_or_else(|| png(&pixels))?))
        };
        let shrunk =
            all.iter().zip(&sizes).filter(|(own, size)| own.dimensions() != (**size).into());
        Ok((all.par_iter().zip(&sizes).map(encode).collect::<io::Result<_>>()?, shrunk.count()))
    }
}
