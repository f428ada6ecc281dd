//! Adaptive sampling of surfels: decides how many gather rays each needs, and casts them. Their hits are
//! kept, so that light can bounce along them many times with no new rays.

use super::color::{Rgb, luminance};
use super::ray_scene::pack_albedo;
use super::space::{SurfacePoint, spread_on_line};
use super::surfels::{Bounce, DEEPEST_BOUNCE, Request, Stamp, Surfel, Surfels, Tally};
use super::transport::{Segment, Transport};

use rayon::prelude::*;
use std::hash::BuildHasher;

/// The first rays of a surfel that is wanted, and of one that only passes light on.
const FIRST_RAYS: [u32; 2] = [24, 8];
/// A surfel in view takes the rays that each of these relative errors needs, up to the limit beside it.
const TOLERANCES: [(f32, f32); 3] = [(0.0, 192.0), (0.04, 1024.0), (0.07, 4096.0)];
const FEWEST_IN_VIEW: f32 = 96.0;
/// All the surfels in view share this many rays.
const RAYS_A_VIEW: f32 = 3.5e6;
/// A surfel that fills less of its cell is given the rays of one that fills this much.
const LEAST_SHARE: f32 = 0.2;
const RAYS_OUT_OF_VIEW: u32 = 48;
/// A surfel casts one ray for each this many that hit it, up to the limit below.
const HITS_A_RAY: u32 = 4;
const MOST_ON_DEMAND: u32 = 256;
/// A surfel casts more rays only while it has less than this share of those it needs.
const NEARLY: f32 = 0.7;
/// A step passes light along about this many kept rays, in between the fewest and the most sweeps.
const BOUNCES_A_STEP: usize = 5_000_000;
const SWEEPS: [usize; 2] = [2, 16];
/// Bouncing stops when it changes the light by less than this share.
const CONVERGED: f32 = 0.002;
/// Light has settled when the rays that are due are no more than this share of those cast.
const LAST_STRAW: f32 = 0.01;

/// What is left to do after a step.
pub struct Remainder {
    pub has_converged: bool,
    /// The rays that the wanted surfels have cast, and those that are due.
    cast: f32,
    due: f32,
}

impl Remainder {
    pub fn is_settled(&self) -> bool {
        self.has_converged && self.due <= LAST_STRAW * self.cast
    }

    /// Estimates progress, below 1, toward the rays of this many views.
    pub fn share_done(&self, views: f32) -> f32 {
        let all = self.cast + self.due;
        let at_most = if self.due > self.cast { all.max(views * RAYS_A_VIEW) } else { all };
        0.95 * self.cast / at_most.max(1.0)
    }
}

/// One step: casts about `budget` of the rays that are due, and bounces light. The surfels in view share the rays of
/// `pace` views.
pub fn refine(
    surfels: &mut Surfels,
    transport: &Transport,
    now: Stamp,
    pace: f32,
    budget: u32,
    is_interrupted: &(dyn Fn() -> bool + Sync),
) -> Remainder {
    let (mut next, mut spent) = (due(surfels, now, pace), 0);
    // Every surfel needs some rays before its light is passed on.
    while !next.is_empty() {
        next.retain(|&(id, rays)| {
            spent += rays;
            spent <= budget || surfels.get(id).tally.rays == 0
        });
        next.sort_unstable();
        cast(surfels, transport, &next, is_interrupted);
        next = blank(surfels);
    }
    let sweeps = (BOUNCES_A_STEP / surfels.bounces().max(1)).clamp(SWEEPS[0], SWEEPS[1]);
    let has_converged = (0..sweeps).any(|_| surfels.bounce() < CONVERGED);
    let wanted = surfels.all().iter().filter(|surfel| surfel.wanted == now);
    let cast = wanted.map(|surfel| surfel.tally.rays as f32).sum();
    let due = due(surfels, now, pace).iter().map(|&(_, rays)| rays as f32).sum();
    Remainder { has_converged, cast, due }
}

/// Each surfel that needs more rays, with how many it should cast next. The neediest come first.
fn due(surfels: &Surfels, now: Stamp, pace: f32) -> Vec<(u32, u32)> {
    let in_view = surfels.all().iter().filter(|surfel| surfel.viewed == now);
    let shares: f32 = in_view.map(|surfel| surfel.shape.share().max(LEAST_SHARE)).sum();
    let most = (pace * RAYS_A_VIEW / shares).max(FEWEST_IN_VIEW);
    let next = |(surfel, id): (&Surfel, u32)| {
        let mut for_eye = RAYS_OUT_OF_VIEW * u32::from(surfel.wanted == now);
        if surfel.viewed == now {
            let deviation = relative_deviation(surfels, id);
            let needed = TOLERANCES.map(|(error, limit)| (deviation / error).powi(2).min(limit));
            let needed = needed.into_iter().fold(0.0, f32::max).min(most);
            for_eye = (needed * surfel.shape.share().max(LEAST_SHARE)) as u32;
        }
        let (rays, first) = (surfel.tally.rays, FIRST_RAYS[usize::from(surfel.wanted != now)]);
        let target = for_eye.max((surfel.demand / HITS_A_RAY).min(MOST_ON_DEMAND)).max(first);
        ((rays as f32) < NEARLY * target as f32)
            .then(|| (id, (target - rays).min(first.max(2 * rays))))
    };
    let mut due: Vec<(u32, u32)> = surfels.all().iter().zip(0..).filter_map(next).collect();
    due.sort_by_key(|&(id, _)| surfels.get(id).tally.rays);
    due
}

/// The standard deviation of one ray around a surfel, as a share of the light there.
pub fn relative_deviation(surfels: &Surfels, id: u32) -> f32 {
    let (variance, light, count) =
        surfels.around(id).fold((0.0, 0.0, 0.0), |(variance, light, count), surfel| {
            let all = Rgb::from_vec4(surfel.irradiance) + surfel.direct.lamps;
            (variance + surfel.deviation.powi(2), light + luminance(all), count + 1.0)
        });
    (variance * count).sqrt() / f32::max(light, 1e-12)
}

/// New rays, and each hit of theirs that needs a surfel, with its place among their bounces.
type Cast = (Tally, Vec<(usize, SurfacePoint)>);

/// Casts the rays that are due, and makes blank surfels where they hit none.
fn cast(
    surfels: &mut Surfels,
    transport: &Transport,
    due: &[(u32, u32)],
    is_interrupted: &(dyn Fn() -> bool + Sync),
) {
    let all = &*surfels;
    let cast = |&(id, rays): &(u32, u32)| {
        let is_skipped = all.get(id).tally.rays > 0 && is_interrupted();
        cast_from(all, transport, id, if is_skipped { 0 } else { rays })
    };
    let results: Vec<Cast> = due.par_iter().map(cast).collect();
    let requests = due.iter().zip(&results).flat_map(|(&(id, _), (_, pending))| {
        let bounce_depth = all.get(id).bounce_depth + 1;
        pending.iter().map(move |&(_, spot)| Request { spot, bounce_depth })
    });
    let requests: Vec<Request> = requests.collect();
    let mut granted = surfels.grant(transport, &requests).into_iter();
    for (&(id, _), (mut tally, pending)) in due.iter().zip(results) {
        for ((at, _), surfel) in pending.into_iter().zip(&mut granted) {
            if let Some(surfel) = surfel {
                tally.bounces[at] = Bounce { surfel, is_own: false, ..tally.bounces[at] };
            }
        }
        surfels.add_rays(id, tally);
    }
}

fn cast_from(surfels: &Surfels, transport: &Transport, id: u32, rays: u32) -> Cast {
    let (surfel, tracer) = (surfels.get(id), &transport.tracer);
    let (origins, eye_height) = (&surfel.shape.origins, tracer.geometry.space.eye_height);
    let hash = rustc_hash::FxBuildHasher.hash_one((surfel.shape.cell, id));
    let (seed, mut pending) = (fastrand::Rng::with_seed(hash).u64(..), Vec::new());
    let mut tally = Tally { rays, bounces: Vec::with_capacity(rays as usize), ..Tally::default() };
    let usual = luminance(Rgb::from_vec4(surfel.irradiance));
    for index in surfel.tally.rays..surfel.tally.rays + rays {
        let from = &origins[(spread_on_line(index, !seed) * origins.len() as f32) as usize];
        let Segment { hit, emitted, albedo } = transport.gather_ray(from, (index, seed), usual);
        let mut fixed = emitted;
        let openness = hit.map_or(1.0, |hit| (hit.distance / eye_height).min(1.0));
        if let Some(hit) = &hit {
            let found = surfels.find(tracer, &hit.spot);
            if found.is_none() && surfel.bounce_depth < DEEPEST_BOUNCE {
                pending.push((tally.bounces.len(), hit.spot));
            } else if found.is_none() {
                let pick = spread_on_line(index, seed.rotate_left(7));
                fixed += albedo * transport.sample_direct(&hit.spot, pick);
            }
            let (surfel, albedo) = (found.unwrap_or(id), pack_albedo(albedo));
            tally.bounces.push(Bounce { surfel, albedo, is_own: found.is_none() });
        }
        tally.fixed += fixed.extend(openness);
        tally.fixed_squares += luminance(fixed).powi(2);
    }
    (tally, pending)
}

/// The first rays of each surfel that has none yet.
fn blank(surfels: &Surfels) -> Vec<(u32, u32)> {
    let blank = surfels.all().iter().zip(0..).filter(|(surfel, _)| surfel.tally.rays == 0);
    blank.map(|(_, id)| (id, FIRST_RAYS[1])).collect()
}
