//! Shadow rays from each texel of a lightmap tile, or each pixel of a block, to the sun and the lamps.

use super::color::{Rgb, luminance};
use super::lamps::Lamp;
use super::space::spread_in_square;
use super::texels::{Sample, neighbours};
use super::tracer::{Blocker, Tracer};
use super::transport::Transport;
use glam::{UVec2, Vec3A};

/// This many lamps get a shadow ray from every texel of a tile, and the rest one from each surfel.
const SHARP_LAMPS: usize = 6;
/// A texel at a shadow's edge takes this many more rays, within this many texels.
const EDGE_RAYS: u32 = 12;
const EDGE_RADIUS: f32 = 0.95;
/// Texels whose visibility differs by this much are at a shadow's edge.
pub const EDGE: f32 = 0.1;
/// A shade shows this many times the light of its lamp.
const SHADE_GLOW: f32 = 8.0;

/// For each sample of a grid, the visibility of the main sun, and all other direct irradiance.
pub fn direct(
    transport: &Transport,
    samples: &[Sample],
    size: UVec2,
    sun_shadows: impl Fn(&Tracer, &Lamp, &[Sample], UVec2) -> Vec<Rgb>,
) -> Vec<(f32, Rgb)> {
    let mut lit = vec![(0.0, Rgb::ZERO); samples.len()];
    let facing = |lamp: &Lamp, at: &Sample| lamp.beam(at.spot.point).on(at.smooth_normal);
    if let Some(sun) = transport.sun() {
        let seen = sun_shadows(&transport.tracer, &sun, samples, size);
        for ((lit, sample), seen) in lit.iter_mut().zip(samples).zip(seen) {
            // The sun's visibility has no colour, so the tint that glass gives it is stored with the lamps.
            *lit = (seen.min_element(), facing(&sun, sample) * (seen - seen.min_element()));
        }
    }
    let Some(centre) = samples.first().map(|sample| sample.spot.point) else { return lit };
    let radius = samples.iter().map(|it| it.spot.point.distance(centre)).fold(0.0, f32::max);
    let near = Vec::from_iter(transport.lamps.iter().filter(|lamp| lamp.may_reach(centre, radius)));
    for (lamp, seen) in near.iter().zip(all_shadows(&transport.tracer, &near, samples, size)) {
        for ((lit, sample), seen) in lit.iter_mut().zip(samples).zip(seen.iter()) {
            lit.1 += match sample.is_shade_of(lamp) {
                true => lamp.beam(sample.spot.point).light * SHADE_GLOW,
                false => facing(lamp, sample) * *seen,
            };
        }
    }
    lit
}

/// For each lamp, its visibility from each sample. The list is empty if no sample sees it.
fn all_shadows<'a>(
    tracer: &'a Tracer,
    lamps: &'a [&Lamp],
    samples: &'a [Sample],
    size: UVec2,
) -> impl Iterator<Item = Vec<Rgb>> + 'a {
    let homes = move || samples.chunk_by(|a, b| a.home == b.home);
    let roughly = |lamp: &&Lamp| {
        let blocker = &mut Blocker::default();
        homes()
            .map(|run| visibility(tracer, lamp, &run[run.len() / 2], Vec3A::ZERO, blocker))
            .collect()
    };
    let ranked_lamps = if lamps.len() > SHARP_LAMPS { lamps } else { &[] };
    let rough: Vec<Vec<Rgb>> = ranked_lamps.iter().map(roughly).collect();
    // A lamp that no surfel sees may still show through a chink.
    let worth = |index: usize| {
        let seen = rough[index].iter().map(|&seen| luminance(seen)).fold(0.01, f32::max);
        let light = luminance(lamps[index].beam(samples[samples.len() / 2].spot.point).light);
        if samples[0].is_shade_of(lamps[index]) { f32::INFINITY } else { seen * light }
    };
    let mut ranked: Vec<_> = (0..rough.len()).map(|index| (worth(index), index)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.truncate(SHARP_LAMPS);
    lamps.iter().enumerate().map(move |(index, lamp)| {
        match rough.get(index).filter(|_| ranked.iter().all(|sharp| sharp.1 != index)) {
            None => hard(tracer, lamp, samples, size),
            Some(rough) if rough.iter().all(|&seen| seen == Rgb::ZERO) => Vec::new(),
            Some(rough) => homes().zip(rough).flat_map(|(run, &it)| vec![it; run.len()]).collect(),
        }
    })
}

#[inline]
pub fn visibility(
    tracer: &Tracer,
    lamp: &Lamp,
    sample: &Sample,
    offset: Vec3A,
    blocker: &mut Blocker,
) -> Rgb {
    let from = sample.spot.point + sample.bulge + offset;
    let beam = lamp.beam(from);
    let cosine = sample.smooth_normal.dot(beam.toward).max(sample.spot.normal.dot(beam.toward));
    match beam.light != Rgb::ZERO && cosine > 0.0 {
        true => tracer.transmittance_past(blocker, from, beam.toward, beam.distance),
        false => Rgb::ZERO,
    }
}

/// The visibility of a lamp from each sample, supersampled at the edges of shadows.
pub fn hard(tracer: &Tracer, lamp: &Lamp, samples: &[Sample], size: UVec2) -> Vec<Rgb> {
    let blocker = &mut Blocker::default();
    let mut seen: Vec<_> =
        samples.iter().map(|at| visibility(tracer, lamp, at, Vec3A::ZERO, blocker)).collect();
    if seen.iter().all(|other| other.abs_diff_eq(seen[0], EDGE)) {
        return seen;
    }
    let mut grid = vec![None; size.element_product() as usize];
    samples.iter().zip(&seen).for_each(|(sample, &seen)| grid[sample.index as usize] = Some(seen));
    for (sample, seen) in samples.iter().zip(&mut seen) {
        let mut around = neighbours(sample.index, size).filter_map(|other| grid[other as usize]);
        if around.all(|other| other.abs_diff_eq(*seen, EDGE)) {
            continue;
        }
        let offsets = (0..EDGE_RAYS).map(|index| {
            let radius = EDGE_RADIUS * ((index as f32 + 0.7) / EDGE_RAYS as f32).powf(0.7);
            let (sin, cos) = (std::f32::consts::TAU * spread_in_square(index, 0)[1]).sin_cos();
            (sample.steps[0] * cos + sample.steps[1] * sin) * radius
        });
        let point = sample.spot.point;
        let open = offsets.filter(|&offset| tracer.is_clear(point, point + offset));
        let (sum, count) = open.fold((*seen, 1.0), |(sum, count), offset| {
            (sum + visibility(tracer, lamp, sample, offset, blocker), count + 1.0)
        });
        *seen = sum / count;
    }
    seen
}
