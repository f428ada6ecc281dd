//! Speeds, the bob, modes and the timing of scripts.

use crate::support::*;

fn field() -> Folder {
    Folder::with("w.txt", "BOX -99 -1 -99 99 0 99")
}

const STEADY: &str = "--set bob.height=0";

#[test]
fn speeds_are_those_of_the_settings() {
    let folder = field();
    let diagonal = 3.0 / 2f64.sqrt();
    for (script, eye) in [
        ("1 forward", [0.0, 0.4, -3.0]),
        ("1 back run", [0.0, 0.4, 6.0]),
        ("1 forward strafe_right", [diagonal, 0.4, -diagonal]),
        ("0.9 turn_left\nlook 0 70\n1 forward", [-3.0, 0.4, 0.0]),
        ("1 forward back", [0.0, 0.4, 0.0]),
        ("wheel 2\n1 strafe_left", [-3.0 * 1.44, 0.4, 0.0]),
    ] {
        assert_near(folder.end("w.txt", script, STEADY).eye, eye, 1e-6);
    }
    let turned = folder.end("w.txt", "0.9 turn_left\n2 look_up\n0.3 look_down", "");
    assert_near([turned.yaw, turned.pitch], [90.0, 60.0], 1e-6);

    folder.write("user/worldwalk/worldwalk.toml", "movement.walk_speed = 1");
    if cfg!(target_os = "linux") {
        assert_eq!(folder.end("w.txt", "1 forward", "").eye[2], -1.0);
    }
    folder
        .write("worldwalk.toml", "[movement]\nwalk_speed = 5")
        .write("other.toml", "[movement]\nwalk_speed = 7");
    for (options, z) in [
        ("", -5.0),
        ("--config other.toml", -7.0),
        ("--config other.toml --set movement.walk_speed=2", -2.0),
    ] {
        assert_eq!(folder.end("w.txt", "1 forward", options).eye[2], z);
    }
}

#[test]
fn a_walk_ends_in_the_same_pose_at_any_frame_rate() {
    let folder = Folder::with(
        "w.txt",
        "BOX -9 -1 -9 9 0 9\nBOX -2 0 -3 2 1 -2\nSTAIRS -5 0 -3 -2 0.5 3 -x 6",
    );
    let script = "0.77 forward turn_left\n0.31 jump strafe_left\nlook 31 -9\n1.013 forward run look_up\n0.05\n0.4 back crouch turn_right";
    let ends = [5, 30, 60, 240].map(|fps| folder.end("w.txt", script, &format!("--fps {fps}")));
    let pose = |end: &Frame| [end.eye[0], end.eye[1], end.eye[2], end.yaw, end.pitch];
    assert!(ends[0].eye[0] < -1.0);
    ends.iter().for_each(|end| assert_near(pose(end), pose(&ends[0]), 1e-9));
}

#[test]
fn the_bob_is_a_sine_wave_that_eases_to_rest() {
    let frames = field().replay("w.txt", "1.35 forward\n1 turn_left", "--fps 120");
    let (walking, resting) = frames.split_at(163);
    for frame in walking {
        assert_near([frame.eye[1]], [0.4 + 0.05 * (600.0 * frame.time).to_radians().sin()], 1e-6);
    }
    assert!(
        resting.windows(2).all(|pair| (0.0..0.007).contains(&(pair[0].eye[1] - pair[1].eye[1])))
    );
    assert!(resting[0].eye[1] > 0.44 && resting[30].eye[1] == 0.4);
}

#[test]
fn frames_fall_on_the_clock_and_between_steps() {
    let folder = field();
    let times = |script: &str, fps: u32| {
        folder
            .replay("w.txt", script, &format!("--fps {fps}"))
            .iter()
            .map(|frame| frame.time)
            .collect::<Vec<_>>()
    };
    assert_eq!(times("1 forward", 2), [0.0, 0.5, 1.0]);
    assert_eq!(times("0.5\n0.25 forward", 2), [0.0, 0.5, 0.75]);
    assert_eq!(times("pose 0 1 0 0 0\npose 0 2 0 0 0", 60), [0.0, 0.0]);
    assert_eq!(times("pose 0 1 0 0 0\n1", 1), [0.0, 1.0]);
    assert_eq!(times(&"0.004\n".repeat(250), 1), [0.0, 1.0]);
    assert_eq!(folder.end("w.txt", "1\nlook 30 -10", "--fps 1").yaw, 30.0);
    for frame in folder.replay("w.txt", "0.1 forward", "--fps 1000") {
        assert_near([frame.eye[2]], [-3.0 * frame.time], 1e-6);
    }
    assert_eq!(
        folder.write("s", "1 forward\n1").run("replay w.txt s").succeeds().out,
        "pose 0 0.4 -3 0 0\n"
    );
}

#[test]
fn scripts_read_as_typed_and_mistakes_are_located() {
    let folder = field();
    assert_near(
        folder
            .end("w.txt", "\u{feff}# é\r\n0,5\tForward // go\r\n.5\u{a0}forward, run", STEADY)
            .eye,
        [0.0, 0.4, -4.5],
        1e-6,
    );
    for (script, words) in [
        ("1 forward\n1 forwrad", "test.walk:2:3"),
        ("1 forwrad", "`forward`"),
        ("-1 forward", "negative"),
        ("1 left", "`turn_left`"),
        ("wait 1", "alone"),
        ("forward 1", "seconds forward"),
        ("pose 1 2 3", "pose x y z yaw pitch"),
        ("look nan 0", "`nan`"),
        ("86400\n1", "a day"),
        ("# nothing", "does nothing"),
    ] {
        folder.write("test.walk", script).run("replay w.txt test.walk").fails_with(words);
    }
    assert_eq!(
        folder.write("day", "86400").run("replay w.txt day").succeeds().out,
        "pose 0 0.4 0 0 0\n"
    );
    folder.run("replay w.txt day -o frames").fails_with("100,000 frames");
}

#[test]
fn flight_and_the_classic_walk_pass_through_walls() {
    let folder = Folder::with("w.txt", "BOX -9 -1 -9 9 0 9\nBOX -9 0 -2 9 9 -1");
    assert_near(
        folder.end("w.txt", "look 0 30\n1 forward\n1 jump", "--mode fly").eye,
        [0.0, 0.4 + 1.5 + 3.0, -3.0 * 0.75f64.sqrt()],
        1e-6,
    );
    assert_near(
        folder
            .end("w.txt", "look 0 30\n1 forward\n1", "--at 0,5,0 --set movement.collision=false")
            .eye,
        [0.0, 5.0, -3.0],
        1e-6,
    );
}

#[test]
fn an_orbit_keeps_the_model_in_the_middle() {
    let frames = Folder::with("w.txt", "SPHERE 4 4 4 6 6 6").replay(
        "w.txt",
        "1 turn_left look_down\nlook 40 50",
        "--mode orbit --fps 10",
    );
    let radius = |frame: &Frame| frame.eye.iter().map(|at| (at - 5.0).powi(2)).sum::<f64>().sqrt();
    for frame in &frames {
        assert_near(
            [radius(frame), frame.looking_at["distance"].as_f64().unwrap()],
            [radius(&frames[0]), radius(&frames[0]) - 1.0],
            0.01,
        );
    }
    assert_eq!(frames[10].yaw - frames[0].yaw, 140.0);
}

#[test]
fn changing_mode_never_makes_the_view_jump() {
    let folder = Folder::with("w.txt", "BOX -9 -1 -9 9 0 9\nBOX -9 0 -1.2 9 2 -0.9");
    // The flight ends inside the wall.
    let frames = folder.replay(
        "w.txt",
        "0.125 forward\nnext_mode\n0.225 forward\nnext_mode\n0.1\nnext_mode\n1",
        "--fps 120",
    );
    let mut modes: Vec<_> = frames.iter().map(|frame| frame.mode.as_str()).collect();
    modes.dedup();
    assert_eq!(modes, ["walk", "fly", "orbit", "walk"]);
    for pair in frames.windows(2) {
        assert_near(pair[0].eye, pair[1].eye, 0.03);
    }
    assert!((frames.last().unwrap().eye[2] + 1.05).abs() > 0.15 + 0.055);
}

#[test]
fn the_default_pace_follows_a_very_small_or_large_eye() {
    let folder = Folder::with("w.txt", TRIANGLE);
    let pace = |eye: f64, options: &str| {
        let frames =
            folder.replay("w.txt", "0.6 back", &format!("--eye {eye} --at 0,{eye},0 {options}"));
        [
            frames.last().unwrap().eye[2] / 0.6,
            frames.iter().map(|frame| frame.eye[1] - eye).fold(0.0, f64::max),
        ]
    };
    for (eye, scale) in [(0.05, 0.125), (0.2, 1.0), (4.0, 1.0), (8.0, 5.0), (1600.0, 1000.0)] {
        assert_near(pace(eye, ""), [3.0 * scale, 0.05 * scale], 1e-5 * scale);
    }
    assert_near(
        pace(1600.0, "--set movement.walk_speed=3 --set bob.height=0.05"),
        [3.0, 0.05],
        1e-5,
    );
    folder.run("config --init").succeeds();
    assert_near(pace(1600.0, ""), [3000.0, 50.0], 0.01);
}
