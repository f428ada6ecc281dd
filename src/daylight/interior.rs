//! Finds the floors of a room, and tells its open space from its walls and furniture. Lengths are in metres.

use crate::base::geometry::{UP, Vec3, median};
use crate::base::plane::{Point, at_height, in_plan};
use crate::building::raycaster::headings;
use crate::scene::{Hit, Ray, Scene, Zone};
use cgmath::InnerSpace;
use rustc_hash::FxHashMap;

/// The working plane is this far above the floor, and keeps this far from the walls.
pub const HEIGHT: f64 = 0.85;
pub const FROM_WALLS: f64 = 0.5;
/// Rounding must not cost a room its outermost points.
pub const SLACK: f64 = 1e-3;
/// A floor may be this far below its zone, or this far above its storey.
const BENEATH: f64 = 0.35;
const HIGHEST_FLOOR: f64 = 1.7;
/// The usual floor is the height that this share of the samples is below, since furniture covers some.
const LOW_SHARE: f64 = 0.25;
/// Within this height, two surfaces lie in one plane.
const SAME_PLANE: f64 = 0.03;
/// In square metres. A raised plane that is this large is a platform or a ramp, and no bed.
const SMALLEST_PLATFORM: f64 = 5.0;
/// It is a table if it has this much room for knees between it and the usual floor.
const KNEE_ROOM: f64 = 0.5;
const FLOOR_CLASSES: [&str; 5] =
    ["IfcSlab", "IfcStair", "IfcStairFlight", "IfcRamp", "IfcRampFlight"];
const MOST_LAYERS: usize = 8;
/// Whatever stands on the working plane and is still there this high, or this near the ceiling, is a wall.
const TALLEST_FURNITURE: f64 = 2.25;
const UNDER_CEILING: f64 = 0.1;
/// A room that is open to the sky is taken to be this high.
const HIGHEST_CEILING: f64 = 100.0;
/// A point with less than this above it is under a worktop, a shelf or the eaves.
const LEAST_HEADROOM: f64 = 0.3;
/// A point is inside furniture if it is under something lower than any ceiling, and is shut in all round within this reach.
const LOWEST_CEILING: f64 = 2.4;
const WIDEST_FURNITURE: f64 = 2.5;

pub struct Interior<'a> {
    scene: &'a Scene,
    metre: f64,
    /// The heights between which floors are looked for, from the top.
    span: [f64; 2],
    usual_floor: f64,
    anchor: Vec3,
    ceiling: f64,
    /// The area that each plane covers.
    planes: FxHashMap<[i64; 3], f64>,
    pub is_open_to_sky: bool,
}

impl<'a> Interior<'a> {
    /// `level` is that of the zone's storey, if it has one. Each sample stands for `area`. `None` if there is no floor.
    pub fn of(
        zone: &Zone,
        level: Option<f64>,
        samples: &[Point],
        area: f64,
        scene: &'a Scene,
        metre: f64,
    ) -> Option<Self> {
        let (bottom, top) = (zone.bounds.min.y, zone.bounds.max.y);
        let highest =
            top.min(level.map_or(bottom, |level| level.max(bottom)) + HIGHEST_FLOOR * metre);
        let span = [highest - SLACK * metre, bottom - BENEATH * metre];
        let planes = FxHashMap::default();
        let mut room = Self {
            scene,
            metre,
            span,
            usual_floor: bottom,
            anchor: zone.bounds.centre(),
            ceiling: top,
            planes,
            is_open_to_sky: false,
        };
        // Where a zone runs into a wall, a ray meets the inside of the wall's foot.
        let (backs, fronts): (Vec<Hit>, Vec<Hit>) = samples
            .iter()
            .filter_map(|&at| room.layers(at).next())
            .partition(|hit| hit.from_behind);
        let mut tops =
            if (fronts.len() as f64) < LOW_SHARE * backs.len() as f64 { backs } else { fronts };
        tops.sort_by(|a, b| a.point.y.total_cmp(&b.point.y));
        room.usual_floor = tops.get((LOW_SHARE * tops.len() as f64) as usize)?.point.y;
        for hit in &tops {
            *room.planes.entry(room.plane_of(hit)).or_default() += area;
        }
        let above = |hit: &Hit| {
            room.cast(hit.point + UP * HEIGHT * metre, UP, f64::INFINITY)
                .map_or(f64::INFINITY, |hit| hit.point.y)
        };
        let ceiling = median(
            tops.iter().filter(|hit| hit.point.y > room.usual_floor - SLACK * metre).map(above),
        )?;
        Some(Self {
            ceiling: ceiling.min(room.usual_floor + HIGHEST_CEILING * metre),
            is_open_to_sky: ceiling.is_infinite(),
            ..room
        })
    }

    fn cast(&self, from: Vec3, way: Vec3, reach: f64) -> Option<Hit> {
        let counts = |hit: &Hit| {
            self.scene.is_shown(hit.face) && !self.scene.world.look(hit.face).is_backdrop
        };
        self.scene.nearest_where(Ray::new(from, way, reach.max(0.0)), counts).0
    }

    /// The surfaces over one place, from the top down.
    fn layers(&self, at: Point) -> impl Iterator<Item = Hit> {
        let below = move |y: f64| self.cast(at_height(at, y), -UP, y - self.span[1]);
        std::iter::successors(below(self.span[0]), move |hit| {
            below(hit.point.y - SLACK * self.metre)
        })
        .take(MOST_LAYERS)
    }

    /// Its slope in hundredths, and its height over the anchor.
    fn plane_of(&self, hit: &Hit) -> [i64; 3] {
        let height = hit.normal.dot(hit.point - self.anchor) / (SAME_PLANE * self.metre);
        [100.0 * hit.normal.x, 100.0 * hit.normal.z, height].map(|value| value.round() as i64)
    }

    fn is_floor(&self, hit: &Hit) -> bool {
        let is_low = |hit: &Hit| hit.point.y < self.usual_floor + SAME_PLANE * self.metre;
        let is_table = || {
            let under: Vec<Hit> =
                self.layers(in_plan(hit.point)).filter(|it| it.point.y <= hit.point.y).collect();
            under.array_windows().any(|[above, floor]| {
                is_low(floor)
                    && above.from_behind
                    && above.point.y - floor.point.y > KNEE_ROOM * self.metre
            })
        };
        let is_broad = self
            .planes
            .get(&self.plane_of(hit))
            .is_some_and(|&area| area >= SMALLEST_PLATFORM * self.metre.powi(2));
        match self.scene.world.element(hit.face.node) {
            _ if is_low(hit) => true,
            Some(element) => FLOOR_CLASSES.contains(&element.plain_class()),
            None => is_broad && !is_table(),
        }
    }

    /// The place on the working plane, unless there is no floor there or it is inside something.
    pub fn free_point(&self, at: Point) -> Option<Vec3> {
        let point =
            self.layers(at).find(|hit| self.is_floor(hit))?.point + UP * HEIGHT * self.metre;
        let lifted = point + UP * SLACK * self.metre;
        let top =
            self.ceiling.min(self.usual_floor + LOWEST_CEILING * self.metre) - SLACK * self.metre;
        let is_buried = self.scene.shape_around(lifted, |face| self.scene.is_shown(face)).is_some()
            || self.cast(lifted, UP, LEAST_HEADROOM * self.metre).is_some()
            || self.cast(lifted, UP, top - lifted.y).is_some() && self.is_shut_in(lifted);
        (!is_buried).then_some(point)
    }

    /// The room's own walls reach its ceiling, and the sides of furniture mostly do not.
    fn is_shut_in(&self, point: Vec3) -> bool {
        let hits =
            headings(8).map(|pose| self.cast(point, pose.heading(), WIDEST_FURNITURE * self.metre));
        let Some(hits) = hits.collect::<Option<Vec<Hit>>>() else { return false };
        let high = Vec3 { y: self.ceiling - UNDER_CEILING * self.metre, ..point };
        let is_low = |hit: &&Hit| {
            self.cast(high, (hit.point - point).normalize(), hit.distance + SLACK * self.metre)
                .is_none()
        };
        hits.iter().all(|hit| hit.from_behind)
            || 2 * hits.iter().filter(is_low).count() > hits.len()
    }

    /// A zone may be drawn through its walls, or around a column.
    pub fn is_near_wall(&self, point: Vec3) -> bool {
        let high = (point.y + (TALLEST_FURNITURE - HEIGHT) * self.metre)
            .min(self.ceiling - UNDER_CEILING * self.metre);
        let (slack, reach) = (SLACK * self.metre, (FROM_WALLS - SLACK) * self.metre);
        [high, point.y].into_iter().all(|y| {
            self.scene.nearest_obstacle(in_plan(point), y..y + slack, reach, |_, _| true).is_some()
        })
    }
}
