//! Point clouds as buildings, on scans that are made here as a tripod scanner would make them.

mod flat;
mod renovation;
mod rooms;
mod upright;
mod walking;

use crate::support::Folder;
use cgmath::{Deg, Matrix3};
use flat::{Block, Flat, Vec3};

/// `WORLDWALK_FLATS=100` makes the random tests longer.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("WORLDWALK_FLATS").map_or(3, |count| count.parse().unwrap())
}

/// A random flat, the turn that it was given, and a folder with its scan as `s.ply`.
fn scanned(seed: u64) -> (Flat, Matrix3<f64>, Folder) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (flat, turn) = (Flat::new(&mut random), Matrix3::from_angle_y(Deg(360.0 * random.f64())));
    let folder = Folder::with("s.ply", flat::ply(&flat.scan(), turn));
    (flat, turn, folder)
}

/// The floor, the ceiling and the four walls around a space, each 0.2 thick.
fn shell([low, high]: Block) -> Vec<Block> {
    let side = |at: usize| {
        let (mut wall, axis) = ([low.map(|it| it - 0.2), high.map(|it| it + 0.2)], at / 2);
        if at.is_multiple_of(2) {
            wall[1][axis] = low[axis]
        } else {
            wall[0][axis] = high[axis]
        }
        wall
    };
    (0..6).map(side).collect()
}

/// A folder with the scan of these blocks as `s.ply`.
fn scan_of(walls: Vec<Block>, stations: &[[f64; 3]]) -> Folder {
    let flat = Flat {
        walls,
        stations: stations.iter().copied().map(Vec3::from).collect(),
        ..Flat::default()
    };
    Folder::with("s.ply", flat::ply(&flat.scan(), Matrix3::from_angle_y(Deg(0.0))))
}

/// A hall of 9 × 4 with a flight of 16 steps along its north wall, up to a floor at 2.8 with a well in it.
fn two_storeys() -> Folder {
    let mut blocks = shell([[0.0; 3], [9.0, 5.3, 4.0]]);
    blocks.extend([[[0.0, 2.55, 1.1], [9.0, 2.8, 4.0]], [[6.0, 2.55, 0.0], [9.0, 2.8, 1.1]]]);
    let step =
        |at: u32| [[2.0 + 0.25 * f64::from(at), 0.0, 0.0], [6.0, 0.175 * f64::from(at + 1), 1.1]];
    blocks.extend((0..16).map(step));
    scan_of(blocks, &[[0.8, 1.5, 0.7], [5.0, 1.5, 2.6], [7.5, 4.3, 2.0], [3.0, 4.3, 2.6]])
}
