//! Measures the largest circle of clear, level floor whose centre is in a zone.

use super::circle::{Circle, Nearest, Search};
use crate::base::figure::{self, Figure};
use crate::base::geometry::{Bounds, Polygon, UP, Vec3, area_normal, clipped, unit};
use crate::base::plane::{Point, at_height, in_plan};
use crate::base::tree::{Extent, Tree};
use crate::building::Building;
use crate::building::raycaster::Raycaster;
use crate::reach::floors::floors_in;
use crate::scene::{ALL_NODES, Hit, Obstacle, Scene, Source, Zone};
use crate::walk::Build;

/// The Y of the normal of a floor that falls by 1 in 48, as one may for drainage.
const LEVEL: f64 = 0.999_78;
/// The floors of a zone are sampled along this many lines a side, and the most common few are measured.
const LINES: u32 = 12;
const MOST_FLOORS: usize = 4;
/// In metres: a smaller radius counts as none, and a radius is found to within the tolerance.
const SMALLEST: f64 = 0.05;
pub const TOLERANCE: f64 = 0.002;

/// A circle on the floor.
#[derive(Clone, Copy, Debug)]
pub struct TurningCircle {
    pub centre: Vec3,
    pub diameter: f64,
}

/// `None` if the zone has no floor. The top of a bed or a table counts only in a zone that has no other.
pub fn circle(
    zone: &Zone,
    building: &Building,
    scene: &Scene,
    build: Build,
    may_be_centre: &dyn Fn(Vec3) -> bool,
) -> Option<TurningCircle> {
    let (rays, outline) = (Raycaster::new(scene), zone.outline());
    let hits: Vec<Hit> = floors_in(zone, [LINES; 2], build, &rays).collect();
    let is_open = |hit: &&Hit| {
        rays.is_clear(hit.point + UP * build.bump(), UP, build.height() - build.bump())
    };
    let open: Vec<&Hit> = hits.iter().filter(is_open).collect();
    // A scan may have no face that is quite level.
    let has_level = open.iter().any(|hit| hit.normal.y >= LEVEL);
    let open = open.iter().filter(|hit| hit.normal.y >= LEVEL || !has_level);
    let mut heights: Vec<f64> = open.map(|hit| hit.point.y).collect();
    heights.sort_by(f64::total_cmp);
    let mut floors: Vec<&[f64]> = heights.chunk_by(|a, b| b - a < build.bump() / 4.0).collect();
    floors.sort_by_key(|samples| std::cmp::Reverse(samples.len()));
    let floors = floors.iter().map(|samples| samples[samples.len() / 2]);
    let (furniture, floors): (Vec<f64>, Vec<f64>) =
        floors.partition(|&y| building.is_on_furniture(y));
    let none = TurningCircle { centre: hits.first()?.point, diameter: 0.0 };
    let heights = if floors.is_empty() { furniture } else { floors };
    let largest = heights.into_iter().take(MOST_FLOORS).fold(none, |best, y| {
        let to_beat = (best.diameter / 2.0).max(SMALLEST * build.metre());
        let Circle { centre, radius } =
            on_floor(y, to_beat, zone, &outline, &rays, build, may_be_centre);
        if radius > to_beat {
            TurningCircle { centre: at_height(centre, y), diameter: 2.0 * radius }
        } else {
            best
        }
    });
    (!rays.is_spent()).then_some(largest)
}

/// The floor is gathered only near the zone, and farther out while the circle reaches the edge of that.
fn on_floor(
    y: f64,
    least: f64,
    zone: &Zone,
    outline: &[Figure],
    rays: &Raycaster,
    build: Build,
    may_be_centre: &dyn Fn(Vec3) -> bool,
) -> Circle {
    let (size, h) = (zone.bounds.size(), build.eye_height);
    let mut margin = (size.x.min(size.z) + h) / 2.0;
    loop {
        let floor = LevelFloor::within(zone.bounds.grown(margin), y, rays, build);
        let nearest = |at: Point, to_beat: f64| {
            let Some(brink) = floor.nearest(at) else {
                return Nearest { distance: -margin, edge: None };
            };
            if !floor.figures.iter().any(|figure| figure::holds(figure, at)) {
                return Nearest { distance: -brink.distance, edge: None };
            }
            // A ramp that stands on the floor is in the way from its very foot.
            let rises = |_: &Obstacle, corners: [Vec3; 3]| {
                let is_high = |corner: &Vec3| corner.y > y + build.bump();
                if is_level(corners) {
                    corners.iter().all(is_high)
                } else {
                    corners.iter().any(is_high)
                }
            };
            let heights = y + build.bump() / 100.0..y + build.height();
            let found = rays.nearest_obstacle(at, heights, brink.distance, rises).unwrap_or(brink);
            let waist = at_height(at, y) + UP * build.height() / 2.0;
            let is_in_solid = found.distance > to_beat
                && (rays.shape_around(waist, |face| rays.is_solid(face)).is_some()
                    || rays.is_in_block(waist));
            let is_barred =
                is_in_solid || found.distance > to_beat && !may_be_centre(at_height(at, y));
            let distance = if is_barred { -found.distance } else { found.distance };
            Nearest { distance, edge: Some(found.edge) }
        };
        let tolerance = TOLERANCE * build.metre();
        let enough = margin - tolerance;
        let circle =
            Search { outline, radii: least..enough, tolerance, nearest: &nearest }.largest();
        if circle.radius < enough {
            return circle;
        }
        margin *= 4.0;
    }
}

fn is_level(corners: [Vec3; 3]) -> bool {
    unit(area_normal(corners)).is_some_and(|normal| normal.y.abs() >= LEVEL)
}

/// The union of the faces that are level with one height, with narrow cracks closed.
struct LevelFloor {
    figures: Vec<Figure>,
    edges: Vec<[Point; 2]>,
    tree: Tree,
}

impl LevelFloor {
    fn within(Bounds { min, max }: Bounds, y: f64, scene: &Scene, build: Build) -> Self {
        let bump = build.bump();
        let slab = Bounds { min: Vec3 { y: y - bump, ..min }, max: Vec3 { y: y + bump, ..max } };
        let mut faces = Vec::new();
        scene.for_solids(slab, ALL_NODES, |corners| {
            // The faces of a rough floor are too small for their slopes to matter.
            let is_rough = corners.iter().all(|corner| (corner.y - y).abs() <= bump);
            if is_rough || is_level(corners) {
                let part = (0..3).fold(corners[..].into(), |part: Polygon, axis| {
                    clipped(&clipped(&part, |at| at[axis] - slab.min[axis]), |at| {
                        slab.max[axis] - at[axis]
                    })
                });
                faces.extend((part.len() > 2).then(|| part.into_iter().map(in_plan).collect()));
            }
        });
        let united = figure::union(faces.into_iter());
        let figures = figure::bridged(&united, bump / 2.0);
        let edges: Vec<_> = figures.iter().flatten().flat_map(|ring| figure::edges(ring)).collect();
        let extent = |edge: u32| {
            Extent::holding(Bounds::around(edges[edge as usize].map(|end| at_height(end, 0.0))))
        };
        Self { tree: Tree::build(edges.len(), extent), figures, edges }
    }

    fn nearest(&self, from: Point) -> Option<Obstacle> {
        let mut nearest: Option<Obstacle> = None;
        self.tree.nearest(
            |bounds| bounds.distance_to(at_height(from, 0.0)),
            f64::MAX,
            |edge| {
                let found = Obstacle::on_edge(self.edges[edge as usize], from, Source::Brink);
                nearest
                    .insert(
                        nearest.filter(|known| known.distance <= found.distance).unwrap_or(found),
                    )
                    .distance
            },
        );
        nearest
    }
}
