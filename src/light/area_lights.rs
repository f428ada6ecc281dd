//! Glowing triangles as area lights, with multiple importance sampling.
//!
//! Rays aimed at them find the small ones, and gather rays find those that are large and near. The balance
//! heuristic weighs the two (Veach and Guibas, 1995).

use super::color::{Rgb, luminance};
use super::paint::in_triangle;
use super::ray_scene::Primitive;
use super::ray_scene::Transmission::{Glass, Opaque, Shade};
use super::space::{SurfacePoint, ray_offset_at, spread_in_square, spread_on_line};
use super::tracer::{RayHit, Tracer};
use glam::Vec3A;
use std::f32::consts::FRAC_1_PI;

/// The least chance that a faint sample is followed up.
const LEAST_CHANCE: f32 = 0.05;

pub struct AreaLights {
    /// Each primitive that glows, with the total power up to and including it.
    running: Vec<(u32, f32)>,
}

impl AreaLights {
    pub fn new(tracer: &Tracer) -> Self {
        let mut total = 0.0f64;
        let running = tracer.primitives.iter().zip(0..).filter_map(|(primitive, index)| {
            let Primitive::Near(facet, surface) = primitive else { return None };
            total += f64::from(surface.glow * facet.area_normal().length() / 2.0);
            (surface.glow > 0.0).then_some((index, total as f32))
        });
        Self { running: running.collect() }
    }

    fn power(&self) -> f32 {
        self.running.last().map_or(f32::INFINITY, |last| last.1)
    }

    /// The weight of the glow that a gather ray has hit, since an aimed ray might have found it too.
    pub fn gathering_weight(&self, from: &SurfacePoint, way: Vec3A, hit: &RayHit) -> f32 {
        let gathering = FRAC_1_PI * from.normal.dot(way).max(1e-6);
        let aiming = hit.surface.glow / self.power() * hit.distance.powi(2)
            / hit.spot.normal.dot(way).abs().max(1e-6);
        gathering / (gathering + aiming)
    }

    /// Samples one light by its power, to go with one gather ray. Russian roulette skips the shadow ray of
    /// most samples that are faint beside the `usual` luminance.
    #[inline]
    pub fn aimed(
        &self,
        tracer: &Tracer,
        from: &SurfacePoint,
        sample: (u32, u64),
        usual: f32,
    ) -> Rgb {
        let (index, seed) = sample;
        let wanted = spread_on_line(index, seed) * self.power();
        let chosen = self.running.get(self.running.partition_point(|&(_, power)| power < wanted));
        let chosen = chosen.map(|&(primitive, _)| &tracer.primitives[primitive as usize]);
        let Some(Primitive::Near(facet, surface)) = chosen else { return Rgb::ZERO };
        let weights = in_triangle(spread_in_square(index, seed.rotate_left(23)));
        let (way, distance) = (facet.at(weights) - from.point).normalize_and_length();
        let cosine = from.normal.dot(way);
        let slope = facet.area_normal().normalize().dot(way).abs();
        if cosine <= 0.0 || slope <= 0.0 {
            return Rgb::ZERO;
        }
        let paint = tracer.paint(surface);
        // Gather rays pass through glass and shades, and so never find their glow.
        let is_hit = !matches!(surface.transmission, Glass | Shade);
        let gathering = if is_hit { FRAC_1_PI * cosine } else { 0.0 };
        let cover = if surface.transmission == Opaque { 1.0 } else { paint.color(weights).w };
        let aiming = surface.glow / self.power() * distance * distance / slope;
        let light = paint.glow(weights) * (cover * FRAC_1_PI * cosine / (gathering + aiming));
        let chance = (luminance(light) / usual.max(f32::MIN_POSITIVE)).clamp(LEAST_CHANCE, 1.0);
        if fastrand::Rng::with_seed(seed ^ u64::from(index)).f32() >= chance || !light.is_finite() {
            return Rgb::ZERO;
        }
        let short_of = distance - ray_offset_at(from.point) / slope.max(0.1) / 2.0;
        light / chance * tracer.transmittance(from.point, way, short_of)
    }
}
