//! Samples the floors of a scene with vertical rays. Lengths are in eye heights.

use super::raycaster::Raycaster;
use crate::base::geometry::{UP, Vec3, centroid};
use crate::scene::{ALL_NODES, FLOOR_NORMAL_Y, Hit, Scene};

pub const COLUMNS: usize = 160;
const SURFACES_IN_A_COLUMN: usize = 48;
const HEADROOM: f64 = 1.1;
/// Bounds the rays in a tower.
const FLOORS_MEASURED: usize = 600;
/// The cosine of the slope that a scanned floor may have.
const LEVEL: f64 = 0.98;
/// Under a higher ceiling, a floor is as likely inside a thing that was modelled large.
const TALLEST_STOREY: f64 = 12.0;

/// A point of a floor that has headroom.
#[derive(Clone, Copy)]
pub struct Floor {
    pub at: Vec3,
    /// The height of the ceiling above the floor, or `None` under the sky.
    pub ceiling: Option<f64>,
    /// Whether it could be the floor of a storey, or the ground beside one.
    pub is_level: bool,
    /// Whether there is another such floor beneath it.
    pub is_upper: bool,
    /// Whether the file says what it is part of, and whether that is a slab.
    pub is_element: bool,
    pub is_slab: bool,
}

pub struct Floors {
    pub all: Vec<Floor>,
    /// The share of the scene's plan that has a floor.
    pub cover: f64,
    /// The level floors that are indoors, from the lowest. Only one in each `stride` is kept.
    pub indoors: Vec<Floor>,
    /// The other level floors, likewise.
    pub outdoors: Vec<Floor>,
    pub stride: usize,
    /// False if the rays ran out, in which case floors and storeys may be missing.
    pub is_complete: bool,
}

impl Floors {
    pub fn sample(scene: &Scene, h: f64) -> Self {
        let rays = &Raycaster::new(scene);
        let (all, cover) = columns(rays, h);
        let mut level: Vec<Floor> = all.iter().copied().filter(|floor| floor.is_level).collect();
        level.sort_by(|a, b| a.at.y.total_cmp(&b.at.y));
        let stride = level.len() / FLOORS_MEASURED + 1;
        let (mut indoors, mut outdoors) = (Vec::new(), Vec::new());
        for floor in level.into_iter().step_by(stride) {
            match rays.is_indoors(floor.at + UP * h) {
                Some(true) => indoors.push(floor),
                Some(false) => outdoors.push(floor),
                None => break,
            }
        }
        Self { all, cover, indoors, outdoors, stride, is_complete: !rays.is_spent() }
    }
}

/// Also returns the share of the plan that has a floor.
fn columns(rays: &Raycaster, h: f64) -> (Vec<Floor>, f64) {
    let bulk = rays.bulk;
    let triangles = rays.sample_triangles(&ALL_NODES, COLUMNS as u64);
    let mut random = fastrand::Rng::with_seed(10);
    let (mut floors, mut floored) = (Vec::new(), 0);
    for column in 0..if triangles.is_empty() { 0 } else { COLUMNS } {
        // Half go near the triangles, since a building may be a speck on its site.
        let (evenly, chance) = (column % 2 == 0, Vec3::new(random.f64(), 0.5, random.f64()));
        let near = centroid(triangles[random.usize(..triangles.len())])
            + (chance * 2.0).map(|at| at - 1.0) * h;
        let from = Vec3 { y: bulk.max.y + h, ..if evenly { bulk.at(chance) } else { near } };
        let found = floors.len();
        for (hit, ceiling) in floors_beneath(rays, from, h) {
            floors[found..].iter_mut().for_each(|above: &mut Floor| above.is_upper = true);
            if ceiling.is_some() && rays.is_in_block(hit.point + UP * h) {
                continue;
            }
            let is_level =
                hit.normal.y > LEVEL && ceiling.is_none_or(|height| height < TALLEST_STOREY * h);
            let class = rays.world.element(hit.face.node).map(|element| element.plain_class());
            let (is_element, is_slab) = (class.is_some(), class == Some("IfcSlab"));
            floors.push(Floor {
                at: hit.point,
                ceiling,
                is_level,
                is_upper: false,
                is_element,
                is_slab,
            });
        }
        floored += usize::from(evenly && floors.len() > found);
    }
    (floors, floored as f64 / (COLUMNS / 2) as f64)
}

/// Each floor beneath a point that has headroom and is not inside a shape, from the top. Each comes
/// with the height of its ceiling, if it has one.
pub fn floors_beneath<'a>(
    rays: &'a Raycaster,
    top: Vec3,
    h: f64,
) -> impl Iterator<Item = (Hit, Option<f64>)> + 'a {
    let surfaces = rays.pierce(top, -UP, 1e-3 * h).take(SURFACES_IN_A_COLUMN).enumerate();
    surfaces
        .filter(move |(index, hit)| {
            hit.normal.y >= FLOOR_NORMAL_Y && (*index == 0 || hit.distance > HEADROOM * h)
        })
        .filter(move |(_, hit)| {
            rays.shape_around(hit.point + UP * h, |face| rays.is_solid(face)).is_none()
        })
        .map(|(index, hit)| (hit, (index > 0).then_some(hit.distance)))
}
