//! Follows the rays of pixels to the surfaces that are drawn there.

use crate::light::ground::GROUND;
use crate::light::ray_scene::{Surface, Transmission};
use crate::light::texels::{Sample, Triangle};
use crate::light::tracer::{RayHit, Tracer};
use glam::{Vec2, Vec3A};

/// At a slant, a pixel is taken to cover at most this many times its width.
const LONGEST_FOOTPRINT: f32 = 8.0;
/// The offset to a smooth surface is at most this many pixels, or one texel.
const HIGHEST_BULGE: f32 = 5.0;

/// Whether a triangle, by its instance and index, is part of a door that is not drawn where the light has it.
pub type IsGone<'a> = &'a (dyn Fn(u32, u32) -> bool + Sync);

/// The ray of one pixel, with its differentials (Igehy, 1999).
#[derive(Clone, Copy)]
pub struct Sight {
    /// The pixel's number in its block, and that of its cell.
    pub index: u32,
    pub cell: u32,
    pub from: Vec3A,
    /// It goes one unit of depth.
    pub way: Vec3A,
    /// The depth that it had gone before a mirror turned it.
    pub before: f32,
    /// How the way changes from one pixel to the next, across and up.
    pub turns: [Vec3A; 2],
}

pub struct Sighting {
    pub sight: Sight,
    pub sample: Sample,
    pub surface: Surface,
    pub weights: Vec2,
    pub depth: f32,
}

/// What the sights meet: the solid surfaces, and the nearest glass before each.
pub fn follow(
    tracer: &Tracer,
    sights: impl Iterator<Item = Sight>,
    is_gone: IsGone,
) -> [Vec<Sighting>; 2] {
    let mut layers = [Layer::default(), Layer::default()];
    let is_there = |surface: &Surface| {
        let may_move = matches!(surface.transmission, Transmission::Door | Transmission::Glass);
        surface.instance == GROUND || !may_move || !is_gone(surface.instance, surface.triangle)
    };
    for sight in sights {
        let (way, length) = sight.way.normalize_and_length();
        for (layer, hit) in layers.iter_mut().zip(tracer.drawn_hits(sight.from, way, is_there)) {
            hit.into_iter().for_each(|hit| layer.add(tracer, sight, &hit, hit.distance / length));
        }
    }
    layers.map(|layer| layer.sightings)
}

#[derive(Default)]
struct Layer {
    sightings: Vec<Sighting>,
    /// The side of a triangle that the last sight met, which the next will probably meet too.
    last: Option<((u32, u32, bool), Triangle)>,
}

impl Layer {
    fn add(&mut self, tracer: &Tracer, sight: Sight, hit: &RayHit, gone: f32) {
        let RayHit { surface, spot, weights, is_front, .. } = *hit;
        let side = (surface.instance, surface.triangle, is_front);
        let is_new = self.last.take_if(|last| last.0 != side).is_some();
        let (_, triangle) = self.last.get_or_insert_with(|| {
            (side, Triangle::new(&tracer.geometry, (side.0, side.1), is_front))
        });
        let depth = sight.before + gone;
        let width = sight.turns[1].length() * depth;
        let steps = sight.turns.map(|turn| {
            let in_plane = turn - sight.way * (spot.normal.dot(turn) / spot.normal.dot(sight.way));
            (in_plane * depth).clamp_length_max(LONGEST_FOOTPRINT * width)
        });
        let home = self.sightings.last().map_or(0, |last| {
            last.sample.home + u32::from(is_new || last.sight.cell != sight.cell)
        });
        let mut sample =
            triangle.sample(sight.index, weights, false, (HIGHEST_BULGE * width).max(1.0));
        (sample.spot, sample.steps, sample.home) = (spot, steps, home);
        self.sightings.push(Sighting { sight, sample, surface, weights, depth });
    }
}
