//! The rooms that a model would have with one way up, at whatever size.

use crate::base::geometry::{Bounds, Vec3, centroid};
use crate::building::cloud::Peaks;
use crate::building::raycaster::Raycaster;
use crate::scene::Hit;
use cgmath::InnerSpace;

/// In metres. A hall is too tall to tell its unit, but shows that a model can be walked as it is.
const HALL_HEIGHTS: std::ops::RangeInclusive<f64> = 1.8..=20.0;
const NARROWEST_ROOM: f64 = 1.3;
const COLUMNS: usize = 64;
const SURFACES_IN_A_COLUMN: usize = 12;
/// Cosines to the way up: a scan's floor is at least this level, and its wall at most this.
const LEVEL: f64 = 0.95;
const UPRIGHT: f64 = 0.35;
/// Of eight ways out of a room, this many meet a wall.
const FEWEST_WALLS: usize = 5;
/// In shares of a room's height: where to look for walls, which is above the furniture, and where
/// seats and table tops are.
const WALL_HEIGHTS: [f64; 2] = [0.7, 0.6];
const FURNITURE_HEIGHTS: std::ops::Range<f64> = 0.12..0.4;
/// A gap below this share of its column's tallest is a slab or a shelf.
const LOWEST_GAP: f64 = 0.3;
/// Faces that point outwards make a board, not a room, if it is this many times as wide as high.
const FLATTEST_SHELL: f64 = 6.0;
/// So few columns tell nothing, and are not scaled up to the whole.
const FEWEST_COLUMNS: f64 = 12.0;
/// A floor and a ceiling that hold this share of a scan's points are as clear as can be.
const CLEAR_PEAKS: f64 = 0.3;

/// The gap between a floor and a ceiling along one ray. It is a room if the unit makes it the right size.
pub struct Cavity {
    pub height: f64,
    /// The shortest way across.
    pub width: f64,
    /// Its share of the model's whole inside.
    pub share: f64,
}

impl Cavity {
    /// Its share, or less if it is a shaft, which is more likely a room on its side.
    pub fn weight(&self) -> f64 {
        const TALLEST_SHAPE: f64 = 1.2;
        self.share * (TALLEST_SHAPE * self.width / self.height).min(1.0).powi(2)
    }
}

#[derive(Default)]
pub struct Cavities {
    pub found: Vec<Cavity>,
    /// From 1, if things stand on the floors, to -1, if they hang from the ceilings.
    pub furnishing: f64,
}

impl Cavities {
    /// The cavities that a person could walk in, if lengths were multiplied by this scale.
    pub fn halls(&self, scale: f64) -> impl Iterator<Item = &Cavity> {
        self.found.iter().filter(move |room| {
            HALL_HEIGHTS.contains(&(room.height * scale)) && room.width * scale >= NARROWEST_ROOM
        })
    }
}

pub fn in_mesh(rays: &Raycaster, triangles: &[[Vec3; 3]], bulk: &Bounds, up: Vec3) -> Cavities {
    let (mut random, mut rooms) = (fastrand::Rng::with_seed(2), Cavities::default());
    let (depth, mut columns, mut standing) = (bulk.size().dot(up).abs(), 0.0, 0.0);
    let top = bulk.centre().dot(up) + depth / 2.0;
    for column in 0..if triangles.is_empty() || depth == 0.0 { 0 } else { COLUMNS } {
        // Some go where the triangles are, since a building may be a speck on its site.
        let through = match column % 3 {
            0 => centroid(triangles[random.usize(..triangles.len())]),
            _ => bulk.at(Vec3::new(random.f64(), random.f64(), random.f64())),
        };
        let from = through + up * (top - 1.01 * depth - through.dot(up));
        let hits: Vec<Hit> =
            rays.pierce(from, up, 1e-4 * depth).take(SURFACES_IN_A_COLUMN).collect();
        let heights: Vec<f64> = hits.iter().map(|hit| hit.point.dot(up)).collect();
        // With no roof, the tops of the walls are the top of the model.
        let gap_above = |index: usize| heights.get(index + 1).unwrap_or(&top) - heights[index];
        let measured = 0..hits.len().min(SURFACES_IN_A_COLUMN - 1);
        let tallest = measured.clone().map(gap_above).fold(1e-3 * depth, f64::max);
        let (first, mut inside) = (rooms.found.len(), 0.0);
        for index in measured.filter(|&index| gap_above(index) >= LOWEST_GAP * tallest) {
            let (floor, height) = (&hits[index], gap_above(index));
            let width = (floor.normal.dot(up).abs() >= LEVEL)
                .then(|| {
                    WALL_HEIGHTS
                        .iter()
                        .find_map(|share| width_at(rays, floor.point + up * *share * height, up))
                })
                .flatten();
            let is_solid =
                !floor.from_behind && hits.get(index + 1).is_some_and(|top| top.from_behind);
            let width = width.filter(|width| !is_solid || *width < FLATTEST_SHELL * height);
            // What is open to the sky and has no walls is outside.
            if width.is_some() || index + 1 < hits.len() {
                inside += height;
            }
            rooms.found.extend(width.map(|width| Cavity { height, width, share: height }));
        }
        rooms.found[first..].iter_mut().for_each(|room| room.share /= inside);
        columns += f64::from(inside > 0.0);
        standing += furnishing(&heights);
    }
    rooms.found.iter_mut().for_each(|room| room.share /= f64::max(columns, FEWEST_COLUMNS));
    Cavities { furnishing: (standing / 2.0).tanh(), ..rooms }
}

/// `None` where there are too few walls around.
fn width_at(rays: &Raycaster, at: Vec3, up: Vec3) -> Option<f64> {
    let (first, second) = (Vec3::new(up.y, up.z, up.x), Vec3::new(up.z, up.x, up.y));
    let (mut walls, mut width) = (0, f64::INFINITY);
    for way in [first, second, (first + second).normalize(), (first - second).normalize()] {
        let hits = [way, -way].map(|way| rays.cast(at, way, f64::INFINITY));
        walls += hits.iter().flatten().filter(|hit| hit.normal.dot(up).abs() <= UPRIGHT).count();
        width =
            width.min(hits.iter().map(|hit| hit.map_or(f64::INFINITY, |hit| hit.distance)).sum());
    }
    (walls >= FEWEST_WALLS).then_some(width)
}

/// 1 if a column's tallest gap has something low beneath it, and -1 if it has that above it.
fn furnishing(heights: &[f64]) -> f64 {
    let gap = |index: &usize| heights[index + 1] - heights[*index];
    let Some(tallest) =
        (0..heights.len().saturating_sub(1)).max_by(|a, b| gap(a).total_cmp(&gap(b)))
    else {
        return 0.0;
    };
    let is_furniture =
        |thickness: f64| FURNITURE_HEIGHTS.contains(&(thickness / (thickness + gap(&tallest))));
    let below = heights[..tallest].iter().any(|low| is_furniture(heights[tallest] - low));
    let above = heights[tallest + 2..].iter().any(|high| is_furniture(high - heights[tallest + 1]));
    f64::from(below) - f64::from(above)
}

/// A scanned room shows as two peaks in a histogram of heights: its floor and its ceiling.
pub fn in_cloud(points: &[Vec3], bulk: &Bounds, up: Vec3) -> Cavities {
    let peaks = Peaks::across(points, bulk, up).0;
    let size = bulk.size();
    let width =
        [Vec3::new(up.y, up.z, up.x), Vec3::new(up.z, up.x, up.y)].map(|way| size.dot(way).abs());
    let width = width[0].min(width[1]);
    let pairs = peaks
        .iter()
        .enumerate()
        .flat_map(|(index, low)| peaks[index + 1..].iter().map(move |high| (low, high)));
    let rooms = pairs.map(|(low, high)| Cavity {
        height: high.height - low.height,
        width,
        share: (2.0 * (low.share * high.share).sqrt() / CLEAR_PEAKS).min(1.0),
    });
    // Two walls are peaks as well, but farther apart than the room is high.
    let best = rooms
        .filter(|room| (0.1 * size.dot(up).abs()..=1.2 * width).contains(&room.height))
        .max_by(|a, b| a.share.total_cmp(&b.share));
    Cavities { found: Vec::from_iter(best), furnishing: 0.0 }
}
