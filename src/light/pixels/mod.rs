//! Hybrid ray tracing for a still picture: a ray for each pixel finds its shadows and its reflections, and the
//! irradiance cache supplies the bounced light.
//!
//! The renderer still draws the triangles. It looks each fragment up in these buffers by its depth, and falls
//! back on the lightmap where no ray met that surface.

mod block;
mod blur;
mod mirror;
mod penumbra;
mod sight;

use super::color::Rgb;
use super::probes::FinalGather;
use block::{BLOCK, Block, direct_light};
use glam::UVec2;
use mirror::Reflection;
use rayon::prelude::*;

pub use block::Viewer;
pub(super) use mirror::mirrored_hits;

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
            let blurred = blur::by_roughness(&all, size.into());
            let texels: Vec<T> =
                blurred.par_iter().map(|it| encode(Rgb::from_vec4(*it), it.w)).collect();
            // In a crease a fragment may take the ray of the matte surface beside it, so each is spread by a pixel first.
            for step in [-1, 1, -(width as i32), width as i32, 0] {
                for (own, &texel) in all.iter().zip(&texels) {
                    let pixel = picture.get_mut(own.pixel.wrapping_add_signed(step) as usize);
                    pixel.into_iter().for_each(|pixel| *pixel = texel);
                }
            }
            picture
        })
    });
    TracedPixels { size, nearness, direct, reflections }
}
