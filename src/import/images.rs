//! Collects the images that a world names, and decodes them together on every core.

use crate::base::diagnostic::{Diagnostic, Place, Report, Result, quoted};
use crate::base::limits;
use crate::files::memory;
use crate::world::{Alpha, Image};
use image::{ImageFormat, ImageReader, Rgba, RgbaImage};
use indicatif::HumanBytes;
use rayon::prelude::*;
use std::io::Cursor;

pub const EXTENSIONS: [&str; 11] =
    ["png", "jpg", "jpeg", "bmp", "gif", "tga", "webp", "ppm", "pgm", "pbm", "pnm"];

pub struct Request {
    /// `None` for the stand-in.
    pub name: Option<String>,
    pub bytes: Result<Vec<u8>>,
    pub place: Place,
    pub placed_by: Vec<Place>,
}

impl Request {
    fn reader<'a>(&self, bytes: &'a [u8]) -> ImageReader<Cursor<&'a [u8]>> {
        let mut reader = ImageReader::new(Cursor::new(bytes));
        // TGA has no signature, so only its name tells.
        let by_name = || ImageFormat::from_path(self.name.as_ref()?).ok();
        if let Some(format) = image::guess_format(bytes).ok().or_else(by_name) {
            reader.set_format(format);
        }
        let mut room = image::Limits::default();
        room.max_alloc = Some(limits::TEXTURE_BYTES);
        reader.limits(room);
        reader
    }

    fn size(&self) -> Option<(u32, u32)> {
        self.reader(self.bytes.as_ref().ok()?).into_dimensions().ok()
    }

    fn decode(&self) -> Result<(Option<ImageFormat>, RgbaImage)> {
        let reader = self.reader(self.bytes.as_ref().map_err(Clone::clone)?);
        let broken = |cause: &dyn std::fmt::Display| {
            Diagnostic::error(
                "bad-image",
                format!("{} cannot be read as an image: {cause}", self.label()),
            )
            .advise("save it again as PNG, JPEG, BMP, GIF, TGA, PNM or WebP")
        };
        let format = reader.format();
        let pixels = reader.decode().map_err(|error| broken(&error))?.into_rgba8();
        if pixels.is_empty() { Err(broken(&"it has no pixels")) } else { Ok((format, pixels)) }
    }

    fn label(&self) -> String {
        quoted(self.name.as_deref().unwrap_or_default())
    }

    fn located(&self, diagnostic: Diagnostic) -> Diagnostic {
        Diagnostic { placed_by: self.placed_by.clone(), ..diagnostic }.at(self.place.clone())
    }
}

/// Each image with the kind of alpha that it holds. One that fails is a warning and a checkerboard.
/// Those that are not `drawn` stay as they came.
pub fn decode_all(
    requests: Vec<Request>,
    drawn: &[bool],
    report: &mut Report,
) -> Result<Vec<(Image, Alpha)>> {
    let mut decoded_bytes = 0;
    for (request, _) in requests.iter().zip(drawn).filter(|(_, drawn)| **drawn) {
        let (width, height) = request.size().unwrap_or_default();
        if width.max(height) > limits::IMAGE_SIDE {
            let what = format!("{} is {width} × {height}", request.label());
            let limit = format!("{} pixels a side", limits::IMAGE_SIDE);
            return Err(request.located(Diagnostic::over_limit(&what, limit)));
        }
        decoded_bytes += 4 * u64::from(width) * u64::from(height);
        if decoded_bytes > limits::TEXTURE_BYTES {
            let error = Diagnostic::over_limit(
                "the textures are too large together",
                HumanBytes(limits::TEXTURE_BYTES),
            );
            return Err(request.located(error));
        }
    }
    let decode = |(request, &drawn): (&Request, &bool)| match drawn {
        true => memory::for_file(
            request.name.as_ref().map_or(&request.place.file, |name| name.as_ref()),
            || request.decode(),
        ),
        false => Ok((
            request.bytes.as_ref().ok().and_then(|bytes| request.reader(bytes).format()),
            RgbaImage::default(),
        )),
    };
    let decoded: Vec<_> = requests.par_iter().zip(drawn).map(decode).collect();
    let finish =
        |(request, decoded): (Request, Result<(Option<ImageFormat>, RgbaImage)>)| match decoded {
            Ok((format, mut pixels)) => {
                let alpha = settle_alpha(&mut pixels, format);
                (
                    Image { name: request.name, pixels, encoded: format.zip(request.bytes.ok()) },
                    alpha,
                )
            }
            Err(error) => {
                let warning = Diagnostic { code: "missing-texture", ..error.into_warning() };
                report.add(request.located(warning.advise("a checkerboard stands in for it")));
                (Image { name: None, pixels: checkerboard(), encoded: None }, Alpha::Opaque)
            }
        };
    Ok(requests.into_iter().zip(decoded).map(finish).collect())
}

fn settle_alpha(pixels: &mut RgbaImage, format: Option<ImageFormat>) -> Alpha {
    let count = |test: fn(u8) -> bool| pixels.pixels().filter(|pixel| test(pixel[3])).count();
    let (clear, partial) = (count(|alpha| alpha < 8), count(|alpha| (8..248).contains(&alpha)));
    let all = pixels.pixels().len();
    if clear == all && matches!(format, Some(ImageFormat::Bmp | ImageFormat::Tga)) {
        // Many programs write 32 bits a pixel and leave the spare byte at zero.
        pixels.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
        Alpha::Opaque
    } else if clear + partial == 0 {
        Alpha::Opaque
    } else if partial * 20 < all && partial < clear {
        Alpha::Cutout(0.5)
    } else {
        Alpha::Blend
    }
}

fn checkerboard() -> RgbaImage {
    let squares = [Rgba([225, 60, 200, 255]), Rgba([40, 40, 44, 255])];
    RgbaImage::from_fn(64, 64, |x, y| squares[((x / 16 + y / 16) % 2) as usize])
}
