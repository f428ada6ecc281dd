//! The flights of steps that a model would have with one way up, at whatever size.
//!
//! A flight is a row of risers of one height, each set back from the last by the same going.

use crate::base::geometry::{Vec3, area_normal, centroid, unit};
use crate::building::raycaster::Raycaster;
use cgmath::InnerSpace;

const RISERS_TRIED: usize = 1500;
/// The greatest cosine between a riser's normal and the way up.
const UPRIGHT: f64 = 0.1;
/// The rest are in rises. A flight has this many goings of about one length, and is this wide.
const GOINGS: std::ops::Range<f64> = 1.05..3.5;
const FEWEST_GOINGS: u32 = 2;
const SLACK: f64 = 0.25;
const NARROWEST: f64 = 3.0;

/// The rise of a step, for each of these triangles that is in a riser.
pub fn rises(rays: &Raycaster, triangles: &[[Vec3; 3]], up: Vec3) -> Vec<f64> {
    let face = |&corners: &[Vec3; 3]| {
        let normal = unit(area_normal(corners)).filter(|normal| normal.dot(up).abs() < UPRIGHT)?;
        let mut heights = corners.map(|corner| corner.dot(up));
        heights.sort_by(f64::total_cmp);
        let (height, inside) = (heights[2] - heights[0], centroid(corners));
        let (top, length) = (
            inside + up * (heights[2] - inside.dot(up)),
            area_normal(corners).magnitude() / height,
        );
        (length > height).then_some((length, top, normal, height))
    };
    // The facets of furniture outnumber risers, and are shorter.
    let mut faces: Vec<_> = triangles.iter().filter_map(face).collect();
    faces.sort_by(|a, b| b.0.total_cmp(&a.0));
    let rise = |(_, top, normal, height): (f64, Vec3, Vec3, f64)| {
        [normal, -normal].into_iter().find_map(|ahead| {
            // The face may carry on down behind the steps before it.
            let rise =
                rays.cast(top - ahead * height / 10.0, -up, (1.0 + SLACK) * height)?.distance;
            climbs(rays, top - up * rise / 2.0, [ahead, up], rise).map(|()| rise)
        })
    };
    faces.into_iter().take(RISERS_TRIED).filter_map(rise).collect()
}

/// `Some` if a flight goes on ahead from the middle of this riser.
fn climbs(rays: &Raycaster, mut riser: Vec3, [ahead, up]: [Vec3; 2], rise: f64) -> Option<()> {
    let (mut first, is_near) =
        (None, |length: f64, wanted: f64| (length / wanted - 1.0).abs() < SLACK);
    for _ in 0..FEWEST_GOINGS {
        let next = rays.cast(riser + up * rise, ahead, GOINGS.end * rise)?;
        let (going, over) = (next.distance, next.point - ahead * next.distance / 2.0);
        let tread = rays.cast(over, -up, rise)?;
        let room = |side: Vec3| {
            rays.cast(over, side, NARROWEST * rise).map_or(NARROWEST, |wall| wall.distance / rise)
        };
        (going > GOINGS.start * rise
            && is_near(going, *first.get_or_insert(going))
            && is_near(tread.distance, rise / 2.0)
            && room(ahead.cross(up)) + room(up.cross(ahead)) >= NARROWEST)
            .then_some(())?;
        riser = next.point;
    }
    Some(())
}
