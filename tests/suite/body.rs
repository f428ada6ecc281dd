//! The body. Worlds are written in eye heights, and each test runs at two sizes and three frame rates.

use crate::support::*;

const FLOOR: &str = "BOX -300 -1 -300 300 0 300\n";

struct Trial {
    h: f64,
    fps: u32,
}

impl Trial {
    fn folder(&self, shapes: &str) -> Folder {
        Folder::with(
            "w.txt",
            format!(
                "EYE {0}\nSTART 0 0 0\nCOLUMNS x y z\nQUADS\nOBJECT all\n{shapes}\nEND\nPLACE all SCALE {0}",
                self.h
            ),
        )
    }

    /// The frames, with the eye in eye heights.
    fn walk(&self, shapes: &str, script: &str, options: &str) -> Vec<Frame> {
        let mut frames = self.folder(&format!("{FLOOR}{shapes}")).replay(
            "w.txt",
            script,
            &format!("--fps {} {options}", self.fps),
        );
        frames.iter_mut().for_each(|frame| frame.eye = frame.eye.map(|at| at / self.h));
        frames
    }

    fn end(&self, shapes: &str, script: &str) -> [f64; 3] {
        self.walk(shapes, script, "").pop().unwrap().eye
    }

    /// A script line that covers this many eye heights.
    fn go(&self, distance: f64, actions: &str) -> String {
        format!("{} {actions}\n", distance * self.h / 3.0)
    }

    #[track_caller]
    fn assert_still(&self, frames: &[Frame], from: f64) {
        let still: Vec<_> = frames.iter().filter(|frame| frame.time >= from).collect();
        assert!(still.len() > 2);
        still.iter().for_each(|frame| assert_near(frame.eye, still[0].eye, 1e-4));
    }
}

fn trials() -> impl Iterator<Item = Trial> {
    [0.4, 1.6].into_iter().flat_map(|h| [5, 60, 240].map(|fps| Trial { h, fps }))
}

pub fn wall([x1, z1]: [f64; 2], [x2, z2]: [f64; 2]) -> String {
    format!("{x1} 0 {z1}\n{x2} 0 {z2}\n{x2} 3 {z2}\n{x1} 3 {z1}\n")
}

#[test]
fn nothing_passes_a_thin_wall_or_a_sharp_corner_and_the_eye_rests_there() {
    let (flat, spread) = (wall([-9.0, -2.0], [9.0, -2.0]), 10f64.to_radians());
    let corner =
        [-1.0, 1.0].map(|side| wall([0.0, -4.0], [side * 8.0 * spread.tan(), 4.0])).concat();
    for trial in trials() {
        for (shapes, turn, stop) in
            [(&flat, 0, -2.0 + 0.14), (&corner, 7, -4.0 + 0.14 / spread.sin())]
        {
            for speed in [3, 150] {
                let frames = trial.walk(
                    shapes,
                    &format!("look {turn} 0\n30 forward run\n1"),
                    &format!("--set movement.walk_speed={speed}"),
                );
                assert!(frames.iter().all(|frame| frame.eye[2] > stop - 1e-4));
                assert_near(frames.last().unwrap().eye, [0.0, 1.0, stop], 1e-4);
                trial.assert_still(&frames, 2.0);
            }
        }
    }
}

#[test]
fn a_wall_of_many_triangles_is_slid_along_without_snagging() {
    for turn in [0.0, 27.0f64] {
        let (sin, cos) = turn.to_radians().sin_cos();
        let point = |column: i32, row: i32| {
            let along = f64::from(column) / 7.0 - 1.0;
            format!(
                "{} {} {}\n",
                along * cos - 0.3 * sin,
                f64::from(row) / 7.0,
                -along * sin - 0.3 * cos
            )
        };
        let tiles: String = (0..1260)
            .map(|tile| (tile / 9, tile % 9))
            .map(|(x, y)| {
                [point(x, y), point(x + 1, y), point(x + 1, y + 1), point(x, y + 1)].concat()
            })
            .collect();
        for trial in trials() {
            let frames = trial.walk(&tiles, &format!("look {} 0\n3 forward", turn - 45.0), "");
            for pair in frames.windows(2).filter(|pair| pair[0].time >= 0.2) {
                let moved = (pair[1].eye[0] - pair[0].eye[0])
                    .hypot(pair[1].eye[2] - pair[0].eye[2])
                    * trial.h;
                assert_near([moved / (pair[1].time - pair[0].time) / 3.0], [0.5f64.sqrt()], 0.005);
            }
        }
    }
}

#[test]
fn stairs_are_climbed_and_descended_on_the_ground_with_a_smooth_eye() {
    for trial in trials() {
        for (rise, tread) in [(0.11, 0.17), (0.24, 0.3), (0.24, 1.0)] {
            let (top, end) = (6.0 * rise, -1.0 - 6.0 * tread);
            let stairs = format!("STAIRS -1 0 -1 1 {top} {end} -z 6\nBOX -1 0 {end} 1 {top} -20");
            let up = trial.go(10.0, "forward") + "1\n";
            assert_near(trial.end(&stairs, &up), [0.0, 1.0 + top, -10.0], 1e-4);
            let frames = trial.walk(
                &stairs,
                &format!("{up}{}1", trial.go(10.0, "back")),
                "--set bob.height=0",
            );
            assert!(frames.iter().all(|frame| frame.grounded));
            assert_near(frames.last().unwrap().eye, [0.0, 1.0, 0.0], 1e-4);
            assert!(
                trial.fps < 240
                    || frames
                        .windows(2)
                        .all(|pair| (pair[1].eye[1] - pair[0].eye[1]).abs() < rise / 3.0)
            );
        }
    }
}

#[test]
fn stairs_with_the_headroom_of_a_real_house_are_passed_both_ways() {
    // At h = 1.6, the ceiling is 1.95 above the noses of the steps.
    let stairs = "STAIRS -1 0 -1 1 1.75 -3.5 -z 14\nBOX -1 0 -3.5 1 1.75 -9\n-1 1.344 -1\n1 1.344 -1\n1 3.094 -3.5\n-1 3.094 -3.5";
    for trial in trials() {
        let up = trial.go(5.0, "forward");
        assert_near(trial.end(stairs, &format!("{up}1")), [0.0, 2.75, -5.0], 0.05);
        assert_near(
            trial.end(stairs, &format!("{up}{}1", trial.go(5.0, "back"))),
            [0.0, 1.0, 0.0],
            0.1,
        );
    }
}

#[test]
fn the_head_ducks_under_a_floor_that_stairs_pass_close_to() {
    // The floor above ends 1.05 over the fourth tread, and the body is 1.1 tall.
    let stairs =
        "STAIRS -1 0 -1 1 1.75 -3.5 -z 14\nBOX -1 0 -3.5 1 1.75 -9\nBOX -9 1.55 3 9 1.75 -1.65";
    for trial in trials() {
        let up = trial.go(6.0, "forward");
        assert_near([trial.end(stairs, &format!("{up}1"))[1]], [2.75], 1e-3);
        let back = trial.end(stairs, &format!("{up}{}1", trial.go(7.0, "back")));
        assert!((back[1] - 1.0).abs() < 1e-3 && back[2] > -0.5, "{back:?}");
        // On a level floor, a low beam is still in the way.
        assert!(trial.end("BOX -9 0.95 -1 9 3 -3", "2 forward")[2] > -1.0);
    }
}

#[test]
fn the_end_of_a_steep_groove_is_no_wall() {
    for trial in trials() {
        assert!(
            trial.end(
                "RAMP -2 0 -1 0 4 1 -x\nRAMP 0 0 -1 2 4 1 +x",
                &format!("pose 0 {} 0 0 0\n1\n3 forward", 1.2 * trial.h)
            )[2] < -4.0
        );
    }
}

#[test]
fn a_ledge_blocks_and_a_jump_clears_it() {
    for trial in trials() {
        let ledge = "BOX -9 0 -1 9 0.4 -99";
        assert_near(trial.end(ledge, "2 forward\n1"), [0.0, 1.0, -0.86], 1e-3);
        let [_, y, z] = trial.end(ledge, "2 forward\n0.1 jump forward\n1 forward\n1");
        assert!((y - 1.4).abs() < 1e-4 && z < -1.5);
    }
    let jump = Trial { h: 1.6, fps: 120 }.walk("", "0.1 jump\n1", "");
    assert_near([jump.iter().map(|frame| frame.eye[1]).fold(0.0, f64::max)], [1.6], 1e-3);
    assert_near(
        [jump.iter().filter(|frame| !frame.grounded).count() as f64 / 120.0],
        [2.0 * (2.0 * 0.6 / 6.1f64).sqrt()],
        0.01,
    );
}

#[test]
fn a_45_degree_ramp_is_climbed_and_stood_on_and_a_60_degree_one_is_not() {
    for trial in trials() {
        let ramp = "RAMP -9 0 -1 9 4 -5 -z\nBOX -9 0 -5 9 4 -99";
        assert_near(trial.end(ramp, &(trial.go(10.0, "forward") + "1")), [0.0, 5.0, -10.0], 1e-4);
        let halfway = trial.walk(ramp, &(trial.go(3.0, "forward") + "4"), "");
        trial.assert_still(&halfway, 2.2);
        assert!(halfway.iter().all(|frame| frame.grounded) && halfway.last().unwrap().eye[1] > 2.9);

        let steep = format!("RAMP -99 0 -1 99 {} -5 -z", 4.0 * 3f64.sqrt());
        let pushing = trial.walk(&steep, "5 forward run", "--set bob.height=0");
        assert!(pushing.iter().all(|frame| frame.eye[1] < 1.001));
        trial.assert_still(&pushing, 1.0);
        assert!(trial.walk(&steep, "9 forward jump", "").iter().all(|frame| frame.eye[1] < 1.9));
    }
}

#[test]
fn a_narrow_door_is_passed_and_a_low_gap_needs_a_crouch() {
    for trial in trials() {
        let doorway = |half: f64| format!("BOX -9 0 -1 9 3 -1.3\nCUT -{half} 0 0 {half} 1.3 -2");
        assert!(trial.end(&doorway(0.175), "3 forward")[2] < -3.0);
        assert!(trial.end(&doorway(0.175), "look 6 0\n3 forward")[2] < -3.0);
        assert!(trial.end(&doorway(0.12), "3 forward")[2] > -1.0);

        let (gap, into) = ("BOX -9 0.8 -1 9 3 -3", trial.go(2.0, "forward crouch"));
        assert_near(trial.end(gap, "2 forward\n1"), [0.0, 1.0, -0.86], 1e-4);
        assert_near(trial.end(gap, &format!("{into}1")), [0.0, 0.5, -2.0], 1e-4);
        assert!(
            trial
                .walk(gap, &format!("{into}2 jump"), "")
                .iter()
                .all(|frame| frame.eye[2] > -1.0 || frame.eye[1] < 0.73)
        );
        assert_near(
            trial.end(gap, &format!("{into}{}1", trial.go(2.0, "forward"))),
            [0.0, 1.0, -4.0],
            1e-4,
        );
    }
}

#[test]
fn the_picture_never_shows_what_is_behind_a_wall_or_a_low_ceiling() {
    let room = "COLOR 0 1 0\nBOX -2 -1 -2 2 2 2\nCUT -1 0 -1 1 1.11 1";
    let looks: String = (0..24)
        .map(|_| "0.1 forward\nlook 75 50\n0.1\nlook -75 -130\n0.1 forward jump\nlook 17 80\n")
        .collect();
    for h in [0.4, 1.6] {
        for fov in [60, 140] {
            let folder = Trial { h, fps: 20 }.folder(&room.replace("CUT", "COLOR 0 0 1\nCUT"));
            folder.write("s.walk", format!("look 40 0\n1 forward\n{looks}"));
            folder.run(&format!("replay w.txt s.walk -o f --fps 20 --size 96x40 --set camera.fov={fov} --set render.antialias=false")).succeeds();
            assert!((0..=164).all(|frame| {
                folder
                    .picture(&format!("f/{frame:05}.png"))
                    .pixels()
                    .all(|pixel| pixel.0 == [0, 0, 255])
            }));
        }
    }
}

#[test]
fn what_is_not_solid_spins_or_is_hidden_lets_the_walker_through() {
    let trial = Trial { h: 1.6, fps: 60 };
    let door = "BOX -9 0 -1 9 3 -1.2\n";
    for (shapes, script, passes) in [
        (format!("SOLID OFF\n{door}"), "", true),
        (format!("SOLID OFF\nSOLID ON\n{door}"), "", false),
        (format!("OBJECT door\n{door}END\nSOLID OFF\nPLACE door"), "", true),
        (format!("OBJECT door\n{door}END\nPLACE door SPIN 1"), "", true),
        (door.into(), "hide\n", true),
        (door.into(), "hide\n1 forward\nrestart\n", false),
    ] {
        assert_eq!(
            trial.end(&shapes, &format!("{script}2 forward"))[2] < -3.0,
            passes,
            "{shapes}{script}"
        );
    }
}

#[test]
fn a_pose_inside_a_wall_is_shown_exactly_and_left_when_time_passes() {
    let folder = Folder::with("w.txt", format!("{FLOOR}BOX -9 0 -1.4 9 3 -1"));
    for (z, freed) in [(-1.15, -1.0 + 0.056), (-1.3, -1.4 - 0.056), (-0.98, -1.0 + 0.056)] {
        let frames = folder.replay("w.txt", &format!("pose 0 0.4 {z} 0 0\n1"), "");
        assert_eq!(frames[0].eye, [0.0, 0.4, z]);
        assert_near(frames.last().unwrap().eye, [0.0, 0.4, freed], 2e-3);
    }
}

#[test]
fn broken_geometry_never_traps_the_walker() {
    let cracked: String = (0..40)
        .map(|z| format!("-9 0 -{z}.02\n9 0 -{z}.02\n9 0 -{z}.98\n-9 0 -{z}.98\n"))
        .collect();
    let rubbish = "0 0.5 -1\n".repeat(4)
        + "-1 0.5 -2\n0 0.5 -2\n1 0.5 -2\n2 0.5 -2\n-9 0 -3\n9 0 -3\n9 1e-7 -3\n9 0 -3.0000001\n";
    let trial = Trial { h: 0.4, fps: 60 };
    for shapes in [
        format!("{cracked}{cracked}{rubbish}BOX 50 -9 0 51 -8 1"),
        wall([5.0, 0.0], [5.0, -9.0]),
        "LINES\n0 0 0\n0 1 -9".into(),
    ] {
        let frames = trial.folder(&shapes).replay("w.txt", "2 forward\n1", "");
        assert!(frames.iter().all(|frame| frame.grounded));
        assert_near(frames.last().unwrap().eye, [0.0, 0.4, -6.0], 1e-4);
    }
}
