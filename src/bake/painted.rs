//! Paints real light into the colours of a copy of a world, which then needs no light at all.
//!
//! A viewer has no eye that adapts, so each place takes the exposure of the eyes that see it. A sheet becomes a
//! rectangle of an image, and a finer one if it shows a texture. Whatever has one light all over, or has holes,
//! keeps its own texture and takes the light in its vertex colours.

use super::lit::{SOLVING, coarseness};
use super::packing::{Slot, pack};
use super::remeshing::{on_first_uvs, remeshed, with_one_sided};
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{area_normal, narrow, srgb_to_linear, unit_or_zero};
use crate::files::output::pictures::sharp_jpeg;
use crate::light::bake::{Eye, Laid, Piece, Sheet, Side, Solution, lay};
use crate::light::{AmbientCube, GROUND, Paint, Rgb, Setup, Sky, SurfaceLight, nearest_texels};
use crate::render::baked::{Finisher, HEADINGS};
use crate::render::tone::Tone;
use crate::scene::Scene;
use crate::settings::{Filter, Render};
use crate::world::{
    Alpha, Image, LightKind, Lighting, Look, Material, Texture, Vertex, World, Wrap,
};
use glam::{UVec2, Vec2, Vec3, Vec3A, Vec4};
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
struct Exposed {
    light: Vec3,
    exposure: f32,
}

/// A sheet as a rectangle of an image.
struct Canvas<'a> {
    sheet: &'a Sheet<Exposed>,
    pieces: Vec<&'a Piece>,
    is_textured: bool,
    /// Pixels a texel, each way.
    scale: f32,
}

struct Painter<'a> {
    scene: &'a Scene,
    tone: Tone,
    filter: Filter,
    is_white: bool,
}

pub fn painted(
    setup: &Setup,
    settings: &Render,
    eyes: &[Eye],
    progress: &dyn Fn(f64),
) -> (World, Vec<Diagnostic>) {
    let (scene, sky, tone) = (&setup.scene, Sky::of(setup), Tone::of(settings));
    let solution = Solution::new(setup, eyes, &|share| progress(SOLVING * share));
    let finisher = Finisher::new(&solution, sky, settings.adapt);
    let adapted =
        |eye| finisher.headings(eye).iter().map(|it| it.stops).sum::<Vec4>() / HEADINGS as f32;
    let stops: Vec<Vec4> = (0..eyes.len()).into_par_iter().map(adapted).collect();
    let exposed = |light: Rgb, stops: Vec4| {
        let (balance, exposure) = tone.factors(Some(stops));
        Exposed { light: (light * balance).into(), exposure }
    };
    let encode = |light: &SurfaceLight, stops| exposed(finisher.irradiance(light), stops);
    let laying = |share: f64| progress(SOLVING + (1.0 - SOLVING) * share);
    let mut laid = lay(&solution, Some(&solution.spread(&stops)), encode, &laying);
    laid.pieces.append(&mut laid.sealed);
    laid.pieces.retain(|piece| piece.instance != GROUND);

    let painter = Painter { scene, tone, filter: settings.filter, is_white: setup.is_white };
    let canvases = painter.canvases(&laid);
    let (mut images, mut slots) = (scene.world.images.clone(), FxHashMap::default());
    for is_textured in [false, true] {
        let chosen = Vec::from_iter(canvases.iter().filter(|it| it.1.is_textured == is_textured));
        let (own, pages) = pack(&Vec::from_iter(chosen.iter().map(|it| it.1.size())), PAGE);
        let placed =
            Vec::from_iter(chosen.iter().zip(own).map(|((sheet, it), slot)| (*sheet, it, slot)));
        let first = images.len();
        slots.extend(
            placed
                .iter()
                .map(|&(sheet, it, slot)| (sheet, (it, Slot { page: first + slot.page, ..slot }))),
        );
        for (page, &size) in pages.iter().enumerate() {
            let on_page = placed.iter().filter(|it| it.2.page == page).map(|it| (it.1, it.2));
            images.push(painter.page(size, on_page.collect(), is_textured, images.len()));
        }
    }

    // What has no sheet is lit by a probe if it moves, and else by the light that is typical of the first view.
    let (usual, movers) = (finisher.headings(0)[0], FxHashMap::from_iter(finisher.movers()));
    let from_cube = |piece: &Piece| {
        let corners = scene.triangle(piece.instance, piece.triangle);
        let normal = Vec3A::from(narrow(unit_or_zero(area_normal(corners))));
        let (cube, stops): (&AmbientCube, _) = match movers.get(&piece.instance) {
            Some(cube) => (cube, stops[solution.eye_for_surface(corners, normal)]),
            None => (&usual.around, usual.stops),
        };
        exposed(cube.on(normal) + sky.sunlight_on(normal) * cube.sun, stops)
    };
    let (count, own_images) = (scene.world.materials.len() as u32, scene.world.images.len());
    let added = count + (images.len() - own_images) as u32;
    let dress = |piece: &Piece, material: u32, corners: &mut [Vertex; 3]| {
        let look = &scene.world.materials[material as usize].look;
        let on_canvas = piece.on_sheet.filter(|_| look.alpha == Alpha::Opaque);
        let material = match on_canvas
            .and_then(|(sheet, places)| Some((slots.get(&sheet)?, places)))
        {
            Some(((canvas, slot), places)) => {
                let page = UVec2::from(images[slot.page].pixels.dimensions());
                for (corner, place) in corners.iter_mut().zip(places) {
                    let at = slot.place(canvas.pixel_at(place), page);
                    (corner.uv, corner.color) = (Some([at.x, 1.0 - at.y]), None);
                }
                count + (slot.page - own_images) as u32
            }
            None if look.unlit || look.is_backdrop => material,
            None => {
                let light = |at: usize| match piece.on_sheet {
                    Some((sheet, places)) => sampled(&laid.sheets[sheet as usize], places[at]),
                    None => from_cube(piece),
                };
                (0..3).for_each(|at| corners[at].color = Some(painter.tint(piece, at, light(at))));
                material
            }
        };
        material + added * u32::from(piece.side != Side::Either || !look.two_sided)
    };
    let mut copy = remeshed(scene, &[], &laid.pieces, dress);
    let pages = (own_images..images.len()).map(|image| page_material(&images, image));
    copy.materials =
        with_one_sided(scene.world.materials.iter().map(tinted).chain(pages).collect());
    (copy.environment.lighting, copy.environment.light_kind) = (Lighting::None, LightKind::None);
    (World { images, ..copy }, Vec::from_iter(coarseness(&laid, setup)))
}

/// The material for pieces whose vertex colours hold their colour and their light.
fn tinted(Material { name, look: own }: &Material) -> Material {
    let Look { texture, alpha, two_sided, wins_ties, is_backdrop, .. } = on_first_uvs(own);
    let color = if own.unlit || is_backdrop { own.color } else { [1.0; 4] };
    let look = Look {
        color,
        texture,
        alpha,
        two_sided,
        wins_ties,
        is_backdrop,
        unlit: true,
        ..Look::PLAIN
    };
    Material { name: name.clone(), look }
}

fn page_material(images: &[Image], image: usize) -> Material {
    let texture = Texture { wrap: [Wrap::Clamp; 2], ..Texture::repeating(image as u32) };
    // Only pages of textures have the gutters that mipmaps need, and those are the JPEGs.
    let texture = Some(Texture { has_mipmaps: images[image].encoded.is_some(), ..texture });
    Material { name: None, look: Look { texture, unlit: true, ..Look::PLAIN } }
}

/// Bilinear filtering, at a place in texels from the middle of the first.
fn sampled(sheet: &Sheet<Exposed>, place: Vec2) -> Exposed {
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

    fn pixel_at(&self, texel: Vec2) -> Vec2 {
        texel * self.scale + self.gutter() as f32
    }
}

impl Painter<'_> {
    fn paint(&self, piece: &Piece) -> Paint<'_> {
        let paint = Paint::of(self.scene, piece.instance, piece.triangle);
        let paint = if self.filter == Filter::Nearest { paint } else { paint.filtered() };
        if self.is_white { paint.whitened() } else { paint }
    }

    /// Each sheet whose light varies, with its number.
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
            (sheet.texels.len() > 1)
                .then_some((run[0].0, Canvas { sheet, pieces, is_textured, scale: 1.0 }))
        };
        let mut all: Vec<_> =
            Vec::from_iter(on_sheets).chunk_by(|a, b| a.0 == b.0).filter_map(canvas).collect();
        let texels: usize =
            all.iter().filter(|it| it.1.is_textured).map(|it| it.1.sheet.texels.len()).sum();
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
    fn tint(&self, piece: &Piece, corner: usize, Exposed { light, exposure }: Exposed) -> [f32; 4] {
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
