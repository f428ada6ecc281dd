//! Where the body can get to, and the scripts that take it there.

use crate::support::*;
use serde_json::Value;
use worldwalk::settings::{Action, Held, Settings};
use worldwalk::walk::Walk;

const WHEELCHAIR: &str = "--set body.step=0.02 --set body.radius=0.22 --set body.slope=5";

#[track_caller]
fn reach(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("reach --json {arguments}")).succeeds().out).unwrap()
}

fn reached(report: &Value) -> Vec<bool> {
    report["zones"].as_array().unwrap().iter().map(|zone| zone["reached"] == true).collect()
}

const SIDE: usize = 4;
const ROOMS: usize = 2 * SIDE * SIDE;

/// Two storeys of rooms 2.6 wide, with stairs outside the first. Returns the ways that a body can take.
fn maze(random: &mut fastrand::Rng) -> (String, Vec<[usize; 2]>) {
    let corner = |room: usize| [room % SIDE, room / SIDE % SIDE].map(|at| 2.6 * at as f64);
    let mut floor = |room: usize| {
        4.0 * (room / (SIDE * SIDE)) as f64
            + if corner(room) == [0.0; 2] {
                0.0
            } else {
                random.choice([0.0, 0.0, 0.15, 0.35, 0.35, 0.7]).unwrap()
            }
    };
    let floors: Vec<f64> = (0..ROOMS).map(&mut floor).collect();
    let mut text = String::from(
        "BOX -3 -1 -1 11 8 11\nCUT -2.5 0 0 -0.2 7.5 10\nCUT -1 0 0.5 1 2 1.5\nCUT -1 4 0.5 1 6 1.5\n",
    );
    text += "STAIRS -2.5 0 2 -1.4 4 8 +z 20\nBOX -2.5 3.8 8 -0.2 4 10\nBOX -1.3 3.8 0 -0.2 4 8\nWALL 4 6 0.1 -1.35 0 -1.35 8\n";
    let (mut zones, mut ways) = (String::new(), vec![[0, SIDE * SIDE], [SIDE * SIDE, 0]]);
    for room in 0..ROOMS {
        let ([x, z], y, top) =
            (corner(room), floors[room], floors[room - room % (SIDE * SIDE)] + 3.5);
        let space = format!("{x} {y} {z} {} {top} {}\n", x + 2.4, z + 2.4);
        (text, zones) = (text + "CUT " + &space, zones + &format!("ZONE r{room} {space}"));
        for (axis, other) in [(0, room + 1), (1, room + SIDE)]
            .into_iter()
            .filter(|&(axis, _)| corner(room)[axis] < 7.0)
        {
            // The body is 0.448 wide.
            let Some(width) = random
                .choice([None, Some(0.3), Some(0.43), Some(0.47), Some(0.5), Some(0.6), Some(0.9)])
                .unwrap()
            else {
                continue;
            };
            let (sill, along) = (y.max(floors[other]), 0.3 + random.f64());
            let [[x0, x1], [z0, z1]] =
                [0, 1].map(|side| if side == axis { [2.4, 2.6] } else { [along, along + width] });
            text += &format!("CUT {x}+{x0} {sill} {z}+{z0} {x}+{x1} {top} {z}+{z1}\n");
            ways.extend(
                [[room, other], [other, room]]
                    .into_iter()
                    .filter(|&[from, _]| width > 0.448 && sill - floors[from] <= 0.4),
            );
        }
    }
    let turn = random.choice([0.0, 0.0, 37.0]).unwrap();
    (
        format!(
            "EYE 1.6\nLET a {turn}\nSTART cos(a)+sin(a) 0 cos(a)-sin(a)\nGROUP TURN a\n{text}{zones}END\n"
        ),
        ways,
    )
}

fn joined_to_first(ways: impl Iterator<Item = [usize; 2]> + Clone) -> Vec<bool> {
    let mut found: Vec<bool> = (0..ROOMS).map(|room| room == 0).collect();
    while let Some([_, to]) = ways.clone().find(|&[from, to]| found[from] && !found[to]) {
        found[to] = true;
    }
    found
}

/// `WORLDWALK_MAZES` sets how many are tried, for a longer run.
#[test]
fn in_random_mazes_reach_agrees_with_their_graphs_and_goto_gets_there() {
    let (mut rooms_reached, mut traps) = (0, 0);
    for seed in 0..std::env::var("WORLDWALK_MAZES").map_or(6, |count| count.parse().unwrap()) {
        let (text, ways) = maze(&mut fastrand::Rng::with_seed(seed));
        let (folder, wanted) =
            (Folder::with("w.txt", &text), joined_to_first(ways.iter().copied()));
        let report = reach(&folder, "w.txt");
        assert_eq!(reached(&report), wanted, "maze {seed}:\n{text}");
        let returns = joined_to_first(ways.iter().map(|&[from, to]| [to, from]));
        let has_trap = (0..ROOMS).any(|room| wanted[room] && !returns[room]);
        assert_eq!(
            problems(&report).iter().any(|problem| problem.contains("trap")),
            has_trap,
            "maze {seed}: {report}\n{text}"
        );
        let trips = (0..ROOMS)
            .filter(|&room| wanted[room])
            .map(|room| format!("restart\ngoto r{room}\nexpect r{room}\n"));
        folder.write("a.walk", trips.collect::<String>()).run("replay w.txt a.walk").succeeds();
        (rooms_reached, traps) = (
            rooms_reached + wanted.iter().filter(|&&room| room).count(),
            traps + u32::from(has_trap),
        );
    }
    assert!(rooms_reached > 40 && traps > 0, "{rooms_reached} {traps}");
}

/// Two rooms, and a third line for whatever is between them.
fn two_rooms(between: &str) -> Folder {
    Folder::with(
        "w.txt",
        format!(
            "EYE 1.6\nBOX -1 -4 -1 14 5 5\nCUT 0 0 0 4 4 4\nCUT 9 0 0 13 4 4\n{between}\nSTART 2 0 2\nZONE far 9 0 0 13 2 4"
        ),
    )
}

#[test]
fn area_and_distance_are_those_of_the_floor() {
    let report = reach(&two_rooms("CUT 4 0 0 9 4 4"), "w.txt");
    assert_near([report["area"].as_f64().unwrap() / ((13.0 - 0.448) * (4.0 - 0.448))], [1.0], 0.02);
    assert_near([report["zones"][0]["distance"].as_f64().unwrap()], [7.1], 0.2);
    let aslant = reach(
        &Folder::with(
            "w.txt",
            "EYE 1.6\nBOX -2 -1 -2 30 0 30\nZONE far 20 0 8 21 1 9\nZONE dot 3.1 0 3.1 3.13 1 3.13",
        ),
        "w.txt",
    );
    assert_near(
        [0, 1].map(|zone| aslant["zones"][zone]["distance"].as_f64().unwrap()),
        [21.7, 4.4],
        0.6,
    );
    assert_eq!(problems(&aslant), [""; 0]);
}

#[test]
fn an_unreachable_zone_comes_with_the_one_thing_in_the_way() {
    for (between, options, reason) in [
        ("CUT 4 0 1 9 3 1.38", "", "the gap at line 5 is 0.38 wide, and the body needs 0.45"),
        (
            "CUT 4 0 1 9 3 1.65",
            WHEELCHAIR,
            "the gap at line 5 is 0.65 wide, and the body needs 0.7",
        ),
        ("CUT 4 0 1 9 1.2 3", "", "the ceiling at line 5 is 1.2 high"),
        ("CUT 4 0.6 1 9 4 3", "", "the step at line 5 is 0.6 high, and the body climbs 0.4"),
        (
            "CUT 4 0.1 1 9 4 3",
            WHEELCHAIR,
            "the step at line 5 is 0.1 high, and the body climbs 0.03",
        ),
        ("CUT 4 1.2 1 9 4 3", "", "it takes a jump"),
    ] {
        let folder = two_rooms(between);
        folder.run(&format!("reach --strict w.txt {options}")).fails_with(reason);
        assert_eq!(
            problems(&reach(&folder, &format!("w.txt {options}"))),
            ["warning unreachable-zone 7"]
        );
        let can_jump = !reason.contains("gap");
        assert_eq!(
            reached(&reach(&folder, &format!("w.txt --jump {options}"))),
            [can_jump],
            "{between}"
        );
        let run = folder
            .write("a.walk", "goto far jump\nexpect far")
            .run(&format!("replay w.txt a.walk {options}"));
        assert_eq!(run.status == 0, can_jump, "{between}: {run:?}");
    }
    assert_eq!(
        reached(&reach(
            &two_rooms("CUT 4 0 1 9 4 3\nRAMP 4 0 1 8 0.3 3 +x"),
            &format!("w.txt {WHEELCHAIR}")
        )),
        [true]
    );
}

#[test]
fn a_pit_is_a_trap_unless_it_restarts_you_or_can_be_left() {
    let lints = |more: &str, options: &str| {
        problems(&reach(
            &two_rooms(&format!("CUT 4 0 0 9 4 4\nCUT 5 -1 0 8 0 2{more}")),
            &format!("w.txt {options}"),
        ))
    };
    assert_eq!(lints("", ""), ["warning trap 6"]);
    assert_eq!(lints("\nCUT 5 -9 0 8 0 2", "--jump"), ["warning trap 5"]);
    for (more, options) in [
        ("", "--jump"),
        ("\nZONE lava 5 -1 0 8 -0.5 2 RESTART", ""),
        ("\nSTAIRS 5 -1 0 6 0 2 -x 4", ""),
    ] {
        assert_eq!(lints(more, options), [""; 0], "{more}");
    }
}

#[test]
fn a_strip_that_restarts_you_can_be_jumped() {
    let folder = two_rooms("CUT 4 0 0 9 4 4\nZONE fire 6 0 0 7 0.1 4 RESTART");
    assert_eq!(reached(&reach(&folder, "w.txt")), [true, false]);
    assert_eq!(reached(&reach(&folder, "w.txt --jump")), [true, true]);
    folder.write("a.walk", "goto far jump\nexpect far").run("replay w.txt a.walk").succeeds();
}

#[test]
fn a_gap_at_the_limit_of_a_stride_is_claimed_only_if_it_is_made() {
    for hundredths in (110..136).step_by(2) {
        let folder = two_rooms(&format!("CUT 4 0 0 9 4 4\nCUT 6 -2 0 6+{hundredths}/100 0 4"));
        let run = folder.write("a.walk", "goto far").run("replay w.txt a.walk");
        assert_eq!(reached(&reach(&folder, "w.txt")), [run.status == 0], "{hundredths}");
    }
}

#[test]
fn stairs_that_cannot_be_climbed_are_named_by_check_too() {
    let lints = |text: &str| {
        problems(
            &Folder::with("w.txt", format!("EYE 1.6\nSTART -3 0 0\nBOX -9 -1 -9 9 0 9\n{text}"))
                .check("w.txt"),
        )
    };
    for flight in
        ["STAIRS 0 0 0 4 3 1.2 +x 15", "RAMP 0 0 0 4 3 1.2 +x", "SPIRAL 0 0 -1 2.4 3 1.4 300 15"]
    {
        assert_eq!(
            lints(&format!("{flight}\nBOX -5 2.8 -5 5 2.99 5")),
            ["warning stairs-blocked 4"],
            "{flight}"
        );
        assert_eq!(
            lints(&format!("{flight}\nBOX -5 2.8 -5 5 2.99 5\nCUT -0.1 2 -1.1 4 4 1.5")),
            [""; 0],
            "{flight}"
        );
    }
    assert_eq!(lints("RAMP 0 0 0 2 3 1 +x"), ["warning stairs-blocked 4"]);
    assert_eq!(lints("BOX 0 0 0 2 3 1\nRAMP 0 3 0 2 6 1 +x"), [""; 0]);
    let folder = Folder::with("w.txt", "EYE 1.6\nBOX -9 -1 -9 9 0 9\nSTAIRS 1 0 0 4 3 1 +x 15");
    assert_eq!(
        problems(&reach(&folder, &format!("w.txt {WHEELCHAIR}"))),
        ["warning stairs-blocked 3"]
    );
}

#[test]
fn a_script_that_does_not_get_there_fails_at_its_line() {
    let folder = two_rooms("ZONE \"near # 1\" 0 0 0 1 2 4");
    let run = |script: &str| folder.write("a.walk", script).run("replay w.txt a.walk");
    run("goto \"near # 1\" // here\nexpect \"near # 1\"\ngoto 3 0 3").succeeds();
    assert_near(folder.end("w.txt", "goto 3, 0, 3.5\n1", "").eye, [3.0, 1.6, 3.5], 0.03);
    for (script, words) in [
        ("1\ngoto far", "no way"),
        ("\nexpect far", "at 2,0,2"),
        ("\ngoto fra", "`far`"),
        ("\ngoto 2 3 2", "on a floor"),
        ("\ngoto 1 2", "goto zone"),
    ] {
        run(script).fails_with("a.walk:2").fails_with(words);
    }
    folder
        .write("a.walk", "goto far")
        .run("replay w.txt a.walk -o film.gif --size 32x32")
        .fails_with("no way");
    assert!(!folder.path("film.gif").exists());
}

#[test]
fn goto_turns_smoothly_and_wins_the_shipped_worlds() {
    let folder = Folder::with_shipped_files();
    let frames = folder.replay(
        "worlds/house.txt",
        "goto kitchen\ngoto bedroom\ngoto living room\nexpect living room",
        "--at hall --fps 30",
    );
    assert!(
        frames.array_windows().all(|[a, b]| (a.yaw - b.yaw).abs() <= 8.01)
            && frames.len() < 30 * 30,
        "{}",
        frames.len()
    );
    let (slow, fast) = (
        folder.end("worlds/level.txt", "goto goal jump\nexpect goal", "--fps 3"),
        folder.end("worlds/level.txt", "goto goal jump", "--fps 90"),
    );
    assert_eq!(slow.eye, fast.eye);
    assert_eq!(folder.end("worlds/level.txt", "goto lava\n1", "").eye, [0.0, 1.6, -1.0]);
}

/// Whether any moment for the jump gets the body onto the far floor.
fn can_be_made(folder: &Folder, keys: &[Action], jumps: bool) -> bool {
    let arrival = arrive(folder.load("w.txt").world.unwrap());
    let first = Walk::new(arrival.building, Settings::default(), arrival.beginning);
    (0..if jumps { 120 } else { 1 }).any(|delay| {
        let mut walk = first.clone();
        let held =
            |more: bool| keys.iter().copied().chain(more.then_some(Action::Jump)).collect::<Held>();
        for (steps, jump) in [(delay, false), (1, jumps), (300, false)] {
            walk.advance_to(walk.clock() + f64::from(steps), held(jump));
        }
        walk.zone().is_some()
    })
}

#[test]
fn the_manuals_table_of_jumps_is_true() {
    let page = std::fs::read_to_string(project("docs/reach.md")).unwrap();
    let rows = [
        ("| Walking |", false, false),
        ("| A jump at a walk |", true, false),
        ("| A jump at a run |", true, true),
    ];
    for (start, jumps, runs) in rows {
        let row = page.lines().find(|line| line.starts_with(start)).unwrap();
        let figures: Vec<f64> =
            row.split('|').filter_map(|cell| cell.trim().parse().ok()).collect();
        let keys = &[Action::Forward, Action::Run][..1 + usize::from(runs)];
        let world = |column: usize, tenths: usize| {
            let figure = tenths as f64 / 10.0;
            let [gap, rise] = [[0.0, figure], [figure, 0.0], [figure, -2.0]][column];
            let floors = format!("BOX -1 -9 0 1 0 3\nBOX -1 -9 -40 1 {rise} -{gap}");
            let zone = format!("ZONE far -1 {rise} -40 1 9 (-{gap}-1)");
            Folder::with("w.txt", format!("EYE 1.6\nSTART 0 0 2\n{floors}\n{zone}"))
        };
        let most = [0, 1, 2].map(|column| {
            let tenths: Vec<usize> = (1..150).collect();
            tenths.partition_point(|&tenths| can_be_made(&world(column, tenths), keys, jumps))
        });
        assert_eq!(most.map(|tenths| tenths as f64 / 10.0)[..], figures, "{start}");
        for (column, tenths) in most.into_iter().enumerate().filter(|_| runs || !jumps) {
            let script = if jumps { "goto far jump" } else { "goto far" };
            world(column, (tenths * 9).div_ceil(10))
                .write("a.walk", script)
                .run("replay w.txt a.walk")
                .succeeds();
        }
    }
}

#[test]
fn a_crouch_under_a_thin_wall_is_found_only_with_jump() {
    let corridor =
        "EYE 1.6\nBOX -1.2 -1 -8.2 1.2 4 3.2\nCUT -1 0 -8 1 3.8 3\nZONE far -1 0 -8 1 2 -6\n";
    for thickness in [0.02, 0.1, 0.25] {
        let folder = Folder::with("w.txt", format!("{corridor}BOX -1 1.2 -2 1 3.8 -2-{thickness}"));
        assert_eq!(
            [reached(&reach(&folder, "w.txt")), reached(&reach(&folder, "w.txt --jump"))],
            [[false], [true]]
        );
        assert!(folder.end("w.txt", "goto far jump", "").eye[2] < -6.0);
    }
}

#[test]
fn a_goto_that_succeeds_has_never_fallen() {
    let stones =
        "EYE 1.6\nBOX -1 -1 -1 1 0 1\nBOX 1.05 -1 -3.1 1.75 -0.2 -2.4\nBOX 0.9 -1 -6.2 1.5 0.3 -5.6
BOX -1.05 -1 -8.2 -0.35 -0.1 -7.5\nBOX -1.7 -1 -12.2 0.3 0 -10.2\nZONE goal -1.7 0 -12.2 0.3 2 -10.2
BOX -9 -3 -22 9 -2.5 2\nZONE lava -9 -2.5 -22 9 -1.5 2 RESTART";
    let frames = Folder::with("w.txt", stones).replay("w.txt", "goto goal jump\nexpect goal", "");
    assert!(frames.array_windows().all(|[before, after]| after.eye[2] - before.eye[2] < 1.0));
}
