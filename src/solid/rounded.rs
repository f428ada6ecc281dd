//! A box with rounded edges, as a cushion has: the eight octants of a sphere, drawn apart.

use super::Mapping;
use super::shell::{Corner, Patch, Shell};
use crate::base::geometry::{Bounds, UP, Vec3};
use cgmath::InnerSpace;
use std::f64::consts::FRAC_PI_2;

/// In a quarter of a circle.
const SEGMENTS: u32 = 5;
pub const TRIANGLES: u32 = 8 * SEGMENTS * SEGMENTS;

/// The sine and the cosine of so many segments. They are exact at the ends, where patches must meet.
fn quarter(segments: u32) -> (f64, f64) {
    let sine = |segments: u32| (FRAC_PI_2 * f64::from(segments) / f64::from(SEGMENTS)).sin();
    (sine(segments), sine(SEGMENTS - segments))
}

/// The radius is no more than half of any side.
pub fn shell(bounds: &Bounds, radius: f64, mapping: Mapping) -> Shell {
    let half = (bounds.size() / 2.0)
        .map(|it| it - radius)
        .map(|it| if it > 1e-9 * radius { it } else { 0.0 });
    // Each quadrant in turn, with the way that its first normal points and the way that its last does.
    let (x, z) = (Vec3::unit_x(), Vec3::unit_z());
    let quadrants = [(z, x), (x, -z), (-z, -x), (-x, z)];
    let around = quadrants.into_iter().flat_map(|ends| (0..=SEGMENTS).map(move |at| (ends, at)));
    let around: Vec<_> = around.chain([(quadrants[0], 0)]).collect();
    let ring = |up: f64, (rise, spread): (f64, f64)| {
        around.iter().map(move |&((first, last), at)| {
            let (sin, cos) = quarter(at);
            let (normal, octant) =
                ((first * cos + last * sin) * spread + UP * up * rise, first + last + UP * up);
            Corner {
                position: bounds.centre()
                    + octant.zip(half, |sign, it| sign * it)
                    + normal * radius,
                normal,
                uv: [0.0; 2],
            }
        })
    };
    let lower = (0..=SEGMENTS).rev().flat_map(|at| ring(-1.0, quarter(at)));
    let mut corners: Vec<_> =
        lower.chain((0..=SEGMENTS).flat_map(|at| ring(1.0, quarter(at)))).collect();
    let widest = Vec::from_iter(ring(1.0, quarter(0)).map(|it| it.position));
    let steps = widest.array_windows().map(|[a, b]| (b - a).magnitude());
    let along: Vec<f64> = [0.0]
        .into_iter()
        .chain(steps)
        .scan(0.0, |sum, step| Some(*sum + step).inspect(|it| *sum = *it))
        .collect();
    let span = match mapping {
        Mapping::Tile(size) => [size; 2],
        Mapping::Fit => [along[along.len() - 1], bounds.size().y],
    };
    for (corner, along) in corners.iter_mut().zip(along.iter().cycle()) {
        corner.uv =
            [along / span[0], (corner.position.y - bounds.min.y) / span[1]].map(|it| it as f32);
    }
    let cap = |up: f64| {
        let mut outline = Vec::from_iter(
            ring(up, quarter(SEGMENTS))
                .step_by(SEGMENTS as usize + 1)
                .take(4)
                .map(|it| it.position),
        );
        if up < 0.0 {
            outline.reverse();
        }
        (half.x > 0.0 && half.z > 0.0).then(|| Patch::convex(&outline))
    };
    [Some(Patch::grid(corners, around.len() as u32)), cap(1.0), cap(-1.0)]
        .into_iter()
        .flatten()
        .collect()
}
