//! Each lint, with a world that triggers it and near misses that do not.

use crate::support::*;

#[track_caller]
fn assert_lints(text: &str, wanted: &[&str]) {
    let wanted: Vec<_> = wanted.iter().map(|lint| format!("warning {lint}")).collect();
    assert_eq!(problems(&Folder::with("w.txt", text).check("w.txt")), wanted, "{text}");
}

#[test]
fn degenerate_triangle() {
    assert_lints("COLUMNS x y z\n0.1 0.1 0\n0.2 0.2 0\n0.7 0.7 0", &["degenerate-triangle 2"]);
    assert_lints("COLUMNS x y z\n0.1 0.1 0\n0.2 0.201 0\n0.7 0.7 0", &[]);
    assert_lints("COLUMNS x y z\nQUADS\n0 0 0\n1 0 0\n1 1 0\n1 1 0", &[]);
}

#[test]
fn overlapping_surfaces() {
    let floor = "COLOR 1 1 1\nBOX -5 -1 -5 5 0 5\n";
    assert_lints(&format!("{floor}COLOR 1 0 0\nBOX -1 -0.1 -1 1 0 1"), &["overlapping-surfaces 4"]);
    assert_lints(&format!("{floor}COLOR 1 0 0\nBOX -1 0 -1 1 0 1"), &["overlapping-surfaces 4"]);
    assert_lints(
        &format!(
            "OBJECT a\n{floor}COLOR 1 0 0\nBOX -1 -0.1 -1 1 0 1\nEND\nPLACE a TURN 20 30\nPLACE a AT 50 0 0"
        ),
        &["overlapping-surfaces 5"],
    );
    assert_lints(
        &format!("{TRIANGLE}{}", TRIANGLE.replace("0.5 0.5", "0.3 0.6")),
        &["overlapping-surfaces 4"],
    );
    for near_miss in [
        "COLOR 1 0 0\nBOX -1 -0.1 -1 1 0.001 1",
        "BOX -1 -0.1 -1 1 0 1",
        "COLOR 1 0 0\nBOX -1 0 -1 1 1 1",
        "COLOR 1 0 0\nBOX 5 -1 -5 6 0 5",
        "COLOR 1 0 0\nBOX 1 -1 1 2 2 2",
    ] {
        assert_lints(&format!("{floor}{near_miss}"), &[]);
    }
    assert_lints(&TRIANGLE.repeat(20_000), &[]);
    assert_lints("BOX 0 0 0 4 1 1\nBOX 3 0 0 6 1 1", &[]);
}

#[test]
fn stretched_texture() {
    assert_lints("0 0 0 0 0\n20 0 0 1 0\n0 1 0 0 1", &["stretched-texture 1"]);
    assert_lints("0 0 0 0 0\n1 0 0 1 1\n0 1 0 1 1", &["stretched-texture 1"]);
    assert_lints("0 0 0 0 0\n7 0 0 1 0\n0 1 0 0 1", &[]);
    assert_lints("TEXTURE NONE\n0 0 0 0 0\n20 0 0 1 0\n0 1 0 0 1", &[]);
}

#[test]
fn start_blocked() {
    let room = "BOX -5 -1 -5 5 0 5\nBOX 1 0 -1 3 2 1\nRAMP -3 0 -1 -1 1 1 +x\n";
    assert_lints(&format!("{room}START 0.95 0 0"), &["start-blocked 4"]);
    assert_lints(&format!("{room}START 2 0 0"), &["start-blocked 4"]);
    assert_lints(&format!("{room}START 0.9 0 0"), &[]);
    assert_lints(&format!("{room}START -2 0.5 0"), &[]);
}

#[test]
fn stairs_too_high() {
    assert_lints("STAIRS 1 0 0 2 1 3 +z 9", &["stairs-too-high 1"]);
    assert_lints(
        "OBJECT a\nSTAIRS 1 0 0 2 1 3 +z 10\nEND\nPLACE a SCALE 1.1",
        &["stairs-too-high 2"],
    );
    assert_lints("STAIRS 1 0 0 2 1 3 +z 10", &[]);
    assert_lints("STAIRS 1 0 0 2 1 3 +z 3\nEYE 1.6", &[]);
}

#[test]
fn unused_object() {
    assert_lints("OBJECT a\nEND\nBOX 0 0 0 1 1 1", &["unused-object 1"]);
    assert_lints("OBJECT a\nBOX 0 0 0 1 1 1\nEND\nOBJECT b\nPLACE a\nEND\nPLACE b", &[]);
}

#[test]
fn unused_cut() {
    assert_lints("CUT 0 0 0 1 1 1\nBOX 0 0 0 2 2 2", &["unused-cut 1"]);
    assert_lints("BOX 0 0 0 2 2 2\nCUT 0 0 0 1 1 1", &[]);
}

#[test]
fn a_cancelled_search_looks_at_nothing_more() {
    let text = "COLOR 1 1 1\nBOX -5 -1 -5 5 0 5\nCOLOR 1 0 0\nBOX -1 -0.1 -1 1 0 1";
    let scene =
        worldwalk::scene::Scene::new(Folder::with("w.txt", text).load("w.txt").world.unwrap());
    let building = worldwalk::building::Building::new(scene, 0.4);
    let found = |cancelled: bool| {
        worldwalk::lint::run(
            &building,
            worldwalk::walk::Build::new(0.4, &Default::default()),
            &cancelled.into(),
        )
        .len()
    };
    assert_eq!([found(false), found(true)], [1, 0]);
}

/// The problems that `does-not-fit` finds, as they are worded.
fn misfits(text: &str) -> Vec<String> {
    let report = Folder::with("w.txt", text).check("w.txt");
    assert!(report["bounds"].is_object(), "{report}");
    let all = report["diagnostics"].as_array().unwrap().iter();
    let found = all.filter(|it| it["code"] == "does-not-fit");
    found
        .map(|it| {
            format!(
                "{}: {}",
                it["line"],
                it["message"].as_str().unwrap().split(';').next().unwrap()
            )
        })
        .collect()
}

#[test]
fn a_thing_that_goes_through_a_wall_or_a_ceiling_does_not_fit() {
    let crate_ = "OBJECT crate WITH h 1\nBOX 0 0 0 1 h 1\nEND\n";
    let declared = "ROOM den 4 3\n// \n// \n";
    let found = "EYE 1.6\nBOX -0.3 -0.2 -0.3 4.3 2.7 3.3\nCUT 0 0 0 4 2.5 3\n";
    for room in [declared, found] {
        let placed = |how: &str| misfits(&format!("{room}{crate_}PLACE crate {how}"));
        for (how, words) in [
            ("AT -0.12 0 1", "goes 0.12 into a wall"),
            ("AT 3.4 0 2", "goes 0.4 into a wall"),
            ("AT 1 0 1 WITH h 2.57", "goes 0.07 into the ceiling"),
            ("AT 0.1 0 0.6 TURN 45", "goes 0.11 into a wall"),
        ] {
            let said = placed(how);
            assert!(
                said.len() == 1 && said[0].starts_with(&format!("7: `crate` {words}")),
                "{how}: {said:?}"
            );
        }
        for how in [
            "AT 0 0 0",
            "AT 3 0 2 WITH h 2.5",
            "AT 1 -0.1 1",
            "AT 4.2 0 1",
            "AT -0.12 0 1 SWING 90",
        ] {
            assert_eq!(placed(how), [""; 0], "{how}");
        }
    }
    for exempt in [
        "GROUP AT -0.1 0 1\nBOX 0 0 0 1 1 1\nEND",
        "OBJECT niche\nOPENING BOX -0.1 1 0 0 2 1\nBOX -0.1 1 0 0.5 1.1 1\nEND\nPLACE niche",
        "BOX 1 0 1 2 0.7 2\nPLACE chair AT 1 0 1.5",
    ] {
        assert_eq!(misfits(&format!("{declared}{exempt}")), [""; 0], "{exempt}");
    }
}

#[test]
fn a_thing_in_the_swing_of_a_door_does_not_fit() {
    // The leaf is hinged at x = 0.46, and is 0.85 long.
    let room = "ROOM den 4 3\nDOOR den north 0.5\nOBJECT post\nBOX 0 0 0 0.2 2.3 0.2\nEND\n";
    let said = ["6: `post` stands in the swing of the door on line 2"];
    assert_eq!(misfits(&format!("{room}PLACE post AT 0.9 0 0.5")), said);
    for clear in ["post AT 1.15 0 0.65", "post AT 0.1 0 0.3", "rug AT 1.2 0 0.8"] {
        assert_eq!(misfits(&format!("{room}PLACE {clear}")), [""; 0], "{clear}");
    }
}

#[test]
fn a_thing_that_leaves_its_room_or_blocks_a_door_does_not_fit() {
    let rooms = "ROOM a 5 4\nROOM b 3 4 EAST OF a\nDOOR a east 0.4\nWINDOW a south 1 WIDTH 2\n";
    for (line, words) in [
        ("PLACE table IN a WITH w 21", "`table` goes 8 m past the"),
        ("PLACE table IN a AGAINST north 5.5", "`table` goes 1.9 m past the east side of `a`"),
        ("TEXT \"I\" IN a AGAINST north UP 150", "`I` goes 147.55 m past the ceiling of `a`"),
        ("PLACE wardrobe IN b AGAINST west 0.2", "`wardrobe` blocks the door on line 3"),
    ] {
        let said = misfits(&format!("{rooms}{line}"));
        assert!(said.len() == 1 && said[0].starts_with(&format!("5: {words}")), "{said:?}");
    }
    for line in ["PLACE bed IN a AGAINST south 1.2", "PLACE wardrobe IN b AGAINST west 1.3"] {
        assert_eq!(misfits(&format!("{rooms}{line}")), [""; 0], "{line}");
    }
}
