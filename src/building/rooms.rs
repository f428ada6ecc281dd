//! Measures a room's floor by casting rays down at quasi-random points. Lengths are in eye heights.

use super::storeys::{SAME_FLOOR, Storey};
use crate::base::figure::{self, Figure};
use crate::base::geometry::UP;
use crate::base::plane::{Point, at_height};
use crate::scene::{Mask, Ray, Scene, Zone};

/// A room may begin this far above its floor.
const ABOVE_FLOOR: f64 = 0.2;
/// The rays for one room. One that has a void gets `REFINEMENT` times as many.
pub const RAYS: f64 = 256.0;
const REFINEMENT: f64 = 16.0;

/// What is known of a zone as a room.
pub struct Room {
    /// The index of its storey, if it is on one.
    pub storey: Option<usize>,
    /// The area of the floor that is really there. It is not known for a zone with no shape, or among sparse points.
    pub area: Option<f64>,
}

impl Room {
    pub fn of(zone: &Zone, scene: &Scene, storeys: &[Storey], rays: f64, h: f64) -> Self {
        let (bottom, top) = (zone.bounds.min.y - ABOVE_FLOOR * h, zone.bounds.max.y);
        let within =
            storeys.iter().position(|it| (bottom..top - ABOVE_FLOOR * h).contains(&it.height));
        let from = within.map_or(top, |storey| top.min(storeys[storey].height + h));
        let storey = within
            .or_else(|| storeys.iter().rposition(|it| (0.0..h).contains(&(bottom - it.height))));
        // A found room may share its walls with a split level, whose floor is not its own.
        let is_own = |y: f64| {
            let level = storeys.iter().position(|it| (it.height - y).abs() < SAME_FLOOR * h);
            !zone.is_found || level.is_none() || level == storey
        };
        let has_floor = |at: Point| {
            let ray = Ray::new(at_height(at, from), -UP, from - bottom);
            scene.nearest(ray, Mask::Solid).is_some_and(|floor| is_own(floor.point.y))
        };
        let outline = zone.outline();
        let whole: f64 = outline.iter().map(figure::area).sum();
        let area = match area_where(&outline, rays, has_floor) {
            rough if rough > 0.0 && rough < (1.0 - 1e-9) * whole => {
                area_where(&outline, REFINEMENT * rays, has_floor)
            }
            exact => exact,
        };
        let is_known = !outline.is_empty() && (scene.has_skin() || !scene.is_mostly_points());
        Self { storey, area: is_known.then_some(area) }
    }
}

/// Whether a zone covers more than half of a room's floor.
pub fn is_most_of(zone: &Zone, room: &Zone) -> bool {
    let (outline, y) = (room.outline(), room.bounds.centre().y);
    let covered = area_where(&outline, RAYS / 4.0, |at| zone.holds(at_height(at, y)));
    2.0 * covered > outline.iter().map(figure::area).sum()
}

/// The area of these figures in which something holds, from about this many points of the R2 sequence.
pub fn area_where(figures: &[Figure], count: f64, holds: impl Fn(Point) -> bool) -> f64 {
    const STRIDES: [f64; 2] = [0.754_877_666_246_693, 0.569_840_290_998_053];
    let whole: f64 = figures.iter().map(figure::area).sum();
    let of_triangle = |[a, b, c]: [Point; 3]| {
        let area = figure::signed_area(&[a, b, c]).abs();
        let count = (count * area / whole).ceil().max(1.0);
        let points = (0..count as u32).map(|index| {
            let [u, v] = STRIDES.map(|stride| (0.3 + stride * f64::from(index)).fract());
            let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
            a + (b - a) * u + (c - a) * v
        });
        area * points.filter(|&point| holds(point)).count() as f64 / count
    };
    figures.iter().flat_map(figure::triangles).map(of_triangle).sum()
}
