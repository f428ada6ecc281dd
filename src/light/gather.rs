//! Patches cast rays, and remember where they land. Light is then bounced through those landings
//! again and again with no new rays, as in radiosity.

use super::direct::Sources;
use super::patches::{Patch, Patches, Request, Stamp};
use super::space::{Spot, spread_in_square, spread_on_line};
use super::stage::{pack_albedo, unpack_albedo};
use super::{Rgb, luminance};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use std::hash::BuildHasher;

/// The first rays of a patch that is wanted, and of one that only passes light on.
const FIRST_RAYS: [u32; 2] = [24, 8];
/// A patch in view takes the rays that each of these relative errors needs, up to the limit beside it.
const TOLERANCES: [(f32, f32); 3] = [(0.0, 192.0), (0.04, 1024.0), (0.07, 4096.0)];
const FEWEST_IN_VIEW: f32 = 96.0;
/// All those in view share this many.
const RAYS_A_VIEW: f32 = 3.5e6;
/// A patch that fills less of its cell is given the rays of one that fills this much.
const LEAST_SHARE: f32 = 0.2;
const RAYS_OUT_OF_VIEW: u32 = 48;
/// Any other casts one ray for this many that land on it, up to a limit.
const LANDINGS_A_RAY: u32 = 4;
const MOST_ON_DEMAND: u32 = 256;
/// More are not worth another pass until a patch has less than this share of its rays.
const NEARLY: f32 = 0.7;
/// Patches this many bounces from the eye make no more, which keeps light from exploring a whole town.
const LAST_REMOVE: u8 = 2;
/// Bouncing stops when it changes the light by less than this share.
const CONVERGED: f32 = 0.002;

#[derive(Clone, Copy)]
pub struct Bounce {
    patch: u32,
    /// The albedo, and then 1 if the ray found no patch: its own then stands in, for all but the
    /// direct light. Four bytes become four floats in one step.
    bytes: [u8; 4],
}

impl Bounce {
    fn is_stand_in(&self) -> bool {
        self.bytes[3] == 1
    }
}

#[derive(Default)]
pub struct Tally {
    pub rays: u32,
    /// The sum of what no bounce can change, and of openness.
    fixed: Vec4,
    fixed_squares: f32,
    pub bounces: Vec<Bounce>,
}

/// How many rays each patch should cast next, for those that should, neediest first.
pub fn due(patches: &Patches, now: Stamp, pace: f32) -> Vec<(u32, u32)> {
    let in_view = patches.all.iter().filter(|patch| patch.viewed == now);
    let shares: f32 = in_view.map(|patch| patch.share().max(LEAST_SHARE)).sum();
    let most = (pace * RAYS_A_VIEW / shares).max(FEWEST_IN_VIEW);
    let next = |(patch, id): (&Patch, u32)| {
        let for_eye = match patch.viewed == now {
            true => {
                let roughness = roughness(patches, patch);
                let needed =
                    TOLERANCES.map(|(error, limit)| (roughness / error).powi(2).min(limit));
                (needed.into_iter().fold(0.0, f32::max).min(most) * patch.share().max(LEAST_SHARE))
                    as u32
            }
            false => RAYS_OUT_OF_VIEW * u32::from(patch.wanted == now),
        };
        let (rays, first) = (patch.tally.rays, FIRST_RAYS[usize::from(patch.wanted != now)]);
        let target = for_eye.max((patch.demand / LANDINGS_A_RAY).min(MOST_ON_DEMAND)).max(first);
        ((rays as f32) < NEARLY * target as f32)
            .then(|| (id, (target - rays).min(first.max(2 * rays))))
    };
    let mut due: Vec<(u32, u32)> = patches.all.iter().zip(0..).filter_map(next).collect();
    due.sort_by_key(|&(id, _)| patches.get(id).tally.rays);
    due
}

/// How much one ray differs from the next around a patch, for the light that is there.
pub fn roughness(patches: &Patches, patch: &Patch) -> f32 {
    let around = patch.links.iter().flatten().map(|&id| patches.get(id)).chain([patch]);
    let (variance, light, count) =
        around.fold((0.0, 0.0, 0.0), |(variance, light, count), patch| {
            let all = Rgb::from_vec4(patch.gathered) + patch.direct.lamps;
            (variance + patch.deviation.powi(2), light + luminance(all), count + 1.0)
        });
    (variance * count).sqrt() / f32::max(light, 1e-12)
}

/// A landing that needs a patch, with its place among the bounces.
type Pending = (usize, Spot);

/// Casts these rays, and makes the patches that they land on. Those have no rays yet.
pub fn cast(
    patches: &mut Patches,
    sources: &Sources,
    due: &[(u32, u32)],
    is_interrupted: &(dyn Fn() -> bool + Sync),
) {
    let all = &*patches;
    let cast = |&(id, rays): &(u32, u32)| {
        cast_from(
            all,
            sources,
            id,
            if all.get(id).tally.rays > 0 && is_interrupted() { 0 } else { rays },
        )
    };
    let results: Vec<(Tally, Vec<Pending>)> = due.par_iter().map(cast).collect();
    let requests = due.iter().zip(&results).flat_map(|(&(id, _), (_, pending))| {
        pending.iter().map(move |&(_, spot)| Request { spot, remove: all.get(id).remove + 1 })
    });
    let requests: Vec<Request> = requests.collect();
    let mut granted = patches.grant(sources, &requests).into_iter();
    for (&(id, _), (mut tally, pending)) in due.iter().zip(results) {
        for ((at, _), patch) in pending.into_iter().zip(&mut granted) {
            if let Some(patch) = patch {
                (tally.bounces[at].patch, tally.bounces[at].bytes[3]) = (patch, 0);
            }
        }
        let remove = patches.get(id).remove;
        for bounce in
            tally.bounces.iter().filter(|bounce| !bounce.is_stand_in() && remove < LAST_REMOVE)
        {
            let target = &mut patches.all[bounce.patch as usize];
            (target.demand, target.remove) = (target.demand + 1, target.remove.min(remove + 1));
        }
        let total = &mut patches.all[id as usize].tally;
        total.rays += tally.rays;
        total.fixed += tally.fixed;
        total.fixed_squares += tally.fixed_squares;
        total.bounces.reserve_exact(tally.bounces.len());
        total.bounces.extend(tally.bounces);
    }
}

fn cast_from(patches: &Patches, sources: &Sources, id: u32, rays: u32) -> (Tally, Vec<Pending>) {
    let (patch, tracer) = (patches.get(id), &sources.tracer);
    let seed =
        fastrand::Rng::with_seed(rustc_hash::FxBuildHasher.hash_one((patch.cell, id))).u64(..);
    let (mut tally, mut pending) = (
        Tally { rays, bounces: Vec::with_capacity(rays as usize), ..Tally::default() },
        Vec::new(),
    );
    let usual = luminance(Rgb::from_vec4(patch.gathered)).max(f32::MIN_POSITIVE);
    for index in patch.tally.rays..patch.tally.rays + rays {
        let from =
            &patch.origins[(spread_on_line(index, !seed) * patch.origins.len() as f32) as usize];
        let way = cosine_direction(from.normal, spread_in_square(index, seed));
        let (landing, through) = tracer.land(from.point, way, f32::INFINITY);
        let mut fixed = sources.glows.aimed(tracer, from, (index, seed), usual);
        let openness = landing
            .map_or(1.0, |landing| (landing.distance / tracer.stage.space.eye_height).min(1.0));
        if let Some(landing) = &landing {
            let albedo = unpack_albedo(landing.surface.albedo) * through;
            let found = patches.find(tracer, &landing.spot);
            if landing.surface.glows {
                fixed += through * sources.glows.found(tracer, from, way, landing);
            }
            match found {
                Some(_) => {}
                None if patch.remove < LAST_REMOVE => {
                    pending.push((tally.bounces.len(), landing.spot))
                }
                None => {
                    fixed += albedo
                        * sources.sampled(&landing.spot, spread_on_line(index, seed.rotate_left(7)))
                }
            }
            let [r, g, b] = pack_albedo(albedo);
            tally.bounces.push(Bounce {
                patch: found.unwrap_or(id),
                bytes: [r, g, b, u8::from(found.is_none())],
            });
        } else {
            fixed += through * sources.sky.radiance(way, false);
        }
        tally.fixed += fixed.extend(openness);
        tally.fixed_squares += luminance(fixed).powi(2);
    }
    (tally, pending)
}

#[inline]
fn cosine_direction(normal: Vec3A, [u, v]: [f32; 2]) -> Vec3A {
    let ((first, second), (sin, cos)) =
        (normal.any_orthonormal_pair(), (std::f32::consts::TAU * v).sin_cos());
    (first * cos + second * sin) * u.sqrt() + normal * (1.0 - u).sqrt()
}

/// Passes light on, up to this many times. Returns whether that was enough.
pub fn bounce(patches: &mut Patches, most_sweeps: usize) -> bool {
    (0..most_sweeps).any(|_| sweep(patches) < CONVERGED)
}

/// Returns the mean relative change in the patches that are seen.
fn sweep(patches: &mut Patches) -> f32 {
    let light_on = |patch: &Patch| {
        let gathered = Rgb::from_vec4(patch.gathered);
        [gathered + patch.direct.sun + patch.direct.lamps, gathered]
            .map(|light| light * (1.0 / 255.0))
    };
    let lights: Vec<[Rgb; 2]> = patches.all.iter().map(light_on).collect();
    let update = |patch: &mut Patch| {
        let (Tally { rays, fixed, fixed_squares, bounces }, before) =
            (&patch.tally, luminance(Rgb::from_vec4(patch.gathered)));
        let (mut sum, mut squares) = (Rgb::ZERO, Rgb::ZERO);
        for bounce in bounces {
            let albedo = Rgb::from_vec4(Vec4::from(bounce.bytes.map(f32::from)));
            let light = lights[bounce.patch as usize][usize::from(bounce.is_stand_in())] * albedo;
            sum += light;
            squares += light * light;
        }
        let (total, count) = (*fixed + sum.extend(0.0), (*rays).max(1) as f32);
        let mean_square = (fixed_squares + luminance(squares)) / count;
        patch.deviation =
            (mean_square - (luminance(Rgb::from_vec4(total)) / count).powi(2)).max(0.0).sqrt();
        let (guess, guess_rays) = patch.guess.unwrap_or_default();
        let trust = guess_rays.saturating_sub(*rays) as f32;
        patch.gathered = (total + guess * trust) / (count + trust);
        let after = luminance(Rgb::from_vec4(patch.gathered));
        (patch.remove == 0)
            .then(|| (after - before).abs() / after.max(before).max(f32::MIN_POSITIVE))
    };
    let changes: Vec<f32> =
        patches.all.par_iter_mut().with_min_len(64).filter_map(update).collect();
    changes.iter().sum::<f32>() / changes.len().max(1) as f32
}

/// The first rays of those that have none.
pub fn blank(patches: &Patches) -> Vec<(u32, u32)> {
    let blank = patches.all.iter().zip(0..).filter(|(patch, _)| patch.tally.rays == 0);
    blank.map(|(_, id)| (id, FIRST_RAYS[1])).collect()
}

/// Roughly, from the rays that are cast and those that are due next. It is below 1.
pub fn share_done(cast: f32, due: f32) -> f32 {
    let at_most = if due > cast { RAYS_A_VIEW.max(cast + due) } else { cast + due };
    0.95 * cast / at_most.max(1.0)
}
