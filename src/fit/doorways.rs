//! The doorways that a model would have with one way up, at whatever size.
//!
//! A doorway has a lintel, two jambs, and a floor that carries on through it. Upside down it has no
//! lintel, and a window has no floor, so one doorway tells the axis, its sign and the unit.

use crate::base::geometry::{Vec3, area_normal, centroid, unit};
use crate::building::raycaster::Raycaster;
use cgmath::InnerSpace;

const LINTELS_TRIED: usize = 1200;
/// The cosine to the way up of a lintel's underside.
const LEVEL: f64 = 0.995;
/// A lintel's depth for its length, and a doorway's height for its width.
const LINTEL_SHAPES: std::ops::Range<f64> = 0.015..0.8;
const SHAPES: std::ops::Range<f64> = 1.25..3.8;
/// The rest are in doorway heights. This far through it, the floor is level with it,
/// the ceiling higher and the room wider.
const THROUGH: f64 = 0.25;
const THRESHOLD: f64 = 0.04;
const LOWEST_LINTEL: f64 = 0.04;
const JAMB_HEIGHTS: [f64; 2] = [0.15, 0.85];

pub fn heights(rays: &Raycaster, triangles: &[[Vec3; 3]], up: Vec3) -> Vec<f64> {
    let mut lintels: Vec<Lintel> =
        triangles.iter().filter_map(|&corners| Lintel::of(corners, up)).collect();
    // The facets of furniture outnumber lintels, and are shorter.
    lintels.sort_by(|a, b| b.length.total_cmp(&a.length));
    let (longest, rest) = lintels.split_at(lintels.len().min(LINTELS_TRIED / 4));
    // An even stride would fall in step with the faces of boxes, and meet only their tops.
    let chosen = fastrand::Rng::with_seed(3).choose_multiple(rest, LINTELS_TRIED - longest.len());
    longest.iter().chain(chosen).filter_map(|lintel| lintel.doorway(rays, up)).collect()
}

struct Lintel {
    middle: Vec3,
    along: Vec3,
    length: f64,
}

impl Lintel {
    /// If the triangle could be half of a lintel's underside.
    fn of([a, b, c]: [Vec3; 3], up: Vec3) -> Option<Self> {
        let normal = area_normal([a, b, c]);
        if normal.dot(up).powi(2) <= LEVEL * LEVEL * normal.magnitude2() {
            return None;
        }
        let mut edges = [b - a, c - b, a - c];
        edges.sort_by(|a, b| a.magnitude2().total_cmp(&b.magnitude2()));
        let length = edges[1].magnitude();
        LINTEL_SHAPES.contains(&(edges[0].magnitude() / length)).then_some(Self {
            middle: centroid([a, b, c]),
            along: unit(edges[1])?,
            length,
        })
    }

    /// The height of the doorway beneath it.
    fn doorway(&self, rays: &Raycaster, up: Vec3) -> Option<f64> {
        let gap = 0.05 * self.length;
        let height =
            rays.cast(self.middle - up * gap, -up, SHAPES.end * self.length)?.distance + gap;
        if !SHAPES.contains(&(height / self.length)) {
            return None;
        }
        let at = |share: f64| self.middle - up * (1.0 - share) * height;
        let to_jamb =
            |side: Vec3, share: f64| Some(rays.cast(at(share), side, 1.1 * self.length)?.distance);
        let has_jambs = JAMB_HEIGHTS.into_iter().all(|share| {
            let sides = [self.along, -self.along].map(|side| to_jamb(side, share));
            sides[0]
                .zip(sides[1])
                .is_some_and(|(left, right)| SHAPES.contains(&(height / (left + right))))
        });
        // A closed leaf stands on one side.
        let leads_on = |way: Vec3| {
            let beyond = at(0.5) + way * THROUGH * height;
            rays.is_clear(at(0.5), way, 2.0 * THROUGH * height)
                && rays
                    .cast(beyond, -up, height)
                    .is_some_and(|floor| (floor.distance / height - 0.5).abs() <= THRESHOLD)
                && [self.along, -self.along].into_iter().any(|side| {
                    rays.is_clear(
                        beyond,
                        side,
                        to_jamb(side, 0.5).unwrap_or(0.0) + THRESHOLD * height,
                    )
                })
                && rays.is_clear(beyond, up, (0.5 + LOWEST_LINTEL) * height)
        };
        let across = self.along.cross(up);
        (has_jambs && (leads_on(across) || leads_on(-across))).then_some(height)
    }
}
