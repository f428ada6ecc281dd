//! The ground plane that daylight lays around a world, with a hole for any cellar.
//!
//! It lies at the height of the building's invisible ground, unless that would bury the model's own
//! site. Otherwise it lies under the world.

use crate::base::geometry::{Bounds, UP, Vec3};
use crate::scene::{Mask, Ray, Scene};

/// The ground's triangles have this number for their instance.
pub const GROUND: u32 = u32::MAX;
/// The ground bounces a light that is nearly grey, since ceilings take their colour from it, but is drawn as a meadow.
pub const GROUND_ALBEDO: [f32; 3] = [0.235, 0.24, 0.2];
pub const GROUND_COLOR: [f32; 3] = [0.17, 0.225, 0.095];
pub const WHITE_GROUND: [f32; 3] = [0.52, 0.52, 0.52];

/// The ground reaches this many of the world's diagonals, and the sky paints the rest.
const REACH: f64 = 6.0;
/// The ground lies below a floor by this share of an eye height, or of a smaller world's diagonal.
const CLEARANCE: f64 = 0.004;
/// A world wider than `VAST` eye heights is seen from so far that the ground sinks by this share of the excess.
const DEPTH_PRECISION: f64 = 1e-4;
const VAST: f64 = 2500.0;
const COLUMNS: u32 = 24;
/// A world with this share of its plan in the open, and below its entrance, has a site of its own.
const SITE_SHARE: f64 = 0.2;
/// A floor is a cellar's if it is more than this many eye heights below the entrance.
const SHALLOWEST_CELLAR: f64 = 1.15;

/// Returns the ground's triangles, which face up.
pub fn lay(scene: &Scene, eye_height: f64) -> Vec<[Vec3; 3]> {
    // A backdrop that reaches below the model has a picture of the ground already.
    if scene.bounds.min.y < scene.lowest() - eye_height {
        return Vec::new();
    }
    let (bulk, size) = (scene.bulk, scene.bulk.diagonal());
    let (height, cellar) = scene
        .ground
        .and_then(|entrance| at_entrance(scene, entrance, eye_height))
        .unwrap_or((bulk.min.y, Bounds::EMPTY));
    let y = if scene.world.spins() { scene.lowest_ever() } else { height }
        - CLEARANCE * eye_height.min(size)
        - DEPTH_PRECISION * (size - VAST * eye_height).max(0.0);
    let Bounds { min, max } = Bounds::around([bulk.centre()]).grown(REACH * size);
    let quad = |[x1, z1, x2, z2]: [f64; 4]| {
        let [a, b, c, d] =
            [(x1, z1), (x1, z2), (x2, z2), (x2, z1)].map(|(x, z)| Vec3::new(x, y, z));
        [[a, b, c], [a, c, d]]
    };
    if cellar.is_empty() {
        return quad([min.x, min.z, max.x, max.z]).into();
    }
    let (xs, zs) =
        ([min.x, cellar.min.x, cellar.max.x, max.x], [min.z, cellar.min.z, cellar.max.z, max.z]);
    let around = (0..9).filter(|&cell| cell != 4).map(|cell| (cell % 3, cell / 3));
    around.flat_map(|(x, z)| quad([xs[x], zs[z], xs[x + 1], zs[z + 1]])).collect()
}

/// The ground's height and the hole that a cellar needs in it, or `None` if it would bury a site.
fn at_entrance(scene: &Scene, entrance: f64, eye_height: f64) -> Option<(f64, Bounds)> {
    let (mut covered, mut site, mut cellar) = (0.0, 0.0, Bounds::EMPTY);
    let below = |from: Vec3| scene.nearest(Ray::endless(from, -UP), Mask::Opaque);
    for column in 0..COLUMNS * COLUMNS {
        let [x, z] = [column % COLUMNS, column / COLUMNS]
            .map(|at| (f64::from(at) + 0.5) / f64::from(COLUMNS));
        let Some(top) = below(scene.bulk.at(Vec3::new(x, 1.0, z)) + UP * eye_height) else {
            continue;
        };
        covered += 1.0;
        site += f64::from(top.point.y < entrance - 10.0 * CLEARANCE * eye_height);
        let floor = below(Vec3 { y: entrance - eye_height / 2.0, ..top.point });
        if floor.is_some_and(|floor| {
            !floor.from_behind && entrance - floor.point.y > SHALLOWEST_CELLAR * eye_height
        }) {
            cellar = cellar.union(Bounds::around([top.point]));
        }
    }
    (site <= SITE_SHARE * covered).then_some((entrance, cellar))
}
