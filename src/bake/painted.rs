//! Paints real light into the colours of a copy of a world, which then needs no light at all.
//!
//! A viewer has no eye that adapts, so each place takes the exposure of the eyes that face it. A sheet becomes a
//! canvas in an image. A piece of one colour takes that from a palette, and any other keeps its own texture and takes
//! the light in its vertex colours.

use super::canvases::{Exposed, Painter, sampled};
use super::lit::{SOLVING, coarseness};
use super::palette::Palette;
use super::remeshing::{on_first_uvs, remeshed, with_one_sided};
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Vec3, area_normal, narrow, unit_or_zero};
use crate::light::bake::{Eye, Laid, Piece, Side, Solution, lay};
use crate::light::{GROUND, Rgb, Setup, Sky, SurfaceLight};
use crate::render::baked::{Finisher, Outlook};
use crate::render::tone::Tone;
use crate::settings::Render;
use crate::world::{
    Alpha, Image, LightKind, Lighting, Look, Material, Texture, Vertex, World, Wrap,
};
use cgmath::MetricSpace;
use glam::{UVec2, Vec3A, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// No viewer knows which of two faces in one plane should show, so the winner is lifted by this many eye heights.
const LIFT: f64 = 4e-4;

pub fn painted(
    setup: &Setup,
    settings: &Render,
    eyes: &[Eye],
    progress: &dyn Fn(f64),
) -> (World, Vec<Diagnostic>) {
    let (scene, sky, tone) = (&setup.scene, Sky::of(setup), Tone::of(settings));
    let solution = Solution::new(setup, eyes, &|share| progress(SOLVING * share));
    let finisher = Finisher::new(&solution, sky, settings.adapt);
    let outlook = |(number, eye): (usize, &Eye)| Outlook {
        eye: eye.place,
        headings: finisher.headings(number),
        environment_map: None,
    };
    let outlooks: Vec<Outlook> = eyes.par_iter().enumerate().map(outlook).collect();
    let stops = |eye: usize, way: Vec3A| {
        outlooks[eye].toward((-way.x).atan2(-way.z).to_degrees().into()).stops
    };
    let exposed = |light: Rgb, stops: Vec4| {
        let (balance, exposure) = tone.factors(Some(stops));
        Exposed { light: (light * balance).into(), exposure }
    };
    let encode = |light: &SurfaceLight, stops| exposed(finisher.irradiance(light), stops);
    let laying = |share: f64| progress(SOLVING + (1.0 - SOLVING) * share);
    let mut laid = lay(&solution, Some(&solution.spread(stops)), encode, &laying);
    laid.pieces.append(&mut laid.sealed);
    laid.pieces.retain(|piece| piece.instance != GROUND);

    // What has no sheet is lit by a probe if it moves, and else by the light that is typical of the first view.
    let (usual, movers) = (outlooks[0].headings[0], FxHashMap::from_iter(finisher.movers()));
    let off_sheet = |piece: &Piece| {
        let corners = scene.triangle(piece.instance, piece.triangle);
        let normal = Vec3A::from(narrow(unit_or_zero(area_normal(corners))));
        let (cube, stops) = match movers.get(&piece.instance) {
            Some(cube) => (cube, stops(solution.eye_for_surface(corners, normal), -normal)),
            None => (&usual.around, usual.stops),
        };
        exposed(cube.on(normal) + sky.sunlight_on(normal) * cube.sun, stops)
    };
    let painter = Painter { scene, tone, filter: settings.filter, is_white: setup.is_white };
    let mut copy = copy(&painter, &laid, off_sheet, LIFT * setup.eye_height);
    (copy.environment.lighting, copy.environment.light_kind) = (Lighting::None, LightKind::None);
    copy.environment.is_baked = true;
    (copy, Vec::from_iter(coarseness(&laid, setup)))
}

/// Its materials are the world's with vertex colours, the same with the palette, and one for each page.
fn copy(
    painter @ Painter { scene, .. }: &Painter,
    laid: &Laid<Exposed>,
    off_sheet: impl Fn(&Piece) -> Exposed + Sync,
    lift: f64,
) -> World {
    let (own, mut images) = (&scene.world.materials, scene.world.images.clone());
    let (count, first_page, canvases) = (own.len(), images.len(), painter.pages(laid, &mut images));
    let on_canvas = |piece: &Piece| {
        let (sheet, places) =
            piece.on_sheet.filter(|_| painter.paint(piece).look.alpha == Alpha::Opaque)?;
        Some((canvases.get(&sheet)?, places))
    };
    let tints = |piece: &Piece| {
        let lights = match piece.on_sheet {
            Some((sheet, places)) => places.map(|at| sampled(&laid.sheets[sheet as usize], at)),
            None => [off_sheet(piece); 3],
        };
        [0, 1, 2].map(|corner| painter.tint(piece, corner, lights[corner]))
    };
    let flat = |piece: &Piece| {
        // Some viewers ignore the alpha of an unlit texture, so glass is left out.
        let Look { texture, alpha, .. } = *painter.paint(piece).look;
        let is_plain = texture.is_none() && alpha == Alpha::Opaque && on_canvas(piece).is_none();
        is_plain.then(|| Palette::flat(tints(piece))).flatten()
    };
    let palette = Palette::of(laid.pieces.par_iter().filter_map(flat).collect());
    let two_sided = 2 * count + images.len() - first_page;
    let dress = |piece: &Piece, material: u32, corners: &mut [Vertex; 3]| {
        let (look, material) = (&own[material as usize].look, material as usize);
        if look.wins_ties {
            lift_off(corners, scene.triangle(piece.instance, piece.triangle), piece, lift);
        }
        let material = if let Some(((canvas, slot), places)) = on_canvas(piece) {
            let page = UVec2::from(images[slot.page].pixels.dimensions());
            for (corner, place) in corners.iter_mut().zip(places) {
                let at = slot.place(canvas.pixel_at(place), page);
                (corner.uv, corner.color) = (Some([at.x, 1.0 - at.y]), None);
            }
            2 * count + slot.page - first_page
        } else if look.unlit || look.is_backdrop {
            material
        } else if let Some(color) = flat(piece) {
            corners.iter_mut().for_each(|it| (it.uv, it.color) = (Some(palette.uv(color)), None));
            count + material
        } else {
            corners.iter_mut().zip(tints(piece)).for_each(|(it, tint)| it.color = Some(tint));
            material
        };
        (material + two_sided * usize::from(piece.side != Side::Either || !look.two_sided)) as u32
    };
    let copy = remeshed(scene, &[], &laid.pieces, dress);
    let texture = Some(Texture { nearest: true, ..clamped(images.len()) });
    let from_palette = |Material { name, look }| Material { name, look: Look { texture, ..look } };
    let pages = (first_page..images.len()).map(|image| page_material(&images, image));
    let materials =
        own.iter().map(tinted).chain(own.iter().map(tinted).map(from_palette)).chain(pages);
    let materials = with_one_sided(materials.collect());
    images.push(palette.image());
    World { images, materials, ..copy }
}

/// Moves a piece along its normal. Its corners are in its mesh's units, and the whole triangle's in the world's.
fn lift_off(corners: &mut [Vertex; 3], [a, b, c]: [Vec3; 3], piece: &Piece, lift: f64) {
    let (own, side) =
        (corners.each_ref().map(|it| it.position), piece.weights[1] - piece.weights[0]);
    let scale = own[0].distance(own[1]) / a.distance(a + (b - a) * side.x + (c - a) * side.y);
    let way = unit_or_zero(area_normal(own)) * lift * if scale.is_finite() { scale } else { 0.0 };
    corners.iter_mut().for_each(|corner| corner.position += way);
}

fn clamped(image: usize) -> Texture {
    Texture { wrap: [Wrap::Clamp; 2], ..Texture::repeating(image as u32) }
}

/// The material for pieces whose vertex colours hold their colour and their light.
fn tinted(Material { name, look: own }: &Material) -> Material {
    let Look { texture, alpha, two_sided, is_backdrop, .. } = on_first_uvs(own);
    let color = if own.unlit || is_backdrop { own.color } else { [1.0; 4] };
    let look = Look { color, texture, alpha, two_sided, is_backdrop, unlit: true, ..Look::PLAIN };
    Material { name: name.clone(), look }
}

fn page_material(images: &[Image], image: usize) -> Material {
    // Only pages of textures have the gutters that mipmaps need, and those are the JPEGs.
    let texture = Some(Texture { has_mipmaps: images[image].encoded.is_some(), ..clamped(image) });
    Material { name: None, look: Look { texture, unlit: true, ..Look::PLAIN } }
}
