//! Light transport with no camera: Monte Carlo path tracing among matte surfaces.
//!
//! `Transport::irradiance` answers "what arrives at this point?". It samples the sun and the lamps
//! directly at each hit (next event estimation), and ends paths by Russian roulette. The irradiance
//! cache is built from the same two steps, `gather_ray` and the direct light at a point.

use super::area_lights::AreaLights;
use super::color::Rgb;
use super::lamps::Lamp;
use super::ray_scene::{RayScene, unpack_albedo};
use super::setup::Setup;
use super::sky::Sky;
use super::space::{Space, SurfacePoint, cosine_direction, ray_offset_at, spread_in_square};
use super::tracer::{RayHit, Tracer};
use super::{ground, shades};
use crate::base::geometry::{Vec3, array, narrow};
use glam::{DVec3, Vec3A};
use std::hash::BuildHasher;
use std::sync::Arc;

/// The BVH holds this many triangles, so that a view's light starts soon.
const MOST_PRIMITIVES: u64 = 200_000;
/// In eye heights beyond a cut. A farther lamp belongs to what has been taken off.
const FARTHEST_LAMP: f64 = 0.6;
/// The lamps near one surfel share this many shadow rays.
const LAMP_RAYS_A_SURFEL: usize = 16;
/// A path that carries less than this share of light goes on only by chance.
const ROULETTE_THROUGHPUT: f32 = 0.3;
/// No path is more likely than this to go on, so that one ends even between white walls.
const MOST_SURVIVAL: f32 = 0.99;

/// The light that arrives at a point, divided by π. A white matte surface under an irradiance of 1
/// thus has a radiance of 1, and 1 is `CANDELA_PER_UNIT` lux.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Irradiance {
    pub sun: Rgb,
    pub lamps: Rgb,
    /// The light of the sky and of glowing surfaces, and all light that has bounced.
    pub indirect: Rgb,
}

impl Irradiance {
    pub fn total(&self) -> Rgb {
        self.sun + self.lamps + self.indirect
    }
}

/// The irradiance that comes straight from the main sun and from the lamps.
#[derive(Clone, Copy)]
pub struct Direct {
    pub sun: Rgb,
    pub lamps: Rgb,
}

/// One step of a path. Its radiance is `emitted`, plus `albedo` times the irradiance at the hit.
/// Both are already dimmed by any glass on the way.
pub struct Segment {
    pub hit: Option<RayHit>,
    pub emitted: Rgb,
    pub albedo: Rgb,
}

/// A scene and its lights, at rest and with every door shut. Lamps that move are left out.
pub struct Transport {
    pub(super) tracer: Tracer,
    pub(super) sky: Sky,
    pub(super) lamps: Vec<Lamp>,
    area_lights: AreaLights,
}

impl Transport {
    pub fn new(setup: &Setup) -> Self {
        let (bulk, centre) = (&setup.scene.bulk, setup.scene.bulk.centre());
        Self::focused(setup, Space::new(bulk, centre, setup.eye_height), centre)
    }

    /// The focus is only a hint: in a large scene, rays are fastest near it.
    pub(super) fn focused(setup: &Setup, space: Space, focus: Vec3) -> Self {
        Self::holding(setup, space, focus, MOST_PRIMITIVES)
    }

    /// Its BVH holds every triangle, so rays are as fast in one place as in another.
    pub(super) fn whole(setup: &Setup, space: Space) -> Self {
        Self::holding(setup, space, setup.scene.bulk.centre(), u64::MAX)
    }

    fn holding(setup: &Setup, space: Space, focus: Vec3, most_primitives: u64) -> Self {
        let (sky, mut scene) = (Sky::of(setup), setup.scene.clone());
        scene.state.rewind();
        let mut lamps = Lamp::all(&scene, &space, &sky, false);
        lamps.retain(|lamp| {
            let depth = lamp.position.zip(setup.cut).map(|(at, cut)| cut.depth_of(at));
            depth.is_none_or(|depth| depth > -FARTHEST_LAMP * setup.eye_height)
        });
        let cut = setup.cut.map(|cut| {
            let near_focus = focus - cut.normal * cut.depth_of(focus);
            [space.local(near_focus), crate::base::geometry::narrow(cut.normal).into()]
        });
        let ground =
            if sky.is_daylight { ground::lay(&scene, setup.eye_height) } else { Vec::new() };
        let shade_of = |lamp| {
            let triangles = shades::around(&scene, lamp, setup.eye_height);
            triangles.into_iter().map(move |triangle| (triangle, lamp))
        };
        let shades = lamps.iter().filter_map(|lamp| lamp.position).flat_map(shade_of).collect();
        let geometry = RayScene {
            scene,
            space,
            ground,
            shades,
            most_primitives,
            cut,
            is_white: setup.is_white,
        };
        let tracer = Tracer::new(Arc::new(geometry), focus);
        Self { area_lights: AreaLights::new(&tracer), tracer, sky, lamps }
    }

    pub(super) fn refocus(&mut self, focus: Vec3) {
        self.tracer = Tracer::new(self.tracer.geometry.clone(), focus);
        self.area_lights = AreaLights::new(&self.tracer);
    }

    /// The point is in world coordinates, on a surface or in the air. Sky and glow count as indirect. Direct
    /// light is exact, and the rest is the mean of this many paths.
    /// The same question always gets the same answer.
    pub fn irradiance(&self, point: Vec3, normal: Vec3, paths: u32) -> Irradiance {
        let local = self.tracer.geometry.space.local(point);
        let normal = Vec3A::from(narrow(normal)).normalize();
        let sensor = SurfacePoint { point: local + normal * ray_offset_at(local), normal };
        let hash = rustc_hash::FxBuildHasher.hash_one(array(point).map(f64::to_bits));
        let mut random = fastrand::Rng::with_seed(hash);
        let seed = random.u64(..);
        let path = |index| self.path(sensor, (index, seed), &mut random).as_dvec3();
        let mean = (0..paths).map(path).sum::<DVec3>() / f64::from(paths.max(1));
        let Direct { sun, lamps } = self.direct_over(&[sensor], 0.0);
        Irradiance { sun, lamps, indirect: mean.as_vec3a() }
    }

    /// The radiance that one path brings. Its first ray is stratified, and the rest are random.
    fn path(&self, from: SurfacePoint, sample: (u32, u64), random: &mut fastrand::Rng) -> Rgb {
        let mut segment = self.gather_ray(&from, sample, 0.0);
        let (mut radiance, mut throughput) = (segment.emitted, segment.albedo);
        while let Some(RayHit { spot, .. }) = segment.hit {
            radiance += throughput * self.sample_direct(&spot, random.f32());
            let survival = (throughput.max_element() / ROULETTE_THROUGHPUT).min(MOST_SURVIVAL);
            if random.f32() >= survival {
                break;
            }
            segment = self.gather_ray(&spot, (0, random.u64(..)), 0.0);
            radiance += throughput * segment.emitted / survival;
            throughput *= segment.albedo / survival;
        }
        radiance
    }

    /// A cosine-weighted ray, so that the mean radiance of many is the indirect irradiance. `sample`
    /// is an index into a low-discrepancy sequence, and that sequence's seed. Glow that is faint
    /// beside the `usual` luminance is sampled less often.
    #[inline]
    pub(super) fn gather_ray(
        &self,
        from: &SurfacePoint,
        sample: (u32, u64),
        usual: f32,
    ) -> Segment {
        let way = cosine_direction(from.normal, spread_in_square(sample.0, sample.1));
        let weight = |hit: &RayHit| self.area_lights.gathering_weight(from, way, hit);
        let mut segment = self.segment(from.point, way, self.sky.radiance(way, false), weight);
        segment.emitted += self.area_lights.aimed(&self.tracer, from, sample, usual);
        segment
    }

    /// `sky` is the radiance of a ray that hits nothing, and `weight` scales the glow of a hit.
    #[inline]
    pub(super) fn segment(
        &self,
        from: Vec3A,
        way: Vec3A,
        sky: Rgb,
        weight: impl Fn(&RayHit) -> f32,
    ) -> Segment {
        let (hit, through) = self.tracer.closest_hit(from, way, f32::INFINITY);
        let emitted = hit.as_ref().map_or(sky, |hit| match hit.surface.glows {
            true => self.tracer.paint(&hit.surface).glow(hit.weights) * weight(hit),
            false => Rgb::ZERO,
        });
        let albedo = hit.as_ref().map_or(Rgb::ZERO, |hit| unpack_albedo(hit.surface.albedo));
        Segment { hit, emitted: through * emitted, albedo: through * albedo }
    }

    pub(super) fn sun(&self) -> Option<Lamp> {
        self.sky.sun.map(|sun| Lamp::sun(sun.toward, sun.color))
    }

    #[inline]
    fn direct_from(&self, lamp: &Lamp, spot: &SurfacePoint) -> Rgb {
        let beam = lamp.beam(spot.point);
        let light = beam.on(spot.normal);
        if light == Rgb::ZERO {
            return light;
        }
        light * self.tracer.transmittance(spot.point, beam.toward, beam.distance)
    }

    /// Estimates the direct irradiance from the sun and one lamp, which `pick` chooses from 0 to 1.
    pub(super) fn sample_direct(&self, spot: &SurfacePoint, pick: f32) -> Rgb {
        let count = self.lamps.len() as f32;
        let lamp = self.lamps.get((pick * count) as usize);
        self.sun().map_or(Rgb::ZERO, |sun| self.direct_from(&sun, spot))
            + lamp.map_or(Rgb::ZERO, |lamp| self.direct_from(lamp, spot) * count)
    }

    /// The mean direct irradiance at the points of a surfel of this size.
    pub(super) fn direct_over(&self, spots: &[SurfacePoint], size: f32) -> Direct {
        let mean = |lamp: &Lamp, first: usize, count: usize| {
            // Steps of seven visit every row and column of a surfel's grid.
            let chosen = (0..count)
                .map(|at| if count == spots.len() { at } else { (first + 7 * at) % spots.len() });
            chosen.map(|at| self.direct_from(lamp, &spots[at])).sum::<Rgb>() / count as f32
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
