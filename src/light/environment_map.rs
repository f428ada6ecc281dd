//! A prefiltered environment map of what is around the eye, for glossy surfaces to reflect.
//!
//! It uses the octahedral mapping, with straight up in the middle of the square. Each texel also holds how near
//! its surface is, so that a shader can correct for parallax.

use super::color::{Rgb, luminance};
use super::probes::{FinalGather, RadianceSample, SIDES};
use crate::base::geometry::Vec3;
use glam::{Vec2, Vec3A, Vec4};
use rayon::prelude::*;

pub const ENVIRONMENT_SIDE: u32 = 64;

#[derive(Clone)]
pub struct EnvironmentMap {
    /// The mipmap levels, each row by row. The first is `ENVIRONMENT_SIDE` across. A texel is a radiance and one over a distance.
    pub levels: Vec<Vec<[f32; 4]>>,
    /// The point that it was taken from.
    pub origin: Vec3,
    /// The luminance of its irradiance on each side of an ambient cube.
    pub sides: [f32; 6],
}

/// The direction of a texel, and its solid angle up to a constant factor.
fn way_of(index: u32, side: u32) -> (Vec3A, f32) {
    let at =
        (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) * (2.0 / side as f32) - 1.0;
    let y = 1.0 - at.abs().element_sum();
    let level = if y >= 0.0 { at } else { (1.0 - Vec2::new(at.y, at.x).abs()) * at.signum() };
    let (way, length) = Vec3A::new(level.x, y, level.y).normalize_and_length();
    (way, length.powi(-3))
}

impl EnvironmentMap {
    /// Moves every value this share of the way to another map's.
    pub fn approach(&mut self, other: &Self, share: f32) {
        let own = self
            .levels
            .iter_mut()
            .flat_map(|level| level.as_flattened_mut())
            .chain(&mut self.sides);
        let others = other.levels.iter().flat_map(|level| level.as_flattened()).chain(&other.sides);
        own.zip(others).for_each(|(own, other)| *own = *own * (1.0 - share) + other * share);
        self.origin += (other.origin - self.origin) * f64::from(share);
    }

    /// What the eye sees toward each texel of the finest level.
    pub(super) fn samples(eye: Vec3A, gather: &FinalGather) -> Vec<RadianceSample> {
        let see = |index| gather.look(eye, way_of(index, ENVIRONMENT_SIDE).0, index, true);
        (0..ENVIRONMENT_SIDE * ENVIRONMENT_SIDE).into_par_iter().map(see).collect()
    }

    /// Makes the blurred levels from the texels of the finest.
    pub fn prefiltered(origin: Vec3, texels: impl Iterator<Item = Vec4>) -> Self {
        let places = (0..).map(|index| way_of(index, ENVIRONMENT_SIDE));
        let seen: Vec<_> = places.zip(texels).map(|((way, area), it)| (way, area, it)).collect();
        let mean = |samples: &[(Vec3A, f32, Vec4)], weight: &dyn Fn(Vec3A) -> f32| {
            let add = |(sum, total), &(way, area, light): &(Vec3A, f32, Vec4)| {
                (sum + light * area * weight(way), total + area * weight(way))
            };
            let (sum, total): (Vec4, f32) = samples.iter().fold((Vec4::ZERO, 0.0), add);
            sum / total
        };
        // Each level is blurred on the sphere, so that the square's folds do not show.
        let blurred = |finer: &Vec<(Vec3A, f32, Vec4)>| {
            let side = finer.len().isqrt() as u32 / 2;
            let reach = (24.0 / (side * side) as f32).min(1.2);
            let texel = |index| {
                let (way, area) = way_of(index, side);
                let near: Vec<_> =
                    finer.iter().filter(|other| other.0.dot(way) > 1.0 - reach).copied().collect();
                (way, area, mean(&near, &|other| (other.dot(way) - 1.0 + reach).powi(2)))
            };
            (side > 0).then(|| (0..side * side).into_par_iter().map(texel).collect())
        };
        let sides =
            SIDES.map(|side| luminance(Rgb::from_vec4(mean(&seen, &|way| way.dot(side).max(0.0)))));
        let levels = std::iter::successors(Some(seen), blurred);
        let levels = levels.map(|level| level.into_iter().map(|texel| texel.2.into()).collect());
        Self { levels: levels.collect(), origin, sides }
    }
}
