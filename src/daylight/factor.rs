//! Works out the daylight factor at a block of neighbouring points, by path tracing with shared bounces.
//!
//! Each point casts stratified rays, and paths go on from their hits by Russian roulette. Every ray that leaves a surface is
//! filed under the small *patch* that it left. The patches then make a linear system, as in radiosity, whose solution has
//! every bounce. So each point gains from the paths of all the others. Rays are doubled until the figures have settled.

use super::optics::{End, Optics};
use crate::light::{Rgb, SurfacePoint, cosine_direction, facing, luminance, spread_in_square};
use glam::{IVec3, Vec3A};
use rustc_hash::FxHashMap;

/// In metres: the side of a patch, which doubles with each doubling of its distance from the block beyond `NEAR`.
const PATCH: f32 = 0.5;
const NEAR: f32 = 8.0;
/// The first round has this many rays for each point, and at least this many in all.
const FIRST_RAYS: [u32; 2] = [384, 8192];
/// No round follows the one that brings a block to this many rays.
const MOST_RAYS: u32 = 1 << 20;
/// As shares of the block's mean: the standard error allowed in that mean, and the mean change in a point's figure
/// that the last doubling may have made.
const MEAN_TOLERANCE: f32 = 0.01;
const POINT_TOLERANCE: f32 = 0.045;
/// A darker block is held to the tolerances of one with this mean, which is a daylight factor of 0.7%.
const DIM: f32 = 0.007;
/// The errors of a room's blocks partly cancel in its mean, so a block may be up to this many times as far out.
const MOST_EASED: f32 = 2.0;
/// A path is at most this likely to go on from a patch that is already known.
const MOST_SURVIVAL: f32 = 0.9;
/// The solver stops when all further bounces would add less than this share, or after this many sweeps.
const CONVERGED: f64 = 1e-3;
const MOST_SWEEPS: u32 = 2000;

/// Glass parts the patches on its two sides, such as those of a floor that runs on outdoors.
#[derive(PartialEq, Eq, Hash)]
struct PatchKey {
    cell: IVec3,
    level: u8,
    facing: u8,
    is_beyond_glass: bool,
}

/// The rays from a point or a patch.
#[derive(Default)]
struct Gatherer {
    seed: u64,
    rays: u32,
    /// The sum of the sky's light along them.
    sky: f32,
    /// Each hit's patch, with the share of its irradiance that comes back.
    hits: Vec<(u32, [f32; 3])>,
}

/// A ray that is yet to be cast.
struct Step {
    gatherer: u32,
    from: SurfacePoint,
    is_beyond_glass: bool,
    /// What a plain path tracer would multiply its light by.
    throughput: f32,
}

struct Block<'a> {
    optics: &'a Optics,
    centre: Vec3A,
    /// The points come first, and then the patches.
    gatherers: Vec<Gatherer>,
    patches: FxHashMap<PatchKey, u32>,
    irradiance: Vec<Rgb>,
    pending: Vec<Step>,
    random: fastrand::Rng,
    /// The number of whole paths, and the sum of the squares of the bounced light that each brought.
    paths: (f32, f32),
}

/// Returns a share of the light outdoors for each point. The same points always get the same figures. `in_room` is
/// the number of points in their whole room.
pub fn at(points: &[Vec3A], in_room: usize, optics: &Optics) -> Vec<f32> {
    let (mut random, count) = (fastrand::Rng::with_seed(1), points.len());
    let gatherers =
        points.iter().map(|_| Gatherer { seed: random.u64(..), ..Default::default() }).collect();
    let (patches, irradiance, pending, paths) = Default::default();
    let centre = points.iter().sum::<Vec3A>() / count as f32;
    let mut block =
        Block { optics, centre, gatherers, patches, irradiance, pending, random, paths };
    let mut rays = FIRST_RAYS[0].max(FIRST_RAYS[1] / count as u32);
    let mut factors = block.round(points, rays, true);
    let mut needs_paths = true;
    let mean_tolerance = MEAN_TOLERANCE * (in_room as f32 / count as f32).sqrt().min(MOST_EASED);
    loop {
        let finer = block.round(points, rays, needs_paths);
        let scale = (finer.iter().sum::<f32>() / count as f32).max(DIM);
        let change =
            factors.iter().zip(&finer).map(|(a, b)| (a - b).abs()).sum::<f32>() / count as f32;
        needs_paths = block.paths.1.sqrt() / block.paths.0 > mean_tolerance * scale;
        (factors, rays) = (finer, 2 * rays);
        if !needs_paths && change < POINT_TOLERANCE * scale || rays * count as u32 >= MOST_RAYS {
            return factors;
        }
    }
}

impl Block<'_> {
    /// Casts more rays from each point, and returns the figures so far. A ray that is no whole path stops at a known patch.
    fn round(&mut self, points: &[Vec3A], rays: u32, are_paths: bool) -> Vec<f32> {
        for (&point, gatherer) in points.iter().zip(0..) {
            for _ in 0..rays {
                let from = SurfacePoint { point, normal: Vec3A::Y };
                self.cast(
                    Step { gatherer, from, is_beyond_glass: false, throughput: 1.0 },
                    are_paths,
                );
                let mut bounced = 0.0;
                while let Some(step) = self.pending.pop() {
                    bounced += self.cast(step, are_paths);
                }
                if are_paths {
                    self.paths = (self.paths.0 + 1.0, self.paths.1 + bounced * bounced);
                }
            }
        }
        self.solve(points.len());
        self.gatherers[..points.len()].iter().map(|point| luminance(self.gathered(point))).collect()
    }

    /// Returns the sky's light that a plain path tracer would gain from this ray.
    fn cast(&mut self, step: Step, may_go_on: bool) -> f32 {
        let (own, mut sky) = (step.gatherer as usize, 0.0);
        let Gatherer { seed, rays, .. } = self.gatherers[own];
        let way = cosine_direction(step.from.normal, spread_in_square(rays, seed));
        self.optics.follow(step.from.point, way, &mut |end| match end {
            End::Sky(light) => sky += light,
            End::Surface { share, .. } if share == Rgb::ZERO => {}
            End::Surface { spot, share, is_through_glass } => {
                let is_beyond_glass = step.is_beyond_glass != is_through_glass;
                let (gatherer, is_new) = self.patch(&spot, is_beyond_glass);
                self.gatherers[own].hits.push((gatherer, share.into()));
                let throughput = step.throughput * luminance(share);
                let survival = if is_new { 1.0 } else { throughput.min(MOST_SURVIVAL) };
                if is_new || may_go_on && self.random.f32() < survival {
                    self.pending.push(Step {
                        gatherer,
                        from: spot,
                        is_beyond_glass,
                        throughput: throughput / survival,
                    });
                }
            }
        });
        self.gatherers[own].rays += 1;
        self.gatherers[own].sky += sky;
        step.throughput * sky
    }

    /// Also returns whether the patch is new.
    fn patch(&mut self, spot: &SurfacePoint, is_beyond_glass: bool) -> (u32, bool) {
        let (metre, next) = (self.optics.metre, self.gatherers.len() as u32);
        let offset = spot.point - self.centre;
        let level = (2.0 * offset.abs().max_element() / (NEAR * metre)) as u32;
        let level = level.checked_ilog2().unwrap_or(0);
        let cell = (spot.point / (PATCH * metre * (1u32 << level) as f32)).floor().as_ivec3();
        let key =
            PatchKey { cell, level: level as u8, facing: facing(spot.normal), is_beyond_glass };
        let patch = *self.patches.entry(key).or_insert(next);
        if patch == next {
            self.gatherers.push(Gatherer { seed: self.random.u64(..), ..Default::default() });
        }
        (patch, patch == next)
    }

    fn gathered(&self, gatherer: &Gatherer) -> Rgb {
        let bounced = gatherer
            .hits
            .iter()
            .map(|&(patch, share)| Rgb::from(share) * self.irradiance[patch as usize]);
        (bounced.sum::<Rgb>() + gatherer.sky) / gatherer.rays as f32
    }

    /// Sweeps the patches by the Gauss–Seidel method. The changes shrink as a geometric series, whose tail is the error.
    fn solve(&mut self, first_patch: usize) {
        self.irradiance.resize(self.gatherers.len(), Rgb::ZERO);
        let mut last_change = 0.0;
        for _ in 0..MOST_SWEEPS {
            let (mut change, mut total) = (0.0, 0.0);
            for (patch, gatherer) in self.gatherers.iter().enumerate().skip(first_patch).rev() {
                let (new, weight) = (self.gathered(gatherer), f64::from(gatherer.rays));
                change += weight * f64::from((new - self.irradiance[patch]).abs().max_element());
                total += weight * f64::from(new.max_element());
                self.irradiance[patch] = new;
            }
            if change * last_change <= CONVERGED * total * (last_change - change) {
                return;
            }
            last_change = change;
        }
    }
}
