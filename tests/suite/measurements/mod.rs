//! The figures that `reach` gives for zones, doors and stairs.

mod flat;

use crate::start::boxes;
use crate::support::*;
use flat::Flat;
use serde_json::{Value, json};

#[track_caller]
fn reach(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("reach --json {arguments}")).succeeds().out).unwrap()
}

#[track_caller]
fn figures<const N: usize>(of: &Value, names: [&str; N]) -> [f64; N] {
    names.map(|name| of[name].as_f64().unwrap_or_else(|| panic!("no {name} in {of}")))
}

/// `WORLDWALK_FLATS` sets how many are tried, for a longer run.
#[test]
fn in_random_flats_widths_and_circles_are_within_2_cm_and_distances_within_3_percent() {
    let mut wrong = Vec::new();
    for seed in 0..std::env::var("WORLDWALK_FLATS").map_or(4, |count| count.parse().unwrap()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (flat, (body, radius)) =
            (Flat::new(&mut random), [("walker", 0.224), ("wheelchair", 0.35)][seed as usize % 2]);
        let folder = Folder::with("w.txt", flat.text(360.0 * random.f64()));
        let report = reach(&folder, &format!("w.txt --body {body}"));
        for (room, [distance, to_exit]) in flat.distances(radius).into_iter().enumerate() {
            let circle = flat.turning_circle(room);
            let wanted = [
                ("narrowest", flat.narrowest()[room].min(circle).min(3.0), 0.02),
                ("turning_circle", circle, 0.02),
                // The report is rounded to 1 cm.
                ("distance", if room == 0 { 0.0 } else { distance }, 0.03 * distance + 0.005),
                ("to_exit", to_exit, 0.03 * to_exit),
            ];
            for (name, truth, tolerance) in wanted {
                let [found] = figures(&report["zones"][room], [name]);
                if (found - truth).abs() > tolerance {
                    wrong.push(format!(
                        "flat {seed}, room {room}: {name} is {found}, not {truth:.3}"
                    ));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// A roofed hall of 4 × 4, and 4 m to the north of it another, which is at line 6. Line 7 is `between`.
fn halls(between: &str) -> Folder {
    let shell =
        "EYE 1.6\nSTART 0 0 0\nBOX -2.2 -3 -10.2 2.2 4 2.2\nCUT -2 0 -2 2 3 2\nCUT -2 0 -10 2 3 -6";
    Folder::with("w.txt", format!("{shell}\nZONE far -2 0 -10 2 3 -6\n{between}"))
}

#[test]
fn the_narrowest_is_what_the_widest_body_passes_even_where_this_one_does_not() {
    let chair = "--body wheelchair";
    let plank = "CUT -2 -2 -6 2 3 -2\nBOX -0.55 -0.1 -6 0.55 0 -2";
    let ramp = "CUT -2 -2 -6 2 3 -2\nRAMP -0.6 0 -4 0.6 0.15 -2 -z\nRAMP -0.6 0 -6 0.6 0.15 -4 +z";
    let stairs = "CUT -0.5 0 -6 0.5 3 -2\nSTAIRS -0.5 0 -4 0.5 1 -2.5 -z 5\nSTAIRS -0.5 0 -5.5 0.5 1 -4 +z 5";
    for (between, options, width, cause) in [
        ("CUT 0 0 -6 0.9 2 -2", "", 0.9, "the gap at line 7"),
        ("CUT 0 0 -6 0.62 2 -2\nCUT -1.5 0 -6 -1 2 -2", chair, 0.62, "the gap at line 7"),
        ("CUT -1 0 -6 1 2 -2\nBOX -1 0.7 -4.5 0.2 0.72 -4", "", 0.8, "the gap at line 8"),
        ("CUT -2 0 -6 2 3 -2", "", 3.0, "the widest body fits"),
        (plank, chair, 1.1, "the floor at"),
        (ramp, chair, 1.2, "the floor at"),
        (stairs, "", 1.0, "the gap at line 7"),
    ] {
        let folder = halls(between);
        let [found] =
            figures(&reach(&folder, &format!("w.txt {options}"))["zones"][0], ["narrowest"]);
        let table = folder.run(&format!("reach w.txt {options}")).succeeds().out;
        assert!((found - width).abs() < 0.01 && table.contains(cause), "{between}: {table}");
    }
    let stepped = reach(&halls("CUT -1 0.1 -6 1 2 -2"), &format!("w.txt {chair}"));
    assert_eq!(stepped["zones"][0]["narrowest"], Value::Null);
}

#[test]
fn a_turning_circle_is_on_clear_and_level_floor() {
    for (thing, diameter) in [
        ("", 4.0),
        ("BOX -2 0 -10 0.7 0.5 -6", 1.3),
        ("BOX -2 0 -10 0.7 3 -6", 1.3),
        ("BOX -2 0.7 -10 0.7 0.75 -6", 1.3),
        ("BOX -2 1.4 -10 0.7 2 -6", 4.0),
        ("BOX -2 0 -10 0.7 0.01 -6", 4.0),
        ("BOX -2 0 -10 -1 0.05 -6", 3.0),
        ("CUT -2 -1 -10 -1 0 -6", 3.0),
        ("RAMP -2 0 -10 -1 0.08 -6 -x", 3.0),
    ] {
        let report =
            reach(&halls(&format!("CUT 1 0 -6 1.9 2 -2\n{thing}")), "w.txt --body wheelchair");
        let [found] = figures(&report["zones"][0], ["turning_circle"]);
        // The circle may bulge into the doorway.
        assert!((-0.01..0.03).contains(&(found - diameter)), "{thing}: {found}");
        let is_warned = problems(&report).contains(&"warning no-turning-space 6".into());
        assert_eq!(is_warned, diameter < 1.5, "{thing}");
    }
    let screened = halls("CUT 1 0 -6 1.9 2 -2\nBOX -2 0 -7.1 1.6 2 -7")
        .run("reach w.txt --strict --body wheelchair");
    assert!(
        screened.out.contains("2.90") && screened.err.contains("where the body gets to"),
        "{screened:?}"
    );
    let folder = halls("CUT 1 0 -6 1.9 2 -2");
    folder.run("reach w.txt --strict").succeeds();
    folder
        .run("reach w.txt --strict --turn 4.2")
        .fails_with("a circle of 4, and the body turns in 4.2");
}

#[test]
fn the_outside_is_neither_a_courtyard_nor_a_balcony() {
    let to_exit = |more: &str| {
        reach(&halls(&format!("CUT -0.5 0 -6 0.5 2 -2\n{more}")), "w.txt")["zones"][0]["to_exit"]
            .as_f64()
    };
    let door = "CUT -0.5 0 2 0.5 2 2.2\nBOX -9 -3 2.2 9 0 9";
    // From a far corner to the passage, and then straight on.
    let longest = f64::hypot(2.0 - 0.224 - 0.276, 4.0 - 0.224) + 8.2;
    for more in [
        door,
        &format!("{door}\nBOX -3 2.5 2.2 3 2.6 5"),
        &format!("{door}\nCUT -2 0 -2 2 5 2\nZONE yard -2 0 -2 2 3 2"),
    ] {
        assert_near([to_exit(more).unwrap()], [longest], 0.15);
    }
    assert_eq!([to_exit(""), to_exit("CUT -2 0 -2 2 5 2")], [None; 2]);
}

#[test]
fn one_route_is_asked_for_by_name() {
    let folder = halls("CUT -0.5 0 -6 0.5 2 -2\nCUT -0.5 0 2 0.5 2 2.2\nBOX -9 -3 2.2 9 0 9");
    assert_eq!(folder.run("reach w.txt --to far").succeeds().out, "6.00 m\n");
    assert_near(figures(&reach(&folder, "w.txt --to outside")["to"], ["distance"]), [2.2], 0.03);
    folder.run("reach w.txt --to far --width 1.1").fails_with("there is no way to `far`");
    folder.run("reach w.txt --to fra").fails_with("no zone is named `fra`");
}

#[test]
fn a_zone_with_no_floor_or_no_way_in_says_so_and_a_wheelchair_is_told_of_a_drop() {
    halls("").run("reach --strict w.txt").fails_with("it has no way in");
    halls("CUT -2 -2 -10 2 0 -6").run("reach --strict w.txt").fails_with("it has no floor");
    let sunken = halls("CUT -1 -0.1 -6 1 2 -2").run("reach --strict w.txt --body wheelchair");
    sunken.fails_with("is 0.1 deep, and the body takes 0.02");
    for (between, reason) in [
        ("BOX -1 1.3 -4 1 2 -3.9", "is 1.3 high, and the body needs 1.35"),
        ("CUT -1 -0.1 -4.03 1 0 -4", "more than 0.02"),
        ("RAMP -1 0 -6 1 0.2 -4 -z", "is 1 in 10, and the body climbs 1 in 12"),
    ] {
        let run = halls(&format!("CUT -1 0 -6 1 2 -2\n{between}"))
            .run("reach --strict w.txt --body wheelchair");
        run.fails_with(reason);
    }
}

#[test]
fn doors_are_listed_with_what_they_leave_clear() {
    let doorway = "CUT -2 0 -6 2 3 -4.1\nCUT -2 0 -4 2 3 -2\nCUT -0.4 0 -4.1 0.4 2.05 -4";
    for (motion, width) in [("SWING 90", 0.75), ("SLIDE 0.6 0 0", 0.6)] {
        let folder = halls(&format!(
            "{doorway}\nGROUP AT -0.4 0 -4.05 {motion}\nBOX 0 0 0 0.8 2.04 0.05\nEND"
        ));
        let report = reach(&folder, "w.txt");
        assert_near(
            figures(&report["doors"][0], ["clear_width", "clear_height"]),
            [width, 2.05],
            0.002,
        );
        assert_near(figures(&report["zones"][0], ["narrowest"]), [width], 0.002);
        assert_eq!(report["doors"][0]["name"], "line 10");
    }
    let mut blocks = crate::rooms::shell([3.0, 2.6, 7.0]);
    blocks.extend(crate::fit::pierced([0.0, 0.0, 3.0, 3.0, 2.6, 3.2], 0, [1.0, 0.9, 0.0, 2.05]));
    let door = [
        [1.0, 0.0, 3.0, 1.05, 2.05, 3.2],
        [1.85, 0.0, 3.0, 1.9, 2.05, 3.2],
        [1.05, 2.0, 3.0, 1.85, 2.05, 3.2],
        [1.05, 0.0, 3.0, 1.85, 2.0, 3.04],
    ];
    let door = (1..4).fold(boxes(&door).replace("g box0", "g door"), |text, part| {
        text.replace(&format!("g box{part}\n"), "")
    });
    let report = reach(&Folder::with("m.obj", boxes(&blocks) + &door), "m.obj --at 1.5,1.6,6");
    assert_near(figures(&report["doors"][0], ["clear_width", "clear_height"]), [0.76, 2.0], 0.002);
    assert_near(figures(&report["zones"][1], ["narrowest"]), [0.76], 0.002);
}

#[test]
fn stairs_are_listed_with_their_least_headroom_over_the_nosings() {
    let names = ["riser", "going", "headroom"];
    let world = "EYE 1.6\nSTART -1 0 0.5\nBOX -3 -1 -3 6 0 3\nSTAIRS 0 0 0 4 2.8 1 +x 16\nRAMP 0 0 2 4 0.2 3 +x";
    let open = reach(&Folder::with("w.txt", world), "w.txt");
    assert_eq!(
        open["stairs"],
        json!([{"name": "line 4", "riser": 0.175, "going": 0.25, "headroom": null}])
    );
    // The slab ends over the fourth nosing.
    let covered =
        reach(&Folder::with("w.txt", format!("{world}\nBOX -3 2.6 -3 0.751 2.8 3")), "w.txt");
    assert_near(figures(&covered["stairs"][0], names), [0.175, 0.25, 2.6 - 4.0 * 0.175], 0.006);

    let step = |at: f64| [1.0 + 0.28 * at, 0.0, 1.0, 1.28 + 0.28 * at, 0.18 * (at + 1.0), 2.0];
    let steps = boxes(&Vec::from_iter((0..5).map(f64::from).map(step)));
    let steps = (1..5).fold(steps.replace("g box0", "g Stairs"), |text, part| {
        text.replace(&format!("g box{part}\n"), "")
    });
    let model = reach(
        &Folder::with("m.obj", boxes(&crate::rooms::shell([6.0, 3.0, 5.0])) + &steps),
        "m.obj",
    );
    assert_near(figures(&model["stairs"][0], names), [0.18, 0.28, 2.1], 0.002);
}

#[test]
fn the_green_of_a_plan_keeps_an_even_margin_from_every_wall() {
    let world = "EYE 1.6\nSTART 0.3 0 0.1\nGROUP TURN 25\nBOX -2.2 -1 -1.7 2.2 3 1.7\nCUT -2 0 -1.5 2 2.5 1.5\nEND";
    let folder = Folder::with("w.txt", world);
    folder.run("reach w.txt --width 0.6 -o p.svg").succeeds();
    let svg = std::fs::read_to_string(folder.path("p.svg")).unwrap();
    let green = svg
        .split("class=\"reached\"")
        .nth(1)
        .unwrap()
        .split(" d=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap();
    let numbers = green
        .split(|letter: char| letter.is_alphabetic() || letter.is_whitespace() || letter == ',');
    let numbers: Vec<f64> = numbers.filter_map(|word| word.parse().ok()).collect();
    let (sin, cos) = 25f64.to_radians().sin_cos();
    for &[x, z] in numbers.as_chunks().0 {
        let margin = (2.0 - (x * cos - z * sin).abs()).min(1.5 - (x * sin + z * cos).abs());
        assert_near([margin], [0.3], 0.005);
    }
    assert!(numbers.len() >= 8, "{green}");
}
