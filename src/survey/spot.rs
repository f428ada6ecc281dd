//! Finds a good place to stand in a world that names none, with a fixed budget of seeded rays.
//!
//! Lengths are in eye heights.

use crate::base::camera::Pose;
use crate::base::geometry::{UP, Vec3, centroid, spread_directions, widen};
use crate::scene::{FLOOR_NORMAL_Y, Hit, Kind, Ray, Scene};
use crate::walk::body::{self, Body};
use cgmath::InnerSpace;
use std::cell::Cell;

const COLUMNS: usize = 160;
const FLOORS_IN_A_COLUMN: usize = 8;
const SPOTS_MEASURED: usize = 160;
const SPOTS_EXAMINED: usize = 48;
/// Floor beyond this does not make a spot better.
const ENOUGH_ROOM: f64 = 5.0;

struct Spot {
    floor: Vec3,
    has_ceiling: bool,
}

/// The scene, for a search that gives up in a heap of triangles where every ray is slow.
pub struct Probe<'a> {
    scene: &'a Scene,
    tests: Cell<u64>,
}

impl<'a> Probe<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self { scene, tests: Cell::new(0) }
    }

    fn cast(&self, from: Vec3, direction: Vec3, reach: f64) -> Option<Hit> {
        const MOST_TESTS: u64 = 30_000_000;
        let is_solid = |hit: &Hit| self.is_solid(hit.face);
        let (hit, tests) = (self.tests.get() < MOST_TESTS)
            .then(|| self.nearest_where(Ray::new(from, direction, reach), is_solid))?;
        self.tests.update(|before| before + tests);
        hit
    }
}

impl std::ops::Deref for Probe<'_> {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        self.scene
    }
}

pub fn find(scene: &Scene, h: f64) -> Option<Pose> {
    let scene = &Probe::new(scene);
    let Survey { mut spots, ground_cover, levelness } = survey(scene, h);
    let size = scene.bounds.size();
    // The top of a statue is a floor too, but nobody means to stand on it.
    let is_land = |spot: &Spot| {
        ground_cover > 0.3
            && size.x.min(size.z) >= (3.0 * (spot.floor.y - scene.lowest())).max(3.0 * h)
    };
    // And its belly has a ceiling, but little of it is level.
    spots.retain(|spot| spot.has_ceiling && levelness > 0.25 || is_land(spot));
    let (indoors, outdoors): (Vec<_>, Vec<_>) =
        spots.into_iter().partition(|spot| spot.has_ceiling);
    let indoors = indoors.into_iter().take(SPOTS_MEASURED).filter_map(|spot| {
        let walls = headings(8).filter(|pose| {
            scene.cast(spot.floor + UP * h, pose.heading(), f64::INFINITY).is_some()
        });
        let enclosure = walls.count() as f64 / 8.0;
        // A porch has a ceiling and endless room, but the inside is better. A shelf is not even a porch.
        let is_shelf = enclosure < 0.6 && spot.floor.y > scene.lowest() + h && !is_land(&spot);
        Some((
            spot.floor,
            roominess(scene, spot.floor, 0.7, h).filter(|_| !is_shelf)?
                * (1.0 + 6.0 * enclosure.powi(4)),
        ))
    });
    let outdoors = outdoors
        .into_iter()
        .take(SPOTS_MEASURED)
        .filter_map(|spot| Some((spot.floor, roominess(scene, spot.floor, 1.5, h)?)));
    let best =
        best_of(indoors.collect(), scene, h).or_else(|| best_of(outdoors.collect(), scene, h))?;
    Some(facing_longest_view(scene, &best))
}

struct Survey {
    /// Floors with headroom.
    spots: Vec<Spot>,
    /// The share of the world's plan that has a floor.
    ground_cover: f64,
    /// The share of those floors that are level.
    levelness: f64,
}

fn survey(scene: &Probe, h: f64) -> Survey {
    let (bounds, triangles) = (scene.bounds, scene.branches(Kind::Triangles));
    let mut random = fastrand::Rng::with_seed(10);
    let (mut spots, mut floored, mut level) = (Vec::new(), 0, 0);
    for column in 0..if triangles.total() == 0 { 0 } else { COLUMNS } {
        // Half go where the triangles are, in case a stray one has made the bounds mostly empty.
        let evenly = column % 2 == 0;
        let sample = (!evenly).then(|| triangles.nth(random.u64(..triangles.total()))).flatten();
        let mut from = match sample {
            Some((instance, triangle)) => centroid(scene.triangle(instance, triangle)),
            None => bounds.at(Vec3::new(random.f64(), 0.0, random.f64())),
        };
        from.y = bounds.max.y + h;
        let (mut has_ceiling, found) = (false, spots.len());
        for _ in 0..2 * FLOORS_IN_A_COLUMN {
            let Some(hit) = scene.cast(from, -UP, f64::INFINITY) else { break };
            if hit.normal.y >= FLOOR_NORMAL_Y && (!has_ceiling || hit.distance > body::HEIGHT * h) {
                spots.push(Spot { floor: hit.point, has_ceiling });
                level += usize::from(hit.normal.y > 0.98);
            }
            (from, has_ceiling) = (hit.point - UP * 1e-3 * h, true);
        }
        floored += usize::from(evenly && spots.len() > found);
    }
    Survey {
        ground_cover: floored as f64 / (COLUMNS / 2) as f64,
        levelness: level as f64 / spots.len().max(1) as f64,
        spots,
    }
}

/// A score, or `None` for a ledge or a spot with less than `least_room` around it on average.
fn roominess(scene: &Probe, floor: Vec3, least_room: f64, h: f64) -> Option<f64> {
    let (rooms, walled): (Vec<f64>, Vec<bool>) =
        headings(8).map(|pose| room_toward(scene, floor, pose.heading(), h)).unzip();
    let drops = rooms.iter().zip(walled).filter(|&(&room, walled)| !walled && room < 0.5).count();
    let (mean, least) =
        (rooms.iter().sum::<f64>() / 8.0, rooms.iter().copied().fold(f64::INFINITY, f64::min));
    // Of two equal rooms, the lower is more likely the way in, and less likely a loft.
    let height = (floor.y - scene.lowest()) / scene.bounds.size().y.max(h);
    (mean >= least_room && drops <= 2).then_some((mean + least) * (1.0 - 0.3 * height))
}

fn best_of(mut scored: Vec<(Vec3, f64)>, scene: &Probe, h: f64) -> Option<Body> {
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let bodies = scored
        .into_iter()
        .map(|(floor, _)| Body::standing_on(floor, h, scene))
        .filter(|body| body.fits(scene));
    // The inside of a slab or a block is the commonest false room, and the quickest to tell.
    let in_block = |body: &Body| {
        [UP, -UP].into_iter().all(|way| {
            scene.cast(body.eye(), way, f64::INFINITY).is_some_and(|hit| hit.from_behind)
        })
    };
    let (doubtful, likely): (Vec<_>, Vec<_>) = bodies.partition(in_block);
    likely.into_iter().chain(doubtful).take(SPOTS_EXAMINED).find(|body| !is_sealed(scene, body))
}

fn headings(count: u32) -> impl Iterator<Item = Pose> {
    (0..count).map(move |index| Pose {
        eye: crate::base::geometry::ZERO,
        yaw: 360.0 * f64::from(index) / f64::from(count),
        pitch: 0.0,
    })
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

fn facing_longest_view(scene: &Probe, body: &Body) -> Pose {
    const HEADINGS: usize = 72;
    let (eye, h, bounds) = (body.eye(), body.eye_height, scene.bounds);
    let view = |pose: Pose| {
        let way = pose.heading();
        let to_edge = |axis: usize| {
            ((if way[axis] > 0.0 { bounds.max } else { bounds.min })[axis] - eye[axis]).abs()
                / way[axis].abs()
        };
        let edge = to_edge(0).min(to_edge(2));
        // A view through a window or over a drop counts for less than one that can be walked into.
        scene.cast(eye, way, edge).map_or(edge / 2.0, |hit| hit.distance)
            * room_toward(scene, body.feet, way, h).0
    };
    let views: Vec<f64> = headings(HEADINGS as u32).map(view).collect();
    let breadth = |index: usize| {
        [HEADINGS - 1, 0, 1]
            .map(|offset| views[(index + offset) % HEADINGS].sqrt())
            .iter()
            .sum::<f64>()
    };
    let best = (0..HEADINGS).rev().max_by(|&a, &b| breadth(a).total_cmp(&breadth(b))).unwrap_or(0);
    let yaw = 360.0 * best as f64 / HEADINGS as f64;
    Pose { eye, yaw: if yaw > 180.0 { yaw - 360.0 } else { yaw }, pitch: 0.0 }
}

/// Whether the body is inside something that was made to be seen from outside.
pub fn is_sealed(scene: &Probe, body: &Body) -> bool {
    const RAYS: usize = 48;
    let (world, h) = (&scene.world, body.eye_height);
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
    let size = scene.bounds.size();
    let is_room = size.y <= (4.0 * h).min(0.8 * size.x.min(size.z))
        && hits.iter().all(|hit| world.look(hit.face).two_sided)
        && hits.iter().any(|hit| hit.point.y - body.feet.y > 0.8 * size.y);
    sees_backs && !is_room && world.environment.faces_point_outward
}
