//! Paints the sheets of a bake into images, with their colours, textures and light mixed.

use super::packing::{Slot, pack};
use crate::base::geometry::srgb_to_linear;
use crate::files::output::pictures::sharp_jpeg;
use crate::light::bake::{Laid, Piece, Sheet};
use crate::light::{Paint, Rgb, nearest_texels};
use crate::render::tone::Tone;
use crate::scene::Scene;
use crate::settings::Filter;
use crate::world::{Alpha, Image};
use glam::{UVec2, Vec2, Vec3, Vec4};
use image::{ImageFormat, RgbaImage, buffer::ConvertBuffer};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const PAGE: UVec2 = UVec2::splat(4096);
/// Sheets that show a texture share this many pixels, and have at most the second many a texel each way.
const TEXTURED_PIXELS: f32 = 40e6;
const MOST_PIXELS_A_TEXEL: f32 = 6.0;
/// They have this margin in pixels, so that neither mipmaps nor JPEG's blocks mix them with their neighbours.
const GUTTER: u32 = 4;
/// A pixel of a texture is the mean of the samples at these offsets, in pixels.
const SAMPLES: [Vec2; 4] = [
    Vec2::new(-0.125, -0.375),
    Vec2::new(0.375, -0.125),
    Vec2::new(0.125, 0.375),
    Vec2::new(-0.375, 0.125),
];

/// A texel's irradiance after white balance, and the exposure there.
#[derive(Clone, Copy, Default)]
pub struct Exposed {
    pub light: Vec3,
    pub exposure: f32,
}

/// A sheet as a rectangle of an image.
pub struct Canvas<'a> {
    sheet: &'a Sheet<Exposed>,
    pieces: Vec<&'a Piece>,
    is_textured: bool,
    /// Pixels a texel, each way.
    scale: f32,
}

pub struct Painter<'a> {
    pub scene: &'a Scene,
    pub tone: Tone,
    pub filter: Filter,
    pub is_white: bool,
}

/// Bilinear filtering, at a place in texels from the middle of the first.
pub fn sampled(sheet: &Sheet<Exposed>, place: Vec2) -> Exposed {
    if let [only] = sheet.texels[..] {
        return only;
    }
    let place = place.clamp(Vec2::ZERO, (sheet.size - 1).as_vec2());
    let [a, b, c, d] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| {
        let at = (place.as_uvec2() + step).min(sheet.size - 1);
        let texel = sheet.texels[(at.y * sheet.size.x + at.x) as usize];
        texel.light.extend(texel.exposure)
    });
    let mixed = a.lerp(b, place.x.fract()).lerp(c.lerp(d, place.x.fract()), place.y.fract());
    Exposed { light: mixed.truncate(), exposure: mixed.w }
}

impl Canvas<'_> {
    fn gutter(&self) -> u32 {
        if self.is_textured { GUTTER } else { 0 }
    }

    fn size(&self) -> UVec2 {
        ((self.sheet.size - 1).as_vec2() * self.scale).ceil().as_uvec2() + 1 + 2 * self.gutter()
    }

    pub fn pixel_at(&self, texel: Vec2) -> Vec2 {
        texel * self.scale + self.gutter() as f32
    }
}

impl Painter<'_> {
    pub fn paint(&self, piece: &Piece) -> Paint<'_> {
        let paint = Paint::of(self.scene, piece.instance, piece.triangle);
        let paint = if self.filter == Filter::Nearest { paint } else { paint.filtered() };
        if self.is_white { paint.whitened() } else { paint }
    }

    /// Paints pages and adds them to the images. Returns the canvas of each sheet that has one, and its slot there.
    pub fn pages<'a>(
        &self,
        laid: &'a Laid<Exposed>,
        images: &mut Vec<Image>,
    ) -> FxHashMap<u32, (Canvas<'a>, Slot)> {
        let (plain, textured): (Vec<_>, _) =
            self.canvases(laid).into_iter().partition(|it| !it.1.is_textured);
        let mut placed = FxHashMap::default();
        for (canvases, is_textured) in [(plain, false), (textured, true)] {
            let (slots, pages) = pack(&Vec::from_iter(canvases.iter().map(|it| it.1.size())), PAGE);
            let first = images.len();
            for (page, size) in pages.into_iter().enumerate() {
                let on_page = canvases
                    .iter()
                    .map(|it| &it.1)
                    .zip(slots.iter().copied())
                    .filter(|it| it.1.page == page);
                images.push(self.page(size, on_page.collect(), is_textured, images.len()));
            }
            let slots = slots.into_iter().map(|slot| Slot { page: first + slot.page, ..slot });
            placed.extend(
                canvases
                    .into_iter()
                    .zip(slots)
                    .map(|((sheet, canvas), slot)| (sheet, (canvas, slot))),
            );
        }
        placed
    }

    /// Each sheet that is not of one colour all over, with its number.
    fn canvases<'a>(&self, laid: &'a Laid<Exposed>) -> Vec<(u32, Canvas<'a>)> {
        let is_opaque = |piece: &&Piece| self.paint(piece).look.alpha == Alpha::Opaque;
        let on_sheets =
            laid.pieces.iter().filter(is_opaque).filter_map(|it| Some((it.on_sheet?.0, it)));
        let canvas = |run: &[(u32, &'a Piece)]| {
            let (sheet, pieces) =
                (&laid.sheets[run[0].0 as usize], Vec::from_iter(run.iter().map(|it| it.1)));
            let looks = Vec::from_iter(pieces.iter().map(|piece| self.paint(piece).look));
            // Where colours meet on a sheet, the line between them must be sharp too.
            let is_textured =
                looks.iter().any(|look| look.textures().next().is_some() || *look != looks[0]);
            (sheet.texels.len() > 1 || is_textured && sheet.size != UVec2::ONE)
                .then_some((run[0].0, Canvas { sheet, pieces, is_textured, scale: 1.0 }))
        };
        let mut all: Vec<_> =
            Vec::from_iter(on_sheets).chunk_by(|a, b| a.0 == b.0).filter_map(canvas).collect();
        let texels: u32 = all
            .iter()
            .filter(|it| it.1.is_textured)
            .map(|it| it.1.sheet.size.element_product())
            .sum();
        let scale = (TEXTURED_PIXELS / texels as f32).sqrt().clamp(1.0, MOST_PIXELS_A_TEXEL);
        for (_, canvas) in all.iter_mut().filter(|it| it.1.is_textured) {
            canvas.scale =
                scale.min((PAGE.x - 2 * GUTTER) as f32 / canvas.sheet.size.max_element() as f32);
        }
        all
    }

    fn page(
        &self,
        size: UVec2,
        canvases: Vec<(&Canvas, Slot)>,
        is_textured: bool,
        number: usize,
    ) -> Image {
        let mut pixels = RgbaImage::from_pixel(size.x, size.y, [128, 128, 128, u8::MAX].into());
        let painted: Vec<_> = canvases.par_iter().map(|(canvas, _)| self.pixels(canvas)).collect();
        for ((canvas, slot), own) in canvases.into_iter().zip(painted) {
            let width = canvas.size().x;
            for ([r, g, b], index) in own.into_iter().zip(0..) {
                let at = slot.texel(UVec2::new(index % width, index / width));
                pixels.put_pixel(at.x, at.y, [r, g, b, u8::MAX].into());
            }
        }
        let jpeg = is_textured.then(|| sharp_jpeg(&pixels.convert()).ok()).flatten();
        let encoded = jpeg.map(|bytes| (ImageFormat::Jpeg, bytes));
        Image { name: Some(format!("baked light {number}")), pixels, encoded, late: None }
    }

    /// The sRGB pixels of a canvas, row by row. One that is off every piece repeats the last.
    fn pixels(&self, canvas: &Canvas) -> Vec<[u8; 3]> {
        let places =
            |piece: &&Piece| piece.on_sheet.unwrap_or_default().1.map(|at| canvas.pixel_at(at));
        let (size, flat) = (canvas.size(), Vec::from_iter(canvas.pieces.iter().map(places)));
        let nearest = nearest_texels(size, flat.iter().copied(), canvas.gutter().max(1) as f32);
        let paints = Vec::from_iter(canvas.pieces.iter().map(|piece| self.paint(piece)));
        let (offsets, mut last) =
            (if canvas.is_textured { &SAMPLES[..] } else { &[Vec2::ZERO] }, [128; 3]);
        let pixel = |(nearest, index): (Option<(f32, usize, Vec2)>, u32)| {
            let Some((_, which, weights)) = nearest else { return last };
            let ([a, b, c], [first, second, third]) =
                (flat[which], canvas.pieces[which].weights.map(|it| it.as_vec2()));
            let per_pixel = glam::Mat2::from_cols(b - a, c - a).inverse_or_zero();
            let in_whole = |offset: &Vec2| {
                let at = weights + per_pixel * *offset;
                first + (second - first) * at.x + (third - first) * at.y
            };
            let sum: Vec4 =
                offsets.iter().map(|offset| paints[which].color(in_whole(offset))).sum();
            let place =
                UVec2::new(index % size.x, index / size.x).as_vec2() - canvas.gutter() as f32;
            let Exposed { light, exposure } = sampled(canvas.sheet, place / canvas.scale);
            let (color, glow) = (
                Rgb::from_vec4(sum / offsets.len() as f32),
                paints[which].glow(in_whole(&Vec2::ZERO)),
            );
            last = self
                .tone
                .shown(color, light.into(), glow, exposure)
                .to_array()
                .map(|it| (255.0 * it).round() as u8);
            last
        };
        nearest.into_iter().zip(0..).map(pixel).collect()
    }

    /// The vertex colour that turns a piece's own texture into what is shown, on average.
    pub fn tint(
        &self,
        piece: &Piece,
        corner: usize,
        Exposed { light, exposure }: Exposed,
    ) -> [f32; 4] {
        const TEXTURE_SAMPLES: u32 = 16;
        let paint = self.paint(piece);
        let plain = paint.without_texture(piece.weights[corner].as_vec2());
        let (mean, glow) = paint.mean(TEXTURE_SAMPLES);
        let color = if paint.look.texture.is_some() { mean } else { Rgb::from_vec4(plain) };
        let shown = self.tone.shown(color, light.into(), glow, exposure).map(srgb_to_linear);
        let texel = Rgb::select(color.cmpgt(Rgb::ZERO), color / Rgb::from_vec4(plain), Rgb::ONE);
        (shown / texel).min(Rgb::ONE).extend(plain.w).into()
    }
}
