//! Lifts that move, and ladders: by keys, in `reach`, by `goto` and in the page to walk in.

use crate::browser::visit;
use crate::support::*;
use serde_json::{Value, json};

/// A shaft from x = -1 to 1 and z = -2 to 0, with a landing before it at heights 0, 3 and 6.
fn tower(lift: &str) -> Folder {
    let text = format!(
        "EYE 1.6\nLIGHTING NONE\nSTART 0 0 3\nBOX -3 -1 -3 3 9 6\nCUT -1 -0.3 -2 1 8.7 0
        CUT -2 0 0 2 2.6 5\nCUT -2 3 0 2 5.6 5\nCUT -2 6 0 2 8.6 5
        ZONE ground -2 0 0 2 2.6 5\nZONE first -2 3 0 2 5.6 5\nZONE second -2 6 0 2 8.6 5
        OBJECT car\nBOX -0.99 -0.1 -0.99 0.99 0 0.99\nEND\nPLACE car {lift}"
    );
    Folder::with("w.txt", text)
}

const LIFT: &str = "AT 0 0 -1 LIFT 0 3 6";
const ROOF: &str = "EYE 1.6\nLIGHTING NONE\nSTART 0 0 3\nBOX -6 -1 -6 6 0 6\nBOX -3 0 -5 3 4 0
ZONE yard -3 0 1 3 2 5\nZONE roof -3 4 -5 3 6 -1\nZONE rungs -0.3 0 0 0.3 4 0.1 LADDER";

fn feet(folder: &Folder, script: &str) -> f64 {
    folder.end("w.txt", script, "").eye[1] - 1.6
}

fn zone<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["zones"].as_array().unwrap().iter().find(|zone| zone["name"] == name).unwrap()
}

#[test]
fn a_lift_carries_its_rider_one_stop_and_waits_there() {
    let folder = tower(LIFT);
    assert_near([feet(&folder, "1.4 forward\n20")], [3.0], 1e-3);
    let again = "1.4 forward\n4\n0.7 back\n0.7 forward\n4";
    assert_near([feet(&folder, again)], [6.0], 1e-3);
    assert_near([feet(&folder, &format!("{again}\n0.7 back\n0.7 forward\n4"))], [3.0], 1e-3);
    assert_near([feet(&folder, "1.4 forward\nstorey_up\nstorey_up\n5")], [6.0], 1e-3);
    assert_near([feet(&folder, "1.4 forward\n4\nstorey_down\n4")], [0.0], 1e-3);
    // Its own height is a stop, whether it is listed or not.
    assert_near([feet(&tower("AT 0 0 -1 LIFT 6"), "1.4 forward\n6")], [6.0], 1e-3);
}

#[test]
fn a_lift_comes_to_the_landing_and_crushes_nobody() {
    let folder = tower("AT 0 6 -1 LIFT 0 3");
    let frames = folder.replay("w.txt", "0.5 forward\n2\n0.9 forward\n4", "");
    assert!(frames.iter().all(|frame| frame.eye[1] > 1.5), "the body fell into the shaft");
    assert_near([frames.last().unwrap().eye[1]], [4.6], 1e-3);
    // In the pit, it stops just over the head, which is 0.16 above the eye.
    let end = folder.end("w.txt", "pose 0 1.3 -1 0 89\n5", "");
    assert_near([end.eye[1], end.looking_at["distance"].as_f64().unwrap()], [1.3, 0.18], 0.025);
    let blocked = tower(&format!("{LIFT}\nBOX -1 2.8 -2 1 2.9 0"));
    assert_near([feet(&blocked, "1.4 forward\n5")], [2.8 - 1.76], 0.02);
    assert_eq!(zone(&blocked.json("reach w.txt"), "first")["reached"], false);
}

#[test]
fn reach_and_goto_take_a_lift_and_so_does_a_converted_world() {
    let folder = tower(LIFT);
    folder.run("convert w.txt w.glb").succeeds();
    for world in ["w.txt", "w.glb", "w.txt --body wheelchair"] {
        let report = folder.json(&format!("reach {world}"));
        assert_eq!(
            [&zone(&report, "second")["lift"], &zone(&report, "ground")["lift"]],
            [&json!("car"), &Value::Null]
        );
        // In by 4, up by 6, and out by 1 to the zone's edge.
        assert_near([zone(&report, "second")["distance"].as_f64().unwrap()], [11.0], 0.5);
    }
    let script = "goto second\nexpect second\ngoto first\nexpect first\ngoto ground\nexpect ground";
    let frames = folder.replay("w.txt", script, "");
    let fastest =
        frames.windows(2).map(|it| (it[1].eye[1] - it[0].eye[1]).abs() / (it[1].time - it[0].time));
    assert!(fastest.fold(0.0, f64::max) < 4.0, "the ride must take its time");
}

#[test]
fn the_words_stay_free_for_names_and_a_lift_needs_two_stops() {
    let text = "OBJECT a WITH lift 1\nBOX 0 0 0 1 lift 1\nEND\nPLACE a WITH lift 2\nGROUP lift\nBOX 2 0 0 3 1 1\nEND
        LET ladder 3\nZONE z 0 0 0 1 1 ladder\nPLACE a AT 4 0 0 WITH lift 1 LIFT 0 5";
    assert_bounds(&Folder::with("w.txt", text).check("w.txt"), [0.0; 3], [5.0, 2.0, 1.0]);
    tower("AT 0 3 -1 LIFT 3").run("check w.txt").fails_with("a second stop");
    tower("LIFT 3 SPIN 10").run("check w.txt").fails_with("only one of");
}

#[test]
fn a_ladder_is_climbed_by_pushing_at_it_and_holds_you() {
    let folder = Folder::with("w.txt", ROOF);
    assert_near([feet(&folder, "4 forward\n1")], [4.0], 1e-3);
    assert_near([feet(&folder, "look 12 0\npose 0 1.6 0.4 12 0\n3 forward\n1")], [4.0], 1e-3);
    // It climbs an eye height in a second.
    let hanging = "pose 0 1.6 0.225 0 0\n1 forward\n5";
    assert_near([feet(&folder, hanging)], [1.6], 0.03);
    assert_near([feet(&folder, &format!("{hanging}\n0.5 jump\n1"))], [2.4], 0.03);
    assert_near([feet(&folder, &format!("{hanging}\n0.5 crouch\n1"))], [0.8], 0.03);
    assert_near([feet(&folder, "pose 0 5.6 0.1 0 0\n1 back\n1")], [2.47], 0.1);
    assert_near([feet(&folder, "pose 2 1.6 1 0 0\n2 forward\n1")], [0.0], 1e-3);
    assert_near([folder.end("w.txt", "4 forward\n1", "--body wheelchair").eye[2]], [0.35], 0.01);
}

#[test]
fn reach_and_goto_climb_a_ladder_through_a_hatch_or_up_a_wall() {
    let hatch = "EYE 1.6\nSTART 0 0 3\nBOX -6 -1 -6 6 0 6\nBOX -3 3.8 -5 3 4 0\nCUT -0.4 3 -3 0.4 5 -2.2
        ZONE yard -3 0 1 3 2 5\nZONE roof -3 4 -5 3 6 -3.5\nZONE rungs -0.3 0 -2.9 0.3 4.5 -2.3 LADDER";
    let turned = format!("{}\nEND", ROOF.replace("BOX -3 0 -5", "GROUP TURN 30\nBOX -3 0 -5"));
    for text in [ROOF, hatch, &turned] {
        let folder = Folder::with("w.txt", text);
        let reached = |options: &str| {
            zone(&folder.json(&format!("reach w.txt {options}")), "roof")["reached"].clone()
        };
        assert_eq!([reached(""), reached("--body wheelchair")], [true, false], "{text}");
        folder.end("w.txt", "goto roof\nexpect roof\ngoto yard\nexpect yard", "");
        for copy in ["copy.txt", "copy.glb"] {
            folder.run(&format!("convert w.txt {copy}")).succeeds();
            assert_eq!(zone(&folder.json(&format!("reach {copy}")), "roof")["reached"], true);
        }
    }
    let short = Folder::with("w.txt", ROOF.replace("0.3 4 0.1", "0.3 3 0.1"));
    assert_eq!(zone(&short.json("reach w.txt"), "roof")["reached"], false);
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn the_page_rides_lifts_and_climbs_ladders() {
    let names = |folder: Folder, steps: &[&str]| {
        folder.run("tour w.txt --walk -o tour.html").succeeds();
        visit(&folder, "walk", "small", steps)["names"].clone()
    };
    let ride = ["ahead:1.4", "hold:KeyS,1", "ahead:1", "hold:KeyS,1"];
    let seen = names(tower(LIFT), &ride);
    assert_eq!([&seen[0], &seen[2], &seen[4]], ["ground", "first", "second"], "{seen}");
    let seen = names(Folder::with("w.txt", ROOF), &["ahead:5", "hold:KeyS,5.5"]);
    assert_eq!(seen, json!(["yard", "roof", "yard"]));
}
