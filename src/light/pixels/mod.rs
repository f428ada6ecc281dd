//! Hybrid ray tracing for a still picture: a ray for each pixel finds its shadows and its reflections, and the
//! irradiance cache supplies the bounced light.
//!
//! The renderer still draws the triangles. It looks each fragment up in these buffers by its depth, and falls
//! back on the lightmap where no ray met that surface.

mod blur;
mod mirror;
mod penumbra;
mod sight;

use super::color::Rgb;
use super::compose::SurfaceLight;
use super::eye_rays::Gaze;
use super::probes::FinalGather;
use super::shadows;
use super::texels::Sample;
use glam::{IVec2, UVec2, Vec2};
use mirror::Reflection;
use rayon::prelude::*;
use sight::{Sight, Sighting};

pub(super) use mirror::mirrored_hits;
pub use sight::IsGone;

/// Pixels are traced in square blocks of this side. Each has a rim of one more, so that it sees the edges of shadows.
const BLOCK: u32 = 44;
const RIMMED: UVec2 = UVec2::splat(BLOCK + 2);
/// Pixels are listed in cells of this side, which share one shadow ray for each faint lamp.
const CELL: u32 = 4;

/// What the rays found, in rows from the bottom. A pixel has two layers: what is solid, and the nearest glass before it.
pub struct TracedPixels<T> {
    pub size: [u32; 2],
    /// One over the depth of each layer, or 0 where there is none.
    pub nearness: Vec<[f32; 2]>,
    /// For the solid layer, the irradiance of lamps and the visibility of the main sun.
    pub direct: Vec<T>,
    /// For each layer that has any, the radiance that it mirrors, and how far from 0 to 1 that should be trusted.
    pub reflections: [Option<Vec<T>>; 2],
}

/// What the renderer knows of a picture, and the light does not.
pub struct Viewer<'a> {
    pub gaze: Gaze,
    pub is_gone: IsGone<'a>,
    pub is_tone_mapped: bool,
    /// The light that a point is drawn in, apart from the main sun.
    pub shown: &'a (dyn Fn(&SurfaceLight) -> Rgb + Sync),
}

pub(super) fn trace<T: Copy + Default + Send>(
    gather: &FinalGather,
    viewer: &Viewer,
    encode: impl Fn(Rgb, f32) -> T + Sync,
) -> TracedPixels<T> {
    let size @ [width, height] = viewer.gaze.size();
    let (count, band) = ((width * height) as usize, (width * BLOCK) as usize);
    let (mut nearness, mut direct) = (vec![[0.0; 2]; count], vec![T::default(); count]);
    let bands = nearness.par_chunks_mut(band).zip(direct.par_chunks_mut(band)).enumerate();
    let in_band = |(row, (nearness, direct)): (usize, (&mut [[f32; 2]], &mut [T]))| {
        let mut reflections = [Vec::new(), Vec::new()];
        for left in (0..width).step_by(BLOCK as usize) {
            let block =
                Block { corner: UVec2::new(left, row as u32 * BLOCK), picture: size.into() };
            let layers = sight::follow(
                &gather.transport.tracer,
                block.sights(gather, viewer),
                viewer.is_gone,
            );
            for (sighting, (sun, lamps)) in
                layers[0].iter().zip(direct_light(gather, viewer, &layers[0]))
            {
                if let Some(pixel) = block.pixel(sighting.sample.index) {
                    direct[pixel as usize % band] = encode(lamps, sun);
                }
            }
            for (layer, sightings) in layers.iter().enumerate() {
                let unit = gather.transport.tracer.geometry.space.unit as f32;
                for sighting in sightings {
                    if let Some(pixel) = block.pixel(sighting.sample.index) {
                        nearness[pixel as usize % band][layer] = (sighting.depth * unit).recip();
                    }
                }
                let found = mirror::reflect(gather, viewer, sightings).into_iter();
                reflections[layer].extend(
                    found.filter_map(|it| Some(Reflection { pixel: block.pixel(it.pixel)?, ..it })),
                );
            }
        }
        reflections
    };
    let mut bands: Vec<[Vec<Reflection>; 2]> = bands.map(in_band).collect();
    let reflections = [0, 1].map(|layer| {
        let all: Vec<_> =
            bands.iter_mut().flat_map(|band| std::mem::take(&mut band[layer])).collect();
        (!all.is_empty()).then(|| {
            let mut picture = vec![T::default(); count];
            for (own, radiance) in all.iter().zip(blur::by_roughness(&all, size.into())) {
                picture[own.pixel as usize] = encode(Rgb::from_vec4(radiance), radiance.w);
            }
            picture
        })
    });
    TracedPixels { size, nearness, direct, reflections }
}

/// For each sighting of one block, the visibility of the main sun and all other direct irradiance.
fn direct_light(gather: &FinalGather, viewer: &Viewer, sightings: &[Sighting]) -> Vec<(f32, Rgb)> {
    let samples: Vec<Sample> = sightings.iter().map(|it| it.sample).collect();
    shadows::direct(gather.transport, &samples, RIMMED, |tracer, sun, samples, size| {
        penumbra::shadows(tracer, sun, samples, size, viewer.is_tone_mapped)
    })
}

struct Block {
    corner: UVec2,
    picture: UVec2,
}

impl Block {
    /// The pixel's number in the picture, unless it is in the rim or outside the picture.
    fn pixel(&self, index: u32) -> Option<u32> {
        let within = UVec2::new(index % RIMMED.x, index / RIMMED.x).wrapping_sub(UVec2::ONE);
        let at = within.cmplt(UVec2::splat(BLOCK)).all().then(|| self.corner + within)?;
        at.cmplt(self.picture).all().then_some(at.y * self.picture.x + at.x)
    }

    /// A ray from the eye through the middle of each pixel.
    fn sights(&self, gather: &FinalGather, viewer: &Viewer) -> impl Iterator<Item = Sight> {
        let from = gather.transport.tracer.geometry.space.local(viewer.gaze.pose.eye);
        let ([ahead, right, up], pixel) = (viewer.gaze.axes(), 2.0 / self.picture.as_vec2());
        let (first, extent) =
            (self.corner.as_ivec2() - IVec2::ONE, RIMMED.min(self.picture - self.corner + 2));
        let cells = (RIMMED.x.div_ceil(CELL)).pow(2);
        let places = (0..cells * CELL * CELL).map(move |at| {
            let (cell, side) = (at / (CELL * CELL), RIMMED.x.div_ceil(CELL));
            (
                cell,
                UVec2::new(cell % side * CELL + at % CELL, cell / side * CELL + at / CELL % CELL),
            )
        });
        places.filter(move |(_, at)| at.cmplt(extent).all()).map(move |(cell, at)| {
            let clip = ((first + at.as_ivec2()).as_vec2() + 0.5) * pixel - Vec2::ONE;
            let way = ahead + right * clip.x + up * clip.y;
            Sight {
                index: at.y * RIMMED.x + at.x,
                cell,
                from,
                way,
                before: 0.0,
                turns: [right * pixel.x, up * pixel.y],
            }
        })
    }
}
