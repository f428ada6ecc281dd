//! A square block of pixels: its rays from the eye, and the direct light on what they meet.

use super::penumbra;
use super::sight::{IsGone, Sight, Sighting};
use crate::light::color::Rgb;
use crate::light::compose::SurfaceLight;
use crate::light::eye_rays::Gaze;
use crate::light::probes::FinalGather;
use crate::light::shadows;
use crate::light::texels::Sample;
use glam::{IVec2, UVec2, Vec2};

/// Pixels are traced in square blocks of this side. Each has a rim of one more, so that it sees the edges of shadows.
pub const BLOCK: u32 = 44;
pub const RIMMED: UVec2 = UVec2::splat(BLOCK + 2);
/// Pixels are listed in cells of this side, which share one shadow ray for each faint lamp.
const CELL: u32 = 4;

/// What the renderer knows of a picture, and the light does not.
pub struct Viewer<'a> {
    pub gaze: Gaze,
    pub is_gone: IsGone<'a>,
    pub is_tone_mapped: bool,
    /// The light that a point is drawn in, apart from the main sun.
    pub shown: &'a (dyn Fn(&SurfaceLight) -> Rgb + Sync),
}

/// For each sighting of one block, the visibility of the main sun and all other direct irradiance.
pub fn direct_light(
    gather: &FinalGather,
    viewer: &Viewer,
    sightings: &[Sighting],
) -> Vec<(f32, Rgb)> {
    let samples: Vec<Sample> = sightings.iter().map(|it| it.sample).collect();
    shadows::direct(gather.transport, &samples, RIMMED, |tracer, sun, samples, size| {
        penumbra::shadows(tracer, sun, samples, size, viewer.is_tone_mapped)
    })
}

pub struct Block {
    pub corner: UVec2,
    pub picture: UVec2,
}

impl Block {
    /// The pixel's number in the picture, unless it is in the rim or outside the picture.
    pub fn pixel(&self, index: u32) -> Option<u32> {
        let within = UVec2::new(index % RIMMED.x, index / RIMMED.x).wrapping_sub(UVec2::ONE);
        let at = within.cmplt(UVec2::splat(BLOCK)).all().then(|| self.corner + within)?;
        at.cmplt(self.picture).all().then_some(at.y * self.picture.x + at.x)
    }

    /// A ray from the eye through the middle of each pixel.
    pub fn sights(&self, gather: &FinalGather, viewer: &Viewer) -> impl Iterator<Item = Sight> {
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
