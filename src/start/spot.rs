//! Finds a good place to stand in a world that names none, with a fixed budget of seeded rays.
//!
//! Lengths are in eye heights.

use super::extent;
use super::view::{self, room_toward};
use crate::base::camera::Pose;
use crate::base::geometry::{UP, Vec3, spread_directions, unit, widen};
use crate::building::floors::{Floor, floors_beneath};
use crate::building::raycaster::{Raycaster, headings};
use crate::building::{Building, FURNITURE, Storey};
use crate::scene::{Hit, Mask, Scene, Zone};
use crate::walk::Build;
use crate::walk::body::Body;
use crate::walk::stand::Stand;
use cgmath::InnerSpace;

const SPOTS_MEASURED: usize = 100;
const SPOTS_EXAMINED: usize = 48;
const VIEWS_COMPARED: usize = 8;
/// The least room around a spot, on average.
const LEAST_ROOM_INDOORS: f64 = 0.3;
const LEAST_ROOM_OUTDOORS: f64 = 1.5;
/// Walls all round add this many times a spot's score, and a ceiling multiplies it by the second.
const FOR_WALLS: f64 = 6.0;
const FOR_CEILING: f64 = 1.5;
/// A spot at the very top of the model loses this share of its score.
const AGAINST_HEIGHT: f64 = 0.3;
/// Land has a floor over this share of its plan, and is this many times as wide as a spot is high.
const LAND_COVER: f64 = 0.3;
const LAND_BREADTH: f64 = 3.0;

/// A pose on the entrance storey, or else on another, or else on open land or a bridge.
pub fn find(building: &Building, build: Build) -> Option<Pose> {
    let (scene, floors, h) =
        (&Raycaster::new(building.scene()), building.floors(), build.eye_height);
    let indoors = |storey: &Storey| {
        // A porch has a ceiling and endless room, but the inside is better.
        let worth = |&Floor { at, ceiling, .. }: &Floor| {
            let walls = (1.0 + FOR_WALLS * scene.enclosure(at + UP * h).powi(4))
                * if ceiling.is_some() { FOR_CEILING } else { 1.0 };
            Some((at, roominess(scene, at, LEAST_ROOM_INDOORS, h)? * walls))
        };
        let scored: Vec<_> = storey.spots.iter().take(SPOTS_MEASURED).filter_map(worth).collect();
        let roomiest = extent::unconfined(ranked(scored.clone(), scene, build), scene)?;
        let is_in_its_room = |body: &Body| {
            let way = body.eye() - roomiest.eye();
            unit(way).is_some_and(|unit| {
                scene.cast_at(roomiest.eye(), unit, way.magnitude(), Mask::Drawn).is_none()
            })
        };
        let near = ranked(scored, scene, build).take(VIEWS_COMPARED).filter(is_in_its_room);
        let views = near.chain([roomiest]).map(|body| (view::scored(scene, &body).1, body));
        views.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, body)| body)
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
        ranked(
            spots
                .filter_map(|floor| {
                    Some((floor.at, roominess(scene, floor.at, LEAST_ROOM_OUTDOORS, h)?))
                })
                .collect(),
            scene,
            build,
        )
        .next()
    };
    let best = building
        .entrance()
        .into_iter()
        .chain(building.storeys())
        .find_map(indoors)
        .or_else(|| on_land(false))
        .or_else(|| on_land(true))
        .or_else(|| {
            let spots = floors.all.iter().filter(|floor| floor.is_level).take(SPOTS_MEASURED);
            ranked(
                spots.filter_map(|floor| Some((floor.at, walkway(scene, floor.at, h)?))).collect(),
                scene,
                build,
            )
            .next()
        })?;
    Some(stepped_back(view::best(scene, &best), &best, scene))
}

/// From the middle of a small room one sees only a wall, so the eye backs away from what it faces.
fn stepped_back(pose: Pose, body: &Body, scene: &Raycaster) -> Pose {
    /// The view that is wanted ahead, the room that is left behind, and the length of a step.
    const AHEAD: f64 = 3.0;
    const BEHIND: f64 = 0.4;
    const STEP: f64 = 0.1;
    let (h, back) = (body.build.eye_height, -pose.heading());
    let ahead = scene
        .cast_at(pose.eye, -back, AHEAD * h, Mask::Drawn)
        .map_or(AHEAD, |hit| hit.distance / h);
    let step = |count: u32| {
        let feet = body.feet + back * f64::from(count) * STEP * h;
        let stand = Stand::on(feet, body.build, scene)
            .filter(|it| (it.body.feet.y - feet.y).abs() < STEP * h / 2.0)?;
        // Walls on either side would be a doorway, and a door that fades is in the way too.
        let ways = [back, back.cross(UP), -back.cross(UP)];
        let is_free = |way| scene.cast_at(stand.body.eye(), way, BEHIND * h, Mask::Drawn).is_none();
        (stand.floor(scene).is_some() && ways.into_iter().all(is_free)).then(|| stand.body.eye())
    };
    let eye = (1..((AHEAD - ahead) / STEP) as u32).map_while(step).last();
    Pose { eye: eye.unwrap_or(pose.eye), ..pose }
}

/// The roomiest place on the floor of a zone, near its middle. With no place to stand, the eye goes to its centre.
pub fn in_zone(scene: &Scene, zone: &Zone, build: Build) -> Pose {
    const SPOTS_A_SIDE: u32 = 13;
    let (scene, h, bounds) = (&Raycaster::new(scene), build.eye_height, zone.bounds);
    let share = |at: u32| (f64::from(at % SPOTS_A_SIDE) + 0.5) / f64::from(SPOTS_A_SIDE);
    let tops = (0..SPOTS_A_SIDE.pow(2))
        .map(|at| bounds.at(Vec3::new(share(at), 1.0, share(at / SPOTS_A_SIDE))));
    let floors = tops.flat_map(|top| floors_beneath(scene, top, h).map(|(hit, _)| hit.point));
    let mut floors: Vec<Vec3> = floors.filter(|&floor| build.stands_in(zone, floor)).collect();
    floors.sort_by(|a, b| a.y.total_cmp(&b.y));
    // A tenth may be lower than the floor proper, in a pit or down a step.
    let proper = floors.get(floors.len() / 10).map_or(0.0, |floor| floor.y);
    let (raised, low): (Vec<Vec3>, _) =
        floors.iter().partition(|floor| floor.y > proper + FURNITURE.start * h);
    let worth = |floor: Vec3| {
        let off_centre =
            (floor - bounds.at(Vec3::new(0.5, 0.0, 0.5))).magnitude() / bounds.diagonal();
        (floor, (1.0 + roominess(scene, floor, 0.0, h).unwrap_or(0.0)).sqrt() * (1.0 - off_centre))
    };
    let best = [low, raised]
        .into_iter()
        .find_map(|floors| ranked(floors.into_iter().map(worth).collect(), scene, build).next());
    best.map_or(Pose { eye: bounds.centre(), yaw: 0.0, pitch: 0.0 }, |body| {
        view::best(scene, &body)
    })
}

/// A score on a bridge or a pier, or `None` anywhere else. It has rails that one sees over.
fn walkway(scene: &Raycaster, floor: Vec3, h: f64) -> Option<f64> {
    /// The straight run that it has, and how high and how near its rails are.
    const SHORTEST: f64 = 6.0;
    const RAIL_HEIGHTS: std::ops::Range<f64> = 0.3..0.8;
    const FARTHEST_RAIL: f64 = 3.0;
    let run =
        |way: Vec3| [way, -way].map(|way| room_toward(scene, floor, way, h).0).iter().sum::<f64>();
    let runs = headings(48).take(24).map(|pose| (run(pose.heading()), pose.right()));
    let (_, across) = runs.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|run| run.0 >= SHORTEST)?;
    let to_rail = |side: Vec3| {
        let heights = (0..32).map(|at| {
            RAIL_HEIGHTS.start + (RAIL_HEIGHTS.end - RAIL_HEIGHTS.start) * f64::from(at) / 32.0
        });
        heights.filter(|_| scene.is_clear(floor + UP * h, side, FARTHEST_RAIL * h)).find_map(
            |height| Some(scene.cast(floor + UP * height * h, side, FARTHEST_RAIL * h)?.distance),
        )
    };
    Some(to_rail(across)?.min(to_rail(-across)?))
}

/// A score, or `None` for a ledge or a spot with less than `least_room` around it on average.
fn roominess(scene: &Raycaster, floor: Vec3, least_room: f64, h: f64) -> Option<f64> {
    let (rooms, walled): (Vec<f64>, Vec<bool>) =
        headings(8).map(|pose| room_toward(scene, floor, pose.heading(), h)).unzip();
    let drops = rooms.iter().zip(walled).filter(|&(&room, walled)| !walled && room < 0.5).count();
    let (mean, least) =
        (rooms.iter().sum::<f64>() / 8.0, rooms.iter().copied().fold(f64::INFINITY, f64::min));
    // Of two equal rooms, the lower is more likely the way in, and less likely a loft.
    let height = (floor.y - scene.bulk.min.y) / scene.bulk.size().y.max(h);
    (mean >= least_room && drops <= 2).then_some((mean + least) * (1.0 - AGAINST_HEIGHT * height))
}

/// A body on each of these points where one can stand, from the highest score.
fn ranked(
    mut scored: Vec<(Vec3, f64)>,
    scene: &Raycaster,
    build: Build,
) -> impl Iterator<Item = Body> {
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
    likely.into_iter().chain(doubtful).take(SPOTS_EXAMINED).filter(|body| !is_sealed(scene, body))
}

/// Whether the body is inside something that was made to be seen from outside.
pub fn is_sealed(scene: &Raycaster, body: &Body) -> bool {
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
