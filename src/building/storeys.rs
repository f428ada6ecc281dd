//! The floors of a building, and which of them has the way in. Lengths are in eye heights.

use super::probe::Probe;
use crate::base::geometry::{UP, Vec3, centroid, level, rounded};
use crate::scene::{ALL_NODES, FLOOR_NORMAL_Y, Hit, Scene};
use cgmath::InnerSpace;

const SURFACES_IN_A_COLUMN: usize = 48;
const HEADROOM: f64 = 1.1;
const COLUMNS: usize = 160;
/// Bounds the rays in a tower. The lowest floors come first.
const FLOORS_MEASURED: usize = 600;
/// The cosine of the slope that a scanned floor may have.
const LEVEL: f64 = 0.98;
/// Floors within this of each other are one, and storeys are at least this far apart.
const SAME_FLOOR: f64 = 0.06;
const LOWEST_STOREY: f64 = 1.15;
/// A storey has this share of the floor of the largest, and the largest this share of all floors.
const SMALLEST_STOREY: f64 = 0.15;
const LARGEST_STOREY: f64 = 0.08;
const FEWEST_FLOORS: usize = 4;
/// A floor under a ceiling counts as this many under the sky.
const ROOM_IN_YARDS: usize = 6;
/// Under a higher ceiling, a floor is as likely inside a thing that was modelled large.
const TALLEST_STOREY: f64 = 8.0;
/// The share of directions that have a wall, under a ceiling and under the sky.
const INDOORS: [f64; 2] = [0.6, 0.85];
/// An entrance may be this far above the ground outside, or a quarter of that below it.
const PORCH: f64 = 1.0;
/// What speaks for a storey as the entrance.
const FOR_OUTER_DOOR: f64 = 2.0;
const FOR_GROUND: f64 = 1.5;
const FOR_HEIGHT_ZERO: f64 = 1.0;
const FOR_EACH_STOREY_LOWER: f64 = 0.1;

/// A place with headroom.
#[derive(Clone, Copy)]
pub struct Floor {
    pub at: Vec3,
    pub has_ceiling: bool,
    /// Whether it could be the floor of a storey, or the ground beside one.
    is_level: bool,
    /// Whether there is another such place beneath it.
    is_upper: bool,
}

pub struct Storey {
    pub height: f64,
    /// Indoors, and not on furniture.
    pub spots: Vec<Floor>,
}

/// What a look down through a world from above finds.
pub struct Floors {
    pub floors: Vec<Floor>,
    /// The share of the world's plan that has a floor.
    pub cover: f64,
    /// From the lowest.
    pub storeys: Vec<Storey>,
    /// The heights of the level ground that is in the open.
    outdoors: Vec<f64>,
}

impl Floors {
    pub fn of(scene: &Scene, h: f64) -> Self {
        let probe = &Probe::new(scene);
        let (floors, cover) = floors(probe, h);
        let mut level: Vec<Floor> = floors.iter().copied().filter(|floor| floor.is_level).collect();
        level.sort_by(|a, b| a.at.y.total_cmp(&b.at.y));
        let stride = level.len() / FLOORS_MEASURED + 1;
        let is_indoors = |floor: &Floor| {
            probe.enclosure(floor.at + UP * h) >= INDOORS[usize::from(!floor.has_ceiling)]
        };
        let (indoors, outdoors): (Vec<Floor>, Vec<Floor>) =
            level.into_iter().step_by(stride).partition(is_indoors);
        let fewest = FEWEST_FLOORS.max((LARGEST_STOREY * COLUMNS as f64 * cover) as usize / stride);
        let outdoors = outdoors
            .iter()
            .filter(|floor| !floor.has_ceiling && !floor.is_upper)
            .map(|floor| floor.at.y)
            .collect();
        Self { floors, cover, storeys: storeys(&indoors, fewest, h), outdoors }
    }

    pub fn entrance(&self, scene: &Scene, h: f64) -> Option<&Storey> {
        let probe = Probe::new(scene);
        let leads_outside = |door: &&crate::base::geometry::Bounds| {
            let size = door.size();
            let through = if size.x < size.z { Vec3::unit_x() } else { Vec3::unit_z() }
                * level(size).magnitude().max(h);
            [through, -through].into_iter().any(|way| probe.is_under_sky(door.centre() + way))
        };
        let outer_doors: Vec<f64> = scene
            .doors()
            .all
            .iter()
            .map(|door| &door.bounds)
            .take(FLOORS_MEASURED)
            .filter(leads_outside)
            .map(|door| door.min.y)
            .collect();
        let worth = |(index, storey): &(usize, &Storey)| {
            let is_reached_from =
                |ground: &&f64| (-PORCH / 4.0..=PORCH).contains(&((storey.height - **ground) / h));
            let ground = self.outdoors.iter().filter(is_reached_from).count();
            FOR_OUTER_DOOR
                * f64::from(
                    outer_doors.iter().any(|sill| (sill - storey.height).abs() < PORCH * h / 4.0),
                )
                + FOR_GROUND * ground as f64 / self.outdoors.len().max(2 * FEWEST_FLOORS) as f64
                + FOR_HEIGHT_ZERO * f64::from(is_reached_from(&&0.0))
                - FOR_EACH_STOREY_LOWER * *index as f64
        };
        let scored = self.storeys.iter().enumerate().map(|storey| (worth(&storey), storey.1));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, storey)| storey)
    }
}

/// Also returns the share of the plan that has any.
fn floors(probe: &Probe, h: f64) -> (Vec<Floor>, f64) {
    let bulk = probe.bulk;
    let triangles = probe.sample_triangles(&ALL_NODES, COLUMNS as u64);
    let mut random = fastrand::Rng::with_seed(10);
    let (mut floors, mut floored) = (Vec::new(), 0);
    for column in 0..if triangles.is_empty() { 0 } else { COLUMNS } {
        // Half go near the triangles, since a building may be a speck on its site.
        let (evenly, chance) = (column % 2 == 0, Vec3::new(random.f64(), 0.5, random.f64()));
        let near = centroid(triangles[random.usize(..triangles.len())])
            + (chance * 2.0).map(|at| at - 1.0) * h;
        let from = Vec3 { y: bulk.max.y + h, ..if evenly { bulk.at(chance) } else { near } };
        let found = floors.len();
        for (hit, has_ceiling) in floors_beneath(probe, from, h) {
            floors[found..].iter_mut().for_each(|above: &mut Floor| above.is_upper = true);
            let is_level =
                hit.normal.y > LEVEL && (!has_ceiling || hit.distance < TALLEST_STOREY * h);
            floors.push(Floor { at: hit.point, has_ceiling, is_level, is_upper: false });
        }
        floored += usize::from(evenly && floors.len() > found);
    }
    (floors, floored as f64 / (COLUMNS / 2) as f64)
}

/// `indoors` is in order of height. The widest levels are storeys, and those near them are furniture.
fn storeys(indoors: &[Floor], fewest: usize, h: f64) -> Vec<Storey> {
    let around = |floor: &Floor| {
        let [first, end] = [-1.0, 1.0].map(|side| {
            indoors.partition_point(|other| other.at.y < floor.at.y + side * SAME_FLOOR * h)
        });
        &indoors[first..end]
    };
    let mut levels: Vec<&[Floor]> = indoors.iter().map(around).collect();
    // A yard has walls too, and may lie a few steps below the floor that matters.
    levels.sort_by_cached_key(|level| {
        std::cmp::Reverse(
            level
                .iter()
                .map(|floor| if floor.has_ceiling { ROOM_IN_YARDS } else { 1 })
                .sum::<usize>(),
        )
    });
    let largest = levels.iter().map(|level| level.len()).max().unwrap_or(0);
    let mut storeys: Vec<Storey> = Vec::new();
    for level in levels.into_iter().filter(|_| largest >= fewest) {
        let height = level[level.len() / 2].at.y;
        if level.len() >= FEWEST_FLOORS.max((SMALLEST_STOREY * largest as f64) as usize)
            && storeys.iter().all(|other| (other.height - height).abs() >= LOWEST_STOREY * h)
        {
            storeys.push(Storey { height, spots: level.to_vec() });
        }
    }
    storeys.sort_by(|a, b| a.height.total_cmp(&b.height));
    storeys
}

/// The heights of the storeys, from the lowest.
pub fn heights(scene: &Scene, h: f64) -> Vec<f64> {
    let mut heights: Vec<f64> =
        Floors::of(scene, h).storeys.iter().map(|storey| storey.height).collect();
    // A cloud has only the floor that is stood on.
    heights.extend(scene.ground.filter(|_| heights.is_empty()));
    heights.into_iter().map(|height| rounded(height, 3)).collect()
}

/// The usual height of the floors under a roof that are a little above these feet, as in a pavilion on a hill.
pub fn roofed_near(scene: &Scene, h: f64, feet: f64) -> Option<f64> {
    let near = feet..feet + LOWEST_STOREY * 2.0 * h;
    let floors = floors(&Probe::new(scene), h).0.into_iter();
    let roofed = floors.filter(|floor| floor.has_ceiling && floor.is_level);
    let mut heights: Vec<f64> =
        roofed.map(|floor| floor.at.y).filter(|y| near.contains(y)).collect();
    heights.sort_by(f64::total_cmp);
    (heights.len() >= FEWEST_FLOORS).then(|| heights[heights.len() / 2])
}

/// Which of them feet at this height are on, or just outside. `None` far above or below them all.
pub fn at_height(heights: &[f64], feet: f64, h: f64) -> Option<usize> {
    let beneath = heights.iter().rposition(|&floor| floor <= feet + PORCH * h / 2.0);
    beneath
        .or((!heights.is_empty()).then_some(0))
        .filter(|&storey| (feet - heights[storey]).abs() < TALLEST_STOREY * h / 4.0)
}

/// Each floor beneath a point that has headroom and is not inside a shape, from the top. It comes with whether anything is over it.
pub fn floors_beneath<'a>(
    probe: &'a Probe,
    top: Vec3,
    h: f64,
) -> impl Iterator<Item = (Hit, bool)> + 'a {
    let surfaces = probe.pierce(top, -UP, 1e-3 * h).take(SURFACES_IN_A_COLUMN).enumerate();
    surfaces
        .filter(move |(index, hit)| {
            hit.normal.y >= FLOOR_NORMAL_Y && (*index == 0 || hit.distance > HEADROOM * h)
        })
        .filter(move |(_, hit)| {
            probe.shape_around(hit.point + UP * h, |face| probe.is_solid(face)).is_none()
        })
        .map(|(index, hit)| (hit, index > 0))
}
