//! The transport of light, and the light that comes straight from them to a surfel or to a tile's texels.

use super::area_lights::AreaLights;
use super::lamps::Lamp;
use super::ray_scene::RayScene;
use super::sky::Sky;
use super::space::{Space, SurfacePoint, spread_in_square};
use super::texels::Sample;
use super::tracer::Tracer;
use super::{Rgb, Setup, ground, luminance, shades};
use crate::base::geometry::Vec3;
use crate::world::Lighting;
use glam::{UVec2, Vec3A};
use std::sync::Arc;

/// Shadow rays that the lamps of one surfel share.
const LAMP_RAYS_A_SURFEL: usize = 16;
/// This many lamps are tested from every texel of a tile, and the rest only from each of its surfels.
const SHARP_LAMPS: usize = 6;
/// A texel at a shadow's edge takes this many more rays, within this many texels.
const EDGE_RAYS: u32 = 12;
const EDGE_RADIUS: f32 = 0.95;
/// Neighbours that differ by this much are at an edge.
const EDGE: f32 = 0.1;
/// A shade shows this many times the light of its lamp.
const SHADE_GLOW: f32 = 8.0;

pub struct Transport {
    pub tracer: Tracer,
    pub sky: Sky,
    pub lamps: Vec<Lamp>,
    /// At time 0. The renderer adds their light, so here they only count toward the exposure.
    moving_lamps: Vec<Lamp>,
    pub area_lights: AreaLights,
    pub ambient: Rgb,
}

/// The mean over a surfel.
#[derive(Clone, Copy, Default)]
pub struct Direct {
    pub sun: Rgb,
    pub lamps: Rgb,
}

impl Transport {
    pub fn new(setup: &Setup, space: Space, eye: Vec3) -> Self {
        let (sky, mut scene) = (Sky::of(setup), setup.scene.clone());
        (scene.state.seconds, scene.state.ajar) = Default::default();
        let [lamps, moving_lamps] =
            [false, true].map(|moves| Lamp::all(&scene, &space, &sky, moves));
        let ambient = match scene.world.environment.lighting {
            Lighting::Own { ambient } => ambient.into(),
            _ => Rgb::ZERO,
        };
        let ground =
            if sky.is_daylight { ground::lay(&scene, setup.eye_height) } else { Vec::new() };
        let shade_of = |lamp| {
            shades::around(&scene, lamp, setup.eye_height)
                .into_iter()
                .map(move |triangle| (triangle, lamp))
        };
        let shades = lamps.iter().filter_map(|lamp| lamp.position).flat_map(shade_of).collect();
        let tracer = Tracer::new(Arc::new(RayScene { scene, space, ground, shades }), eye);
        Self { area_lights: AreaLights::new(&tracer), tracer, sky, lamps, moving_lamps, ambient }
    }

    pub fn suit(&mut self, eye: Vec3) {
        self.tracer = Tracer::new(self.tracer.geometry.clone(), eye);
        self.area_lights = AreaLights::new(&self.tracer);
    }

    pub fn sun(&self) -> Option<Lamp> {
        self.sky.sun.map(|sun| Lamp::sun(sun.toward, sun.color))
    }

    #[inline]
    pub fn light_from(&self, lamp: &Lamp, spot: &SurfacePoint) -> Rgb {
        let beam = lamp.beam(spot.point);
        let light = beam.light * spot.normal.dot(beam.toward).max(0.0);
        if light == Rgb::ZERO {
            light
        } else {
            light * self.tracer.transmittance(spot.point, beam.toward, beam.distance)
        }
    }

    pub fn of_moving_lamps(&self, spot: &SurfacePoint) -> Rgb {
        let beams = self.moving_lamps.iter().map(|lamp| lamp.beam(spot.point));
        beams.map(|beam| beam.light * spot.normal.dot(beam.toward).max(0.0)).sum()
    }

    /// At one point, from the sun and from the one lamp that `pick` falls on.
    pub fn sampled(&self, spot: &SurfacePoint, pick: f32) -> Rgb {
        let (count, sun) = (
            self.lamps.len() as f32,
            self.sun().map_or(Rgb::ZERO, |sun| self.light_from(&sun, spot)),
        );
        sun + self
            .lamps
            .get((pick * count) as usize)
            .map_or(Rgb::ZERO, |lamp| self.light_from(lamp, spot) * count)
    }

    pub fn over(&self, spots: &[SurfacePoint], size: f32) -> Direct {
        let mean = |lamp: &Lamp, first: usize, count: usize| {
            // Steps of seven visit every row and column of a surfel's grid.
            let chosen = (0..count)
                .map(|at| if count == spots.len() { at } else { (first + 7 * at) % spots.len() });
            chosen.map(|at| self.light_from(lamp, &spots[at])).sum::<Rgb>() / count as f32
        };
        let near: Vec<&Lamp> =
            self.lamps.iter().filter(|lamp| lamp.may_reach(spots[0].point, 2.0 * size)).collect();
        let rays = (LAMP_RAYS_A_SURFEL / near.len().max(1)).clamp(1, spots.len());
        Direct {
            sun: self.sun().map_or(Rgb::ZERO, |sun| mean(&sun, 0, spots.len())),
            lamps: near.iter().enumerate().map(|(index, lamp)| mean(lamp, 5 * index, rays)).sum(),
        }
    }

    /// For each sample, the share of the sun that it sees, and all other light that comes straight to it.
    pub fn on_tile(&self, samples: &[Sample], size: UVec2) -> Vec<(f32, Rgb)> {
        let mut lit = vec![(0.0, Rgb::ZERO); samples.len()];
        let facing = |lamp: &Lamp, sample: &Sample| {
            let beam = lamp.beam(sample.spot.point);
            beam.light * sample.smooth_normal.dot(beam.toward).max(0.0)
        };
        if let Some(sun) = self.sun() {
            for ((lit, sample), seen) in
                lit.iter_mut().zip(samples).zip(self.shadows(&sun, samples, size))
            {
                // What coloured glass lets through of some colours alone goes with the lamps.
                *lit = (seen.min_element(), facing(&sun, sample) * (seen - seen.min_element()));
            }
        }
        let Some(centre) = samples.first().map(|sample| sample.spot.point) else { return lit };
        let radius =
            samples.iter().map(|sample| sample.spot.point.distance(centre)).fold(0.0, f32::max);
        let near: Vec<&Lamp> =
            self.lamps.iter().filter(|lamp| lamp.may_reach(centre, radius)).collect();
        for (lamp, seen) in near.iter().zip(self.all_shadows(&near, samples, size)) {
            for ((lit, sample), seen) in lit.iter_mut().zip(samples).zip(seen.iter()) {
                lit.1 += match sample.is_shade_of(lamp) {
                    true => lamp.beam(sample.spot.point).light * SHADE_GLOW,
                    false => facing(lamp, sample) * *seen,
                };
            }
        }
        lit
    }

    /// For each lamp, what each sample sees of it. The list is empty if that is nothing.
    fn all_shadows<'a>(
        &'a self,
        lamps: &'a [&Lamp],
        samples: &'a [Sample],
        size: UVec2,
    ) -> impl Iterator<Item = Vec<Rgb>> + 'a {
        let homes = move || samples.chunk_by(|a, b| a.home == b.home);
        let roughly = move |lamp: &Lamp| {
            homes().map(|run| self.seen(lamp, &run[run.len() / 2], Vec3A::ZERO)).collect::<Vec<_>>()
        };
        let rough: Vec<Vec<Rgb>> = lamps
            .iter()
            .take(if lamps.len() > SHARP_LAMPS { usize::MAX } else { 0 })
            .map(|lamp| roughly(lamp))
            .collect();
        // One that no surfel sees may still show through a chink.
        let worth = |index: usize| {
            let seen = rough[index].iter().map(|&seen| luminance(seen)).fold(0.01, f32::max);
            let is_inside = samples[0].is_shade_of(lamps[index]);
            if is_inside {
                f32::INFINITY
            } else {
                seen * luminance(lamps[index].beam(samples[samples.len() / 2].spot.point).light)
            }
        };
        let mut ranked: Vec<(f32, usize)> =
            (0..rough.len()).map(|index| (worth(index), index)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.truncate(SHARP_LAMPS);
        lamps.iter().enumerate().map(move |(index, lamp)| {
            match rough.get(index).filter(|_| ranked.iter().all(|sharp| sharp.1 != index)) {
                None => self.shadows(lamp, samples, size),
                Some(rough) if rough.iter().all(|&seen| seen == Rgb::ZERO) => Vec::new(),
                Some(rough) => homes()
                    .zip(rough)
                    .flat_map(|(run, &seen)| std::iter::repeat_n(seen, run.len()))
                    .collect(),
            }
        })
    }

    fn seen(&self, lamp: &Lamp, sample: &Sample, offset: Vec3A) -> Rgb {
        let from = sample.spot.point + sample.bulge + offset;
        let beam = lamp.beam(from);
        match beam.light != Rgb::ZERO
            && sample.smooth_normal.dot(beam.toward).max(sample.spot.normal.dot(beam.toward)) > 0.0
        {
            true => self.tracer.transmittance(from, beam.toward, beam.distance),
            false => Rgb::ZERO,
        }
    }

    /// What each sample sees of a lamp, with the edges of shadows smoothed.
    fn shadows(&self, lamp: &Lamp, samples: &[Sample], size: UVec2) -> Vec<Rgb> {
        let mut seen: Vec<Rgb> =
            samples.iter().map(|sample| self.seen(lamp, sample, Vec3A::ZERO)).collect();
        if seen.iter().all(|other| other.abs_diff_eq(seen[0], EDGE)) {
            return seen;
        }
        let mut grid = vec![None; size.element_product() as usize];
        samples
            .iter()
            .zip(&seen)
            .for_each(|(sample, &seen)| grid[sample.index as usize] = Some(seen));
        for (sample, seen) in samples.iter().zip(&mut seen) {
            let mut around = super::texels::neighbours(sample.index, size)
                .filter_map(|other| grid[other as usize]);
            if around.all(|other| other.abs_diff_eq(*seen, EDGE)) {
                continue;
            }
            let offsets = (0..EDGE_RAYS).map(|index| {
                let radius = EDGE_RADIUS * ((index as f32 + 0.7) / EDGE_RAYS as f32).powf(0.7);
                let (sin, cos) = (std::f32::consts::TAU * spread_in_square(index, 0)[1]).sin_cos();
                (sample.steps[0] * cos + sample.steps[1] * sin) * radius
            });
            let open = offsets.filter(|&offset| {
                self.tracer.is_clear(sample.spot.point, sample.spot.point + offset)
            });
            let (sum, count) = open.fold((*seen, 1.0), |(sum, count), offset| {
                (sum + self.seen(lamp, sample, offset), count + 1.0)
            });
            *seen = sum / count;
        }
        seen
    }
}
