//! The shadows and reflections that were traced for each pixel of a still picture, as textures.

use super::atlas::{Texel, encode, write_rows};
use super::fill::Fill;
use super::frame_plan::fading_doors;
use super::light_thread::Order;
use super::shot::Shot;
use super::textures::empty_texture;
use crate::base::diagnostic::Result;
use crate::light::{Gaze, IrradianceCache, Sky, SurfaceLight, Viewer};
use crate::scene::Kind;
use glium::backend::Context;
use glium::texture::{ClientFormat, RawImage2d, Texture2d, UncompressedFloatFormat};
use half::slice::HalfFloatSliceExt;
use std::rc::Rc;

/// In a larger picture, a square of pixels shares one ray, so that time and memory have a bound.
const LARGEST_SIDE: u32 = 4096;

/// See `TracedPixels`.
pub struct Traced {
    pub nearness: Texture2d,
    pub direct: Texture2d,
    pub reflections: [Option<Texture2d>; 2],
}

impl Traced {
    pub fn new(
        context: &Rc<Context>,
        cache: &IrradianceCache,
        order: &Order,
        shot: Shot,
    ) -> Result<Option<Self>> {
        let (scene, open) = (shot.scene, fading_doors(shot));
        let is_gone = |instance: u32, triangle: u32| {
            let door = scene.fading_door_of(scene.face(instance, Kind::Triangles, triangle));
            door.is_some_and(|door| open.contains_key(&door))
                || scene.moves(instance)
                    && scene.placement(instance) != scene.instance(instance).at_rest
        };
        let fill = Fill::new(Sky::of(&order.setup), order.adapts);
        let shown = &|light: &SurfaceLight| fill.shown(light);
        let trace = |gaze: Gaze| {
            cache.trace_pixels(
                &Viewer {
                    gaze: gaze.within(LARGEST_SIDE),
                    is_gone: &is_gone,
                    is_tone_mapped: order.adapts,
                    shown,
                },
                encode,
            )
        };
        let Some(pixels) = Gaze::of(shot.view).and_then(trace) else { return Ok(None) };
        let size @ [width, height] = pixels.size;
        let upload = |texels: Vec<Texel>| -> Result<Texture2d> {
            let texture = empty_texture(context, UncompressedFloatFormat::F16F16F16F16, size)?;
            write_rows(
                &texture,
                0,
                texels.as_flattened().reinterpret_cast(),
                ClientFormat::F16F16F16F16,
            );
            Ok(texture)
        };
        let nearness = empty_texture(context, UncompressedFloatFormat::F32F32, size)?;
        let (data, format) = (pixels.nearness.as_flattened().into(), ClientFormat::F32F32);
        nearness.write(
            glium::Rect { left: 0, bottom: 0, width, height },
            RawImage2d { data, width, height, format },
        );
        let [solid, glass] = pixels.reflections.map(|layer| layer.map(upload).transpose());
        Ok(Some(Self { nearness, direct: upload(pixels.direct)?, reflections: [solid?, glass?] }))
    }
}
