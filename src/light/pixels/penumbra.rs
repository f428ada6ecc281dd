//! The soft edge of the sun's shadows, with no noise, by interleaved sampling (Keller and Heidrich, 2001).
//!
//! Each of nine neighbouring pixels aims at another part of the sun. Where they disagree, each of four takes a
//! quarter of many more rays, and a tent filter, which weighs the four alike, puts them together.

use crate::light::color::Rgb;
use crate::light::lamps::Lamp;
use crate::light::shadows::{EDGE, visibility};
use crate::light::space::spread_in_square;
use crate::light::texels::{Sample, neighbours};
use crate::light::tracer::{Blocker, Tracer};
use glam::{UVec2, Vec2, Vec3A};
use std::f32::consts::TAU;

/// In radians.
const SUN_RADIUS: f32 = 0.004_65;
const RAYS_A_PIXEL: u32 = 8;
/// The angle between the seeds of a sunflower, in turns.
const GOLDEN_ANGLE: f32 = 0.381_966;
/// Two pixels are on one surface if their normals have this cosine, and a step between them is under this many pixels.
const SAME_FACING: f32 = 0.9;
const SAME_PLANE: f32 = 2.0;

/// The visibility of the sun from each sample.
///
/// Tone mapping makes a little sun look like all of it, and so makes an edge hard and jagged again. For a
/// picture that `is_tone_mapped`, the visible share of the disc is squared to make up for that.
pub fn shadows(
    tracer: &Tracer,
    sun: &Lamp,
    samples: &[Sample],
    size: UVec2,
    is_tone_mapped: bool,
) -> Vec<Rgb> {
    let place = |sample: &Sample| UVec2::new(sample.index % size.x, sample.index / size.x);
    let scouts: [Lamp; 9] = std::array::from_fn(|at| {
        part_of(sun, if at == 8 { Vec2::ZERO } else { Vec2::from_angle(TAU * at as f32 / 8.0) })
    });
    let mut blocker = Blocker::default();
    let scout = |sample: &Sample| {
        let part = &scouts[(place(sample) % 3).dot(UVec2::new(1, 3)) as usize];
        visibility(tracer, part, sample, Vec3A::ZERO, &mut blocker)
    };
    let mut seen: Vec<Rgb> = samples.iter().map(scout).collect();
    if seen.iter().all(|other| other.abs_diff_eq(seen[0], EDGE)) {
        return seen;
    }
    let mut grid = vec![None; size.element_product() as usize];
    samples.iter().zip(0..).for_each(|(sample, at)| grid[sample.index as usize] = Some(at));
    let around = |own: usize| {
        let others = neighbours(samples[own].index, size).filter_map(|other| grid[other as usize]);
        others.filter(move |&other: &usize| is_one_surface(&samples[own], &samples[other]))
    };
    let is_even = |own: usize| {
        let differs = |other: usize| !seen[other].abs_diff_eq(seen[own], EDGE);
        !(neighbours(samples[own].index, size)
            .filter_map(|other| grid[other as usize])
            .any(differs)
            && around(own).any(differs))
    };
    let edges: Vec<usize> = (0..samples.len()).filter(|&own| !is_even(own)).collect();
    let rays: [(Lamp, Vec2); 4 * RAYS_A_PIXEL as usize] = std::array::from_fn(|at| {
        let radius = ((at as f32 + 0.5) / (4 * RAYS_A_PIXEL) as f32).sqrt();
        let within = Vec2::from(spread_in_square(at as u32, 0)) - 0.5;
        (part_of(sun, Vec2::from_angle(TAU * GOLDEN_ANGLE * at as f32) * radius), within)
    });
    // Behind glass, even the whole disc is seen only in part.
    let mut clearest: Vec<f32> = seen.iter().map(|seen| seen.max_element()).collect();
    for &own in &edges {
        let sample = &samples[own];
        let quarter =
            rays.iter().skip((place(sample) % 2).dot(UVec2::new(1, 2)) as usize).step_by(4);
        // Beside a corner, a step within the pixel could go behind the wall.
        let is_inland = around(own).count() == scouts.len();
        let ray = |(part, within): &(Lamp, Vec2)| {
            let offset = sample.steps[0] * within.x + sample.steps[1] * within.y;
            visibility(tracer, part, sample, offset * f32::from(is_inland), &mut blocker)
        };
        let rays =
            quarter.map(ray).inspect(|it| clearest[own] = clearest[own].max(it.max_element()));
        seen[own] = rays.sum::<Rgb>() / RAYS_A_PIXEL as f32;
    }
    let filtered = |&own: &usize| {
        let weighed = around(own).map(|other| {
            let apart = place(&samples[other]).manhattan_distance(place(&samples[own]));
            seen[other].extend(1.0) / (1 << apart) as f32
        });
        let sum: glam::Vec4 = weighed.sum();
        let mean = Rgb::from_vec4(sum) / sum.w;
        let whole = around(own).map(|other| clearest[other]).fold(f32::MIN_POSITIVE, f32::max);
        if is_tone_mapped { mean * (mean.max_element() / whole) } else { mean }
    };
    let smooth: Vec<Rgb> = edges.iter().map(filtered).collect();
    edges.into_iter().zip(smooth).for_each(|(own, smooth)| seen[own] = smooth);
    seen
}

/// The sun as if it were all at one place in its disc, whose radius is 1.
fn part_of(sun: &Lamp, place: Vec2) -> Lamp {
    let beam = sun.beam(Vec3A::ZERO);
    let (first, second) = beam.toward.any_orthonormal_pair();
    Lamp::sun(
        (beam.toward + (first * place.x + second * place.y) * SUN_RADIUS).normalize(),
        beam.light,
    )
}

fn is_one_surface(own: &Sample, other: &Sample) -> bool {
    let step = own.spot.normal.dot(other.spot.point - own.spot.point);
    own.spot.normal.dot(other.spot.normal) > SAME_FACING
        && step * step
            <= SAME_PLANE.powi(2) * own.steps[0].length_squared().min(own.steps[1].length_squared())
}
