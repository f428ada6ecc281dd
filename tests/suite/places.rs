//! Doors that swing and slide, zones and views, and walks through the worlds that show them.

use crate::support::*;
use worldwalk::settings::{Action, Held, Settings};
use worldwalk::walk::{Event, Walk};

/// Two small rooms, with the door at z = 0 between them. The second has a niche beside it.
fn rooms(motion: &str) -> String {
    format!(
        "EYE 1.6\nSTART 0 0 2.6\nOBJECT leaf\nBOX 0 0.01 -0.02 1 2.1 0.02\nEND\nBOX -3 -1 -4 3 3 4\nCUT -1.6 0 0.1 1.6 2.5 3\nCUT -0.8 0 -3 0.8 2.5 -0.1\nCUT -2 0 -1 0 2.5 -0.1\nCUT -0.5 0 -1 0.5 2.1 1\nPLACE leaf AT -0.5 0 0 {motion}\nZONE far -2 0 -3 1 2 -0.1"
    )
}

const MOTIONS: [&str; 5] = ["SWING 90", "SWING -100", "SWING 170", "SLIDE 1 0 0", "SLIDE 0 2.05 0"];

#[test]
fn a_door_opens_as_you_come_and_shuts_behind_you() {
    for motion in MOTIONS {
        let folder = Folder::with("w.txt", rooms(motion));
        assert_eq!(folder.end("w.txt", "1", "").looking_at["line"], 4, "{motion}");
        for (script, z) in [
            ("2.5 forward", -2.776),
            ("2 forward run", -2.776),
            ("2.5 forward\nlook 180 0\n2.5 forward", 2.776),
        ] {
            let end = folder.end("w.txt", &format!("{script}\nlook 180 0\n1"), "");
            assert_near([end.eye[2]], [z], 1e-3);
            assert_near([end.looking_at["distance"].as_f64().unwrap()], [2.756], 1e-3);
        }
        // From right against it, on each side.
        for (z, yaw) in [(0.25, 0), (-0.25, 180)] {
            let end = folder.end("w.txt", &format!("pose 0 1.6 {z} {yaw} 0\n3 forward"), "");
            assert!(end.eye[2] * z < -0.5, "{motion} from {z}: {end:?}");
        }
    }
}

#[test]
fn a_door_is_solid_and_moves_in_its_own_axes() {
    let end =
        |motion: &str| Folder::with("w.txt", rooms(motion)).end("w.txt", "3 forward", "").eye[2];
    assert_near([end("SLIDE 0 0.2 0")], [0.244], 1e-3);
    let folder = Folder::with(
        "w.txt",
        "EYE 1.6\nBOX -9 -1 -9 9 0 9\nGROUP TURN 90 SLIDE 2 0 0\nBOX 0 0 -0.1 1 2 0.1\nEND\nGROUP AT 5 0 0 SWING 90\nBOX 0 0 -0.1 1 2 0.1\nEND",
    );
    // Its +x is the world's -z, and a positive swing takes +x there too.
    assert_eq!(folder.end("w.txt", "pose 0 1.6 0.5 0 0\n1", "").looking_at["distance"], 2.5);
    assert_eq!(folder.end("w.txt", "pose 6.2 1.6 -0.5 90 0\n1", "").looking_at["distance"], 1.1);
}

#[test]
fn random_walks_at_doors_never_stick_or_pass_a_wall_and_replay_at_any_rate() {
    for seed in 0..20 {
        let (mut random, folder) = (
            fastrand::Rng::with_seed(seed),
            Folder::with("w.txt", rooms(MOTIONS[seed as usize % MOTIONS.len()])),
        );
        let arrival = arrive(folder.load("w.txt").world.unwrap());
        let mut walk = Walk::new(arrival.building, Settings::default(), arrival.beginning);
        walk.record();
        let hold = |walk: &mut Walk, steps: u32, held: Held| {
            for _ in 0..steps {
                walk.advance_to(walk.clock() + 1.0, held);
                let [x, y, z]: [f64; 3] = walk.pose().eye.into();
                let spaces = [
                    [-1.38, 1.38, 0.32, 2.78],
                    [-0.58, 0.58, -2.78, -0.32],
                    [-1.78, 0.0, -0.78, -0.32],
                    [-0.8, 0.5, -1.0, 0.0],
                    [-0.5, 0.5, -0.4, 0.4],
                ];
                let is_inside = spaces
                    .iter()
                    .any(|[x0, x1, z0, z1]| (*x0..=*x1).contains(&x) && (*z0..=*z1).contains(&z));
                assert!(
                    is_inside && (0.7..2.5).contains(&y),
                    "walk {seed} left the rooms at {x} {y} {z}"
                );
            }
        };
        let face = |walk: &mut Walk, [x, z]: [f64; 2], astray: f64| {
            let pose = walk.pose();
            walk.apply(Event::Look {
                yaw: (pose.eye.x - x).atan2(pose.eye.z - z).to_degrees() + astray - pose.yaw,
                pitch: 0.0,
            });
        };
        for round in 0..6 {
            for _ in 0..10 {
                face(
                    &mut walk,
                    [random.f64() * 2.0 - 1.5, random.f64() - 0.6],
                    90.0 * (random.f64() - 0.5),
                );
                let odds = [
                    (Action::Forward, 0.7),
                    (Action::StrafeLeft, 0.3),
                    (Action::Run, 0.3),
                    (Action::Jump, 0.1),
                    (Action::Crouch, 0.1),
                ];
                let held = odds
                    .into_iter()
                    .filter(|&(_, odds)| random.f64() < odds)
                    .map(|(action, _)| action)
                    .collect();
                hold(&mut walk, random.u32(5..70), held);
            }
            // Someone who just makes for the far end of a room, by way of the doorway, gets there.
            let side = if round % 2 == 0 { 1.0 } else { -1.0 };
            let arrives = (0..200).any(|_| {
                let eye = walk.pose().eye;
                let is_lined_up = eye.x.abs() < 0.2 || eye.z * side > 0.9;
                face(
                    &mut walk,
                    if is_lined_up { [0.1, 3.0 * side] } else { [0.1, 0.6 * eye.z.signum()] },
                    0.0,
                );
                hold(&mut walk, 6, [Action::Forward].into_iter().collect());
                walk.pose().eye.z * side > 2.0
            });
            assert!(
                arrives,
                "walk {seed} is stuck at {:?} with {:?}",
                walk.pose().eye,
                walk.scene.state.ajar
            );
        }
        for fps in [7, 144].into_iter().filter(|_| seed < 5) {
            let end =
                folder.end("w.txt", &walk.recorded_script().unwrap(), &format!("--fps {fps}"));
            assert_near(end.eye, walk.pose().eye.into(), 1e-6);
        }
    }
}

#[test]
fn a_restart_zone_sends_the_feet_back_however_thin_it_is() {
    let folder = Folder::with(
        "w.txt",
        "EYE 1.6\nSTART 0 0 0 0\nBOX -1 -40 -2 1 0 2\nBOX 1 -1 -1 9 0 1\nZONE pit -9 -30 -30 9 -29.999 -2 RESTART\nZONE below 1 -1 -1 9 0 1 RESTART",
    );
    assert_eq!(folder.end("w.txt", "1 forward\n4", "").eye, [0.0, 1.6, 0.0]);
    assert_near(folder.end("w.txt", "1 strafe_right\n1", "").eye, [3.0, 1.6, 0.0], 1e-6);
}

#[test]
fn views_and_zones_go_with_their_objects_and_through_convert() {
    let text = "EYE 1.6\nBOX -20 -1 -20 20 0 20\nOBJECT flat\nZONE \"sitting room\" 1 0 -1 3 2 1\nVIEW door 2 1.6 0 10 -5\nGROUP SWING 90\nBOX 5 0 0 6 2 0.1\nEND\nEND\nPLACE flat\nPLACE flat AT 0 0 -9 TURN 90\nVIEW above 0 30 0 0 -90";
    let folder = Folder::with("w.txt", text);
    for name in ["w.txt", "w.glb", "back.txt"] {
        folder
            .run(&format!("convert w.txt {} --force", name.replace("w.txt", "other.txt")))
            .succeeds();
        assert_eq!(
            folder.check(name)["zones"],
            serde_json::json!([{"name": "sitting room"}, {"name": "sitting room 2"}])
        );
        let view = folder.end(name, "0", "--at 'door 2'");
        assert_near(
            [view.eye[0], view.eye[2], view.yaw, view.pitch],
            [0.0, -11.0, 100.0, -5.0],
            1e-6,
        );
        assert_near(folder.end(name, "0.5", "--at 'sitting room 2'").eye, [0.0, 1.6, -11.0], 0.5);
        let keys = ["view_1\n1", "view_2\n1", "view_9\n1"]
            .map(|script| folder.end(name, script, "--at 9,1.6,9"));
        assert_eq!(
            keys.each_ref().map(|end| end.eye.map(f64::round)),
            [[2.0, 2.0, 0.0], [0.0, 2.0, -11.0], [9.0, 2.0, 9.0]]
        );
        assert_eq!(folder.end(name, "view_3\n2", "").eye[1], 30.0);
    }
    assert_eq!(folder.scene("w.glb").doors().all.len(), 2);
    folder.run("check w.txt --at dor").fails_with("did you mean `door`");
}

#[test]
fn a_shut_door_keeps_the_sun_out() {
    let folder = Folder::with(
        "w.txt",
        format!("{}\nCUT -9 0 1 9 9 9\nCUT -9 0 0.1 9 9 9\nDAYLIGHT 180 30", rooms("SWING 90")),
    );
    let floor = |options: &str| {
        centre(&folder.render_lit(&format!(
            "w.txt --at 0,1,-1 --pitch -90 --set render.adapt=false {options}"
        )))[1]
    };
    assert!(floor("") < 10.0 && floor("--hide leaf") > 100.0);
}

/// A script that walks from a start straight to each point in turn. One with a third number is jumped to.
fn through(mut from: [f64; 3], points: &[&[f64]]) -> String {
    let mut script = String::new();
    for point in points {
        let (dx, dz) = (point[0] - from[0], point[1] - from[1]);
        let (yaw, seconds) = ((-dx).atan2(-dz).to_degrees(), dx.hypot(dz) / 3.0);
        let run_up = point.get(2).map_or(seconds, |metres| metres / 3.0);
        script += &format!("look {} 0\n{run_up} forward\n", yaw - from[2]);
        if point.len() > 2 {
            script += &format!("0.05 forward jump\n{} forward\n0.6\n", seconds - run_up - 0.05);
        }
        from = [point[0], point[1], yaw];
    }
    script + "0.5"
}

#[test]
fn the_house_can_be_walked_to_its_bedroom_at_any_ceiling_height() {
    let folder = Folder::with_shipped_files();
    let way: [&[f64]; 9] = [
        &[6.2, 3.0],
        &[6.2, -1.6],
        &[7.85, -1.6],
        &[7.85, -5.2],
        &[6.75, -5.2],
        &[6.75, -1.1],
        &[3.5, -1.1],
        &[3.5, 2.0],
        &[3.4, 2.0],
    ];
    let start = folder.end("worlds/house.txt", "0", "");
    for (options, floor) in [("", 2.9), ("--let H=3.4", 3.7)] {
        let end = folder.end(
            "worlds/house.txt",
            &through([start.eye[0], start.eye[2], start.yaw], &way),
            options,
        );
        assert_near(end.eye, [3.4, floor + 1.6, 2.0], 0.15);
    }
    for options in ["H=2.3", "H=3.4", "S=7.8", "K=-2.5"] {
        folder.run(&format!("check --strict worlds/house.txt --let {options}")).succeeds();
    }
    assert!(
        folder.read("worlds/house.txt").lines().count() <= 130
            && folder.read("worlds/temple.txt").lines().count() <= 35
    );
}

#[test]
fn the_temple_can_be_climbed_to_its_gallery() {
    let folder = Folder::with_shipped_files();
    let turn = |step: u32| (f64::from(step) * 20.0).to_radians().sin_cos();
    let spiral: Vec<[f64; 2]> =
        (0..=37).map(turn).map(|(sin, cos)| [1.05 * cos, -1.05 * sin]).collect();
    let way: Vec<&[f64]> = [&[0.0, 10.0][..], &[0.0, 4.0], &[1.05, 2.0]]
        .into_iter()
        .chain(spiral.iter().map(|point| &point[..]))
        .chain([&[5.0, -0.7][..]])
        .collect();
    let start = folder.end("worlds/temple.txt", "0", "");
    let end = folder.end(
        "worlds/temple.txt",
        &through([start.eye[0], start.eye[2], start.yaw], &way),
        "",
    );
    assert_near(end.eye, [5.0, 7.6, -0.7], 0.3);
}

#[test]
fn the_level_can_be_won_and_lost() {
    let folder = Folder::with_shipped_files();
    let way: [&[f64]; 10] = [
        &[1.2, -3.0],
        &[1.2, -6.5, 0.9],
        &[-1.2, -10.0, 1.1],
        &[1.2, -13.5, 1.1],
        &[-1.2, -17.0, 1.1],
        &[0.0, -20.4, 1.0],
        &[0.0, -25.4],
        &[0.0, -27.4, 0.0],
        &[0.0, -29.4, 0.0],
        &[0.0, -31.4, 0.0],
    ];
    assert_near(
        folder.end("worlds/level.txt", &through([0.0, -1.0, 0.0], &way), "").eye,
        [0.0, 3.7, -31.4],
        0.3,
    );
    assert_eq!(folder.end("worlds/level.txt", "1.2 forward\n2", "").eye, [0.0, 1.6, -1.0]);
}
