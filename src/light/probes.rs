//! Light probes in the open air, for what moves and so has no lightmap. Each is an ambient cube
//! (McTaggart, 2004), made by a final gather from the irradiance cache.

use super::color::{Rgb, luminance};
use super::space::spread_on_line;
use super::surfels::Surfels;
use super::tracer::RayHit;
use super::transport::{Segment, Transport};
use crate::base::geometry::{Bounds, Vec3, narrow, spread_directions};
use cgmath::MetricSpace;
use glam::Vec3A;
use rayon::prelude::*;

/// The normals of an ambient cube's sides.
pub const SIDES: [Vec3A; 6] =
    [Vec3A::X, Vec3A::NEG_X, Vec3A::Y, Vec3A::NEG_Y, Vec3A::Z, Vec3A::NEG_Z];
const PROBE_RAYS: usize = 192;
/// Mixing six sides loses some of a lamp that is on none of the axes, and this factor restores it.
const LAMP_BOOST: f32 = 1.25;
/// A door's probes stand this many of its half thicknesses, and of its half heights, from its middle.
const DOOR_CLEARANCE: [f32; 2] = [1.5, 0.02];

#[derive(Clone, Copy, Debug, Default)]
pub struct AmbientCube {
    /// The irradiance on each of `SIDES`, without the main sun's.
    pub sides: [Rgb; 6],
    /// The share of the main sun that is visible.
    pub sun: f32,
    /// The mean luminance of the part of `sides` that comes straight from lamps.
    pub direct: f32,
}

impl AmbientCube {
    pub fn mean(&self) -> Rgb {
        self.sides.iter().sum::<Rgb>() / 6.0
    }

    pub fn on(&self, normal: Vec3A) -> Rgb {
        self.sides
            .iter()
            .zip(SIDES)
            .map(|(light, side)| light * side.dot(normal).max(0.0).powi(2))
            .sum()
    }
}

/// The radiance along a ray, with the albedo and the indirect irradiance of the surface that it hit.
pub struct RadianceSample {
    pub way: Vec3A,
    pub radiance: Rgb,
    pub albedo: Rgb,
    pub indirect: Rgb,
    /// One over the distance to the hit, in the world's units, or 0.
    pub nearness: f32,
}

/// Follows rays to their first hit, and reads the light there from the cache.
pub struct FinalGather<'a> {
    pub transport: &'a Transport,
    pub surfels: &'a Surfels,
    /// The indirect irradiance that is assumed where a hit has no surfel.
    pub usual: Rgb,
}

impl FinalGather<'_> {
    /// With `is_shown`, the sky is as the eye sees it, and not as it lights the world.
    pub fn look(&self, from: Vec3A, way: Vec3A, index: u32, is_shown: bool) -> RadianceSample {
        let Self { transport, surfels, usual } = *self;
        let sky = transport.sky.radiance(way, is_shown);
        let Segment { hit, emitted, albedo } = transport.segment(from, way, sky, |_| 1.0);
        let (direct, indirect) = hit.map_or_else(Default::default, |RayHit { spot, .. }| {
            match surfels.find(&transport.tracer, &spot).map(|id| surfels.get(id)) {
                Some(own) => (own.direct.sun + own.direct.lamps, Rgb::from_vec4(own.irradiance)),
                None => (transport.sample_direct(&spot, spread_on_line(index, 0)), usual),
            }
        });
        let unit = transport.tracer.geometry.space.unit as f32;
        let nearness = hit.map_or(0.0, |hit| (hit.distance.max(1.0) * unit).recip());
        RadianceSample {
            way,
            radiance: emitted + albedo * (direct + indirect),
            albedo,
            indirect,
            nearness,
        }
    }

    /// Probes for at most this many of these instances, from the nearest to the eye.
    pub fn movers(&self, movers: &[u32], eye: Vec3, most: usize) -> Vec<(u32, AmbientCube)> {
        let geometry = &self.transport.tracer.geometry;
        let (scene, mut nearest) = (&geometry.scene, movers.to_vec());
        let bounds = |at: u32| scene.instance(at).at_rest.bounds(&scene.mesh(at).extent.bounds());
        // The bits of distances, which are never negative, sort as the distances do.
        nearest.sort_by_cached_key(|&instance| bounds(instance).centre().distance2(eye).to_bits());
        let probe = |&instance: &u32| {
            let Bounds { min, max } = bounds(instance);
            let [min, max] = [min, max].map(|corner| geometry.space.local(corner));
            let (centre, half) = ((min + max) / 2.0, (max - min) / 2.0);
            match scene.is_leaf(instance) {
                true => (instance, self.on_both_sides(centre, half)),
                false => (instance, self.at(self.place_in(centre, half))),
            }
        };
        nearest.par_iter().take(most).map(probe).collect()
    }

    /// A point in a box that is not inside something, such as the post that the box spins on.
    fn place_in(&self, centre: Vec3A, half: Vec3A) -> Vec3A {
        let is_free = |&point: &Vec3A| {
            let ends = SIDES.into_iter().map(|way| point + way * half.length());
            ends.filter(|&end| self.transport.tracer.is_clear(point, end)).count() >= 3
        };
        let mut places = std::iter::once(Vec3A::ZERO).chain(SIDES).map(|way| centre + way * half);
        places.find(is_free).unwrap_or(centre)
    }

    /// A door has a room on each side, so each of its faces takes the light of a probe of its own.
    fn on_both_sides(&self, centre: Vec3A, half: Vec3A) -> AmbientCube {
        let axis = half.min_position();
        let clearance = DOOR_CLEARANCE[0] * half[axis] + DOOR_CLEARANCE[1] * half.max_element();
        let [front, back] = [0, 1].map(|side| self.at(centre + SIDES[2 * axis + side] * clearance));
        let sides = std::array::from_fn(|side| match side / 2 == axis {
            true => [front, back][side % 2].sides[side],
            false => front.sides[side].min(back.sides[side]),
        });
        AmbientCube { sides, sun: front.sun.max(back.sun), direct: front.direct.min(back.direct) }
    }

    fn at(&self, point: Vec3A) -> AmbientCube {
        let Transport { tracer, lamps, sky, .. } = self.transport;
        let mut cube = AmbientCube::default();
        let mut add = |way: Vec3A, light: Rgb| {
            (0..6).for_each(|side| cube.sides[side] += light * SIDES[side].dot(way).max(0.0));
        };
        for (way, index) in spread_directions(PROBE_RAYS).map(|way| narrow(way).into()).zip(0..) {
            add(way, self.look(point, way, index, false).radiance * (4.0 / PROBE_RAYS as f32));
        }
        for beam in lamps.iter().map(|lamp| lamp.beam(point)).filter(|beam| beam.light != Rgb::ZERO)
        {
            let cosines = beam.toward.abs().element_sum();
            let boost = 1.0 + (LAMP_BOOST - 1.0) * (cosines - 1.0) / (3f32.sqrt() - 1.0);
            let light =
                beam.light * boost * tracer.transmittance(point, beam.toward, beam.distance);
            add(beam.toward, light);
            cube.direct += luminance(light) * cosines / 6.0;
        }
        let sun = sky.sun.map(|sun| tracer.transmittance(point, sun.toward, f32::INFINITY));
        AmbientCube { sun: sun.map_or(0.0, luminance), ..cube }
    }
}
