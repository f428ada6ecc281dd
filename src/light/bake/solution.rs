//! Solves the light of every surfel that some eyes can see, and answers what each of those eyes then sees.

use super::cover::{self, Cover};
use super::eyes::{Eye, Eyes};
use crate::base::geometry::{Vec3, centroid};
use crate::light::compose::weight_of;
use crate::light::environment_map::EnvironmentMap;
use crate::light::eye_rays::on_sphere;
use crate::light::lamps::Lamp;
use crate::light::probes::{AmbientCube, FinalGather, RadianceSample};
use crate::light::setup::Setup;
use crate::light::space::{Space, SurfacePoint, facing, ray_offset_at, spread_in_square};
use crate::light::surfels::{Stamp, Surfels};
use crate::light::tracer::RayHit;
use crate::light::transport::Transport;
use crate::light::update::ViewSample;
use crate::light::{denoise, gather};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// A bake has one pose, as it were.
const NOW: Stamp = 1;
/// The eyes share about this many rays to find what can be seen, and each casts between these many.
const SIGHT_RAYS: u32 = 2_500_000;
const RAYS_AN_EYE: [u32; 2] = [1000, 50_000];
const RAYS_A_BATCH: u32 = 250_000;
/// Surfels are made larger until one ray in this many finds no more cells than the second number.
const TRIAL_STRIDE: u32 = 4;
const MOST_CELLS: usize = 130_000;
const MOST_SURFELS: usize = 600_000;
/// The surfels that are seen share the gather rays of this many views.
const VIEWS_OF_RAYS: f32 = 3.0;
const RAYS_A_STEP: u32 = 4_000_000;
const MOST_STEPS: u32 = 40;
/// Finding what can be seen takes about this share of the time.
const SIGHT_SHARE: f64 = 0.15;
/// An eye meters its view with this many rays, within this sine of the horizon.
const METER_RAYS: u32 = 400;
const METERED_HEIGHT: f32 = 0.5;
/// A value spreads over this many links between surfels.
const SPREADING_ROUNDS: u32 = 32;

/// An instance, a triangle, and whether it is the front.
type TriangleSide = (u32, u32, bool);

pub struct Solution {
    pub(super) transport: Transport,
    pub(super) surfels: Surfels,
    pub(super) eyes: Eyes,
    /// A surfel on each side that a ray from an eye has hit.
    pub(super) sighted: FxHashMap<TriangleSide, u32>,
    /// The cover of each surfel.
    pub(super) covers: Vec<Cover>,
    moving_lamps: Vec<Lamp>,
}

/// A value for each surfel, which varies smoothly over a surface and does not pass through walls.
pub struct Spread {
    values: Vec<Vec4>,
    /// The value where no eye has given one.
    pub usual: Vec4,
}

impl Solution {
    /// There must be at least one eye. The result does not depend on the number of cores.
    pub fn new(setup: &Setup, eyes: &[Eye], progress: &dyn Fn(f64)) -> Self {
        let space = Space::new(&setup.scene.bulk, eyes[0].place, setup.eye_height);
        let transport = Transport::whole(setup, space);
        let moving_lamps =
            Lamp::all(&transport.tracer.geometry.scene, &space, &transport.sky, true);
        let (surfels, sighted, covers) = Default::default();
        let mut solution = Self {
            transport,
            surfels,
            eyes: Eyes::new(eyes, &space),
            sighted,
            covers,
            moving_lamps,
        };
        let rays = (SIGHT_RAYS / eyes.len() as u32).clamp(RAYS_AN_EYE[0], RAYS_AN_EYE[1]);
        solution.choose_cells(rays / TRIAL_STRIDE);
        let sightings = solution.look_around(rays, &|share| progress(SIGHT_SHARE * share));
        solution.gather(&|share| progress(SIGHT_SHARE + (1.0 - SIGHT_SHARE) * share));
        let witnesses =
            FxHashMap::from_iter(sightings.iter().map(|(&(_, id), &eye)| (id as usize, eye)));
        let cover = |(id, surfel)| {
            Cover::of(
                surfel,
                witnesses.get(&id).copied(),
                &solution.transport.tracer,
                &solution.eyes,
            )
        };
        solution.covers = solution.surfels.all().par_iter().enumerate().map(cover).collect();
        cover::open_dark_rooms(&mut solution.covers, &solution.surfels);
        // The most open surfel of a side comes last, and so it is the one that is kept.
        let mut sightings =
            Vec::from_iter(sightings.into_keys().filter(|it| solution.is_open(it.1)));
        sightings.sort_unstable_by_key(|&(_, id)| (Reverse(solution.covers[id as usize]), id));
        solution.sighted = sightings.into_iter().collect();
        solution
    }

    /// Whether a surfel's light can be seen at all.
    pub(super) fn is_open(&self, surfel: u32) -> bool {
        self.covers[surfel as usize] != Cover::Buried
    }

    /// What an eye sees along each of this many rays, through any door.
    fn hits(&self, eye: usize, rays: u32) -> impl Iterator<Item = RayHit> {
        let (from, seed) = (self.eyes.all[eye].0, fastrand::Rng::with_seed(eye as u64).u64(..));
        let ways = (0..rays).map(move |ray| on_sphere(spread_in_square(ray, seed)));
        let hits = ways.flat_map(move |way| self.transport.tracer.visible_hits(from, way));
        hits.filter(|hit| !hit.surface.is_unlit)
    }

    fn choose_cells(&mut self, rays: u32) {
        let octree = self.eyes.octree(0);
        let cells_of = |eye| {
            let key = |hit: RayHit| (octree.cell(hit.spot.point), facing(hit.spot.normal));
            FxHashSet::from_iter(self.hits(eye, rays).map(key))
        };
        let all = (0..self.eyes.all.len()).into_par_iter().flat_map_iter(cells_of);
        let cells: FxHashSet<_> = all.collect();
        // Each level has a quarter as many cells on a surface.
        let finest = ((cells.len() as f32 / MOST_CELLS as f32).log2() / 2.0).ceil() as u8;
        let octree = if finest == 0 { octree } else { self.eyes.octree(finest) };
        self.surfels = Surfels::in_octree(octree, MOST_SURFELS);
    }

    /// Makes surfels wherever the eyes see, and returns each with the sides that it was found on, and an eye that found it.
    fn look_around(
        &mut self,
        rays: u32,
        progress: &dyn Fn(f64),
    ) -> FxHashMap<(TriangleSide, u32), usize> {
        let mut sightings = FxHashMap::default();
        let (count, batch) = (self.eyes.all.len(), RAYS_A_BATCH.div_ceil(rays) as usize);
        for first in (0..count).step_by(batch) {
            let eyes = (first..count.min(first + batch)).into_par_iter();
            let seen_by = |eye: usize| {
                self.hits(eye, rays).map(move |RayHit { spot, surface, is_front, .. }| {
                    (spot, ((surface.instance, surface.triangle, is_front), eye))
                })
            };
            let (spots, sides): (Vec<_>, Vec<_>) = eyes.flat_map_iter(seen_by).unzip();
            let granted = self.surfels.grant_to_show(&self.transport, &spots);
            for ((side, eye), id) in
                sides.into_iter().zip(granted).filter_map(|(it, id)| Some((it, id?)))
            {
                self.surfels.want(id, NOW, NOW, NOW);
                sightings.insert((side, id), eye);
            }
            progress(first as f64 / count as f64);
        }
        sightings
    }

    fn gather(&mut self, progress: &dyn Fn(f64)) {
        let Self { transport, surfels, .. } = self;
        // Rays from the eyes miss corners that light still reaches, and gather rays find those.
        let want_all = |surfels: &mut Surfels| {
            (0..surfels.all().len() as u32).for_each(|id| surfels.want(id, NOW, 0, 0));
            denoise::link(surfels, &transport.tracer, NOW);
        };
        let mut done: f64 = 0.0;
        denoise::link(surfels, &transport.tracer, NOW);
        for step in 0..MOST_STEPS {
            let left =
                gather::refine(surfels, transport, NOW, VIEWS_OF_RAYS, RAYS_A_STEP, &|| false);
            if step == 1 {
                want_all(surfels);
            } else if step > 1 && left.is_settled() {
                break;
            }
            done = done.max(left.share_done(VIEWS_OF_RAYS).into());
            progress(done);
        }
        want_all(surfels);
        denoise::denoise(surfels, NOW);
    }

    /// The surfels that an eye sees around the horizon, each with its direction and its hit.
    fn around(
        &self,
        eye: usize,
        through_glass: bool,
    ) -> impl Iterator<Item = (Vec3A, u32, RayHit)> {
        let (tracer, from) = (&self.transport.tracer, self.eyes.all[eye].0);
        (0..METER_RAYS).filter_map(move |ray| {
            let [height, turn] = spread_in_square(ray, 0);
            let way = on_sphere([0.5 + (height - 0.5) * METERED_HEIGHT, turn]);
            let [hit, glass] = tracer.drawn_hits(from, way, |_| true);
            let hit = hit.filter(|_| through_glass || glass.is_none())?;
            Some((way, self.surfels.find_to_show(tracer, &hit.spot)?, hit))
        })
    }

    /// The samples that an eye's exposure is metered from, each with the direction that it is seen in.
    pub fn view(&self, eye: usize) -> Vec<(Vec3A, ViewSample)> {
        let sample = |(way, id, hit): (Vec3A, u32, RayHit)| {
            let surfel = self.surfels.get(id);
            (way, ViewSample::of(surfel, &hit.surface, &self.transport, &self.moving_lamps))
        };
        self.around(eye, true).map(sample).collect()
    }

    fn final_gather(&self) -> FinalGather<'_> {
        // Only a crevice can be without a surfel.
        FinalGather { transport: &self.transport, surfels: &self.surfels, usual: Vec3A::ZERO }
    }

    /// A light probe for each instance that moves.
    pub fn movers(&self) -> Vec<(u32, AmbientCube)> {
        let scene = &self.transport.tracer.geometry.scene;
        let movers =
            Vec::from_iter((0..scene.instances().len() as u32).filter(|&at| scene.moves(at)));
        self.final_gather().movers(&movers, scene.bulk.centre(), usize::MAX)
    }

    /// The texels of an environment map around a point.
    pub fn surroundings(&self, origin: Vec3) -> Vec<RadianceSample> {
        let origin = self.transport.tracer.geometry.space.local(origin);
        EnvironmentMap::samples(origin, &self.final_gather())
    }

    /// The index of the nearest of these points that an eye can see, or else of the nearest.
    pub fn nearest_in_sight(&self, eye: usize, points: &[Vec3]) -> Option<usize> {
        let (tracer, from) = (&self.transport.tracer, self.eyes.all[eye].0);
        (0..points.len()).min_by_key(|&at| {
            let to = tracer.geometry.space.local(points[at]);
            (!tracer.is_clear(from, to), from.distance(to).to_bits())
        })
    }

    /// The triangles of the ground that daylight lays.
    pub fn ground(&self) -> &[[Vec3; 3]] {
        &self.transport.tracer.geometry.ground
    }

    /// Gives each surfel the mean of the values of the eyes that see it, and diffuses that along the surfaces. An eye's
    /// value depends on the way that it looks. One that looks in at a window does not count.
    pub fn spread(&self, of_eye: impl Fn(usize, Vec3A) -> Vec4 + Sync) -> Spread {
        let seen = |eye| {
            Vec::from_iter(self.around(eye, false).map(|(way, id, _)| (id, of_eye(eye, way))))
        };
        let seen: Vec<_> = (0..self.eyes.all.len()).into_par_iter().flat_map_iter(seen).collect();
        let mut sums = vec![(Vec4::ZERO, 0.0); self.surfels.all().len()];
        for &(id, value) in &seen {
            sums[id as usize] = (sums[id as usize].0 + value, sums[id as usize].1 + 1.0);
        }
        for _ in 0..SPREADING_ROUNDS {
            let mean = |id: usize| {
                let links = self.surfels.get(id as u32).links();
                let others = links.iter().map(|&other| sums[other as usize]);
                let (sum, weight) = others.fold(sums[id], |a, b| (a.0 + b.0, a.1 + b.1));
                (sum / (links.len() + 1) as f32, weight / (links.len() + 1) as f32)
            };
            sums = (0..sums.len()).into_par_iter().with_min_len(256).map(mean).collect();
        }
        let value = |(id, (sum, weight)): (usize, (Vec4, f32))| match weight > 1e-20 {
            true => sum / weight,
            false => {
                let SurfacePoint { point, normal } = self.surfels.get(id as u32).shape.anchor;
                of_eye(self.eye_for(point), -normal)
            }
        };
        let values = sums.into_par_iter().enumerate().map(value).collect();
        Spread { values, usual: seen.iter().map(|it| it.1).reduce(Vec4::min).unwrap_or_default() }
    }

    /// The nearest eye that sees the front of a triangle, or else the nearest.
    pub fn eye_for_surface(&self, corners: [Vec3; 3], normal: Vec3A) -> usize {
        let middle = self.transport.tracer.geometry.space.local(centroid(corners));
        self.eye_for(middle + normal * ray_offset_at(middle))
    }

    /// The nearest eye that sees a point, or else the nearest.
    fn eye_for(&self, point: Vec3A) -> usize {
        let near = self.eyes.nearest_first(point);
        let sees = |&&eye: &&usize| self.transport.tracer.is_clear(point, self.eyes.all[eye].0);
        *near.iter().find(sees).unwrap_or(&near[0])
    }
}

impl Spread {
    /// The value at a point whose home is this surfel.
    pub(super) fn at(&self, surfels: &Surfels, home: u32, point: Vec3A, normal: Vec3A) -> Vec4 {
        const OWN_WEIGHT: f32 = 1e-6;
        let own = (self.values[home as usize] * OWN_WEIGHT, OWN_WEIGHT);
        let ids = surfels.get(home).links().iter().copied().chain([home]);
        let (sum, total) = ids.fold(own, |(sum, total), id| {
            let weight = weight_of(surfels.get(id), point, normal);
            (sum + self.values[id as usize] * weight, total + weight)
        });
        sum / total
    }

    pub(super) fn of(&self, surfel: u32) -> Vec4 {
        self.values[surfel as usize]
    }
}
