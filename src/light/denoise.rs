//! Takes the noise out of gathered light, by fitting a plane to each surfel and its neighbours.
//! Unlike a blur, that keeps the slope of the light up to the edge of a wall.

use super::color::{Rgb, luminance};
use super::gather::relative_deviation;
use super::surfels::{Stamp, Surfel, Surfels};
use super::tracer::Tracer;
use crate::base::tree::{Extent, Tree};
use glam::{Mat3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

/// In cells: how far apart neighbours may be, and how far out of one surface.
const LINK_REACH: f32 = 2.2;
const LINK_STEP: f32 = 0.2;
/// The cosine of the sharpest bend between them.
const LINK_BEND: f32 = 0.4;
const MOST_LINKS_TRIED: usize = 32;
/// A fit is repeated once for each of these that its surfel's relative error exceeds.
const ERRORS: [f32; 7] = [-1.0, 0.05, 0.08, 0.12, 0.17, 0.25, 0.4];
/// A neighbour that differs by this many standard errors counts half.
const REAL_DIFFERENCE: f32 = 2.5;
/// Keeps a row of surfels from guessing a slope across itself.
const FLATTENING: f32 = 0.03;

/// Light that changes evenly from place to place.
#[derive(Clone, Copy, Default)]
pub struct LinearFit {
    pub value: Vec4,
    gradient: [Vec4; 3],
}

impl LinearFit {
    #[inline]
    pub fn at(&self, offset: Vec3A) -> Vec4 {
        self.value
            + self.gradient[0] * offset.x
            + self.gradient[1] * offset.y
            + self.gradient[2] * offset.z
    }
}

/// Finds the neighbours of the surfels that are wanted and have none yet.
pub fn link(surfels: &mut Surfels, tracer: &Tracer, now: Stamp) {
    let current: Vec<bool> = surfels
        .all
        .iter()
        .map(|surfel| {
            (surfel.links.is_some() || surfel.wanted == now) && surfels.is_current(surfel)
        })
        .collect();
    for (surfel, &is_current) in surfels.all.iter_mut().zip(&current) {
        surfel.links.take_if(|_| !is_current);
        surfel.links.iter_mut().for_each(|links| links.retain(|&other| current[other as usize]));
    }
    let members = (0..current.len() as u32).filter(|&id| current[id as usize]);
    let fresh: Vec<u32> = members.clone().filter(|&id| surfels.get(id).links.is_none()).collect();
    let all = &*surfels;
    let extent = |id: u32| {
        let (point, half) = (all.get(id).anchor.point, LINK_REACH * all.get(id).size / 2.0);
        Extent { min: (point - half).into(), max: (point + half).into() }
    };
    let tree = Tree::over(members.take(if fresh.is_empty() { 0 } else { usize::MAX }), 8, extent);
    let neighbours = |&id: &u32| {
        let (surfel, mut near) = (all.get(id), Vec::new());
        tree.near(&extent(id), &mut |other| {
            // Two that are both fresh are tested once.
            if other < id || other != id && all.get(other).links.is_some() {
                near.extend(apartness(surfel, all.get(other)).map(|apart| (apart, other)));
            }
        });
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let near = near.into_iter().map(|(_, other)| other).take(MOST_LINKS_TRIED);
        near.filter(|&other| tracer.joins(&surfel.anchor, &all.get(other).anchor))
            .collect::<Vec<u32>>()
    };
    let found: Vec<Vec<u32>> = fresh.par_iter().map(neighbours).collect();
    for (id, links) in fresh.into_iter().zip(found) {
        links
            .iter()
            .for_each(|&other| surfels.all[other as usize].links.get_or_insert_default().push(id));
        let surfel = &mut surfels.all[id as usize];
        surfel.links.get_or_insert_default().extend(links);
        surfel.shown = LinearFit { value: surfel.irradiance, ..LinearFit::default() };
    }
}

/// The square of their distance as a share of the reach, if they could be neighbours.
#[inline]
fn apartness(a: &Surfel, b: &Surfel) -> Option<f32> {
    let (gap, size) = (b.anchor.point - a.anchor.point, (a.size + b.size) / 2.0);
    let apart = gap.length_squared() / (LINK_REACH * size).powi(2);
    let is_one_surface = a.anchor.normal.dot(b.anchor.normal) > LINK_BEND
        && gap.dot(a.anchor.normal + b.anchor.normal).abs() < 2.0 * LINK_STEP * size;
    (apart < 1.0 && is_one_surface).then_some(apart)
}

/// How much the light on one side counts on another, from 1 if they face the same way.
#[inline]
pub fn likeness(a: Vec3A, b: Vec3A) -> f32 {
    a.dot(b).max(0.0).powi(6)
}

pub fn denoise(surfels: &mut Surfels, now: Stamp) {
    let all = &*surfels;
    let wanted = all.all.iter().zip(0..).filter(|(surfel, _)| surfel.wanted == now);
    let errors: Vec<(u32, f32)> = wanted
        .map(|(surfel, id)| {
            (id, relative_deviation(all, surfel) / (rays_behind(surfel) / surfel.share()).sqrt())
        })
        .collect();
    let mut values: Vec<Vec4> = all.all.iter().map(|surfel| surfel.irradiance).collect();
    for limit in ERRORS {
        let noisy =
            errors.par_iter().with_min_len(64).filter(|&&(_, error)| error > limit || limit < 0.0);
        let fitted: Vec<(u32, LinearFit)> =
            noisy.map(|&(id, _)| (id, fit(surfels, id, &values))).collect();
        for (id, slope) in fitted {
            (values[id as usize], surfels.all[id as usize].shown) = (slope.value, slope);
        }
    }
}

fn rays_behind(surfel: &Surfel) -> f32 {
    surfel.tally.rays.max(surfel.guess.unwrap_or_default().1).max(1) as f32
}

fn fit(surfels: &Surfels, id: u32, values: &[Vec4]) -> LinearFit {
    let (surfel, own) = (surfels.get(id), values[id as usize]);
    let (first, second) = surfel.anchor.normal.any_orthonormal_pair();
    let variance = |surfel: &Surfel| surfel.deviation.powi(2) / rays_behind(surfel);
    let (mut moments, mut sums, mut range) = (Mat3::ZERO, [Vec4::ZERO; 3], [own; 2]);
    for &other_id in surfel
        .links
        .iter()
        .flatten()
        .chain([&id])
        .filter(|&&other| surfels.get(other).is_in_crevice == surfel.is_in_crevice)
    {
        let (other, value) = (surfels.get(other_id), values[other_id as usize]);
        let difference = luminance(Rgb::from_vec4(value - own)).powi(2);
        let surprise = difference
            / (REAL_DIFFERENCE.powi(2) * (variance(surfel) + variance(other)) + f32::MIN_POSITIVE);
        let nearness = (1.0 - apartness(surfel, other).unwrap_or(1.0)).powi(2);
        let weight =
            nearness * likeness(surfel.anchor.normal, other.anchor.normal) * rays_behind(other)
                / (1.0 + surprise.min(1e6).powi(2));
        let gap = (other.anchor.point - surfel.anchor.point) / surfel.size;
        let terms = Vec3::new(1.0, gap.dot(first), gap.dot(second));
        moments += Mat3::from_cols(terms, terms * terms.y, terms * terms.z) * weight;
        (0..3).for_each(|term| sums[term] += value * (weight * terms[term]));
        range = [range[0].min(value), range[1].max(value)];
    }
    let inverse = (moments
        + Mat3::from_diagonal(Vec3::new(0.0, 1.0, 1.0) * FLATTENING * moments.x_axis.x))
    .inverse();
    let [value, across, along] = [inverse.x_axis, inverse.y_axis, inverse.z_axis]
        .map(|row| sums[0] * row.x + sums[1] * row.y + sums[2] * row.z);
    let gradient =
        [0, 1, 2].map(|axis| (across * first[axis] + along * second[axis]) / surfel.size);
    LinearFit { value: value.clamp(range[0], range[1]), gradient }
}
