//! Random flats of boxes, and what a scanner on a tripod sees of them.

use cgmath::{InnerSpace, Matrix3, Vector3};
use rayon::prelude::*;

pub type Vec3 = Vector3<f64>;
/// The lowest corner, and the highest.
pub type Block = [[f64; 3]; 2];

/// In degrees: between one beam and the next, and how far down the scanner looks.
const BEAMS: f64 = 0.4;
const LOWEST_BEAM: f64 = -60.0;
const NOISE: f64 = 0.005;
const STRAYS: f64 = 0.001;

pub struct Door {
    /// The middle of its sill.
    pub at: Vec3,
    pub width: f64,
}

#[derive(Default)]
pub struct Flat {
    pub rooms: Vec<Block>,
    pub doors: Vec<Door>,
    pub walls: Vec<Block>,
    pub furniture: Vec<Block>,
    pub stations: Vec<Vec3>,
}

/// How far a point is from a block, on a plan.
pub fn away(at: Vec3, [low, high]: Block) -> f64 {
    (at.x - at.x.clamp(low[0], high[0])).hypot(at.z - at.z.clamp(low[2], high[2]))
}

/// The distance at which a ray enters a block.
pub fn entry(from: Vec3, way: Vec3, [low, high]: Block) -> f64 {
    let (mut near, mut far) = (0.0f64, f64::MAX);
    for axis in 0..3 {
        let [a, b] = [low, high].map(|side| (side[axis] - from[axis]) / way[axis]);
        (near, far) = (near.max(a.min(b)), far.min(a.max(b)));
    }
    if near <= far { near } else { f64::INFINITY }
}

impl Flat {
    /// Three to six rooms. Each comes of splitting the largest by a wall that has a door in it.
    pub fn new(random: &mut fastrand::Rng) -> Self {
        let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
        let [x, y, z] = [between(7.0, 11.0), between(2.4, 3.0), between(6.0, 9.0)];
        let mut flat = Self { rooms: vec![[[0.0; 3], [x, y, z]]], ..Self::default() };
        for (axis, side) in [(0, x), (1, y), (2, z)] {
            for start in [-0.3, side] {
                let mut wall = [[-0.3; 3], [x + 0.3, y + 0.3, z + 0.3]];
                (wall[0][axis], wall[1][axis]) = (start, start + 0.3);
                flat.walls.push(wall);
            }
        }
        let count = between(3.0, 7.0) as usize;
        for _ in 0..100 {
            flat.rooms.sort_by(|a, b| area(*b).total_cmp(&area(*a)));
            let [low, high] = flat.rooms[0];
            let [across, along] = if high[0] - low[0] > high[2] - low[2] { [0, 2] } else { [2, 0] };
            let (start, width) =
                (between(low[across] + 2.0, high[across] - 2.2), between(0.75, 1.1));
            let (mut wall, jamb) =
                ([low, high], between(low[along] + 0.15, high[along] - 0.15 - width));
            (wall[0][across], wall[1][across]) = (start, start + between(0.08, 0.25));
            let blocks_door =
                flat.doors.iter().any(|door| away(door.at, wall) < door.width / 2.0 + 0.15);
            if flat.rooms.len() == count || high[across] - low[across] < 4.2 || blocks_door {
                continue;
            }
            let (mut parts, mut other, mut at) = ([wall; 3], [low, high], Vec3::new(0.0, 0.0, 0.0));
            (parts[0][1][along], parts[1][0][along], parts[2][0][1]) =
                (jamb, jamb + width, between(2.0, 2.15));
            (flat.rooms[0][1][across], other[0][across]) = (wall[0][across], wall[1][across]);
            (at[across], at[along]) =
                ((wall[0][across] + wall[1][across]) / 2.0, jamb + width / 2.0);
            flat.walls.extend(parts);
            flat.rooms.push(other);
            flat.doors.push(Door { at, width });
        }
        for [low, high] in flat.rooms.clone() {
            let middle = |axis: usize| (low[axis] + high[axis]) / 2.0;
            let station = Vec3::new(
                middle(0) + between(-0.3, 0.3),
                between(1.3, 1.6),
                middle(2) + between(-0.3, 0.3),
            );
            flat.stations.push(station);
            // A wardrobe, a bed, a cabinet and a table, each against a wall if it leaves the ways clear.
            for [width, height, depth] in
                [[1.2, 2.0, 0.6], [2.0, 0.5, 1.4], [0.8, 1.1, 0.45], [1.2, 0.75, 0.8]]
            {
                let [across, along] = if between(0.0, 1.0) < 0.5 { [0, 2] } else { [2, 0] };
                let mut thing = [[0.0; 3], [height; 3]];
                thing[0][along] = between(low[along], high[along] - width);
                thing[0][across] =
                    if between(0.0, 1.0) < 0.5 { low[across] } else { high[across] - depth };
                (thing[1][along], thing[1][across]) =
                    (thing[0][along] + width, thing[0][across] + depth);
                let doors = flat.doors.iter().filter(|door| away(door.at, [low, high]) < 0.2);
                let mut way = doors.flat_map(|door| {
                    (0..=10).map(|at| door.at + (station - door.at) * f64::from(at) / 10.0)
                });
                if way.all(|at| away(at, thing) > 0.8) {
                    flat.furniture.push(thing);
                }
            }
        }
        flat
    }

    /// Each beam's range has Gaussian noise. A stray is anywhere in the space that its beam crosses.
    pub fn scan(&self) -> Vec<Vec3> {
        let blocks = [&self.walls[..], &self.furniture].concat();
        let (columns, rows) = ((360.0 / BEAMS) as u64, ((90.0 - LOWEST_BEAM) / BEAMS) as u64);
        let column = |index: u64| {
            let (from, mut random) =
                (self.stations[(index / columns) as usize], fastrand::Rng::with_seed(index));
            let (sin, cos) = ((index as f64 + 0.3) * BEAMS).to_radians().sin_cos();
            let is_ahead = |&[low, high]: &Block| {
                entry(
                    from,
                    Vec3::new(cos, 1e-9, sin),
                    [[low[0], -1e9, low[2]], [high[0], 1e9, high[2]]],
                )
                .is_finite()
            };
            let ahead: Vec<Block> = blocks.iter().copied().filter(is_ahead).collect();
            (0..rows).filter_map(move |row| {
                let (rise, out) = (LOWEST_BEAM + (row as f64 + 0.3) * BEAMS).to_radians().sin_cos();
                let way = Vec3::new(cos * out, rise, sin * out).normalize();
                let range = ahead
                    .iter()
                    .map(|&block| entry(from, way, block))
                    .fold(f64::INFINITY, f64::min);
                let noise = (-2.0 * (1.0 - random.f64()).ln()).sqrt()
                    * (std::f64::consts::TAU * random.f64()).cos();
                let range = if random.f64() < STRAYS {
                    range * random.f64().cbrt()
                } else {
                    range + NOISE * noise
                };
                range.is_finite().then_some(from + way * range)
            })
        };
        (0..columns * self.stations.len() as u64).into_par_iter().flat_map_iter(column).collect()
    }
}

pub fn area([low, high]: Block) -> f64 {
    (high[0] - low[0]) * (high[2] - low[2])
}

/// The points as a binary PLY, after a turn.
pub fn ply(points: &[Vec3], turn: Matrix3<f64>) -> Vec<u8> {
    let properties = "property float x\nproperty float y\nproperty float z";
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\n{properties}\nend_header\n",
        points.len()
    );
    let numbers = points.iter().flat_map(|point| Into::<[f64; 3]>::into(turn * point));
    header.bytes().chain(numbers.flat_map(|it| (it as f32).to_le_bytes())).collect()
}
