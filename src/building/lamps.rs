//! Hangs a lamp from the ceiling of each room that has none. Lengths are in metres.

use crate::base::figure;
use crate::base::geometry::{UP, Vec3};
use crate::base::limits;
use crate::base::plane::{Point, at_height, in_plan};
use crate::scene::{Mask, Ray, Scene, Zone};
use crate::world::{CANDELA_PER_UNIT, Emitter, Light};
use cgmath::InnerSpace;

/// A lamp hangs this far below the ceiling, and no higher than this above the floor.
const DROP: f64 = 0.45;
const HIGHEST: f64 = 4.0;
/// The ceiling is looked for from this height, which is above most furniture, or from near the top of a lower room.
const ABOVE_FURNITURE: f64 = 1.9;
/// A lamp's intensity, in light values at 1 m: for any room, and for each square metre of it.
const INTENSITY: [f64; 2] = [0.6, 0.06];
const WARM_WHITE: [f32; 3] = [1.0, 0.8, 0.58];
/// A room is tried at this many places along each side.
const PLACES_A_SIDE: u32 = 9;

/// A room that is open to the sky gets none.
pub fn for_rooms(zones: &[Zone], scene: &Scene, metre: f64) -> Vec<Light> {
    let position = |light: Light| {
        if let Emitter::Point { position, .. } = light.emitter { Some(position) } else { None }
    };
    let own: Vec<Vec3> = scene.lights().filter_map(position).collect();
    let dark =
        zones.iter().filter(|zone| zone.is_room() && !own.iter().any(|&lamp| zone.holds(lamp)));
    let room = (limits::LIGHTS as usize).saturating_sub(scene.lights().len());
    dark.filter_map(|zone| lamp_in(zone, scene, metre)).take(room).collect()
}

fn lamp_in(zone: &Zone, scene: &Scene, metre: f64) -> Option<Light> {
    let (outline, bounds) = (zone.outline(), zone.bounds);
    let share = |at: u32| (f64::from(at % PLACES_A_SIDE) + 0.5) / f64::from(PLACES_A_SIDE);
    let places = (0..PLACES_A_SIDE.pow(2))
        .map(|at| in_plan(bounds.at(Vec3::new(share(at), 0.0, share(at / PLACES_A_SIDE)))));
    let mut places: Vec<Point> =
        places.filter(|&at| outline.iter().any(|part| figure::holds(part, at))).collect();
    // The place that is farthest from the walls comes first, and of several such the most central.
    places.sort_by_cached_key(|&at| {
        let edges = outline.iter().flatten().flat_map(|ring| figure::edges(ring));
        let clearance = edges.map(|edge| figure::distance(at, edge)).fold(f64::INFINITY, f64::min);
        (
            -(10.0 * clearance / metre).round() as i64,
            (at - in_plan(bounds.centre())).magnitude2().to_bits(),
        )
    });
    let low = bounds.min.y + (ABOVE_FURNITURE * metre).min(0.8 * bounds.size().y);
    let position = places.into_iter().find_map(|at| {
        let ceiling = scene.nearest(Ray::endless(at_height(at, low), UP), Mask::Opaque)?;
        let is_in_solid =
            scene.shape_around(at_height(at, low), |face| scene.is_shown(face)).is_some();
        (!is_in_solid).then(|| {
            at_height(
                at,
                (ceiling.point.y - DROP * metre).min(bounds.min.y + HIGHEST * metre).max(low),
            )
        })
    })?;
    let area: f64 = outline.iter().map(figure::area).sum();
    let candela = (INTENSITY[0] * metre * metre + INTENSITY[1] * area) as f32 * CANDELA_PER_UNIT;
    let emitter = Emitter::Point { position, range: None, cone: None };
    Some(Light { emitter, intensity: WARM_WHITE.map(|channel| channel * candela), physical: true })
}
