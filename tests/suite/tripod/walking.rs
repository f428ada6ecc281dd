//! Points are solid.

use super::flat::{Block, Flat, Vec3, entry};
use super::{scan_of, scanned, seeds, shell, two_storeys};
use crate::support::*;
use cgmath::{InnerSpace, Matrix};

/// The plane between the two faces of a wall.
fn middle_of([mut low, mut high]: Block) -> Block {
    let axis = if high[0] - low[0] < high[2] - low[2] { 0 } else { 2 };
    [low[axis], high[axis]] = [(low[axis] + high[axis]) / 2.0; 2];
    [low, high]
}

/// Whether any station saw the wall at this place, at chest height or beneath the ceiling. A wardrobe can hide it all.
fn was_scanned(flat: &Flat, [low, high]: Block, at: Vec3) -> bool {
    let axis = if high[0] - low[0] < high[2] - low[2] { 0 } else { 2 };
    let sees = |station: Vec3, y: f64| {
        let mut on_face = Vec3 { y, ..at };
        on_face[axis] = station[axis].clamp(low[axis], high[axis]);
        let way = on_face - station;
        let mut blocks = flat.walls.iter().chain(&flat.furniture);
        blocks.all(|&block| entry(station, way.normalize(), block) > way.magnitude() - 1e-6)
    };
    let heights = [1.0, flat.rooms[0][1][1] - 0.15];
    flat.stations.iter().any(|&station| heights.iter().any(|&y| sees(station, y)))
}

#[test]
fn no_random_walk_passes_a_scanned_wall() {
    for seed in seeds() {
        let ((flat, turn, folder), mut random) = (scanned(seed), fastrand::Rng::with_seed(seed));
        let stretch = |_| {
            let side = ["left", "right"][random.usize(..2)];
            let run = ["", "run", "jump"][random.usize(..3)];
            format!("{:.2} turn_{side}\n", 2.0 * random.f64())
                + &format!("0.2 forward {run}\n").repeat(8)
        };
        let script: String = (0..40).map(stretch).collect();
        let frames = folder.replay("s.ply", &script, "--set bob.height=0");
        let eyes: Vec<Vec3> =
            frames.iter().map(|it| turn.transpose() * Vec3::from(it.eye)).collect();
        let mut walked = 0.0;
        for &[from, to] in eyes.array_windows() {
            let length = (to - from).magnitude();
            let is_wall = |wall: &&Block| wall[0][1] < 1.0 && wall[1][1] > 2.0;
            for &wall in flat.walls.iter().filter(is_wall) {
                let meets = entry(from, (to - from).normalize(), middle_of(wall));
                let is_passed = meets <= length && length > 0.0;
                assert!(
                    !is_passed || !was_scanned(&flat, wall, to),
                    "{seed}: from {from:?} to {to:?}"
                );
            }
            walked += length;
        }
        assert!(walked > 20.0, "{seed}: {walked}");
    }
}

#[test]
fn stairs_are_climbed_and_the_hole_under_a_scanner_upstairs_is_crossed() {
    let folder = two_storeys();
    let top = folder.end("s.ply", "6 forward", "--at 0.7,1.6,0.55 --yaw -90");
    assert_near(top.eye, [8.78, 4.4, 0.55], 0.06);
    let across =
        folder.replay("s.ply", "2 forward", "--at 7.5,4.4,0.5 --yaw 180 --set bob.height=0");
    assert!(
        across.iter().all(|it| (it.eye[1] - 4.4).abs() < 0.06)
            && across.last().unwrap().eye[2] > 3.6
    );
    let bottom = folder.end("s.ply", "6 forward", "--at 7.5,4.4,0.55 --yaw 90");
    assert_near(bottom.eye, [0.22, 1.6, 0.55], 0.06);
}

#[test]
fn furniture_stops_the_body_unless_the_cloud_is_not_solid() {
    let table = [[3.0, 0.7, 0.0], [3.8, 0.75, 4.0]];
    let folder =
        scan_of([shell([[0.0; 3], [6.0, 2.5, 4.0]]), vec![table]].concat(), &[[1.5, 1.5, 2.0]]);
    let end = |world, options: &str| {
        folder.end(world, "5 forward", &format!("--at 1,1.6,2 --yaw -90 {options}")).eye
    };
    assert_near(end("s.ply", ""), [2.76, 1.6, 2.0], 0.06);
    assert!(end("s.ply", "--set movement.collision=false")[0] > 6.5);
    folder.write("off.txt", "EYE 1.6\nSOLID OFF\nPLACE s.ply\n");
    assert!(end("off.txt", "")[0] > 6.5);
}

#[test]
fn a_wall_that_wardrobes_hide_on_both_sides_stops_the_body_and_a_doorway_over_the_tripod_does_not()
{
    let wall = |z0, z1, y| [[3.0, y, z0], [3.15, 2.7, z1]];
    let rest = [wall(0.0, 2.8, 0.0), wall(2.8, 3.7, 2.05), wall(3.7, 5.0, 0.0)];
    let blocks = [shell([[0.0; 3], [6.15, 2.7, 5.0]]), rest.into()].concat();
    let wardrobes = [2.4, 3.15].map(|x| [[x, 0.0, 0.6], [x + 0.6, 2.0, 1.8]]);
    let hidden = scan_of([&blocks[..], &wardrobes].concat(), &[[1.2, 1.5, 1.3], [4.9, 1.5, 1.3]]);
    assert!(hidden.end("s.ply", "2 forward", "--at 2.7,1.6,0.7 --yaw -90").eye[0] < 3.0);
    let open = scan_of(blocks, &[[3.07, 1.5, 3.25]]);
    assert!(open.end("s.ply", "2 forward", "--at 1.5,1.6,3.25 --yaw -90").eye[0] > 5.0);
}

#[test]
fn a_low_window_whose_glass_left_no_points_stops_the_body_and_is_dimensioned() {
    let mut walls = shell([[0.0; 3], [6.0, 2.5, 4.0]]);
    let south =
        [[0.0, 0.0, 2.0, 2.5], [4.0, 0.0, 6.0, 2.5], [2.0, 0.0, 4.0, 0.25], [2.0, 2.2, 4.0, 2.5]];
    walls.splice(5.., south.map(|[x0, y0, x1, y1]| [[x0, y0, 4.0], [x1, y1, 4.2]]));
    let folder = scan_of(walls, &[[3.0, 1.5, 2.0]]);
    assert!(folder.end("s.ply", "3 forward", "--at 3,1.6,2 --yaw 180").eye[2] < 4.0);
    folder.run("plan s.ply --dimensions -o p.svg").succeeds();
    let widths = folder
        .read("p.svg")
        .split(['>', '<'])
        .filter_map(|it| it.parse().ok())
        .collect::<Vec<f64>>();
    assert_near(widths.try_into().unwrap(), [2.0; 3], 0.06);
}

#[test]
fn a_scanned_wall_has_a_clear_distance_to_the_one_that_faces_it() {
    let folder = scan_of(shell([[0.0; 3], [6.0, 2.5, 4.0]]), &[[2.5, 1.5, 2.0]]);
    for (view, clear) in [("--yaw -80", 6.0), ("--yaw 20", 4.0), ("--yaw -90 --pitch -40", 2.5)] {
        let seen = folder.end("s.ply", "0", &format!("--at 2,1.6,2 {view}")).looking_at;
        assert_near([seen["clearance"].as_f64().unwrap()], [clear], 0.025);
    }
}
