//! Samples the floors in a zone, whether or not the body gets there.

use crate::base::geometry::{UP, Vec3};
use crate::building::raycaster::Raycaster;
use crate::scene::{Hit, Zone};
use crate::walk::Build;

/// In eye heights: how far beneath a zone its floor is looked for, and the gap within which surfaces are one.
const BENEATH: f64 = 0.25;
const ONE_SURFACE: f64 = 0.002;

/// Finds the walkable surfaces in the zone, on a grid of vertical lines with this many along x and z.
pub fn floors_in<'a>(
    zone: &'a Zone,
    [xs, zs]: [u32; 2],
    build: Build,
    rays: &'a Raycaster,
) -> impl Iterator<Item = Hit> + 'a {
    let share = |at: u32, count: u32| (f64::from(at) + 0.5) / f64::from(count);
    let tops = (0..xs * zs).map(move |at| Vec3::new(share(at % xs, xs), 1.0, share(at / xs, zs)));
    tops.flat_map(move |top| {
        let (top, h) = (zone.bounds.at(top), build.eye_height);
        rays.pierce(top, -UP, ONE_SURFACE * h)
            .take_while(move |hit| hit.point.y > zone.bounds.min.y - BENEATH * h)
            .filter(move |hit| hit.normal.y >= build.floor_normal_y)
            .filter(move |hit| build.stands_in(zone, hit.point))
    })
}

/// Whether it is known that the zone has nothing to stand on that is as wide as this body.
pub fn is_floorless(zone: &Zone, build: Build, rays: &Raycaster) -> bool {
    const MOST_LINES: f64 = 10_000.0;
    let counts = (zone.bounds.size() / build.radius).map(|count| count.ceil().max(1.0));
    let holds =
        |y: f64| (zone.bounds.min.y - BENEATH * build.eye_height..zone.bounds.max.y).contains(&y);
    // The unseen ground lies only where nothing is beneath it.
    let is_on_ground =
        |y: f64| holds(y) && rays.is_clear(Vec3 { y, ..zone.bounds.centre() }, -UP, f64::INFINITY);
    counts.x * counts.z <= MOST_LINES
        && !rays.has_cloud()
        && !holds(rays.lowest())
        && !rays.ground.is_some_and(is_on_ground)
        && floors_in(zone, [counts.x as u32, counts.z as u32], build, rays).next().is_none()
        && !rays.is_spent()
}
