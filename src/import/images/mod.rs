//! Collects the images that a world names, and decodes them together on every core.

mod decode;
pub mod heights;
mod ktx2;
mod looks;
mod mask;

pub use decode::Encoded;
pub use looks::decode_images;

use crate::base::diagnostic::{Diagnostic, Place, Report, Result, at_most, counted, quoted};
use crate::base::limits;
use crate::files::memory;
use crate::world::{Alpha, Image, LatePixels, Texture};
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use indicatif::HumanBytes;
use rayon::prelude::*;
use std::sync::Arc;

pub const EXTENSIONS: [&str; 14] = [
    "png", "jpg", "jpeg", "bmp", "gif", "tga", "webp", "ppm", "pgm", "pbm", "pnm", "tif", "tiff",
    "exr",
];

/// Alpha below the first is clear, and from the second on it is solid.
const PARTLY_CLEAR: std::ops::Range<u8> = 8..248;
/// How many more images one warning names.
const MOST_NAMED: usize = 5;

/// How a map says where a surface can be seen through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mask {
    /// Its alpha, or its brightness if it has no alpha, replaces the colour map's alpha.
    Opacity,
    /// Where its red is full, this share of the opacity is taken away.
    Clearness(f32),
}

/// Something about a material that has to wait for its images.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    /// This map says where it can be seen through.
    Masked(Texture, Mask),
    /// Its `normal_map` may turn out to hold heights.
    Bumps,
    /// The file says that it is opaque, so alpha that makes no holes is something else, such as gloss.
    SaidOpaque,
}

pub struct Request {
    /// The built-in stand-in texture has no name.
    pub name: Option<String>,
    pub bytes: Result<Vec<u8>>,
    pub place: Place,
    pub placed_by: Vec<Place>,
    /// Whether a text world asked for it. Whoever typed that saw the photo upright, but a model's
    /// S T were laid out on the pixels as they are stored.
    pub typed: bool,
    /// Whether no material takes it for a colour.
    pub is_data: bool,
}

impl Request {
    /// The width and the height of a text world's image, once it is upright.
    pub fn shown_size(&self) -> Option<[u32; 2]> {
        use image::metadata::Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let image = Encoded::new(self.bytes.as_ref().ok()?, self.name.as_deref());
        let (width, height) = image.size().filter(|size| size.0.min(size.1) > 0)?;
        let lies =
            matches!(image.turn(), Some(Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH));
        Some(if lies { [height, width] } else { [width, height] })
    }
}

struct Decoded {
    image: Image,
    alpha: Alpha,
    has_clear_texels: bool,
    failed: bool,
}

impl Request {
    fn encoded(&self) -> Result<Encoded<'_>> {
        let image = Encoded::new(self.bytes.as_ref().map_err(Clone::clone)?, self.name.as_deref());
        Ok(Encoded { is_data: self.is_data, ..image })
    }

    fn pixels(&self) -> Result<RgbaImage> {
        let encoded = self.encoded()?;
        let file = self.name.as_ref().map_or(&*self.place.file, |name| name.as_ref());
        memory::for_file(file, || encoded.pixels()).map_err(|error| {
            decode::broken(format!(
                "{} cannot be read as an image: {}",
                self.label(),
                error.problem
            ))
            .advise("save it again as PNG or JPEG")
        })
    }

    fn label(&self) -> String {
        quoted(self.name.as_deref().unwrap_or_default())
    }

    fn located(&self, diagnostic: Diagnostic) -> Diagnostic {
        Diagnostic { placed_by: self.placed_by.clone(), ..diagnostic }.at(self.place.clone())
    }

    /// `pixels` is empty for an image that is decoded late, if at all.
    fn into_decoded(self, mut pixels: RgbaImage, is_late: bool) -> Decoded {
        let encoded = self.encoded().ok();
        let format = encoded.and_then(|encoded| encoded.format);
        let turn = encoded.filter(|_| self.typed && !pixels.is_empty()).and_then(Encoded::turn);
        if let Some(turn) = turn {
            let mut photo = DynamicImage::from(pixels);
            photo.apply_orientation(turn);
            pixels = photo.into_rgba8();
        }
        let bytes = self.bytes.ok().filter(|_| turn.is_none());
        let late = bytes.as_ref().filter(|_| is_late).map(|bytes| {
            let (bytes, name, is_data) = (bytes.clone(), self.name.clone(), self.is_data);
            Arc::new(LatePixels::new(Box::new(move || {
                Encoded { is_data, ..Encoded::new(&bytes, name.as_deref()) }.pixels().ok()
            })))
        });
        let kept =
            format.filter(|format| ![ImageFormat::OpenExr, ImageFormat::Tiff].contains(format));
        let image = Image { name: self.name, pixels, encoded: kept.zip(bytes), late };
        Decoded::new(image)
    }
}

impl Decoded {
    fn new(mut image: Image) -> Self {
        let pixels = &mut image.pixels;
        let count = |test: fn(u8) -> bool| pixels.pixels().filter(|pixel| test(pixel[3])).count();
        let clear = count(|alpha| alpha < PARTLY_CLEAR.start);
        let (partial, all) = (count(|alpha| PARTLY_CLEAR.contains(&alpha)), pixels.pixels().len());
        let has_spare_byte =
            matches!(image.encoded, Some((ImageFormat::Bmp | ImageFormat::Tga, _)));
        let alpha = if clear == all && has_spare_byte {
            // Many programs write 32 bits a pixel and leave the spare byte at zero.
            pixels.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
            Alpha::Opaque
        } else if clear + partial == 0 {
            Alpha::Opaque
        } else if partial * 20 < all && partial < clear {
            Alpha::Cutout(0.5)
        } else {
            Alpha::Blend
        };
        Self { image, alpha, has_clear_texels: clear > 0 && alpha != Alpha::Opaque, failed: false }
    }

    /// A model's materials do without the image, so it is never drawn.
    fn left_out() -> Self {
        let pixels = RgbaImage::from_pixel(1, 1, Rgba([u8::MAX; 4]));
        Self { failed: true, ..Self::new(Image { name: None, pixels, encoded: None, late: None }) }
    }

    fn checkerboard() -> Self {
        let squares = [Rgba([225, 60, 200, 255]), Rgba([40, 40, 44, 255])];
        let pixels = RgbaImage::from_fn(64, 64, |x, y| squares[((x / 16 + y / 16) % 2) as usize]);
        let image = Image { name: None, pixels, encoded: None, late: None };
        Self { failed: true, ..Self::new(image) }
    }
}

/// The memory that all the decoded images take.
#[derive(Default)]
struct Budget(u64);

impl Budget {
    fn spend(&mut self, (width, height): (u32, u32)) -> Result<()> {
        self.0 += 4 * u64::from(width) * u64::from(height);
        at_most(self.0, limits::TEXTURE_BYTES, "the textures are too large together", HumanBytes)
    }
}

/// An image that fails gets a warning, and in a text world a checkerboard. Images that are not `drawn` at once are
/// decoded late, as far as the budget goes.
fn decode_all(
    requests: Vec<Request>,
    drawn: &[bool],
    budget: &mut Budget,
    report: &mut Report,
) -> Result<Vec<Decoded>> {
    for (request, _) in requests.iter().zip(drawn).filter(|(_, drawn)| **drawn) {
        let (width, height) = request.encoded().ok().and_then(Encoded::size).unwrap_or_default();
        if width.max(height) > limits::IMAGE_SIDE {
            let what = format!("{} is {width} × {height}", request.label());
            let limit = format!("{} pixels a side", limits::IMAGE_SIDE);
            return Err(request.located(Diagnostic::over_limit(&what, limit)));
        }
        budget.spend((width, height)).map_err(|error| request.located(error))?;
    }
    let decode = |(request, &drawn): (&Request, &bool)| match drawn {
        true => request.pixels(),
        false => Ok(RgbaImage::default()),
    };
    let decoded: Vec<_> = requests.par_iter().zip(drawn).map(decode).collect();
    let failures = requests.iter().zip(&decoded);
    warn(failures.filter_map(|(request, pixels)| Some((request, pixels.as_ref().err()?))), report);
    let mut left = Budget(budget.0);
    let mut fits = |request: &Request| {
        request.encoded().ok().and_then(Encoded::size).is_some_and(|size| left.spend(size).is_ok())
    };
    let late: Vec<bool> =
        requests.iter().zip(drawn).map(|(request, drawn)| !drawn && fits(request)).collect();
    let finish = |(request, pixels, is_late): (Request, Result<RgbaImage>, bool)| match pixels {
        Ok(pixels) => request.into_decoded(pixels, is_late),
        Err(_) if request.typed => Decoded::checkerboard(),
        Err(_) => Decoded::left_out(),
    };
    Ok((requests, decoded, late).into_par_iter().map(finish).collect())
}

/// A model gets one warning for all its images. In a text world each has a line to be mended.
fn warn<'a>(failures: impl Iterator<Item = (&'a Request, &'a Diagnostic)>, report: &mut Report) {
    let mut groups: Vec<(&Request, &Diagnostic, Vec<&Request>)> = Vec::new();
    for (request, error) in failures {
        let is_same_model = |first: &Request| {
            !first.typed && !request.typed && first.place.file == request.place.file
        };
        match groups.iter().position(|(first, ..)| is_same_model(first)) {
            Some(group) => groups[group].2.push(request),
            None if groups.len() < limits::WARNINGS_OF_A_KIND => {
                groups.push((request, error, Vec::new()))
            }
            None => {}
        }
    }
    for (first, error, others) in groups {
        let mut warning = Diagnostic { code: "missing-texture", ..error.clone().into_warning() };
        if !others.is_empty() {
            let count = counted(others.len() as u64 + 1, "image");
            warning.problem = format!("{count} cannot be shown; the first: {}", warning.problem);
        }
        let named = others.iter().filter(|other| other.name.is_some()).take(MOST_NAMED);
        let names: Vec<_> = named.map(|other| other.label()).collect();
        if !names.is_empty() {
            warning = warning.advise(format!("the others include {}", names.join(", ")));
        }
        let instead = if first.typed {
            "a checkerboard stands in for it"
        } else {
            "plain colours are shown instead"
        };
        report.add(first.located(warning.advise(instead)));
    }
}
