//! Finds a good place to stand in a world that names none, with a fixed budget of seeded rays.
//!
//! Lengths are in eye heights.

use crate::base::camera::Pose;
use crate::base::geometry::{UP, Vec3, spread_directions, widen};
use crate::building::floors::{Floor, floors_beneath};
use crate::building::probe::{Probe, headings};
use crate::building::{Building, Storey};
use crate::scene::{FLOOR_NORMAL_Y, Hit, Mask, Scene, Zone};
use crate::walk::Build;
use crate::walk::body::Body;
use crate::walk::stand::Stand;
use cgmath::InnerSpace;

const SPOTS_MEASURED: usize = 100;
const SPOTS_EXAMINED: usize = 48;
/// Floor beyond this does not make a spot better.
const ENOUGH_ROOM: f64 = 5.0;
/// The least room around a spot, on average.
const LEAST_ROOM_INDOORS: f64 = 0.3;
const LEAST_ROOM_OUTDOORS: f64 = 1.5;
/// Land has a floor over this share of its plan, and is this many times as wide as a spot is high.
const LAND_COVER: f64 = 0.3;
const LAND_BREADTH: f64 = 3.0;

/// On the entrance storey, or else on another, or else on open land.
pub fn find(building: &Building, build: Build) -> Option<Pose> {
    let (scene, floors, h) = (&Probe::new(building.scene()), building.floors(), build.eye_height);
    let indoors = |storey: &Storey| {
        // A porch has a ceiling and endless room, but the inside is better.
        let worth = |&Floor { at, ceiling, .. }: &Floor| {
            let walls = (1.0 + 6.0 * scene.enclosure(at + UP * h).powi(4))
                * if ceiling.is_some() { 1.5 } else { 1.0 };
            Some((at, roominess(scene, at, LEAST_ROOM_INDOORS, h)? * walls))
        };
        best_of(storey.spots.iter().take(SPOTS_MEASURED).filter_map(worth).collect(), scene, build)
    };
    let on_land = |has_ceiling: bool| {
        let size = scene.bulk.size();
        // The top of a statue is a floor too, but nobody means to stand on it.
        let is_land = |floor: &&Floor| {
            floor.ceiling.is_some() == has_ceiling
                && floors.cover > LAND_COVER
                && size.y <= size.x.max(size.z)
                && size.x.min(size.z) >= LAND_BREADTH * (floor.at.y - scene.bulk.min.y).max(h)
        };
        let spots = floors.all.iter().filter(is_land).take(SPOTS_MEASURED);
        best_of(
            spots
                .filter_map(|floor| {
                    Some((floor.at, roominess(scene, floor.at, LEAST_ROOM_OUTDOORS, h)?))
                })
                .collect(),
            scene,
            build,
        )
    };
    let best = building
        .entrance()
        .into_iter()
        .chain(building.storeys())
        .find_map(indoors)
        .or_else(|| on_land(false))
        .or_else(|| on_land(true))?;
    Some(facing_longest_view(scene, &best))
}

/// The roomiest place to stand in a zone, near its middle. With no such place, the eye goes to its centre.
pub fn in_zone(scene: &Scene, zone: &Zone, build: Build) -> Pose {
    const SPOTS_A_SIDE: u32 = 9;
    let (scene, h, bounds) = (&Probe::new(scene), build.eye_height, zone.bounds);
    let share = |at: u32| (f64::from(at % SPOTS_A_SIDE) + 0.5) / f64::from(SPOTS_A_SIDE);
    let tops = (0..SPOTS_A_SIDE.pow(2))
        .map(|at| bounds.at(Vec3::new(share(at), 1.0, share(at / SPOTS_A_SIDE))));
    let floors = tops.flat_map(|top| floors_beneath(scene, top, h).map(|(hit, _)| hit.point));
    let is_inside = |&floor: &Vec3| build.stands_in(zone, floor);
    let worth = |floor: Vec3| {
        let off_centre =
            (floor - bounds.at(Vec3::new(0.5, 0.0, 0.5))).magnitude() / bounds.diagonal();
        (floor, (1.0 + roominess(scene, floor, 0.0, h).unwrap_or(0.0)).sqrt() * (1.0 - off_centre))
    };
    let best = best_of(floors.filter(is_inside).map(worth).collect(), scene, build);
    best.map_or(Pose { eye: bounds.centre(), yaw: 0.0, pitch: 0.0 }, |body| {
        facing_longest_view(scene, &body)
    })
}

/// A score, or `None` for a ledge or a spot with less than `least_room` around it on average.
fn roominess(scene: &Probe, floor: Vec3, least_room: f64, h: f64) -> Option<f64> {
    let (rooms, walled): (Vec<f64>, Vec<bool>) =
        headings(8).map(|pose| room_toward(scene, floor, pose.heading(), h)).unzip();
    let drops = rooms.iter().zip(walled).filter(|&(&room, walled)| !walled && room < 0.5).count();
    let (mean, least) =
        (rooms.iter().sum::<f64>() / 8.0, rooms.iter().copied().fold(f64::INFINITY, f64::min));
    // Of two equal rooms, the lower is more likely the way in, and less likely a loft.
    let height = (floor.y - scene.bulk.min.y) / scene.bulk.size().y.max(h);
    (mean >= least_room && drops <= 2).then_some((mean + least) * (1.0 - 0.3 * height))
}

fn best_of(mut scored: Vec<(Vec3, f64)>, scene: &Probe, build: Build) -> Option<Body> {
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let bodies =
        scored.into_iter().filter_map(|(floor, _)| Some(Stand::on(floor, build, scene)?.body));
    // The inside of a slab or a block is the commonest false room, and the quickest to tell.
    let in_block = |body: &Body| {
        [UP, -UP].into_iter().all(|way| {
            scene.cast(body.eye(), way, f64::INFINITY).is_some_and(|hit| hit.from_behind)
        })
    };
    let (doubtful, likely): (Vec<_>, Vec<_>) = bodies.partition(in_block);
    likely.into_iter().chain(doubtful).take(SPOTS_EXAMINED).find(|body| !is_sealed(scene, body))
}

/// How far one can walk this way before a wall or a drop, and whether it was a wall.
fn room_toward(scene: &Probe, mut floor: Vec3, heading: Vec3, h: f64) -> (f64, bool) {
    const PACE: f64 = 0.625;
    let mut room = 0.0;
    while room < ENOUGH_ROOM {
        let waist = floor + UP * 0.6 * h;
        if let Some(wall) = scene.cast(waist, heading, PACE * h) {
            return (room + wall.distance / h, true);
        }
        match scene.cast(waist + heading * PACE * h, -UP, h) {
            Some(next) if next.normal.y >= FLOOR_NORMAL_Y && next.distance > 0.2 * h => {
                (floor, room) = (next.point, room + PACE)
            }
            _ => break,
        }
    }
    (room, false)
}

pub fn facing_longest_view(scene: &Probe, body: &Body) -> Pose {
    const HEADINGS: usize = 72;
    /// A glimpse past a pillar is not a view.
    const TO_EITHER_SIDE: usize = 5;
    let (eye, h, bounds) = (body.eye(), body.build.eye_height, scene.bulk);
    let view = |pose: Pose| {
        let way = pose.heading();
        let to_edge = |axis: usize| {
            ((if way[axis] > 0.0 { bounds.max } else { bounds.min })[axis] - eye[axis]).abs()
                / way[axis].abs()
        };
        let edge = to_edge(0).min(to_edge(2));
        // A view through a window or over a drop counts for less than one that can be walked into.
        scene.cast_at(eye, way, edge, Mask::Opaque).map_or(edge / 2.0, |hit| hit.distance)
            * room_toward(scene, body.feet, way, h).0
    };
    let views: Vec<f64> = headings(HEADINGS as u32).map(view).collect();
    let breadth = |index: usize| {
        let ahead = (0..=2 * TO_EITHER_SIDE).map(|offset| {
            let weight = 1 + TO_EITHER_SIDE - offset.abs_diff(TO_EITHER_SIDE);
            weight as f64 * views[(index + HEADINGS + offset - TO_EITHER_SIDE) % HEADINGS].sqrt()
        });
        ahead.sum::<f64>()
    };
    let best = (0..HEADINGS).rev().max_by(|&a, &b| breadth(a).total_cmp(&breadth(b))).unwrap_or(0);
    let yaw = 360.0 * best as f64 / HEADINGS as f64;
    Pose { eye, yaw: if yaw > 180.0 { yaw - 360.0 } else { yaw }, pitch: 0.0 }
}

/// Whether the body is inside something that was made to be seen from outside.
pub fn is_sealed(scene: &Probe, body: &Body) -> bool {
    const RAYS: usize = 48;
    let (world, h) = (&scene.world, body.build.eye_height);
    let chest = body.feet + UP * 0.6 * h;
    if scene.shape_around(chest, |face| scene.is_solid(face)).is_some() {
        return true;
    }
    // Vertices written by hand are wound any way, but normals and a modeller's faces point outwards.
    let hits: Vec<Hit> =
        spread_directions(RAYS).filter_map(|way| scene.cast(chest, way, f64::INFINITY)).collect();
    let is_back = |hit: &&Hit| match world.part(hit.face).kind.is_modelled() {
        true => hit.from_behind,
        false => {
            let own = widen(scene.mesh(hit.instance).normal(hit.face.corner));
            (scene.placement(hit.instance).for_normals() * own).dot(hit.normal) < 0.0
        }
    };
    let sees_backs = hits.iter().filter(is_back).count() * 100 >= RAYS * 70;
    // Even so, a low wide shell that is the whole model is a room whose faces were never flipped.
    let size = scene.bulk.size();
    let is_room = size.y <= (4.0 * h).min(0.8 * size.x.min(size.z))
        && hits.iter().all(|hit| world.look(hit.face).two_sided)
        && hits.iter().any(|hit| hit.point.y - body.feet.y > 0.8 * size.y);
    sees_backs && !is_room && world.environment.faces_point_outward
}
