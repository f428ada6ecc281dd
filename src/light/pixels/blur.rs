//! Blurs sharp reflections by their roughness, with an edge-avoiding à-trous filter (Dammertz and others, 2010).
//!
//! A pixel's blur is as wide as its lobe is where its ray ends, so a chair's legs are sharp where they meet the floor.

use super::mirror::Reflection;
use glam::{UVec2, Vec2, Vec4};
use rayon::prelude::*;

/// The widest pass takes pixels that are two to this power apart.
const WIDEST_PASS: u32 = 8;
/// Every reflection is blurred by this variance, in square pixels, which softens its jagged edges.
const ANTIALIASING: f32 = 0.2;
/// Two pixels blur together if their normals have this cosine, and they are out of one curve by under this share of their distance.
const SAME_FACING: f32 = 0.75;
const SAME_CURVE: f32 = 0.1;
/// A surface has room for its blur if it reaches this many standard deviations. A lobe under this many radians needs none.
const LEAST_ROOM: f32 = 0.5;
const SHARP_LOBE: f32 = 0.02;
/// A pixel with no neighbour is taken to need this variance, so that it has no room for it.
const LONE_VARIANCE: f32 = 4.0;
const PIXELS_A_TASK: usize = 4096;

/// The blurred radiance of each reflection, and how far to trust it. A surface that is too narrow for its blur earns no trust.
pub fn by_roughness(all: &[Reflection], size: UVec2) -> Vec<Vec4> {
    let mut numbers = vec![u32::MAX; size.element_product() as usize];
    all.iter().zip(0..).for_each(|(own, number)| numbers[own.pixel as usize] = number);
    let beside = |own: &Reflection, axis: usize, step: i32| {
        let mut at = UVec2::new(own.pixel % size.x, own.pixel / size.x);
        at[axis] = at[axis].checked_add_signed(step).filter(|&at| at < size[axis])?;
        let number = numbers[(at.y * size.x + at.x) as usize] as usize;
        all.get(number).filter(|other| is_one_surface(own, other)).map(|_| number)
    };
    let variance = |own: &Reflection| {
        let along = |axis| {
            let next = beside(own, axis, 1).or_else(|| beside(own, axis, -1));
            next.map_or(LONE_VARIANCE, |next| width(own, &all[next]).powi(2)) + ANTIALIASING
        };
        Vec2::new(along(0), along(1))
    };
    let variances: Vec<Vec2> = all.par_iter().with_min_len(PIXELS_A_TASK).map(variance).collect();
    let widest = variances.iter().fold(Vec2::ZERO, |widest, &own| widest.max(own));
    let trusted = |(own, variance): (&Reflection, &Vec2)| {
        let has_room = |axis: usize| {
            let step = (LEAST_ROOM * variance[axis].sqrt()).min((1 << WIDEST_PASS) as f32) as i32;
            beside(own, axis, step).or_else(|| beside(own, axis, -step)).is_some()
        };
        let is_whole = own.lobe < SHARP_LOBE || has_room(0) && has_room(1);
        own.radiance.extend(own.trust * f32::from(is_whole))
    };
    let mut radiance: Vec<Vec4> = all.par_iter().zip(&variances).map(trusted).collect();
    let mut next = Vec::new();
    // Narrow passes come last, to hide the steps that a wide one leaves beside an edge.
    for (step, axis) in (0..=WIDEST_PASS).rev().flat_map(|pass| [(1 << pass, 0), (1 << pass, 1)]) {
        if weight(widest[axis], step) == 0.0 {
            continue;
        }
        let blurred = |own: usize| {
            let most = weight(variances[own][axis], step);
            let others = [-step, step]
                .into_iter()
                .filter(|_| most > 0.0)
                .filter_map(|step| beside(&all[own], axis, step));
            // Both of a pair use the lesser weight, so what is sharp does not bleed into what is blurred.
            let flow = |other: usize| {
                (radiance[other] - radiance[own]) * most.min(weight(variances[other][axis], step))
            };
            radiance[own] + others.map(flow).sum::<Vec4>()
        };
        (0..all.len())
            .into_par_iter()
            .with_min_len(PIXELS_A_TASK)
            .map(blurred)
            .collect_into_vec(&mut next);
        std::mem::swap(&mut radiance, &mut next);
    }
    radiance
}

/// The weight of each outer tap in one pass, which adds the variance that the narrower passes leave wanting.
fn weight(variance: f32, step: i32) -> f32 {
    let square = (step * step) as f32;
    ((variance - (square - 1.0) / 6.0) / (2.0 * square)).clamp(0.0, 0.25)
}

/// The standard deviation of a lobe, in pixels toward a neighbour.
fn width(own: &Reflection, next: &Reflection) -> f32 {
    let apart = next.point - own.point + (next.way - own.way) * own.length;
    let (toward, distance) = apart.reject_from_normalized(own.way).normalize_and_length();
    // At a slant a lobe is narrower across the plane of its ray, which draws a reflection out into a streak.
    let narrowing = (1.0 - toward.dot(own.normal.cross(own.way)).powi(2)).max(0.0).sqrt();
    if distance > 0.0 { own.lobe * narrowing * own.length / distance } else { 0.0 }
}

fn is_one_surface(a: &Reflection, b: &Reflection) -> bool {
    let gap = b.point - a.point;
    a.normal.dot(b.normal) > SAME_FACING
        && gap.dot(a.normal + b.normal).powi(2) <= SAME_CURVE.powi(2) * gap.length_squared() + 1e-2
}
