//! Getting about in a building: doors, the body's settings, hiding, and the ground outside.

use crate::fit::pierced;
use crate::start::boxes;
use crate::support::*;

/// A room of 6 × 6 on a basement. Its doorway is at x = 0 in the wall at z = -3, and holds `leaf`.
fn lodge(width: f64, leaf: &str) -> String {
    let mut blocks = vec![
        [-3.0, -3.0, -3.0, 3.0, 0.0, 3.0],
        [-3.0, 2.6, -3.0, 3.0, 2.8, 3.0],
        [-3.0, 0.0, 2.8, 3.0, 2.6, 3.0],
        [-3.0, 0.0, -2.8, -2.8, 2.6, 2.8],
        [2.8, 0.0, -2.8, 3.0, 2.6, 2.8],
    ];
    blocks.extend(pierced([-3.0, 0.0, -3.0, 3.0, 2.6, -2.8], 0, [-width / 2.0, width, 0.0, 2.0]));
    let door = boxes(&[[-width / 2.0, 0.0, -2.95, width / 2.0, 2.0, -2.9]]);
    boxes(&blocks) + &door.replace("box0", leaf)
}

fn gets_out(folder: &Folder, script: &str, options: &str) -> bool {
    let script = format!("{script}\n2 forward");
    folder.end("m.obj", &script, &format!("--at 0,1.6,0 {options}")).eye[2] < -3.5
}

#[test]
fn a_door_lets_you_through_and_fades_but_can_be_measured() {
    for (name, passes) in [("FrontDoor_02", true), ("Haustür", true), ("outdoor panel", false)] {
        assert_eq!(gets_out(&Folder::with("m.obj", lodge(0.9, name)), "", ""), passes, "{name}");
    }
    let folder = Folder::with("m.obj", lodge(0.9, "door"));
    let solid = "--set body.pass_doors=false";
    assert!(!gets_out(&folder, "", solid));
    let seen = folder.end("m.obj", "0", "--at 0,1.6,-2.5").looking_at;
    assert!(seen["name"] == "door" && seen["distance"] == 0.4, "{seen}");
    let fading = |z: f64| {
        let view = format!("m.obj --at 0,1.6,{z}");
        difference(&folder.render(&view), &folder.render(&format!("{view} {solid}")))
    };
    assert!(fading(0.0) == 0.0 && fading(-2.5) > 20.0);
    // A still has it wholly shut or wholly gone, and a film has it in between.
    let [near, gone] =
        ["", "--hide door"].map(|hide| folder.render(&format!("m.obj --at 0,1.6,-2.2 {hide}")));
    assert!(fading(-1.9) == 0.0 && near == gone);
    let film = "--at 0,1.6,-2.2 --size 65x65 --light simple --set render.antialias=false";
    folder.write("w.walk", "0").run(&format!("replay m.obj w.walk -o film {film}")).succeeds();
    assert!(difference(&folder.picture("film/00000.png"), &gone) > 5.0);
}

#[test]
fn the_settings_change_the_body() {
    // 0.14 and 0.19 eye heights make it 45 and 61 cm wide.
    let folder = Folder::with("m.obj", lodge(0.5, "door"));
    assert!(gets_out(&folder, "", "") && !gets_out(&folder, "", "--set body.radius=0.19"));
    let floor = "EYE 1.6\nBOX -9 -1 -9 9 0 9\n";
    let ramp = "-2 0 -1 0 0\n2 0 -1 0 0\n0 3.5 -7 0 0\n";
    for (obstacle, setting) in [("BOX -2 0 -9 2 0.3 -1", "step=0.1"), (ramp, "slope=20")] {
        folder.write("w.txt", format!("{floor}{obstacle}"));
        let climbs = |options: &str| folder.end("w.txt", "1 forward\n0.5", options).eye[1] > 1.85;
        assert!(climbs("") && !climbs(&format!("--set body.{setting}")), "{setting}");
    }
    folder.run("config --set body.radius=1").fails_with("0.02 to 0.22");
}

#[test]
fn what_is_hidden_by_name_or_by_hand_can_be_brought_back() {
    let folder = Folder::with("m.obj", lodge(0.9, "Glass pane [1]"));
    for (script, options, passes) in [
        ("", "--hide 'glass*[1]'", true),
        ("", "--hide glass", false),
        ("restart", "--hide box1 --hide '*pane*'", true),
        ("unhide", "--hide box1 --hide '*pane*'", false),
        ("hide", "", true),
        ("hide\nunhide", "", false),
    ] {
        assert_eq!(gets_out(&folder, script, options), passes, "{script} {options}");
    }
    assert_eq!(problems(&folder.check("m.obj --hide glass")), ["warning unused-option null"]);
}

#[test]
fn you_can_step_out_and_come_back_though_there_is_no_site() {
    let folder = Folder::with("m.obj", lodge(0.9, "door"));
    assert_bounds(&folder.check("m.obj"), [-3.0, -3.0, -3.0], [3.0, 2.8, 3.0]);
    let outside = folder.end("m.obj", "2 forward\n1", "--at 0,1.6,0");
    assert_near(outside.eye, [0.0, 1.6, -6.0], 0.01);
    let back = folder.end("m.obj", "2 forward\n1\n2 back\n1", "--at 0,1.6,0");
    assert_near(back.eye, [0.0, 1.6, 0.0], 0.01);
}

#[test]
fn going_from_orbit_to_walking_lands_on_a_floor() {
    let folder = Folder::with("m.obj", lodge(0.9, "door"));
    let end = folder.end("m.obj", "mode walk\n0.1", "--mode orbit --pitch -45");
    assert!(end.grounded && end.eye[0].abs() < 2.8 && end.eye[2].abs() < 2.8, "{end:?}");
    assert_near([end.eye[1]], [1.6], 0.01);
}

#[test]
fn a_part_with_a_doors_name_is_a_door_only_in_an_opening() {
    let passes = |name: &str, part: [f64; 6]| {
        let room = boxes(&crate::rooms::shell([2.4, 2.6, 8.0]));
        let folder = Folder::with("m.obj", room + &boxes(&[part]).replace("box0", name));
        folder.end("m.obj", "3 forward", "--at 1.2,1.6,7").eye[2] < part[5]
    };
    assert!(!passes("Wall_no_door", [0.0, 0.0, 4.0, 2.4, 2.6, 4.1]));
    assert!(!passes("Wardrobe_3_door", [0.4, 0.0, 0.0, 2.0, 2.1, 0.6]));
}
