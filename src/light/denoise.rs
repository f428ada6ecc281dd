//! Denoises irradiance by weighted linear regression over each surfel and its neighbours. Unlike a blur, that
//! keeps the gradient of the light right up to the edge of a wall.

use super::color::{Rgb, luminance};
use super::gather::relative_deviation;
use super::surfel_shape::SurfelShape;
use super::surfels::{LinearFit, Stamp, Surfel, Surfels};
use super::tracer::Tracer;
use crate::base::tree::{Extent, Tree};
use glam::{Mat3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

/// Neighbours are at most this many cells apart, and the second many out of one surface.
const LINK_REACH: f32 = 2.2;
const LINK_STEP: f32 = 0.2;
/// The cosine between the normals of neighbours is above this.
const LINK_BEND: f32 = 0.4;
const MOST_LINKS_TRIED: usize = 32;
/// A surfel is fitted once for each of these limits that its relative error exceeds.
const ERRORS: [f32; 7] = [-1.0, 0.05, 0.08, 0.12, 0.17, 0.25, 0.4];
/// A neighbour that differs by this many standard errors counts half.
const REAL_DIFFERENCE: f32 = 2.5;
/// This ridge term keeps a single row of surfels from guessing a gradient across itself.
const FLATTENING: f32 = 0.03;

/// Finds the neighbours of the surfels that are wanted and have none yet.
pub fn link(surfels: &mut Surfels, tracer: &Tracer, now: Stamp) {
    let (members, all) = (surfels.unlink_stale(now), &*surfels);
    let fresh: Vec<u32> = members.iter().copied().filter(|&id| !all.get(id).is_linked()).collect();
    if fresh.is_empty() {
        return;
    }
    let extent = |id: u32| {
        let SurfelShape { anchor, size, .. } = all.get(id).shape;
        let (point, half) = (anchor.point, LINK_REACH * size / 2.0);
        Extent { min: (point - half).into(), max: (point + half).into() }
    };
    let tree = Tree::over(members.into_iter(), 8, extent);
    let neighbours = |&id: &u32| {
        let (own, mut near) = (&all.get(id).shape, Vec::new());
        tree.near(&extent(id), &mut |other| {
            // A pair of fresh surfels is tested only once.
            if other < id || other != id && all.get(other).is_linked() {
                near.extend(apartness(own, &all.get(other).shape).map(|apart| (apart, other)));
            }
        });
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let near = near.into_iter().map(|(_, other)| other).take(MOST_LINKS_TRIED);
        near.filter(|&other| tracer.joins(&own.anchor, &all.get(other).shape.anchor))
            .collect::<Vec<u32>>()
    };
    let found: Vec<Vec<u32>> = fresh.par_iter().map(neighbours).collect();
    fresh.into_iter().zip(found).for_each(|(id, links)| surfels.link(id, links));
}

/// The square of two surfels' distance as a share of the reach, if they could be neighbours.
#[inline]
fn apartness(a: &SurfelShape, b: &SurfelShape) -> Option<f32> {
    let (gap, size) = (b.anchor.point - a.anchor.point, (a.size + b.size) / 2.0);
    let apart = gap.length_squared() / (LINK_REACH * size).powi(2);
    let is_one_surface = a.anchor.normal.dot(b.anchor.normal) > LINK_BEND
        && gap.dot(a.anchor.normal + b.anchor.normal).abs() < 2.0 * LINK_STEP * size;
    (apart < 1.0 && is_one_surface).then_some(apart)
}

/// The weight of one surface's light on another, which is 1 if their normals agree.
#[inline]
pub fn likeness(a: Vec3A, b: Vec3A) -> f32 {
    a.dot(b).max(0.0).powi(6)
}

pub fn denoise(surfels: &mut Surfels, now: Stamp) {
    let wanted = surfels.all().iter().zip(0..).filter(|(surfel, _)| surfel.wanted == now);
    let error = |(surfel, id): (&Surfel, u32)| {
        (id, relative_deviation(surfels, id) / (rays_behind(surfel) / surfel.shape.share()).sqrt())
    };
    let errors: Vec<(u32, f32)> = wanted.map(error).collect();
    let mut values: Vec<Vec4> = surfels.all().iter().map(|surfel| surfel.irradiance).collect();
    for limit in ERRORS {
        let noisy = errors.par_iter().with_min_len(64).filter(|own| own.1 > limit || limit < 0.0);
        let fits: Vec<_> = noisy.map(|&(id, _)| (id, fit(surfels, id, &values))).collect();
        for (id, fit) in fits {
            values[id as usize] = fit.value;
            surfels.show(id, fit);
        }
    }
}

fn rays_behind(surfel: &Surfel) -> f32 {
    surfel.confidence().max(1) as f32
}

fn fit(surfels: &Surfels, id: u32, values: &[Vec4]) -> LinearFit {
    let (surfel, own) = (surfels.get(id), values[id as usize]);
    let SurfelShape { anchor, size, is_in_crevice, .. } = surfel.shape;
    let (first, second) = anchor.normal.any_orthonormal_pair();
    let variance = |surfel: &Surfel| surfel.deviation.powi(2) / rays_behind(surfel);
    let (mut moments, mut sums, mut range) = (Mat3::ZERO, [Vec4::ZERO; 3], [own; 2]);
    let is_alike = |&&other: &&u32| surfels.get(other).shape.is_in_crevice == is_in_crevice;
    for &other_id in surfel.links().iter().chain([&id]).filter(is_alike) {
        let (other, value) = (surfels.get(other_id), values[other_id as usize]);
        let difference = luminance(Rgb::from_vec4(value - own)).powi(2);
        let surprise = difference
            / (REAL_DIFFERENCE.powi(2) * (variance(surfel) + variance(other)) + f32::MIN_POSITIVE);
        let nearness = (1.0 - apartness(&surfel.shape, &other.shape).unwrap_or(1.0)).powi(2);
        let weight =
            nearness * likeness(anchor.normal, other.shape.anchor.normal) * rays_behind(other)
                / (1.0 + surprise.min(1e6).powi(2));
        let gap = (other.shape.anchor.point - anchor.point) / size;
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
    let gradient = [0, 1, 2].map(|axis| (across * first[axis] + along * second[axis]) / size);
    LinearFit { value: value.clamp(range[0], range[1]), gradient }
}
