//! The transport of light, and the light that comes straight from them to a surfel or to a tile's texels.

use super::area_lights::AreaLights;
use super::color::Rgb;
use super::ground;
use super::lamps::Lamp;
use super::ray_scene::RayScene;
use super::setup::Setup;
use super::shades;
use super::sky::Sky;
use super::space::{Space, SurfacePoint};
use super::tracer::Tracer;

use crate::base::geometry::Vec3;
use crate::world::Lighting;

use std::sync::Arc;

/// Shadow rays that the lamps of one surfel share.
const LAMP_RAYS_A_SURFEL: usize = 16;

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
}
